"""Other ops for the element types that have no kernel, where widening would be inexact or wasteful."""

import numpy as np

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, Rules
from ...ir.types import dtype_of
from ...support.dtypes import DType, Kind
from ..legalizer import Legalizer

ELEMENT_TYPES = Rules()

_LOGICAL = {"Add": "Or", "Max": "Or", "Mul": "And", "Min": "And", "Sub": "Xor"} | {
    f"Bitwise{name}": name for name in ("And", "Or", "Xor", "Not")
}


@ELEMENT_TYPES(" ".join(_LOGICAL))
def logical(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.BOOL:
        return None
    total, *others = b.inputs(op)
    for other in others:
        total = b.one(_LOGICAL[op.op_type], total, other)
    return [~total if op.op_type == "BitwiseNot" else total]


@ELEMENT_TYPES("Where")
def where_of_bools(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.BOOL:
        return None
    condition, x, y = b.inputs(op)
    return [(condition & x) | (~condition & y)]


@ELEMENT_TYPES("Floor Ceil Round")
def round_integers(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    return op.operands if dtype and dtype.kind < Kind.FLOAT else None


@ELEMENT_TYPES("IsNaN IsInf")
def integers_are_finite(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.operands[0])
    return [b.full_like(b.inputs(op)[0], False, DType.BOOL)] if dtype and dtype.kind < Kind.FLOAT else None


@ELEMENT_TYPES("NonZero")
def non_zero(b: Legalizer, op: OnnxOp) -> Replacement:
    return None if b.runs(op) else [b.NonZero(b.cast(b.inputs(op)[0], DType.BOOL))]


@ELEMENT_TYPES("Relu")
def relu(b: Legalizer, op: OnnxOp) -> Replacement:
    return None if b.runs(op) else [b.Max(b.inputs(op)[0], 0)]


@ELEMENT_TYPES("Cos")
def cosine_by_sines(b: Legalizer, op: OnnxOp) -> Replacement:
    """The difference cancels near the zeros. The quotient does not, but its angle may overflow."""
    if dtype_of(op.result) is not DType.F64 or b.runs(op):
        return None
    (x,) = b.inputs(op)
    half = b.Sin(x * 0.5)
    difference = 1 - half * half * 2
    is_small = (b.Abs(difference) < 0.5) & (b.Abs(x) < 1e300)
    return [b.Where(is_small, b.Sin(x * 2) / (b.Sin(x) * 2), difference)]


@ELEMENT_TYPES("ReduceL1 ReduceL2 ReduceLogSum")
def norm_by_sum(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.F64 or b.runs(op):
        return None
    x, *axes = b.inputs(op)
    terms = b.Abs(x) if op.op_type == "ReduceL1" else x * x if op.op_type == "ReduceL2" else x
    total = b.ReduceSum(terms, *axes, **op.onnx_attributes)
    return [
        b.Sqrt(total) if op.op_type == "ReduceL2" else total if op.op_type == "ReduceL1" else b.Log(total)
    ]


@ELEMENT_TYPES("ArgMax ArgMin")
def position_of_extreme(b: Legalizer, op: OnnxOp) -> Replacement:
    """No type holds every i64, but it is enough to tell which elements equal the extreme."""
    if dtype_of(op.operands[0]) not in (DType.I64, DType.U32) or b.runs(op):
        return None
    x, axis = b.cast(b.inputs(op)[0], DType.I64), op.get("axis", 0)
    extreme = b.one(op.op_type.replace("Arg", "Reduce"), x, [axis])
    return [b.ArgMax(b.cast(b.Equal(x, extreme), DType.I32), **op.onnx_attributes)]


@ELEMENT_TYPES("Gemm")
def gemm_of_integers(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    if dtype is None or dtype.is_float:
        return None
    x, y, *bias = b.inputs(op)
    x, y = (b.Transpose(m) if op.get(flag) else m for m, flag in ((x, "transA"), (y, "transB")))
    product = b.MatMul(x, y) * op.get("alpha", 1)
    return [product + bias[0] * op.get("beta", 1) if bias else product]


@ELEMENT_TYPES("ConstantOfShape")
def fill_of_bf16(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) is not DType.BF16:
        return None
    return [b.Expand(b.constant(np.reshape(op.get("value").data.read(), ())), b.inputs(op)[0])]


@ELEMENT_TYPES("EyeLike")
def eye(b: Legalizer, op: OnnxOp) -> Replacement:
    if dtype_of(op.result) in (None, DType.I32, DType.I64, DType.F32, DType.F64):
        return None
    return [b.computed_in(DType.F32, op, dtype=DType.F32.onnx)]


@ELEMENT_TYPES("Conv")
def convolve_exactly(b: Legalizer, op: OnnxOp) -> Replacement:
    """For integers and f64: each output position's inputs side by side, times the weight as a matrix."""
    dtype = dtype_of(op.result)
    if not dtype or not (dtype.is_integer or dtype is DType.F64) or op.get("auto_pad", "NOTSET") != "NOTSET":
        return None
    x, weight, *bias = b.inputs(op)
    count, groups = x.rank - 2, op.get("group", 1)
    pads = op.get("pads", (0,) * 2 * count)
    x = b.Pad(x, [0, 0, *pads[:count], 0, 0, *pads[count:]]) if any(pads) else x
    filters, _, *kernel = b.sizes(weight)
    ones = (1,) * count
    for i, (taps, stride, dilation) in enumerate(
        zip(kernel, op.get("strides", ones), op.get("dilations", ones))
    ):
        axis = 2 + 2 * i  # Each axis becomes two: the tap, and the output position.
        starts = b.Range(0, b.size(x, axis) - (taps - 1) * dilation, stride)
        x = b.Gather(x, b.unsqueeze(b.arange(taps) * dilation, [1]) + starts, axis=axis)
    x = b.permute(x, [0, 1, *range(2, x.rank, 2), *range(3, x.rank, 2)])
    batch, positions, depth = b.size(x, 0), b.sizes(x)[-count:], b.product(b.sizes(weight)[1:])
    columns = b.reshape(x, [batch, groups, depth, b.product(positions)])
    y = b.MatMul(b.reshape(weight, [groups, filters // groups, depth]), columns)
    y = b.reshape(y, [batch, filters, *positions])
    return [y + b.unsqueeze(bias[0], range(1, count + 1)) if bias else y]


@ELEMENT_TYPES("ConvTranspose")
def transpose_exactly(b: Legalizer, op: OnnxOp) -> Replacement:
    """For integers and f64: a Conv with the mirrored weight, over the input spread out by its strides."""
    dtype = dtype_of(op.result)
    explicit = op.get("auto_pad", "NOTSET") == "NOTSET" and op.get("output_shape") is None
    if not dtype or not (dtype.is_integer or dtype is DType.F64) or not explicit:
        return None
    x, weight, *bias = b.inputs(op)
    count, groups = x.rank - 2, op.get("group", 1)
    pads, dilations = op.get("pads", (0,) * 2 * count), op.get("dilations", (1,) * count)
    channels, per_group, *kernel = b.sizes(weight)
    for i, (stride, extra) in enumerate(
        zip(op.get("strides", (1,) * count), op.get("output_padding", (0,) * count))
    ):
        axis, reach = 2 + i, (kernel[i] - 1) * dilations[i]
        size = b.size(x, axis)
        length = (size - 1) * stride + 1 + 2 * reach - pads[i] - pads[count + i] + extra
        place = b.arange(length) - (reach - pads[i])
        on_input = b.Equal(place % stride, 0) & (place >= 0) & (place < size * stride)
        with_zero = b.Pad(x, [int(k == x.rank + axis) for k in range(2 * x.rank)])
        x = b.Gather(with_zero, b.Where(on_input, place / stride, size), axis=axis)
        weight = b.Gather(weight, (kernel[i] - 1) - b.arange(kernel[i]), axis=axis)
    swapped = b.move_axis(b.reshape(weight, [groups, channels // groups, per_group, *kernel]), 1, 2)
    weight = b.reshape(swapped, [groups * per_group, channels // groups, *kernel])
    return [b.Conv(x, weight, *bias, dilations=dilations, group=groups)]


@ELEMENT_TYPES("DepthToSpace")
def depth_to_space(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.runs(op):
        return None
    (x,), block = b.inputs(op), op.get("blocksize")
    batch, depth, height, width = b.sizes(x)
    channels = depth // block**2
    if op.get("mode", "DCR") == "DCR":
        y = b.permute(b.reshape(x, [batch, block, block, channels, height, width]), [0, 3, 4, 1, 5, 2])
    else:
        y = b.permute(b.reshape(x, [batch, channels, block, block, height, width]), [0, 1, 4, 2, 5, 3])
    return [b.reshape(y, [batch, channels, height * block, width * block])]


@ELEMENT_TYPES("SplitToSequence")
def split_small_integers(b: Legalizer, op: OnnxOp) -> Replacement:
    """A sequence cannot be cast as a whole, so its pieces are cast back one by one."""
    dtype = dtype_of(op.operands[0])
    if dtype is None or dtype.kind >= Kind.FLOAT or b.runs(op):
        return None
    x, *lengths = b.inputs(op)
    pieces = b.SplitToSequence(b.cast(x, DType.I64), *lengths, **op.onnx_attributes)

    def append(position: Value, done: Value) -> list[Value]:
        return [b.SequenceInsert(done, b.cast(b.SequenceAt(pieces, position), dtype))]

    return b.loop(b.SequenceLength(pieces), [b.SequenceEmpty(dtype=dtype)], append)
