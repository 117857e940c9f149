"""The gradient of one value, while the sweep collects it.

To autograd, no gradient is not the same as a gradient of zero, which an infinite slope would turn into NaN.
Behind a branch or a loop only a run can tell which it is, so a gradient comes with a flag.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...analysis.typed import Typed
from ...ir import types
from ...support.diagnostics import CompileError
from .builder import GradientBuilder

FLAGS = types.ListType(types.BOOL)


class Adjoint(NamedTuple):
    """`value` has the type and the sizes of what it is the gradient of: a tensor, or a list of them."""

    value: SSAValue
    arrived: SSAValue | None = None
    """Whether there is a gradient: a bool, or one for each item of a list. None if that is certain."""
    is_clean: bool = False
    """Whether a tensor is zero if there is none. Otherwise it may then hold anything."""

    @property
    def is_list(self) -> bool:
        return isinstance(self.value.type, types.ListType)


def nothing(b: GradientBuilder, value: SSAValue) -> Adjoint:
    if not isinstance(value.type, types.ListType):
        return Adjoint(b.call("aten.zeros_like", value, type=value.type), b.constant(False), True)
    if Typed.of_type(value.type) is None:
        raise CompileError("has no derivative for a list of tensors that differ in dtype")
    return Adjoint(value, flags_for(b, value, b.constant(False)))


def flags_for(b: GradientBuilder, items: SSAValue, flag: SSAValue) -> SSAValue:
    return b.call("aten.mul.left_t", [flag], b.length(items), type=FLAGS)


def flag_of(b: GradientBuilder, adjoint: Adjoint) -> SSAValue:
    if adjoint.arrived is not None:
        return adjoint.arrived
    return flags_for(b, adjoint.value, b.constant(True)) if adjoint.is_list else b.constant(True)


def item_of(b: GradientBuilder, items: Adjoint, index: SSAValue | int) -> Adjoint:
    return Adjoint(b.item(items.value, index), items.arrived and b.item(items.arrived, index))


def cleaned(b: GradientBuilder, adjoint: Adjoint) -> SSAValue:
    """The gradient, with zeros where there is none."""
    value, arrived, is_clean = adjoint
    if arrived is None or is_clean:
        return value
    if adjoint.is_list:

        def trip(i: SSAValue, done: SSAValue) -> list[SSAValue]:
            return [b.appended(done, cleaned(b, item_of(b, adjoint, i)))]

        return b.count_up(b.length(value), [b.new_list(value.type)], trip)[0]
    # Unlike a `where`, a branch keeps a second derivative away from what the tensor holds in vain.
    return b.either(arrived, value.type, lambda: value, lambda: nothing(b, value).value)


def any_arrived(b: GradientBuilder, flags: Sequence[SSAValue | None]) -> SSAValue | None:
    found, *others = dict.fromkeys(flags)
    if found is None or None in others:
        return None
    for flag in others:
        found = b.call("aten.__or__.bool", found, flag, type=types.BOOL)
    return found


def plus(b: GradientBuilder, old: Adjoint | None, new: Adjoint) -> Adjoint:
    if old is None:
        return new
    if old.is_list:
        return _lists_added(b, old, new)
    is_alike = old.arrived is new.arrived
    terms = (x.value if is_alike else cleaned(b, x) for x in (old, new))
    total = b.call("aten.add.Tensor", *terms, type=old.value.type)
    is_clean = not is_alike or (old.is_clean and new.is_clean)
    return Adjoint(total, any_arrived(b, [old.arrived, new.arrived]), is_clean)


def _lists_added(b: GradientBuilder, old: Adjoint, new: Adjoint) -> Adjoint:
    def trip(i: SSAValue, values: SSAValue, flags: SSAValue) -> list[SSAValue]:
        total = plus(b, item_of(b, old, i), item_of(b, new, i))
        return [b.appended(values, total.value), b.appended(flags, flag_of(b, total))]

    values, flags = b.count_up(b.length(old.value), [b.new_list(old.value.type), b.new_list(FLAGS)], trip)
    return Adjoint(values, None if None in (old.arrived, new.arrived) else flags)
