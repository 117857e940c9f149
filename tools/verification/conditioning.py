"""Outputs that rounding alone moves by more than the tolerance, as where large values cancel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...ir.tensors import Array
from ..samples import Rejected, Sample
from ..tolerance import FURTHEST_NOISE
from .outputs import Comparison, Outputs, Row
from .succession import Call, Caller

_NUDGE = 2.0**-22


def allow_for_rounding(
    rows: list[Row], outputs: Outputs, calls: Sequence[Call], caller: Caller, comparison: Comparison
) -> list[Row]:
    """The rows of the last call, which may be as far off as PyTorch is if the inputs' last bits change."""
    has_floats = any(x.dtype == np.float32 for call in calls for x in call.sample.values.values())
    if not has_floats or any(row.difference.ratio > FURTHEST_NOISE for row in rows):
        return rows
    random = np.random.default_rng(0)

    def nudged(x: Array) -> Array:
        """Whole numbers may be counts or masks."""
        if x.dtype != np.float32:
            return x
        return np.where(x == np.floor(x), x, x * (1 + _NUDGE * random.choice([-1, 1], x.shape))).astype(
            x.dtype
        )

    samples = (Sample(x.sample.label, {k: nudged(v) for k, v in x.sample.values.items()}) for x in calls)
    try:
        twin = caller.again([replace(call, sample=sample) for call, sample in zip(calls, samples)])[-1]
    except Rejected:
        return rows
    allowed = comparison.rows(outputs, calls[-1], twin=twin)
    return [
        old.excused("rounding moves PyTorch as far") if new.difference.is_tolerable else old
        for old, new in zip(rows, allowed)
    ]
