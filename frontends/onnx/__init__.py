"""Reads an ONNX model of any producer into the onnx dialect. It keeps its opset and its domains."""

from collections.abc import Iterable
from dataclasses import replace

from onnx import FunctionProto, GraphProto, ModelProto, OperatorSetIdProto, TypeProto, defs
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue

from ...dialects import onnx
from ...ir import program, structure
from ...ir.scopes import root_scope
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ...support.protobuf_text import message_text
from .derived_shapes import derive_shapes
from .graph import GraphReader, Values
from .inlining import inlined
from .messages import STANDARD_DOMAINS, checked_text, damaged, graphs_in
from .parsing import LARGEST_INLINE, read_outline
from .tensors import TensorReader
from .types import DTYPES, infer_element_types, ir_type, name_axes_apart, shapeless

_FIRST_WITH_DEFAULTS = 4  # Before this IR version, every initializer had to be listed as an input.


def read(source: Source, inline: bool = False) -> ModuleOp:
    model, places = read_outline(source)
    if not model.graph.output:
        raise damaged("its graph has no output")
    if model.training_info or model.configuration:
        raise CompileError("ONNX models with training information or device configurations are not supported")
    opset = _standard_opset(model.opset_import, *(function.opset_import for function in model.functions))
    tensors, rest = TensorReader(source), _rest_of_model(model)
    defaults = _take_defaults(model, tensors, places)
    for graph in graphs_in(model.graph):
        for tensor in graph.initializer:
            tensors.inline(tensor, LARGEST_INLINE)  # Shape inference may need the values.
    model = inlined(model) if inline and model.functions else model
    symbols = name_axes_apart(model.graph)
    model = infer_element_types(model)

    def input_type(_: int, proto: TypeProto) -> Attribute:
        return ir_type(proto if proto.HasField("tensor_type") else shapeless(proto), symbols)

    local = {(function.domain, function.name) for function in model.functions}
    opset = opset or onnx.BASE_OPSET
    reader = GraphReader(tensors, local, root_scope(checked_text(model.graph.name)), opset, opset)
    main = program.new_function("main", *reader.read_graph(model.graph, Values(), places, input_type))
    constants = {tensor.name for tensor in model.graph.initializer}
    program.put(main, "inputs", [port.name for port in model.graph.input if port.name not in constants])
    program.put(main, "outputs", [port.name for port in model.graph.output])
    program.put(main, "defaults", defaults)

    module = program.new_module([main, *(_read_function(each, reader) for each in model.functions)])
    others = [each for each in model.opset_import if each.domain not in STANDARD_DOMAINS]
    program.put(module, onnx.OPSET, opset)
    program.put(module, onnx.IR_VERSION, model.ir_version)
    program.put(module, onnx.IMPORTS, [(checked_text(each.domain), each.version) for each in others])
    program.put(module, onnx.AXIS_NAMES, list(symbols.items()))
    program.put(module, onnx.REST, rest or None)
    structure.verify(module)
    derive_shapes(module)
    if any(entry.key in program.PRECISIONS for entry in model.metadata_props):
        _keep_weights_narrow(main)
    return module


def _keep_weights_narrow(main: FuncOp) -> None:
    """What a change of precision has left to be computed on loading would be larger if it were folded."""
    known = set[SSAValue]()
    for op in main.walk():
        if not op.regions and known.issuperset(op.operands):
            known.update(op.results)
            if op.operands and op.results:
                program.put(op, onnx.UNFOLDED, True)


def _standard_opset(*imports: Iterable[OperatorSetIdProto]) -> int | None:
    versions = (each.version for group in imports for each in group if each.domain in STANDARD_DOMAINS)
    opset, newest = next(versions, None), defs.onnx_opset_version()
    if opset is not None and not 1 <= opset <= newest:
        raise CompileError(f"the model has opset {opset}, and the installed onnx package knows 1 to {newest}")
    return opset


def _rest_of_model(model: ModelProto) -> str:
    """Descriptions and metadata, the outputs' ranks and labels, and input types that the IR cannot hold."""
    graph = model.graph
    rest = GraphProto(name=checked_text(graph.name) or None, metadata_props=graph.metadata_props)
    rest.output.extend(graph.output)
    taken = {dim.dim_param for port in graph.input for dim in port.type.tensor_type.shape.dim}
    for dim in (dim for port in rest.output for dim in port.type.tensor_type.shape.dim):
        if dim.dim_param in taken or not dim.dim_param:
            dim.ClearField("value")
    for port in graph.input:
        is_held = port.type.tensor_type.elem_type in DTYPES
        if port.doc_string or port.metadata_props or not is_held:
            rest.input.append(port)  # That makes a copy.
            if is_held:
                rest.input[-1].ClearField("type")
    if graph.doc_string:
        rest.doc_string = checked_text(graph.doc_string)
    held = ("graph", "functions", "opset_import", "ir_version")
    fields = {field.name: value for field, value in model.ListFields() if field.name not in held}
    for value in fields.values():
        if isinstance(value, bytes):
            checked_text(value)
    return message_text(ModelProto(graph=rest, **fields))


def _take_defaults(
    model: ModelProto, tensors: TensorReader, places: dict[str, range]
) -> list[tuple[str, Attribute]]:
    """Remove the initializers that a caller can override, so that nothing takes them for constants."""
    inputs = {port.name for port in model.graph.input} if model.ir_version >= _FIRST_WITH_DEFAULTS else ()
    defaults: list[tuple[str, Attribute]] = []
    for index, tensor in reversed(list(enumerate(model.graph.initializer))):
        if tensor.name in inputs:
            if tensor.data_type not in DTYPES:
                raise CompileError(f"the input '{tensor.name}' has a default of a type that is not supported")
            defaults.append((tensor.name, tensors.value(tensor, places.get(tensor.name))))
            del model.graph.initializer[index]
    return defaults[::-1]


def _read_function(function: FunctionProto, reader: GraphReader) -> FuncOp:
    domain, name, overload = map(checked_text, (function.domain, function.name, function.overload))
    opset = _standard_opset(function.opset_import) or reader.opset
    reader = replace(reader, opset=opset, root_scope=root_scope(name))
    op = program.new_function(
        f"{domain}.{name}{':' * bool(overload)}{overload}", *reader.read_function(function)
    )
    for attribute in function.attribute_proto:
        reader.self_contained(attribute)
    for field in ("name", "domain", "overload", "input", "output", "node", "value_info"):
        function.ClearField(field)
    attributes = {onnx.DOMAIN: domain, onnx.OP_TYPE: name, onnx.OVERLOAD: overload or None}
    for key, value in (attributes | {onnx.REST: message_text(function) or None}).items():
        program.put(op, key, value)
    return op
