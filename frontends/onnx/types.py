"""The types of an ONNX model's values.

Passes fold what a type says, so it must be true. The sizes that a file declares for inner values often
are not: they go stale when someone edits an input, and producers give unequal sizes the same name. So
sizes are inferred afresh from the inputs, and declarations only fill the gaps that inference leaves.
"""

from collections.abc import Container, Iterator

from onnx import GraphProto, ModelProto, TypeProto, checker, shape_inference
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from ...dialects import onnx
from ...dialects.dtypes import DType
from ...dialects.sizes import Dim, symbol
from ...dialects.types import tensor_type
from .messages import STANDARD_DOMAINS, checked_text, graphs_below, message_text

DTYPES = {dtype.onnx: dtype for dtype in DType}

_PLACEHOLDERS = {"", "?", "*", "-1", "None", "none", "unknown"}  # These mean "any size", each on its own.


def _tensors_in(proto: TypeProto) -> Iterator[TypeProto.Tensor | TypeProto.SparseTensor]:
    match proto.WhichOneof("value"):
        case "tensor_type" | "sparse_tensor_type" as kind:
            yield getattr(proto, kind)
        case "sequence_type" | "optional_type" as kind:
            yield from _tensors_in(getattr(proto, kind).elem_type)
        case "map_type":
            yield from _tensors_in(proto.map_type.value_type)
        case _:
            pass


def _forget(proto: TypeProto, symbols: Container[str], *, numbers: bool = False) -> None:
    """Make anonymous each size whose name is not in `symbols`, and on request each number."""
    for tensor in _tensors_in(proto):
        for dim in tensor.shape.dim:
            keep = (
                (dim.dim_value >= 0 and not numbers)
                if dim.HasField("dim_value")
                else dim.dim_param in symbols
            )
            if not keep:
                dim.ClearField("value")


def input_symbols(graph: GraphProto) -> set[str]:
    tensors = (tensor for port in graph.input for tensor in _tensors_in(port.type))
    return {checked_text(dim.dim_param) for tensor in tensors for dim in tensor.shape.dim} - _PLACEHOLDERS


def ir_type(proto: TypeProto, symbols: Container[str]) -> Attribute:
    kind = proto.WhichOneof("value")
    if kind == "tensor_type" and (dtype := DTYPES.get(proto.tensor_type.elem_type)):
        if not proto.tensor_type.HasField("shape"):
            return tensor_type(dtype, None)
        dims: list[Dim] = []
        for dim in proto.tensor_type.shape.dim:
            known = dim.HasField("dim_value") and dim.dim_value >= 0
            dims.append(
                dim.dim_value if known else symbol(dim.dim_param) if dim.dim_param in symbols else None
            )
        return tensor_type(dtype, tuple(dims))
    if kind in ("sequence_type", "optional_type"):
        element = ir_type(getattr(proto, kind).elem_type, symbols)
        if element != onnx.UNKNOWN:
            return onnx.SequenceType(element) if kind == "sequence_type" else onnx.OptionalType(element)
    _forget(proto, symbols)
    return onnx.OpaqueType(StringAttr(message_text(proto)))


def infer_types(model: ModelProto, symbols: set[str]) -> ModelProto:
    """The model with trustworthy `value_info`, for its outputs too. This uses up `model`."""
    for port in model.graph.input:
        _forget(port.type, symbols)
    declared: list[dict[str, TypeProto]] = []
    for graph in (model.graph, *graphs_below(model.graph)):
        is_main = not declared
        declared.append({each.name: _copy(each.type) for each in (*graph.value_info, *graph.output)})
        graph.ClearField("value_info")
        for port in () if is_main else (*graph.input, *graph.output):  # Runtimes rely on these too.
            _forget(port.type, ())
    outputs = [checked_text(port.name) for port in model.graph.output]
    model.graph.ClearField("output")
    model = _inferred(model)
    graphs = model.graph, *graphs_below(model.graph)
    if sum(_fill_gaps(graph, types) for graph, types in zip(graphs, declared)):
        model = _inferred(model)
    for name in outputs:
        model.graph.output.add(name=name)
    return model


def _copy(proto: TypeProto) -> TypeProto:
    copy = TypeProto()
    copy.CopyFrom(proto)
    return copy


def _inferred(model: ModelProto) -> ModelProto:
    try:
        return shape_inference.infer_shapes(model, data_prop=True)
    except (shape_inference.InferenceError, checker.ValidationError, ValueError, RuntimeError, IndexError):
        return model  # Runtimes accept much that inference does not. Unknown types only limit the passes.


def _has_rank(proto: TypeProto) -> bool:
    return any(tensor.HasField("shape") for tensor in _tensors_in(proto))


def _fill_gaps(graph: GraphProto, declared: dict[str, TypeProto]) -> int:
    """Take element type and rank from the declarations, and for unknown operators their fixed sizes."""
    known = {each.name: each.type for each in (*graph.value_info, *graph.output)}
    filled = 0
    for node in graph.node:
        for name in node.output:
            found, stated = known.get(name), declared.get(checked_text(name))
            if stated is None or (found is not None and (_has_rank(found) or not _has_rank(stated))):
                continue
            _forget(stated, (), numbers=node.domain in STANDARD_DOMAINS)
            (graph.value_info.add(name=name).type if found is None else found).CopyFrom(stated)
            filled += 1
    return filled
