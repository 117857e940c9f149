"""What the interpreter computes with.

None, numbers and strings are themselves, and a tuple is a tuple. The rest is here. `born` is the time
at which a thing was made, which tells whether it is older than the branch or loop being interpreted.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Operation, SSAValue

from ....analysis.typed import Role, Typed
from ....dialects.onnx.builder import Facts
from ....ir.op import ConstantBase
from ....ir.scopes import blocker_at
from ....ir.sizes import Expr
from ....ir.types import ObjectType
from ....support.diagnostics import Blocker, CompileError


class Device(str):
    __slots__ = ()


CPU = Device("cpu")


class Record(tuple[Any, ...]):
    """A named tuple."""

    fields: tuple[str, ...]


def make_tuple(items: Iterable[Any], fields: tuple[str, ...]) -> tuple[Any, ...]:
    if not fields:
        return tuple(items)
    record = Record(items)
    record.fields = fields
    return record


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


NO_MEMORY = frozenset[Memory]()


@dataclass(eq=False, slots=True)
class Runtime:
    """A value of the new program. `typed` is None after an op that cannot be lowered.

    A constant tensor has no `ssa` until its first use, and holds the op to copy in `constant`.
    `merged` says that it enters or leaves a branch or loop, so that it may go by another name too.
    """

    ssa: SSAValue | None
    typed: Typed | None
    born: int
    memories: frozenset[Memory] = NO_MEMORY
    constant: ConstantBase | None = None
    merged: bool = False
    made_by: tuple[Any, ...] = ()
    """The name and operands of the op that gave this list, or took this element from one."""

    @property
    def known(self) -> Typed | None:
        """The type, without contents that a write may have changed."""
        stale = self.memories and any(memory.written_by for memory in self.memories)
        return self.typed.without_contents if stale and self.typed else self.typed

    def has_role(self, role: Role) -> bool:
        return self.typed is not None and self.typed.role is role


def tensor_facts(value: Any) -> Facts | None:
    if isinstance(value, Object) and value.type is NESTED:
        value = value.slots["padded"].value
    return (
        value.typed.facts
        if isinstance(value, Runtime) and value.typed and value.has_role(Role.TENSOR)
        else None
    )


def symbolic_size(value: object) -> Expr | None:
    """What a run-time number is in the user's symbols, if that is known."""
    if not isinstance(value, Runtime) or value.typed is None or not value.has_role(Role.NUMBER):
        return None
    return next((size for size in value.typed.facts.contents or () if isinstance(size, Expr)), None)


@dataclass(eq=False, slots=True)
class Slot:
    """A place that the program can write. `attribute` is the saved attribute that it is, or lies in."""

    value: Any
    born: int
    attribute: str = ""


@dataclass
class Gradients:
    """The gradient mode, and the `requires_grad` flags, which are followed only if they `are_read`."""

    are_read: bool
    trainable: frozenset[str]
    """The saved tensors that have the flag."""
    mode: Slot = field(default_factory=lambda: Slot(False, 0))
    were_recorded: bool = False
    """Whether the mode may have been on."""
    flags: dict[SSAValue, Slot] = field(default_factory=dict[SSAValue, Slot])
    asked: set[SSAValue] = field(default_factory=set[SSAValue])


@dataclass(eq=False, slots=True)
class Box:
    """A list or dict. Its slot holds a Python list or dict, which is never changed, a Runtime or Columns."""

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
    slots: dict[str, Slot] = field(default_factory=dict[str, Slot])
    read_only: bool = False


@dataclass(frozen=True)
class Layout:
    """What all elements of a list have in common: the kind, labels and parts of a `Compound`, or a leaf."""

    kind: Hashable
    labels: tuple[Any, ...] = ()
    parts: "tuple[Layout, ...]" = ()


CELL = Layout("cell")
"""A tensor or a number."""
NUMBERS = Layout("numbers")
"""A list of numbers, which is held as a tensor."""
CONSTANT = "constant"
"""The kind of None or a string, which is then the only label."""


@dataclass(frozen=True, eq=False)
class Columns:
    """The content of a list of varying length, as one list for each `CELL` or `NUMBERS` in `layout`."""

    layout: Layout
    lists: tuple[Runtime, ...]


NESTED = ObjectType.new([StringAttr("NestedTensor")])


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several values that share no ONNX type, such as None and a tensor. `tag` says which.

    An op on a choice is interpreted once per option, under a branch on the tag.
    """

    tag: Runtime
    options: tuple[Any, ...]
    origin: Operation


class Switch(NamedTuple):
    """What is known of a run-time number that is one of two constants."""

    condition: Runtime
    then: Any
    otherwise: Any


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


class _Unset:
    def __repr__(self) -> str:
        return "UNSET"


UNSET = _Unset()
"""What `prim.uninitialized` gives, and what an attribute holds before it is set."""

UNDECIDED = frozenset({Choice, Opaque, _Unset})
"""The classes of the values that an op cannot simply compute with."""


class Raised(Exception):
    """The program cannot get past this point. `because` is the condition that has led here."""

    def __init__(self, op: Operation, message: str, because: str = "") -> None:
        super().__init__(message)
        self.op, self.message, self.because = op, message, because

    @property
    def blocker(self) -> Blocker:
        reason = f", since {self.because}" if self.because else ""
        return blocker_at(self.op, f"with these inputs the model raises: {self.message}{reason}")


class Rejected(Raised):
    """A guard does not hold."""

    @property
    def blocker(self) -> Blocker:
        return blocker_at(
            self.op, f"{self.message}, but with these inputs {self.because or 'that is not so'}"
        )


class Unreachable(Raised):
    """A read of a value that was never set, which TorchScript allows only on paths that no run takes."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op, "reads a value that was never set")
