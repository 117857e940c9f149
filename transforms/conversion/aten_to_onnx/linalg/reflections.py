"""QR by Householder reflections, in f64 and with LAPACK's signs.

A packed matrix holds R, and below the diagonal the normal of each reflection, whose first element is 1.
"""

from .....dialects.onnx.builder import Size, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f64
from .matrices import column_at, identity, nothing, row_at, shaped, sides_of, total
from .products import transposed


@lowers("aten.geqrf")
@in_f64
def triangularize(b: OnnxBuilder, a: Value) -> tuple[Value, Value]:
    """The packed matrix, and the factor tau of each reflection."""
    m, n = sides_of(b, a)
    count = b.minimum(m, n)
    rows, columns, steps = b.unsqueeze(b.arange(m), [1]), b.arange(n), b.arange(count)

    def step(k: Value, work: Value, taus: Value) -> list[Value]:
        column, is_below, is_head = column_at(b, work, k), rows > k, b.Equal(rows, k)
        head, tail = row_at(b, column, k), b.Where(is_below, column, 0)
        is_done = b.Equal(total(b, b.Abs(tail), -2), 0)
        rest = b.Where(is_head, head, tail)
        largest = b.ReduceMax(b.Abs(rest), [a.rank - 2])
        unit, unit_head = rest / largest, head / largest  # Squares could leave the range of f64.
        length = b.Sqrt(total(b, unit * unit, -2))
        image = b.Where(head < 0, length, -length)
        tau = b.Where(is_done, 0, (image - unit_head) / image)
        normal = b.Where(is_head, 1, b.Where(is_below & ~is_done, unit / (unit_head - image), 0))
        packed = b.Where(is_below, normal, b.Where(is_head & ~is_done, image * largest, column))
        reflected = work - b.MatMul(normal * tau, b.MatMul(transposed(b, normal), work))
        work = b.Where((columns > k) & (rows >= k), reflected, b.Where(b.Equal(columns, k), packed, work))
        taus = b.Where(b.Equal(steps, k), b.squeeze(tau, [-1]), taus)
        return [b.refine_like(work, a), shaped(b, taus, a, count)]

    packed, taus = b.loop(
        count, [a, shaped(b, b.full([*b.sizes(a)[:-2], count], 0, a.dtype), a, count)], step
    )
    return packed, taus


def _reflect(b: OnnxBuilder, packed: Value, tau: Value, x: Value, transpose: bool = False) -> Value:
    """Q or its transpose, times `x`."""
    rows, count = b.unsqueeze(b.arange(b.size(packed, -2)), [1]), b.size(tau, -1)

    def step(trip: Value, y: Value) -> list[Value]:
        k = trip if transpose else count - 1 - trip
        normal = b.Where(rows > k, column_at(b, packed, k), b.cast(b.Equal(rows, k), y.dtype))
        scaled = normal * b.unsqueeze(column_at(b, tau, k), [-1])
        return [b.refine_like(y - b.MatMul(scaled, b.MatMul(transposed(b, normal), y)), x)]

    return b.loop(count, [x], step)[0]


def orthonormal_columns(b: OnnxBuilder, packed: Value, tau: Value, width: Size) -> Value:
    """The first columns of Q."""
    return _reflect(b, packed, tau, identity(b, packed, b.size(packed, -2), width))


@lowers("aten.linalg_householder_product", "aten.orgqr")
@in_f64
def householder_product(b: OnnxBuilder, packed: Value, tau: Value) -> Value:
    return orthonormal_columns(b, packed, tau, sides_of(b, packed)[1])


@lowers("aten.ormqr")
@in_f64
def times_q(b: OnnxBuilder, packed: Value, tau: Value, x: Value, left: bool, transpose: bool) -> Value:
    if left:
        return _reflect(b, packed, tau, x, transpose)
    return transposed(b, _reflect(b, packed, tau, transposed(b, x), not transpose))


@lowers("aten.linalg_qr")
def qr(b: OnnxBuilder, a: Value, mode: str) -> tuple[Value, Value]:
    if mode not in ("reduced", "complete", "r"):
        raise invalid(f"the mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    m, n = sides_of(b, a)
    inner = m if mode == "complete" else b.minimum(m, n)
    packed, tau = triangularize(b, b.cast(a, DType.F64))
    q = nothing(b, a.dtype) if mode == "r" else b.cast(orthonormal_columns(b, packed, tau, inner), a.dtype)
    return q, shaped(b, b.call("aten.triu", b.cast(b.slice(packed, -2, 0, inner), a.dtype)), a, inner, n)


@lowers("aten.qr")
def qr_by_flag(b: OnnxBuilder, a: Value, some: bool) -> tuple[Value, Value]:
    return qr(b, a, "reduced" if some else "complete")
