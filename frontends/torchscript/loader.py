"""The values in an archive's pickles, as the ops that make them."""

from dataclasses import replace
from typing import Any, cast

from xdsl.ir import Attribute, Operation

from ...analysis.static_types import dict_of, is_subtype, list_of, members, type_text, union_of
from ...dialects import aten, prim
from ...ir import program
from ...ir.types import ANY, DEVICE, FLOAT, INT, NONE, TENSOR, ClassType, DictType, ListType, TupleType
from ..saved import (
    FOUR_BITS,
    Device,
    EnumMember,
    Instance,
    QuantizedTensor,
    SparseTensor,
    Tensor,
    Unsupported,
)
from .emitter import Emitter, Value, name_attribute
from .library import Class
from .saved_tensors import Tensors
from .syntax import NOT_LITERAL, literal_value
from .unit import Unit

_CONTAINER_TYPES: dict[type, type[Attribute]] = {list: ListType, tuple: TupleType, dict: DictType}
_STATE = name_attribute(("state",))


def enum_member(emit: Emitter, enum: Class, name: str) -> Value:
    value = literal_value(enum.values[name])
    if value is NOT_LITERAL:
        raise enum.file.damaged(enum.values[name], "a member of an enum is not a literal")
    fields = name_attribute(("name", "value"))
    return emit.op(prim.ObjectOp, [emit.constant(name), emit.constant(value)], [enum.type], fields=fields)[0]


class Loader:
    """With `used`, modules get only those attributes, besides their tensors and submodules."""

    def __init__(self, unit: Unit, emit: Emitter, tensors: Tensors, used: set[str] | None = None) -> None:
        self._unit, self._emit, self._tensors, self._used = unit, emit, tensors, used
        self._mutable: dict[int, Value] = {}

    def load(self, saved: object, declared: Attribute = ANY) -> Value:
        value = self._mutable.get(id(saved)) or self._build(saved, declared)
        if not is_subtype(value.type, declared):
            raise self._unit.archive.damaged(
                f"it holds a {type_text(value.type)} where its code declares a {type_text(declared)}"
            )
        if isinstance(saved, (list, dict, Instance)):
            self._mutable[id(cast(object, saved))] = value
        return value

    def _build(self, saved: object, declared: Attribute) -> Value:
        emit = self._emit
        match saved:
            case Tensor():
                held = self._tensors[saved]
                return emit.shared(id(held), held.constant)
            case Instance():
                return self._object(saved, self._unit.library.class_named(saved.class_name))
            case list() | tuple() | dict():
                return self._container(cast(Any, saved), declared)
            case EnumMember():
                enum = self._unit.library.class_named(saved.class_name)
                for name, node in enum.values.items():
                    if literal_value(node) == saved.value:
                        return enum_member(emit, enum, name)
                raise self._unit.archive.damaged(f"{saved.value!r} is not a member of {saved.class_name}")
            case Device():
                return emit.constant(saved.name, DEVICE)
            case QuantizedTensor(bits=4):
                return emit.custom(FOUR_BITS, [], TENSOR)
            case QuantizedTensor():
                kind, axis = ("tensor", []) if saved.axis is None else ("channel", [saved.axis])
                parts = [self.load(part) for part in (saved.integers, saved.scale, saved.zero_point, *axis)]
                made = emit.operator(f"aten::_make_per_{kind}_quantized_tensor", parts)
                program.put(cast(Operation, made.ssa.owner), aten.SAVED, True)
                return made
            case SparseTensor(offsets, indices, values, shape):
                kind, held = ("csr", [offsets, indices, values]) if offsets else ("coo", [indices, values])
                parts = [*map(self.load, held), self.load(list(shape), list_of(INT))]
                return emit.operator(f"aten::sparse_{kind}_tensor", parts)
            case Unsupported():
                return emit.custom(saved.description, [], TENSOR)
            case None if not is_subtype(NONE, declared):
                # PyTorch lets a submodule or an undefined tensor be None whatever its declared type.
                return Value(emit.constant(None).ssa, declared)
            case int() if declared is FLOAT:
                return emit.constant(float(saved))
            case _:
                return emit.constant(saved)

    def _container(self, saved: Any, declared: Attribute) -> Value:
        wanted = _CONTAINER_TYPES[saved.__class__]
        candidates = [member for member in members(declared) if isinstance(member, wanted)]
        known = candidates[0] if len(candidates) == 1 else None
        if wanted is TupleType:
            if isinstance(known, TupleType) and len(known.elements) == len(saved):
                return self._emit.value(prim.TupleOp, list(map(self.load, saved, known.elements)), known)
            return self._emit.tuple([self.load(item) for item in saved])
        if wanted is ListType:
            items = [self.load(item, known.element if isinstance(known, ListType) else ANY) for item in saved]
            return self._emit.value(prim.ListOp, items, known or list_of(_common_type(items)))
        types = (known.key, known.value) if isinstance(known, DictType) else (ANY, ANY)
        items = [self.load(item, type) for pair in saved.items() for item, type in zip(pair, types)]
        known = known or dict_of(_common_type(items[::2]), _common_type(items[1::2]))
        return self._emit.value(prim.DictOp, items, known)

    def _object(self, saved: Instance, owner: Class) -> Value:
        emit = self._emit
        if not isinstance(owner.type, ClassType):
            raise self._unit.archive.damaged(f"it holds an object of {owner.name}, which is a tuple")
        if owner.is_packed:
            return emit.op(prim.ObjectOp, [self.load(_with_bytes(saved.state))], [owner.type], fields=_STATE)[
                0
            ]
        if owner.is_native:
            return emit.custom(owner.name.removeprefix("__torch__."), [], owner.type)
        self._unit.instantiated[owner] = None
        if restore := owner.methods.get("__setstate__"):
            if len(restore.parameters) != 2:
                raise restore.file.damaged(restore.node, "__setstate__ does not take one argument")
            state = self.load(saved.state, restore.parameters[1].type)
            self._unit.request(restore)
            empty = emit.value(prim.ObjectOp, [], owner.type)
            emit.value(prim.CallMethodOp, [empty, state], restore.result, method="__setstate__")
            return empty
        fields = self._fields(saved.state, owner)
        return emit.op(prim.ObjectOp, [*fields.values()], [owner.type], fields=name_attribute((*fields,)))[0]

    def _fields(self, state: Any, owner: Class) -> dict[str, Value]:
        fields: dict[str, Value] = {}
        used = self._used if owner.base == "Module" else None
        for name in owner.annotations:
            if name in owner.values:
                continue
            if state.__class__ is not dict or name not in state:
                raise self._unit.archive.damaged(f"a saved {owner.name} lacks its attribute {name}")
            saved = state[name]
            if used is None or name in used or isinstance(saved, Tensor) or self._is_module(saved):
                fields[name] = self.load(saved, owner.attribute_type(name) or ANY)
        return fields

    def _is_module(self, saved: object) -> bool:
        return (
            isinstance(saved, Instance) and self._unit.library.class_named(saved.class_name).base == "Module"
        )


def _with_bytes(state: Any) -> object:
    """A packed table ends in the bits of a level, so its tensor can stand as bytes."""
    match state:
        case (version, [QuantizedTensor() as table], numbers, [_]):
            return version, [replace(table, bits=None)], numbers, [table.bits or 8]
        case _:
            return state


def _common_type(values: list[Value]) -> Attribute:
    return union_of(value.type for value in values)
