"""Questions about strides, which must be answered while tensors still lie where PyTorch has them."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....analysis.memory_layout import Layouts
from ....dialects.aten import AtenOp
from ....dialects.aten.layouts import CONTIGUOUS_FORMAT
from ....dialects.prim.operands import constant_argument
from ....ir import sizes, types
from ....ir.rewriting import ops_below, replace
from ....ir.types import shape_of
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder


def answer_layout_questions(function: FuncOp) -> None:
    """Those that the layouts do not settle stay, and have no lowering."""
    names = ("aten.is_contiguous", "aten.is_contiguous.memory_format", "aten.stride.int")
    questions = [op for op in ops_below(function) if isinstance(op, AtenOp) and op.name in names]
    if not questions:
        return
    b = AtenBuilder()
    layouts = Layouts(function.body.block, b.inference)
    for op in questions:
        if answer := (_stride if op.name == "aten.stride.int" else _is_contiguous)(b, op, layouts):
            b.insert_before(op)
            replace(op, [answer])


def _is_contiguous(b: AtenBuilder, op: AtenOp, layouts: Layouts) -> SSAValue | None:
    contiguous = layouts.of(op.operands[0]).contiguous
    if contiguous is None or constant_argument(op, "memory_format") not in (None, CONTIGUOUS_FORMAT):
        return None
    if contiguous:
        return b.constant(True)
    return b.call("aten.eq.int", b.call("aten.numel", op.operands[0], type=types.INT), 0, type=types.BOOL)


def _stride(b: AtenBuilder, op: AtenOp, layouts: Layouts) -> SSAValue | None:
    shape, axis = shape_of(op.operands[0]), constant_argument(op, "dim")
    if shape is None or not isinstance(axis, int) or not -len(shape) <= axis < len(shape) or 0 in shape:
        return None
    stride = layouts.of(op.operands[0]).strides_for(shape).strides[axis]
    return b.constant(stride) if isinstance(stride, int) and sizes.at_most(2, shape[axis]) else None
