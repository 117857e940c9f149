"""Slices, diagonals, joining, splitting and padding."""

from collections.abc import Callable
from typing import Any

from ....dialects.aten.schema import Schema
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ...decompositions.families import backward_movement as backward
from ..pieces import or_zeros
from ..table import Gradients, derivative


def _by_position(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, view: Callable[[AtenValue], AtenValue]
) -> AtenValue:
    """For any rank: the same view of the elements' positions tells where each gradient belongs."""
    count = b.aten.numel(x)
    positions = b.aten.flatten(view(b.aten.reshape_as(b.aten.arange(count), x)))
    return b.aten.reshape_as(backward.added_at(b, b.aten.flatten(grad), 0, positions, count), x)


def _register_part(view: str, put_back: Callable[..., AtenValue], scatter: str | None = None) -> None:
    """The gradient of a view is put back, and that of writing to a view is viewed."""

    @derivative(view, generic=True, complex_too=True, broadcasts=False)
    def read(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
        x, *where = arguments.values()
        if x.facts.shape is None:
            return _by_position(b, grad, x, lambda positions: b.emit(view, positions, *where))
        return put_back(b, grad, b.sizes(x), *where)

    @derivative(*filter(None, [scatter]), generic=True, complex_too=True, broadcasts=False)
    def write(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
        _, _, *where = arguments.values()
        part = b.emit(view, grad, *where)
        return lambda: b.apply(schema, [grad, b.aten.zeros_like(part), *where]), part


_register_part("aten.slice.Tensor", backward.slice_backward, "aten.slice_scatter")
_register_part("aten.select.int", backward.select_backward, "aten.select_scatter")
_register_part("aten.diagonal", backward.diagonal_backward, "aten.diagonal_scatter")
_register_part("aten.unfold", backward.unfold_backward)


@derivative("aten.diag_embed", broadcasts=False)
def diag_embed(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, offset: AtenSize = 0, dim1: int = -2, dim2: int = -1
) -> Gradients:
    return b.aten.diagonal(grad, offset, dim1, dim2)


@derivative("aten.fill_diagonal", broadcasts=False)
def fill_diagonal(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, fill_value: AtenScalar, wrap: bool = False
) -> Gradients:
    return b.aten.fill_diagonal(grad, 0, wrap)


@derivative("aten.constant_pad_nd", complex_too=True, broadcasts=False)
def constant_pad(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, pad: list[AtenSize], value: AtenScalar = 0
) -> Gradients:
    return b.aten.constant_pad_nd(grad, [-amount for amount in pad])


def _register_pad(kind: str) -> None:
    @derivative(*(f"aten.{kind}_pad{count}d" for count in (1, 2, 3)), broadcasts=False)
    def pad(b: TorchBuilder, grad: AtenValue, x: AtenValue, padding: list[AtenSize]) -> Gradients:
        return backward.pad_backward(b, grad, b.sizes(x), padding, kind == "reflection")


_register_pad("reflection")
_register_pad("replication")


@derivative("aten.cat", complex_too=True, broadcasts=False)
def cat(b: TorchBuilder, grad: AtenValue, tensors: list[AtenValue], dim: int = 0) -> Gradients:
    parts, start = list[AtenValue](), 0
    for x in tensors:
        if x.rank != grad.rank:  # An empty vector goes with tensors of any rank.
            parts.append(b.aten.zeros_like(x))
        else:
            parts.append(b.aten.slice(grad, dim, start, start := start + b.size(x, dim)))
    return parts


@derivative(
    "aten.split.Tensor",
    "aten.split_with_sizes",
    "aten.split.sizes",
    "aten.chunk",
    "aten.tensor_split.tensor_indices_or_sections",
    generic=True,
    complex_too=True,
    broadcasts=False,
)
def split(
    b: TorchBuilder,
    grad: list[AtenValue | None],
    schema: Schema,
    arguments: dict[str, Any],
    *,
    result: list[AtenValue],
) -> Gradients:
    return b.aten.cat([or_zeros(b, *pair) for pair in zip(grad, result)], arguments["dim"])


@derivative("aten.unbind.int", complex_too=True, broadcasts=False)
def unbind(
    b: TorchBuilder, grad: list[AtenValue | None], x: AtenValue, dim: int = 0, *, result: list[AtenValue]
) -> Gradients:
    return b.aten.stack([or_zeros(b, *pair) for pair in zip(grad, result)], dim)


@derivative("aten.stack", complex_too=True, broadcasts=False)
def stack(b: TorchBuilder, grad: AtenValue, tensors: list[AtenValue], dim: int = 0) -> Gradients:
    return [b.aten.select(grad, dim, i) for i in range(len(tensors))]
