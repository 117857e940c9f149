"""The error function and its relatives, and the functions of information theory."""

import math
from functools import cache

import numpy as np

from .....analysis.promotion import FLOATING
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Unary, in_f32, in_f64, lower_table, polynomial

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
    return _solve_erfc(b, b.log1p(-b.Abs(x))) * b.Sign(x)


@in_f64
def ndtri(b: OnnxBuilder, p: Value) -> Value:
    return _solve_erfc(b, b.Log(b.Min(p, 1 - p) * 2)) * b.Sign(p - 0.5) / _ROOT_HALF


def _times_logarithm(b: OnnxBuilder, x: Value, y: Value, logarithm: Value) -> Value:
    return b.Where(b.Equal(x, 0) & ~b.IsNaN(y), 0, x * logarithm)


_FUNCTIONS: dict[str, Unary] = {
    "erfc special_erfc": erfc,
    "erfinv special_erfinv": erfinv,
    "special_erfcx": erfcx,
    "special_ndtr": lambda b, x: (erf(b, x * _ROOT_HALF) + 1) * 0.5,
    "special_log_ndtr": log_ndtr,
    "special_ndtri": ndtri,
    "special_entr": lambda b, x: b.Where(x < 0, -math.inf, -_times_logarithm(b, x, x, b.Log(x))),
}
lower_table({names: in_f32(function) for names, function in _FUNCTIONS.items()}, FLOATING)


@lowers(*every("xlogy special_xlogy"), promote=FLOATING)
@in_f32
def xlogy(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return _times_logarithm(b, x, other, b.Log(other))


@lowers("aten.special_xlog1py.*", promote=FLOATING)
@in_f32
def xlog1py(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return _times_logarithm(b, x, other, b.log1p(other))


@lowers(*every("logit special_logit"), promote=FLOATING)
@in_f32
def logit(b: OnnxBuilder, x: Value, eps: float | None) -> Value:
    if eps is not None and eps >= 0:
        low = b.constant(eps, x.dtype)
        x = b.Where(x < low, low, b.Min(x, 1 - low))
    return b.Log(x / (1 - x))
