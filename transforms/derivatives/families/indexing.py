"""Reading and writing by index or by mask, sorting, and embeddings."""

from typing import Any

from ....dialects.aten.schema import Schema
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ...decompositions.families import backward_movement as backward
from ...decompositions.families.backward_movement import added_at, zeros
from ...decompositions.pieces import expanded, scaled, trailing, viewed, widened
from ..table import Gradients, derivative

_SUM, _MEAN, _MAX = range(3)


@derivative("aten.index.Tensor", broadcasts=False)
def index(b: TorchBuilder, grad: AtenValue, x: AtenValue, indices: list[AtenValue | None]) -> Gradients:
    given = [(axis, each) for axis, each in enumerate(indices) if each is not None]
    if len(given) == 1 and given[0][1].dtype not in (DType.BOOL, DType.U8):
        return _read_along(b, grad, x, *given[0])
    return b.aten.index_put(zeros(b, b.sizes(x), grad.dtype), indices, grad, True)


def _read_along(b: TorchBuilder, grad: AtenValue, x: AtenValue, axis: int, positions: AtenValue) -> AtenValue:
    positions, shape = b.aten.flatten(positions), b.sizes(x)
    slices = viewed(b, grad, [*shape[:axis], b.size(positions, 0), *shape[axis + 1 :]])
    return added_at(b, slices, axis, positions, shape[axis])


@derivative("aten.index_put", "aten._index_put_impl")
def index_put(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    indices: list[AtenValue | None],
    values: AtenValue,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Gradients:
    """Every value gets the gradient of its place, also one that another has overwritten."""
    rest = grad if accumulate else lambda: b.aten.index_put(grad, indices, b.to(0, grad.dtype))
    return rest, None, lambda: b.aten.index(grad, indices)


@derivative("aten._unsafe_masked_index", broadcasts=False)
def masked_index(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    mask: AtenValue,
    indices: list[AtenValue | None],
    fill: AtenScalar,
) -> Gradients:
    return b.aten._unsafe_masked_index_put_accumulate(b.aten.zeros_like(x), mask, indices, grad)


@derivative("aten._unsafe_masked_index_put_accumulate")
def masked_index_add(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    mask: AtenValue,
    indices: list[AtenValue | None],
    values: AtenValue,
) -> Gradients:
    return grad, None, None, b.aten._unsafe_masked_index(grad, mask, indices, 0)


@derivative("aten.index_select", broadcasts=False)
def index_select(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, index: AtenValue) -> Gradients:
    return backward.index_select_backward(b, grad, b.sizes(x), dim, index)


@derivative("aten.index_add", broadcasts=False)
def index_add(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    dim: int,
    index: AtenValue,
    source: AtenValue,
    alpha: AtenScalar = 1,
) -> Gradients:
    return grad, None, lambda: scaled(b, b.aten.index_select(grad, dim, index), alpha)


@derivative("aten.index_fill.int_Tensor", broadcasts=False)
def index_fill(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, index: AtenValue, value: AtenValue
) -> Gradients:
    """A place counts once, however often it is filled."""
    is_filled = b.aten.index_fill(zeros(b, b.sizes(x), DType.I32), dim, index, 1) > 0
    return b.aten.where(is_filled, 0, grad), None, b.aten.sum(b.aten.where(is_filled, grad, 0))


@derivative("aten.masked_scatter")
def masked_scatter(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, mask: AtenValue, source: AtenValue
) -> Gradients:
    rest = b.aten.where(mask, 0, grad)
    return rest, None, lambda: backward.masked_scatter_backward(b, grad, mask, b.sizes(source))


@derivative("aten.repeat_interleave.self_Tensor", broadcasts=False)
def repeat_interleave(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    repeats: AtenValue,
    dim: int | None = None,
    output_size: AtenSize | None = None,
) -> Gradients:
    axis, size = (0, b.aten.numel(x)) if dim is None else (x.axis(dim), b.size(x, dim))
    owners = b.aten.repeat_interleave.Tensor(expanded(b, repeats, [size]))
    return viewed(b, added_at(b, grad, axis, owners, size), b.sizes(x))


@derivative("aten.combinations", broadcasts=False)
def combinations(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, r: int = 2, with_replacement: bool = False
) -> Gradients:
    return _read_along(b, grad, x, 0, b.aten.combinations(b.aten.arange(b.size(x, 0)), r, with_replacement))


@derivative("aten.sort", "aten.sort.stable", "aten.topk", generic=True, broadcasts=False)
def sort(
    b: TorchBuilder,
    grad: tuple[AtenValue, None],
    schema: Schema,
    arguments: dict[str, Any],
    *,
    result: tuple[AtenValue, AtenValue],
) -> Gradients:
    return b.aten.scatter(b.aten.zeros_like(arguments["self"]), arguments["dim"], result[1], grad[0])


@derivative("aten.msort", broadcasts=False)
def msort(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
    return b.aten.scatter(b.aten.zeros_like(x), 0, b.aten.sort(x, 0)[1], grad)


@derivative("aten.embedding", broadcasts=False)
def embedding(
    b: TorchBuilder,
    grad: AtenValue,
    weight: AtenValue,
    indices: AtenValue,
    padding_idx: AtenSize,
    scale_grad_by_freq: bool,
    sparse: bool,
) -> Gradients:
    return backward.embedding_backward(b, grad, indices, b.size(weight, 0), padding_idx, scale_grad_by_freq)


@derivative("aten._embedding_bag", broadcasts=False)
def embedding_bag(
    b: TorchBuilder,
    grad: tuple[AtenValue, ...],
    weight: AtenValue,
    indices: AtenValue,
    offsets: AtenValue,
    scale_grad_by_freq: bool,
    mode: int,
    sparse: bool,
    per_sample_weights: AtenValue | None,
    include_last_offset: bool,
    padding_idx: AtenSize = -1,
    *,
    result: tuple[AtenValue, ...],
) -> Gradients:
    if scale_grad_by_freq:
        raise CompileError("has no derivative with scale_grad_by_freq, for which PyTorch mixes up its counts")
    indices, count = b.aten.flatten(indices), b.size(grad[0], 0)
    positions = b.aten.arange(length := b.size(indices, 0))
    bags = b.aten.searchsorted(b.to(offsets, DType.I64), positions, right=True) - 1
    # One more bag takes the padding, and what lies past the last offset. Its gradient is 0.
    bags = b.aten.where(b.aten.eq(indices, padding_idx), count, bags)

    def of_each(per_bag: AtenValue) -> AtenValue:
        return b.aten.index_select(b.aten.constant_pad_nd(per_bag, [0, 0, 0, 1]), 0, bags)

    shares, rows = of_each(widened(b, grad[0])), b.aten.index_select(weight, 0, indices)
    if mode == _MEAN:
        ones = b.aten.full([length, 1], 1, dtype=shares.dtype)
        shares = shares / b.aten.index_select(added_at(b, ones, 0, bags, count + 1), 0, bags)
    elif mode == _MAX:  # The first of equal maxima has it all.
        places = trailing(b, positions, 1)
        candidates = b.aten.where(b.aten.eq(rows, of_each(result[0])), places, length)
        none = b.aten.full([count + 1, b.size(weight, 1)], length, dtype=DType.I64)
        first = b.aten.index_select(b.aten.index_reduce(none, 0, bags, candidates, "amin"), 0, bags)
        shares = b.aten.where(b.aten.eq(first, places), shares, 0)
    if per_sample_weights is None:
        return added_at(b, shares, 0, indices, b.size(weight, 0))
    weighted = shares * trailing(b, b.aten.flatten(per_sample_weights), 1)
    for_samples = b.aten.reshape_as(b.aten.sum(shares * rows, [1]), per_sample_weights)
    return added_at(b, weighted, 0, indices, b.size(weight, 0)), None, None, for_samples
