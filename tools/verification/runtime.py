"""An ONNX file in ONNX Runtime: as it is, or a graph of it with all its inner values."""

import ctypes
import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper

from ...ir.tensors import Array
from ...support.dtypes import DType
from .graphs import load_graph, read_by, without_links

onnxruntime: Any = import_module("onnxruntime")

_CHECK = re.compile(r"Name:'check: (.*?)' Status Message", re.DOTALL)
_SILENT = 4
_BF16 = "tensor(bfloat16)"


class RuntimeFailure(Exception):
    """ONNX Runtime cannot load or run the model."""

    def __init__(self, summary: str, reason: object) -> None:
        super().__init__(f"{summary}: {reason}")
        self.reason = str(reason)
        self.check = found[1] if (found := _CHECK.search(self.reason)) else ""
        """The check of the model that has failed, if it is one."""


class Session:
    def __init__(
        self, path: Path, changed: ModelProto | None = None, *, optimises: bool = True, saturates: bool = True
    ) -> None:
        """A model that is `changed` finds its data beside `path`."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _SILENT
        # Threads that wait actively would take the processor from PyTorch, whose turn is next.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if not optimises:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        if not saturates:
            options.add_session_config_entry("session.x64quantprecision", "1")
        if changed is not None:
            changed, folder = without_links(changed, path)
            options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
        try:
            model = str(path) if changed is None else changed.SerializeToString()
            self._session = onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # Its errors have no common base.
            raise RuntimeFailure("ONNX Runtime cannot load the model", error) from None
        self._types: dict[str, str] = {port.name: port.type for port in self._session.get_outputs()}

    def run(self, feed: Mapping[str, Any], names: Sequence[str] = ()) -> dict[str, Any]:
        """These outputs, or else all. NumPy has no bf16 of its own, so that goes through OrtValues."""
        names = list(names or self._types)
        has_bf16 = any(self._types[name] == _BF16 for name in names)
        raw = [name for name in names if has_bf16 and self._types[name].startswith("tensor")]
        found: dict[str, Any] = {}
        try:
            if raw:
                values = self._session.run_with_ort_values(raw, {k: _wrap(x) for k, x in feed.items()})
                found.update(zip(raw, map(_unwrap, values)))
            if rest := [name for name in names if name not in found]:
                given = {name: _wrap(x) if _is_bf16(x) else x for name, x in feed.items()}
                found.update(zip(rest, self._session.run(rest, given)))
        except Exception as error:
            raise RuntimeFailure("ONNX Runtime fails on inputs that the model accepts", error) from None
        return {name: found[name] for name in names}


def flatten(value: Any) -> list[Array]:
    """The tensors in an output, which may be a sequence, a map or an optional, or in several."""
    kind = value.__class__
    if issubclass(kind, Mapping | list):
        return [x for item in (value if kind is list else value.values()) for x in flatten(item)]
    return [] if value is None else [np.asarray(value)]


def _is_bf16(value: Any) -> bool:
    return hasattr(value, "dtype") and value.dtype.name == DType.BF16.long


def _wrap(value: Array) -> Any:
    array = np.asarray(value, order="C")
    if not _is_bf16(array):
        return onnxruntime.OrtValue.ortvalue_from_numpy(array)
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(array.view(np.uint16), DType.BF16.onnx)


def _unwrap(value: Any) -> Array:
    if value.data_type() != _BF16:
        return value.numpy().copy()
    size = value.tensor_size_in_bytes()
    data = ctypes.string_at(value.data_ptr(), size) if size else b""
    return np.frombuffer(data, DType.BF16.numpy).reshape(value.shape())


class Tracer:
    """Runs any graph of the model by itself."""

    def __init__(self, path: Path) -> None:
        self.path, self.model = path, load_graph(path)

    def values(
        self, nodes: Sequence[NodeProto], graphs: Sequence[GraphProto], given: Mapping[str, Any]
    ) -> dict[str, Any]:
        """`given`, and all that the nodes compute from it and from the initializers of `graphs`."""
        made = [name for node in nodes for name in node.output if name]
        return {**given, **(self.run(nodes, graphs, given, made) if made else {})}

    def run(
        self,
        nodes: Sequence[NodeProto],
        graphs: Sequence[GraphProto],
        given: Mapping[str, Any],
        names: Sequence[str],
        *,
        optimises: bool = False,
    ) -> dict[str, Any]:
        """Only the values with these names."""
        made = {name for node in nodes for name in node.output}
        needed = {name for node in nodes for name in read_by(node)}.union(names).difference(made)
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
        model.graph.output.extend(ValueInfoProto(name=name) for name in dict.fromkeys(names))
        return Session(self.path, model, optimises=optimises).run(feed)


def _port(name: str, value: Any) -> ValueInfoProto:
    if hasattr(value, "dtype"):
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
    element = helper.np_dtype_to_tensor_dtype(value[0].dtype) if value else TensorProto.FLOAT
    return helper.make_tensor_sequence_value_info(name, element, None)
