"""Which values a program needs, down to single results of branches and values carried by loops."""

from collections.abc import Callable, Iterable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from ..dialects import onnx, prim
from ..ir.op import yielded
from ..ir.traits import HasSSA, has_effect, ssa_of
from ..support.closure import reachable

_BRANCHES = (prim.IfOp, onnx.IfOp)
_LOOPS = (prim.LoopOp, onnx.LoopOp)


def _sources(value: SSAValue) -> Sequence[SSAValue]:
    """The values that `value` is computed from."""
    op = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
    if op is None or not op.regions:
        return op.operands if op else ()
    assert isinstance(value, (BlockArgument, OpResult))
    if isinstance(op, _LOOPS):
        return [*_controls(op), *_carried_with(op, value)]
    if isinstance(value, BlockArgument):
        return ()
    ends = [yielded(block) for region in op.regions for block in region.blocks]
    picked = [end[value.index] for end in ends] if isinstance(op, _BRANCHES) else [x for e in ends for x in e]
    return [*op.operands, *picked]


def _carried_with(loop: Operation, value: BlockArgument | OpResult) -> list[SSAValue]:
    """All the names of one carried value: before the loop, in it, at the end of a trip, and after it."""
    body, first = loop.regions[0].block, loop.operands[2:]
    counters = len(body.args) - len(first)
    if (i := value.index - counters * isinstance(value, BlockArgument)) < 0:
        return []
    # ONNX's scanned results come after the carried ones, and have only the last two.
    return [
        *first[i : i + 1],
        *body.args[counters + i : counters + i + 1],
        yielded(body)[i + 1],
        loop.results[i],
    ]


def _controls(op: Operation) -> Sequence[SSAValue]:
    return [*op.operands[:2], yielded(op.regions[0].block)[0]] if isinstance(op, _LOOPS) else op.operands


def reaching(values: Iterable[SSAValue], stop: Callable[[SSAValue], bool] | None = None) -> set[SSAValue]:
    """`values`, and every value that they depend on. The search ends at those that `stop` picks."""
    return reachable(values, (lambda value: () if stop(value) else _sources(value)) if stop else _sources)


def with_effects(ops: Iterable[Operation], picks: Callable[[Operation], bool] = has_effect) -> set[Operation]:
    """Those that must run in any case, and the branches and loops around them."""
    found: set[Operation] = set()
    for op in filter(picks, ops):
        while op is not None and op not in found and not isinstance(op, FuncOp):
            found.add(op)
            op = op.parent_op()
    return found


def read_by(ops: Iterable[Operation]) -> list[SSAValue]:
    """What they need in order to run, even if nothing needs their results."""
    return [value for op in ops for value in _controls(op)]


class Liveness:
    """Which values a function needs, and for how long. Make it anew after changing the IR."""

    def __init__(self, root: Operation) -> None:
        """`root` is a function, or the module that holds it."""
        ops = list(root.walk())
        returned = [x for op in ops if isinstance(op, ReturnOp) for x in op.operands]
        running = with_effects(op for op in ops if not isinstance(op, ModuleOp))
        self._needed = reaching([*returned, *read_by(running)])
        self._order = {op: index for index, op in enumerate(ops)}

    def is_needed(self, value: SSAValue | HasSSA) -> bool:
        """Whether a result of the function, a check or a write depends on it."""
        return ssa_of(value) in self._needed

    def last_use(self, value: SSAValue | HasSSA) -> Operation | None:
        """The last op of its block that reads it, itself or in a region. A view of it may live longer."""
        value = ssa_of(value)
        block = value.owner.parent if isinstance(value.owner, Operation) else value.owner
        users = (block and block.find_ancestor_op_in_block(use.operation) for use in value.uses)
        return max(filter(None, users), key=self._order.__getitem__, default=None)

    def live_after(self, op: Operation) -> list[SSAValue]:
        """The values that are defined when `op` has run, and are still to be read."""
        if (block := op.parent) is None or isinstance(op, FuncOp):
            return []
        position = self._order[op]
        defined: list[SSAValue] = [*block.args]
        defined += (x for each in block.ops if self._order[each] <= position for x in each.results)
        live = [x for x in defined if (last := self.last_use(x)) and self._order[last] > position]
        if (outer := block.parent_op()) is None or isinstance(outer, FuncOp):
            return live
        # The next trip of a loop reads again what this one has read.
        to_come = [x for x in block.ops if self._order[x] > position or isinstance(outer, _LOOPS)]
        read = [x for each in to_come for inner in each.walk() for x in inner.operands]
        around = [x for x in self.live_after(outer) if x.owner is not outer]
        return [*dict.fromkeys([*around, *(x for x in read if not outer.is_ancestor(x.owner)), *live])]
