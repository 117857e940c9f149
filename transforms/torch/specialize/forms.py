"""Merging values where control flow joins.

A form is a value with holes: what all the merged values have in common. The holes become the results
of a `prim.if`, or the values that a `prim.loop` carries.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, TypeAlias, cast

from xdsl.ir import Attribute, Block, SSAValue

from ....analysis.typed import Role, Typed
from ....dialects import prim
from ....dialects.onnx.builder import Facts
from ....ir import types
from ....ir.scopes import blocker_at
from .columns import UNLIKE, transposed
from .compounds import Compound, assemble, split
from .machine import Machine
from .unfollowed import Kind, Mark, footprint
from .values import (
    CELL,
    CONSTANT,
    NUMBERS,
    UNSET,
    Box,
    Choice,
    Layout,
    Memory,
    Object,
    Opaque,
    Runtime,
    Slot,
    Switch,
)

_MOST_OPTIONS = 6
_NUMBERS = {bool: types.BOOL, int: types.INT, float: types.FLOAT}


@dataclass(frozen=True)
class Same:
    """The same value on every path: a constant, or something older than the region."""

    value: Any = field(compare=False)
    identity: Hashable


@dataclass(frozen=True)
class Hole:
    typed: Typed | None
    memories: frozenset[Memory]
    unknown: Attribute | None = None  # The type, where `typed` is None.

    @property
    def type(self) -> Attribute:
        return self.typed.type if self.typed else self.unknown or types.TENSOR


@dataclass(frozen=True)
class Group:
    """A `Compound` of forms. A container in it is new."""

    kind: Hashable
    labels: tuple[Any, ...]
    parts: "tuple[Form, ...]"


@dataclass(frozen=True)
class Options:
    forms: "tuple[Form, ...]"


Form: TypeAlias = Same | Hole | Group | Options | Opaque | None
"""None is the form of a value that is unset."""


def _is_columns(form: Form) -> bool:
    return isinstance(form, Group) and isinstance(form.kind, Layout)


class Merger:
    """Merges at the end of the region that began at the time `start`."""

    def __init__(self, machine: Machine, start: int) -> None:
        self.machine, self.start, self.op = machine, start, machine.op
        self.seen: set[int] = set()
        self.repeats = False
        self.written: Collection[Slot] = ()
        """The older slots that the region writes."""

    def forms_of(self, values: list[Any]) -> list[Form]:
        self.seen.clear()
        return [self._form_of(value) for value in values]

    def _form_of(self, value: Any) -> Form:
        self.machine.spend(1)
        if value is UNSET or isinstance(value, Opaque):
            return None if value is UNSET else value
        if isinstance(value, Choice):
            forms = tuple(map(self._form_of, value.options))
            # Two containers that were older than an inner region, and so told apart, may be new in this one.
            distinct = len(set(map(self._family, forms))) == len(forms)
            return Options(forms) if distinct else reduce(self.join, forms)
        if isinstance(value, (Runtime, Box, Object)) and value.born < self.start:
            return Same(value, id(value))
        if isinstance(value, Runtime):
            return self._hole(value)
        if (compound := split(value)) is None:
            return Same(value, (value.__class__, repr(value)))
        if isinstance(value, (Box, Object)):  # Each place that holds it will get a copy of its own.
            self.repeats |= id(value) in self.seen or value.read_only
            self.seen.add(id(value))
        kind, labels, parts = compound
        return Group(kind, labels, tuple(map(self._form_of, parts)))

    def _hole(self, value: Runtime) -> Hole:
        value.merged = True
        memories = frozenset(memory for memory in value.memories if memory.born < self.start)
        if value.typed is None:
            return Hole(None, memories, value.ssa and value.ssa.type)
        return Hole(value.typed if value.has_role(Role.NUMBER) else value.typed.without_contents, memories)

    def _as_hole(self, form: Form) -> Hole | None:
        if not isinstance(form, Same):
            return form if isinstance(form, Hole) else None
        if isinstance(form.value, Runtime):
            return self._hole(form.value)
        typed = Typed.of_type(_NUMBERS[form.value.__class__]) if form.value.__class__ in _NUMBERS else None
        return typed and Hole(typed, frozenset())

    def _family(self, form: Form) -> Hashable:
        """Forms of one family merge into one form. Others become the options of a choice."""
        if isinstance(form, Group):
            listed = form.kind == "items" or _is_columns(form)
            return "list" if listed else (form.kind, form.labels, len(form.parts))
        if (hole := self._as_hole(form)) is None:
            return form
        if hole.typed is None or hole.typed.role is Role.LIST:
            return "list" if isinstance(hole.type, types.ListType) else hole.type
        shape = hole.typed.facts.shape
        return hole.typed.role, hole.typed.facts.dtype, shape and len(shape)

    def join(self, a: Form, b: Form) -> Form:
        if a is None or b is None or a == b:
            return b if a is None else a
        if isinstance(a, Opaque) or isinstance(b, Opaque):
            return self._absorbed(a, b) if isinstance(a, Opaque) else self._absorbed(cast(Opaque, b), a)
        for hole, other in ((a, b), (b, a)):
            if (hole := self._as_hole(hole)) and hole.typed is None and self._as_hole(other):
                return hole
        if not isinstance(a, Options) and not isinstance(b, Options) and self._family(a) == self._family(b):
            return self._join_alike(a, b)
        if isinstance(a, Group) and a.kind == "entries":
            return self._opaque("which keys a dict has is known only at run time")
        options = {self._family(form): form for form in (a.forms if isinstance(a, Options) else (a,))}
        for form in b.forms if isinstance(b, Options) else (b,):
            options[self._family(form)] = self.join(options.get(self._family(form)), form)
        if any(isinstance(form, Hole) and form.typed is None for form in options.values()):
            return self._opaque("a value depends on an operator that cannot be lowered")
        if len(options) > _MOST_OPTIONS or any(isinstance(form, Opaque) for form in options.values()):
            return self._opaque("a value's dtype, rank or structure keeps changing at run time")
        return Options(tuple(options.values()))

    def _absorbed(self, opaque: Opaque, other: Form) -> Opaque:
        """A write to the merged value may be one to `other`."""
        if not opaque.attribute:
            return opaque
        is_new = isinstance(other, Group) and other.kind in ("list", "dict") and not self.repeats
        forms = other.parts if isinstance(other, Group) and is_new else (other,)
        marks = [mark for form in forms for mark in self._footprint(form)]
        self.machine.unfollowed.take(opaque, marks)
        return opaque if is_new or not marks else replace(opaque, is_whole=False)

    def _footprint(self, form: Form) -> Iterator[Mark]:
        if isinstance(form, (Same, Opaque)):
            yield from footprint(form.value if isinstance(form, Same) else form)
        elif isinstance(form, Hole):
            yield from [] if types.is_number(form.type) else [Mark(Kind.TENSOR)]
        elif form is not None:
            yield from [Mark(Kind.CONTAINER)] if self.repeats else []
            for part in form.parts if isinstance(form, Group) else form.forms:
                yield from self._footprint(part)

    def _join_alike(self, a: Form, b: Form) -> Form:
        if _is_columns(a) or _is_columns(b):
            return self._varying_columns([a, b])
        if isinstance(a, Group) and isinstance(b, Group) and len(a.parts) == len(b.parts):
            return Group(a.kind, a.labels, tuple(map(self.join, a.parts, b.parts)))
        if self._family(a) == "list":
            return self._varying_list([a, b])
        first, second = self._as_hole(a), self._as_hole(b)
        assert first and second and first.typed and second.typed
        return Hole(
            Typed(first.typed.role, first.typed.facts.join(second.typed.facts)),
            first.memories | second.memories,
        )

    def _varying_list(self, contents: list[Form]) -> Form:
        holes = [
            self._as_hole(part)
            for form in contents
            for part in (form.parts if isinstance(form, Group) else (form,))
        ]
        if None in holes:
            return self._varying_columns(contents)
        if any(hole and hole.typed is None for hole in holes):
            return Hole(None, frozenset(), types.ListType(types.TENSOR))
        elements = [x.typed.element if x.typed.role is Role.LIST else x.typed for x in holes if x and x.typed]
        if len({(x.role, x.facts.dtype) for x in elements}) != 1:
            return self._opaque(UNLIKE)
        facts = reduce(lambda x, y: x.join(y), (element.facts for element in elements))
        memories = frozenset(memory for hole in holes if hole for memory in hole.memories)
        return Hole(Typed(elements[0].role, facts).listed, memories)

    def _varying_columns(self, contents: list[Form]) -> Form:
        rows: list[tuple[Hashable, list[Form]]] = []
        for form in contents:
            if not isinstance(form, Group):
                return self._opaque(UNLIKE)
            if _is_columns(form):
                rows.append((form.kind, list(form.parts)))
            else:
                rows += [(self._layout(part, cells := []), cells) for part in form.parts]
        layout, first = rows[0]
        if not first or layout is None or any(other != layout for other, _ in rows):
            return self._opaque(UNLIKE)
        columns = zip(*(cells for _, cells in rows))
        lists = [self._varying_list([Group("items", (), (*filter(None, each),))]) for each in columns]
        return Group(layout, (), tuple(lists)) if all(map(self._as_hole, lists)) else self._opaque(UNLIKE)

    def _layout(self, form: Form, cells: list[Form]) -> Layout | None:
        """That of one element. Its holes go to `cells`, with None for an empty list of numbers."""
        if hole := self._as_hole(form):
            cells.append(hole)
            return None if isinstance(hole.type, types.ListType) else CELL
        if isinstance(form, Same) and isinstance(form.value, (Box, Object)):
            slots = [form.value.slot] if isinstance(form.value, Box) else form.value.slots.values()
            if any(slot in self.written for slot in slots) or not (found := split(form.value)):
                return None
            self.machine.freeze(form.value)
            form = Group(found.kind, found.labels, tuple(map(self._form_of, found.parts)))
        if isinstance(form, Same):
            return Layout(CONSTANT, (form.value,)) if isinstance(form.value, str | None) else None
        if not isinstance(form, Group) or _is_columns(form):
            return None
        if form.kind == "list" and self._is_numbers(form.parts[0], cells):
            return NUMBERS
        parts = [self._layout(part, cells) for part in form.parts]
        return None if None in parts else Layout(form.kind, form.labels, (*filter(None, parts),))

    def _is_numbers(self, content: Form, cells: list[Form]) -> bool:
        """If so, the tensor that will hold them goes to `cells`."""
        if isinstance(content, Group) and not content.parts:
            cells.append(None)
            return True
        first = self._as_hole(content.parts[0] if isinstance(content, Group) else content)
        typed = first and first.typed
        if _is_columns(content) or not typed or typed.role is Role.TENSOR or typed.facts.sequence:
            return False
        cells.append(Hole(Typed(Role.TENSOR, Facts(typed.facts.dtype, (None,))), frozenset()))
        return True

    def _opaque(self, reason: str) -> Opaque:
        return Opaque(blocker_at(self.op, reason))

    def hole_types(self, form: Form) -> Iterator[Attribute]:
        if isinstance(form, Hole):
            yield form.type
        elif isinstance(form, (Group, Options)):
            if isinstance(form, Options):
                yield types.INT
            for part in form.parts if isinstance(form, Group) else form.forms:
                yield from self.hole_types(part)

    def fill(self, form: Form, value: Any) -> Iterator[SSAValue]:
        """What `value` has in the holes of `form`."""
        m = self.machine
        if value is UNSET:
            yield from (
                m.place(prim.UninitializedOp.make((), [each])).result for each in self.hole_types(form)
            )
        elif isinstance(value, Choice) and not self._has_a_place_for_each(form, value):
            yield from self._fill_by_option(form, value, 0)
        elif isinstance(form, Hole):
            yield self._filling(form, value)
        elif isinstance(form, Options):
            options = value.options if isinstance(value, Choice) else (value,)
            places = self._places(form, options)
            if not isinstance(value, Choice):
                yield m.ssa(places[0])
            else:
                in_order = places == list(range(len(places)))
                yield m.ssa(value.tag if in_order else m.emit("aten.__getitem__.t", places, value.tag))
            held = dict(zip(places, options))
            for place, each in enumerate(form.forms):
                yield from self.fill(each, held.get(place, UNSET))
        elif isinstance(form, Group) and (compound := split(value)):
            parts = compound.parts
            if isinstance(form.kind, Layout) and compound.kind == "items":
                typed = [x.typed for x in form.parts if isinstance(x, Hole)]
                parts = transposed(m, form.kind, parts, [x and x.facts.dtype for x in typed])
            for each, part in zip(form.parts, parts, strict=True):
                yield from self.fill(each, part)

    def _places(self, form: Options, options: Sequence[Any]) -> list[int]:
        families = [self._family(each) for each in form.forms]
        return [families.index(self._family(self._form_of(option))) for option in options]

    def _has_a_place_for_each(self, form: Form, choice: Choice) -> bool:
        places = self._places(form, choice.options) if isinstance(form, Options) else []
        return len(set(places)) == len(choice.options)

    def _fill_by_option(self, form: Form, choice: Choice, first: int) -> Sequence[SSAValue]:
        """Options that share holes fill them under a branch on the tag."""
        m, hole_types = self.machine, list(self.hole_types(form))
        if first == len(choice.options) - 1 or not hole_types:
            return list(self.fill(form, choice.options[first]))
        chosen, then, otherwise = m.emit("aten.eq.int", choice.tag, first), Block(), Block()
        with m.inside(then):
            m.place(prim.YieldOp.make(list(self.fill(form, choice.options[first]))))
        with m.inside(otherwise):
            m.place(prim.YieldOp.make(self._fill_by_option(form, choice, first + 1)))
        return m.place(prim.IfOp.make([m.ssa(chosen)], hole_types, [then, otherwise])).results

    def _filling(self, hole: Hole, value: Any) -> SSAValue:
        m = self.machine
        if not isinstance(value, list):
            return m.ssa(value)
        items = cast("list[Any]", value)
        return m.place(prim.ListOp.make([m.ssa(item) for item in items], [hole.type])).result

    def build(self, form: Form, fillings: Iterator[SSAValue]) -> Any:
        """A value of this form, with the next of `fillings` in each hole."""
        m = self.machine
        if form is None or isinstance(form, (Same, Opaque)):
            return UNSET if form is None else form.value if isinstance(form, Same) else form
        if isinstance(form, Hole):
            return Runtime(next(fillings), form.typed, m.now(), form.memories, merged=True)
        if isinstance(form, Options):
            tag = m.runtime(next(fillings), Typed.of_type(types.INT))
            if len(form.forms) == 2 and tag.ssa not in m.switches:  # So that its uses test one condition.
                m.switches[tag.ssa] = Switch(m.emit("aten.eq.int", tag, 0), 0, 1)
            return Choice(tag, tuple(self.build(each, fillings) for each in form.forms), self.op)
        parts = [self.build(each, fillings) for each in form.parts]
        return assemble(m, Compound(form.kind, form.labels, parts), self.repeats)
