"""Bessel functions of order 0 and 1: power series near 0, Hankel's expansions or an integral beyond."""

import math
from collections.abc import Callable

import numpy as np

from .....analysis.promotion import FLOATING
from .....dialects.onnx.builder import Value
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Unary, in_f64, lower_table, polynomial

_SERIES_TERMS, _HANKEL_TERMS = 42, 18
_FAR = 13  # Where the digits that the series loses to cancellation are as many as the expansion lacks.
_FAR_FOR_I = 25  # Nothing cancels in this one.
_FAR_FOR_K = 2


def _digamma(n: int) -> float:
    return sum(1 / k for k in range(1, n)) - np.euler_gamma


def _series(x: Value, order: int, sign: int, weight: Callable[[int], float] = lambda _: 1) -> Value:
    """J if `sign` is -1 and I if it is 1, with each term multiplied by its weight."""
    terms = [weight(k) / math.factorial(k) / math.factorial(k + order) for k in range(_SERIES_TERMS)]
    total = polynomial(x * x * (sign / 4), terms)
    return total * x * 0.5 if order else total


def _logarithmic_series(b: OnnxBuilder, x: Value, order: int, sign: int) -> Value:
    """What Y and K have in common."""
    weighted = _series(x, order, sign, lambda k: (_digamma(k + 1) + _digamma(k + order + 1)) / 2)
    return b.Log(x * 0.5) * _series(x, order, sign) - weighted


def _hankel(order: int) -> list[float]:
    factors = [(4 * order**2 - (2 * k - 1) ** 2) / (8 * k) for k in range(1, _HANKEL_TERMS)]
    return [math.prod(factors[:k]) for k in range(_HANKEL_TERMS)]


def _wave(b: OnnxBuilder, x: Value, order: int, lag: float) -> Value:
    """J for large x, or Y, which lags it by pi / 2."""
    phase, step = x - (order * math.pi / 2 + math.pi / 4 + lag), -1 / (x * x)
    even, odd = (polynomial(step, _hankel(order)[start::2]) for start in (0, 1))
    return (even * b.Cos(phase) - odd / x * b.Sin(phase)) * b.Sqrt(2 / math.pi / x)


def _j(b: OnnxBuilder, x: Value, order: int) -> Value:
    far = _wave(b, b.Abs(x), order, 0)
    return b.Where(b.Abs(x) < _FAR, _series(x, order, -1), far * b.Sign(x) if order else far)


def _y(b: OnnxBuilder, x: Value, order: int) -> Value:
    near = _logarithmic_series(b, x, order, -1)
    near = (near - 1 / x if order else near) * (2 / math.pi)
    return b.Where(b.Equal(x, 0), -math.inf, b.Where(x < _FAR, near, _wave(b, x, order, math.pi / 2)))


def _scaled_i(b: OnnxBuilder, x: Value, order: int) -> Value:
    size = b.Abs(x)
    far = polynomial(-1 / size, _hankel(order)) / b.Sqrt(size * (2 * math.pi))
    return b.Where(size < _FAR_FOR_I, _series(x, order, 1) * b.Exp(-size), far * b.Sign(x) if order else far)


def _scaled_k(b: OnnxBuilder, x: Value, order: int) -> Value:
    near = _logarithmic_series(b, x, order, 1)
    near = (near + 1 / x if order else -near) * b.Exp(x)
    # The integral over all u of exp(-u**2) * (1 + u**2 / x)**order / sqrt(2 * x + u**2), by trapezoids.
    step, column = 0.25, b.Unsqueeze(x, [-1])
    squares = np.arange(step / 2, 6.5, step) ** 2
    samples = b.Reciprocal(b.Sqrt(column * 2 + b.constant(squares)))
    samples = samples * (b.constant(squares) / column + 1) if order else samples
    far = b.Squeeze(b.MatMul(samples, 2 * step * np.exp(-squares)[:, None]), [-1])
    return b.Where(b.Equal(x, 0), math.inf, b.Where(x < _FAR_FOR_K, near, far))


def _of_order(n: int) -> dict[str, Unary]:
    return {
        f"special_bessel_j{n}": lambda b, x: _j(b, x, n),
        f"special_bessel_y{n}": lambda b, x: _y(b, x, n),
        f"special_i{n}e": lambda b, x: _scaled_i(b, x, n),
        f"special_i{n} special_modified_bessel_i{n}": lambda b, x: _scaled_i(b, x, n) * b.Exp(b.Abs(x)),
        f"special_scaled_modified_bessel_k{n}": lambda b, x: _scaled_k(b, x, n),
        f"special_modified_bessel_k{n}": lambda b, x: _scaled_k(b, x, n) * b.Exp(-x),
    }


lower_table({names: in_f64(function) for names, function in (_of_order(0) | _of_order(1)).items()}, FLOATING)


@lowers("aten.i0", promote=FLOATING)
def i0(b: OnnxBuilder, x: Value) -> Value:
    return b.call("aten.special_i0", x)


@lowers("aten.special_spherical_bessel_j0", promote=FLOATING)
def spherical_j0(b: OnnxBuilder, x: Value) -> Value:
    return b.Where(b.IsInf(x), 0, b.Where(b.Equal(x, 0), 1, b.Sin(x) / x))
