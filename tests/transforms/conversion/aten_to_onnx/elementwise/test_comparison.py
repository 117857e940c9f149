from math import nan

import torch

from support.edge_values import EDGES, each, pairs
from support.harness import bools, case, check, f32, i64, op_types, table

ORDER = "eq ne not_equal lt less le less_equal gt greater ge greater_equal"
CHOICES = "maximum minimum max min fmax fmin clamp_min clamp_max heaviside"
TESTS = "isnan isinf isposinf isneginf isfinite isreal signbit nan_to_num"


def same(x, y):
    return torch.equal(x, y), torch.equal(x, x[1:]), torch.allclose(x, y, 0.0, 0.5)


test_comparison = table(
    floats=case(each(f"{ORDER} {CHOICES} isclose"), *pairs(EDGES)),
    bools=case(each(f"{ORDER} {CHOICES}"), *pairs(torch.tensor([True, False]))),
    promoted=case(lambda i, h: (i < 2.5, h == 0.1, i >= h), i64(2), torch.tensor([0.1, 3]).half()),
    tests_of_floats=case(each(TESTS), EDGES),
    tests_of_halves=case(each(TESTS), EDGES.half()),
    tests_of_integers=case(each(TESTS), i64(4)),
    replacements=case(each("nan_to_num", 1.0, 2.0, 3.0), EDGES),
    tolerances=case(each("isclose", rtol=0.5, atol=0.1, equal_nan=True), *pairs(EDGES)),
    whole_tensors=case(same, torch.ones(3), torch.ones(3) + 0.25, via="script"),
    clamp=case(
        lambda x: (x.clamp(-1, 2), x.clip(2, -1), x.clamp(min=0), x.clamp(max=1), x.clamp(nan, 1)), EDGES
    ),
    clamp_by_tensors=case(lambda x, y: (x.clamp(y, y + 1), x.clamp(max=y)), *pairs(EDGES)),
    clamp_integers=case(lambda i: (i.clamp(-2.5, 3.5), i.clamp(0, 4)), i64(9)),
    where=case(lambda c, i, x: (torch.where(c, i, x), torch.where(c, 1, 2.5)), bools(3, 1), i64(4), f32()),
    masked_fill=case(
        lambda x, m, v: (x.masked_fill(m, 2.7), x.masked_fill(m, v)), i64(3, 4), bools(4), i64()
    ),
)


def test_clamp_between_numbers_is_one_node():
    assert op_types(check(lambda x: x.clamp(0, 6), (f32(3),))) == ["Clip"]
