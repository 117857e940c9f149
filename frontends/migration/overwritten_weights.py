"""Format 1 may list a weight as overwritten without returning its next value. The blob names lead to it."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, OpResult, SSAValue, SSAValues

from ...dialects import caffe2
from ...dialects.caffe2 import BLOB, NetOp, WhileOp
from ...ir import program
from ...ir.op import terminator
from ...ir.rewriting import add_operand


def return_overwritten(module: ModuleOp) -> None:
    for net in caffe2.nets(module, caffe2.SSA):
        body = net.body.block
        arguments = dict(zip(program.input_names(net), body.args))
        for name in program.names(net, caffe2.OVERWRITTEN):
            if name in arguments and name not in (outputs := program.output_names(net)):
                _yield_last_value(body, name, arguments[name])
                program.put(net, "outputs", [*outputs, name])
                program.update_signature(net)


def _yield_last_value(block: Block, name: str, value: SSAValue) -> None:
    for op in caffe2.operators(block, caffe2.SSA):
        if name in op.outputs:
            value = dict(zip(op.outputs, op.results))[name]
        elif any(isinstance(inner, NetOp) and name in inner.outputs for inner in op.walk()):
            value = _pass_through(op, name, value)
    add_operand(terminator(block), value)


def _pass_through(op: NetOp, name: str, value: SSAValue) -> SSAValue:
    """Make the blob one more result of a branch or loop. A loop takes what it carries first."""
    place = len(op.results) if isinstance(op, WhileOp) else len(op.operands)
    op.operands = [*op.operands[:place], value, *op.operands[place:]]
    for block in op.blocks:
        argument = block.insert_arg(BLOB, place if isinstance(op, WhileOp) else len(block.args))
        _yield_last_value(block, name, argument)
    if len(op.outputs) == len(op.results):
        program.put(op, caffe2.OUTPUTS, [*op.outputs, name])
    op.results = SSAValues([*op.results, OpResult(BLOB, op, len(op.results))])
    return op.results[-1]
