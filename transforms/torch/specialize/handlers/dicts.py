"""Dicts. Their keys must be known when converting, so they always dissolve."""

from collections.abc import Callable
from functools import partial

from xdsl.ir import Operation

from .....analysis.typed import Role
from .....dialects import prim
from .....dialects.aten.schema import overloads_taking
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.heap import Heap
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import UNSET, Box, Key, Runtime, Value, unexpected
from .lists import LONGEST_SWITCH


def _on_dicts(name: str) -> list[str]:
    return overloads_taking(f"aten::{name}", "Dict")


def _key(key: Value) -> Key:
    if not isinstance(key, Key):
        raise CompileError("the key of a dict must be a number or string that is known when converting")
    return key


def _entries(box: Box) -> dict[Key, Value]:
    if not isinstance(entries := box.slot.value, dict):
        raise unexpected(entries)
    return entries


@handles(prim.DictOp.name, inspects=0)
def new_dict(heap: Heap, *operands: Value) -> Box:
    return heap.box(dict(zip(map(_key, operands[::2]), operands[1::2])))


@handles("aten.dict.*", *_on_dicts("copy"))
def copy(heap: Heap, source: Box | None = None) -> Box:
    if isinstance(content := source.slot.value if source else {}, dict):
        return heap.box(content)
    if not isinstance(content, list):
        raise CompileError("the keys of a dict must be known when converting")
    return new_dict(heap, *(part for pair in content for part in _pair(pair)))


def _pair(pair: Value) -> tuple[Value, ...]:
    if not isinstance(pair, tuple):
        raise unexpected(pair)
    return pair


@handles(*_on_dicts("len"))
def length(box: Box) -> int:
    return len(_entries(box))


@handles("aten.keys.*", *_on_dicts("values"), "aten.items.*")
def listing(heap: Heap, op: Operation, box: Box) -> Box:
    return heap.box(list(getattr(_entries(box), op.name.split(".")[1])()))


@handles(*_on_dicts("__contains__"))
def contains(box: Box, key: Value) -> bool:
    return _key(key) in _entries(box)


@handles(*_on_dicts("get"), inspects=2)
def get(box: Box, key: Value, default: Value = None) -> Value:
    return _entries(box).get(_key(key), default)


@handles(*_on_dicts("__getitem__"))
def get_item(b: Builder, op: Operation, box: Box, key: Value) -> Value:
    if _is_searched(box, key):
        return _search(b, op, list(_entries(box)), key, partial(get, box))
    if not contains(box, key):
        raise Raised(op, f"the dict has no key {key!r}; its keys are {', '.join(map(repr, _entries(box)))}")
    return get(box, key)


def _is_searched(box: Box, key: Value) -> bool:
    return isinstance(key, Runtime) and key.has_role(Role.NUMBER) and len(_entries(box)) <= LONGEST_SWITCH


def _search(b: Builder, op: Operation, keys: list[Key], key: Value, case: Callable[[Key], Value]) -> Value:
    """One branch for each of the keys that `key` can be."""
    if not keys:
        raise Raised(op, "the dict has no such key")
    first, *rest = keys
    return b.select(
        b.emit("aten.eq", key, first), lambda: case(first), lambda: _search(b, op, rest, key, case)
    )


@handles(*_on_dicts("_set_item"), inspects=2)
def set_item(heap: Heap, box: Box, key: Value, value: Value) -> None:
    heap.spend(len(_entries(box)) // 64)
    heap.store(box, {**_entries(box), _key(key): value})


@handles("aten.setdefault.*", inspects=2)
def set_default(heap: Heap, box: Box, key: Value, default: Value) -> Value:
    set_item(heap, box, key, value := get(box, key, default))
    return value


@handles("aten.update.*")
def update(heap: Heap, box: Box, other: Box) -> None:
    heap.store(box, _entries(box) | _entries(other))


@handles(*_on_dicts("pop"), *_on_dicts("Delete"), inspects=2)
def pop(b: Builder, op: Operation, box: Box, key: Value, default: Value = UNSET) -> Value:
    if default is UNSET and _is_searched(box, key):
        return _search(b, op, list(_entries(box)), key, partial(pop, b, op, box))
    value = get_item(b, op, box, key) if default is UNSET else get(box, key, default)
    b.heap.store(box, {other: kept for other, kept in _entries(box).items() if other != key})
    return value


@handles("aten.popitem.*")
def pop_item(b: Builder, op: Operation, box: Box) -> tuple[Value, Value]:
    key = next(iter(_entries(box)), "")  # TorchScript takes the first, unlike Python.
    return key, pop(b, op, box, key)


@handles(*_on_dicts("clear"))
def clear(heap: Heap, box: Box) -> None:
    heap.store(box, {})
