from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from ....analysis.typed import Role, Typed
from ....dialects import onnx, prim
from ....dialects.aten import AtenOp
from ....ir import program, types
from ....ir.op import terminator
from ....ir.rewriting import Pattern, erase, ops_below, rewrite
from ....ir.scopes import blocker_at, stamp
from ....ir.tensors import tensor_data
from ....support.diagnostics import CompileError
from ..aten_to_onnx import bridging
from ..aten_to_onnx.bridging import from_onnx, held_in, require_typed, to_onnx
from ..aten_to_onnx.calling import OnnxBuilder
from .check_tokens import lower_checks

_BOOL = require_typed(types.BOOL)
_INT = require_typed(types.INT)


@dataclass(frozen=True)
class ConvertPrimToOnnx(ModulePass):
    """Turn control flow, constants and the results of functions into onnx ops.

    A number becomes a 0-d tensor, a list of numbers a 1-D tensor, and a list of tensors a sequence.
    A check becomes a Gather that is out of range unless the condition holds. One last result depends on all
    of these, until `onnx-legalize` makes the model's own outputs do so.
    """

    name = "convert-prim-to-onnx"
    needs = ("inline", "specialize", "functionalize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        b = OnnxBuilder()
        for function in program.functions(op):
            lower_checks(function)
            if any(types.tensor_info(arg.type) is None for arg in function.body.block.args):
                _retype_arguments(b, function.body.block, function)
        rewrite(op, b, _PATTERNS)
        ops = ops_below(op)
        if bridging.Bridge in map(type, ops):
            rewrite(op, b, {bridging.Bridge.name: bridging.cancel})
        bridging.erase_leftovers(op)
        left = [
            each
            for each in ops
            if each.parent and each.name.startswith("prim.") and not isinstance(each, _KEPT)
        ]
        if left:
            raise CompileError(
                *(blocker_at(each, "has no form in ONNX; run specialize first") for each in left)
            )


# These go with the aten ops that use them.
_KEPT = (AtenOp, prim.ConstantOp, prim.ListOp, prim.UnpackOp, prim.CustomOp)


def _constant(b: OnnxBuilder, op: prim.ConstantOp) -> Sequence[SSAValue] | None:
    data = tensor_data(value := op.attributes["value"])
    if data is None or data.dtype.is_complex:
        return None
    return b.add(onnx.ConstantOp.of(value, op.get("name"))).results


def _uninitialized(b: OnnxBuilder, op: prim.UninitializedOp) -> Sequence[SSAValue]:
    typed = require_typed(op.result.type)
    if typed.role is Role.LIST:
        parts = [bridging.list_value(b, [], typed)]
    else:
        shape = [dim if isinstance(dim, int) else 0 for dim in typed.facts.shape or ()]
        parts = [b.full(shape, 0, facts.dtype) for facts in held_in(typed)]
    return [from_onnx(b, [part.ssa for part in parts], op.result.type)]


def _flat(b: OnnxBuilder, values: Sequence[SSAValue], expected: Sequence[Typed]) -> list[SSAValue]:
    return [part for value, typed in zip(values, expected, strict=True) for part in to_onnx(b, value, typed)]


def _end_with_yield(b: OnnxBuilder, block: Block, expected: Sequence[Typed]) -> None:
    old, inner = terminator(block), OnnxBuilder(b.opset)
    inner.add(onnx.YieldOp.make(_flat(inner, old.operands, expected)))
    inner.insert_before(old)
    erase(old)


def _replace(
    b: OnnxBuilder, op: prim.IfOp | prim.LoopOp, kind: type[onnx.OnnxOp], operands: list[SSAValue]
) -> list[SSAValue]:
    """Emit `kind` with the regions of `op`, and give its results the old types."""
    held = [held_in(require_typed(result.type)) for result in op.results]
    blocks = [region.detach_block(0) for region in op.regions]
    parts = iter(b.add(kind.make(operands, [x.type for facts in held for x in facts], blocks)).results)
    return [from_onnx(b, list(islice(parts, len(facts))), old.type) for facts, old in zip(held, op.results)]


def _if(b: OnnxBuilder, op: prim.IfOp) -> Sequence[SSAValue]:
    expected = [require_typed(result.type) for result in op.results]
    if not expected:
        return []
    for block in op.blocks:
        _end_with_yield(b, block, expected)
    return _replace(b, op, onnx.IfOp, to_onnx(b, op.operands[0], _BOOL))


def _loop(b: OnnxBuilder, op: prim.LoopOp) -> Sequence[SSAValue]:
    expected = [require_typed(result.type) for result in op.results]
    if not expected:
        return []
    (body,) = op.blocks
    _retype_arguments(OnnxBuilder(b.opset), body, op)
    body.insert_arg(_BOOL.facts.type, 1)
    _end_with_yield(b, body, [_BOOL, *expected])
    return _replace(b, op, onnx.LoopOp, _flat(b, op.operands, [_INT, _BOOL, *expected]))


def _retype_arguments(b: OnnxBuilder, block: Block, owner: Operation) -> None:
    for old in block.args:
        parts = [block.insert_arg(x.type, len(block.args)) for x in held_in(require_typed(old.type))]
        old.replace_all_uses_with(from_onnx(b, parts, old.type))
        block.erase_arg(old)
    assert block.first_op is not None
    bridges = b.take()
    for bridge in bridges:
        stamp(bridge, owner)
    block.insert_ops_before(bridges, block.first_op)


def _return(b: OnnxBuilder, op: ReturnOp) -> None:
    op.operands = [part for value in op.operands for part in _returned(b, value)]


def _returned(b: OnnxBuilder, value: SSAValue) -> list[SSAValue]:
    if isinstance(value.type, (onnx.SequenceType, onnx.OptionalType)):
        return [value]
    typed = require_typed(value.type)
    if typed.facts.dtype.is_complex:
        raise CompileError("ONNX Runtime cannot return complex numbers; return torch.view_as_real of them")
    return to_onnx(b, value, typed)


_PATTERNS: dict[str, Pattern[OnnxBuilder]] = {
    prim.ConstantOp.name: _constant,
    prim.UninitializedOp.name: _uninitialized,
    prim.IfOp.name: _if,
    prim.LoopOp.name: _loop,
    ReturnOp.name: _return,
}
