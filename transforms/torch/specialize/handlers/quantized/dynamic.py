"""Layers on floats with packed weights: integers, for which the input is quantized at each call, or f16."""

from typing import NamedTuple

from xdsl.ir import Operation

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError, invalid
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.table import Several, handles
from ...core.values import Value, is_quantized
from .conversions import integer_type
from .convolutions import conv_weights
from .linear import linear_weights
from .packed import pack, snapshot
from .values import Grid, dequantize, grid_of, integers_of, quantize


class Integers(NamedTuple):
    """A weight, with one scale and zero point for all of it or for each row."""

    levels: Value
    scale: Value
    zero_point: Value


def integers(weight: Value) -> Integers:
    if (grid := grid_of(weight)).axis not in (None, 0):
        raise invalid(f"a weight is quantized by output, and not along its axis {grid.axis}")
    return Integers(integers_of(weight), grid.scale, grid.zero_point)


def rounded_to_half(b: Builder, weight: Value) -> Value:
    if is_quantized(weight):
        raise CompileError("takes a weight that is packed as f16, and gets a quantized one")
    return b.emit("quantized.round_to_half", weight)


@handles("quantized.linear_prepack_fp16")
def prepack_half(b: Builder, op: Operation, weight: Value, bias: Value = None) -> Value:
    return pack(b, op, (snapshot(b, weight), bias))


@handles("quantized.linear_unpack_fp16")
def unpack_half(b: Builder, packed: Value) -> Several:
    weight, bias = linear_weights(packed)
    return Several([rounded_to_half(b, weight), bias])


@handles("quantized.linear_dynamic", "quantized.linear_dynamic_fp16")
def linear(b: Builder, x: Value, packed: Value, reduce_range: Value = False) -> Value:
    """It is the packed weight that decides how PyTorch computes, and not the op's name."""
    weight, bias = linear_weights(packed)
    if not is_quantized(weight):
        return linear_with_half(b, x, weight, bias)
    return b.emit("quantized.linear_dynamic.unpacked", x, *integers(weight), bias, reduce_range)


@handles("quantized.linear_relu_dynamic", "quantized.linear_relu_dynamic_fp16")
def linear_relu(b: Builder, x: Value, packed: Value, reduce_range: Value = False) -> Value:
    return b.emit("aten.relu", linear(b, x, packed, reduce_range))


@handles("quantized.linear_dynamic_fp16_unpacked_weight")
def linear_with_half(b: Builder, x: Value, weight: Value, bias: Value) -> Value:
    return b.emit("aten.linear", x, rounded_to_half(b, weight), bias)


def _grid_for(b: Builder, x: Value, reduce_range: Value) -> Grid:
    scale, zero_point = b.emit_several("aten._choose_qparams_per_tensor", [x, reduce_range], 2)
    return Grid(DType.U8, scale, zero_point)


@handles(*(f"quantized.conv{kind}{axes}d_dynamic" for kind in ("", "_transpose") for axes in (1, 2, 3)))
def convolve(b: Builder, op: AtenOp, x: Value, packed: Value, reduce_range: Value = False) -> Value:
    """PyTorch rounds the result to the grid of the input, and so clamps it to that range too."""
    grid = _grid_for(b, x, reduce_range)
    result = conv_weights(b, op, packed).on(b, dequantize(b, quantize(b, x, grid)))
    return dequantize(b, quantize(b, result, grid))


@handles("aten.quantize_per_tensor_dynamic")
def quantize_dynamically(b: Builder, x: Value, dtype: Value, reduce_range: Value) -> Value:
    if dtype == DType.F16.torch:
        return b.emit("aten.to.dtype", b.emit("aten.contiguous", x), dtype)
    grid, levels = _grid_for(b, x, reduce_range), integer_type(dtype)
    if levels is DType.I32:
        raise invalid("cannot choose the parameters of qint32")
    if levels is DType.I8:
        middle, top = b.branch(reduce_range, lambda: [64, 127], lambda: [128, 255])
        has_range = b.emit("aten.Bool.Tensor", b.emit("aten.any", x))
        # Where all is zero, PyTorch gives it the highest signed level.
        zero_point = b.select(has_range, lambda: grid.zero_point, lambda: top)
        return quantize(b, x, Grid(levels, grid.scale, b.emit("aten.sub.int", zero_point, middle)))
    return quantize(b, x, grid)
