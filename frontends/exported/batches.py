"""The tensors inside `vmap`. The graph speaks of one sample, and here each value holds them all."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from xdsl.ir import SSAValue

from ...ir.types import INT, TENSOR
from ...support.dtypes import DType
from .emitter import Emitter

FLATTEN = "call run_decompositions() on the exported program before saving it"
Levels: TypeAlias = tuple[int, ...]


class Batch(NamedTuple):
    """`value` has an axis for each of the nested calls in `levels`, and then the `rank` axes of a sample."""

    value: SSAValue
    levels: Levels
    rank: int
    dtype: DType

    def size(self, emit: Emitter, axis: int) -> SSAValue:
        return emit.call("aten.size.int", INT, self.value, emit.constant(axis))

    def aligned(self, emit: Emitter, levels: Levels, rank: int) -> "Batch":
        """With axes of size 1 for the levels that it lacks, and before those of a sample of lower rank."""
        value = self.value
        missing = [axis for axis, level in enumerate(levels) if level not in self.levels]
        for axis in (*missing, *range(len(levels), len(levels) + rank - self.rank)):
            value = emit.call("aten.unsqueeze", TENSOR, value, emit.constant(axis))
        return Batch(value, levels, max(rank, self.rank), self.dtype)

    def spread(self, emit: Emitter, sizes: dict[int, SSAValue]) -> "Batch":
        """The same for each sample of the levels that it lacks."""
        if (levels := tuple(sizes)) == self.levels:
            return self
        shape = emit.new_list([*sizes.values(), *[emit.constant(-1)] * self.rank], INT)
        aligned = self.aligned(emit, levels, self.rank)
        return aligned._replace(value=emit.call("aten.expand", TENSOR, aligned.value, shape))

    def with_level(self, emit: Emitter, level: int, dim: int) -> "Batch":
        """That axis of a sample now runs over the samples of an inner call."""
        start = len(self.levels)
        value = _moved(emit, self.value, start + dim % self.rank, start)
        return Batch(value, (*self.levels, level), self.rank - 1, self.dtype)

    def without_level(self, emit: Emitter, level: int, size: SSAValue, dim: int) -> "Batch":
        """The samples of the innermost call become that axis of a sample of the call around it."""
        outer, dim = tuple(each for each in self.levels if each != level), dim % (self.rank + 1)
        if level in self.levels:
            value = _moved(emit, self.value, self.levels.index(level), len(outer) + dim)
            return Batch(value, outer, self.rank + 1, self.dtype)
        # PyTorch broadcasts what does not depend on the samples, even where `dim` is not the first.
        sizes = [self.size(emit, axis) for axis in range(len(outer) + self.rank)]
        sizes.insert(len(outer) + dim, size)
        wider = self.aligned(emit, outer, self.rank + 1)
        return wider._replace(value=emit.call("aten.expand", TENSOR, wider.value, emit.new_list(sizes, INT)))


Operand: TypeAlias = Batch | SSAValue | list["Operand"]
"""Each tensor is a Batch, though it may have no level. A list that holds tensors is a Python list."""


def _moved(emit: Emitter, value: SSAValue, source: int, target: int) -> SSAValue:
    axes = emit.constant(source), emit.constant(target)
    return value if source == target else emit.call("aten.movedim.int", TENSOR, value, *axes)


def batches_in(operands: Iterable[Operand]) -> list[Batch]:
    flat = (batches_in(x) if isinstance(x, list) else [x] for x in operands)
    return [x for items in flat for x in items if isinstance(x, Batch)]


def mapped(operand: Operand, change: Callable[[Batch], Operand]) -> Operand:
    if isinstance(operand, list):
        return [mapped(item, change) for item in operand]
    return change(operand) if isinstance(operand, Batch) else operand


def levels_of(batches: Sequence[Batch]) -> Levels:
    return tuple(sorted({level for batch in batches for level in batch.levels}))


def sizes_of(emit: Emitter, batches: Sequence[Batch]) -> dict[int, SSAValue]:
    """How many samples each level has, from the outermost on."""
    holders = {level: batch for batch in batches for level in batch.levels}
    return {x: holders[x].size(emit, holders[x].levels.index(x)) for x in sorted(holders)}
