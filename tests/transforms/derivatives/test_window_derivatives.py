from functools import partial

import torch
import torch.nn.functional as F

from support.gradients import Fixed, differentiated
from support.harness import f32, i64

IMAGE = f32(2, 4, 5, 7)


def ties(*shape):
    return i64(*shape, low=0, high=3).float()


test_convolutions = differentiated(
    plain=(partial(F.conv2d, padding=1), f32(5, 2, 7, 4), f32(3, 2, 3, 2), f32(3)),
    strided=(partial(F.conv2d, stride=(3, 2), dilation=(1, 2), groups=2), IMAGE, f32(6, 2, 3, 2)),
    depthwise=(partial(F.conv2d, padding=2, dilation=2, groups=4), IMAGE, f32(8, 1, 3, 3)),
    wide_padding=(partial(F.conv1d, padding=3), f32(2, 7), f32(3, 2, 2)),
    same=(partial(F.conv1d, padding="same"), f32(1, 2, 5).double(), f32(3, 2, 4).double()),
    free_kernel=(F.conv1d, f32(1, 2, 7), f32(3, 2, 5)),
    volume=(partial(F.conv3d, stride=2), f32(1, 2, 4, 5, 3), f32(2, 2, 1, 2, 2)),
    transposed=(
        partial(
            F.conv_transpose2d, stride=2, padding=(1, 0), output_padding=(1, 2), dilation=(1, 3), groups=2
        ),
        *(IMAGE, f32(4, 3, 3, 2), f32(6)),
    ),
    patches=(lambda x: F.unfold(x, (2, 3), (2, 1), 1, 2), IMAGE),
    folded=(lambda x: F.fold(x, (3, 4), 2), f32(5, 8, 6)),
)


def unpooled(x):
    return torch.ops.aten.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), (4, 4))


test_max_pooling = differentiated(
    overlapping=(lambda x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True), ties(2, 2, 5, 7)),
    dilated=(lambda x: F.max_pool1d(x, 2, 1, dilation=2), ties(2, 7)),
    volume=(lambda x: F.max_pool3d(x, 2, 1), ties(1, 2, 3, 5, 3)),
    adaptive=(lambda x: (F.adaptive_max_pool2d(x, (3, 2)), F.adaptive_max_pool1d(x[0], 1)), ties(1, 2, 5, 7)),
    fractional=(
        lambda x, samples: F.fractional_max_pool2d(x, 2, (3, 4), _random_samples=samples),
        *(IMAGE, Fixed(f32(2, 4, 2).sigmoid())),
    ),
    unpooled=(unpooled, f32(5, 2, 4, 4)),
)

test_average_pooling = differentiated(
    tiles=(lambda x: F.avg_pool2d(x, 2), IMAGE),
    overlapping=(lambda x: F.avg_pool2d(x, 3, 2, 1, count_include_pad=False), IMAGE),
    overhanging=(lambda x: F.avg_pool2d(x, (4, 3), 3, 1, ceil_mode=True), IMAGE),
    gaps=(lambda x: F.avg_pool1d(x, 2, 3), f32(2, 7)),
    divisor=(lambda x: F.avg_pool3d(x, 2, 1, divisor_override=3), IMAGE),
    whole=(lambda x: F.adaptive_avg_pool2d(x, 1), IMAGE),
    adaptive=(lambda x: (F.adaptive_avg_pool3d(x, (2, 3, 9)), F.adaptive_avg_pool1d(x[0], 4)), IMAGE),
)
