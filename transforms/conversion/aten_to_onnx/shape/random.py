"""Random numbers. They have PyTorch's distributions, but a runtime draws them from its own generators."""

import math
from collections.abc import Sequence

import numpy as np

from .....dialects.onnx.builder import Scalar, Size, Value
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DIGITS, DType
from ..calling import OnnxBuilder
from ..indexing.searching import insertion_points
from ..indexing.sorting import argsort, topk
from ..lowering_table import lowers
from ..reductions.cumulative import cumsum


def _draw(b: OnnxBuilder, distribution: str, like: Value, dtype: DType) -> Value:
    """Standard `Uniform` or `Normal` numbers in the shape of `like`, as f32 unless `dtype` is f64."""
    dtype = DType.F64 if dtype is DType.F64 else DType.F32
    if like.facts.static_shape:
        return b.one(f"Random{distribution}", shape=like.shape, dtype=dtype)
    return b.refine_like(b.one(f"Random{distribution}Like", b.cast(like, dtype)), like)


def _blank(b: OnnxBuilder, size: Sequence[Size] | Value, dtype: DType | None) -> Value:
    return b.full(size, 0, dtype or DType.F32)


@lowers("aten.rand_like.*")
def rand_like(b: OnnxBuilder, x: Value, dtype: DType | None = None) -> Value:
    dtype = dtype or x.dtype
    if not dtype.is_float:
        raise invalid(f"PyTorch draws no fractions of type {dtype}")
    drawn = _draw(b, "Uniform", x, dtype)
    if drawn.dtype is not dtype:  # Rounding to nearest could give 1.
        drawn = b.Floor(drawn * 2 ** DIGITS[dtype]) / 2 ** DIGITS[dtype]
    return b.cast(drawn, dtype)


@lowers("aten.randn_like.*")
def randn_like(b: OnnxBuilder, x: Value, dtype: DType | None = None) -> Value:
    return b.cast(_draw(b, "Normal", x, dtype or x.dtype), dtype or x.dtype)


@lowers("aten.rand.*")
def rand(b: OnnxBuilder, size: list[Size] | Value, dtype: DType | None = None) -> Value:
    return rand_like(b, _blank(b, size, dtype))


@lowers("aten.randn.*")
def randn(b: OnnxBuilder, size: list[Size] | Value, dtype: DType | None = None) -> Value:
    return randn_like(b, _blank(b, size, dtype))


@lowers("aten.normal_functional")
def normal_like(b: OnnxBuilder, x: Value, mean: Scalar, std: Scalar) -> Value:
    return randn_like(b, x) * b.cast(std, x.dtype) + b.cast(mean, x.dtype)


@lowers("aten.normal.*")
def normal(b: OnnxBuilder, mean: Scalar, std: Scalar) -> Value:
    first, *rest = (each for each in (mean, std) if isinstance(each, Value) and not each.is_number)
    return normal_like(b, first + b.cast(rest[0], first.dtype) if rest else first, mean, std)


@lowers("aten.normal.float_float")
def normal_of_size(b: OnnxBuilder, mean: Scalar, std: Scalar, size: list[Size], dtype: DType | None) -> Value:
    return normal_like(b, _blank(b, size, dtype), mean, std)


@lowers("aten.randint_like.*")
def randint_like(b: OnnxBuilder, x: Value, *, low: Size = 0, high: Size, dtype: DType | None = None) -> Value:
    low = b.cast(low, DType.I64)
    span = b.cast(high, DType.F64) - b.cast(low, DType.F64)
    steps = b.cast(_draw(b, "Uniform", x, DType.F64) * span, DType.I64)
    return b.cast(steps + low, dtype or x.dtype)


@lowers("aten.randint.*")
def randint(
    b: OnnxBuilder, *, low: Size = 0, high: Size, size: list[Size] | Value, dtype: DType | None
) -> Value:
    return randint_like(b, _blank(b, size, None), low=low, high=high, dtype=dtype or DType.I64)


@lowers("aten.random.from")
def random_between(b: OnnxBuilder, x: Value, low: Size, to: Size | None) -> Value:
    if x.dtype.is_integer:
        widest = min(int(np.iinfo(x.dtype.numpy).max) + 1, 2**63 - 1)
    else:
        widest = 2 ** DIGITS.get(x.dtype, 0) + 1
    return randint_like(b, x, low=low, high=widest if to is None else to)


@lowers("aten.random", "aten.random.to")
def random_below(b: OnnxBuilder, x: Value, to: Size | None = None) -> Value:
    return random_between(b, x, 0, to)


@lowers("aten.randperm.*")
def randperm(b: OnnxBuilder, n: Size, dtype: DType | None) -> Value:
    return b.cast(argsort(b, rand(b, [n], DType.F64)), dtype or DType.I64)


@lowers("aten.bernoulli.*")
def bernoulli(b: OnnxBuilder, x: Value, p: Scalar | None = None) -> Value:
    drawn = _draw(b, "Uniform", x, x.dtype)
    return b.cast(drawn < b.cast(x if p is None else p, drawn.dtype), x.dtype)


def _exponential(b: OnnxBuilder, like: Value) -> Value:
    return -b.log1p(-_draw(b, "Uniform", like, DType.F64))


@lowers("aten.exponential")
def exponential(b: OnnxBuilder, x: Value, lambd: float) -> Value:
    return b.cast(_exponential(b, x) / lambd, x.dtype)


@lowers("aten.geometric")
def geometric(b: OnnxBuilder, x: Value, p: float) -> Value:
    if not 0 < p < 1:
        raise CompileError("p must lie between 0 and 1")
    return b.cast(b.Floor(_exponential(b, x) / -math.log1p(-p)) + 1, x.dtype)


@lowers("aten.cauchy")
def cauchy(b: OnnxBuilder, x: Value, median: float, sigma: float) -> Value:
    angle = (_draw(b, "Uniform", x, x.dtype) - 0.5) * math.pi
    return b.cast(b.Sin(angle) / b.Cos(angle) * sigma + median, x.dtype)


@lowers("aten.log_normal")
def log_normal(b: OnnxBuilder, x: Value, mean: float, std: float) -> Value:
    return b.Exp(normal_like(b, x, mean, std))


@lowers("aten.multinomial")
def multinomial(b: OnnxBuilder, x: Value, num_samples: Size, replacement: bool) -> Value:
    weights = b.cast(x, DType.F64)
    if not replacement:
        # A race: each category finishes after an exponential time, at the rate of its weight.
        return topk(b, _exponential(b, x) / weights, num_samples, largest=False)[1]
    totals = cumsum(b, weights, -1)
    drawn = rand(b, [*b.sizes(x)[:-1], num_samples], DType.F64) * b.slice(totals, -1, -1)
    return insertion_points(b, b.slice(totals, -1, 0, -1), drawn, right=True)
