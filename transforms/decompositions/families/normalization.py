"""Batch, instance, group, layer, RMS and weight normalisation."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.parameters import Held
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    dim_of,
    product,
    scaled,
    total,
    trailing,
    viewed,
    widened,
)
from ..table import decomposes


class Moments(NamedTuple):
    """The mean and the biased variance, in the accumulation type, with the reduced axes kept."""

    mean: AtenValue
    centred: AtenValue
    variance: AtenValue

    @staticmethod
    def of(b: TorchBuilder, x: AtenValue, axes: Iterable[int]) -> "Moments":
        x, dims = widened(b, x), list(axes)
        mean = b.aten.mean(x, dims, True)
        centred = x - mean
        return Moments(mean, centred, b.aten.mean(centred * centred, dims, True))


def _standardized(
    b: TorchBuilder, x: AtenValue, axes: Iterable[int], eps: float
) -> tuple[AtenValue, AtenValue, AtenValue]:
    """With the mean and the inverse deviation."""
    mean, centred, variance = Moments.of(b, x, axes)
    inverse = b.aten.rsqrt(variance + eps)
    return centred * inverse, mean, inverse


def _standardized_rows(
    b: TorchBuilder, x: AtenValue, axes: Sequence[int], eps: float
) -> tuple[AtenValue, AtenValue, AtenValue]:
    """As in the kernels of layers and groups, for which the mean of no elements is 0."""
    y, mean, inverse = _standardized(b, x, axes, eps)
    if (is_filled := product([b.size(x, axis) for axis in axes]) > 0) is not True:
        mean = b.aten.where(b.to(is_filled, DType.BOOL), mean, 0)
    return y, mean, inverse


def _affine(
    b: TorchBuilder, x: AtenValue, weight: AtenValue | None, bias: AtenValue | None, spatial: int = 0
) -> AtenValue:
    """Scale and shift along the axes that come before the last `spatial` ones."""
    if weight is not None:
        x = x * trailing(b, b.to(weight, x.dtype), spatial)
    return x if bias is None else x + trailing(b, b.to(bias, x.dtype), spatial)


def check_channels(x: Held, *parameters: Held | None) -> None:
    if x.rank < 2 or not x.dtype.is_float:
        raise invalid(f"expected a floating-point input with a batch and channels, found {x.facts.info}")
    for each in parameters:
        if each is not None and (each.rank != 1 or sizes.differ(each.shape[0], x.shape[1])):
            raise invalid(
                f"the input has {x.shape[1]} channels, but a parameter of the layer is {each.facts.info}"
            )


def check_groups(x: Held, groups: int) -> None:
    if groups < 1 or sizes.differ(sizes.mod(x.shape[1], groups), 0):
        raise invalid(f"{x.shape[1]} channels cannot be split into {groups} groups")


def normalized_axes(x: Held, shape: sizes.Shape, *parameters: Held | None) -> list[int]:
    first, text = x.rank - len(shape), sizes.shape_text
    if not shape or first < 0 or any(map(sizes.differ, shape, x.shape[first:])):
        raise invalid(f"the input {x.facts.info} does not end in the normalized_shape {text(shape)}")
    for each in parameters:
        if each is not None and (each.rank != len(shape) or any(map(sizes.differ, shape, each.shape))):
            raise invalid(f"a parameter {each.facts.info} does not have the normalized_shape {text(shape)}")
    return list(range(first, x.rank))


def parameter_dtype(x: Held, *parameters: Held | None) -> DType:
    """A half-precision input may come with f32 parameters, and is then computed in f32."""
    return next((each.dtype for each in parameters if each is not None), x.dtype)


def all_but_channels(x: AtenValue) -> list[int]:
    return [0, *range(2, x.rank)]


@decomposes("aten._native_batch_norm_legit_no_training")
def batch_norm_as_saved(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    running_mean: AtenValue,
    running_var: AtenValue,
    momentum: AtenScalar,
    eps: float,
) -> tuple[AtenValue, AtenValue, AtenValue]:
    """The other results are for the statistics of the batch, and empty."""
    check_channels(x, weight, bias, running_mean, running_var)
    wide = widened(b, x)
    mean, variance = (trailing(b, b.to(each, wide.dtype), x.rank - 2) for each in (running_mean, running_var))
    y = _affine(b, (wide - mean) * b.aten.rsqrt(variance + eps), weight, bias, x.rank - 2)
    nothing = b.aten.full([0], 0, dtype=parameter_dtype(x, weight, bias, running_mean))
    return b.to(y, x.dtype), nothing, nothing


@decomposes("aten._native_batch_norm_legit.no_stats")
def batch_norm_of_batch(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    training: bool,
    momentum: AtenScalar,
    eps: float,
) -> tuple[AtenValue, ...]:
    """Also the batch's mean and inverse deviation."""
    check_channels(x, weight, bias)
    if not training:
        raise invalid(NEEDS_STATISTICS)
    y, *moments = _standardized(b, x, all_but_channels(x), eps)
    moments = [b.to(b.aten.flatten(each), parameter_dtype(x, weight, bias)) for each in moments]
    return b.to(_affine(b, y, weight, bias, x.rank - 2), x.dtype), *moments


NEEDS_STATISTICS = "outside training, it needs a running mean and a running variance"


@decomposes("aten.native_batch_norm", "aten._native_batch_norm_legit")
def native_batch_norm(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    running_mean: AtenValue | None,
    running_var: AtenValue | None,
    training: bool,
    momentum: AtenScalar,
    eps: float,
) -> tuple[AtenValue, ...]:
    if training:
        check_channels(x, running_mean, running_var)
        if weight is None and bias is None and running_mean is not None and running_mean.dtype is not x.dtype:
            weight = b.aten.full_like(running_mean, 1)  # Its type is that of the statistics.
        return b.aten._native_batch_norm_legit.no_stats(x, weight, bias, True, momentum, eps)
    if running_mean is None or running_var is None:
        raise invalid(NEEDS_STATISTICS)
    return b.aten._native_batch_norm_legit_no_training(
        x, weight, bias, running_mean, running_var, momentum, eps
    )


@decomposes("aten.batch_norm")
def batch_norm(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    running_mean: AtenValue | None,
    running_var: AtenValue | None,
    training: bool,
    momentum: AtenScalar | None,
    eps: float,
) -> AtenValue:
    if 0 in x.shape:
        return x
    return native_batch_norm(b, x, weight, bias, running_mean, running_var, training, 0.0, eps)[0]


@decomposes("aten._native_batch_norm_legit_functional")
def batch_norm_and_update(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    running_mean: AtenValue,
    running_var: AtenValue,
    training: bool,
    momentum: AtenScalar,
    eps: float,
) -> tuple[AtenValue, ...]:
    """The results of `native_batch_norm`, then the next running mean and variance."""
    results = native_batch_norm(b, x, weight, bias, running_mean, running_var, training, momentum, eps)
    if not training:
        return *results, running_mean, running_var
    mean, _, variance = Moments.of(b, x, all_but_channels(x))
    count = b.to(product([b.size(x, axis) for axis in all_but_channels(x)]), mean.dtype)

    def blend(old: AtenValue, new: AtenValue) -> AtenValue:
        kept, added = scaled(b, widened(b, old), 1 - momentum), scaled(b, new, momentum)
        return b.to(kept + b.aten.reshape(added, b.sizes(old)), old.dtype)

    return *results, blend(running_mean, mean), blend(running_var, variance * count / (count - 1))


def _register_with_workspace(name: str, training: bool, count: int) -> None:
    @decomposes(name)
    def with_workspace(
        b: TorchBuilder,
        x: AtenValue,
        weight: AtenValue | None,
        bias: AtenValue | None,
        running_mean: AtenValue,
        running_var: AtenValue,
        momentum: float,
        eps: float,
    ) -> tuple[AtenValue, ...]:
        """The fourth result is a buffer for cuDNN, and empty."""
        results = batch_norm_and_update(
            b, x, weight, bias, running_mean, running_var, training, momentum, eps
        )
        return (*results[:3], b.aten.full([0], 0, dtype=DType.U8), *results[3:])[:count]


_register_with_workspace("aten._batch_norm_no_update", training=False, count=4)
_register_with_workspace("aten._batch_norm_with_update", training=True, count=4)
_register_with_workspace("aten._batch_norm_with_update_functional", training=True, count=6)


@decomposes("aten.instance_norm")
def instance_norm(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    running_mean: AtenValue | None,
    running_var: AtenValue | None,
    use_input_stats: bool,
    momentum: AtenScalar | None,
    eps: float,
) -> AtenValue:
    if not use_input_stats:
        return batch_norm(b, x, weight, bias, running_mean, running_var, False, momentum, eps)
    check_channels(x, weight, bias)
    if x.rank < 3:
        raise invalid(f"expected an input with spatial dimensions, found {x}")
    y, *_ = _standardized(b, x, range(2, x.rank), eps)
    return b.to(_affine(b, y, weight, bias, x.rank - 2), x.dtype)


@decomposes("aten.group_norm")
def group_norm(
    b: TorchBuilder,
    x: AtenValue,
    num_groups: int,
    weight: AtenValue | None,
    bias: AtenValue | None,
    eps: float,
) -> AtenValue:
    check_channels(x)
    batch, channels, *spatial = b.sizes(x)
    return b.aten.native_group_norm(x, weight, bias, batch, channels, product(spatial), num_groups, eps)[0]


@decomposes("aten.native_group_norm")
def native_group_norm(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue | None,
    bias: AtenValue | None,
    batch: AtenSize,
    channels: AtenSize,
    area: AtenSize,
    group: int,
    eps: float,
) -> tuple[AtenValue, ...]:
    check_channels(x, weight, bias)
    check_groups(x, group)
    if any(map(sizes.differ, map(dim_of, (batch, channels)), x.shape)):
        raise CompileError(f"its batch size and number of channels must be those of its input {x}")
    shape = b.sizes(x)
    grouped = b.aten.reshape(x, [shape[0], group, product([shape[1] // group, *shape[2:]])])
    y, *moments = _standardized_rows(b, grouped, [2], eps)
    y = _affine(b, b.aten.reshape(y, shape), weight, bias, x.rank - 2)
    dtype = parameter_dtype(x, weight, bias)
    return b.to(y, x.dtype), *(b.to(b.aten.squeeze(each, 2), dtype) for each in moments)


@decomposes("aten.layer_norm")
def layer_norm(
    b: TorchBuilder,
    x: AtenValue,
    normalized_shape: list[AtenSize],
    weight: AtenValue | None,
    bias: AtenValue | None,
    eps: float,
) -> AtenValue:
    return b.aten.native_layer_norm(x, normalized_shape, weight, bias, eps)[0]


@decomposes("aten.native_layer_norm")
def native_layer_norm(
    b: TorchBuilder,
    x: AtenValue,
    normalized_shape: list[AtenSize],
    weight: AtenValue | None,
    bias: AtenValue | None,
    eps: float,
) -> tuple[AtenValue, ...]:
    axes = normalized_axes(x, tuple(map(dim_of, normalized_shape)), weight, bias)
    y, *moments = _standardized_rows(b, x, axes, eps)
    dtype = parameter_dtype(x, weight, bias)
    return b.to(_affine(b, y, weight, bias), x.dtype), *(b.to(each, dtype) for each in moments)


def rms_epsilon(wide: AtenValue, eps: float | None) -> float:
    return float(np.finfo(wide.dtype.numpy).eps) if eps is None else eps


@decomposes("aten._fused_rms_norm")
def fused_rms_norm(
    b: TorchBuilder,
    x: AtenValue,
    normalized_shape: list[AtenSize],
    weight: AtenValue | None,
    eps: float | None,
) -> tuple[AtenValue, AtenValue]:
    axes, wide = normalized_axes(x, tuple(map(dim_of, normalized_shape)), weight), widened(b, x)
    # The usual spelling, which `onnx-fuse` and the optimisers of runtimes recognise.
    root = b.aten.sqrt(b.aten.mean(wide**2, axes, True) + rms_epsilon(wide, eps))
    return b.to(_affine(b, wide / root, weight, None), x.dtype), b.aten.reciprocal(root)


@decomposes("aten.rms_norm")
def rms_norm(
    b: TorchBuilder,
    x: AtenValue,
    normalized_shape: list[AtenSize],
    weight: AtenValue | None,
    eps: float | None,
) -> AtenValue:
    return fused_rms_norm(b, x, normalized_shape, weight, eps)[0]


def all_but(v: AtenValue, dim: int) -> list[int]:
    """Here a `dim` of -1 means none."""
    return [axis for axis in range(v.rank) if dim == -1 or axis != v.axis(dim)]


@decomposes("aten.norm_except_dim")
def norm_except_dim(b: TorchBuilder, v: AtenValue, pow: int, dim: int) -> AtenValue:
    axes = all_but(v, dim)
    return b.aten.linalg_vector_norm(v, pow, axes, dim != -1) if axes else b.aten.abs(v)


def _rescaled(
    b: TorchBuilder, v: AtenValue, g: AtenValue, dim: int, is_fused: bool
) -> tuple[AtenValue, AtenValue]:
    """With the norms. The fused kernel reads one gain for each of them, whatever the shape of `g`."""
    wide = widened(b, v)
    norm = b.aten.sqrt(total(b, wide * wide, all_but(v, dim), keep=True))
    gain = viewed(b, g, b.sizes(norm)) if is_fused else g
    return b.to(wide * (b.to(gain, wide.dtype) / norm), v.dtype), norm


@decomposes("aten._weight_norm_interface")
def weight_norm_interface(
    b: TorchBuilder, v: AtenValue, g: AtenValue, dim: int
) -> tuple[AtenValue, AtenValue]:
    weight, norm = _rescaled(b, v, g, dim, is_fused=True)
    return weight, viewed(b, norm, b.sizes(g))


@decomposes("aten._weight_norm")
def weight_norm(b: TorchBuilder, v: AtenValue, g: AtenValue, dim: int) -> AtenValue:
    return _rescaled(b, v, g, dim, is_fused=dim in (0, v.rank - 1))[0]
