import itertools
import math

import pytest
import torch
import torch.nn.functional as F

from support.harness import case, check, convert, f32, i64, op_types, save, table
from torchdown import CompileError


def maxima(x):
    return (
        F.max_pool2d(x, 3, 2, 1),
        F.max_pool2d(x, (2, 3), return_indices=True),
        F.max_pool2d(x[0], 2, 2, 1, ceil_mode=True, return_indices=True),
        F.max_pool2d(x, 2, 3, 1, dilation=3, ceil_mode=True, return_indices=True),
        F.max_pool3d(x, 2, 1, 1, return_indices=True),
    )


def averages(x):
    return (
        F.avg_pool2d(x, 2),
        F.avg_pool2d(x, 3, 2, 1, count_include_pad=False),
        F.avg_pool2d(x, (3, 4), 3, 1, ceil_mode=True),
        F.avg_pool2d(x[0], 3, 2, 1, ceil_mode=True, divisor_override=5),
        F.avg_pool1d(x[0], 4, 3, ceil_mode=True),
        F.avg_pool3d(x, 2, padding=1),
    )


def adaptive(x):
    return (
        *(F.adaptive_avg_pool2d(x, size) for size in (1, (3, 5), (None, 4), (1, 11))),
        *(F.adaptive_max_pool2d(x, size, return_indices=True) for size in (1, (3, 5), (2, 4))),
        F.adaptive_avg_pool1d(x[0, 0], 3),
        F.adaptive_avg_pool3d(x, (2, 4, 3)),
        F.adaptive_max_pool1d(x[0], 3),
        F.adaptive_max_pool3d(x, (2, 4, 3), return_indices=True),
    )


def unpooled(x):
    return (
        F.max_unpool1d(*F.max_pool1d(x[0], 2, return_indices=True), 2),
        F.max_unpool2d(*F.max_pool2d(x, 3, 2, return_indices=True), 3, 2, output_size=(6, 8)),
        F.max_unpool3d(*F.max_pool3d(x, 2, return_indices=True), 2),
    )


def fractional(x, samples):
    return (
        torch.ops.aten.fractional_max_pool2d(x, [2, 3], [3, 4], samples[..., :2]),
        torch.ops.aten.fractional_max_pool3d(x, [1, 2, 2], [2, 3, 5], samples[:1, :2]),
    )


SPECIAL = torch.tensor([[[1, math.nan, math.inf, -math.inf, -math.inf, 2, 2]]])

test_pooling = table(
    maxima=case(maxima, f32(2, 3, 7, 9)),
    tied_maxima=case(maxima, i64(2, 3, 7, 9, low=0, high=2).float(), dims=["static"]),
    integer_maxima=case(maxima, i64(2, 3, 7, 9) + 2**60, dims=["static"]),
    averages=case(averages, f32(2, 3, 7, 8)),
    double_averages=case(averages, f32(2, 3, 7, 8).double(), dims=["unknown"]),
    integer_averages=case(averages, i64(2, 3, 7, 8, low=-99, high=99), dims=["static"]),
    adaptive=case(adaptive, f32(2, 3, 6, 8)),
    adaptive_special=case(
        lambda x: (F.adaptive_max_pool1d(x, 5, True), F.adaptive_avg_pool1d(x, 5)), SPECIAL
    ),
    unpooled=case(unpooled, f32(2, 3, 6, 8), via="export", dims=["static"]),
    fractional=case(fractional, f32(2, 3, 7, 9), f32(2, 3, 3).sigmoid()),
    power_average=case(lambda x: F.lp_pool2d(x, 2, 3, 2), f32(2, 3, 7, 9)),
)


def test_ceil_mode_at_every_size():
    def pools(x):
        windows = itertools.product((2, 3), (1, 2, 4), (0, 1))
        return [pool(x, *w, ceil_mode=True) for w in windows for pool in (F.max_pool1d, F.avg_pool1d)]

    check(pools, *[(f32(1, 2, size),) for size in range(3, 9)], inputs=["f32[1,2,w]"])


def test_adaptive_windows_at_every_pair_of_sizes():
    def pools(x, like):
        return F.adaptive_avg_pool1d(x, [like.size(0)]), F.adaptive_max_pool1d_with_indices(x, [like.size(0)])

    runs = [(f32(1, 2, size), f32(count)) for size in range(1, 8) for count in range(1, 8)]
    check(pools, *runs, inputs=["f32[1,2,w]", "f32[count]"], via="script")


@pytest.mark.parametrize("dims", ["h,w", "?,?"])
def test_kernels_that_follow_the_input(dims):
    def pools(x):
        whole, half = x.shape[2:], [x.size(2) // 2, x.size(3) // 2]
        return (
            F.avg_pool2d(x, whole),
            F.max_pool2d_with_indices(x, whole),
            F.avg_pool2d(x, half, 2, 1, ceil_mode=True),
            F.max_pool2d_with_indices(x, half, ceil_mode=True),
        )

    check(pools, (f32(2, 2, 4, 7),), (f32(2, 2, 9, 6),), inputs=[f"f32[2,2,{dims}]"], via="script")


def test_common_layers_are_one_node_each():
    nn = torch.nn
    layers = nn.MaxPool2d(3, 2, ceil_mode=True), nn.AvgPool2d(2), nn.AdaptiveAvgPool2d(1)
    model = check(nn.Sequential(*layers), (f32(2, 3, 10, 11),), inputs=["f32[n,3,10,11]"])
    assert op_types(model) == ["MaxPool", "AveragePool", "GlobalAveragePool"]
    model = check(nn.Sequential(*layers[:2]), (f32(2, 3, 10, 11),), inputs=["f32[n,3,h,w]"])
    assert op_types(model) == ["MaxPool", "AveragePool"]


def test_input_smaller_than_the_kernel_is_refused():
    with pytest.raises(CompileError, match="smaller than the kernel"):
        convert(save(torch.nn.MaxPool2d(3), [f32(1, 1, 3, 3)]), ["f32[1,1,2,3]"])
