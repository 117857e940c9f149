"""Indexing with tensors of integers and with masks, to read and to write."""

from collections.abc import Sequence
from dataclasses import dataclass

from .....dialects.onnx import OnnxOp
from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....dialects.onnx.matching import RESHAPES, number_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..shape.padding import pad_axes
from ..shape.views import broadcast_tensors, expand_as, flatten, reshape_as, with_rank


def _is_mask(index: Value) -> bool:
    return index.dtype in (DType.BOOL, DType.U8)


def _true_positions(b: OnnxBuilder, mask: Value) -> Value:
    """One row for each axis of the mask, and one column for each element that is not zero."""
    return b.refine(b.NonZero(b.cast(mask, DType.BOOL)), (mask.rank, None))


def _by_axis(x: Value, indices: Sequence[Value | None]) -> dict[int, Value]:
    """Each index under the first axis that it applies to. A mask applies to as many as it has."""
    found: dict[int, Value] = {}
    axis = 0
    for index in indices:
        if index is not None:
            if index.dtype.is_float or (_is_mask(index) and index.rank == 0):
                raise CompileError(
                    f"cannot index with {index.facts.info}; use integers, or a mask with an axis"
                )
            if _is_mask(index) and any(map(sizes.differ, index.shape, x.shape[axis:])):
                raise invalid(f"the mask {index.facts.info} does not fit {x.facts.info}")
            found[axis] = index
        axis += index.rank if index is not None and _is_mask(index) else 1
    if axis > x.rank:
        raise invalid(f"too many indices for {x.facts.info}")
    return found


@dataclass(frozen=True)
class _Selection:
    """What some indices select, in the terms of GatherND and ScatterND, which index the leading axes."""

    order: list[int]
    """The axes of the tensor, the indexed ones first."""

    coordinates: Value
    """The broadcast indices, stacked along a last axis."""

    result_order: list[int]
    """The permutation that takes GatherND's result to PyTorch's."""

    @staticmethod
    def of(b: OnnxBuilder, x: Value, indices: dict[int, Value]) -> "_Selection":
        axes = [
            first + i for first, index in indices.items() for i in range(index.rank if _is_mask(index) else 1)
        ]
        others = [axis for axis in range(x.rank) if axis not in axes]
        blocks = [
            nonzero(b, index) if _is_mask(index) else b.unsqueeze(b.cast(index, DType.I64), [index.rank])
            for index in indices.values()
        ]
        if len(blocks) > 1:
            blocks = broadcast_tensors(
                b, [b.slice(c, -1, i, i + 1) for c in blocks for i in range(b.size(c, -1))]
            )
        coordinates = b.concat(blocks, -1)
        # The axes of the indices replace the indexed ones if those are adjacent, and otherwise come first.
        place = axes[0] if axes[-1] - axes[0] < len(axes) else 0
        count = coordinates.rank - 1
        kept = range(count, count + len(others))
        return _Selection(axes + others, coordinates, [*kept[:place], *range(count), *kept[place:]])


def _inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def _takes_all_in_order(index: Value, size: sizes.Dim) -> bool:
    """Whether it is `arange(size)`, laid along the first of its axes."""
    if not index.dtype.is_integer or not sizes.same_shape(index.shape, (size, *[1] * (index.rank - 1))):
        return False
    if index.array is not None:
        return index.array.reshape(-1).tolist() == list(range(index.array.size))
    op = index.ssa.owner
    while isinstance(op, OnnxOp) and op.op_type in RESHAPES:
        op = op.operands[0].owner
    if not isinstance(op, OnnxOp) or op.op_type != "Range":
        return False
    return [number_of(op.operands[i]) for i in (0, 2)] == [0, 1]


def _only_names_the_rows(x: Value, indices: dict[int, Value]) -> bool:
    """As in `x[arange(n)[:, None], columns[None]]`, which is `x[:, columns]`. Masks are built so."""
    (axis, rows), *others = indices.items()
    if [position for position, _ in others] != [axis + 1] or any(map(_is_mask, indices.values())):
        return False
    columns = indices[axis + 1]
    is_shared = columns.rank < rows.rank or (columns.rank == rows.rank and columns.shape[:1] == (1,))
    return is_shared and _takes_all_in_order(rows, x.shape[axis])


@lowers("aten.index.Tensor", "aten.index.Tensor_hacked_twin", "aten._unsafe_index.*")
def index(b: OnnxBuilder, x: Value, indices: list[Value | None]) -> Value:
    given = _by_axis(x, indices)
    if not given:
        return x
    (axis, first), *others = given.items()
    if not others and not _is_mask(first):
        return b.Gather(x, first, axis=axis)
    if not others and first.rank == 1:
        return b.Gather(x, b.squeeze(_true_positions(b, first), [0]), axis=axis)
    if _only_names_the_rows(x, given):
        columns = b.squeeze(with_rank(b, given[axis + 1], first.rank), [0])
        return b.Gather(x, columns, axis=axis + 1)
    selection = _Selection.of(b, x, given)
    return b.permute(b.GatherND(b.permute(x, selection.order), selection.coordinates), selection.result_order)


@lowers("aten.index_put.*", "aten._unsafe_index_put.*", "aten._index_put_impl")
def index_put(
    b: OnnxBuilder,
    x: Value,
    indices: list[Value | None],
    values: Value,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Value:
    given, values = _by_axis(x, indices), b.cast(values, x.dtype)
    if not given:
        return x + values if accumulate else expand_as(b, values, x)
    (axis, first), *others = given.items()
    if not others and _is_mask(first):
        trailing = x.rank - axis - first.rank
        varying = values.shape[: max(values.rank - trailing, 0)]
        if all(size == 1 for size in varying) and values.rank <= x.rank:  # The same values at every position.
            mask = b.unsqueeze(b.cast(first, DType.BOOL), range(first.rank, first.rank + trailing))
            return b.refine_like(b.Where(mask, x + values if accumulate else values, x), x)
    selection = _Selection.of(b, x, given)
    leading, coordinates = b.permute(x, selection.order), selection.coordinates
    shape = [*b.sizes(coordinates)[:-1], *b.sizes(leading)[int(b.size(coordinates, -1)) :]]
    if values.rank > len(shape):
        values = b.squeeze(values, range(values.rank - len(shape)))
    values = b.permute(with_rank(b, values, len(shape)), _inverse(selection.result_order))
    updates = b.expand(values, shape)
    written = b.ScatterND(leading, coordinates, updates, reduction="add" if accumulate else None)
    return b.permute(written, _inverse(selection.order))


def _clamped(b: OnnxBuilder, x: Value, indices: list[Value | None]) -> list[Value | None]:
    def clamp(axis: int, index: Value) -> Value:
        size = b.size(x, axis)
        return b.Clip(b.cast(index, DType.I64), -size, size - 1)

    return [None if index is None else clamp(axis, index) for axis, index in enumerate(indices)]


@lowers("aten._unsafe_masked_index")
def masked_index(b: OnnxBuilder, x: Value, mask: Value, indices: list[Value | None], fill: Scalar) -> Value:
    # An empty axis gets one element to read in vain.
    missing = {
        axis: (0, 1 - b.minimum(b.size(x, axis), 1)) for axis, i in enumerate(indices) if i is not None
    }
    mask, x = mask & (b.Size(x) > 0), pad_axes(b, x, missing)
    return b.Where(mask, index(b, x, _clamped(b, x, indices)), b.cast(fill, x.dtype))


@lowers("aten._unsafe_masked_index_put_accumulate")
def masked_index_add(
    b: OnnxBuilder, x: Value, mask: Value, indices: list[Value | None], values: Value
) -> Value:
    def added() -> list[Value]:
        return [index_put(b, x, _clamped(b, x, indices), b.Where(mask, values, 0), accumulate=True)]

    return b.branch(b.Size(x) > 0, added, lambda: [x])[0]


@lowers("aten.masked_scatter")
def masked_scatter(b: OnnxBuilder, x: Value, mask: Value, source: Value) -> Value:
    x, mask = broadcast_tensors(b, [x, mask])
    positions = nonzero(b, flatten(b, mask))
    updates = b.slice(flatten(b, source), 0, 0, b.size(positions, 0))
    return reshape_as(b, b.ScatterND(flatten(b, x), positions, updates), x)


@lowers("aten.nonzero", "aten.argwhere")
def nonzero(b: OnnxBuilder, x: Value) -> Value:
    positions = b.permute(_true_positions(b, with_rank(b, x, 1)), [1, 0])
    return b.slice(positions, 1, 0, x.rank)


@lowers("aten.nonzero_numpy", "aten.where")
def nonzero_per_axis(b: OnnxBuilder, x: Value) -> list[Value]:
    return b.call("aten.unbind.int", _true_positions(b, with_rank(b, x, 1)))


@lowers("aten.nonzero_static")
def nonzero_static(b: OnnxBuilder, x: Value, size: Size, fill_value: int = -1) -> Value:
    padded = b.concat([nonzero(b, x), b.full([size, x.rank], fill_value, DType.I64)], 0)
    return b.refine(b.slice(padded, 0, 0, size), (dim_of(size), x.rank))
