"""Faults that the newest ONNX Runtime no longer has, but versions that people deploy do."""

import math

from xdsl.ir import Operation, SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, operand, producer, remake
from ...ir import program
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import GUARDED, Workarounds

OLDER_VERSIONS = Workarounds()

_PAD_WITH_AXES = 18
_NEW_AVERAGE_POOL = 19
_ABOVE_F32 = 1e300


def _may_be_nan(x: SSAValue) -> bool:
    if cast := producer(x, "Cast"):
        return _may_be_nan(cast.operands[0])
    dtype = dtype_of(x)
    is_drawn = isinstance(x.owner, Operation) and x.owner.name.startswith("onnx.Random")
    return dtype is not None and dtype.is_float and not is_drawn


@OLDER_VERSIONS("TopK", seen_in="1.19 1.20 1.24")
def nan_in_order(b: Legalizer, op: OnnxOp) -> Replacement:
    """It does not rank NaN highest, and one NaN can put the other elements out of order."""
    if not _may_be_nan(op.operands[0]):
        return None
    (x, count), axis = b.inputs(op), op.get("axis", -1)

    def positions(keys: Value, count: Value) -> Value:
        _, found = b.several("TopK", 2, keys, count, axis=axis, largest=op.get("largest"))
        assert isinstance(found.ssa.owner, Operation)
        program.put(found.ssa.owner, GUARDED, True)
        return found

    if x.dtype is DType.F64:  # No number is to spare. TopK is stable, so a first one settles NaN against inf.
        order = positions(b.cast(b.IsNaN(x), DType.I32), b.Gather(b.Shape(x), [axis]))
        keys = b.GatherElements(x, order, axis=axis)
        indices = b.GatherElements(
            order, positions(b.Where(b.Equal(keys, keys), keys, math.inf), count), axis=axis
        )
    else:
        wide = b.cast(b.Max(x, x) if x.dtype is DType.F16 else x, DType.F64)  # Max keeps the rounding to f16.
        is_number = b.Equal(wide, wide)  # OpenVINO gets a Where wrong that asks IsNaN.
        indices = positions(b.Where(is_number, b.Min(wide, _ABOVE_F32), math.inf), count)
    return [b.GatherElements(x, indices, axis=axis), indices]


def _is_variance(x: SSAValue) -> bool:
    """Of a norm. ONNX Runtime fuses those nodes only as long as they stand together."""
    if copy := producer(x, "Max"):
        x = copy.operands[0] if len(set(copy.operands)) == 1 else x
    total = producer(x, "Add")
    return total is not None and any(producer(term, "ReduceMean") for term in total.operands)


@OLDER_VERSIONS("Sqrt", seen_in="1.19 1.20")
def root_of_infinity(b: Legalizer, op: OnnxOp) -> Replacement:
    """Below f64, it gives NaN for inf."""
    (source,) = op.operands
    if dtype_of(source) is DType.F64 or not _may_be_nan(source) or _is_variance(source):
        return None
    x = b.wrap(source)
    is_infinite, (root,) = b.Equal(x, math.inf), remake(b, op, [x], None, None, **{GUARDED: True})
    return [b.Where(is_infinite, x, b.wrap(root))]


@OLDER_VERSIONS("AveragePool", seen_in="1.24")
def uneven_counted_pads(b: Legalizer, op: OnnxOp) -> Replacement:
    """With `count_include_pad`, it takes the padding of one axis for that of another."""
    pads = op.get("pads", ())
    is_affected = b.target_opset >= _NEW_AVERAGE_POOL and len(pads) > 2 and len(set(pads)) > 1
    if not (is_affected and op.get("count_include_pad")) or op.get("ceil_mode"):
        return None  # No lowering writes `ceil_mode`.
    count = len(pads) // 2
    padded = b.Pad(b.inputs(op)[0], [0, 0, *pads[:count], 0, 0, *pads[count:]])
    return remake(b, op, [padded], pads=None, count_include_pad=None)


def _is_pooled(x: SSAValue) -> bool:
    readers = [use.operation for use in x.uses]
    return any(
        op.name in ("onnx.AveragePool", "onnx.MaxPool")
        or (op.name == "onnx.Cast" and _is_pooled(op.results[0]))
        for op in readers
    )


@OLDER_VERSIONS("Pad", seen_in="1.20 1.24")
def pad_before_pooling(b: Legalizer, op: OnnxOp) -> Replacement:
    """It merges a Pad into the pooling that follows, which then ignores the zeros."""
    if op.get("mode", "constant") != "constant" or operand(op, 3) is not None or not _is_pooled(op.result):
        return None
    shape = shape_of(op.result)
    if b.target_opset >= _PAD_WITH_AXES and shape:  # It leaves a Pad alone that names its axes.
        return remake(b, op, [*op.operands[:2], operand(op, 2), b.constant([*range(len(shape))])])
    y = b.wrap(remake(b, op, op.operands)[0])
    return [b.Max(y, y)]


def _is_transposed(x: SSAValue) -> bool:
    """Also before casts and scalings, which the optimiser takes out of the way."""
    while step := producer(x, "Cast") or producer(x, "Identity") or producer(x, "Mul") or producer(x, "Div"):
        x = next((each for each in step.operands if shape_of(each) != ()), step.operands[0])
    return producer(x, "Transpose") is not None


@OLDER_VERSIONS("MatMul", seen_in="1.19 1.20 1.24")
def transposed_doubles(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fuses a Transpose into a product of f64, and then has no kernel."""
    if dtype_of(op.result) is not DType.F64 or not any(map(_is_transposed, op.operands)):
        return None
    return remake(b, op, [b.Sum(x) if _is_transposed(x.ssa) else x for x in b.inputs(op)])
