"""Taking a view again, and carrying a write back to the tensor that the view was taken from."""

from collections.abc import Iterable

from xdsl.ir import Attribute, SSAValue

from ....analysis.memory_layout.views import Step
from ....dialects import prim
from ....dialects.aten.layouts import CONTIGUOUS_FORMAT, Rule
from ....ir import types
from ....ir.types import shape_of
from ....support.dtypes import DType
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder

_SCATTERS = {
    "aten.select.int": "aten.select_scatter",
    "aten.slice.Tensor": "aten.slice_scatter",
    "aten.diagonal": "aten.diagonal_scatter",
}


def contiguous_copy(b: AtenBuilder, tensor: SSAValue) -> SSAValue:
    """New values do not lie where the written ones did. This tells `as_strided` that it makes no odds."""
    return b.call("aten.clone", tensor, CONTIGUOUS_FORMAT, type=tensor.type)


def replay(b: AtenBuilder, step: Step, base: SSAValue, dtype: DType | None = None) -> SSAValue:
    """The same view of another tensor, whose dtype may differ."""
    if step.rule is Rule.SAME or step.op.name == "aten.view.dtype":  # It is followed only to its own dtype.
        return base

    def retyped(type: Attribute) -> Attribute:
        if isinstance(type, types.ListType):
            return types.ListType(retyped(type.element))
        info = types.tensor_info(type)
        return types.tensor_type(dtype, info.shape) if dtype and info else type

    base = contiguous_copy(b, base) if step.name == "as_strided" else base
    view = b.call(step.op.name, base, *step.op.operands[1:], type=retyped(step.op.result.type))
    if step.unpack is None:
        return view
    parts = b.add(prim.UnpackOp.make([view], [retyped(each) for each in step.unpack.result_types]))
    return parts.results[step.index]


def positions(b: AtenBuilder, base: SSAValue, steps: Iterable[Step]) -> SSAValue:
    """For each element of a view, its row-major position in `base`."""
    counted = b.call("aten.arange", b.call("aten.numel", base, type=types.INT), DType.I64)
    found = b.call("aten.reshape_as", counted, base, type=types.tensor_type(DType.I64, shape_of(base)))
    for step in steps:
        found = replay(b, step, found, DType.I64)
    return found


def write_back(b: AtenBuilder, step: Step, base: SSAValue, view: SSAValue) -> SSAValue:
    """`base`, with `view` in place of the elements that `step` shows."""
    if step.rule is Rule.SAME:
        return view
    if step.rule is Rule.RESHAPE:
        return b.call("aten.reshape_as", view, base, type=base.type)
    if step.rule is Rule.PERMUTE and (order := step.order):
        return b.call("aten.permute", view, [order.index(axis) for axis in range(len(order))], type=base.type)
    if step.rule is Rule.ELEMENT:
        length = b.call("aten.len.t", base, type=types.INT)
        position = b.call("aten.remainder.int", step.op.operands[1], length, type=types.INT)
        others = b.call("prim.list_erase", base, position, type=base.type)
        return b.call("prim.list_insert", others, position, view, type=base.type)
    if step.op.name in _SCATTERS:
        return b.call(_SCATTERS[step.op.name], base, view, *step.op.operands[1:], type=base.type)
    return b.call("aten.put", base, positions(b, base, [step]), view, type=base.type)
