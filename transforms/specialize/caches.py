"""Telling a cache from state: apart from filling a cache, the first call does what later ones do."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ...dialects.aten import AtenOp
from ..liveness import reaching
from .heap import Trace
from .saved import is_same, leaves_of
from .values import UNSET, Choice, Columns, Runtime, Slot

_MEASURES = ("aten.size", "aten.sym_size", "aten.numel", "aten.sym_numel", "aten.len.Tensor")


def depends_on_data(values: Iterable[SSAValue], main: Block) -> bool:
    """Whether a value follows from more of the model's inputs than their sizes."""

    def is_size(value: SSAValue) -> bool:
        return getattr(value.owner, "name", "").startswith(_MEASURES)

    return not reaching(values, is_size).isdisjoint(main.args)


def run_time_parts(values: Iterable[Any]) -> Iterator[SSAValue]:
    for value in values:
        if isinstance(value, Choice):
            yield from run_time_parts((value.tag, *leaves_of("", Slot(value.options, 0)).values()))
        elif isinstance(value, Columns):
            yield from run_time_parts(value.lists)
        elif isinstance(value, Runtime) and value.ssa:
            yield value.ssa


def only_fills(first: list[Trace], second: list[Trace], caches: Collection[str], main: Block) -> bool:
    """Whether the branches that go another way in the second call do nothing but fill the caches."""
    once, again = _by_branch(first), _by_branch(second)
    for branch in once.keys() & again.keys():
        ways = {trace.taken for trace in once[branch]}
        if ways in ({None}, {trace.taken for trace in again[branch]}):  # An empty cache is known to be so.
            continue
        if not all(_is_idle(trace, caches, main) for trace in (*once[branch], *again[branch])):
            return False
        if not all(_give_alike(a, b, main) for a, b in zip(once[branch], again[branch])):
            return False
    return True


def _by_branch(traces: list[Trace]) -> dict[Operation, list[Trace]]:
    found: dict[Operation, list[Trace]] = {}
    for trace in traces:
        found.setdefault(trace.branch, []).append(trace)
    return found


def _is_idle(trace: Trace, caches: Collection[str], main: Block) -> bool:
    ops = (op for outer in trace.ops for op in outer.walk())
    writes = [op for op in ops if isinstance(op, AtenOp) and op.schema.written]
    if any(name not in caches for name in trace.attributes):
        return False
    return not depends_on_data((operand for op in writes for operand in op.operands), main)


def _give_alike(first: Trace, second: Trace, main: Block) -> bool:
    """A flag may differ, since it matters only through the branches that it steers."""
    a, b = (leaves_of("", Slot(trace.results, 0)) for trace in (first, second))
    pairs = [(a.get(name), b.get(name)) for name in a | b if not is_same(a.get(name), b.get(name))]
    different = [x for pair in pairs if UNSET not in pair for x in pair if not isinstance(x, bool)]
    computed = all(isinstance(x, Runtime) for x in different)
    return computed and not depends_on_data(run_time_parts(different), main)
