"""Rotary positions as the RotaryEmbedding of opset 23.

The last axis holds pairs, either as two halves or interleaved. Each pair (x1, x2) becomes
(x1 * cos - x2 * sin, x2 * cos + x1 * sin).
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xdsl.ir import BlockArgument, OpResult, SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import END, Value
from ....dialects.onnx.matching import (
    RESHAPES,
    Replacement,
    data_of,
    fits_into,
    number_of,
    numbers_of,
    operand,
    producer,
    slice_cuts,
    sole_producer,
    transpose_order,
)
from ....ir import sizes
from ....ir.sizes import Shape
from ....ir.tensors import TensorData
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from .fuser import TRANSFORMER_FUSIONS, Fuser, either_way, scaling
from .shared_heads import Repetition

_LARGEST_TABLE = 2**24
_KEEP_ROWS = frozenset([*RESHAPES, "Cos", "Sin", "Cast", "Expand"])


class _Pairs(NamedTuple):
    first: SSAValue
    second: SSAValue
    interleaved: bool


def _shape(value: SSAValue) -> Shape:
    return shape_of(value) or ()


def _is_last(op: OnnxOp) -> bool:
    return op.get("axis", 0) in (-1, len(_shape(op.operands[0])) - 1)


def _splits_last_axis(pairs: Shape, whole: Shape) -> bool:
    return bool(whole) and sizes.same_shape(pairs, (*whole[:-1], sizes.floordiv(whole[-1], 2), 2))


def _joined(value: SSAValue) -> _Pairs | None:
    """The two parts that a value is put together from."""
    reshape = producer(value, "Reshape")
    concat = producer(reshape.operands[0] if reshape else value, "Concat")
    if concat is None or len(concat.operands) != 2 or not _is_last(concat):
        return None
    first, second = concat.operands
    if not sizes.same_shape(_shape(first), _shape(second)):
        return None
    if reshape is None:
        return _Pairs(first, second, False)
    one, other = (producer(x, "Unsqueeze") for x in concat.operands)
    if not (one and other and _splits_last_axis(_shape(concat.result), _shape(value))):
        return None
    are_stacked = all(sizes.same_shape(_shape(x.operands[0]), _shape(first)[:-1]) for x in (one, other))
    return _Pairs(one.operands[0], other.operands[0], True) if are_stacked else None


def _whole(part: SSAValue, position: int, interleaved: bool) -> SSAValue | None:
    """The tensor of whose pairs `part` holds the first members, or at position 1 the second."""
    if not isinstance(part, OpResult) or not isinstance(op := part.op, OnnxOp) or not op.operands:
        return None
    x, shape = op.operands[0], _shape(part)
    if op.op_type == "Gather" and interleaved and _is_last(op) and number_of(op.operands[1]) == position:
        reshape = producer(x, "Reshape")
        x = (
            reshape.operands[0]
            if reshape and _splits_last_axis(_shape(x), _shape(reshape.operands[0]))
            else None
        )
    elif op.op_type == "Slice" and shape:
        start, step = (position, 2) if interleaved else (sizes.mul(shape[-1], position), 1)
        cuts = {axis: (first, stride) for axis, (first, _, stride) in (slice_cuts(op) or {}).items()}
        x = x if cuts == {len(shape) - 1: (start, step)} else None
    elif op.op_type != "Split" or interleaved or (len(op.results), part.index) != (2, position):
        return None
    if x is None or not shape or not isinstance(half := shape[-1], int) or not half:
        return None
    return x if sizes.same_shape(_shape(x), (*shape[:-1], 2 * half)) else None


def _rotated(pairs: _Pairs) -> SSAValue | None:
    x = _whole(pairs.first, 0, pairs.interleaved)
    return x if x is _whole(pairs.second, 1, pairs.interleaved) else None


@lru_cache(maxsize=4)
def _holds_equal_pairs(table: TensorData, interleaved: bool) -> bool:
    rows = table.read()
    first, second = (rows[..., ::2], rows[..., 1::2]) if interleaved else np.split(rows, 2, -1)
    return np.array_equal(first, second)


def _row_source(value: SSAValue) -> SSAValue | None:
    """The operand whose rows along the last axis the op moves as wholes, or changes element by element."""
    op, last = value.owner, len(_shape(value)) - 1
    if scaled := scaling(value):
        return scaled[0]
    if not isinstance(op, OnnxOp) or not op.operands or _shape(op.operands[0])[-1:] != _shape(value)[-1:]:
        return None
    keeps_rows = (
        op.op_type in _KEEP_ROWS
        or (op.op_type == "Gather" and not _is_last(op))
        or (op.op_type == "Transpose" and (transpose_order(op) or ())[-1:] == (last,))
        or (op.op_type == "Slice" and not {-1, last} & {*(numbers_of(operand(op, 3)) or [last])})
    )
    return op.operands[0] if keeps_rows else None


def _has_equal_pairs(table: SSAValue, interleaved: bool) -> bool:
    """Whether both members of each pair are certain to be equal, as the operator has one angle for them."""
    if data := data_of(table):
        return data.numel <= _LARGEST_TABLE and _holds_equal_pairs(data, interleaved)
    if (pairs := _joined(table)) and pairs.first is pairs.second:
        return pairs.interleaved == interleaved
    if interleaved and (copies := Repetition.of(table)) and copies[1:] == (len(_shape(table)) - 1, 2):
        return True
    source = _row_source(table)
    return source is not None and _has_equal_pairs(source, interleaved)


def _is_given(table: SSAValue) -> bool:
    source = _row_source(table)
    return isinstance(table, BlockArgument) if source is None else _is_given(source)


def _has_kernel(b: Fuser, op: OnnxOp) -> bool:
    return dtype_of(op.result) is DType.F32 and "RotaryEmbedding" not in b.kernels.absent


def _factors(value: SSAValue, last: OnnxOp) -> list[tuple[SSAValue, SSAValue]]:
    product = sole_producer(value, "Mul", last)
    return list(either_way(product)) if product else []


@TRANSFORMER_FUSIONS("Add")
def rotation_of_whole_rows(b: Fuser, op: OnnxOp) -> Replacement:
    """`x * cos + join(-x2, x1) * sin`"""
    for straight, crossed in either_way(op) if _has_kernel(b, op) else ():
        for turned, sin in _factors(crossed, op):
            pairs = _joined(turned)
            if pairs is None or (negated := producer(pairs.first, "Neg")) is None:
                continue
            x = _rotated(_Pairs(pairs.second, negated.operands[0], pairs.interleaved))
            cos = dict(_factors(straight, op)).get(x) if x is not None else None
            if x is None or cos is None or (heads := _head_axis(_shape(x), cos, sin)) is None:
                continue
            unproved = [table for table in (cos, sin) if not _has_equal_pairs(table, pairs.interleaved)]
            if all(b.can_branch and _is_given(table) for table in unproved):
                tables = b.wrap(cos), b.wrap(sin)
                return [_rotate_rows(b, b.wrap(x), heads, pairs.interleaved, tables, bool(unproved))]
    return None


@TRANSFORMER_FUSIONS("Concat Reshape")
def rotation_of_pairs(b: Fuser, op: OnnxOp) -> Replacement:
    """`join(x1 * cos - x2 * sin, x2 * cos + x1 * sin)`, which a product of complex numbers also is."""
    if not _has_kernel(b, op) or (pairs := _joined(op.result)) is None:
        return None
    real, imaginary = sole_producer(pairs.first, "Sub", op), sole_producer(pairs.second, "Add", op)
    if real is None or imaginary is None:
        return None
    terms = [_factors(term, op) for term in imaginary.operands]
    for x1, cos in _factors(real.operands[0], op):
        for x2, sin in _factors(real.operands[1], op):
            x = _rotated(_Pairs(x1, x2, pairs.interleaved))
            crosses = any((x2, cos) in one and (x1, sin) in other for one, other in (terms, terms[::-1]))
            if x is not None and crosses and (heads := _head_axis(_shape(x1), cos, sin)) is not None:
                return [_rotate(b, b.wrap(x), heads, pairs.interleaved, b.wrap(cos), b.wrap(sin))]
    return None


def _head_axis(shape: Shape, *tables: SSAValue) -> int | None:
    """The axis of four, 1 or 2, along which the angles do not change."""
    angles = [_shape(table) for table in tables]
    if len(shape) != 4 or not all(x[-1:] == shape[-1:] and fits_into(x, shape) for x in angles):
        return None
    for axis in (1, 2):
        is_counted = isinstance(shape[axis], int) and shape[axis] != 0
        if is_counted and all(x[axis - 4 : axis - 3] in ((), (1,)) for x in angles):
            return axis
    return None


def _rotate_rows(
    b: Fuser, x: Value, head_axis: int, interleaved: bool, tables: Sequence[Value], needs_check: bool
) -> Value:
    """If the members of a pair turn out to have different angles, the second ones are rotated anew."""
    width = b.size(x, 3)
    assert isinstance(width, int)
    cuts = [(0, END, 2), (1, END, 2)] if interleaved else [(0, width // 2, 1), (width // 2, END, 1)]
    first = [b.slice(table, -1, *cuts[0]) for table in tables]
    y = _rotate(b, x, head_axis, interleaved, *first)
    if not needs_check:
        return y
    second = [b.slice(table, -1, *cuts[1]) for table in tables]
    gaps = [b.ReduceL1(one - other, keepdims=0) for one, other in zip(first, second)]

    def mended() -> list[Value]:
        is_first = np.arange(width) % 2 == 0 if interleaved else np.arange(width) < width // 2
        return [b.Where(b.constant(is_first), y, _rotate(b, x, head_axis, interleaved, *second))]

    return b.branch(b.Equal(gaps[0] + gaps[1], 0), lambda: [y], mended)[0]


def _rotate(b: Fuser, x: Value, head_axis: int, interleaved: bool, *tables: Value) -> Value:
    """The operator broadcasts its tables over the heads alone."""
    positions = b.size(x, 0), b.size(x, 3 - head_axis), 1
    padded = (b.unsqueeze(table, range(4 - table.rank)) for table in tables)
    cos, sin = (b.expand(b.Squeeze(table, [head_axis]), positions) for table in padded)
    order = 1 if interleaved else None
    if head_axis == 1:
        return b.RotaryEmbedding(x, cos, sin, interleaved=order)
    heads, width = b.size(x, 2), b.size(x, 3)
    y = b.RotaryEmbedding(b.Reshape(x, [0, 0, heads * width]), cos, sin, interleaved=order, num_heads=heads)
    return b.Reshape(y, [0, 0, heads, width])
