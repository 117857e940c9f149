"""Ops that only move elements."""

from xdsl.ir import OpResult, SSAValue

from ....dialects import onnx
from ....dialects.onnx import OnnxOp, skip_identity
from ....dialects.onnx.builder import END, GraphBuilder
from ....dialects.onnx.matching import (
    RESHAPES,
    Replacement,
    Rules,
    data_of,
    numbers_of,
    operand,
    producer,
    reduced_axes,
    remake,
    slice_cuts,
    sole_producer,
    transpose_order,
)
from ....ir import sizes
from ....ir.sizes import Dim, Shape
from ....ir.traits import Draws
from ....ir.types import shape_of
from ....support.dtypes import DType

LAYOUT = Rules()


def _have_same_shape(x: SSAValue, y: SSAValue) -> bool:
    first, second = shape_of(x), shape_of(y)
    return first is not None and second is not None and sizes.same_shape(first, second)


def _elements(b: GraphBuilder, vector: SSAValue) -> Shape | None:
    facts = b.facts_of(vector)
    return facts and facts.elements


@LAYOUT("Identity")
def identity(b: GraphBuilder, op: OnnxOp) -> Replacement:
    """One that states a type stays, unless the op before it can state that instead."""
    x = op.operands[0]
    adjacent = isinstance(x, OpResult) and x.op.parent is op.parent and shape_of(op.result) is not None
    return [x] if adjacent else skip_identity(b, op)


@LAYOUT("Dropout")
def dropout_at_inference(_: GraphBuilder, op: OnnxOp) -> Replacement:
    return op.operands[:1] if len(op.results) == 1 and not Draws.holds(op) else None


@LAYOUT("Reshape Flatten Squeeze Unsqueeze Expand Tile")
def same_shape(_: GraphBuilder, op: OnnxOp) -> Replacement:
    return op.operands[:1] if _have_same_shape(op.operands[0], op.result) else None


@LAYOUT("Expand Tile")
def repeat_once(_: GraphBuilder, op: OnnxOp) -> Replacement:
    counts, shape = numbers_of(op.operands[1]), shape_of(op.operands[0])
    once = counts is not None and shape is not None and len(counts) <= len(shape) and set(counts) <= {1}
    return op.operands[:1] if once else None


@LAYOUT("Pad")
def pad_nothing(_: GraphBuilder, op: OnnxOp) -> Replacement:
    pads = op.get("pads") or numbers_of(operand(op, 1))
    return op.operands[:1] if pads and not any(pads) else None


@LAYOUT("Split")
def split_in_one(_: GraphBuilder, op: OnnxOp) -> Replacement:
    return op.operands[:1] if len(op.results) == 1 else None


@LAYOUT("Transpose")
def merge_transposes(b: GraphBuilder, op: OnnxOp) -> Replacement:
    x, order = op.operands[0], transpose_order(op)
    if order is None:
        return None
    if (inner := producer(x, "Transpose")) and (first := transpose_order(inner)) and len(first) == len(order):
        x, order = inner.operands[0], tuple(first[axis] for axis in order)
    if order == tuple(range(len(order))):
        return [x]
    return None if x is op.operands[0] else remake(b, op, [x], perm=order)


@LAYOUT("Squeeze")
def undo_unsqueeze(_: GraphBuilder, op: OnnxOp) -> Replacement:
    inner, axes = producer(op.operands[0], "Unsqueeze"), reduced_axes(op)
    return inner.operands[:1] if inner and axes and list(axes) == list(reduced_axes(inner) or ()) else None


@LAYOUT("Unsqueeze")
def merge_unsqueezes(b: GraphBuilder, op: OnnxOp) -> Replacement:
    inner, shape = producer(op.operands[0], "Unsqueeze"), shape_of(op.result)
    if inner is None or not shape or b.opset < 13:
        return None
    first, second = reduced_axes(inner), reduced_axes(op)
    if not first or not second:
        return None
    added = {axis % len(shape) for axis in second}
    kept = [axis for axis in range(len(shape)) if axis not in added]
    if not all(-len(kept) <= axis < len(kept) for axis in first):
        return None
    return remake(b, op, [inner.operands[0], b.constant(sorted(added | {kept[axis] for axis in first}))])


@LAYOUT("Reshape Flatten Squeeze Unsqueeze")
def merge_reshapes(b: GraphBuilder, op: OnnxOp) -> Replacement:
    x = op.operands[0]
    if isinstance(inner := x.owner, OnnxOp) and inner.name[5:] in RESHAPES:
        x = inner.operands[0]
        if _have_same_shape(x, op.result):
            return [x]
        if (target := _constant_target(shape_of(x), _wanted(b, op))) is not None:
            return _reshape(b, op, x, target)
        if op.op_type == "Reshape" and not _copies_sizes(b, op):
            return remake(b, op, [x, op.operands[1]])
    if op.op_type != "Reshape" or (data_of(op.operands[1]) and not op.get("allowzero")):
        return None
    target = _constant_target(shape_of(op.operands[0]), _wanted(b, op))
    return None if target is None else _reshape(b, op, op.operands[0], target)


def _copies_sizes(b: GraphBuilder, op: OnnxOp) -> bool:
    """Whether a 0 in the target of a Reshape may stand for the size of the input."""
    target = _elements(b, op.operands[1])
    return not op.get("allowzero") and (target is None or not all(sizes.differ(dim, 0) for dim in target))


def _wanted(b: GraphBuilder, op: OnnxOp) -> Shape | None:
    """The shape of the result, with -1 where it is unknown and the op has a -1 itself."""
    shape = shape_of(op.result)
    target = _elements(b, op.operands[1]) if op.op_type == "Reshape" else None
    if target is None or (shape is not None and len(shape) != len(target)):
        return shape

    def best(declared: Dim, given: Dim) -> Dim:
        stated = given is not None and (op.get("allowzero") or sizes.differ(given, 0))
        return given if stated and not isinstance(declared, int) else declared

    return tuple(map(best, shape or (None,) * len(target), target))


def _constant_target(old: Shape | None, new: Shape | None) -> list[int] | None:
    """A target of numbers, where 0 copies a size and -1 takes what is left."""
    if new is None:
        return None
    target = [
        dim
        if isinstance(dim, int) and dim
        else 0
        if old and axis < len(old) and sizes.same(dim, old[axis])
        else None
        for axis, dim in enumerate(new)
    ]
    if None not in target:
        return [dim or 0 for dim in target]
    # What is left over says nothing if another size is 0.
    others = [dim for dim, found in zip(new, target) if found is not None]
    if len(others) < len(new) - 1 or not all(sizes.at_most(1, dim) for dim in others):
        return None
    return [-1 if dim is None else dim for dim in target]


def _reshape(b: GraphBuilder, op: OnnxOp, x: SSAValue, target: list[int]) -> Replacement:
    return b.add(
        onnx.op_class("Reshape").make([x, b.constant(target, DType.I64).ssa], op.result_types)
    ).results


@LAYOUT("Slice")
def merge_slices(b: GraphBuilder, op: OnnxOp) -> Replacement:
    x, steps, cuts = op.operands[0], operand(op, 4), slice_cuts(op)
    forward = steps is None or min(numbers_of(steps) or [0]) > 0
    if (forward and _have_same_shape(x, op.result)) or (cuts and set(cuts.values()) == {(0, END, 1)}):
        return [x]
    inner = sole_producer(x, "Slice", op)
    if not cuts or not inner or not (first := slice_cuts(inner)) or first.keys() & cuts.keys():
        return None
    starts, ends, strides = zip(*(first | cuts).values())
    bounds = (b.constant(each, DType.I64) for each in (starts, ends, [*first, *cuts], strides))
    return remake(b, op, [inner.operands[0], *bounds])


@LAYOUT("Concat")
def merge_concats(b: GraphBuilder, op: OnnxOp) -> Replacement:
    axis, parts = op.get("axis"), list[SSAValue]()
    for part in op.operands:
        inner, shape = sole_producer(part, "Concat", op), shape_of(part)
        if inner and inner.get("axis") == axis and len(inner.operands) <= 16:
            parts += inner.operands
        elif not (shape and -len(shape) <= axis < len(shape) and shape[axis] == 0):
            parts.append(part)
    if len(parts) == 1:
        return parts
    return remake(b, op, parts) if parts and parts != list(op.operands) else None
