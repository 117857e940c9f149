"""An ONNX file in ONNX Runtime: as it is, or a graph of it with all its inner values."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import onnx
from onnx import GraphProto, ModelProto, NodeProto, ValueInfoProto, helper

from ...frontends.onnx.messages import subgraphs

onnxruntime: Any = import_module("onnxruntime")

_SILENT = 4


class RuntimeFailure(Exception):
    """ONNX Runtime cannot load or run the model."""


class Session:
    def __init__(self, path: Path, changed: ModelProto | None = None) -> None:
        """A model that is `changed` finds its data beside `path`, and is not optimised."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _SILENT
        if changed is not None:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            folder = str(path.absolute().parent)
            options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
        try:
            model = str(path) if changed is None else changed.SerializeToString()
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors have no common base.
            raise RuntimeFailure(f"ONNX Runtime cannot load the model: {error}") from None

    def run(self, feed: Mapping[str, Any]) -> dict[str, Any]:
        names = [port.name for port in self._session.get_outputs()]
        try:
            return dict(zip(names, self._session.run(names, dict(feed))))
        except Exception as error:
            raise RuntimeFailure(f"ONNX Runtime fails where PyTorch does not: {error}") from None


def read_by(node: NodeProto) -> list[str]:
    """The node's inputs, and what its subgraphs read from around them."""
    names = [name for name in node.input if name]
    for _, graph in subgraphs(node):
        own = {each.name for each in (*graph.input, *graph.initializer)}
        own.update(name for inner in graph.node for name in inner.output)
        names += [name for inner in graph.node for name in read_by(inner) if name not in own]
    return names


class Tracer:
    """Runs any graph of the model by itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.model: ModelProto = onnx.load(path, "protobuf", load_external_data=False)  # pyright: ignore[reportUnknownMemberType]

    def values(
        self, nodes: Sequence[NodeProto], graphs: Sequence[GraphProto], given: Mapping[str, Any]
    ) -> dict[str, Any]:
        """`given`, and all that the nodes compute from it and from the initializers of `graphs`."""
        made = [name for node in nodes for name in node.output if name]
        needed = {name for node in nodes for name in read_by(node)}.difference(made)
        feed = {name: given[name] for name in needed if name in given}
        model = ModelProto(
            ir_version=max(self.model.ir_version, 4),
            opset_import=self.model.opset_import,
            functions=self.model.functions,
        )
        model.graph.name = "traced"
        model.graph.node.extend(nodes)
        constants = {each.name: each for graph in graphs for each in graph.initializer}
        model.graph.initializer.extend(constants[name] for name in (needed - feed.keys()) & constants.keys())
        model.graph.input.extend(_port(name, value) for name, value in feed.items())
        model.graph.output.extend(ValueInfoProto(name=name) for name in made)
        return {**given, **(Session(self.path, model).run(feed) if made else {})}


def _port(name: str, value: Any) -> ValueInfoProto:
    if hasattr(value, "dtype"):
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
    element = helper.np_dtype_to_tensor_dtype(value[0].dtype) if value else onnx.TensorProto.FLOAT
    return helper.make_tensor_sequence_value_info(name, element, None)
