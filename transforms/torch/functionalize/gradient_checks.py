"""Gradients that are refused, since the values of the program do not say what PyTorch would record."""

from collections.abc import Collection

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....analysis.history import TWO_NAMES, Histories, Link, may_be
from ....analysis.places import is_inside
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import gradients, program
from ....ir.rewriting import ops_below
from ....ir.scopes import blocker_at
from ....support.closure import reachable
from ....support.diagnostics import CompileError

_EARLIER_TRIPS = (
    "takes a gradient in a loop, through values that the loop carries, for a tensor from before the loop; "
    "take it after the loop, or detach() what is carried"
)


def _linked(function: FuncOp, sources: Collection[SSAValue], barrier: SSAValue | None = None) -> Histories:
    return Histories(function.body.block.ops, lambda x: Link.SURELY if x in sources else Link.NONE, barrier)


def _calls(function: FuncOp) -> list[Operation]:
    return [op for op in ops_below(function) if op.name == gradients.CALL]


def require_no_doubts(module: ModuleOp, function: FuncOp) -> None:
    """This needs the writes still to be there."""
    ops = ops_below(function)
    if not any(isinstance(op, AtenOp) and (op.get(gradients.DOUBT) or op.name == "prim.data") for op in ops):
        return
    for call in _calls(function):
        found = _linked(function, {*prim.items_of(call.operands[1])})
        if Link.DOUBTED in found.calls[call]:
            raise CompileError(*found.doubts)
    inputs, outputs = program.ports(function)
    for each in gradients.requested(module):
        weights = [
            op.result for op in ops if isinstance(op, prim.ConstantOp) and op.get("name") == each.input
        ]
        found = _linked(function, [inputs[each.input]] if each.input in inputs else weights)
        if Link.DOUBTED in found.of(
            *([outputs[each.output]] if each.output in outputs else outputs.values())
        ):
            raise CompileError(*found.doubts)


def require_plain_inputs(function: FuncOp) -> None:
    """All that PyTorch counts for an input must be paths from that very value, within one trip of a loop."""
    for call in _calls(function):
        for tensor in prim.items_of(call.operands[1]):
            twins = reachable(may_be(tensor), may_be) - {tensor}
            if twins and _linked(function, twins, barrier=tensor).calls[call]:
                raise CompileError(blocker_at(call, TWO_NAMES))
            if carried := _carried_past(tensor, call):
                found = _linked(function, [tensor])
                if _linked(function, {x for x in carried if found.of(x)}).calls[call]:
                    raise CompileError(blocker_at(call, _EARLIER_TRIPS))


def _carried_past(tensor: SSAValue, call: Operation) -> list[SSAValue]:
    """The arguments of the loops that hold the call, but not the tensor."""
    found, op = list[SSAValue](), call.parent_op()
    while op is not None and not is_inside(tensor, op):
        found += op.blocks[0].args if isinstance(op, prim.LoopOp) else ()
        op = op.parent_op()
    return found
