"""The shape rules of convolution, pooling and resizing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....ir import sizes
from ....ir.sizes import Dim, Shape, add, bounds, floordiv, mul, shape_text, sub
from ....support.diagnostics import invalid
from .facts import Facts
from .shapes import Attributes, checked_axes, rule

_SAME = ("SAME_UPPER", "SAME_LOWER")


@rule("Resize Upsample")
def resize(attributes: Attributes, x: Facts, *rest: Facts | None) -> Shape:
    dims = list(x.shape or ())
    scales, wanted = (rest[0], None) if len(rest) == 1 else (*rest, None, None, None)[1:3]
    axes = checked_axes(attributes.get("axes", range(len(dims))), x)
    factors = attributes.get("scales") or (scales and scales.contents)
    crops = attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize"
    new: Sequence[Dim] = [None] * len(axes)
    if wanted is not None and wanted.elements:
        new = wanted.elements if attributes.get("keep_aspect_ratio_policy", "stretch") == "stretch" else new
    elif factors and not crops:  # Runtimes disagree on whether the region of a crop counts.
        new = [_scaled(dims[axis], factor) for axis, factor in zip(axes, factors)]
    if len(new) != len(axes):
        raise invalid(f"{len(new)} sizes or scales do not fit a tensor of type {x.info}")
    for axis, size in zip(axes, new):
        dims[axis] = size
    return tuple(dims)


def _scaled(size: Dim, factor: float | None) -> Dim:
    if not isinstance(factor, float) or not 0 <= factor < 2**63:
        return None
    if isinstance(size, int):  # In f32, 10 * 0.7 is 7; ONNX's inference takes it in f64, and gets 6.
        return int(np.float32(size) * np.float32(factor))
    return mul(size, int(factor)) if factor % 1 == 0 else None


class _Window(NamedTuple):
    """How a window slides along one axis of the given size."""

    size: Dim
    extent: Dim
    stride: int
    before: int
    after: int

    @property
    def room(self) -> Dim:
        return sub(add(self.size, self.before + self.after), self.extent)

    def steps_over(self, length: Dim) -> Dim:
        return floordiv(add(length, self.stride - 1), self.stride)


def _windows(attributes: Attributes, spatial: list[Dim], kernel: Sequence[Dim]) -> list[_Window]:
    count = len(spatial)
    pads = attributes.get("pads", (0,) * 2 * count)
    strides, dilations = (attributes.get(name, (1,) * count) for name in ("strides", "dilations"))
    if {len(kernel), len(strides), len(dilations), len(pads) / 2} != {count} or min(strides) < 1:
        raise invalid(f"the kernel, strides, dilations or pads do not fit {count} spatial dimensions")
    extents = [add(mul(sub(k, 1), dilation), 1) for k, dilation in zip(kernel, dilations)]
    return [_Window(spatial[i], extents[i], strides[i], pads[i], pads[count + i]) for i in range(count)]


def _positions(attributes: Attributes, window: _Window) -> Dim:
    mode = attributes.get("auto_pad", "NOTSET")
    if mode != "NOTSET" and "pads" in attributes:
        return None
    if mode in _SAME:  # ONNX Runtime pads as if there were no dilation.
        return window.steps_over(window.size) if max(attributes.get("dilations", [1])) == 1 else None
    if not attributes.get("ceil_mode"):
        return add(floordiv(window.room, window.stride), 1)
    if not isinstance(window.room, int) or window.room < 0:
        return None
    starting_inside = window.steps_over(add(window.size, window.before))
    return sizes.minimum(add(window.steps_over(window.room), 1), starting_inside)


def _image(x: Facts) -> Shape:
    """Of an input or a weight."""
    if x.shape is None or len(x.shape) < 3:
        raise invalid(f"expected at least 3 dimensions, found {x.info}")
    return x.shape


@rule("Conv MaxPool AveragePool LpPool")
def sliding(attributes: Attributes, x: Facts, weight: Facts | None = None, *_: Facts | None) -> list[Shape]:
    batch, channels, *spatial = _image(x)
    kernel = attributes.get("kernel_shape", ())
    if weight is not None:
        if weight.shape is None:
            return []
        filters, per_group, *kernel = _image(weight)
        _require_channels(channels, mul(per_group, attributes.get("group", 1)))
        channels = filters
    counts = [_positions(attributes, window) for window in _windows(attributes, spatial, kernel)]
    if any(bounds(count)[1] <= 0 for count in counts):
        raise invalid(f"an input of shape {shape_text(x.shape or ())} is smaller than the kernel")
    return [(batch, channels, *counts)] * 2


@rule("ConvTranspose")
def conv_transpose(attributes: Attributes, x: Facts, weight: Facts, *_: Facts | None) -> Shape:
    batch, channels, *spatial = _image(x)
    if weight.shape is None:
        return (batch, None, *[None] * len(spatial))
    taken, per_group, *kernel = _image(weight)
    _require_channels(channels, taken)
    mode, extras = attributes.get("auto_pad", "NOTSET"), attributes.get("output_padding", [0] * len(spatial))

    def length(w: _Window, extra: int) -> Dim:
        whole = sizes.total([mul(sub(w.size, 1), w.stride), w.extent, extra])
        if mode in _SAME:  # Padding can only take away.
            return sizes.minimum(whole, mul(w.size, w.stride))
        return sub(whole, w.before + w.after) if mode == "NOTSET" or "pads" not in attributes else None

    lengths = attributes.get("output_shape") or map(length, _windows(attributes, spatial, kernel), extras)
    return (batch, mul(per_group, attributes.get("group", 1)), *[*lengths][-len(spatial) :])


def _require_channels(channels: Dim, taken: Dim) -> None:
    if sizes.differ(channels, taken):
        raise invalid(f"the input has {channels} channels, but the convolution takes {taken}")
