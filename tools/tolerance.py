"""When two tensors count as equal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..ir.tensors import Array
from ..support.dtypes import DType
from .samples import type_text

_DEFAULTS = {
    "bfloat16": (1.6e-1, 8e-3),
    "float16": (2e-2, 1e-3),
    "float32": (1e-3, 1e-6),
    "float64": (1e-6, 1e-12),
}
_NOISE_MARGIN = 3
FURTHEST_NOISE = 10
"""In tolerances. Beyond that, rounding has more likely tipped a decision, which would excuse anything."""


def is_float(array: Array) -> bool:
    return array.dtype.name in _DEFAULTS


@dataclass(frozen=True)
class Difference:
    """`ratio` is the worst error as a multiple of what is allowed."""

    ratio: float
    text: str
    error: float = 0
    """The largest absolute one, or infinity if there is no such number."""

    @property
    def is_tolerable(self) -> bool:
        return self.ratio <= 1


def misfit(text: str) -> Difference:
    """One that no tolerance allows."""
    return Difference(math.inf, text, math.inf)


@dataclass(frozen=True)
class Tolerance:
    """An element may be off by `atol + rtol * (|expected| + typical)`. None is the dtype's default.

    Rounding errors in a sum do not shrink with its result, hence the tensor's typical magnitude. That is
    the lower quartile of its non-zero elements, so that masks of huge values do not hide errors.
    """

    rtol: float | None = None
    atol: float | None = None
    by_way_of: DType | None = None
    """A narrow type that the values have been through. Its defaults hold if they are the coarser."""
    truth: str = "PyTorch"
    """For messages: what gives the expected values."""

    @property
    def is_default(self) -> bool:
        return self.rtol is None and self.atol is None

    def compare(self, got: Array, want: Array, others: Sequence[Array] = ()) -> Difference:
        """`others` are as right as `got`. It may be off by a few times as much as they differ from it."""
        if got.dtype != want.dtype or got.shape != want.shape:
            return misfit(f"is {type_text(got)}, but {self.truth} gives {type_text(want)}")
        others = [each for each in others if each.shape == got.shape]
        if not is_float(want):
            wrong = int(np.count_nonzero(got != want))
            allowed = _NOISE_MARGIN * max((int(np.count_nonzero(x != got)) for x in others), default=0)
            text = f"{wrong} of {want.size} elements differ"
            if not wrong:
                return _EQUAL
            apart = np.abs(got.astype(complex) - want).max() if want.dtype.kind in "biuc" else math.inf
            return Difference(wrong / allowed if allowed else math.inf, text, float(apart))
        dtype = want.dtype.name
        got, want = got.astype(np.float64).reshape(-1), want.astype(np.float64).reshape(-1)
        finite = np.isfinite(got) & np.isfinite(want)
        if not np.array_equal(got[~finite], want[~finite], equal_nan=True):
            return misfit(f"has NaN or infinity in other places than {self.truth}")
        if not finite.any():
            return Difference(0, "equal, but all NaN or infinite") if want.size else _EQUAL
        error, size = np.abs(got[finite] - want[finite]), np.abs(want[finite])
        with np.errstate(all="ignore"):
            allowed = self.allowed(size, dtype)
            ratio = float(np.where(error > 0, error / allowed, 0).max())
            if ratio > 1 and others:
                noise = np.stack([(each.astype(np.float64).reshape(-1) - got)[finite] for each in others])
                ratio = min(ratio, _over_noise(np.maximum(error - allowed, 0), noise))
        worst = float(error.max())
        return Difference(ratio, f"max error {worst:.1e} in values up to {size.max():.1e}", worst)

    def allowed(self, size: Array, dtype: str) -> Array:
        """The error for each element of a float tensor, from their magnitudes."""
        rtol, atol = max(_DEFAULTS[dtype], _DEFAULTS[(self.by_way_of or DType.F64).long])
        rtol, atol = rtol if self.rtol is None else self.rtol, atol if self.atol is None else self.atol
        typical = float(np.quantile(size[size > 0], 0.25, method="lower")) if size.any() else 0.0
        return atol + rtol * (size + typical)

    def moves_as_far(self, twin: Array, got: Array, want: Array) -> bool:
        """Whether `twin` is about as far from `want` as `got` is.

        That is counted in tolerances, so that the rounding of large elements excuses no fault in small ones.
        """
        moved = self.compare(twin, want).ratio if is_float(want) else math.inf
        return moved <= FURTHEST_NOISE and self.compare(got, want).ratio <= 1 + _NOISE_MARGIN * moved


def _over_noise(excess: Array, noise: Array) -> float:
    """Neither the largest error nor all of them together may stand out."""
    noise = np.abs(np.nan_to_num(noise, posinf=0, neginf=0))
    ratios = excess.max() / noise.max(), np.linalg.norm(excess) / np.linalg.norm(noise, axis=1).max()
    return float(max(ratios)) / _NOISE_MARGIN


_EQUAL = Difference(0, "equal")
