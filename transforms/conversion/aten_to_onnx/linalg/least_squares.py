"""The least-squares solution of least norm, from the singular values, whichever driver of LAPACK is named.

The driver decides which values count as 0, and which of the other results are given.
"""

import math

from .....dialects.onnx.builder import Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..bridging import check
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .matrices import is_any, is_vectors, nothing, sides_of, total, with_batch_of
from .singular_values import count_above, epsilon, inverse_above, rounding_level
from .spectra import singular_factors


def _relative_cutoff(b: OnnxBuilder, a: Value, rcond: float | None, driver: str) -> Value | float:
    if driver == "gels":
        return 0.0
    if rcond is None:
        return rounding_level(b, a)
    if driver == "gelsd" and not 0 < rcond < 1:
        return epsilon(a.dtype) / 2
    return epsilon(a.dtype) if driver == "gelss" and rcond < 0 else max(rcond, 0.0)


def _require_gap(b: OnnxBuilder, a: Value, values: Value, cutoff: Value) -> None:
    """gelsy cuts a QR factor short instead, which is the same if what goes is slight beside what stays."""
    largest, goes = b.slice(values, -1, 0, 1), values <= cutoff
    least_kept = b.ReduceMin(b.Where(goes, largest, values), [values.rank - 1])
    slight = b.Max(least_kept * math.sqrt(epsilon(a.dtype)), largest * rounding_level(b, a))
    message = "the driver gelsy would only estimate the rank; use gelsd"
    check(b, ~is_any(b, goes & (values > slight)), "a gap in the singular values at rcond", message)


@lowers("aten.linalg_lstsq")
def lstsq(
    b: OnnxBuilder, a: Value, rhs: Value, rcond: float | None, *, driver: str | None
) -> tuple[Value, Value, Value, Value]:
    driver = "gelsy" if driver is None else driver.lower()
    if driver not in ("gels", "gelsy", "gelsd", "gelss"):
        raise invalid(f"the driver must be gels, gelsy, gelsd or gelss, not {driver!r}")
    (m, n), vectors = sides_of(b, a), is_vectors(a, rhs)
    targets = with_batch_of(b, b.cast(b.unsqueeze(rhs, [-1]) if vectors else rhs, DType.F64), a)
    factors = singular_factors(b, a)
    largest = b.slice(factors.values, -1, 0, 1)
    cutoff = largest * _relative_cutoff(b, a, rcond, driver)
    if driver == "gelsy" and rcond is not None and rcond > epsilon(a.dtype):
        _require_gap(b, a, factors.values, cutoff)
    outer, inner = (with_batch_of(b, x, targets) for x in inverse_above(b, factors, cutoff))
    solution, rank = b.MatMul(outer, b.MatMul(inner, targets)), count_above(b, factors.values, cutoff)

    def squared_errors() -> list[Value]:
        errors = b.MatMul(with_batch_of(b, b.cast(a, DType.F64), targets), solution) - targets
        sums = b.squeeze(total(b, errors * errors, -2), [-2])
        if driver == "gels":  # It leaves zeros for a matrix of zeros.
            sums = b.Where(b.Equal(total(b, largest, -1), 0), 0, sums)
        return [b.cast(sums, a.dtype)]

    has_residuals = driver != "gelsy" and m > n
    if driver in ("gelsd", "gelss") and has_residuals is not False:
        has_residuals = ~is_any(b, rank < n) & has_residuals
    if driver == "gelsy":  # It does not look at a matrix for which there is nothing to solve.
        rank = rank * b.minimum(b.size(targets, -1), 1)
    return (
        b.cast(b.squeeze(solution, [-1]) if vectors else solution, a.dtype),
        b.branch(has_residuals, squared_errors, lambda: [nothing(b, a.dtype)])[0],
        nothing(b, DType.I64) if driver == "gels" else rank,
        b.cast(factors.values, a.dtype) if driver in ("gelsd", "gelss") else nothing(b, a.dtype),
    )
