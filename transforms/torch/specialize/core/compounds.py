"""Taking tuples, lists, dicts and objects apart. `Heap.assemble` puts them together again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .....support.diagnostics import CompileError
from .....support.limits import MAX_LIST_LENGTH
from .values import Box, Columns, CompoundKind, Key, Object, Slot, Value, fields_of


class Compound(NamedTuple):
    """A tuple, a container, or the content of a list or dict. `labels` are its fields or keys."""

    kind: CompoundKind
    labels: tuple[Key, ...]
    parts: list[Value]


def split(value: Value) -> Compound | None:
    if isinstance(value, tuple):
        return Compound("tuple", fields_of(value), list(value))
    if isinstance(value, list):
        return Compound("items", (), value)
    if isinstance(value, dict):
        return Compound("entries", tuple(value), list(value.values()))
    if isinstance(value, Columns):
        return Compound(value.row, (), list(value.lists))
    if isinstance(value, Box):
        return Compound("dict" if isinstance(value.slot.value, dict) else "list", (), [value.slot.value])
    if isinstance(value, Object):
        return Compound(value.type, tuple(value.slots), [slot.value for slot in value.slots.values()])
    return None


def parts_of(value: Value, earlier: Mapping[Slot, Value] = {}) -> dict[str, Value] | None:
    """What a container or object holds, or held before the writes in `earlier`. None for other values."""
    if isinstance(value, Object):
        return {name: earlier.get(slot, slot.value) for name, slot in value.slots.items()}
    content = earlier.get(value.slot, value.slot.value) if isinstance(value, Box) else value
    if isinstance(content, dict):
        return {str(key): item for key, item in content.items()}
    return {str(i): item for i, item in enumerate(content)} if isinstance(content, (list, tuple)) else None


def is_same(a: Value, b: Value) -> bool:
    return a is b or (isinstance(a, (int, float, str)) and repr(a) == repr(b))


def are_same(a: Mapping[str, Value], b: Mapping[str, Value]) -> bool:
    return list(a) == list(b) and all(map(is_same, a.values(), b.values()))


def flattened(value: Value, room: int = MAX_LIST_LENGTH) -> Value:
    """An operand with Python lists for its lists and tuples."""
    content = value.slot.value if type(value) is Box else value
    if not isinstance(content, (list, tuple)):
        return content
    if len(content) > room:  # A list can hold one list many times over.
        raise CompileError(f"takes nested lists of more than {MAX_LIST_LENGTH:,} elements")
    return [flattened(item, room // len(content)) for item in content]


def items_of(arguments: Iterable[Value]) -> list[Value]:
    """Flattened operands, with the elements of a list in place of it."""
    found: list[Value] = []
    for each in arguments:
        if type(each) is list:
            found += items_of(each)
        else:
            found.append(each)
    return found


def swapped(values: Sequence[Value], old: Value, new: Value) -> list[Value]:
    return [swapped(x, old, new) if isinstance(x, list) else new if x is old else x for x in values]
