"""Other ops for the element types that have no kernel, where widening would be inexact or wasteful."""

import numpy as np

from ...dialects.dtypes import DType, Kind
from ...dialects.onnx import OnnxOp
from ..matching import Replacement, Rules, dtype_of
from .legalizer import Legalizer

SUBSTITUTES = Rules()

_LOGICAL = {"Add": "Or", "Max": "Or", "Mul": "And", "Min": "And", "Sub": "Xor"} | {
    f"Bitwise{name}": name for name in ("And", "Or", "Xor", "Not")
}


@SUBSTITUTES(" ".join(_LOGICAL))
def logical(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.BOOL:
        return None
    total, *others = b.inputs(op)
    for other in others:
        total = b.one(_LOGICAL[op.op_type], total, other)
    return [~total if op.op_type == "BitwiseNot" else total]


@SUBSTITUTES("Where")
def where_of_bools(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.BOOL:
        return None
    condition, x, y = b.inputs(op)
    return [(condition & x) | (~condition & y)]


@SUBSTITUTES("Floor Ceil Round")
def round_integers(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    return op.operands if dtype and dtype.kind < Kind.FLOAT else None


@SUBSTITUTES("IsNaN IsInf")
def integers_are_finite(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.operands[0])
    return [b.full_like(b.inputs(op)[0], False, DType.BOOL)] if dtype and dtype.kind < Kind.FLOAT else None


@SUBSTITUTES("NonZero")
def non_zero(b: Legalizer, op: OnnxOp) -> Replacement:
    return None if b.runs(op) else [b.NonZero(b.cast(b.inputs(op)[0], DType.BOOL))]


@SUBSTITUTES("Relu")
def relu(b: Legalizer, op: OnnxOp) -> Replacement:
    return None if b.runs(op) else [b.Max(b.inputs(op)[0], 0)]


@SUBSTITUTES("Gemm")
def gemm_of_integers(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    if dtype is None or dtype.is_float:
        return None
    x, y, *bias = b.inputs(op)
    x, y = (b.Transpose(m) if op.get(flag) else m for m, flag in ((x, "transA"), (y, "transB")))
    product = b.MatMul(x, y) * op.get("alpha", 1)
    return [product + bias[0] * op.get("beta", 1) if bias else product]


@SUBSTITUTES("ConstantOfShape")
def fill_of_bf16(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.BF16:
        return None
    return [b.Expand(b.constant(np.reshape(op.get("value").data.read(), ())), b.inputs(op)[0])]
