"""svd, eigh, qr, lu and lstsq. What LAPACK determines is compared, and the rest held to its definition."""

import functools
import io

import numpy as np
import pytest
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument
from torch import linalg

from support.harness import Function, case, check, check_archive, convert, f32, i64, run, save, session, table
from torchdown import CompileError
from torchdown.transforms.conversion.aten_to_onnx.linalg import jacobi

SHAPES = [
    (40, 3, 3),
    (6, 9, 4),
    (6, 4, 9),
    (2, 20, 20),
    (2, 1, 1),
    (0, 3, 3),
    (2, 0, 3),
    (2, 3, 0),
    (2, 0, 0),
]


def f64(*shape):
    return f32(*shape).double()


def graded(count, digits):
    return torch.logspace(-digits, digits, count, dtype=torch.float64)


def with_singular_values(values, batch, m, n):
    left, right = (linalg.qr(f64(batch, side, min(m, n))).Q for side in (m, n))
    return left * values @ right.mT


KINDS = {
    "ordinary": f64,
    "ill_conditioned": lambda b, m, n: with_singular_values(graded(min(m, n), 8), b, m, n),
    "repeated_values": lambda b, m, n: with_singular_values(torch.arange(min(m, n)) % 2 + 1, b, m, n),
    "rank_two": lambda b, m, n: f64(b, m, 2) @ f64(b, 2, n),
    "ones": lambda *shape: torch.ones(shape).double(),
    "zeros": lambda *shape: torch.zeros(shape).double(),
    "small_integers": lambda *shape: i64(*shape, low=-1, high=2).double(),
    "nilpotent": lambda *shape: f64(*shape).triu(1),
    "huge": lambda *shape: f64(*shape) * 1e300,
    "tiny": lambda *shape: f64(*shape) * 1e-300,
    "graded_rows": lambda b, m, n: f64(b, m, n) * graded(m, 25)[:, None],
    "graded_both_ways": lambda b, m, n: f64(b, m, n) * graded(m, 100)[:, None] * graded(n, 50),
    "mixed_scales": lambda b, m, n: f64(b, m, n) * graded(b, 200)[:, None, None],
}


@functools.cache
def converted(function, spec):
    runner = session(convert(save(function, [f64(2, 3, 3)]), [spec], opset=13))
    return lambda a: list(map(torch.from_numpy, runner.run(None, {runner.get_inputs()[0].name: a.numpy()})))


def assert_near(got, want, a=None):
    """To the rounding of f64, measured by the largest element of each matrix of `a`."""
    assert got.shape == want.shape
    if got.numel():
        scale = 1 if a is None or not a.numel() else a.abs().amax((1, 2)).clamp(min=1e-305)
        assert ((got - want).abs().flatten(1).amax(1) / scale).max() < 2e-13


def assert_orthonormal(q):
    assert_near(q.mT @ q, torch.eye(q.size(2)).expand(len(q), -1, -1))


def both_svds(a):
    return *linalg.svd(a), *linalg.svd(a, full_matrices=False)


def both_qrs(a):
    return *linalg.qr(a, "complete"), *linalg.qr(a)


def plain_eigh(a):
    return tuple(linalg.eigh(a))


def plain_lu(a):
    return tuple(linalg.lu(a))


@pytest.mark.parametrize("kind", KINDS)
def test_the_factors_make_the_matrix(kind):
    for shape in SHAPES:
        a, short = KINDS[kind](*shape), min(shape[1:])
        svds, qrs = (converted(function, "f64[b,m,n]")(a) for function in (both_svds, both_qrs))
        assert [x.shape for x in (*svds, *qrs)] == [x.shape for x in (*both_svds(a), *both_qrs(a))]
        for u, s, vh in (svds[:3], svds[3:]):
            assert_near(s, linalg.svdvals(a), a)
            assert_near(u[..., :short] * s[:, None] @ vh[:, :short], a, a)
            assert_orthonormal(u)
            assert_orthonormal(vh.mT)
        for q, r in (qrs[:2], qrs[2:]):
            assert_near(q @ r, a, a)
            assert_orthonormal(q)
            assert not r.tril(-1).any()
        p, lower, upper = converted(plain_lu, "f64[b,m,n]")(a)
        assert_near(p @ lower @ upper, a, a)
        assert (lower.abs() <= 1).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_eigenvectors_make_the_matrix(kind):
    for batch, n in ((40, 2), (40, 3), (2, 20), (2, 1), (0, 3), (2, 0)):
        a = KINDS[kind](batch, n, n)
        a = a @ a.mT if kind == "repeated_values" else a + a.mT
        values, vectors = converted(plain_eigh, "f64[b,n,n]")(a)
        assert (values.diff() >= 0).all()
        assert_near(vectors * values[:, None] @ vectors.mT, a, a)
        assert_orthonormal(vectors)


def test_small_values_of_a_diagonal_are_not_lost_beside_large_ones():
    a = torch.diag(torch.tensor([1e-20, -1e20, 3.0]))

    def values(a):
        return linalg.eigvalsh(a).abs().log(), linalg.svdvals(a).log(), linalg.pinv(a, rtol=0.0)

    check(values, [a])


def test_nan_fails_a_run_and_infinity_spreads_within_its_matrix():
    svd, a = converted(both_svds, "f64[b,m,n]"), f64(2, 3, 3)
    a[0, 1, 0] = torch.inf
    for result in (*svd(a), *converted(plain_eigh, "f64[b,n,n]")(a)):
        assert result[0].isnan().all() and result[1].isfinite().all()
    a[0, 1, 0] = torch.nan
    assert converted(both_qrs, "f64[b,m,n]")(a)[0][0].isnan().all()
    with pytest.raises((Fail, InvalidArgument), match="without NaN"):
        svd(a)


@pytest.mark.parametrize("function", [linalg.svdvals, linalg.eigvalsh])
def test_a_run_fails_unless_the_rotations_end(function, monkeypatch):
    monkeypatch.setattr(jacobi, "_MOST_SWEEPS", 2)
    model = convert(save(function, [f32(9, 9)]), ["f32[9,9]"])
    np.testing.assert_array_equal(run(model, [torch.eye(9)])[0], 1)
    with pytest.raises((Fail, InvalidArgument), match="converge"):
        run(model, [f32(9, 9)])


@pytest.mark.parametrize("dtype", ["f32", "f16"])
def test_the_rotations_of_a_model_in_f64_still_end_under_a_narrower_dtype(dtype):
    def spectra(a):
        u, s, vh = linalg.svd(a)
        return u * s[:, None] @ vh, linalg.eigvalsh(a)

    a = f64(3, 5, 5) * torch.tensor([1, 0.01, 0])[:, None, None]
    model = convert(save(spectra, [a]), ["f64[3,5,5]"], dtype=dtype, keep_io_types=True)
    for got, want in zip(run(model, [a]), spectra(a)):
        np.testing.assert_allclose(got, want, atol=1e-5 if dtype == "f32" else 1e-2)


def test_the_nuclear_condition_of_singular_and_empty_matrices():
    runs = [f32(3, 3)], [torch.ones(2, 2)], [torch.zeros(2, 2)], [f32(0, 0)]
    check(lambda a: linalg.cond(a, "nuc"), *runs, inputs=["f32[n,n]"])


def without_signs(a):
    u, s, vh = linalg.svd(a, full_matrices=False)
    old = torch.svd(a)
    return u.abs(), s, u @ vh, old.U @ old.V.mT, *torch.svd(a, compute_uv=False)


def eigenvectors(a):
    lower, upper = linalg.eigh(a), linalg.eigh(a, "U")
    return lower.eigenvalues, lower.eigenvectors.abs(), upper.eigenvalues, upper.eigenvectors.abs()


def qrs(a):
    return *linalg.qr(a), *linalg.qr(a, "complete"), *linalg.qr(a, "r"), *torch.geqrf(a)


def products_with_q(a, x):
    packed, tau = torch.geqrf(a)
    flags = (False, True)
    return tuple(torch.ormqr(packed, tau, x if left else x.mT, left, t) for left in flags for t in flags)


def lus(a):
    packed, pivots, info = linalg.lu_factor_ex(a)
    return packed, pivots, info, *linalg.lu(a), *torch.lu_unpack(packed, pivots, unpack_data=False)


def lu_solutions(a, rhs):
    packed, pivots = linalg.lu_factor(a)
    sides = [(rhs, True, False), (rhs, True, True), (rhs.mT, False, False), (rhs.mT, False, True)]
    solved = (linalg.lu_solve(packed, pivots, x, left=left, adjoint=adjoint) for x, left, adjoint in sides)
    return *solved, torch.lu_solve(rhs, *torch.lu(a))


def exported(a):
    return linalg.svdvals(a), linalg.eigvalsh(a), linalg.svd(a).U.abs(), *linalg.qr(a), *linalg.lu(a)


NOTHING_TO_REFLECT = torch.tensor([[[-2.0, 1], [0, -3]], [[0, 1], [2, -3]], [[0, 0], [0, 0]]])
TIED_AND_SINGULAR = torch.tensor([[[0.0, 1, 2], [0, -3, 1], [0, 4, 5]], [[1, 2, 3], [-1, 0, 1], [1, 2, 3]]])

test_against_lapack = table(
    svd_tall=case(without_signs, f32(2, 2, 5, 3), dims=["static"]),
    svd_wide=case(without_signs, f32(3, 10), dims=["static"]),
    svd_of_unknown_sizes=case(lambda a: linalg.svd(a).Vh.abs(), f32(2, 4, 3), dims=["unknown"]),
    eigh=case(eigenvectors, f32(2, 4, 4), dims=["unknown"]),
    qr_tall=case(qrs, f32(2, 5, 3), dims=["unknown"]),
    qr_wide=case(qrs, f64(3, 5), dims=["static"]),
    qr_signs=case(qrs, NOTHING_TO_REFLECT, dims=["static"]),
    qr_of_old=case(lambda a: (*torch.qr(a), *torch.qr(a, some=False)), f32(4, 2), dims=["static"]),
    ormqr=case(products_with_q, f32(2, 5, 3), f32(2, 5, 4), dims=["unknown"]),
    lu_tall=case(lus, f32(2, 5, 3), dims=["unknown"]),
    lu_wide=case(lus, f64(3, 5), dims=["static"]),
    lu_singular=case(lus, TIED_AND_SINGULAR, dims=["static"]),
    lu_solve=case(lu_solutions, f64(2, 4, 4), f64(3, 1, 4, 5), dims=["unknown"]),
)


@pytest.mark.filterwarnings("ignore")
def test_a_program_in_core_aten_holds_checks_with_effects():
    a, archive = f32(2, 3, 3), io.BytesIO()
    program = torch.export.export(Function(lambda a: (*exported(a), a.inverse(), *linalg.lu_factor(a))), (a,))
    torch.export.save(program.run_decompositions(), archive)
    check_archive(archive.getvalue(), [a], via="export")


@pytest.mark.parametrize("driver", [None, "gels", "gelsd", "gelss"])
def test_least_squares(driver):
    runs = [[f64(2, m, n), f64(2, m, 2)] for m, n in ((6, 3), (3, 6), (3, 3), (3, 0), (0, 3))]
    if driver in ("gelsd", "gelss"):  # PyTorch leaves the pivots of gelsy uninitialised.
        runs += [[KINDS[kind](2, 6, 4), f64(2, 6, 2)] for kind in ("rank_two", "ones")]
    runs += [[torch.zeros(2, 4, 2).double(), f64(2, 4, 2)]]
    check(
        lambda a, rhs: tuple(linalg.lstsq(a, rhs, driver=driver)), *runs, inputs=["f64[b,m,n]", "f64[b,m,k]"]
    )


test_least_squares_operands = table(
    vectors=case(
        lambda a, y: tuple(linalg.lstsq(a, y, driver="gelsd")), f32(2, 5, 3), f32(2, 5), dims=["named"]
    ),
    broadcast=case(lambda a, y: tuple(linalg.lstsq(a, y, driver="gelss")), f32(1, 5, 3), f32(2, 5, 4)),
    truncated=case(
        lambda a, y: tuple(linalg.lstsq(a, y, 0.6, driver="gelsd")), f32(6, 4), f32(6), dims=["static"]
    ),
)


def test_the_default_driver_gives_the_least_norm_and_does_not_guess_a_rank():
    low, rhs = KINDS["rank_two"](1, 6, 4)[0], f64(6, 2)
    model = convert(save(lambda a, y: linalg.lstsq(a, y, 0.01)[0], [low, rhs]), ["f64[6,4]", "f64[6,2]"])
    np.testing.assert_allclose(run(model, [low, rhs])[0], linalg.pinv(low) @ rhs, atol=1e-12)
    with pytest.raises((Fail, InvalidArgument), match="a gap"):
        run(model, [with_singular_values(graded(4, 2), 1, 6, 4)[0], rhs])


def of_complex(pairs, rhs):
    a, rhs = torch.view_as_complex(pairs), torch.view_as_complex(rhs)
    solutions = linalg.solve(a, rhs), linalg.solve(a, rhs[0, :, 0]), linalg.solve(a, rhs.mT, left=False)
    return tuple(map(torch.view_as_real, (a.inverse(), *(x.resolve_conj() for x in solutions))))


def complex_determinants(pairs):
    a = torch.view_as_complex(pairs)
    sign, logarithm = a.slogdet()
    return torch.view_as_real(a.det()), torch.view_as_real(sign), logarithm, linalg.inv_ex(a).info


test_complex = table(
    solutions=case(of_complex, f64(2, 4, 4, 2), f64(2, 4, 3, 2), dims=["named"]),
    determinants=case(complex_determinants, f32(2, 4, 4, 2), dims=["static"]),
    singular=case(complex_determinants, TIED_AND_SINGULAR[..., None] * torch.tensor([0, 1]), dims=["static"]),
)


@pytest.mark.parametrize("is_complex", [False, True])
def test_an_ill_conditioned_system_in_f64_leaves_no_residual(is_complex):
    def held(x):
        return torch.view_as_complex(x) if is_complex else x[..., 0]

    def residuals(a, x):
        a, x = held(a), held(x)
        sides = [a @ linalg.solve(a, a @ x) - a @ x, linalg.solve(a, x.mT @ a, left=False) @ a - x.mT @ a]
        return [each.abs() for each in sides]

    left, right = (linalg.qr(held(f64(2, 6, 6, 2))).Q for _ in range(2))
    a = torch.view_as_real(left * graded(6, 6.5) / 10**6.5 @ right + 0j)
    check(residuals, [a, f64(6, 3, 2)], [a[:0], f64(6, 3, 2)], inputs=["f64[b,n,n,2]", "f64[n,3,2]"])


def test_a_nan_anywhere_reaches_the_determinant():
    def determinants(a):
        z, diagonal = torch.complex(a, a), linalg.lu_factor_ex(a).LU.diagonal(0, 1, 2)
        found = linalg.det(a), linalg.det(a.float()), linalg.det(z).abs(), diagonal.prod(1)
        return *found, linalg.slogdet(a.float()).logabsdet

    a = torch.where(torch.eye(9).view(9, 3, 3) > 0, torch.nan, f64(3, 3))
    check(determinants, [a])


def test_complex_singular_vectors_are_refused():
    with pytest.raises(CompileError, match="no lowering for complex"):
        convert(save(lambda x: linalg.svd(torch.view_as_complex(x)).S, [f32(3, 3, 2)]), ["f32[3,3,2]"])
