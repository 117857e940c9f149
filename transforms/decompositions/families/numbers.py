"""Casts, copies and factories, and the ways between tensors and Python's numbers."""

from typing import Any

import numpy as np

from ....dialects.aten.layouts import CONTIGUOUS_FORMAT
from ....support.diagnostics import CompileError
from ....support.dtypes import DType, Kind
from ...building.builder import TorchBuilder
from ...building.parameters import leaves, number_dtype
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    HALVES,
    dim_of,
    most,
)
from ..table import decomposes


@decomposes("aten.to.*", "aten.as_tensor", "aten.to_dense", "aten.cpu", "aten.cuda", "prim.data")
def to(b: TorchBuilder, x: AtenValue, *, dtype: DType | None = None, copy: bool = False) -> AtenValue:
    return x if dtype in (None, x.dtype) else b.aten._to_copy(x, dtype=dtype)


@decomposes("aten.to.other", "aten.type_as")
def type_as(b: TorchBuilder, x: AtenValue, other: AtenValue, *, copy: bool = False) -> AtenValue:
    return b.to(x, other.dtype)


@decomposes("aten.contiguous", complex_too=True)
def contiguous(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.clone(x, memory_format=CONTIGUOUS_FORMAT)


@decomposes("aten.fill.Tensor")
def fill(b: TorchBuilder, x: AtenValue, value: AtenValue) -> AtenValue:
    return b.aten.copy(x, value)


def _register_filled(default: float, names: str) -> None:
    @decomposes(*(f"aten.{name}" for name in names.split()))
    def filled(
        b: TorchBuilder,
        like: AtenValue | None = None,
        *,
        size: list[AtenSize] | AtenValue | None = None,
        fill_value: AtenScalar = default,
        dtype: DType | None = None,
        stride: Any = None,
        physical_layout: Any = None,
    ) -> AtenValue:
        """The tensor `like` gives the dtype and the size where those are left out."""
        if size is None:
            return b.aten.full_like(like, fill_value, dtype=dtype)
        return b.aten.full(size, fill_value, dtype=dtype or (DType.F32 if like is None else like.dtype))


_register_filled(0, "zero zeros zeros_like new_zeros new_full")
_register_filled(1, "ones ones_like new_ones")
# Uninitialised memory may hold anything, so it may hold zeros.
_register_filled(0, "empty_like new_empty empty_permuted new_empty_strided")


@decomposes("aten.arange", "aten.arange.start")
def arange(
    b: TorchBuilder, *, start: AtenScalar = 0, end: AtenScalar, dtype: DType | None = None
) -> AtenValue:
    return b.aten.arange.start_step(start, end, 1, dtype=dtype)


@decomposes("aten._dim_arange")
def dim_arange(b: TorchBuilder, like: AtenValue, dim: int) -> AtenValue:
    return b.aten.arange(b.size(like, dim))


@decomposes("aten.one_hot")
def one_hot(b: TorchBuilder, x: AtenValue, num_classes: AtenSize = -1) -> AtenValue:
    if num_classes == -1:
        num_classes = b.aten.Int(b.aten.max(x)) + 1
    return b.to(b.aten.eq(b.aten.unsqueeze(x, -1), b.aten.arange(num_classes)), DType.I64)


def _dtype_of(number: AtenScalar) -> DType:
    return number.dtype if isinstance(number, AtenValue) else number_dtype(number)


@decomposes("prim.NumToTensor.Scalar", "prim.NumToTensor.bool")
def tensor_of_number(b: TorchBuilder, x: AtenScalar) -> AtenValue:
    return b.to(x, _dtype_of(x))


@decomposes("aten.tensor.*", *(f"aten.as_tensor.{kind}" for kind in ("bool", "int", "float", "list")))
def tensor(b: TorchBuilder, data: Any, dtype: DType | None = None) -> AtenValue:
    def numbers(data: Any) -> list[AtenScalar]:
        return [x for item in leaves(data) for x in numbers(item)] if data.__class__ is list else [data]

    def stacked(data: Any, dtype: DType) -> AtenValue:
        if data.__class__ is not list:
            return b.to(data, dtype)
        return b.aten.stack([stacked(x, dtype) for x in data]) if data else b.aten.full([0], 0, dtype=dtype)

    found = numbers(data)
    if any(isinstance(x, complex) or (isinstance(x, AtenValue) and not x.is_number) for x in found):
        raise CompileError("needs real numbers, in lists whose lengths are known when converting")
    kind = max((_dtype_of(x).kind for x in found), default=Kind.FLOAT)
    dtype = dtype or (DType.BOOL, DType.I64, DType.F32)[kind]
    if len(found) < 2 or any(isinstance(x, AtenValue) for x in found):
        return stacked(data, dtype)
    return b.to(b.weight(np.array(data)), dtype)


def _register_number(names: str, kind: Kind | None, cast_name: str = "") -> None:
    @decomposes(*(f"aten.{name}" for name in names.split()))
    def number_of_tensor(b: TorchBuilder, x: AtenValue) -> AtenScalar:
        number = b.aten._local_scalar_dense(x)
        return number if kind in (None, x.dtype.kind) else b.emit(f"aten.{cast_name}", number)


_register_number("item ScalarImplicit", None)
_register_number("Int.Tensor IntImplicit", Kind.INTEGER, "Int")
_register_number("Float.Tensor FloatImplicit", Kind.FLOAT, "Float")
_register_number("Bool.Tensor is_nonzero", Kind.BOOL, "Bool")


@decomposes("aten.size", "aten.sym_size", complex_too=True)
def all_sizes(b: TorchBuilder, x: AtenValue) -> list[AtenSize]:
    return b.sizes(x)


@decomposes("aten.len.Tensor", complex_too=True)
def length(b: TorchBuilder, x: AtenValue) -> AtenSize:
    return b.size(x, 0)


@decomposes("aten._shape_as_tensor")
def shape_as_tensor(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return tensor(b, b.sizes(x), DType.I64)


def _spaced(
    b: TorchBuilder, start: AtenScalar, end: AtenScalar, steps: AtenSize, dtype: DType, compute: DType
) -> AtenValue:
    """Each half is counted from its own end, so that both ends are exact."""
    first, last = (b.to(b.to(x, dtype), compute) for x in (start, end))
    step, positions = (last - first) / most(b, steps - 1, 1), b.aten.arange(steps)
    rising = first + step * b.to(positions, compute)
    falling = last - step * b.to(steps - 1 - positions, compute)
    return b.refine(b.aten.where(positions < most(b, steps // 2, 1), rising, falling), (dim_of(steps),))


@decomposes("aten.linspace.*")
def linspace(
    b: TorchBuilder, start: AtenScalar, end: AtenScalar, steps: AtenSize, dtype: DType | None = None
) -> AtenValue:
    dtype = dtype or DType.F32
    compute = DType.F32 if dtype in (*HALVES, DType.F32) else DType.F64
    return b.to(_spaced(b, start, end, steps, dtype, compute), dtype)


@decomposes("aten.logspace.*")
def logspace(
    b: TorchBuilder,
    start: AtenScalar,
    end: AtenScalar,
    steps: AtenSize,
    base: AtenScalar = 10.0,
    dtype: DType | None = None,
) -> AtenValue:
    dtype = dtype or DType.F32
    return b.to(base ** _spaced(b, start, end, steps, dtype, DType.F64), dtype)


@decomposes("aten.rand_like")
def rand_like(b: TorchBuilder, x: AtenValue, dtype: DType | None = None) -> AtenValue:
    return b.aten.rand(b.sizes(x), dtype=dtype or x.dtype)


@decomposes("aten.randn_like")
def randn_like(b: TorchBuilder, x: AtenValue, dtype: DType | None = None) -> AtenValue:
    return b.aten.randn(b.sizes(x), dtype=dtype or x.dtype)


@decomposes("aten.uniform")
def uniform(b: TorchBuilder, x: AtenValue, low: AtenScalar, high: AtenScalar) -> AtenValue:
    first, last = b.to(low, x.dtype), b.to(high, x.dtype)
    return b.aten.rand_like(x) * (last - first) + first
