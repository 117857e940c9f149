"""gather and scatter, also with a reduction."""

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.families.backward_movement import gather_backward, placed
from ..table import Gradients, derivative


@derivative("aten.gather", broadcasts=False)
def gather(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, index: AtenValue) -> Gradients:
    return gather_backward(b, grad, x, dim, index)


def _as_large_as(b: TorchBuilder, grad: AtenValue, src: AtenValue) -> AtenValue | None:
    """The source of a scatter may be larger than its index."""
    if 0 in grad.shape:  # Then the ranks need not agree.
        return None
    for axis in range(src.rank if grad.rank else 0):
        grad = placed(b, grad, axis, 0, b.size(src, axis))
    return grad


@derivative("aten.scatter.src", "aten.scatter.value", broadcasts=False)
def scatter(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, index: AtenValue, src: AtenValue
) -> Gradients:
    for_src = _as_large_as(b, b.aten.gather(grad, dim, index), src)
    return lambda: b.aten.scatter(grad, dim, index, 0), None, for_src


@derivative("aten.scatter_add", broadcasts=False)
def scatter_add(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int, index: AtenValue, src: AtenValue
) -> Gradients:
    return grad, None, lambda: _as_large_as(b, b.aten.gather(grad, dim, index), src)


@derivative("aten.scatter_reduce.two", broadcasts=False)
def scatter_reduce(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    dim: int,
    index: AtenValue,
    src: AtenValue,
    reduce: str,
    include_self: bool = True,
    *,
    result: AtenValue,
) -> Gradients:
    def at_src(y: AtenValue) -> AtenValue:
        return b.aten.gather(y, dim, index)

    def counted(start: AtenValue, among: AtenValue) -> AtenValue:
        return b.aten.scatter_add(b.to(start, x.dtype), dim, index, b.to(among, x.dtype))

    def reduced(x: AtenValue, src: AtenValue) -> AtenValue:
        return b.aten.scatter_reduce(x, dim, index, src, reduce, include_self=include_self)

    if 0 in index.shape:
        return grad, None, None
    used = src
    for axis in range(src.rank if index.rank else 0):
        used = b.aten.slice(used, axis, 0, b.size(index, axis))
    if reduce in ("sum", "add"):
        for_x, for_src = grad, at_src(grad)
    elif reduce == "mean":
        counts = counted(b.aten.full_like(x, int(include_self)), b.aten.ones_like(used))
        for_x = grad / b.aten.clamp(counts, 1)
        for_src = at_src(for_x)
    elif reduce in ("prod", "multiply"):  # A factor's gradient is the product of the others.
        nonzero, is_zero = b.aten.where(b.aten.eq(x, 0), 1, x), b.aten.eq(used, 0)
        for_x = grad * reduced(nonzero, used) / nonzero
        is_only_zero = is_zero & b.aten.eq(at_src(counted(b.aten.zeros_like(x), is_zero)), 1)
        others = at_src(grad * reduced(x, b.aten.where(is_only_zero, 1, used)))
        for_src = b.aten.where(is_only_zero, others, at_src(grad * result) / b.aten.where(is_zero, 1, used))
    else:  # Ties share alike. PyTorch counts `x` among them even if it is not included.
        x_wins, src_wins = b.aten.eq(x, result), b.aten.eq(used, at_src(result))
        share = grad / counted(x_wins, src_wins)
        for_x, for_src = share * x_wins, at_src(share) * src_wins
    for_x = for_x if include_self else b.aten.scatter(for_x, dim, index, 0)
    return for_x, None, _as_large_as(b, for_src, src)
