"""Whether IR is well formed, with the checks that xDSL's verifier leaves out."""

from dataclasses import replace

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ..support.diagnostics import CompileError
from . import program
from .literals import from_attribute
from .op import Op, require
from .positions import position_of
from .scopes import blocker_at

_IMPOSSIBLE_OPSET = 1000
_TERMINATORS = ("onnx.Yield", "prim.yield")


def verify(module: ModuleOp) -> None:
    """Refuse malformed IR. Unlike `module.verify()`, this also finds a use before its definition."""
    opset = from_attribute(module.attributes.get(program.WRITTEN_OPSET))
    if opset is not None and not (type(opset) is int and 0 < opset < _IMPOSSIBLE_OPSET):
        raise rejection(module, f"{program.WRITTEN_OPSET} must be the number of an opset")
    _verify_block(module.body.block, set())
    _verify_op(module)


def rejection(op: Operation, reason: object) -> CompileError:
    """The error for an op that does not verify, with its place in the text, if it was read from one."""
    return CompileError(replace(blocker_at(op, f"does not verify: {reason}"), position=position_of(op)))


def _verify_block(block: Block, visible: set[SSAValue]) -> None:
    defined: list[SSAValue] = list(block.args)
    visible.update(defined)
    for op in block.ops:
        if not visible.issuperset(op.operands):
            raise rejection(op, "an operand is used before its definition")
        for region in op.regions:
            for inner in region.blocks:
                _verify_block(inner, visible)
        _verify_op(op)
        defined += op.results
        visible.update(op.results)
    visible.difference_update(defined)


def _verify_op(op: Operation) -> None:
    try:
        # Ours are checked directly, since xDSL prints the whole module into the error.
        if isinstance(op, Op):
            require(not op.properties and not op.successors, "expected neither properties nor successors")
            require(op.next_op is None or op.name not in _TERMINATORS, "expected to be last in its region")
            op.verify_()
            return
        if isinstance(op, FuncOp) and op.regions and (blocks := op.regions[0].blocks):
            fits = len(blocks) == 1 and isinstance(blocks[0].last_op, ReturnOp)
            require(fits, "a function is one block that ends in func.return")
        try:
            op.verify(verify_nested_ops=False)
        except (KeyError, IndexError, AttributeError, ValueError) as error:
            # xDSL's traits read an op's parts before anything has checked that they are there.
            raise VerifyException(f"a part is missing or malformed: {error}") from None
    except VerifyException as error:
        raise rejection(op, error) from None
