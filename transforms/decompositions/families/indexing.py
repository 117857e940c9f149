"""Picking, placing, repeating and reordering elements."""

from ....ir import sizes
from ....support.diagnostics import invalid
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    broadcast_sizes,
    dim_of,
    least,
    most,
    scaled,
    trailing,
    viewed,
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


@decomposes("aten.put")
def put(
    b: TorchBuilder, x: AtenValue, index: AtenValue, source: AtenValue, accumulate: bool = False
) -> AtenValue:
    return b.aten.reshape_as(
        _put_along(b, b.aten.flatten(x), 0, index, b.aten.flatten(source), accumulate), x
    )


@decomposes("aten.index_reduce")
def index_reduce(
    b: TorchBuilder,
    x: AtenValue,
    dim: int,
    index: AtenValue,
    source: AtenValue,
    reduce: str,
    include_self: bool = True,
) -> AtenValue:
    line = trailing(b, viewed(b, index, [-1] if x.rank else []), x.rank - 1 - x.axis(dim))
    return b.aten.scatter_reduce(
        x, dim, b.aten.expand_as(line, source), source, reduce, include_self=include_self
    )
