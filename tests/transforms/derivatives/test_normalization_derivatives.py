from functools import partial
from math import inf

import torch
import torch.nn.functional as F

from support.gradients import Fixed, differentiated
from support.harness import bools, f32

IMAGE = f32(5, 4, 2, 7)
STATISTICS = Fixed(f32(4)), Fixed(f32(4).exp())


def tracked(x, mean, variance):
    mean, variance = mean.clone(), variance.clone()
    return F.batch_norm(x, mean, variance, training=True), F.batch_norm(x, mean, variance)


test_norms = differentiated(
    softmax=(lambda x: (x.softmax(0), x.log_softmax(-1, torch.float64), x[0, 0].softmax(0)), f32(5, 7)),
    layer=(lambda x, *affine: F.layer_norm(x, (2, 3), *affine), f32(5, 7, 2, 3), f32(2, 3), f32(2, 3)),
    statistics=(lambda x: torch.native_layer_norm(x, (4,), None, None, 0.1), f32(4).double()),
    rms=(lambda x, weight: F.rms_norm(x, (3,), weight), f32(5, 3), f32(3)),
    group=(lambda x, *affine: F.group_norm(x, 2, *affine), IMAGE, f32(4), f32(4)),
    no_area=(lambda x, *affine: F.group_norm(x, 2, *affine), f32(5, 4, 0), f32(4), f32(4)),
    group_statistics=(lambda x: torch.native_group_norm(x, None, None, 2, 4, 3, 2, 0.1), f32(2, 4, 3)),
    batch=(F.batch_norm, IMAGE, *STATISTICS, f32(4), f32(4)),
    training=(lambda x, *affine: F.batch_norm(x, None, None, *affine, True), IMAGE, f32(4), f32(4)),
    tracked=(tracked, IMAGE, *STATISTICS),
    instance=(lambda x, weight: F.instance_norm(x, weight=weight), IMAGE, f32(4)),
    weight=(torch._weight_norm, f32(5, 7), f32(5, 1)),
    dropout=(
        lambda x: [torch.native_dropout(x, p, train)[0] for p, train in ((1, True), (0.5, False))],
        f32(5),
    ),
)

attention = F.scaled_dot_product_attention
HEADS = f32(2, 2, 5, 3), f32(2, 2, 7, 3), f32(2, 2, 7, 3)
NO_FIRST_ROW = bools(5, 7).index_fill(0, torch.tensor(0), False)

test_attention = differentiated(
    causal=(partial(attention, is_causal=True, scale=0.3), *HEADS),
    masked=(attention, *HEADS, NO_FIRST_ROW),
    biased=(attention, *HEADS, f32(5, 7).masked_fill(~NO_FIRST_ROW, -inf)),
    grouped=(partial(attention, enable_gqa=True), f32(2, 4, 5, 3), *HEADS[1:]),
)
