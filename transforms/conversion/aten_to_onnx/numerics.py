"""Small pieces of arithmetic that the families of lowerings share."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, cast

from ....analysis.promotion import Promote
from ....dialects.aten.schema import every
from ....dialects.onnx.builder import Scalar, Value
from ....support.dtypes import DType
from .calling import OnnxBuilder
from .lowering_table import lowers

Unary: TypeAlias = Callable[[OnnxBuilder, Value], Value]
Binary: TypeAlias = Callable[[OnnxBuilder, Value, Value], Value]

_F = TypeVar("_F", bound=Callable[..., Any])

HALVES = (DType.F16, DType.BF16)


def lower_table(table: Mapping[str, Callable[..., Any]], promote: Promote | None = None) -> None:
    """Register each function for the ops that its key lists."""
    for names, function in table.items():
        lowers(*every(names), promote=promote)(function)


def _computed_in(wide: DType, narrow: Sequence[DType]) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        @functools.wraps(function)
        def widened(b: OnnxBuilder, *arguments: Any, **named: Any) -> Any:
            dtype = next(x.dtype for x in (*arguments, *named.values()) if isinstance(x, Value))
            if dtype not in narrow:
                return function(b, *arguments, **named)

            def recast(x: Any, old: DType, new: DType) -> Any:
                if isinstance(x, tuple):
                    return tuple(recast(item, old, new) for item in cast("tuple[Any, ...]", x))
                return b.cast(x, new) if isinstance(x, Value) and x.dtype is old else x

            named = {name: recast(x, dtype, wide) for name, x in named.items()}
            return recast(function(b, *recast(arguments, dtype, wide), **named), wide, dtype)

        return cast(_F, widened)

    return decorate


def in_f32(function: _F) -> _F:
    """Compute in f32 if the first tensor is of half precision, and round once at the end, as PyTorch does."""
    return _computed_in(DType.F32, HALVES)(function)


def in_f64(function: _F) -> _F:
    """Compute in f64 if the first tensor is of a narrower float type, for formulas that lose digits."""
    return _computed_in(DType.F64, (*HALVES, DType.F32))(function)


def widen_half(b: OnnxBuilder, x: Value) -> Value:
    return b.cast(x, DType.F32) if x.dtype in HALVES else x


def scaled(b: OnnxBuilder, x: Value, factor: Scalar) -> Value:
    return x if not isinstance(factor, Value) and factor == 1 else x * b.cast(factor, x.dtype)


def is_nan(b: OnnxBuilder, x: Value) -> Value:
    return b.IsNaN(x) if x.dtype.is_float else b.full_like(x, False, DType.BOOL)


def is_finite(b: OnnxBuilder, x: Value) -> Value:
    return b.Abs(x) < math.inf if x.dtype.is_float else b.full_like(x, True, DType.BOOL)


def sign_bit(b: OnnxBuilder, x: Value) -> Value:
    """True for -0.0 too, whose reciprocal is negative. ONNX cannot see the sign of a NaN."""
    return x + b.Reciprocal(x) < 0 if x.dtype.is_float else b.cast(x, DType.I64) < 0


def signs(b: OnnxBuilder, negative: Value, dtype: DType) -> Value:
    """-1 or 1, to multiply by. A Where between -x and x would meet the target's `SIGN_OF_ZERO`."""
    return b.Where(negative, b.constant(-1, dtype), 1)


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """The sum of coefficients[k] * x**k, for two coefficients or more."""
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total = (total + coefficient) * x
    return total + coefficients[0]
