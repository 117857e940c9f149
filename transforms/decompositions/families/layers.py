"""The spellings of convolutions, pooling and other layers."""

from collections.abc import Sequence
from typing import Any, TypeVar

from ....dialects.aten.schema import Schema
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import from_start
from ..table import decomposes

_T = TypeVar("_T")


def per_axis(values: Sequence[_T], count: int) -> list[_T]:
    """A single value serves all the spatial axes."""
    return list(values) * (count if len(values) == 1 else 1)


@decomposes("aten.conv1d.*", "aten.conv2d.*", "aten.conv3d.*", "aten._convolution_mode")
@decomposes("aten._convolution", "aten._convolution.deprecated")
def convolution(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue,
    bias: AtenValue | None,
    stride: list[AtenSize],
    padding: list[AtenSize] | str,
    dilation: list[AtenSize],
    groups: AtenSize,
    transposed: bool = False,
    output_padding: Sequence[AtenSize] = (0,),
) -> AtenValue:
    count = weight.rank - 2
    if x.rank == count + 1:
        window = stride, padding, dilation, groups, transposed, output_padding
        return b.aten.squeeze(convolution(b, b.aten.unsqueeze(x, 0), weight, bias, *window), 0)
    if padding == "same":  # An odd amount has its extra element at the end.
        amounts = [(size - 1) * gap for size, gap in zip(b.sizes(weight)[2:], per_axis(dilation, count))]
        padding = [amount // 2 if isinstance(amount, int) else 0 for amount in amounts]
        rest = [
            side
            for amount, both in zip(amounts, padding)
            for side in (amount - amount // 2 - both, amount // 2 - both)
        ]
        x = x if set(rest) == {0} else b.aten.constant_pad_nd(x, rest[::-1])
    window = [
        per_axis(each, count) for each in (stride, [0] if isinstance(padding, str) else padding, dilation)
    ]
    return b.aten.convolution(x, weight, bias, *window, transposed, per_axis(output_padding, count), groups)


@decomposes("aten.conv_transpose1d", "aten.conv_transpose2d.input", "aten.conv_transpose3d.input")
def conv_transpose(
    b: TorchBuilder,
    x: AtenValue,
    weight: AtenValue,
    bias: AtenValue | None,
    stride: list[AtenSize],
    padding: list[AtenSize],
    output_padding: list[AtenSize],
    groups: AtenSize,
    dilation: list[AtenSize],
) -> AtenValue:
    return convolution(b, x, weight, bias, stride, padding, dilation, groups, True, output_padding)


@decomposes("aten.conv_tbc")
def conv_tbc(b: TorchBuilder, x: AtenValue, weight: AtenValue, bias: AtenValue, pad: int) -> AtenValue:
    """The input is [time, batch, channel], and the weight [kernel, in, out]."""
    y = b.aten.conv1d(b.aten.permute(x, [1, 2, 0]), b.aten.permute(weight, [2, 1, 0]), bias, [1], [pad])
    return b.aten.permute(y, [2, 0, 1])


@decomposes("aten.max_pool1d", "aten.max_pool2d", "aten.max_pool3d", generic=True)
def max_pool(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> AtenValue:
    return b.emit(f"{schema.op_name}_with_indices", *arguments.values())[0]


@decomposes("aten.max_pool1d_with_indices")
def max_pool1d(
    b: TorchBuilder,
    x: AtenValue,
    kernel_size: list[AtenSize],
    stride: list[AtenSize],
    padding: list[AtenSize],
    dilation: list[AtenSize],
    ceil_mode: bool,
) -> tuple[AtenValue, ...]:
    window = [1, *kernel_size], [1, *(stride or kernel_size)], [0, *padding], [1, *dilation]
    pooled = b.aten.max_pool2d_with_indices(b.aten.unsqueeze(x, -2), *window, ceil_mode)
    return tuple(b.aten.squeeze(each, -2) for each in pooled)


@decomposes("aten.grid_sampler", generic=True)
def grid_sampler(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> AtenValue:
    return b.emit(f"aten.grid_sampler_{arguments['input'].rank - 2}d", *arguments.values())


@decomposes("aten.embedding_bag", "aten._embedding_bag_forward_only", generic=True)
def embedding_bag(
    b: TorchBuilder, schema: Schema, arguments: dict[str, Any]
) -> tuple[AtenValue, None, None, None]:
    """The other results serve only the backward pass."""
    return b.aten._embedding_bag(*arguments.values())[0], None, None, None


@decomposes("aten.embedding_bag.padding_idx", generic=True)
def padded_embedding_bag(
    b: TorchBuilder, schema: Schema, arguments: dict[str, Any]
) -> tuple[AtenValue, None, None, None]:
    """Here a negative `padding_idx` counts from the end. For `_embedding_bag`, -1 stands for none."""
    row = arguments["padding_idx"]
    row = -1 if row is None else from_start(b, row, b.size(arguments["weight"], 0))
    return embedding_bag(b, schema, arguments | {"padding_idx": row})
