"""The memory behind a view, and the tensors whose strides are known even along axes of size 1."""

from collections.abc import Iterator

from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import CONTIGUOUS_FORMAT, Rule
from ...dialects.prim.operands import constant_argument
from ...ir import program, sizes, types
from ...ir.tensors import tensor_data
from ...ir.types import shape_of
from ...support.closure import reachable
from . import Layouts, holds_tensors, step_to
from .index_arithmetic import Integers
from .strides import PLAIN, Strided


def viewed_tensors(layouts: Layouts, tensor: SSAValue) -> Iterator[SSAValue]:
    """The tensor, the one that it is certain to view, and so on."""
    yield tensor
    while layouts.is_view(tensor) and (step := step_to(tensor)):
        yield (tensor := step.sources[0])


def storage_of(layouts: Layouts, tensor: SSAValue) -> tuple[SSAValue, list[int]] | None:
    """The widest tensor that fills this memory from its start, with its axes from the outermost."""
    for base in reversed(list(viewed_tensors(layouts, tensor))):
        layout, shape = layouts.of(base), layouts.integers.shape(base)
        if shape is None or layout.offset != 0:
            continue
        if layout.contiguous:
            return base, list(range(len(shape)))
        strided = layout.strides_for(shape)
        if (order := strided.order) is not None and strided.permuted(order).is_contiguous:
            return base, [*(axis for axis in range(len(shape)) if axis not in order), *order]
    return None


def is_argument(tensor: SSAValue) -> bool:
    """Whether the caller gives it. State may come with the strides that the last call has left."""
    if not isinstance(tensor, BlockArgument) or not isinstance(function := tensor.block.parent_op(), FuncOp):
        return False
    return program.input_names(function)[tensor.index] not in program.names(function, "states")


def is_cut_from_argument(layouts: Layouts, tensor: SSAValue) -> bool:
    """Whether only slices and permutations lead to it. A fixed stride then holds without elements too."""
    *views, base = viewed_tensors(layouts, tensor)
    rules = {step and step.rule for step in map(step_to, views)}
    return is_argument(base) and 0 not in (shape_of(base) or ()) and rules <= {Rule.PART, Rule.PERMUTE}


def has_usual_strides(layouts: Layouts, tensor: SSAValue) -> bool:
    """Whether each stride is the product of the later sizes, if there are elements.

    That says more than being contiguous, which holds whatever the strides along axes of size 1.
    """
    origins = reachable([tensor], lambda each: _takes_strides_from(layouts, each) or ())
    return all(_takes_strides_from(layouts, each) is not None for each in origins)


def _takes_strides_from(layouts: Layouts, tensor: SSAValue) -> list[SSAValue] | None:
    """The tensors which must have the usual strides for this one to have them. None if that will not do."""
    if is_argument(tensor):
        return []
    if data := tensor_data(prim.constant_of(tensor)):
        return [] if data.placement[0] == Strided.dense(data.shape).strides else None
    if (step := step_to(tensor)) is None or step.op.schema.written:
        return None
    operands = list(filter(holds_tensors, step.op.operands))
    if layouts.is_view(tensor):
        return operands[:1] if step.rule in (Rule.SAME, Rule.RESHAPE) else None
    if layouts.is_view(tensor) is None or layouts.of(tensor) != PLAIN:
        return None
    if (
        step.name == "matmul"
    ):  # With more axes on the right, it may transpose the product the other way round.
        left, right = map(shape_of, operands)
        return [] if left is not None and right is not None and len(left) >= len(right) else None
    if step.rule is Rule.CONTIGUOUS:
        return []
    if step.name == "clone" and constant_argument(step.op, "memory_format") == CONTIGUOUS_FORMAT:
        return []
    return operands if step.rule in (Rule.ELEMENTWISE, Rule.LIKE_FIRST) else None


def overruns(op: Operation, integers: Integers) -> bool:
    """Whether this is an `as_strided` that is certain to pass the end of its operand."""
    if not isinstance(op, AtenOp) or not op.name.startswith("aten.as_strided"):
        return False
    shape, strides = (integers.several(op.operands[op.schema.positions[name]]) for name in ("size", "stride"))
    whole, start = integers.shape(op.operands[0]), op.operand("storage_offset")
    if whole is None or shape is None or strides is None or 0 in shape:
        return False
    offset = integers.of(start) if start and start.type == types.INT else 0
    return sizes.at_most(sizes.product(whole), Strided(shape, strides, offset).last)
