"""Views whose elements may overlap: sizes and strides given outright."""

from functools import reduce

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .views import flatten

_OUT_OF_BOUNDS = 2**60


def _positions(b: OnnxBuilder, size: list[Size], stride: list[Size], offset: Size) -> Value:
    positions = offset if isinstance(offset, Value) else b.constant(offset)
    for count, step in zip(size, stride):
        positions = b.unsqueeze(positions, [positions.rank]) + b.arange(count) * step
    return positions


def _in_memory(b: OnnxBuilder, size: list[Size], stride: list[Size], offset: Size | None) -> Value:
    """Row-major positions in the operand, which `analysis.memory_layout` has shown to lie in that order.

    They may pass its end when types are inferred: `functionalize` has yet to widen a view to all its memory.
    """
    if len(size) != len(stride):
        raise invalid("needs one stride for each size")
    offset = 0 if offset is None else offset
    signed = [each for each in (*stride, offset) if not sizes.at_most(0, dim_of(each))]
    if any(sizes.at_most(dim_of(each), -1) for each in signed):
        raise invalid("takes no negative stride or offset")
    if signed:  # Gather would count from the end, so send it out of bounds instead.
        offset = offset + b.minimum(b.maximum(reduce(b.minimum, signed), -1), 0) * -_OUT_OF_BOUNDS
    return _positions(b, size, stride, offset)


@lowers("aten.as_strided", "aten.as_strided_copy")
def as_strided(b: OnnxBuilder, x: Value, size: list[Size], stride: list[Size], offset: Size | None) -> Value:
    return b.Gather(flatten(b, x), _in_memory(b, size, stride, offset))


@lowers("aten.as_strided_scatter")
def as_strided_scatter(
    b: OnnxBuilder, x: Value, src: Value, size: list[Size], stride: list[Size], offset: Size | None
) -> Value:
    return b.call("aten.put", x, _in_memory(b, size, stride, offset), src)
