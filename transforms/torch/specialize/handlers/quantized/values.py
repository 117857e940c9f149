"""A quantized tensor: an object that holds its integers and its parameters, which may be run-time values."""

from typing import NamedTuple

import numpy as np

from ......support.diagnostics import CompileError
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.values import QUANTIZED, Object, Runtime, Value, is_quantized, unexpected

TORCH_NUMBERS = {DType.I8: 12, DType.U8: 13, DType.I32: 14}
"""Those of qint8, quint8 and qint32."""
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
