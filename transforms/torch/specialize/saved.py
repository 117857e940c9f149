"""The attributes of the saved module, as named leaves that can be compared before and after a call."""

from collections.abc import Container, Iterator, Mapping
from typing import Any, TypeAlias, cast

from ....ir.types import ModuleType
from .values import Box, Choice, Object, Slot

Leaves: TypeAlias = dict[str, Any]
EMPTY = "empty"
"""The leaf that stands for a container without parts."""


def parts_of(value: Any, earlier: Mapping[Slot, Any] = {}) -> dict[str, Any] | None:
    """What a container or object holds, or held before the writes in `earlier`. None for other values."""
    if isinstance(value, Object):
        return {name: earlier.get(slot, slot.value) for name, slot in value.slots.items()}
    content: Any = earlier.get(value.slot, value.slot.value) if isinstance(value, Box) else value
    if isinstance(content, dict):
        return {str(key): item for key, item in cast("dict[Any, Any]", content).items()}
    if isinstance(content, (list, tuple)):
        return {str(i): item for i, item in enumerate(cast("list[Any]", content))}
    return None


def leaves_of(name: str, slot: Slot, earlier: Mapping[Slot, Any] = {}, whole: Container[str] = ()) -> Leaves:
    """The parts that `whole` names count as leaves, whatever they hold."""

    def walk(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if (parts := None if name in whole else parts_of(value, earlier)) is None:
            yield name, value
        elif not parts:
            yield name, EMPTY
        for label, part in (parts or {}).items():
            yield from walk(f"{name}.{label}", part)

    return dict(walk(name, earlier.get(slot, slot.value)))


def is_same(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, (int, float, str)) and repr(a) == repr(b))


def are_same(a: Leaves, b: Leaves) -> bool:
    return list(a) == list(b) and all(map(is_same, a.values(), b.values()))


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


def claim(holder: object, attribute: str) -> None:
    """Mark the slots in `holder` as that attribute's, so that the heap notes writes to them."""
    pending: list[Any] = [holder]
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
