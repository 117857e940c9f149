"""What a rule is, and the builder that rules are written with."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from xdsl.ir import Operation, SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import program, types
from ....ir.sizes import Shape, differ
from ....support.diagnostics import CompileError, InternalError
from ....support.dtypes import DType
from ....targets import iree
from ....targets.iree.faults import GUARDED
from ...building.builder import TorchBuilder
from ...building.matching import Match
from ...building.value import AtenScalar, AtenSize, AtenValue
from ...decompositions.pieces import trailing

Rule = Callable[["Builder", Any], object]
"""It gets an aten op as a `Match`, and any other as it is. It gives the results, or None to decline."""


class Rules(dict[str, Rule]):
    """`@rule("neg prim.abs.int")` registers a rule for these ops."""

    def __call__(self, names: str) -> Callable[[Rule], Rule]:
        def register(function: Rule) -> Rule:
            self.update({x if x.startswith("prim.") else f"aten.{x}": function for x in names.split()})
            return function

        return register


class Builder(TorchBuilder):
    def attempt(self, rule: Rule | None, op: Operation) -> list[SSAValue] | None:
        """What replaces the op. A rule that needs to know more than the types tell has declined."""
        if rule is None:
            return None
        try:
            given = rule(self, Match(op, self.wrap) if isinstance(op, AtenOp) else op)
            results = cast("Sequence[object]", given if isinstance(given, tuple) else [given])
            if given is not None and not self._is_back_at(op):
                return [self._standing_for(old, new) for old, new in zip(op.results, results, strict=True)]
        except CompileError:
            pass
        self.discard()
        return None

    def _is_back_at(self, op: Operation) -> bool:
        """Whether the new ops hold the old one again, with its obstacle."""
        signature = op.name, op.operand_types, op.result_types
        again = (x for x in self.so_far() if (x.name, x.operand_types, x.result_types) == signature)
        return any((why := iree.obstacle(each)) and why == iree.obstacle(op) for each in again)

    def _standing_for(self, old: SSAValue, new: object) -> SSAValue:
        if (was := types.tensor_info(old.type)) is None:
            return self.operand(new)
        tensor = self.to(self.wrap(self.operand(new)), was.dtype)
        if old.first_use and _contradict(was.shape, tensor.facts.shape):
            raise InternalError(f"its rule for torch-mlir gives a {tensor} in place of a {was}")
        return self.refine(tensor, was.shape).ssa

    def to(self, value: AtenScalar, dtype: DType) -> AtenValue:
        """A constant number becomes a literal."""
        if isinstance(value, AtenValue):
            return super().to(value, dtype)
        with np.errstate(all="ignore"):
            return self.wrap(self.constant(np.asarray(value).astype(dtype.numpy)))

    def filled(self, sizes: Sequence[AtenSize], value: AtenScalar, dtype: DType) -> AtenValue:
        return self.aten.expand(self.to(value, dtype), sizes) if sizes else self.to(value, dtype)

    def positions(self, x: AtenValue, dim: int) -> AtenValue:
        """0, 1, 2... along that dimension, in a shape that broadcasts with `x`."""
        return trailing(self, self.aten.arange(self.size(x, dim)), x.rank - 1 - x.axis(dim))

    def require(self, holds: AtenValue | bool, message: str) -> None:
        """Fail where PyTorch does, and IREE would read outside a tensor."""
        if holds is not True:
            self.add(prim.CheckOp.make([self.operand(holds)], message=message))

    def guarded(self, x: AtenValue) -> AtenValue:
        """Mark the new op that gives `x`: its operands are as IREE needs them."""
        program.put(cast(Operation, x.ssa.owner), GUARDED, True)
        return x


def _contradict(one: Shape | None, other: Shape | None) -> bool:
    if one is None or other is None:
        return False
    return len(one) != len(other) or any(map(differ, one, other))


def arguments(call: Match) -> list[Any]:
    """All of them in the schema's order, for a rule that serves ops whose arguments have different names."""
    return [getattr(call, name) for name in call.op.schema.positions]


def option(call: Match, name: str, default: Any = None) -> Any:
    return getattr(call, name) if name in call.op.schema.positions else default


def widened(b: Builder, x: AtenValue) -> AtenValue:
    """For a rule of several steps, since PyTorch rounds to half precision only once."""
    return b.to(x, DType.F32) if x.dtype in (DType.F16, DType.BF16) else x
