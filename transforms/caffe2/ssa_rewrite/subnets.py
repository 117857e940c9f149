"""Brings the subnets of a net in blob form into one flat workspace, or refuses them."""

from xdsl.ir import Block

from ....dialects import caffe2
from ....dialects.caffe2 import IfOp, NetOp, WhileOp
from ....ir import program
from ....ir.literals import to_attribute
from ....ir.rewriting import erase
from ....support.limits import MAX_LOOP_NESTING
from .live_blobs import ops_of


def flatten_workspaces(net: Block, reserved: set[str]) -> None:
    """Inline each Do, with names for its private blobs that neither the net nor `reserved` has."""
    ops = [op for op in net.walk() if isinstance(op, NetOp)]
    _flatten(net, reserved | {name for op in ops for name in (*op.inputs, *op.outputs)}, 0)


def _flatten(block: Block, taken: set[str], loops: int) -> None:
    for op in ops_of(block):
        _check(op, loops)
        for inner in op.blocks:
            _flatten(inner, taken, loops + isinstance(op, WhileOp))
        if op.op_type == "Do":
            _inline(op, taken)


def _check(op: NetOp, loops: int) -> None:
    found = set(op.subnets)
    if isinstance(op, (IfOp, WhileOp)):
        if not op.inputs or op.NETS[0] not in found or not found.issubset(op.NETS):
            raise op.refusal(f"needs a condition as its first input, {op.NETS[0]}, and perhaps {op.NETS[1]}")
        if isinstance(op, WhileOp) and loops >= MAX_LOOP_NESTING:
            raise op.refusal(f"loops are nested over {MAX_LOOP_NESTING} deep, the limit")
    elif op.op_type == "Do":
        if found != {"net"}:
            raise op.refusal("needs the subnet 'net', and no other")
    elif found:
        raise op.refusal(f"has the subnet '{min(found)}', and which blobs that reads and writes is not known")
    if found and caffe2.ODD_ARGUMENTS in op.attributes:
        raise op.refusal("has an argument that is given twice, or that holds tensors or several nets")


def _inline(op: NetOp, taken: set[str]) -> None:
    """The subnet of a Do has a workspace of its own, in which some names stand for outer blobs."""
    # The last input and the last output are that workspace, and the positions do not count them.
    outer, positions = (*op.inputs[:-1], *op.outputs[:-1]), op.get("outer_blobs_idx", ())
    inner = program.names(op, "inner_blobs")
    fits = positions.__class__ is tuple and len(positions) == len(inner)
    if not fits or not all(isinstance(each, int) and 0 <= each < len(outer) for each in positions):
        raise op.refusal("'outer_blobs_idx' must give an input or output for each of 'inner_blobs'")
    names: dict[str, str] = {name: outer[position] for name, position in zip(inner, positions)}

    def renamed(name: str) -> str:
        if name not in names:
            names[name] = name
            while names[name] in taken:
                names[name] += "_"
            taken.add(names[name])
        return names[name]

    assert op.parent is not None
    for moved in ops_of(op.blocks[0]):
        for each in moved.walk():
            for key in (caffe2.INPUTS, caffe2.OUTPUTS) if isinstance(each, NetOp) else ():
                each.attributes[key] = to_attribute([renamed(name) for name in program.names(each, key)])
        moved.detach()
        op.parent.insert_op_before(moved, op)
    erase(op)
