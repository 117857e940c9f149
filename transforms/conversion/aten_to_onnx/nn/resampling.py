"""Resampling: `F.interpolate`, and the `upsample_*` ops that traces and torch.export record for it.

ONNX's Resize is used where it picks the same sizes and samples as PyTorch. It computes both in f32 and in
another order, so elsewhere the samples are gathered, one axis after the other.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .layers import total, trailing, widened, with_sizes
from .pooling import adaptive_average_pool

# Each mode's filter, and the number of spatial axes that it is for.
_MODES = {
    "nearest": ("nearest", None),
    "nearest-exact": ("nearest-exact", None),
    "area": ("area", None),
    "linear": ("linear", 1),
    "bilinear": ("linear", 2),
    "trilinear": ("linear", 3),
    "bicubic": ("cubic", 2),
    "lanczos": ("lanczos", 2),
}
_RADII = {"linear": 1, "cubic": 2, "lanczos": 3}
_SMALL_IMAGE = 128  # Up to this output height plus width, PyTorch has another kernel for `nearest`.
_LARGEST_SCALE = 2**40


class Axis(NamedTuple):
    """An axis that goes from `size` to `length` samples. They are `1 / scale` apart, or spread evenly."""

    dim: int
    size: Size
    length: Size
    scale: Scalar | None

    @property
    def keeps_size(self) -> bool:
        return sizes.same(dim_of(self.size), dim_of(self.length))

    @property
    def whole_factor(self) -> int | None:
        """The whole number that the axis is stretched by, if there is one."""
        size, count = dim_of(self.size), dim_of(self.length)
        factor = sizes.floordiv(count, size) if self.scale is None else self.scale
        if isinstance(factor, (int, float)) and factor >= 1 and factor % 1 == 0:
            stretched = sizes.mul(size, int(factor))
            return int(factor) if stretched == count else None
        return None

    def step(self, b: OnnxBuilder, dtype: DType, align_corners: bool = False) -> Value:
        if align_corners:
            spans = b.cast(self.size - 1, dtype) / b.cast(b.maximum(self.length - 1, 1), dtype)
            return spans * b.cast(b.minimum(self.length - 1, 1), dtype)
        if self.scale is None:
            return b.cast(self.size, dtype) / b.cast(self.length, dtype)
        return b.cast(1 / self.scale, dtype)


def _each_axis(b: OnnxBuilder, value: Any, count: int, name: str) -> list[Any]:
    """A number, a list, or a list that is known only at run time, as one value for each spatial axis."""
    if isinstance(value, Value) and value.rank == 1 and not sizes.differ(value.shape[0], count):
        return [b.Gather(value, axis) for axis in range(count)]
    if isinstance(value, (int, float)) or (isinstance(value, Value) and value.rank == 0):
        return [value] * count
    if isinstance(value, Value) or len(value) != count:
        raise CompileError(f"'{name}' must have one value for each of the input's {count} spatial dimensions")
    return list(cast("Sequence[Any]", value))


def _checked(scale: float) -> float:
    if not 0 < scale < _LARGEST_SCALE:
        raise invalid(f"the scale factor must be positive and below {_LARGEST_SCALE}, but is {scale}")
    return scale


def _scaled(b: OnnxBuilder, size: Size, scale: Scalar) -> Size:
    """floor(size * scale) in f64."""
    if isinstance(scale, Value):
        return b.cast(b.cast(size, DType.F64) * scale, DType.I64)
    scale = _checked(scale)
    if isinstance(size, int):
        return math.floor(size * scale)
    if _is_short(scale):
        numerator, denominator = scale.as_integer_ratio()
        return size * numerator // denominator
    return _scaled(b, size, b.constant(scale, DType.F64))


def _is_short(scale: float) -> bool:
    """Whether the scale has so few bits that its product with a size is exact, even in f32."""
    numerator, denominator = scale.as_integer_ratio()
    return numerator <= 16 and denominator <= 64


def _axes(b: OnnxBuilder, x: Value, size: Any, scale: Any) -> list[Axis]:
    if x.rank not in (3, 4, 5):
        raise invalid(f"expected a batch, channels and 1 to 3 spatial dimensions, found {x.facts.info}")
    if (size is None) == (scale is None):
        raise invalid("exactly one of a size and a scale factor must be given")
    spatial = b.sizes(x)[2:]
    if scale is None:
        counts, scales = _each_axis(b, size, len(spatial), "size"), [None] * len(spatial)
    else:
        scales = _each_axis(b, scale, len(spatial), "scale_factor")
        scales = [b.cast(each, DType.F64) if isinstance(each, Value) else each for each in scales]
        counts = [_scaled(b, *pair) for pair in zip(spatial, scales)]
    if any(isinstance(count, float) or sizes.at_most(dim_of(count), 0) for count in counts):
        raise invalid("the output sizes must be positive integers")
    return [Axis(2 + i, spatial[i], b.known(counts[i]), scales[i]) for i in range(len(spatial))]


@lowers("aten.__interpolate.*")
def interpolate(
    b: OnnxBuilder,
    x: Value,
    size: Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool | None,
    recompute_scale_factor: bool | None,
    antialias: bool,
) -> Value:
    if mode not in _MODES:
        raise invalid(f"the mode {mode!r} is none of {', '.join(_MODES)}")
    kind, count = _MODES[mode]
    if count is None and (align_corners is not None or antialias):
        raise invalid(f"the mode {mode!r} takes neither align_corners nor antialias")
    axes = _axes(b, x, size, scale_factor)
    if count not in (None, len(axes)):
        raise invalid(f"the mode {mode!r} is for {count} spatial dimensions, found {x.facts.info}")
    if recompute_scale_factor:
        axes = [axis._replace(scale=None) for axis in axes]
    return resample(b, x, axes, kind, bool(align_corners), antialias)


def _register(name: str, mode: str, antialias: bool = False) -> None:
    kind = _MODES[mode][0]

    @lowers(f"{name}.vec")
    def by_size_or_scales(
        b: OnnxBuilder, x: Value, *, output_size: Any, align_corners: bool = False, scale_factors: Any
    ) -> Value:
        return resample(b, x, _axes(b, x, output_size, scale_factors), kind, align_corners, antialias)

    @lowers(name)
    def by_size_and_scales(
        b: OnnxBuilder,
        x: Value,
        *,
        output_size: Any,
        align_corners: bool = False,
        scales_d: float | None = None,
        scales_h: float | None = None,
        scales_w: float | None = None,
        scales: float | None = None,
    ) -> Value:
        axes = _axes(b, x, output_size, None)
        given = [scales_d, scales_h, scales_w or scales][-len(axes) :]
        given = [_checked(each) if each and each > 0 else None for each in given]
        axes = [axis._replace(scale=each) for axis, each in zip(axes, given)]
        return resample(b, x, axes, kind, align_corners, antialias)


for _count, _linear in enumerate(("linear", "bilinear", "trilinear"), 1):
    _register(f"aten.upsample_nearest{_count}d", "nearest")
    _register(f"aten._upsample_nearest_exact{_count}d", "nearest-exact")
    _register(f"aten.upsample_{_linear}{_count}d", _linear)
_register("aten.upsample_bicubic2d", "bicubic")
for _mode in ("bilinear", "bicubic", "lanczos"):
    _register(f"aten._upsample_{_mode}2d_aa", _mode, antialias=True)


def resample(
    b: OnnxBuilder, x: Value, axes: Sequence[Axis], kind: str, align_corners: bool, antialias: bool
) -> Value:
    counts = [axis.length for axis in axes]
    if kind == "area":
        return adaptive_average_pool(b, x, counts)
    if kind.startswith("nearest"):
        return with_sizes(b, _nearest(b, x, axes, exact=kind == "nearest-exact"), counts)
    if not x.dtype.is_float:
        raise CompileError(
            f"PyTorch filters {x.dtype} in fixed point, which ONNX cannot; convert it to float"
        )
    if kind == "lanczos" and not antialias:
        raise invalid("the mode 'lanczos' needs antialias=True")
    y = None if antialias or x.dtype is DType.F64 else _resize(b, x, axes, kind, align_corners)
    if y is None:
        y = widened(b, x)
        for axis in reversed(axes):
            y = _filter(b, y, axis, kind, align_corners, antialias)
    return b.cast(with_sizes(b, y, counts), x.dtype)


def _repeats_evenly(factor: int) -> bool:
    """Whether f32 rounding leaves each multiple of `factor` on its own sample. It does not for 41."""
    samples = np.arange(4096, dtype=np.float32)
    return bool((np.floor(samples * np.float32(factor) * np.float32(1 / factor)) == samples).all())


def _nearest(b: OnnxBuilder, x: Value, axes: Sequence[Axis], exact: bool) -> Value:
    factors = [axis.whole_factor for axis in axes]
    if all(factor == 1 for factor in factors):
        return x
    if x.dtype is not DType.F64 and all(factor and _repeats_evenly(factor) for factor in factors):
        scales = b.constant([1, 1, *factors], DType.F32)
        return b.Resize(
            x, None, scales, mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor"
        )
    for axis in reversed(axes):
        if axis.whole_factor == 1:
            continue
        sources = _nearest_sources(b, axis, DType.F64 if x.dtype is DType.F64 else DType.F32, exact)
        if len(axes) == 2 and (exact or axis.scale is not None or x.dtype is DType.F64):
            small = b.cast(axes[0].length + axes[1].length, DType.I64) <= _SMALL_IMAGE
            sources = b.Where(small, _small_image_sources(b, axis, exact), sources)
        x = b.Gather(x, b.Min(b.cast(sources, DType.I64), axis.size - 1), axis=axis.dim)
    return x


def _nearest_sources(b: OnnxBuilder, axis: Axis, dtype: DType, exact: bool) -> Value:
    """Where each sample is read, in f32. A tie falls to either side, so each rounding is PyTorch's."""
    index, step = b.cast(b.arange(axis.length), dtype), axis.step(b, dtype)
    if not exact:
        return b.cast(index * step, DType.F32)
    fused = (b.cast(index, DType.F64) + 0.5) * b.cast(step, DType.F64) - 0.5  # One multiply-add.
    return b.cast(b.cast(fused, dtype) + 0.5, DType.F32)


def _small_image_sources(b: OnnxBuilder, axis: Axis, exact: bool) -> Value:
    index, step = b.cast(b.arange(axis.length), DType.F32), axis.step(b, DType.F32)
    if exact:
        return (index + 0.5) * step
    length = b.cast(axis.length, DType.I64)
    ignores_scale = b.Equal(length, axis.size) | b.Equal(length, 2 * axis.size)
    return index * b.Where(ignores_scale, axis._replace(scale=None).step(b, DType.F32), step)


def _is_spread_evenly(axis: Axis) -> bool:
    size, count, scale = dim_of(axis.size), dim_of(axis.length), axis.scale
    if isinstance(scale, (int, float)) and isinstance(size, int):
        return size * scale == count
    return scale is None


def _resize_scale(b: OnnxBuilder, axis: Axis) -> float | None:
    """The axis's scale, if Resize finds the same size from it, and has no axis of unchanged size to copy."""
    size, count, scale = dim_of(axis.size), dim_of(axis.length), axis.scale
    if not isinstance(scale, (int, float)) or axis.whole_factor:
        return axis.whole_factor
    if isinstance(size, int):
        products = np.float32(size) * np.float32(scale), size * float(np.float32(scale))
        return scale if size != count and all(int(each) == count for each in products) else None
    follows = _is_short(scale) and dim_of(_scaled(b, axis.size, scale)) == count
    return scale if follows and not 1 < scale < 1.5 else None


def _resize(b: OnnxBuilder, x: Value, axes: Sequence[Axis], kind: str, align_corners: bool) -> Value | None:
    """One Resize, if that is exact."""
    attributes = {
        "mode": kind,
        "coordinate_transformation_mode": "align_corners" if align_corners else "half_pixel",
    }
    scales = [_resize_scale(b, axis) for axis in axes]
    if all(axis.whole_factor for axis in axes) or (not align_corners and all(scales)):
        return b.Resize(x, None, b.constant([1, 1, *scales], DType.F32), **attributes)
    if align_corners or all(map(_is_spread_evenly, axes)):
        return b.Resize(x, None, None, [*b.sizes(x)[:2], *(axis.length for axis in axes)], **attributes)
    return None


def _filter(b: OnnxBuilder, x: Value, axis: Axis, kind: str, align_corners: bool, antialias: bool) -> Value:
    """Resample one axis, each sample being a weighted sum of its neighbours."""
    may_copy = kind == "linear" or antialias
    if may_copy and axis.keeps_size:
        return x
    step = axis.step(b, x.dtype, align_corners)
    if may_copy:  # An axis whose size does not change is copied, whatever its scale.
        step = b.Where(b.Equal(b.cast(axis.length, DType.I64), axis.size), 1, step)
    index = trailing(b, b.cast(b.arange(axis.length), x.dtype), 1)
    if antialias:
        taps, weights = _antialias_taps(b, (index + 0.5) * step, step, axis.size, kind)
    else:
        centre = index * step if align_corners else (index + 0.5) * step - 0.5
        centre = b.Max(centre, 0) if kind == "linear" else centre
        taps = b.Floor(centre) + b.constant(np.arange(1 - _RADII[kind], 1 + _RADII[kind]), x.dtype)
        weights = _weights(b, b.Abs(taps - centre), kind, -0.75)
    values = b.Gather(x, b.Min(b.Max(b.cast(taps, DType.I64), 0), axis.size - 1), axis=axis.dim)
    return total(b, values * trailing(b, weights, x.rank - 1 - axis.dim), [axis.dim + 1])


def _antialias_taps(b: OnnxBuilder, centre: Value, step: Value, size: Size, kind: str) -> tuple[Value, Value]:
    """When shrinking, the filter is as much wider as the step is long. What falls outside is left out."""
    stretch = b.Max(step, 1)
    reach = stretch * _RADII[kind]
    offsets = b.cast(b.arange(b.cast(b.Ceil(reach * 2), DType.I64) + 1), centre.dtype)
    taps = b.Max(b.Floor(centre - reach + 0.5), 0) + offsets
    end = b.Min(b.Floor(centre + reach + 0.5), b.cast(size, centre.dtype))
    weights = b.Where(taps < end, _weights(b, b.Abs(taps - centre + 0.5) / stretch, kind, -0.5), 0)
    sums = total(b, weights, [1], keep=True)
    return b.Min(taps, end - 1), weights / b.Where(b.Equal(sums, 0), 1, sums)


def _weights(b: OnnxBuilder, distance: Value, kind: str, slope: float) -> Value:
    """The filter at distances within its radius. `slope` is that of the cubic one at a distance of 1."""
    if kind == "linear":
        return 1 - distance
    if kind == "lanczos":
        return b.call("aten.sinc", distance) * b.call("aten.sinc", distance / 3)
    near = (distance * (slope + 2) - (slope + 3)) * distance * distance + 1
    far = (distance - 1) * (distance - 2) * (distance - 2) * slope
    return b.Where(distance < 1, near, far)
