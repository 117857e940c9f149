"""Padding, convolutions and pools."""

import math
from collections.abc import Sequence
from typing import Any

from ....support.dtypes import DType
from ....targets.iree.faults import single_windows
from ...building.matching import Match
from ...building.value import AtenSize, AtenValue
from ...decompositions.pieces import least, most, trailing, with_rank
from .rules import Builder, Rules, arguments, option, widened

rule = Rules()


def _each(value: Any, count: int) -> list[Any]:
    """One value for each spatial axis."""
    values: list[Any] = value if value.__class__ is list else [value]
    return values * count if len(values) == 1 else values.copy()


def _pad(b: Builder, x: AtenValue, pairs: Sequence[tuple[AtenSize, AtenSize]], value: float = 0) -> AtenValue:
    """`pairs` are for the last axes, in their order."""
    amounts = [amount for pair in reversed(pairs) for amount in pair]
    return b.aten.constant_pad_nd(x, amounts, value) if any(each != 0 for each in amounts) else x


@rule(
    "constant_pad_nd reflection_pad1d reflection_pad2d reflection_pad3d replication_pad2d replication_pad3d"
)
def pad(b: Builder, call: Match) -> AtenValue | None:
    """Whatever is not a fixed border of one value reads at computed positions."""
    x, amounts = arguments(call)[:2]
    if isinstance(amounts, AtenValue):
        return None
    for dim, before, after in zip(range(-1, -x.rank - 1, -1), amounts[::2], amounts[1::2]):
        if (before, after) == (0, 0):
            continue
        size = b.size(x, dim)
        index = b.aten.arange(size + before + after) - before
        if "reflection" in call.op.name:
            index = (size - 1) - b.aten.abs((size - 1) - b.aten.abs(index))
        elif "replication" in call.op.name:
            index = b.aten.clamp(index, 0, size - 1)
        else:
            sizes = b.sizes(x)
            sizes[dim] = 1
            x = b.aten.cat([x, b.filled(sizes, call.value, x.dtype)], dim)
            index = b.aten.where((index >= 0) & (index < size), index, size)
        x = b.aten.index_select(x, dim, index)
    return x


@rule("convolution")
def convolution(b: Builder, call: Match) -> AtenValue | None:
    x, weight, count = call.input, call.weight, call.weight.rank - 2
    given = [_each(each, count) for each in (call.stride, call.padding, call.dilation, call.output_padding)]
    if any(isinstance(each, AtenValue) for values in given for each in values) or x.dtype is not DType.F32:
        return None
    stride, padding, dilation, extra = given
    spans = [step * (int(size) - 1) for step, size in zip(dilation, b.sizes(weight)[2:])]
    if call.transposed:
        pairs = [(span - cut, span - cut + more) for span, cut, more in zip(spans, padding, extra)]
        x, weight = _pad(b, _spread(b, x, stride), pairs), _mirrored(b, weight, call.groups)
        stride, padding = [1] * count, [0] * count
    for axis in single_windows(call.op):
        before, size = padding[axis], b.size(x, 2 + axis)
        x = _pad(b, x, [(before, spans[axis] + 1 - before - size), *[(0, 0)] * (count - 1 - axis)])
        stride[axis], padding[axis] = 1, 0
    options = stride, padding, dilation, False, [0] * count
    if count < 3 or call.groups == 1:
        return b.aten.convolution(x, weight, call.bias, *options, call.groups)
    inputs, outputs = b.size(weight, 1), b.size(weight, 0) // call.groups
    b.require(
        b.aten.eq.int(b.size(x, 1), inputs * call.groups), "the input has other channels than the weight"
    )
    groups = (
        (b.aten.narrow(x, 1, i * inputs, inputs), b.aten.narrow(weight, 0, i * outputs, outputs))
        for i in range(call.groups)
    )
    y = b.aten.cat([b.aten.convolution(*group, None, *options, 1) for group in groups], 1)
    return y if call.bias is None else y + trailing(b, call.bias, count)


def _spread(b: Builder, x: AtenValue, stride: list[int]) -> AtenValue:
    """With zeros between the samples."""
    for axis, step in enumerate(stride, start=2):
        if step != 1:
            index = b.aten.arange((b.size(x, axis) - 1) * step + 1)
            is_sample = trailing(b, b.aten.eq(index % step, 0), x.rank - 1 - axis)
            x = b.aten.where(is_sample, b.aten.index_select(x, axis, index // step), b.to(0, x.dtype))
    return x


def _mirrored(b: Builder, weight: AtenValue, groups: int) -> AtenValue:
    """The weight of a transposed convolution, as that of a plain one."""
    inputs, outputs, *window = b.sizes(weight)
    grouped = b.aten.transpose(b.aten.view(weight, [groups, inputs // groups, outputs, *window]), 1, 2)
    swapped = b.aten.view(grouped, [groups * outputs, inputs // groups, *window])
    return b.aten.flip(swapped, list(range(2, weight.rank)))


@rule("max_pool1d max_pool2d max_pool3d avg_pool1d avg_pool2d avg_pool3d")
@rule("max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices")
def pool(b: Builder, call: Match) -> AtenValue | tuple[AtenValue, AtenValue] | None:
    """Pad first, so that all windows are whole."""
    _, kind, name = call.op.name.replace("_", ".", 1).split(".")
    x, count = widened(b, call.self), int(name[4])
    lists = [call.kernel_size, call.stride or call.kernel_size, call.padding, option(call, "dilation", 1)]
    kernel, stride, padding, dilation = (_each(each, count) for each in lists)
    if any(isinstance(each, AtenValue) for each in (*kernel, *stride, *padding, *dilation)):
        return None
    if x.dtype is not DType.F32 or any(result.first_use for result in call.op.results[1:]):
        return None
    sizes, extra = b.sizes(x)[-count:], [0] * count
    if call.ceil_mode:
        extra = [_overhang(b, *each) for each in zip(sizes, kernel, stride, padding, dilation)]
    around, beyond = [(each, each) for each in padding], [(0, each) for each in extra]

    def windows(x: AtenValue, value: float) -> AtenValue:
        lifted, added = count == 1, count + 2 - x.rank
        x = _pad(b, _pad(b, x, around, value), beyond, value)
        x = b.aten.unsqueeze(with_rank(b, x, 3), 2) if lifted else with_rank(b, x, count + 2)
        ones, zeros = [1] * lifted, [0] * (count + lifted)
        rest = [ones + dilation] if kind == "max" else []
        x = b.emit(f"aten.{kind}_pool{count + lifted}d", x, ones + kernel, ones + stride, zeros, *rest)
        return b.aten.squeeze.dims(x, [*range(added), *[2] * lifted])

    if kind == "max":
        y = windows(x, -math.inf)
        return y if len(call.op.results) == 1 else (y, b.to(0, DType.I64))
    y = windows(x, 0)
    if (divisor := option(call, "divisor_override")) is not None:
        return y * (math.prod(kernel) / divisor)
    if call.count_include_pad:
        sizes, around = [size + 2 * each for size, each in zip(sizes, padding)], [(0, 0)] * count
    is_whole = all(pair == (0, 0) for pair in (*around, *beyond))
    return y if is_whole else y / windows(b.filled(sizes, 1, x.dtype), 0)


def _overhang(b: Builder, size: AtenSize, kernel: int, stride: int, padding: int, dilation: int) -> AtenSize:
    """How far the last window of `ceil_mode` reaches past the padding. It must start within the input."""
    room = size + 2 * padding - dilation * (kernel - 1) - 1
    last = least(b, (room + stride - 1) // stride, (size + padding - 1) // stride)
    return most(b, last * stride - room, 0)


@rule(" ".join(f"adaptive_{kind}_pool{n}d" for kind in ("avg", "max") for n in (1, 2, 3)))
@rule("_adaptive_avg_pool2d _adaptive_avg_pool3d")
def adaptive_pool(b: Builder, call: Match) -> AtenValue | tuple[AtenValue, AtenValue] | None:
    x, count, is_max = widened(b, call.self), int(call.op.name[-2]), "max" in call.op.name
    if isinstance(call.output_size, AtenValue) or any(result.first_use for result in call.op.results[1:]):
        return None
    for dim, length in zip(range(-count, 0), _each(call.output_size, count)):
        if length == 1:
            x = b.aten.amax(x, [dim], True) if is_max else b.aten.mean(x, [dim], True)
            continue
        size, steps = b.size(x, dim), b.aten.unsqueeze(b.aten.arange(length), 1)
        start, end = steps * size // length, ((steps + 1) * size + (length - 1)) // length
        index = start + b.aten.arange((size + length - 1) // length + 1)
        taps = b.aten.index(x, [*[None] * x.axis(dim), b.aten.minimum(index, end - 1)])
        if is_max:
            x = b.aten.amax(taps, [dim])
        else:
            total = b.aten.sum(b.aten.where(trailing(b, index < end, -1 - dim), taps, 0), [dim])
            x = total / trailing(b, b.aten.squeeze.dim(end - start, 1), -1 - dim)
    return (x, b.to(0, DType.I64)) if is_max else x
