"""Copies, reshapes, pieces and new tensors. With value semantics, few ops are left of them."""

import math

import numpy as np

from ...building.matching import Match
from ...building.value import AtenValue
from ...decompositions.pieces import least, most, with_rank
from .rules import Builder, Rules, arguments, option

rule = Rules()


@rule("clone alias _to_copy")
def same_elements(b: Builder, call: Match) -> AtenValue:
    return arguments(call)[0]


@rule("squeeze.dim squeeze.dims")
def squeeze(b: Builder, call: Match) -> AtenValue | None:
    x, dims = call.self, call.dim if call.op.name == "aten.squeeze.dims" else [call.dim]
    axes = {x.axis(dim) for dim in dims} if x.rank else set[int]()
    ones = sorted((axis for axis in axes if x.shape[axis] == 1), reverse=True)
    if x.rank - len(ones) != call.result.rank or (call.op.name == "aten.squeeze.dim" and ones):
        return None
    for axis in ones:
        x = b.aten.squeeze.dim(x, axis)
    return x


@rule("flip transpose.int permute")
def nothing_to_move(b: Builder, call: Match) -> AtenValue | None:
    return call.self if not call.self.rank or option(call, "dims") == [] else None


@rule("cat")
def without_empty_pieces(b: Builder, call: Match) -> AtenValue | None:
    pieces: list[AtenValue] = [] if isinstance(call.tensors, AtenValue) else call.tensors
    kept = [x for x in pieces if 0 not in x.shape]
    return b.aten.cat(kept, call.dim) if 0 < len(kept) < len(pieces) else None


@rule("split_with_sizes")
def split(b: Builder, call: Match) -> list[AtenValue] | None:
    x, lengths, dim = arguments(call)
    if isinstance(lengths, AtenValue):
        return None
    pieces, start = list[AtenValue](), 0
    for length in lengths:
        end = length if start == 0 else start + length
        pieces.append(b.aten.slice.Tensor(x, dim, start, end))
        start = end
    b.require(b.aten.eq.int(start, b.size(x, dim)), "the sizes of the pieces do not add up to the whole")
    return pieces


@rule("repeat")
def repeat(b: Builder, call: Match) -> AtenValue | None:
    x, counts = arguments(call)
    if isinstance(counts, AtenValue):
        return None
    x = with_rank(b, x, len(counts))
    for axis, count in zip(range(-len(counts), 0), counts):
        if count != 1:
            x = b.aten.index_select(x, axis, b.aten.arange(b.size(x, axis) * count) % b.size(x, axis))
    return x


@rule("full full_like fill.Scalar empty.memory_format")
def filled(b: Builder, call: Match) -> AtenValue | None:
    sizes = option(call, "size")
    value = option(call, "fill_value", option(call, "value", 0))
    if isinstance(sizes, AtenValue):
        return None
    return b.filled(b.sizes(call.self) if sizes is None else sizes, value, call.result.dtype)


@rule("copy")
def copy(b: Builder, call: Match) -> AtenValue:
    source = b.to(call.src, call.self.dtype)
    while source.rank > call.self.rank:
        source = b.aten.select.int(source, 0, 0)
    return b.aten.expand(source, b.sizes(call.self)) if call.self.rank else source


@rule("arange arange.start arange.start_step")
def arange(b: Builder, call: Match) -> AtenValue | None:
    bounds = start, end, step = option(call, "start", 0), call.end, option(call, "step", 1)
    if all(
        isinstance(x, int) or (isinstance(x, AtenValue) and x.is_number and x.dtype.is_integer)
        for x in bounds
    ):
        span = end if start == 0 else end - start
        steps = b.aten.arange(span if step == 1 else 0 - (0 - span) // step)
        steps = steps if step == 1 else steps * step
        return steps if start == 0 else steps + start
    if any(isinstance(x, AtenValue) for x in bounds) or not call.result.dtype.is_float:
        return None
    values = start + step * np.arange(math.ceil((end - start) / step), dtype=np.float64)
    return b.wrap(b.constant(values.astype(call.result.dtype.numpy)))


@rule("diagonal")
def diagonal(b: Builder, call: Match) -> AtenValue:
    x, first, second = call.self, call.self.axis(call.dim1), call.self.axis(call.dim2)
    row, column = most(b, 0 - call.offset, 0), most(b, call.offset, 0)
    steps = b.aten.arange(most(b, least(b, b.size(x, first) - row, b.size(x, second) - column), 0))
    others = [axis for axis in range(x.rank) if axis not in (first, second)]
    return b.aten.index(
        b.aten.permute(x, [*others, first, second]), [*[None] * len(others), steps + row, steps + column]
    )
