import torch

from support.edge_values import HOLES, each
from support.harness import bools, case, check, f32, i64, op_types, table

TOTALS = "sum nansum prod all any"
EXTREMES = "amax amin max min argmax argmin"
ALL = f"{TOTALS} {EXTREMES} mean nanmean"
LARGE = torch.tensor([[2**62 + 1, 2**62 + 3, 7], [-(2**53) - 1, 3**20, 3**19]])

test_reductions = table(
    whole=case(each(f"{ALL} aminmax count_nonzero"), f32(2, 3)),
    nan_and_inf=case(each(f"{ALL} logsumexp aminmax count_nonzero", dim=1), HOLES),
    kept=case(each(f"{ALL} logsumexp", dim=-2, keepdim=True), f32(2, 3, 4)),
    several_axes=case(each("sum mean amax all any logsumexp count_nonzero", dim=(0, -1)), f32(2, 3, 4)),
    no_axes=case(each("sum mean amax all any", dim=()), f32(2, 3)),
    flat_position_kept=case(each("argmax argmin", keepdim=True), f32(2, 3)),
    scalar=case(each(f"{ALL} logsumexp", dim=0, keepdim=True), f32()),
    empty_axis=case(each(f"{TOTALS} mean nanmean logsumexp", dim=1), f32(2, 0)),
    empty_batch=case(each(ALL, dim=-1), f32(0, 3)),
    empty_integers=case(each(TOTALS), i64(0, 3)),
    halves=case(each("sum mean amax", dim=0), torch.full((3000, 2), 1.001).half()),
    bools=case(each(f"{TOTALS} amax amin max min", dim=0), bools(3, 5)),
    bytes=case(each(f"{TOTALS} {EXTREMES}", dim=0), i64(3, 5, low=0, high=256).byte()),
    large_integers=case(each(f"{TOTALS} {EXTREMES}", dim=1), LARGE),
    converted_first=case(lambda x: (x.sum(dtype=torch.int8), x.mean(dtype=torch.float64)), f32(40) * 30),
    scalar_sum_to_size=case(lambda x: x.sum_to_size(()), i64().int()),
    private_forms=case(
        lambda x: (*torch._aminmax(x, 1), (x > 0)._is_all_true(), (x > 0)._is_any_true()), f32(2, 3)
    ),
    sum_to_size=case(lambda x: (x.sum_to_size(3, 1), x.sum_to_size(2, 3, 4)), f32(2, 3, 4)),
)


def test_a_mean_over_a_fixed_axis_is_one_node():
    model = check(lambda x: x.mean(-1, keepdim=True), (f32(2, 8),), (f32(0, 8),), inputs=["f32[n,8]"])
    assert op_types(model) == ["ReduceMean"]
