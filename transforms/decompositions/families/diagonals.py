"""Diagonals and triangles of matrices."""

from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import (
    most,
)
from ..table import decomposes


def _offsets(b: TorchBuilder, rows: AtenSize, columns: AtenSize) -> AtenValue:
    """For each element of a matrix, which diagonal it is on."""
    return b.aten.arange(columns) - b.aten.unsqueeze(b.aten.arange(rows), 1)


@decomposes("aten.eye.*")
def eye(b: TorchBuilder, n: AtenSize, m: AtenSize | None = None, dtype: DType | None = None) -> AtenValue:
    rows, columns = b.aten.arange(n), b.aten.arange(n if m is None else m)
    return b.to(b.aten.eq(b.aten.unsqueeze(rows, 1), columns), dtype or DType.F32)


@decomposes("aten.tril")
def tril(b: TorchBuilder, x: AtenValue, diagonal: AtenSize = 0) -> AtenValue:
    return b.aten.where(_offsets(b, b.size(x, -2), b.size(x, -1)) <= diagonal, x, False)


@decomposes("aten.triu")
def triu(b: TorchBuilder, x: AtenValue, diagonal: AtenSize = 0) -> AtenValue:
    return b.aten.where(_offsets(b, b.size(x, -2), b.size(x, -1)) >= diagonal, x, False)


@decomposes("aten.diag_embed")
def diag_embed(
    b: TorchBuilder, x: AtenValue, offset: AtenSize = 0, dim1: int = -2, dim2: int = -1
) -> AtenValue:
    side = b.size(x, -1) + abs(offset)
    by_column = x if offset == 0 else b.aten.constant_pad_nd(x, [most(b, offset, 0), most(b, -offset, 0)])
    y = b.aten.where(b.aten.eq(_offsets(b, side, side), offset), b.aten.unsqueeze(by_column, -2), False)
    return b.aten.movedim(y, [-2, -1], [dim1, dim2])


@decomposes("aten.diag")
def diag(b: TorchBuilder, x: AtenValue, offset: AtenSize = 0) -> AtenValue:
    return b.aten.diag_embed(x, offset) if x.rank == 1 else b.aten.diagonal(x, offset)


@decomposes("aten.diagflat")
def diagflat(b: TorchBuilder, x: AtenValue, offset: AtenSize = 0) -> AtenValue:
    return b.aten.diag_embed(b.aten.flatten(x), offset)


@decomposes("aten.trace")
def trace(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.sum(b.aten.diagonal(x))


@decomposes("aten.diagonal_scatter")
def diagonal_scatter(
    b: TorchBuilder, x: AtenValue, src: AtenValue, offset: AtenSize = 0, dim1: int = 0, dim2: int = 1
) -> AtenValue:
    steps = b.aten.arange(b.size(src, -1))
    places = [steps + most(b, -offset, 0), steps + most(b, offset, 0)]
    written = b.aten.index_put(
        b.aten.movedim(x, [dim1, dim2], [0, 1]), places, b.aten.movedim(b.to(src, x.dtype), -1, 0)
    )
    return b.aten.movedim(written, [0, 1], [dim1, dim2])
