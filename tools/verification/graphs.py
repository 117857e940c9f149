"""An ONNX file as a graph to take apart, with its weights left in the file."""

import os
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from onnx import GraphProto, ModelProto, NodeProto, TensorProto

from ...dialects import onnx
from ...frontends.onnx.messages import STANDARD_DOMAINS, graphs_in, nodes_in, notes_of, subgraphs
from ...frontends.onnx.parsing import read_outline
from ...frontends.onnx.scopes import recover_scope
from ...frontends.onnx.types import infer_element_types
from ...ir.scopes import root_scope
from ...ir.weights import Source, file_below

_LARGEST_LOADED = 1 << 16
"""In bytes. ONNX Runtime infers no shapes from a constant in another file."""


def load_graph(path: Path) -> ModelProto:
    """The model, whose large initializers refer to `path` as their external data."""
    model, places = read_outline(Source(path))
    with path.open("rb") as file:
        for tensor in (each for each in model.graph.initializer if each.name in places):
            place = places[tensor.name]
            if len(place) <= _LARGEST_LOADED:
                file.seek(place.start)
                tensor.raw_data = file.read(len(place))
                continue
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in {"location": path.name, "offset": place.start, "length": len(place)}.items():
                tensor.external_data.add(key=key, value=str(value))
    return model


def without_links(model: ModelProto, path: Path) -> tuple[ModelProto, str]:
    """A copy whose external data is named by its real paths, and the folder that those start from.

    For a model in memory, ONNX Runtime follows no link out of the folder, as the Hugging Face cache has them.
    """
    copy = ModelProto()
    copy.CopyFrom(model)
    tensors = (tensor for graph in graphs_in(copy.graph) for tensor in graph.initializer)
    entries = [entry for tensor in tensors for entry in tensor.external_data if entry.key == "location"]
    real = {
        name: (path if name == path.name else file_below(path.parent, name)).resolve()
        for name in {entry.value for entry in entries}
    }
    folder = os.path.commonpath([path.parent.resolve(), *(file.parent for file in real.values())])
    for entry in entries:
        entry.value = real[entry.value].relative_to(folder).as_posix()
    return copy, folder


def size_of(path: Path, graph: GraphProto) -> int:
    """In bytes, with its external data."""
    entries = (entry for tensor in graph.initializer for entry in tensor.external_data)
    names = {path.name, *(entry.value for entry in entries if entry.key == "location")}
    return sum((path.parent / name).stat().st_size for name in names)


def may_crash_if_empty(model: ModelProto) -> str:
    """An operator that ends ONNX Runtime's process on an empty tensor, unless our workaround is around it."""
    is_ours = model.producer_name == "torchdown"
    kinds = (node.op_type for node in nodes_in(model.graph) if not is_ours)
    return next((kind for kind in kinds if kind in ("Einsum", "GRU", "LSTM")), "")


def scope_in(graph: GraphProto, node: NodeProto) -> str:
    return recover_scope(root_scope(graph.name), node.name, notes_of(node).get(onnx.SCOPE_KEY, ""))


def read_by(node: NodeProto) -> list[str]:
    """The node's inputs, and what its subgraphs read from around them."""
    names = [name for name in node.input if name]
    for _, graph in subgraphs(node):
        own = {each.name for each in (*graph.input, *graph.initializer)}
        own.update(name for inner in graph.node for name in inner.output)
        names += [name for inner in graph.node for name in read_by(inner) if name not in own]
    return names


def varying(graph: GraphProto) -> set[str]:
    """The values that depend on an input."""
    found = {port.name for port in graph.input}
    for node in graph.node:
        if not found.isdisjoint(read_by(node)):
            found.update(node.output)
    return found - {""}


def needed_for(nodes: Sequence[NodeProto], names: Iterable[str], known: Container[str]) -> list[NodeProto]:
    """Those of the nodes that compute these values from the ones that are known."""
    wanted, found = {name for name in names if name not in known}, list[NodeProto]()
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            found.append(node)
            wanted.update(name for name in read_by(node) if name not in known)
    return found[::-1]


def opset_of(model: ModelProto) -> int:
    return next((each.version for each in model.opset_import if each.domain in STANDARD_DOMAINS), 0)


def set_nodes(graph: GraphProto, nodes: Sequence[NodeProto]) -> None:
    """They may be the graph's own. Subgraphs are copied, so change those first."""
    copies = GraphProto(node=nodes).node
    del graph.node[:]
    graph.node.extend(copies)


def element_types(model: ModelProto) -> dict[str, int]:
    """Of each tensor, in subgraphs too."""
    graphs = graphs_in(infer_element_types(ModelProto.FromString(model.SerializeToString())).graph)
    ports = (port for graph in graphs for port in (*graph.input, *graph.value_info, *graph.output))
    stored = {each.name: each.data_type for graph in graphs for each in graph.initializer}
    return stored | {port.name: port.type.tensor_type.elem_type for port in ports}
