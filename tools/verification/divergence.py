"""Finding the first module whose result in the ONNX model is not what PyTorch computes.

Nodes do not map to PyTorch's ops one to one: they are fused, merged and moved. So values are matched by
their contents. A node is to blame if its value crosses the boundary of its module, PyTorch has a result of
that type there, neither that nor a later tensor equals it, and only unmatched values lie between it and
an output that is wrong.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto

from ...ir.scopes import calls_of
from ...ir.tensors import Array
from ..tolerance import Difference, Tolerance
from .graphs import read_by, scope_in
from .reference import Place, Probe
from .runtime import Tracer

_INNER_SHARE = 0.2
"""Of the tolerance: an error can grow on its way to the output."""
_GLANCE = 32
_MOST_TRIPS = 64


@dataclass(frozen=True)
class Divergence:
    """`absorbed` are the modules that follow in PyTorch, and that have no nodes of their own."""

    node: NodeProto
    scope: str
    difference: Difference | None
    absorbed: tuple[Place, ...] = ()


@dataclass(frozen=True)
class _Body:
    """Nodes that have run, with the graphs around them, and the scope of the call if they are a function."""

    nodes: Sequence[NodeProto]
    graphs: Sequence[GraphProto]
    values: Mapping[str, Any]
    outputs: Sequence[str]
    call: str = ""


def place_of(scope: str) -> Place:
    return tuple(call.attribute.rpartition(".")[2] for call in calls_of(scope)[1:])


class Search:
    def __init__(self, tracer: Tracer, probes: Sequence[Probe], tolerance: Tolerance) -> None:
        self.tracer, self.probes, self.tolerance = tracer, probes, tolerance
        self.alike: dict[tuple[Any, int], list[int]] = {}
        self.made_in: dict[Place, list[int]] = {}
        for index, probe in enumerate(probes):
            self.alike.setdefault((probe.value.dtype, probe.value.size), []).append(index)
            self.made_in.setdefault(probe.place, []).append(index)

    def first(
        self, nodes: Sequence[NodeProto], values: Mapping[str, Any], wrong: Sequence[str]
    ) -> Divergence | None:
        """`values` are those of these nodes of the main graph, and `wrong` the ones that differ."""
        body = _Body(nodes, [self.tracer.model.graph], values, wrong)
        last = (Divergence(x, self._scope(x, body), None) for x in nodes if {*x.output} & {*wrong})
        return self._search(body) or next(last, None)

    def _scope(self, node: NodeProto, body: _Body) -> str:
        scope = scope_in(self.tracer.model.graph, node)
        return "/".join([body.call, *scope.split("/")[1:]]) if body.call else scope

    def _search(self, body: _Body) -> Divergence | None:
        scopes = [self._scope(node, body) for node in body.nodes]
        readers: dict[str, set[str]] = {name: {""} for name in body.outputs}
        for node, scope in zip(body.nodes, scopes):
            for name in read_by(node):
                readers.setdefault(name, set()).add(scope)
        suspects, pending = list[tuple[NodeProto, str, Any, list[int]]](), set(body.outputs)
        for node, scope in zip(reversed(body.nodes), reversed(scopes)):
            for name in pending.intersection(node.output):
                value = body.values[name]
                results = self._results_like(value, scope) if readers[name] != {scope} else []
                if not self._is_matched(value, self.made_in[place_of(scope)][0] if results else 0):
                    suspects.append((node, scope, value, results))
                    pending.update(read_by(node))
        for node, scope, value, results in reversed(suspects):
            if found := next(filter(None, map(self._search, self._bodies(node, scope, body))), None):
                return found
            if results:
                return self._describe(node, scope, value, results, {place_of(each) for each in scopes})
        return None

    def _results_like(self, value: Any, scope: str) -> list[int]:
        kind = getattr(value, "dtype", None), getattr(value, "shape", None)
        own = ((index, self.probes[index]) for index in self.made_in.get(place_of(scope), ()))
        return [i for i, probe in own if probe.leaves and (probe.value.dtype, probe.value.shape) == kind]

    def _is_matched(self, value: Any, start: int) -> bool:
        if not hasattr(value, "dtype"):
            return False
        flat: Array = value.reshape(-1)
        step = max(1, flat.size // _GLANCE) | 1
        for index in self.alike.get((flat.dtype, flat.size), ()):
            other = self.probes[index].value.reshape(-1)
            if (
                index >= start
                and self.tolerance.compare(flat[::step], other[::step]).ratio <= 1 / _INNER_SHARE
                and self.tolerance.compare(flat, other).ratio <= _INNER_SHARE
            ):
                return True
        return False

    def _describe(
        self, node: NodeProto, scope: str, value: Array, results: list[int], with_nodes: set[Place]
    ) -> Divergence:
        index = min(results, key=lambda i: self.tolerance.compare(value, self.probes[i].value).ratio)
        expected, absorbed = self.probes[index].value, list[Place]()
        for probe in self.probes[index + 1 :] if node.op_type.startswith("Conv") else ():
            if probe.place in with_nodes or probe.value.shape != expected.shape:
                break
            if not np.array_equal(probe.value, expected):
                expected = probe.value
                absorbed += [probe.place] * (probe.place not in absorbed)
        return Divergence(node, scope, self.tolerance.compare(value, expected), tuple(absorbed))

    def _bodies(self, node: NodeProto, scope: str, outer: _Body) -> Iterator[_Body]:
        """What ran inside a node: a local function, the branch that was taken, or each trip of a loop."""
        graphs = {each.name: each.g for each in node.attribute if each.HasField("g")}
        functions = [
            x for x in self.tracer.model.functions if (x.domain, x.name) == (node.domain, node.op_type)
        ]
        if node.op_type not in ("If", "Loop") and (node.attribute or not functions):
            return
        inputs = self._read(node.input, outer)
        if functions:
            given = {name: value for name, value in zip(functions[0].input, inputs) if value is not None}
            values = self.tracer.values(functions[0].node, [], given)
            yield _Body(functions[0].node, [], values, functions[0].output, scope)
        elif node.op_type == "If":
            yield self._enter(graphs["then_branch" if inputs[0].item() else "else_branch"], [], outer)
        else:
            trips, condition, *carried = inputs
            carried = [np.array(True) if condition is None else condition, *carried]
            for trip in count():
                if not carried[0].item() or trip >= min(_MOST_TRIPS, _MOST_TRIPS if trips is None else trips):
                    return
                yield (body := self._enter(graphs["body"], [np.array(trip, np.int64), *carried], outer))
                carried = self._read(body.outputs[: len(carried)], body)

    def _enter(self, graph: GraphProto, arguments: Sequence[Any], outer: _Body) -> _Body:
        given = {**outer.values, **{port.name: value for port, value in zip(graph.input, arguments)}}
        graphs = [*outer.graphs, graph]
        values = self.tracer.values(graph.node, graphs, given)
        return _Body(graph.node, graphs, values, [port.name for port in graph.output], outer.call)

    def _read(self, names: Sequence[str], body: _Body) -> list[Any]:
        """ONNX Runtime reads the initializers among them, which may be in another file."""
        stored = [name for name in dict.fromkeys(names) if name and name not in body.values]
        copies = [NodeProto(op_type="Identity", input=[name], output=[f"{name}:read"]) for name in stored]
        read = self.tracer.values(copies, body.graphs, {})
        return [body.values.get(name, read.get(f"{name}:read")) for name in names]
