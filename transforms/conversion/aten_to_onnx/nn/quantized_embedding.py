"""Tables with 8, 4 or 2 bits for an element. Only the rows that are looked up become floats.

A row is `lowest + scale * level`. A *fused* table is one tensor of bytes, whose rows end in those numbers.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from .....dialects.onnx.builder import Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .embedding import embedding_bag

_Lookup = Callable[[Value], Value]
"""From indices to their rows."""


def _width(table: Value, beyond: int = 0) -> int:
    """The bytes in a row, of which there must be more than `beyond`."""
    if not isinstance(width := table.size_at(-1), int):
        raise CompileError("the width of its table must be known when converting")
    if table.dtype is not DType.U8 or width <= beyond:
        raise invalid(f"{table} is not a packed table")
    return width


def _rows(b: OnnxBuilder, packed: Value, scale: Value, lowest: Value, bits: int) -> Value:
    if bits == 8:
        levels = b.cast(packed, DType.F32)
    else:
        of_byte = np.arange(256)[:, None] >> np.arange(0, 8, bits) & 2**bits - 1
        apart = b.Gather(b.constant(of_byte, DType.F32), b.cast(packed, DType.I32))
        levels = b.reshape(apart, [*b.sizes(packed)[:-1], _width(packed) * 8 // bits])
    return levels * b.cast(scale, DType.F32) + b.cast(lowest, DType.F32)


def _gather(b: OnnxBuilder, table: Value, indices: Value) -> Value:
    if table.rank != 2 or indices.dtype not in (DType.I32, DType.I64):
        raise invalid(f"takes a matrix and indices of i64 or i32, and gets {table} and {indices}")
    return b.Gather(table, indices)


@lowers("quantized.embedding.unpacked")
def embedding(
    b: OnnxBuilder, levels: Value, scales: Value, lowest: Value, bits: int, indices: Value
) -> Value:
    rows = levels.size_at(0)
    if bits not in (2, 4, 8) or any(x.rank != 1 or sizes.differ(x.shape[0], rows) for x in (scales, lowest)):
        raise invalid(f"{scales} and {lowest} do not fit a table of {rows} rows and {bits} bits")
    _width(levels)
    scale, start = (_gather(b, b.unsqueeze(each, [1]), indices) for each in (scales, lowest))
    return _rows(b, _gather(b, levels, indices), scale, start, bits)


def _through(b: OnnxBuilder, lookup: _Lookup, mapping: Value | None, indices: Value) -> Value:
    """A pruned table has a mapping from indices to its rows, in which -1 stands for zeros."""
    if mapping is None or mapping.rank != 1:
        raise invalid("a pruned table needs a vector that maps its indices")
    mapping, indices = b.cast(mapping, DType.I64), b.cast(indices, DType.I64)
    if sizes.differ(mapping.shape[0], 1):
        rows = b.Gather(mapping, indices)
    else:  # The mapping [0] says that nothing was pruned after all.
        is_whole = b.Equal(b.Size(mapping), 1) & b.Equal(b.Gather(mapping, 0), 0)
        rows = b.Where(is_whole, indices, b.Gather(mapping, b.Where(is_whole, 0, indices)))
    return b.Where(b.unsqueeze(b.Equal(rows, -1), [-1]), 0.0, lookup(rows))


def _bags(
    b: OnnxBuilder,
    lookup: _Lookup,
    bits: int,
    indices: Value,
    offsets: Value | None,
    weights: Value | None,
    include_last_offset: bool,
) -> Value:
    """PyTorch sums them, whatever the mode."""
    if indices.rank != (2 if offsets is None else 1) or (offsets is None and include_last_offset):
        raise invalid("takes a vector of indices with offsets, or a matrix of them without")
    rows = lookup(indices)
    if weights is not None:
        rows *= b.reshape(b.cast(weights, DType.F32), [*b.sizes(indices), 1])
    if offsets is None:
        return b.ReduceSum(rows, [1], keepdims=0)
    positions = b.arange(b.size(rows, 0))
    if bits == 8:  # Only that kernel skips what lies before the first offset.
        positions += b.ReduceSum(b.cast(b.slice(offsets, 0, 0, 1), DType.I64))
    return embedding_bag(b, rows, positions, offsets, False, 0, False, None, include_last_offset)[0]


@lowers("quantized.embedding_bag.unpacked")
def bags(
    b: OnnxBuilder,
    levels: Value,
    scales: Value,
    lowest: Value,
    bits: int,
    indices: Value,
    offsets: Value | None,
    scale_grad_by_freq: bool,
    mode: int,
    pruned_weights: bool,
    per_sample_weights: Value | None,
    mapping: Value | None,
    include_last_offset: bool,
) -> Value:
    lookup = partial(embedding, b, levels, scales, lowest, bits)
    lookup = partial(_through, b, lookup, mapping) if pruned_weights else lookup
    return _bags(b, lookup, bits, indices, offsets, per_sample_weights, include_last_offset)


def _parameter_type(bits: int) -> DType:
    return DType.F32 if bits == 8 else DType.F16


def _unfuse(b: OnnxBuilder, fused: Value, bits: int) -> Value:
    dtype = _parameter_type(bits)
    end = _width(fused, 2 * dtype.itemsize) - 2 * dtype.itemsize
    pair: Value = b.call("aten.view.dtype", b.slice(fused, -1, end), dtype)
    return _rows(b, b.slice(fused, -1, 0, end), b.slice(pair, -1, 0, 1), b.slice(pair, -1, 1), bits)


def _fuse(b: OnnxBuilder, table: Value, bits: int) -> Value:
    per_byte, top, dtype = 8 // bits, 2**bits - 1, _parameter_type(bits)
    if not isinstance(width := table.size_at(-1), int):
        raise CompileError("the width of its table must be known when converting")
    if table.dtype not in (DType.F32, DType.F16) or width % per_byte or not width:
        raise invalid(f"the rows of {table} cannot be packed into levels of {bits} bits")
    table = b.cast(table, DType.F32)
    lowest = b.cast(b.cast(b.ReduceMin(table, [-1]), dtype), DType.F32)
    span = b.ReduceMax(table, [-1]) - lowest
    scale = b.cast(b.cast(span / top, dtype), DType.F32)
    if bits == 8:
        factor = top / (span + 1e-8)
    else:
        scale = b.Where(b.Equal(scale, 0), 1.0, scale)
        factor = 1 / scale
    levels = b.Clip(b.Round((table - lowest) * factor), 0.0, float(top))
    if bits < 8:
        grouped = b.reshape(levels, [*b.sizes(table)[:-1], width // per_byte, per_byte])
        levels = b.ReduceSum(grouped * b.constant(2 ** np.arange(0, 8, bits), DType.F32), [-1], keepdims=0)
    pair = b.call("aten.view.dtype", b.cast(b.concat([scale, lowest], -1), dtype), DType.U8)
    return b.concat([b.cast(levels, DType.U8), pair], -1)


def _register(name: str, bits: int) -> None:
    @lowers(f"quantized.embedding_bag_{name}_rowwise_offsets")
    def fused_bags(
        b: OnnxBuilder,
        weight: Value,
        indices: Value,
        offsets: Value | None,
        scale_grad_by_freq: bool,
        mode: int,
        pruned_weights: bool,
        per_sample_weights: Value | None,
        mapping: Value | None,
        include_last_offset: bool,
    ) -> Value:
        def rows(wanted: Value) -> Value:
            return _unfuse(b, _gather(b, weight, wanted), bits)

        lookup = partial(_through, b, rows, mapping) if pruned_weights else rows
        return _bags(b, lookup, bits, indices, offsets, per_sample_weights, include_last_offset)

    @lowers(f"quantized.embedding_bag_{name}_unpack")
    def unpack(b: OnnxBuilder, weight: Value) -> Value:
        return _unfuse(b, weight, bits)

    @lowers(f"quantized.embedding_bag_{name}_prepack")
    def prepack(b: OnnxBuilder, weight: Value) -> Value:
        return _fuse(b, weight, bits)


for _name, _bits in {"byte": 8, "4bit": 4, "2bit": 2}.items():
    _register(_name, _bits)
