"""Picking, repeating and reordering elements, and the diagonals of matrices."""

from ....ir import sizes
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    broadcast_sizes,
    dim_of,
    least,
    most,
    scaled,
    with_rank,
)
from ..table import decomposes


@decomposes("aten.unfold")
def unfold(b: TorchBuilder, x: AtenValue, dimension: int, size: AtenSize, step: AtenSize) -> AtenValue:
    if x.rank == 0:
        return b.aten.slice(b.aten.unsqueeze(x, 0), 0, 0, size)
    axis = x.axis(dimension)
    room = b.size(x, axis) - size
    if sizes.at_most(dim_of(room), -1) or sizes.at_most(dim_of(step), 0):
        raise invalid(f"no such window fits dimension {dimension} of {x}")
    positions = b.aten.unsqueeze(b.aten.arange(room // step + 1) * step, 1) + b.aten.arange(size)
    return b.aten.movedim(b.aten.index(x, [*[None] * axis, positions]), axis + 1, -1)


@decomposes("aten.tile", complex_too=True)
def tile(b: TorchBuilder, x: AtenValue, dims: list[AtenSize]) -> AtenValue:
    return b.aten.repeat(x, [*[1] * (x.rank - len(dims)), *dims])


@decomposes("aten.repeat_interleave.self_int", complex_too=True)
def repeat_interleave(
    b: TorchBuilder,
    x: AtenValue,
    repeats: AtenSize,
    dim: int | None = None,
    output_size: AtenSize | None = None,
) -> AtenValue:
    x, axis = (b.aten.flatten(x), 0) if dim is None else (x, x.axis(dim))
    copies = b.aten.expand(
        b.aten.unsqueeze(x, axis + 1), [*[-1] * (axis + 1), repeats, *[-1] * (x.rank - axis - 1)]
    )
    shape = b.sizes(x)
    return b.aten.reshape(copies, [*shape[:axis], b.size(x, axis) * repeats, *shape[axis + 1 :]])


@decomposes("aten.roll", complex_too=True)
def roll(b: TorchBuilder, x: AtenValue, shifts: list[AtenSize], dims: list[int]) -> AtenValue:
    if len(shifts) != max(len(dims), 1):
        raise invalid("needs one shift for each dimension")
    if not dims:
        return b.aten.reshape_as(roll(b, b.aten.flatten(x), shifts, [0]), x)
    for shift, dim in zip(shifts, dims):
        if (cut := -shift % most(b, b.size(x, dim), 1)) != 0:
            x = b.refine(b.aten.cat([b.aten.slice(x, dim, cut), b.aten.slice(x, dim, 0, cut)], dim), x.shape)
    return x


@decomposes("aten.fliplr", complex_too=True)
def fliplr(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.flip(x, [1])


@decomposes("aten.flipud", complex_too=True)
def flipud(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.flip(x, [0])


@decomposes("aten.rot90", complex_too=True)
def rot90(b: TorchBuilder, x: AtenValue, k: int, dims: list[int]) -> AtenValue:
    if len(dims) != 2:
        raise invalid("needs two dimensions to rotate in")
    flipped = b.aten.flip(x, [dims[1:], dims, dims[:1]][k % 4 - 1]) if k % 4 else x
    return b.aten.transpose(flipped, *dims) if k % 2 else flipped


@decomposes("aten.take")
def take(b: TorchBuilder, x: AtenValue, index: AtenValue) -> AtenValue:
    return b.aten.index(b.aten.flatten(x), [index])


@decomposes("aten.take_along_dim")
def take_along_dim(b: TorchBuilder, x: AtenValue, indices: AtenValue, dim: int | None = None) -> AtenValue:
    if dim is None:
        return take(b, x, b.aten.flatten(indices))
    axis = x.axis(dim)
    others = [[1 if i == axis else b.size(each, i) for i in range(each.rank)] for each in (x, indices)]
    common = [-1 if i == axis else size for i, size in enumerate(broadcast_sizes(b, others))]
    return b.aten.gather(b.aten.expand(x, common), axis, b.aten.expand(indices, common))


@decomposes("aten.masked_select")
def masked_select(b: TorchBuilder, x: AtenValue, mask: AtenValue) -> AtenValue:
    x, mask = map(b.aten.flatten, b.aten.broadcast_tensors([x, mask]))
    return b.aten.index(x, [mask])


@decomposes("aten.nonzero_numpy", "aten.where")
def nonzero_per_axis(b: TorchBuilder, x: AtenValue) -> list[AtenValue]:
    return b.aten.unbind(b.aten.nonzero(with_rank(b, x, 1)), 1)


def _put_along(
    b: TorchBuilder, x: AtenValue, dim: int, index: AtenValue, source: AtenValue, accumulate: bool = False
) -> AtenValue:
    y = b.aten.index_put(
        with_rank(b, x, 1), [*[None] * x.axis(dim), b.aten.flatten(index)], source, accumulate
    )
    return y if x.rank else b.aten.squeeze(y, 0)


@decomposes("aten.index_add")
def index_add(
    b: TorchBuilder, x: AtenValue, dim: int, index: AtenValue, source: AtenValue, alpha: AtenScalar = 1
) -> AtenValue:
    return _put_along(b, x, dim, index, scaled(b, source, alpha), accumulate=True)


@decomposes("aten.index_copy")
def index_copy(b: TorchBuilder, x: AtenValue, dim: int, index: AtenValue, source: AtenValue) -> AtenValue:
    return _put_along(b, x, dim, index, source)


@decomposes("aten.index_fill.*")
def index_fill(b: TorchBuilder, x: AtenValue, dim: int, index: AtenValue, value: AtenScalar) -> AtenValue:
    index = b.aten.flatten(index)
    if x.rank and not sizes.at_most(
        1, x.shape[x.axis(dim)]
    ):  # PyTorch ignores the indices of an empty tensor.
        index = b.aten.slice(index, 0, 0, b.size(index, 0) * least(b, b.size(x, dim), 1))
    return _put_along(b, x, dim, index, b.to(value, x.dtype))


@decomposes("aten.argsort")
def argsort(b: TorchBuilder, x: AtenValue, dim: int, descending: bool) -> AtenValue:
    return b.aten.sort(x, dim, descending)[1]


@decomposes("aten.msort")
def msort(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.sort(x, 0)[0]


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
def diag_embed(b: TorchBuilder, x: AtenValue, offset: int = 0, dim1: int = -2, dim2: int = -1) -> AtenValue:
    side = b.size(x, -1) + abs(offset)
    by_column = b.aten.constant_pad_nd(x, [max(offset, 0), max(-offset, 0)]) if offset else x
    y = b.aten.where(b.aten.eq(_offsets(b, side, side), offset), b.aten.unsqueeze(by_column, -2), False)
    return b.aten.movedim(y, [-2, -1], [dim1, dim2])


@decomposes("aten.diag")
def diag(b: TorchBuilder, x: AtenValue, offset: int = 0) -> AtenValue:
    return b.aten.diag_embed(x, offset) if x.rank == 1 else b.aten.diagonal(x, offset)


@decomposes("aten.diagflat")
def diagflat(b: TorchBuilder, x: AtenValue, offset: int = 0) -> AtenValue:
    return b.aten.diag_embed(b.aten.flatten(x), offset)


@decomposes("aten.trace")
def trace(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.sum(b.aten.diagonal(x))
