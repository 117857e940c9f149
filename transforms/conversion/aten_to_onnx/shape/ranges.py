"""Evenly spaced numbers, and the window functions that are sampled at them."""

import math
from collections.abc import Callable

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .factories import default_dtype


@lowers("aten.arange")
def arange_to(b: OnnxBuilder, end: Scalar, dtype: DType | None = None) -> Value:
    return arange(b, 0, end, 1, dtype)


@lowers("aten.arange.start", "aten.arange.start_step")
def arange(b: OnnxBuilder, start: Scalar, end: Scalar, step: Scalar = 1, dtype: DType | None = None) -> Value:
    if not isinstance(step, Value) and step == 0:
        raise invalid("the step of a range must not be 0")
    natural = default_dtype(start, end, step, 0)
    dtype = dtype or natural
    # For an i64 result, and no other, PyTorch truncates the bounds before it counts.
    if natural.is_integer or dtype is DType.I64:
        start, end, step = (b.cast(x, DType.I64) for x in (start, end, step))
        count = sizes.sub(end.item, start.item) if step.item == 1 else None  # PyTorch rejects a negative one.
        return b.cast(b.refine(b.Range(start, end, step), (count,)), dtype)
    return _progression(b, start, step, b.Ceil(_steps_between(b, start, end, step)), dtype)


@lowers("aten.range.*")
def closed_range(
    b: OnnxBuilder, start: Scalar, end: Scalar, step: Scalar = 1, dtype: DType | None = None
) -> Value:
    count = b.Floor(_steps_between(b, start, end, step)) + 1
    return _progression(b, start, step, count, dtype or DType.F32)


def _steps_between(b: OnnxBuilder, start: Scalar, end: Scalar, step: Scalar) -> Value:
    return (b.cast(end, DType.F64) - b.cast(start, DType.F64)) / b.cast(step, DType.F64)


def _progression(b: OnnxBuilder, start: Scalar, step: Scalar, count: Value, dtype: DType) -> Value:
    """Range would add the step over and over, and its rounding errors with it."""
    exact = DType.F64 if dtype.is_float else DType.I64
    positions = b.cast(b.arange(b.cast(count, DType.I64)), exact)
    return b.cast(positions * b.cast(step, exact) + b.cast(start, exact), dtype)


def _working_dtype(dtype: DType) -> DType:
    return DType.F32 if dtype.is_float and dtype is not DType.F64 else DType.F64


def _window(
    b: OnnxBuilder, length: Size, periodic: bool, dtype: DType | None, shape: Callable[[Value], Value]
) -> Value:
    """Sample `shape` from 0 to 1. A periodic window stops one step short, and one of length 1 is [1]."""
    dtype = dtype or DType.F32
    compute = _working_dtype(dtype)
    period = b.maximum(length if periodic else length - 1, 1)
    window = shape(b.cast(b.arange(length), compute) / b.cast(period, compute))
    if not sizes.differ(dim_of(length), 1):
        window = b.Where(b.Equal(length, 1), 1, window)
    return b.cast(window, dtype)


@lowers("aten.hamming_window.*")
def hamming_window(
    b: OnnxBuilder,
    length: Size,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    dtype: DType | None = None,
) -> Value:
    return _window(b, length, periodic, dtype, lambda t: alpha - b.Cos(t * math.tau) * beta)


@lowers("aten.hann_window.*")
def hann_window(b: OnnxBuilder, length: Size, periodic: bool = True, dtype: DType | None = None) -> Value:
    return hamming_window(b, length, periodic, 0.5, 0.5, dtype)


@lowers("aten.blackman_window.*")
def blackman_window(b: OnnxBuilder, length: Size, periodic: bool = True, dtype: DType | None = None) -> Value:
    def shape(t: Value) -> Value:
        return b.Cos(t * (2 * math.tau)) * 0.08 - b.Cos(t * math.tau) * 0.5 + 0.42

    return _window(b, length, periodic, dtype, shape)


@lowers("aten.bartlett_window.*")
def bartlett_window(b: OnnxBuilder, length: Size, periodic: bool = True, dtype: DType | None = None) -> Value:
    return _window(b, length, periodic, dtype, lambda t: 1 - b.Abs(t * 2 - 1))


@lowers("aten.kaiser_window.*")
def kaiser_window(
    b: OnnxBuilder, length: Size, periodic: bool = True, beta: float = 12.0, dtype: DType | None = None
) -> Value:
    def shape(t: Value) -> Value:
        peak = b.call("aten.i0", b.cast(beta, t.dtype))
        return b.call("aten.i0", b.Sqrt(t * (1 - t)) * (2 * beta)) / peak

    return _window(b, length, periodic, dtype, shape)
