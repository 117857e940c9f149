"""The losses do not depend on the signs of vectors."""

import pytest
import torch
from torch import linalg

from support.gradients import Fixed, check_gradients, differentiated
from support.harness import convert, f32, save
from torchdown import CompileError


def f64(*shape):
    return f32(*shape).double()


def squared(x):
    return x * x


def svd(a):
    u, s, vh = linalg.svd(a, full_matrices=False)
    return squared(u), s, squared(vh), u @ vh


def lu_solutions(packed, pivots, rhs):
    on_the_right = linalg.lu_solve(packed, pivots, rhs.mT, left=False, adjoint=True)
    return torch.lu_solve(rhs, packed, pivots), on_the_right


PACKED, PIVOTS = linalg.lu_factor(f64(3, 3))

test_spectra = differentiated(
    tall=(svd, f64(2, 7, 5)),
    wide=(svd, f64(2, 3)),
    full=(lambda a: squared(linalg.svd(a).U[:, :2]), f64(4, 2)),
    old=(lambda a: (squared(torch.svd(a).V), torch.svd(a, compute_uv=False).S), f64(3, 3)),
    equal_values=(lambda a: linalg.svd(a).S.sum(), torch.eye(3)),
    values=(lambda a: (linalg.svdvals(a), linalg.eigvalsh(a, "U")), f32(2, 3, 3)),
    eigh=(lambda a: [*map(squared, linalg.eigh(a))], f64(2, 5, 5)),
)

test_triangular_factors = differentiated(
    qr_tall=(linalg.qr, f64(2, 4, 3)),
    qr_wide=(linalg.qr, f64(5, 7)),
    qr_complete=(lambda a: torch.qr(a, some=False).R, f64(2, 3)),
    lu_tall=(lambda a: linalg.lu(a)[1:], f64(2, 7, 5)),
    lu_wide=(lambda a: linalg.lu_factor(a).LU, f64(2, 4)),
    unpack=(lambda a, pivots: torch.lu_unpack(a, pivots)[1:], f64(4, 3), Fixed(PIVOTS)),
    lu_solve=(lu_solutions, PACKED, Fixed(PIVOTS), f64(2, 3, 4)),
)

test_least_squares = differentiated(
    pinv_wide=(linalg.pinv, f64(2, 2, 4)),
    pinv_low_rank=(lambda x, y: linalg.pinv(x @ y, rtol=torch.tensor(1e-9)), f64(4, 2), f64(2, 3)),
    vectors=(lambda a, y: linalg.lstsq(a, y).solution, f64(7, 5), f64(7)),
    residuals=(lambda a, y: linalg.lstsq(a, y, driver="gelsd")[:2], f64(4, 2), f64(4, 3)),
    broadcast=(lambda a, y: linalg.lstsq(a, y, driver="gels")[:2], f64(1, 4, 2), f64(2, 4, 3)),
)


def test_the_ops_of_an_exported_program():
    check_gradients(
        {"all": (lambda a: (*svd(a), linalg.eigvalsh(a), *linalg.qr(a)), f64(3, 3))}, via="export"
    )


@pytest.mark.parametrize("mode", ["r", "complete"])
def test_a_qr_that_has_no_derivative_is_refused(mode):
    with pytest.raises(CompileError, match="no derivative"):
        convert(save(lambda a: linalg.qr(a, mode).R, [f32(3, 2)]), ["a:f32[3,2]"], grad=["output:a"])
