"""The builder that gradients are written with."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from xdsl.ir import Attribute, Operation, SSAValue

from ...analysis.typed import Inference
from ...dialects import prim
from ...ir.scopes import blocker_at, stamp
from ...support.diagnostics import Blocker
from ..decompositions.expanding import Expander

_Op = TypeVar("_Op", bound=Operation)
_GAP = "torchdown::no_gradient"


class GradientBuilder(Expander):
    """Gives each op the scope and the source line of the one whose gradient it computes."""

    def __init__(self, inference: Inference) -> None:
        super().__init__(inference, is_chosen=lambda _: False, is_required=lambda _: True)
        self._origin: Operation | None = None

    @contextmanager
    def on_behalf_of(self, op: Operation) -> Generator[None]:
        outer, self._origin = self._origin, op
        try:
            yield
        finally:
            self._origin = outer

    def add(self, op: _Op) -> _Op:
        return super().add(self._stamped(op))

    def add_outermost(self, op: _Op) -> _Op:
        return super().add_outermost(self._stamped(op))

    def _stamped(self, op: _Op) -> _Op:
        if self._origin is not None:
            stamp(op, self._origin)
        return op

    def position(self) -> int:
        return len(self._open[-1])

    def since(self, position: int) -> list[Operation]:
        """The ops that the current block has got since then."""
        return self._open[-1][position:]

    def gap(
        self, culprit: str, reason: str, operands: Sequence[SSAValue], types: Sequence[Attribute]
    ) -> Sequence[SSAValue]:
        """Stands for values that cannot be computed. It is a refusal only if a result comes to need them."""
        made = prim.CustomOp.make(operands, types, operator=_GAP, pure=True, culprit=culprit, reason=reason)
        return self.add(made).results


def is_gap(op: Operation) -> bool:
    return isinstance(op, prim.CustomOp) and op.get("operator") == _GAP


def refusal_of(gap: prim.CustomOp) -> Blocker:
    at = blocker_at(gap, gap.get("reason"))
    return Blocker(at.message, gap.get("culprit"), at.scope, at.source, position=at.position)
