"""What a saved value contains, and the constant that each of its tensors becomes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from xdsl.ir import Attribute

from ...dialects import prim
from ...ir import gradients
from ...ir.literals import to_attribute
from ...ir.types import tensor_type
from ..saved import Instance, QuantizedTensor, SparseTensor, Tensor, overlapping

_PLAIN = frozenset({bool, int, float, str, type(None)})


def walk(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """The objects and tensors in a saved value, with their paths."""
    stack = [(path, value)]
    while stack:
        path, value = stack.pop()
        if isinstance(value, (Instance, Tensor, QuantizedTensor, SparseTensor)):
            yield path, value
        if not isinstance(value, Tensor):
            stack += [(_join(path, key), x) for key, x in reversed(_items(value)) if type(x) not in _PLAIN]


def _join(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def _items(value: object) -> list[tuple[object, object]]:
    match value:
        case Instance():
            return _items(value.state) or [("state", value.state)]
        case dict():
            return list(cast("dict[object, object]", value).items())
        case list() | tuple():
            return list(enumerate(cast("list[object]", value)))
        case QuantizedTensor() | SparseTensor():
            return list(vars(value).items())
        case _:
            return []


@dataclass
class SavedTensor:
    tensor: Tensor
    name: str = ""
    overlaps: bool = False
    index: int | None = None
    """Of one without a name. It tells two tensors apart that have the same elements."""
    tied: list[str] = field(default_factory=list[str])
    twins: list[str] = field(default_factory=list[str])

    @cached_property
    def _attributes(self) -> dict[str, Attribute]:
        marks: dict[str, Any] = {
            "name": self.name or None,
            "overlaps": self.overlaps or None,
            "index": self.index,
            gradients.TIED: self.tied or None,
            gradients.TWINS: self.twins or None,
        }
        given = {key: to_attribute(mark) for key, mark in marks.items() if mark is not None}
        return {"value": self.tensor.attribute(), **given}

    def constant(self) -> prim.ConstantOp:
        type = tensor_type(self.tensor.dtype, self.tensor.shape)
        return prim.ConstantOp.create(result_types=[type], attributes=self._attributes)


class Tensors(dict[Tensor, SavedTensor]):
    """One entry for each distinct view of a storage, so that tied weights become one constant."""

    def __missing__(self, tensor: Tensor) -> SavedTensor:
        saved = self[tensor] = SavedTensor(tensor)
        return saved


def find_tensors(contents: list[tuple[str, object]], *, named: bool) -> Tensors:
    """A tensor is named after the first attribute that holds it, and only failing that after a list."""
    attributes = [
        (_join(path, key), item)
        for path, value in contents
        if isinstance(value, Instance)
        for key, item in _items(value)
        if isinstance(item, Tensor)
    ]
    direct = {id(tensor) for _, tensor in attributes}
    others = [(path, each) for path, each in contents if isinstance(each, Tensor) and id(each) not in direct]
    tensors = Tensors()
    for path, tensor in (*attributes, *others):
        if (first := tensors.get(tensor)) is None:
            tensors[tensor] = SavedTensor(tensor, path) if named else SavedTensor(tensor, index=len(tensors))
        elif named:
            (first.tied if first.tensor is tensor else first.twins).append(path)
    for tensor in overlapping([*tensors]):
        tensors[tensor].overlaps = True
    return tensors
