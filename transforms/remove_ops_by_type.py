from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ..dialects import program
from .rewriting import Emitter, rewrite


@dataclass(frozen=True)
class RemoveOpsByType(ModulePass):
    """Remove the ops that the module names, and connect their readers to their input."""

    name = "remove-ops-by-type"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if names := program.names(op, program.REMOVE_OPS):
            rewrite(op, Emitter(), dict.fromkeys(names, _bypass))


def _bypass(_: Emitter, op: Operation) -> Sequence[SSAValue] | None:
    same_type = len(op.results) == 1 and op.operands and op.operands[0].type == op.results[0].type
    return op.operands[:1] if same_type else None
