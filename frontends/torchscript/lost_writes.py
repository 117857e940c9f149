"""The writes to a trace's constants that PyTorch loses when it loads the file.

It takes each mention of a constant for a new tensor, and removes dead code. So a write survives only if the
code goes on to read it through that same mention, as in `add_(CONSTANTS.c0, x) * 2`. A write that survives
is seen by every mention, in later calls too.
"""

from collections.abc import Hashable

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import types
from ...ir.rewriting import ops_below

_JOINING = frozenset(
    f"aten.{name}" for name in ("cat", "stack", "vstack", "hstack", "dstack", "broadcast_tensors")
)
"""A tensor in a list is out of sight, unless the list is made just for one of these."""


def drop_lost_writes(function: FuncOp) -> FuncOp:
    if not any(isinstance(op, AtenOp) and op.schema.written for op in ops_below(function)):
        return function
    ops = list(function.body.walk())
    mentions = _Mentions(ops)
    read: set[Hashable] = set(mentions.out_of_sight)
    live: set[SSAValue] = set()
    for op in reversed(ops):
        targets = [mentions.of(op, i) for i in op.schema.written] if isinstance(op, AtenOp) else []
        if not isinstance(op, (AtenOp, prim.ListOp)) or not op.results or not live.isdisjoint(op.results):
            is_live = True
        else:
            is_live = any(target is None or target in read for target in targets)
        if is_live:
            live.update(op.operands)
            read.update(mentions.of(op, i) for i in range(len(op.operands)))
        elif targets:
            for result, position in zip(op.results, op.schema.written if isinstance(op, AtenOp) else ()):
                result.replace_all_uses_with(op.operands[position])
            op.detach()
            op.erase()
    return function


class _Mentions:
    """For each view of a constant, the place in the code where that constant is named."""

    def __init__(self, ops: list[Operation]) -> None:
        self.views: dict[SSAValue, Hashable] = {}
        self.out_of_sight: set[Hashable] = set()
        for op in ops:
            for position in range(len(op.operands)):
                if (mention := self.of(op, position)) is not None:
                    self._follow(op, position, mention)

    def of(self, op: Operation, position: int) -> Hashable | None:
        owner = op.operands[position].owner
        is_constant = isinstance(owner, prim.ConstantOp) and "index" in owner.attributes
        return (op, position) if is_constant else self.views.get(op.operands[position])

    def _follow(self, op: Operation, position: int, mention: Hashable) -> None:
        operand = op.operands[position]
        if isinstance(op, prim.ListOp):
            user = op.result.get_user_of_unique_use()
            in_sight = isinstance(user, AtenOp) and user.schema.base_name in _JOINING
        elif in_sight := isinstance(op, AtenOp):
            mark = op.schema.arguments[position].alias if position < len(op.schema.arguments) else ""
            views = [
                x for x, declared in zip(op.results, op.schema.results) if mark and declared.alias == mark
            ]
            self.views.update(dict.fromkeys(views, mention))
            in_sight = all(types.is_tensor(view.type) for view in views)
        # A loop may read on its next trip what it has written on this one.
        repeats = operand in self.views and _loop_around(op) is not _loop_around(operand.owner)
        if repeats or not in_sight:
            self.out_of_sight.add(mention)


def _loop_around(inner: object) -> Operation | None:
    op = inner.parent_op() if isinstance(inner, Operation) else None
    return op if op is None or isinstance(op, prim.LoopOp) else _loop_around(op)
