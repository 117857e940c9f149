"""Logical and bitwise operators."""

from ...dialects.dtypes import DType
from ..builder import OnnxBuilder, Value
from ..promotion import COMMON
from .arithmetic import power_of_two
from .numerics import Binary, every
from .registry import lowers


def _logical(op_type: str) -> Binary:
    return lambda b, x, other: b.one(op_type, b.cast(x, DType.BOOL), b.cast(other, DType.BOOL))


def _bitwise(op_type: str) -> Binary:
    return lambda b, x, other: b.one(op_type if x.dtype is DType.BOOL else f"Bitwise{op_type}", x, other)


for _name in ("and", "or", "xor"):
    lowers(f"aten.logical_{_name}")(_logical(_name.title()))
    lowers(*every(f"bitwise_{_name} __{_name}__"), promote=COMMON)(_bitwise(_name.title()))


@lowers("aten.logical_not")
def logical_not(b: OnnxBuilder, x: Value) -> Value:
    return ~b.cast(x, DType.BOOL)


@lowers("aten.bitwise_not")
def bitwise_not(b: OnnxBuilder, x: Value) -> Value:
    return ~x if x.dtype is DType.BOOL else b.cast(-1, x.dtype) - x  # Unlike BitwiseNot, in every opset.


# ONNX's BitShift takes no signed integers, so shifts multiply and divide.


@lowers(*every("bitwise_left_shift __lshift__"), promote=COMMON)
def shift_left(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return x * b.cast(power_of_two(b, other), x.dtype)


@lowers(*every("bitwise_right_shift __rshift__"), promote=COMMON)
def shift_right(b: OnnxBuilder, x: Value, other: Value) -> Value:
    wide, bits = b.cast(x, DType.I64), b.cast(other, DType.I64)
    if isinstance(bits.item, int) and 0 <= bits.item < 63:
        return b.cast(wide // power_of_two(b, bits), x.dtype)
    shifted = wide // power_of_two(b, b.Clip(bits, 0, 62))
    only_the_sign = -b.cast(wide < 0, DType.I64)
    return b.cast(b.Where((bits < 0) | (bits > 62), only_the_sign, shifted), x.dtype)
