"""Packed tables, whose rows each have a scale and a zero point in floats."""

from xdsl.ir import Operation

from ......support.diagnostics import CompileError, invalid
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.table import handles
from ...core.values import Value, tensor_facts
from .packed import pack, parts, snapshot, state_of, unknown_format
from .values import grid_of, integers_of

_VERSION = 1


def _saved(packed: Value) -> tuple[Value, Value]:
    """The quantized tensor, and the bits of a level. With 4, each of its elements holds two levels."""
    version, tensors, _, numbers = state_of(packed, 4)
    if version != _VERSION:
        raise unknown_format()
    return parts(tensors, 1)[0], parts(numbers, 1)[0]


def _table(b: Builder, op: Operation, packed: Value) -> list[Value]:
    """The bytes, and for each row its scale and the value of level 0, and then the bits of a level."""
    table, bits = _saved(packed)
    if bits != (wanted := 4 if op.name.endswith("4bit") else 8):
        raise invalid(f"reads a table of {wanted} bits, and gets one of {bits}")
    grid = grid_of(table)
    zero_points = tensor_facts(grid.zero_point)
    if grid.axis != 0 or zero_points is None or not zero_points.dtype.is_float:
        raise invalid("a table must be quantized by row, with zero points in floats")
    lowest = b.emit("aten.neg", b.emit("aten.mul.Tensor", grid.zero_point, grid.scale))
    stored = DType.F32 if wanted == 8 else DType.F16
    parameters = [b.emit("aten.to.dtype", each, stored.torch) for each in (grid.scale, lowest)]
    return [integers_of(table), *parameters, wanted]


@handles("quantized.embedding_bag_prepack")
def prepack(b: Builder, op: Operation, table: Value) -> Value:
    return pack(b, op, (_VERSION, (snapshot(b, table),), (), (8,)))


@handles("quantized.embedding_bag_unpack")
def unpack(b: Builder, packed: Value) -> Value:
    table, bits = _saved(packed)
    if bits != 8:
        raise CompileError(f"cannot give a table of {bits} bits as a tensor; look its rows up instead")
    return snapshot(b, table)


@handles("quantized.embedding_byte", "quantized.embedding_4bit")
def embedding(
    b: Builder, op: Operation, packed: Value, indices: Value, pruned_weights: bool = False
) -> Value:
    if pruned_weights:
        raise invalid("has no mapping for a pruned table")
    return b.emit("quantized.embedding.unpacked", *_table(b, op, packed), indices)


@handles("quantized.embedding_bag_byte", "quantized.embedding_bag_4bit")
def embedding_bag(b: Builder, op: Operation, packed: Value, *rest: Value) -> Value:
    return b.emit("quantized.embedding_bag.unpacked", *_table(b, op, packed), *rest)
