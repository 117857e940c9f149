"""Repeating and reordering the elements along an axis."""

from .....dialects.onnx.builder import END, Size, Value, dim_of
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..indexing.advanced import index
from ..lowering_table import lowers
from ..results import as_number
from .views import flatten, with_rank


@lowers("aten.repeat", "aten.tile")
def tile(b: OnnxBuilder, x: Value, repeats: list[Size]) -> Value:
    x = with_rank(b, x, len(repeats))
    repeats = [*[1] * (x.rank - len(repeats)), *repeats]
    return x if all(dim_of(count) == 1 for count in repeats) else b.Tile(x, repeats)


def owners(b: OnnxBuilder, counts: Value) -> Value:
    """0 as often as the first count says, then 1 as often as the second says, and so on."""
    zero = b.constant([0])
    starts = b.concat([zero, b.CumSum(b.cast(counts, DType.I64), 0)], 0)
    used = index(b, b.arange(b.size(counts, 0)), [counts > 0])
    # The running sum of a tensor that holds, where each run starts, the jump from the previous run.
    jumps = used - b.slice(b.concat([zero, used], 0), 0, 0, -1)
    blank = b.full([b.Gather(starts, -1)], 0, DType.I64)
    return b.CumSum(b.ScatterElements(blank, b.Gather(starts, used), jumps), 0)


@lowers("aten.repeat_interleave.Tensor")
def repeat_positions(b: OnnxBuilder, repeats: Value, output_size: Size | None = None) -> Value:
    found = b.cast(owners(b, repeats), repeats.dtype)
    return found if output_size is None else b.refine(found, (dim_of(output_size),))


@lowers("aten.repeat_interleave.self_Tensor")
def repeat_interleave(
    b: OnnxBuilder, x: Value, repeats: Value, dim: int | None = None, output_size: Size | None = None
) -> Value:
    x, axis = (flatten(b, x), 0) if dim is None else (x, x.axis(dim))
    if repeats.shape not in ((), (1,)):
        counts = b.expand(repeats, [b.size(x, axis)])
        return b.Gather(x, repeat_positions(b, counts, output_size), axis=axis)
    count = as_number(b.cast(b.reshape(repeats, []), DType.I64))
    return b.call("aten.repeat_interleave.self_int", x, count, axis)


@lowers("aten.flip")
def flip(b: OnnxBuilder, x: Value, dims: list[int]) -> Value:
    axes = [axis for axis in map(x.axis, dims) if x.rank and x.shape[axis] not in (0, 1)]
    backwards = [-1] * len(axes)
    return b.Slice(x, backwards, [-END] * len(axes), axes, backwards) if axes else x
