"""Valid graphs that ONNX Runtime's own optimiser gets wrong, written so that it leaves them alone."""

import math
from itertools import pairwise

from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import (
    RESHAPES,
    Replacement,
    number_of,
    numbers_of,
    producer,
    remake,
    transpose_order,
    with_dtype,
)
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import STEPS, Legalizer


def _feeds(op: OnnxOp, op_type: str) -> bool:
    return any(use.operation.name == f"onnx.{op_type}" for use in op.result.uses)


@STEPS("MatMul")
def matrix_times_vector(b: Legalizer, op: OnnxOp) -> Replacement:
    """It moves a Transpose into the product, even from some way off, and then ignores it for a vector."""
    left, right = (len(shape_of(x) or ()) for x in op.operands)
    dtype = dtype_of(op.result)
    if left < 2 or right != 1 or not (dtype and dtype.is_float and isinstance(op.operands[0].owner, OnnxOp)):
        return None
    matrix, vector = b.inputs(op)
    return [b.Squeeze(b.MatMul(matrix, b.Unsqueeze(vector, [1])), [left - 1])]


def _batch_transpose(value: SSAValue) -> list[OnnxOp]:
    """The ops that lead to `value` from a Transpose of the first axis into the matrices, or none.

    Only casts and scalings may follow the Transpose, since the optimiser takes those out of the way.
    """
    steps: list[OnnxOp] = []
    while step := producer(value, "Cast") or producer(value, "Mul") or producer(value, "Div"):
        tensors = [x for x in step.operands if shape_of(x) != ()]
        if len(tensors) != 1:
            return []
        value, steps = tensors[0], [step, *steps]
    transpose = producer(value, "Transpose")
    order = (transpose and transpose_order(transpose)) or ()
    moves_first = len(order) > 2 and order[:-2] == tuple(range(1, len(order) - 1))
    return [transpose, *steps] if transpose and moves_first else []


@STEPS("MatMul")
def cast_before_transposing(b: Legalizer, op: OnnxOp) -> Replacement:
    """It crashes on a Cast between such a Transpose and a product of unequal ranks. For f16 it adds one."""
    dtype, (left, right) = dtype_of(op.result), map(shape_of, op.operands)
    if dtype is None or not dtype.is_float or (left and right and len(left) == len(right)):
        return None
    paths = [_batch_transpose(x) for x in op.operands]
    if not any(dtype is DType.F16 or step.op_type == "Cast" for path in paths for step in path):
        return None
    wide = DType.F32 if dtype is DType.F16 else dtype

    def reordered(operand: SSAValue, path: list[OnnxOp]) -> Value:
        if not path:
            return b.cast(b.wrap(operand), wide)
        x = b.wrap(path[0].operands[0])
        for previous, step in pairwise(path):
            operands = (x if each is previous.result else b.wrap(each) for each in step.operands)
            x = b.one(step.op_type, *operands, **step.onnx_attributes)
        return b.Transpose(b.cast(x, wide), perm=transpose_order(path[0]))

    return [b.cast(b.MatMul(*map(reordered, op.operands, paths)), dtype)]


_KEEPING_INFINITY = frozenset(
    (*RESHAPES, "Add", "Cast", "Concat", "Expand", "Gather", "MaxPool", "Pad", "Slice", "Transpose", "Where")
)


def _is_masked(value: SSAValue) -> bool:
    """Whether the graph itself puts -inf there, by a constant or a logarithm."""
    pending, seen = [value], {value}
    while pending:
        x = pending.pop()
        if producer(x, "Log") or -math.inf in (numbers_of(x) or ()):
            return True
        if isinstance(op := x.owner, OnnxOp) and op.op_type in _KEEPING_INFINITY:
            pending += (each for each in op.operands if each not in seen)
            seen.update(op.operands)
    return False


@STEPS("MaxPool")
def pool_of_masked(b: Legalizer, op: OnnxOp) -> Replacement:
    """Its kernel for f32 gives the least finite number for a window of -inf. That for f64 does not."""
    if len(op.results) > 1 or dtype_of(op.result) is not DType.F32 or not _is_masked(op.operands[0]):
        return None
    (pooled,) = remake(b, op, [b.cast(b.inputs(op)[0], DType.F64)], [with_dtype(op.result, DType.F64)])
    return [b.cast(b.wrap(pooled), DType.F32)]


@STEPS("Div")
def one_over(b: Legalizer, op: OnnxOp) -> Replacement:
    """It turns (1 / x) * y into y / x, also for integers, and where the 1 adds axes."""
    if number_of(op.operands[0]) != 1 or not _feeds(op, "Mul"):
        return None
    one, x = b.inputs(op)
    if x.dtype.is_float and not one.rank:
        return None
    inverse = b.Reciprocal(x) if x.dtype.is_float else b.Where(b.Equal(b.Abs(x), 1), x, 0)
    return [b.expand(inverse, [1] * one.rank)]


@STEPS("Relu")
def relu_before_clip(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fails to load these two unless they are of f32 or f16."""
    fails = dtype_of(op.result) not in (None, DType.F16, DType.BF16, DType.F32) and _feeds(op, "Clip")
    return [b.Max(b.inputs(op)[0], 0)] if fails else None


@STEPS("Sqrt")
def nearly_a_layer_norm(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes sqrt(mean(x**p) + c) for part of a normalisation, whatever `p` and `keepdims` are."""
    add = producer(op.operands[0], "Add")
    for mean in filter(None, (producer(x, "ReduceMean") for x in add.operands)) if add else ():
        if (power := producer(mean.operands[0], "Pow")) is None:
            continue
        centered = producer(power.operands[0], "Sub")
        means = filter(None, (mean, centered and producer(centered.operands[1], "ReduceMean")))
        if number_of(power.operands[1]) != 2 or not all(each.get("keepdims", 1) for each in means):
            (x,) = b.inputs(op)
            return [b.Sqrt(b.Max(x, x))]
    return None


@STEPS("Equal Less LessOrEqual Greater GreaterOrEqual IsInf Floor Ceil Sign ArgMax ArgMin TopK Cast")
def keep_rounding_to_f16(b: Legalizer, op: OnnxOp) -> Replacement:
    """ONNX Runtime computes a run of f16 ops in f32 without rounding, which changes what these ops decide."""
    if dtype_of(op.operands[0]) is not DType.F16 or not any(map(_may_be_unrounded, op.operands)):
        return None
    if op.op_type == "Cast":
        x, dtype = b.inputs(op)[0], dtype_of(op.result)
        rounded = producer(x.ssa, "Cast") or dtype is None or dtype.is_float
        return None if rounded else [b.Cast(b.Max(x, x), to=dtype)]

    def pinned(x: Value) -> Value:
        plain = producer(x.ssa, "Cast") or not _may_be_unrounded(x.ssa)
        return b.cast(x if plain else b.Max(x, x), DType.F32)  # Max has a kernel for f16, so it rounds.

    operands = [pinned(x) if x.dtype is DType.F16 else x for x in b.inputs(op)]
    types = [with_dtype(y, DType.F32) if dtype_of(y) is DType.F16 else y.type for y in op.results]
    return [
        b.cast(b.wrap(new), b.wrap(old).dtype) for old, new in zip(op.results, remake(b, op, operands, types))
    ]


def _may_be_unrounded(value: SSAValue) -> bool:
    computed = isinstance(value.owner, OnnxOp) and not producer(value, "Max")
    return computed and dtype_of(value) is DType.F16
