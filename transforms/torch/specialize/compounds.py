"""Taking tuples, lists, dicts and objects apart, and putting them together again."""

from collections.abc import Hashable
from typing import Any, NamedTuple, cast

from xdsl.ir import Attribute

from .heap import Heap
from .values import Box, Columns, Layout, Object, Slot, make_tuple


class Compound(NamedTuple):
    """A tuple, a container, or the content of a list or dict. `labels` are its fields or keys."""

    kind: Hashable
    labels: tuple[Any, ...]
    parts: list[Any]


def split(value: Any) -> Compound | None:
    if isinstance(value, tuple):
        fields = getattr(cast(object, value), "fields", ())
        return Compound("tuple", fields, list(cast("tuple[Any, ...]", value)))
    if isinstance(value, list):
        return Compound("items", (), cast("list[Any]", value))
    if isinstance(value, dict):
        entries = cast("dict[Any, Any]", value)
        return Compound("entries", tuple(entries), list(entries.values()))
    if isinstance(value, Columns):
        return Compound(value.layout, (), list(value.lists))
    if isinstance(value, Box):
        return Compound("dict" if value.slot.value.__class__ is dict else "list", (), [value.slot.value])
    if isinstance(value, Object):
        return Compound(value.type, tuple(value.slots), [slot.value for slot in value.slots.values()])
    return None


def assemble(heap: Heap, compound: Compound, read_only: bool) -> Any:
    kind, labels, parts = compound
    if isinstance(kind, Attribute):
        born = heap.now()
        return Object(kind, born, {name: Slot(x, born) for name, x in zip(labels, parts)}, read_only)
    if isinstance(kind, Layout):
        return Columns(kind, tuple(parts))
    if kind in ("list", "dict"):
        return Box(Slot(parts[0], heap.now()), read_only)
    if kind == "entries":
        return dict(zip(labels, parts))
    return parts if kind == "items" else make_tuple(parts, labels)
