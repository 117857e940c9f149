"""Branches and loops: folded or unrolled if possible, and otherwise kept, with their types settled."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from .....analysis.typed import Typed
from .....dialects import prim
from .....dialects.aten import AtenOp
from .....dialects.prim.operands import constant_argument
from .....ir import types
from .....ir.op import yielded
from .....support.diagnostics import CompileError
from ..core.assumptions import Switch
from ..core.builder import Builder
from ..core.holes import Holes, hole_types
from ..core.interpreter import Interpreter
from ..core.raising import Raised
from ..core.table import Several, handles
from ..core.values import Choice, Memory, Opaque, Runtime, Slot, Value, tensor_facts
from .checks import is_positive, why

_MOST_UNROLLED = 128
"""Copies of a loop body that computes with tensors, counting those of the loops around it."""
_MOST_EVALUATED = 5000
"""The same, for a body without tensors."""
_MOST_SETTLING_ROUNDS = 40
_ENDLESS = 2**62
"""A `while` loop has at least this many trips."""


class Trace(NamedTuple):
    """What one run of a `prim.if` did. `taken` is None if that is decided at run time."""

    branch: Operation
    taken: bool | None
    ops: Sequence[Operation]


class Traces(list[Trace]):
    """Of the current call."""


@dataclass
class Loops:
    """Only its first trip, or a run without trips, writes to what a loop has from the caller or from state.

    With that trip taken out of the loop, it is known which tensor each write reaches.
    """

    peeled: set[Operation]
    """The loops whose first trip is taken out."""
    entering: dict[Operation, set[Memory]] = field(default_factory=dict[Operation, set[Memory]])
    """What outlasts the call, and is not yet written, among the values that each other loop starts from."""
    copies: int = 1
    """How many the enclosing loops are making of the current op."""


@handles(prim.IfOp.name)
def if_(interpreter: Interpreter, b: Builder, traces: Traces, op: prim.IfOp, condition: Value) -> Value:
    if tensor := _made_contiguous(op):
        return b.emit("aten.contiguous", interpreter.values[tensor])
    taken, start = condition if isinstance(condition, bool) else None, len(b.emitter.current)
    try:
        results = b.branch(condition, *(partial(interpreter.run_block, block) for block in op.blocks))
    except Raised as raised:
        if taken is not None and raised.op.parent_op() is op:
            raised.because = why(interpreter.values, op.operands[0], taken)
        raise
    traces.append(Trace(op, taken, b.emitter.current[start:]))
    return Several(results)


def _made_contiguous(op: prim.IfOp) -> SSAValue | None:
    """The `x` of `if not x.is_contiguous(): x = x.contiguous()`, which needs no answer to its question."""
    test, (same, copied) = op.operands[0].owner, op.blocks
    if isinstance(test, AtenOp) and test.name == "aten.__not__":
        test, same, copied = test.operands[0].owner, copied, same
    if not isinstance(test, AtenOp) or test.name != "aten.is_contiguous" or len(op.results) != 1:
        return None
    x, copy = test.operands[0], yielded(copied)[0].owner
    if not isinstance(copy, AtenOp) or copy.name != "aten.contiguous" or copy.next_op is not copied.last_op:
        return None
    alone = same.first_op is same.last_op and copied.first_op is copy
    plain = constant_argument(copy, "memory_format") == 0
    return x if alone and plain and copy.operands[0] is x and yielded(same)[0] is x else None


@handles("aten.__not__")
def not_(b: Builder, flag: Value) -> Value:
    switch = b.assumptions.switch_of(flag)
    if switch and (switch.then, switch.otherwise) == (False, True):
        return switch.condition
    result = b.emit("aten.__not__", flag)
    if isinstance(result, Runtime) and isinstance(flag, Runtime):
        b.assumptions.switches.setdefault(result.ssa, Switch(flag, False, True))
    return result


@handles(prim.LoopOp.name, inspects=2)
def loop(
    interpreter: Interpreter,
    b: Builder,
    loops: Loops,
    op: prim.LoopOp,
    trips: Value,
    going: Value,
    *initial: Value,
) -> Several:
    this = _Loop(interpreter, b, op, trips, going, list(initial))
    this.unroll(loops)
    if isinstance(this.going, Opaque):
        raise this.going.refusal()
    if this.going is False or (isinstance(trips, int) and trips <= this.done):
        return Several(this.carried)
    if op in loops.peeled:
        return Several(b.branch(this.has_trips(), replace(this).peeled, lambda: this.carried))
    lasting = [
        {x for x in value.memories if x.born == 0 and not x.written_by}
        if isinstance(value, Runtime)
        else None
        for value in this.carried
    ]
    results = this.kept()
    for first, last, memories in zip(this.carried, results, lasting):
        if memories and first is not last:
            loops.entering.setdefault(op, set()).update(memories)
    return Several(results)


@dataclass
class _Loop:
    """A loop of which some trips are `done`, with the condition and the values that they have left."""

    interpreter: Interpreter
    b: Builder
    op: prim.LoopOp
    trips: Value
    going: Value
    carried: list[Value]
    done: int = 0

    def _trip(self) -> None:
        self.going, *self.carried = self.interpreter.run_block(self.op.blocks[0], [self.done, *self.carried])
        self.done += 1

    def has_trips(self) -> Value:
        return self.b.emit("aten.__and__.bool", self.going, self.b.emit("aten.gt.int", self.trips, self.done))

    def unroll(self, loops: Loops) -> None:
        """Run the trips that are certain, if they are few."""
        outer = loops.copies
        allowed = (_MOST_UNROLLED if _computes(self.op) else _MOST_EVALUATED) // outer
        if not isinstance(self.trips, int) or allowed < self.trips < _ENDLESS:
            return
        loops.copies *= 1 if self.trips >= _ENDLESS else max(self.trips, 1)
        try:
            while self.going is True and self.done < min(self.trips, allowed):
                self.b.heap.spend(1)
                self._trip()
        finally:
            loops.copies = outer

    def peeled(self) -> list[Value]:
        self._trip()
        return self.carried if self.going is False else self.kept()

    def kept(self) -> list[Value]:
        """Interpret the body until joining what it leaves no longer widens the forms that it starts from."""
        b, heap, emitter = self.b, self.b.heap, self.b.emitter
        holes = Holes(b, emitter, b.assumptions)
        joiner, slots = holes.joiner, list[Slot]()
        forms = joiner.forms_of(self.carried)
        for _ in range(_MOST_SETTLING_ROUNDS):
            block = Block(arg_types=[types.INT, *hole_types(forms)])
            written, frozen = len(heap.written_memories), len(heap.frozen)
            try:
                with heap.region() as writes, emitter.inside(block):
                    trip = heap.runtime(block.args[0], Typed.of_type(types.INT))
                    trip = b.emit("aten.add.int", trip, self.done) if self.done else trip
                    arguments = [trip, *holes.assign(forms, block.args[1:], slots)]
                    going, *results = self.interpreter.run_block(self.op.blocks[0], arguments)
            except Raised as raised:  # The first trip would raise, so there must be none.
                block.drop_all_references()
                b.require(self.has_trips(), False, raised)
                return self.carried
            new_slots = [slot for slot in writes if slot not in slots]
            slots += new_slots
            results += [writes[slot] for slot in slots]
            before = forms + joiner.forms_of(slot.value for slot in new_slots)
            repeats = joiner.repeats
            widened = list(map(joiner.join, before, joiner.forms_of(results)))
            stale = any(
                x.born < joiner.start for x in (*heap.written_memories[written:], *heap.frozen[frozen:])
            )
            if widened == forms and not stale and repeats == joiner.repeats:
                break
            block.drop_all_references()
            forms = widened
        else:
            raise CompileError("the types of the values that this loop carries do not settle")
        with emitter.inside(block):
            emitter.place(prim.YieldOp.make([self._condition(going), *holes.fill(forms, results)]))
        left = b.emit("aten.sub.int", self.trips, self.done) if self.done else self.trips
        operands = [emitter.ssa(left), self._condition(self.going)]
        operands += holes.fill(forms, [*self.carried, *(slot.value for slot in slots)])
        op = emitter.place(prim.LoopOp.make(operands, hole_types(forms), [block]))
        values = holes.assign(forms, op.results, slots)
        if any(isinstance(value, Choice) for value in values) and self.going is True and is_positive(b, left):
            return list(map(_after_a_trip, values, results))
        return values

    def _condition(self, value: Value) -> SSAValue:
        if isinstance(value, Opaque):
            raise value.refusal()
        if not isinstance(value, (bool, Runtime)):
            raise CompileError("the condition of a loop must be a bool")
        return self.b.emitter.ssa(value)


def _computes(op: Operation) -> bool:
    ops = (inner for inner in op.walk() if isinstance(inner, (AtenOp, prim.CustomOp)))
    return any(types.is_tensor(result.type) for inner in ops for result in inner.results)


def _after_a_trip(value: Value, last: Value) -> Value:
    """Of the dtypes and ranks that a carried tensor can have, the one that every trip gives it."""

    def kind(tensor: Value) -> Hashable:
        facts = tensor_facts(tensor)
        return facts and (facts.dtype, facts.shape and len(facts.shape))

    options = value.options if isinstance(value, Choice) and kind(last) else ()
    return next((option for option in options if kind(option) == kind(last)), value)
