"""`functionalize`: writes to tensors become new values."""

from collections import ChainMap
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues
from xdsl.passes import ModulePass

from ...dialects import prim, program, types
from ...dialects.aten import AtenOp
from ...dialects.diagnostics import Blocker, CompileError
from ..aliasing import pure_form, read_arguments
from ..aten_arguments import constant_argument
from ..aten_builder import AtenBuilder
from ..liveness import remove_dead_code
from ..rewriting import erase, ops_below
from .aliases import Aliases, Chosen, Place, Root, View, apparent_base, is_inside
from .shared_state import writes_to_shared_state
from .views import Kind

_READING_ONLY_SHAPES = frozenset({"aten.size", "aten.sym_size", "aten.numel", "aten.sym_numel", "aten.dim"})
_UNDECIDED = (
    "this write may or may not change a tensor that is read later, since whether they share memory is "
    "not known when converting; write to a clone(), or use the operator that returns a new tensor"
)
_DROPPABLE = (
    "only an alias that TorchScript does not know of, such as the result of an eval-mode dropout, reads this "
    "write, so PyTorch may or may not drop it; write to a clone(), or write before the alias is made"
)
_STATISTICS = ("running_mean", "running_var")


@dataclass(frozen=True)
class Functionalize(ModulePass):
    """Replace every write to a tensor with a new value, which later reads see through any view or alias.

    A write becomes the op's pure form, cast to the target's dtype, and is scattered back through the
    chain of views to the base. Views of the base are taken again when they are next read. A base that a
    branch or loop writes becomes one more of its results. If a value is read that may or may not share
    memory with one that was written, the write is refused.
    """

    name = "functionalize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in program.functions(op):
            writers = [each for each in ops_below(function) if _targets(each) or _updated_statistics(each)]
            if writers:
                aliases = Aliases(function.body.block)
                writes = [(target, each) for each in writers for target in _targets(each)]
                shared = writes_to_shared_state(function, aliases, writes)
                rewriter = _Rewriter(aliases)
                rewriter.visit(function.body.block)
                if blockers := shared + rewriter.blockers + rewriter.droppable_writes():
                    raise CompileError(*blockers)
                program.update_signature(function)
                remove_dead_code(function)


def _targets(op: Operation) -> list[SSAValue]:
    return [op.operands[i] for i in op.schema.written] if isinstance(op, AtenOp) else []


def _updated_statistics(op: Operation) -> list[SSAValue]:
    """Norms write their running statistics in training, though their schemas do not say so."""
    if not isinstance(op, AtenOp) or _STATISTICS[0] not in op.schema.positions or "_functional" in op.name:
        return []
    training = constant_argument(op, "training") or constant_argument(op, "use_input_stats")
    training = training or op.name == "aten._batch_norm_with_update"
    operands = (op.operand(name) for name in _STATISTICS if training)
    return [operand for operand in operands if operand is not None and types.is_tensor(operand.type)]


class _Layer(NamedTuple):
    """What one region has written, and what it may have changed besides."""

    current: dict[Root, SSAValue]
    spoiled: dict[Root, Operation | None]


class _Rewriter:
    def __init__(self, aliases: Aliases) -> None:
        self.aliases, self.b = aliases, AtenBuilder()
        self.blockers: list[Blocker] = []
        self.unread: dict[Root, tuple[Place, Operation, bool]] = {}
        """The last write to a root, until TorchScript sees it read, and whether a hidden alias reads it."""
        # Each region adds a layer to these, and drops it at its end.
        self.current = ChainMap[Root, SSAValue]()
        self.spoiled = ChainMap[Root, Operation | None]()
        self.taken = ChainMap[tuple[Any, ...], SSAValue]()

    def visit(self, block: Block) -> None:
        self._define(block.args)
        for op in list(block.ops):
            if isinstance(op, AtenOp) and op.schema.written:
                self._visit_write(op)
                continue
            if not (isinstance(op, AtenOp) and op.schema.base_name in _READING_ONLY_SHAPES):
                self._update_operands(op)
            if isinstance(op, prim.IfOp):
                self._merge(op, [self._visit_region(each) for each in op.blocks])
            elif isinstance(op, prim.LoopOp):
                self._visit_loop(op)
            self._define(op.results)

    def droppable_writes(self) -> list[Blocker]:
        return [Blocker.at(write, _DROPPABLE) for _, write, is_read in self.unread.values() if is_read]

    def _define(self, values: Sequence[SSAValue]) -> None:
        for value in values:
            place = self.aliases.places.get(value)
            for root in place.roots if place else ():
                if root.value is value and root in self.spoiled:
                    self.spoiled[root] = None
            if (isinstance(place, View) and place.step.result is value) or (
                isinstance(place, Chosen) and place.value is value
            ):
                self.taken[self._version(place)] = value

    def _version(self, place: Place) -> tuple[Any, ...]:
        return place, *(self.current.get(root) for root in place.roots)

    def _update_operands(self, op: Operation) -> None:
        statistics = _updated_statistics(op)
        if isinstance(op, prim.UnpackOp) and any(
            isinstance(self.aliases.places.get(x), View) for x in op.results
        ):
            operands = list(op.operands)  # Its views were taken by the op before.
        else:
            operands = [x if x in statistics else self._read_value(x) for x in op.operands]
        if operands != list(op.operands):
            op.operands = operands
        self.b.insert_before(op)
        for root in (root for value in statistics for root in self.aliases.places[value].roots):
            self.spoiled[root] = op

    def _read_value(self, value: SSAValue) -> SSAValue:
        place = self.aliases.places.get(value)
        if place is None:
            return value
        for root in place.roots:
            if (write := self.spoiled.get(root)) is not None:
                self.blockers.append(Blocker.at(write, _UNDECIDED))
            if unread := self.unread.pop(root, None):
                written, read = unread[0], apparent_base(place)
                if written is not read and (isinstance(written, View) or isinstance(read, View)):
                    self.unread[root] = written, unread[1], True
        return self._read(place) if any(root in self.current for root in place.roots) else value

    def _read(self, place: Place) -> SSAValue:
        if isinstance(place, Root):
            return self.current.get(place, place.value)
        version = self._version(place)
        if version not in self.taken:
            if isinstance(place, View):
                self.taken[version] = place.step.replay(self.b, self._read(place.base))
            else:
                self.taken[version] = self._choose(
                    place, lambda side: [self._read(side)], [place.value.type]
                )[0]
        return self.taken[version]

    def _visit_write(self, op: AtenOp) -> None:
        targets, pure = _targets(op), pure_form(op.schema)
        if pure is None or not all(types.is_tensor(target.type) for target in targets):
            self.blockers.append(
                Blocker.at(op, "writes in place, and has no form that returns the result instead")
            )
            return
        operands = [
            self._read_value(op.operands[i]) for i in read_arguments(op.schema) if i < len(op.operands)
        ]
        for target, value in zip(targets, self.b.several(pure.op_name, *operands)):
            self._read_value(target)
            info = types.tensor_info(target.type)
            place = self.aliases.places[target]
            self._write(place, self.b.cast(value, info.dtype) if info else value, op)
            if not isinstance(base := apparent_base(place), Chosen):
                self.unread[place.roots[0]] = base, op, False
        self.b.insert_before(op)
        erase(op)

    def _write(self, place: Place, value: SSAValue, op: Operation) -> None:
        if isinstance(place, Root):
            self.current[place] = value
            self.spoiled.update(dict.fromkeys(self.aliases.suspects(place), op))
            return
        if isinstance(place, View):
            self._write(place.base, place.step.write_back(self.b, self._read(place.base), value), op)
            if place.step.kind is Kind.PART and place.step.op.schema.base_name not in (
                "aten.select",
                "aten.slice",
            ):
                return  # Its elements may overlap.
        else:
            self._choose(place, lambda side: self._write(side, value, op) or [], [])
        self.taken[self._version(place)] = value

    def _choose(
        self, place: Chosen, act: Callable[[Place], list[SSAValue]], result_types: list[Attribute]
    ) -> Sequence[SSAValue]:
        """Do something to whichever side was chosen, in a new branch on the same condition."""
        blocks, layers = [Block(), Block()], list[_Layer]()
        for block, side in zip(blocks, place.sides):
            with self._layer() as layer, self.b.inside(block):
                self.b.add(prim.YieldOp.make(act(side)))
            layers.append(layer)
        op = self.b.add(prim.IfOp.make([place.condition], result_types, blocks))
        self._merge(op, layers)
        return op.results

    @contextmanager
    def _layer(self) -> Generator[_Layer]:
        outer, layer = (self.current, self.spoiled, self.taken), _Layer({}, {})
        self.current, self.spoiled = (
            self.current.new_child(layer.current),
            self.spoiled.new_child(layer.spoiled),
        )
        self.taken = self.taken.new_child()
        yield layer
        self.current, self.spoiled, self.taken = outer

    def _visit_region(self, block: Block) -> _Layer:
        with self._layer() as layer:
            self.visit(block)
        return layer

    def _merge(self, op: prim.IfOp, layers: list[_Layer]) -> None:
        """Make each outer root that a side has written a result of the branch."""
        for root in dict.fromkeys(
            root for layer in layers for root in layer.current if not is_inside(root.value, op)
        ):
            for block, layer in zip(op.blocks, layers):
                _also_yield(block, layer.current.get(root) or self._read(root))
            self.current[root] = _add_result(op, root.value.type)
        for layer in layers:
            self.spoiled.update({root: write for root, write in layer.spoiled.items() if write})

    def _visit_loop(self, op: prim.LoopOp) -> None:
        (body,) = op.blocks
        places = self.aliases.places
        writes = {
            root: each
            for each in ops_below(op)
            for x in _targets(each)
            if x in places
            for root in places[x].roots
        }
        carried = [root for root in writes if not is_inside(root.value, op)]
        op.operands = [*op.operands, *map(self._read, carried)]
        for root, write in writes.items():  # A write late in one trip comes before a read early in the next.
            self.spoiled.update(dict.fromkeys(self.aliases.suspects(root), write))
        with self._layer() as layer:
            layer.current.update({root: body.insert_arg(root.value.type, len(body.args)) for root in carried})
            self.visit(body)
        for root in carried:
            _also_yield(body, layer.current[root])
            self.current[root] = _add_result(op, root.value.type)
        self.spoiled.update({root: write for root, write in layer.spoiled.items() if write})


def _also_yield(block: Block, value: SSAValue) -> None:
    assert block.last_op is not None
    block.last_op.operands = [*block.last_op.operands, value]


def _add_result(op: Operation, type: Attribute) -> SSAValue:
    op.results = SSAValues([*op.results, OpResult(type, op, len(op.results))])
    return op.results[-1]
