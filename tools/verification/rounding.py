"""Outputs that rounding alone moves by more than the tolerance, as where large values cancel.

The model's own result is then no better a truth than the file's, so a run in f64 decides who is off.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ..samples import Rejected, Sample
from ..tolerance import FURTHEST_NOISE, Tolerance, is_float
from .outputs import Comparison, Outputs, Row
from .succession import Call, Caller

_MARGIN = 3
"""How many times as far from the f64 result as the model's own the file's may be, on average."""
_ELEMENT_MARGIN = 10
"""The same for the worst elements, which vary more. Whisper's encoder needs 5."""
_SMALLEST_SLICE = 8
_MOST_NOISE = 30
"""In tolerances, on average. A result that rounding moves further could hide any fault."""
_NUDGE = 2.0**-22


class Rounding:
    """Judges the outputs of successive calls. They are run again at most once, and only on demand."""

    def __init__(self, calls: Sequence[Call], caller: Caller, comparison: Comparison) -> None:
        self.calls, self.caller, self.comparison = calls, caller, comparison

    def judged(self, rows: list[Row], outputs: Outputs, number: int) -> list[Row]:
        """The rows of that call, of which those are excused that only rounding has made wrong."""
        if not any(map(_may_be_rounding, rows)):
            return rows
        if self._exact is None:
            return self._by_nudging(rows, outputs, number)
        exact = self.comparison.rows(outputs, self._exact[number])
        if [row.label for row in rows] != [row.label for row in exact]:
            return rows
        return [_by_f64(row, other, self.comparison.tolerance) for row, other in zip(rows, exact)]

    @cached_property
    def _exact(self) -> list[Call] | None:
        try:
            with self.caller.reference.in_f64():
                return self.caller.again(self.calls)
        except (Rejected, CompileError):
            return None

    def _by_nudging(self, rows: list[Row], outputs: Outputs, number: int) -> list[Row]:
        """Without f64, an output may be as far off as the model's moves if the inputs' last bits change."""
        if any(row.difference.ratio > FURTHEST_NOISE for row in rows) or self._nudged is None:
            return rows
        allowed = self.comparison.rows(outputs, self.calls[number], twin=self._nudged[number])
        reason = f"rounding moves {self.comparison.tolerance.truth} as far"
        return [
            old.excused(reason) if new.difference.is_tolerable else old for old, new in zip(rows, allowed)
        ]

    @cached_property
    def _nudged(self) -> list[Call] | None:
        if not any(x.dtype == np.float32 for call in self.calls for x in call.sample.values.values()):
            return None
        random = np.random.default_rng(0)

        def nudged(x: Array) -> Array:
            """Whole numbers may be counts or masks."""
            if x.dtype != np.float32:
                return x
            moved = x * (1 + _NUDGE * random.choice([-1, 1], x.shape))
            return np.where(x == np.floor(x), x, moved).astype(x.dtype)

        samples = (
            Sample(x.sample.label, {k: nudged(v) for k, v in x.sample.values.items()}) for x in self.calls
        )
        try:
            return self.caller.again([replace(call, sample=x) for call, x in zip(self.calls, samples)])
        except Rejected:
            return None


def _may_be_rounding(row: Row) -> bool:
    return row.pair is not None and is_float(row.pair[1]) and 1 < row.difference.ratio < math.inf


def _by_f64(row: Row, in_f64: Row, tolerance: Tolerance) -> Row:
    if not (_may_be_rounding(row) and row.pair and in_f64.pair):
        return row
    (got, want), exact = row.pair, in_f64.pair[1].astype(np.float64)
    finite = np.isfinite(want)  # The file has the same NaNs and infinities.
    if exact.shape != want.shape or not np.isfinite(exact[finite]).all():
        return row
    got, want, exact = (np.where(finite, each.astype(np.float64), 0) for each in (got, want, exact))
    ours, theirs = np.abs(got - exact), np.abs(want - exact)
    text = f"against f64, the file is off by {ours.max():.1e} and {tolerance.truth} by {theirs.max():.1e}"
    allowed = tolerance.allowed(np.abs(exact), row.pair[1].dtype.name)
    if (ours <= allowed).all() or (
        _is_like_noise(ours, theirs, allowed) and not _leans(got - exact, want - exact, exact, allowed)
    ):
        return row.excused(f"it is rounding: {text}")
    return row._replace(difference=replace(row.difference, text=f"{row.difference.text}; {text}"))


def _is_like_noise(ours: Array, theirs: Array, allowed: Array) -> bool:
    """Errors count in tolerances too, so that the rounding of large elements excuses no fault in small ones.

    The largest is held to the largest, the second to the second, and so on: a few elements that rounding has
    thrown far then excuse only as few. A fault in one row or column is held to the rounding there.
    """
    if (ours - allowed).max() > _ELEMENT_MARGIN * theirs.max():
        return False
    ours, theirs = np.asarray(ours / allowed)[None], np.asarray(theirs / allowed)[None]
    if np.sqrt(np.mean(theirs**2)) > _MOST_NOISE:
        return False
    is_alike = (np.sort(ours, None) <= 1 + _ELEMENT_MARGIN * np.sort(theirs, None)).all()
    return bool(is_alike) and not any(map(_stands_out, _by_slice(ours), _by_slice(theirs)))


def _leans(ours: Array, theirs: Array, exact: Array, allowed: Array) -> bool:
    """Whether the file's errors have a sign in common, as from a bias or a factor. Rounding averages out."""
    ours, theirs = ours / allowed, theirs / allowed
    by_chance = _MARGIN * np.sqrt(np.mean(theirs**2) / theirs.size)
    return any(
        abs(np.mean(ours * sign)) > 1 + _MARGIN * (abs(np.mean(theirs * sign)) + by_chance)
        for sign in (1, np.sign(exact))
    )


def _stands_out(ours: Array, theirs: Array) -> bool:
    """Where a whole row shares one rounding error, each side is the far better one in some rows by chance."""
    by_chance = max(0, (theirs - _MARGIN * ours).max())
    return (ours - _MARGIN * theirs).max() > 1 + _MARGIN * by_chance


def _by_slice(errors: Array) -> Iterator[Array]:
    """For each axis, the root mean square at each of its positions."""
    for axis, size in enumerate(errors.shape):
        if errors.size >= _SMALLEST_SLICE * size:
            yield np.sqrt(np.mean(np.moveaxis(errors, axis, 0).reshape(size, -1) ** 2, axis=1))
