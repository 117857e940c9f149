"""The holes of joined forms become the results of a `prim.if`, or the values that a `prim.loop` carries."""

from collections.abc import Iterable, Iterator, Sequence

from xdsl.ir import Attribute, Block, SSAValue

from .....analysis.typed import Typed
from .....dialects import prim
from .....ir import types
from .assumptions import Assumptions, Switch
from .columns import Emits, transposed
from .compounds import Compound, split
from .emitter import TypedEmitter
from .join import Form, Group, Hole, Joiner, Options, Same
from .values import UNSET, Choice, Row, Runtime, Slot, Value, expect, options_of


def hole_types(forms: Iterable[Form]) -> list[Attribute]:
    found: list[Attribute] = []
    for form in forms:
        if isinstance(form, (Hole, Options)):
            found.append(form.type if isinstance(form, Hole) else types.INT)  # A choice has its tag.
        if isinstance(form, (Group, Options)):
            found += hole_types(form.parts)
    return found


class Holes:
    """`fill` takes values apart where a path ends, and `assign` builds them again where the paths meet."""

    def __init__(self, b: Emits, emitter: TypedEmitter, assumptions: Assumptions) -> None:
        self._b, self._heap, self._emitter, self._switches = b, b.heap, emitter, assumptions.switches
        self.joiner = Joiner(b.heap, emitter.op, b.heap.now())

    def fill(self, forms: Sequence[Form], values: Sequence[Value]) -> list[SSAValue]:
        """What the values have in the holes of their forms."""
        return [ssa for form, value in zip(forms, values, strict=True) for ssa in self._fill(form, value)]

    def _fill(self, form: Form, value: Value) -> Sequence[SSAValue]:
        emitter = self._emitter
        if value is UNSET:
            return [emitter.place(prim.UninitializedOp.make((), [x])).result for x in hole_types([form])]
        if isinstance(value, Choice) and len(set(self._places(form, value))) != len(value.options):
            return self._fill_by_option(form, value, 0)
        if isinstance(form, Hole):
            return [emitter.list_of(value, form.type) if isinstance(value, list) else emitter.ssa(value)]
        if isinstance(form, Options):
            places = self._places(form, value)
            tag = value.tag if isinstance(value, Choice) else places[0]
            if isinstance(value, Choice) and places != list(range(len(places))):
                tag = self._b.emit("aten.__getitem__.t", [*places], tag)
            held = dict(zip(places, options_of(value)))
            parts = [held.get(place, UNSET) for place in range(len(form.parts))]
            return [emitter.ssa(tag), *self.fill(form.parts, parts)]
        if not isinstance(form, Group) or (compound := split(value)) is None:
            return []
        if isinstance(form.kind, Row) and compound.kind == "items":
            typed = [x.typed for x in form.parts if isinstance(x, Hole)]
            return self.fill(form.parts, transposed(self._b, form.kind, compound.parts, typed))
        return self.fill(form.parts, compound.parts)

    def _places(self, form: Form, value: Value) -> list[int]:
        """Which of the form's options each of the value's is."""
        if not isinstance(form, Options):
            return []
        families = [self.joiner.family(each) for each in form.parts]
        return [families.index(self.joiner.family(self.joiner.form_of(x))) for x in options_of(value)]

    def _fill_by_option(self, form: Form, choice: Choice, first: int) -> Sequence[SSAValue]:
        """Options that share holes fill them under a branch on the tag."""
        emitter, result_types = self._emitter, hole_types([form])
        if first == len(choice.options) - 1 or not result_types:
            return self._fill(form, choice.options[first])
        chosen, then, otherwise = self._b.emit("aten.eq.int", choice.tag, first), Block(), Block()
        with emitter.inside(then):
            emitter.place(prim.YieldOp.make(self._fill(form, choice.options[first])))
        with emitter.inside(otherwise):
            emitter.place(prim.YieldOp.make(self._fill_by_option(form, choice, first + 1)))
        return emitter.place(prim.IfOp.make([emitter.ssa(chosen)], result_types, [then, otherwise])).results

    def assign(self, forms: Sequence[Form], fillings: Iterable[SSAValue], slots: list[Slot]) -> list[Value]:
        """Build a value of each form. The last go into `slots`, and the others are returned."""
        remaining = iter(fillings)
        values = [self._build(form, remaining) for form in forms]
        count = len(values) - len(slots)
        for slot, value in zip(slots, values[count:]):
            self._heap.write(slot, value)
        return values[:count]

    def _build(self, form: Form, fillings: Iterator[SSAValue]) -> Value:
        if isinstance(form, Hole):
            return Runtime(next(fillings), form.typed, self._heap.now(), form.memories, merged=True)
        if isinstance(form, Options):
            tag = self._heap.runtime(next(fillings), Typed.of_type(types.INT))
            if len(form.parts) == 2 and tag.ssa not in self._switches:  # So that its uses test one condition.
                self._switches[tag.ssa] = Switch(expect(self._b.emit("aten.eq.int", tag, 0), Runtime), 0, 1)
            return Choice(tag, tuple(self._build(each, fillings) for each in form.parts), self.joiner.op)
        if isinstance(form, Group):
            parts = [self._build(each, fillings) for each in form.parts]
            return self._heap.assemble(Compound(form.kind, form.labels, parts), self.joiner.repeats)
        return form.value if isinstance(form, Same) else form
