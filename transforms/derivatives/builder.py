"""The builder that gradients are written with."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...analysis.typed import Inference
from ...dialects import prim
from ...ir import types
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

    def put_before(self, op: Operation, new: _Op) -> _Op:
        """Add an op ahead of one that is in the program already, or among the new ones."""
        stamp(new, op)
        if op.parent is not None:
            op.parent.insert_op_before(new, op)
        else:
            level = next(level for level in self._open if op in level)
            level.insert(level.index(op), new)
        return new

    def count_up(
        self, count: SSAValue, first: Sequence[SSAValue], trip: Callable[..., Sequence[SSAValue]]
    ) -> Sequence[SSAValue]:
        """A loop. `trip` takes the number of the trip and the carried values, and gives the next ones."""
        kinds, go_on = [x.type for x in first], self.constant(True)
        with self.inside(body := Block(arg_types=[types.INT, *kinds])):
            self.add(prim.YieldOp.make([go_on, *trip(*body.args)]))
        return self.add(prim.LoopOp.make([count, go_on, *first], kinds, [body])).results

    def either(self, condition: SSAValue, type: Attribute, *sides: Callable[[], SSAValue]) -> SSAValue:
        blocks = [Block(), Block()]
        for block, side in zip(blocks, sides, strict=True):
            with self.inside(block):
                self.add(prim.YieldOp.make([side()]))
        return self.add(prim.IfOp.make([condition], [type], blocks)).result

    def length(self, items: SSAValue) -> SSAValue:
        return self.call("aten.len.t", items, type=types.INT)

    def item(self, items: SSAValue, index: SSAValue | int) -> SSAValue:
        assert isinstance(items.type, types.ListType)
        return self.call("aten.__getitem__.t", items, index, type=items.type.element)

    def new_list(self, type: Attribute, *items: SSAValue) -> SSAValue:
        return self.add(prim.ListOp.make(items, [type])).result

    def appended(self, items: SSAValue, item: SSAValue) -> SSAValue:
        return self.call("aten.add.t", items, [item], type=items.type)

    def sliced(self, items: SSAValue, start: SSAValue | int, end: SSAValue | int | None) -> SSAValue:
        return self.call("aten.slice.t", items, start, end, 1, type=items.type)

    def on_ints(self, name: str, x: SSAValue | int, y: SSAValue | int) -> SSAValue:
        return self.call(f"aten.{name}.int", x, y, type=types.INT)


def new_gap(
    culprit: str, reason: str, operands: Sequence[SSAValue], results: Sequence[SSAValue]
) -> Operation:
    """Stands for values that cannot be computed. It is a refusal only if a result comes to need them."""
    kinds = [each.type for each in results]
    return prim.CustomOp.make(operands, kinds, operator=_GAP, pure=True, culprit=culprit, reason=reason)


def refusal_of(op: Operation) -> Blocker | None:
    """None unless the op is a gap."""
    if not isinstance(op, prim.CustomOp) or op.get("operator") != _GAP:
        return None
    return replace(blocker_at(op, op.get("reason")), operator=op.get("culprit"))
