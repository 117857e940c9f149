"""The rounding that quantization-aware training simulates: to levels, and straight back."""

from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..levels import along, byte_type, dequantize, is_fixed, quantize, stored_levels
from ..lowering_table import lowers
from ..numerics import widen_half


def fake_quantize(
    b: OnnxBuilder, x: Value, step: Value, zero: Value, axis: int | None, low: int, high: int
) -> Value:
    """`step` is f32. It and `zero` are 0-d, or vectors along `axis`."""
    if low > high:
        raise invalid(f"there are no levels from {low} to {high}")
    if (dtype := byte_type(low, high)) is None:
        whole = b.Clip(_without_nan(b, _unbounded(b, x, step, zero, axis), low), float(low), float(high))
        step, zero = (along(b, b.cast(each, whole.dtype), x, axis) for each in (step, zero))
        return b.cast((whole - zero) * step, x.dtype)
    # Only such an activation can be fused. All else is rounded as PyTorch does it, ties included.
    if axis is None and x.dtype is not DType.F64 and is_fixed(step) and not is_fixed(x):
        levels = quantize(b, x, step, zero, dtype, low=low, high=high)
    else:
        whole = _unbounded(b, x, step, zero, axis)
        levels = stored_levels(b, whole if is_fixed(whole) else _without_nan(b, whole, low), low, high, dtype)
    return b.cast(dequantize(b, levels, step, zero, axis=axis), x.dtype)


def _without_nan(b: OnnxBuilder, whole: Value, low: int) -> Value:
    """It gets the lowest level, as it does from QuantizeLinear."""
    return b.Where(b.IsNaN(whole), float(low), whole)


def is_in_range(
    b: OnnxBuilder, x: Value, step: Value, zero: Value, axis: int | None, low: int, high: int
) -> Value:
    whole = _unbounded(b, x, step, zero, axis)
    return (whole >= float(low)) & (whole <= float(high))


def _unbounded(b: OnnxBuilder, x: Value, step: Value, zero: Value, axis: int | None) -> Value:
    x = widen_half(b, x)
    inverse, offset = (along(b, b.cast(each, x.dtype), x, axis) for each in (1 / step, zero))
    return b.Round(x * inverse + offset) if zero.dtype.is_float else b.Round(x * inverse) + offset


def _numbers(b: OnnxBuilder, scale: Scalar, zero_point: Scalar) -> tuple[Value, Value]:
    if not isinstance(zero_point, Value) or not zero_point.dtype.is_integer:
        zero_point = b.cast(zero_point, DType.I32)
    return b.reshape(b.cast(scale, DType.F32), []), b.reshape(zero_point, [])


@lowers("aten.fake_quantize_per_tensor_affine.*")
def per_tensor(
    b: OnnxBuilder, x: Value, scale: Scalar, zero_point: Scalar, quant_min: int, quant_max: int
) -> Value:
    return fake_quantize(b, x, *_numbers(b, scale, zero_point), None, quant_min, quant_max)


@lowers("aten.fake_quantize_per_tensor_affine_cachemask")
def per_tensor_with_mask(
    b: OnnxBuilder, x: Value, scale: Scalar, zero_point: Scalar, quant_min: int, quant_max: int
) -> tuple[Value, Value]:
    grid = *_numbers(b, scale, zero_point), None, quant_min, quant_max
    return fake_quantize(b, x, *grid), is_in_range(b, x, *grid)


@lowers("aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams")
def per_tensor_if_enabled(
    b: OnnxBuilder,
    x: Value,
    scale: Value,
    zero_point: Value,
    fake_quant_enabled: Value,
    quant_min: int,
    quant_max: int,
) -> tuple[Value, ...]:
    return tuple(
        b.branch(
            is_on(b, fake_quant_enabled),
            lambda: per_tensor_with_mask(b, x, scale, zero_point, quant_min, quant_max),
            lambda: [b.Identity(x), b.full_like(x, True, DType.BOOL)],
        )
    )


def is_on(b: OnnxBuilder, flag: Value) -> Value:
    return b.cast(b.cast(b.reshape(flag, []), DType.I32), DType.BOOL)


@lowers("aten.fake_quantize_per_channel_affine")
def per_channel(
    b: OnnxBuilder, x: Value, scale: Value, zero_point: Value, axis: int, quant_min: int, quant_max: int
) -> Value:
    return fake_quantize(b, x, b.cast(scale, DType.F32), zero_point, axis, quant_min, quant_max)


@lowers("aten.fake_quantize_per_channel_affine_cachemask")
def per_channel_with_mask(
    b: OnnxBuilder, x: Value, scale: Value, zero_point: Value, axis: int, quant_min: int, quant_max: int
) -> tuple[Value, Value]:
    grid = b.cast(scale, DType.F32), zero_point, axis, quant_min, quant_max
    return fake_quantize(b, x, *grid), is_in_range(b, x, *grid)


def nearest_level(b: OnnxBuilder, real: Value, low: int, high: int) -> Value:
    """In the type of the levels, which shows that it can be their zero point."""
    return b.cast(b.Min(b.Max(b.Round(real), float(low)), float(high)), byte_type(low, high) or DType.I32)


@lowers("aten._fake_quantize_learnable_per_tensor_affine")
def learnable_per_tensor(
    b: OnnxBuilder, x: Value, scale: Value, zero_point: Value, quant_min: int, quant_max: int
) -> Value:
    zero = nearest_level(b, b.cast(b.Gather(zero_point, 0), DType.F32), quant_min, quant_max)
    return per_tensor(b, x, b.Gather(scale, 0), zero, quant_min, quant_max)


@lowers("aten._fake_quantize_learnable_per_channel_affine")
def learnable_per_channel(
    b: OnnxBuilder, x: Value, scale: Value, zero_point: Value, axis: int, quant_min: int, quant_max: int
) -> Value:
    zero = nearest_level(b, b.cast(zero_point, DType.F32), quant_min, quant_max)
    return per_channel(b, x, scale, zero, axis, quant_min, quant_max)
