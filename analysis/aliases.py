"""Which tensors share memory: for certain, under a condition, or perhaps."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce

from xdsl.ir import Block, Operation, SSAValue

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..dialects.aten.histories import DETACHING
from ..dialects.aten.layouts import Rule
from ..ir import types
from ..ir.op import yielded
from .memory_layout import Layouts, holds_tensors, step_to
from .memory_layout.result_layouts import copies_at_large_sizes
from .memory_layout.strides import NEW, Layout
from .places import Chosen, Place, Root, View, is_inside
from .sharing import resized_results
from .typed import Inference

_DEEPEST_CHOICE = 4


class Aliases:
    def __init__(
        self,
        body: Block,
        inference: Inference,
        conditions: Mapping[SSAValue, SSAValue] = {},
        has_gradients: bool = False,
    ) -> None:
        """`conditions` say when results that may be copies are views."""
        self._conditions = conditions
        self._unrepeatable = DETACHING if has_gradients else frozenset[str]()
        """Views that cannot be taken again outside their branch, since they have a history of their own."""
        self.views_or_copies: list[View] = []
        """The views that such results may be, where there is no condition."""
        self.places: dict[SSAValue, Place] = {}
        self.layouts = Layouts(body, inference)
        self._uncertain: list[Root] = []
        self._targets: list[SSAValue] = []
        self._apart: dict[Root, list[Root]] = {}
        for arg in filter(holds_tensors, body.args):
            self._add_root(arg, [])
        self._visit(body)

    def _add_root(self, value: SSAValue, candidates: list[Place], exact: bool = True) -> Root:
        root = self.places[value] = Root(value, self.layouts.of(value), candidates, exact)
        if candidates:
            self._uncertain.append(root)
        return root

    def _places_of(self, values: Sequence[SSAValue]) -> list[Place]:
        return [self.places[value] for value in values if value in self.places]

    def _roots_of(self, values: list[SSAValue]) -> list[Root]:
        return [root for place in self._places_of(values) for root in place.roots]

    def _visit(self, block: Block) -> None:
        for op in block.ops:
            if isinstance(op, prim.IfOp):
                self._visit_if(op)
            elif isinstance(op, prim.LoopOp):
                self._visit_loop(op)
            elif isinstance(op, AtenOp) and op.schema.written:
                self._targets += [op.operands[position] for position in op.schema.written]
                for result, position in zip(op.results, op.schema.written):
                    if result.index in resized_results(op):
                        self._add_root(result, [])
                    elif result.first_use and op.operands[position] in self.places:
                        self.places[result] = self.places[op.operands[position]]
            else:
                for result in filter(holds_tensors, op.results):
                    self._visit_result(op, result)

    def _visit_result(self, op: Operation, result: SSAValue) -> None:
        if (step := step_to(result)) is None:
            shares = isinstance(op, (prim.ListOp, prim.UnpackOp))
            self._add_root(result, self._places_of(list(op.operands)) if shares else [])
            return
        operands, is_view = step.op.operands, self.layouts.is_view(result)
        shared = self._places_of(step.sources)
        if is_view or (step.rule is Rule.ELEMENT and shared and self._holds_distinct_tensors(operands[0])):
            self.places[result] = View(shared[0], step, self.layouts.of(result))
        elif is_view is False or not shared:
            self._add_root(result, [])
        elif step.rule in (Rule.SAME, Rule.RESHAPE) and step.op.name != "aten.view.dtype":
            view = View(shared[0], step, self.layouts.of(result))
            if condition := self._conditions.get(result):
                copy = self._add_root(result, [])
                copy.layout = NEW
                is_rare = copies_at_large_sizes(step, shared[0].layout, self.layouts.integers)
                self.places[result] = Chosen(condition, (view, copy), result, view.layout, is_rare)
            else:
                self._add_root(result, [view])
                self.views_or_copies.append(view)
        else:
            self._add_root(result, shared, exact=not step.op.schema.results[0].type.mentions("Tensor"))

    def _holds_distinct_tensors(self, items: SSAValue) -> bool:
        """Whether a list was built only by adding new tensors, once each, so that no two elements overlap."""
        if not isinstance(place := self.places[items], Root):
            return False
        elements: list[Root] = []
        for value in {root.value for root, _ in _origins(place) if not types.is_tensor(root.value.type)}:
            op = value.owner
            if isinstance(op, prim.ListOp):
                user = value.get_user_of_unique_use()
                roots = self._roots_of(list(op.operands))
                if (
                    user is None
                    or user.parent is not op.parent
                    or not all(_is_new_in(r, op.parent) for r in roots)
                ):
                    return False
                elements += roots
            elif isinstance(op, Block):  # A list that an unfinished loop carries may yet get anything.
                if not self.places[value].roots[0].earlier:
                    return False
            elif not isinstance(op, (prim.IfOp, prim.LoopOp)) and not (
                op.name == "aten.add.t" and isinstance(op.operands[1].owner, prim.ListOp)
            ):
                return False
        return len(set(elements)) == len(elements)

    def _visit_if(self, op: prim.IfOp) -> None:
        for block in op.blocks:
            self._visit(block)
        yields = [list(yielded(block)) for block in op.blocks]
        given = Counter(root for values in yields for value in values for root in self.memory_of(value))
        for result, *values in zip(op.results, *yields):
            if not holds_tensors(result):
                continue
            values = [
                value
                for value in values
                if value in self.places and not isinstance(value.owner, prim.UninitializedOp)
            ]
            sides = [self.places[value] for value in values]
            outer = [_is_visible(side, op, self._unrepeatable) for side in sides]
            own = [all(is_inside(r.value, op) and given[r] == 1 for r in self.memory_of(x)) for x in values]
            if not types.is_tensor(result.type):  # A list may hold one tensor twice.
                own = [is_own and not side.roots[0].sources for is_own, side in zip(own, sides)]
            if all(own) or not types.is_tensor(result.type) or not all(a or b for a, b in zip(outer, own)):
                self._add_root(result, [] if all(own) else sides)
                continue
            if len(sides) == 1 or sides[0] is sides[1]:
                self.places[result] = sides[0]
                continue
            root = self._add_root(result, [])
            if made := [side.layout for side, visible in zip(sides, outer) if not visible]:
                root.layout = reduce(Layout.join, made)
            first, second = (side if visible else root for side, visible in zip(sides, outer))
            self.places[result] = Chosen(op.operands[0], (first, second), result, self.layouts.of(result))

    def _visit_loop(self, op: prim.LoopOp) -> None:
        (body,) = op.blocks
        carried = [i for i, result in enumerate(op.results) if holds_tensors(result)]
        arguments = [self._add_root(body.args[i + 1], self._places_of([op.operands[i + 2]])) for i in carried]
        self._visit(body)
        for i, argument in zip(carried, arguments):
            last = yielded(body)[i + 1]
            argument.last_trip = self.places.get(last)
            self._add_root(op.results[i], self._places_of([op.operands[i + 2], last]))
        first = [root for argument in arguments for root in argument.sources]
        later = [root for argument in arguments for root in argument.earlier]
        certain = not any(r.sources for r in first) and all(
            r in arguments or _is_new_in(r, body) for r in later
        )
        if certain and len(set(first)) == len(first) and len(set(later)) == len(later):
            # However the trips swap them around, the carried tensors stay apart.
            for group in (arguments, self._roots_of([op.results[i] for i in carried])):
                self._apart.update(dict.fromkeys(group, group))

    @cached_property
    def _by_origin(self) -> dict[object, list[Root]]:
        found: dict[object, list[Root]] = {}
        for root in self._uncertain:
            for origin in _origins(root):
                found.setdefault(origin, []).append(root)
        return found

    def memory_of(self, value: SSAValue) -> set[Root]:
        """Every root that `value` may lie in."""
        return {origin for root in self._roots_of([value]) for origin, _ in _origins(root)}

    def may_be_written(self, value: SSAValue) -> bool:
        return not self.memory_of(value).isdisjoint(self._written_memory)

    @cached_property
    def _written_memory(self) -> set[Root]:
        return {root for target in self._targets for root in self.memory_of(target)}

    def suspects(self, root: Root) -> Iterator[Root]:
        """The other roots that a write to `root` may change."""
        apart = self._apart.get(root, [root])
        for origin in _origins(root):
            owner, loop = origin
            sharing = [*self._by_origin.get(origin, ()), *([] if loop else [owner])]
            yield from (other for other in sharing if other not in apart)


def _is_new_in(root: Root, block: Block | None) -> bool:
    """Whether each run of the block makes this memory anew."""
    op = root.value.owner
    return not root.sources and isinstance(op, AtenOp) and op.parent is block


def _origins(root: Root) -> set[tuple[Root, Operation | None]]:
    """Every root that `root` may be, each with the loop in an earlier trip of which it was made, if any."""
    found: set[tuple[Root, Operation | None]] = set()
    pending: list[tuple[Root, Operation | None]] = [(root, None)]
    while pending:
        current, loop = pending.pop()
        origin = current, loop if loop is not None and is_inside(current.value, loop) else None
        if origin not in found:
            found.add(origin)
            pending += [(source, origin[1]) for source in current.sources]
            pending += [(source, origin[1] or current.value.owner.parent_op()) for source in current.earlier]
    return found


def _is_visible(place: Place, op: Operation, unrepeatable: frozenset[str], depth: int = 0) -> bool:
    """Whether all that is needed to read and write `place` is there after `op`."""
    while isinstance(place, View):
        if any(is_inside(operand, op) for operand in place.step.op.operands[1:]):
            return False
        if place.step.op.name in unrepeatable and is_inside(place.value, op):
            return False
        place = place.base
    if isinstance(place, Root):
        return not is_inside(place.value, op)
    shallow = depth < _DEEPEST_CHOICE and not is_inside(place.condition, op)
    return shallow and all(_is_visible(side, op, unrepeatable, depth + 1) for side in place.sides)
