"""Views whose elements may overlap: sizes and strides given outright."""

from functools import reduce

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from ..bridging import check
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .views import flatten

_OUT_OF_BOUNDS = 2**60


def _positions(b: OnnxBuilder, size: list[Size], stride: list[Size], offset: Size) -> Value:
    positions = offset if isinstance(offset, Value) else b.constant(offset)
    for count, step in zip(size, stride):
        positions = b.unsqueeze(positions, [positions.rank]) + b.arange(count) * step
    return positions


def _least_if_signed(b: OnnxBuilder, numbers: list[Size]) -> Size | None:
    """The least of those that may be negative."""
    signed = [each for each in numbers if not sizes.at_most(0, dim_of(each))]
    if any(sizes.at_most(dim_of(each), -1) for each in signed):
        raise invalid("takes no negative size, stride or offset")
    return reduce(b.minimum, signed) if signed else None


def _in_memory(b: OnnxBuilder, size: list[Size], stride: list[Size], offset: Size | None) -> Value:
    """Row-major positions in the operand, which `analysis.memory_layout` has shown to lie in that order.

    They may pass its end when types are inferred: `functionalize` has yet to widen a view to all its memory.
    """
    if len(size) != len(stride):
        raise invalid("needs one stride for each size")
    offset = 0 if offset is None else offset
    if isinstance(least := _least_if_signed(b, size), Value):  # Range would give no elements.
        check(b, least >= 0, "sizes of at least 0", "as_strided takes no negative size")
    if (least := _least_if_signed(b, [*stride, offset])) is not None:
        # Gather would count from the end, so send it out of bounds instead.
        offset = offset + b.minimum(b.maximum(least, -1), 0) * -_OUT_OF_BOUNDS
    return _positions(b, size, stride, offset)


@lowers("aten.as_strided", "aten.as_strided_copy")
def as_strided(b: OnnxBuilder, x: Value, size: list[Size], stride: list[Size], offset: Size | None) -> Value:
    return b.Gather(flatten(b, x), _in_memory(b, size, stride, offset))


@lowers("aten.as_strided_scatter")
def as_strided_scatter(
    b: OnnxBuilder, x: Value, src: Value, size: list[Size], stride: list[Size], offset: Size | None
) -> Value:
    return b.call("aten.put", x, _in_memory(b, size, stride, offset), src)
