"""The backward ops of convolutions and pooling."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ....dialects.aten.schema import Schema
from ....ir import sizes
from ...building.builder import TorchBuilder
from ...building.parameters import leaves
from ...building.value import AtenSize, AtenValue
from ..pieces import dim_of, expanded, in_f32, most, product, trailing, viewed
from ..table import decomposes
from .backward_movement import added_at, placed, require_rank, unfold_backward, zeros
from .layers import per_axis


def _cropped(b: TorchBuilder, x: AtenValue, spatial: Sequence[AtenSize]) -> AtenValue:
    for axis, size in enumerate(spatial, 2):
        if not sizes.same(x.shape[axis], dim_of(size)):
            x = b.aten.slice(x, axis, 0, size)
    return b.refine(x, (None, None, *map(dim_of, spatial)))


def _swap_within_groups(b: TorchBuilder, x: AtenValue, groups: AtenSize) -> AtenValue:
    """From [groups * m, n, ...] to [groups * n, m, ...]."""
    if groups == 1:
        return b.aten.transpose(x, 0, 1)
    rows, columns, *rest = b.sizes(x)
    x = b.aten.transpose(b.aten.reshape(x, [groups, rows // groups, columns, *rest]), 1, 2)
    return b.aten.reshape(x, [groups * columns, rows // groups, *rest])


class Convolution(NamedTuple):
    """The settings of one, with a value for each spatial axis, and its three gradients."""

    b: TorchBuilder
    stride: list[int]
    padding: list[int]
    dilation: list[int]
    transposed: bool
    groups: AtenSize

    @staticmethod
    def of(b: TorchBuilder, arguments: dict[str, Any]) -> "Convolution":
        count = arguments["weight"].rank - 2
        window = (per_axis(arguments[name], count) for name in ("stride", "padding", "dilation"))
        stride, padding, dilation = window
        return Convolution(b, stride, padding, dilation, arguments["transposed"], arguments["groups"])

    def _apply(self, x: AtenValue, weight: AtenValue, extra: Sequence[int] | None = None) -> AtenValue:
        """It is transposed if there is an `extra` padding of the output."""
        b, *window, _, groups = self
        output_padding = list(extra or [0] * len(self.stride))
        return b.aten.convolution(x, weight, None, *window, extra is not None, output_padding, groups)

    def for_input(self, grad: AtenValue, x: AtenValue, weight: AtenValue) -> AtenValue:
        b, spatial = self.b, self.b.sizes(x)[2:]
        if self.transposed:
            return _cropped(b, self._apply(grad, weight), spatial)
        reaches = [(size - 1) * gap for size, gap in zip(b.sizes(weight)[2:], self.dilation)]
        rest = [reach - pad for reach, pad in zip(reaches, self.padding)]
        margins = [each for each in rest if isinstance(each, int) and each >= 0]
        if set(self.stride) == {1} and margins == rest:  # Runtimes are much faster at the plain kind.
            mirrored = b.aten.flip(_swap_within_groups(b, weight, self.groups), [*range(2, x.rank)])
            return _cropped(b, self._replace(padding=margins)._apply(grad, mirrored), spatial)
        room = [size + pad - each - 1 for size, pad, each in zip(spatial, self.padding, rest)]
        unread = [each % step if isinstance(each, int) else step - 1 for each, step in zip(room, self.stride)]
        return _cropped(b, self._apply(grad, weight, unread), spatial)

    def for_weight(self, grad: AtenValue, x: AtenValue, weight: AtenValue) -> AtenValue:
        """The gradient slides over the input, and the batch takes the place of the channels."""
        b = self.b
        if self.transposed:
            x, grad = grad, x
        if not sizes.differ(x.shape[0], 0):  # A convolution needs a channel.
            x, grad = (placed(b, each, 0, 0, most(b, b.size(x, 0), 1)) for each in (x, grad))
        image = b.aten.transpose(_swap_within_groups(b, b.aten.transpose(x, 0, 1), self.groups), 0, 1)
        sliding = self._replace(stride=self.dilation, dilation=self.stride)
        sums = _cropped(b, sliding._apply(image, b.aten.transpose(grad, 0, 1)), b.sizes(weight)[2:])
        return b.refine(b.aten.transpose(sums, 0, 1), weight.shape)

    def for_bias(self, grad: AtenValue) -> AtenValue:
        return self.b.aten.sum(grad, [0, *range(2, grad.rank)])


@decomposes("aten.convolution_backward", generic=True)
def convolution_backward(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> tuple[AtenValue, ...]:
    layer, (grad, x, weight, *_) = Convolution.of(b, arguments), arguments.values()
    return layer.for_input(grad, x, weight), layer.for_weight(grad, x, weight), layer.for_bias(grad)


def flat_images(b: TorchBuilder, x: AtenValue, count: int) -> AtenValue:
    """With one axis for the last `count`, as the indices of max pooling have it."""
    return b.aten.flatten(x, x.rank - count)


@in_f32
def max_pool_backward(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, indices: AtenValue, count: int
) -> AtenValue:
    shape = b.sizes(x)
    blank = zeros(b, [*shape[:-count], product(shape[-count:])], grad.dtype)
    sums = b.aten.scatter_add(blank, -1, flat_images(b, indices, count), flat_images(b, grad, count))
    return viewed(b, sums, shape)


@in_f32
def average_pool_backward(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, count: int, arguments: dict[str, Any]
) -> AtenValue:
    require_rank(grad, x.rank)
    given = arguments["kernel_size"], arguments["stride"] or arguments["kernel_size"], arguments["padding"]
    windows = (per_axis(leaves(each), count) for each in given)
    axes = list(zip(range(x.rank - count, x.rank), *windows))
    divisor = arguments.get("divisor_override")
    if divisor is None:
        divisor = 1
        for axis, kernel, stride, pad in axes:
            is_whole = not arguments["ceil_mode"] and (arguments["count_include_pad"] or pad == 0)
            if not is_whole:
                margin = pad if arguments["count_include_pad"] else 0
                starts = trailing(b, b.aten.arange(b.size(grad, axis)) * stride - pad, x.rank - 1 - axis)
                ends = b.aten.clamp(starts + kernel, None, b.size(x, axis) + margin)
                kernel = ends - b.aten.clamp(starts, -margin)
            divisor = kernel * divisor
    grad = grad / b.to(divisor, grad.dtype)
    for axis, kernel, stride, pad in axes:
        shape, size = b.sizes(grad), b.size(x, axis)
        copies = expanded(b, trailing(b, grad, 1), [*shape, kernel])
        shape[axis] = (shape[axis] - 1) * stride + kernel
        grad = placed(b, unfold_backward(b, copies, shape, axis, kernel, stride), axis, -pad, size)
    return grad


@in_f32
def adaptive_average_pool_backward(b: TorchBuilder, grad: AtenValue, x: AtenValue, count: int) -> AtenValue:
    for axis in range(x.rank - count, x.rank):
        size, parts, later = b.size(x, axis), b.size(grad, axis), x.rank - 1 - axis
        if parts == 1:
            grad = grad / b.to(size, grad.dtype)  # It is broadcast at the end.
        elif isinstance(size, int) and isinstance(parts, int) and parts and size % parts == 0:
            grad = b.aten.repeat_interleave(grad / (size // parts), size // parts, axis)
        else:
            index, parts = trailing(b, b.aten.arange(parts), 1), most(b, parts, 1)
            starts, ends = index * size // parts, ((index + 1) * size + (parts - 1)) // parts
            positions = starts + b.aten.arange((size + 2 * parts - 2) // parts)
            shares = b.aten.unsqueeze(grad, axis + 1) / trailing(b, b.to(ends - starts, grad.dtype), later)
            shares = b.aten.where(trailing(b, positions < ends, later), shares, 0)
            places = b.aten.flatten(b.aten.minimum(positions, ends - 1))
            grad = added_at(b, b.aten.flatten(shares, axis, axis + 1), axis, places, size)
    return expanded(b, grad, b.sizes(x))


def _register_pools(count: int) -> None:
    maxima = f"max_pool{count}d_with_indices", f"adaptive_max_pool{count}d", f"fractional_max_pool{count}d"

    @decomposes(*(f"aten.{name}_backward" for name in maxima), generic=True)
    def maximum(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> AtenValue:
        return max_pool_backward(b, arguments["grad_output"], arguments["self"], arguments["indices"], count)

    @decomposes(f"aten.avg_pool{count}d_backward", generic=True)
    def average(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> AtenValue:
        return average_pool_backward(b, arguments["grad_output"], arguments["self"], count, arguments)

    @decomposes(f"aten._adaptive_avg_pool{count}d_backward")
    def adaptive_average(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> AtenValue:
        return adaptive_average_pool_backward(b, grad, x, count)


_register_pools(2)
_register_pools(3)
