"""The operators that export-based quantization writes, and that quantized tensors dissolve into."""

from .....dialects.onnx.builder import Scalar, Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..levels import dequantize, level_range, lies_within, quantize, to_levels
from ..lowering_table import lowers
from ..numerics import widen_half

_F32_EPSILON = 2.0**-23


def _require_bounds(low: Scalar, high: Scalar, dtype: DType) -> None:
    least, most = level_range(dtype)
    if any(not isinstance(each, Value) and not least <= each <= most for each in (low, high)):
        raise invalid(f"{dtype} does not have the levels from {low} to {high}")


def _require_type(levels: Value, dtype: DType) -> None:
    if levels.dtype is not dtype:
        raise invalid(f"expected levels of type {dtype}, found {levels.facts.info}")


def _number(b: OnnxBuilder, x: Scalar) -> Scalar:
    if not isinstance(x, Value):
        return x
    return x.item if x.facts.is_constant and x.item is not None else b.reshape(x, [])


def _unwrapped(levels: Value, zero_points: Value | None) -> bool:
    """Whether PyTorch's difference of the two is the true one. In their common type it wraps around."""
    return zero_points is None or zero_points.dtype is not levels.dtype or lies_within(zero_points, 0, 0)


@lowers("quantized_decomposed.quantize_per_tensor.*")
def quantize_per_tensor(
    b: OnnxBuilder,
    x: Value,
    scale: Scalar,
    zero_point: Scalar,
    quant_min: Scalar,
    quant_max: Scalar,
    dtype: DType,
) -> Value:
    low, high = _number(b, quant_min), _number(b, quant_max)
    _require_bounds(low, high, dtype)
    return quantize(b, x, scale, zero_point, dtype, low=low, high=high)


@lowers("quantized_decomposed.dequantize_per_tensor.*")
def dequantize_per_tensor(
    b: OnnxBuilder,
    levels: Value,
    scale: Scalar,
    zero_point: Scalar,
    quant_min: Scalar,
    quant_max: Scalar,
    dtype: DType,
    out_dtype: DType | None,
) -> Value:
    _require_type(levels, dtype)
    return dequantize(b, levels, scale, zero_point, out_dtype or DType.F32)


@lowers("quantized_decomposed.quantize_per_channel")
def quantize_per_channel(
    b: OnnxBuilder,
    x: Value,
    scales: Value,
    zero_points: Value,
    axis: int,
    quant_min: int,
    quant_max: int,
    dtype: DType,
) -> Value:
    _require_bounds(quant_min, quant_max, dtype)
    return quantize(b, x, scales, zero_points, dtype, axis=axis, low=quant_min, high=quant_max)


@lowers("quantized_decomposed.dequantize_per_channel")
def dequantize_per_channel(
    b: OnnxBuilder,
    levels: Value,
    scales: Value,
    zero_points: Value | None,
    axis: int,
    quant_min: int,
    quant_max: int,
    dtype: DType,
    out_dtype: DType | None,
) -> Value:
    _require_type(levels, dtype)
    if zero_points is not None and not _unwrapped(levels, zero_points):
        later = [1] * (levels.rank - levels.axis(axis) - 1)
        levels, zero_points = levels - b.reshape(zero_points, [-1, *later]), None
    return dequantize(b, levels, scales, zero_points, out_dtype or DType.F32, axis=axis)


@lowers("quantized_decomposed.fake_quant_per_channel")
def fake_quant_per_channel(
    b: OnnxBuilder, x: Value, scales: Value, zero_points: Value, axis: int, quant_min: int, quant_max: int
) -> Value:
    parameters = b.cast(scales, DType.F32), b.cast(zero_points, DType.I32)
    return b.call("aten.fake_quantize_per_channel_affine", x, *parameters, axis, quant_min, quant_max)


@lowers("quantized_decomposed.convert_element_type.no_fuse")
def convert_element_type(b: OnnxBuilder, x: Value, dtype: DType) -> Value:
    return b.cast(x, dtype)


# A scale for each token comes at run time, and no runtime has a kernel for that. So these are arithmetic.


@lowers("quantized_decomposed.quantize_per_token")
def quantize_per_token(
    b: OnnxBuilder, x: Value, scales: Value, zero_points: Value, quant_min: int, quant_max: int, dtype: DType
) -> Value:
    _require_bounds(quant_min, quant_max, dtype)
    scaled = b.call("aten.mul.Tensor", x, b.call("aten.reciprocal", scales))
    return to_levels(b, b.Round(b.call("aten.add.Tensor", scaled, zero_points)), quant_min, quant_max, dtype)


@lowers("quantized_decomposed.dequantize_per_token")
def dequantize_per_token(
    b: OnnxBuilder,
    levels: Value,
    scales: Value,
    zero_points: Value,
    quant_min: int,
    quant_max: int,
    dtype: DType,
    output_dtype: DType,
) -> Value:
    centred = b.call("aten.sub.Tensor", levels, zero_points)
    return b.cast(b.call("aten.mul.Tensor", centred, scales), output_dtype)


def _groups(b: OnnxBuilder, x: Value, scales: Value, group_size: int) -> Value:
    """A matrix with one row for each group."""
    if x.rank != 2 or not isinstance(length := x.shape[1], int):
        raise CompileError(f"expected a matrix with a fixed number of columns, found {x.facts.info}")
    if group_size > length and not sizes.differ(scales.size_at(-1), 1):
        group_size = length
    if group_size < 1 or length % group_size:
        raise invalid(f"{length} columns do not make groups of {group_size}")
    return b.reshape(x, [b.size(x, 0) * (length // group_size), group_size])


@lowers("quantized_decomposed.quantize_per_channel_group")
def quantize_per_channel_group(
    b: OnnxBuilder,
    x: Value,
    scales: Value,
    zero_points: Value,
    quant_min: int,
    quant_max: int,
    dtype: DType,
    group_size: int,
) -> Value:
    columns = b.reshape(scales, [-1, 1]), b.reshape(zero_points, [-1, 1])
    levels = quantize_per_token(b, _groups(b, x, scales, group_size), *columns, quant_min, quant_max, dtype)
    return b.reshape(levels, b.Shape(x))


@lowers("quantized_decomposed.dequantize_per_channel_group")
def dequantize_per_channel_group(
    b: OnnxBuilder,
    levels: Value,
    scales: Value,
    zero_points: Value | None,
    quant_min: int,
    quant_max: int,
    dtype: DType,
    group_size: int,
    output_dtype: DType,
) -> Value:
    groups = _groups(b, levels, scales, group_size)
    real = dequantize_per_channel(b, groups, scales, zero_points, 0, 0, 0, levels.dtype, output_dtype)
    return b.reshape(real, b.Shape(levels))


def _range_with_zero(b: OnnxBuilder, x: Value, axes: list[int] | None = None) -> tuple[Value, Value]:
    return b.Min(b.ReduceMin(x, axes, keepdims=bool(axes)), 0), b.Max(
        b.ReduceMax(x, axes, keepdims=bool(axes)), 0
    )


def _chosen(b: OnnxBuilder, scale: Value, zero: Value, dtype: DType) -> tuple[Value, Value]:
    """The way through `dtype` shows a later op that the zero point is one of its levels."""
    return b.cast(b.reshape(scale, [1]), DType.F64), b.cast(b.cast(b.reshape(zero, [1]), dtype), DType.I64)


@lowers("quantized_decomposed.choose_qparams.tensor")
def choose_qparams(
    b: OnnxBuilder, x: Value, quant_min: int, quant_max: int, eps: float, dtype: DType
) -> tuple[Value, Value]:
    least, most = _range_with_zero(b, x)
    scale = b.Max(widen_half(b, b.call("aten.div.Scalar", most - least, quant_max - quant_min)), eps)
    zero = quant_min - b.cast(b.Round(widen_half(b, least) / scale), DType.I64)
    fits = level_range(dtype)[0] <= quant_min and quant_max <= level_range(dtype)[1]
    return _chosen(b, scale, b.Clip(zero, quant_min, quant_max), dtype if fits else DType.I64)


@lowers("quantized_decomposed.choose_qparams_symmetric.tensor")
def choose_qparams_symmetric(
    b: OnnxBuilder, x: Value, quant_min: int, quant_max: int, eps: float, dtype: DType
) -> tuple[Value, Value]:
    step = b.call("aten.div.Scalar", b.ReduceMax(b.Abs(x), keepdims=0), (quant_max - quant_min) / 2)
    return _chosen(b, b.Max(widen_half(b, step), eps), b.constant(128 if dtype is DType.U8 else 0), dtype)


@lowers("quantized_decomposed.choose_qparams_per_token")
def choose_qparams_per_token(b: OnnxBuilder, x: Value, dtype: DType) -> tuple[Value, Value]:
    if dtype is not DType.I8:
        raise invalid(f"it chooses parameters only for i8, not for {dtype}")
    largest = b.ReduceMax(b.Abs(x), [-1])
    scales = b.Max(b.cast(largest, DType.F32) if x.dtype is DType.F16 else largest, 1e-5) / 127
    return scales, b.full_like(scales, 0)


@lowers("quantized_decomposed.choose_qparams_per_token_asymmetric")
@lowers("quantized_decomposed._choose_qparams_per_token_asymmetric_impl")
def choose_qparams_per_token_asymmetric(b: OnnxBuilder, x: Value, dtype: DType) -> tuple[Value, Value]:
    """The levels are those of i8, whatever `dtype` is."""
    low, high = level_range(DType.I8)
    least, most = _range_with_zero(b, x, [-1])
    scales = b.Max((most - least) / (high - low), _F32_EPSILON)
    least, most = least / scales, most / scales
    zero = b.Where((least + low) + (most + high) > 0, low - least, high - most)
    return b.cast(scales, DType.F64), b.cast(b.Round(b.Clip(zero, low, high)), DType.I64)
