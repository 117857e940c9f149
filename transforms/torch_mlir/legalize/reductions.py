"""Reductions, from sums, products and extremes over named dimensions."""

from ....support.dtypes import DType
from ....targets.iree.faults import long_sum
from ...building.matching import Match
from ...building.value import AtenValue
from ...decompositions.pieces import product, trailing
from .rules import Builder, Rules, option, widened

rule = Rules()

_BLOCK = 512


def _axes(call: Match) -> list[int]:
    x, dims = call.self, option(call, "dim")
    dims = [dims] if isinstance(dims, int | AtenValue) else dims or range(x.rank)
    return sorted({x.axis(dim) for dim in dims}) if x.rank else []


def _reduced(b: Builder, name: str, x: AtenValue, axes: list[int], keep: bool) -> AtenValue:
    return b.emit(f"aten.{name}", x, axes, keep) if axes else x


def _keeps(call: Match) -> bool:
    return option(call, "keepdim", False)


def _mean(b: Builder, x: AtenValue, axes: list[int], keep: bool) -> AtenValue:
    return _reduced(b, "sum", x, axes, keep) / product([b.size(x, axis) for axis in axes])


@rule("sum.dim_IntList amax amin")
def over_named_axes(b: Builder, call: Match) -> AtenValue | None:
    name = call.op.name.removeprefix("aten.")
    if call.dim not in (None, []) and call.self.rank:
        return (
            _sum_in_steps(b, call.self, _axes(call), call.keepdim)
            if "sum" in name and long_sum(call.op)
            else None
        )
    return _reduced(b, name, b.to(call.self, call.result.dtype), _axes(call), _keeps(call))


def _sum_in_steps(b: Builder, x: AtenValue, axes: list[int], keep: bool) -> AtenValue:
    """One axis after the other, and a long one block by block."""
    *others, last = axes
    if others:
        return b.aten.sum(b.aten.sum(x, [last], keep), others, keep)
    sizes, behind = b.sizes(x), [0, 0] * (x.rank - 1 - last)
    blocks = -(-int(sizes[last]) // _BLOCK)
    if missing := blocks * _BLOCK - int(sizes[last]):
        x = b.aten.constant_pad_nd(x, [*behind, 0, missing])
    x = b.aten.view(x, [*sizes[:last], blocks, _BLOCK, *sizes[last + 1 :]])
    return b.aten.sum(b.aten.sum(x, [last + 1]), [last], keep)


@rule("prod")
def product_of_all(b: Builder, call: Match) -> AtenValue:
    return b.aten.prod(b.aten.ravel(b.to(call.self, call.result.dtype)), 0)


@rule("prod.dim_int cumsum")
def one_element(b: Builder, call: Match) -> AtenValue | None:
    return None if call.self.rank else call.self


@rule("softmax.int log_softmax.int _softmax _log_softmax")
def softmax(b: Builder, call: Match) -> AtenValue | None:
    x, name = b.to(call.self, call.result.dtype), call.op.name.split(".")[1]
    if not x.rank:
        return x - x + int("log" not in name)
    return b.emit(f"aten.{name[1:]}.int", x, call.dim) if name.startswith("_") else None


@rule("mean mean.dim")
def mean(b: Builder, call: Match) -> AtenValue:
    return _mean(b, widened(b, b.to(call.self, call.result.dtype)), _axes(call), _keeps(call))


@rule("any any.dim any.dims")
def any_true(b: Builder, call: Match) -> AtenValue:
    """By counting, which is right for a size of 0 too."""
    axes = [] if option(call, "dim") == [] else _axes(call)
    return _reduced(b, "sum", b.to(b.to(call.self, DType.BOOL), DType.I64), axes, _keeps(call)) > 0


@rule("argmax argmin max.dim min.dim")
def first_extreme(b: Builder, call: Match) -> AtenValue | tuple[AtenValue, AtenValue]:
    """torch-mlir passes over a NaN, which for PyTorch is both the largest and the least."""
    x, dim = (b.aten.ravel(call.self), 0) if call.dim is None or not call.self.rank else (call.self, call.dim)
    name, rank = "aten.amax" if "max" in call.op.name else "aten.amin", call.result.rank
    keep = rank == x.rank
    is_it = b.aten.eq(x, b.emit(name, x, [dim], True)) | b.aten.ne(x, x)
    index = b.aten.amin(b.aten.where(is_it, b.positions(x, dim), b.size(x, dim)), [dim], keep)
    if "arg" in call.op.name:
        return trailing(b, index, rank - index.rank)
    return b.emit(name, x, [dim], keep), index


@rule("sort sort.stable argsort.stable topk")
def sort(b: Builder, call: Match) -> AtenValue | tuple[AtenValue, AtenValue] | None:
    """By counting the elements that go before each. IREE's own sort is quadratic too, and misplaces NaN."""
    x, axis = call.self, call.self.axis(call.dim)
    if not x.rank:
        return None
    own, other = b.aten.unsqueeze(x, axis + 1), b.aten.unsqueeze(x, axis)
    low, high = (own, other) if option(call, "descending", option(call, "largest")) else (other, own)
    is_less = (low < high) | (b.aten.eq(low, low) & b.aten.ne(high, high))
    is_tie = b.aten.eq(low, high) | (b.aten.ne(low, low) & b.aten.ne(high, high))
    is_earlier = b.positions(other, axis + 1) < b.positions(own, axis)
    place = b.aten.sum(b.to(is_less | (is_tie & is_earlier), DType.I64), [axis + 1])
    wanted = trailing(b, b.aten.arange(option(call, "k", b.size(x, axis))), x.rank - axis)
    is_there = b.aten.eq(b.aten.unsqueeze(place, axis), wanted)
    index = b.aten.sum(b.aten.where(is_there, b.positions(other, axis + 1), 0), [axis + 1])
    return index if "arg" in call.op.name else (b.aten.gather(x, axis, index), index)
