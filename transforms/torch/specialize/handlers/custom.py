"""Custom operators. The file has no schema for them, so what they write and give is not known."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from .....dialects import prim
from .....dialects.aten import AtenOp
from .....ir import types
from .....ir.traits import is_temporary
from .....support.diagnostics import CompileError
from ....conversion.aten_to_onnx.lowering_table import find_lowering
from ..core.builder import Builder
from ..core.raising import Raised
from ..core.table import Several, handles
from ..core.values import Value, tensor_facts
from .squeezing import Ranks

_BLANKS = ("aten.empty", "aten.empty_like", "aten.new_empty")
_MAY_WRITE = (
    "seems to write to an argument, which an ONNX node cannot do; make it return a new tensor, "
    "or export the model and call run_decompositions(), which records what it writes, "
    "or drop it with --remove-ops if it only observes"
)


@handles(prim.CustomOp.name)
def custom(b: Builder, ranks: Ranks, op: prim.CustomOp, *operands: Value) -> Several:
    name = op.get("operator")
    is_kept = b.emitter.keeps(name) and find_lowering(name) is None
    if not b.emitter.removes(name) and (is_kept or find_lowering(name)) and _may_write(op):
        raise CompileError(f"{name} {_MAY_WRITE}")
    results = b.emit_several(name, operands, len(op.results))
    if b.emitter.removes(name) and (renews := op.get(op.RENEWS)):  # What it would have written stays.
        results = [*results[:-renews], *operands[-renews:]]
    first = next(filter(None, map(tensor_facts, operands)), None)
    if is_kept and first and first.shape is not None:
        results = [_with_usual_rank(b, ranks, op, x, len(first.shape)) for x in results]
    return Several(results)


def _may_write(op: prim.CustomOp) -> bool:
    """By its name, since it is called though nothing reads a result, or since it is handed a blank tensor."""
    if op.RENEWS in op.attributes:
        return False
    shared = [tensor for tensor in _tensors(op.operands) if not is_temporary(tensor)]
    is_idle = all(result.first_use is None for result in op.results)
    is_named_so = op.get("operator").partition(".")[0].endswith("_")
    return any(is_idle or is_named_so or _is_blank(tensor) for tensor in shared)


def _is_blank(tensor: SSAValue) -> bool:
    maker = tensor.owner
    return isinstance(maker, AtenOp) and maker.schema.base_name in _BLANKS


def _tensors(values: Sequence[SSAValue]) -> list[SSAValue]:
    holders = (types.ListType, types.OptionalType)
    return [
        x
        for x in values
        if types.is_tensor(x.type) or (isinstance(x.type, holders) and "tensor" in str(x.type))
    ]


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
