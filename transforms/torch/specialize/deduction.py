"""What the branches around an op say about a condition that none of them tests directly.

In the `else` of `if self.h is None or self.h.size(0) < n`, `h` is a tensor: were it None, the test would
have held. Such a contradiction shows by folding the test again, with a value supposed for the condition.
"""

from collections.abc import Mapping

from xdsl.ir import OpResult, SSAValue

from ....analysis.typed import Typed
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import types
from ....ir.op import yielded
from ....support.diagnostics import CompileError
from ...conversion.aten_to_onnx.aten_types import TypeInference

_DEEPEST = 24
"""How many ops back a test is followed."""


def deduced(inference: TypeInference, assumed: Mapping[SSAValue | None, bool], flag: SSAValue) -> bool | None:
    """The value that `flag` must have if the conditions in `assumed` are as it says. None if that is open."""
    if flag in assumed:
        return assumed[flag]
    for supposed in (True, False):
        folder = _Folder(inference, {flag: supposed})
        if any(test and folder.value(test) is (not holds) for test, holds in assumed.items()):
            return not supposed
    return None


class _Folder:
    """A value is a number, a list of numbers and of the types of unknown ones, or None if it is unknown."""

    def __init__(self, inference: TypeInference, known: dict[SSAValue, object]) -> None:
        self.inference, self.known = inference, known

    def value(self, ssa: SSAValue, depth: int = 0) -> object:
        if ssa not in self.known:
            if not isinstance(ssa, OpResult) or depth > _DEEPEST or not _holds_numbers(ssa):
                return None
            self.known[ssa] = self._folded(ssa, depth + 1)
        return self.known[ssa]

    def _folded(self, result: OpResult, depth: int) -> object:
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
        arguments = [Typed.of_type(x.type) if each is None else each for x, each in zip(op.operands, found)]
        if None in arguments or not all(map(_holds_numbers, op.operands)):
            return None
        if isinstance(op, prim.ListOp):
            return arguments
        try:
            (number,) = self.inference.results(op.name, arguments, 1, ())
        except CompileError:
            return None
        return number if isinstance(number, (int, float)) else None


def _holds_numbers(value: SSAValue) -> bool:
    return types.is_number(value.type) or value.type == types.ListType(types.INT)
