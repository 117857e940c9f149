"""LU with partial pivoting, in f64. As in LAPACK, step k swaps row k with row `pivots[k]`, counted from 1."""

from .....dialects.onnx.builder import Size, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f64
from .elimination import solve_triangular
from .matrices import (
    column_at,
    first_failure,
    identity,
    nothing,
    order_of,
    pivot_row,
    row_at,
    shaped,
    sides_of,
    swap_rows,
    with_batch_of,
)
from .products import transposed


@lowers("aten.linalg_lu_factor_ex", "aten._lu_with_info")
@in_f64
def factor_and_info(b: OnnxBuilder, a: Value, *, pivot: bool) -> tuple[Value, Value, Value]:
    if not pivot:
        raise invalid("PyTorch has no LU without pivoting on the CPU")
    m, n = sides_of(b, a)
    count, batch = b.minimum(m, n), b.sizes(a)[:-2]
    rows, columns, steps = b.unsqueeze(b.arange(m), [1]), b.arange(n), b.arange(count)

    def step(k: Value, work: Value, pivots: Value, info: Value) -> list[Value]:
        best = pivot_row(b, b.Abs(column_at(b, work, k)), rows, k)
        work = swap_rows(b, work, rows, k, best)
        row = row_at(b, work, k)
        divisor = column_at(b, row, k)
        is_singular = b.Equal(divisor, 0)
        factors = column_at(b, work, k) / b.Where(is_singular, 1, divisor)
        eliminated = b.Where(b.Equal(columns, k), factors, work - factors * row)
        work = b.Where((rows > k) & (columns >= k), eliminated, work)
        pivots = b.Where(b.Equal(steps, k), b.cast(b.squeeze(best, [-1]) + 1, DType.I32), pivots)
        info = first_failure(b, info, is_singular, k)
        return [b.refine_like(work, a), shaped(b, pivots, a, count), shaped(b, info, a)]

    start = [shaped(b, b.full([*batch, *sides], 0, DType.I32), a, *sides) for sides in ([count], [])]
    packed, pivots, info = b.loop(count, [a, *start], step)
    return packed, pivots, info


@lowers("aten.linalg_lu_factor")
def factor(b: OnnxBuilder, a: Value, *, pivot: bool) -> tuple[Value, Value]:
    return factor_and_info(b, a, pivot=pivot)[:2]


def _row_order(b: OnnxBuilder, pivots: Value, height: Size) -> Value:
    """[..., height, 1]: the row of the matrix that each row of L @ U is."""
    rows, others = b.unsqueeze(b.arange(height), [1]), b.unsqueeze(b.cast(pivots, DType.I64) - 1, [-1])
    start = with_batch_of(b, rows, others)

    def swap(k: Value, order: Value) -> list[Value]:
        return [b.refine_like(swap_rows(b, order, rows, k, row_at(b, others, k)), start)]

    return b.loop(b.size(pivots, -1), [start], swap)[0]


@lowers("aten.lu_unpack")
def unpack(
    b: OnnxBuilder, packed: Value, pivots: Value, unpack_data: bool = True, unpack_pivots: bool = True
) -> tuple[Value, Value, Value]:
    m, n = sides_of(b, packed)
    count = b.minimum(m, n)
    permutation = lower = upper = nothing(b, packed.dtype)
    if unpack_pivots:
        order = _row_order(b, b.slice(pivots, -1, 0, count), m)
        ones = b.Equal(b.unsqueeze(b.arange(m), [1]), transposed(b, order))
        permutation = shaped(b, b.cast(ones, packed.dtype), packed, m, m)
    if unpack_data:
        lower = b.call("aten.tril", b.slice(packed, -1, 0, count), -1) + identity(b, packed, m, count)
        upper = shaped(b, b.call("aten.triu", b.slice(packed, -2, 0, count)), packed, count, n)
    return permutation, lower, upper


@lowers("aten.linalg_lu")
def lu(b: OnnxBuilder, a: Value, *, pivot: bool) -> tuple[Value, Value, Value]:
    return unpack(b, *factor(b, a, pivot=pivot))


@lowers("aten.linalg_lu_solve")
@in_f64
def solve(
    b: OnnxBuilder, packed: Value, pivots: Value, rhs: Value, *, left: bool = True, adjoint: bool = False
) -> Value:
    if not left:
        return transposed(b, solve(b, packed, pivots, transposed(b, rhs), adjoint=not adjoint))
    x = with_batch_of(b, rhs, packed)
    order = b.expand(_row_order(b, pivots, order_of(b, packed)), b.Shape(x))
    if adjoint:
        y = solve_triangular(b, transposed(b, packed), x, upper=False)
        y = solve_triangular(b, transposed(b, packed), y, upper=True, unitriangular=True)
        return b.refine_like(b.ScatterElements(y, order, y, axis=-2), x)
    y = solve_triangular(b, packed, b.GatherElements(x, order, axis=-2), upper=False, unitriangular=True)
    return b.refine_like(solve_triangular(b, packed, y, upper=True), x)


@lowers("aten.lu_solve")
def solve_with_rhs_first(b: OnnxBuilder, rhs: Value, packed: Value, pivots: Value) -> Value:
    return solve(b, packed, pivots, rhs)
