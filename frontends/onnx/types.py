"""The types of an ONNX model's values.

Passes fold what a type says, so it must be true. What a file declares often is not: sizes go stale when
someone edits an input, and producers give unequal sizes one name. Runtimes enforce only element types, and
the ranks and fixed sizes of the input tensors. So no more is read, and `derive_shapes` finds the rest.
"""

from collections.abc import Container, Iterator
from copy import deepcopy
from itertools import count

from onnx import GraphProto, ModelProto, TypeProto, checker, shape_inference
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from ...dialects import onnx
from ...ir.sizes import Dim, symbol
from ...ir.types import tensor_type
from ...support.dtypes import DType
from ...support.protobuf_text import message_text
from .messages import checked_text, graphs_in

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


def _forget(proto: TypeProto, symbols: Container[str]) -> None:
    """Make anonymous each size that is neither a number nor one of `symbols`."""
    for dim in (dim for tensor in _tensors_in(proto) for dim in tensor.shape.dim):
        if not (dim.dim_value >= 0 if dim.HasField("dim_value") else dim.dim_param in symbols):
            dim.ClearField("value")


def shapeless(proto: TypeProto) -> TypeProto:
    copy = deepcopy(proto)
    for tensor in _tensors_in(copy):
        tensor.ClearField("shape")
    return copy


def name_axes_apart(graph: GraphProto) -> dict[str, str]:
    """Give each named axis of the inputs a symbol of its own. Returns each symbol, with the file's name."""
    ports = [port for port in graph.input if port.type.tensor_type.elem_type in DTYPES]
    dims = [dim for port in ports for dim in port.type.tensor_type.shape.dim]
    taken, found = {checked_text(dim.dim_param) for dim in dims}, dict[str, str]()
    numbers = {name: count(2) for name in taken}
    for dim in (dim for dim in dims if dim.dim_param not in _PLACEHOLDERS):
        name = dim.dim_param
        while dim.dim_param in found or (dim.dim_param != name and dim.dim_param in taken):
            dim.dim_param = f"{name}_{next(numbers[name])}"
        found[dim.dim_param] = name
    return found


def declared_type(proto: TypeProto) -> Attribute:
    """A type that is written as the file has it, but for its names, and that tells the passes nothing."""
    _forget(copy := deepcopy(proto), ())
    return onnx.OpaqueType(StringAttr(message_text(copy)))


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
    return declared_type(proto)


def infer_element_types(model: ModelProto) -> ModelProto:
    """The model with `value_info` for its values. Inputs and outputs stay as they are declared.

    This uses up `model`.
    """
    graphs = graphs_in(model.graph)
    ports = [GraphProto(input=graph.input, output=graph.output) for graph in graphs]
    declared = [{x.name: shapeless(x.type) for x in (*g.value_info, *g.output)} for g in graphs]
    for graph in graphs:
        graph.ClearField("value_info")
        constants = {tensor.name for tensor in graph.initializer}
        for port in (*(port for port in graph.input if port.name not in constants), *graph.output):
            port.type.CopyFrom(shapeless(port.type))  # An error about shapes would hide the element types.
    model.graph.ClearField("output")
    model = _inferred(model)
    if sum(map(_fill_gaps, graphs_in(model.graph), declared)):
        model = _inferred(model)
    for graph, stated in zip(graphs_in(model.graph), ports):
        graph.value_info.extend(graph.output)
        for port, inferred in zip(stated.input, graph.input):
            if not port.type.ListFields():
                port.type.CopyFrom(shapeless(inferred.type))
        graph.ClearField("input")
        graph.ClearField("output")
        graph.MergeFrom(stated)
    return model


def _inferred(model: ModelProto) -> ModelProto:
    try:
        return shape_inference.infer_shapes(model)
    except (shape_inference.InferenceError, checker.ValidationError, ValueError, RuntimeError, IndexError):
        return model  # Runtimes accept much that inference does not. Unknown types only limit the passes.


def _fill_gaps(graph: GraphProto, declared: dict[str, TypeProto]) -> int:
    """Take from the declarations the element types that inference cannot tell."""
    known = {each.name for each in (*graph.value_info, *graph.output) if each.type.ListFields()}
    names = (checked_text(name) for node in graph.node for name in node.output)
    gaps = [name for name in names if name in declared and name not in known]
    for name in gaps:
        graph.value_info.add(name=name, type=declared[name])
    return len(gaps)
