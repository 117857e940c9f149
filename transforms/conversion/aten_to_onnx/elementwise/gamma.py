"""The gamma and zeta functions. Each takes a few steps of its recurrence, and then its asymptotic series."""

import math

import numpy as np

from .....analysis.promotion import FLOATING
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32, in_f64, polynomial
from ..reductions.totals import any_true, reduce
from .special import erfc

_STEPS = 10
_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730}


def _steps_from(b: OnnxBuilder, x: Value) -> Value:
    """x, x + 1, ... along a new last axis."""
    return b.unsqueeze(x, [-1]) + b.constant(np.arange(_STEPS), x.dtype)


def _reduced_angle(b: OnnxBuilder, x: Value) -> Value:
    """pi * x up to a multiple of pi, and exactly 0 at whole numbers."""
    return (x - b.Round(x)) * math.pi


def _lgamma_of_positive(b: OnnxBuilder, x: Value) -> Value:
    z = x + _STEPS
    series = polynomial(1 / (z * z), [number / (n * (n - 1)) for n, number in _BERNOULLI.items()]) / z
    stirling = (z - 0.5) * b.Log(z) - z + math.log(2 * math.pi) / 2 + series
    return stirling - reduce(b, "ReduceSum", b.Log(_steps_from(b, x)), -1)


@lowers(*every("lgamma special_gammaln"), promote=FLOATING)
@in_f64
def lgamma(b: OnnxBuilder, x: Value) -> Value:
    right = _lgamma_of_positive(b, b.Where(x < 0, 1 - x, b.Abs(x)))
    left = b.Log(math.pi / b.Abs(b.Sin(_reduced_angle(b, x)))) - right
    found = b.Where(b.Equal(x, 1) | b.Equal(x, 2), 0, b.Where(x < 0, left, right))
    return b.Where(b.IsInf(x), math.inf, found)


@lowers(*every("mvlgamma special_multigammaln"), promote=FLOATING)
@in_f32
def mvlgamma(b: OnnxBuilder, x: Value, p: int) -> Value:
    terms = lgamma(b, b.unsqueeze(x, [-1]) - b.cast(b.arange(p), x.dtype) * 0.5)
    return reduce(b, "ReduceSum", terms, -1) + p * (p - 1) / 4 * math.log(math.pi)


@lowers(*every("digamma special_digamma special_psi"), promote=FLOATING)
@in_f64
def digamma(b: OnnxBuilder, x: Value) -> Value:
    positive = b.Where(x < 0, 1 - x, x)
    z = positive + _STEPS
    series = polynomial(1 / (z * z), [0, *(number / n for n, number in _BERNOULLI.items())])
    right = b.Log(z) - 0.5 / z - series - reduce(b, "ReduceSum", 1 / _steps_from(b, positive), -1)
    angle = _reduced_angle(b, x)
    left = b.Where(b.Equal(angle, 0), math.nan, right - b.Cos(angle) / b.Sin(angle) * math.pi)
    return b.Where(b.Equal(x, 0), -1 / x, b.Where(x < 0, left, right))


def _zeta_of_positive(b: OnnxBuilder, s: Value, q: Value) -> Value:
    """By the Euler-Maclaurin formula."""
    z = q + _STEPS
    tail, rising = z / (s - 1) + 0.5, s / z
    for n, number in _BERNOULLI.items():
        tail = tail + rising * (number / math.factorial(n))
        rising = rising * ((s + (n - 1)) / z) * ((s + n) / z)
    head = reduce(b, "ReduceSum", b.Pow(_steps_from(b, q), -b.unsqueeze(s, [-1])), -1)
    last = b.Pow(z, -s)
    return head + b.Where(b.Equal(last, 0), 0, last * tail)


@lowers("aten.special_zeta.*", promote=FLOATING)
@in_f64
def zeta(b: OnnxBuilder, s: Value, q: Value) -> Value:
    # Where the sum is 0, PyTorch goes on to its last correction term, which may hold 0 * inf.
    overflows = (q > 1) & (b.IsInf(q) | b.IsInf(b.Pow(s, 23)))
    return b.Where(overflows & (s > 1), math.nan, _zeta(b, s, q))


def _zeta(b: OnnxBuilder, s: Value, q: Value) -> Value:
    # For q < 0, the terms with a negative base are a finite stretch of another zeta function.
    fraction = q - b.Floor(q)
    right = _zeta_of_positive(b, s, b.Where(q > 0, q, fraction))
    stretch = _zeta_of_positive(b, s, b.Ceil(q) - q) - _zeta_of_positive(b, s, 1 - q)
    left = b.Where(b.Equal(q, b.Floor(q)), math.inf, right + b.Pow(-1, s) * stretch)
    return b.Where(s < 1, math.nan, b.Where(b.Equal(s, 1), math.inf, b.Where(q > 0, right, left)))


@lowers(*every("polygamma special_polygamma"), promote=FLOATING)
@in_f32
def polygamma(b: OnnxBuilder, n: int, x: Value) -> Value:
    if not 0 <= n <= 170:
        raise CompileError("the order must be from 0 to 170")
    return digamma(b, x) if n == 0 else _trigamma(b, x) if n == 1 else _higher_polygamma(b, n, x)


def _trigamma(b: OnnxBuilder, x: Value) -> Value:
    # PyTorch rounds pi * x to the type of x, which decides the result near the poles.
    sine = b.cast(b.Sin(b.cast(x * math.pi, DType.F64)), x.dtype)
    right = _higher_polygamma(b, 1, b.Where(x < 0.5, 1 - x, x))
    return b.Where(x < 0.5, math.pi**2 / (sine * sine) - right, right)


@in_f64
def _higher_polygamma(b: OnnxBuilder, n: int, x: Value) -> Value:
    return _zeta(b, b.constant(n + 1, x.dtype), x) * float((-1) ** (n + 1) * math.factorial(n))


def _incomplete_gamma(b: OnnxBuilder, a: Value, x: Value, upper: bool) -> Value:
    huge = a > 1e6  # The series would be long, and Wilson and Hilferty's normal approximation is good.
    deviation = (b.Pow(x / a, 1 / 3) - 1 + 1 / (a * 9)) * b.Sqrt(a * 4.5)
    found = _summed_gamma(b, a, b.Where(huge | (a < 0) | (x < 0), 0, x), upper)
    found = b.Where(huge, erfc(b, deviation if upper else -deviation) * 0.5, found)
    found = b.Where((b.Equal(a, 0) & (x > 0)) | b.IsInf(x), float(not upper), found)
    found = b.Where(b.Equal(x, 0) | b.IsInf(a), float(upper), found)
    undefined = (a < 0) | (x < 0) | (b.Equal(a, 0) & b.Equal(x, 0)) | (b.IsInf(a) & b.IsInf(x))
    return b.Where(undefined, math.nan, found)


def _summed_gamma(b: OnnxBuilder, a: Value, x: Value, upper: bool) -> Value:
    """A power series gives the lower part where x < a + 1, and a continued fraction the upper elsewhere."""
    by_series = x < b.Abs(a) + 1
    # Where a method does not count, it gets an x at which it converges at once.
    small, gap = b.Where(by_series, x, 0), b.Where(by_series, 1e30, x + 1 - a)

    def advance(trip: Value, term: Value, series: Value, c: Value, d: Value, fraction: Value) -> list[Value]:
        k = b.cast(trip + 1, a.dtype)
        term = term * small / (a + k)
        numerator, denominator = k * (a - k), gap + k * 2
        c, d = denominator + numerator / c, 1 / (denominator + numerator * d)  # Lentz's method.
        return [term, series + term, c, d, fraction * c * d]

    def unsettled(term: Value, series: Value, c: Value, d: Value, _: Value) -> Value:
        return any_true(b, (term > series * 1e-15) | (b.Abs(c * d - 1) > 1e-14))

    one = b.full_like(gap, 1)
    _, series, _, _, fraction = b.loop(10**5, [one, one, one * 1e300, 1 / gap, 1 / gap], advance, unsettled)
    part = b.Exp(a * b.Log(x) - x - lgamma(b, a)) * b.Where(by_series, series / a, fraction)
    return b.refine_like(b.Where(~by_series if upper else by_series, part, 1 - part), gap)


@lowers(*every("igamma special_gammainc"), promote=FLOATING)
@in_f64
def igamma(b: OnnxBuilder, a: Value, x: Value) -> Value:
    return _incomplete_gamma(b, a, x, upper=False)


@lowers(*every("igammac special_gammaincc"), promote=FLOATING)
@in_f64
def igammac(b: OnnxBuilder, a: Value, x: Value) -> Value:
    return _incomplete_gamma(b, a, x, upper=True)
