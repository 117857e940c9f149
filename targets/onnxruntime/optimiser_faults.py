"""Valid graphs that ONNX Runtime's own optimiser gets wrong, written so that it leaves them alone."""

from itertools import pairwise

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import (
    Replacement,
    data_of,
    number_of,
    producer,
    remake,
    transpose_order,
    with_dtype,
)
from ...ir import sizes
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

OPTIMISER_FAULTS = Workarounds()
OPTIMISER_REPAIRS = Workarounds()

_DECISIONS = "Equal Less LessOrEqual Greater GreaterOrEqual IsInf Floor Ceil Sign ArgMax ArgMin TopK Cast"


def _feeds(op: OnnxOp, op_type: str) -> bool:
    return any(use.operation.name == f"onnx.{op_type}" for use in op.result.uses)


@OPTIMISER_FAULTS("MatMul", seen_in="1.19 1.20 1.24 1.32")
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


@OPTIMISER_FAULTS("MatMul", seen_in="1.19 1.20 1.24 1.32")
def cast_before_transposing(b: Legalizer, op: OnnxOp) -> Replacement:
    """It crashes on a Cast between a Transpose and a product of unequal ranks. For f16 it adds one."""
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


@OPTIMISER_FAULTS("Div", seen_in="1.19 1.20 1.24 1.32")
def one_over(b: Legalizer, op: OnnxOp) -> Replacement:
    """It turns (1 / x) * y into y / x, also for integers, and where the 1 adds axes."""
    if number_of(op.operands[0]) != 1 or not _feeds(op, "Mul"):
        return None
    one, x = b.inputs(op)
    if x.dtype.is_float and not one.rank:
        return None
    inverse = b.Reciprocal(x) if x.dtype.is_float else b.Where(b.Equal(b.Abs(x), 1), x, 0)
    return [b.expand(inverse, [1] * one.rank)]


@OPTIMISER_FAULTS("Relu", seen_in="1.19 1.20 1.24 1.32")
def relu_before_clip(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fails to load a Relu before a Clip, unless they are of f32 or f16."""
    fails = dtype_of(op.result) not in (None, DType.F16, DType.BF16, DType.F32) and _feeds(op, "Clip")
    return [b.Max(b.inputs(op)[0], 0)] if fails else None


@OPTIMISER_FAULTS("Sqrt", seen_in="1.19 1.20 1.24 1.32")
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


def _readers(op: OnnxOp, op_type: str) -> list[OnnxOp]:
    readers = (use.operation for use in op.result.uses)
    return [reader for reader in readers if isinstance(reader, OnnxOp) and reader.op_type == op_type]


def _scales_of_a_norm(root: OnnxOp) -> list[SSAValue]:
    """Each w in `x / root * w`, if root is `sqrt(mean(x**p) + c)`."""
    add = producer(root.operands[0], "Add")
    means = filter(None, (producer(x, "ReduceMean") for x in add.operands)) if add else ()
    if not any(producer(mean.operands[0], "Pow") for mean in means):
        return []
    products = [(quotient, each) for quotient in _readers(root, "Div") for each in _readers(quotient, "Mul")]
    return [x for quotient, each in products for x in each.operands if x is not quotient.result]


@OPTIMISER_FAULTS("Sqrt", seen_in="1.19 1.20 1.24")
def epsilon_of_a_norm(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fuses a normalisation with an epsilon of 1e-5, unless the second term is one constant f32."""
    add = producer(op.operands[0], "Add")
    if add is None or not _scales_of_a_norm(op):
        return None
    if dtype_of(op.result) is not DType.F64 and number_of(add.operands[1]) is not None:
        return None
    (x,) = b.inputs(op)
    return [b.Sqrt(b.Max(x, x))]


@OPTIMISER_FAULTS("Sqrt", seen_in="1.19 1.20 1.24 1.32")
def scale_of_a_norm(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fails on a spelled-out normalisation of a vector, and where the scale broadcasts along the rows."""
    rows = [shape_of(quotient.result) or () for quotient in _readers(op, "Div")]
    pairs = ((shape_of(scale) or (), row) for scale in _scales_of_a_norm(op) for row in rows)
    if all(len(row) > 1 and (len(scale) != 1 or sizes.same(scale[0], row[-1])) for scale, row in pairs):
        return None
    (x,) = b.inputs(op)
    return [b.Sqrt(b.Max(x, x))]


@OPTIMISER_REPAIRS("Add", seen_in="1.32")
def sum_before_layer_norm(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fuses an Add into a LayerNormalization. That kernel takes six times as long, and loses digits."""
    is_fused = op.result.has_one_use() and _feeds(op, "LayerNormalization")
    if not is_fused or dtype_of(op.result) is not DType.F32:
        return None
    left, right = (shape_of(x) or () for x in op.operands)
    return [b.Sum(*b.inputs(op))] if len(left) == 3 and sizes.same_shape(left, right) else None


@OPTIMISER_FAULTS(_DECISIONS, seen_in="1.19 1.20 1.24 1.32")
def keep_rounding_to_f16(b: Legalizer, op: OnnxOp) -> Replacement:
    """It computes a run of f16 ops in f32 without rounding, which changes what these ops decide."""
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


@OPTIMISER_FAULTS("BatchNormalization Mul Add", seen_in="1.19 1.20 1.24 1.32")
def unfused_in_f32(b: Legalizer, op: OnnxOp) -> Replacement:
    """It would fold what `onnx-fuse` has left into the f16 weights before it, range or no range."""
    if dtype_of(op.results[0]) is not DType.F16 or len(op.results) > 1:
        return None
    layers = ["Conv", "ConvTranspose", *["MatMul"] * (op.op_type == "BatchNormalization")]
    layer = next(filter(None, (producer(op.operands[0], op_type) for op_type in layers)), None)
    if not layer or not layer.result.has_one_use() or not all(map(data_of, op.operands[1:])):
        return None
    return [b.computed_in(DType.F32, op)]


@OPTIMISER_FAULTS("Add Sub", seen_in="1.19 1.20 1.24 1.32")
def tiny_term(b: Legalizer, op: OnnxOp) -> Replacement:
    """It drops a constant term that is 0 as an f32, such as the 1e-100 that guards a logarithm."""
    terms = map(number_of, op.operands) if dtype_of(op.result) is DType.F64 else ()
    if not any(term and abs(term) < float(np.finfo(np.float32).tiny) for term in terms):
        return None
    x, y = b.inputs(op)
    return [b.Sum(x, y if op.op_type == "Add" else -y)]


@OPTIMISER_FAULTS("Mul Div", seen_in="1.19 1.20 1.24 1.32")
def factor_near_one(b: Legalizer, op: OnnxOp) -> Replacement:
    """It drops a constant factor that is 1 as an f32."""
    factors = map(number_of, op.operands) if dtype_of(op.result) is DType.F64 else ()
    near = [factor is not None and 0 < abs(factor - 1) <= 2**-24 for factor in factors]
    if not any(near):
        return None
    y = b.one(op.op_type, *(-x if flip else x for x, flip in zip(b.inputs(op), near)))
    return [y if all(near) else -y]


@OPTIMISER_REPAIRS("Expand", seen_in="1.19 1.20 1.24 1.32")
def expand_to_nothing(b: Legalizer, op: OnnxOp) -> Replacement:
    """It drops an Expand of size 1 to size 0."""
    old, new = shape_of(op.operands[0]) or (), shape_of(op.result) or ()
    axes = [axis for axis in range(-len(old), 0) if new and new[axis] == 0 != old[axis]]
    if not axes:
        return None
    x, target = b.inputs(op)
    empty = tuple(0 if axis in axes else size for axis, size in enumerate(old, -len(old)))
    return [b.expand(b.refine(b.Slice(x, [0] * len(axes), [0] * len(axes), axes), empty), target)]


@OPTIMISER_REPAIRS("Range", seen_in="1.19 1.20 1.24 1.32")
def range_as_indices(b: Legalizer, op: OnnxOp) -> Replacement:
    """It turns a Gather of a Range into a Slice, which reads negative bounds differently."""
    start, _, step = b.inputs(op)
    are_indices = start.dtype in (DType.I32, DType.I64)
    if not are_indices or (sizes.at_most(0, start.item) and sizes.at_most(1, step.item)):
        return None
    if all(use.operation.name in ("onnx.Max", "onnx.Mod", "onnx.Unsqueeze") for use in op.result.uses):
        return None  # It may take other readers out of the way.
    numbers = b.wrap(remake(b, op, op.operands)[0])
    return [b.Max(numbers, numbers)]
