"""Products of floats with weights in f16, or in integers, for which each call quantizes its input anew."""

from typing import NamedTuple

from .....dialects.onnx import UNFOLDED
from .....dialects.onnx.builder import Value
from .....dialects.onnx.matching import producer
from .....ir import program, sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..levels import lies_within
from ..lowering_table import lowers
from ..results import as_number
from .products import byte_product, transposed

_LARGEST_HALF = 65504.0
_FINEST_SCALE = 6.1e-5
"""PyTorch keeps a scale out of f16's subnormal range."""
_NO_RANGE = 2.0**-128
"""A step up to this has no reciprocal in f32."""


class Scaling(NamedTuple):
    """What a weight's integers stand for, in all or by row, and whether the input gets only seven bits."""

    scale: Value
    zero_point: Value
    reduce_range: bool


def choose_grid(b: OnnxBuilder, x: Value, reduce_range: bool) -> tuple[Value, Value]:
    """The f32 scale and u8 zero point that spread the levels over the elements of `x` and zero."""
    if x.dtype is not DType.F32:
        raise invalid(f"only f32 can be quantized dynamically, and this is {x.dtype}")
    below, above = -b.Min(b.ReduceMin(x, keepdims=0), 0.0), b.Max(b.ReduceMax(x, keepdims=0), 0.0)
    step = (above / 2 + below / 2) / (63.5 if reduce_range else 127.5)  # The whole range may not fit f32.
    step = b.Where(step <= _NO_RANGE, 0.1, step)  # NaN stays, and reaches the result.
    return b.Max(step, _FINEST_SCALE), b.QuantizeLinear(below, step, b.constant(0, DType.U8))


@lowers("aten._choose_qparams_per_tensor")
def choose_qparams(b: OnnxBuilder, x: Value, reduce_range: bool) -> tuple[Value, Value]:
    scale, zero_point = choose_grid(b, x, reduce_range)
    return as_number(b.cast(scale, DType.F64)), as_number(b.cast(zero_point, DType.I64))


def scaled_linear(b: OnnxBuilder, x: Value, weight: Value, bias: Value | None, scaling: Scaling) -> Value:
    if weight.dtype is not DType.I8 or weight.rank != 2:
        raise invalid(f"the weight must be a matrix of i8, not {weight}")
    if (shape := x.facts.shape) is not None and (len(shape) < 2 or sizes.differ(shape[-1], weight.shape[1])):
        raise invalid(f"expected rows of {weight.shape[1]} features, found {x}")
    for each in (scaling.scale, scaling.zero_point):
        if each.rank > 1 or (each.rank and sizes.differ(each.shape[0], weight.shape[0])):
            raise invalid(f"{each} does not hold one parameter for each of {weight.shape[0]} outputs")
    step, zero = choose_grid(b, x, scaling.reduce_range)
    levels = b.QuantizeLinear(x, step, zero)
    if scaling.reduce_range:
        # Rounding can reach 128, and no more. Saying so tells a target that 16 bits hold two products.
        levels = b.Clip(levels, None, 128)
    weight_zero = None if lies_within(scaling.zero_point, 0, 0) else b.cast(scaling.zero_point, DType.I8)
    sums = byte_product(b, levels, transposed(b, weight), zero, weight_zero)
    product = b.cast(sums, DType.F32) * (step * b.cast(scaling.scale, DType.F32))
    return product if bias is None else product + bias


@lowers("quantized.linear_dynamic.unpacked")
def linear_dynamic(
    b: OnnxBuilder,
    x: Value,
    weight: Value,
    scale: Value,
    zero_point: Value,
    bias: Value | None,
    reduce_range: bool,
) -> Value:
    return scaled_linear(b, x, weight, bias, Scaling(scale, zero_point, reduce_range))


@lowers("quantized.round_to_half")
def round_to_half(b: OnnxBuilder, weight: Value) -> Value:
    """The nearest finite f16, as f32 again, which PyTorch computes in. The file gets the f16 form."""
    if weight.dtype is not DType.F32:
        raise invalid(f"only f32 can be packed as f16, and this is {weight.dtype}")
    wide = b.cast(b.cast(b.Clip(weight, -_LARGEST_HALF, _LARGEST_HALF), DType.F16), DType.F32)
    if cast := producer(wide.ssa, "Cast"):
        program.put(cast, UNFOLDED, True)
    return wide
