"""An `out=` tensor that had other names, or is state, takes the result's shape if nothing else can tell."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ....analysis.aliases import Aliases
from ....analysis.places import View
from ....analysis.sharing import RESIZES, is_out_form, pure_form, read_arguments, resized_results
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.layouts import Rule
from ....ir import program, sizes, types
from ....ir.op import yielded
from ....ir.sizes import Shape
from ....ir.tensors import tensor_data
from ....ir.types import shape_of
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from ...conversion.aten_to_onnx.aten_types import TypeInference


def mark_resizes(function: FuncOp) -> None:
    """Outside branches and loops, let the later readers of such a tensor read the op's result."""
    body = function.body.block
    for op in body.ops:
        if not isinstance(op, AtenOp) or not is_out_form(op.schema):
            continue
        for result, position, new in zip(op.results, op.schema.written, _result_shapes(op)):
            target = op.operands[position]
            if result.index in resized_results(op) or new is None or not _allows(target, new):
                continue
            if sizes.same_shape(shape_of(target) or (), new) or op.operands.count(target) > 1:
                continue
            if _is_only_name(Aliases(body, TypeInference()), target, op, new):
                for use in [use for use in target.uses if _follows(use.operation, op)]:
                    use.operation.operands[use.index] = result
                program.put(op, RESIZES, [*resized_results(op), result.index])


def _result_shapes(op: AtenOp) -> list[Shape | None]:
    if (pure := pure_form(op.schema)) is None:
        return []
    b, read = AtenBuilder(), [op.operands[i] for i in read_arguments(op.schema) if i < len(op.operands)]
    shapes = [shape_of(each) for each in b.several(pure.op_name, *read)]
    b.discard()
    return shapes


def _allows(tensor: SSAValue, new: Shape) -> bool:
    """Whether what was concluded from its type still holds at the new shape."""
    old = shape_of(tensor)
    return old is not None and len(old) == len(new) and all(a in (None, b) for a, b in zip(old, new))


def _follows(user: Operation, op: Operation) -> bool:
    outermost = op.parent and op.parent.find_ancestor_op_in_block(user)
    return outermost is not None and op.is_before_in_block(outermost)


def _is_only_name(aliases: Aliases, target: SSAValue, op: AtenOp, new: Shape) -> bool:
    memory = aliases.memory_of(target)
    for other, place in aliases.places.items():
        if other is target or memory.isdisjoint(aliases.memory_of(other)):
            continue
        if _is_later(other, op):
            continue  # What it was made from is a name that is read later too.
        if any(use.operation is op or _follows(use.operation, op) for use in other.uses):
            return False
        # A size that its type fixes may have been read without a trace.
        has_own_shape = isinstance(place, View) and place.step.rule not in (Rule.SAME, Rule.ELEMENT)
        is_visible = (other.block if isinstance(other, BlockArgument) else other.owner.parent) is op.parent
        if is_visible and types.is_tensor(other.type) and not has_own_shape and not _allows(other, new):
            return False
    return True


def _is_later(value: SSAValue, op: Operation) -> bool:
    maker = value.block.parent_op() if isinstance(value, BlockArgument) else value.owner
    return isinstance(maker, Operation) and _follows(maker, op)


def fails_at_first(target: SSAValue, new: Shape | None) -> bool:
    """Whether a check that `target` has the shape `new` is certain to fail in the first call."""
    return new is not None and any(_differ(old, new) for old in _first_shapes(target))


def _differ(old: Shape, new: Shape) -> bool:
    is_placeholder = 0 in old and 0 not in new  # Only an empty result would fit.
    return is_placeholder or len(old) != len(new) or any(map(sizes.differ, old, new))


def _first_shapes(tensor: SSAValue) -> list[Shape]:
    """That of its type, and for state what was saved, or what a branch makes in place of a blank."""
    found, op = [shape_of(tensor)], tensor.owner
    if isinstance(op, prim.IfOp):
        sides = [yielded(block)[op.results.index(tensor)] for block in op.blocks]
        if any((saved := _saved_shape(side)) is not None and 0 in saved for side in sides):
            found += [shape_of(side) for side in sides if _saved_shape(side) is None]
    return [shape for shape in (*found, _saved_shape(tensor)) if shape is not None]


def _saved_shape(tensor: SSAValue) -> Shape | None:
    function = tensor.block.parent_op() if isinstance(tensor, BlockArgument) else None
    if not isinstance(function, FuncOp):
        return None
    names = dict[SSAValue, str](zip(function.body.block.args, program.input_names(function)))
    data = tensor_data(program.pairs(function, "defaults").get(names.get(tensor, "")))
    return data and data.shape
