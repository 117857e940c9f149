"""A write as the op's pure form, whose results go back through the views to the root."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....analysis.memory_layout import holds_tensors
from ....analysis.memory_layout.regions import Order
from ....analysis.memory_layout.strides import Overlap
from ....analysis.memory_layout.views import Step
from ....analysis.places import Chosen, Place, Root, View
from ....analysis.sharing import is_out_form, read_arguments, resized_results
from ....dialects.aten import AtenOp, overlaps
from ....dialects.aten.layouts import Rule
from ....dialects.aten.schema import Schema
from ....dialects.onnx.matching import inherit_types
from ....dialects.prim.operands import constant_argument
from ....ir import types
from ....ir.scopes import blocker_at
from ....ir.types import shape_of
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from . import checks, deferred
from .indices import picked_by
from .overlap import Meeting, judge, may_meet, paths_to
from .resizing import fails_at_first
from .versions import Versions
from .views import positions, write_back

_OVERLAPPING_TARGET = (
    "writes to a tensor whose elements may share memory, as after expand or unfold, so that the result "
    "depends on the order in which PyTorch visits them; write to a clone()"
)
_OVERLAPPING_SOURCE = (
    "reads memory that it may have overwritten by then, so that the result depends on the order in which "
    "PyTorch visits the elements; read from a clone(), or use the operator that returns a new tensor"
)
_RESIZED_VIEW = "resizes an out= tensor whose memory is read later by another name; give it the right shape"
_RESIZED_STATE = "resizes an out= tensor that has another name; use the operator that returns a new tensor"


class _Update(NamedTuple):
    """New values for a place, or for the part of it that `steps` and then `mask` select."""

    values: SSAValue
    tolerated: Overlap
    """How far the elements of the place may overlap. It is NONE unless all of them are written."""
    steps: tuple[Step, ...] = ()
    mask: SSAValue | None = None
    is_recorded: bool = True
    """False from the first `detach` on, whose operand gets the new elements and keeps its history."""


class Write:
    """It judges the op when it is made, while the program is still as it was written."""

    def __init__(self, versions: Versions, op: AtenOp, pure: Schema) -> None:
        self.versions, self.op, self.pure = versions, op, pure
        self.b, self.aliases = versions.b, versions.aliases
        self.is_out = is_out_form(op.schema)
        self.targets = [self.aliases.places[op.operands[i]] for i in op.schema.written]
        self.verdicts = [
            [self._judge(index, position) for position in range(len(self.read))]
            for index in range(len(self.targets))
        ]

    @property
    def read(self) -> list[SSAValue]:
        return [self.op.operands[i] for i in read_arguments(self.op.schema) if i < len(self.op.operands)]

    def apply(self, operands: Sequence[SSAValue]) -> None:
        """`operands` are the current values of those that the op reads."""
        op, versions = self.op, self.versions
        for index, value in enumerate(self.b.several(self.pure.op_name, *operands)):
            place = self.targets[index]
            target = op.operands[op.schema.written[index]]
            value = self.b.cast(value, dtype) if (dtype := types.dtype_of(target)) else value
            if len(op.results) == 1 and op.result.type != target.type and not self.is_out:
                inherit_types([value], op)  # The result was declared with more than is known of the target.
            is_safe = all(self._reads_in_time(*each) for each in enumerate(self.verdicts[index]))
            if index in resized_results(op):
                versions.spoil(place, blocker_at(op, _RESIZED_VIEW))
                place = self._renew(op.results[index], value)
            else:
                if self.is_out and not self._cannot_resize(place):
                    old = versions.read(place)
                    if isinstance(op.parent_op(), FuncOp) and fails_at_first(old, shape_of(value)):
                        raise CompileError(blocker_at(op, _RESIZED_STATE))
                    value = checks.check_shape(self.b, old, value)
                self._store(place, self._update(place, value, operands))
            if not is_safe:
                versions.spoil(place, blocker_at(op, _OVERLAPPING_SOURCE))

    def _cannot_resize(self, target: Place) -> bool:
        return overlaps.is_elementwise(self.pure) and target in map(self.aliases.places.get, self.read)

    def _renew(self, resized: SSAValue, value: SSAValue) -> Place:
        """Let `value` stand for the result of the op, which is about to go."""
        root = self.aliases.places[value] = self.aliases.places[resized]
        assert isinstance(root, Root)
        resized.replace_all_uses_with(value)
        root.value = value
        self.versions.define([value])
        return root

    def _judge(self, index: int, position: int) -> list[Meeting] | None:
        value, name = self.read[position], self.pure.arguments[position].name
        if value not in self.aliases.places or (position == 0 and not self.is_out):
            return []
        target, source = self.targets[index], self.aliases.places[value]
        if index in resized_results(self.op):
            return None if may_meet(self.aliases, target, source) else []
        assigns = (
            self.pure.base_name in (*overlaps.FILLS, *overlaps.PARTIAL_FILLS) and not self._accumulates()
        )
        if assigns and name in ("value", "values") and shape_of(value) == ():
            return []  # If it is among the elements written, it is assigned to itself.
        picked = list(picked_by(self.op, self.aliases))
        return judge(self.aliases, target, source, self._order(position), picked)

    def _order(self, position: int) -> Order:
        if overlaps.is_elementwise(self.pure):
            return Order.COPYING if self.pure.base_name == "aten.copy" else Order.IN_STEP
        in_place = position == 0 and self.pure.base_name in overlaps.MAY_OVERWRITE_FIRST_OPERAND
        return Order.IN_PLACE if in_place else Order.ANY

    def _accumulates(self) -> bool:
        return constant_argument(self.op, "accumulate") not in (None, False)

    def _reads_in_time(self, position: int, doubtful: list[Meeting] | None) -> bool:
        """Whether that is certain, or else can be checked at run time."""
        for written, read in doubtful or ():
            base, ascends = self.versions.read(written.root), bool(written.root.layout.contiguous)
            with checks.only_if(self.b, [*dict.fromkeys((*written.choices, *read.choices))]):
                checks.check_reads(self.b, base, written.steps, read.steps, self._order(position), ascends)
        return doubtful is not None

    def _update(self, place: Place, value: SSAValue, operands: Sequence[SSAValue]) -> _Update:
        others = any(map(holds_tensors, self.read if self.is_out else self.read[1:]))
        tolerated = Overlap.NONE
        if self.pure.base_name in overlaps.FILLS or (
            self.pure.base_name in overlaps.IDEMPOTENT and not others
        ):
            tolerated = Overlap.ANY
        elif overlaps.raises_on_repeats(self.pure) and not place.layout.repeats:  # Else it is certain to.
            tolerated = Overlap.REPEATS
        name = overlaps.PARTIAL_FILLS.get(self.pure.base_name)
        if name is None or not place.layout.overlap or self.is_out or self._accumulates():
            return _Update(value, tolerated)
        position = self.pure.positions[name]
        if holds_tensors(operands[position]) and shape_of(operands[position]) != ():
            return _Update(value, tolerated)
        # The elements that it leaves must not be written back over the others, so find out which those are.
        marking = [self.b.call("aten.zeros_like", operands[0], DType.BOOL), *operands[1:]]
        marking[position] = self.b.call("aten.tensor.bool", True)
        mask = self.b.call(self.pure.op_name, *marking)
        return _Update(self.b.call("aten.masked_select", value, mask), Overlap.NONE, mask=mask)

    def _checks_for_overlap(self, place: Chosen, tolerated: Overlap) -> bool:
        """What is a copy at most sizes may be an overlapping view at the others. Check that it is not."""
        paths = paths_to(place.sides[0])
        if not place.is_rare or place.layout.overlap <= tolerated:
            return False
        if any(path.root.layout.overlap or not types.is_tensor(path.root.value.type) for path in paths):
            return False
        for path in paths:
            base = self.versions.read(path.root)
            with checks.only_if(self.b, [(place.condition, True), *path.choices]):
                checks.check_distinct(self.b, base, path.steps)
        return True

    def _store(self, place: Place, update: _Update, depth: int = 0) -> None:
        """Scatter into the first place on the way to the root whose elements do not overlap."""
        b, versions = self.b, self.versions
        values, _, steps, mask, is_recorded = update
        is_whole = not steps and mask is None
        if not is_whole and not place.layout.overlap:
            base = versions.read(place)
            if mask is None and len(steps) == 1:
                values = write_back(b, steps[0], base, values)
            else:
                where = positions(b, base, steps)
                where = where if mask is None else b.call("aten.masked_select", where, mask)
                values = b.call("aten.put", base, where, values, type=base.type)
            update, is_whole = _Update(values, Overlap.NONE, is_recorded=is_recorded), True
        if is_whole and isinstance(place, Chosen) and self._checks_for_overlap(place, update.tolerated):
            update = update._replace(tolerated=Overlap.ANY)
        if not place.layout.overlap:  # Then neither do those of a tensor that it shows in full.
            update = update._replace(tolerated=Overlap.ANY)
        is_list = not types.is_tensor(place.value.type)
        at_end = isinstance(place, Root) or (isinstance(place, View) and place.step.rule is Rule.ELEMENT)
        if (place.layout.overlap > update.tolerated and not is_list) if is_whole else at_end:
            versions.spoil(place, blocker_at(self.op, _OVERLAPPING_TARGET))
            return
        if is_recorded and (history := versions.histories.get(place)):
            if not is_whole:
                versions.spoil(place, blocker_at(self.op, _OVERLAPPING_TARGET))
            versions.current[history], update = values, update._replace(is_recorded=False)
        if isinstance(place, Root):
            versions.assign(place, values, self.op)
            return
        if isinstance(place, Chosen):
            versions.choose(place, lambda side: self._store(side, update) or [], [])
        elif depth >= deferred.STEPS_AT_ONCE and not versions.histories and versions.deferred.can_take(place):
            (root,) = place.roots
            versions.assign(root, versions.deferred.add(place, values, versions.elements(root)), self.op)
        elif is_whole and place.step.rule not in (Rule.PART, Rule.SPREAD):
            values_of_base = write_back(b, place.step, versions.read(place.base), values)
            self._store(place.base, update._replace(values=values_of_base), depth + 1)
        else:
            update = update._replace(values=values, tolerated=Overlap.NONE, steps=(place.step, *update.steps))
            self._store(place.base, update, depth + 1)
        if is_whole and is_recorded:
            versions.remember(place, values)
