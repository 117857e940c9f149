import numpy as np
import pytest
import torch

from support.edge_values import EDGES, each, pairs
from support.harness import bools, case, check, convert, f32, i64, run, save, specs_of, table

KEEPING = "abs absolute neg negative positive sign sgn floor ceil trunc fix round"
EXPONENTIAL = "exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal"
TRIGONOMETRIC = (
    "sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh arcsin arccos arctan arcsinh arccosh "
    "arctanh deg2rad rad2deg angle sinc"
)

test_elementary = table(
    floats=case(each(f"{KEEPING} {EXPONENTIAL} {TRIGONOMETRIC} frac frexp"), EDGES),
    integers=case(each(f"{KEEPING} {EXPONENTIAL} sin angle"), i64(9), dims=["static"]),
    halves=case(each(f"{KEEPING} {EXPONENTIAL} sinc frexp"), f32(9).half(), dims=["static"]),
    doubles=case(each(EXPONENTIAL), EDGES.double(), dims=["static"]),
    bools=case(each("sign exp"), bools(4)),
    decimals=case(lambda x: (x.round(decimals=2), x.round(decimals=-1)), f32(9) * 50),
    binary=case(each("copysign atan2 arctan2 logaddexp logaddexp2 ldexp"), *pairs(EDGES[:-1])),
    signed_zeros=case(lambda x, y: 1 / torch.copysign(x, y), *pairs(EDGES[:4])),
    level_of_a_power_of_two=case(lambda x: x.log2().floor(), 2.0 ** torch.arange(-60, 60)),
    small_arguments=case(lambda x: (x.expm1() / x, x.log1p() / x), torch.tensor([1e-4, -1e-7, 1e-20])),
)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_nextafter_is_exact(dtype):
    args = pairs(torch.cat([EDGES.to(dtype), torch.tensor([torch.finfo(dtype).tiny], dtype=dtype)]))
    (got,) = run(convert(save(torch.nextafter, args), specs_of(args)), args)
    np.testing.assert_array_equal(got, torch.nextafter(*args))


def test_frexp_of_extreme_numbers():
    check(torch.frexp, (torch.tensor([1e-44, 2.0**-126, 2.0**127, 3.4e38, 1 - 2.0**-24]),))
