"""Element types, under the names and numbers that each format gives them."""

import math
from enum import Enum, IntEnum
from functools import cache, cached_property
from typing import Any

import numpy as np
from xdsl.dialects import builtin
from xdsl.dialects.builtin import ComplexType, IntegerType, Signedness
from xdsl.ir import Attribute

from .diagnostics import CompileError


class Kind(IntEnum):
    """The ranks of PyTorch's type promotion."""

    BOOL = 0
    INTEGER = 1
    FLOAT = 2
    COMPLEX = 3


def _unsigned(bits: int) -> IntegerType:
    return IntegerType(bits, Signedness.UNSIGNED)


class DType(Enum):
    """`onnx` is the number in TensorProto, and `torch` the one in TorchScript and the aten dialect."""

    BOOL = ("bool", "bool", builtin.i1, 9, 11)
    U8 = ("u8", "uint8", _unsigned(8), 2, 0)
    U16 = ("u16", "uint16", _unsigned(16), 4, 27)
    U32 = ("u32", "uint32", _unsigned(32), 12, 28)
    U64 = ("u64", "uint64", _unsigned(64), 13, 29)
    I8 = ("i8", "int8", builtin.i8, 3, 1)
    I16 = ("i16", "int16", builtin.i16, 5, 2)
    I32 = ("i32", "int32", builtin.i32, 6, 3)
    I64 = ("i64", "int64", builtin.i64, 7, 4)
    F16 = ("f16", "float16", builtin.f16, 10, 5)
    BF16 = ("bf16", "bfloat16", builtin.bf16, 16, 15)
    F32 = ("f32", "float32", builtin.f32, 1, 6)
    F64 = ("f64", "float64", builtin.f64, 11, 7)
    C64 = ("c64", "complex64", ComplexType(builtin.f32), 14, 9)
    C128 = ("c128", "complex128", ComplexType(builtin.f64), 15, 10)

    def __init__(self, short: str, long: str, element: Attribute, onnx: int, torch: int) -> None:
        self.short, self.long, self.element, self.onnx, self.torch = short, long, element, onnx, torch
        kinds = {"bool": Kind.BOOL, "u": Kind.INTEGER, "i": Kind.INTEGER, "c": Kind.COMPLEX}
        self.kind = kinds.get(short.rstrip("0123456789"), Kind.FLOAT)
        self.is_float = self.kind is Kind.FLOAT
        self.is_integer = self.kind is Kind.INTEGER
        self.is_complex = self.kind is Kind.COMPLEX

    __hash__ = object.__hash__  # Enum's own is written in Python, and dtypes are in every cache key.

    def __repr__(self) -> str:
        return self.short

    __str__ = __repr__

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self is DType.BF16:
            import ml_dtypes

            return np.dtype(ml_dtypes.bfloat16)
        return np.dtype(self.long)

    @cached_property
    def itemsize(self) -> int:
        return self.numpy.itemsize

    @property
    def real(self) -> "DType":
        """The type of a complex number's parts; any other type itself."""
        return self if not self.is_complex else DType.F32 if self is DType.C64 else DType.F64

    @staticmethod
    def named(name: str) -> "DType":
        return _find(_BY_NAME, name, "the name")

    @staticmethod
    @cache  # NumPy builds the name anew each time.
    def from_numpy(dtype: np.dtype[Any]) -> "DType":
        return _find(_BY_NAME, dtype.name, "NumPy's")

    @staticmethod
    def from_torch(number: int) -> "DType":
        return _find(_BY_TORCH, number, "PyTorch's number")

    @staticmethod
    def from_onnx(number: int) -> "DType":
        return _find(_BY_ONNX, number, "ONNX's number")

    @staticmethod
    def from_element(element: Attribute) -> "DType | None":
        return _BY_ELEMENT.get(element)


DIGITS = {DType.BF16: 8, DType.F16: 11, DType.F32: 24, DType.F64: 53}
"""The binary digits of each float type."""


def top_exponent(dtype: DType) -> int:
    """Finite numbers are below 2 to this power."""
    return 2 ** (8 * dtype.itemsize - DIGITS[dtype] - 1)


def largest_finite(dtype: DType) -> float:
    return math.ldexp(1 - 2.0 ** -DIGITS[dtype], top_exponent(dtype))


_BY_NAME = {name: dtype for dtype in DType for name in (dtype.short, dtype.long)}
_BY_TORCH = {dtype.torch: dtype for dtype in DType}
_BY_ONNX = {dtype.onnx: dtype for dtype in DType}
_BY_ELEMENT = {dtype.element: dtype for dtype in DType}


def _find(table: dict[Any, DType], key: object, called: str) -> DType:
    if key not in table:
        raise CompileError(f"the element type with {called} {key!r} is not supported")
    return table[key]
