"""The reverse sweep: from the gradients of what some ops give to the gradients of what they read.

The ops themselves stay as they are. One without a rule is decomposed a second time beside its gradient, and
`onnx-cse` later merges what the two have in common.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import types
from ...ir.scopes import blaming_op
from ...support.diagnostics import CompileError, InternalError
from ..building.value import AtenValue
from ..decompositions.table import find_decomposition
from . import running
from .activity import followed_operands, spread
from .builder import GradientBuilder, is_gap
from .pieces import fitted_to
from .table import Derivative, find_derivative

Adjoint: TypeAlias = "AtenValue | list[AtenValue | None]"
"""The gradient of a tensor, or those of the items of a list."""

_DEEPEST = 32


class Sweep:
    def __init__(self, b: GradientBuilder, varied: set[SSAValue]) -> None:
        self.b, self.varied = b, varied
        self.gradients: dict[SSAValue, Adjoint] = {}
        self._depth = 0

    def add(self, value: SSAValue, gradient: "Adjoint | None") -> None:
        """One more term of a value's gradient."""
        if gradient is None or value not in self.varied:
            return
        if isinstance(gradient, list) and isinstance(value.owner, prim.ListOp):
            for item, each in zip(value.owner.operands, gradient, strict=True):
                self.add(item, each)
        else:
            self.gradients[value] = _plus(self.gradients.get(value), gradient)

    def back_through(self, ops: Sequence[Operation]) -> None:
        op = None
        with blaming_op(lambda: op):
            for op in reversed(ops):
                if any(result in self.gradients for result in op.results):
                    with self.b.on_behalf_of(op):
                        self._step(op)

    def _step(self, op: Operation) -> None:
        incoming = [self.gradients.get(result) for result in op.results]
        if isinstance(op, prim.UnpackOp):
            self.add(op.operands[0], cast("list[AtenValue | None]", incoming))
        elif is_gap(op):
            self._give_up(op, op.get("culprit"), op.get("reason"), incoming)  # pyright: ignore
        elif op.regions or not self.varied.isdisjoint(followed_operands(op)):
            try:
                self._differentiate(op, incoming)
            except CompileError as error:
                reason = "; ".join(each.message for each in error.blockers)
                self._give_up(op, prim.operator_name(op), reason, incoming)

    def _differentiate(self, op: Operation, incoming: Sequence["Adjoint | None"]) -> None:
        name = prim.operator_name(op)
        rule = find_derivative(name)
        if rule is not None and self._follow_rule(op, rule, incoming):
            return
        if find_decomposition(name) is None:
            raise CompileError("has no derivative" + " for these operands" * (rule is not None))
        if self._depth == _DEEPEST:
            raise InternalError(f"the decomposition of {name} calls itself without end")
        start = self.b.position()
        results = self.b.replacements(op) or ()
        spread(parts := self.b.since(start), self.varied)
        for result, gradient in zip(results, incoming):
            self.add(result, gradient)
        self._depth += 1
        self.back_through(parts)
        self._depth -= 1

    def _follow_rule(self, op: Operation, rule: Derivative, incoming: Sequence["Adjoint | None"]) -> bool:
        operands, followed = running.tensor_arguments(op), followed_operands(op)
        if any(x in self.varied and x not in operands for x in followed):
            raise CompileError("has no derivative for a tensor that stands for a number")
        wanted = [x in self.varied and x in followed for x in operands]
        results = [self._result(each) for each in op.results]
        grad, result = (x[0] if len(op.results) == 1 else tuple(x) for x in (incoming, results))
        if (gradients := running.run(self.b, rule, op, grad, result, wanted)) is NotImplemented:
            return False
        for operand, gradient in zip(operands, gradients):
            if operand is not None and gradient is not None:
                self._add_fitted(operand, gradient, rule.broadcasts and _may_broadcast(op, operand))
        return True

    def _add_fitted(self, operand: SSAValue, gradient: Any, may_broadcast: bool) -> None:
        if gradient is None or operand not in self.varied:
            return
        if isinstance(operand.owner, prim.ListOp):
            for item, each in zip(operand.owner.operands, gradient, strict=True):
                self._add_fitted(item, each() if callable(each) else each, may_broadcast)
        else:
            self.add(operand, fitted_to(self.b, gradient, self.b.wrap(operand), may_broadcast))

    def _result(self, value: SSAValue) -> object:
        """A list of known length comes as its items."""
        users = (use.operation for use in value.uses) if isinstance(value.type, types.ListType) else ()
        unpack = next((op for op in users if isinstance(op, prim.UnpackOp)), None)
        return self.b.wrap(value) if unpack is None else [*map(self.b.wrap, unpack.results)]

    def _give_up(self, op: Operation, name: str, reason: str, incoming: Sequence["Adjoint | None"]) -> None:
        """The sweep goes on, to find the other ops that block this gradient."""
        read = (
            x for each in op.walk() for operand in followed_operands(each) for x in prim.items_of(operand)
        )
        operands = [x for x in dict.fromkeys(read) if x in self.varied and not op.is_ancestor(x.owner)]
        arrived = [
            x.ssa for each in incoming for x in (each if isinstance(each, list) else [each]) if x is not None
        ]
        gaps = self.b.gap(name, reason, [*arrived, *operands], [x.type for x in operands])
        for operand, gap in zip(operands, gaps):
            self.add(operand, self.b.wrap(gap))


def _plus(old: Any, new: Any) -> Any:
    if old is None or new is None:
        return new if old is None else old
    if isinstance(old, list):
        return [*map(_plus, cast("list[Any]", old), new)]
    return old + new


def _may_broadcast(op: Operation, operand: SSAValue) -> bool:
    """Whether anything could stretch a size of 1 in that operand."""
    if isinstance(op, AtenOp) and "size" in op.schema.positions:
        return True
    tensors = (x for each in op.operands for x in prim.items_of(each) if running.holds_tensors(x))
    return any(x is not operand and not all(n == 1 for n in _shape(x)) for x in tensors)


def _shape(value: SSAValue) -> Sequence[object]:
    shape = types.shape_of(value)
    return (None,) if shape is None else shape
