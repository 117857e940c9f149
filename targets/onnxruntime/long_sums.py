"""Long sums, which ONNX Runtime adds up term by term in f32, where PyTorch adds them in a tree or in f64.

The error grows with the number of terms, to 4% for a frame of video. Past the lengths here, short blocks are
added in f32 and their sums in f64. A length that is known only at run time chooses in an If, so that usual
sizes keep the fused kernel. Softmax, AveragePool and matrix products stay: PyTorch adds those no better.
"""

from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Size, Value, dim_of
from ...dialects.onnx.matching import (
    Replacement,
    number_of,
    producer,
    reduced_axes,
    remake,
)
from ...ir import sizes
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds
from .quantized.grids import dequantized, sole_reader

LONG_SUMS = Workarounds()

_NARROW = (DType.F16, DType.BF16, DType.F32)
_BLOCK = 2**8
_ONE_BY_ONE = 2**12  # Even equal terms, whose errors do not cancel, are then off by only 2e-5.
_IN_LANES = 2**14  # Along the last axes, each lane of a vector has a sum of its own.
_NORMALIZED = 2**16  # These kernels are twice as fast as the formula.


def _is_short(x: SSAValue, axes: Sequence[int], limit: int) -> bool:
    shape = shape_of(x)
    return shape is not None and sizes.at_most(sizes.product(shape[axis] for axis in axes), limit)


def _count(b: Legalizer, x: Value, axes: Sequence[int]) -> Size:
    return b.numel(x) if len(axes) == x.rank else b.product([b.size(x, axis) for axis in axes])


def _if_long(
    b: Legalizer,
    op: OnnxOp,
    axes: Sequence[int],
    limit: int,
    accurate: Callable[..., Value],
    short: Callable[[], list[Value]] | None = None,
    *,
    or_empty: bool = False,
) -> Replacement:
    """`accurate(*inputs)`, in f32, wherever these axes of the first input hold over `limit` elements.

    With `or_empty`, also where it may be empty by another axis than the batch, and is.
    """
    shape = shape_of(op.operands[0])
    or_empty = or_empty and not (shape and all(sizes.differ(size, 0) for size in shape[1:]))
    if dtype_of(op.operands[0]) not in _NARROW or (_is_short(op.operands[0], axes, limit) and not or_empty):
        return None
    is_known = shape is not None and all(isinstance(shape[axis], int) for axis in axes) and not or_empty
    is_branchless = "If" in b.kernels.absent and not is_known
    if is_branchless and b.kernels.true_f64:
        return [b.computed_in(DType.F64, op)]
    inputs, result = b.inputs(op), b.wrap(op.result)

    def long() -> list[Value]:
        y = accurate(*(b.cast(x, DType.F32) if x.dtype.is_float else x for x in inputs))
        return [b.refine_like(b.cast(y, result.dtype), result)]

    if is_branchless:
        return long()
    short = short or (lambda: [b.wrap(remake(b, op, op.operands)[0])])
    is_long = b.cast(_count(b, inputs[0], axes), DType.I64) > limit
    return b.branch(is_long | (b.Size(inputs[0]) < 1) if or_empty else is_long, long, short)


def _block_length(b: Legalizer, count: Size) -> Size:
    """The longest that divides `count`, so that nothing has to be copied."""
    if isinstance(known := dim_of(count), int):
        return max(length for length in range(1, _BLOCK + 1) if known % length == 0)
    lengths = b.Range(1, _BLOCK + 1, 1)
    return b.ReduceMax(b.Where(b.Equal(count % lengths, 0), lengths, 1), keepdims=0)


def _total(
    b: Legalizer, x: Value, axes: Sequence[int], keep: bool = True, op_type: str = "ReduceSum"
) -> Value:
    """The sum in f64. The blocks are cut from the last of the axes, and those that adjoin it."""
    first = last = axes[-1]
    while first - 1 in axes:
        first -= 1
    shape, count = b.sizes(x), _count(b, x, range(first, last + 1))
    length = _block_length(b, count)
    padding = [1] * (last - first if keep else 0)
    blocks = b.reshape(x, [*shape[:first], *padding, count // length, length, *shape[last + 1 :]])
    place = first + len(padding)
    sums = b.cast(b.one(op_type, blocks, [place + 1], keepdims=0), DType.F64)
    return b.ReduceSum(sums, [*(axis for axis in axes if axis < first), place], keepdims=keep)


def _mean(
    b: Legalizer, x: Value, axes: Sequence[int], keep: bool = True, op_type: str = "ReduceSum"
) -> Value:
    return b.cast(_total(b, x, axes, keep, op_type) / b.cast(_count(b, x, axes), DType.F64), DType.F32)


def _only_asks_for_any(op: OnnxOp) -> bool:
    """Whether flags are counted just to be compared with 0, as those of an attention mask are."""
    cast = producer(op.operands[0], "Cast")
    users = (use.operation for use in op.result.uses)
    compared = all(user.name == "onnx.Greater" and number_of(user.operands[1]) == 0 for user in users)
    return compared and cast is not None and dtype_of(cast.operands[0]) is DType.BOOL


@LONG_SUMS("ReduceSum ReduceMean ReduceLogSumExp ReduceL2", seen_in="1.19 1.20 1.24 1.32")
def long_reduction(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds term by term in f32."""
    shape, given, keep = shape_of(op.operands[0]), reduced_axes(op), op.get("keepdims", 1)
    if shape == () or op.get("noop_with_empty_axes") or dtype_of(op.result) not in _NARROW:
        return None
    if _only_asks_for_any(op):
        return None
    if shape is None or given is None:
        return [b.computed_in(DType.F64, op)]
    axes = sorted({axis % len(shape) for axis in given or range(len(shape))})
    are_last = all(axis in axes or shape[axis] == 1 for axis in range(axes[0], len(shape)))
    if op.op_type == "ReduceL2" and not are_last:
        return None  # There PyTorch adds one by one as well.

    def accurate(x: Value, *_: Value) -> Value:
        if op.op_type == "ReduceLogSumExp":
            return b.computed_in(DType.F64, op)
        if op.op_type == "ReduceL2":
            return b.Sqrt(_total(b, x, axes, keep, "ReduceSumSquare"))
        return (_total if op.op_type == "ReduceSum" else _mean)(b, x, axes, keep)

    return _if_long(b, op, axes, _IN_LANES if are_last else _ONE_BY_ONE, accurate)


@LONG_SUMS("GlobalAveragePool", seen_in="1.19 1.20 1.24 1.32")
def long_average(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds in f32, and fails on an image without channels or without positions, whose mean is NaN."""
    axes = range(2, len(shape_of(op.operands[0]) or ()))

    def accurate(x: Value) -> Value:
        return _mean(b, x, axes)

    if dequantized(op.operands[0]) and sole_reader(op.result, "QuantizeLinear"):
        return None  # The integer kernel adds exactly, and an If would keep it from being fused.
    return _if_long(b, op, axes, _IN_LANES, accurate, or_empty=True) if axes else None


@LONG_SUMS("MatMul Einsum", seen_in="1.19 1.20 1.24 1.32")
def long_dot_product(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds the products of two vectors in f32."""

    def accurate(x: Value, y: Value) -> Value:
        return _total(b, x * y, [0], keep=False)

    of_vectors = [len(shape_of(x) or ()) for x in op.operands] == [1, 1]
    of_vectors = of_vectors and op.get("equation") in (None, "a,a->")
    return _if_long(b, op, [0], _IN_LANES, accurate) if of_vectors else None


@LONG_SUMS("CumSum", seen_in="1.19 1.20 1.24 1.32")
def running_sum(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds in f32, whose errors show near the zeros of the sum. f64 is hardly slower here."""
    x, axis = op.operands[0], number_of(op.operands[1])
    is_short = axis is not None and _is_short(x, [axis], _BLOCK)
    return None if is_short or dtype_of(x) not in _NARROW else [b.computed_in(DType.F64, op)]


@LONG_SUMS("InstanceNormalization LayerNormalization RMSNormalization", seen_in="1.19 1.20 1.24 1.32")
def long_normalization(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds up the mean and the variance in f32."""
    per_channel, rank = op.op_type == "InstanceNormalization", len(shape_of(op.operands[0]) or ())
    if not rank or len(op.results) > 1:
        return None
    axes = range(2 if per_channel else op.get("axis", -1) % rank, rank)
    scaled_axes = range(len(shape_of(op.operands[1]) or ()))
    if (
        not per_channel
        and len(scaled_axes) == len(axes)
        and _is_short(op.operands[1], scaled_axes, _NORMALIZED)
    ):
        return None

    def accurate(x: Value, *affine: Value) -> Value:
        scale, *bias = (b.unsqueeze(each, range(1, rank - 1)) if per_channel else each for each in affine)
        centered = x if op.op_type == "RMSNormalization" else x - _mean(b, x, axes)
        variance = _mean(b, centered, axes, op_type="ReduceSumSquare")
        y = centered * (scale / b.Sqrt(variance + op.get("epsilon", 1e-5)))
        return y + bias[0] if bias else y

    def recentered() -> list[Value]:
        """The kernel's mean drifts, which a nearly flat channel magnifies. Around zero it has no room to."""
        x, *affine = b.inputs(op)
        return [b.wrap(remake(b, op, [x - b.ReduceMean(x, list(axes)), *affine])[0])]

    if not per_channel or dtype_of(op.result) is not DType.F32 or _is_short(op.operands[0], axes, _BLOCK):
        return _if_long(b, op, axes, _NORMALIZED, accurate)
    return _if_long(b, op, axes, _NORMALIZED, accurate, recentered) or recentered()
