"""Joining tensors: cat and stack, of lists and of sequences."""

from itertools import pairwise

from .....analysis.promotion import COMMON
from .....dialects.onnx.builder import Value
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .views import unsqueeze


def _require_some(tensors: list[Value]) -> None:
    if not tensors:
        raise invalid("expects at least one tensor, but the list is empty")


def _without_skipped(b: OnnxBuilder, tensors: Value) -> Value:
    """The sequence without its 1-D empty tensors, unless those are all that it has."""

    def keep(position: Value, kept: Value) -> list[Value]:
        x = b.SequenceAt(tensors, position)
        skipped = b.Equal(b.Size(x), 0) & b.Equal(b.Size(b.Shape(x)), 1)
        return b.branch(skipped, lambda: [kept], lambda: [b.SequenceInsert(kept, x)])

    (kept,) = b.loop(b.SequenceLength(tensors), [b.SequenceEmpty(dtype=tensors.dtype)], keep)
    return b.branch(b.SequenceLength(kept) > 0, lambda: [kept], lambda: [tensors])[0]


@lowers("aten.cat", "aten.concat", "aten.concatenate", promote=COMMON)
def cat(b: OnnxBuilder, tensors: list[Value] | Value, dim: int = 0) -> Value:
    if isinstance(tensors, Value):
        mixed_ranks = tensors.facts.shape is None
        return b.ConcatFromSequence(_without_skipped(b, tensors) if mixed_ranks else tensors, axis=dim)
    _require_some(tensors)
    # PyTorch skips a 1-D empty tensor, whatever the rank of the others.
    parts = [x for x in tensors if x.facts.shape != (0,)] or tensors[:1]
    rank = max(len(x.facts.shape or ()) for x in parts)
    parts = [x for x in parts if rank < 2 or len(x.facts.shape or ()) != 1 or sizes.differ(x.shape[0], 0)]
    if len(parts) == 1 or any(x.facts.shape is None for x in parts):
        joined = b.concat(parts, dim)
        return b.refine(joined, (None,) * rank) if rank > 1 else joined
    axis = parts[0].axis(dim)
    return b.concat([x for x in parts if x.shape[axis : axis + 1] != (0,)] or parts[:1], axis)


@lowers("aten.stack", promote=COMMON)
def stack(b: OnnxBuilder, tensors: list[Value] | Value, dim: int = 0) -> Value:
    if isinstance(tensors, Value):
        return b.ConcatFromSequence(tensors, axis=dim, new_axis=1)
    _require_some(tensors)
    return cat(b, [unsqueeze(b, x, dim) for x in tensors], dim)


@lowers("aten.combinations")
def combinations(b: OnnxBuilder, x: Value, r: int = 2, with_replacement: bool = False) -> Value:
    if r < 0:
        raise invalid(f"there are no combinations of {r} elements")
    if r == 0:
        return b.full([0], 0, x.dtype)
    b.require_room(r)
    grids = b.call("aten.meshgrid", [b.arange(b.size(x, 0))] * r)
    ordered = grids[0] >= 0
    for earlier, later in pairwise(grids):
        ordered &= earlier <= later if with_replacement else earlier < later
    return b.Gather(x, b.call("aten.nonzero", ordered))
