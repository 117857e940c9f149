"""Rules that more than one of these runtimes needs."""

import math

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import Replacement
from ...ir.types import dtype_of
from ...support.diagnostics import CompileError
from ..legalizer import Legalizer

SEQUENCES = (
    "ConcatFromSequence SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert "
    "SequenceLength SplitToSequence"
)


def by_comparison(b: Legalizer, op: OnnxOp) -> Replacement:
    """IsNaN or IsInf."""
    dtype = dtype_of(op.operands[0])
    if dtype is None or not dtype.is_float:
        return None
    (x,), signs = b.inputs(op), (op.get("detect_negative", 1), op.get("detect_positive", 1))
    if op.op_type == "IsNaN":
        return [~b.Equal(x, x)]
    if not any(signs):
        return [b.Less(x, x)]
    return [b.Equal(b.Abs(x) if all(signs) else x, math.inf if signs[1] else -math.inf)]


def refuse_loop(b: Legalizer) -> Replacement:
    raise CompileError(
        f"needs a Loop, which {b.kernels.runtime} does not run reliably; "
        "if its length follows from sizes, give those as numbers in --input"
    )
