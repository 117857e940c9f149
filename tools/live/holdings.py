"""All that a model or an argument holds, at any depth, and how to put it back."""

import enum
import sys
from collections import UserDict, UserList, deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

torch: Any = import_module("torch")

_REGISTRIES = ("_parameters", "_buffers", "_modules")
# Their objects, such as loggers, locks and graphs, are no part of a model's state.
_LIBRARIES = {*sys.stdlib_module_names, "torch", "numpy", "sympy"}


def _slots(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    namespaces: list[Any] = [vars(kind) for kind in value.__class__.__mro__]
    for namespace in (each for each in namespaces if "__slots__" in each):
        for name, slot in namespace.items():
            if isinstance(slot, MemberDescriptorType):
                with suppress(AttributeError):  # It is not set.
                    found[name] = slot.__get__(value)
    return found


def attributes_of(value: Any) -> dict[str, Any]:
    return {**getattr(value, "__dict__", {}), **_slots(value)}


def _has_own_attributes(value: Any) -> bool:
    kind: Any = value.__class__
    if issubclass(kind, (torch.nn.Module, SimpleNamespace, UserDict, UserList)):
        return True
    is_opaque = issubclass(kind, (torch.Tensor, type, enum.Enum))
    return not is_opaque and str(kind.__module__).partition(".")[0] not in _LIBRARIES


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    """Each with the step that leads to it in Python."""
    kind: Any = value.__class__
    if issubclass(kind, dict):
        yield from ((f"[{key!r}]", member) for key, member in value.items())
    elif issubclass(kind, list | tuple | deque | set):
        yield from ((f"[{index}]", member) for index, member in enumerate(value))
    if _has_own_attributes(value):
        for name, member in attributes_of(value).items():
            is_registry = name in _REGISTRIES and issubclass(member.__class__, dict)
            yield from ((f".{x}", y) for x, y in (member.items() if is_registry else [(name, member)]))


def holdings(root: Any) -> dict[str, Any]:
    """By path. What two paths lead to is looked into once."""
    found: dict[str, Any] = {}
    seen: set[int] = set()
    pending = deque([("", root)])
    while pending:
        path, value = pending.popleft()
        found[path.lstrip(".")] = value
        if id(value) not in seen:
            seen.add(id(value))
            pending += [(path + step, member) for step, member in _members(value)]
    return found


@contextmanager
def restored(model: Any) -> Generator[None]:
    """Each module and object in the model gets back its attributes, and each list and dict its members."""
    held = list(holdings(model).values())
    owners = [(x, _slots(x)) for x in held if _has_own_attributes(x)]
    attributes: list[Any] = [getattr(owner, "__dict__", {}) for owner, _ in owners]
    held += attributes + [each.get(name) for each in attributes for name in _REGISTRIES]
    containers = (x for x in held if issubclass(x.__class__, dict | list | set | deque))
    before = [(x, dict(x) if hasattr(x, "keys") else list(x)) for x in containers]
    try:
        yield
    finally:
        for container, content in before:
            if not _holds(container, content):
                container.clear()
                (container.update if issubclass(container.__class__, dict | set) else container.extend)(
                    content
                )
        for owner, slots in owners:
            for name in _slots(owner).keys() - slots.keys():
                object.__delattr__(owner, name)
            for name, value in slots.items():
                object.__setattr__(owner, name, value)


def _holds(container: Any, content: Any) -> bool:
    now, then = ([*x, *(x.values() if hasattr(x, "keys") else ())] for x in (container, content))
    return list(map(id, now)) == list(map(id, then))
