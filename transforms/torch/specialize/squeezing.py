"""`squeeze` of a size that is 0 or 1, as that of `x[:, -1:]`. The result's rank depends on which it is.

If later ops need that rank, the model is interpreted again, with a check that the size is 1.
"""

from typing import Any

from xdsl.ir import Operation

from ....ir import sizes
from .checks import require
from .machine import Machine, handles
from .residual import flattened
from .values import Raised, tensor_facts

_EMPTY = "squeeze would keep an empty axis, and the ops after it were converted for the rank without it"


def checked(m: Machine, op: Operation, x: Any, dim: Any = None) -> Any:
    """The tensor to squeeze: `x`, or a view of it in which those sizes are 1."""
    facts, given = tensor_facts(x), flattened(dim)
    shape = (facts and facts.shape) or ()
    dims: list[Any] = given if given.__class__ is list else [given]
    axes = [
        axis
        for axis, size in enumerate(shape)
        if not isinstance(size, int) and sizes.at_most(size, 1)
        if given is None or axis in dims or axis - len(shape) in dims
    ]
    m.ranks.are_open |= bool(axes)
    for axis in axes if m.ranks.are_assumed else ():
        require(m, m.emit("aten.ne.int", m.emit("aten.size.int", x, axis), 0), True, Raised(op, _EMPTY))
        x = m.emit("aten.narrow", x, axis, 0, 1)
    return x


@handles("aten.squeeze.*", "aten.squeeze_copy.*")
def squeeze(m: Machine, op: Operation, x: Any, *dim: Any) -> Any:
    view = checked(m, op, x, *dim)
    return NotImplemented if view is x else m.emit(op.name, view, *dim)
