"""Blocks of onnx ops as ONNX nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

from onnx import AttributeProto, FunctionProto, GraphProto, NodeProto, TensorProto, ValueInfoProto
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dialects import onnx
from ...ir import program
from ...ir.op import ConstantBase, yielded
from ...ir.scopes import blaming_op, refusal_at, scope_of, source_of
from ...ir.size_names import SizeNames
from ...ir.types import tensor_info
from ...support.diagnostics import CompileError
from ...support.protobuf_text import merge_text
from ..names import Names, node_prefix
from . import protos
from .initializers import Initializer

_Graph = GraphProto | FunctionProto


@dataclass
class ModelState:
    """What the graphs and functions of one model share."""

    opset: int
    root_scope: str
    source_paths: bool
    sizes: SizeNames
    node_names: Names = field(default_factory=Names)
    named: dict[Operation, str] = field(default_factory=dict[Operation, str])
    domains: set[str] = field(default_factory=set[str])
    node_count: int = 0
    checks: list[str] = field(default_factory=list[str])

    def value_info(self, name: str, type: Attribute) -> ValueInfoProto:
        """For a value inside the model."""
        return protos.value_info(name, type, partial(self.sizes.of, ""))


@cache
def _schema_facts(op_type: str, opset: int) -> tuple[int, dict[str, str]]:
    """The fewest inputs, and the kind of each attribute."""
    schema = onnx.schema_at(op_type, opset)
    if schema.since_version > opset:
        raise CompileError(f"needs opset {schema.since_version} or later, and the model has opset {opset}")
    return schema.min_input, {name: onnx.attribute_kind(each) for name, each in schema.attributes.items()}


_of_integers = lru_cache(maxsize=1024)(protos.attribute)
"""Layers repeat their attributes. Integers, unlike floats, are the same if they are equal."""


class GraphWriter:
    """Writes the main graph, or one function, with its subgraphs. No value name is used twice in them."""

    def __init__(self, model: ModelState) -> None:
        self.model = model
        self.taken = Names()
        self.names: dict[SSAValue, str] = {}
        self.returned_as_optional: set[SSAValue] = set()

    def write(self, graph: _Graph, block: Block, outputs: Sequence[str | None], scope: str) -> list[str]:
        """Add the nodes of `block`, and return the names of its outputs. None leaves a name to us."""
        results, own = yielded(block), set[int]()
        made_here = set(self.returned_as_optional)
        for index, (value, name) in enumerate(zip(results, outputs)):
            owner = value.owner
            if isinstance(owner, onnx.OnnxOp) and owner.parent is block and value not in made_here:
                made_here.add(value)
                own.add(index)
                if name is not None:
                    self.names[value] = name
        op = None
        with blaming_op(lambda: op):
            for op in block.ops:
                try:
                    self._write_op(graph, op, scope)
                except CompileError as error:
                    raise refusal_at(op, error) from None
        return [
            self.names[value]
            if index in own or self.names[value] == name
            else self._copy(graph, value, name, scope)
            for index, (value, name) in enumerate(zip(results, outputs))
        ]

    def _write_op(self, graph: _Graph, op: Operation, outer_scope: str) -> None:
        if isinstance(op, onnx.OnnxOp):
            self._write_node(graph, op, scope_of(op) or outer_scope)
        elif isinstance(op, onnx.NoValueOp):
            self.names[op.result] = ""
        elif isinstance(op, ConstantBase) and op.result not in self.names and op.result.first_use:
            constant = Initializer.of(op)  # In a function, or in a custom op.
            tensor = protos.inline_tensor(constant.header, constant.data)
            self.names[op.result] = self._constant_node(graph, tensor, scope_of(op) or outer_scope)

    def _write_node(self, graph: _Graph, op: onnx.OnnxOp, scope: str) -> None:
        names, op_type = self.names, op.op_type
        inputs = [names[value] for value in op.operands]
        custom = isinstance(op, onnx.CustomOp)
        fewest, kinds = (len(inputs), {}) if custom else _schema_facts(op_type, self.model.opset)
        while len(inputs) > fewest and not inputs[-1]:
            inputs.pop()
        notes = program.pairs(op, onnx.NOTES) if onnx.NOTES in op.attributes else {}
        if onnx.CHECK_KEY in notes:  # A runtime's error shows the name of the node, and nothing else of ours.
            self.model.checks.append(str(notes[onnx.CHECK_KEY]))
            notes.setdefault(onnx.NAME_NOTE, f"check: {notes[onnx.CHECK_KEY]}")
        node = self._new_node(graph, op_type, inputs, scope, str(notes.pop(onnx.NAME_NOTE, "")))
        self.model.named[op] = node.name
        for key, note in notes.items():
            if key == onnx.DOC_NOTE:
                node.doc_string = str(note)
            else:
                node.metadata_props.add(key=key, value=str(note))
        for index, value in enumerate(op.results):
            if value not in names:
                absent = value.type.__class__ is onnx.ABSENT.__class__
                names[value] = "" if absent else self.taken.fresh(f"{node.name}_output_{index}")
            node.output.append(names[value])
        for name, value in sorted(op.onnx_attributes.items()):
            kind = kinds.get(name)
            node.attribute.append(
                (_of_integers if kind in ("INT", "INTS") else protos.attribute)(name, value, kind)
            )
        for name, block in zip(op.graph_names, op.blocks) if op.regions else ():
            subgraph = node.attribute.add(name=name, type=AttributeProto.GRAPH).g
            self._write_subgraph(subgraph, block, f"{node.name}/{name}", scope)
        if self.model.source_paths and (source := source_of(op)):
            node.metadata_props.add(key=onnx.SOURCE_KEY, value=source)
        if custom:
            self._finish_custom(graph, node, op)
        elif isinstance(graph, GraphProto) and (_only_waits(op) or _gives_sizes(op)):
            graph.value_info.append(self.model.value_info(node.output[0], op.result.type))

    def _finish_custom(self, graph: _Graph, node: NodeProto, op: onnx.OnnxOp) -> None:
        node.domain = op.get(onnx.DOMAIN)
        self.model.domains.add(node.domain)
        if overload := op.get(onnx.OVERLOAD):
            node.overload = str(overload)
        merge_text(op.get(onnx.REST), node)
        if isinstance(graph, GraphProto):  # ONNX cannot infer these types.
            inner = [
                value for value in op.results if not any(_is_terminator(use.operation) for use in value.uses)
            ]
            typed = [value for value in inner if value.type not in (onnx.ABSENT, onnx.UNKNOWN)]
            graph.value_info.extend(self.model.value_info(self.names[value], value.type) for value in typed)

    def _write_subgraph(self, graph: GraphProto, block: Block, name: str, scope: str) -> None:
        graph.name = name
        for argument in block.args:
            self.names[argument] = self.taken.fresh(f"{name}/input_{argument.index}")
            graph.input.append(self.model.value_info(self.names[argument], argument.type))
        results = yielded(block)
        outputs = self.write(graph, block, [None] * len(results), scope)
        graph.output.extend(self.model.value_info(name, value.type) for name, value in zip(outputs, results))

    def _new_node(
        self, graph: _Graph, op_type: str, inputs: list[str], scope: str, name: str = ""
    ) -> NodeProto:
        name = self.model.node_names.fresh(name or node_prefix(scope) + op_type)
        node = graph.node.add(op_type=op_type, name=name, input=inputs)
        node.metadata_props.add(key=onnx.SCOPE_KEY, value=scope)
        self.model.node_count += 1
        return node

    def _name_output(self, node: NodeProto, name: str | None = None) -> str:
        node.output.append(name or self.taken.fresh(f"{node.name}_output_0"))
        return node.output[0]

    def _constant_node(self, graph: _Graph, tensor: TensorProto, scope: str) -> str:
        node = self._new_node(graph, "Constant", [], scope)
        node.attribute.add(name="value", type=AttributeProto.TENSOR, t=tensor)
        return self._name_output(node)

    def _copy(self, graph: _Graph, value: SSAValue, name: str | None, scope: str) -> str:
        """An output must be made by a node of its own graph, and by one output of that node only."""
        source, owner = self.names[value], value.owner
        if not source:
            raise CompileError("a graph cannot return an omitted value")
        if name is not None and isinstance(owner, Operation):
            scope = scope_of(owner) or scope
        if name is not None and value in self.returned_as_optional:
            return self._name_output(self._new_node(graph, "Optional", [source], scope), name)
        element = tensor_info(value.type.element) if isinstance(value.type, onnx.SequenceType) else None
        if element is None or self.model.opset >= 14:
            return self._name_output(self._new_node(graph, "Identity", [source], scope), name)
        # Identity does not take a sequence yet, so append an element and remove it again.
        dims = [0] if element.shape is None else [0] * len(element.shape)
        filler = TensorProto(data_type=element.dtype.onnx, dims=dims)
        filler.raw_data = bytes(0 if dims else element.dtype.itemsize)
        longer = self._new_node(
            graph, "SequenceInsert", [source, self._constant_node(graph, filler, scope)], scope
        )
        return self._name_output(
            self._new_node(graph, "SequenceErase", [self._name_output(longer)], scope), name
        )


def _only_waits(op: onnx.OnnxOp) -> bool:
    """Whether `op` holds an input back until the checks have run. Inference would lose its shape."""
    if op.op_type != "Reshape" or not isinstance(op.operands[0].owner, Block):
        return False
    is_inner = not any(_is_terminator(use.operation) for use in op.result.uses)
    return is_inner and op.result.type == op.operands[0].type


def _gives_sizes(op: onnx.OnnxOp) -> bool:
    """ONNX's checker rejects a Resize if it cannot infer how many sizes there are, as in a subgraph."""
    uses = op.results[0].uses if op.op_type == "Concat" else ()
    return any(use.index == 3 and use.operation.name == "onnx.Resize" for use in uses)


def _is_terminator(op: Operation) -> bool:
    return op.next_op is None
