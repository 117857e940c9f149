"""TorchScript's rules for types: which value can stand for which, and what two branches have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute

from ..dialects.aten.schema import SchemaType
from ..ir.types import (
    ANY,
    BOOL,
    COMPLEX,
    DEVICE,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    STR,
    TENSOR,
    ClassType,
    DictType,
    ListType,
    OptionalType,
    TupleType,
    UnionType,
    is_number,
)
from ..support.diagnostics import CompileError
from ..support.limits import MAX_TYPE_PARTS

PLAIN_TYPES = {
    **{"Tensor": TENSOR, "int": INT, "float": FLOAT, "bool": BOOL, "complex": COMPLEX, "str": STR},
    **{"number": NUMBER, "Device": DEVICE, "NoneType": NONE, "Any": ANY},
}
SCHEMA_TYPES = PLAIN_TYPES | {"Scalar": NUMBER}
_NAMES = {id(type): name for name, type in PLAIN_TYPES.items()}


def _counted(type: Attribute, parts: Iterable[Attribute]) -> Attribute:
    """A few lines of `b = (a, a)` would otherwise make a type that takes forever to hash or print."""
    count = vars(type)["parts"] = 1 + sum(vars(part).get("parts", 1) for part in parts)
    if count > MAX_TYPE_PARTS:
        raise CompileError(f"a type in the model's code is over the limit of {MAX_TYPE_PARTS} parts")
    return type


@lru_cache(maxsize=256)
def list_of(element: Attribute) -> Attribute:
    return _counted(ListType(element), [element])


def dict_of(key: Attribute, value: Attribute) -> Attribute:
    return _counted(DictType(key, value), [key, value])


def tuple_of(elements: Sequence[Attribute], fields: Sequence[str] = ()) -> Attribute:
    return _counted(TupleType(elements, fields), elements)


def members(type: Attribute) -> Sequence[Attribute]:
    """The alternatives of an optional or a union, or else the type itself."""
    if isinstance(type, OptionalType):
        return (*members(type.element), NONE)
    return type.members.data if isinstance(type, UnionType) else (type,)


def union_of(types: Iterable[Attribute]) -> Attribute:
    flat = list(dict.fromkeys(member for type in types for member in members(type)))
    if len(flat) == 1:
        return flat[0]
    if ANY in flat or not flat:
        return ANY
    if len(flat) == 2 and NONE in flat:
        return _counted(OptionalType(flat[flat[0] is NONE]), flat)
    return _counted(UnionType(ArrayAttr(flat)), flat)


def mentions_interface(type: Attribute) -> bool:
    match type:
        case ListType() | OptionalType():
            return mentions_interface(type.element)
        case DictType():
            return mentions_interface(type.value)
        case TupleType():
            return any(map(mentions_interface, type.elements))
        case UnionType():
            return any(map(mentions_interface, type.members))
        case _:
            return bool(vars(type).get("is_interface"))


def is_subtype(type: Attribute, of: Attribute) -> bool:
    if type is of or of is ANY:
        return True
    if isinstance(type, (OptionalType, UnionType)):
        return all(is_subtype(member, of) for member in members(type))
    if isinstance(of, (OptionalType, UnionType)):
        return any(is_subtype(type, member) for member in members(of))
    if isinstance(type, TupleType) and isinstance(of, TupleType):
        return len(type.elements) == len(of.elements) and all(map(is_subtype, type.elements, of.elements))
    if isinstance(type, ClassType) and vars(of).get("is_interface"):
        return True
    return is_number(type) if of is NUMBER else type == of


def _are_numbers(first: Attribute, second: Attribute) -> bool:
    return is_number(first) and is_number(second)


def may_be(
    type: Attribute, wanted: Attribute, alike: Callable[[Attribute, Attribute], bool] = _are_numbers
) -> bool:
    """False if no value of `type` could do where `wanted` is declared. `alike` tells what else will do."""
    if is_subtype(type, wanted) or type is ANY or alike(type, wanted):
        return True
    if isinstance(type, (OptionalType, UnionType)) or isinstance(wanted, (OptionalType, UnionType)):
        return any(may_be(each, other, alike) for each in members(type) for other in members(wanted))
    if isinstance(type, TupleType) and isinstance(wanted, TupleType):
        pairs = zip(type.elements, wanted.elements)
        return len(type.elements) == len(wanted.elements) and all(may_be(*pair, alike) for pair in pairs)
    if isinstance(type, ListType) and isinstance(wanted, ListType):
        return may_be(type.element, wanted.element, alike)
    if isinstance(type, DictType) and isinstance(wanted, DictType):
        return may_be(type.key, wanted.key, alike) and may_be(type.value, wanted.value, alike)
    return is_subtype(wanted, type)


def unify(first: Attribute, second: Attribute) -> Attribute:
    """The narrowest type that holds the values of both."""
    if is_subtype(second, first):
        return first
    if is_subtype(first, second):
        return second
    if is_number(first) and is_number(second):
        return NUMBER
    if isinstance(first, TupleType) and isinstance(second, TupleType):
        common = list(map(unify, first.elements, second.elements))
        if len(first.elements) == len(second.elements):
            return tuple_of(common)
    return union_of([first, second])


def container_type(name: str | None, parts: list[Attribute]) -> Attribute | None:
    """`List[T]` and its like, as code and schemas both write them. None for any other name."""
    match name, parts:
        case "List", [element]:
            return list_of(element)
        case "Optional", [element]:
            return union_of([element, NONE])
        case "Dict", [key, value]:
            return dict_of(key, value)
        case "Tuple", _:
            return tuple_of(parts)
        case _:
            return None


def static_type(declared: SchemaType, bound: Mapping[str, Attribute]) -> Attribute:
    """The type of a schema's argument or result. `bound` has the types of its variables, such as `t`."""
    container = container_type(declared.kind, [static_type(item, bound) for item in declared.items])
    if container is not None:
        return container
    return bound.get(declared.kind) or SCHEMA_TYPES.get(declared.kind, ANY)


def type_text(type: Attribute) -> str:
    """A type as TorchScript writes it."""
    match type:
        case ClassType():
            return type.short_name
        case ListType():
            head, parts = "List", [type.element]
        case OptionalType():
            head, parts = "Optional", [type.element]
        case DictType():
            head, parts = "Dict", [type.key, type.value]
        case TupleType():
            head, parts = "Tuple", type.elements.data
        case UnionType():
            head, parts = "Union", type.members.data
        case _:
            return _NAMES[id(type)]
    return f"{head}[{', '.join(map(type_text, parts))}]"
