"""What the branches around an op say about a condition, also one that none of them tests directly.

In the `else` of `if self.h is None or self.h.size(0) < n`, `h` is a tensor: were it None, the test would
have held. Such a contradiction shows by folding the test again, with a value supposed for the condition.
"""

from collections.abc import Generator
from contextlib import contextmanager
from typing import NamedTuple

from xdsl.ir import OpResult, SSAValue

from .....analysis.typed import Constant, Described, Inference, Typed
from .....dialects import prim
from .....dialects.aten import AtenOp
from .....ir import types
from .....ir.op import yielded
from .....ir.sizes import Dim
from .....support.diagnostics import CompileError
from .values import Choice, Runtime, Value, expect

_DEEPEST = 24
"""How many ops back a test is followed."""


class Switch(NamedTuple):
    """What is known of a run-time number that is one of two constants."""

    condition: Runtime
    then: Constant
    otherwise: Constant


class Assumptions:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self.switches: dict[SSAValue | None, Switch] = {}
        self.conditions: dict[SSAValue | None, bool] = {}
        """Of the branches around the current op."""
        self.sizes_of_one: dict[Dim, Value] = {}
        """The condition that a size is 1, where one was made outside all branches and loops."""

    @contextmanager
    def supposing(self, condition: Runtime, holds: bool) -> Generator[None]:
        self.conditions[condition.ssa] = holds
        try:
            yield
        finally:
            del self.conditions[condition.ssa]

    def switch_of(self, value: Value) -> Switch | None:
        """That of a number, or of the tag of a choice."""
        number = value.tag if isinstance(value, Choice) else value
        return self.switches.get(number.ssa) if isinstance(number, Runtime) else None

    def decided(self, condition: Runtime) -> Runtime | bool:
        """Its value, if the branches around leave it only one."""
        if (flag := condition.ssa) in self.conditions:
            return self.conditions[flag]
        for supposed in (True, False):
            folder = _Folder(self._inference, {flag: supposed})
            if any(test and folder.value(test) is (not holds) for test, holds in self.conditions.items()):
                return not supposed
        return condition

    def settled(self, value: Value) -> Value:
        """The option or case that a value is known to have here, and else the value."""
        switch = self.switch_of(value)
        if switch is None or isinstance(holds := self.decided(switch.condition), Runtime):
            return value
        case = switch.then if holds else switch.otherwise
        return value.options[expect(case, int)] if isinstance(value, Choice) else case


class _Folder:
    """A value is a number, a list of numbers and of the types of unknown ones, or None if it is unknown."""

    def __init__(self, inference: Inference, known: dict[SSAValue | None, Described]) -> None:
        self.inference, self.known = inference, known

    def value(self, ssa: SSAValue, depth: int = 0) -> Described:
        if ssa not in self.known:
            if not isinstance(ssa, OpResult) or depth > _DEEPEST or not _holds_numbers(ssa):
                return None
            self.known[ssa] = self._folded(ssa, depth + 1)
        return self.known[ssa]

    def _folded(self, result: OpResult, depth: int) -> Described:
        op = result.op
        if isinstance(op, prim.ConstantOp):
            return list(op.value) if op.value.__class__ is tuple else op.value
        if isinstance(op, prim.IfOp):
            taken, sides = self.value(op.operands[0], depth), [yielded(x)[result.index] for x in op.blocks]
            if taken is not None:
                return self.value(sides[0 if taken else 1], depth)
            then, otherwise = (self.value(side, depth) for side in sides)
            return then if isinstance(then, bool) and then is otherwise else None
        if not isinstance(op, (AtenOp, prim.ListOp)) or len(op.results) != 1:
            return None
        found = [self.value(operand, depth) for operand in op.operands]
        arguments: list[Described] = [
            Typed.of_type(x.type) if each is None else each for x, each in zip(op.operands, found)
        ]
        if None in arguments or not all(map(_holds_numbers, op.operands)):
            return None
        if isinstance(op, prim.ListOp):
            return arguments
        try:
            (number,) = self.inference.results(op.name, arguments, 1)
        except CompileError:
            return None
        return number if isinstance(number, (int, float)) else None


def _holds_numbers(value: SSAValue) -> bool:
    return types.is_number(value.type) or value.type == types.ListType(types.INT)
