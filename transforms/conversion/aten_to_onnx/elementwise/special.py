"""The error function and its relatives."""

import math
from functools import cache

import numpy as np

from .....analysis.promotion import FLOATING
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Unary, in_f32, in_f64, lower_table, polynomial, sign_bit, signs

_ROOT_PI, _ROOT_HALF = math.sqrt(math.pi), math.sqrt(0.5)
_PIVOT = 3.75
"""t = (x - pivot) / (x + pivot) maps x >= 0 to [-1, 1), where (1 + 2x) erfcx(x) is nearly a polynomial."""


@cache
def _erfcx_coefficients(degree: int) -> list[float]:
    def target(t: float) -> float:
        x = _PIVOT * (1 + t) / (1 - t)
        if x < 5:
            return (1 + 2 * x) * math.exp(x * x) * math.erfc(x)
        fraction = x  # Laplace's continued fraction.
        for k in range(60, 0, -1):
            fraction = x + k / 2 / fraction
        return (1 + 2 * x) / fraction / _ROOT_PI

    series = np.polynomial.Chebyshev.interpolate(np.vectorize(target), degree)
    return np.polynomial.chebyshev.cheb2poly(series.coef).tolist()


def _erfcx_of_positive(x: Value) -> Value:
    coefficients = _erfcx_coefficients(22 if x.dtype is DType.F64 else 10)
    return polynomial(1 - 2 * _PIVOT / (x + _PIVOT), coefficients) / (x * 2 + 1)


def erfcx(b: OnnxBuilder, x: Value) -> Value:
    right = _erfcx_of_positive(b.Abs(x))
    return b.Where(x < 0, b.Exp(x * x) * 2 - right, right)


def erfc(b: OnnxBuilder, x: Value) -> Value:
    """Unlike 1 - erf(x), this keeps its digits in the tail."""
    tail = b.Exp(-(x * x)) * _erfcx_of_positive(b.Abs(x))
    return b.Where(x < 0, 2 - tail, tail)


@lowers(*every("erf special_erf"), promote=FLOATING)
def erf(b: OnnxBuilder, x: Value) -> Value:
    return b.Erf(x)


def log_ndtr(b: OnnxBuilder, x: Value) -> Value:
    t = b.Abs(x) * _ROOT_HALF
    half = _erfcx_of_positive(t) * 0.5
    return b.Where(x < 0, b.Log(half) - t * t, b.log1p(-half * b.Exp(-(t * t))))


def _solve_erfc(b: OnnxBuilder, logarithm: Value) -> Value:
    """The y >= 0 with log(erfc(y)) = logarithm. That is concave, so Newton's method closes in from above."""

    def improve(_: Value, y: Value) -> list[Value]:
        scaled = _erfcx_of_positive(y)
        return [y + (b.Log(scaled) - y * y - logarithm) * scaled * (_ROOT_PI / 2)]

    above = b.Sqrt(-logarithm)
    found = b.Where(b.IsInf(above), above, b.refine_like(b.loop(5, [above], improve)[0], above))
    first = b.expm1(logarithm) * (-_ROOT_PI / 2)
    near_zero = first * polynomial(first * first, [1, 1 / 3, 7 / 30, 127 / 630])  # The series of erfinv.
    return b.Where(logarithm > -0.02, near_zero, found)


@in_f64
def erfinv(b: OnnxBuilder, x: Value) -> Value:
    return _solve_erfc(b, b.log1p(-b.Abs(x))) * signs(b, sign_bit(b, x), x.dtype)


@in_f64
def ndtri(b: OnnxBuilder, p: Value) -> Value:
    return _solve_erfc(b, b.Log(b.Min(p, 1 - p) * 2)) * b.Sign(p - 0.5) / _ROOT_HALF


_FUNCTIONS: dict[str, Unary] = {
    "erfc special_erfc": erfc,
    "erfinv special_erfinv": erfinv,
    "special_erfcx": erfcx,
    "special_log_ndtr": log_ndtr,
    "special_ndtri": ndtri,
}
lower_table({names: in_f32(function) for names, function in _FUNCTIONS.items()}, FLOATING)
