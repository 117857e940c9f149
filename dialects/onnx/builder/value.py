"""The values that lowerings compute with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, TypeAlias

from xdsl.ir import SSAValue

from ....ir import sizes
from ....ir.sizes import Dim, Shape
from ....ir.tensors import Array, DenseAttr
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from .. import ConstantOp
from .facts import Facts

UNKNOWN_RANK = (
    "the rank of an operand depends on run-time values, as after a squeeze of a symbolic size or a branch "
    "whose sides differ in rank; if the inputs' sizes decide it, give them as numbers in --input"
)


class Maker(Protocol):
    """What a value needs of the builder that made it."""

    has_shown_ir: bool

    def add_outermost(self, op: ConstantOp, /) -> ConstantOp: ...

    def constant(self, value: float, dtype: DType, /) -> "Value": ...

    def __getattr__(self, op_type: str) -> Callable[..., "Value"]: ...


class _Known(Protocol):
    @property
    def facts(self) -> Facts: ...

    @property
    def rank(self) -> int: ...


class ValueBase:
    """What the values of the ONNX builder and of the aten builder have in common."""

    __slots__ = ()

    @property
    def item(self: _Known) -> Any:
        """The only element, as a number or a symbolic size. None if it is unknown, or not the only one."""
        contents = self.facts.contents
        return contents[0] if contents is not None and len(contents) == 1 else None

    def axis(self: _Known, dim: int, extra: int = 0) -> int:
        """PyTorch's `dim` as an axis from 0, among `rank + extra`. A 0-d tensor counts as having one."""
        count = max(self.rank + extra, 1)
        if not -count <= dim < count:
            raise invalid(f"dimension {dim} is out of range for a tensor of type {self}")
        return dim % count

    def __bool__(self) -> NoReturn:
        raise CompileError("a value that must be known when converting is known only at run time")

    __index__ = __float__ = __bool__
    __array_ufunc__ = None  # So that `array * value` comes here.


class Value(ValueBase):
    """A tensor or sequence in the ONNX graph. Its operators emit ops, and take Python numbers too.

    They do not promote: both sides must have one dtype. `==` is identity; compare with `b.Equal`.
    """

    __slots__ = ("_source", "builder", "facts", "is_number")

    def __init__(self, builder: Maker, source: SSAValue | Array, facts: Facts) -> None:
        self.builder, self._source, self.facts = builder, source, facts
        self.is_number = False  # Whether it stands for a Python number, which ranks lowest in promotion.

    def __repr__(self) -> str:
        return str(self.facts.info)

    @property
    def ssa(self) -> SSAValue:
        self.builder.has_shown_ir = True
        return self.as_operand()

    def as_operand(self) -> SSAValue:
        """For code that only hands it to a new op, and does not look at what makes it or what uses it."""
        if not isinstance(self._source, SSAValue):  # A constant is emitted when it is first needed.
            self._source = self.builder.add_outermost(ConstantOp.of(DenseAttr.of(self._source))).result
        return self._source

    @property
    def dtype(self) -> DType:
        return self.facts.dtype

    @property
    def shape(self) -> Shape:
        """Each size is an int, an `Expr` or None. Compare sizes with `sizes.same`, never two with `==`."""
        if self.facts.shape is None:
            raise CompileError(UNKNOWN_RANK)
        return self.facts.shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def array(self) -> Array | None:
        """The elements, if this is a small constant."""
        return self.facts.array

    def size_at(self, dim: int) -> Dim:
        """As `shape[dim]`, but a tensor that has no such axis is refused."""
        if self.rank == 0:
            raise invalid("a 0-d tensor has no dimension to measure")
        return self.shape[self.axis(dim)]

    def _is_neutral(self, other: "Scalar", neutral: int) -> bool:
        return not isinstance(other, Value) and other == neutral and self.dtype is not DType.BOOL

    def __add__(self, other: "Scalar") -> "Value":
        return self if self.dtype.is_integer and self._is_neutral(other, 0) else self.builder.Add(self, other)

    def __sub__(self, other: "Scalar") -> "Value":
        return self if self._is_neutral(other, 0) else self.builder.Sub(self, other)

    def __rsub__(self, other: float) -> "Value":
        return self.builder.Sub(other, self)

    def __mul__(self, other: "Scalar") -> "Value":
        return self if self._is_neutral(other, 1) else self.builder.Mul(self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Scalar") -> "Value":
        """ONNX's Div, which truncates integers."""
        return self if self._is_neutral(other, 1) else self.builder.Div(self, other)

    def __rtruediv__(self, other: float) -> "Value":
        return self.builder.Div(other, self)

    def __floordiv__(self, other: "Size") -> "Value":
        """Python's floor division, of integers."""
        if self._is_neutral(other, 1) or sizes.at_most(0, sizes.minimum(dim_of(self), dim_of(other))):
            return self / other
        return (self - self % other) / other

    def __rfloordiv__(self, other: int) -> "Value":
        return self.builder.constant(other, self.dtype) // self

    def __mod__(self, other: "Size") -> "Value":
        """Python's remainder, of integers."""
        return self.builder.Mod(self, other)

    def __rmod__(self, other: int) -> "Value":
        return self.builder.Mod(other, self)

    def __neg__(self) -> "Value":
        return self.builder.Neg(self)

    def __lt__(self, other: "Scalar") -> "Value":
        return self.builder.Less(self, other)

    def __le__(self, other: "Scalar") -> "Value":
        return self.builder.LessOrEqual(self, other)

    def __gt__(self, other: "Scalar") -> "Value":
        return self.builder.Greater(self, other)

    def __ge__(self, other: "Scalar") -> "Value":
        return self.builder.GreaterOrEqual(self, other)

    def __and__(self, other: "Value | bool") -> "Value":
        return self.builder.And(self, other)

    def __or__(self, other: "Value | bool") -> "Value":
        return self.builder.Or(self, other)

    def __invert__(self) -> "Value":
        return self.builder.Not(self)


Size: TypeAlias = int | Value
"""An int, or a 0-d i64 value."""

Scalar: TypeAlias = int | float | Value
"""A Python number, or a 0-d value of type i64, f64 or bool."""


@dataclass(frozen=True)
class Complex:
    """A complex tensor. ONNX computes only with its two parts, which have one shape and one dtype."""

    real: Value
    imag: Value

    @property
    def dtype(self) -> DType:
        if self.real.dtype not in (DType.F32, DType.F64):
            raise CompileError(f"complex numbers of {self.real.dtype} are not supported")
        return DType.C128 if self.real.dtype is DType.F64 else DType.C64

    @property
    def facts(self) -> Facts:
        return Facts(self.dtype, self.real.facts.refined(self.imag.facts.shape).shape)


def dim_of(size: Size) -> Dim:
    """What is known of a size."""
    if not isinstance(size, Value):
        return size
    return size.item if size.dtype.is_integer else None
