"""Custom operators. The file has no schema for them, so what they write and give is not known."""

from .....analysis.custom_ops import SEEMS_TO_WRITE, seems_to_write
from .....dialects import prim
from .....support.diagnostics import CompileError
from ....conversion.aten_to_onnx.lowering_table import find_lowering
from ..core.builder import Builder
from ..core.raising import Raised
from ..core.table import Several, handles
from ..core.values import Value, tensor_facts
from .squeezing import Ranks


@handles(prim.CustomOp.name)
def custom(b: Builder, ranks: Ranks, op: prim.CustomOp, *operands: Value) -> Several:
    name = op.get("operator")
    is_kept = b.emitter.keeps(name) and find_lowering(name) is None
    if not b.emitter.removes(name) and (is_kept or find_lowering(name)) and seems_to_write(op):
        raise CompileError(f"{name} {SEEMS_TO_WRITE}")
    results = b.emit_several(name, operands, len(op.results))
    if b.emitter.removes(name) and (renews := op.get(op.RENEWS)):  # What it would have written stays.
        results = [*results[:-renews], *operands[-renews:]]
    first = next(filter(None, map(tensor_facts, operands)), None)
    if is_kept and first and first.shape is not None:
        results = [_with_usual_rank(b, ranks, op, x, len(first.shape)) for x in results]
    return Several(results)


def _with_usual_rank(b: Builder, ranks: Ranks, op: prim.CustomOp, result: Value, rank: int) -> Value:
    """If later ops need a rank, it is that of the first tensor, and a check makes sure."""
    facts = tensor_facts(result)
    if facts is None or facts.shape is not None:
        return result
    ranks.are_open = True
    if not ranks.are_assumed:
        return result
    message = (
        f"{op.get('operator')} is taken to give the rank of its first tensor; a .pt2 records the real one"
    )
    b.require(b.emit("aten.eq.int", b.emit("aten.dim", result), rank), True, Raised(op, message))
    sizes = b.emit("aten.size", result)
    return b.emit("aten.reshape", result, [b.emit("aten.__getitem__.t", sizes, i) for i in range(rank)])
