"""Running a branch or a trip of a loop a second time, beside its gradient.

Only what cannot be computed again is kept from the first time: what a loop carries, and what is random.
"""

from collections.abc import Callable, Sequence

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from ...dialects import aten, prim
from ...ir import types
from ...ir.op import terminator, yielded
from ...ir.rewriting import add_operand, add_result, erase
from ...ir.scopes import stamp
from ...ir.traits import Draws, UnknownEffects
from .builder import GradientBuilder, new_gap

_DRAWN_TOO_DEEP = "cannot be run again for a gradient, and lies too deep in branches and loops to be kept"


def _is_unrepeatable(op: Operation) -> bool:
    return Draws.holds(op) or UnknownEffects.holds(op)


def unrepeatable(ops: Sequence[Operation]) -> list[SSAValue]:
    return [x for op in ops if _is_unrepeatable(op) for x in op.results]


class Replay:
    """Copies of the `originals` in a new block. `names` has the copy of each value."""

    def __init__(self, originals: Sequence[Operation], block: Block, names: dict[SSAValue, SSAValue]) -> None:
        self.names = names
        self.ops = [op.clone(names) for op in originals]
        block.add_ops(self.ops)
        self._all = [each for op in self.ops for each in op.walk()]

    def __getitem__(self, value: SSAValue) -> SSAValue:
        return self.names.get(value, value)

    def finish(self, b: GradientBuilder, kept: dict[SSAValue, SSAValue]) -> None:
        """Once the gradient is written, let it read the values that were `kept`, and drop the checks."""
        for original, value in kept.items():
            self[original].replace_all_uses_with(value)
        for op in self._all:
            if _is_unrepeatable(op) and op.results:
                gap = b.put_before(op, new_gap(prim.operator_name(op), _DRAWN_TOO_DEEP, (), op.results))
                for old, new in zip(op.results, gap.results):
                    old.replace_all_uses_with(new)
            if _is_unrepeatable(op) or isinstance(op, prim.CheckOp):
                erase(op)


def kept_from_branch(b: GradientBuilder, op: prim.IfOp, value: SSAValue) -> SSAValue:
    """A value of one side as a further result."""
    for block in op.blocks:
        end = terminator(block)
        is_there = block.is_ancestor(value.owner)
        add_operand(
            end, value if is_there else b.put_before(end, prim.UninitializedOp.make((), [value.type])).result
        )
    return add_result(op, value.type)


class Tape:
    """Has a loop record values of each trip. What is never read is dead code."""

    def __init__(self, b: GradientBuilder, loop: prim.LoopOp) -> None:
        self._b, self._loop = b, loop
        (self._body,) = loop.blocks
        self._readers: dict[SSAValue, Callable[[SSAValue], SSAValue]] = {}
        zero = b.put_before(loop, prim.ConstantOp.of(0)).result
        self.trips = self._carry(zero, lambda count: self._in_body("aten.add.int", count, self._one()))

    def read(self, value: SSAValue, trip: SSAValue) -> SSAValue:
        if value not in self._readers:
            is_list = isinstance(value.type, types.ListType)
            self._readers[value] = self._record_list(value) if is_list else self._record(value)
        return self._readers[value](trip)

    def _record(self, value: SSAValue) -> Callable[[SSAValue], SSAValue]:
        one = self._at_end(prim.ListOp.make([value], [types.ListType(value.type)]))
        tape = self._collect(one)
        return lambda trip: self._b.item(tape, trip)

    def _record_list(self, items: SSAValue) -> Callable[[SSAValue], SSAValue]:
        """ONNX has no lists of lists. One that only grows is at every trip the start of what it ends as."""
        b, length = self._b, self._record(self._in_body("aten.len.t", items, type=types.INT))
        carried = zip(self._body.args[1:], yielded(self._body)[1:], self._loop.results)
        if last := next((after for x, end, after in carried if x is items and _extends(end, x)), None):
            return lambda trip: b.sliced(last, 0, length(trip))
        tape = self._collect(items)
        start = self._record(self._in_body("aten.len.t", self._body.args[-1], type=types.INT))
        return lambda trip: b.sliced(tape, first := start(trip), b.on_ints("add", first, length(trip)))

    def _collect(self, items: SSAValue) -> SSAValue:
        empty = self._b.put_before(self._loop, prim.ListOp.make((), [items.type])).result
        return self._carry(empty, lambda tape: self._in_body("aten.add.t", tape, items))

    def _carry(self, first: SSAValue, following: Callable[[SSAValue], SSAValue]) -> SSAValue:
        add_operand(self._loop, first)
        add_operand(
            terminator(self._body), following(self._body.insert_arg(first.type, len(self._body.args)))
        )
        return add_result(self._loop, first.type)

    def _one(self) -> SSAValue:
        return self._at_end(prim.ConstantOp.of(1))

    def _in_body(self, name: str, *operands: SSAValue, type: Attribute | None = None) -> SSAValue:
        return self._at_end(aten.op_class(name).make(operands, [type or operands[0].type]))

    def _at_end(self, op: Operation) -> SSAValue:
        stamp(op, self._loop)
        return self._b.put_before(terminator(self._body), op).results[0]


def _extends(longer: SSAValue, items: SSAValue) -> bool:
    """Whether a list is certain to start with those items."""
    op = longer.owner
    if longer is items or not isinstance(longer, OpResult):
        return longer is items
    if isinstance(op, prim.IfOp):
        return all(_extends(yielded(block)[longer.index], items) for block in op.blocks)
    if isinstance(op, prim.LoopOp):
        (body,), place = op.blocks, longer.index + 1
        return _extends(yielded(body)[place], body.args[place]) and _extends(op.operands[place + 1], items)
    return longer.op.name == "aten.add.t" and _extends(longer.op.operands[0], items)
