"""Edits that leave fewer ops. They need not keep the program's meaning, and may raise CompileError."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import ModuleOp, UnknownLoc
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import IsTerminator

from ...ir import program, types
from ...ir.op import ConstantBase, terminator
from ...ir.rewriting import erase, is_unused, ops_below, replace
from ...support.diagnostics import CompileError
from . import ports


def plain_ops(module: ModuleOp) -> list[Operation]:
    return [op for op in ops_below(module) if op.parent_op() is not module and not op.has_trait(IsTerminator)]


def cuttable_ops(module: ModuleOp) -> list[Operation]:
    """Constants go with their last user."""
    return [op for op in plain_ops(module) if not isinstance(op, ConstantBase)]


def blocks(module: ModuleOp) -> list[Block]:
    return [block for op in plain_ops(module) for region in op.regions for block in region.blocks]


def _function_of(op: Operation) -> FuncOp:
    outer = op.parent_op()
    if outer is None:
        raise CompileError("only a function has inputs")
    return outer if isinstance(outer, FuncOp) else _function_of(outer)


def _tidy_around(function: FuncOp) -> None:
    ports.tidy(cast(ModuleOp, function.parent_op()))


def cut(module: ModuleOp, ops: Sequence[Operation]) -> None:
    """What the rest reads of these ops becomes an input, and what only they read becomes a result."""
    chosen = set(ops)
    fed = {x: None for op in ops for inner in op.walk() for x in inner.operands}
    for op in reversed(ops):
        if not module.is_ancestor(op):
            continue
        if isinstance(function := op.parent_op(), FuncOp):
            returned = terminator(function.body.block).operands
            ports.remove_results(function, [i for i, x in enumerate(returned) if x.owner is op])
        used = [x for x in op.results if x.first_use]
        if all(types.is_tensor(x.type) for x in used):
            for value in used:
                value.replace_all_uses_with(ports.add_input(_function_of(op), value.type))
            erase(op)
    for value in fed:
        op = value.owner
        if isinstance(op, Operation) and op not in chosen and not isinstance(op, ConstantBase):
            is_loose = is_unused(op) and (types.is_tensor(value.type) or types.is_number(value.type))
            if is_loose and isinstance(function := op.parent_op(), FuncOp):
                ports.add_result(function, value)
    ports.tidy(module)


def make_input(op: Operation) -> None:
    """For what `cut` leaves: weights, and numbers that are computed."""
    function = _function_of(op)
    if isinstance(op, ConstantBase) and not types.shape_of(op.results[0]):
        return
    if all(types.is_tensor(x.type) or types.is_number(x.type) for x in op.results):
        replace(op, [ports.add_input(function, x.type) for x in op.results])
        _tidy_around(function)


def bypass(op: Operation) -> None:
    """Its users read an operand of the same type."""
    same = [next((x for x in op.operands if x.type == result.type), None) for result in op.results]
    if op.results and all(same):
        function = _function_of(op)
        replace(op, filter(None, same))
        _tidy_around(function)


def hoist(block: Block) -> None:
    """One side of a branch, or one trip of a loop, takes the place of the whole."""
    op, end = block.parent_op(), terminator(block)
    assert op is not None and op.parent is not None
    function = _function_of(op)
    if len(end.operands) < len(op.results):
        return
    first: list[SSAValue] = list(op.operands[2:])
    for argument in reversed(block.args):
        argument.replace_all_uses_with(first.pop() if first else ports.add_input(function, argument.type))
    for inner in list(block.ops)[:-1]:
        inner.detach()
        op.parent.insert_op_before(inner, op)
    replace(op, end.operands[len(end.operands) - len(op.results) :])
    _tidy_around(function)


def settings(module: ModuleOp) -> list[tuple[Operation, str]]:
    """The attributes of the module and its functions, but for those that say how to read the ops."""
    needed = (program.FORMAT, program.WRITTEN_OPSET)
    return [(op, name) for op in (module, *module.ops) for name in op.attributes if name not in needed]


def drop_settings(module: ModuleOp, dropped: Sequence[tuple[Operation, str]]) -> None:
    for op, name in dropped:
        del op.attributes[name]


def has_location(op: Operation) -> bool:
    return not isinstance(op.location, UnknownLoc)


def drop_locations(module: ModuleOp) -> None:
    for op in module.walk():
        op.location = UnknownLoc()
