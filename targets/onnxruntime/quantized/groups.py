"""Weights with a scale for each group of a row. Lowerings dequantize them as a matrix of groups."""

from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import SSAValue

from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import (
    Replacement,
    Rules,
    add_constant,
    data_of,
    derived_name,
    producer,
    remake,
)
from ....ir.computed import Computed, arrays_of, attribute_of
from ....ir.tensors import Dense, DenseAttr, TensorData
from ....ir.types import shape_of, static_shape_of
from ....support.dtypes import DType
from ....support.protobuf_text import message_text
from ...legalizer import Legalizer
from .grids import BYTES, dequantized

GROUPS = Rules()
FOUR_BITS = Rules()

_OPSET_WITH_BLOCKS = 21


class _Grouped(NamedTuple):
    """The operands of a DequantizeLinear, each with a row for each row of the weight."""

    op: OnnxOp
    matrices: list[Value]
    group: int

    @staticmethod
    def of(b: Legalizer, weight: SSAValue) -> "_Grouped | None":
        reshape, shape = producer(weight, "Reshape"), static_shape_of(weight)
        grid = dequantized(reshape.operands[0]) if reshape else None
        if not grid or not shape or len(shape) != 2 or grid.dtype not in BYTES or not grid.is_along(0):
            return None
        groups = static_shape_of(grid.levels)
        if not groups or len(groups) != 2 or not data_of(grid.levels) or not grid.op.result.has_one_use():
            return None
        if 0 in shape or shape[1] % groups[1]:
            return None
        return _Grouped(grid.op, [_with_rows(b, x, shape[0]) for x in b.inputs(grid.op)], groups[1])


def _with_rows(b: Legalizer, x: Value, rows: int) -> Value:
    data = data_of(x.ssa)
    matrix = data and _reshaped(data, rows, data.numel // rows)
    if matrix is None or (isinstance(matrix, Computed) and not matrix.is_within_limits):
        return b.reshape(x, [rows, -1])
    return b.wrap(add_constant(b, matrix, derived_name("Reshape", x.ssa)))


def _reshaped(data: TensorData, *shape: int) -> TensorData:
    if isinstance(data, Dense):
        return Dense(data.dtype, shape, data.raw)
    return Computed(data.dtype, shape, "Reshape", (data, _dense(shape, DType.I64)))


def _dense(numbers: object, dtype: DType) -> TensorData:
    return DenseAttr.of(np.array(numbers, dtype.numpy)).data


def _is_table(weight: SSAValue) -> bool:
    readers = ((use.operation, use.index) for use in weight.uses)
    return all(
        _is_table(op.results[0]) if op.name == "onnx.Cast" else (op.name, position) == ("onnx.Gather", 0)
        for op, position in readers
    )


@GROUPS("Gather")
def look_up_before_casting(b: Legalizer, op: OnnxOp) -> Replacement:
    """A table of a narrow float type is dequantized in f32."""
    if (cast := producer(op.operands[0], "Cast")) is None or not _is_table(table := cast.operands[0]):
        return None
    if not dequantized(reshape.operands[0] if (reshape := producer(table, "Reshape")) else table):
        return None
    rows = b.Gather(b.wrap(table), b.wrap(op.operands[1]), axis=op.get("axis"))
    return [b.cast(rows, b.wrap(op.result).dtype)]


@GROUPS("Gather")
def look_up_groups(b: Legalizer, op: OnnxOp) -> Replacement:
    """Otherwise every run would dequantize the whole table of an embedding."""
    is_lookup = op.get("axis", 0) == 0 and shape_of(op.operands[1]) is not None and _is_table(op.operands[0])
    if not is_lookup or (table := _Grouped.of(b, op.operands[0])) is None:
        return None
    indices = b.wrap(op.operands[1])
    levels, *parameters = (b.Gather(each, indices) for each in table.matrices)
    count = b.numel(parameters[0])
    real = b.DequantizeLinear(
        b.reshape(levels, [count, table.group]), *(b.reshape(each, [count]) for each in parameters), axis=0
    )
    return [b.reshape(real, b.Shape(levels))]


@GROUPS("Reshape")
def groups_as_blocks(b: Legalizer, op: OnnxOp) -> Replacement:
    if b.target_opset < _OPSET_WITH_BLOCKS or _is_table(op.result):
        return None
    weight = _Grouped.of(b, op.result)
    return weight and remake(b, weight.op, weight.matrices, op.result_types, axis=1, block_size=weight.group)


@FOUR_BITS("DequantizeLinear")
def two_levels_to_a_byte(b: Legalizer, op: OnnxOp) -> Replacement:
    """This comes last, since no other rule can see such integers."""
    grid = dequantized(op.result)
    if not grid or not op.get("block_size") or grid.dtype not in BYTES or not grid.levels.has_one_use():
        return None
    stored = [grid.levels, *filter(None, [grid.zero])]
    packed = [_packed(data) for data in map(data_of, stored) if data]
    if len(packed) != len(stored) or None in packed:
        return None
    levels, *zero = (_four_bit_constant(b, x, data) for x, data in zip(stored, packed) if data)
    return remake(b, op, [levels, grid.scale, *zero])


def _packed(data: TensorData) -> TensorData | None:
    """The first of each two elements is in the low half of a byte. None if one needs more bits."""
    low = -8 if data.dtype is DType.I8 else 0
    if any(part.min(initial=0) < low or part.max(initial=0) > low + 15 for part in arrays_of(data)):
        return None
    u8, count = DType.U8, -(-data.numel // 2)
    flat = Computed(u8, (data.numel,), "BitCast", (data,))
    if data.numel % 2:
        flat = Computed(u8, (2 * count,), "Concat", (flat, _dense([0], u8)), (("axis", 0),))
    halves = Computed(u8, (count, 2), "Mod", (_reshaped(flat, count, 2), _dense(16, u8)))
    packed = Computed(u8, (count,), "MatMul", (halves, _dense([1, 16], u8)))
    return packed if packed.is_within_limits else None


def _four_bit_constant(b: Legalizer, old: SSAValue, packed: TensorData) -> SSAValue:
    from onnx import TensorProto, helper

    element = TensorProto.INT4 if b.wrap(old).dtype is DType.I8 else TensorProto.UINT4
    type = onnx.OpaqueType(
        StringAttr(message_text(helper.make_tensor_type_proto(element, static_shape_of(old))))
    )
    named = {"name": name} if (name := derived_name("Reshape", old)) else {}
    return b.add(onnx.OpaqueConstantOp.make((), [type], value=attribute_of(packed), **named)).result
