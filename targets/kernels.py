"""The element types that a runtime has kernels for, from a table that `scripts/dump_kernels.py` writes."""

from functools import cache, cached_property
from pathlib import Path

from ..dialects.onnx.builder.inference import signature
from ..support.dtypes import DType


class Kernels:
    """`recent` lists what `table` has, but older versions lack. It is left out, except by `newest`."""

    true_f64 = True
    """Whether ops of f64 are computed in f64."""

    def __init__(self, runtime: str, table: Path, recent: Path | None = None, absent: str = "") -> None:
        self.runtime, self.table, self.absent = runtime, table, frozenset(absent.split())
        self.newest = Kernels(runtime, table, None, absent) if recent else self
        self._recent = recent and Kernels(runtime, recent)
        self.dtypes = cache(self._dtypes)

    def without(self, runtime: str, op_types: str, *, true_f64: bool = True) -> "Kernels":
        """Those of another runtime, which lacks these operators or cannot be trusted with them."""
        other = Kernels(runtime, self.table, self._recent and self._recent.table, op_types)
        other.true_f64 = true_f64
        return other

    @cached_property
    def _lines(self) -> dict[str, list[str]]:
        lines: dict[str, list[str]] = {}
        for line in self.table.read_text().splitlines():
            op_type, _, rest = line.partition(" ")
            lines.setdefault(op_type, []).append(rest)
        return lines

    def _words(self, op_type: str, opset: int) -> list[str]:
        rows = [line.split() for line in self._lines.get(op_type, ()) if op_type not in self.absent]
        return next((words for since, *words in reversed(rows) if int(since) <= opset), ["none"])

    def lacks(self, op_type: str, opset: int) -> bool:
        return self._words(op_type, opset) == ["none"]

    def expands(self, op_type: str, opset: int) -> bool:
        """Whether it has no kernel, but runs the operator's function body."""
        return self._words(op_type, opset) == ["function"]

    def listed(self, op_type: str, opset: int) -> dict[str, set[DType]]:
        """The element types that the table has for each type variable."""
        pairs = (word.split("=") for word in self._words(op_type, opset) if "=" in word)
        return {variable: {*map(DType.named, filter(None, names.split(",")))} for variable, names in pairs}

    def _dtypes(self, op_type: str, opset: int, position: int = 0) -> frozenset[DType]:
        """The element types that an input may have."""
        variable, allowed = signature(op_type, opset).input(position)
        listed = self.listed(op_type, opset)
        found = set[DType]() if self.lacks(op_type, opset) else set(allowed)
        if variable in listed:
            recent = self._recent.listed(op_type, opset) if self._recent else {}
            found = listed[variable].difference(recent.get(variable, ()))
        elif self.expands(op_type, opset):  # All that a function may use have a kernel for f32.
            found = {dtype for dtype in allowed if not dtype.is_float or dtype is DType.F32}
        if DType.F32 in found and DType.F16 in allowed:
            found.add(DType.F16)  # The runtime inserts these casts itself.
        return frozenset(found)
