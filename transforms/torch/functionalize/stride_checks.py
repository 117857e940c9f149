"""Checks for strides that may not be PyTorch's: along an axis of size 1, or of an empty tensor.

Mostly that makes no odds, since such a stride only goes into an `as_strided` that never steps by it.
"""

from collections.abc import Callable
from typing import cast

from xdsl.ir import Operation, SSAValue, Use

from ....analysis.liveness import reaching
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import types
from ....ir.scopes import blocker_at, stamp
from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenSize
from .measuring import Condition, any_of

_CONDITION = "a tensor with elements, and more than one along an axis whose stride is used"
_MESSAGE = "the strides of an empty tensor, or along an axis of size 1, depend on how it was made"


class StrideChecks:
    def __init__(self, b: TorchBuilder, is_doubtful: Callable[[SSAValue], bool]) -> None:
        self.b, self._is_doubtful = b, is_doubtful

    def guard_uses(self, question: Operation, is_right: Condition) -> None:
        """Have a run fail where a wrong answer to the question would show."""
        pending: list[tuple[SSAValue, tuple[SSAValue, ...]]] = [(question.results[0], ())]
        seen = set(pending)
        while pending and is_right is not True:
            value, factors = pending.pop()
            for use in list(value.uses):
                op = use.operation
                if not _is_arithmetic(op):
                    self._guard(question, is_right, use, factors)
                elif (further := (op.results[0], factors or self._factor(use))) not in seen:
                    seen.add(further)
                    pending.append(further)

    def require(self, origin: Operation, place: Operation, ways: list[Condition]) -> None:
        """Check before `place` that one of the `ways` holds."""
        if (holds := any_of(ways)) is False:
            raise CompileError(blocker_at(origin, f"needs {_CONDITION}: {_MESSAGE}"))
        if holds is not True:
            self.b.add(prim.CheckOp.make([holds.ssa], message=_MESSAGE))  # `simplify-checks` spells it.
        for new in self.b.so_far():
            stamp(new, origin)
        self.b.insert_before(place)

    def gives_nothing(self, as_strided: Operation) -> list[Condition]:
        return [self.b.aten.eq(size, 0) for size in dict.fromkeys(self._sizes(as_strided))]

    def _sizes(self, as_strided: Operation) -> list[AtenSize]:
        operand = as_strided.operand("size") if isinstance(as_strided, AtenOp) else None
        sizes = operand and self.b.wrap(operand)
        return cast("list[AtenSize]", sizes) if isinstance(sizes, list) else []

    def _factor(self, use: Use) -> tuple[SSAValue, ...]:
        """What the value is multiplied by, if that is right itself. If it is 0, so is the product."""
        if use.operation.name != "aten.mul.int":
            return ()
        other = use.operation.operands[1 - use.index]
        return () if any(map(self._is_doubtful, reaching([other]))) else (other,)

    def _guard(
        self, question: Operation, is_right: Condition, use: Use, factors: tuple[SSAValue, ...]
    ) -> None:
        is_listed = isinstance(use.operation, prim.ListOp)
        for reader in list(use.operation.results[0].uses) if is_listed else [use]:
            op, ways = reader.operation, [is_right, *(self.b.aten.eq(self.b.wrap(x), 0) for x in factors)]
            if isinstance(op, AtenOp) and op.name.startswith("aten.as_strided"):
                role = op.schema.arguments[reader.index].name
                ways += self.gives_nothing(op) if role != "size" else []
                ways += [size <= 1 for size in self._sizes(op)[use.index :][:1] if role == "stride"]
            self.require(question, op, ways)


def _is_arithmetic(op: Operation) -> bool:
    is_on_numbers = all(types.is_number(each.type) for each in (*op.operands, *op.results))
    return isinstance(op, AtenOp) and len(op.results) == 1 and is_on_numbers
