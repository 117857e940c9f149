"""Orthogonal polynomials, by their three-term recurrences."""

from collections.abc import Callable
from typing import TypeAlias

from .....analysis.promotion import FLOATING
from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..reductions.totals import reduce

Step: TypeAlias = Callable[[Value, Value, Value, Value], Value]
"""The polynomial of degree k + 1 at x, from x, k, and those of degree k - 1 and k."""


def _chebyshev(x: Value, _k: Value, p: Value, q: Value) -> Value:
    return x * 2 * q - p


# The slope and the intercept of the polynomial of degree 1, and the step.
_FAMILIES: dict[str, tuple[int, int, Step]] = {
    "chebyshev_polynomial_t": (1, 0, _chebyshev),
    "chebyshev_polynomial_u": (2, 0, _chebyshev),
    "chebyshev_polynomial_v": (2, -1, _chebyshev),
    "chebyshev_polynomial_w": (2, 1, _chebyshev),
    "hermite_polynomial_h": (2, 0, lambda x, k, p, q: x * 2 * q - k * 2 * p),
    "hermite_polynomial_he": (1, 0, lambda x, k, p, q: x * q - k * p),
    "laguerre_polynomial_l": (-1, 1, lambda x, k, p, q: ((k * 2 + (1 - x)) * q - k * p) / (k + 1)),
    "legendre_polynomial_p": (1, 0, lambda x, k, p, q: ((k * 2 + 1) * x * q - k * p) / (k + 1)),
}


def _lower(name: str, slope: int, intercept: int, step: Step, shifted: bool) -> None:
    @lowers(f"aten.special_{name}.*", promote=FLOATING)
    def evaluate(b: OnnxBuilder, x: Value, n: Value) -> Value:
        x, degree = x * 2 - 1 if shifted else x, b.cast(n, DType.I64)
        first = b.Where(degree > 0, x * slope + intercept, b.cast(b.Equal(degree, 0), x.dtype))

        def advance(trip: Value, p: Value, q: Value) -> list[Value]:
            return [q, b.Where(trip + 1 < degree, step(x, b.cast(trip + 1, x.dtype), p, q), q)]

        trips = b.Max(reduce(b, "ReduceMax", degree), 1) - 1
        return b.refine_like(b.loop(trips, [b.full_like(first, 1), first], advance)[1], first)


for _name, _family in _FAMILIES.items():
    _lower(_name, *_family, shifted=False)
    if _family[2] is _chebyshev:
        _lower(f"shifted_{_name}", *_family, shifted=True)
