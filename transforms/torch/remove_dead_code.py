from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from ...analysis.liveness import reaching, read_by, with_effects
from ...dialects import prim
from ...ir import program
from ...ir.op import yielded
from ...ir.rewriting import drop_results, erase, ops_below


@dataclass(frozen=True)
class RemoveDeadCode(ModulePass):
    """Remove the ops that no result, write or check needs.

    Unlike `dce`, it also removes single results of a `prim.if`, and values that a `prim.loop` only carries.
    """

    name = "remove-dead-code"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in program.functions(op):
            remove_dead_code(function)


def remove_dead_code(function: FuncOp) -> None:
    ops = ops_below(function)
    needed = with_effects(ops)
    live = reaching([*yielded(function.body.block), *read_by(needed)])
    for op in ops:
        if (op.results or op.regions) and op not in needed and live.isdisjoint(op.results):
            erase(op)
        elif isinstance(op, (prim.IfOp, prim.LoopOp)) and not live.issuperset(op.results):
            drop_results(op, [result.index for result in op.results if result not in live])
