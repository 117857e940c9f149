"""Dead code in a PyTorch program, down to single results of branches and values carried by loops."""

from collections.abc import Callable, Iterable, Iterator

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from ..dialects import prim
from ..ir.op import yielded
from ..ir.rewriting import erase, ops_below
from ..ir.traits import has_effect


def _sources(value: SSAValue) -> Iterator[SSAValue]:
    """The values that `value` is computed from."""
    op = value.block.parent_op() if isinstance(value, BlockArgument) else value.owner
    if isinstance(op, prim.LoopOp):
        assert isinstance(value, (BlockArgument, OpResult))
        position = value.index + isinstance(value, OpResult)
        body = op.blocks[0]
        yield from _controls(op)
        if position:
            yield from (op.operands[position + 1], yielded(body)[position], body.args[position])
    elif isinstance(op, prim.IfOp) and isinstance(value, OpResult):
        yield from (op.operands[0], *(yielded(block)[value.index] for block in op.blocks))
    elif isinstance(value, OpResult):
        for inner in value.op.walk() if value.op.regions else [value.op]:
            yield from inner.operands


def _controls(op: Operation) -> list[SSAValue]:
    if isinstance(op, prim.LoopOp):
        return [*op.operands[:2], yielded(op.blocks[0])[0]]
    return [op.operands[0]] if isinstance(op, prim.IfOp) else []


def reaching(values: Iterable[SSAValue], stop: Callable[[SSAValue], bool] | None = None) -> set[SSAValue]:
    """`values`, and every value that they depend on. The search ends at those that `stop` picks."""
    found = set(values)
    pending = list(found)
    while pending:
        value = pending.pop()
        for source in () if stop and stop(value) else _sources(value):
            if source not in found:
                found.add(source)
                pending.append(source)
    return found


def _effectful(function: FuncOp) -> set[Operation]:
    """The ops that have an effect, and those around them."""
    found: set[Operation] = set()
    for op in filter(has_effect, ops_below(function)):
        while op is not None and op is not function:
            found.add(op)
            op = op.parent_op()
    return found


def _read_by(ops: Iterable[Operation]) -> list[SSAValue]:
    return [x for op in ops for x in (_controls(op) if op.regions else op.operands)]


def needed_by_effects(function: FuncOp) -> list[SSAValue]:
    """The values that matter even if no result follows from them, such as the condition of a check."""
    return _read_by(_effectful(function))


def remove_dead_code(function: FuncOp) -> None:
    ops, needed = ops_below(function), _effectful(function)
    live = reaching([*yielded(function.body.block), *_read_by(needed)])
    for op in ops:
        if isinstance(op, prim.LoopOp):  # A carried value keeps its result as long as the body needs it.
            live.update(result for result, arg in zip(op.results, op.blocks[0].args[1:]) if arg in live)
    for op in ops:
        if op.results or op.regions:
            if op not in needed and live.isdisjoint(op.results):
                erase(op)
            elif isinstance(op, (prim.IfOp, prim.LoopOp)) and not live.issuperset(op.results):
                _keep_results(op, [result in live for result in op.results])


def _keep_results(op: prim.IfOp | prim.LoopOp, kept: list[bool]) -> None:
    def selected(values: Iterable[SSAValue]) -> list[SSAValue]:
        values = list(values)
        head = len(values) - len(kept)
        return values[:head] + [value for value, keep in zip(values[head:], kept) if keep]

    looping = isinstance(op, prim.LoopOp)
    blocks: list[Block] = [region.detach_block(0) for region in op.regions]
    for block in blocks:
        assert block.last_op is not None
        block.last_op.operands = selected(block.last_op.operands)
        for arg in [arg for arg, keep in zip(block.args[1:], kept) if not keep]:
            block.erase_arg(arg, safe_erase=False)
    old = selected(op.results)
    new = op.make(selected(op.operands) if looping else op.operands, [x.type for x in old], blocks)
    new.attributes, new.location = op.attributes, op.location
    assert op.parent is not None
    op.parent.insert_op_before(new, op)
    for old_result, result in zip(old, new.results):
        old_result.replace_all_uses_with(result)
    erase(op)
