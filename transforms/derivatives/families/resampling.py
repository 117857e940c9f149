"""Resizing, and sampling at a grid or in regions."""

from typing import Any

from ....dialects.aten.schema import Schema
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ...decompositions.families import backward_resampling as backward
from ...decompositions.families.resampling import axes_of
from ...decompositions.pieces import scaled, trailing, widened
from ..table import Gradients, derivative


def _register(name: str, kind: str, antialias: bool) -> None:
    @derivative(f"aten.{name}", f"aten.{name}.vec", generic=True, broadcasts=False)
    def resize(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
        x, size, *_ = arguments.values()
        axes = axes_of(b, x, size, arguments.get("scale_factors"), backward.scales_among(arguments))
        return backward.resize_backward(b, grad, axes, kind, arguments.get("align_corners", False), antialias)


for _name, _how in backward.RESIZINGS.items():
    _register(_name, *_how)


@derivative("aten.grid_sampler_2d", "aten.grid_sampler_3d", broadcasts=False)
def grid_sampler(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    grid: AtenValue,
    interpolation_mode: int,
    padding_mode: int,
    align_corners: bool,
) -> Gradients:
    return backward.grid_sampler_backward(
        b, grad, x, grid, interpolation_mode, padding_mode, align_corners, []
    )


@derivative("aten.affine_grid_generator", broadcasts=False)
def affine_grid(
    b: TorchBuilder, grad: AtenValue, theta: AtenValue, size: list[AtenSize], align_corners: bool
) -> Gradients:
    return backward.affine_grid_backward(b, grad, size, align_corners)


def _bin_weights(
    b: TorchBuilder, start: AtenValue, length: AtenValue, bins: int, samples: int, size: AtenSize
) -> AtenValue:
    """[region, bin, pixel]: along one axis, how much of each pixel goes into each bin."""

    def steps(count: AtenSize) -> AtenValue:
        return b.to(b.aten.arange(count), start.dtype)

    start, width = trailing(b, start, 2), trailing(b, length / bins, 2)
    count = b.to(samples, start.dtype) if samples > 0 else b.aten.ceil(width)
    most = (
        samples
        if samples > 0
        else b.aten.Int(b.aten.max(b.aten.constant_pad_nd(b.aten.flatten(count), [0, 1])))
    )
    places = start + trailing(b, steps(bins), 1) * width + (steps(most) + 0.5) * width / count
    is_read = (steps(most) < count) & (places >= -1) & (places <= size)
    nearness = b.aten.relu(1 - abs(trailing(b, b.aten.clamp(places, 0, size - 1), 1) - steps(size)))
    return b.aten.sum(b.aten.where(trailing(b, is_read, 1), nearness, 0), [2]) / b.aten.clamp(count, 1)


@derivative("torchvision.roi_align", broadcasts=False)
def roi_align(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    rois: AtenValue,
    spatial_scale: AtenScalar,
    pooled_height: int,
    pooled_width: int,
    sampling_ratio: int,
    aligned: bool,
) -> Gradients:
    """As in torchvision, the regions get no gradient."""
    grad, rois = widened(b, grad), widened(b, b.aten.detach(rois))

    def weights(column: int, bins: int, size: AtenSize) -> AtenValue:
        start, end = (
            scaled(b, b.aten.select(rois, 1, i), spatial_scale) - aligned / 2 for i in (column, column + 2)
        )
        length = end - start if aligned else b.aten.clamp(end - start, 1)
        return _bin_weights(b, start, length, bins, sampling_ratio, size)

    batch, _, height, width = b.sizes(x)
    is_from = b.aten.eq(trailing(b, b.aten.arange(batch), 1), b.to(b.aten.select(rois, 1, 0), DType.I64))
    rows = b.aten.flatten(b.aten.where(trailing(b, is_from, 2), weights(2, pooled_height, height), 0), 1, 2)
    lines = b.aten.flatten(b.aten.transpose(grad, 1, 2), 1, 2) @ weights(1, pooled_width, width)
    lines = b.aten.reshape(lines, [b.size(rows, 1), b.size(x, 1) * width])
    return b.aten.transpose(b.aten.unflatten(b.aten.mT(rows) @ lines, 2, [b.size(x, 1), width]), 1, 2), None
