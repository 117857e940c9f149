"""Which of PyTorch's tensors a value of a quantized ONNX model stands for, and whether it is that."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...ir.tensors import Array
from ..tolerance import Difference, is_float
from .reference import Place, Probe

_NEAR = 0.3
"""The relative error up to which two tensors are taken to be versions of one."""
_GLANCE = 4096
_OFF_GRID, _NEAR_A_TIE = 0.02, 0.1
"""In steps."""
_STRAYS = 0.02
"""The share of values that may fall on the next level without being near a tie."""


class Counterparts:
    def __init__(self, probes: Sequence[Probe]) -> None:
        self._by_size: dict[int, list[tuple[Probe, Array]]] = {}
        for probe in probes:
            if is_float(probe.value):
                self._by_size.setdefault(probe.value.size, []).append((probe, _glance(probe.value)))

    def near(self, value: Any, limit: float = _NEAR) -> list[Probe]:
        """The nearest comes first."""
        if not (hasattr(value, "dtype") and is_float(value)):
            return []
        own = _glance(value)
        found = [
            (distance, index, probe)
            for index, (probe, other) in enumerate(self._by_size.get(value.size, ()))
            if (distance := float(np.linalg.norm(own - other))) <= limit * np.linalg.norm(other)
        ]
        return [probe for *_, probe in sorted(found)]

    def nearest(self, value: Any, place: Place | None = None) -> Probe | None:
        """Of the same element type. A single number is too easily like another."""
        alike = (x for x in self.near(value) if x.value.dtype == value.dtype and x.value.size > 1)
        return next((probe for probe in alike if place in (None, probe.place)), None)


def _glance(array: Array) -> Array:
    flat = array.reshape(-1)[:: max(1, array.size // _GLANCE) | 1].astype(np.float64)
    return np.nan_to_num(flat, posinf=0, neginf=0)


def off_level(got: Array, want: Array, unrounded: Array, step: Array) -> Difference:
    """`want` must be on the grid of `got`, and on the next level only where `unrounded` is near a tie.

    `got` comes from ONNX Runtime's fused kernels, and `unrounded` from the nodes one by one.
    """
    slack = _OFF_GRID + np.abs(want / step) * 2.0**-8 * (want.dtype.itemsize == 2)
    got, want, unrounded = (each.astype(np.float64) / step for each in (got, want, unrounded))
    apart = np.abs(got - want)
    if not (np.abs(apart - np.rint(apart)) <= slack).all():
        return Difference(math.inf, "has other levels than PyTorch, so a scale differs")
    flipped, most = np.rint(apart) > 0, round(float(apart.max(initial=0)))
    strays = np.count_nonzero(flipped & (np.abs(unrounded - (got + want) / 2) > _NEAR_A_TIE))
    ratio = max(most, float(strays / (_STRAYS * got.size or 1)))
    text = f"{np.count_nonzero(flipped)} of {got.size} values are on another level, by up to {most}"
    unfused = float(np.abs(want - unrounded)[_unclamped(want)].max(initial=0))
    if ratio > 1 and unfused <= 0.5 + _NEAR_A_TIE:
        text += "; unfused the nodes are right, so ONNX Runtime's integer kernel may saturate"
    if ratio <= 1 and unfused > 1.5 + _NEAR_A_TIE:
        return Difference(
            math.inf, f"is right only as ONNX Runtime fuses it; else it is off by {unfused:.0f} levels"
        )
    return Difference(ratio, text)


def _unclamped(levels: Array) -> Array:
    return (levels > levels.min(initial=np.inf)) & (levels < levels.max(initial=-np.inf))
