"""A runtime as the compiler sees it: the kernels that it has, and the workarounds for its faults."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..dialects.onnx import BASE_OPSET
from ..dialects.onnx.matching import Rule, Rules
from ..support.dtypes import DType
from .kernels import Kernels

GUARDED = "torchdown.guarded"
"""Marks an op that needs no further guard or repair, though it may look as if it did."""


class Workaround(NamedTuple):
    """A fault on valid ONNX. `seen_in` lists the versions, of those that were tried, that have it."""

    name: str
    op_types: str
    seen_in: str
    reason: str
    rule: Rule | None = None


class Workarounds(list[Workaround]):
    """`@workarounds("Add Sub", seen_in="1.24 1.32")` declares a rule. Its docstring gives the reason."""

    def __call__(self, op_types: str, *, seen_in: str) -> Callable[[Rule], Rule]:
        def declare(rule: Rule) -> Rule:
            reason = " ".join((rule.__doc__ or "").split())
            self.append(Workaround(rule.__name__, op_types, seen_in, reason, rule))
            return rule

        return declare


def rules_of(workarounds: Sequence[Workaround]) -> Rules:
    rules = Rules()
    for each in workarounds:
        assert each.rule is not None
        rules(each.op_types)(each.rule)
    return rules


class Target(NamedTuple):
    """A model from an ONNX file means what the runtime makes of it: no guards, repairs or spellings."""

    kernels: Kernels
    substitutes: Rules
    """Other ops for a kernel that is missing, where a wider element type will not do."""
    fusible_forms: Sequence[Rules]
    """Spellings that it fuses into integer kernels. Each group is applied once, before the guards."""
    guards: Sequence[Sequence[Workaround]]
    """Each group is applied once, in turn, since what it writes may hold the op as it was."""
    repairs: Sequence[Workaround]
    """These apply until none matches."""
    precautions: Sequence[Workaround]
    """So do these, and also to a model from an ONNX file if it is rewritten for another opset."""
    avoided: Sequence[Workaround]
    """These have no rule. A lowering keeps clear of them, since it alone knows how, or whether it matters."""
    compact_forms: Rules
    """Smaller ways to store a weight. They are applied last."""
    early_spellings: Sequence[Workaround]
    """Like `spellings`, but applied once, before the guards, so that what they add stays out of any If."""
    spellings: Sequence[Workaround]
    """For the faults of other runtimes, which `seen_in` names. They apply until none matches."""
    late_spellings: Sequence[Workaround] = ()
    """Like `spellings`, but applied once, with `compact_forms`, since they hide what other rules look for."""

    @property
    def workarounds(self) -> list[Workaround]:
        groups = (*self.guards, self.repairs, self.precautions, self.avoided)
        return [each for group in groups for each in group]

    def lacks_f64(self, op_type: str, dtype: DType) -> bool:
        """Whether `dtype` is f64, for which no wider type can stand in, and the operator cannot take it."""
        return dtype is DType.F64 and dtype not in self.kernels.dtypes(op_type, BASE_OPSET)
