"""Sums, products, quotients, remainders and powers, element by element."""

import numpy as np

from .....analysis.promotion import COMMON, Promote, promote_types
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Scalar, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32, scaled
from ..reductions.totals import any_true

_WITH_ALPHA = Promote(skip=("alpha",))
_PRODUCT = Promote(exact_numbers=True)


@lowers("aten.add.*", promote=_WITH_ALPHA)
def add(b: OnnxBuilder, x: Value, other: Value, alpha: Scalar = 1) -> Value:
    other = scaled(b, other, alpha)
    return x | other if x.dtype is DType.BOOL else x + other


@lowers(*every("sub subtract"), promote=_WITH_ALPHA)
def sub(b: OnnxBuilder, x: Value, other: Value, alpha: Scalar = 1) -> Value:
    if x.dtype is DType.BOOL:
        raise invalid("PyTorch does not subtract bools; use ^ or ~")
    return x - scaled(b, other, alpha)


@lowers(*every("mul multiply"), promote=_PRODUCT)
def mul(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return x & other if x.dtype is DType.BOOL else x * other


@lowers(*every("div divide true_divide"), promote=Promote(floating=True, exact_numbers=True))
def div(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return x / other


@lowers(
    *(f"aten.{op}.{kind}_mode" for op in ("div", "divide") for kind in ("Tensor", "Scalar")), promote=_PRODUCT
)
def div_rounded(b: OnnxBuilder, x: Value, other: Value, rounding_mode: str | None) -> Value:
    if rounding_mode == "floor":
        return floor_divide(b, x, other)
    if rounding_mode == "trunc":
        return trunc(b, x / other)
    if rounding_mode is not None:
        raise invalid(f"there is no rounding mode {rounding_mode!r}")
    if x.dtype.is_integer and x.dtype is not DType.I64 and 0 in (x.rank, other.rank):
        # Promotion has narrowed the 0-d operand to an integer type, as the rounding modes need.
        raise CompileError(f"rounding_mode=None is not supported for {x.dtype} and a number; leave it out")
    return b.call("aten.div.Tensor", x, other)


@lowers(*every("trunc fix"))
def trunc(b: OnnxBuilder, x: Value) -> Value:
    # Zeros come from the last operand, because of the target's `SIGN_OF_ZERO`.
    return b.Where(x > 0, b.Floor(x), b.Ceil(x)) if x.dtype.is_float else x


def _wraps_around(b: OnnxBuilder, rest: Value, divisor: Value) -> Value:
    """Whether C's remainder has the wrong sign for Python's."""
    return rest * b.Sign(divisor) < 0


@lowers("aten.floor_divide.*", promote=_PRODUCT)
@in_f32
def floor_divide(b: OnnxBuilder, x: Value, other: Value) -> Value:
    if dim_of(x) is not None and x.dtype is DType.I64 and other.item is not None:
        return x // other  # The form in which sizes stay known. It overflows near the least integer.
    if not x.dtype.is_float:
        return x / other - b.cast(~b.Equal(x % other, fmod(b, x, other)), x.dtype)
    # Floor(x / other) is one too high where the quotient rounds up to a whole number, as in 1 // 0.1.
    rest = fmod(b, x, other)
    quotient = b.Round((x - rest) / other) - b.cast(_wraps_around(b, rest, other), x.dtype)
    quotient = b.Where(b.Abs(quotient) > 0, quotient, x / other * 0)  # A zero has the sign of x / other.
    return quotient if other.item else b.Where(b.Equal(other, 0), x / other, quotient)


@lowers("aten.remainder.*", promote=COMMON)
def remainder(b: OnnxBuilder, x: Value, other: Value) -> Value:
    if not x.dtype.is_float:
        return x % other
    rest = fmod(b, x, other)
    return b.Where(_wraps_around(b, rest, other), rest + other, rest)


@lowers("aten.fmod.*", promote=COMMON)
def fmod(b: OnnxBuilder, x: Value, other: Value) -> Value:
    if sizes.at_most(0, dim_of(x)) and sizes.at_most(0, dim_of(other)):
        return x % other  # The form in which sizes stay known.
    return b.Mod(x, other, fmod=1)


@lowers("aten.pow.Tensor_Tensor", "aten.pow.Scalar", promote=COMMON)
def power(b: OnnxBuilder, x: Value, exponent: Value) -> Value:
    if x.dtype.is_float:
        return b.Pow(x, exponent)
    # Unlike a Pow, products and a table keep sizes known and let constants fold.
    base, times = b.cast(x, DType.I64), b.cast(exponent, DType.I64)
    if times.facts.shape == () and isinstance(times.item, int) and times.item >= 0:
        return b.cast(_fixed_power(b, base, times.item), x.dtype)
    if base.facts.shape == () and base.item == 2:
        return b.cast(power_of_two(b, times), x.dtype)
    return b.cast(b.Pow(base, times), x.dtype)


@lowers("aten.pow.Tensor_Scalar", promote=COMMON)
def power_by_number(b: OnnxBuilder, x: Value, exponent: Value) -> Value:
    if x.dtype in (DType.F32, DType.F64) and exponent.item in (0.5, -0.5):  # Unlike Pow at -inf.
        return b.Sqrt(x) if exponent.item > 0 else b.Reciprocal(b.Sqrt(x))
    return power(b, x, exponent)


def _fixed_power(b: OnnxBuilder, x: Value, exponent: int) -> Value:
    if exponent < 2:
        return x if exponent else b.full_like(x, 1)
    even = _fixed_power(b, x * x, exponent // 2)
    return even * x if exponent % 2 else even


def power_of_two(b: OnnxBuilder, exponent: Value) -> Value:
    """2 ** exponent in i64, which is 0 outside of 0..63."""
    table = np.array([*(1 << bits for bits in range(64)), 0], np.uint64).astype(np.int64)
    return b.Gather(table, b.Clip(b.cast(exponent, DType.I64), -1, 64))


@lowers("aten.gcd", promote=COMMON)
def gcd(b: OnnxBuilder, x: Value, other: Value) -> Value:
    def euclid(_: Value, large: Value, small: Value) -> list[Value]:
        return [b.Where(small > 0, small, large), b.Where(small > 0, large % b.Max(small, 1), 0)]

    def unfinished(_: Value, small: Value) -> Value:
        return any_true(b, small > 0)

    pair = [b.Abs(b.cast(each, DType.I64)) for each in (x, other)]
    large = b.Max(*pair)
    most_steps = 93  # For neighbouring Fibonacci numbers below 2**63.
    found, _ = b.loop(most_steps, [large, b.Min(*pair)], euclid, unfinished)
    return b.cast(b.refine_like(found, large), x.dtype)


@lowers("aten.lcm", promote=COMMON)
def lcm(b: OnnxBuilder, x: Value, other: Value) -> Value:
    dtype = promote_types(x.dtype, DType.I32)  # As in C, which decides the sign after an overflow.
    left, right = b.cast(x, dtype), b.cast(other, dtype)
    return b.cast(b.Abs(left / b.Max(gcd(b, left, right), 1) * right), x.dtype)
