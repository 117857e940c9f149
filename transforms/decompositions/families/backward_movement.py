"""The backward ops of slices, diagonals, padding and lookups. Each puts a gradient where the op has read."""

from collections.abc import Sequence

from ....ir import sizes
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import dim_of, expanded, from_start, in_f32, least, most, product, trailing, viewed
from ..table import decomposes


def zeros(b: TorchBuilder, shape: Sequence[AtenSize], dtype: DType) -> AtenValue:
    return b.aten.full(list(shape), 0, dtype=dtype)


def require_rank(grad: AtenValue, rank: int) -> None:
    if grad.rank != rank:
        raise invalid(f"the gradient {grad} must have {rank} dimensions")


def placed(b: TorchBuilder, x: AtenValue, axis: int, start: AtenSize, size: AtenSize) -> AtenValue:
    """`x` from `start` on along an axis of that size, and zeros elsewhere."""
    amounts = [start, size - start - b.size(x, axis)]
    if all(dim_of(each) == 0 for each in amounts):
        return x
    y = b.aten.constant_pad_nd(x, [*[0, 0] * (x.rank - 1 - axis), *amounts])
    return b.refine(y, (*x.shape[:axis], dim_of(size), *x.shape[axis + 1 :]))


def added_at(b: TorchBuilder, x: AtenValue, axis: int, positions: AtenValue, size: AtenSize) -> AtenValue:
    """Along an axis of that size, the sum of the slices of `x` that have each position."""
    shape = b.sizes(x)
    return b.aten.index_add(zeros(b, [*shape[:axis], size, *shape[axis + 1 :]], x.dtype), axis, positions, x)


@decomposes("aten.slice_backward", complex_too=True)
def slice_backward(
    b: TorchBuilder,
    grad: AtenValue,
    shape: list[AtenSize],
    dim: int,
    start: AtenSize | None,
    end: AtenSize | None,
    step: AtenSize,
) -> AtenValue:
    require_rank(grad, len(shape))
    if step != 1:
        return b.aten.slice_scatter(zeros(b, shape, grad.dtype), grad, dim, start, end, step)
    size = shape[axis := grad.axis(dim)]
    first = 0 if start is None else least(b, most(b, from_start(b, start, size), 0), size)
    return placed(b, grad, axis, first, size)


@decomposes("aten.select_backward", complex_too=True)
def select_backward(
    b: TorchBuilder, grad: AtenValue, shape: list[AtenSize], dim: int, index: AtenSize
) -> AtenValue:
    require_rank(grad, len(shape) - 1)
    row = b.aten.unsqueeze(grad, dim)
    return placed(b, row, row.axis(dim), from_start(b, index, shape[dim]), shape[dim])


@decomposes("aten.diagonal_backward")
def diagonal_backward(
    b: TorchBuilder, grad: AtenValue, shape: list[AtenSize], offset: AtenSize, dim1: int, dim2: int
) -> AtenValue:
    return b.aten.diagonal_scatter(zeros(b, shape, grad.dtype), grad, offset, dim1, dim2)


@decomposes("aten.trace_backward")
def trace_backward(b: TorchBuilder, grad: AtenValue, shape: list[AtenSize]) -> AtenValue:
    if len(shape) != 2:
        raise invalid("only a matrix has a trace")
    return diagonal_backward(b, expanded(b, grad, [least(b, *shape)]), shape, 0, 0, 1)


@decomposes("aten.unfold_backward")
def unfold_backward(
    b: TorchBuilder, grad: AtenValue, shape: list[AtenSize], dim: int, size: AtenSize, step: AtenSize
) -> AtenValue:
    if not shape:
        return b.aten.sum(grad)
    axis = dim % len(shape)
    elements = b.aten.flatten(b.aten.movedim(grad, -1, axis + 1), axis, axis + 1)
    if step == size:
        return placed(b, elements, axis, 0, shape[axis])
    positions = trailing(b, b.aten.arange(b.size(grad, axis)) * step, 1) + b.aten.arange(size)
    return added_at(b, elements, axis, b.aten.flatten(positions), shape[axis])


@in_f32
def pad_backward(
    b: TorchBuilder, grad: AtenValue, shape: Sequence[AtenSize], padding: Sequence[AtenSize], mirrors: bool
) -> AtenValue:
    require_rank(grad, len(shape))
    for axis, before, after in zip(reversed(range(grad.rank)), padding[::2], padding[1::2]):
        if (before, after) != (0, 0):
            positions, last = b.aten.arange(b.size(grad, axis)) - before, shape[axis] - 1
            sources = -abs(abs(positions) - last) + last if mirrors else b.aten.clamp(positions, 0, last)
            grad = added_at(b, grad, axis, sources, shape[axis])
    return grad


def _register_pad(kind: str) -> None:
    @decomposes(*(f"aten.{kind}_pad{count}d_backward" for count in (1, 2, 3)))
    def backward(b: TorchBuilder, grad: AtenValue, x: AtenValue, padding: list[AtenSize]) -> AtenValue:
        return pad_backward(b, grad, b.sizes(x), padding, kind == "reflection")


_register_pad("reflection")
_register_pad("replication")


@decomposes("aten.index_select_backward")
def index_select_backward(
    b: TorchBuilder, grad: AtenValue, shape: list[AtenSize], dim: int, index: AtenValue
) -> AtenValue:
    return added_at(b, grad, grad.axis(dim), b.aten.flatten(index), shape[dim]) if shape else grad


@decomposes("aten.gather_backward")
def gather_backward(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, index: AtenValue) -> AtenValue:
    blank = zeros(b, b.sizes(x), grad.dtype)
    is_empty = max(index.rank, 1) != max(x.rank, 1)  # No other index may differ in rank.
    return blank if is_empty else b.aten.scatter_add(blank, dim, index, grad)


@decomposes("aten.masked_select_backward")
def masked_select_backward(b: TorchBuilder, grad: AtenValue, x: AtenValue, mask: AtenValue) -> AtenValue:
    return b.aten.masked_scatter(b.aten.zeros_like(x), mask, grad)


@decomposes("aten.masked_scatter_backward")
def masked_scatter_backward(
    b: TorchBuilder, grad: AtenValue, mask: AtenValue, shape: list[AtenSize]
) -> AtenValue:
    return viewed(b, placed(b, b.aten.masked_select(grad, mask), 0, 0, product(shape)), shape)


@decomposes("aten.embedding_dense_backward", "aten.embedding_backward")
@in_f32
def embedding_backward(
    b: TorchBuilder,
    grad: AtenValue,
    indices: AtenValue,
    num_weights: AtenSize,
    padding_idx: AtenSize,
    scale_grad_by_freq: bool,
    sparse: bool = False,
) -> AtenValue:
    """A `padding_idx` of -1 stands for none."""
    indices = b.aten.flatten(indices)
    rows = viewed(b, grad, [b.size(indices, 0), b.size(grad, -1)])
    if not sizes.at_most(dim_of(padding_idx), -1):
        rows = b.aten.where(trailing(b, b.aten.eq(indices, padding_idx), 1), 0, rows)
    sums = added_at(b, rows, 0, indices, num_weights)
    if not scale_grad_by_freq:
        return sums
    counts = added_at(b, b.aten.ones_like(indices, dtype=grad.dtype), 0, indices, num_weights)
    return sums / trailing(b, b.aten.clamp(counts, 1), 1)


@decomposes("aten.native_dropout_backward")
def dropout_backward(b: TorchBuilder, grad: AtenValue, mask: AtenValue, scale: AtenScalar) -> AtenValue:
    return grad * mask * scale
