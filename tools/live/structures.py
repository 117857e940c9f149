"""Takes arguments and results apart, and puts them together again, with no entry in PyTorch's registries."""

import copy
import dataclasses
import enum
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from . import caches
from .holdings import attributes_of, holdings

torch: Any = import_module("torch")
pytree: Any = import_module("torch.utils._pytree")

Path: TypeAlias = tuple[str | int, ...]  # Keys and field names are text, and positions are numbers.

NUMBERS = (bool, int, float, torch.SymBool, torch.SymInt, torch.SymFloat)
CONSTANTS = (*NUMBERS, complex, str, bytes, type(None), enum.Enum, torch.dtype, torch.device)


class Container(NamedTuple):
    """`rebuild` makes a new one like it from other members."""

    members: Mapping[Any, Any]
    rebuild: Callable[[list[Any]], Any]


def is_tensor(value: object) -> bool:
    return isinstance(value, torch.Tensor)


def version_of(tensor: Any) -> object:
    """It changes with each write. A tensor of inference mode counts none, so it never equals the last."""
    return object() if tensor.is_inference() else tensor._version


def info_of(tensor: Any) -> TensorInfo:
    return TensorInfo(DType.named(str(tensor.dtype).removeprefix("torch.")), tuple(tensor.shape))


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def _container(value: Any, path: Path) -> Container | None:
    """None for a tensor or a constant. Any other object could hide a tensor, and is refused."""
    kind: Any = value.__class__
    if is_tensor(value) or isinstance(value, CONSTANTS):
        return None
    if caches.is_cache(value):
        return Container(dict(enumerate(caches.layers_of(value))), partial(caches.with_layers, value))
    if registered := _registered(value):
        is_named_tuple = issubclass(kind, tuple) and hasattr(value, "_fields")
        return _whole(value, path, registered) if is_named_tuple else registered
    if issubclass(kind, Mapping):
        members = {str(key): member for key, member in value.items()}
        if len(members) < len(value):
            raise CompileError(f"two keys of {_place(path)} are the same as text; rename one")
        return _whole(value, path, Container(members, partial(_with_items, value)))
    if dataclasses.is_dataclass(kind):
        # What __post_init__ adds counts too. Running that again could change a field twice.
        names = [field.name for field in dataclasses.fields(value)] + list(attributes_of(value))
        members = {name: getattr(value, name) for name in names if hasattr(value, name)}
        return Container(members, partial(_with_attributes, value, list(members)))
    if issubclass(kind, list | tuple):
        return _whole(value, path, Container(dict(enumerate(list[Any](value))), kind))
    raise CompileError(
        f"{_place(path)} is a {kind.__name__}; arguments and results may be tensors, numbers, strings and "
        "None, in tuples, lists, dicts, dataclasses and Hugging Face caches"
    )


def _place(path: Path) -> str:
    return f"'{dotted(path)}'" if path else "the result"


def _whole(value: Any, path: Path, container: Container) -> Container:
    """A subclass of a container may have attributes too. Some repeat a member, for access as `batch.x`."""

    def rebuild(members: list[Any]) -> Any:
        new, by_label = container.rebuild(members), dict(zip(container.members, members))
        if getattr(value, "__dict__", None) is value:
            object.__setattr__(new, "__dict__", new)
        for name, attribute in attributes_of(value).items() if new.__class__ is value.__class__ else ():
            if name in by_label and container.members[name] is attribute:
                object.__setattr__(new, name, by_label[name])
            elif name not in attributes_of(new):
                object.__setattr__(new, name, attribute)
        inputs = set(map(id, _tensors_in(members).values()))
        if hidden := [place for place, x in _tensors_in(new).items() if id(x) not in inputs]:
            raise CompileError(
                f"{_place(path)} holds a tensor in its attribute '{hidden[0]}', which would be no input; "
                "make it a member, or pass a dict or a dataclass"
            )
        return new

    return Container(container.members, rebuild)


def _tensors_in(value: object) -> dict[str, Any]:
    return {path: x for path, x in holdings(value).items() if is_tensor(x)}


def _registered(value: Any) -> Container | None:
    def is_member(each: object) -> bool:
        return each is not value

    members, tree = pytree.tree_flatten(value, is_leaf=is_member)
    if tree.is_leaf():
        return None
    match list[Any](value) if hasattr(value, "keys") else getattr(value, "_fields", tree.context):
        case [[*keys], [*_]] | [*keys] if len(keys) == len(members):  # A dataclass also lists absent fields.
            labels = list(map(str, keys))
        case _:
            labels = range(len(members))
    if len(set(labels)) < len(members) or "return_types" in value.__class__.__module__:
        labels = range(len(members))
    return Container(dict(zip(labels, members)), tree.unflatten)


def _with_items(mapping: Any, members: list[Any]) -> Any:
    new = copy.copy(mapping) if hasattr(mapping, "__setitem__") else dict(mapping)
    for name, attribute in attributes_of(new).items():
        # The members may be kept there, and the user's mapping must stay as it is.
        if issubclass(attribute.__class__, dict | list):
            object.__setattr__(new, name, copy.copy(attribute))
    for key, member in zip(list(mapping), members, strict=True):
        new[key] = member
    return new


def _with_attributes(instance: Any, names: list[str], members: list[Any]) -> Any:
    new = copy.copy(instance)
    for name, member in zip(names, members, strict=True):
        object.__setattr__(new, name, member)  # The class may be frozen.
    return new


def walk(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any, bool]]:
    """`value` and all that it holds, each with its path and whether it is a leaf."""
    container = _container(value, path)
    yield path, value, container is None
    for label, member in container.members.items() if container else ():
        yield from walk(member, (*path, label))


def _is_numbers(value: Any) -> bool:
    """A list such as `size=[2,3]` has one spec."""
    return issubclass(value.__class__, list | tuple) and all(isinstance(item, NUMBERS) for item in value)


def leaves(value: Any, path: Path = ()) -> dict[str, Any]:
    """The tensors and constants in `value`, under their dotted names."""
    container = None if _is_numbers(value) else _container(value, path)
    if container is None:
        return {dotted(path): value}
    found: dict[str, Any] = {}
    for label, member in container.members.items():
        inner = leaves(member, (*path, label))
        if clash := next((name for name in inner if name in found), None):
            raise CompileError(f"two members have the name '{clash}'; rename the key that holds a dot")
        found |= inner
    return found


def replaced(value: Any, new: Mapping[str, Any], path: Path = ()) -> Any:
    """A copy of all containers in `value`, with the `new` members in place of those that have their names."""
    if path and dotted(path) in new:
        return copy.copy(member) if _is_numbers(member := new[dotted(path)]) else member
    if (container := _container(value, path)) is None:
        return value
    return container.rebuild([replaced(x, new, (*path, label)) for label, x in container.members.items()])
