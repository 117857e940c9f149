"""What handlers write the new program with: ops on any values, branches and checks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

from xdsl.ir import Block

from .....dialects import prim
from .....ir import types
from .....ir.op import yielded
from .....ir.scopes import stamp
from .....support.diagnostics import BlockerKind, CompileError
from .assumptions import Assumptions, Switch
from .compounds import flattened, items_of, swapped
from .emitter import TypedEmitter
from .heap import Heap
from .holes import Holes, hole_types
from .raising import Raised, Unreachable
from .values import Choice, Columns, Object, Opaque, Runtime, Slot, Undecided, Value, expect, tensor_facts

Path: TypeAlias = Callable[[], Sequence[Value]]
"""One side of a branch. It emits its ops and gives its results."""
Case: TypeAlias = Callable[[Value], Sequence[Value]]
"""The same, for one of the values that something can have."""


class _Side(NamedTuple):
    block: Block
    values: Sequence[Value]
    writes: dict[Slot, Value]


def _is_of_ranks(choice: Choice) -> bool:
    facts = [tensor_facts(option) for option in choice.options]
    return None not in facts and len({each.dtype for each in facts if each}) == 1


class Builder:
    def __init__(self, heap: Heap, emitter: TypedEmitter, assumptions: Assumptions) -> None:
        self.heap, self.emitter, self.assumptions = heap, emitter, assumptions

    def emit(self, name: str, *operands: Value) -> Value:
        """The one result of an aten op."""
        return self.emit_several(name, operands, 1)[0]

    def tensor(self, name: str, *operands: Value) -> Runtime:
        return expect(self.emit(name, *operands), Runtime)

    def emit_several(self, name: str, operands: Sequence[Value], count: int) -> Sequence[Value]:
        """An aten op or a custom `ns::op`: folded, emitted, or emitted once for each case of an operand."""
        arguments = list(map(flattened, operands))

        def again(old: Value, new: Value) -> Sequence[Value]:
            return self.emit_several(name, swapped(arguments, old, new), count)

        unknown: list[Runtime] = []
        for item in items_of(arguments):
            if isinstance(item, Runtime):
                unknown.append(item)
            elif isinstance(item, Undecided):
                return self.on_undecided(item, count, partial(again, item))
            elif isinstance(item, (Object, dict, Columns)):
                raise CompileError("takes an object, a dict or a nested list, which ONNX cannot hold")
        failures, switches = self.emitter.failures, self.assumptions.switches
        before = len(failures)
        found = self.emitter.infer(name, arguments, count)
        has_failed = len(failures) > before
        # Case by case, arithmetic on switches folds, and a lowering gets the constant that it may need.
        switched = [item for item in unknown if item.ssa in switches] if switches else []
        if switched and (has_failed or switched == unknown):
            del failures[before:]
            return self._each_case(switches[switched[0].ssa], partial(again, switched[0]))
        for flag in unknown if has_failed else ():
            if flag.typed and flag.typed.type == types.BOOL:
                del failures[before:]
                return self.branch(flag, partial(again, flag, True), partial(again, flag, False))
        return self.emitter.emit(name, arguments, found)

    def on_undecided(self, value: Undecided, count: int, run: Case) -> Sequence[Value]:
        """The `count` results of an op that needs a choice, an opaque value or an unset one."""
        if isinstance(value, Choice):
            run = partial(self._unless_invalid, run) if _is_of_ranks(value) else run
            # A tag that is a switch was set by this branch alone.
            return [
                replace(x, origin=value.origin)
                if isinstance(x, Choice) and self.assumptions.switch_of(x)
                else x
                for x in self.each_option(value, run)
            ]
        if isinstance(value, Opaque):
            return [Opaque(value.reason, value.text)] * count
        raise Unreachable(self.emitter.op)

    def _unless_invalid(self, run: Case, option: Value) -> Sequence[Value]:
        """Where PyTorch rejects a rank, as `cat` does 0, the path ends."""
        failures = self.emitter.failures
        before, results = len(failures), run(option)
        if invalid := [each for each in failures[before:] if each.kind is BlockerKind.INVALID]:
            del failures[before:]
            raise Raised(self.emitter.op, invalid[0].message)
        return results

    def each_option(self, choice: Choice, run: Case, first: int = 0) -> Sequence[Value]:
        if switch := self.assumptions.switch_of(choice):
            return self._each_case(switch, lambda tag: run(choice.options[expect(tag, int)]))
        if first == len(choice.options) - 1:
            return run(choice.options[first])
        return self.branch(
            self.emit("aten.eq.int", choice.tag, first),
            lambda: run(choice.options[first]),
            lambda: self.each_option(choice, run, first + 1),
        )

    def _each_case(self, switch: Switch, run: Case) -> Sequence[Value]:
        """Branch on the condition behind a switch, so that all that it has decided stays in step."""
        condition = self.assumptions.decided(switch.condition)
        return self.branch(condition, lambda: run(switch.then), lambda: run(switch.otherwise))

    def require(self, flag: Value, wanted: bool, otherwise: Raised) -> None:
        """Go on only if `flag` is `wanted`."""
        known = self.assumptions.conditions.get(flag.ssa) if isinstance(flag, Runtime) else flag
        if known is not None and known != wanted:
            raise otherwise
        if known is None and not isinstance(otherwise, Unreachable):
            holds = flag if wanted else self.emit("aten.__not__", flag)
            check = prim.CheckOp.make([self.emitter.ssa(holds)], message=otherwise.message)
            stamp(check, otherwise.op)
            self.emitter.place(check)

    def select(self, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """A branch with one result."""
        return self.branch(condition, lambda: [then()], lambda: [otherwise()])[0]

    def branch(self, condition: Value, then: Path, otherwise: Path) -> Sequence[Value]:
        """Take one side if the condition is known here. Otherwise take both, and join what they leave."""
        if not isinstance(condition, Runtime):
            return then() if condition else otherwise()
        if (holds := self.assumptions.conditions.get(condition.ssa)) is not None:
            return then() if holds else otherwise()
        switch = self.assumptions.switch_of(condition)
        if switch and switch.then != switch.otherwise:
            return self.branch(switch.condition, *((then, otherwise) if switch.then else (otherwise, then)))
        holes = Holes(self, self.emitter, self.assumptions)
        # A side that always raises becomes a check that it is not taken.
        if isinstance(first := self._try_side(condition, True, then), Raised):
            self.require(condition, False, first)
            return otherwise()
        if isinstance(second := self._try_side(condition, False, otherwise), Raised):
            self.require(condition, True, second)
            return self._inlined(first)
        return self._joined(holes, condition, first, second)

    def _try_side(self, condition: Runtime, holds: bool, run: Path) -> _Side | Raised:
        block, known = Block(), self.assumptions
        try:
            with known.supposing(condition, holds), self.heap.region() as writes, self.emitter.inside(block):
                return _Side(block, [known.settled(value) for value in run()], writes)
        except Raised as raised:
            block.drop_all_references()
            return raised

    def _inlined(self, side: _Side) -> Sequence[Value]:
        for op in list(side.block.ops):
            op.detach()
            self.emitter.add(op)
        for slot, value in side.writes.items():
            self.heap.write(slot, value)
        return side.values

    def _joined(self, holes: Holes, condition: Runtime, first: _Side, second: _Side) -> list[Value]:
        emitter, joiner = self.emitter, holes.joiner
        joiner.written = slots = list(first.writes | second.writes)
        ends = [self._at_end(side, slots, condition, side is first) for side in (first, second)]
        # `a and b`, a break and an early return all make flags that only repeat the condition.
        flags = [a is True and b is False for a, b in zip(*ends)]
        ends = [[condition if flag else value for flag, value in zip(flags, end)] for end in ends]
        forms = list(map(joiner.join, *map(joiner.forms_of, ends)))
        for side, values in zip((first, second), ends):
            with emitter.inside(side.block):
                emitter.place(prim.YieldOp.make(holes.fill(forms, values)))
        op = emitter.place(
            prim.IfOp.make([emitter.ssa(condition)], hole_types(forms), [first.block, second.block])
        )
        for result, *given in zip(op.results, *map(yielded, op.blocks)):
            cases = [prim.constant_of(value) for value in given] if types.is_number(result.type) else [None]
            if None not in cases:
                self.assumptions.switches[result] = Switch(condition, *cases)
        return holes.assign(forms, op.results, slots)

    def _at_end(self, side: _Side, slots: list[Slot], condition: Runtime, holds: bool) -> list[Value]:
        """A side's results, and what the slots hold. After `if self.h is None: self.h = x`, never None."""
        with self.assumptions.supposing(condition, holds):
            return [*side.values, *(self.assumptions.settled(side.writes.get(x, x.value)) for x in slots)]
