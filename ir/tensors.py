"""Constant tensors. `TensorAttr` is what they all offer; `DenseAttr` holds its elements in the IR."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from xdsl.ir import Attribute, Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.diagnostics import CompileError
from ..support.dtypes import DType, Kind
from .literals import number_text, parse_number
from .sizes import shape_text
from .types import tensor_type

Array: TypeAlias = NDArray[Any]

INLINE_LIMIT = 64
"""Readers inline tensors of up to this many elements, and refer to larger ones."""

Placement: TypeAlias = tuple[tuple[int, ...], int]
"""The strides and the offset of a tensor in its storage, counted in elements."""


@lru_cache(maxsize=1024)
def contiguous_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    strides, step = [0] * len(shape), 1
    for axis in reversed(range(len(shape))):
        strides[axis], step = step, step * max(shape[axis], 1)
    return tuple(strides)


@dataclass(frozen=True)
class TensorData:
    """The elements of a constant tensor, wherever they are. Equal instances have equal elements.

    It is no `ABC`, which would slow down `isinstance`, the question that is asked of every constant.
    """

    dtype: DType
    shape: tuple[int, ...]

    @property
    def numel(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def placement(self) -> Placement:
        """How PyTorch lays the tensor out when it loads it."""
        return contiguous_strides(self.shape), 0

    @abstractmethod
    def read(self) -> Array:
        """All elements. The array may be read-only, and need not be contiguous."""

    def sliced(self, axis: int, start: int, stop: int) -> "TensorData | None":
        """A slice that can be read without the rest, if there is one."""
        return None

    def shape_of_part(self, axis: int, start: int, stop: int) -> tuple[int, ...]:
        return (*self.shape[:axis], stop - start, *self.shape[axis + 1 :])

    def chunks(self) -> Iterator[bytes | memoryview]:
        """The elements in row-major order, as pieces of little-endian bytes."""
        yield np.ascontiguousarray(self.read()).reshape(-1).view(np.uint8).data


_D = TypeVar("_D", bound=TensorData, covariant=True)


class TensorAttr(Data[_D]):
    """An attribute that holds a `TensorData`. Its text starts with the type: `<f32[2,3] ...>`."""

    @property
    def type(self) -> Attribute:
        return tensor_type(self.data.dtype, self.data.shape)

    @classmethod
    @abstractmethod
    def parse_body(cls, parser: AttrParser, dtype: DType, shape: tuple[int, ...]) -> _D: ...

    @abstractmethod
    def print_body(self, printer: Printer) -> None: ...

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> _D:
        with parser.in_angle_brackets():
            return cls.parse_body(parser, cls.parse_dtype(parser), parse_sizes(parser))

    @staticmethod
    def parse_dtype(parser: AttrParser) -> DType:
        try:
            return DType.named(parser.parse_identifier())
        except CompileError as error:
            parser.raise_error(str(error))

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_string(f"{self.data.dtype}{shape_text(self.data.shape)} ")
            self.print_body(printer)


def parse_sizes(parser: AttrParser) -> tuple[int, ...]:
    def size() -> int:
        return parser.parse_integer(allow_boolean=False, allow_negative=False)

    return tuple(parser.parse_comma_separated_list(parser.Delimiter.SQUARE, size))


def parse_placement(parser: AttrParser, shape: tuple[int, ...]) -> Placement:
    start = parser.parse_integer() if parser.parse_optional_keyword("start") else 0
    strides = parse_sizes(parser) if parser.parse_optional_keyword("strides") else contiguous_strides(shape)
    if len(strides) != len(shape):
        parser.raise_error("expected one stride for each size")
    return strides, start


def placement_text(data: TensorData) -> str:
    strides, start = data.placement
    text = f" start {start}" if start else ""
    return text if strides == contiguous_strides(data.shape) else f"{text} strides {shape_text(strides)}"


def tensor_data(attribute: object) -> TensorData | None:
    data = getattr(attribute, "data", None)
    return data if isinstance(data, TensorData) else None


@dataclass(frozen=True)
class Dense(TensorData):
    raw: bytes
    """In row-major order, however the tensor was saved."""
    saved: Placement | None = None

    @property
    def placement(self) -> Placement:
        return self.saved or super().placement

    def read(self) -> Array:
        return np.frombuffer(self.raw, self.dtype.numpy).reshape(self.shape)

    def sliced(self, axis: int, start: int, stop: int) -> "Dense":
        return DenseAttr.of(self.read().take(range(start, stop), axis)).data

    def chunks(self) -> Iterator[bytes | memoryview]:
        yield self.raw


@irdl_attr_definition
class DenseAttr(TensorAttr[Dense]):
    """`#prim.dense<f32[2] [1.0, -inf]>`, or the bytes in hex where numbers would be long or inexact.

    xDSL's own `dense<...>` does not keep inf, NaN or -0.0 through text. `start N` and `strides [...]`
    follow if the tensor was saved as a view.
    """

    name = "prim.dense"

    @staticmethod
    def of(array: Array, saved: Placement | None = None) -> "DenseAttr":
        dtype = DType.from_numpy(array.dtype)
        if dtype is DType.BOOL:
            array = np.asarray(array.view(np.uint8) != 0)
        plain = saved == (contiguous_strides(array.shape), 0)
        return DenseAttr(Dense(dtype, array.shape, array.tobytes(), None if plain else saved))

    @classmethod
    def parse_body(cls, parser: AttrParser, dtype: DType, shape: tuple[int, ...]) -> Dense:
        try:
            if (digits := parser.parse_optional_str_literal()) is not None:
                raw = bytes.fromhex(digits.removeprefix("0x"))
            else:
                numbers = parser.parse_comma_separated_list(
                    parser.Delimiter.SQUARE, lambda: parse_number(parser)
                )
                if dtype.kind < Kind.FLOAT and any(isinstance(number, float) for number in numbers):
                    raise ValueError("a float among integers")
                raw = _pack(numbers, dtype)
            saved = parse_placement(parser, shape)
            dense = Dense(dtype, shape, raw, None if saved == (contiguous_strides(shape), 0) else saved)
            dense.read()
        except (ValueError, OverflowError) as error:
            parser.raise_error(f"these are not the elements of a {dtype}{shape_text(shape)}: {error}")
        return dense

    def print_body(self, printer: Printer) -> None:
        dense = self.data
        if dense.numel <= INLINE_LIMIT and not dense.dtype.is_complex:
            flat = dense.read().reshape(-1)
            short = dense.dtype in (DType.F16, DType.F32)  # NumPy prints the fewest digits that suffice.
            numbers = [float(str(x)) for x in flat] if short else flat.tolist()
            if _pack(numbers, dense.dtype) == dense.raw:
                printer.print_string(f"[{', '.join(map(number_text, numbers))}]{placement_text(dense)}")
                return
        printer.print_string(f'"0x{dense.raw.hex()}"{placement_text(dense)}')


def _pack(numbers: list[Any], dtype: DType) -> bytes:
    with np.errstate(all="ignore"):
        return np.array(numbers, dtype.numpy).tobytes()
