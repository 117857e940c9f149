"""The table of Caffe2 operators.

    @converts("FC")
    def fully_connected(b: OnnxBuilder, args: Arguments, x: Value, weight: Value, bias: Value) -> Value: ...

The function takes the op's inputs by position, and returns its first output, or a sequence of as many of
its outputs as can be given. It refuses by raising CompileError.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ....dialects.caffe2 import NetOp
from ....dialects.caffe2.netdef import DATA_TYPES
from ....dialects.onnx import ConstantOp
from ....dialects.onnx.builder import Value
from ....ir import sizes
from ....ir.tensors import INLINE_LIMIT, tensor_data
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ..aten_to_onnx.calling import OnnxBuilder

Converter: TypeAlias = Callable[..., Value | Sequence[Value]]
_C = TypeVar("_C", bound=Converter)
_T = TypeVar("_T")

CONVERTERS: dict[str, Converter] = {}

_DTYPES = {
    DATA_TYPES[name]: DType.named({"FLOAT": "f32", "DOUBLE": "f64"}.get(name, name.lower()))
    for name in DATA_TYPES.keys() - {"UNDEFINED", "BYTE", "STRING"}
}
_LARGEST_INTEGER = 2**31 - 1


def converts(op_types: str) -> Callable[[_C], _C]:
    def register(function: _C) -> _C:
        CONVERTERS.update(dict.fromkeys(op_types.split(), function))
        return function

    return register


class Arguments:
    """The arguments of one op. Each getter checks the kind, and a default of None makes it required."""

    def __init__(self, op: NetOp) -> None:
        self.op_type, self.output_count, self.blob = op.op_type, len(op.results), "".join(op.outputs[:1])
        self._values = op.arguments
        self.unread = set(self._values)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def ignore(self, *names: str) -> None:
        """Here Caffe2 does not read these, or only to reject the op."""
        self.unread.difference_update(names)

    def ignore_others(self) -> None:
        """Caffe2's operator reads no argument but those read so far, so the rest have no effect."""
        self.unread.clear()

    def raw(self, name: str, default: Any = None) -> Any:
        self.unread.discard(name)
        if (value := self._values.get(name, default)) is None:
            raise CompileError(f"needs the argument '{name}'")
        return value

    def _checked(self, name: str, value: Any, kind: type[_T], called: str) -> _T:
        if not isinstance(value, kind):
            raise CompileError(f"its argument '{name}' must be {called}")
        return value

    def integer(self, name: str, default: int | None = None) -> int:
        value = self._checked(name, self.raw(name, default), int, "an integer")
        if abs(value) > _LARGEST_INTEGER:
            raise CompileError(f"its argument '{name}' does not fit in 32 bits")
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        return self.integer(name, default) != 0

    def number(self, name: str, default: float | None = None) -> float:
        value = self.raw(name, default)
        value = self._checked(name, float(value) if isinstance(value, int) else value, float, "a number")
        with np.errstate(over="ignore"):
            return float(np.float32(value))

    def text(self, name: str, default: str | None = None) -> str:
        return self._checked(name, self.raw(name, default), str, "a string")

    def integers(self, name: str, default: Sequence[int] | None = None) -> list[int]:
        value = self.raw(name, None if default is None else tuple(default))
        if (data := tensor_data(value)) is not None:
            value = tuple(data.read().reshape(-1).tolist())
        items: Sequence[Any] = value if value.__class__ is tuple else (None,)
        return [self._checked(name, item, int, "a list of integers") for item in items]

    def dtype(self, name: str, default: DType | None = None) -> DType:
        """A data type, by Caffe2's number or name."""
        if default is not None and name not in self:
            return default
        value = self.raw(name)
        found = _DTYPES.get(
            DATA_TYPES.get(value.upper(), 0) if isinstance(value, str) else self.integer(name)
        )
        if found is None:
            raise CompileError(f"its argument '{name}' is the data type {value!r}, which is not supported")
        return found

    @property
    def channels_last(self) -> bool:
        if (order := self.text("order", "NCHW").upper()) not in ("NCHW", "NHWC"):
            raise invalid(f"its order {order!r} is neither NCHW nor NHWC")
        return order == "NHWC"


def to_nchw(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    """An input with its channels second. `onnx-canonicalize` cancels the transposes between layers."""
    if x.rank < 2:
        raise invalid(f"expected a batch and channels, found {x.facts.info}")
    return b.move_axis(x, -1, 1) if args.channels_last else x


def from_nchw(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.move_axis(x, 1, -1) if args.channels_last else x


def known_numbers(x: Value, what: str) -> list[Any]:
    """The elements of an input that must be a small constant."""
    owner = x.ssa.owner
    data = tensor_data(owner.value) if isinstance(owner, ConstantOp) else None
    array = data.read() if data is not None and data.numel <= INLINE_LIMIT else x.array
    if array is None:
        raise CompileError(f"its {what} must be known when converting; freeze the input that gives it")
    return array.reshape(-1).tolist()


def require_dtype(x: Value, fits: bool, called: str) -> Value:
    if not fits:
        raise invalid(f"expected a tensor of {called}, found {x.facts.info}")
    return x


def is_filled(shape: sizes.Shape | None) -> bool:
    """Whether a tensor of this shape surely has an element."""
    return shape is not None and all(sizes.at_most(1, size) for size in shape)


def floats(x: Value) -> Value:
    return require_dtype(x, x.dtype.is_float, "floats")


def indices(b: OnnxBuilder, x: Value) -> Value:
    """A tensor of integers, as i64."""
    return b.cast(require_dtype(x, x.dtype.is_integer, "integers"), DType.I64)


def within(x: Value, axis: int, positions: Value) -> Value:
    """The positions, unless they are known to lie outside the axis."""
    known, size = positions.array, x.shape[x.axis(axis)]
    if known is not None and isinstance(size, int) and ((known < -size) | (known >= size)).any():
        raise invalid(f"an index lies outside dimension {axis} of {x.facts.info}")
    return positions


def as_matrix(b: OnnxBuilder, x: Value, axis: int) -> Value:
    """The dimensions before `axis` as rows, and the others as columns."""
    return x if (x.rank, x.axis(axis)) == (2, 1) else b.Flatten(x, axis=x.axis(axis))
