"""Each function gets its kinks, the ends of its domain and what lies beyond, beside ordinary numbers."""

import torch
import torch.nn.functional as F
from torch import special

from support.gradients import Fixed, differentiated
from support.harness import bools, f32

EDGES = torch.tensor([0, 1, -1, 0.5, -0.5, 3, -3, 6, 2.25, -0.3, 25, -25])
MILD = EDGES[:-2]


def rows(owner, names, *operands):
    return {name: (getattr(owner, name), *operands) for name in names.split()}


test_elementary = differentiated(
    **rows(torch, "neg abs frac square reciprocal sqrt rsqrt exp exp2 expm1 log log2 log10 log1p", EDGES),
    **rows(torch, "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sigmoid sinc", MILD),
    **rows(torch, "sign floor ceil round trunc angle erf erfc erfinv logit deg2rad arcsin sgn", EDGES),
    **rows(special, "ndtr log_ndtr entr i0 i0e i1 i1e erfcx", MILD[MILD > -2]),
    **rows(special, "gammaln digamma ndtri", f32(5).sigmoid()),
    polygamma=(lambda x: (torch.polygamma(2, x), torch.mvlgamma(x, 3)), f32(5).abs() + 1.5),
    clamped_logit=(lambda x: torch.logit(x, 0.25), EDGES / 4),
    decimals=(lambda x: x.round(decimals=1), f32(5)),
    nan_to_num=(lambda x: x.nan_to_num(1, 2, 3), torch.tensor([1, torch.nan, torch.inf, -torch.inf])),
    zero_meets_infinity=(lambda x: x.sqrt().floor(), EDGES.abs()),
)

GRID = [x.flatten() for x in torch.meshgrid(MILD[:7], MILD[:7], indexing="ij")]

test_arithmetic = differentiated(
    **rows(torch, "div pow atan2 hypot copysign logaddexp logaddexp2 xlogy maximum minimum fmax fmin", *GRID),
    **rows(torch, "clamp_min clamp_max rsub", *GRID),
    **rows(special, "xlog1py", *GRID),
    **rows(torch, "fmod remainder", f32(5, 3) * 4, f32(3)),
    sub=(lambda x, y: (torch.sub(x, y, alpha=3), 2 - x, x / 3, x % 2), f32(5, 3), f32(7, 1, 1).double()),
    rounded=(lambda x, y: torch.div(x, y, rounding_mode="floor"), f32(5), f32(5)),
    powers=(lambda x: [x**n for n in (0, 1, 2, 3, -1, 0.5)], EDGES.abs()),
    exponentials=(lambda x: (2**x, 0.5**x, 0 ** x.abs()), MILD),
    integer_exponents=(torch.pow, f32(5), Fixed(torch.arange(5))),
    with_numbers=(lambda x: (torch.xlogy(2, x), torch.xlogy(x, 2), torch.copysign(x, -1)), f32(5).abs()),
    nan_loses=(torch.fmax, torch.tensor([1, torch.nan, torch.nan]), torch.tensor([torch.nan, 1, torch.nan])),
    clamp=(lambda x: (x.clamp(-1, 3), x.clamp(min=0), x.clip(max=0.5), x.clamp(1, 1), x.clamp(3, 1)), EDGES),
    clamp_by_tensors=(torch.clamp, *torch.cartesian_prod(*[MILD[:3]] * 3).T),
    where=(
        lambda c, x, y: (x.where(c, y), x.where(c, 2), x.masked_fill(c, y[0])),
        bools(5, 3),
        f32(5, 1),
        f32(3),
    ),
    lerp=(torch.lerp, f32(5), f32(5), f32(5)),
)

test_activations = differentiated(
    **rows(F, "relu relu6 hardtanh hardsigmoid hardswish elu selu celu silu mish gelu softplus", EDGES),
    **rows(F, "logsigmoid leaky_relu hardshrink softshrink tanhshrink softsign rrelu glu", EDGES),
    with_options=(
        lambda x: (F.gelu(x, approximate="tanh"), F.softplus(x, 2, 1), F.celu(x, 2), F.threshold(x, 1, 4)),
        EDGES,
    ),
    prelu=(F.prelu, EDGES.reshape(2, 3, 2), f32(3)),
    far_out=(lambda x: (F.elu(x), F.softplus(x), F.logsigmoid(x), F.mish(x), F.gelu(x)), EDGES * 100),
)

test_bits_and_draws = differentiated(
    bits=(
        lambda x, y: (torch.frexp(x * 9)[0], torch.nextafter(x, y), x.nextafter(x.detach())),
        f32(5),
        f32(2, 5),
    ),
    draws=(
        lambda x, y: [
            x + noise
            for noise in (
                torch.normal(x, y.abs()),
                torch.normal(x),
                x.sigmoid().bernoulli(),
                (x * 2).uniform_(),
            )
        ],
        f32(5),
        f32(5),
    ),
)
