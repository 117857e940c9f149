"""Which modules share a weight, and how many bytes excepting them takes."""

import math
from collections.abc import Sequence

from onnx import GraphProto, NodeProto, TensorProto, helper

from ....frontends.onnx.messages import nodes_in
from ....ir.scopes import Scope, module_path
from ..graphs import scope_in

_HALF_BYTES = (TensorProto.INT4, TensorProto.UINT4)


def tied_modules(graph: GraphProto) -> dict[str, tuple[str, ...]]:
    """For each module that reads an embedding table, all that do. Excepting one of them excepts the table."""
    readers, found = _readers(graph), dict[str, tuple[str, ...]]()
    for nodes in (readers[each.name] for each in graph.initializer if len(each.dims) == 2):
        if {"Gather"} < {node.op_type for node in nodes} <= {"Gather", "MatMul", "Gemm"}:
            paths = tuple(dict.fromkeys(filter(None, (module_path(scope_in(graph, x)) for x in nodes))))
            found |= dict.fromkeys(paths, paths)
    return found


class Prices:
    def __init__(self, plain: GraphProto, changed: GraphProto) -> None:
        self._plain, self._changed = _sizes(plain), _sizes(changed)
        self.saved = sum(size for size, _ in self._plain) - sum(size for size, _ in self._changed)

    def of(self, paths: Sequence[str]) -> int:
        """What the file grows by if these modules keep the weights that they have in the plain model."""
        gained = sum(size for size, scopes in self._plain if any(x.is_within(paths) for x in scopes))
        lost = sum(size for size, scopes in self._changed if {x.is_within(paths) for x in scopes} == {True})
        return max(0, gained - lost)


def _sizes(graph: GraphProto) -> list[tuple[int, set[Scope]]]:
    readers = _readers(graph)
    return [
        (_bytes(x), {Scope(scope_in(graph, node)) for node in readers[x.name]}) for x in graph.initializer
    ]


def _readers(graph: GraphProto) -> dict[str, list[NodeProto]]:
    """The nodes that use each initializer, also through nodes that only unpack it."""
    sources = {each.name: {each.name} for each in graph.initializer}
    found: dict[str, list[NodeProto]] = {name: [] for name in sources}
    for node in nodes_in(graph):
        inputs = [name for name in node.input if name]
        read = {source for name in inputs for source in sources.get(name, ())}
        if all(name in sources for name in inputs):
            sources |= dict.fromkeys(node.output, read)
        else:
            for name in read:
                found[name].append(node)
    return found


def _bytes(tensor: TensorProto) -> int:
    count = math.prod(tensor.dims)
    if tensor.data_type in _HALF_BYTES:
        return (count + 1) // 2
    return count * helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
