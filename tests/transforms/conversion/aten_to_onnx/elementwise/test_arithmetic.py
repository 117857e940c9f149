import pytest
import torch

from support.edge_values import EDGES, each, pairs
from support.harness import bools, case, check, f32, i64, op_types, table
from torchdown import CompileError

DIVISORS = torch.tensor([-7, -2, -1, 1, 3, 8])
BASIC = "add sub subtract rsub mul multiply div divide true_divide"


def rounded(x, y):
    quotients = [torch.div(x, y, rounding_mode=mode) for mode in ("floor", "trunc", None)]
    return *quotients, torch.floor_divide(x, y), torch.remainder(x, y), torch.fmod(x, y)


test_arithmetic = table(
    floats=case(each(f"{BASIC} pow float_power hypot"), *pairs(EDGES)),
    mixed_types=case(each(BASIC), i64(3, 1).int(), f32(4).half()),
    bools=case(each("add mul div"), bools(8), bools(8)),
    alpha=case(each("add sub rsub", alpha=0.3), i64(4), f32(4).double()),
    numbers=case(
        lambda x: (x + 2, 1.5 - x, x * 3, x / 2, 2 / x, 7 % x, x // 2),
        DIVISORS.int(),
        via="export",
        dims=["static"],
    ),
    bytes_wrap=case(lambda x: (x + 200, x * 3, x - 100), i64(9, low=0, high=256).byte()),
    half_times_large_number=case(lambda x: (x * 1e5, x / 1e-5), torch.tensor([0.001, -0.002]).half()),
    rounded_integers=case(rounded, i64(9, 1), DIVISORS),
    rounded_large_integers=case(rounded, torch.tensor([[2**62 + 1], [-(2**62) - 3]]), DIVISORS),
    floor_near_the_least=case(
        torch.floor_divide, torch.tensor([[-128], [127]]).char(), DIVISORS[[0, 4]].char()
    ),
    rounded_floats=case(rounded, *pairs(torch.cat([EDGES[:8], EDGES[10:], torch.tensor([0.1])]))),
    float_powers=case(lambda x: (x**2, x**0.5, x**-0.5, x**-1, x**0, 2**x, x.square()), EDGES),
    integer_powers=case(lambda x, n: (x**n, x**39, x**0, 2**n), i64(9, 1), torch.tensor([0, 1, 5, 39, 70])),
    negative_integer_powers=case(torch.pow, torch.tensor([[-2], [-1], [1], [3]]), torch.tensor([-3, -2, 2])),
    fused=case(each("addcmul addcdiv", value=0.5), f32(3, 1), f32(4), f32(3, 4)),
    lerp=case(lambda x, y, w: (x.lerp(y, w), x.lerp(y, 0.25), x.lerp(y, 1.0)), f32(9) * 1e8, f32(9), f32(9)),
    hypot_does_not_overflow=case(torch.hypot, *pairs(torch.tensor([3e30, 4e30, 1e-30]))),
    divisors=case(each("gcd lcm"), *pairs(torch.tensor([0, 12, -18, 35, 832040, 514229]))),
    narrow_multiples=case(torch.lcm, *pairs(torch.tensor([2, -3, 127]).char())),
    empty=case(each("add pow gcd"), i64(0, 3), i64(3, low=0)),
)


def test_traced_size_arithmetic_folds():
    def model(x):
        n = x.size(1)
        half = torch.div(n, 2, rounding_mode="trunc")
        return x.reshape(-1, (n * 3 + 1) % 7 + n // 2 - half, (10 - n) ** 2 // 8)

    assert op_types(check(model, (f32(5, 6),))) == ["Reshape"]


def test_a_number_is_not_narrowed_for_true_division():
    with pytest.raises(CompileError, match="rounding_mode=None"):
        check(lambda x: torch.div(x, 300, rounding_mode=None), (i64(3, low=0).byte(),))


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_a_zero_has_the_sign_that_pytorch_gives_it(dtype):
    def reciprocals(x, y):
        unary = each("trunc frac floor ceil round log1p expm1 erfinv")(x)
        return [1 / z for z in (*unary, torch.div(x, y, rounding_mode="trunc"), x // y, x // 2)]

    check(reciprocals, [torch.tensor(x, dtype=dtype) for x in ([[-0.0], [0], [-0.5], [0.5]], [-2, 2])])
