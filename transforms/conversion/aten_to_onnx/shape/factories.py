"""Tensors made from numbers: one number throughout, or a nested list of them."""

from collections.abc import Iterator
from typing import Any, cast

from .....dialects.onnx.builder import Scalar, Size, Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType, Kind
from ....building.parameters import number_dtype
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .views import unsqueeze


def default_dtype(*numbers: Scalar) -> DType:
    """The dtype that PyTorch gives a tensor made of these numbers."""
    kind = max((x.dtype if isinstance(x, Value) else number_dtype(x)).kind for x in numbers)
    if kind is Kind.COMPLEX:
        raise CompileError("a nested list of complex numbers is not supported; use torch.complex")
    return (DType.BOOL, DType.I64, DType.F32)[kind]


def _register_filled(default: float, names: str) -> None:
    @lowers(*(f"aten.{name}" for name in names.split()))
    def filled(
        b: OnnxBuilder,
        like: Value | None = None,
        *,
        size: list[Size] | Value | None = None,
        fill_value: Scalar = default,
        dtype: DType | None = None,
        stride: Any = None,
        physical_layout: Any = None,
    ) -> Value:
        """The tensor `like` gives the dtype and the size where those are left out."""
        if like is not None and size is None:
            return b.full_like(like, fill_value, dtype)
        dtype = dtype or (default_dtype(fill_value) if like is None else like.dtype)
        return b.full([] if size is None else size, fill_value, dtype)


_register_filled(0.0, "zeros zeros_like new_zeros full full_like new_full")
_register_filled(1.0, "ones ones_like new_ones")
# Uninitialised memory may hold anything, so it may hold zeros.
_register_filled(0.0, "empty.memory_format empty_like new_empty")
_register_filled(0.0, "empty_strided empty_permuted new_empty_strided")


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
