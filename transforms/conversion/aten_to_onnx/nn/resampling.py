"""The `upsample_*` ops as a Resize, where that picks the same sizes and samples as PyTorch.

It computes both in f32 and in another order, so elsewhere the decomposition gathers the samples.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .....dialects.onnx.builder import Size, Value
from .....ir import sizes
from .....support.dtypes import DType
from ....decompositions.families.resampling import FILTERS, Axis, axes_of, gathered, is_short
from ....decompositions.pieces import dim_of
from ..calling import OnnxBuilder
from ..decomposed import LoweringBuilder
from ..lowering_table import lowers
from .layers import with_sizes


def _register(name: str, kind: str) -> None:
    @lowers(f"aten.{name}", f"aten.{name}.vec")
    def upsample(
        b: OnnxBuilder,
        x: Value,
        *,
        output_size: Any,
        align_corners: bool = False,
        scale_factors: Any = None,
        scales_d: float | None = None,
        scales_h: float | None = None,
        scales_w: float | None = None,
        scales: float | None = None,
    ) -> Value:
        aten = LoweringBuilder(b, b.call)
        given = aten.to_aten(x), aten.to_aten(output_size, True), aten.to_aten(scale_factors, True)
        axes = axes_of(aten, *given, [scales_d, scales_h, scales_w or scales])
        lengths = aten.to_onnx([axis.length for axis in axes])
        is_nearest = kind.startswith("nearest")
        y = _repeat(b, x, axes) if is_nearest else _resize(b, x, axes, lengths, kind, align_corners)
        if y is None:
            y = aten.to_onnx(gathered(aten, given[0], axes, kind, align_corners))
        return with_sizes(b, y, lengths)


for _name, _kind in FILTERS.items():
    _register(_name, _kind)


def _repeats_evenly(factor: int) -> bool:
    """Whether f32 rounding leaves each multiple of `factor` on its own sample. It does not for 41."""
    samples = np.arange(4096, dtype=np.float32)
    return bool((np.floor(samples * np.float32(factor) * np.float32(1 / factor)) == samples).all())


def _repeat(b: OnnxBuilder, x: Value, axes: Sequence[Axis]) -> Value | None:
    """One Resize for `nearest`, if that is exact."""
    factors = [axis.whole_factor for axis in axes]
    if all(factor == 1 for factor in factors):
        return x
    if x.dtype is DType.F64 or not all(factor and _repeats_evenly(factor) for factor in factors):
        return None
    scales = b.constant([1, 1, *factors], DType.F32)
    return b.Resize(
        x, None, scales, mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor"
    )


def _is_spread_evenly(axis: Axis) -> bool:
    size, count, scale = dim_of(axis.size), dim_of(axis.length), axis.scale
    if isinstance(scale, (int, float)) and isinstance(size, int):
        return size * scale == count
    return scale is None


def _resize_scale(axis: Axis) -> float | None:
    """The axis's scale, if Resize finds the same size from it, and has no axis of unchanged size to copy."""
    size, count, scale = dim_of(axis.size), dim_of(axis.length), axis.scale
    if not isinstance(scale, (int, float)) or axis.whole_factor:
        return axis.whole_factor
    if isinstance(size, int):
        products = np.float32(size) * np.float32(scale), size * float(np.float32(scale))
        return scale if size != count and all(int(each) == count for each in products) else None
    numerator, denominator = scale.as_integer_ratio()
    follows = is_short(scale) and sizes.floordiv(sizes.mul(size, numerator), denominator) == count
    return scale if follows and not 1 < scale < 1.5 else None


def _resize(
    b: OnnxBuilder, x: Value, axes: Sequence[Axis], lengths: Sequence[Size], kind: str, align_corners: bool
) -> Value | None:
    """One Resize that filters, if that is exact."""
    if x.dtype is DType.F64 or not x.dtype.is_float:
        return None
    attributes = {
        "mode": kind,
        "coordinate_transformation_mode": "align_corners" if align_corners else "half_pixel",
    }
    scales = [_resize_scale(axis) for axis in axes]
    if all(axis.whole_factor for axis in axes) or (not align_corners and all(scales)):
        return b.Resize(x, None, b.constant([1, 1, *scales], DType.F32), **attributes)
    if align_corners or all(map(_is_spread_evenly, axes)):
        return b.Resize(x, None, None, [*b.sizes(x)[:2], *lengths], **attributes)
    return None
