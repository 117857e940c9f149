"""When two tensors count as equal."""

import math
from dataclasses import dataclass

import numpy as np

from ..ir.tensors import Array
from .samples import type_text

_DEFAULTS = {"float16": (2e-2, 1e-3), "float32": (1e-3, 1e-6), "float64": (1e-6, 1e-12)}


@dataclass(frozen=True)
class Difference:
    """`ratio` is the worst error as a multiple of what is allowed."""

    ratio: float
    text: str

    @property
    def is_tolerable(self) -> bool:
        return self.ratio <= 1


@dataclass(frozen=True)
class Tolerance:
    """An element may be off by `atol + rtol * (|expected| + typical)`. None is the dtype's default.

    Rounding errors in a sum do not shrink with its result, hence the tensor's typical magnitude. That is
    the lower quartile of its non-zero elements, so that masks of huge values do not hide errors.
    """

    rtol: float | None = None
    atol: float | None = None

    def compare(self, got: Array, want: Array) -> Difference:
        if got.dtype != want.dtype or got.shape != want.shape:
            return Difference(math.inf, f"is {type_text(got)}, but PyTorch gives {type_text(want)}")
        if want.dtype.name not in _DEFAULTS:
            wrong = int(np.count_nonzero(got != want))
            return Difference(math.inf, f"{wrong} of {want.size} elements differ") if wrong else _EQUAL
        rtol, atol = _DEFAULTS[want.dtype.name]
        rtol, atol = rtol if self.rtol is None else self.rtol, atol if self.atol is None else self.atol
        got, want = got.astype(np.float64).reshape(-1), want.astype(np.float64).reshape(-1)
        finite = np.isfinite(got) & np.isfinite(want)
        if not np.array_equal(got[~finite], want[~finite], equal_nan=True):
            return Difference(math.inf, "has NaN or infinity in other places than PyTorch")
        if not finite.any():
            return Difference(0, "equal, but all NaN or infinite") if want.size else _EQUAL
        error, size = np.abs(got[finite] - want[finite]), np.abs(want[finite])
        typical = float(np.quantile(size[size > 0], 0.25, method="lower")) if size.any() else 0.0
        with np.errstate(all="ignore"):
            ratio = np.where(error > 0, error / (atol + rtol * (size + typical)), 0).max()
        return Difference(float(ratio), f"max error {error.max():.1e} in values up to {size.max():.1e}")


_EQUAL = Difference(0, "equal")
