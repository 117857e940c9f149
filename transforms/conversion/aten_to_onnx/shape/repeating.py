"""Repeating and reordering the elements along an axis."""

from .....dialects.onnx.builder import END, Size, Value, dim_of
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..indexing.advanced import index
from ..lowering_table import lowers
from .views import flatten, reshape_as, transpose, with_rank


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


@lowers("aten.repeat_interleave.self_int", "aten.repeat_interleave.self_Tensor")
def repeat_interleave(
    b: OnnxBuilder, x: Value, repeats: Size, dim: int | None = None, output_size: Size | None = None
) -> Value:
    x, axis = (flatten(b, x), 0) if dim is None else (x, x.axis(dim))
    if isinstance(repeats, Value) and repeats.shape not in ((), (1,)):
        counts = b.expand(repeats, [b.size(x, axis)])
        return b.Gather(x, repeat_positions(b, counts, output_size), axis=axis)
    if isinstance(repeats, Value):
        repeats = b.known(b.cast(b.reshape(repeats, []), DType.I64))
    shape = b.sizes(x)
    shape[axis] = b.size(x, axis) * repeats
    return b.reshape(b.expand(b.unsqueeze(x, [axis + 1]), [repeats, *[1] * (x.rank - axis - 1)]), shape)


@lowers("aten.roll")
def roll(b: OnnxBuilder, x: Value, shifts: list[Size], dims: list[int]) -> Value:
    if len(shifts) != max(len(dims), 1):
        raise invalid("needs one shift for each dimension")
    if not dims:
        return reshape_as(b, roll(b, flatten(b, x), shifts, [0]), x)
    for shift, dim in zip(shifts, dims):
        cut = b.known(-shift % b.maximum(b.size(x, dim), 1))
        if dim_of(cut) != 0:
            x = b.refine_like(b.concat([b.slice(x, dim, cut), b.slice(x, dim, 0, cut)], x.axis(dim)), x)
    return x


@lowers("aten.flip")
def flip(b: OnnxBuilder, x: Value, dims: list[int]) -> Value:
    axes = [axis for axis in map(x.axis, dims) if x.rank and x.shape[axis] not in (0, 1)]
    backwards = [-1] * len(axes)
    return b.Slice(x, backwards, [-END] * len(axes), axes, backwards) if axes else x


@lowers("aten.fliplr")
def fliplr(b: OnnxBuilder, x: Value) -> Value:
    return flip(b, x, [1])


@lowers("aten.flipud")
def flipud(b: OnnxBuilder, x: Value) -> Value:
    return flip(b, x, [0])


@lowers("aten.rot90")
def rot90(b: OnnxBuilder, x: Value, k: int, dims: list[int]) -> Value:
    if len(dims) != 2:
        raise invalid("needs two dimensions to rotate in")
    flipped = flip(b, x, [[], dims[1:], dims, dims[:1]][k % 4])
    return transpose(b, flipped, *dims) if k % 2 else flipped
