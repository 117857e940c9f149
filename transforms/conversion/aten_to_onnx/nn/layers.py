"""What the lowerings of neural-network layers share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from .....dialects.onnx.builder import Size, Value, dim_of
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder

_T = TypeVar("_T")


def per_axis(values: Sequence[_T], count: int, name: str) -> list[_T]:
    """One value for each of `count` spatial axes. A single value serves them all."""
    if len(values) not in (1, count):
        raise invalid(f"'{name}' has {len(values)} values, but there are {count} spatial dimensions")
    return list(values) * (count if len(values) == 1 else 1)


def at_least(least: int, **arguments: Sequence[Size]) -> None:
    for name, values in arguments.items():
        if any(isinstance(value, int) and value < least for value in values):
            raise invalid(f"'{name}' must be at least {least}, but is {list(map(dim_of, values))}")


def require_spatial(x: Value, count: int) -> None:
    if count < 1 or x.rank not in (count + 1, count + 2):
        raise invalid(
            f"expected channels and {count} spatial dimensions, with or without a batch, found {x.facts.info}"
        )


def batched(b: OnnxBuilder, x: Value, count: int, layer: Callable[[Value], Value]) -> Value:
    """Apply a layer that needs a batch axis to an input with `count` spatial axes, which may lack one."""
    require_spatial(x, count)
    missing = [0] * (count + 2 - x.rank)
    return b.squeeze(layer(b.unsqueeze(x, missing)), missing)


def widened(b: OnnxBuilder, x: Value) -> Value:
    """A float tensor in the type that PyTorch accumulates it in."""
    if not x.dtype.is_float:
        raise CompileError(f"expected a floating-point tensor, found {x.facts.info}")
    return x if x.dtype is DType.F64 else b.cast(x, DType.F32)


def trailing(b: OnnxBuilder, x: Value, count: int) -> Value:
    """`x` with `count` more axes of size 1 at the end, so that it broadcasts along earlier axes."""
    return b.unsqueeze(x, range(x.rank, x.rank + count))


def with_sizes(b: OnnxBuilder, x: Value, wanted: Sequence[Size]) -> Value:
    """State the last sizes of `x`."""
    return b.refine(x, (*x.shape[: x.rank - len(wanted)], *map(dim_of, wanted)))


def total(b: OnnxBuilder, x: Value, axes: Sequence[int], keep: bool = False) -> Value:
    return b.ReduceSum(x, [x.axis(axis) for axis in axes], keepdims=keep) if axes else x
