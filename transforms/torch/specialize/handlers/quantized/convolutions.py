"""Convolutions, and the three formats in which their packed weights have been saved."""

from collections.abc import Sequence
from typing import NamedTuple

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.table import Several, handles
from ...core.values import Runtime, Value, expect
from .packed import pack, parts, require_by_output, snapshot, state_of, unknown_format
from .values import (
    dequantize,
    grid_of,
    integers_of,
    named,
    per_tensor_grid,
    quantize,
    quantized,
    rank_of,
    with_fused_relu,
)

_NEUTRAL = (1, 0, 1, 0)
"""The stride, padding, dilation and output padding of an axis of size 1."""
_KINDS = "conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d"
_SETTINGS = ("stride", "padding", "dilation", "output_padding", "groups", "transpose")


class Convolution(NamedTuple):
    weight: Value
    bias: Value
    stride: list[Value]
    padding: list[Value]
    dilation: list[Value]
    output_padding: list[Value]
    groups: Value
    transpose: Value

    def on(self, b: Builder, real: Value) -> Value:
        """The float result for a float input."""
        is_grouped_transpose = self.transpose and self.groups != 1  # Then no axis is that of the outputs.
        require_by_output(self.weight, None if is_grouped_transpose else int(bool(self.transpose)))
        geometry = self.stride, self.padding, self.dilation, bool(self.transpose), self.output_padding
        return b.emit("aten.convolution", real, dequantize(b, self.weight), self.bias, *geometry, self.groups)


def conv_weights(b: Builder, op: AtenOp, packed: Value) -> Convolution:
    """With as many axes as the name of `op` says. PyTorch packs one axis as two, the first of size 1."""
    weight, bias, settings = _read(state_of(packed, 3, 6))
    count, rest = divmod(len(settings), 4)
    if not count or rest != 2 or settings[-1] not in (0, 1):
        raise unknown_format()
    lists = [[*settings[i * count : (i + 1) * count]] for i in range(4)]
    wanted = next((n for n in (1, 3) if f"{n}d" in op.name), 2)
    if rank_of(weight) != count + 2 or (count != wanted and {count, wanted} != {1, 2}):
        raise CompileError(f"needs the packed weights of a convolution over {wanted} axes")
    if count != wanted:
        name = "aten.squeeze.dim" if wanted == 1 else "aten.unsqueeze"
        weight = quantized(b, b.emit(name, integers_of(weight), 2), grid_of(weight))
        lists = [each[1:] if wanted == 1 else [first, *each] for each, first in zip(lists, _NEUTRAL)]
    stride, padding, dilation, output_padding = lists
    return Convolution(weight, bias, stride, padding, dilation, output_padding, *settings[-2:])


def _read(state: Sequence[Value]) -> tuple[Value, Value, Sequence[Value]]:
    """The weight, the bias, and the `_SETTINGS` in one flat list."""
    match state:
        case [3, settings, tensors]:
            _, weight, bias = parts(tensors, 3)
            return weight, bias, parts(settings)[1:]
        case ["2", required, optional]:
            settings, weight = parts(required, 2)
            return weight, next(iter(parts(optional, 0, 1)), None), _numbers(settings)[1:]
        case [weight, bias, stride, padding, dilation, groups]:
            numbers = [n for each in (stride, padding, dilation) for x in parts(each) for n in _numbers(x)]
            return weight, bias, [*numbers, *[0] * len(parts(stride)), *_numbers(groups), 0]
        case _:
            raise unknown_format()


def _numbers(saved: Value) -> list[int]:
    if (constant := expect(saved, Runtime).constant) is None or len(constant.value.data.shape) > 1:
        raise unknown_format()
    return [int(number) for number in constant.value.data.read().flat[:16]]


@handles("quantized.conv_prepack", *(f"{name}_prepack" for name in named("quantized", _KINDS)))
def prepack(b: Builder, op: AtenOp, weight: Value, bias: Value, *rest: Value) -> Value:
    stride, padding, *output_padding, dilation = map(parts, rest[:-1])
    lists = stride, padding, dilation, output_padding[0] if output_padding else [0] * len(stride)
    if "1d" in op.name:  # PyTorch takes each setting from the end of a list of one or two.
        stride, *_ = lists = [each[:2][-1:] for each in lists]
    if any(len(each) != len(stride) for each in lists):
        raise CompileError("needs a stride, a padding and a dilation for each axis")
    settings = (len(stride), *(n for each in lists for n in each), rest[-1], len(output_padding))
    return pack(b, op, (3, settings, (None, snapshot(b, weight), bias)))


@handles("quantized.conv_unpack", *(f"{name}_unpack" for name in named("quantized", _KINDS)))
def unpack(b: Builder, op: AtenOp, packed: Value) -> Several:
    convolution = conv_weights(b, op, packed)
    return Several([snapshot(b, convolution.weight), convolution.bias])


@handles(*(f"{name}_{end}" for name in named("quantized", _KINDS) if "1d" not in name for end in _SETTINGS))
def setting(b: Builder, op: AtenOp, packed: Value) -> Value:
    value = conv_weights(b, op, packed)[2 + _SETTINGS.index(op.name.partition("d_")[2])]
    return b.heap.box(value) if isinstance(value, list) else value


@handles(
    *named("quantized", f"{_KINDS} conv2d.new conv3d.new"),
    *named("quantized", "conv1d_relu conv2d_relu conv3d_relu conv2d_relu.new conv3d_relu.new"),
)
def convolve(b: Builder, op: AtenOp, x: Value, packed: Value, *rest: Value) -> Value:
    """The old forms repeat the packed settings before the scale, and PyTorch ignores those."""
    grid = per_tensor_grid(x).at(*rest[-2:])
    return with_fused_relu(b, op, quantize(b, conv_weights(b, op, packed).on(b, dequantize(b, x)), grid))


@handles("quantized.conv2d_add", "quantized.conv2d_add_relu")
def convolve_and_add(
    b: Builder, op: AtenOp, x: Value, other: Value, packed: Value, *parameters: Value
) -> Value:
    grid = per_tensor_grid(x).at(*parameters)
    total = b.emit(
        "aten.add.Tensor", conv_weights(b, op, packed).on(b, dequantize(b, x)), dequantize(b, other)
    )
    return with_fused_relu(b, op, quantize(b, total, grid))
