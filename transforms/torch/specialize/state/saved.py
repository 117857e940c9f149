"""The attributes of the saved module, as named leaves that can be compared before and after a call."""

from collections.abc import Container, Iterator, Mapping
from typing import TypeAlias

from .....ir.types import ModuleType
from ..core.compounds import parts_of
from ..core.values import Box, Choice, Object, Slot, Value

Leaves: TypeAlias = dict[str, Value]
EMPTY = "empty"
"""The leaf that stands for a container without parts."""
_Place: TypeAlias = tuple[str, ...]
"""An attribute, and the labels that lead into it."""


def leaves_of(
    name: str, slot: Slot, earlier: Mapping[Slot, Value] = {}, whole: Container[str] = ()
) -> Leaves:
    """The parts that `whole` names count as leaves, whatever they hold."""

    def walk(name: str, value: Value) -> Iterator[tuple[str, Value]]:
        if (parts := None if name in whole else parts_of(value, earlier)) is None:
            yield name, value
        elif not parts:
            yield name, EMPTY
        for label, part in (parts or {}).items():
            yield from walk(f"{name}.{label}", part)

    return dict(walk(name, earlier.get(slot, slot.value)))


def name_attributes(module: Object, prefix: str = "") -> dict[str, Slot]:
    """The slot of each attribute, by its path. Every slot inside one is marked as that attribute's."""
    found: dict[str, Slot] = {}
    for name, slot in module.slots.items():
        if isinstance(slot.value, Object) and isinstance(slot.value.type, ModuleType):
            found |= name_attributes(slot.value, f"{prefix}{name}.")
        elif not slot.attribute:
            found[prefix + name] = slot
            claim(slot, prefix + name)
    return found


def claim(holder: Slot | Value, attribute: str) -> None:
    """Mark the slots in `holder` as that attribute's, so that the heap notes writes to them."""
    pending: list[Slot | Value] = [holder]
    while pending:
        value = pending.pop()
        if isinstance(value, Slot):
            pending += [] if value.attribute else [value.value]
            value.attribute = value.attribute or attribute
        elif isinstance(value, (Box, Object)):
            pending += [value.slot] if isinstance(value, Box) else value.slots.values()
        elif isinstance(value, Choice):
            pending += value.options
        elif isinstance(value, (list, tuple, dict)):
            pending += (parts_of(value) or {}).values()


def reshared(attributes: Mapping[str, Slot], earlier: Mapping[Slot, Value]) -> set[str]:
    """The attributes that share a container after the call but not before, or the other way round.

    Each call starts from the sharing that was saved, and `earlier` has what this one has overwritten.
    Sharing shows only if it changes some container in place.
    """
    if earlier.keys() <= set(attributes.values()):
        return set()
    changed = _shared(attributes, earlier) ^ _shared(attributes, {})
    return {place[0] for places in changed for place in places}


def _shared(attributes: Mapping[str, Slot], earlier: Mapping[Slot, Value]) -> set[frozenset[_Place]]:
    def walk(place: _Place, value: Value) -> Iterator[tuple[Box | Object, _Place]]:
        if isinstance(value, (Box, Object)):
            yield value, place
        for option in value.options if isinstance(value, Choice) else ():
            yield from walk(place, option)
        for label, part in (parts_of(value, earlier) or {}).items():
            yield from walk((*place, label), part)

    found: dict[Box | Object | None, set[_Place]] = {}
    for name, slot in attributes.items():
        for container, place in walk((name,), earlier.get(slot, slot.value)):
            # A branch makes read-only copies of a container that it has put in two places.
            found.setdefault(None if container.read_only else container, set()).add(place)
    return {frozenset(places) for places in found.values() if len(places) > 1}
