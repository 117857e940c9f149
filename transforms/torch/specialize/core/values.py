"""What the interpreter computes with: the closed union `Value`.

`born` is the time at which a thing was made, which tells whether it is older than the current branch or loop.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias, TypeVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Operation, SSAValue

from .....analysis.typed import Constant, Role, Typed
from .....dialects.onnx.builder import Facts
from .....dialects.prim import literal_type
from .....ir.op import ConstantBase
from .....ir.sizes import Expr
from .....ir.types import ObjectType
from .....support.diagnostics import Blocker, CompileError
from .....support.dtypes import DType

_T = TypeVar("_T")
Key: TypeAlias = int | float | str


class Device(str):
    """Its name, such as "cuda:0". Every tensor is on the CPU, wherever the program sends it."""

    __slots__ = ()


class Layout(IntEnum):
    """Of a sparse tensor, by PyTorch's numbers."""

    COO = 1
    CSR = 2
    CSC = 4


class Record(tuple["Value", ...]):
    """A named tuple."""

    fields: tuple[str, ...]


@dataclass(eq=False)
class Memory:
    """The storage of a tensor whose contents are known or which outlives the call, so that writes matter."""

    born: int
    attribute: str = ""
    overlaps: bool = False
    written_by: Operation | None = None
    may_be_resized: bool = False
    changing_axes: frozenset[int] = frozenset()
    """Those of saved state that `out=` may resize, and that must so have no fixed size."""


@dataclass(eq=False, slots=True)
class Runtime:
    """A value of the new program. `typed` is None after an op that cannot be lowered.

    A constant tensor has no `ssa` until its first use, and holds the op to copy in `constant`.
    `merged` says that it enters or leaves a branch or loop, so that it may go by another name too.
    """

    ssa: SSAValue | None
    typed: Typed | None
    born: int
    memories: frozenset[Memory] = frozenset()
    constant: ConstantBase | None = None
    merged: bool = False
    rows_of: "tuple[Value, Value] | None" = None
    """The tensor and the axis, if this is the list that `unbind` gives."""
    taken_from: "tuple[Value, Value] | None" = None
    """The list and the index, if this is an element."""

    @property
    def is_written(self) -> bool:
        return any(memory.written_by for memory in self.memories)

    @property
    def is_saved(self) -> bool:
        return any(memory.attribute for memory in self.memories)

    @property
    def known(self) -> Typed | None:
        """The type, without contents that a write may have changed."""
        return self.typed.without_contents if self.memories and self.is_written and self.typed else self.typed

    def has_role(self, role: Role) -> bool:
        return self.typed is not None and self.typed.role is role


@dataclass(eq=False, slots=True)
class Slot:
    """A place that the program can write. `attribute` is the saved attribute that it is, or lies in."""

    value: "Value"
    born: int
    attribute: str = ""


@dataclass(eq=False, slots=True)
class Box:
    """A list or dict. Its slot holds a `Content`, a Runtime list or an Opaque. A write replaces that."""

    slot: Slot
    read_only: bool = False

    @property
    def born(self) -> int:
        return self.slot.born


@dataclass(eq=False, slots=True)
class Object:
    """A module, an instance of a script class, or a member of an enum."""

    type: Attribute
    born: int
    slots: dict[str, Slot]
    read_only: bool = False


@dataclass(frozen=True)
class Row:
    """How each element of a list is built: the kind, labels and parts of a `Compound`, or a leaf.

    A "cell" is a tensor or a number, and "numbers" a list of numbers that is held as a tensor.
    A "constant" is None, or the string or number that is its label.
    """

    kind: "CompoundKind | Literal['cell', 'numbers', 'constant']"
    labels: tuple[Key, ...] = ()
    parts: "tuple[Row, ...]" = ()


CompoundKind: TypeAlias = Literal["tuple", "list", "items", "dict", "entries"] | Attribute | Row
"""A list's one part is its items, and a dict's its entries. An object has its class, Columns their Row."""


@dataclass(frozen=True, eq=False)
class Columns:
    """The content of a list of varying length, as one list for each `CELL` or `NUMBERS` in `row`."""

    row: Row
    lists: tuple[Runtime, ...]


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several values that share no ONNX type, such as None and a tensor. `tag` says which.

    An op on a choice is interpreted once per option, under a branch on the tag.
    """

    tag: Runtime
    options: "tuple[Value, ...]"
    origin: Operation


@dataclass(frozen=True)
class Opaque:
    """A value that ONNX cannot hold. That is no fault until a result or a branch depends on it."""

    reason: Blocker
    text: str = "..."
    attribute: str = ""
    """The state that it comes from, if `Unfollowed` knows what it may share. Else it cannot be written."""
    is_whole: bool = False
    """Whether it is what that attribute held, or something new, and none of the things put into it."""

    def refusal(self) -> CompileError:
        return CompileError(self.reason)


@dataclass(frozen=True)
class Unset:
    """What `prim.uninitialized` gives, and what an attribute holds before it is set."""


Content: TypeAlias = list["Value"] | dict[Key, "Value"] | Columns
"""What is in a Box. It is never changed, so boxes and branches can share it."""
Undecided: TypeAlias = Choice | Opaque | Unset
"""What an op cannot simply compute with."""
Value: TypeAlias = Constant | Runtime | tuple["Value", ...] | Box | Content | Object | Undecided

CPU = Device("cpu")
UNSET = Unset()
CELL, NUMBERS = Row("cell"), Row("numbers")
NESTED = ObjectType.new([StringAttr("NestedTensor")])
QUANTIZED: dict[Attribute, DType] = {
    ObjectType.new([StringAttr(f"q{dtype.long}")]): dtype for dtype in (DType.U8, DType.I8, DType.I32)
}
"""The types of the objects that stand for quantized tensors. A branch or loop copies them freely."""
SPARSE: dict[Attribute, Layout] = {ObjectType.new([StringAttr(f"Sparse{x.name}")]): x for x in Layout}


def make_tuple(items: Iterable[Value], fields: Iterable[Key]) -> tuple[Value, ...]:
    record = Record(items)
    record.fields = tuple(map(str, fields))
    return record if record.fields else tuple(record)


def fields_of(value: Value) -> tuple[str, ...]:
    return value.fields if isinstance(value, Record) else ()


def content_of(value: Value) -> Value:
    return value.slot.value if isinstance(value, Box) else value


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def is_quantized(value: Value) -> bool:
    return type(value) is Object and value.type in QUANTIZED


def is_sparse(value: Value) -> bool:
    return type(value) is Object and value.type in SPARSE


def typed_of(value: Value) -> Typed | None:
    """Of a run-time value, or of one that would hold this number."""
    if isinstance(value, (int, float)):
        return Typed.of_type(literal_type(value))
    return value.typed if isinstance(value, Runtime) else None


def tensor_facts(value: Value) -> Facts | None:
    if isinstance(value, Object) and value.type is NESTED:
        value = value.slots["padded"].value
    typed = value.typed if isinstance(value, Runtime) else None
    return typed.facts if typed and typed.role is Role.TENSOR else None


def symbolic_size(value: Value) -> Expr | None:
    """What a run-time number is in the user's symbols, if that is known."""
    if not isinstance(value, Runtime) or value.typed is None or not value.has_role(Role.NUMBER):
        return None
    return next((size for size in value.typed.facts.contents or () if isinstance(size, Expr)), None)


def expect(value: Value, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise unexpected(value)
    return value


def unexpected(value: Value) -> CompileError:
    """The refusal of a value that is not of the kind that an op takes."""
    if isinstance(value, Opaque):
        return value.refusal()
    if isinstance(value, Runtime) and value.typed is None:
        return CompileError("takes the result of an operator that cannot be lowered")
    return CompileError("takes a value whose kind is another, or is known only at run time")
