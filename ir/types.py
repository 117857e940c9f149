"""The types of TorchScript values, and tensor types with named dimensions.

A tensor is xDSL's `tensor<?x3xf32, ["batch", ""]>`, whose encoding names the dynamic dimensions,
or `!prim.tensor` while not even its element type is known.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    NoneAttr,
    StringAttr,
    TensorType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute, ParametrizedAttribute, SSAValue, TypeAttribute
from xdsl.irdl import ParamAttrDef, irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.dtypes import DType
from .sizes import Dim, Expr, Shape, parse_dim, shape_text


class PrimType(ParametrizedAttribute, TypeAttribute):
    pass


def _atomic(name: str) -> Attribute:
    """A type without parameters. It exists once, also when it is parsed, so `is` can compare it."""
    definition = ParamAttrDef(f"prim.{name}", [])
    # `irdl_attr_definition` would generate a dataclass for each, at a millisecond of start-up.
    kind: Any = type(f"{name.title()}Type", (PrimType,), {"name": definition.name})
    kind.get_irdl_definition = staticmethod(lambda: definition)
    only = kind()
    kind.new = lambda _parameters: only  # pyright: ignore[reportUnknownLambdaType]
    return only


TENSOR = _atomic("tensor")
INT = _atomic("int")
FLOAT = _atomic("float")
BOOL = _atomic("bool")
COMPLEX = _atomic("complex")
NUMBER = _atomic("number")
STR = _atomic("str")
DEVICE = _atomic("device")
NONE = _atomic("none")
ANY = _atomic("any")

# The element type of the 0-d tensor that holds a Python number exactly, and the way back.
NUMBER_DTYPES = {BOOL: DType.BOOL, INT: DType.I64, FLOAT: DType.F64, COMPLEX: DType.C128}
NUMBER_HOLDERS = {dtype.kind: dtype for dtype in NUMBER_DTYPES.values()}
NUMBER_TYPES = {dtype.kind: number for number, dtype in NUMBER_DTYPES.items()}


@irdl_attr_definition
class ListType(PrimType):
    name = "prim.list"
    element: Attribute


@irdl_attr_definition
class OptionalType(PrimType):
    name = "prim.optional"
    element: Attribute


@irdl_attr_definition
class DictType(PrimType):
    name = "prim.dict"
    key: Attribute
    value: Attribute


@irdl_attr_definition
class TupleType(PrimType):
    """`!prim.tuple<!prim.int, !prim.str>`, or with field names `!prim.tuple<"size": !prim.int>`."""

    name = "prim.tuple"
    elements: ArrayAttr[Attribute]
    fields: ArrayAttr[StringAttr]

    def __init__(self, elements: Sequence[Attribute], fields: Sequence[str] = ()) -> None:
        super().__init__(ArrayAttr(elements), ArrayAttr(map(StringAttr, fields)))

    @property
    def field_names(self) -> list[str]:
        return [field.data for field in self.fields]

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        fields: list[StringAttr] = []

        def element() -> Attribute:
            if (field := parser.parse_optional_str_literal()) is not None:
                fields.append(StringAttr(field))
                parser.parse_punctuation(":")
            return parser.parse_type()

        elements = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, element)
        if fields and len(fields) != len(elements):
            parser.raise_error("name every field of a tuple, or none")
        return ArrayAttr(elements), ArrayAttr(fields)

    def print_parameters(self, printer: Printer) -> None:
        def element(index: int) -> None:
            if self.fields.data:
                printer.print_attribute(self.fields.data[index])
                printer.print_string(": ")
            printer.print_attribute(self.elements.data[index])

        with printer.in_angle_brackets():
            printer.print_list(range(len(self.elements)), element)


@irdl_attr_definition
class UnionType(PrimType):
    name = "prim.union"
    members: ArrayAttr[Attribute]


@dataclass(frozen=True, init=False)  # Or its subclasses would compare without the name.
class ClassType(PrimType):
    """An instance of a class of the program. Its methods are the functions named `CLASS.method`."""

    class_name: StringAttr

    @property
    def short_name(self) -> str:
        return self.class_name.data.rpartition(".")[2]


@irdl_attr_definition
class ModuleType(ClassType):
    """A module, or a module interface. Calling a method of another module opens a scope."""

    name = "prim.module"


@irdl_attr_definition
class ObjectType(ClassType):
    """A script class or an enum."""

    name = "prim.object"


TYPES: list[type[Attribute]] = [
    *map(type, (TENSOR, INT, FLOAT, BOOL, COMPLEX, NUMBER, STR, DEVICE, NONE, ANY)),
    *(ListType, OptionalType, DictType, TupleType, UnionType, ModuleType, ObjectType),
]


class TensorInfo(NamedTuple):
    """What a tensor type says. The shape is None if the rank is unknown."""

    dtype: DType
    shape: Shape | None

    def __str__(self) -> str:
        return f"{self.dtype}{'[...]' if self.shape is None else shape_text(self.shape)}"

    def join(self, other: "TensorInfo") -> "TensorInfo":
        """What holds of a tensor that has either shape."""
        if self.shape is None or other.shape is None or len(self.shape) != len(other.shape):
            return TensorInfo(self.dtype, None)
        return TensorInfo(self.dtype, tuple(a if a == b else None for a, b in zip(self.shape, other.shape)))


@lru_cache(maxsize=8192)
def tensor_type(dtype: DType, shape: Shape | None) -> Attribute:
    return shaped_type(dtype.element, shape)


def shaped_type(element: Any, shape: Shape | None) -> Attribute:
    if shape is None:
        return UnrankedTensorType[Any](element)
    sizes = [dim if isinstance(dim, int) else DYNAMIC_INDEX for dim in shape]
    names = [dim.text if isinstance(dim, Expr) else "" for dim in shape]
    return TensorType[Any](element, sizes, ArrayAttr(map(StringAttr, names)) if any(names) else NoneAttr())


def shape_in(type: Attribute) -> Shape | None:
    if not isinstance(type, TensorType):
        return None
    sizes = type.get_shape()
    encoding: Any = getattr(type.encoding, "data", ())
    encoding = encoding if encoding.__class__ is tuple else ()
    names = [name.data if isinstance(name, StringAttr) else "" for name in encoding]
    dims: list[Dim] = [size if size >= 0 else None for size in sizes]
    if len(names) == len(sizes):
        named = [parse_dim(name) if dim is None else None for dim, name in zip(dims, names)]
        dims = [name if isinstance(name, Expr) else dim for dim, name in zip(dims, named)]
    return tuple(dims)


def tensor_info(type: Attribute) -> TensorInfo | None:
    """Decode a tensor type. None for other types, and for a tensor of unknown element type."""
    # Hashing an xDSL type walks all of it, so the answer is kept on the instance.
    notes = vars(type)
    if "tensor_info" not in notes:
        element = getattr(type, "element_type", None) if is_tensor(type) else None
        dtype = element and DType.from_element(element)
        notes["tensor_info"] = TensorInfo(dtype, shape_in(type)) if dtype else None
    return notes["tensor_info"]


_TENSOR_CLASSES = frozenset({TensorType, UnrankedTensorType, type(TENSOR)})
_NUMBER_CLASSES = frozenset(map(type, (*NUMBER_DTYPES, NUMBER)))


def is_tensor(type: Attribute) -> bool:
    return type.__class__ in _TENSOR_CLASSES


def innermost(type: Attribute) -> Attribute:
    """What lies within any lists and optionals."""
    while isinstance(type, ListType | OptionalType):
        type = type.element
    return type


def is_number(type: Attribute) -> bool:
    return type.__class__ in _NUMBER_CLASSES


def dtype_of(value: SSAValue) -> DType | None:
    info = tensor_info(value.type)
    return info and info.dtype


def shape_of(value: SSAValue) -> Shape | None:
    info = tensor_info(value.type)
    return info and info.shape


def static_shape_of(value: SSAValue) -> tuple[int, ...] | None:
    shape = shape_of(value)
    numbers = tuple(dim for dim in shape or () if isinstance(dim, int))
    return numbers if numbers == shape else None
