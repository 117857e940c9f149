"""What values have in common where control flow meets: after a branch, around a loop, and between calls.

A form is a value with holes. `Joiner.join` gives the narrowest form that two forms both fit.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TypeAlias

from xdsl.ir import Attribute, Operation

from .....analysis.typed import Role, Typed
from .....dialects.onnx.builder import Facts
from .....ir import types
from .....ir.scopes import blocker_at
from .columns import UNLIKE, constant_row, quantized_row
from .compounds import split
from .heap import Heap
from .unfollowed import Kind, Mark, footprint
from .values import (
    CELL,
    NUMBERS,
    QUANTIZED,
    UNSET,
    Box,
    Choice,
    CompoundKind,
    Key,
    Memory,
    Object,
    Opaque,
    Row,
    Runtime,
    Slot,
    Unset,
    Value,
    is_quantized,
    typed_of,
)

_MOST_OPTIONS = 6
_COMPLEX_LIST = "a list whose length varies at run time cannot hold complex numbers; use torch.view_as_real"


@dataclass(frozen=True)
class Same:
    """The same value on every path: a constant, or something older than the region."""

    value: Value = field(compare=False)
    identity: Hashable


@dataclass(frozen=True)
class Hole:
    """A tensor, number or list that only the run gives."""

    typed: Typed | None
    memories: frozenset[Memory] = frozenset()
    unknown: Attribute | None = None  # The type, where `typed` is None.

    @property
    def type(self) -> Attribute:
        return self.typed.type if self.typed else self.unknown or types.TENSOR


@dataclass(frozen=True)
class Group:
    """A `Compound` of forms. A container in it is new."""

    kind: CompoundKind
    labels: tuple[Key, ...]
    parts: "tuple[Form, ...]"


@dataclass(frozen=True)
class Options:
    """The form of a `Choice`. No two parts are of one family."""

    parts: "tuple[Form, ...]"


Form: TypeAlias = Same | Hole | Group | Options | Opaque | Unset
"""Unset fits every form, and every form fits an Opaque."""


def _is_columns(form: Form) -> bool:
    return isinstance(form, Group) and isinstance(form.kind, Row)


class Joiner:
    """Joins for `op`, at the end of a region that began at the time `start`."""

    def __init__(self, heap: Heap, op: Operation, start: int) -> None:
        self._heap, self.op, self.start = heap, op, start
        self._seen: set[Box | Object] = set()
        self.repeats = False
        """Whether a new container is in two places, each of which will get a copy of its own."""
        self.written: Collection[Slot] = ()
        """The older slots that the region writes."""

    def forms_of(self, values: Iterable[Value]) -> list[Form]:
        """Of all that one path brings."""
        self._seen.clear()
        return [self.form_of(value) for value in values]

    def form_of(self, value: Value) -> Form:
        self._heap.spend(1)
        if isinstance(value, (Unset, Opaque)):
            return value
        if isinstance(value, Choice):
            forms = tuple(map(self.form_of, value.options))
            # Two containers that were older than an inner region, and so told apart, may be new in this one.
            distinct = len(set(map(self.family, forms))) == len(forms)
            return Options(forms) if distinct else reduce(self.join, forms)
        is_copied = self._heap.boxes_are_values if isinstance(value, Box) else is_quantized(value)
        if isinstance(value, (Runtime, Box, Object)) and value.born < self.start and not is_copied:
            return Same(value, id(value))
        if isinstance(value, Runtime):
            return self._hole(value)
        if (compound := split(value)) is None:
            return Same(value, (value.__class__, repr(value)))
        if isinstance(value, (Box, Object)) and not is_quantized(value):
            self.repeats |= value in self._seen or value.read_only
            self._seen.add(value)
        if is_quantized(value) and isinstance(integers := compound.parts[0], Runtime):
            integers.merged = True
        return Group(compound.kind, compound.labels, tuple(map(self.form_of, compound.parts)))

    def _hole(self, value: Runtime) -> Hole:
        value.merged = True
        memories = frozenset(memory for memory in value.memories if memory.born < self.start)
        if value.typed is None:
            return Hole(None, memories, value.ssa and value.ssa.type)
        return Hole(value.typed if value.has_role(Role.NUMBER) else value.typed.without_contents, memories)

    def as_hole(self, form: Form) -> Hole | None:
        if not isinstance(form, Same):
            return form if isinstance(form, Hole) else None
        if isinstance(form.value, Runtime):
            return self._hole(form.value)
        return (typed := typed_of(form.value)) and Hole(typed)

    def family(self, form: Form) -> Hashable:
        """Forms of one family join into one form. Others become the options of a choice."""
        if isinstance(form, Group):
            listed = form.kind == "items" or _is_columns(form)
            return "list" if listed else (form.kind, form.labels, len(form.parts))
        if (hole := self.as_hole(form)) is None:
            return form
        if hole.typed is None or hole.typed.role is Role.LIST:
            return "list" if isinstance(hole.type, types.ListType) else hole.type
        shape = hole.typed.facts.shape
        return hole.typed.role, hole.typed.facts.dtype, shape and len(shape)

    def join(self, a: Form, b: Form) -> Form:
        if a is UNSET or b is UNSET or a == b:
            return b if a is UNSET else a
        if isinstance(a, Opaque):
            return self._absorbed(a, b)
        if isinstance(b, Opaque):
            return self._absorbed(b, a)
        for one, other in ((a, b), (b, a)):
            if (hole := self.as_hole(one)) and hole.typed is None and self.as_hole(other):
                return hole
        if not isinstance(a, Options) and not isinstance(b, Options) and self.family(a) == self.family(b):
            return self._join_alike(a, b)
        if isinstance(a, Group) and a.kind == "entries":
            return self._opaque("which keys a dict has is known only at run time")
        options = {self.family(form): form for form in (a.parts if isinstance(a, Options) else (a,))}
        for form in b.parts if isinstance(b, Options) else (b,):
            options[self.family(form)] = self.join(options.get(self.family(form), UNSET), form)
        if any(isinstance(form, Hole) and form.typed is None for form in options.values()):
            return self._opaque("a value depends on an operator that cannot be lowered")
        if len(options) > _MOST_OPTIONS or any(isinstance(form, Opaque) for form in options.values()):
            return self._opaque("a value's dtype, rank or structure keeps changing at run time")
        return Options(tuple(options.values()))

    def _join_alike(self, a: Form, b: Form) -> Form:
        if _is_columns(a) or _is_columns(b):
            return self._varying_columns([a, b])
        if isinstance(a, Group) and isinstance(b, Group) and len(a.parts) == len(b.parts):
            return Group(a.kind, a.labels, tuple(map(self.join, a.parts, b.parts)))
        if self.family(a) == "list":
            return self._varying_list([a, b])
        first, second = self.as_hole(a), self.as_hole(b)
        assert first and second and first.typed and second.typed
        typed = Typed(first.typed.role, first.typed.facts.join(second.typed.facts))
        return Hole(typed, first.memories | second.memories)

    def _opaque(self, reason: str) -> Opaque:
        return Opaque(blocker_at(self.op, reason))

    def _absorbed(self, opaque: Opaque, other: Form) -> Opaque:
        """A write to the joined value may be one to `other`."""
        if not opaque.attribute:
            return opaque
        is_new = isinstance(other, Group) and other.kind in ("list", "dict") and not self.repeats
        forms = other.parts if isinstance(other, Group) and is_new else (other,)
        marks = [mark for form in forms for mark in self._footprint(form)]
        self._heap.unfollowed.take(opaque, marks)
        return opaque if is_new or not marks else replace(opaque, is_whole=False)

    def _footprint(self, form: Form) -> Iterator[Mark]:
        if isinstance(form, (Same, Opaque)):
            yield from footprint(form.value if isinstance(form, Same) else form)
        elif isinstance(form, Hole):
            yield from [] if types.is_number(form.type) else [Mark(Kind.TENSOR)]
        elif isinstance(form, (Group, Options)):
            yield from [Mark(Kind.CONTAINER)] if self.repeats else []
            for part in form.parts:
                yield from self._footprint(part)

    def _varying_list(self, contents: list[Form]) -> Form:
        parts = [part for form in contents for part in (form.parts if isinstance(form, Group) else (form,))]
        holes = [hole for hole in map(self.as_hole, parts) if hole]
        if len(holes) != len(parts):
            return self._varying_columns(contents)
        if any(hole.typed is None for hole in holes):
            return Hole(None, unknown=types.ListType(types.TENSOR))
        elements = [x.typed.element if x.typed.role is Role.LIST else x.typed for x in holes if x.typed]
        if len({(x.role, x.facts.dtype) for x in elements}) != 1:
            return self._opaque(UNLIKE)
        if elements[0].facts.dtype.is_complex:
            return self._opaque(_COMPLEX_LIST)
        facts = reduce(Facts.join, (element.facts for element in elements))
        return Hole(Typed(elements[0].role, facts).listed, frozenset(m for x in holes for m in x.memories))

    def _varying_columns(self, contents: list[Form]) -> Form:
        rows: list[tuple[Row | None, list[Form]]] = []
        for form in contents:
            if not isinstance(form, Group):
                return self._opaque(UNLIKE)
            if isinstance(form.kind, Row):
                rows.append((form.kind, list(form.parts)))
            else:
                rows += [(self._row(part, cells := []), cells) for part in form.parts]
        row, first = rows[0]
        if not first or row is None or any(other != row for other, _ in rows):
            return self._opaque(UNLIKE)
        columns = [tuple(x for x in each if x is not UNSET) for each in zip(*(cells for _, cells in rows))]
        lists = [self._varying_list([Group("items", (), column)]) for column in columns]
        return Group(row, (), tuple(lists)) if all(map(self.as_hole, lists)) else self._opaque(UNLIKE)

    def _row(self, form: Form, cells: list[Form]) -> Row | None:
        """That of one element. Its holes go to `cells`, with UNSET for an empty list of numbers."""
        if hole := self.as_hole(form):
            cells.append(hole)
            return None if isinstance(hole.type, types.ListType) else CELL
        if isinstance(form, Same) and isinstance(form.value, (Box, Object)):
            slots = [form.value.slot] if isinstance(form.value, Box) else form.value.slots.values()
            if any(slot in self.written for slot in slots) or not (found := split(form.value)):
                return None
            self._heap.freeze(form.value)
            form = Group(found.kind, found.labels, tuple(map(self.form_of, found.parts)))
        if isinstance(form, Same):
            return constant_row(form.value)
        if not isinstance(form, Group) or _is_columns(form):
            return None
        if form.kind in QUANTIZED:
            fixed = [x.value for x in form.parts[1:] if isinstance(x, Same)]
            if row := quantized_row(form.kind, form.labels, fixed):
                return row if self._row(form.parts[0], cells) == CELL else None
        if form.kind == "list" and self._is_numbers(form.parts[0], cells):
            return NUMBERS
        parts = [self._row(part, cells) for part in form.parts]
        return None if None in parts else Row(form.kind, form.labels, (*filter(None, parts),))

    def _is_numbers(self, content: Form, cells: list[Form]) -> bool:
        """If so, the tensor that will hold them goes to `cells`."""
        if isinstance(content, Group) and not content.parts:
            cells.append(UNSET)
            return True
        first = self.as_hole(content.parts[0] if isinstance(content, Group) else content)
        typed = first and first.typed
        if _is_columns(content) or not typed or typed.role is Role.TENSOR or typed.facts.sequence:
            return False
        cells.append(Hole(Typed(Role.TENSOR, Facts(typed.facts.dtype, (None,)))))
        return True
