"""Convolutions, pooling and patches."""

from typing import Any

from ....dialects.aten.schema import Schema
from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.families import backward_windows as backward
from ..table import Gradients, derivative


@derivative("aten.convolution", generic=True, broadcasts=False)
def convolution(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    layer, operands = backward.Convolution.of(b, arguments), (grad, arguments["input"], arguments["weight"])
    return (
        lambda: layer.for_input(*operands),
        lambda: layer.for_weight(*operands),
        lambda: layer.for_bias(grad),
    )


def _register_pools(count: int) -> None:
    has_more = count > 1

    @derivative(
        f"aten.max_pool{count}d_with_indices",
        f"aten.adaptive_max_pool{count}d",
        *[f"aten.fractional_max_pool{count}d"] * has_more,
        generic=True,
        ignores=("random_samples",),
        broadcasts=False,
    )
    def maximum(
        b: TorchBuilder,
        grad: tuple[AtenValue, None],
        schema: Schema,
        arguments: dict[str, Any],
        *,
        result: tuple[AtenValue, AtenValue],
    ) -> Gradients:
        return backward.max_pool_backward(b, grad[0], arguments["self"], result[1], count)

    @derivative(f"aten.avg_pool{count}d", generic=True, broadcasts=False)
    def average(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
        return backward.average_pool_backward(b, grad, arguments["self"], count, arguments)

    @derivative(f"aten.{'_' * has_more}adaptive_avg_pool{count}d", generic=True, broadcasts=False)
    def adaptive(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
        return backward.adaptive_average_pool_backward(b, grad, arguments["self"], count)

    @derivative(*[f"aten.max_unpool{count}d"] * has_more, generic=True, broadcasts=False)
    def unpool(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
        images, indices = (backward.flat_images(b, each, count) for each in (grad, arguments["indices"]))
        return b.aten.reshape_as(b.aten.gather(images, -1, indices), arguments["self"])


for _count in (1, 2, 3):
    _register_pools(_count)


@derivative("aten.im2col", generic=True, broadcasts=False)
def im2col(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    x, *window = arguments.values()
    return b.aten.col2im(grad, b.sizes(x)[-2:], *window)


@derivative("aten.col2im", generic=True, broadcasts=False)
def col2im(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    _, _, *window = arguments.values()
    return b.aten.im2col(grad, *window)
