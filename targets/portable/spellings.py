"""Where ONNX has two ways to say a thing, the one that more runtimes read."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, number_of, numbers_of, operand, producer, remake
from ...ir import sizes
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

SPELLINGS = Workarounds()

_MOST_STORED_ZEROS = 2**14
_AXES_INPUT = {"CumSum": 1, "Slice": 3, "Squeeze": 1, "Unsqueeze": 1}


# Softmax and the norms keep their -1, since ONNX Runtime's fusions look for it.
@SPELLINGS("ArgMax ArgMin Concat Gather GatherElements ScatterElements Split TopK", seen_in="OpenCV")
def negative_axis(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fails on a negative axis of ScatterElements. These count from the front."""
    axis: int = op.get("axis", 0)
    shape = shape_of(op.operands[0]) if axis < 0 else None
    return remake(b, op, op.operands, axis=axis + len(shape)) if shape and -len(shape) <= axis else None


@SPELLINGS(" ".join(_AXES_INPUT), seen_in="OpenCV")
def negative_axes_input(b: Legalizer, op: OnnxOp) -> Replacement:
    """So do these, whose axes are an input."""
    position = _AXES_INPUT[op.op_type]
    axes = numbers_of(operand(op, position))
    if not axes or min(axes) >= 0:
        return None
    shape = shape_of(op.result if op.op_type == "Unsqueeze" else op.operands[0])
    if not shape or min(axes) < -len(shape):
        return None
    operands: list[SSAValue | Value] = [*op.operands]
    given = b.wrap(op.operands[position])
    counted = np.reshape([axis % len(shape) for axis in axes], [-1] * given.rank)
    operands[position] = b.constant(counted, given.dtype)
    return remake(b, op, operands)


def small_source(x: SSAValue) -> tuple[SSAValue, int] | None:
    """The integers that `x` was widened from, and the largest magnitude that their type has."""
    while (cast := producer(x, "Cast")) and dtype_of(x) in (DType.I64, DType.I32):
        x = cast.operands[0]
    dtype = dtype_of(x)
    if dtype is DType.BOOL:
        return x, 1
    return (x, 2 ** (8 * dtype.itemsize)) if dtype and dtype.is_integer and dtype.itemsize < 4 else None


@SPELLINGS("CumSum", seen_in="tract")
def count_in_i32(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes a Cast to i64 for a size, which it cannot add up. Sums that provably fit are made in i32."""
    source, shape = small_source(op.operands[0]), shape_of(op.result)
    axis: int | None = number_of(op.operands[1])
    if dtype_of(op.result) is not DType.I64 or source is None or axis is None or not shape:
        return None
    if not sizes.at_most(shape[axis], (2**31 - 1) // source[1]):
        return None
    sums = b.CumSum(b.cast(b.wrap(source[0]), DType.I32), b.wrap(op.operands[1]), **op.onnx_attributes)
    return [b.cast(sums, DType.I64)]


@SPELLINGS("LayerNormalization", seen_in="a precaution")
def zero_bias(b: Legalizer, op: OnnxOp) -> Replacement:
    """A missing bias is written as zeros, so that a runtime need not know it to be optional."""
    if operand(op, 2) is not None or not b.runs(op):
        return None
    x, scale = b.inputs(op)
    shape = scale.facts.static_shape
    is_small = shape is not None and np.prod(shape) <= _MOST_STORED_ZEROS
    zeros = b.constant(np.zeros(shape or ()), scale.dtype) if is_small else b.full_like(scale, 0)
    return remake(b, op, [x, scale, zeros])


@SPELLINGS("Resize", seen_in="OpenCV")
def resize_as_image(b: Legalizer, op: OnnxOp) -> Replacement:
    """It resizes only images. A signal becomes an image of one row."""
    if len(shape_of(op.operands[0]) or ()) != 3 or op.get("axes") or operand(op, 1) is not None:
        return None

    def with_row(numbers: Value | None) -> Value | None:
        if numbers is None or numbers.facts.shape != (3,):
            return numbers
        if known := numbers_of(numbers.ssa):
            return b.constant([*known[:2], 1, known[2]], numbers.dtype)
        return b.Concat(b.slice(numbers, 0, 0, 2), [1], b.slice(numbers, 0, 2), axis=0)

    image, factors = b.unsqueeze(b.inputs(op)[0], [2]), (with_row(b.optional(op, i)) for i in (2, 3))
    given = [*factors][: len(op.operands) - 2]
    return [b.squeeze(b.Resize(image, None, *given, **op.onnx_attributes), [2])]
