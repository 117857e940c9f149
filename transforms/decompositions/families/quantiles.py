"""Quantiles: sort, and pick or blend the two elements around each rank."""

from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..pieces import unsqueezed
from ..table import decomposes

_ROUNDINGS = {"lower": "aten.floor", "higher": "aten.ceil", "nearest": "aten.round"}


def _of_rows(b: TorchBuilder, rows: AtenValue, q: AtenValue, interpolation: str, skip_nan: bool) -> AtenValue:
    """Along the last axis, for a 1-D `q`."""
    ordered, _ = b.aten.sort(rows)
    numbers = b.aten.sum(~b.aten.isnan(rows), [-1], True)
    rank = q * b.to(b.aten.clamp(numbers - 1, 0), q.dtype)
    if not skip_nan:  # NaN sorts last.
        rank = b.aten.where(numbers < b.size(rows, -1), b.to(numbers, q.dtype), rank)

    def whole(rounding: str) -> AtenValue:
        return b.to(b.emit(rounding, rank), DType.I64)

    if interpolation in _ROUNDINGS:
        return b.aten.gather(ordered, -1, whole(_ROUNDINGS[interpolation]))
    if interpolation not in ("linear", "midpoint"):
        raise invalid(f"there is no interpolation {interpolation!r}")
    below, above = whole("aten.floor"), whole("aten.ceil")
    weight = rank - below if interpolation == "linear" else 0.5
    return b.aten.lerp(b.aten.gather(ordered, -1, below), b.aten.gather(ordered, -1, above), weight)


def _register(name: str, skip_nan: bool) -> None:
    @decomposes(name)
    def quantile(
        b: TorchBuilder, x: AtenValue, q: AtenScalar, dim: int | None, keepdim: bool, interpolation: str
    ) -> AtenValue:
        q, is_whole = b.to(q, x.dtype), dim is None or x.rank == 0
        rows = b.aten.flatten(x) if is_whole else b.aten.movedim(x, dim, -1)
        found = _of_rows(b, rows, b.aten.flatten(q), interpolation, skip_nan)
        found = b.aten.movedim(found, -1, 0) if q.rank else b.aten.squeeze(found, -1)
        reduced = range(x.rank) if is_whole else [x.axis(dim or 0)]
        return unsqueezed(b, found, [axis + q.rank for axis in reduced]) if keepdim else found


_register("aten.quantile.*", skip_nan=False)
_register("aten.nanquantile.*", skip_nan=True)
