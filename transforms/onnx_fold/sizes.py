"""Size arithmetic, by the symbolic contents of small integer tensors."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ...dialects.dtypes import DType, Kind
from ...dialects.onnx import OnnxOp
from ..builder import Value
from ..builder.contents import TRACKED
from ..matching import Replacement, dtype_of, shape_of
from .folder import FOLDS, Folder


@FOLDS(" ".join(sorted(TRACKED)))
def fold_contents(b: Folder, op: OnnxOp) -> Replacement:
    """Values with the same contents are one value."""
    dtype = dtype_of(op.result)
    facts = b.facts_of(op.result) if dtype and dtype.kind < Kind.FLOAT else None
    if facts is None or facts.contents is None or None in facts.contents:
        return None
    if (array := facts.array) is not None:
        return [b.constant(array)]
    earlier = b.by_contents.get(facts)
    if earlier is not None and _is_visible(earlier, op):
        return [earlier]
    is_vector = facts.dtype is DType.I64 and facts.shape == (len(facts.contents),)
    direct = _sizes_of_an_input(b, op, facts.contents) if is_vector else None
    b.by_contents[facts] = direct.ssa if direct is not None else op.result
    return None if direct is None else [direct]


def _is_visible(earlier: SSAValue, op: Operation) -> bool:
    holder: Operation | None = op
    while holder is not None and holder.parent is not earlier.owner.parent:
        holder = holder.parent_op()
    return holder is not None


def _sizes_of_an_input(b: Folder, op: OnnxOp, wanted: Sequence[Any]) -> Value | None:
    """One Shape of a graph input does for a chain of ops, and does not wait for any of them."""
    if op.op_type == "Shape" and isinstance(op.operands[0].owner, Block):
        return None
    function: Operation = op
    while function.name != "func.func" and (parent := function.parent_op()):
        function = parent
    for argument in function.regions[0].block.args:
        shape = shape_of(argument) or ()
        if shape == wanted:
            return b.Shape(b.wrap(argument))
        for start in range(len(shape)) if b.oldest >= 15 else ():
            if shape[start : start + len(wanted)] == wanted:
                return b.Shape(b.wrap(argument), start=start or None, end=start + len(wanted))
    return None
