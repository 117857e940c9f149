"""Convolutions, plain and transposed."""

from collections.abc import Callable, Sequence
from functools import partial

from .....dialects.onnx.builder import Size, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .layers import at_least, batched, per_axis


@lowers("aten.conv1d.*", "aten.conv2d.*", "aten.conv3d.*", "aten._convolution_mode")
@lowers("aten.convolution", "aten._convolution", "aten._convolution.deprecated")
def convolution(
    b: OnnxBuilder,
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: list[int],
    padding: list[int] | str,
    dilation: list[int],
    groups: Size,
    transposed: bool = False,
    output_padding: Sequence[int] = (0,),
) -> Value:
    count = weight.rank - 2
    if transposed and not isinstance(padding, str):
        return conv_transpose(b, x, weight, bias, stride, padding, list(output_padding), groups, dilation)
    if isinstance(groups, Value):
        one = partial(convolution, b, stride=stride, padding=padding, dilation=dilation, groups=1)
        return _group_by_group(b, x, weight, bias, groups, one)
    _check_parameters(x, weight, bias, groups, weight.shape[0] if weight.rank else None)
    strides, dilations = per_axis(stride, count, "stride"), per_axis(dilation, count, "dilation")
    at_least(1, stride=strides, dilation=dilations)
    if padding == "same":
        x, pads = _pad_to_same(b, x, weight, strides, dilations)
    elif isinstance(padding, str) and padding != "valid":
        raise invalid(f"the padding {padding!r} is neither 'same' nor 'valid'")
    else:
        pads = per_axis([0] if isinstance(padding, str) else padding, count, "padding") * 2
    at_least(0, padding=pads)
    window = {"kernel_shape": _kernel_shape(weight), "strides": strides, "pads": pads, "dilations": dilations}
    y = batched(b, x, count, lambda x: b.Conv(x, weight, bias, group=groups, **window))
    if sizes.differ(weight.shape[1], 0) or sizes.differ(x.shape[-count - 1], 0):
        return y
    # Without input channels, PyTorch gives no output channels.
    return b.slice(y, -count - 1, 0, b.size(weight, 0) * b.minimum(b.size(weight, 1), 1))


@lowers("aten.conv_transpose1d", "aten.conv_transpose2d.input", "aten.conv_transpose3d.input")
def conv_transpose(
    b: OnnxBuilder,
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: list[int],
    padding: list[int],
    output_padding: list[int],
    groups: Size,
    dilation: list[int],
) -> Value:
    count = weight.rank - 2
    if isinstance(groups, Value):
        window = {"stride": stride, "padding": padding, "output_padding": output_padding}
        one = partial(conv_transpose, b, **window, groups=1, dilation=dilation)
        return _group_by_group(b, x, weight, bias, groups, one)
    _check_parameters(x, weight, bias, groups, sizes.mul(weight.shape[1], groups) if count > 0 else None)
    at_least(1, stride=stride, dilation=dilation)
    at_least(0, padding=padding, output_padding=output_padding)
    strides, extra = per_axis(stride, count, "stride"), per_axis(output_padding, count, "output_padding")
    window = {
        "kernel_shape": _kernel_shape(weight),
        "strides": strides,
        "pads": per_axis(padding, count, "padding") * 2,
        "dilations": per_axis(dilation, count, "dilation"),
        "output_padding": extra if any(extra) else None,
    }
    return batched(b, x, count, lambda x: b.ConvTranspose(x, weight, bias, group=groups, **window))


def _group_by_group(
    b: OnnxBuilder, x: Value, weight: Value, bias: Value | None, groups: Value, one: Callable[..., Value]
) -> Value:
    """ONNX's `group` is an attribute. A model with a kernel for each sample needs a loop in its place."""

    def layer(x: Value) -> Value:
        def group(i: Value) -> list[Value]:
            def part(whole: Value, axis: int) -> Value:
                size = b.size(whole, axis) // groups
                return b.slice(whole, axis, i * size, (i + 1) * size)

            return [one(part(x, 1), part(weight, 0), None if bias is None else part(bias, 0))]

        y = b.permute(b.loop(groups, [], group)[0], [1, 0, *range(2, x.rank + 1)])
        return b.call("aten.flatten.using_ints", y, 1, 2)

    return batched(b, x, weight.rank - 2, layer)


def _check_parameters(x: Value, weight: Value, bias: Value | None, groups: int, filters: sizes.Dim) -> None:
    if weight.rank < 3:
        raise invalid(f"a convolution's weight needs at least 3 dimensions, found {weight.facts.info}")
    if x.dtype is not weight.dtype:
        raise invalid(f"the input is {x.dtype}, but the convolution's weight is {weight.dtype}")
    if groups < 1 or sizes.differ(sizes.mod(weight.shape[0], groups), 0):
        raise invalid(f"a weight of type {weight.facts.info} cannot be split into {groups} groups")
    if bias is not None and (bias.rank != 1 or sizes.differ(bias.shape[0], filters)):
        raise invalid(f"a bias of type {bias.facts.info} does not fit {filters} output channels")


def _kernel_shape(weight: Value) -> sizes.Shape | None:
    kernel = weight.shape[2:]
    return kernel if all(isinstance(size, int) for size in kernel) else None


def _pad_to_same(
    b: OnnxBuilder, x: Value, weight: Value, strides: list[int], dilations: list[int]
) -> tuple[Value, list[int]]:
    """The input and the pads that keep its size. An odd amount has its extra element at the end."""
    if set(strides) != {1}:
        raise invalid("padding='same' needs a stride of 1")
    amounts = [(size - 1) * dilation for size, dilation in zip(b.sizes(weight)[2:], dilations)]
    before, after = [amount // 2 for amount in amounts], [amount - amount // 2 for amount in amounts]
    known = [pad for pad in before + after if isinstance(pad, int)]
    if len(known) == 2 * len(amounts):
        return x, known
    untouched = [0] * (x.rank - len(amounts))
    return b.Pad(x, [*untouched, *before, *untouched, *after]), [0, 0] * len(amounts)
