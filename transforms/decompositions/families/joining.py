"""Joining tensors, and splitting them."""

from itertools import pairwise

from ....ir import sizes
from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import (
    dim_of,
    most,
    product,
    with_rank,
)
from ..table import decomposes


@decomposes("aten.stack", complex_too=True)
def stack(b: TorchBuilder, tensors: list[AtenValue], dim: int = 0) -> AtenValue:
    return b.aten.cat([b.aten.unsqueeze(x, dim) for x in tensors], dim)


@decomposes("aten.hstack", complex_too=True)
def hstack(b: TorchBuilder, tensors: list[AtenValue]) -> AtenValue:
    return b.aten.cat([with_rank(b, x, 1) for x in tensors], 1 if tensors and tensors[0].rank > 1 else 0)


@decomposes("aten.vstack", complex_too=True)
def vstack(b: TorchBuilder, tensors: list[AtenValue]) -> AtenValue:
    return b.aten.cat([with_rank(b, x, 2) for x in tensors], 0)


@decomposes("aten.dstack", complex_too=True)
def dstack(b: TorchBuilder, tensors: list[AtenValue]) -> AtenValue:
    return b.aten.cat([b.aten.atleast_3d(x) for x in tensors], 2)


@decomposes("aten.column_stack", complex_too=True)
def column_stack(b: TorchBuilder, tensors: list[AtenValue]) -> AtenValue:
    return b.aten.cat([x if x.rank > 1 else b.aten.unsqueeze(b.aten.flatten(x), 1) for x in tensors], 1)


@decomposes("aten.block_diag")
def block_diag(b: TorchBuilder, tensors: list[AtenValue]) -> AtenValue:
    blocks = [with_rank(b, x, 2) for x in tensors]
    widths = [b.size(block, 1) for block in blocks]
    rows = [b.aten.constant_pad_nd(x, [sum(widths[:i]), sum(widths[i + 1 :])]) for i, x in enumerate(blocks)]
    return b.aten.cat(rows, 0)


@decomposes("aten.cartesian_prod")
def cartesian_prod(b: TorchBuilder, tensors: list[AtenValue]) -> AtenValue:
    if len(tensors) == 1:
        return tensors[0]
    return b.aten.stack([b.aten.flatten(grid) for grid in b.aten.meshgrid(tensors)], 1)


@decomposes("aten._chunk_cat")
def chunk_cat(b: TorchBuilder, tensors: list[AtenValue], dim: int, num_chunks: int) -> AtenValue:
    axis = tensors[0].axis(dim) if tensors else 0

    def chunked(x: AtenValue) -> AtenValue:
        missing = -b.size(x, axis) % num_chunks
        shape = b.sizes(x := b.aten.constant_pad_nd(x, [*[0, 0] * (x.rank - 1 - axis), 0, missing]))
        return b.aten.reshape(x, [*shape[:axis], num_chunks, product(shape[axis:]) // num_chunks])

    return b.aten.cat([chunked(x) for x in tensors], axis + 1)


def _known(count: AtenSize) -> int:
    if not isinstance(count, int):
        raise CompileError(
            "the number of pieces must be known when converting; "
            "if it follows from an input's size, give that in --input"
        )
    return count


def _in_steps(b: TorchBuilder, x: AtenValue, dim: int, step: AtenSize, count: AtenSize) -> list[AtenValue]:
    """`count` pieces of length `step`, of which the last has what is left."""
    whole = _known(count) - 1
    return b.aten.split_with_sizes(x, [*[step] * whole, b.size(x, dim) - step * whole], dim)


def _ceil_div(b: TorchBuilder, size: AtenSize, divisor: AtenSize) -> AtenSize:
    divisor = most(b, divisor, 1)
    return (size + divisor - 1) // divisor


@decomposes("aten.split.Tensor", complex_too=True)
def split(b: TorchBuilder, x: AtenValue, step: AtenSize, dim: int = 0) -> list[AtenValue]:
    return _in_steps(b, x, dim, step, most(b, _ceil_div(b, b.size(x, dim), step), 1))


@decomposes("aten.chunk", complex_too=True)
def chunk(b: TorchBuilder, x: AtenValue, chunks: int, dim: int = 0) -> list[AtenValue]:
    """There may be fewer chunks than were asked for, though never of an empty tensor."""
    size = b.size(x, dim)
    step, is_even = _ceil_div(b, size, chunks), sizes.mod(dim_of(size), chunks) == 0
    return _in_steps(b, x, dim, step, chunks if is_even else _ceil_div(b, size, step))


@decomposes("aten.unbind.int", complex_too=True)
def unbind(b: TorchBuilder, x: AtenValue, dim: int = 0) -> list[AtenValue]:
    return [b.aten.select(x, dim, i) for i in range(_known(b.size(x, dim)))]


@decomposes("aten.tensor_split.sections", "aten.tensor_split.indices", complex_too=True)
def tensor_split(b: TorchBuilder, x: AtenValue, where: int | list[AtenSize], dim: int = 0) -> list[AtenValue]:
    if isinstance(where, list):
        return [b.aten.slice(x, dim, start, end) for start, end in pairwise([None, *where, None])]
    longest = b.size(x, dim) + where - 1
    return b.aten.split_with_sizes(x, [(longest - i) // where for i in range(where)], dim)


def _register_split_along(name: str, axis: int) -> None:
    @decomposes(f"aten.{name}.*", complex_too=True)
    def split_along(
        b: TorchBuilder, x: AtenValue, where: AtenSize | list[AtenSize]
    ) -> list[AtenValue] | AtenValue:
        return b.aten.tensor_split(x, where, 0 if (axis, x.rank) == (1, 1) else axis)


for _axis, _name in enumerate(("vsplit", "hsplit", "dsplit")):
    _register_split_along(_name, _axis)
