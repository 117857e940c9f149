"""`squeeze` of a size that is 0 or 1, as that of `x[:, -1:]`. The result's rank depends on which it is.

If later ops need that rank, the model is interpreted again, with a check that the size is 1.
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


@dataclass
class Ranks:
    """Of the results that have a usual rank, but may have another: a squeezed slice, a custom op's."""

    are_assumed: bool = False
    """Whether they get the usual one, under a check."""
    are_open: bool = False
    """Whether there are any."""


def checked(b: Builder, ranks: Ranks, op: Operation, x: Value, dim: Value = None) -> Value:
    """The tensor to squeeze: `x`, or a view of it in which those sizes are 1."""
    facts, given = tensor_facts(x), flattened(dim)
    shape = (facts and facts.shape) or ()
    dims = given if isinstance(given, list) else [given]
    axes = [
        axis
        for axis, size in enumerate(shape)
        if not isinstance(size, int) and sizes.at_most(size, 1)
        if given is None or axis in dims or axis - len(shape) in dims
    ]
    ranks.are_open |= bool(axes)
    for axis in axes if ranks.are_assumed else ():
        b.require(b.emit("aten.ne.int", b.emit("aten.size.int", x, axis), 0), True, Raised(op, _EMPTY))
        x = b.emit("aten.narrow", x, axis, 0, 1)
    return x


@handles("aten.squeeze.*", "aten.squeeze_copy.*")
def squeeze(b: Builder, ranks: Ranks, op: Operation, x: Value, *dim: Value) -> Value:
    view = checked(b, ranks, op, x, *dim)
    return NotImplemented if view is x else b.emit(op.name, view, *dim)
