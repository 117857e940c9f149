"""The ops that make quantized tensors, and those that take them apart."""

import math

from ......dialects.aten import SAVED, AtenOp
from ......support.diagnostics import CompileError
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.compounds import flattened
from ...core.table import handles, on_quantized
from ...core.values import Box, Value, expect, is_quantized, tensor_facts, unexpected
from .values import (
    TORCH_NUMBERS,
    Grid,
    dequantize,
    grid_of,
    integers_of,
    per_tensor_grid,
    quantize,
    quantized,
)

_BY_TORCH_NUMBER = {number: dtype for dtype, number in TORCH_NUMBERS.items()}


def integer_type(number: Value) -> DType:
    """That of quint8, qint8 or qint32."""
    if (dtype := _BY_TORCH_NUMBER.get(expect(number, int))) is None:
        raise CompileError("quantizes to another type than quint8, qint8 and qint32")
    return dtype


def _dtype(tensor: Value) -> DType:
    if (facts := tensor_facts(tensor)) is None:
        raise unexpected(tensor)
    return facts.dtype


@handles("aten._make_per_tensor_quantized_tensor", "aten._make_per_channel_quantized_tensor")
def make(b: Builder, op: AtenOp, integers: Value, scale: Value, zero_point: Value, *axis: int) -> Value:
    if (dtype := _dtype(integers)) not in TORCH_NUMBERS:
        raise CompileError(f"cannot make a quantized tensor of {dtype}")
    if op.get(SAVED):
        return quantized(b, integers, Grid(dtype, scale, zero_point, *axis))
    grid = _per_channel(b, dtype, scale, zero_point, *axis) if axis else Grid(dtype, scale, zero_point)
    return quantized(b, b.emit("aten.clone", integers), grid)


def _per_channel(b: Builder, dtype: DType, scales: Value, zero_points: Value, axis: int) -> Grid:
    if _dtype(zero_points).is_float:
        raise CompileError("a floating-point zero point is not supported")
    # In the type of the levels, a difference with a zero point would wrap around.
    wide = b.emit("aten.to.dtype", zero_points, DType.I64.torch)
    return Grid(dtype, b.emit("aten.to.dtype", scales, DType.F64.torch), wide, axis)


@handles("aten.quantize_per_tensor", "aten.quantize_per_tensor.tensor_qparams")
def quantize_per_tensor(b: Builder, x: Value, scale: Value, zero_point: Value, dtype: Value) -> Value:
    if tensor_facts(scale):
        scale, zero_point = b.emit("aten.Float.Tensor", scale), b.emit("aten.Int.Tensor", zero_point)
    if (levels := integer_type(dtype)) is not DType.I32:  # NaN gets the highest byte, which ONNX leaves open.
        x = b.emit("aten.where.ScalarSelf", b.emit("aten.isnan", x), math.inf, x)
    return quantize(b, x, Grid(levels, scale, zero_point))


@handles("aten.quantize_per_tensor.tensors")
def quantize_each(b: Builder, tensors: Box, scales: Value, zero_points: Value, dtype: Value) -> Value:
    if not isinstance(items := flattened(tensors), list):
        raise unexpected(items)
    pairs = ([b.emit("aten.select.int", x, 0, i) for x in (scales, zero_points)] for i in range(len(items)))
    return b.heap.box([quantize_per_tensor(b, x, s, z, dtype) for x, (s, z) in zip(items, pairs)])


@handles("aten.quantize_per_channel")
def quantize_per_channel(b: Builder, x: Value, scales: Value, zeros: Value, axis: int, dtype: Value) -> Value:
    return quantize(b, x, _per_channel(b, integer_type(dtype), scales, zeros, axis))


@handles("aten._empty_affine_quantized")
def empty(b: Builder, size: Value, dtype: Value = None, *rest: Value) -> Value:
    scale, zero_point = (*rest[3:5], *(1.0, 0)[len(rest[3:5]) :])
    grid = Grid(integer_type(dtype), scale, zero_point)
    return quantized(b, b.emit("aten.empty.memory_format", size, grid.dtype.torch), grid)


@on_quantized("aten.empty_like")
def empty_like(b: Builder, x: Value, dtype: Value = None, *rest: Value) -> Value:
    grid = per_tensor_grid(x)
    if dtype not in (None, TORCH_NUMBERS[grid.dtype]):
        return NotImplemented
    return quantized(b, b.emit("aten.empty_like", integers_of(x), None, *rest), grid)


_DEQUANTIZING = [f"aten.dequantize.{name}" for name in ("self", "tensor", "tensors", "list")]


@handles(*_DEQUANTIZING, "aten.dequantize.any")
@on_quantized(*_DEQUANTIZING)
def dequantize_all(b: Builder, x: Value) -> Value:
    if is_quantized(x):
        return dequantize(b, x)
    if isinstance(x, tuple):
        return tuple(dequantize_all(b, y) if is_quantized(y) or tensor_facts(y) else y for y in x)
    if isinstance(items := flattened(x), list):
        return b.heap.box([dequantize_all(b, item) for item in items])
    return x if _dtype(x) is DType.F32 else b.emit("aten.to.dtype", x, DType.F32.torch)


@on_quantized("aten.int_repr")
def int_repr(b: Builder, x: Value) -> Value:
    return b.emit("aten.clone", integers_of(x))


@on_quantized("aten.q_scale", "aten.q_zero_point")
def parameter(op: AtenOp, x: Value) -> Value:
    grid = per_tensor_grid(x)
    return grid.scale if op.name == "aten.q_scale" else grid.zero_point


@on_quantized("aten.q_per_channel_scales", "aten.q_per_channel_zero_points", "aten.q_per_channel_axis")
def channel_parameter(op: AtenOp, x: Value) -> Value:
    if (grid := grid_of(x)).axis is None:
        raise CompileError("needs a tensor that is quantized per channel")
    if op.name.endswith("axis"):
        return grid.axis
    return grid.scale if op.name.endswith("scales") else grid.zero_point
