"""Dead code elimination."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.passes import ModulePass

from ...dialects import onnx
from ...ir.op import yielded
from ...ir.rewriting import erase, is_unused, ops_below

_OPTIONAL_RESULTS = frozenset({"onnx.MaxPool", "onnx.LayerNormalization", "onnx.Dropout"})
_LOOP_HEAD = 2  # The trip count and the condition come before the carried values.


@dataclass(frozen=True)
class OnnxDce(ModulePass):
    """Remove the onnx ops, results of If, carried values of Loop and optional results that nothing needs.

    Custom ops stay, since what they do is unknown. So do the arguments of a function.
    """

    name = "onnx-dce"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        remove_dead_code(op)


def remove_dead_code(module: ModuleOp) -> None:
    ops = ops_below(module)
    if any(op.regions and op.name.startswith("onnx.") for op in ops):
        _remove_by_liveness(ops)
        return
    for op in reversed(ops):  # Without subgraphs, what is dead has no uses by the time it is reached.
        if op.results and is_unused(op) and _is_ours(op):
            erase(op)
        elif op.name in _OPTIONAL_RESULTS and len(op.results) > 1:
            _drop_dead_results(op, {result for result in op.results if result.first_use})


def _is_ours(op: Operation) -> bool:
    return op.name.startswith("onnx.") and op.__class__ is not onnx.CustomOp


def _remove_by_liveness(ops: Sequence[Operation]) -> None:
    pinned = _pinned(ops)
    live = _live_values([value for op in pinned for value in (*op.operands, *op.results)])
    for op in reversed(ops):
        if op.results and op.parent is not None and live.isdisjoint(op.results) and op not in pinned:
            erase(op)
    # Only now are the dead results without uses.
    for op in reversed(ops):
        if len(op.results) > 1 and op.parent is not None and not live.issuperset(op.results):
            _drop_dead_results(op, live)


def _pinned(ops: Sequence[Operation]) -> set[Operation]:
    """The ops that are not ours to remove, and those around them."""
    pinned: set[Operation] = set()
    for op in ops:
        if not _is_ours(op):
            holder = op
            while holder is not None and holder not in pinned:
                pinned.add(holder)
                holder = holder.parent_op()
    return pinned


def _live_values(pending: list[SSAValue]) -> set[SSAValue]:
    live: set[SSAValue] = set()
    while pending:
        value = pending.pop()
        if value not in live:
            live.add(value)
            owner = value.owner
            if isinstance(owner, Operation) and not owner.regions:
                pending += owner.operands
            else:
                pending += _needed_through_regions(value)
    return live


def _needed_through_regions(value: SSAValue) -> Iterator[SSAValue]:
    op = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
    if not isinstance(op, onnx.OnnxOp):
        return
    if not isinstance(value, OpResult):
        if isinstance(op, onnx.LoopOp) and (position := op.blocks[0].args.index(value)) >= _LOOP_HEAD:
            yield op.results[position - _LOOP_HEAD]
    elif isinstance(op, onnx.IfOp):
        yield from (op.operands[0], *(yielded(block)[value.index] for block in op.blocks))
    elif isinstance(op, onnx.LoopOp):
        condition, *results = yielded(op.blocks[0])
        yield from (*op.operands[:_LOOP_HEAD], condition, results[value.index])
        yield from op.operands[_LOOP_HEAD + value.index :][:1]
    else:
        yield from (*op.operands, *(result for block in op.blocks for result in yielded(block)))


def _drop_dead_results(op: Operation, live: set[SSAValue]) -> None:
    kept = [result for result in op.results if result in live]
    dead = [result.index for result in reversed(op.results) if result not in live]
    if isinstance(op, (onnx.IfOp, onnx.LoopOp)):
        first = 1 if isinstance(op, onnx.LoopOp) else 0
        for block in op.blocks:
            _drop_operands(block.last_op, [first + index for index in dead])
        carried = [_LOOP_HEAD + index for index in dead if _LOOP_HEAD + index < len(op.operands)]
        _drop_operands(op, carried)
        for position in carried:
            op.blocks[0].erase_arg(op.blocks[0].args[position], safe_erase=False)
    elif op.name not in _OPTIONAL_RESULTS or kept != [op.results[0]]:
        return
    new = op.create(
        operands=op.operands,
        result_types=[result.type for result in kept],
        attributes=op.attributes,
        regions=[op.detach_region(region) for region in op.regions],
        location=op.location,
    )
    assert op.parent is not None
    op.parent.insert_op_before(new, op)
    for old, result in zip(kept, new.results):
        result.name_hint = old.name_hint
        old.replace_all_uses_with(result)
    erase(op)


def _drop_operands(op: Operation | None, positions: Sequence[int]) -> None:
    assert op is not None
    op.operands = [value for position, value in enumerate(op.operands) if position not in positions]
