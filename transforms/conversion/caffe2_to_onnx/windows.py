"""Convolution, pooling, and the other operators on images."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....dialects.onnx.builder import Size, Value
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ..aten_to_onnx.bridging import check
from ..aten_to_onnx.calling import OnnxBuilder
from ..aten_to_onnx.nn.layers import at_least
from ..aten_to_onnx.nn.pooling import adaptive_average_pool
from ..aten_to_onnx.nn.vision import roi_align
from ..aten_to_onnx.shape.padding import pad_axes
from .converter_table import Arguments, converts, floats, from_nchw, known_numbers, to_nchw

_EXPLICIT, _VALID, _SAME, _CAFFE = range(4)  # The values of `legacy_pad`.
_MOST_POOLED = 3


class Window(NamedTuple):
    """How a window slides along one axis. Unlike PyTorch's, it is always known when converting."""

    kernel: int
    stride: int
    before: int
    after: int
    dilation: int


def _per_axis(args: Arguments, name: str, default: Sequence[int], sides: str = "hw") -> list[int]:
    """An argument in any of its spellings: `kernel`, `kernel_h` with `kernel_w`, or `kernels`."""
    named = [f"{name}_{side}" for side in sides]
    values = args.integers(f"{name}s", ())
    if name in args:
        values += [args.integer(name)] * (len(default) - len(values))
    elif all(each in args for each in named):
        values += map(args.integer, named)
    args.ignore(*named)
    if values and len(values) != len(default):
        raise invalid(f"has {len(values)} values of '{name}', where its input calls for {len(default)}")
    if any(abs(value) >= 2**31 for value in values):
        raise CompileError(f"its '{name}' does not fit in 32 bits")
    return values or list(default)


def _image(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    if x.rank < 3:
        raise invalid(f"expected a batch, channels and spatial dimensions, found {x.facts.info}")
    return to_nchw(b, args, x)


def _windows(args: Arguments, x: Value, weight: Value | None = None) -> list[Window]:
    count = x.rank - 2
    own = [size if isinstance(size, int) else 0 for size in weight.shape[2:]] if weight is not None else None
    kernel = _per_axis(args, "kernel", own or [0] * count)
    if weight is not None and (weight.rank != x.rank or any(map(sizes.differ, kernel, weight.shape[2:]))):
        raise invalid(f"a weight of type {weight.facts.info} does not fit its input and its kernel {kernel}")
    strides, dilations = (_per_axis(args, name, [1] * count) for name in ("stride", "dilation"))
    pads = _per_axis(args, "pad", [0, 0] * count, "tlbr")
    at_least(1, kernel=kernel, stride=strides, dilation=dilations)
    at_least(0, pad=pads)
    return list(map(Window, kernel, strides, pads[:count], pads[count:], dilations))


def _attributes(windows: Sequence[Window]) -> dict[str, Any]:
    kernel, strides, before, after, dilations = zip(*windows)
    dilated = dilations if max(dilations) > 1 else None
    return {"kernel_shape": kernel, "strides": strides, "pads": before + after, "dilations": dilated}


def _slide(
    b: OnnxBuilder, args: Arguments, op_type: str, x: Value, *parameters: Value | None, **extra: Any
) -> Value:
    """A convolution or pooling, padded as `legacy_pad` says."""
    windows = _windows(args, x, *parameters[:1])
    mode, spatial = args.integer("legacy_pad", _EXPLICIT), x.shape[2:]
    if mode not in (_EXPLICIT, _VALID, _SAME, _CAFFE):
        raise invalid(f"{mode} is not a value of legacy_pad")
    if mode in (_VALID, _SAME) and any(w.before or w.after for w in windows):
        raise invalid("cannot have both a padding and legacy_pad VALID or SAME")
    if (mode in (_SAME, _CAFFE) or op_type != "Conv") and any(w.dilation > 1 for w in windows):
        raise invalid("Caffe2 has a dilation only in a convolution with explicit padding")
    if mode == _CAFFE:
        windows = list(map(_rounded_up, windows, spatial))
        if op_type != "Conv":
            _check_windows_fit(b, x, windows)
    elif mode == _SAME:
        padded = [each for each in map(_padded_to_same, windows, spatial) if each]
        if len(padded) < len(windows):
            _require_known_sizes(any(w.kernel < w.stride for w in windows))
            attributes = _attributes(windows) | {"pads": None, "auto_pad": "SAME_UPPER"}
            counts = [sizes.floordiv(sizes.add(n, w.stride - 1), w.stride) for w, n in zip(windows, spatial)]
            return b.refine(b.one(op_type, x, *parameters, **attributes, **extra), (None, None, *counts))
        windows = padded
    if op_type != "Conv" and any(max(w.before, w.after) >= w.kernel for w in windows):
        raise invalid("its padding must be smaller than its kernel")
    return b.one(op_type, x, *parameters, **_attributes(windows), **extra)


def _check_windows_fit(b: OnnxBuilder, x: Value, windows: Sequence[Window]) -> None:
    """ONNX leaves open what an image smaller than a window gives. With a stride, a runtime may pool one."""
    for axis, window in enumerate(windows, 2):
        least, size = window.kernel - window.before - window.after, b.size(x, axis)
        if (
            window.stride > 1
            and least > 1
            and isinstance(size, Value)
            and not sizes.at_most(least, x.shape[axis])
        ):
            check(b, size >= least, f"an image of at least {least} along axis {axis}", "no window fits")


def _require_known_sizes(needed: bool) -> None:
    if needed:
        raise CompileError(
            "with this legacy_pad, a stride above the kernel needs the image's sizes; "
            "give them as numbers in --input"
        )


def _padded_to_same(window: Window, size: sizes.Dim) -> Window | None:
    """None if the padding depends on a size that is not known."""
    if isinstance(size, int):
        needed = window.kernel - 1 - (size - 1) % window.stride
    elif window.stride == 1 or (window.kernel, window.stride) == (1, 2):
        needed = window.kernel - 1
    else:
        return None
    if needed < -1:
        raise CompileError(
            "legacy_pad SAME would need a negative padding, since the stride is above the kernel"
        )
    needed = max(needed, 0)
    return window._replace(before=needed // 2, after=needed - needed // 2)


def _rounded_up(window: Window, size: sizes.Dim) -> Window:
    """Caffe pads both ends alike, and rounds up. Without padding, its last window may hold nothing."""
    if not window.before and window.kernel < window.stride:
        _require_known_sizes(not isinstance(size, int))
        if isinstance(size, int) and (window.kernel - size) % window.stride >= window.kernel:
            raise CompileError("its last window lies outside the input, since the stride is above the kernel")
    after = min(window.before + window.stride, window.kernel) - 1  # No window may start in the padding.
    if isinstance(size, int):
        after -= (size + window.before + after - window.kernel) % window.stride
    return window._replace(after=max(after, 0))


def _require_parameters(weight: Value, bias: Value | None, group: int, filters: sizes.Dim) -> None:
    if group < 1 or sizes.differ(sizes.mod(weight.shape[0], group), 0):
        raise invalid(f"a weight of type {weight.facts.info} cannot be split into {group} groups")
    if bias is not None and (bias.rank != 1 or sizes.differ(bias.shape[0], filters)):
        raise invalid(f"a bias of type {bias.facts.info} does not fit {filters} output channels")


@converts("Conv Conv1D Conv2D Conv3D")
def conv(b: OnnxBuilder, args: Arguments, x: Value, weight: Value, bias: Value | None = None) -> Value:
    x, weight, group = _image(b, args, floats(x)), _image(b, args, weight), args.integer("group", 1)
    _require_parameters(weight, bias, group, weight.shape[0])
    return from_nchw(b, args, _slide(b, args, "Conv", x, weight, bias, group=group))


@converts("ConvTranspose")
def conv_transpose(
    b: OnnxBuilder, args: Arguments, x: Value, weight: Value, bias: Value | None = None
) -> Value:
    x, weight, group = _image(b, args, floats(x)), _image(b, args, weight), args.integer("group", 1)
    _require_parameters(weight, bias, group, sizes.mul(weight.shape[1], group))
    windows, extra = _windows(args, x, weight), _per_axis(args, "adj", [0] * (x.rank - 2))
    mode = args.integer("legacy_pad", _EXPLICIT)
    if mode not in (_EXPLICIT, _VALID, _SAME) or any(w.dilation > 1 for w in windows):
        raise invalid("Caffe2 has neither a dilation nor this legacy_pad in a transposed convolution")
    if not all(0 <= amount < w.stride for amount, w in zip(extra, windows)):
        raise invalid(f"its adj {extra} must be less than its stride, and not negative")
    attributes = _attributes(windows) | {"output_padding": extra if any(extra) else None}
    return from_nchw(b, args, b.ConvTranspose(x, weight, bias, group=group, **attributes))


@converts("MaxPool MaxPool1D MaxPool2D MaxPool3D AveragePool AveragePool1D AveragePool2D AveragePool3D")
def pool(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    x, is_max = _image(b, args, floats(x)), args.op_type.startswith("Max")
    counted = args.flag("count_include_pad")
    if 0 in x.shape[1:]:
        raise CompileError(f"cannot pool {x.facts.info}, whose images are empty")
    if x.rank - 2 > _MOST_POOLED:
        raise CompileError(
            f"pools over at most {_MOST_POOLED} dimensions, and {x.facts.info} has {x.rank - 2}"
        )
    if args.flag("global_pooling"):
        args.ignore_others()
        y = b.GlobalMaxPool(x) if is_max else adaptive_average_pool(b, x, [1] * (x.rank - 2))
    elif is_max:
        y = _slide(b, args, "MaxPool", x)
    else:
        y = _slide(b, args, "AveragePool", x, count_include_pad=counted)
    return from_nchw(b, args, y)


@converts("PadImage")
def pad_image(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    x, mode = _image(b, args, x), args.text("mode", "constant")
    if mode not in ("constant", "reflect", "edge"):
        raise invalid(f"its mode {mode!r} is none of constant, reflect and edge")
    if x.rank != 4:
        raise invalid(f"needs an image with two spatial dimensions, not {x.facts.info}")
    top, left, bottom, right = _per_axis(args, "pad", [0] * 4, "tlbr")
    args.ignore("kernel", "stride", "dilation", "legacy_pad")
    for size, amount in zip(x.shape[2:], (max(top, bottom), max(left, right))):
        needed = {"reflect": amount + 1, "edge": 1}.get(mode, 0) * (amount > 0)
        if sizes.at_most(size, needed - 1):
            raise CompileError(f"cannot pad a dimension of {size} by {amount} in the mode {mode!r}")
    return from_nchw(
        b, args, pad_axes(b, x, {2: (top, bottom), 3: (left, right)}, args.number("value", 0), mode)
    )


def _scales(args: Arguments, x: Value, given: Value | None) -> list[float]:
    scales = [args.number("height_scale", 1), args.number("width_scale", 1)]
    scales = scales if given is None else known_numbers(given, "scales")
    if x.rank != 4 or len(scales) != 2 or not all(0 < scale < 2**16 for scale in scales):
        raise CompileError(f"needs an image and two positive scales, not {x.facts.info} and {scales}")
    return scales


def _scaled(b: OnnxBuilder, size: Size, scale: float) -> Size:
    return b.known(b.cast(b.cast(size, DType.F32) * scale, DType.I64)) if scale % 1 else size * int(scale)


@converts("ResizeNearest")
def resize_nearest(b: OnnxBuilder, args: Arguments, x: Value, given: Value | None = None) -> Value:
    x = _image(b, args, x)
    scales = _scales(args, x, given)
    whole = [1 if scale % 1 else scale for scale in scales]
    if math.prod(whole) > 1:
        rule = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        x = b.Resize(x, None, b.constant([1, 1, *whole], DType.F32), **rule)
    for axis, scale in enumerate(scales, 2):
        if scale % 1:  # Runtimes round such sizes and positions differently, so compute them as Caffe2 does.
            size = b.size(x, axis)
            sources = b.cast(b.cast(b.arange(_scaled(b, size, scale)), DType.F32) / scale, DType.I64)
            x = b.Gather(x, b.Min(sources, size - 1), axis=axis)
    return from_nchw(b, args, x)


@converts("UpsampleBilinear")
def upsample_bilinear(b: OnnxBuilder, args: Arguments, x: Value, given: Value | None = None) -> Value:
    wanted = [_scaled(b, b.size(x, axis), scale) for axis, scale in enumerate(_scales(args, x, given), 2)]
    return b.call("aten.upsample_bilinear2d", floats(x), wanted, True)


@converts("RoIAlign")
def region_align(b: OnnxBuilder, args: Arguments, x: Value, regions: Value) -> Value:
    if regions.facts.shape is not None and regions.shape[1:] == (4,):  # They all lie in the first image.
        regions = pad_axes(b, regions, {1: (1, 0)})
    if 0 in x.shape and regions.rank and sizes.at_most(1, regions.shape[0]):
        raise CompileError(f"cannot take regions from {x.facts.info}, which is empty")
    height, width = args.integer("pooled_h", 1), args.integer("pooled_w", 1)
    settings = args.number("spatial_scale", 1), height, width, args.integer("sampling_ratio", -1)
    return from_nchw(
        b, args, roi_align(b, _image(b, args, floats(x)), regions, *settings, args.flag("aligned"))
    )
