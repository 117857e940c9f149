"""Views that keep every element: reshaping, adding and dropping axes, broadcasting and permuting."""

from collections.abc import Sequence

from .....dialects.onnx.builder import Size, Value, broadcast_shapes, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers

_UNDETERMINED = "a size of -1 beside a size of 0 could be anything"


@lowers("aten.view", "aten.view_copy", "aten._unsafe_view", "aten.reshape", "aten._reshape_copy")
def reshape(b: OnnxBuilder, x: Value, shape: list[Size] | Value) -> Value:
    if isinstance(shape, list) and {0, -1} <= set(map(dim_of, shape)):
        raise invalid(_UNDETERMINED)
    return b.reshape(x, shape)


@lowers("aten.view_as", "aten.reshape_as")
def reshape_as(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return b.refine_like(b.reshape(x, b.Shape(other)), other)


@lowers("aten.flatten.using_ints", "aten.ravel")
def flatten(b: OnnxBuilder, x: Value, start_dim: int = 0, end_dim: int = -1) -> Value:
    rank = None if x.facts.shape is None else x.rank
    if (start_dim, end_dim) == (0, -1):
        return x if rank == 1 else b.reshape(x, [-1])
    if (start_dim, end_dim) == (1, -1) and rank not in (0, 1, 2):
        return b.refine(b.Flatten(x, axis=1), (None, None))
    first, last, shape = x.axis(start_dim), x.axis(end_dim), b.sizes(x)
    if first > last:
        raise invalid(f"start_dim {start_dim} comes after end_dim {end_dim}")
    if first == last and rank:
        return x
    return b.reshape(x, [*shape[:first], b.product(shape[first : last + 1]), *shape[last + 1 :]])


@lowers("aten.unsqueeze", "aten.unsqueeze_copy")
def unsqueeze(b: OnnxBuilder, x: Value, dim: int) -> Value:
    return b.unsqueeze(x, [dim if x.facts.shape is None else x.axis(dim, extra=1)])


@lowers("aten.squeeze.*", "aten.squeeze_copy.*")
def squeeze(b: OnnxBuilder, x: Value, dim: int | list[int] | None = None) -> Value:
    if x.facts.shape is None and dim is None:
        return b.Squeeze(x)
    if x.facts.shape is None and isinstance(dim, int):
        return _squeeze_if_one(b, x, dim)
    dims = range(x.rank) if dim is None else [dim] if isinstance(dim, int) else dim
    axes = sorted(axis for axis in map(x.axis, dims) if x.rank and not sizes.differ(x.shape[axis], 1))
    if all(sizes.same(x.shape[axis], 1) for axis in axes):
        return b.squeeze(x, axes)
    if dim is None:
        return b.Squeeze(x)
    for axis in reversed(axes):
        x = _squeeze_if_one(b, x, axis)
    return x


def _squeeze_if_one(b: OnnxBuilder, x: Value, axis: int) -> Value:
    is_one = b.Equal(b.Gather(b.Shape(x), axis), 1)
    return b.branch(is_one, lambda: [b.squeeze(x, [axis])], lambda: [b.Identity(x)])[0]


def with_rank(b: OnnxBuilder, x: Value, rank: int) -> Value:
    """`x` with leading axes of size 1, so that it has at least this rank."""
    return b.unsqueeze(x, range(rank - x.rank))


@lowers("aten.expand", "aten.expand_copy", "aten.broadcast_to")
def expand(b: OnnxBuilder, x: Value, size: list[Size] | Value) -> Value:
    # Where PyTorch keeps a size with -1, ONNX keeps it with 1.
    if isinstance(size, Value):
        return b.expand(x, b.Abs(size))
    target = [b.Abs(each) if dim_of(each) is None else 1 if dim_of(each) == -1 else each for each in size]
    wanted = tuple(None if dim == -1 else dim for dim in map(dim_of, size))
    if x.facts.shape is None:
        return b.refine(b.expand(x, target), wanted)
    if x.rank > len(size) or any(
        sizes.differ(a, 1) and sizes.differ(a, c) for a, c in zip(x.shape[::-1], wanted[::-1])
    ):
        raise invalid(f"cannot expand {x.facts.info} to {sizes.shape_text(wanted)}")
    return b.refine(b.expand(x, target), wanted)


@lowers("aten.expand_as")
def expand_as(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return b.refine_like(b.expand(x, b.Shape(other)), other)


def common_sizes(b: OnnxBuilder, shapes: Sequence[Sequence[Size]]) -> list[Size]:
    """The sizes that these shapes broadcast to."""

    def combine(old: Size, new: Size) -> Size:
        if dim_of(new) == 1 or sizes.differ(dim_of(old), 1) or sizes.same(dim_of(old), dim_of(new)):
            return old
        if dim_of(old) == 1 or sizes.differ(dim_of(new), 1):
            return new
        return b.Where(b.Equal(old, 1), new, old)

    common: list[Size] = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, len(common) - len(shape)):
            common[axis] = combine(common[axis], size)
    return common


@lowers("aten.broadcast_tensors")
def broadcast_tensors(b: OnnxBuilder, tensors: list[Value]) -> list[Value]:
    if len(tensors) < 2:
        return tensors
    shape = broadcast_shapes(x.shape for x in tensors) or ()
    target = b.vector(common_sizes(b, [b.sizes(x) for x in tensors]))
    return [b.refine(b.expand(x, target), shape) for x in tensors]


def along(b: OnnxBuilder, line: Value, axis: int, rank: int) -> Value:
    """A 1-D tensor laid along one axis of this rank."""
    return b.unsqueeze(line, [other for other in range(rank) if other != axis])


@lowers("aten.permute", "aten.permute_copy")
def permute(b: OnnxBuilder, x: Value, dims: list[int]) -> Value:
    if x.facts.shape is None:
        x = b.refine(x, (None,) * len(dims))
    if sorted(map(x.axis, dims)) != list(range(x.rank)):
        raise invalid(f"{dims} is not an order of the dimensions of {x.facts.info}")
    return b.permute(x, dims)


@lowers("aten.transpose.int", "aten.transpose_copy.int", "aten.swapaxes", "aten.swapdims")
def transpose(b: OnnxBuilder, x: Value, dim0: int, dim1: int) -> Value:
    swapped = {x.axis(dim0): x.axis(dim1), x.axis(dim1): x.axis(dim0)}
    return b.permute(x, [swapped.get(axis, axis) for axis in range(x.rank)])


@lowers("aten.t", "aten.t_copy", "aten.numpy_T.*", "aten.matrix_H.*")
def reverse_axes(b: OnnxBuilder, x: Value) -> Value:
    return b.Transpose(x) if x.facts.shape is None else b.permute(x, range(x.rank)[::-1])


@lowers("aten.pixel_shuffle")
def pixel_shuffle(b: OnnxBuilder, x: Value, factor: int) -> Value:
    if x.rank != 4 or not x.dtype.is_float or sizes.differ(sizes.mod(x.shape[1], factor**2), 0):
        return b.decomposed("aten.pixel_shuffle", x, factor)
    batch, channels, height, width = x.shape
    shape = batch, sizes.floordiv(channels, factor**2), sizes.mul(height, factor), sizes.mul(width, factor)
    return b.refine(b.DepthToSpace(x, blocksize=factor, mode="CRD"), shape)
