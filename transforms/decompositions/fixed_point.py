"""How PyTorch filters an axis of bytes: with 16-bit weights, an exact sum, and one rounding."""

from typing import cast

import numpy as np

from ...support.dtypes import DType
from ..building.builder import TorchBuilder
from ..building.value import AtenValue
from .pieces import total, trailing

_UNITS = 2.0 ** np.arange(1, 23)
"""What the weight 1 may become. An axis takes the largest that leaves all its weights within `_LIMIT`."""
_LIMIT = 2**15


def weighted_bytes(
    b: TorchBuilder, values: AtenValue, dim: int, weights: AtenValue, taps: AtenValue | None
) -> AtenValue:
    """Sum `values` over `dim + 1`. The f64 `weights` have a row for each place along `dim`.

    With `taps`, the weights of those that repeat at a border are added up before they are rounded.
    """
    seen = weights
    if taps is not None:
        seen, weights = _merged(b, weights, taps)
    units = b.weight(_UNITS)
    unit = b.aten.max(b.aten.where(b.aten.max(seen) * units + 0.5 < _LIMIT, units, 1))
    whole = b.to(weights * unit + b.aten.sign(weights) * 0.5, DType.I32)
    products = b.to(values, DType.I32) * trailing(b, whole, values.rank - dim - 2)
    sums, divisor = b.aten.sum(products, [dim + 1], dtype=DType.I32), b.to(unit, DType.I32)
    levels = b.aten.div(sums + b.to(unit / 2, DType.I32), divisor, rounding_mode="trunc")
    return b.to(b.aten.clamp(levels, 0, 255), DType.U8)


def _merged(b: TorchBuilder, weights: AtenValue, taps: AtenValue) -> tuple[AtenValue, AtenValue]:
    """The running sums within each run of equal taps, and the same with only the last of each run."""
    places = np.arange(cast(int, taps.shape[1]))
    same = b.aten.eq(b.aten.unsqueeze(taps, 2), b.aten.unsqueeze(taps, 1))
    is_later = b.weight(places > places[:, None])
    running = total(b, b.aten.where(same & ~is_later, b.aten.unsqueeze(weights, 1), 0), [2])
    return running, b.aten.where(b.aten.any(same & is_later, 2), 0, running)
