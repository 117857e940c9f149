"""Branches that are known to be taken, and sequences whose elements are known."""

from itertools import accumulate

from xdsl.ir import SSAValue

from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import Replacement, number_of, numbers_of, operand, producer
from ....ir.types import dtype_of, shape_of
from .folder import FOLDS, Folder

FOLDS("If")(onnx.take_branch)


@FOLDS("SequenceEmpty SequenceConstruct SequenceInsert SequenceErase")
def track_elements(b: Folder, op: OnnxOp) -> None:
    if op.op_type in ("SequenceEmpty", "SequenceConstruct"):
        b.elements[op.result] = list(op.operands)
        return
    inserts = op.op_type == "SequenceInsert"
    old, given = b.elements.get(op.operands[0]), operand(op, 1 + inserts)
    if old is None:
        return
    last = len(old) - 1 + inserts
    position = last if given is None else number_of(given)
    if position is None or not -len(old) <= position <= last or last < 0:
        return
    new = b.elements[op.result] = old.copy()
    if inserts:
        new.insert(position, op.operands[1])
    else:
        del new[position]


@FOLDS("SequenceLength")
def length(b: Folder, op: OnnxOp) -> Replacement:
    known = b.elements.get(op.operands[0])
    count = (
        len(known) if known is not None else len(ends) if (ends := _ends_of_parts(op.operands[0])) else None
    )
    return None if count is None else [b.constant(count)]


@FOLDS("SequenceAt")
def element(b: Folder, op: OnnxOp) -> Replacement:
    sequence = op.operands[0]
    position: int | None = number_of(op.operands[1])
    known = b.elements.get(sequence) or _ends_of_parts(sequence) or ()
    if position is None or not -len(known) <= position < len(known):
        return None
    if sequence in b.elements:
        return [b.elements[sequence][position]]
    split, ends = producer(sequence, "SplitToSequence"), _ends_of_parts(sequence)
    assert split is not None and ends is not None
    x, axis, position = b.wrap(split.operands[0]), split.get("axis", 0), position % len(ends)
    if operand(split, 1) is None and not split.get("keepdims", 1):
        return [b.Gather(x, position, axis=axis)]
    return [b.slice(x, axis, ends[position - 1] if position else 0, ends[position])]


def _ends_of_parts(sequence: SSAValue) -> list[int] | None:
    """Where each part of a SplitToSequence ends."""
    split = producer(sequence, "SplitToSequence")
    shape = split and shape_of(split.operands[0])
    if split is None or not shape or not -len(shape) <= (axis := int(split.get("axis", 0))) < len(shape):
        return None
    given, size = operand(split, 1), shape[axis]
    if given is not None and shape_of(given) != ():
        return None if (lengths := numbers_of(given)) is None else list(accumulate(lengths))
    step = 1 if given is None else number_of(given)
    if not isinstance(size, int) or step is None or step < 1 or size > step * 1024:
        return None
    return [min(start + step, size) for start in range(0, size, step)]


@FOLDS("ConcatFromSequence")
def concatenate(b: Folder, op: OnnxOp) -> Replacement:
    parts, axis = b.elements.get(op.operands[0]), op.get("axis")
    if not parts or not all(map(dtype_of, parts)):
        return None
    if op.get("new_axis"):
        if b.opset < 13:
            return None
        parts = [b.Unsqueeze(b.wrap(part), [axis]).ssa for part in parts]
    return b.add(onnx.op_class("Concat").make(parts, op.result_types, axis=axis)).results
