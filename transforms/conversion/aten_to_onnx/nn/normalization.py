"""Batch, instance, group, layer, RMS and weight normalisation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import scaled
from .layers import total, trailing, widened


class Moments(NamedTuple):
    """The mean and the biased variance, in the accumulation type, with the reduced axes kept."""

    mean: Value
    variance: Value

    @staticmethod
    def of(b: OnnxBuilder, x: Value, axes: Sequence[int]) -> "Moments":
        x = widened(b, x)
        mean = b.ReduceMean(x, list(axes))
        centred = x - mean
        return Moments(mean, b.ReduceMean(centred * centred, list(axes)))

    def inverse_deviation(self, b: OnnxBuilder, eps: float) -> Value:
        return b.Reciprocal(b.Sqrt(self.variance + eps))

    def standardize(self, b: OnnxBuilder, x: Value, eps: float) -> Value:
        return (widened(b, x) - self.mean) * self.inverse_deviation(b, eps)


def _affine(b: OnnxBuilder, x: Value, weight: Value | None, bias: Value | None, spatial: int = 0) -> Value:
    """Scale and shift along the axes that come before the last `spatial` ones."""
    if weight is not None:
        x = x * trailing(b, b.cast(weight, x.dtype), spatial)
    return x if bias is None else x + trailing(b, b.cast(bias, x.dtype), spatial)


def _check_channels(x: Value, *parameters: Value | None) -> None:
    if x.rank < 2 or not x.dtype.is_float:
        raise invalid(f"expected a floating-point input with a batch and channels, found {x.facts.info}")
    for each in parameters:
        if each is not None and (each.rank != 1 or sizes.differ(each.shape[0], x.shape[1])):
            raise invalid(
                f"the input has {x.shape[1]} channels, but a parameter of the layer is {each.facts.info}"
            )


def _scale_and_shift(
    b: OnnxBuilder, shape: Sequence[Size], dtype: DType, weight: Value | None, bias: Value | None
) -> list[Value]:
    """The parameters, which ONNX does not let a layer go without."""
    pairs = (weight, 1), (bias, 0)
    return [b.full(shape, neutral, dtype) if x is None else b.cast(x, dtype) for x, neutral in pairs]


def _parameter_dtype(x: Value, *parameters: Value | None) -> DType:
    """A half-precision input may come with f32 parameters, and is then computed in f32."""
    return next((each.dtype for each in parameters if each is not None), x.dtype)


def _batch_moments(b: OnnxBuilder, x: Value) -> Moments:
    return Moments.of(b, x, [0, *range(2, x.rank)])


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
    if 0 in x.shape:
        return x
    _check_channels(x, weight, bias, running_mean, running_var)
    if training:
        y = _batch_moments(b, x).standardize(b, x, eps)
        return b.cast(_affine(b, y, weight, bias, x.rank - 2), x.dtype)
    if running_mean is None or running_var is None:
        raise invalid("outside training, it needs a running mean and a running variance")
    dtype = running_mean.dtype
    affine = _scale_and_shift(b, b.sizes(running_mean), dtype, weight, bias)
    if dtype is DType.F64:  # An attribute is an f32.
        running_var, eps = running_var + eps, 0
    y = b.BatchNormalization(b.cast(x, dtype), *affine, running_mean, running_var, epsilon=eps)
    return b.cast(y, x.dtype)


@lowers("aten.native_batch_norm", "aten._native_batch_norm_legit.no_stats")
@lowers("aten._native_batch_norm_legit", "aten._native_batch_norm_legit_no_training")
def native_batch_norm(
    b: OnnxBuilder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    *,
    running_mean: Value | None = None,
    running_var: Value | None = None,
    training: bool = False,
    momentum: Scalar,
    eps: float,
) -> tuple[Value, Value, Value]:
    """Also the batch's mean and inverse deviation, which are empty outside training."""
    y = batch_norm(b, x, weight, bias, running_mean, running_var, training, momentum, eps)
    dtype = _parameter_dtype(x, weight, bias, running_mean)
    if not training:
        return y, b.constant([], dtype), b.constant([], dtype)
    moments = _batch_moments(b, x)
    mean, inverse = (
        b.cast(b.reshape(each, [b.size(x, 1)]), dtype)
        for each in (moments.mean, moments.inverse_deviation(b, eps))
    )
    return y, mean, inverse


@lowers("aten._native_batch_norm_legit_functional")
def batch_norm_and_update(
    b: OnnxBuilder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value,
    running_var: Value,
    training: bool,
    momentum: Scalar,
    eps: float,
) -> tuple[Value, ...]:
    """The results of `native_batch_norm`, then the next running mean and variance."""
    running = {"running_mean": running_mean, "running_var": running_var}
    results = native_batch_norm(b, x, weight, bias, **running, training=training, momentum=momentum, eps=eps)
    if not training:
        return *results, running_mean, running_var
    mean, variance = _batch_moments(b, x)
    count = b.cast(b.product([b.size(x, 0), *b.sizes(x)[2:]]), mean.dtype)

    def blend(old: Value, new: Value) -> Value:
        kept, added = scaled(b, widened(b, old), 1 - momentum), scaled(b, new, momentum)
        return b.cast(kept + b.reshape(added, b.sizes(old)), old.dtype)

    return *results, blend(running_mean, mean), blend(running_var, variance * count / (count - 1))


def _register_with_workspace(name: str, training: bool, count: int) -> None:
    @lowers(name)
    def with_workspace(
        b: OnnxBuilder,
        x: Value,
        weight: Value | None,
        bias: Value | None,
        running_mean: Value,
        running_var: Value,
        momentum: float,
        eps: float,
    ) -> tuple[Value, ...]:
        """The fourth result is a buffer for cuDNN, and empty."""
        results = batch_norm_and_update(
            b, x, weight, bias, running_mean, running_var, training, momentum, eps
        )
        return (*results[:3], b.constant([], DType.U8), *results[3:])[:count]


_register_with_workspace("aten._batch_norm_no_update", training=False, count=4)
_register_with_workspace("aten._batch_norm_with_update", training=True, count=4)
_register_with_workspace("aten._batch_norm_with_update_functional", training=True, count=6)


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
    if not use_input_stats:
        return batch_norm(b, x, weight, bias, running_mean, running_var, False, momentum, eps)
    _check_channels(x, weight, bias)
    if x.rank < 3:
        raise invalid(f"expected an input with spatial dimensions, found {x.facts.info}")
    if x.dtype is DType.F64:  # Its epsilon would be rounded, since an attribute is an f32.
        y = Moments.of(b, x, range(2, x.rank)).standardize(b, x, eps)
        return _affine(b, y, weight, bias, x.rank - 2)
    dtype = _parameter_dtype(x, weight, bias)
    affine = _scale_and_shift(b, [b.size(x, 1)], dtype, weight, bias)
    return b.cast(b.InstanceNormalization(b.cast(x, dtype), *affine, epsilon=eps), x.dtype)


def _grouped(b: OnnxBuilder, x: Value, groups: int) -> Value:
    """[batch, group, elements of the group]"""
    batch, channels, *spatial = b.sizes(x)
    if groups < 1 or sizes.differ(sizes.mod(x.shape[1], groups), 0):
        raise invalid(f"{x.shape[1]} channels cannot be split into {groups} groups")
    return b.reshape(x, [batch, groups, b.product([channels // groups, *spatial])])


@lowers("aten.group_norm")
def group_norm(
    b: OnnxBuilder, x: Value, num_groups: int, weight: Value | None, bias: Value | None, eps: float
) -> Value:
    _check_channels(x, weight, bias)
    y = instance_norm(b, _grouped(b, widened(b, x), num_groups), None, None, None, None, True, None, eps)
    y = b.refine_like(b.reshape(y, b.Shape(x)), x)
    return b.cast(_affine(b, y, weight, bias, x.rank - 2), x.dtype)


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
    y = group_norm(b, x, group, weight, bias, eps)
    moments, dtype = Moments.of(b, _grouped(b, x, group), [2]), _parameter_dtype(x, weight, bias)
    return y, *(b.cast(b.squeeze(z, [2]), dtype) for z in (moments.mean, moments.inverse_deviation(b, eps)))


def _normalized_axes(x: Value, normalized_shape: Sequence[Size], *parameters: Value | None) -> list[int]:
    shape = tuple(map(dim_of, normalized_shape))
    first = x.rank - len(shape)
    if not shape or first < 0 or any(map(sizes.differ, shape, x.shape[first:])):
        raise invalid(
            f"the input {x.facts.info} does not end in the normalized_shape {sizes.shape_text(shape)}"
        )
    for each in parameters:
        if each is not None and (each.rank != len(shape) or any(map(sizes.differ, shape, each.shape))):
            raise invalid(
                f"a parameter {each.facts.info} does not have the normalized_shape {sizes.shape_text(shape)}"
            )
    return list(range(first, x.rank))


@lowers("aten.layer_norm")
def layer_norm(
    b: OnnxBuilder,
    x: Value,
    normalized_shape: list[Size],
    weight: Value | None,
    bias: Value | None,
    eps: float,
) -> Value:
    axes = _normalized_axes(x, normalized_shape, weight, bias)
    if 0 in x.shape:
        return x
    if widened(b, x).dtype is DType.F64:  # The fused op computes its statistics in f32.
        return _affine(b, Moments.of(b, x, axes).standardize(b, x, eps), weight, bias)
    dtype = _parameter_dtype(x, weight, bias)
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
) -> tuple[Value, Value, Value]:
    y = layer_norm(b, x, normalized_shape, weight, bias, eps)
    moments, dtype = (
        Moments.of(b, x, _normalized_axes(x, normalized_shape)),
        _parameter_dtype(x, weight, bias),
    )
    return y, b.cast(moments.mean, dtype), b.cast(moments.inverse_deviation(b, eps), dtype)


@lowers("aten._fused_rms_norm")
def fused_rms_norm(
    b: OnnxBuilder, x: Value, normalized_shape: list[Size], weight: Value | None, eps: float | None
) -> tuple[Value, Value]:
    axes, wide = _normalized_axes(x, normalized_shape, weight), widened(b, x)
    eps = float(np.finfo(wide.dtype.numpy).eps) if eps is None else eps
    # The usual spelling, which `onnx-fuse` and the optimisers of runtimes recognise.
    root = b.Sqrt(b.ReduceMean(b.Pow(wide, 2), axes) + eps)
    return b.cast(_affine(b, wide / root, weight, None), x.dtype), b.Reciprocal(root)


@lowers("aten.rms_norm")
def rms_norm(
    b: OnnxBuilder, x: Value, normalized_shape: list[Size], weight: Value | None, eps: float | None
) -> Value:
    return fused_rms_norm(b, x, normalized_shape, weight, eps)[0]


@lowers("aten.norm_except_dim")
def norm_except_dim(b: OnnxBuilder, v: Value, pow: int, dim: int) -> Value:
    """Here a `dim` of -1 means none."""
    axes = [axis for axis in range(v.rank) if dim == -1 or axis != v.axis(dim)]
    return b.call("aten.linalg_vector_norm", v, pow, axes, dim != -1) if axes else b.Abs(v)


@lowers("aten._weight_norm_interface")
def weight_norm_interface(b: OnnxBuilder, v: Value, g: Value, dim: int) -> tuple[Value, Value]:
    wide = widened(b, v)
    axes = [axis for axis in range(v.rank) if dim == -1 or axis != v.axis(dim)]
    norm = b.Sqrt(total(b, wide * wide, axes, keep=True))
    return b.cast(wide * (b.cast(g, wide.dtype) / norm), v.dtype), norm


@lowers("aten._weight_norm")
def weight_norm(b: OnnxBuilder, v: Value, g: Value, dim: int) -> Value:
    return weight_norm_interface(b, v, g, dim)[0]
