"""A function of a few onnx ops in ONNX Runtime, with its graph optimisations off."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, cast

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper
from xdsl.dialects.builtin import ModuleOp

from ...backend.onnx import protos
from ...backend.onnx.check import fault_at_any_shapes
from ...backend.onnx.model import build_model
from ...dialects import onnx
from ...frontends.onnx.messages import nodes_in
from ...ir import program
from ...ir.tensors import Array
from ...support.diagnostics import CompileError, InternalError
from ...support.dtypes import DType
from .values import Contents, RunFailure, Tensor

Draw = Callable[[str], int]
"""Gives the seed for the next draw from a distribution."""

_SILENT = 4
_IN_A_NODE = "returned while running"
_NO_KERNEL = re.compile(r": NOT_IMPLEMENTED :|data type is not supported")
_PREAMBLE = re.compile(r"(?s)^.*(?:Status Message: |\[ONNXRuntimeError\] : \d+ : \w+ : )")
_SOURCE_PLACE = re.compile(r"\S*/onnxruntime/\S+:\d+ .*?\)(?: const)?(?: \[with .*?\])? (?=\S)")


@cache
def _runtime() -> tuple[Any, Any]:
    try:
        onnxruntime: Any = import_module("onnxruntime")
    except ImportError:
        raise CompileError("running a program needs ONNX Runtime: pip install onnxruntime") from None
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _SILENT
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # There is a session for each op, and each would keep its own threads and its own pool of memory.
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    return onnxruntime, options


class Session:
    """If the module `is_ours`, and not from a user's text or ONNX file, it is our bug if it is invalid."""

    def __init__(self, module: ModuleOp, *, is_ours: bool, keeps_shapes: bool = False) -> None:
        if onnx.IR_VERSION not in module.attributes:  # As in a model from a file, ranks may then be unknown.
            program.put(module, onnx.IR_VERSION, 4)
        built = build_model(module)
        self._model, graph = built.proto, built.proto.graph
        for each in built.initializers:
            graph.initializer.append(protos.inline_tensor(each.header, each.data))
            graph.initializer[-1].name = each.name
        if not keeps_shapes:
            _forget_shapes(graph)
        self._narrow = _pass_bf16_as_f32(graph)
        self._inputs, self._outputs = ([port.name for port in ports] for ports in (graph.input, graph.output))
        self._random = [node for node in nodes_in(graph) if _draws(node)]
        self._is_ours = is_ours
        self._loaded = self._load()

    @property
    def is_random(self) -> bool:
        return bool(self._random)

    def run(self, inputs: Sequence[Contents], draw: Draw) -> list[Contents]:
        for node in self._random:
            _set_seed(node, draw(node.op_type.removesuffix("Like")))
        loaded = self._load() if self._random else self._loaded
        feeds = dict(zip(self._inputs, map(_to_runtime, inputs)))
        try:
            outputs = loaded.run(None, feeds)
        except Exception as error:  # Its errors have no common base.
            if "bad_alloc" in str(error) or "Failed to allocate" in str(error):
                raise CompileError("there is not enough memory to run it") from None
            self._require_valid(error)
            is_rejection = _IN_A_NODE in str(error) and not _NO_KERNEL.search(str(error))
            raise (RunFailure(_reason(error)) if is_rejection else _cannot_run(error)) from None
        named = zip(self._outputs, outputs)
        return [_from_runtime(x.astype(DType.BF16.numpy) if name in self._narrow else x) for name, x in named]

    def _load(self) -> Any:
        (onnxruntime, options), model = _runtime(), self._model.SerializeToString()
        try:
            return onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:
            self._require_valid(error)
            raise _cannot_run(error) from None

    def _require_valid(self, error: Exception) -> None:
        if self._is_ours and (fault := fault_at_any_shapes(self._model)):
            raise InternalError(f"its kernel is not valid ONNX: {fault}") from error


def _cannot_run(error: Exception) -> CompileError:
    return CompileError(f"ONNX Runtime cannot run it: {_reason(error)}")


def _reason(error: Exception) -> str:
    return " ".join(_SOURCE_PLACE.sub("", _PREAMBLE.sub("", str(error))).split())


def _forget_shapes(graph: GraphProto) -> None:
    """Operands that do not fit must fail when they are run, and not when the op is loaded."""
    for port in (*graph.input, *graph.output, *graph.value_info):
        if port.type.HasField("tensor_type"):
            port.type.tensor_type.ClearField("shape")


def _pass_bf16_as_f32(graph: GraphProto) -> set[str]:
    """ONNX Runtime takes and gives only NumPy's own types. These are the new ports."""
    wide: set[str] = set()
    for ports in (graph.input, graph.output):
        for port in (port for port in ports if port.type.tensor_type.elem_type == TensorProto.BFLOAT16):
            inner, port.name = port.name, f"{port.name} as f32"
            port.type.tensor_type.elem_type = TensorProto.FLOAT
            wide.add(port.name)
            if ports is graph.input:
                graph.node.insert(0, helper.make_node("Cast", [port.name], [inner], to=TensorProto.BFLOAT16))
            else:
                graph.node.append(helper.make_node("Cast", [inner], [port.name], to=TensorProto.FLOAT))
    return wide


def _draws(node: NodeProto) -> bool:
    may_train = node.op_type == "Dropout" and len(node.input) > 2
    return not node.domain and (node.op_type in onnx.RANDOM or may_train)


def _set_seed(node: NodeProto, seed: int) -> None:
    kept = [attribute for attribute in node.attribute if attribute.name != "seed"]
    del node.attribute[:]
    number = seed if node.op_type == "Dropout" else float(seed)
    node.attribute.extend([*kept, helper.make_attribute("seed", number)])


def _to_runtime(value: Contents) -> object:
    if isinstance(value, list):
        return [_to_runtime(item) for item in value]
    if not isinstance(value, Tensor):
        return value
    array = value.array
    return np.asarray(array, np.float32 if array.dtype.name == "bfloat16" else None, order="C")


def _from_runtime(value: object) -> Contents:
    if isinstance(value, list):
        return [_from_runtime(item) for item in cast("list[object]", value)]
    if value is None:
        return None
    if not isinstance(value, np.ndarray):
        raise CompileError("gives a value that is no tensor")
    return Tensor(cast(Array, value))
