"""`vmap`, which a graph records as markers around the ops for one sample."""

from collections.abc import Sequence
from typing import Protocol

from xdsl.ir import SSAValue

from ...dialects import aten, prim
from ...dialects.aten.effects import shared_operands
from ...dialects.aten.schema import Argument as Declared
from ...dialects.aten.schema import Schema, find_schema
from ...ir import types
from ...ir.traits import written_operands
from ...ir.types import INT, TENSOR
from ...support.diagnostics import CompileError
from .arguments import Argument, Items, Literal, Reference, decode, leaves, type_of
from .batches import FLATTEN, Batch, Operand, batches_in, sizes_of
from .batching_rules import Call, at_once
from .context import Context
from .document import Json, info_of
from .emitter import Emitter
from .stacks import Stack

MARKERS = "torch._functorch.predispatch."
_UNSUPPORTED = f"is not supported inside vmap; {FLATTEN}"


class Graph(Protocol):
    json: Json
    emit: Emitter
    context: Context
    values: dict[str, SSAValue]
    unreadable: dict[str, str]

    def value(self, argument: Json) -> SSAValue: ...

    def operand(self, declared: Declared, given: Argument | None) -> SSAValue: ...


class Vmap:
    """Holds the values of one graph that differ between samples. Nothing else can read them."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._emit = graph, graph.emit
        self.batches: dict[str, Batch] = {}

    def batch(self, argument: Argument) -> Batch:
        if not isinstance(argument, Reference) or argument.type != TENSOR:
            raise self._graph.json.damaged("gives vmap something other than a tensor")
        if (name := argument.name) in self.batches:
            return self.batches[name]
        if name not in self._graph.values:
            raise CompileError(self._graph.unreadable.get(name, f"{name!r:.80} is used before it is defined"))
        return self.recorded(argument, self._graph.values[name], ())

    def recorded(self, name: Reference, value: SSAValue, levels: tuple[int, ...]) -> Batch:
        dtype, shape = info_of(self._graph.json["tensor_values"][name.name])
        return Batch(value, levels, len(shape or ()), dtype)

    def bind(self, output: Argument, batch: Batch) -> None:
        if isinstance(output, Reference) and batch.levels:
            self.batches[output.name], self._graph.unreadable[output.name] = batch, _UNSUPPORTED
        elif isinstance(output, Reference):
            self._graph.values[output.name] = batch.value

    def read_marker(self, name: str, arguments: Sequence[Json], outputs: Sequence[Argument]) -> None:
        match name, [decode(each) for each in arguments], outputs:
            case "_add_batch_dim", [x, Literal(int(dim)), Literal(int(level))], [output]:
                if not (batch := self.batch(x)).rank or any(level <= each for each in batch.levels):
                    raise self._graph.json.damaged("adds a batch to a value that cannot have it")
                self.bind(output, batch.with_level(self._emit, level, dim))
            case "_remove_batch_dim", [x, Literal(int(level)), _, Literal(int(dim))], [output]:
                size = self._graph.value(arguments[2])
                self.bind(output, self.batch(x).without_level(self._emit, level, size, dim))
            case "_vmap_increment_nesting", [_, Literal("error")], _:
                pass  # Then no op inside draws random numbers.
            case "_vmap_decrement_nesting" | "lazy_load_decompositions", [], _:
                pass
            case _:
                raise CompileError(
                    f"of torch.func, only vmap with randomness='error' is supported; {FLATTEN}"
                )

    def skips_echo(self, source: Argument | None, outputs: Sequence[Argument]) -> bool:
        """Where a result's axes move, export also records a permute of a constant that has no values."""
        unreadable = self._graph.unreadable
        if not isinstance(source, Reference) or source.name not in unreadable:
            return False
        unreadable.update((x.name, unreadable[source.name]) for x in outputs if isinstance(x, Reference))
        return True

    def takes_batch(self, given: dict[str, Argument]) -> bool:
        found = (leaf for argument in given.values() for leaf in leaves(argument))
        return any(isinstance(leaf, Reference) and leaf.name in self.batches for leaf in found)

    def read_call(self, schema: Schema, given: dict[str, Argument], outputs: Sequence[Argument]) -> None:
        if schema.base_name == "aten._assert_tensor_metadata":
            return  # It repeats what torch.export saw of a sample.
        if self._graph.context.autocast:
            raise CompileError(f"under autocast it {_UNSUPPORTED}")

        def run(operands: dict[str, Operand], name: str) -> Sequence[SSAValue]:
            return self._run(find_schema(name) or schema, operands, outputs)

        operands = {x.name: self._operand(x, given.get(x.name)) for x in schema.arguments}
        if schema.op_name == "aten.index_select" and not batches_in(operands.values())[-1].rank:
            raise CompileError(
                "inside vmap, PyTorch repeats what a 0-d index selects; give the index an axis"
            )
        call, named = Call(self._emit, schema, operands, run), [x for each in outputs for x in leaves(each)]
        for leaf, result in zip(named, at_once(call) or self._one_by_one(call, named)):
            if isinstance(leaf, Reference) and leaf.type == TENSOR:
                self.bind(leaf, self.recorded(leaf, result, call.levels))
            elif isinstance(leaf, Reference):
                self._graph.values[leaf.name] = result

    def _operand(self, declared: Declared, given: Argument | None) -> Operand:
        if given is None or all(leaf.type != TENSOR for leaf in leaves(given)):
            return self._graph.operand(declared, given)
        return (
            [self._operand(declared, x) for x in given.items]
            if isinstance(given, Items)
            else self.batch(given)
        )

    def _run(
        self, schema: Schema, operands: dict[str, Operand], outputs: Sequence[Argument]
    ) -> list[SSAValue]:
        emit = self._emit

        def plain(declared: Declared, operand: Operand | None) -> SSAValue:
            if isinstance(operand, list):
                element = types.OptionalType(TENSOR) if declared.type.mentions("Optional") else TENSOR
                return emit.new_list([plain(declared, item) for item in operand], element)
            return (
                operand.value
                if isinstance(operand, Batch)
                else operand or self._graph.operand(declared, None)
            )

        values = [plain(each, operands.get(each.name)) for each in schema.arguments]
        result_types = [TENSOR if type_of(x) == types.NONE else type_of(x) for x in outputs]
        result_types += [TENSOR] * (len(schema.results) - len(outputs))
        op, results = emit.add(aten.op_class(schema.op_name).make(values, result_types)), list[SSAValue]()
        if not schema.written and written_operands(op):
            raise CompileError(f"updating statistics {_UNSUPPORTED}")
        for output, result in zip(outputs, op.results):
            is_list = isinstance(output, Items)
            results += (
                emit.add(prim.UnpackOp.make([result], [TENSOR] * len(leaves(output)))).results
                if is_list
                else [result]
            )
        return results

    def _one_by_one(self, call: Call, named: Sequence[Reference | Literal]) -> list[SSAValue]:
        """A loop over the samples. Without any, it takes one of zeros, so that the results have a shape."""
        emit, zero, one = self._emit, self._emit.constant(0), self._emit.constant(1)
        if call.schema.written or not named or any(leaf.type not in (TENSOR, types.NONE) for leaf in named):
            raise CompileError(_UNSUPPORTED)
        if shared_operands(call.schema):
            self._graph.context.copied_views.append(call.schema.op_name)
        sizes = sizes_of(emit, call.tensors)
        count, *others = sizes.values()
        for size in others:
            count = emit.call("aten.mul.int", INT, count, size)
        trips = emit.call("prim.max.int", INT, count, one)
        missing, last = emit.call("aten.sub.int", INT, trips, count), emit.constant(call.depth - 1)

        def listed(x: Batch) -> SSAValue:
            rows = emit.call("aten.flatten.using_ints", TENSOR, x.spread(emit, sizes).value, zero, last)
            padding = emit.new_list([*[zero] * (2 * x.rank + 1), missing], INT)
            return emit.call("aten.constant_pad_nd", TENSOR, rows, padding)

        samples = {x: listed(x) for x in call.tensors if x.levels}
        stacks, always = [Stack(emit, self._graph.json, leaf) for leaf in named], emit.constant(True)
        with emit.region([INT]) as block:
            rows = {
                x: emit.call("aten.select.int", TENSOR, y, zero, block.args[0]) for x, y in samples.items()
            }
            for stack, row in zip(stacks, call.again(call.each(lambda x: rows.get(x, x)))):
                stack.append(row)
            emit.end([always])
        emit.add(prim.LoopOp.make([trips, always], [], [block]))
        shape, results = emit.new_list(list(sizes.values()), INT), list[SSAValue]()
        for stack, leaf in zip(stacks, named):
            kept = emit.call("aten.narrow", TENSOR, stack.whole(), zero, zero, count)
            if isinstance(leaf, Reference):  # vmap promotes two 0-d operands otherwise than a sample would.
                kept = emit.call(
                    "aten.to.dtype", TENSOR, kept, emit.constant(self.recorded(leaf, kept, ()).dtype.torch)
                )
            results.append(emit.call("aten.unflatten.int", TENSOR, kept, zero, shape))
        return results
