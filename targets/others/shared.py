"""Rules that more than one of these runtimes needs."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import Replacement, data_of, remake
from ...ir.types import dtype_of
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import GUARDED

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


def wrapped_first(b: Legalizer, op: OnnxOp) -> Replacement:
    """A Cast to a narrow integer type, of values that are brought into its range."""
    source, narrow = dtype_of(op.operands[0]), dtype_of(op.result)
    if not (source and source.is_integer and narrow and narrow.is_integer) or GUARDED in op.attributes:
        return None
    if narrow.itemsize > 2 or np.can_cast(source.numpy, narrow.numpy):
        return None
    period, (x,) = 2 ** (8 * narrow.itemsize), b.inputs(op)
    x = (b.cast(x, DType.I32) if source.itemsize < 4 else x) % period
    wrapped = x if narrow in (DType.U8, DType.U16) else b.Where(x < period // 2, x, x - period)
    return remake(b, op, [wrapped], None, None, **{GUARDED: True})


def keeping_nan(b: Legalizer, op: OnnxOp) -> Replacement:
    """A Max or a Min of floats."""
    dtype = dtype_of(op.result)
    if dtype is None or not dtype.is_float or len(set(op.operands)) == 1:
        return None
    best, *others = sorted(b.inputs(op), key=lambda x: _is_free_of_nan(x.ssa))
    for x in others:
        wins = x > best if op.op_type == "Max" else x < best
        best = b.Where(wins if _is_free_of_nan(x.ssa) else wins | ~b.Equal(x, x), x, best)
    return [best]


def _is_free_of_nan(x: SSAValue) -> bool:
    data = data_of(x)
    return data is not None and data.numel == 1 and not math.isnan(data.read().item())


def refuse_loop(b: Legalizer) -> Replacement:
    raise CompileError(
        f"needs a Loop, which {b.kernels.runtime} does not run reliably; "
        "if its length follows from sizes, give those as numbers in --input"
    )
