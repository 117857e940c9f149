import torch

from support.edge_values import HOLES, each
from support.harness import bools, case, check, f32, i64, table

RUNNING = "cumsum cumprod cummax cummin"
AREAS = "trapezoid trapz cumulative_trapezoid"

test_cumulative = table(
    floats=case(each(f"{RUNNING} logcumsumexp", 1), f32(2, 9, 3)),
    nan_and_inf=case(each(f"{RUNNING} logcumsumexp", -1), HOLES),
    ties=case(each(RUNNING, 0), i64(7, 2, low=1, high=4).int()),
    bools=case(each(f"{RUNNING} diff", 1), bools(2, 5)),
    scalar=case(each(RUNNING, 0), f32()),
    product_out_of_range_midway=case(each("cumprod", 0), torch.tensor([1e-30, 1e-30, 1e30, 1e30]) * 1e3),
    diff=case(lambda x, y: (x.diff(), x.diff(2, 0, y, y), x.diff(9)), f32(3, 4), i64(1, 4)),
    even_areas=case(each(AREAS, dx=0.5, dim=0), i64(4, 3)),
    uneven_areas=case(each(AREAS, dim=0), f32(4, 3), f32(4)),
    areas_by_row=case(each(AREAS), f32(2, 4, 3), f32(4, 3)),
)


def test_one_model_scans_every_length():
    check(each(RUNNING, 0), *[(f32(n, 2),) for n in (5, 0, 1, 2, 16, 17)], inputs=["f32[n,2]"])
