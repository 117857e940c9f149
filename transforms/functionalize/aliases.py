"""Which tensors share memory: for certain, under a condition, or perhaps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from xdsl.ir import Block, Operation, SSAValue

from ...dialects import prim, types
from ...dialects.aten import AtenOp
from ...dialects.base import yielded
from ...dialects.tensors import tensor_data
from ..aliasing import UNMARKED_VIEWS, shared_operands
from ..aten_arguments import UNKNOWN, constant_argument
from . import strides
from .strides import CONTIGUOUS, UNKNOWN_LAYOUT, Layout
from .views import KINDS, Kind, Step, shape_of

_DEEPEST_CHOICE = 4


@dataclass(eq=False)
class Root:
    """A tensor or list that is followed as memory of its own, though it may be one of its `sources`.

    `earlier` are the sources of a loop's argument that come from the trip before.
    """

    value: SSAValue
    sources: "list[Root]" = field(default_factory=list["Root"])
    earlier: "list[Root]" = field(default_factory=list["Root"])

    @property
    def roots(self) -> "tuple[Root, ...]":
        return (self,)


@dataclass(eq=False)
class View:
    base: "Place"
    step: Step

    def __post_init__(self) -> None:
        self.roots: tuple[Root, ...] = self.base.roots
        unmarked = self.step.op.schema.base_name in UNMARKED_VIEWS and self.step.kind is not Kind.ELEMENT
        self.apparent_base: Place = self if unmarked else apparent_base(self.base)


@dataclass(eq=False)
class Chosen:
    """The result of a branch, which is one place or the other."""

    condition: SSAValue
    sides: "tuple[Place, Place]"
    value: SSAValue

    def __post_init__(self) -> None:
        self.roots: tuple[Root, ...] = tuple(
            dict.fromkeys(root for side in self.sides for root in side.roots)
        )


Place: TypeAlias = Root | View | Chosen


def apparent_base(place: Place) -> Place:
    """What TorchScript takes for the base. It does not know that eval-mode dropout, say, is a view."""
    return place.apparent_base if isinstance(place, View) else place


def is_inside(value: SSAValue, op: Operation) -> bool:
    return op.is_ancestor(value.owner) and value.owner is not op


def _holds_tensors(value: SSAValue) -> bool:
    type = value.type.element if isinstance(value.type, types.ListType) else value.type
    return types.is_tensor(type) or isinstance(type, types.OptionalType)


class Aliases:
    def __init__(self, body: Block) -> None:
        self.places: dict[SSAValue, Place] = {}
        self._layouts: dict[SSAValue, Layout] = {}
        self._uncertain: list[Root] = []
        self._apart: dict[Root, list[Root]] = {}
        for arg in filter(_holds_tensors, body.args):
            self._add_root(arg, [], CONTIGUOUS)
        self._visit(body)

    def _add_root(self, value: SSAValue, sources: list[SSAValue], layout: Layout = UNKNOWN_LAYOUT) -> Root:
        root = Root(value, self._roots_of(sources))
        self.places[value], self._layouts[value] = root, layout
        if sources:
            self._uncertain.append(root)
        return root

    def _roots_of(self, values: list[SSAValue]) -> list[Root]:
        return [root for value in values if value in self.places for root in self.places[value].roots]

    def _visit(self, block: Block) -> None:
        for op in block.ops:
            if isinstance(op, prim.IfOp):
                self._visit_if(op)
            elif isinstance(op, prim.LoopOp):
                self._visit_loop(op)
            elif isinstance(op, AtenOp) and op.schema.written:
                for result, position in zip(op.results, op.schema.written):
                    result.replace_all_uses_with(op.operands[position])
            else:
                for result in filter(_holds_tensors, op.results):
                    self._visit_result(op, result)

    def _visit_result(self, op: Operation, result: SSAValue) -> None:
        source = op.operands[0].owner if isinstance(op, prim.UnpackOp) else op
        if not isinstance(source, AtenOp):
            data = tensor_data(op.value) if isinstance(op, prim.ConstantOp) else None
            plain = data is not None and getattr(data, "is_contiguous", True)
            shares = isinstance(op, (prim.ListOp, prim.UnpackOp))
            layouts = [self._layouts.get(x, CONTIGUOUS) for x in op.operands]
            ordered = isinstance(op, prim.ListOp) and all(layout.ordered for layout in layouts)
            self._add_root(
                result,
                list(op.operands) if shares else [],
                CONTIGUOUS if plain or ordered else UNKNOWN_LAYOUT,
            )
            return
        shared = [source.operands[i] for i in shared_operands(source.schema) if i < len(source.operands)]
        step = Step(source, result, op if isinstance(op, prim.UnpackOp) else None)
        shares = self._shares(step) if shared else False
        if shares:
            self.places[result] = View(self.places[shared[0]], step)
            self._layouts[result] = strides.of_view(step, self._layouts[shared[0]])
        elif shares is None:
            self._add_root(result, shared, CONTIGUOUS if _makes_contiguous(source) else UNKNOWN_LAYOUT)
        else:
            operands = [self._layouts[x] for x in source.operands if x in self._layouts]
            self._add_root(result, [], strides.of_new_tensor(source, shape_of(result), operands))

    def _shares(self, step: Step) -> bool | None:
        """Whether the result is certainly the view that `step` describes, certainly a copy, or None."""
        op, name = step.op, step.op.schema.base_name
        old, new = types.tensor_info(op.operands[0].type), types.tensor_info(step.result.type)
        if op.name == "aten.__getitem__.t":
            return self._holds_distinct_tensors(op.operands[0]) or None
        if name not in KINDS or old is None or new is None:
            return None
        if old.dtype is not new.dtype:
            return False if step.kind is Kind.SAME else None
        layout = self._layouts[op.operands[0]]
        if name in ("aten.reshape", "aten.reshape_as", "aten.flatten"):
            return strides.reshapes_in_place(step, layout)
        if _makes_contiguous(op):
            return layout.contiguous
        if step.kind is not Kind.SAME:
            return None if old.dtype.is_complex and step.kind is Kind.PERMUTE else True
        copy, train, rate, wanted = (
            constant_argument(op, each) for each in ("copy", "train", "p", "memory_format")
        )
        if UNKNOWN in (copy, train) or wanted not in (None, 1):
            return None
        return not copy and not (train and rate != 0)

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
        given = self._roots_of([value for values in yields for value in values])
        for result, *values in zip(op.results, *yields):
            if not _holds_tensors(result):
                continue
            values = [
                value
                for value in values
                if value in self.places and not isinstance(value.owner, prim.UninitializedOp)
            ]
            sides = [self.places[value] for value in values]
            layout = (
                CONTIGUOUS if all(self._layouts[value].contiguous for value in values) else UNKNOWN_LAYOUT
            )
            outer = [_is_visible(side, op) for side in sides]
            own = [
                all(is_inside(r.value, op) and not r.sources and given.count(r) == 1 for r in side.roots)
                for side in sides
            ]
            if all(own) or not types.is_tensor(result.type) or not all(a or b for a, b in zip(outer, own)):
                self._add_root(result, [] if all(own) else values, layout)
                continue
            if len(sides) == 1 or sides[0] is sides[1]:
                self.places[result], self._layouts[result] = sides[0], layout
                continue
            root = self._add_root(result, [], layout)
            first, second = (side if visible else root for side, visible in zip(sides, outer))
            self.places[result] = Chosen(op.operands[0], (first, second), result)

    def _visit_loop(self, op: prim.LoopOp) -> None:
        (body,) = op.blocks
        carried = [i for i, result in enumerate(op.results) if _holds_tensors(result)]
        arguments = [self._add_root(body.args[i + 1], [op.operands[i + 2]]) for i in carried]
        self._visit(body)
        for i, argument in zip(carried, arguments):
            last = yielded(body)[i + 1]
            argument.earlier = self._roots_of([last])
            self._add_root(op.results[i], [op.operands[i + 2], last])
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


def _makes_contiguous(op: AtenOp) -> bool:
    return op.schema.base_name in ("aten.contiguous", "aten.ravel") and constant_argument(
        op, "memory_format"
    ) in (None, 0)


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


def _is_visible(place: Place, op: Operation, depth: int = 0) -> bool:
    """Whether all that is needed to read and write `place` is there after `op`."""
    while isinstance(place, View):
        if any(is_inside(operand, op) for operand in place.step.op.operands[1:]):
            return False
        place = place.base
    if isinstance(place, Root):
        return not is_inside(place.value, op)
    shallow = depth < _DEEPEST_CHOICE and not is_inside(place.condition, op)
    return shallow and all(_is_visible(side, op, depth + 1) for side in place.sides)
