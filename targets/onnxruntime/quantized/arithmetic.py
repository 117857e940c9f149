"""QuantizeLinear and DequantizeLinear as arithmetic, for an opset at which they have no kernel."""

import numpy as np

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import Replacement, Rules
from ....ir.types import dtype_of
from ....support.dtypes import DType
from ...legalizer import Legalizer

AS_ARITHMETIC = Rules()


def _spread(b: Legalizer, op: OnnxOp, x: Value, parameter: Value) -> Value:
    """A scale or a zero point in f32, so that it broadcasts with `x`."""
    parameter = b.cast(parameter, DType.F32)
    if not parameter.rank:
        return parameter
    axis = x.axis(op.get("axis", 1))
    if block := op.get("block_size"):
        return b.Gather(parameter, b.arange(b.size(x, axis)) // block, axis=axis)
    return b.unsqueeze(parameter, range(1, x.rank - axis))


@AS_ARITHMETIC("QuantizeLinear DequantizeLinear")
def without_kernel(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    if not b.kernels.lacks(op.op_type, b.target_opset) or dtype is None or not dtype_of(op.operands[0]):
        return None
    x, *parameters = b.inputs(op)
    scale, zero, *_ = *(_spread(b, op, x, each) for each in parameters), 0.0
    if op.op_type == "DequantizeLinear":
        return [b.cast((b.cast(x, DType.F32) - zero) * scale, dtype)]
    limits = np.iinfo(dtype.numpy)
    levels = b.Round(b.cast(x, DType.F32) / scale) + zero
    levels = b.Where(levels > float(limits.min), levels, float(limits.min))  # NaN too, as in the kernel.
    return [b.cast(b.Min(levels, float(limits.max)), dtype)]
