"""Resampling, by gathering the samples of one axis after the other, with each rounding as PyTorch has it."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..fixed_point import weighted_bytes
from ..pieces import (
    dim_of,
    least,
    most,
    require_any,
    total,
    trailing,
    widened,
)
from ..table import decomposes

# Each mode's filter, and its operator for 1, 2 and 3 spatial axes.
MODES: dict[str, tuple[str, dict[int, str]]] = {
    "nearest": ("nearest", {n: f"upsample_nearest{n}d" for n in (1, 2, 3)}),
    "nearest-exact": ("nearest-exact", {n: f"_upsample_nearest_exact{n}d" for n in (1, 2, 3)}),
    "area": ("area", {n: f"adaptive_avg_pool{n}d" for n in (1, 2, 3)}),
    "linear": ("linear", {1: "upsample_linear1d"}),
    "bilinear": ("linear", {2: "upsample_bilinear2d"}),
    "trilinear": ("linear", {3: "upsample_trilinear3d"}),
    "bicubic": ("cubic", {2: "upsample_bicubic2d"}),
    "lanczos": ("lanczos", {2: ""}),
}
ANTIALIASED = {"bilinear": "linear", "bicubic": "cubic", "lanczos": "lanczos"}
_RADII = {"linear": 1, "cubic": 2, "lanczos": 3}
_SMALL_IMAGE = 128  # Up to this output height plus width, PyTorch has another kernel for `nearest`.
_LARGEST_SCALE = 2**40
_PIXEL_BYTES = 4  # Up to this many channels, PyTorch has another kernel for u8.

FILTERS = {name: kind for kind, names in MODES.values() for name in names.values() if "upsample" in name}
"""The filter of each `upsample_*` operator that does not antialias."""


class Axis(NamedTuple):
    """An axis that goes from `size` to `length` samples. They are `1 / scale` apart, or spread evenly."""

    dim: int
    size: AtenSize
    length: AtenSize
    scale: AtenScalar | None

    @property
    def keeps_size(self) -> bool:
        return sizes.same(dim_of(self.size), dim_of(self.length))

    @property
    def whole_factor(self) -> int | None:
        """The whole number that the axis is stretched by, if there is one."""
        size, count = dim_of(self.size), dim_of(self.length)
        factor = sizes.floordiv(count, size) if self.scale is None else self.scale
        if isinstance(factor, (int, float)) and factor >= 1 and factor % 1 == 0:
            return int(factor) if sizes.mul(size, int(factor)) == count else None
        return None

    def step(self, b: TorchBuilder, dtype: DType, align_corners: bool = False) -> AtenValue:
        if align_corners:
            spans = b.to(self.size - 1, dtype) / b.to(most(b, self.length - 1, 1), dtype)
            return spans * b.to(least(b, self.length - 1, 1), dtype)
        if self.scale is None:
            return b.to(self.size, dtype) / b.to(self.length, dtype)
        return b.to(1 / self.scale, dtype)


def _each_axis(b: TorchBuilder, value: Any, count: int, name: str) -> list[Any]:
    """A number, a list, or a list that is known only at run time, as one value for each spatial axis."""
    if isinstance(value, (int, float)) or (isinstance(value, AtenValue) and value.facts.shape == ()):
        return [value] * count
    if isinstance(value, AtenValue) and not sizes.differ((value.facts.shape or (None,))[0], count):
        return [b.emit("aten.__getitem__.t", value, axis) for axis in range(count)]
    if isinstance(value, AtenValue) or len(value) != count:
        raise CompileError(f"'{name}' must have one value for each of the input's {count} spatial dimensions")
    return list(value)


def _checked(scale: float) -> float:
    if not 0 < scale < _LARGEST_SCALE:
        raise invalid(f"the scale factor must be positive and below {_LARGEST_SCALE}, but is {scale}")
    return scale


def is_short(scale: float) -> bool:
    """Whether the scale has so few bits that its product with a size is exact, even in f32."""
    numerator, denominator = scale.as_integer_ratio()
    return numerator <= 16 and denominator <= 64


def _scaled(b: TorchBuilder, size: AtenSize, scale: AtenScalar) -> AtenSize:
    """floor(size * scale) in f64."""
    if not isinstance(scale, AtenValue) and is_short(_checked(scale)):
        numerator, denominator = scale.as_integer_ratio()
        return size * numerator // denominator
    return b.aten.Int(size * scale)


def axes_of(
    b: TorchBuilder, x: AtenValue, size: Any, scale: Any, steps: Sequence[float | None] = ()
) -> list[Axis]:
    """Beside a size, `steps` are scales that only say how far apart the samples are."""
    if x.rank not in (3, 4, 5):
        raise invalid(f"expected a batch, channels and 1 to 3 spatial dimensions, found {x}")
    if (size is None) == (scale is None):
        raise invalid("exactly one of a size and a scale factor must be given")
    spatial = [b.size(x, dim) for dim in range(2, x.rank)]
    if scale is None:
        counts, given = _each_axis(b, size, len(spatial), "size"), [None, None, None, *steps][-len(spatial) :]
        scales = [_checked(each) if each and each > 0 else None for each in given]
    else:
        scales = _each_axis(b, scale, len(spatial), "scale_factor")
        counts = [_scaled(b, *pair) for pair in zip(spatial, scales)]
    if any(isinstance(count, float) or sizes.at_most(dim_of(count), 0) for count in counts):
        raise invalid("the output sizes must be positive integers")
    return [Axis(2 + i, *each) for i, each in enumerate(zip(spatial, counts, scales))]


@decomposes("aten.__interpolate.*")
def interpolate(
    b: TorchBuilder,
    x: AtenValue,
    size: Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool | None,
    recompute_scale_factor: bool | None,
    antialias: bool,
) -> AtenValue:
    if mode not in MODES:
        raise invalid(f"the mode {mode!r} is none of {', '.join(MODES)}")
    kind, operators = MODES[mode]
    if kind not in _RADII and (align_corners is not None or antialias):
        raise invalid(f"the mode {mode!r} takes neither align_corners nor antialias")
    axes = axes_of(b, x, size, scale_factor)
    if len(axes) not in operators:
        raise invalid(f"the mode {mode!r} is for {min(operators)} spatial dimensions, found {x}")
    if mode not in ANTIALIASED if antialias else mode == "lanczos":
        raise invalid(f"the mode {mode!r} needs antialias={not antialias}")
    name, lengths = (
        f"_upsample_{mode}2d_aa" if antialias else operators[len(axes)],
        [axis.length for axis in axes],
    )
    if mode == "area":
        return b.emit(f"aten.{name}", x, lengths)
    corners = [bool(align_corners)] if kind in _RADII else []
    if scale_factor is None or recompute_scale_factor:
        return b.emit(f"aten.{name}.vec", x, lengths, *corners, None)
    factors = [b.aten.Float(axis.scale) for axis in axes]
    return b.emit(f"aten.{name}.vec", x, None, *corners, factors)


def _register(name: str, kind: str, antialias: bool = False) -> None:
    @decomposes(f"aten.{name}.vec")
    def by_size_or_scales(
        b: TorchBuilder, x: AtenValue, *, output_size: Any, align_corners: bool = False, scale_factors: Any
    ) -> AtenValue:
        return gathered(b, x, axes_of(b, x, output_size, scale_factors), kind, align_corners, antialias)

    @decomposes(f"aten.{name}")
    def by_size_and_scales(
        b: TorchBuilder,
        x: AtenValue,
        *,
        output_size: Any,
        align_corners: bool = False,
        scales_d: float | None = None,
        scales_h: float | None = None,
        scales_w: float | None = None,
        scales: float | None = None,
    ) -> AtenValue:
        axes = axes_of(b, x, output_size, None, [scales_d, scales_h, scales_w or scales])
        other, corners = f"aten.{name}.vec", [align_corners] if kind in _RADII else []
        if all(axis.scale is None for axis in axes):
            return b.emit(other, x, [axis.length for axis in axes], *corners, None)
        if all(
            axis.scale and dim_of(_scaled(b, axis.size, axis.scale)) == dim_of(axis.length) is not None
            for axis in axes
        ):
            return b.emit(other, x, None, *corners, [axis.scale for axis in axes])
        return gathered(b, x, axes, kind, align_corners, antialias)


for _name, _kind in FILTERS.items():
    _register(_name, _kind)
for _mode, _kind in ANTIALIASED.items():
    _register(f"_upsample_{_mode}2d_aa", _kind, antialias=True)


def gathered(
    b: TorchBuilder,
    x: AtenValue,
    axes: Sequence[Axis],
    kind: str,
    align_corners: bool,
    antialias: bool = False,
) -> AtenValue:
    if kind not in _RADII:
        return _nearest(b, x, axes, exact=kind == "nearest-exact")
    is_bytes = x.dtype is DType.U8 and len(axes) == 2
    if not (x.dtype.is_float or is_bytes):
        raise invalid(f"only floats and 2-D images of u8 can be filtered, found {x}")
    if is_bytes or (antialias and len(axes) == 2):
        _require_columns(b, *axes, is_spared=is_bytes and b.size(x, 1) <= _PIXEL_BYTES)
    y = x if is_bytes else widened(b, x)
    for axis in reversed(axes):
        y = _filter(b, y, axis, kind, align_corners, antialias)
    return b.to(y, x.dtype)


def _require_columns(b: TorchBuilder, rows: Axis, columns: Axis, is_spared: bool | AtenValue) -> None:
    """For a single column PyTorch's kernel gives all rows the weights of the first, in some layouts."""
    harmless = (b.aten.eq(*pair) for pair in ((rows.length, rows.size), (rows.length, 1), (rows.size, 1)))
    message = "with antialias or u8, PyTorch repeats the first row; resize the transposed image"
    require_any(b, [columns.length > 1, is_spared, *harmless], "an output wider than 1", message)


def _nearest(b: TorchBuilder, x: AtenValue, axes: Sequence[Axis], exact: bool) -> AtenValue:
    for axis in reversed(axes):
        if axis.whole_factor == 1:
            continue
        sources = _nearest_sources(b, axis, DType.F64 if x.dtype is DType.F64 else DType.F32, exact)
        if len(axes) == 2 and (exact or axis.scale is not None or x.dtype is DType.F64):
            small = b.to(axes[0].length + axes[1].length <= _SMALL_IMAGE, DType.BOOL)
            sources = b.aten.where(small, small_image_sources(b, axis, exact), sources)
        x = b.aten.index_select(x, axis.dim, b.aten.clamp(b.to(sources, DType.I64), None, axis.size - 1))
    return x


def _nearest_sources(b: TorchBuilder, axis: Axis, dtype: DType, exact: bool) -> AtenValue:
    """Where each sample is read, in f32. A tie falls to either side, so each rounding is PyTorch's."""
    index, step = b.to(b.aten.arange(axis.length), dtype), axis.step(b, dtype)
    if not exact:
        return b.to(index * step, DType.F32)
    fused = (b.to(index, DType.F64) + 0.5) * b.to(step, DType.F64) - 0.5  # One multiply-add.
    return b.to(b.to(fused, dtype) + 0.5, DType.F32)


def small_image_sources(b: TorchBuilder, axis: Axis, exact: bool) -> AtenValue:
    index, step = b.to(b.aten.arange(axis.length), DType.F32), axis.step(b, DType.F32)
    if exact:
        return (index + 0.5) * step
    length = b.to(axis.length, DType.I64)
    ignores_scale = b.aten.eq(length, axis.size) | b.aten.eq(length, 2 * axis.size)
    return index * b.aten.where(ignores_scale, axis._replace(scale=None).step(b, DType.F32), step)


def _filter(
    b: TorchBuilder, x: AtenValue, axis: Axis, kind: str, align_corners: bool, antialias: bool
) -> AtenValue:
    """Resample one axis, each sample being a weighted sum of its neighbours."""
    is_bytes = x.dtype is DType.U8
    may_copy, dtype = kind == "linear" or antialias or is_bytes, DType.F64 if is_bytes else x.dtype
    if may_copy and axis.keeps_size:
        return x
    # An axis whose size does not change is copied, whatever its scale.
    taps, weights = taps_of(b, axis, dtype, kind, align_corners, antialias, [axis] if may_copy else [])
    values = b.aten.index(x, [*[None] * axis.dim, taps])
    if is_bytes:
        return weighted_bytes(b, values, axis.dim, weights, None if antialias else taps)
    return total(b, values * trailing(b, weights, x.rank - 1 - axis.dim), [axis.dim + 1])


def taps_of(
    b: TorchBuilder,
    axis: Axis,
    dtype: DType,
    kind: str,
    align_corners: bool,
    antialias: bool,
    copied_with: Sequence[Axis],
) -> tuple[AtenValue, AtenValue]:
    """[sample, neighbour] positions and weights. They copy if all axes of `copied_with` keep their sizes."""
    step = axis.step(b, dtype, align_corners)
    if copied_with:
        kept = (b.aten.eq(b.to(each.length, DType.I64), each.size) for each in copied_with)
        step = b.aten.where(reduce(lambda x, y: x & y, kept), 1, step)
    index = trailing(b, b.to(b.aten.arange(axis.length), dtype), 1)
    if antialias:
        taps, weights = _antialias_taps(b, (index + 0.5) * step, step, axis.size, kind)
    else:
        centre = index * step if align_corners else (index + 0.5) * step - 0.5
        centre = b.aten.clamp(centre, 0) if kind == "linear" else centre
        taps = b.aten.floor(centre) + b.to(b.aten.arange(1 - _RADII[kind], 1 + _RADII[kind]), dtype)
        weights = _weights(b, b.aten.abs(taps - centre), kind, -0.75)
    return b.aten.clamp(b.to(taps, DType.I64), 0, axis.size - 1), weights


def _antialias_taps(
    b: TorchBuilder, centre: AtenValue, step: AtenValue, size: AtenSize, kind: str
) -> tuple[AtenValue, AtenValue]:
    """When shrinking, the filter is as much wider as the step is long. What falls outside is left out."""
    stretch = b.aten.clamp(step, 1)
    reach = stretch * _RADII[kind]
    offsets = b.to(b.aten.arange(b.aten.Int(b.aten.ceil(reach * 2)) + 1), centre.dtype)
    taps = b.aten.clamp(b.aten.floor(centre - reach + 0.5), 0) + offsets
    end = b.aten.clamp(b.aten.floor(centre + reach + 0.5), None, size)
    weights = b.aten.where(taps < end, _weights(b, b.aten.abs(taps - centre + 0.5) / stretch, kind, -0.5), 0)
    sums = total(b, weights, [1], keep=True)
    return b.aten.minimum(taps, end - 1), weights / b.aten.where(b.aten.eq(sums, 0), 1, sums)


def _weights(b: TorchBuilder, distance: AtenValue, kind: str, slope: float) -> AtenValue:
    """The filter at distances within its radius. `slope` is that of the cubic one at a distance of 1."""
    if kind == "linear":
        return 1 - distance
    if kind == "lanczos":
        return b.aten.sinc(distance) * b.aten.sinc(distance / 3)
    near = (distance * (slope + 2) - (slope + 3)) * distance * distance + 1
    far = (distance - 1) * (distance - 2) * (distance - 2) * slope
    return b.aten.where(distance < 1, near, far)
