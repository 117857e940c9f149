"""Reductions at ties and zeros, and products."""

import torch
import torch.nn.functional as F

from support.gradients import Fixed, differentiated
from support.harness import f32

TIED = torch.tensor([[1.0, 3, 3, -3, 0], [2, 0, 0, 2, 1], [0, 0, 0, 0, 0]])

test_reductions = differentiated(
    means=(
        lambda x: (x.mean(), x.mean([0, -1]), x.mean(1, True), x.sum(0, dtype=torch.float64)),
        f32(5, 2, 7),
    ),
    of_a_number=(lambda x: (x.sum(0), x.mean(), x.amax(0), x.max(0)[0], x.prod(), x.cumsum(0)), f32()),
    extremes=(lambda x: (x.amax(1), x.amin([0, 1], True), x.max(), x.min(), x.median()), TIED),
    first_extremes=(lambda x: (x.max(1)[0], x.min(0, True)[0], x.cummax(1)[0], x.cummin(0)[0]), TIED),
    orders=(lambda x: (x.median(0)[0], x.kthvalue(2, 1)[0], x.nanmedian(1, True)[0]), f32(5, 7)),
    quantiles=(
        lambda x, q: (x.quantile(q, 1), x.nanquantile(0.3), x.quantile(0.5, 0, interpolation="nearest")),
        TIED,
        torch.tensor([0, 0.4, 1]),
    ),
    powers=(lambda x: torch.linalg.vander(x, N=3), TIED),
    running=(lambda x: (x.cumsum(1), x.cumprod(1), x.cumprod(0), x.logcumsumexp(1)), TIED),
    products=(lambda x: (x.prod(1), x.prod(0, True), x[:1].prod()), TIED),
    smooth=(lambda x: (x.logsumexp(1), x.var(0), x.nansum(1), x.nanmean(), x.cumprod(1)), f32(5, 7)),
    deviations=(
        lambda x: (x.std(1), *torch.std_mean(x, 1), x.std(), x.std(0, correction=0, keepdim=True)),
        TIED,
    ),
    norms=(lambda x: [x.norm(p, 1) for p in (1, 2, 3, 1.5, 0.5, -1, torch.inf, -torch.inf)], TIED),
    normalized=(lambda x, y: (F.normalize(x), F.cosine_similarity(x, y), x.dist(y)), f32(5, 7), f32(5, 7)),
)

test_products = differentiated(
    by_a_matrix=(torch.matmul, f32(5, 2, 7), f32(7, 3)),
    linear=(F.linear, f32(5, 2, 7), f32(3, 7), f32(3)),
    linear_of_a_vector=(F.linear, f32(7), f32(3, 7)),
    addmm=(lambda c, x, y: torch.addmm(c, x, y, beta=2, alpha=3), f32(3), f32(5, 7), f32(7, 3)),
    einsum=(
        lambda x, y: (torch.einsum("bij,jk->kb", x, y), torch.tensordot(x, y, 1)),
        f32(5, 2, 7),
        f32(7, 3),
    ),
    vectors=(lambda x, y: (x.dot(y), x.outer(y), torch.linalg.cross(x, y)), f32(3), f32(3)),
)

test_losses_and_distances = differentiated(
    at_the_ends=(F.binary_cross_entropy, torch.tensor([0, 1, 0.3, 1]), Fixed(torch.tensor([1, 0.5, 1, 1]))),
    of_the_target=(F.binary_cross_entropy, f32(5).sigmoid(), f32(5).sigmoid()),
    at_kinks=(
        lambda x, y: [loss(x, y) for loss in (F.l1_loss, F.smooth_l1_loss, F.huber_loss)],
        TIED,
        TIED.flip(1),
    ),
    classes=(F.cross_entropy, f32(5, 3), Fixed(torch.tensor([0, 2, -100, 1, 1]))),
    cdist=(lambda x, y: [torch.cdist(x, y, p) for p in (0, 1, 2, 3, torch.inf)], TIED, TIED[None, 1:]),
    pdist=(lambda x: [torch.pdist(x, p) for p in (1, 2)], f32(5, 7)),
)
