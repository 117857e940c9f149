"""Diagonals and triangles of matrices."""

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..indexing.advanced import nonzero
from ..lowering_table import lowers
from .views import flatten, reshape_as


def _offsets(b: OnnxBuilder, rows: Size, columns: Size) -> Value:
    """For each element of a matrix, which diagonal it is on."""
    return b.arange(columns) - b.unsqueeze(b.arange(rows), [1])


def _extent(b: OnnxBuilder, rows: Size, columns: Size, offset: Size) -> tuple[Size, Size, Size]:
    """The first row, the first column and the length of a diagonal."""
    row, column = b.maximum(-offset, 0), b.maximum(offset, 0)
    return row, column, b.maximum(b.minimum(rows - row, columns - column), 0)


@lowers("aten.diagonal", "aten.diagonal_copy", "aten.linalg_diagonal")
def diagonal(b: OnnxBuilder, x: Value, offset: Size = 0, dim1: int = 0, dim2: int = 1) -> Value:
    rows, columns = b.size(x, dim1), b.size(x, dim2)
    row, column, length = _extent(b, rows, columns, offset)
    matrices = flatten(b, b.call("aten.movedim.intlist", x, [dim1, dim2], [-2, -1]), -2, -1)
    start, step = row * columns + column, columns + 1
    found = b.slice(matrices, -1, start, start + length * step, step)
    return b.refine(found, (*matrices.shape[:-1], dim_of(length)))


@lowers("aten.fill_diagonal")
def fill_diagonal(b: OnnxBuilder, x: Value, fill_value: Scalar, wrap: bool = False) -> Value:
    if x.rank < 2:
        raise invalid(f"{x.facts.info} has no diagonal")
    rows, columns = b.size(x, 0), b.size(x, 1)
    if x.rank == 2:
        offsets = _offsets(b, rows, columns)
        on_diagonal = b.Equal(offsets % (columns + 1) if wrap else offsets, 0)
    else:  # All sizes are equal, so the diagonal is evenly spaced in memory.
        step = sum(b.product([rows] * power) for power in range(x.rank))
        on_diagonal = reshape_as(b, b.Equal(b.arange(b.numel(x)) % step, 0), x)
    return b.refine_like(b.Where(on_diagonal, b.cast(fill_value, x.dtype), x), x)


@lowers("aten.tril")
def tril(b: OnnxBuilder, x: Value, diagonal: Size = 0) -> Value:
    return b.Trilu(x, None if dim_of(diagonal) == 0 else diagonal, upper=0)


@lowers("aten.triu")
def triu(b: OnnxBuilder, x: Value, diagonal: Size = 0) -> Value:
    return b.Trilu(x, None if dim_of(diagonal) == 0 else diagonal)


def _positions(b: OnnxBuilder, mask: Value, dtype: DType | None) -> Value:
    return b.cast(b.permute(nonzero(b, mask), [1, 0]), dtype or DType.I64)


@lowers("aten.tril_indices")
def tril_indices(b: OnnxBuilder, row: Size, col: Size, offset: Size = 0, dtype: DType | None = None) -> Value:
    return _positions(b, _offsets(b, row, col) <= offset, dtype)


@lowers("aten.triu_indices")
def triu_indices(b: OnnxBuilder, row: Size, col: Size, offset: Size = 0, dtype: DType | None = None) -> Value:
    return _positions(b, _offsets(b, row, col) >= offset, dtype)
