"""Preparing the operands of ops that IREE would otherwise get wrong."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ....ir import sizes
from ....support.dtypes import DType
from ....targets.iree.operators import BROADCASTING
from ...building.matching import Match
from ...building.value import AtenSize, AtenValue
from ...decompositions.pieces import dim_of, least, most, product
from .rules import Builder, Rules, arguments, option

rule = Rules()

_TURN = float(np.float32(2 * math.pi))
_HALF_STEP, _HALF_STEPS = 2.0**-24, 1024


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
    x, y = pair = arguments(call)
    if not sizes.same(x.shape[-1], y.shape[-2]):
        _require_equal(b, b.size(x, -1), b.size(y, -2), "the matrices cannot be multiplied")
    if not sizes.same_shape(x.shape[:-2], y.shape[:-2]):
        batch = common_sizes(b, pair, but_last=2)
        pair = [b.aten.expand(each, [*batch, -1, -1]) for each in pair]
    return b.guarded(b.aten.matmul(*pair))


def _require_equal(b: Builder, one: AtenSize, other: AtenSize, message: str) -> None:
    b.require(
        one == other if isinstance(one, int) and isinstance(other, int) else b.aten.eq.int(one, other),
        message,
    )


def _as_it_is(b: Builder, call: Match) -> AtenValue:
    return b.guarded(b.apply(call.op.schema, arguments(call)))


@rule("convolution")
def convolution(b: Builder, call: Match) -> AtenValue:
    wanted = b.size(call.weight, 1) * call.groups
    _require_equal(b, b.size(call.input, 1), wanted, "the input has other channels than the weight")
    _require_window(b, call, call.input, b.sizes(call.weight)[2:])
    return _as_it_is(b, call)


@rule("max_pool2d max_pool3d avg_pool2d avg_pool3d")
def pool(b: Builder, call: Match) -> AtenValue:
    _require_window(b, call, call.self, call.kernel_size)
    return _as_it_is(b, call)


def _require_window(b: Builder, call: Match, x: AtenValue, kernel: Sequence[AtenSize]) -> None:
    dilation: list[int] = option(call, "dilation", [1] * len(kernel))
    for size, taps, step, padding in zip(b.sizes(x)[2:], kernel, dilation, call.padding):
        b.require(size > step * (taps - 1) - 2 * padding, "the window is larger than the input")


@rule("layer_norm")
def features(b: Builder, call: Match) -> AtenValue:
    for dim, wanted in enumerate(call.normalized_shape, start=-len(call.normalized_shape)):
        _require_equal(b, b.size(call.input, dim), wanted, "the input does not end in the normalized shape")
    return _as_it_is(b, call)


@rule("gather")
def index_within(b: Builder, call: Match) -> AtenValue:
    x = call.self
    for dim in (dim for dim in range(x.rank) if dim != x.axis(call.dim)):
        b.require(
            b.aten.le.int(b.size(call.index, dim), b.size(x, dim)), "the index is larger than the input"
        )
    return _as_it_is(b, call)


@rule("to.dtype")
def small_half(b: Builder, call: Match) -> AtenValue:
    """The subnormal numbers of f16 are evenly spaced, and few enough to be looked up."""
    steps = call.self * (1 / _HALF_STEP)
    is_small = (b.aten.abs(steps) < _HALF_STEPS) & (b.aten.abs(steps) > 0.5)
    index = b.to(b.aten.round(b.aten.where(is_small, steps, 0.0)), DType.I64) + _HALF_STEPS
    table = b.weight((np.arange(-_HALF_STEPS, _HALF_STEPS + 1) * _HALF_STEP).astype(np.float16))
    return b.aten.where(is_small, b.aten.index.Tensor(table, [index]), _as_it_is(b, call))


@rule("sin cos")
def small_angle(b: Builder, call: Match) -> AtenValue:
    """Take whole turns off exactly, and then what a turn in f32 is too long."""
    rest = b.aten.fmod(call.self, _TURN)
    excess = b.aten.fmod((call.self - rest) * (1 - 2 * math.pi / _TURN), _TURN)
    return b.guarded(b.emit(call.op.name, rest + excess))
