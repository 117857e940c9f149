"""The arguments, attributes and results of TorchScript, and their members by name."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, cast

import numpy as np
from xdsl.ir import Attribute

from ....ir import types
from ....ir.tensors import Array
from ....transforms.torch.specialize.entry.results import output_name
from ....transforms.torch.specialize.entry.spec_names import is_below
from ..reference import Feed
from .base import no_input_for
from .sparse_parts import is_sparse, parts_of
from .tensors import flatten, like, to_tensor, torch


def named_results(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """A result and all its members, under the names that they have as outputs."""
    yield output_name(path), value
    kind: Any = value.__class__
    if issubclass(kind, list | tuple):
        parts = dict(zip(getattr(value, "_fields", range(len(value))), value))
    else:
        is_leaf = issubclass(kind, torch.Tensor | Enum)
        parts = value if issubclass(kind, dict) else {} if is_leaf else getattr(value, "__dict__", {})
    for label, part in parts.items():
        yield from named_results(part, (*path, str(label)))


def by_reference(value: Any) -> Any:
    """TorchScript copies Python's lists and dicts, so that changes to them would not show."""
    kind: Any = value.__class__
    if kind is tuple:
        return tuple(map(by_reference, value))
    return torch.jit.script(value) if kind in (list, dict) and value else value


def members_of(name: str, type: Attribute, value: Any) -> Iterator[tuple[str, list[Array]]]:
    """An argument and all its parts, under each name that a spec may give them."""
    type = type.element if isinstance(type, types.OptionalType) else type
    parts: list[tuple[object, Attribute, Any]] = []
    if value is not None and isinstance(type, types.DictType):
        parts = [(key, type.value, item) for key, item in value.items()]
    elif value is not None and isinstance(type, types.ListType):
        parts = [(i, type.element, item) for i, item in enumerate(value)]
    elif value is not None and isinstance(type, types.TupleType):
        parts = [*zip(range(len(value)), type.elements, value), *zip(type.field_names, type.elements, value)]
    if isinstance(type, types.ListType) and types.is_number(type.element):
        yield name, [np.asarray([item for *_, item in parts])]
    else:
        yield name, flatten([item for *_, item in parts] or value)
    for label, inner, item in parts:
        yield from members_of(f"{name}.{label}", inner, item)


def labels_below(feed: Feed, name: str) -> list[str]:
    """What follows `name` in the names that reach into it."""
    return [each[len(name) + 1 :] for each in feed if is_below(each, name)]


def argument_from(feed: Feed, name: str, type: Attribute) -> Any:
    if name in feed:
        return _leaf(feed[name], type)
    type = type.element if isinstance(type, types.OptionalType) else type
    rests = labels_below(feed, name)
    labels = list(dict.fromkeys(rest.partition(".")[0] for rest in rests))
    if isinstance(type, types.TupleType):
        fields = type.field_names
        keys = (str(i) if not fields or str(i) in labels else fields[i] for i in range(len(type.elements)))
        return tuple(argument_from(feed, f"{name}.{key}", each) for key, each in zip(keys, type.elements))
    if isinstance(type, types.ListType) and labels:
        return [argument_from(feed, f"{name}.{i}", type.element) for i in range(len(labels))]
    if isinstance(type, types.DictType) and labels:
        return {
            int(label) if type.key == types.INT else label: argument_from(feed, f"{name}.{label}", type.value)
            for label in (rests if types.is_tensor(type.value) else labels)
        }
    raise no_input_for(name)


def _leaf(value: Any, type: Attribute) -> Any:
    if isinstance(type, types.OptionalType):
        return None if value is None else _leaf(value, type.element)
    members = type.members.data if isinstance(type, types.UnionType) else (type,)
    if isinstance(value, np.ndarray):
        takes_tensor = any(types.is_tensor(member) or member == types.ANY for member in members)
        return to_tensor(value) if takes_tensor else _leaf(cast(Array, value).tolist(), type)
    if isinstance(type, types.ListType):
        return [_leaf(item, type.element) for item in value]
    if isinstance(type, types.TupleType):
        return tuple(map(_leaf, value, type.elements))
    if type == types.FLOAT:
        return float(value)
    return to_tensor(value) if types.is_tensor(type) else "cpu" if type == types.DEVICE else value


def _key(holder: Any, label: str) -> Any:
    if isinstance(holder, dict):
        return next(key for key in (*cast("dict[Any, Any]", holder), label) if str(key) == label)
    return int(label) if label.isdecimal() else holder._fields.index(label)


def part_of(holder: Any, label: str) -> Any:
    if is_sparse(holder):
        return parts_of(holder)[label]
    items: Any = holder
    return items[_key(items, label)] if isinstance(holder, (dict, list, tuple)) else getattr(holder, label)


def with_part(holder: Any, labels: list[str], value: Any) -> Any:
    """`holder` with the part that `labels` lead to replaced. Modules and objects change in place."""
    if not labels:
        if isinstance(value, torch.Tensor):
            return value
        new = like(holder, value)
        if isinstance(holder, torch.Tensor) and getattr(new, "dtype", None) == holder.dtype:
            holder.data = new  # Other attributes may be the same tensor.
            return holder
        return new
    label, *rest = labels
    holder = () if holder is None else holder
    if holder.__class__ is tuple and label.isdecimal():  # A tuple in place of None grows part by part.
        holder += (None,) * (int(label) + 1 - len(holder))
    new = with_part(part_of(holder, label), rest, value)
    kind: Any = holder.__class__
    if not issubclass(kind, dict | list | tuple):
        setattr(holder, label, new)
        return holder
    items: Any = dict(holder) if kind is dict else list(holder)
    items[_key(holder, label)] = new
    return tuple(items) if isinstance(holder, tuple) else items
