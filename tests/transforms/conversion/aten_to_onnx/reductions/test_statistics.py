import torch

from support.edge_values import each
from support.harness import case, check, f32, i64, table

SPREAD = "var std var_mean std_mean"


def segments(x, lengths):
    kinds = ("sum", "mean", "prod", "max", "min")
    offsets = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
    return (
        *(torch.segment_reduce(x, kind, lengths=lengths) for kind in kinds),
        *(torch.segment_reduce(x, kind, offsets=offsets, initial=0.5) for kind in kinds),
    )


def gradients(x, t):
    return (
        *torch.gradient(x),
        *torch.gradient(x, spacing=[2.0, 0.5], edge_order=2),
        *torch.gradient(x, spacing=[t], dim=[0], edge_order=2),
    )


test_statistics = table(
    whole=case(each(SPREAD), f32(3, 4)),
    biased=case(each(SPREAD, (0, 2), False, True), f32(3, 4, 2)),
    correction=case(each(SPREAD, dim=1, correction=1.5), f32(3, 4)),
    far_from_zero=case(each(SPREAD, 0), f32(50) + 100),
    halves_whose_squares_overflow=case(each("std"), f32(50).half() * 1000),
    too_few=case(each(SPREAD, 0), f32(1, 2)),
    none=case(each(SPREAD, 0), f32(0, 2)),
    covariance=case(each("cov corrcoef"), f32(3, 6), dims=["static"]),
    covariance_of_one=case(each("cov corrcoef"), i64(6)),
    weighted=case(
        lambda x, f, a: torch.cov(x, fweights=f, aweights=a),
        f32(3, 6),
        i64(6, low=1),
        f32(6).abs(),
        dims=["static"],
    ),
    gradient=case(gradients, f32(4, 3), torch.tensor([0, 1, 1.5, 4]), via="export", dims=["static"]),
    segments=case(segments, f32(6, 2), torch.tensor([2, 0, 4])),
)


def test_no_elements_have_no_variance_whatever_the_correction():
    check(lambda x: torch.var_mean(x, 0, correction=-1), [f32(2, 3)], [f32(0, 3)], inputs=["f32[n,3]"])
