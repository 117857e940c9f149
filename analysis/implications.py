"""Which conditions on sizes follow from others."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Block

from ..ir import sizes
from ..ir.sizes import Dim, Expr
from .conditions import Comparison, Computed, Condition, Junction

_LARGEST_SIZE = 2**62
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}


class _Bound(NamedTuple):
    """A comparison as `subject RELATION number`, where the subject has no constant and starts positive."""

    subject: Dim
    relation: str
    number: int

    @staticmethod
    def of(comparison: Comparison) -> "_Bound":
        difference, relation = sizes.sub(comparison.left, comparison.right), comparison.relation
        if not isinstance(difference, Expr):
            return _Bound(difference, relation, 0)
        if next(iter(difference.terms.values())) < 0:
            return _Bound.of(Comparison(comparison.right, _MIRRORED[relation], comparison.left))
        constant = difference.terms.get((), 0)
        return _Bound(sizes.sub(difference, constant), relation, -constant)

    @property
    def interval(self) -> tuple[float, float]:
        low = {">": self.number + 1, ">=": self.number, "==": self.number}.get(self.relation, -math.inf)
        high = {"<": self.number - 1, "<=": self.number, "==": self.number}.get(self.relation, math.inf)
        return low, high

    def holds_within(self, low: float, high: float) -> bool:
        if self.relation == "!=":
            return not low <= self.number <= high
        return self.interval[0] <= low and high <= self.interval[1]


class Knowledge:
    """What follows from some conditions."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        self.conditions = conditions
        self.bounds = [_Bound.of(each) for each in conditions if isinstance(each, Comparison)]

    def implies(self, condition: Condition) -> bool:
        if condition in self.conditions:
            return True
        if isinstance(condition, Junction):
            return (all if condition.word == "and" else any)(map(self.implies, condition.parts))
        if isinstance(condition, Computed):
            return _is_about_a_sign(condition)
        bound = _Bound.of(condition)
        return bound.subject is not None and (
            bound in self.bounds or bound.holds_within(*self._interval(bound.subject))
        )

    def equations(self) -> list[Expr]:
        """Sizes that are certainly 0, such as `m-n` where `m <= n` and `m >= n`."""
        subjects = dict.fromkeys(each.subject for each in self.bounds if isinstance(each.subject, Expr))
        ranges = ((subject, *self._interval(subject)) for subject in subjects)
        zeros = (sizes.sub(subject, int(low)) for subject, low, high in ranges if low == high)
        return [zero for zero in zeros if isinstance(zero, Expr)]

    def _interval(self, subject: int | Expr) -> tuple[float, float]:
        intervals = [each.interval for each in self.bounds if each.subject == subject]
        intervals.append(sizes.bounds(subject))
        if isinstance(subject, Expr) and subject.name is not None:
            intervals.append((0, _LARGEST_SIZE))
        elif isinstance(subject, Expr):
            narrowed = {name: self._narrowed(name) for name in sizes.symbols(subject)}
            intervals.append(sizes.bounds(sizes.evaluate(subject.text, narrowed)))
        low, high = max(low for low, _ in intervals), min(high for _, high in intervals)
        excluded = {each.number for each in self.bounds if each[:2] == (subject, "!=")}
        return low + (low in excluded), high

    def _narrowed(self, name: str) -> Dim:
        """A size that takes the values which the symbol can have."""
        symbol = sizes.symbol(name)
        low, high = map(int, self._interval(symbol))
        return sizes.add(low, symbol if high == _LARGEST_SIZE else sizes.minimum(symbol, high - low))


def _is_about_a_sign(condition: Computed) -> bool:
    """`size >= 0`, which torch.export asserts of every size that depends on data."""
    op = condition.flag.owner
    if isinstance(op, Block) or op.name not in ("aten.ge.int", "aten.ge") or not condition.wanted:
        return False
    size, bound = (each.owner for each in op.operands)
    return getattr(size, "name", "") == "aten.size.int" and getattr(bound, "value", None) == 0
