"""A sparse tensor: an object that holds its indices, its values and its sizes."""

from typing import NamedTuple

from ......support.diagnostics import CompileError
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.values import SPARSE, Layout, Object, Value, tensor_facts, unexpected

_TYPES = {layout: type for type, layout in SPARSE.items()}


class Sparse(NamedTuple):
    """COO has a row of `indices` for each sparse axis. CSR and CSC have those of one axis, and `offsets`."""

    layout: Layout
    offsets: Value
    indices: Value
    values: Value
    sizes: tuple[Value, ...]
    is_coalesced: Value = True

    @staticmethod
    def of(tensor: Value) -> "Sparse":
        if not isinstance(tensor, Object) or tensor.type not in SPARSE:
            raise unexpected(tensor)
        offsets, indices, values, is_coalesced, *sizes = (slot.value for slot in tensor.slots.values())
        return Sparse(SPARSE[tensor.type], offsets, indices, values, tuple(sizes), is_coalesced)

    def tensor(self, b: Builder) -> Object:
        b.heap.has_sparse = True
        slots = {name: getattr(self, name) for name in ("offsets", "indices", "values", "is_coalesced")}
        slots |= {f"size{axis}": size for axis, size in enumerate(self.sizes)}
        return b.heap.object(_TYPES[self.layout], slots.items())

    def stored(self, b: Builder) -> Value:
        """How many elements it stores."""
        return b.emit("aten.size.int", self.indices, -1)

    @property
    def sparse_rank(self) -> int:
        """The other axes are those of each stored element."""
        if self.layout is Layout.COO:
            return len(self.sizes) - rank_of(self.values) + 1
        if rank_of(self.indices) != 1 or rank_of(self.values) != len(self.sizes) - 1:
            raise CompileError("is not supported on a compressed tensor with batches or blocks; use COO")
        return 2

    def coordinates(self, b: Builder) -> list[Value]:
        """For each sparse axis, where the stored elements lie along it."""
        axes = range(self.sparse_rank)
        if self.layout is Layout.COO:
            return [b.emit("aten.select.int", self.indices, 0, axis) for axis in axes]
        offsets, plain = (b.emit("aten.to.dtype", x, DType.I64.torch) for x in (self.offsets, self.indices))
        spread = b.emit("aten.repeat_interleave.Tensor", b.emit("aten.diff", offsets), self.stored(b))
        return [spread, plain] if self.layout is Layout.CSR else [plain, spread]


def rank_of(tensor: Value) -> int:
    if (facts := tensor_facts(tensor)) is None:
        raise unexpected(tensor)
    if facts.shape is None:
        raise CompileError("needs the rank of its operand, which is not known when converting")
    return len(facts.shape)


def flat_positions(b: Builder, coordinates: list[Value], sizes: tuple[Value, ...]) -> Value:
    """In row-major order."""
    if not coordinates:
        raise CompileError("is not supported on a sparse tensor without a sparse axis")
    positions = coordinates[0]
    for along, size in zip(coordinates[1:], sizes[1:]):
        positions = b.emit("aten.add.Tensor", b.emit("aten.mul.Scalar", positions, size), along)
    return positions


def summed_at(b: Builder, positions: Value, terms: Value, count: Value) -> Value:
    """`count` rows, each the sum of the rows of `terms` that have its position."""
    rest = [b.emit("aten.size.int", terms, axis) for axis in range(1, rank_of(terms))]
    return b.emit("aten.index_add", b.emit("aten.new_zeros", terms, [count, *rest]), 0, positions, terms)


def product_of(b: Builder, sizes: tuple[Value, ...] | list[Value]) -> Value:
    total: Value = 1
    for size in sizes:
        total = b.emit("aten.mul.int", total, size)
    return total
