"""Dead code elimination."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...analysis.liveness import reaching, with_effects
from ...dialects import onnx
from ...ir.rewriting import drop_results, erase, is_unused, ops_below
from ...ir.traits import is_unknown

_OPTIONAL_RESULTS = frozenset({"onnx.MaxPool", "onnx.LayerNormalization", "onnx.Dropout"})


@dataclass(frozen=True)
class OnnxDce(ModulePass):
    """Remove the onnx ops, results of If, carried values of Loop and optional results that nothing needs.

    `dce` can only remove whole ops. Custom ops stay, since what they do is unknown. A check stays by its
    token, as it must in the file.
    """

    name = "onnx-dce"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        remove_dead_code(op)


def remove_dead_code(module: ModuleOp) -> None:
    ops = ops_below(module)
    if any(op.regions and op.name.startswith("onnx.") for op in ops):
        _remove_by_liveness(ops)
        return
    for op in reversed(ops):  # Without subgraphs, what is dead has no uses by the time it is reached.
        if op.results and is_unused(op) and _is_ours(op):
            erase(op)
        elif op.name in _OPTIONAL_RESULTS and len(op.results) > 1:
            _drop_dead_results(op, {result for result in op.results if result.first_use})


def _is_ours(op: Operation) -> bool:
    return op.name.startswith("onnx.") and not is_unknown(op)


def _remove_by_liveness(ops: Sequence[Operation]) -> None:
    pinned = with_effects(ops, lambda op: not _is_ours(op))
    live = reaching(value for op in pinned for value in (*op.operands, *op.results))
    for op in reversed(ops):
        if op.results and op.parent is not None and live.isdisjoint(op.results) and op not in pinned:
            erase(op)
    # Only now are the dead results without uses.
    for op in reversed(ops):
        if len(op.results) > 1 and op.parent is not None and not live.issuperset(op.results):
            _drop_dead_results(op, live)


def _drop_dead_results(op: Operation, live: set[SSAValue]) -> None:
    dead = [result.index for result in op.results if result not in live]
    only_the_first_lives = dead == list(range(1, len(op.results)))
    if isinstance(op, (onnx.IfOp, onnx.LoopOp)) or (op.name in _OPTIONAL_RESULTS and only_the_first_lives):
        drop_results(op, dead)
