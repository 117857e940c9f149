import torch

from support.edge_values import HOLES, each
from support.harness import bools, case, check, f32, i64, table

MIDDLES = "median nanmedian"


def sorts(x):
    return (
        *x.sort(stable=True),
        *x.sort(dim=0, descending=True, stable=True),
        x.argsort(stable=True),
        x.msort(),
    )


def tops(x):
    return tuple(x.topk(k, largest=largest)[0] for k in (0, 1, 2) for largest in (True, False))


def quantiles(x, q):
    ways = ("linear", "lower", "higher", "nearest", "midpoint")
    return (
        *(x.quantile(q, 1, interpolation=way) for way in ways),
        x.nanquantile(q, -1, True),
        x[0].nanquantile(0.3, keepdim=True),
    )


test_sorting = table(
    ties=case(sorts, i64(5, 40, low=0, high=4)),
    nan_and_inf=case(sorts, HOLES),
    bools=case(sorts, bools(3, 4)),
    scalar=case(each(f"sort mode {MIDDLES}", dim=0), f32()),
    empty=case(sorts, f32(0, 3)),
    top=case(lambda x: (*x.topk(2, 0), *x.kthvalue(2), *x.kthvalue(3, 0, True)), f32(4, 5)),
    top_of_nan=case(tops, HOLES),
    middles=case(each(f"{MIDDLES} mode", 1), i64(6, 8, low=0, high=4)),
    middles_of_nan=case(each(MIDDLES, -1, True), HOLES[[0, 1, 3, 4]]),
    middle_of_all=case(each(MIDDLES), HOLES),
    middle_of_none=case(each(MIDDLES), f32(0)),
    quantiles=case(quantiles, torch.cat([HOLES[:3], f32(2, 4)]), torch.tensor([0, 0.4, 0.5, 1])),
)


def test_k_may_follow_the_size():
    check(lambda x: x.topk(x.size(0) // 2), (f32(6),), (f32(9),), inputs=["f32[n]"])
