"""Ops whose operands are all constants."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from xdsl.ir import Operation, SSAValue

from ....dialects.onnx import UNFOLDED, OnnxOp
from ....dialects.onnx.matching import (
    RESHAPES,
    Replacement,
    add_constant,
    data_of,
    derived_name,
    is_absent,
    numbers_of,
    operand,
    transpose_order,
)
from ....ir.computed import Computed
from ....ir.evaluation import OPERATORS, evaluate, quantizing_shape, slices
from ....ir.rewriting import erase, is_unused, ops_below
from ....ir.tensors import INLINE_LIMIT, Dense, DenseAttr, TensorData, contiguous_strides
from ....ir.types import dtype_of, shape_of, static_shape_of
from ....ir.weights import Weight
from ....support.dtypes import DType
from .folder import FOLDS, Folder

# Whatever the elements are, these succeed. So does all arithmetic in floats.
_MOVES = frozenset({*RESHAPES, "Transpose", "Slice", "Concat", "Gather"})
_TO_INTEGERS = _MOVES | {"Clip", "IsNaN", "QuantizeLinear"}
# ONNX Runtime passes the f16 results of these on unrounded, and a model may depend on that.
_INEXACT = frozenset({"Exp", "Log", "Sin", "Cos", "Tanh"})
_FOLDABLE = frozenset(f"onnx.{op_type}" for op_type in (*OPERATORS, "Split", "Identity"))


@FOLDS(" ".join(sorted(OPERATORS)))
def fold_constants(b: Folder, op: OnnxOp) -> Replacement:
    if not _has_constant_operands(op) or (dtype := dtype_of(op.result)) is None or dtype.is_complex:
        return None
    if (dtype is DType.F16 and op.op_type in _INEXACT) or not _may_consume(b, op):
        return None
    inputs = [data_of(value) for value in op.operands]
    data = None if all(each is None or isinstance(each, Dense) for each in inputs) else _pending(b, op)
    if data is None and all(each is None or each.numel <= b.limit for each in inputs):
        array = evaluate(op.op_type, op.onnx_attributes, [x and x.read() for x in inputs], dtype, b.limit)
        data = None if array is None else DenseAttr.of(array).data
    if data is None:
        return None
    folded = add_constant(b, data, derived_name(op.op_type, *op.operands))
    _release_operands(op)
    return [folded]


def _release_operands(op: Operation) -> None:
    """Otherwise every step of a long computation would stay in memory."""
    owners = [value.owner for value in op.operands]
    op.operands = ()
    for owner in owners:
        if isinstance(owner, Operation) and owner.parent is not None and is_unused(owner):
            erase(owner)


@FOLDS("Identity")
def pass_constant_on(_: Folder, op: OnnxOp) -> Replacement:
    return op.operands if data_of(op.operands[0]) else None


@FOLDS("Split")
def split_constant(b: Folder, op: OnnxOp) -> Replacement:
    whole = data_of(op.operands[0])
    shapes = [shape for shape in map(static_shape_of, op.results) if shape]
    if whole is None or len(shapes) != len(op.results) or not _may_consume(b, op):
        return None
    axis: int = op.get("axis", 0)
    if not all(-len(whole.shape) <= axis < len(shape) == len(whole.shape) for shape in shapes):
        return None
    ends = list(accumulate(shape[axis] for shape in shapes))
    parts = filter(None, (_sliced(whole, [start], [end], [axis]) for start, end in zip([0, *ends], ends)))
    return [add_constant(b, part, derived_name(op.op_type, op.operands[0])) for part in parts]


def _has_constant_operands(op: Operation) -> bool:
    return all(data_of(value) or is_absent(value) for value in op.operands) and not _is_kept(op)


def _is_kept(op: Operation) -> bool:
    return UNFOLDED in op.attributes or _dequantizes(op)


def _is_levels(x: SSAValue) -> bool:
    """Whether it may be a quantized weight. Positions and counts are i64, and zero points are vectors."""
    dtype = dtype_of(x)
    return dtype is not None and dtype.is_integer and dtype.itemsize < 8 and len(shape_of(x) or ()) > 1


def _dequantizes(op: Operation) -> bool:
    """Whether it makes floats of integer weights, or of what will fold into such."""
    dtype = dtype_of(op.results[0]) if op.name == "onnx.Cast" else None
    if dtype is None or not dtype.is_float or not _is_levels(source := op.operands[0]):
        return False
    return data_of(source) is None or derived_name("Cast", source) is not None


def _may_consume(b: Folder, op: OnnxOp) -> bool:
    """Whether folding would not store a weight twice, or make a large one larger."""

    def matters(x: SSAValue) -> bool:
        if (data := data_of(x)) is None:
            return False
        is_weight = isinstance(x.owner, Operation) and "name" in x.owner.attributes
        # Frozen weights have no names, and may be tied all the same.
        is_weight |= isinstance(data, Weight) and op.op_type == "Transpose" and data.numel > INLINE_LIMIT
        return data.numel > b.limit or (
            is_weight and (data.numel > INLINE_LIMIT or op.op_type == "Transpose")
        )

    def is_excerpt_of(x: SSAValue) -> bool:
        return _bytes(op.results) <= min(b.limit, _bytes([x]) / 16)

    return all(is_excerpt_of(x) or _is_used_up(b, x) for x in op.operands if matters(x))


def _is_used_up(b: Folder, weight: SSAValue) -> bool:
    """Whether all that reads a weight folds, and for a large one into no more bytes than went in.

    A vector of scales may stay as well, if what it gives goes into a much larger weight.
    """
    if weight not in b.is_used_up:
        pending, seen = [weight], set[Operation]()
        consumed, stored = {weight}, set[SSAValue]()
        while pending:
            value = pending.pop()
            for user in {use.operation for use in value.uses} - seen:
                if user.name == "onnx.Shape":
                    continue
                if not _will_fold(b, user):
                    stored.add(value)
                    continue
                seen.add(user)
                consumed.update(filter(data_of, user.operands))
                pending += user.results
        is_unpacked = _is_levels(weight) and any((t := dtype_of(x)) and t.is_integer for x in stored)
        may_grow = math.prod(static_shape_of(weight) or ()) <= b.limit and not is_unpacked
        shrinks, is_scale = _bytes(stored) <= _bytes(consumed), 4 * _bytes([weight]) <= _bytes(consumed)
        b.is_used_up[weight] = shrinks and is_scale if weight in stored else shrinks or may_grow
    return b.is_used_up[weight]


def _will_fold(b: Folder, op: Operation) -> bool:
    """Also if an operand is yet to become a constant, as the norm of a weight that divides it."""
    if b.foldable is None:
        b.foldable = set()
        top = op.get_toplevel_object()
        for each in ops_below(top) if isinstance(top, Operation) else ():
            known = (data_of(x) or is_absent(x) or x.owner in b.foldable for x in each.operands)
            if each.name in _FOLDABLE and all(known) and not _is_kept(each):
                b.foldable.add(each)
    return op in b.foldable or (op.name in _FOLDABLE and _has_constant_operands(op))


def _bytes(values: Iterable[SSAValue]) -> float:
    sized = ((dtype_of(value), static_shape_of(value)) for value in values)
    return sum(
        math.inf if not dtype or shape is None else dtype.itemsize * math.prod(shape)
        for dtype, shape in sized
    )


def _pending(b: Folder, op: OnnxOp) -> TensorData | None:
    """The result, without reading a weight."""
    dtype, shape, first = dtype_of(op.result), static_shape_of(op.result), data_of(op.operands[0])
    if dtype is None or shape is None or first is None or not math.prod(shape):
        return None
    narrows = op.op_type == "Cast" and first.dtype.is_integer and dtype.itemsize < first.dtype.itemsize
    if not (dtype.is_float or op.op_type in _TO_INTEGERS or (narrows and first.numel > b.limit)):
        return None
    if (view := _view(op, first, shape)) is not None:
        return view
    if op.op_type == "Transpose" and len(transpose_order(op) or ()) != len(first.shape):
        return None
    if op.op_type == "Slice":
        return _sliced(first, *(numbers_of(operand(op, position)) for position in range(1, 5)))
    inputs = tuple(data for data in map(data_of, op.operands) if data)
    if len(inputs) != len(op.operands) or not _cannot_fail(b, op, inputs):
        return None
    computed = Computed(dtype, shape, op.op_type, inputs, tuple(sorted(op.onnx_attributes.items())))
    if not computed.is_within_limits and computed.numel > b.limit:  # Its scales may have taken many steps.
        small = (x if x.numel > b.limit or not isinstance(x, Computed) else _read(x) for x in inputs)
        computed = replace(computed, inputs=tuple(small))
    return computed if computed.is_within_limits else None


def _read(data: TensorData) -> TensorData:
    return DenseAttr.of(data.read()).data


def _view(op: OnnxOp, data: TensorData, shape: tuple[int, ...]) -> TensorData | None:
    """A transposed or reshaped weight. A pending cast stays outermost, where it is streamed."""
    if isinstance(data, Computed) and data.op_type == "Cast" and data.dtype.is_float:
        view = _view(op, data.inputs[0], shape)
        return view and replace(data, shape=view.shape, inputs=(view,))
    if not isinstance(data, Weight):
        return None
    if op.op_type == "Transpose":
        order = transpose_order(op)
        return data.transposed(order) if order and len(order) == len(data.shape) else None
    if op.op_type in RESHAPES and data.is_contiguous and math.prod(shape) == data.numel:
        return replace(data, shape=shape, strides=contiguous_strides(shape))
    return None


def _cannot_fail(b: Folder, op: OnnxOp, inputs: Sequence[TensorData]) -> bool:
    """An op that fails must stay, as it may lie in a branch that is never taken."""
    if op.op_type == "Clip":
        return not op.onnx_attributes and not any(bound.shape for bound in inputs[1:])
    if op.op_type == "QuantizeLinear" and len(inputs) > 1:
        x, scale, *zero = inputs
        is_usual = x.dtype is scale.dtype is DType.F32 and dtype_of(op.result) in (DType.U8, DType.I8)
        fits = quantizing_shape(op.onnx_attributes, x.shape, scale.shape) is not None
        return is_usual and fits and [each.shape for each in zero] in ([], [scale.shape])
    if op.op_type != "Gather":
        return op.op_type != "GatherElements" and all(each.numel for each in inputs)
    table, indices = inputs
    axis: int = op.get("axis", 0)
    if indices.numel > b.limit or not indices.numel or not -len(table.shape) <= axis < len(table.shape):
        return False
    read = indices.read()
    return -table.shape[axis] <= int(read.min()) and int(read.max()) < table.shape[axis]


def _sliced(data: TensorData, *bounds: Sequence[int] | None) -> TensorData | None:
    if (taken := slices(data.shape, *bounds)) is None:
        return None
    shape = tuple(map(len, taken))
    if isinstance(data, Weight) and all(each and each.step > 0 for each in taken):
        start = data.start + sum(each.start * stride for each, stride in zip(taken, data.strides))
        steps = (each.step if len(each) > 1 else 1 for each in taken)
        return replace(data, shape=shape, start=start, strides=tuple(map(int.__mul__, steps, data.strides)))
    given = (DenseAttr.of(np.array(each, np.int64)).data for each in _with_axes(*bounds))
    computed = Computed(data.dtype, shape, "Slice", (data, *given))
    return computed if not isinstance(data, Dense) and computed.is_within_limits else _read(computed)


def _with_axes(*bounds: Sequence[int] | None) -> list[Sequence[int]]:
    starts, ends, axes, steps = (*bounds, None, None)[:4]
    count = len(starts or ())
    return [starts or (), ends or (), axes or range(count), steps or [1] * count]
