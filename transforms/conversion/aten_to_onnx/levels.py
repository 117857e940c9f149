"""Going between real numbers and integer levels, for every lowering that quantizes.

The scale and the zero point are one number each, or vectors along `axis`. The result is QuantizeLinear or
DequantizeLinear wherever those can say it, and else plain arithmetic. QuantizeLinear divides where PyTorch
multiplies by 1 / scale, so an activation within rounding of the middle of two levels may go to the other.
"""

import numpy as np
from xdsl.ir import Operation

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Scalar, Value
from ....dialects.onnx.matching import RESHAPES, is_absent, producer
from ....ir import sizes
from ....ir.op import ConstantBase
from ....ir.tensors import tensor_data
from ....ir.types import dtype_of
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from .calling import OnnxBuilder

_BYTES = (DType.U8, DType.I8)
_MOST_STEPS = 200


def level_range(dtype: DType) -> tuple[int, int]:
    if not dtype.is_integer:
        raise invalid(f"quantized levels are integers, not {dtype}")
    limits = np.iinfo(dtype.numpy)
    return int(limits.min), int(limits.max)


def quantize(
    b: OnnxBuilder,
    x: Value,
    scale: Scalar,
    zero_point: Scalar | None,
    dtype: DType,
    *,
    axis: int | None = None,
    low: Scalar | None = None,
    high: Scalar | None = None,
) -> Value:
    """round(x / scale) + zero_point, kept from `low` to `high`, which default to the range of `dtype`."""
    least, most = level_range(dtype)
    low, high = least if low is None else low, most if high is None else high
    x = b.cast(x, DType.F32)
    step, zero, axis = _parameters(b, x, b.cast(scale, DType.F32), zero_point, axis)
    if dtype in _BYTES and lies_within(zero, least, most):
        if is_fixed(x) and step.item != 1:  # A symmetric grid puts the largest weight between two levels.
            x, step = _in_steps(b, x, scale, axis), b.full_like(step, 1)
        levels = b.QuantizeLinear(x, step, b.cast(zero, dtype), axis=axis)
        return levels if (low, high) == (least, most) else _clip(b, levels, low, high)
    zero = along(b, b.cast(zero, DType.F32), x, axis)
    return to_levels(b, _in_steps(b, x, scale, axis) + zero, low, high, dtype)


def dequantize(
    b: OnnxBuilder,
    levels: Value,
    scale: Scalar,
    zero_point: Scalar | None,
    dtype: DType = DType.F32,
    *,
    axis: int | None = None,
) -> Value:
    """(levels - zero_point) * scale, as `dtype`."""
    wide = DType.F64 if dtype is DType.F64 else DType.F32
    step, zero, axis = _parameters(b, levels, b.cast(scale, wide), zero_point, axis)
    if wide is DType.F32 and levels.dtype in _BYTES and lies_within(zero, *level_range(levels.dtype)):
        return b.cast(b.DequantizeLinear(levels, step, b.cast(zero, levels.dtype), axis=axis), dtype)
    if wide is DType.F32 and levels.dtype is DType.I32 and lies_within(zero, 0, 0):
        return b.cast(b.DequantizeLinear(levels, step, axis=axis), dtype)
    step, zero = (along(b, b.cast(each, wide), levels, axis) for each in (step, zero))
    return b.cast((b.cast(levels, wide) - zero) * step, dtype)


def to_levels(b: OnnxBuilder, whole: Value, low: Scalar, high: Scalar, dtype: DType) -> Value:
    """Whole numbers in a float type, clamped and converted. f32 cannot hold the bounds of i32."""
    return b.cast(_clip(b, b.cast(whole, DType.F64) if dtype.itemsize > 2 else whole, low, high), dtype)


def stored_levels(b: OnnxBuilder, whole: Value, low: int, high: int, dtype: DType) -> Value:
    """As `to_levels`, but those of a weight are spelled so that they fold however large it is."""
    if dtype not in _BYTES or not is_fixed(whole):
        return to_levels(b, whole, low, high, dtype)
    return quantize(b, whole, 1.0, 0, dtype, low=low, high=high)


def byte_type(low: int, high: int) -> DType | None:
    """One that has these levels."""
    return next((x for x in _BYTES if level_range(x)[0] <= low and high <= level_range(x)[1]), None)


def is_fixed(x: Value) -> bool:
    """Whether it is seen to follow from constants alone. This may choose a spelling, but not a meaning."""
    if x.facts.is_constant:
        return True
    pending, seen = [x.ssa.owner], set[Operation]()
    while pending:
        if (
            not isinstance(op := pending.pop(), OnnxOp | ConstantBase)
            or op.regions
            or len(seen) > _MOST_STEPS
        ):
            return False
        if op not in seen:
            seen.add(op)
            pending += [operand.owner for operand in op.operands if not is_absent(operand)]
    return True


def along(b: OnnxBuilder, parameter: Value, x: Value, axis: int | None) -> Value:
    """A vector, so that it broadcasts along that axis of `x`."""
    return parameter if axis is None else b.unsqueeze(parameter, range(1, x.rank - x.axis(axis)))


def lies_within(x: Value, low: int, high: int) -> bool:
    """Whether every element is certainly a whole number from `low` to `high`."""
    array = x.array
    if array is None:
        source = x.ssa
        while op := next(filter(None, (producer(source, each) for each in (*RESHAPES, "Identity"))), None):
            source = op.operands[0]
        op = source.owner  # A weight is still a prim.constant here.
        if (data := tensor_data(op.value) if isinstance(op, ConstantBase) else None) is None:
            cast = producer(source, "Cast")
            dtypes = (x.dtype, dtype_of(cast.operands[0]) if cast and x.dtype.itemsize >= 4 else None)
            ranges = (level_range(each) for each in dtypes if each and each.is_integer)
            return any(low <= least and most <= high for least, most in ranges)
        array = data.read()
    array = array.astype(np.float64)
    return bool(((array >= low) & (array <= high) & (array == np.rint(array))).all())


def _in_steps(b: OnnxBuilder, x: Value, scale: Scalar, axis: int | None) -> Value:
    """x / scale, rounded just as in PyTorch, where only a vector of f64 scales makes the product f64."""
    inverse = 1 / (scale if isinstance(scale, Value) else b.constant(scale, DType.F64))
    if axis is None:
        return b.Round(x * b.cast(b.reshape(inverse, []), DType.F32))
    wide = DType.F64 if inverse.dtype is DType.F64 else DType.F32
    inverse = along(b, b.cast(b.reshape(inverse, [-1]), wide), x, axis)
    return b.cast(b.Round(b.cast(x, wide) * inverse), DType.F32)


def _clip(b: OnnxBuilder, x: Value, low: Scalar, high: Scalar) -> Value:
    return b.Clip(x, b.cast(low, x.dtype), b.cast(high, x.dtype))


def _parameters(
    b: OnnxBuilder, x: Value, step: Value, zero_point: Scalar | None, axis: int | None
) -> tuple[Value, Value, int | None]:
    """Both as 0-d tensors with no axis, or as vectors with an axis that counts from 0."""
    if isinstance(zero_point, Value):
        zero = zero_point
    else:
        fill = np.asarray(zero_point or 0)
        shape = step.facts.static_shape
        zero = (
            b.full_like(step, fill.item(), DType.I64) if shape is None else b.constant(np.full(shape, fill))
        )
    count = sizes.product(step.shape)
    if sizes.differ(count, sizes.product(zero.shape)):
        raise invalid(f"the scales are {step.facts.info}, but the zero points {zero.facts.info}")
    if axis is None or count == 1:
        if sizes.differ(count, 1):
            raise invalid(f"expected one scale, found {step.facts.info}")
        return b.reshape(step, []), b.reshape(zero, []), None
    if sizes.differ(count, x.size_at(axis)):
        raise invalid(f"there are {count} scales for {x.size_at(axis)} channels")
    step, zero = (each if each.rank == 1 else b.reshape(each, [-1]) for each in (step, zero))
    return step, zero, x.axis(axis)
