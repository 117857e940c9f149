"""ONNX nodes as ops."""

from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from onnx import AttributeProto, FunctionProto, GraphProto, NodeProto, TypeProto, defs, helper, numpy_helper
from xdsl.ir import Attribute, Block, SSAValue

from ...dialects import onnx
from ...ir import program
from ...ir.op import Op
from ...ir.scopes import SCOPE, source_line
from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ...support.protobuf_text import message_text
from .messages import STANDARD_DOMAINS, checked_text, damaged, notes_of, subgraphs
from .scopes import is_ours, recover_scope
from .tensors import TensorReader
from .types import DTYPES, declared_type, ir_type, shapeless

Values = ChainMap[str, SSAValue]
_InputType = Callable[[int, TypeProto], Attribute]

_SCALARS = (AttributeProto.INT, AttributeProto.FLOAT, AttributeProto.STRING)
_LISTS = (AttributeProto.INTS, AttributeProto.FLOATS, AttributeProto.STRINGS)
_CONSTANT_DTYPES: dict[int, Any] = dict(zip((*_SCALARS, *_LISTS), (np.int64, np.float32, object) * 2))


@cache
def _has_op(op_type: str, opset: int, model_opset: int) -> bool:
    """Whether the dialect's op means what the node does. A function can have an opset of its own."""
    if op_type.isascii() and opset < 2**31 and defs.has(op_type, opset):
        return (
            defs.get_schema(op_type, opset).since_version
            == onnx.schema_at(op_type, model_opset).since_version
        )
    raise damaged(f"there is no operator {op_type} in opset {opset}")


@dataclass
class GraphReader:
    """`opset` is that of the nodes. `functions` are the local ones, by domain and name."""

    tensors: TensorReader
    functions: Container[tuple[str, str]]
    root_scope: str
    model_opset: int
    opset: int

    def read_graph(
        self, graph: GraphProto, outer: Values, places: Mapping[str, range], input_type: _InputType
    ) -> tuple[Block, list[SSAValue]]:
        """The block lacks its terminator. An input that has an initializer is a constant."""
        if graph.sparse_initializer or graph.quantization_annotation:
            raise CompileError("sparse initializers and quantization annotations are not supported")
        constants = {tensor.name for tensor in graph.initializer}
        ports = [port for port in graph.input if port.name not in constants]
        block = Block(arg_types=[input_type(index, port.type) for index, port in enumerate(ports)])
        values = outer.new_child()
        _define(values, [port.name for port in ports], block.args)
        for tensor in graph.initializer:
            block.add_op(op := self.tensors.constant(tensor, tensor.name, places.get(tensor.name)))
            _define(values, [tensor.name], op.results)
        types = {each.name: each.type for each in (*graph.output, *graph.value_info)}
        self._read_nodes(
            graph.node,
            block,
            values,
            lambda name: ir_type(shapeless(types[name]), ()) if name in types else onnx.UNKNOWN,
        )
        return block, [_lookup(values, port.name) for port in graph.output]

    def read_function(self, function: FunctionProto) -> tuple[Block, list[SSAValue]]:
        """Types are unknown in a function, since they can differ from call to call."""
        block, values = Block(arg_types=[onnx.UNKNOWN] * len(function.input)), Values()
        _define(values, function.input, block.args)
        self._read_nodes(function.node, block, values, lambda _: onnx.UNKNOWN)
        return block, [_lookup(values, name) for name in function.output]

    def _read_nodes(
        self, nodes: Iterable[NodeProto], block: Block, values: Values, type_of: Callable[[str], Attribute]
    ) -> None:
        for node in nodes:
            notes = notes_of(node)
            namespace, source = notes.pop(onnx.SCOPE_KEY, ""), notes.pop(onnx.SOURCE_KEY, "")
            scope = recover_scope(self.root_scope, checked_text(node.name), namespace)
            try:
                operands = [_lookup(values, name) if name else _no_value(block, scope) for name in node.input]
                types = [type_of(name) if name else onnx.ABSENT for name in node.output]
                op = self._constant(node) or self._operation(node, operands, types, values)
                _define(values, node.output, op.results)
            except CompileError as error:
                raise error.at(f"onnx.{node.op_type}", scope) from None
            if isinstance(op, onnx.OnnxOp):
                own = {
                    onnx.NAME_NOTE: "" if is_ours(namespace) else node.name,
                    onnx.DOC_NOTE: checked_text(node.doc_string),
                }
                program.put(op, onnx.NOTES, [*(each for each in own.items() if each[1]), *notes.items()])
            program.put(op, SCOPE, scope)
            file, _, line = source.rpartition(":")
            if line.isdecimal() and len(line) < 10:
                op.location = source_line(file, int(line))
            block.add_op(op)

    def _constant(self, node: NodeProto) -> Op | None:
        if node.op_type != "Constant" or node.domain not in STANDARD_DOMAINS:
            return None
        if len(node.attribute) != 1 or len(node.output) != 1 or node.input:
            raise damaged("a Constant has one attribute, one output and no input")
        (attribute,) = node.attribute
        if attribute.ref_attr_name or attribute.type not in (*_CONSTANT_DTYPES, AttributeProto.TENSOR):
            return None
        if attribute.type == AttributeProto.TENSOR:
            return self.tensors.constant(attribute.t)
        array: Array = np.array(helper.get_attribute_value(attribute), _CONSTANT_DTYPES[attribute.type])
        return self.tensors.constant(numpy_helper.from_array(array))

    def _operation(
        self, node: NodeProto, operands: list[SSAValue], types: list[Attribute], values: Values
    ) -> Op:
        op_type, domain = checked_text(node.op_type), checked_text(node.domain)
        standard = domain in STANDARD_DOMAINS and (domain, op_type) not in self.functions
        standard = standard and _has_op(op_type, self.opset, self.model_opset) and op_type != "Constant"
        if node.device_configurations:
            raise CompileError("nodes that are assigned to devices are not supported")
        graphs = sorted(subgraphs(node), key=lambda graph: checked_text(graph[0]), reverse=True)
        blocks = [self._subgraph(graph, values, node) for _, graph in graphs]
        attributes: dict[str, Any] = {}
        others = [each for each in node.attribute if each.type != AttributeProto.GRAPH or each.ref_attr_name]
        standard = standard and all(self._is_plain(each, has_schema=True) for each in others)
        rest = NodeProto()
        for each in others:
            if standard or self._is_plain(each, has_schema=False):
                attributes[each.name] = self._value(each)
            else:
                rest.attribute.append(self.self_contained(each))
        if standard:
            return onnx.op_class(op_type).make(operands, types, blocks, **attributes)
        attributes |= {onnx.OP_TYPE: op_type, onnx.DOMAIN: "" if domain in STANDARD_DOMAINS else domain}
        op = onnx.CustomOp.make(operands, types, blocks, **attributes)
        program.put(op, onnx.OVERLOAD, checked_text(node.overload) or None)
        program.put(op, onnx.GRAPHS, [name for name, _ in graphs])
        program.put(op, onnx.REST, message_text(rest) if rest.attribute else None)
        return op

    def _subgraph(self, graph: GraphProto, values: Values, node: NodeProto) -> Block:
        """A declared shape is kept, apart from the passes, only where it steers what a runtime does."""
        kind = node.op_type if node.domain in STANDARD_DOMAINS else None

        def input_type(index: int, proto: TypeProto) -> Attribute:
            if kind == "Loop" and index < 2:  # The trip and the condition are made as they are declared.
                return ir_type(proto, ())
            return ir_type(shapeless(proto), ()) if kind else declared_type(proto)

        block, results = self.read_graph(graph, values, {}, input_type)
        # The shape of what is stacked over no trips comes from the declaration.
        first = {"Loop": len(node.input) - 1, "Scan": 0, None: 0}.get(kind, len(results))
        for index, port in enumerate(graph.output):
            if index >= first and port.type.tensor_type.HasField("shape"):
                names = {onnx.OP_TYPE: "Identity", onnx.DOMAIN: "", SCOPE: self.root_scope}
                block.add_op(op := onnx.CustomOp.make([results[index]], [declared_type(port.type)], **names))
                results[index] = op.result
        block.add_op(onnx.YieldOp.make(results))
        return block

    def _is_plain(self, attribute: AttributeProto, *, has_schema: bool) -> bool:
        """Whether the IR can hold the attribute, and the writer can tell its kind."""
        name = checked_text(attribute.name)
        if attribute.ref_attr_name or "." in name or name == SCOPE:
            return False
        if attribute.type in _LISTS:
            return has_schema or bool(helper.get_attribute_value(attribute))
        if attribute.type == AttributeProto.TENSOR:
            return attribute.t.data_type in DTYPES
        return attribute.type in _SCALARS or (has_schema and attribute.type == AttributeProto.TYPE_PROTO)

    def _value(self, attribute: AttributeProto) -> object:
        if attribute.type == AttributeProto.TENSOR:
            return self.tensors.value(attribute.t)
        if attribute.type == AttributeProto.TYPE_PROTO:
            return ir_type(attribute.tp, ())
        return helper.get_attribute_value(attribute)

    def self_contained(self, attribute: AttributeProto) -> AttributeProto:
        """The attribute, such that it refers to no other file and to no value by name."""
        if attribute.graphs or attribute.HasField("g"):
            raise CompileError(
                f"the attribute '{attribute.name}' holds graphs in a way that is not supported"
            )
        sparse = [attribute.sparse_tensor, *attribute.sparse_tensors]
        for tensor in (attribute.t, *attribute.tensors, *(t for s in sparse for t in (s.values, s.indices))):
            self.tensors.inline(tensor)
        return attribute


def _no_value(block: Block, scope: str) -> SSAValue:
    block.add_op(op := onnx.NoValueOp.make((), [onnx.ABSENT], scope=scope))
    return op.result


def _define(values: Values, names: Sequence[str], results: Sequence[SSAValue]) -> None:
    own = values.maps[0]
    for name, value in zip(names, results):
        if checked_text(name) in own:
            raise damaged(f"two values are called '{name}'")
        if name:
            own[name] = value


def _lookup(values: Values, name: str) -> SSAValue:
    try:
        return values[name]
    except KeyError:
        raise damaged(f"'{name}' is used, but no earlier node makes it") from None
