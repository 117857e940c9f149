"""Padding is `pad`, and resizing an `upsample_*.vec` with either sizes or scales."""

from typing import Any

from ....ir import types
from ...building.matching import Match
from ...building.value import AtenValue
from .rules import Replacement, Speller, rule

_PADDINGS = {
    **{f"reflection_pad{count}d": "reflect" for count in (1, 2, 3)},
    **{f"replication_pad{count}d": "replicate" for count in (1, 2, 3)},
    "_pad_circular": "circular",
}
_RESIZERS = {
    **{("nearest", count, False): f"upsample_nearest{count}d" for count in (1, 2, 3)},
    **{("nearest-exact", count, False): f"_upsample_nearest_exact{count}d" for count in (1, 2, 3)},
    ("linear", 1, False): "upsample_linear1d",
    ("bilinear", 2, False): "upsample_bilinear2d",
    ("bicubic", 2, False): "upsample_bicubic2d",
    ("trilinear", 3, False): "upsample_trilinear3d",
    **{(mode, 2, True): f"_upsample_{mode}2d_aa" for mode in ("bilinear", "bicubic", "lanczos")},
}
"""By the mode, the number of spatial axes, and whether it antialiases."""


@rule(_PADDINGS)
def padding(b: Speller, call: Match) -> Replacement:
    x, amounts = call.op.operands
    mode = _PADDINGS[call.op.name.removeprefix("aten.")]
    return None if types.is_number(amounts.type) else b.instead("aten.pad", x, amounts, mode)


@rule("constant_pad_nd")
def constant_padding(b: Speller, call: Match) -> Replacement:
    """`pad` takes a float, which does not hold every int."""
    value = call.value
    if not isinstance(value, int | float) or (isinstance(value, int) and float(value) != value):
        return None
    return b.instead("aten.pad", *call.op.operands[:2], "constant", float(value))


@rule(_RESIZERS.values())
def by_sizes(b: Speller, call: Match) -> Replacement:
    if len(call.op.operands) > call.op.schema.required_count:  # It has scales too.
        return None
    size = _each_axis(call.output_size, call.self.rank - 2)
    return b.instead(f"{call.op.name}.vec", call.self, size, *call.op.operands[2:], None)


def _each_axis(value: Any, count: int) -> Any:
    is_one = value.is_number if isinstance(value, AtenValue) else isinstance(value, int | float)
    return [value] * count if is_one else value


@rule("__interpolate __interpolate.size_list __interpolate.scale_list __interpolate.size_list_scale_list")
def interpolation(b: Speller, call: Match) -> Replacement:
    x, count = call.input, call.input.rank - 2
    scale = float(call.scale_factor) if isinstance(call.scale_factor, int) else call.scale_factor
    size, scales = _each_axis(call.size, count), _each_axis(scale, count)
    if size is None and (call.recompute_scale_factor or call.mode == "area"):
        size, scales = list(call.result.shape[2:]), None
        if not all(isinstance(each, int) for each in size):
            return None
    if call.mode == "area":
        return b.instead(f"aten.adaptive_avg_pool{count}d", x, size)
    if (name := _RESIZERS.get((call.mode, count, bool(call.antialias)))) is None:
        return None
    corners = [] if call.mode.startswith("nearest") else [bool(call.align_corners)]
    return b.instead(f"aten.{name}.vec", x, size, *corners, scales)
