"""Padding in all its modes. A negative amount crops."""

import math
from collections.abc import Mapping
from typing import TypeAlias

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers

Amounts: TypeAlias = Mapping[int, tuple[Size, Size]]
"""For some axes, how much to add before and after."""


def pad_axes(b: OnnxBuilder, x: Value, amounts: Amounts, value: Scalar = 0, mode: str | None = None) -> Value:
    """One Pad, in ONNX's `mode`."""
    pads = [amounts.get(axis, (0, 0))[side] for side in (0, 1) for axis in range(x.rank)]
    if all(dim_of(amount) == 0 for amount in pads):
        return x
    is_default = not isinstance(value, Value) and value == 0 and math.copysign(1, value) > 0
    return b.Pad(x, pads, None if is_default else b.cast(value, x.dtype), mode=mode)


def _amounts(x: Value, pad: list[Size]) -> Amounts:
    """PyTorch lists pairs from the last axis backwards."""
    if len(pad) % 2 or len(pad) > 2 * x.rank:
        raise invalid(f"{len(pad)} amounts of padding do not fit {x.facts.info}")
    return {x.rank - 1 - i: pair for i, pair in enumerate(zip(pad[::2], pad[1::2]))}


def _growth_and_crop(b: OnnxBuilder, amounts: Amounts) -> tuple[Amounts, Amounts]:
    growth = {axis: (b.maximum(before, 0), b.maximum(after, 0)) for axis, (before, after) in amounts.items()}
    crop = {axis: (b.minimum(before, 0), b.minimum(after, 0)) for axis, (before, after) in amounts.items()}
    return growth, crop


@lowers("aten.constant_pad_nd")
def constant_pad(b: OnnxBuilder, x: Value, pad: list[Size], value: Scalar = 0) -> Value:
    return pad_axes(b, x, _amounts(x, pad), value)


def _pad_from_inside(b: OnnxBuilder, x: Value, pad: list[Size], mode: str) -> Value:
    """What is cropped at one end can still be mirrored or repeated at the other."""
    amounts = _amounts(x, pad)
    growth, crop = _growth_and_crop(b, amounts)
    return _with_padded_shape(b, pad_axes(b, pad_axes(b, x, growth, mode=mode), crop), x, amounts)


def _with_padded_shape(b: OnnxBuilder, result: Value, x: Value, amounts: Amounts) -> Value:
    shape = (sizes.total([size, *map(dim_of, amounts.get(axis, ()))]) for axis, size in enumerate(x.shape))
    return b.refine(result, tuple(shape))


@lowers("aten.reflection_pad1d", "aten.reflection_pad2d", "aten.reflection_pad3d")
def reflection_pad(b: OnnxBuilder, x: Value, padding: list[Size]) -> Value:
    for axis, pair in _amounts(x, padding).items():
        if any(sizes.at_most(x.shape[axis], dim_of(amount)) for amount in pair):
            raise invalid(f"dimension {axis} of {x.facts.info} is too short to reflect that far")
    return _pad_from_inside(b, x, padding, "reflect")


@lowers("aten.replication_pad1d", "aten.replication_pad2d", "aten.replication_pad3d")
def replication_pad(b: OnnxBuilder, x: Value, padding: list[Size]) -> Value:
    return _pad_from_inside(b, x, padding, "edge")
