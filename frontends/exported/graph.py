"""The nodes of an exported graph, as aten and prim ops."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.ir import SSAValue

from ...analysis import modes
from ...dialects import aten, prim
from ...dialects.aten.autocast import CASTABLE
from ...dialects.aten.schema import Argument as Declared
from ...dialects.aten.schema import Schema, find_schema
from ...ir import types
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...support.limits import MAX_SUBGRAPH_NESTING
from ...support.signatures import takes
from . import arithmetic, autocast, custom, subclasses, upgrades
from .arguments import (
    NONE,
    Argument,
    Items,
    Literal,
    Reference,
    decode,
    fitted,
    from_default,
    leaves,
    type_of,
)
from .batches import FLATTEN, Batch
from .calls import target_name, without_token
from .context import Context
from .control_flow import HIGHER_ORDER
from .document import Json, dtype_of
from .vmap import MARKERS, Vmap

# Operators that TorchScript knows under another name, with the same arguments.
_SYNONYMS = {
    "aten.sym_size.int": "aten.size.int",
    "aten.sym_numel": "aten.numel",
    "aten.sym_stride.int": "aten.stride.int",
    "aten.sym_storage_offset": "aten.storage_offset",
    "aten._local_scalar_dense": "aten.item",
}
_ATTENTION = ("aten.scaled_dot_product_attention", "aten._scaled_dot_product_flash_attention_for_cpu")


class Graph:
    """One graph or subgraph. Each has its own value names."""

    def __init__(self, graph: Json, context: Context) -> None:
        self.json, self.context, self.emit = graph, context, context.emit
        self.values: dict[str, SSAValue] = {}
        self.unreadable: dict[str, str] = {}
        """Inputs that have no value, with the reason. They matter only if they are used."""
        self.vmap = Vmap(self)

    def read_nodes(self) -> None:
        outer = self.emit.origin
        for node in self.json["nodes"].items():
            origin, reuse = self.context.origins.of(node, outer), self.context.reuse
            origin = self.emit.origin = reuse.moved(origin) if reuse else origin
            target = target_name(node["target"])
            if target == "higher_order.with_effects":
                for token in _all_leaves(node["outputs"].items()[:1]):
                    self._bind(token, self.emit.constant(None))
                target, node = without_token(node)
            try:
                self._read_node(target, node)
            except CompileError as error:
                at = origin.location
                source = f"{at.filename.data}:{at.line.data}" if at else ""
                self.context.blockers.extend(error.at(target, origin.scope, source).blockers)
                self._bind_placeholders(node)
        self.emit.origin = outer

    def inline(
        self, argument: Json, operands: Sequence[SSAValue], context: Context | None = None
    ) -> list[SSAValue]:
        """Read a subgraph into the current block, and return its results."""
        inner = self._subgraph(argument, context or self.context)
        inner._bind_flat(inner.json["inputs"], operands)
        inner.read_nodes()
        return inner.flat(inner.json["outputs"].items())

    def inline_on_rows(
        self, argument: Json, rows: Sequence[SSAValue], others: Sequence[SSAValue]
    ) -> list[Batch]:
        """The same, for all the rows of its first operands at once, as if by `vmap`."""
        inner = self._subgraph(argument, self.context)
        inner._bind_flat(inner.json["inputs"], [*rows, *others])
        for leaf in _all_leaves(inner.json["inputs"].items())[: len(rows)]:
            inner.vmap.bind(leaf, inner.vmap.batch(leaf)._replace(levels=(0,)))
        inner.read_nodes()
        return list(map(inner.vmap.batch, _all_leaves(inner.json["outputs"].items())))

    def _subgraph(self, argument: Json, context: Context) -> "Graph":
        if self.context.depth >= MAX_SUBGRAPH_NESTING:
            raise CompileError(f"subgraphs nest beyond the limit of {MAX_SUBGRAPH_NESTING} levels")
        return Graph(argument.choice()[1]["graph"], replace(context, depth=self.context.depth + 1))

    def operand(self, declared: Declared, given: Argument | None, cast: DType | None = None) -> SSAValue:
        if given is None and not declared.has_default:
            raise CompileError(f"the argument {declared.name} is missing; the file is damaged")
        wanted = declared.type.required
        element = wanted.items[0].kind if wanted.kind == "List" else ""
        return self._value(fitted(given or from_default(declared.default), wanted.kind, element), cast)

    def value(self, argument: Json) -> SSAValue:
        return self._value(decode(argument))

    def flat(self, arguments: Sequence[Json]) -> list[SSAValue]:
        """The values of the arguments, with lists spread out."""
        return [self._value(leaf) for leaf in _all_leaves(arguments)]

    def _value(self, argument: Argument, cast: DType | None = None) -> SSAValue:
        match argument:
            case Literal(value, type):
                return self.emit.constant(value, type)
            case Reference(name):
                if name in self.unreadable:
                    raise CompileError(self.unreadable[name])
                if (value := self.values.get(name)) is None:
                    raise self.json.damaged(f"uses {name!r:.80} before it is defined")
                if cast is None or self._castable_dtype(argument) in (None, cast):
                    return value
                return self.emit.call("aten.to.dtype", types.TENSOR, value, self.emit.constant(cast.torch))
            case Items(items, element):
                literals = [
                    item.value for item in items if isinstance(item, Literal) and item.type == element
                ]
                if len(literals) == len(items) and types.is_number(element):
                    return self.emit.constant(tuple(literals), type_of(argument))
                return self.emit.new_list([self._value(item, cast) for item in items], element)

    def _bind(self, output: Argument, value: SSAValue) -> None:
        if isinstance(output, Reference):
            self.values[output.name] = value
        elif isinstance(output, Items):
            unpack = self.emit.add(prim.UnpackOp.make([value], [type_of(item) for item in output.items]))
            for item, element in zip(output.items, unpack.results):
                self._bind(item, element)

    def _bind_all(self, bindings: custom.Bindings) -> None:
        for output, value in bindings:
            self._bind(output, value)

    def _bind_flat(self, outputs: Json, values: Sequence[SSAValue]) -> None:
        named = _all_leaves(outputs.items())
        if len(named) != len(values) and any(isinstance(leaf, Reference) for leaf in named):
            raise outputs.damaged(f"names {len(named)} values in place of {len(values)}")
        for leaf, value in zip(named, values):
            self._bind(leaf, value)

    def _bind_placeholders(self, node: Json) -> None:
        """Lets reading go on after a refused node, so that one report has them all."""
        for leaf in _all_leaves(node["outputs"].items()):
            self._bind(leaf, self.emit.add(prim.UninitializedOp.make([], [leaf.type])).result)

    def _read_node(self, target: str, node: Json) -> None:
        if schema := find_schema(_SYNONYMS.get(target, target)):
            return self._read_call(schema, node)
        arguments = [each["arg"] for each in node["inputs"].items()]
        namespace, _, name = target.partition(".")
        if target in custom.AUTO_FUNCTIONALIZED:
            self._bind_all(custom.read_functionalized(self, node))
        elif target == "higher_order.print":
            pass  # ONNX cannot print.
        elif namespace == "higher_order":
            if name not in HIGHER_ORDER:
                raise CompileError(
                    "this higher-order operator is not supported; express it with torch.cond, "
                    "while_loop, map, scan, vmap or plain operators"
                )
            if not takes(HIGHER_ORDER[name], 1 + len(arguments)):
                raise CompileError("this form of it is not supported; export with PyTorch 2.8 or later")
            self._bind_flat(node["outputs"], HIGHER_ORDER[name](self, *arguments))
        elif target.startswith(MARKERS):
            self.vmap.read_marker(
                target.removeprefix(MARKERS), arguments, [*map(decode, node["outputs"].items())]
            )
        elif function := arithmetic.function_name(target):
            (output,) = map(decode, node["outputs"].items(1))
            if isinstance(output, Reference):  # Otherwise its users have the number itself.
                self._bind(output, arithmetic.compute(self.emit, function, self.flat(arguments), output.type))
        elif target == subclasses.ACCESS:  # Those of weights are bound with the weights.
            name = node["outputs"].items(1)[0]["as_tensor"]["name"].of(str)
            if name not in self.values and name not in self.unreadable:
                raise CompileError(f"it reads a tensor subclass that is no weight; {subclasses.UNWRAP}")
        elif target == "prims.convert_element_type":
            converted = self.emit.call("aten.to.dtype", types.TENSOR, *self.flat(arguments))
            self._bind_flat(node["outputs"], [converted])
        else:
            self._bind_all(custom.read_custom(self, target, node))

    def _read_call(self, schema: Schema, node: Json) -> None:
        given = {each["name"].of(str): decode(each["arg"]) for each in node["inputs"].items()}
        if unknown := given.keys() - schema.positions.keys():
            raise CompileError(
                f"the argument {min(unknown)} is not in {schema.text}; export the model with PyTorch 2.13"
            )
        outputs = [decode(output) for output in node["outputs"].items()][: len(schema.results)]
        if schema.written and self.context.copied_views:
            raise CompileError(
                f"may write to what {self.context.copied_views[0]} views inside vmap; {FLATTEN}"
            )
        if self.vmap.batches and self.vmap.takes_batch(given):
            return self.vmap.read_call(schema, given, outputs)
        if schema.op_name == "aten.permute" and self.vmap.skips_echo(given.get("self"), outputs):
            return None
        cast = self._autocast_dtype(schema, given, outputs) if self.context.autocast else None
        count = max([schema.required_count, *(schema.positions[name] + 1 for name in given)])
        operands = [self.operand(each, given.get(each.name), cast) for each in schema.arguments[:count]]
        # A result that nothing uses, or that is undefined, can be recorded as None or not at all.
        outputs += [NONE] * (len(schema.results) - len(outputs))
        result_types = [
            _UNUSED_RESULTS.get(declared.type.kind, types.ANY) if output == NONE else type_of(output)
            for declared, output in zip(schema.results, outputs)
        ]
        op = self.emit.add(aten.op_class(schema.op_name).make(operands, result_types))
        for output, result in zip(outputs, op.results):
            self._bind(output, self._as_when_saved(op, given, result))
        if modes.may_follow_mode(op):
            self.context.training[op] = node

    def _as_when_saved(self, op: aten.AtenOp, given: dict[str, Argument], result: SSAValue) -> SSAValue:
        old = self.context.schema_version <= upgrades.SCHEMA_OF_TORCH_2_4
        mask = given.get("attn_mask")
        if old and op.name in _ATTENTION and result is op.result and isinstance(mask, Reference):
            dtype = dtype_of(self.json["tensor_values"][mask.name]["dtype"])
            return upgrades.nan_where_all_masked(self.emit, result, self._value(mask), dtype)
        return result

    def _castable_dtype(self, leaf: Reference | Literal) -> DType | None:
        if isinstance(leaf, Literal) or leaf.type != types.TENSOR:
            return None
        dtype = dtype_of(self.json["tensor_values"][leaf.name]["dtype"])
        return dtype if dtype in CASTABLE else None

    def _autocast_dtype(
        self, schema: Schema, given: dict[str, Argument], outputs: list[Argument]
    ) -> DType | None:
        first = next((leaf for output in outputs for leaf in leaves(output)), NONE)
        if isinstance(first, Literal) or first.type != types.TENSOR:
            return None
        result = self.json["tensor_values"][first.name]
        if result["device"]["type"].of(str) not in self.context.autocast:
            return None
        found = (self._castable_dtype(leaf) for argument in given.values() for leaf in leaves(argument))
        typed = any(given.get(name, NONE) != NONE for name in ("dtype", "out_dtype"))
        return autocast.operand_dtype(
            schema, [each for each in found if each], dtype_of(result["dtype"]), typed
        )


def _all_leaves(arguments: Sequence[Json]) -> list[Reference | Literal]:
    return [leaf for argument in arguments for leaf in leaves(decode(argument))]


_UNUSED_RESULTS = {"Tensor": types.TENSOR, "Scalar": types.NUMBER, "int": types.INT, "bool": types.BOOL}
