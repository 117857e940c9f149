"""How far a value is from what it was."""

import math
from typing import NamedTuple

import numpy as np

from ...ir.tensors import Array
from ..interpreter import Result
from ..samples import type_text
from ..tolerance import Tolerance, is_float

_ROUNDING = {"bfloat16": 2e-2, "float16": 4e-3, "float32": 1e-4, "float64": 1e-9}
"""What an element may be off by, as a share of its own size and of the tensor's typical one."""


class Change(NamedTuple):
    """`error` is the norm of the difference over that of the old value, or the share of integers that differ.

    It is infinite if the two are not of one kind, and then `mismatch` says why.
    """

    error: float = 0.0
    largest: float = 0.0
    is_rounding: bool = True
    mismatch: str = ""

    @property
    def severity(self) -> tuple[bool, float]:
        return not self.is_rounding, self.error

    def __str__(self) -> str:
        return (
            self.mismatch
            or f"has a relative error of {self.error:.1e}, and is off by up to {self.largest:.1e}"
        )


def unlike(reason: str) -> Change:
    return Change(math.inf, math.inf, False, reason)


def worst(changes: list[Change]) -> Change:
    return max(changes, key=lambda change: change.severity, default=Change())


def describe(result: Result) -> str:
    if isinstance(result, list):
        return f"a list of {len(result)}"
    return "none" if result is None else type_text(result)


def retyped(new: Result, old: Result) -> Result:
    """Floats in the type that they had."""
    if isinstance(new, list) and isinstance(old, list) and old:
        return [each.astype(old[0].dtype) if is_float(each) and is_float(old[0]) else each for each in new]
    if isinstance(new, np.ndarray) and isinstance(old, np.ndarray) and is_float(new) and is_float(old):
        with np.errstate(over="ignore"):
            return new.astype(old.dtype)
    return new


def measure(new: Result, old: Result) -> Change:
    if new is old:
        return Change()
    if describe(new) != describe(old):
        return unlike(f"is {describe(new)}, and was {describe(old)}")
    if isinstance(new, np.ndarray) and isinstance(old, np.ndarray):
        return _between(new, old)
    return worst([measure(*pair) for pair in zip(new or [], old or [])])


def _between(new: Array, old: Array) -> Change:
    if not (wrong := np.count_nonzero(new != old)):
        return Change()
    if old.dtype == object:
        return unlike("holds other strings")
    if old.dtype.kind == "c":
        new, old = (np.stack([np.real(each), np.imag(each)]) for each in (new, old))
    rounding = _ROUNDING.get(old.dtype.name)
    new, old = (each.astype(np.float64).reshape(-1) for each in (new, old))
    if rounding is None:
        return Change(float(wrong / old.size), float(np.abs(new - old).max()), False)
    finite = np.isfinite(new) & np.isfinite(old)
    if not np.array_equal(new[~finite], old[~finite], equal_nan=True):
        return unlike("has NaN or infinity in other places")
    new, old = new[finite], old[finite]
    if not (largest := float(np.abs(new - old).max(initial=0))):
        return Change()
    scale = float(np.abs(old).max()) or 1.0  # Beside zeros, the error is an absolute one.
    error = np.linalg.norm((new - old) / scale) / (np.linalg.norm(old / scale) or math.sqrt(old.size))
    is_rounding = Tolerance(rounding, rounding / 100 * min(scale, 1)).compare(new, old).is_tolerable
    return Change(float(error), largest, is_rounding)
