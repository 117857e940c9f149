"""A quantized tensor: an object that holds its integers and its parameters, which may be run-time values."""

from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.values import QUANTIZED, Object, Runtime, Value, expect, is_quantized, tensor_facts, unexpected
from ..writes import is_alone, write_with

TORCH_NUMBERS = {DType.I8: 12, DType.U8: 13, DType.I32: 14}
"""Those of qint8, quint8 and qint32."""
_FORGETTING_RELU = ("quantized.add_scalar_relu.Tensor", "quantized.add_scalar_relu_out.Tensor")
"""PyTorch runs these without their ReLU."""
_TYPES = {dtype: type for type, dtype in QUANTIZED.items()}


class Grid(NamedTuple):
    """An integer stands for `(integer - zero_point) * scale`. Those are numbers, or tensors along `axis`."""

    dtype: DType
    scale: Value
    zero_point: Value
    axis: int | None = None

    @property
    def limits(self) -> tuple[int, int]:
        info = np.iinfo(self.dtype.numpy)
        return int(info.min), int(info.max)

    def at(self, scale: Value, zero_point: Value) -> "Grid":
        return Grid(self.dtype, scale, zero_point)


def quantized(b: Builder, integers: Value, grid: Grid) -> Object:
    b.heap.has_quantized = True
    # The axis is in a name, so that tensors with different ones never join into one.
    scale = "scale" if grid.axis is None else f"scale.{grid.axis}"
    slots = {"integers": integers, scale: grid.scale, "zero_point": grid.zero_point}
    return b.heap.object(_TYPES[grid.dtype], slots.items())


def _checked(tensor: Value) -> Object:
    if isinstance(tensor, Object) and is_quantized(tensor):
        return tensor
    if isinstance(tensor, Runtime) and tensor.typed:
        raise CompileError(
            "needs a quantized tensor, and gets a plain one; an ONNX input is never quantized, "
            "so start the model with a QuantStub or torch.quantize_per_tensor"
        )
    raise unexpected(tensor)


def integers_of(tensor: Value) -> Value:
    return _checked(tensor).slots["integers"].value


def grid_of(tensor: Value) -> Grid:
    tensor = _checked(tensor)
    _, (name, scale), (_, zero_point) = tensor.slots.items()
    axis = name.partition(".")[2]
    return Grid(QUANTIZED[tensor.type], scale.value, zero_point.value, int(axis) if axis else None)


def per_tensor_grid(tensor: Value) -> Grid:
    if (grid := grid_of(tensor)).axis is not None:
        raise CompileError("is not supported on a tensor that is quantized per channel; dequantize it first")
    return grid


def dequantize(b: Builder, tensor: Value) -> Value:
    return _convert(b, "dequantize", integers_of(tensor), grid_of(tensor))


def quantize(b: Builder, real: Value, grid: Grid) -> Object:
    return quantized(b, _convert(b, "quantize", real, grid), grid)


def _convert(b: Builder, direction: str, x: Value, grid: Grid) -> Value:
    kind, axis = ("tensor", []) if grid.axis is None else ("channel", [grid.axis])
    name = f"quantized_decomposed.{direction}_per_{kind}"
    return b.emit(name, x, grid.scale, grid.zero_point, *axis, *grid.limits, grid.dtype.torch)


def real(b: Builder, operand: Value) -> Value:
    """An operand of a float op."""
    if isinstance(operand, list):
        return [real(b, item) for item in operand]
    return dequantize(b, operand) if is_quantized(operand) else operand


def in_float(b: Builder, grid: Grid, name: str, *operands: Value) -> Object:
    return quantize(b, b.emit(name, *(real(b, each) for each in operands)), grid)


def level(b: Builder, number: Value, grid: Grid) -> Value:
    """The integer that is nearest to a number, as PyTorch rounds it."""
    scale, zero_point, (low, high) = grid.scale, grid.zero_point, grid.limits
    if isinstance(number, int | float) and isinstance(scale, int | float) and isinstance(zero_point, int):
        with np.errstate(all="ignore"):
            steps = float(np.rint(np.float32(number) * (np.float32(1) / np.float32(scale))))
        return int(max(low, min(high, steps + zero_point)))
    if tensor_facts(number) is None:
        number = b.emit("aten.scalar_tensor", number, DType.F32.torch)
    return b.emit(
        "aten.item", _convert(b, "quantize", b.emit("aten.to.dtype", number, DType.F32.torch), grid)
    )


def clamped(b: Builder, tensor: Value, low: Value, high: Value = None) -> Object:
    """A new tensor, between two levels."""
    grid, integers = per_tensor_grid(tensor), integers_of(tensor)
    bounds = effective_bounds(grid, low, high)
    return quantized(b, b.emit("aten.clamp" if bounds else "aten.clone", integers, *bounds), grid)


def effective_bounds(grid: Grid, low: Value, high: Value) -> list[Value]:
    """Nothing if every level lies between them."""
    bounds = [None if bound == limit else bound for bound, limit in zip((low, high), grid.limits)]
    return [] if bounds == [None, None] else bounds


def with_fused_relu(b: Builder, op: Operation, result: Object) -> Object:
    """It comes after the rounding. That gives the same, and most zero points leave it nothing to do."""
    grid = grid_of(result)
    is_fused = "_relu" in op.name and op.name not in _FORGETTING_RELU
    is_needed = is_fused and effective_bounds(grid, grid.zero_point, None)
    return clamped(b, result, grid.zero_point) if is_needed else result


def overwrite(b: Builder, op: AtenOp, target: Value, result: Object) -> Value:
    """Give a tensor the integers of `result`, and its parameters too."""
    old, new, integers = per_tensor_grid(target), grid_of(result), integers_of(target)
    if new != old:
        if new.dtype is not old.dtype or not is_alone(b, expect(integers, Runtime)):
            raise CompileError(
                "changes in place the scale of a tensor that has a view or another name; use its pure form"
            )
        for slot, value in zip(list(_checked(target).slots.values())[1:], (new.scale, new.zero_point)):
            b.heap.write(slot, value)
    write_with(b, op, "aten.copy_", integers, integers_of(result))
    return target


def rank_of(tensor: Value) -> int:
    facts = tensor_facts(integers_of(tensor) if is_quantized(tensor) else tensor)
    if facts is None or facts.shape is None:
        raise CompileError("needs the rank of its operand, which is not known when converting")
    return len(facts.shape)


def named(namespace: str, names: str) -> list[str]:
    return [f"{namespace}.{name}" for name in names.split()]
