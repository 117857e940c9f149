"""The rounding that quantization-aware training simulates.

It is plain arithmetic, because runtimes take QuantizeLinear as leave to requantize the layers around it.
"""

from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers


@lowers("aten.fake_quantize_per_tensor_affine.*")
def fake_quantize(
    b: OnnxBuilder, x: Value, scale: Scalar, zero_point: Scalar, quant_min: int, quant_max: int
) -> Value:
    step, zero = b.cast(scale, DType.F32), b.cast(zero_point, DType.F32)
    level = b.Round(b.cast(x, DType.F32) * (1 / step)) + zero
    level = b.Clip(level, float(quant_min), float(quant_max))
    return b.cast(b.reshape((level - zero) * step, b.Shape(x)), x.dtype)


@lowers("aten.fake_quantize_per_channel_affine")
def fake_quantize_per_channel(
    b: OnnxBuilder, x: Value, scale: Value, zero_point: Value, axis: int, quant_min: int, quant_max: int
) -> Value:
    if zero_point.dtype.is_float:
        raise CompileError("a floating-point zero point is not supported")
    later = range(1, x.rank - x.axis(axis))
    return fake_quantize(
        b, x, b.unsqueeze(scale, later), b.unsqueeze(zero_point, later), quant_min, quant_max
    )
