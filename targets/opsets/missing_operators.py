"""Operators and attributes that old opsets lack, written with those that they have."""

import math

import numpy as np

from ...dialects.onnx import OnnxOp, SequenceType
from ...dialects.onnx.builder import END, Size, Value
from ...dialects.onnx.matching import Replacement, Rules, numbers_of, operand, producer, remake
from ...ir import sizes
from ...ir.types import dtype_of
from ...support.dtypes import DType
from ..legalizer import Legalizer, needs_opset

MISSING_OPERATORS = Rules()


@MISSING_OPERATORS("CastLike")
def cast_like(b: Legalizer, op: OnnxOp) -> Replacement:
    source, target = map(dtype_of, op.operands)
    return [b.cast(b.inputs(op)[0], target)] if source and target else None


@MISSING_OPERATORS("Identity")
def identity_of_sequence(b: Legalizer, op: OnnxOp) -> Replacement:
    return op.operands if b.target_opset < 14 and isinstance(op.result.type, SequenceType) else None


@MISSING_OPERATORS("Reshape")
def reshape_with_zeros(b: Legalizer, op: OnnxOp) -> Replacement:
    """Before opset 14, a 0 in the target copies the input's size. So let the input have 0 there too."""
    if b.target_opset >= 14 or not op.get("allowzero"):
        return None
    x, target = b.inputs(op)
    wanted, old = target.facts.elements, x.facts.shape or ()
    if wanted is None or not all(
        sizes.differ(size, 0) or (axis < len(old) and sizes.same(size, old[axis]))
        for axis, size in enumerate(wanted)
    ):
        # No Cast to bool, since ONNX's shape inference takes any Cast of sizes to keep their values.
        x = b.Expand(b.Reshape(x, [-1]), b.cast(~b.Equal(target, 0), DType.I64))
    elif not target.facts.is_constant and not all(sizes.differ(size, 0) for size in wanted):
        # ONNX Runtime would put -1 for a computed size in a Concat, and cannot work that out beside a 0.
        target = b.Max(target, -1)
    return remake(b, op, [x, target], allowzero=None)


@MISSING_OPERATORS("Shape")
def part_of_shape(b: Legalizer, op: OnnxOp) -> Replacement:
    start, end = op.get("start", 0), op.get("end", END)
    if b.target_opset >= 15 or not ({"start", "end"} & op.attributes.keys()):
        return None
    return [b.slice(b.Shape(b.inputs(op)[0]), 0, start, end)]


@MISSING_OPERATORS("Split")
def split_by_count(b: Legalizer, op: OnnxOp) -> Replacement:
    count, axis = op.get("num_outputs"), op.get("axis", 0)
    if b.target_opset >= 18 or count is None:
        return None
    (x,) = b.inputs(op)
    size = b.known(b.Gather(b.Shape(x), axis))
    each = (size + (count - 1)) // count
    lengths = b.vector([*[each] * (count - 1), size - each * (count - 1)])
    return remake(b, op, [x, lengths], num_outputs=None)


@MISSING_OPERATORS("Pad")
def pad_some_axes(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.target_opset >= 18 or (axes := numbers_of(operand(op, 3))) is None:
        return None
    x, pads = b.inputs(op, 2)
    places = {x.axis(axis): place for place, axis in enumerate(axes)}
    picks = [
        places[axis] + side if axis in places else -1 for side in (0, len(axes)) for axis in range(x.rank)
    ]
    return remake(b, op, [x, b.Gather(b.Concat(pads, [0], axis=0), picks), operand(op, 2)])


@MISSING_OPERATORS("Pad")
def pad_by_wrapping(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.target_opset >= 19 or op.get("mode") != "wrap":
        return None
    x, pads = b.inputs(op, 2)
    axes = range(x.rank) if operand(op, 3) is None else numbers_of(operand(op, 3))
    if axes is None:
        raise needs_opset(19, "wrapping around")
    for place, axis in enumerate(axes):
        before, after = (b.known(b.Gather(pads, place + side)) for side in (0, len(axes)))
        if (before, after) != (0, 0):
            cropped = b.slice(x, axis, b.maximum(-before, 0), b.size(x, axis) + b.minimum(after, 0))
            size = b.size(cropped, axis)
            positions = b.Range(-b.maximum(before, 0), size + b.maximum(after, 0), 1)
            x = b.Gather(cropped, positions % size, axis=axis)
    return [x]


@MISSING_OPERATORS("ReverseSequence")
def reverse_by_gathering(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.has(op):
        return None
    (x, lengths), time = b.inputs(op), op.get("time_axis", 0)
    steps = b.unsqueeze(b.arange(b.size(x, time)), [axis for axis in range(x.rank) if axis != time])
    ends = b.unsqueeze(lengths, [axis for axis in range(x.rank) if axis != 1 - time])
    return [
        b.GatherElements(x, b.expand(b.Where(steps < ends, ends - 1 - steps, steps), b.Shape(x)), axis=time)
    ]


@MISSING_OPERATORS("Trilu")
def triangle(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.has(op):
        return None
    x, *shift = b.inputs(op)
    rows, columns = (b.Range(0, b.Gather(b.Shape(x), axis), 1) for axis in (-2, -1))
    diagonal = b.Unsqueeze(rows, [1]) + (shift[0] if shift else 0)
    return [b.Where(columns >= diagonal if op.get("upper", 1) else columns <= diagonal, x, 0)]


@MISSING_OPERATORS("BitwiseAnd BitwiseOr BitwiseXor BitwiseNot")
def bitwise(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    if b.has(op) or dtype is None or not dtype.is_integer:
        return None
    x, *others = b.inputs(op)
    if not others:
        return [b.cast(-1, dtype) - x]
    x, y = b.cast(x, DType.U64), b.cast(others[0], DType.U64)
    places = np.uint64(1) << np.arange(8 * dtype.itemsize, dtype=np.uint64)
    x_bits, y_bits = (b.Div(b.Unsqueeze(each, [-1]), places) % 2 for each in (x, y))
    both = b.Squeeze(b.MatMul(x_bits * y_bits, places[:, None]), [-1])
    if op.op_type != "BitwiseAnd":
        both = x + y - both * (2 if op.op_type == "BitwiseXor" else 1)
    return [b.cast(both, dtype)]


_COMBINE = {"add": ("Add", 16), "mul": ("Mul", 16), "max": ("Max", 18), "min": ("Min", 18)}


@MISSING_OPERATORS("ScatterElements ScatterND")
def scatter_with_reduction(b: Legalizer, op: OnnxOp) -> Replacement:
    if (reduction := op.get("reduction")) not in _COMBINE:
        return None
    combine, since = _COMBINE[reduction]
    if b.target_opset >= since:
        return None
    x, indices, updates = b.inputs(op)
    if (rows := _rows_of(b, op)) is not None:  # Far fewer targets to sort than there are elements.
        return [_accumulate(b, combine, x, b.Gather(b.arange(b.size(x, 0)), rows), updates)]
    positions = b.reshape(b.arange(b.numel(x)), b.Shape(x))
    if op.op_type == "ScatterND":
        targets = b.GatherND(positions, indices)
    else:
        targets = b.GatherElements(positions, indices, axis=op.get("axis", 0))
    flat = [b.Reshape(each, [-1]) for each in (x, targets, updates)]
    return [b.reshape(_accumulate(b, combine, *flat), b.Shape(x))]


def _rows_of(b: Legalizer, op: OnnxOp) -> Value | None:
    """The index of each row, if the op scatters whole rows."""
    spread = producer(op.operands[1], "Expand")
    if op.op_type != "ScatterElements" or op.get("axis", 0) != 0 or spread is None:
        return None
    (x, _, updates), index = b.inputs(op), b.inputs(spread)[0]
    if any(each.facts.shape is None for each in (x, updates, index)) or x.rank < 2:
        return None
    is_column = sizes.same_shape(index.shape, (updates.shape[0], *[1] * (x.rank - 1)))
    return b.Reshape(index, [-1]) if is_column and sizes.same_shape(x.shape[1:], updates.shape[1:]) else None


def _accumulate(b: Legalizer, combine: str, x: Value, targets: Value, updates: Value) -> Value:
    """Combine updates into the rows of `x`. Each trip applies the first that is left for each target."""

    def trip(_: Value, total: Value, targets: Value, updates: Value) -> list[Value]:
        distinct, first = b.several("Unique", 2, targets)
        combined = b.one(combine, b.Gather(total, distinct), b.Gather(updates, first))
        left = b.ScatterElements(
            b.full_like(targets, True, DType.BOOL), first, b.full_like(first, False, DType.BOOL)
        )
        rest = (b.Compress(each, left, axis=0) for each in (targets, updates))
        if x.rank > 1:
            return [b.ScatterND(total, b.unsqueeze(distinct, [1]), combined), *rest]
        return [b.ScatterElements(total, distinct, combined), *rest]

    return b.loop(END, [x, targets, updates], trip, while_=lambda _, targets, __: b.Size(targets) > 0)[0]  # pyright: ignore[reportUnknownLambdaType, reportUnknownArgumentType]


@MISSING_OPERATORS("Col2Im")
def columns_to_image(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.has(op) and dtype_of(op.result) in (None, DType.F16, DType.BF16, DType.F32):
        return None
    x, image, block = b.inputs(op)
    if image.facts.elements is None:
        raise needs_opset(18)
    count = len(image.facts.elements)
    ones, pads = (1,) * count, op.get("pads", (0,) * 2 * count)
    extents, taps = ([b.known(b.Gather(each, i)) for i in range(count)] for each in (image, block))
    padded = [extents[i] + pads[i] + pads[count + i] for i in range(count)]
    # For each tap and each window, the position in the flattened padded image.
    offsets = starts = b.constant([0])
    for size, length, stride, dilation in zip(
        padded, taps, op.get("strides", ones), op.get("dilations", ones)
    ):
        offsets = _next_axis(b, offsets, size, b.arange(length) * dilation)
        starts = _next_axis(b, starts, size, b.Range(0, size - (length - 1) * dilation, stride))
    targets = _next_axis(b, offsets, 1, starts)
    batch, channels = b.size(x, 0), b.size(x, 1) // b.product(taps)
    updates = b.reshape(x, [batch, channels, b.size(targets, 0)])
    zeros = b.full([batch, channels, b.product(padded)], 0, x.dtype)
    total = b.ScatterElements(zeros, b.expand(targets, b.Shape(updates)), updates, axis=2, reduction="add")
    ends = [extents[i] + pads[i] for i in range(count)]
    return [
        b.Slice(b.reshape(total, [batch, channels, *padded]), pads[:count], ends, list(range(2, count + 2)))
    ]


def _next_axis(b: Legalizer, outer: Value, size: Size, inner: Value) -> Value:
    return b.Reshape(b.unsqueeze(outer * size, [1]) + inner, [-1])


@MISSING_OPERATORS("DFT")
def fourier_by_matrix(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.has(op):
        return None
    x, length, given = (b.optional(op, position) for position in range(3))
    axis, inverse = -2 if given is None else given.item, op.get("inverse", 0)
    if x is None or axis is None or x.shape[-1] not in (1, 2) or (inverse and op.get("onesided")):
        raise needs_opset(17)
    count = b.size(x, axis) if length is None else length
    signal = b.move_axis(b.slice(x, axis, 0, count), axis, -2)
    bins = count // 2 + 1 if op.get("onesided") else count
    # Whole turns are taken out in integers, so that long signals lose no precision.
    turns = b.unsqueeze(b.arange(bins), [1]) * b.arange(b.size(signal, -2)) % count
    angles = b.cast(turns, DType.F64) * (2 * math.pi) / b.cast(count, DType.F64)
    cosines, sines = (b.MatMul(b.cast(wave, x.dtype), signal) for wave in (b.Cos(angles), b.Sin(angles)))
    if x.shape[-1] == 1:
        y = b.concat([cosines, sines if inverse else -sines], -1)
    else:
        y = cosines + b.Gather(sines, [1, 0], axis=-1) * b.constant([-1, 1] if inverse else [1, -1], x.dtype)
    return [b.move_axis(y / b.cast(count, x.dtype) if inverse else y, -2, axis)]
