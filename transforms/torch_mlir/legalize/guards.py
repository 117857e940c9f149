"""Preparing the operands of ops that IREE would otherwise get wrong."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ....ir import sizes
from ....targets.iree.operators import BROADCASTING
from ...building.matching import Match
from ...building.value import AtenSize, AtenValue
from ...decompositions.pieces import dim_of, least, most, product
from .rules import Builder, Rules, arguments

rule = Rules()

_TURN = float(np.float32(2 * math.pi))


def common_sizes(b: Builder, tensors: Sequence[AtenValue], but_last: int = 0) -> list[AtenSize]:
    """The sizes that the tensors broadcast to."""
    return [_common_size(b, tensors, dim) for dim in range(-max(x.rank for x in tensors), -but_last)]


def _sizeable(tensors: Sequence[AtenValue], dim: int) -> list[AtenValue]:
    return [x for x in dict.fromkeys(tensors) if x.rank >= -dim and x.shape[dim] != 1]


def _agree(tensors: Sequence[AtenValue], dim: int) -> bool:
    return all(sizes.same(x.shape[dim], y.shape[dim]) for x, y in combinations(_sizeable(tensors, dim), 2))


def _common_size(b: Builder, tensors: Sequence[AtenValue], dim: int) -> AtenSize:
    found = [b.size(x, dim) for x in _sizeable(tensors, dim)] or [1]
    common = next((size for size in found if isinstance(size, int)), found[0])
    if not isinstance(common, int) and not _agree(tensors, dim):
        for size in found[1:]:
            common = size + (common - size) * b.aten.Int.bool(b.aten.eq.int(size, 1))
    return common


def _stretched(b: Builder, x: AtenValue, dim: int, wanted: AtenSize) -> AtenValue:
    """Broadcast a symbolic size, by reading element 0 again and again if it turns out to be 1."""
    if x.rank < -dim or isinstance(size := b.size(x, dim), int):
        return x
    fits = b.aten.__or__.bool(b.aten.eq.int(size, 1), b.aten.eq.int(size, wanted))
    b.require(fits, "the sizes do not broadcast")
    return b.aten.index_select(x, dim, b.aten.arange(wanted) * least(b, size - 1, 1))


def _aligned(b: Builder, given: Sequence[object]) -> list[object]:
    tensors = [x for x in given if isinstance(x, AtenValue)]
    current = {x: x for x in tensors}
    for dim in range(-max(x.rank for x in tensors), 0):
        if not _agree(tensors, dim):
            wanted = _common_size(b, tensors, dim)
            current = {old: _stretched(b, new, dim, wanted) for old, new in current.items()}
    return [current[x] if isinstance(x, AtenValue) else x for x in given]


@rule(" ".join(name.removeprefix("aten.") for name in sorted(BROADCASTING)))
def pairwise(b: Builder, call: Match) -> AtenValue:
    return b.guarded(b.apply(call.op.schema, _aligned(b, arguments(call))))


@rule("index.Tensor")
def index(b: Builder, call: Match) -> AtenValue:
    return b.guarded(b.aten.index.Tensor(call.self, _aligned(b, call.indices)))


@rule("expand")
def expand(b: Builder, call: Match) -> AtenValue:
    x, wanted = call.self, list(call.size)
    for dim in range(-x.rank, 0):
        if wanted[dim] != -1 and x.shape[dim] != 1:
            if not sizes.same(x.shape[dim], call.result.shape[dim]):
                size = wanted[dim]
                if not isinstance(size, int):  # It may be -1.
                    size = size + (b.size(x, dim) + 1) * b.aten.Int.bool(size < 0)
                x = _stretched(b, x, dim, size)
            wanted[dim] = -1
    return b.guarded(b.aten.expand(x, wanted))


@rule("view")
def view(b: Builder, call: Match) -> AtenValue:
    count, wanted = product(b.sizes(call.self)), list(call.size)
    for axis, size in enumerate(call.size):
        if isinstance(known := call.result.shape[axis], int):
            wanted[axis] = known
        elif not sizes.at_most(0, dim_of(size)):
            inferred = count // most(b, product(call.size[:axis] + call.size[axis + 1 :]), 1)
            wanted[axis] = inferred if size == -1 else size + (inferred + 1) * b.aten.Int.bool(size < 0)
    b.require(b.aten.eq.int(product(wanted), count), "the new shape has another number of elements")
    return b.guarded(b.aten.view(call.self, wanted))


@rule("matmul")
def equal_batches(b: Builder, call: Match) -> AtenValue:
    batch = common_sizes(b, pair := arguments(call), but_last=2)
    return b.guarded(b.aten.matmul(*(b.aten.expand(x, [*batch, -1, -1]) for x in pair)))


@rule("sin cos")
def small_angle(b: Builder, call: Match) -> AtenValue:
    """Take whole turns off exactly, and then what a turn in f32 is too long."""
    rest = b.aten.fmod(call.self, _TURN)
    excess = b.aten.fmod((call.self - rest) * (1 - 2 * math.pi / _TURN), _TURN)
    return b.guarded(b.emit(call.op.name, rest + excess))
