"""Tensors made from numbers: one number throughout, or a nested list of them."""

from collections.abc import Iterator
from typing import Any, cast

from .....dialects.onnx.builder import Scalar, Size, Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType, Kind
from ..calling import OnnxBuilder, number_dtype
from ..lowering_table import lowers
from .views import unsqueeze


def default_dtype(*numbers: Scalar) -> DType:
    """The dtype that PyTorch gives a tensor made of these numbers."""
    kind = max((x.dtype if isinstance(x, Value) else number_dtype(x)).kind for x in numbers)
    if kind is Kind.COMPLEX:
        raise CompileError("a nested list of complex numbers is not supported; use torch.complex")
    return (DType.BOOL, DType.I64, DType.F32)[kind]


@lowers("aten.full")
def full(b: OnnxBuilder, size: list[Size] | Value, fill_value: Scalar, dtype: DType | None = None) -> Value:
    return b.full(size, fill_value, dtype or default_dtype(fill_value))


@lowers("aten.full_like")
def full_like(b: OnnxBuilder, x: Value, fill_value: Scalar, dtype: DType | None = None) -> Value:
    return b.full_like(x, fill_value, dtype)


@lowers("aten.new_full")
def new_full(
    b: OnnxBuilder, x: Value, size: list[Size] | Value, fill_value: Scalar, dtype: DType | None = None
) -> Value:
    return b.full(size, fill_value, dtype or x.dtype)


def _register_filled(fill: int, plain: str, like: str, new: str) -> None:
    @lowers(plain)
    def _(b: OnnxBuilder, size: list[Size] | Value, dtype: DType | None = None) -> Value:
        return b.full(size, fill, dtype or DType.F32)

    @lowers(like)
    def _(b: OnnxBuilder, x: Value, dtype: DType | None = None) -> Value:
        return b.full_like(x, fill, dtype)

    @lowers(new)
    def _(b: OnnxBuilder, x: Value, size: list[Size] | Value, dtype: DType | None = None) -> Value:
        return b.full(size, fill, dtype or x.dtype)


_register_filled(0, "aten.zeros", "aten.zeros_like", "aten.new_zeros")
_register_filled(1, "aten.ones", "aten.ones_like", "aten.new_ones")
# Uninitialised memory may hold anything, so it may hold zeros.
_register_filled(0, "aten.empty.memory_format", "aten.empty_like", "aten.new_empty")


@lowers("aten.empty_strided", "aten.empty_permuted")
def empty_strided(b: OnnxBuilder, size: list[Size], order: Any, dtype: DType | None = None) -> Value:
    return b.full(size, 0, dtype or DType.F32)


@lowers("aten.new_empty_strided")
def new_empty_strided(
    b: OnnxBuilder, x: Value, size: list[Size], stride: Any, dtype: DType | None = None
) -> Value:
    return b.full(size, 0, dtype or x.dtype)


@lowers("aten.scalar_tensor")
def scalar_tensor(b: OnnxBuilder, number: Scalar, dtype: DType | None = None) -> Value:
    return b.cast(number, dtype or DType.F32)


def _numbers(data: Any) -> Iterator[Scalar]:
    if isinstance(data, (list, tuple)):
        for item in cast("list[Any]", data):
            yield from _numbers(item)
    else:
        yield data


@lowers("aten.tensor.*", *(f"aten.as_tensor.{kind}" for kind in ("bool", "int", "float", "list")))
def tensor(b: OnnxBuilder, data: Any, dtype: DType | None = None) -> Value:
    numbers = list(_numbers(data))
    if dtype is None and not numbers:
        raise CompileError("cannot tell the dtype of a tensor made from an empty list; pass dtype=")
    return _from_nested(b, data, dtype or default_dtype(*numbers))


def _from_nested(b: OnnxBuilder, data: Any, dtype: DType) -> Value:
    if isinstance(data, Value) and data.facts.sequence:
        data = b.ConcatFromSequence(data, axis=0, new_axis=1)
    if isinstance(data, Value):
        return b.cast(data, dtype)
    if any(isinstance(number, Value) for number in _numbers(data)):
        return b.concat([unsqueeze(b, _from_nested(b, item, dtype), 0) for item in data], 0)
    try:
        return b.cast(data, dtype)
    except ValueError:
        raise CompileError("the lists that make up a tensor must be of equal length") from None


@lowers("aten._shape_as_tensor")
def shape_as_tensor(b: OnnxBuilder, x: Value) -> Value:
    return b.Shape(x)


@lowers("aten.one_hot")
def one_hot(b: OnnxBuilder, x: Value, num_classes: Size = -1) -> Value:
    if isinstance(num_classes, int) and num_classes == -1:
        num_classes = b.ReduceMax(x, keepdims=0) + 1
    return b.cast(b.Equal(unsqueeze(b, x, -1), b.arange(num_classes)), DType.I64)
