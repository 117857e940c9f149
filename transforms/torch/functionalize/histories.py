"""Tensors that share their memory but not their history, as after `detach`.

A write changes the elements of them all, and the history of only one. So each gets a further root, whose
value is what the last recorded write has left: that is where its gradient goes.
"""

from collections.abc import Iterable, Iterator

from xdsl.ir import Operation, SSAValue

from ....analysis.aliases import Aliases
from ....analysis.places import Chosen, Place, Root, View
from ....dialects import prim
from ....dialects.aten.histories import DETACHING
from ....ir import gradients
from ....ir.scopes import blocker_at
from ....support.diagnostics import CompileError
from .versions import Versions

_WRITTEN_VIEW = (
    "takes a gradient for a view or a branch's result whose memory was written in place; "
    "take it for a clone(), or use the operator that returns a new tensor"
)


def _is_detached(place: Place) -> bool:
    return isinstance(place, View) and place.step.op.name in DETACHING


def owners_of(place: Place) -> Iterator[Place]:
    """The tensors whose history a write to the place changes."""
    while isinstance(place, View) and not _is_detached(place):
        place = place.base
    if isinstance(place, Chosen):
        yield from (owner for side in place.sides for owner in owners_of(side))
    else:
        yield place


def histories_for(aliases: Aliases, targets: Iterable[SSAValue]) -> dict[Place, Root]:
    written = [aliases.places[x] for x in targets if x in aliases.places]
    roots = {root for place in written for root in place.roots}
    detached = [x for x in aliases.places.values() if _is_detached(x) and not roots.isdisjoint(x.roots)]
    if not detached:
        return {}
    unrecorded = [root for place in written for x in owners_of(place) if _is_detached(x) for root in x.roots]
    return {place: Root(place.value, place.layout) for place in (*detached, *unrecorded)}


def lists_inputs(op: Operation) -> bool:
    """Whether it is the list of the tensors that an `aten.grad` gives gradients for."""
    uses = op.result.uses if isinstance(op, prim.ListOp) else ()
    return any(use.operation.name == gradients.CALL and use.index == 1 for use in uses)


def input_of(versions: Versions, op: Operation, tensor: SSAValue) -> SSAValue:
    """The value that all reads of the tensor since its last recorded write lead to."""
    place = versions.aliases.places[tensor]
    if [*owners_of(place)] != [place] and any(root in versions.current for root in place.roots):
        raise CompileError(blocker_at(op, _WRITTEN_VIEW))
    if reason := next(filter(None, map(versions.spoiled.get, place.roots)), None):
        raise CompileError(reason)
    return versions.read(versions.histories.get(place, place))
