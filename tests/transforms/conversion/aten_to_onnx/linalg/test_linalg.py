import pytest
import torch
from torch import linalg

from support.harness import case, check, convert, f32, i64, save, table
from torchdown import CompileError

NEEDS_PIVOTING = torch.tensor([[[0.0, 2, 1], [1, 0, 0], [3, 1, 0]], [[1e-20, 1, 0], [1, 1, 0], [0, 0, -2]]])
SINGULAR = torch.tensor([[[1.0, 2, 3], [2, 4, 6], [0, 0, 1]], [[0, 0, 0], [0, 1, 0], [0, 0, 1]]])


def regular(*shape):
    return f32(*shape, shape[-1]) + 4 * torch.eye(shape[-1])


def positive(*shape):
    root = regular(*shape)
    return root @ root.mT


def determinants(a):
    return a.det(), a.double().det().float(), *a.slogdet(), a.logdet()


def solutions(a, rhs):
    return linalg.solve(a, rhs), linalg.solve(a, rhs[0, 0, :, 0]), *linalg.solve_ex(a, rhs.mT, left=False)


def triangular(a, rhs):
    return (
        linalg.solve_triangular(a, rhs, upper=True),
        linalg.solve_triangular(a, rhs.mT, upper=True, left=False, unitriangular=True),
        *torch.triangular_solve(rhs, a, upper=False, transpose=True),
    )


def factors(a, rhs):
    lower, upper = linalg.cholesky(a.tril()), linalg.cholesky(a.triu(), upper=True)
    return lower, upper, rhs.cholesky_solve(lower), upper.cholesky_inverse(upper=True)


test_elimination = table(
    inverse=case(lambda a: (a.inverse(), *linalg.inv_ex(a[0])), regular(2, 4)),
    pivoting=case(lambda a: (a.inverse(), *determinants(a)), NEEDS_PIVOTING),
    singular=case(lambda a: (linalg.inv_ex(a).info, *determinants(a)), SINGULAR),
    doubles=case(linalg.inv, f32(2, 6, 6).double()),
    no_rows=case(lambda a: (a.inverse(), linalg.cholesky(a), *determinants(a)), f32(2, 0, 0)),
    no_matrices=case(lambda a: (a.inverse(), linalg.cholesky(a), *determinants(a)), f32(0, 2, 2)),
    solve=case(solutions, regular(2, 3), f32(4, 1, 3, 5)),
    solve_for_vectors=case(linalg.solve, regular(3, 3), f32(3, 3), dims=["static", "named"]),
    triangular=case(triangular, regular(2, 3), f32(4, 1, 3, 5)),
    cholesky=case(factors, positive(2, 4), f32(4, 3)),
    not_positive=case(lambda a: linalg.cholesky_ex(a).info, torch.stack([positive(3), *SINGULAR])),
    tensors=case(
        lambda a, rhs: (linalg.tensorinv(a, 1), linalg.tensorsolve(a.movedim(0, 2), rhs, dims=[0, 1])),
        regular(6).reshape(6, 2, 3),
        f32(6),
    ),
)

test_matrix_functions = table(
    powers=case(lambda a: tuple(a.matrix_power(n) for n in (0, 1, 6, -3)), regular(2, 3).double()),
    exponential=case(linalg.matrix_exp, f32(3, 4, 4).double() * torch.tensor([0.0, 0.1, 5])[:, None, None]),
    reflections=case(linalg.householder_product, f32(2, 5, 3), f32(2, 2)),
    vander=case(
        lambda x: (linalg.vander(x, N=4), torch.vander(x[0]), torch.vander(x[0], 2, True)), i64(2, 3)
    ),
)


def test_one_inverse_serves_every_order():
    check(linalg.inv, (regular(2, 3),), (regular(1, 1),), (regular(3, 7),), inputs=["f32[b,n,n]"])


def test_solve_refuses_to_guess_between_vectors_and_a_matrix():
    with pytest.raises(CompileError, match="vectors or matrices"):
        convert(save(linalg.solve, (regular(2, 3), f32(3, 4))), ["f32[b,3,3]", "f32[3,k]"])


def norms(a):
    orders = "fro", "nuc", 1, -1, 2, -2, torch.inf, -torch.inf
    return *(linalg.matrix_norm(a, order) for order in orders), linalg.matrix_norm(a, 2, (2, 0), True)


def of_any_shape(a):
    ranks = linalg.matrix_rank(a), linalg.matrix_rank(a, atol=1.0), linalg.matrix_rank(a, rtol=0.5)
    return linalg.svdvals(a), linalg.pinv(a), a.pinverse(0.3), *ranks


def of_symmetric(a):
    hermitian = linalg.pinv(a, hermitian=True), linalg.matrix_rank(a, hermitian=True)
    return linalg.eigvalsh(a), linalg.eigvalsh(a, "U"), *hermitian


test_singular_values = table(
    norms=case(norms, f32(2, 3, 4), dims=["unknown"]),
    either_norm=case(
        lambda a: (linalg.norm(a), linalg.norm(a, 1), linalg.norm(a, 3, 0), a.norm("nuc")), f32(3, 4)
    ),
    empty=case(lambda a: (a.pinverse(), linalg.matrix_norm(a, torch.inf)), f32(2, 0, 0)),
    tall=case(of_any_shape, f32(2, 7, 5), dims=["static"]),
    wide=case(of_any_shape, f32(3, 6).double()),
    low_rank=case(
        of_any_shape, torch.stack([SINGULAR[0], torch.zeros(3, 3), torch.ones(3, 3)]), dims=["static"]
    ),
    symmetric=case(of_symmetric, f32(2, 4, 4).double(), dims=["unknown"]),
    conditions=case(
        lambda a: tuple(linalg.cond(a, p) for p in (None, -2, 1, "fro")), regular(2, 3), dims=["static"]
    ),
)


@pytest.mark.parametrize("p", [None, -2, 1, "fro"])
def test_the_condition_of_an_empty_matrix(p):
    runs = [torch.eye(3).expand(2, 3, 3) + f32(2, 3, 3) / 9], [f32(2, 0, 0)]
    check(lambda a: torch.linalg.cond(a, p), *runs, inputs=["f32[2,n,n]"])
    check(lambda a: torch.linalg.cond(a, p), runs[1])
