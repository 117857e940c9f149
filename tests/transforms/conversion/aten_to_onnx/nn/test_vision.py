"""torchvision is not needed: its operators are declared here, and computed from their definitions."""

import itertools
import math
from pathlib import Path

import torch
import torch.nn.functional as F

import torchdown
from support.harness import assert_same, case, convert, f32, i64, leaves, run, save, table


def overlap(a, b):
    shared = (torch.minimum(a[2:], b[2:]) - torch.maximum(a[:2], b[:2])).clamp(min=0).prod()
    return float(shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared))


def nms(boxes, scores, threshold):
    kept = []
    for i in scores.argsort(descending=True, stable=True).tolist():
        if not any(overlap(boxes[i], boxes[j]) > threshold for j in kept):
            kept.append(i)
    return torch.tensor(kept, dtype=torch.int64)


def sample(image, ys, xs, padding):
    """The channels at each pair of pixel coordinates."""
    grid = torch.stack([xs / (image.size(2) - 1), ys / (image.size(1) - 1)], -1) * 2 - 1
    return F.grid_sample(image[None], grid[None], padding_mode=padding, align_corners=True)[0]


def each_region(x, rois, height, width, pool):
    pooled = [pool(x[int(roi[0])], roi[1:]) for roi in rois]
    return torch.stack(pooled) if pooled else x.new_zeros(0, x.size(1), height, width)


def roi_align(x, rois, scale, height, width, ratio, aligned):
    def line(start, end, bins):
        length = end - start if aligned else max(end - start, 1)
        count = bins * (ratio if ratio > 0 else math.ceil(length / bins))
        return start + (torch.arange(count, dtype=x.dtype) + 0.5) * length / count

    def pool(image, box):
        left, top, right, bottom = (box * scale - 0.5 * aligned).tolist()
        ys, xs = torch.meshgrid(line(top, bottom, height), line(left, right, width), indexing="ij")
        near = (ys >= -1) & (ys <= image.size(1)) & (xs >= -1) & (xs <= image.size(2))
        return F.adaptive_avg_pool2d(sample(image, ys, xs, "border") * near, (height, width))

    return each_region(x, rois, height, width, pool)


def pool_bins(x, rois, scale, height, width, closed, reduce):
    def span(start, end, bins, i, size):
        step = max(end - start + closed, 1) / bins
        ends = math.floor(i * step), math.ceil((i + 1) * step)
        return slice(*(min(max(start + each, 0), size - 1 + closed) for each in ends))

    def pool(image, box):
        left, top, right, bottom = (int(each + math.copysign(0.5, each)) for each in (box * scale).tolist())
        pooled = image.new_zeros(len(image), height, width)
        for i, j in itertools.product(range(height), range(width)):
            cell = image[:, span(top, bottom, height, i, x.size(2)), span(left, right, width, j, x.size(3))]
            pooled[:, i, j] = reduce(cell, (1, 2)) if cell.numel() else 0
        return pooled

    return each_region(x, rois, height, width, pool)


def with_bookkeeping(pooled):
    return pooled, torch.zeros_like(pooled, dtype=torch.int32)


def own_channels(pooled):
    bins = pooled.size(2) * pooled.size(3)
    diagonal = pooled.flatten(2).unflatten(1, (-1, bins)).diagonal(0, 2, 3)
    return with_bookkeeping(diagonal.unflatten(2, pooled.shape[2:]).clone())


def deform_conv2d(x, weight, offset, mask, bias, *options):
    stride, pad, dilation, (groups, offset_groups, use_mask) = (
        *torch.tensor(options[:6]).view(3, 2),
        options[6:],
    )
    taps = list(itertools.product(*map(range, weight.shape[2:])))
    rows, columns = torch.meshgrid(*map(torch.arange, offset.shape[2:]), indexing="ij")
    origins = torch.stack([rows, columns], -1) * stride - pad
    y = bias[:, None, None]
    for k, tap in enumerate(taps):
        parts = []
        for group, images in enumerate(x.chunk(offset_groups, 1)):
            at = group * len(taps) + k
            places = origins + torch.tensor(tap) * dilation + offset[:, 2 * at : 2 * at + 2].movedim(1, -1)
            values = torch.stack([sample(a, *b.unbind(-1), "zeros") for a, b in zip(images, places)])
            parts.append(values * mask[:, at, None] if use_mask else values)
        y = y + F.conv2d(torch.cat(parts, 1), weight[:, :, tap[0], tap[1], None, None], groups=groups)
    return y


DEFINITIONS = {
    "nms": nms,
    "roi_align": roi_align,
    "roi_pool": lambda *args: with_bookkeeping(pool_bins(*args, True, torch.amax)),
    "ps_roi_align": lambda *args: own_channels(roi_align(*args, True)),
    "ps_roi_pool": lambda *args: own_channels(pool_bins(*args, False, torch.mean)),
    "deform_conv2d": deform_conv2d,
}
vision = torch.ops.torchvision
if not hasattr(vision, "nms"):
    LIBRARY = torch.library.Library("torchvision", "FRAGMENT")
    for line in (
        (Path(torchdown.__file__).parent / "dialects/aten/extra_schemas.txt").read_text().splitlines()
    ):
        name = line.removeprefix("torchvision::").partition("(")[0]
        if name in DEFINITIONS:
            LIBRARY.define(line)
            LIBRARY.impl(name, DEFINITIONS[name], "CPU")


def suppressed(boxes, scores):
    return [vision.nms(boxes, scores, threshold) for threshold in (0.0, 0.1, 0.25, 0.3, 0.5, 1.5)]


def pooled(x, rois):
    return (
        vision.roi_align(x, rois, 0.5, 2, 3, 2, False),
        vision.roi_align(x, rois, 1.0, 3, 2, -1, True),
        vision.roi_pool(x, rois, 0.5, 2, 3)[0],
        vision.ps_roi_align(x, rois, 0.5, 2, 3, 2)[0],
        vision.ps_roi_pool(x, rois, 0.5, 2, 3)[0],
    )


def deformed(x, weight, offset, mask, bias):
    return [
        vision.deform_conv2d(x, weight, offset, mask, bias, 2, 1, 1, 0, 1, 2, 2, 2, use)
        for use in (True, False)
    ]


CORNERS = i64(60, 2, low=0, high=6).float()
BOXES = torch.cat([CORNERS, CORNERS + i64(60, 2, low=-1, high=6)], 1)  # Whole numbers, so that overlaps tie.
ROIS = torch.tensor(
    [[0, 1, 3, 9.4, 12], [1, -3.3, -5, 7, 30.1], [1, 4.2, 4.1, 4.6, 4.9], [0, 40, 40, 50, 50]]
)

test_vision = table(
    nms=case(suppressed, BOXES, i64(60).float()),
    nms_of_nothing=case(suppressed, f32(0, 4), f32(0)),
    regions=case(pooled, f32(2, 12, 8, 9), ROIS),
    regions_of_doubles=case(pooled, f32(2, 12, 8, 9).double() / 3, ROIS.double()),
    no_regions=case(pooled, f32(2, 12, 8, 9), f32(0, 5)),
    deformable=case(deformed, f32(2, 4, 5, 6), f32(6, 2, 3, 2), f32(2, 24, 3, 4), f32(2, 12, 3, 4), f32(6)),
)


def test_the_gradient_of_roi_align():
    def total(pool, x, rois):
        pooled = pool(x, rois, 0.5, 2, 3, 2, False), pool(x, rois, 1.0, 3, 2, -1, True)
        return sum(each.sin().sum() for each in pooled)

    corners = torch.tensor([[1, 0.3, 1.1, 8.6, 4.2], [0, -3, 2, 2.5, 12], [1, 2, 2, 2.2, 2.4]])
    archive = save(lambda x, rois: total(vision.roi_align, x, rois), (f32(2, 3, 5, 7), corners))
    model = convert(archive, ["f32[n,3,h,w]", "f32[r,5]"], grad=["output:argument_1"])
    for x, rois in (f32(2, 3, 5, 7), corners), (f32(3, 3, 4, 2), corners[1:]), (f32(1, 3, 2, 2), corners[:0]):
        wanted = torch.autograd.functional.jacobian(lambda x, rois=rois: total(roi_align, x, rois), x)
        assert_same(run(model, [x, rois])[1:], leaves(wanted))
