"""Proving that an attribute is a cache: apart from filling it, the first call does what later ones do.

Both calls are interpreted from the same arguments and state, and the ops that they leave are compared.
Where the proof fails the attribute is state, which is right in any case.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from .....dialects import prim
from .....dialects.aten import AtenOp
from .....ir.scopes import SCOPE
from .....ir.traits import Draws, is_unknown
from ..core.values import Choice, Columns, Runtime, Value
from ..handlers.control_flow import Trace

_STRUCTURE = (prim.ConstantOp, prim.ListOp, prim.UnpackOp, prim.IfOp, prim.LoopOp, prim.YieldOp)


class Call(NamedTuple):
    """What one call of the model has left."""

    ops: list[Operation]
    traces: list[Trace]
    outputs: dict[str, SSAValue]


def fixed_values(ops: Iterable[Operation]) -> set[SSAValue]:
    """The results of those ops that follow from constants alone, and draw no random numbers."""
    fixed: set[SSAValue] = set()
    for op in ops:
        inner = list(op.walk())
        outside = (x for each in inner for x in each.operands if not op.is_ancestor(x.owner))
        if all(map(_is_repeatable, inner)) and all(x in fixed or _is_constant(x) for x in outside):
            fixed.update(op.results)
    return fixed


def is_fixed(leaf: Value, fixed: set[SSAValue]) -> bool:
    if isinstance(leaf, Runtime):
        return leaf.constant is not None or leaf.ssa in fixed
    return not isinstance(leaf, (Choice, Columns))


def only_fills(first: Call, later: Call) -> bool:
    """Whether the first call is the later one, but for branches that compute the same every time."""
    ways = {(trace.branch, trace.taken) for trace in later.traces}
    own = {op for trace in first.traces if (trace.branch, trace.taken) not in ways for op in trace.ops}
    filling = [op for op in first.ops if op in own]
    fixed = fixed_values(filling)
    if not all(op.results and fixed.issuperset(op.results) for op in filling):
        return False
    pairs = _Pairs()
    return (
        pairs.match_ops([op for op in first.ops if op not in own], later.ops)
        and list(first.outputs) == list(later.outputs)
        and all(map(pairs.is_alike, first.outputs.values(), later.outputs.values()))
    )


def _is_constant(value: SSAValue) -> bool:
    return isinstance(value.owner, prim.ConstantOp)


def _is_repeatable(op: Operation) -> bool:
    return isinstance(op, (AtenOp, *_STRUCTURE)) and not (Draws.holds(op) or is_unknown(op))


class _Pairs(dict[SSAValue, SSAValue]):
    """For each value of the first call, the one that the later call computes in its place."""

    def is_alike(self, first: SSAValue, later: SSAValue) -> bool:
        a, b = first.owner, later.owner
        if isinstance(a, prim.ConstantOp) and isinstance(b, prim.ConstantOp):
            return _meaning(a) == _meaning(b)
        return self.get(first, first) is later

    def match_ops(self, first: Iterable[Operation], later: Iterable[Operation]) -> bool:
        a, b = ([op for op in ops if not isinstance(op, prim.ConstantOp)] for ops in (first, later))
        return len(a) == len(b) and all(map(self._match, a, b))

    def _match(self, first: Operation, later: Operation) -> bool:
        if _meaning(first) != _meaning(later) or not all(map(self.is_alike, first.operands, later.operands)):
            return False
        for a, b in zip(first.regions, later.regions):
            self.update(zip(a.block.args, b.block.args))
            if not self.match_ops(a.block.ops, b.block.ops):
                return False
        self.update(zip(first.results, later.results))
        return True


def _meaning(op: Operation) -> Sequence[object]:
    attributes = {key: value for key, value in op.attributes.items() if key != SCOPE}
    return op.name, attributes, op.properties, len(op.operands), op.result_types
