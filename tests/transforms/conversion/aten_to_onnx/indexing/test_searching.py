from math import nan

import torch

from support.edge_values import EDGES
from support.harness import bools, case, f32, i64, table

BOUNDARIES = torch.tensor([-3, 0, 0, 0.5, 7.25])


def searches(boundaries, x):
    return torch.searchsorted(boundaries, x), torch.searchsorted(boundaries, x, side="right", out_int32=True)


def distinct(dim=None):
    asked = {"return_inverse": True, "return_counts": True, "dim": dim}
    return lambda x: (*torch.unique(x, **asked), *torch.unique_consecutive(x, **asked), x.unique(dim=dim))


test_searching = table(
    search=case(searches, BOUNDARIES, EDGES.reshape(4, 4)),
    search_by_row=case(searches, i64(2, 300).sort()[0], i64(2, 9)),
    search_in_nothing=case(searches, f32(0), f32(3)),
    sorter=case(lambda s, x: torch.searchsorted(s, x, sorter=s.argsort()), f32(2, 5), f32(2, 3)),
    bucketize=case(
        lambda x, s: (torch.bucketize(x, s), torch.bucketize(0, s, right=True)), i64(9), BOUNDARIES
    ),
    isin=case(
        lambda x, y: (torch.isin(x, y), torch.isin(x, 2, invert=True), torch.isin(2, y)), i64(3, 4), i64(9)
    ),
    distinct_integers=case(distinct(), i64(3, 4, low=0, high=3)),
    distinct_floats=case(distinct(), i64(3, 4, low=0, high=3).float()),
    distinct_bools=case(distinct(), bools(6)),
    distinct_with_nan=case(distinct(), torch.tensor([3, nan, 1, 1, 3])),
    distinct_columns=case(distinct(1), i64(2, 9, low=0, high=2)),
    distinct_rows=case(distinct(0), i64(9, 2, low=-1, high=1) / 2),
    without_counts=case(lambda x: torch._unique(x, return_inverse=True), i64(9)),
    distinct_of_nothing=case(distinct(), f32(0)),
)
