"""Kernels of ONNX Runtime that reject valid operands, or give wrong results for them."""

import math

from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import (
    RESHAPES,
    Replacement,
    number_of,
    numbers_of,
    producer,
    reduced_axes,
    remake,
)
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

KERNEL_FAULTS = Workarounds()
KERNEL_REPAIRS = Workarounds()

_FAR_OUTSIDE = 1000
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


@KERNEL_FAULTS("MaxPool", seen_in="1.19 1.20 1.24 1.32")
def pool_of_masked(b: Legalizer, op: OnnxOp) -> Replacement:
    """Its kernel for f32 gives the least finite number for a window of -inf. That for f64 does not."""
    is_affected = len(op.results) == 1 and dtype_of(op.result) is DType.F32 and _is_masked(op.operands[0])
    return [b.computed_in(DType.F64, op)] if is_affected else None


@KERNEL_FAULTS("Sigmoid", seen_in="1.19 1.20 1.24 1.32")
def small_sigmoid(b: Legalizer, op: OnnxOp) -> Replacement:
    """The f64 kernel takes a small result as a difference from 1, which leaves it few digits."""
    return [b.Reciprocal(b.Exp(-b.inputs(op)[0]) + 1)] if dtype_of(op.result) is DType.F64 else None


@KERNEL_FAULTS("ScatterElements ScatterND", seen_in="1.19 1.20 1.24 1.32")
def scatter_of_narrow_types(b: Legalizer, op: OnnxOp) -> Replacement:
    """With a reduction, the kernel for bool, f16 or bf16 is there, and fails when it runs."""
    reduction, dtype = op.get("reduction", "none"), dtype_of(op.result)
    if reduction == "none" or dtype not in (DType.BOOL, DType.F16, DType.BF16):
        return None
    if dtype is DType.BOOL:
        reduction = {"add": "max", "mul": "min"}.get(reduction, reduction)
    return [b.computed_in(DType.I64 if dtype is DType.BOOL else DType.F32, op, reduction=reduction)]


@KERNEL_REPAIRS("ScatterND", seen_in="1.19 1.20 1.24 1.32")
def repeated_coordinates(b: Legalizer, op: OnnxOp) -> Replacement:
    """Its threads lose updates of a reduction where coordinates repeat. Those of ScatterElements do not."""
    if op.get("reduction", "none") == "none":
        return None
    x, coordinates, updates = b.inputs(op)
    count, shape = int(b.size(coordinates, -1)), b.sizes(x)
    row = b.Gather(coordinates, 0, axis=-1)  # If negative it stays so, and still counts from the end.
    for axis in range(1, count):
        index = b.Gather(coordinates, axis, axis=-1)
        row = row * shape[axis] + b.Where(index < 0, index + shape[axis], index)
    rows = b.reshape(x, [b.product(shape[:count]), *shape[count:]] if x.rank > count or count == 1 else [-1])
    if row.rank != 1:
        row = b.Reshape(row, [-1])
        updates = b.reshape(updates, [b.size(row, 0), *shape[count:]])
    spread = b.expand(b.unsqueeze(row, range(1, rows.rank)), b.Shape(updates))
    return [b.reshape(b.ScatterElements(rows, spread, updates, reduction=op.get("reduction")), b.Shape(x))]


@KERNEL_REPAIRS(
    "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2", seen_in="1.19 1.20 1.24"
)
def negative_axes(b: Legalizer, op: OnnxOp) -> Replacement:
    """It ignores a negative axis if the tensor is empty."""
    axes, shape = reduced_axes(op), shape_of(op.operands[0])
    if not axes or min(axes) >= 0 or not shape:
        return None
    return remake(b, op, [op.operands[0], b.constant([axis % len(shape) for axis in axes])], axes=None)


@KERNEL_REPAIRS("ConvTranspose", seen_in="1.32")
def long_output_padding(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes less than a stride of output padding. Each whole stride is as good as a zero of input."""
    padding = op.get("output_padding", ())
    parts = [*map(divmod, padding, op.get("strides", (1,) * len(padding)))]
    if not any(zeros for zeros, _ in parts):
        return None
    (x, *parameters), (zeros, rest) = b.inputs(op), zip(*parts)
    padded = b.Pad(x, [*[0] * (x.rank + 2), *zeros])
    return remake(b, op, [padded, *parameters], output_padding=rest if any(rest) else None)


@KERNEL_REPAIRS("GridSample", seen_in="1.19 1.20 1.24 1.32")
def far_coordinates(b: Legalizer, op: OnnxOp) -> Replacement:
    """Padding with the border, it picks the wrong side for coordinates that overflow an integer."""
    clip = producer(op.operands[1], "Clip")
    is_clipped = clip and [*map(number_of, clip.operands[1:])] == [-_FAR_OUTSIDE, _FAR_OUTSIDE]
    if op.get("padding_mode") != "border" or is_clipped or dtype_of(op.operands[1]) is DType.BF16:
        return None  # bf16 is widened first, or Casts would hide the Clip.
    image, grid = b.inputs(op)
    return remake(b, op, [image, b.Clip(grid, -_FAR_OUTSIDE, _FAR_OUTSIDE)])
