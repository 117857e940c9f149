"""Dicts. Their keys must be known when converting, so they always dissolve."""

from typing import Any, cast

from xdsl.ir import Operation

from ....analysis.typed import Role
from ....dialects import prim
from ....dialects.aten.schema import overloads_taking
from ....support.diagnostics import CompileError
from .lists import LONGEST_SWITCH
from .machine import Machine, handles
from .values import UNSET, Box, Columns, Raised, Runtime


def _on_dicts(name: str) -> list[str]:
    return overloads_taking(f"aten::{name}", "Dict")


def _key(key: Any) -> Any:
    if not isinstance(key, (int, float, str)):
        raise CompileError("the key of a dict must be a number or string that is known when converting")
    return key


def _entries(box: Box) -> dict[Any, Any]:
    return box.slot.value


@handles(prim.DictOp.name, inspects=0)
def new_dict(m: Machine, op: Operation, *operands: Any) -> Box:
    return m.box(dict(zip(map(_key, operands[::2]), operands[1::2])))


@handles("aten.dict.*", *_on_dicts("copy"))
def copy(m: Machine, op: Operation, source: Box | None = None) -> Box:
    content: Any = source.slot.value if source else {}
    if isinstance(content, Columns):
        raise CompileError("the keys of a dict must be known when converting")
    pairs = cast("dict[Any, Any]", content).items() if isinstance(content, dict) else content
    return m.box({_key(key): value for key, value in pairs})


@handles(*_on_dicts("len"))
def length(m: Machine, op: Operation, box: Box) -> int:
    return len(_entries(box))


@handles("aten.keys.*", *_on_dicts("values"), "aten.items.*")
def listing(m: Machine, op: Operation, box: Box) -> Box:
    return m.box(list(getattr(_entries(box), op.name.split(".")[1])()))


@handles(*_on_dicts("__contains__"))
def contains(m: Machine, op: Operation, box: Box, key: Any) -> bool:
    return _key(key) in _entries(box)


@handles(*_on_dicts("get"), inspects=2)
def get(m: Machine, op: Operation, box: Box, key: Any, default: Any = None) -> Any:
    return _entries(box).get(_key(key), default)


@handles(*_on_dicts("__getitem__"))
def get_item(m: Machine, op: Operation, box: Box, key: Any) -> Any:
    if isinstance(key, Runtime) and key.has_role(Role.NUMBER) and len(_entries(box)) <= LONGEST_SWITCH:
        return _search(m, op, list(_entries(box).items()), key)
    if not contains(m, op, box, key):
        raise Raised(op, f"the dict has no key {key!r}; its keys are {', '.join(map(repr, _entries(box)))}")
    return _entries(box)[key]


def _search(m: Machine, op: Operation, entries: list[tuple[Any, Any]], key: Runtime) -> Any:
    if not entries:
        raise Raised(op, "the dict has no such key")
    (candidate, value), *rest = entries
    return m.branch(m.emit("aten.eq", key, candidate), lambda: [value], lambda: [_search(m, op, rest, key)])[
        0
    ]


@handles(*_on_dicts("_set_item"), inspects=2)
def set_item(m: Machine, op: Operation, box: Box, key: Any, value: Any) -> None:
    m.spend(len(_entries(box)) // 64)
    m.store(box, {**_entries(box), _key(key): value})


@handles("aten.setdefault.*", inspects=2)
def set_default(m: Machine, op: Operation, box: Box, key: Any, default: Any) -> Any:
    set_item(m, op, box, key, value := get(m, op, box, key, default))
    return value


@handles("aten.update.*")
def update(m: Machine, op: Operation, box: Box, other: Box) -> None:
    m.store(box, _entries(box) | _entries(other))


@handles(*_on_dicts("pop"), *_on_dicts("Delete"), inspects=2)
def pop(m: Machine, op: Operation, box: Box, key: Any, default: Any = UNSET) -> Any:
    value = get_item(m, op, box, key) if default is UNSET else get(m, op, box, key, default)
    m.store(box, {other: kept for other, kept in _entries(box).items() if other != key})
    return value if op.results else None


@handles("aten.popitem.*")
def pop_item(m: Machine, op: Operation, box: Box) -> tuple[Any, Any]:
    key = next(iter(_entries(box)), "")  # TorchScript takes the first, unlike Python.
    return key, pop(m, op, box, key)


@handles(*_on_dicts("clear"))
def clear(m: Machine, op: Operation, box: Box) -> None:
    m.store(box, {})
