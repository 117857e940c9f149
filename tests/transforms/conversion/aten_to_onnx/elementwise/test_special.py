"""The error, gamma and Bessel functions, and orthogonal polynomials."""

import torch
from torch import special

from support.edge_values import EDGES, each, pairs
from support.harness import case, table

GRID = torch.linspace(-20, 20, 81) + 0.13
UNIT = torch.cat([torch.linspace(-1, 1, 21), torch.tensor([1e-20, 1e-4, 0.9999999, 2])])
ERROR = "erf erfc erfcx ndtr log_ndtr entr"
BESSEL = " ".join(
    f"bessel_j{n} bessel_y{n} i{n} i{n}e "
    f"modified_bessel_i{n} modified_bessel_k{n} scaled_modified_bessel_k{n}"
    for n in (0, 1)
)
POLYNOMIALS = " ".join(
    [f"{shift}chebyshev_polynomial_{kind}" for shift in ("", "shifted_") for kind in "tuvw"]
    + ["hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p"]
)
STATIC = {"dims": ["static"]}


def gammas(x):
    return x.lgamma(), x.digamma(), *(x.polygamma(n) for n in range(4))


test_special = table(
    error_functions=case(each(ERROR, of=special), EDGES),
    error_functions_of_doubles=case(each(ERROR, of=special), GRID.double(), **STATIC),
    tail_keeps_its_digits=case(lambda x: x.erfc().log(), torch.linspace(0, 9, 19)),
    inverses=case(each("erfinv ndtri logit", of=special), UNIT),
    inverses_of_doubles=case(each("erfinv ndtri", of=special), UNIT.double() ** 9, **STATIC),
    small_inverse=case(lambda x: x.erfinv() / x, torch.tensor([1e-30, 1e-6, 2e-5])),
    clamped_logit=case(each("logit", 0.2), EDGES),
    times_logarithm=case(each("xlogy xlog1py", of=special), *pairs(EDGES)),
    gamma=case(gammas, GRID.double(), **STATIC),
    gamma_at_poles=case(each("lgamma digamma"), EDGES),
    multivariate_gamma=case(each("mvlgamma", 3), GRID.abs() + 1),
    zeta=case(
        special.zeta, torch.tensor([[0.5], [1], [1.5], [2], [7]]), torch.tensor([-2.3, -1, 0, 0.2, 30])
    ),
    zeta_at_extremes=case(
        special.zeta, torch.tensor([[2], [1e20]]), torch.tensor([-torch.inf, -1e-15, 1, 2, torch.inf])
    ),
    incomplete_gamma=case(each("igamma igammac"), *pairs(torch.cat([EDGES, torch.tensor([900, 910, 1e20])]))),
    bessel=case(each(f"{BESSEL} spherical_bessel_j0", of=special), torch.cat([GRID, EDGES[:1]]), **STATIC),
    polynomials=case(
        each(POLYNOMIALS, of=special), GRID[::9, None].double() / 9, torch.arange(-1.0, 9), **STATIC
    ),
    polynomial_of_fixed_degree=case(each("legendre_polynomial_p", 3, of=special), UNIT),
)
