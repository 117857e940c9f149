"""Views: reshaping, adding and dropping axes, broadcasting and permuting."""

from ....ir import sizes
from ....support.diagnostics import invalid
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import (
    broadcast_sizes,
    dim_of,
    expanded,
    from_start,
    product,
    trailing,
    unless_empty,
    with_rank,
)
from ..table import decomposes


@decomposes("aten.reshape", complex_too=True)
def reshape(b: TorchBuilder, x: AtenValue, shape: list[AtenSize] | AtenValue) -> AtenValue:
    return b.aten.view.default(x, shape)


@decomposes("aten.view_as", "aten.reshape_as", complex_too=True)
def reshape_as(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    return b.aten.reshape(x, b.sizes(other))


@decomposes("aten.flatten.using_ints", "aten.ravel", complex_too=True)
def flatten(b: TorchBuilder, x: AtenValue, start_dim: int = 0, end_dim: int = -1) -> AtenValue:
    if (start_dim, end_dim) == (0, -1) and x.facts.shape is None:
        return b.aten.reshape(x, [-1])
    first, last, shape = x.axis(start_dim), x.axis(end_dim), b.sizes(x)
    if first == last and shape:
        return x
    return b.aten.reshape(x, [*shape[:first], product(shape[first : last + 1]), *shape[last + 1 :]])


@decomposes("aten.unflatten.int", complex_too=True)
def unflatten(b: TorchBuilder, x: AtenValue, dim: int, parts: list[AtenSize]) -> AtenValue:
    axis, shape = x.axis(dim), b.sizes(x)
    # `reshape` could not work out a -1 if another axis were empty.
    given = product([part for part in parts if part != -1])
    if given == 0 and -1 in parts:
        raise invalid("a size of -1 beside a size of 0 could be anything")
    parts = [b.size(x, axis) // given if part == -1 else part for part in parts]
    return b.aten.reshape(x, [*shape[:axis], *parts, *shape[axis + 1 :]])


@decomposes("aten.squeeze", complex_too=True)
def squeeze(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.squeeze.dims(x, [axis for axis, size in enumerate(x.shape) if not sizes.differ(size, 1)])


def _register_atleast(rank: int) -> None:
    @decomposes(f"aten.atleast_{rank}d", complex_too=True)
    def one(b: TorchBuilder, x: AtenValue) -> AtenValue:
        return b.aten.unsqueeze(with_rank(b, x, 2), 2) if rank == 3 and x.rank < 3 else with_rank(b, x, rank)

    @decomposes(f"aten.atleast_{rank}d.Sequence", complex_too=True)
    def each(b: TorchBuilder, tensors: list[AtenValue]) -> list[AtenValue]:
        return [one(b, x) for x in tensors]


for _rank in (1, 2, 3):
    _register_atleast(_rank)


@decomposes("aten.expand_as", complex_too=True)
def expand_as(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    return expanded(b, x, b.sizes(other))


@decomposes("aten.broadcast_tensors", complex_too=True)
def broadcast_tensors(b: TorchBuilder, tensors: list[AtenValue]) -> list[AtenValue]:
    shape = broadcast_sizes(b, [b.sizes(x) for x in tensors])
    return [expanded(b, x, shape) for x in tensors]


@decomposes("aten.meshgrid.*", complex_too=True)
def meshgrid(b: TorchBuilder, tensors: list[AtenValue], indexing: str = "ij") -> list[AtenValue]:
    axes = list(range(len(tensors)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = [b.aten.flatten(x) for x in tensors]
    shape = [b.size(lines[axis], 0) for axis in axes]
    return [b.aten.expand(trailing(b, line, len(axes) - 1 - axis), shape) for line, axis in zip(lines, axes)]


@decomposes("aten.narrow.*", complex_too=True)
def narrow(b: TorchBuilder, x: AtenValue, dim: int, start: AtenSize, length: AtenSize) -> AtenValue:
    start = b.aten.Int(start) if isinstance(start, AtenValue) and not start.is_number else start
    start = from_start(b, start, b.size(x, dim))
    shape = [dim_of(length) if axis == x.axis(dim) else None for axis in range(x.rank)]
    return b.refine(b.aten.slice(x, dim, start, start + length), tuple(shape))


def _permuted(b: TorchBuilder, x: AtenValue, order: list[int]) -> AtenValue:
    return x if order == sorted(order) else b.aten.permute(x, order)


@decomposes("aten.transpose.int", complex_too=True)
def transpose(b: TorchBuilder, x: AtenValue, dim0: int, dim1: int) -> AtenValue:
    swapped = {x.axis(dim0): x.axis(dim1), x.axis(dim1): x.axis(dim0)}
    return _permuted(b, x, [swapped.get(axis, axis) for axis in range(x.rank)])


@decomposes("aten.t", "aten.numpy_T.*", complex_too=True)
def reverse_axes(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return _permuted(b, x, list(range(x.rank))[::-1])


@decomposes("aten.mT.*", complex_too=True)
def transpose_matrices(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.transpose(x, -2, -1) if x.rank else x


decomposes("aten.matrix_H.*")(reverse_axes)
decomposes("aten.mH.*", "aten.adjoint")(transpose_matrices)


@decomposes("aten.movedim.*", complex_too=True)
def movedim(
    b: TorchBuilder, x: AtenValue, source: int | list[int], destination: int | list[int]
) -> AtenValue:
    sources, destinations = ([dims] if isinstance(dims, int) else dims for dims in (source, destination))
    moved = dict(zip(map(x.axis, destinations), map(x.axis, sources)))
    if not len(sources) == len(destinations) == len(set(moved.values())):
        raise invalid(f"cannot move the dimensions {source} to {destination}")
    others = (axis for axis in range(x.rank) if axis not in moved.values())
    return _permuted(b, x, [moved[axis] if axis in moved else next(others) for axis in range(x.rank)])


def _shuffle(
    b: TorchBuilder, x: AtenValue, split: list[AtenSize], order: list[int], merged: list[AtenSize]
) -> AtenValue:
    """View the last axes of `x` as `split`, put those in `order`, and view them as `merged`."""
    batch = [b.size(x, axis) for axis in range(x.rank - len(merged))]
    x = b.aten.reshape(x, [*batch, *split])
    x = b.aten.permute(x, [*range(len(batch)), *(len(batch) + axis for axis in order)])
    return b.aten.reshape(x, [*batch, *merged])


@decomposes("aten.pixel_shuffle")
def pixel_shuffle(b: TorchBuilder, x: AtenValue, factor: int) -> AtenValue:
    channels, height, width = (b.size(x, dim) for dim in (-3, -2, -1))
    if sizes.differ(sizes.mod(dim_of(channels), factor**2), 0):
        raise invalid(f"the channels of {x} are no multiple of {factor} squared")
    merged = [channels // factor**2, height * factor, width * factor]
    return _shuffle(b, x, [merged[0], factor, factor, height, width], [0, 3, 1, 4, 2], merged)


@decomposes("aten.pixel_unshuffle")
def pixel_unshuffle(b: TorchBuilder, x: AtenValue, factor: int) -> AtenValue:
    channels, height, width = b.size(x, -3), b.size(x, -2) // factor, b.size(x, -1) // factor
    split = [channels, height, factor, width, factor]
    y = _shuffle(b, x, split, [0, 2, 4, 1, 3], [channels * factor**2, height, width])
    return unless_empty(b, b.aten.numel(x), y, lambda: x) if factor > 1 else y


@decomposes("aten.channel_shuffle")
def channel_shuffle(b: TorchBuilder, x: AtenValue, groups: AtenSize) -> AtenValue:
    return b.aten.reshape_as(b.aten.transpose(b.aten.unflatten(x, 1, [groups, -1]), 1, 2), x)
