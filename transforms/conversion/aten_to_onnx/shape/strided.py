"""Views whose elements may overlap: sizes and strides given outright."""

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .views import flatten


def _positions(b: OnnxBuilder, size: list[Size], stride: list[Size], offset: Size) -> Value:
    positions = offset if isinstance(offset, Value) else b.constant(offset)
    for count, step in zip(size, stride):
        positions = b.unsqueeze(positions, [positions.rank]) + b.arange(count) * step
    return positions


def _in_memory(b: OnnxBuilder, x: Value, size: list[Size], stride: list[Size], offset: Size | None) -> Value:
    """Positions in `x`, which `transforms.layout` has shown to lie in memory in row-major order."""
    if len(size) != len(stride):
        raise invalid("needs one stride for each size")
    offset = 0 if offset is None else offset
    last = dim_of(sum(((count - 1) * step for count, step in zip(size, stride)), offset))
    if sizes.at_most(sizes.product(x.shape), last) and all(dim_of(count) != 0 for count in size):
        raise CompileError("reaches memory beyond the end of its input")
    return _positions(b, size, stride, offset)


@lowers("aten.as_strided", "aten.as_strided_copy")
def as_strided(b: OnnxBuilder, x: Value, size: list[Size], stride: list[Size], offset: Size | None) -> Value:
    return b.Gather(flatten(b, x), _in_memory(b, x, size, stride, offset))


@lowers("aten.as_strided_scatter")
def as_strided_scatter(
    b: OnnxBuilder, x: Value, src: Value, size: list[Size], stride: list[Size], offset: Size | None
) -> Value:
    return b.call("aten.put", x, _in_memory(b, x, size, stride, offset), src)
