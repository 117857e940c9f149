"""Reading and writing at indices."""

from ....support.dtypes import DType
from ....targets.iree.faults import GUARDED
from ...building.matching import Match
from ...building.value import AtenSize, AtenValue
from ...decompositions.pieces import from_start, product, trailing, with_rank
from .guards import common_sizes
from .rules import Builder, Rules, arguments

rule = Rules()


def _select_range(b: Builder, x: AtenValue, dim: int, index: AtenSize) -> tuple[AtenSize, AtenSize]:
    size = b.size(x, dim)
    start = from_start(b, index, size)
    b.require(b.aten.__and__.bool(start >= 0, start < size), "the index is out of range")
    return start, start + 1


@rule("select.int")
def select(b: Builder, call: Match) -> AtenValue:
    x, axis = call.self, call.self.axis(call.dim)
    piece = b.aten.slice.Tensor(x, axis, *_select_range(b, x, axis, call.index))
    return b.aten.squeeze.dim(b.refine(piece, (*x.shape[:axis], 1, *x.shape[axis + 1 :])), axis)


@rule("select_scatter")
def select_scatter(b: Builder, call: Match) -> AtenValue:
    x, axis = call.self, call.self.axis(call.dim)
    piece = b.aten.unsqueeze(b.to(call.src, x.dtype), axis)
    return b.aten.slice_scatter(x, piece, axis, *_select_range(b, x, axis, call.index))


@rule("slice_scatter")
def nothing_to_scatter(b: Builder, call: Match) -> AtenValue | None:
    return call.self if 0 in call.src.shape else None


@rule("gather index_select")
def with_dimensions(b: Builder, call: Match) -> AtenValue | None:
    x, index = call.self, call.index
    if x.rank and index.rank:
        return None
    found = b.emit(call.op.name, with_rank(b, x, 1), call.dim, with_rank(b, index, 1))
    return found if call.result.rank else b.aten.view(found, [])


@rule("index_put _index_put_impl")
def index_put(b: Builder, call: Match) -> AtenValue | None:
    x, indices, values = call.self, call.indices, b.to(call.values, call.self.dtype)
    if isinstance(indices, AtenValue) or GUARDED in call.op.attributes:
        return None
    given: dict[int, AtenValue] = {axis: each for axis, each in enumerate(indices) if each is not None}
    masks = [(axis, each) for axis, each in given.items() if each.dtype in (DType.BOOL, DType.U8)]
    if not masks:
        return _put(b, x, given, values, call.accumulate) if given else None
    if len(given) > 1 or any(size != 1 for size in values.shape):
        return None
    ((axis, mask),) = masks
    value, mask = b.aten.view(values, []), trailing(b, b.to(mask, DType.BOOL), x.rank - axis - mask.rank)
    return b.aten.where(mask, x + value if call.accumulate else value, x)


def _put(b: Builder, x: AtenValue, indices: dict[int, AtenValue], values: AtenValue, adds: bool) -> AtenValue:
    """Bring the indexed axes to the front and merge them, so that each index stands for a row."""
    axes, sizes = list(indices), b.sizes(x)
    others = [axis for axis in range(x.rank) if axis not in indices]
    places, rest = common_sizes(b, list(indices.values())), [sizes[axis] for axis in others]
    row = b.to(0, DType.I64)
    for axis, index in indices.items():
        index = b.to(index, DType.I64)
        row = row * sizes[axis] + b.aten.where(index < 0, index + sizes[axis], index)
    first = axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0  # Where PyTorch has the indices' axes.
    wanted = [*rest[:first], *places, *rest[first:]]
    while values.rank > len(wanted):
        values = b.aten.select.int(values, 0, 0)
    values = b.aten.expand(values, wanted) if wanted else values
    middle = range(first, first + len(places))
    values = b.aten.permute(values, [*middle, *(i for i in range(len(wanted)) if i not in middle)])
    order, count, height = [*axes, *others], product(places), product([sizes[axis] for axis in axes])
    width = [product(rest)] if rest else []
    table = b.aten.view(b.aten.permute(x, order), [height, *width])
    table = b.aten.index_put(table, [b.aten.view(row, [count])], b.aten.view(values, [count, *width]), adds)
    moved = b.aten.view(b.guarded(table), [sizes[axis] for axis in order])
    return b.aten.permute(moved, [order.index(axis) for axis in range(x.rank)])


@rule("scatter.src scatter.value scatter_add")
def scatter(b: Builder, call: Match) -> AtenValue | None:
    x, dim, index, source = arguments(call)
    if not x.rank or not index.rank:
        return None
    source = b.to(source, x.dtype)
    for axis in range(source.rank):
        source = b.aten.slice.Tensor(source, axis, 0, b.size(index, axis))
    indices = {axis: index if axis == x.axis(dim) else b.positions(index, axis) for axis in range(x.rank)}
    return _put(b, x, indices, source, call.op.name == "aten.scatter_add")
