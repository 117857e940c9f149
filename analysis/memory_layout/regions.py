"""How two views of one tensor lie to each other."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from xdsl.ir import SSAValue

from ...ir import sizes
from ...ir.sizes import Dim, Expr, Shape
from .index_arithmetic import Integers, is_at_most
from .strides import Layout, Strided
from .views import Step, viewed

_MOST_WORK = 100_000


class Order(Enum):
    """When a kernel reads the elements of an operand."""

    ANY = auto()
    IN_PLACE = auto()
    """In time, if the operand is the target itself."""
    IN_STEP = auto()
    """Each just before it writes the one at the same index, and that from low addresses to high ones."""
    COPYING = auto()
    """In step, and it writes what it has read."""


class Picked(NamedTuple):
    """A kernel writes only at these indices along an axis of its target."""

    axis: int
    indices: Sequence[int]


def is_harmless(
    base: SSAValue,
    layout: Layout,
    written: Sequence[Step],
    read: Sequence[Step],
    order: Order,
    integers: Integers,
) -> bool:
    """Whether a kernel is certain to read no element of one view after it has changed it in the other."""
    if (shape := integers.shape(base)) is None:
        return False
    # The views are followed on the index along each axis, and on the address, all of which are linear.
    starts = _axis_indices(shape)
    known = layout.strided if layout.strided and layout.strided.order is not None else None
    starts.append(Strided(shape, known.strides) if known else Strided.dense(shape))
    pairs: list[tuple[Strided, Strided] | None] = []
    for start in starts:
        target, is_target = _followed(start, written, integers)
        source, is_source = _followed(start, read, integers)
        if _are_apart(target, source):
            return True
        pairs.append((target, _broadcast(source, target)) if is_target and is_source else None)
    *axes, address = pairs
    if address and _is_same(*address):
        return order is not Order.ANY
    if order in (Order.ANY, Order.IN_PLACE):
        return False
    if address and (known or layout.contiguous) and _is_ahead(*address):
        return True
    if order is Order.COPYING and all(x and (_is_same(*x) or _is_point(x[1])) for x in axes):
        return True  # The elements that are both read and written are assigned to themselves.
    # Two single indices are equal, or else the views are apart.
    return all(x and (_is_ahead(*x) or all(map(_is_point, x))) for x in axes)


def misses_indices(
    base: SSAValue, written: Sequence[Step], read: Sequence[Step], picked: Picked, integers: Integers
) -> bool:
    """Whether one view is certain to lie apart from the other's elements at some indices along an axis."""
    if (shape := integers.shape(base)) is None:
        return False
    axis, left = picked.axis, picked.indices
    for start in (*_axis_indices(shape), Strided.dense(shape)):
        target, is_target = _followed(start, written, integers)
        source, _ = _followed(start, read, integers)
        if is_target:
            left = [index for index in left if not _are_apart(_at(target, axis, index), source)]
    return not left


def _at(view: Strided, axis: int, index: int) -> Strided:
    position = index if index >= 0 else sizes.add(view.shape[axis], index)
    others = view.permuted([i for i in range(len(view.shape)) if i != axis])
    return others._replace(offset=sizes.add(view.offset, sizes.mul(position, view.strides[axis])))


def _axis_indices(shape: Shape) -> list[Strided]:
    """For each axis, what puts an element at its index along that axis."""
    axes = range(len(shape))
    return [Strided(shape, tuple(int(i == axis) for i in axes)) for axis in axes]


def _followed(start: Strided, steps: Sequence[Step], integers: Integers) -> tuple[Strided, bool]:
    """The view and True, or else a tensor that contains it and False."""
    for step in steps:
        found = viewed(start, step, integers)
        if found is None or found.last is None:
            return start if "as_strided" not in (x.name for x in steps) else Strided((), (), None), False
        start = found
    return start, True


def _broadcast(source: Strided, target: Strided) -> Strided:
    """`source` at the indices of `target`. An axis that may or may not be spread has no known stride."""
    strides: list[Dim] = [0] * len(target.shape)
    for axis in range(-min(len(source.shape), len(target.shape)), 0):
        size, stride = source.shape[axis], source.strides[axis]
        if size != 1 and stride != 0:
            strides[axis] = stride if sizes.same(size, target.shape[axis]) or sizes.differ(size, 1) else None
    return Strided(target.shape, tuple(strides), source.offset)


def _is_point(view: Strided) -> bool:
    return all(view.strides[axis] == 0 for axis in view.long_axes)


def _is_same(a: Strided, b: Strided) -> bool:
    return sizes.same(a.offset, b.offset) and all(sizes.same(a.strides[i], b.strides[i]) for i in a.long_axes)


def _is_ahead(target: Strided, source: Strided) -> bool:
    """Whether at every index the source lies no lower than the target."""
    lead = sizes.sub(source.offset, target.offset)
    for axis in target.long_axes:
        gain = sizes.sub(source.strides[axis] or 0, target.strides[axis])
        if not is_at_most(0, gain):
            if not is_at_most(gain, 0):
                return False
            lead = sizes.add(lead, sizes.mul(gain, sizes.sub(target.shape[axis], 1)))
    return is_at_most(0, lead)


def _are_apart(a: Strided, b: Strided) -> bool:
    if 0 in a.shape or 0 in b.shape:
        return True
    if is_at_most(sizes.add(a.last, 1), b.offset) or is_at_most(sizes.add(b.last, 1), a.offset):
        return True
    distance = sizes.sub(b.offset, a.offset)
    strides = [view.strides[axis] for view in (a, b) for axis in view.long_axes]
    if not isinstance(distance, int) or None in strides:
        return False
    factors = (f for x in strides for f in (x.terms.values() if isinstance(x, Expr) else [x or 0]))
    if (period := math.gcd(*factors)) and distance % period:
        return True
    return _are_apart_by_search(a, b)


def _are_apart_by_search(a: Strided, b: Strided) -> bool:
    """NumPy solves this for numbers, and touches no element to do it."""
    origin = np.empty(1, np.uint8)
    arrays: list[np.ndarray] = []
    try:
        for view in (a, b):
            shape, strides = (2, *view.shape), (view.offset, *view.strides)
            if not all(isinstance(n, int) and n >= 0 for n in (*shape, *strides)):
                return False
            arrays.append(as_strided(origin, np.array(shape).tolist(), np.array(strides).tolist())[1, ...])
        return not np.shares_memory(arrays[0], arrays[1], _MOST_WORK)  # pyright: ignore[reportArgumentType]
    except (np.exceptions.TooHardError, OverflowError, ValueError):
        return False
