"""Layouts, and the arithmetic of strides. All of it is about tensors that have elements."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from ...ir import sizes
from ...ir.sizes import Dim, Expr, Shape
from .index_arithmetic import at_large_sizes, differ_if_positive, is_at_most


class Strided(NamedTuple):
    """The element at the indices `i` lies at `offset + sum(i * strides)`."""

    shape: Shape
    strides: Shape
    offset: Dim = 0

    @staticmethod
    def dense(shape: Shape, order: Sequence[int] | None = None, offset: Dim = 0) -> "Strided":
        """Without gaps. `order` lists the axes from the outermost."""
        strides: list[Dim] = [1] * len(shape)
        for inner, outer in pairwise(reversed(order or range(len(shape)))):
            strides[outer] = sizes.mul(strides[inner], shape[inner])
        return Strided(shape, tuple(strides), offset)

    @property
    def long_axes(self) -> list[int]:
        """The axes whose strides may matter."""
        return [axis for axis, size in enumerate(self.shape) if size != 1]

    @property
    def last(self) -> Dim:
        steps = (sizes.mul(sizes.sub(size, 1), stride) for size, stride in zip(self.shape, self.strides))
        return sizes.add(self.offset, sizes.total(steps))

    @property
    def is_contiguous(self) -> bool | None:
        plain = Strided.dense(self.shape).strides
        odd = [axis for axis in self.long_axes if not sizes.same(self.strides[axis], plain[axis])]
        if any(sizes.at_most(2, self.shape[i]) and sizes.differ(self.strides[i], plain[i]) for i in odd):
            return False
        return None if odd else True

    @property
    def order(self) -> list[int] | None:
        """The long axes from the outermost, if each is certain to step over all those inside it."""
        order = sorted(self.long_axes, key=lambda axis: -at_large_sizes(self.strides[axis]))
        if not all(_is_positive(self.strides[axis]) for axis in order):
            return None
        for place, axis in enumerate(order[:-1]):
            block = self.permuted(order[place + 1 :])._replace(offset=0)
            if not is_at_most(sizes.add(block.last, 1), self.strides[axis]):
                return None
        return order

    def permuted(self, axes: Sequence[int]) -> "Strided":
        """With only these axes, in this order."""
        return Strided(tuple(self.shape[i] for i in axes), tuple(self.strides[i] for i in axes), self.offset)

    def reshaped(self, shape: Shape) -> "Strided | None":
        """The same elements in another shape, if strides are certain to reach them."""
        runs: list[tuple[Dim, Dim]] = []  # The length and stride of each stretch of evenly spaced elements.
        for axis in self.long_axes:
            length, stride = self.shape[axis], self.strides[axis]
            if runs and sizes.same(runs[-1][1], sizes.mul(length, stride)):
                length = sizes.mul(length, runs.pop()[0])
            runs.append((length, stride))
        strides: list[Dim] = []
        covered: Dim = 1
        for axis, size in reversed(list(enumerate(shape))):
            if size != 1 and not runs:
                return None
            strides.append(sizes.mul(covered, runs[-1][1]) if runs else 1)
            covered = sizes.mul(covered, size)
            # As many elements lie further out on both sides, even where n is written as n // 4 by 4.
            outer = sizes.product(shape[:axis]), sizes.product(length for length, _ in runs[:-1])
            if runs and (sizes.same(covered, runs[-1][0]) or sizes.same(*outer)):
                covered, runs = 1, runs[:-1]
        return None if runs else Strided(shape, tuple(reversed(strides)), self.offset)

    def needs_copy(self, shape: Shape) -> bool:
        """Whether an axis of `shape` is certain to run over a place where the spacing changes."""
        filled = [*self.shape, *shape]
        ends = [sizes.product(shape[axis:]) for axis in range(len(shape))]
        for outer, inner in pairwise(self.long_axes):
            block, even = sizes.product(self.shape[inner:]), sizes.mul(self.shape[inner], self.strides[inner])
            if (
                all(sizes.at_most(2, self.shape[axis]) for axis in (outer, inner))
                and differ_if_positive(self.strides[outer], even, filled)
                and all(differ_if_positive(block, end, filled) for end in ends)
            ):
                return True
        return False


def _is_positive(stride: Dim) -> bool:
    if not isinstance(stride, Expr):
        return stride is not None and stride > 0
    atoms = (atom for term in stride.terms for atom in term)
    return min(stride.terms.values()) > 0 and all(atom.low >= 0 for atom in atoms)


class Overlap(IntEnum):
    """Whether two elements of one tensor may lie in the same place."""

    NONE = 0
    REPEATS = 1
    """Only along an expanded axis, if that is longer than 1."""
    ANY = 2


class Layout(NamedTuple):
    contiguous: bool | None = None
    """None if that depends on sizes, or is not known."""
    ordered: bool = False
    """Whether the axes lie in their own order, perhaps with gaps.

    Those of length 1 count here, since a contiguous tensor can pass for channels-last by them.
    """
    overlap: Overlap = Overlap.ANY
    offset: Dim = None
    strided: Strided | None = None
    """Where the strides are known, and the tensor may not be contiguous."""
    spread: Strided | None = None
    """Where elements may overlap: their row-major positions in a tensor whose elements do not."""

    @staticmethod
    def of(strided: Strided, ordered: bool, overlap: Overlap) -> "Layout":
        ordered = ordered or len(strided.shape) <= 1
        if contiguous := strided.is_contiguous:
            return Layout(True, ordered, Overlap.NONE, strided.offset)
        return Layout(contiguous, ordered, overlap, strided.offset, strided)

    @staticmethod
    def saved(shape: tuple[int, ...], strides: tuple[int, ...], offset: int) -> "Layout":
        strided = Strided(shape, strides, offset)
        axes = pairwise(axis for axis, stride in enumerate(strides) if stride)
        ordered = all(strides[a] >= strides[b] and strides[a] > strides[b] * (shape[b] - 1) for a, b in axes)
        return Layout.of(strided, ordered, Overlap.ANY if strided.order is None else Overlap.NONE)

    @property
    def repeats(self) -> bool:
        """Whether it is certain to show one element all along an axis."""
        pairs = zip(self.spread.shape, self.spread.strides) if self.spread else ()
        return any(stride == 0 and sizes.at_most(2, size) for size, stride in pairs)

    def strides_for(self, shape: Shape) -> Strided:
        """With None for the strides that are not known."""
        if self.contiguous:
            return Strided.dense(shape, offset=self.offset)
        return self.strided or Strided(shape, (None,) * len(shape), self.offset)

    def join(self, other: "Layout") -> "Layout":
        """What holds of a tensor that has either layout."""
        return Layout(
            self.contiguous if self.contiguous == other.contiguous else None,
            self.ordered and other.ordered,
            max(self.overlap, other.overlap),
            self.offset if self.offset == other.offset else None,
            self.strided if self.strided == other.strided else None,
            self.spread if self.spread == other.spread else None,
        )


UNKNOWN = Layout()
NEW = Layout(overlap=Overlap.NONE)
PLAIN = Layout(True, True, Overlap.NONE, 0)
