"""`squeeze` of a size that may be 1. The result's rank depends on whether it is.

If later ops need that rank, the model is interpreted again. A size that is 0 or 1, as that of `x[:, -1:]`, is
then checked to be 1. Any other gives a `Choice` of ranks, on which each op splits until they agree again.
"""

from dataclasses import dataclass

from xdsl.ir import Operation

from .....ir import sizes
from ..core.builder import Builder
from ..core.compounds import flattened
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import Value, tensor_facts

_EMPTY = "squeeze would keep an empty axis, and the ops after it were converted for the rank without it"
_MOST_OPEN_AXES = 4
"""Each doubles the cases of the `squeeze` itself, and adds one to those of the ops after it."""


@dataclass
class Ranks:
    """Of the results that have a usual rank, but may have another: a squeezed slice, a custom op's."""

    are_assumed: bool = False
    """Whether they get the usual one, under a check."""
    are_open: bool = False
    """Whether there are any."""
    are_split: bool = False
    """Whether the other squeezed results are choices."""
    may_split: bool = False
    """Whether there are any of those."""


def _candidates(x: Value, dim: Value = None) -> list[tuple[int, sizes.Dim]]:
    """The axes that `squeeze` may remove, with their sizes. Empty if a run must tell which it looks at."""
    facts, given = tensor_facts(x), flattened(dim)
    shape = (facts and facts.shape) or ()
    dims = range(len(shape)) if given is None else given if isinstance(given, list) else [given]
    if not all(isinstance(each, int) and -len(shape) <= each < len(shape) for each in dims):
        return []
    axes = (axis for axis in range(len(shape)) if axis in dims or axis - len(shape) in dims)
    return [(axis, shape[axis]) for axis in axes if not sizes.differ(shape[axis], 1)]


def checked(b: Builder, ranks: Ranks, op: Operation, x: Value, dim: Value = None) -> Value:
    """The tensor to squeeze: `x`, or a view of it in which those sizes are 1."""
    axes = [axis for axis, size in _candidates(x, dim) if size != 1 and sizes.at_most(size, 1)]
    ranks.are_open |= bool(axes)
    for axis in axes if ranks.are_assumed else ():
        b.require(b.emit("aten.ne.int", b.emit("aten.size.int", x, axis), 0), True, Raised(op, _EMPTY))
        x = b.emit("aten.narrow", x, axis, 0, 1)
    return x


@handles("aten.squeeze.*", "aten.squeeze_copy.*")
def squeeze(b: Builder, ranks: Ranks, op: Operation, x: Value, *dim: Value) -> Value:
    view = checked(b, ranks, op, x, *dim)
    axes = _candidates(view, *dim)
    is_open = 0 < sum(size != 1 for _, size in axes) <= _MOST_OPEN_AXES
    ranks.may_split |= is_open
    if is_open and ranks.are_split:
        return _without(b, b.emit("aten.clone", view) if "copy" in op.name else view, axes)
    return NotImplemented if view is x else b.emit(op.name, view, *dim)


def _without(b: Builder, x: Value, axes: list[tuple[int, sizes.Dim]]) -> Value:
    """`x` without those of the axes that have the size 1."""
    if not axes:
        return x
    *others, (axis, size) = axes
    return b.select(
        size == 1 or _is_one(b, x, axis, size),
        lambda: _without(b, b.emit("aten.select.int", x, axis, 0), others),
        lambda: _without(b, x, others),
    )


def _is_one(b: Builder, x: Value, axis: int, size: sizes.Dim) -> Value:
    """One condition serves all tensors of a size, so that an op on several of them has only two cases."""
    known = b.assumptions.sizes_of_one
    condition = known.get(size) or b.emit("aten.eq.int", b.emit("aten.size.int", x, axis), 1)
    if size is not None and not b.heap.is_in_region:
        known[size] = condition
    return condition
