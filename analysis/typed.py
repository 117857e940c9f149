"""What is known of the values of a PyTorch program, in the terms in which their types are inferred."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol, TypeAlias

from xdsl.ir import Attribute, Block, SSAValue

from ..dialects import prim
from ..dialects.aten.schema import SchemaType
from ..dialects.onnx.builder import Facts
from ..ir import types
from ..ir.sizes import Dim, Expr
from ..ir.tensors import tensor_data
from ..ir.types import NUMBER_DTYPES, NUMBER_TYPES, ListType, OptionalType, tensor_type
from ..support.diagnostics import CompileError


class Role(Enum):
    TENSOR = "tensor"
    NUMBER = "number"
    LIST = "list"


@dataclass(frozen=True, slots=True)
class Typed:
    """A run-time value of the program, with the facts of the ONNX value that will hold it.

    A number is held in a 0-d tensor, a list of numbers in a 1-D one, and a list of tensors in a sequence.
    """

    role: Role
    facts: Facts

    @staticmethod
    def of_type(type: Attribute) -> "Typed | None":
        if (info := types.tensor_info(type)) is not None:
            return Typed(Role.TENSOR, Facts(*info))
        if types.is_number(type):
            return Typed(Role.NUMBER, Facts(NUMBER_DTYPES[type], ())) if type in NUMBER_DTYPES else None
        element = Typed.of_type(type.element) if isinstance(type, ListType) else None
        return element.listed if element and element.role is not Role.LIST else None

    @property
    def type(self) -> Attribute:
        if self.role is Role.TENSOR:
            return tensor_type(self.facts.dtype, self.facts.shape)
        return (
            NUMBER_TYPES[self.facts.dtype.kind] if self.role is Role.NUMBER else ListType(self.element.type)
        )

    @property
    def element(self) -> "Typed":
        if self.facts.sequence:
            return Typed(Role.TENSOR, Facts(self.facts.dtype, self.facts.shape))
        return Typed(Role.NUMBER, Facts(self.facts.dtype, ()))

    @property
    def listed(self) -> "Typed":
        """A list of any number of such values."""
        dtype, shape, *_ = self.facts
        return Typed(
            Role.LIST, Facts(dtype, shape, None, True) if self.role is Role.TENSOR else Facts(dtype, (None,))
        )

    @property
    def without_contents(self) -> "Typed":
        return self if self.facts.contents is None else Typed(self.role, self.facts._replace(contents=None))


Constant: TypeAlias = bool | int | float | complex | str | None
Described: TypeAlias = Typed | Constant | list["Described"] | tuple["Described", ...]
"""An operand or a result as inference sees it: itself if it is known, and a list element by element."""

_PLAIN_TYPES = {"Tensor": types.TENSOR, "int": types.INT, "float": types.FLOAT, "bool": types.BOOL}
_PLAIN_TYPES.update(Scalar=types.NUMBER, str=types.STR)


def declared_type(declared: SchemaType) -> Attribute:
    """All that a schema says of a result."""
    if declared.kind == "List":
        return ListType(declared_type(declared.items[0]))
    return _PLAIN_TYPES.get(declared.kind, types.ANY)


def list_type(elements: Sequence[Attribute]) -> Attribute:
    """The type of a list of known length. Its elements' own types say more."""
    present = [element for element in elements if element != types.NONE]
    if not present:
        return ListType(types.NONE if elements else types.ANY)
    if all(map(types.is_tensor, present)):
        common = types.TENSOR
    elif all(element == present[0] for element in present):
        common = present[0]
    else:
        common = types.NUMBER if all(map(types.is_number, present)) else types.ANY
    return ListType(common if len(present) == len(elements) else OptionalType(common))


def type_of(described: Described) -> Attribute:
    """The type of a result that `TypeInference` describes."""
    if isinstance(described, Typed):
        return described.type
    if isinstance(described, list):
        return list_type([type_of(item) for item in described])
    return prim.literal_type(described)


def describe_value(value: SSAValue) -> Described:
    """An operand as `TypeInference` takes it."""
    op = value.owner
    if isinstance(op, prim.ConstantOp):
        data = tensor_data(op.value)
        return op.value if data is None else Typed(Role.TENSOR, Facts.of_data(data))
    if isinstance(op, prim.ListOp) and (op.operands or Typed.of_type(value.type) is None):
        return [describe_value(item) for item in op.operands]
    if (typed := Typed.of_type(value.type)) is None:
        raise CompileError(f"nothing is known of an operand of type {value.type}")
    return typed


def input_axis(body: Block, size: Dim) -> tuple[SSAValue, int] | None:
    """The first input of a function that has this symbolic size, and the axis."""
    shapes = ((x, types.shape_of(x) or ()) for x in body.args if isinstance(size, Expr))
    return next(((x, shape.index(size)) for x, shape in shapes if size in shape), None)


class Inference(Protocol):
    """The result types of aten ops. Lowerings know them, so a pass hands this to the analyses."""

    def results(self, name: str, arguments: Sequence[Described], count: int) -> list[Described]: ...
