"""ONNX has no assertion and no effects. A check becomes a Gather that can fail, whose result is a token.

A token is the number 1. Those of a region leave it as one more result.
"""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import onnx, prim
from ....dialects.onnx.builder import GraphBuilder, Value
from ....ir import program, types
from ....ir.op import Op, terminator
from ....ir.rewriting import add_operand, add_result, erase, ops_below
from ....ir.scopes import scope_of
from ....support.dtypes import DType
from ..aten_to_onnx.bridging import from_onnx, require_typed, to_onnx
from ..aten_to_onnx.calling import OnnxBuilder

_TOKEN = types.tensor_type(DType.I64, ())
_BOOL = require_typed(types.BOOL)
_LONGEST_TEXT = 400
_ENDLESS = 2**62


def lower_checks(function: FuncOp) -> None:
    if any(isinstance(op, prim.CheckOp) for op in ops_below(function)):
        return_tokens(function, _lower_in(function.body.block, []))


def return_tokens(function: FuncOp, tokens: list[SSAValue]) -> None:
    """Add them to the result that stands for the checks."""
    earlier = [take_token(function)] if program.get(function, program.ENDS_IN_CHECKS) else []
    body, names = function.body.block, program.output_names(function)
    _also_yield(body, [*earlier, *tokens])
    program.put(function, "outputs", [*names, program.CHECKS_OUTPUT])
    program.put(function, program.ENDS_IN_CHECKS, True)
    program.update_signature(function)


def take_token(function: FuncOp) -> SSAValue:
    """Remove the result that stands for the checks. Someone's pass may have added others after it."""
    end, names = terminator(function.body.block), program.output_names(function)
    position = max((i for i, name in enumerate(names) if name == program.CHECKS_OUTPUT), default=-1)
    values = list(end.operands)
    token, _ = values.pop(position), names.pop(position)
    end.operands = values
    program.put(function, "outputs", names)
    program.put(function, program.ENDS_IN_CHECKS, None)
    return token


def _lower_in(block: Block, outer: list[SSAValue]) -> list[SSAValue]:
    tokens: list[SSAValue] = []
    for op in list(block.ops):
        if isinstance(op, prim.CheckOp):
            tokens.append(_lower(op))
        elif isinstance(op, (prim.IfOp, prim.LoopOp, onnx.IfOp, onnx.LoopOp)):
            if (earlier := [*outer, *tokens]) and isinstance(op, prim.LoopOp):
                _hold_back(op, earlier)
            inner = [_lower_in(each, earlier) for each in op.blocks]
            if any(inner):
                tokens.append(_pass_out(op, inner))
    return tokens


def _lower(check: prim.CheckOp) -> SSAValue:
    b = OnnxBuilder()
    token = new_token(b, b.wrap(to_onnx(b, check.operands[0], _BOOL)[0]), _requirement(check))
    b.insert_before(check)
    erase(check)
    return token


def new_token(b: GraphBuilder, holds: Value, requirement: str) -> SSAValue:
    gather = onnx.op_class("Gather").make([b.constant([1]).ssa, b.cast(~holds, DType.I64).ssa], [_TOKEN])
    text = "".join(c if c.isprintable() else " " for c in requirement)
    program.put(b.add(gather), onnx.NOTES, [(onnx.CHECK_KEY, text)])
    return gather.result


def _requirement(check: prim.CheckOp) -> str:
    condition, message = (check.get(key, "")[:_LONGEST_TEXT] for key in ("condition", "message"))
    return f"{scope_of(check) or 'the model'} needs {condition or 'a condition to hold'} ({message})"


def _hold_back(loop: prim.LoopOp, tokens: list[SSAValue]) -> None:
    """A `while` may never end for the inputs that the checks before it reject."""
    trips = loop.operands[0].owner
    if isinstance(trips, prim.ConstantOp) and trips.value >= _ENDLESS:
        b = OnnxBuilder()
        loop.operands[0] = from_onnx(b, [(all_of(b, tokens) * trips.value).ssa], types.INT)
        b.insert_before(loop)


def _pass_out(op: Op, tokens: list[list[SSAValue]]) -> SSAValue:
    if isinstance(op, (prim.LoopOp, onnx.LoopOp)):
        b, (body,) = OnnxBuilder(), op.blocks
        add_operand(op, b.constant(1).ssa)
        b.insert_before(op)
        tokens[0].append(body.insert_arg(_TOKEN, len(body.args)))
    for block, own in zip(op.blocks, tokens):
        _also_yield(block, own)
    return add_result(op, _TOKEN)


def _also_yield(block: Block, tokens: list[SSAValue]) -> None:
    b, end = OnnxBuilder(), terminator(block)
    add_operand(end, all_of(b, tokens).ssa)
    b.insert_before(end)


def all_of(b: GraphBuilder, tokens: list[SSAValue]) -> Value:
    """A token that is there once all of these are."""
    values = [b.wrap(token) for token in dict.fromkeys(tokens)] or [b.constant(1)]
    return values[0] if len(values) == 1 else b.Min(*values)


def requirement_of(op: Operation) -> str | None:
    """What `op` requires of the inputs, if it is a check."""
    return program.pairs(op, onnx.NOTES).get(onnx.CHECK_KEY)
