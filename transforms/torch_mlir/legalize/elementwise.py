"""Elementwise ops that torch-mlir lacks, or gets wrong for NaN, negative numbers or large integers."""

import math
from collections.abc import Callable
from functools import reduce

from ....support.dtypes import DType
from ...building.matching import Match
from ...building.value import AtenValue
from .rules import Builder, Rules, arguments, widened

rule = Rules()

_MOST_FACTORS = 8
_WHERE_ONE_IS_LOST = 1e4  # From here on, x * x + 1 is x * x in f32.


def _is_nan(b: Builder, x: AtenValue) -> AtenValue:
    return b.aten.ne(x, x)


def _is_negative(b: Builder, x: AtenValue) -> AtenValue:
    """Also for -0.0."""
    return (x < 0) | (b.aten.reciprocal(x) < 0)


def _signed(b: Builder, size: AtenValue, like: AtenValue) -> AtenValue:
    return b.aten.where(_is_negative(b, like), -size, size)


def _has_fraction(b: Builder, x: AtenValue) -> AtenValue:
    """LLVM would turn `floor(x) == x` into a call of `truncf`, which IREE does not link."""
    return x - b.aten.floor(x) > 0


def _truth(b: Builder, x: AtenValue) -> AtenValue:
    return b.to(x, DType.BOOL)


def _asinh(b: Builder, x: AtenValue) -> AtenValue:
    size = b.aten.abs(x)
    small = b.aten.log1p(size + size * size / (1 + b.aten.sqrt(1 + size * size)))
    return _signed(b, b.aten.where(size < _WHERE_ONE_IS_LOST, small, b.aten.log(size) + math.log(2)), x)


def _acosh(b: Builder, x: AtenValue) -> AtenValue:
    small = b.aten.log1p(x - 1 + b.aten.sqrt(x - 1) * b.aten.sqrt(x + 1))
    return b.aten.where(x < _WHERE_ONE_IS_LOST, small, b.aten.log(x) + math.log(2))


def _atan2(b: Builder, y: AtenValue, x: AtenValue) -> AtenValue:
    up, across = b.aten.abs(y), b.aten.abs(x)
    ratio = b.aten.where(b.aten.eq(up, across), b.to(up > 0, x.dtype), up / across)  # 0 / 0 and inf / inf
    return _signed(b, b.aten.where(_is_negative(b, x), math.pi - b.aten.atan(ratio), b.aten.atan(ratio)), y)


_UNARY: dict[str, Callable[[Builder, AtenValue], AtenValue]] = {
    "isnan": _is_nan,
    "isinf": lambda b, x: b.aten.eq(b.aten.abs(x), math.inf),
    "sign": lambda b, x: b.to(x > 0, DType.I32) - b.to(x < 0, DType.I32),
    "logical_not": lambda b, x: ~_truth(b, x),
    "log10": lambda b, x: b.aten.log(x) / math.log(10),
    "tan": lambda b, x: b.aten.sin(x) / b.aten.cos(x),
    "asinh": _asinh,
    "acosh": _acosh,
}
_BINARY: dict[str, Callable[[Builder, AtenValue, AtenValue], AtenValue]] = {
    "logical_and": lambda b, x, y: _truth(b, x) & _truth(b, y),
    "logical_or": lambda b, x, y: _truth(b, x) | _truth(b, y),
    "logical_xor": lambda b, x, y: b.aten.bitwise_xor(_truth(b, x), _truth(b, y)),
    "atan2": _atan2,
}


@rule(" ".join([*_UNARY, *_BINARY]))
def formula(b: Builder, call: Match) -> AtenValue:
    name, given = call.op.name.removeprefix("aten."), [widened(b, x) for x in arguments(call)]
    return _UNARY[name](b, *given) if name in _UNARY else _BINARY[name](b, *given)


@rule("eq.Tensor")
def equal_floats(b: Builder, call: Match) -> AtenValue | None:
    return ~b.aten.ne(call.self, call.other) if call.self.dtype.is_float else None


@rule("neg")
def negative_integer(b: Builder, call: Match) -> AtenValue | None:
    """torch-mlir negates integers in floating point."""
    return call.self * -1 if call.self.dtype.is_integer else None


@rule("floor ceil round trunc")
def rounded_integer(b: Builder, call: Match) -> AtenValue | None:
    return call.self if call.self.dtype.is_integer else None


@rule("maximum minimum")
def extreme(b: Builder, call: Match) -> AtenValue:
    """torch-mlir drops a NaN in the first operand."""
    x, y = call.self, call.other
    return b.aten.where((x > y if call.op.name == "aten.maximum" else x < y) | _is_nan(b, x), x, y)


@rule("clamp clamp.Tensor")
def clamp(b: Builder, call: Match) -> AtenValue:
    x = b.to(call.self, call.result.dtype)
    for extreme, bound in ((b.aten.maximum, call.min), (b.aten.minimum, call.max)):
        x = x if bound is None else extreme(x, b.to(bound, x.dtype))
    return x


@rule("fmod.Tensor")
def fmod(b: Builder, call: Match) -> AtenValue:
    """That of torch-mlir divides and multiplies back, which loses all digits for a large quotient."""
    x, y = call.self, call.other
    if not x.dtype.is_float:
        return x - b.aten.div(x, y, rounding_mode="trunc") * y
    return _signed(b, b.aten.abs(x) % b.aten.abs(y), x)


@rule("div.Tensor_mode")
def rounded_division(b: Builder, call: Match) -> AtenValue:
    x, y, mode = call.self, call.other, call.rounding_mode
    if mode is None:
        return x / y
    if not x.dtype.is_float:
        quotient = b.aten.div(x, y, rounding_mode="trunc")
        rest = x - quotient * y
        return quotient - b.to(b.aten.ne(rest, 0) & b.aten.bitwise_xor(rest < 0, y < 0), x.dtype)
    x, y = widened(b, x), widened(b, y)
    if mode == "trunc":
        return b.aten.trunc(x / y)
    rest = b.aten.fmod(x, y)
    is_below = b.aten.ne(rest, 0) & b.aten.bitwise_xor(rest < 0, y < 0)
    return b.aten.where(b.aten.eq(y, 0), x / y, b.aten.round((x - rest) / y) - b.to(is_below, x.dtype))


@rule("pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar")
def power(b: Builder, call: Match) -> AtenValue | None:
    """IREE computes exp(y * log(x)), which is NaN for a negative base, and for 0 ** 0."""
    x, y = (widened(b, b.to(each, call.result.dtype)) for each in arguments(call))
    known = y.array.item() if y.shape == () and y.array is not None else math.nan
    if known in (0.5, -0.5) and call.op.name == "aten.pow.Tensor_Scalar":
        return b.aten.sqrt(x) if known > 0 else b.aten.rsqrt(x)
    if known % 1 == 0 and abs(known) <= _MOST_FACTORS and (known >= 0 or x.dtype.is_float):
        whole = reduce(b.aten.mul, [x] * int(abs(known)) or [b.filled(b.sizes(x), 1, x.dtype)])
        return whole if known >= 0 else b.aten.reciprocal(whole)
    if x.dtype is not DType.F32:
        return None
    is_one = b.aten.eq(y, 0) | b.aten.eq(x, 1) | (b.aten.eq(x, -1) & ~_is_nan(b, y))
    size = b.aten.where(is_one, 1, b.aten.exp(y * b.aten.log(b.aten.abs(x))))
    is_whole, is_odd = ~_has_fraction(b, y), _has_fraction(b, y * 0.5) & ~_has_fraction(b, y)
    has_no_root = (x < 0) & (x > -math.inf) & ~is_whole
    return b.aten.where(has_no_root, math.nan, b.aten.where(is_odd, _signed(b, size, x), size))


@rule("to.dtype")
def cast_in_steps(b: Builder, call: Match) -> AtenValue | None:
    pair = {call.self.dtype, call.result.dtype}
    step = DType.F32 if pair & {DType.F16, DType.BF16} else DType.I32
    return None if step in pair else b.to(call.self, step)
