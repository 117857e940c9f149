"""Writes far down a chain of views, which are carried back to the root only if something reads it.

A loop such as `z = z[1:].relu_()` makes the chain longer with each write, so carrying every write all
the way back would take quadratic time.
"""

from typing import NamedTuple

from xdsl.ir import SSAValue

from ....analysis.places import Place, Root, View
from ....dialects import prim
from ....dialects.aten.layouts import Rule
from ....ir import types
from ....ir.rewriting import erase
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from .views import replay, write_back

STEPS_AT_ONCE = 4
"""A write goes back through this many views right away, since the nearest ones tend to be read."""


class _Write(NamedTuple):
    """`earlier` went to the same view or one above it, and nothing else has changed the root since."""

    view: View
    values: SSAValue
    earlier: "_Write | None"
    root_before: SSAValue
    """Before the first of these writes."""


class DeferredWrites:
    def __init__(self, b: AtenBuilder) -> None:
        self._b = b
        self._writes: dict[SSAValue, _Write] = {}
        self._is_plain: dict[Place, bool] = {}

    def can_take(self, place: Place) -> bool:
        """Whether there is one way to the root, on which no elements overlap."""
        below: list[Place] = []
        while place not in self._is_plain:
            if place.layout.overlap or not types.is_tensor(place.value.type):
                self._is_plain[place] = False
            elif isinstance(place, View) and place.step.rule is not Rule.ELEMENT:
                below.append(place)
                place = place.base
            else:
                self._is_plain[place] = isinstance(place, Root)
        self._is_plain.update(dict.fromkeys(below, self._is_plain[place]))
        return self._is_plain[place]

    def add(self, view: View, values: SSAValue, root_before: SSAValue) -> SSAValue:
        """A stand-in for the root after the write."""
        earlier = self._writes.get(root_before)
        if earlier and _is_within(view, earlier.view):
            write = _Write(view, values, earlier, earlier.root_before)
        else:
            write = _Write(view, values, None, root_before)
        stand_in = self._b.add(prim.UninitializedOp.make([], [view.roots[0].value.type])).result
        self._writes[stand_in] = write
        return stand_in

    def settle(self) -> None:
        """Replace the stand-ins. The last comes first, since it may read an earlier one."""
        for stand_in, write in reversed(self._writes.items()):
            op = stand_in.owner
            assert isinstance(op, prim.UninitializedOp)
            if stand_in.first_use:
                stand_in.replace_all_uses_with(self._root_after(write))
                self._b.insert_before(op)
            erase(op)

    def _root_after(self, last: _Write) -> SSAValue:
        written: dict[View, SSAValue] = {}
        write = last
        while write:
            written.setdefault(write.view, write.values)
            write = write.earlier
        views, place = list[View](), last.view
        while isinstance(place, View):
            views.append(place)
            place = place.base
        bases = [last.root_before]
        for view in reversed(views[1:]):
            bases.append(written.get(view) or replay(self._b, view.step, bases[-1]))
        values = last.values
        for view, base in zip(views, reversed(bases)):
            values = write_back(self._b, view.step, base, values)
        return values


def _is_within(place: Place, outer: View) -> bool:
    while isinstance(place, View) and place is not outer:
        place = place.base
    return place is outer
