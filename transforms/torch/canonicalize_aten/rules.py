"""The table of rules, and the builder that they are written with."""

from collections.abc import Callable, Collection
from functools import cache
from typing import TypeAlias

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import sizes
from ....ir.scopes import scope_of
from ...building.matching import Match
from ...building.value import AtenSize, AtenValue
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from ...conversion.aten_to_onnx.lowering_table import is_plugged_in

_DEEPEST_WEIGHT = 4


class Speller(AtenBuilder):
    root: AtenOp
    """The op that is being rewritten."""

    def __init__(self, function: FuncOp) -> None:
        super().__init__()
        self.body = function.body.block
        self.measured: dict[sizes.Dim, AtenOp] = {}
        """The op that first reads each size of the inputs."""
        self.was_hindered = False
        """Whether a rule has failed only for a use, which a later rule may remove."""
        self.is_plugged_in = cache(is_plugged_in)

    def source(self, value: object, *names: str, sole_use: bool = False, nearby: bool = True) -> Match | None:
        """The call that gives `value`. If it must be `nearby`, it has the scope of the root."""
        op = value.ssa.owner if isinstance(value, AtenValue) else None
        if not isinstance(op, AtenOp) or op.name not in names or self.is_plugged_in(op.name):
            return None
        if nearby and (op.parent is not self.root.parent or scope_of(op) != scope_of(self.root)):
            return None
        if sole_use and not op.result.has_one_use():
            self.was_hindered = True
            return None
        return Match(op, self.wrap)

    def instead(self, name: str, *operands: object) -> AtenValue:
        """An op for the root's first result. It takes over the type, which may say more than inference."""
        return AtenValue(self.call(name, *operands, type=self.root.result.type), self)


Replacement: TypeAlias = AtenValue | None
"""What stands for the first result of an op, whose others must be unused. None keeps the op."""
Rule: TypeAlias = Callable[[Speller, Match], Replacement]

RULES: dict[str, list[Rule]] = {}
CHANGING_GRADIENTS: set[Rule] = set()


def rule(names: str | Collection[str], changes_gradient: bool = False) -> Callable[[Rule], Rule]:
    """Register a rule for these overloads. A name is in `aten` unless it starts with `prim.`.

    It must say if it `changes_gradient` anywhere, be it only at a kink.
    """

    def register(function: Rule) -> Rule:
        if changes_gradient:
            CHANGING_GRADIENTS.add(function)
        for name in names.split() if isinstance(names, str) else names:
            RULES.setdefault(name if name.startswith("prim.") else f"aten.{name}", []).append(function)
        return function

    return register


def is_weight(value: object) -> bool:
    """Whether it is a constant tensor, or a few ops make it of constants."""

    def is_constant(each: SSAValue, depth: int) -> bool:
        op = each.owner
        if isinstance(op, prim.ConstantOp):
            return True
        if not isinstance(op, Operation) or op.regions or not depth:
            return False
        return all(is_constant(x, depth - 1) for x in op.operands)

    return is_tensor(value) and isinstance(value, AtenValue) and is_constant(value.ssa, _DEEPEST_WEIGHT)


def is_tensor(value: object) -> bool:
    """A schema's tensor may be given as a number."""
    return isinstance(value, AtenValue) and not value.is_number


def known(items: AtenValue | list[AtenSize]) -> list[int]:
    """A list of constants. For any other the rule gives up."""
    return [int(each) for each in (items if isinstance(items, list) else [items])]
