from math import inf

import torch

from support.edge_values import HOLES
from support.harness import case, f32, table


def norms(**options):
    return lambda x: tuple(torch.linalg.vector_norm(x, p, **options) for p in (0, 1, 2, 3.5, -1, inf, -inf))


def older_forms(x, y):
    aten = torch.ops.aten
    return (
        aten.norm(x),
        aten.norm(x, 1, [0], True),
        aten.frobenius_norm(x, [0, 1]),
        x.dist(y, 3),
        x.renorm(2, 1, 1.5),
    )


test_vector_norms = table(
    whole=case(norms(), f32(2, 3)),
    kept=case(norms(dim=(0, -1), keepdim=True, dtype=torch.float64), f32(2, 3, 4)),
    nan_and_inf=case(norms(dim=1), HOLES),
    negative_scalar=case(norms(), torch.tensor(-2.0)),
    nothing=case(lambda x: torch.linalg.norm(x, 1), f32(2, 0)),
    single_column=case(norms(dim=1), f32(5, 1)),
    halves_whose_squares_overflow=case(norms(), f32(9).half() * 1000),
    older_forms=case(older_forms, f32(3, 4), f32(4)),
)
