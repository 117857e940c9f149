import torch
from torch import linalg

from support.gradients import differentiated
from support.harness import f32


def f64(*shape):
    return f32(*shape).double()


def positive(*shape):
    root = f64(*shape, shape[-1])
    return root @ root.mT + torch.eye(shape[-1])


def triangular(a, rhs):
    return (
        linalg.solve_triangular(a, rhs.mT, upper=True, left=False, unitriangular=True),
        *torch.triangular_solve(rhs, a, upper=False, transpose=True),
    )


def norms(a):
    return [linalg.matrix_norm(a, order) for order in ("fro", "nuc", -1, 2, torch.inf)]


SINGULAR = torch.tensor([[[1.0, 2], [2, 4]], [[0, 0], [0, 0]], [[1, 2], [3, 4]]])

test_solutions = differentiated(
    inverse=(lambda a: (a.inverse(), linalg.inv_ex(a).inverse), f64(2, 3, 3)),
    vectors=(linalg.solve, f64(2, 5, 5), f64(5)),
    on_the_right=(lambda a, y: linalg.solve_ex(a, y, left=False).result, f64(3, 3), f64(2, 4, 3)),
    triangular=(triangular, f64(3, 3), f64(2, 3, 4)),
    cholesky=(lambda a: (linalg.cholesky(a), linalg.cholesky_ex(a, upper=True).L), positive(2, 3)),
    by_factor=(
        lambda a, y: (y.cholesky_solve(a), a.mT.cholesky_inverse(True)),
        f64(3, 3).tril(),
        f64(2, 3, 4),
    ),
    tensors=(lambda a, y: (linalg.tensorinv(a, 1), linalg.tensorsolve(a, y)), f64(4, 2, 2), f64(4)),
)

test_functions = differentiated(
    determinants=(lambda a: (a.det(), *a.slogdet(), a.logdet().nan_to_num()), f64(4, 5, 5)),
    singular=(torch.det, SINGULAR),
    single=(torch.det, torch.zeros(1, 1)),
    exponential=(linalg.matrix_exp, f64(2, 3, 3)),
    powers=(lambda a: (a.matrix_power(3), a.matrix_power(-2), a.matrix_power(0)), f64(3, 3)),
    norms=(norms, f64(2, 3, 4)),
    norm_of_zeros=(lambda a: linalg.matrix_norm(a, 2), torch.zeros(5, 5)),
    tied_norms=(lambda a: linalg.matrix_norm(a, 1), torch.ones(2, 3)),
    conditions=(lambda a: (linalg.cond(a), linalg.cond(a, "nuc")), f64(5, 5)),
)
