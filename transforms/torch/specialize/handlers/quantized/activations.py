"""Activations. An aten op keeps its operand's parameters or has fixed ones; the others are given them."""

from ......dialects.aten import AtenOp
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.table import handles, on_quantized
from ...core.values import Object, Value
from ..writes import write_with
from .values import (
    Grid,
    clamped,
    dequantize,
    effective_bounds,
    in_float,
    integers_of,
    level,
    named,
    overwrite,
    per_tensor_grid,
    quantize,
)

_DEFAULT_BOUNDS = {"relu": (0, None), "relu6": (0, 6), "hardtanh": (-1, 1)}
_FIXED_GRIDS = {
    "sigmoid": {DType.U8: (1 / 256, 0), DType.I8: (1 / 256, -128)},
    "hardsigmoid": {DType.U8: (1 / 256, 0), DType.I8: (1 / 256, -128)},
    "tanh": {DType.U8: (1 / 128, 128), DType.I8: (1 / 128, 0)},
}


def _pure_name(op: AtenOp) -> str:
    return op.name.split(".")[1].removesuffix("_")


def _result(b: Builder, op: AtenOp, x: Value, result: Object) -> Value:
    return overwrite(b, op, x, result) if op.schema.written else result


@handles("quantized.clamp")
@on_quantized(*named("aten", "relu relu_ relu6 relu6_ hardtanh hardtanh_ clamp clip"))
def clamp(b: Builder, op: AtenOp, x: Value, *given: Value) -> Value:
    bounds = (*given, *_DEFAULT_BOUNDS.get(_pure_name(op), (None, None))[len(given) :])
    return _clamp(b, op, x, *bounds, in_place=bool(op.schema.written))


@handles("quantized.relu6")
def relu6(b: Builder, op: AtenOp, x: Value, in_place: bool = False) -> Value:
    return _clamp(b, op, x, 0, 6, in_place)


def _clamp(b: Builder, op: AtenOp, x: Value, least: Value, most: Value, in_place: bool) -> Value:
    grid = per_tensor_grid(x)
    low, high = (
        None if n is None else grid.zero_point if n == 0 else level(b, n, grid) for n in (least, most)
    )
    if not in_place:
        return clamped(b, x, low, high)
    if bounds := effective_bounds(grid, low, high):
        write_with(b, op, "aten.clamp_", integers_of(x), *bounds)
    return x


@handles("quantized.threshold")
@on_quantized(*named("aten", "leaky_relu leaky_relu_ gelu gelu_ threshold"))
def on_same_grid(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    return _result(b, op, x, in_float(b, per_tensor_grid(x), f"aten.{_pure_name(op)}", x, *rest))


@on_quantized(*named("aten", "sigmoid tanh hardsigmoid hardsigmoid_"))
def on_fixed_grid(b: Builder, op: AtenOp, x: Value) -> Value:
    name, grid = _pure_name(op), per_tensor_grid(x)
    if grid.dtype not in _FIXED_GRIDS[name]:
        return NotImplemented
    return _result(b, op, x, in_float(b, grid.at(*_FIXED_GRIDS[name][grid.dtype]), f"aten.{name}", x))


@handles(*named("quantized", "hardswish sigmoid elu celu"))
def on_given_grid(b: Builder, op: AtenOp, x: Value, scale: Value, zero_point: Value, *rest: Value) -> Value:
    return in_float(b, per_tensor_grid(x).at(scale, zero_point), f"aten.{_pure_name(op)}", x, *rest)


@handles("quantized.leaky_relu")
def leaky_relu(
    b: Builder, x: Value, slope: Value, _in_place: Value, scale: Value, zero_point: Value
) -> Value:
    """PyTorch only warns that it does not work in place."""
    return in_float(b, per_tensor_grid(x).at(scale, zero_point), "aten.leaky_relu", x, slope)


@handles("quantized.softmax")
def softmax(b: Builder, x: Value, dim: Value, scale: Value, zero_point: Value) -> Value:
    return in_float(b, per_tensor_grid(x).at(scale, zero_point), "aten.softmax.int", x, dim)


@handles("quantized.prelu")
@on_quantized("aten.prelu")
def prelu(b: Builder, x: Value, weight: Value, *parameters: Value) -> Value:
    """PyTorch multiplies positive values by the weight's level for 1, which may stand for much less."""
    grid, of_weight = per_tensor_grid(x), per_tensor_grid(weight)
    real = dequantize(b, x)
    gain = b.emit("aten.sub.float", _rounded(b, 1.0, of_weight), 1.0)
    result = b.emit(
        "aten.add.Tensor", b.emit("aten.prelu", real, dequantize(b, weight)), b.emit("aten.relu", real), gain
    )
    return quantize(b, result, grid.at(*parameters) if parameters else grid)


def _rounded(b: Builder, number: float, grid: Grid) -> Value:
    return b.emit(
        "aten.mul.int_float", b.emit("aten.sub.int", level(b, number, grid), grid.zero_point), grid.scale
    )


@handles("quantized.dropout")
def dropout(x: Object, _scale: Value, _zero_point: Value, _p: Value = 0.5, _training: Value = False) -> Value:
    """PyTorch gives the operand itself, even in training."""
    return x
