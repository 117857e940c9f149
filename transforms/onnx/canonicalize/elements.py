"""Casts, and arithmetic that changes nothing."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import Replacement, Rules, data_of, fits_into, producer, remake
from ....ir import sizes
from ....ir.tensors import Dense
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType

ELEMENTS = Rules()

_PRODUCTS = ("onnx.MatMul", "onnx.Gemm", "onnx.Conv")
_NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1, "Pow": 1, "And": True, "Or": False, "Xor": False}
_SYMMETRIC = ("Add", "Mul", "And", "Or", "Xor")


def _holds(wide: DType, narrow: DType) -> bool:
    """Whether casting from `narrow` to `wide` keeps every value."""
    if narrow is DType.BOOL or DType.BF16 in (wide, narrow):
        return narrow is DType.BOOL or (narrow is DType.BF16 and wide in (DType.F32, DType.F64))
    # NumPy takes f64 to hold i64.
    return np.can_cast(narrow.numpy, wide.numpy) and wide.itemsize > narrow.itemsize


@ELEMENTS("Cast")
def merge_casts(b: GraphBuilder, op: OnnxOp) -> Replacement:
    x, middle, target = op.operands[0], dtype_of(op.operands[0]), dtype_of(op.result)
    if middle is None or target is None:
        return None
    if middle is target:
        return [x]
    inner = producer(x, "Cast")
    source = inner and dtype_of(inner.operands[0])
    if inner is None or source is None or not _holds(middle, source):
        return None
    if source is target:
        return inner.operands
    # An integer that does not fit wraps around, where a float does not.
    wraps = source.is_integer and middle.is_float and target.is_integer
    return None if wraps else remake(b, op, inner.operands)


@ELEMENTS("CastLike")
def cast_like(b: GraphBuilder, op: OnnxOp) -> Replacement:
    source, target = map(dtype_of, op.operands)
    return [b.cast(b.wrap(op.operands[0]), target)] if source and target else None


@ELEMENTS("Not Neg")
def twice(_: GraphBuilder, op: OnnxOp) -> Replacement:
    inner = producer(op.operands[0], op.op_type)
    return inner and inner.operands


def _is_all(constant: SSAValue, number: int) -> bool:
    data = data_of(constant)
    if not isinstance(data, Dense):
        return False
    element = np.array(number, data.dtype.numpy).tobytes()
    return data.raw.startswith(element) and data.raw == element * data.numel


@ELEMENTS(" ".join(_NEUTRAL))
def neutral_operand(_: GraphBuilder, op: OnnxOp) -> Replacement:
    left, right = op.operands
    for x, other in ((left, right), (right, left))[: 1 + (op.op_type in _SYMMETRIC)]:
        if _is_all(other, _NEUTRAL[op.op_type]) and fits_into(shape_of(other), shape_of(x)):
            dtype = dtype_of(other)
            # Adding 0 turns -0.0 into 0.0. A sum of products has no definite sign of zero anyway.
            if (
                op.op_type != "Add"
                or (dtype and not dtype.is_float)
                or getattr(x.owner, "name", "") in _PRODUCTS
            ):
                return [x]
    return None


@ELEMENTS("Where")
def known_condition(b: GraphBuilder, op: OnnxOp) -> Replacement:
    condition, x, y = op.operands
    for truth, taken, other in ((True, x, y), (False, y, x)):
        if _is_all(condition, truth) and all(
            fits_into(shape_of(z), shape_of(taken)) for z in (condition, other)
        ):
            return [taken]
    inner = producer(condition, "Not")
    return inner and remake(b, op, [inner.operands[0], y, x])


@ELEMENTS("Add Sub Mul Div Pow And Or Xor Where Equal Less LessOrEqual Greater GreaterOrEqual")
def broadcast_instead_of_expanding(b: GraphBuilder, op: OnnxOp) -> Replacement:
    operands, wanted = list(op.operands), shape_of(op.result)
    for position, value in enumerate(operands):
        if wanted is not None and (expand := producer(value, "Expand")):
            operands[position] = expand.operands[0]
            shapes = [shape_of(each) for each in operands]
            if not _broadcast_to(shapes, wanted):
                operands[position] = value
    return None if operands == list(op.operands) else remake(b, op, operands)


def _broadcast_to(shapes: list[sizes.Shape | None], wanted: sizes.Shape) -> bool:
    """Whether each axis of `wanted` is certain to come from one of the shapes."""
    known = [shape for shape in shapes if shape is not None]
    return all(
        any(len(shape) >= back and sizes.same(shape[-back], wanted[-back]) for shape in known)
        for back in range(1, len(wanted) + 1)
    )
