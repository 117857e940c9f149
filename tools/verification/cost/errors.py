"""The error of a changed model's outputs, as a share of the signal."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....ir.tensors import Array
from ...tolerance import is_float
from ..runtime import flatten

_MASK, _NARROW_MASK = 1e20, 1e3
"""Values from the first on only say "never". A narrow type may say that with any from the second on."""
_FEWEST_INTEGERS = 16


def deviation(got: Array, want: Array) -> tuple[Array, Array]:
    """The error of each element, and the signal. Both are 0 where `want` is a mask, or is no number."""
    wide = np.float64 if want.dtype == np.float64 else np.float32
    got, want = got.astype(wide, copy=False), want.astype(wide, copy=False)
    with np.errstate(all="ignore"):
        if np.abs(want).max(initial=0) < _MASK:
            return got - want, want
        is_plain = np.abs(want) < _MASK
        is_kept = np.isnan(want) | (~is_plain & (got * np.sign(want) >= _NARROW_MASK))
        return np.where(is_kept, 0, got - want), np.where(is_plain, want, 0)


def _power(array: Array) -> float:
    flat = array.reshape(-1).astype(np.float64)
    with np.errstate(all="ignore"):
        return float(np.square(flat).sum())


@dataclass
class Error:
    """Of one output, over any number of runs."""

    noise: float = 0.0
    signal: float = 0.0
    largest: float = 0.0
    elements: int = 0
    lost: int = 0
    """The elements that have become NaN or infinite."""
    is_integer: bool = False
    reshaped: int = 0
    """The runs in which it has another shape, as it may where a threshold selects elements."""

    def add(self, got: Any, want: Any) -> None:
        got, want = flatten(got), flatten(want)
        if [x.shape for x in got] != [x.shape for x in want]:
            self.reshaped += 1
            return
        for x, y in zip(got, want):
            self.elements += y.size
            if not is_float(y):
                self.is_integer = True
                self.noise, self.signal = self.noise + np.count_nonzero(x != y), self.signal + y.size
                continue
            error, signal = deviation(x, y)
            if lost := error.size - int(np.count_nonzero(finite := np.isfinite(error))):
                self.lost, error = self.lost + lost, error[finite]
            self.noise, self.signal = self.noise + _power(error), self.signal + _power(signal)
            self.largest = max(self.largest, float(np.abs(error).max(initial=0)))

    @property
    def share(self) -> float:
        """The norm of the error over that of the signal, or the share of the integers that differ."""
        if self.lost or (self.reshaped and not self.elements):
            return math.inf
        ratio = self.noise / (self.signal or self.elements or 1)  # Beside zeros, it is an absolute error.
        return ratio if self.is_integer else math.sqrt(ratio)

    @property
    def is_chance(self) -> bool:
        """Of a few integers, all may differ after the slightest change."""
        return self.is_integer and self.elements < _FEWEST_INTEGERS

    def __str__(self) -> str:
        shapes = f"has another shape in {self.reshaped} run{'s' * (self.reshaped > 1)}"
        if self.lost:
            return f"{self.lost} of {self.elements} values have become NaN or infinite"
        if self.reshaped and not self.elements:
            return shapes
        if not self.noise:
            text = "equal"
        elif self.is_integer:
            text = f"{self.noise:.0f} of {self.elements} elements differ"
        else:
            text = f"the error is {percent(self.share)} of the signal, and at most {self.largest:.1e}"
        return text + f"; it {shapes}" * bool(self.reshaped)


def errors_of(runs: Iterable[tuple[Sequence[Any], Sequence[Any]]]) -> list[Error]:
    """Each run has the outputs of the changed model, and those that it should give."""
    errors: list[Error] = []
    for got, want in runs:
        errors = errors or [Error() for _ in want]
        for error, x, y in zip(errors, got, want):
            error.add(x, y)
    return errors


def overall(errors: Sequence[Error]) -> float:
    """The first output counts as much as all others together, so that a cache does not outvote the logits."""
    first, *others = (error.share**2 for error in errors)
    return math.sqrt((first + sum(others) / len(others)) / 2 if others else first)


def percent(share: float) -> str:
    if math.isinf(share):
        return "NaN or inf"
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"
