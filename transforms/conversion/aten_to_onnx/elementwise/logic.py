"""Logical and bitwise operators."""

from collections.abc import Callable

from .....analysis.promotion import COMMON
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Scalar, Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Binary, in_f32
from .arithmetic import power_of_two


def _logical(op_type: str) -> Binary:
    return lambda b, x, other: b.one(op_type, b.cast(x, DType.BOOL), b.cast(other, DType.BOOL))


def bitwise(op_type: str) -> Binary:
    return lambda b, x, other: b.one(op_type if x.dtype is DType.BOOL else f"Bitwise{op_type}", x, other)


for _name in ("and", "or", "xor"):
    lowers(f"aten.logical_{_name}")(_logical(_name.title()))
    lowers(*every(f"bitwise_{_name} __{_name}__"), promote=COMMON)(bitwise(_name.title()))


@lowers("aten.logical_not")
def logical_not(b: OnnxBuilder, x: Value) -> Value:
    return ~b.cast(x, DType.BOOL)


@lowers("aten.bitwise_not")
def bitwise_not(b: OnnxBuilder, x: Value) -> Value:
    return ~x if x.dtype is DType.BOOL else b.cast(-1, x.dtype) - x  # Unlike BitwiseNot, in every opset.


# ONNX's BitShift takes no signed integers, so shifts multiply and divide.
# Only PyTorch 1.11 and older could shift floats, which scaled them by a power of two.


@lowers(*every("bitwise_left_shift __lshift__"), promote=COMMON)
@in_f32
def shift_left(b: OnnxBuilder, x: Value, other: Value) -> Value:
    if x.dtype.is_float:
        return x * b.Pow(2, other)
    return x * b.cast(power_of_two(b, other), x.dtype)


@lowers(*every("bitwise_right_shift __rshift__"), promote=COMMON)
@in_f32
def shift_right(b: OnnxBuilder, x: Value, other: Value) -> Value:
    if x.dtype.is_float:
        return x / b.Pow(2, other)
    bits = b.cast(other, DType.I64)
    if bits.array is not None and ((bits.array >= 0) & (bits.array < 8 * x.dtype.itemsize - 1)).all():
        return x // b.constant(1 << bits.array, x.dtype)
    wide = b.cast(x, DType.I64)
    shifted = wide // power_of_two(b, b.Clip(bits, 0, 62))
    only_the_sign = -b.cast(wide < 0, DType.I64)
    return b.cast(b.Where((bits < 0) | (bits > 62), only_the_sign, shifted), x.dtype)


def _shift_by_number(name: str) -> Callable[[OnnxBuilder, Value, Scalar], Value]:
    """In `<<` and `>>`, the number takes the dtype of an integer tensor, even if it is a float."""

    def shift(b: OnnxBuilder, x: Value, other: Scalar) -> Value:
        return b.call(name, x, b.cast(other, x.dtype) if x.dtype.is_integer else other)

    return shift


lowers("aten.__lshift__.Scalar")(_shift_by_number("aten.bitwise_left_shift.Tensor"))
lowers("aten.__rshift__.Scalar")(_shift_by_number("aten.bitwise_right_shift.Tensor"))
