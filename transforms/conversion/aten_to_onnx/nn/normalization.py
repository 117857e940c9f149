"""The normalisations that ONNX has as fused ops.

Those hold their epsilon as an f32 attribute, and some compute in f32, so f64 goes by the decomposition.
"""

from collections.abc import Sequence

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....support.dtypes import DType
from ....decompositions.families.normalization import (
    check_channels,
    check_groups,
    normalized_axes,
    parameter_dtype,
)
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .layers import trailing, widened


def _scale_and_shift(
    b: OnnxBuilder, shape: Sequence[Size], dtype: DType, weight: Value | None, bias: Value | None
) -> list[Value]:
    """The parameters, which ONNX does not let a layer go without."""
    pairs = (weight, 1), (bias, 0)
    return [b.full(shape, neutral, dtype) if x is None else b.cast(x, dtype) for x, neutral in pairs]


@lowers("aten.batch_norm")
def batch_norm(
    b: OnnxBuilder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value | None,
    running_var: Value | None,
    training: bool,
    momentum: Scalar | None,
    eps: float,
) -> Value:
    if training or running_mean is None or running_var is None or 0 in x.shape:
        return b.decomposed(
            "aten.batch_norm", x, weight, bias, running_mean, running_var, training, 0, eps, False
        )
    check_channels(x, weight, bias, running_mean, running_var)
    dtype = running_mean.dtype
    affine = _scale_and_shift(b, b.sizes(running_mean), dtype, weight, bias)
    if dtype is DType.F64:
        running_var, eps = running_var + eps, 0
    y = b.BatchNormalization(b.cast(x, dtype), *affine, running_mean, running_var, epsilon=eps)
    return b.cast(y, x.dtype)


@lowers("aten._native_batch_norm_legit_no_training")
def batch_norm_as_saved(
    b: OnnxBuilder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value,
    running_var: Value,
    momentum: Scalar,
    eps: float,
) -> tuple[Value, Value, Value]:
    nothing = b.constant([], parameter_dtype(x, weight, bias, running_mean))
    return batch_norm(b, x, weight, bias, running_mean, running_var, False, momentum, eps), nothing, nothing


@lowers("aten.instance_norm")
def instance_norm(
    b: OnnxBuilder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value | None,
    running_var: Value | None,
    use_input_stats: bool,
    momentum: Scalar | None,
    eps: float,
) -> Value:
    if not use_input_stats or x.rank < 3 or x.dtype is DType.F64:
        statistics = running_mean, running_var, use_input_stats
        return b.decomposed("aten.instance_norm", x, weight, bias, *statistics, 0, eps, False)
    check_channels(x, weight, bias)
    dtype = parameter_dtype(x, weight, bias)
    affine = _scale_and_shift(b, [b.size(x, 1)], dtype, weight, bias)
    return b.cast(b.InstanceNormalization(b.cast(x, dtype), *affine, epsilon=eps), x.dtype)


@lowers("aten.group_norm")
def group_norm(
    b: OnnxBuilder, x: Value, num_groups: int, weight: Value | None, bias: Value | None, eps: float
) -> Value:
    check_channels(x, weight, bias)
    check_groups(x, num_groups)
    batch, channels, *spatial = b.sizes(x)
    grouped = b.reshape(widened(b, x), [batch, num_groups, b.product([channels // num_groups, *spatial])])
    y = instance_norm(b, grouped, None, None, None, None, True, None, eps)
    y = b.refine_like(b.reshape(y, b.Shape(x)), x)
    y = y if weight is None else y * trailing(b, b.cast(weight, y.dtype), len(spatial))
    return b.cast(y if bias is None else y + trailing(b, b.cast(bias, y.dtype), len(spatial)), x.dtype)


@lowers("aten.native_group_norm")
def native_group_norm(
    b: OnnxBuilder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    batch: Size,
    channels: Size,
    area: Size,
    group: int,
    eps: float,
) -> tuple[Value, ...]:
    _, *moments = b.decomposed("aten.native_group_norm", x, weight, bias, batch, channels, area, group, eps)
    return group_norm(b, x, group, weight, bias, eps), *moments


@lowers("aten.layer_norm")
def layer_norm(
    b: OnnxBuilder,
    x: Value,
    normalized_shape: list[Size],
    weight: Value | None,
    bias: Value | None,
    eps: float,
) -> Value:
    axes = normalized_axes(x, tuple(map(dim_of, normalized_shape)), weight, bias)
    if 0 in x.shape:
        return x
    if x.dtype is DType.F64 or not x.dtype.is_float:
        return b.decomposed("aten.native_layer_norm", x, normalized_shape, weight, bias, eps)[0]
    dtype = parameter_dtype(x, weight, bias)
    scale, shift = _scale_and_shift(b, normalized_shape, dtype, weight, bias)
    shift = None if bias is None else shift
    return b.cast(b.LayerNormalization(b.cast(x, dtype), scale, shift, axis=-len(axes), epsilon=eps), x.dtype)


@lowers("aten.native_layer_norm")
def native_layer_norm(
    b: OnnxBuilder,
    x: Value,
    normalized_shape: list[Size],
    weight: Value | None,
    bias: Value | None,
    eps: float,
) -> tuple[Value, ...]:
    _, *moments = b.decomposed("aten.native_layer_norm", x, normalized_shape, weight, bias, eps)
    return layer_norm(b, x, normalized_shape, weight, bias, eps), *moments
