"""Size arithmetic, by the symbolic contents of small integer tensors."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation

from ....analysis.onnx_shapes import derived_results
from ....dialects.onnx import CustomOp, OnnxOp
from ....dialects.onnx.builder import Facts, Value
from ....dialects.onnx.builder.contents import TRACKED
from ....dialects.onnx.matching import Replacement
from ....ir.types import dtype_of, shape_of, static_shape_of
from ....ir.xdsl_internals import retype
from ....support.dtypes import DType, Kind
from .folder import FOLDS, Folder


def sharpen_types(b: Folder, op: Operation) -> None:
    """Infer the sizes that another producer has left open, from what has been folded so far."""
    if not isinstance(op, OnnxOp) or isinstance(op, CustomOp) or op.regions:
        return
    if not op.operands or all(static_shape_of(y) is not None for y in op.results):
        return
    found = derived_results(op, b.opset, [*map(b.facts_of, op.operands)])
    for result, facts in zip(op.results, found):
        if dtype_of(result) is facts.dtype and not facts.sequence:
            retype(result, Facts(facts.dtype, shape_of(result)).refined(facts.shape).type)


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
    if earlier is not None and earlier.owner.parent in _blocks_around(op):
        return [earlier]
    is_vector = facts.dtype is DType.I64 and facts.shape == (len(facts.contents),)
    direct = _sizes_of_an_input(b, op, facts.contents) if is_vector else None
    b.by_contents[facts] = direct.ssa if direct is not None else op.result
    return None if direct is None else [direct]


def _blocks_around(op: Operation) -> list[Block]:
    """Those whose values `op` can use, innermost first. An unknown operator may hide the outer ones."""
    blocks: list[Block] = []
    holder: Operation | None = op
    while holder and holder.parent and holder.name not in ("func.func", "onnx.Custom"):
        blocks.append(holder.parent)
        holder = holder.parent_op()
    return blocks


def _sizes_of_an_input(b: Folder, op: OnnxOp, wanted: Sequence[Any]) -> Value | None:
    """One Shape of a graph input does for a chain of ops, and does not wait for any of them."""
    if op.op_type == "Shape" and isinstance(op.operands[0].owner, Block):
        return None
    for argument in _blocks_around(op)[-1].args:
        shape = shape_of(argument) or ()
        if shape == wanted:
            return b.Shape(b.wrap(argument))
        for start in range(len(shape)) if b.oldest >= 15 else ():
            if shape[start : start + len(wanted)] == wanted:
                return b.Shape(b.wrap(argument), start=start or None, end=start + len(wanted))
    return None
