"""torchvision's operators for detection."""

from collections.abc import Callable

import numpy as np

from .....dialects.onnx.builder import END, Scalar, Size, Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32, scaled
from ..reductions.totals import any_true
from .layers import total, trailing


def _require_rows(x: Value, width: int, name: str) -> None:
    if x.rank != 2 or sizes.differ(x.shape[1], width):
        raise invalid(f"expected {name} as rows of {width} numbers, found {x.facts.info}")


@lowers("torchvision.nms")
@in_f32
def nms(b: OnnxBuilder, dets: Value, scores: Value, iou_threshold: Scalar) -> Value:
    _require_rows(dets, 4, "boxes")
    if dets.dtype is not DType.F32 or scores.dtype is not DType.F32:
        raise CompileError("ONNX suppresses boxes only in f32; convert the boxes and the scores to float32")
    if not isinstance(iou_threshold, Value) and iou_threshold < 0:
        raise CompileError("the threshold must not be negative")
    # The threshold is an f64 that f32 overlaps must exceed, so it is rounded down.
    exact = b.Min(b.cast(iou_threshold, DType.F64), 1)
    rounded = b.cast(exact, DType.F32)
    threshold = b.Where(
        b.cast(rounded, DType.F64) > exact, rounded * (1 - np.finfo("f").epsneg.item()), rounded
    )
    # A box whose corners are swapped overlaps nothing, whereas ONNX would put them in order.
    low, high = b.slice(dets, 1, 0, 2), b.slice(dets, 1, 2, 4)
    boxes = b.unsqueeze(b.concat([low, b.Max(low, high)], 1), [0])
    kept = b.NonMaxSuppression(boxes, b.unsqueeze(scores, [0, 1]), [END], b.unsqueeze(threshold, [0]))
    return b.Gather(kept, 2, axis=1)


def _regions(b: OnnxBuilder, x: Value, rois: Value, scale: Scalar) -> tuple[Value, Value]:
    """For each region, the index of its image, and its box in the coordinates of `x`."""
    _require_rows(rois, 5, "regions")
    if x.rank != 4:
        raise invalid(f"expected a batch of images, found {x.facts.info}")
    return b.Gather(rois, 0, axis=1), scaled(b, b.slice(rois, 1, 1, 5), scale)


@lowers("torchvision.roi_align")
@in_f32
def roi_align(
    b: OnnxBuilder,
    x: Value,
    rois: Value,
    spatial_scale: Scalar,
    pooled_height: int,
    pooled_width: int,
    sampling_ratio: int,
    aligned: bool,
) -> Value:
    images, boxes = _regions(b, x, rois, spatial_scale)
    return b.RoiAlign(
        x,
        boxes,
        b.cast(images, DType.I64),
        output_height=pooled_height,
        output_width=pooled_width,
        sampling_ratio=max(sampling_ratio, 0),
        coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel",
    )


def _pool_bins(
    b: OnnxBuilder,
    x: Value,
    rois: Value,
    scale: Scalar,
    bins: list[int],
    pool: Callable[[Value, Value], Value],
    closed: bool,
) -> Value:
    """`pool(image, inside)` for one region after the other. `inside` is a [bin, bin, pixel, pixel] mask.

    As in torchvision, a region that is not `closed` has neither its own last pixel nor the image's.
    """
    images, boxes = _regions(b, x, rois, scale)
    corners = b.Sign(boxes) * b.Floor(b.Abs(boxes) + 0.5)

    def covered(start: Value, end: Value, count: int, size: Size) -> Value:
        step = b.Max(end - start + int(closed), 1) / count
        index, pixel = trailing(b, b.cast(b.arange(count), x.dtype), 1), b.cast(b.arange(size), x.dtype)
        stop = b.Min(b.Ceil((index + 1) * step) + start, b.cast(size - int(not closed), x.dtype))
        return (pixel >= b.Floor(index * step) + start) & (pixel < stop)

    def each(region: Value) -> list[Value]:
        left, top, right, bottom = (b.Gather(b.Gather(corners, region), side) for side in range(4))
        rows, columns = map(covered, (top, left), (bottom, right), bins, b.sizes(x)[2:])
        image = b.Gather(x, b.cast(b.Gather(images, region), DType.I64))
        return [pool(image, b.unsqueeze(rows, [1, 3]) & b.unsqueeze(columns, [0, 2]))]

    return b.loop(b.size(rois, 0), [], each)[0]


@lowers("torchvision.roi_pool")
@in_f32
def roi_pool(
    b: OnnxBuilder, x: Value, rois: Value, spatial_scale: Scalar, pooled_height: int, pooled_width: int
) -> tuple[Value, None]:
    bins = [pooled_height, pooled_width]

    def maximum(image: Value, inside: Value) -> Value:
        found = b.ReduceMax(b.Where(inside, b.unsqueeze(image, [1, 2]), -np.inf), [3, 4], keepdims=0)
        return b.Where(any_true(b, inside, [2, 3]), found, 0)

    if b.target.lacks_f64("MaxRoiPool", x.dtype):
        pooled = _pool_bins(b, x, rois, spatial_scale, bins, maximum, closed=True)
        return b.Reshape(pooled, [b.size(rois, 0), b.size(x, 1), *bins], allowzero=1), None
    images, boxes = _regions(b, x, rois, spatial_scale)
    return b.MaxRoiPool(x, b.concat([trailing(b, images, 1), boxes], 1), pooled_shape=bins), None


def _bin_channels(b: OnnxBuilder, x: Value, bins: int) -> Size:
    if bins < 1 or sizes.differ(sizes.mod(x.size_at(1), bins), 0):
        raise invalid(f"{x.size_at(1)} channels cannot be shared among {bins} bins")
    return b.size(x, 1) // bins


@lowers("torchvision.ps_roi_align")
def ps_roi_align(
    b: OnnxBuilder,
    x: Value,
    rois: Value,
    spatial_scale: Scalar,
    pooled_height: int,
    pooled_width: int,
    sampling_ratio: int,
) -> tuple[Value, None]:
    """Each bin has channels of its own. All channels are pooled for all bins, and the diagonal is kept."""
    every = roi_align(b, x, rois, spatial_scale, pooled_height, pooled_width, sampling_ratio, True)
    bins = pooled_height * pooled_width
    outer = [b.size(rois, 0), _bin_channels(b, x, bins)]
    diagonal = b.slice(b.reshape(every, [*outer, bins * bins]), 2, step=bins + 1)
    return b.reshape(diagonal, [*outer, pooled_height, pooled_width]), None


@lowers("torchvision.ps_roi_pool")
@in_f32
def ps_roi_pool(
    b: OnnxBuilder, x: Value, rois: Value, spatial_scale: Scalar, pooled_height: int, pooled_width: int
) -> tuple[Value, None]:
    """The mean of each bin over its own channels."""
    bins, channels = [pooled_height, pooled_width], _bin_channels(b, x, pooled_height * pooled_width)

    def mean(image: Value, inside: Value) -> Value:
        binned = b.reshape(image, [channels, *bins, *b.sizes(x)[2:]])
        area = total(b, b.cast(inside, x.dtype), [2, 3])
        return total(b, b.Where(inside, binned, 0), [3, 4]) / b.Max(area, 1)

    pooled = _pool_bins(b, x, rois, spatial_scale, bins, mean, closed=False)
    return b.Reshape(pooled, [b.size(rois, 0), channels, *bins], allowzero=1), None


@lowers("torchvision.deform_conv2d")
@in_f32
def deform_conv2d(
    b: OnnxBuilder,
    x: Value,
    weight: Value,
    offset: Value,
    mask: Value,
    bias: Value,
    stride_h: int,
    stride_w: int,
    pad_h: int,
    pad_w: int,
    dilation_h: int,
    dilation_w: int,
    groups: int,
    offset_groups: int,
    use_mask: bool,
) -> Value:
    y = b.DeformConv(
        x,
        weight,
        offset,
        bias,
        mask if use_mask else None,
        strides=[stride_h, stride_w],
        pads=[pad_h, pad_w] * 2,
        dilations=[dilation_h, dilation_w],
        group=groups,
        offset_group=offset_groups,
    )
    return b.refine(y, (x.shape[0], weight.shape[0], *offset.shape[2:]))


@lowers("torchvision._cuda_version")
def cuda_version(b: OnnxBuilder) -> int:
    """What a build without CUDA answers."""
    return -1
