"""Branches and loops: folded or unrolled if possible, and otherwise kept, with their types settled."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from ....analysis.typed import Typed
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.prim.operands import constant_argument
from ....ir import types
from ....ir.op import yielded
from ....support.diagnostics import CompileError
from .checks import is_positive, require, why
from .forms import Form, Merger
from .machine import Machine, handles
from .peeling import keep_or_peel
from .residual import Results
from .values import Choice, Opaque, Raised, Runtime, Slot, Switch, tensor_facts

_MOST_UNROLLED = 128
"""Copies of a loop body that computes with tensors, counting those of the loops around it."""
_MOST_EVALUATED = 5000
"""The same, for a body without tensors."""
_MOST_SETTLING_ROUNDS = 40


class _Side(NamedTuple):
    block: Block
    values: Sequence[Any]
    writes: dict[Slot, Any]


@handles(prim.IfOp.name)
def if_(m: Machine, op: prim.IfOp, condition: Any) -> Any:
    then, otherwise = op.blocks
    if tensor := _made_contiguous(op):
        return m.emit("aten.contiguous", m.values[tensor])
    sides = partial(m.run_block, then), partial(m.run_block, otherwise)
    try:
        results = m.traced(op, condition, partial(m.branch, condition, *sides))
    except Raised as raised:
        if isinstance(condition, bool) and raised.op.parent_op() is op:
            raised.because = why(m, op.operands[0], condition)
        raise
    return results[0] if len(op.results) == 1 else results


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


class Interpreter(Machine):
    def branch(self, condition: Any, then: Results, otherwise: Results) -> Sequence[Any]:
        if not isinstance(condition, Runtime):
            return then() if condition else otherwise()
        if condition.ssa in self.assumed:
            return then() if self.assumed[condition.ssa] else otherwise()
        switch = self.switches.get(condition.ssa)
        if switch and switch.then != switch.otherwise:
            return self.branch(switch.condition, *((then, otherwise) if switch.then else (otherwise, then)))
        return _keep_branch(self, condition, then, otherwise)


@handles("aten.__not__")
def not_(m: Machine, op: Operation, flag: Any) -> Any:
    switch = m.switches.get(flag.ssa) if isinstance(flag, Runtime) else None
    if switch and (switch.then, switch.otherwise) == (False, True):
        return switch.condition
    result = m.emit(op.name, flag)
    if isinstance(result, Runtime):
        m.switches.setdefault(result.ssa, Switch(flag, False, True))
    return result


def _keep_branch(m: Machine, condition: Runtime, then: Results, otherwise: Results) -> Sequence[Any]:
    """A side that always raises becomes a check that it is not taken."""
    merger = Merger(m, m.now())
    if isinstance(first := _try_side(m, condition, True, then), Raised):
        require(m, condition, False, first)
        return otherwise()
    if isinstance(second := _try_side(m, condition, False, otherwise), Raised):
        require(m, condition, True, second)
        for op in list(first.block.ops):
            op.detach()
            m.add(op)
        for slot, value in first.writes.items():
            m.write(slot, value)
        return first.values
    merger.written = slots = list({**first.writes, **second.writes})
    sides = [_at_end(m, side, slots, condition, side is first) for side in (first, second)]
    # `a and b`, a break and an early return all make flags that only repeat the condition.
    flags = [a is True and b is False for a, b in zip(*sides)]
    sides = [[condition if flag else value for flag, value in zip(flags, side)] for side in sides]
    forms = list(map(merger.join, *map(merger.forms_of, sides)))
    for side, values in zip((first, second), sides):
        with m.inside(side.block):
            m.place(prim.YieldOp.make(_fillings(merger, forms, values)))
    op = m.place(prim.IfOp.make([m.ssa(condition)], _hole_types(merger, forms), [first.block, second.block]))
    for result, *given in zip(op.results, *map(yielded, op.blocks)):
        cases = [prim.constant_of(value) for value in given] if types.is_number(result.type) else [None]
        if None not in cases:
            m.switches[result] = Switch(condition, *cases)
    return _assign(m, merger, forms, op.results, slots)


def _try_side(m: Machine, condition: Runtime, holds: bool, run: Results) -> _Side | Raised:
    block, m.assumed[condition.ssa] = Block(), holds
    try:
        with m.region(block) as region:
            values = [_settled(m, value) for value in run()]
    except Raised as raised:
        block.drop_all_references()
        return raised
    finally:
        del m.assumed[condition.ssa]
    return _Side(block, values, region.writes)


def _at_end(m: Machine, side: _Side, slots: list[Slot], condition: Runtime, holds: bool) -> list[Any]:
    """A side's results, and what the slots hold. After `if self.h is None: self.h = x`, never None."""
    m.assumed[condition.ssa] = holds
    held = [_settled(m, side.writes.get(slot, slot.value)) for slot in slots]
    del m.assumed[condition.ssa]
    return [*side.values, *held]


def _settled(m: Machine, value: Any) -> Any:
    """The option or case that a value is known to have, given the branches around."""
    number = value.tag if isinstance(value, Choice) else value
    switch = m.switches.get(number.ssa) if isinstance(number, Runtime) else None
    if switch is None or isinstance(holds := m.decided(switch.condition), Runtime):
        return value
    case = switch.then if holds else switch.otherwise
    return value.options[case] if isinstance(value, Choice) else case


def _fillings(merger: Merger, forms: Sequence[Form], values: Sequence[Any]) -> list[SSAValue]:
    return [ssa for form, value in zip(forms, values, strict=True) for ssa in merger.fill(form, value)]


def _hole_types(merger: Merger, forms: Sequence[Form]) -> list[Any]:
    return [type for form in forms for type in merger.hole_types(form)]


def _assign(
    m: Machine, merger: Merger, forms: Sequence[Form], fillings: Sequence[SSAValue], slots: list[Slot]
) -> list[Any]:
    """Build a value of each form. The last go into `slots`, and the others are returned."""
    remaining = iter(fillings)
    values = [merger.build(form, remaining) for form in forms]
    count = len(values) - len(slots)
    for slot, value in zip(slots, values[count:]):
        m.write(slot, value)
    return values[:count]


@handles(prim.LoopOp.name, inspects=2)
def loop(m: Machine, op: prim.LoopOp, trips: Any, condition: Any, *initial: Any) -> Any:
    (body,) = op.blocks
    carried, done, outer = list(initial), 0, m.unrolled
    endless = isinstance(trips, int) and trips >= 2**62
    allowed = (_MOST_UNROLLED if _computes(op) else _MOST_EVALUATED) // outer
    if isinstance(trips, int) and (endless or trips <= allowed):
        m.unrolled *= 1 if endless else max(trips, 1)
        try:
            while condition is True and done < min(trips, allowed):
                m.spend(1)
                condition, *carried = m.run_block(body, [done, *carried])
                done += 1
        finally:
            m.unrolled = outer
    if isinstance(condition, Opaque):
        raise condition.refusal()
    if condition is not False and not (isinstance(trips, int) and trips <= done):
        keep = partial(_keep_loop, m, body, trips)
        carried = keep_or_peel(m, op, trips, condition, done, carried, keep)
    return carried[0] if len(op.results) == 1 else carried


def _computes(op: Operation) -> bool:
    ops = (inner for inner in op.walk() if isinstance(inner, (AtenOp, prim.CustomOp)))
    return any(types.is_tensor(result.type) for inner in ops for result in inner.results)


def _keep_loop(
    m: Machine, body: Block, trips: Any, condition: Any, done: int, initial: list[Any]
) -> list[Any]:
    """Interpret the body until the forms of the carried values and the written slots stop changing."""
    merger = Merger(m, m.now())
    slots: list[Slot] = []
    forms = merger.forms_of(initial)
    for _ in range(_MOST_SETTLING_ROUNDS):
        block = Block(arg_types=[types.INT, *_hole_types(merger, forms)])
        writes, frozen = len(m.written_memories), len(m.frozen)
        try:
            with m.region(block) as region:
                trip = m.runtime(block.args[0], Typed.of_type(types.INT))
                trip = m.emit("aten.add.int", trip, done) if done else trip
                going, *results = m.run_block(body, [trip, *_assign(m, merger, forms, block.args[1:], slots)])
        except Raised as raised:  # The first trip would raise, so there must be none.
            block.drop_all_references()
            require(
                m, m.emit("aten.__and__.bool", condition, m.emit("aten.gt.int", trips, done)), False, raised
            )
            return initial
        new_slots = [slot for slot in region.writes if slot not in slots]
        slots += new_slots
        results += [region.writes[slot] for slot in slots]
        before = forms + merger.forms_of([slot.value for slot in new_slots])
        repeats = merger.repeats
        widened = list(map(merger.join, before, merger.forms_of(results)))
        stale = any(each.born < merger.start for each in (*m.written_memories[writes:], *m.frozen[frozen:]))
        if widened == forms and not stale and repeats == merger.repeats:
            break
        block.drop_all_references()
        forms = widened
    else:
        raise CompileError("the types of the values that this loop carries do not settle")
    with m.inside(block):
        m.place(prim.YieldOp.make([_condition(m, going), *_fillings(merger, forms, results)]))
    head = [m.ssa(m.emit("aten.sub.int", trips, done) if done else trips), _condition(m, condition)]
    operands = head + _fillings(merger, forms, [*initial, *(slot.value for slot in slots)])
    op = m.place(prim.LoopOp.make(operands, _hole_types(merger, forms), [block]))
    values = _assign(m, merger, forms, op.results, slots)
    has_choices = any(isinstance(value, Choice) for value in values)
    if has_choices and condition is True and is_positive(m, trips - done if done else trips):
        return list(map(_after_a_trip, values, results))
    return values


def _after_a_trip(value: Any, last: Any) -> Any:
    """Of the dtypes and ranks that a carried tensor can have, the one that every trip gives it."""

    def kind(tensor: Any) -> object:
        facts = tensor_facts(tensor)
        return facts and (facts.dtype, facts.shape and len(facts.shape))

    options = value.options if isinstance(value, Choice) and kind(last) else ()
    return next((option for option in options if kind(option) == kind(last)), value)


def _condition(m: Machine, value: Any) -> SSAValue:
    if isinstance(value, Opaque):
        raise value.refusal()
    if isinstance(value, Choice) or not isinstance(value, (bool, Runtime)):
        raise CompileError("the condition of a loop must be a bool")
    return m.ssa(value)
