"""One of the ONNX files that are compared, and how a processor that computes in f16 would run it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper

from ....frontends.onnx.inlining import inlined
from ....frontends.onnx.messages import graphs_in
from ....frontends.onnx.types import DTYPES
from ....ir.tensors import Array
from ...tolerance import is_float
from ..graphs import element_types, load_graph, read_by, set_nodes, size_of
from ..runtime import Session

Feed: TypeAlias = Mapping[str, Array]

_CALLS_WITH_STATE = 3


class OnnxFile:
    def __init__(self, path: Path) -> None:
        model = load_graph(path)
        self.path, self.model = path, inlined(model) if model.functions else model  # A call hides modules.
        self.graph = self.model.graph
        self.inputs = {port.name: DTYPES.get(port.type.tensor_type.elem_type) for port in self.graph.input}
        self.outputs = [port.name for port in self.graph.output]

    @cached_property
    def types(self) -> dict[str, int]:
        return element_types(self.model)

    @property
    def size(self) -> int:
        return size_of(self.path, self.graph)

    def copy(self) -> ModelProto:
        return ModelProto.FromString(self.model.SerializeToString())

    def fit(self, feed: Feed) -> dict[str, Array]:
        """With the float types that this file takes."""
        with np.errstate(over="ignore"):
            return {
                name: x.astype(dtype.numpy) if (dtype := self.inputs[name]) and is_float(x) else x
                for name, x in feed.items()
            }

    def calls(self, session: Session, feeds: Sequence[Feed]) -> Iterator[list[Any]]:
        """The outputs for each feed. With state there are further calls, which show an error that grows."""
        states = [each.name for each in self.graph.initializer if each.name in self.inputs]
        states = [name for name in states if f"{name}.next" in self.outputs]
        for feed in map(self.fit, feeds):
            for _ in range(_CALLS_WITH_STATE if states else 1):
                outputs = session.run(feed, self.outputs)
                feed |= {name: outputs[f"{name}.next"] for name in states}
                yield [outputs[name] for name in self.outputs]

    def session(self) -> Session:
        return Session(self.path)

    @property
    def computes_in_f16(self) -> bool:
        made = (name for graph in graphs_in(self.graph) for node in graph.node for name in node.output)
        return any(self.types.get(name) == TensorProto.FLOAT16 for name in made)

    def strict_session(self, shown: Sequence[str] = ()) -> Session:
        """With each f16 value rounded to f16, and with further outputs.

        On a CPU, ONNX Runtime runs most f16 operators in f32 and drops the casts between them, even where a
        value is an output too. It does not see through a sequence.
        """
        model = self.copy()
        for graph in reversed(graphs_in(model.graph)):
            set_nodes(graph, list(self._rounding(graph)))
        model.graph.output.extend(ValueInfoProto(name=name) for name in shown if name not in self.outputs)
        return Session(self.path, model)

    def _rounding(self, graph: GraphProto) -> Iterator[NodeProto]:
        constant = {each.name for each in self.graph.initializer} - self.inputs.keys()
        for node in graph.node:
            if constant.issuperset(read_by(node)):  # Kernels for quantized weights need those as they are.
                constant.update(node.output)
            halves = [
                x for x in node.output if self.types.get(x) == TensorProto.FLOAT16 and x not in constant
            ]
            node.output[:] = [f"{name}:wide" if name in halves else name for name in node.output]
            yield node
            for name in halves:
                yield helper.make_node("SequenceConstruct", [f"{name}:wide"], [f"{name}:held"])
                yield helper.make_node("Constant", [], [f"{name}:first"], value_int=0)
                yield helper.make_node("SequenceAt", [f"{name}:held", f"{name}:first"], [name])
