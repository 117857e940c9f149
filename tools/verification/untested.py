"""What agreeing on the samples says nothing about, so that the user can give inputs that reach it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from onnx import GraphProto, NodeProto

from ...ir.sizes import Shape
from ...ir.tensors import Array
from ..samples import Port, Sample
from ..tolerance import Tolerance, is_float
from .graphs import needed_for, read_by
from .outputs import Row
from .runtime import RuntimeFailure, Tracer


class Blanks:
    """Outputs in which no fault could have shown, as a detector's on noise."""

    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance, self._is_blank = tolerance, dict[str, bool]()

    def see(self, rows: Sequence[Row]) -> None:
        for row in rows:
            if row.pair and self._is_blank.get(row.output, True):
                self._is_blank[row.output] = self._shows_nothing(row.pair[1])

    def _shows_nothing(self, want: Array) -> bool:
        if not is_float(want):
            return not want.size
        finite = want[np.isfinite(want.astype(np.float64))]
        return self._tolerance.compare(np.zeros_like(finite), finite).is_tolerable

    def notes(self) -> Iterator[str]:
        if names := ", ".join(name for name, is_blank in self._is_blank.items() if is_blank):
            yield (
                f"in every call, all of {names} was empty, not finite or within the tolerance of 0, "
                "so a fault there may not show; give other --data, or a smaller --atol"
            )


class Branches:
    """The main graph's Ifs that decide by values. Those that decide by sizes get their samples anyway."""

    def __init__(self, path: Path, graph: GraphProto) -> None:
        deciding = _deciding_by_values(graph)
        self._open = {(node.input[0], way): node.name for node in deciding for way in (True, False)}
        self._tracer = Tracer(path) if deciding else None

    def see(self, feed: Mapping[str, Array]) -> None:
        for way in self._new_ways(feed):
            del self._open[way]

    def is_new(self, feed: Mapping[str, Array]) -> bool:
        """Whether these inputs take a branch that no call has taken."""
        return bool(self._new_ways(feed))

    def _new_ways(self, feed: Mapping[str, Array]) -> set[tuple[str, bool]]:
        if not (self._tracer and self._open):
            return set()
        graph, names = self._tracer.model.graph, [name for name, _ in self._open]
        try:
            found = self._tracer.run(needed_for(graph.node, names, ()), [graph], feed, names)
        except RuntimeFailure:
            return set()
        return {(name, bool(np.all(value))) for name, value in found.items()} & self._open.keys()

    def notes(self) -> Iterator[str]:
        if nodes := list(dict.fromkeys(self._open.values())):
            shown = ", ".join(nodes[:3]) + ", ..." * (len(nodes) > 3)
            yield f"no call has taken both branches of {shown}; to test those too, give --data that does"


def variants(sample: Sample) -> Iterator[Sample]:
    """The sample with floats of other signs and magnitudes, and with other flags."""
    changes: dict[str, Callable[[Array], Array]] = {
        "made positive": np.abs,
        "made negative": lambda x: -np.abs(x),
        "made small": lambda x: x / 64,
        "made large": lambda x: x * 16,
        "made large and positive": lambda x: np.abs(x) * 16,
        "made large and negative": lambda x: np.abs(x) * -16,
    }
    for label, change in changes.items():
        floats = {name: np.asarray(change(x), x.dtype) for name, x in sample.values.items() if is_float(x)}
        yield Sample(f"{sample.label}, {label}", sample.values | floats)
    for name, x in sample.values.items():
        if x.dtype.kind in "biu" and x.size == 1:
            other = np.asarray(x == 0, x.dtype)
            yield Sample(f"{sample.label}, {name}={other.item()}", sample.values | {name: other})


def fixed_sizes(ports: Sequence[Port], wanted: Mapping[str, Shape]) -> Iterator[str]:
    """`wanted` are the shapes that the specs or the model have."""
    for port in ports:
        for axis, (size, dim) in enumerate(zip(port.shape, wanted.get(port.name, ()))):
            if isinstance(size, int) and not isinstance(dim, int):
                yield f"axis {axis} of {port.onnx_name} is {dim or 'open'}, but the file takes only {size}"


def _deciding_by_values(graph: GraphProto) -> list[NodeProto]:
    values, found = {port.name for port in graph.input}, list[NodeProto]()
    for node in graph.node:
        if node.op_type == "If" and node.input[0] in values:
            found.append(node)
        if node.op_type not in ("Shape", "Size") and not values.isdisjoint(read_by(node)):
            values.update(filter(None, node.output))
    return found
