"""Comparing elements, and choosing between them."""

import math

from .....analysis.promotion import COMMON, Promote
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Value
from .....ir import sizes
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Binary, Unary, is_finite, is_nan, lower_table, sign_bit
from ..reductions.totals import all_true


def _ordering(op_type: str) -> Binary:
    def compare(b: OnnxBuilder, x: Value, other: Value) -> Value:
        dtype = DType.I32 if x.dtype is DType.BOOL else x.dtype
        return b.one(op_type, b.cast(x, dtype), b.cast(other, dtype))

    return compare


def _is_infinite(*, positive: bool | None = None, negative: bool | None = None) -> Unary:
    def test(b: OnnxBuilder, x: Value) -> Value:
        if not x.dtype.is_float:
            return b.full_like(x, False, DType.BOOL)
        return b.IsInf(x, detect_positive=positive, detect_negative=negative)

    return test


_COMPARISONS: dict[str, Binary] = {
    "eq": lambda b, x, other: b.Equal(x, other),
    "ne not_equal": lambda b, x, other: ~b.Equal(x, other),
    "lt less": _ordering("Less"),
    "le less_equal": _ordering("LessOrEqual"),
    "gt greater": _ordering("Greater"),
    "ge greater_equal": _ordering("GreaterOrEqual"),
}
for _names, _compare in _COMPARISONS.items():  # Not every overload: there are some for lists of tensors.
    _overloads = [f"aten.{name}.{kind}" for name in _names.split() for kind in ("Tensor", "Scalar")]
    lowers(*_overloads, promote=COMMON)(_compare)

_TESTS: dict[str, Unary] = {
    "isnan": is_nan,
    "isfinite": is_finite,
    "isinf": _is_infinite(),
    "isposinf": _is_infinite(negative=False),
    "isneginf": _is_infinite(positive=False),
    "signbit": sign_bit,
}
lower_table(_TESTS)


@lowers("aten.equal", promote=COMMON)
def equal(b: OnnxBuilder, x: Value, other: Value) -> Value | bool:
    if x.rank != other.rank or any(map(sizes.differ, x.shape, other.shape)):
        return False
    alike = sizes.same_shape(x.shape, other.shape) or all_true(b, b.Equal(b.Shape(x), b.Shape(other)))
    return b.branch(alike, lambda: [all_true(b, b.Equal(x, other))], lambda: [b.constant(False)])[0]


@lowers("aten.maximum", "aten.max.other", "aten.clamp_min.*", promote=COMMON)
def maximum(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return x | other if x.dtype is DType.BOOL else b.Max(x, other)


@lowers("aten.minimum", "aten.min.other", "aten.clamp_max.*", promote=COMMON)
def minimum(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return x & other if x.dtype is DType.BOOL else b.Min(x, other)


@lowers(*every("clamp clip"), promote=COMMON)
def clamp(b: OnnxBuilder, x: Value, min: Value | None = None, max: Value | None = None) -> Value:
    # Clip ignores a bound that is NaN, and takes a missing one for the largest finite number.
    if x.dtype.is_float and _is_plain_number(min) and _is_plain_number(max):
        return b.Clip(x, min, max)
    x = x if min is None else maximum(b, x, min)
    return x if max is None else minimum(b, x, max)


def _is_plain_number(x: Value | None) -> bool:
    return x is not None and x.facts.shape == () and x.item is not None and not math.isnan(x.item)


@lowers(
    *(f"aten.where.{overload}" for overload in ("self", "Scalar", "ScalarSelf", "ScalarOther")),
    promote=Promote(skip=("condition",)),
)
def where(b: OnnxBuilder, condition: Value, x: Value, other: Value) -> Value:
    return b.Where(b.cast(condition, DType.BOOL), x, other)
