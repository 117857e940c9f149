"""Taking a view again, and carrying a write back to the tensor that the view was taken from."""

from collections.abc import Iterable

from xdsl.ir import Attribute, SSAValue

from ....analysis.memory_layout.views import Step
from ....dialects import prim
from ....dialects.aten.layouts import CONTIGUOUS_FORMAT, Rule
from ....dialects.prim.operands import UNKNOWN, constant_argument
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


def _as_piece(step: Step) -> tuple[str, tuple[int, ...]] | None:
    """The view that gives only this member of a list, and its arguments, if the sizes are known."""
    name, whole = step.name.removeprefix("unsafe_"), shape_of(step.op.operands[0])
    if step.unpack is None or not whole or name not in ("unbind", "chunk", "split", "split_with_sizes"):
        return None
    axis, index = constant_argument(step.op, "dim"), step.index
    if shape_of(step.result) is None or not isinstance(axis, int) or not isinstance(size := whole[axis], int):
        return None
    if name == "unbind":
        return "aten.select.int", (axis, index)
    given = constant_argument(step.op, step.op.schema.arguments[1].name)
    if given is UNKNOWN or not given:
        return None
    if isinstance(given, int):
        length = -(-size // given) if name == "chunk" else given
        return "aten.slice.Tensor", (axis, index * length, (index + 1) * length, 1)
    return "aten.slice.Tensor", (axis, sum(given[:index]), sum(given[: index + 1]), 1)


def replay(b: AtenBuilder, step: Step, base: SSAValue, dtype: DType | None = None) -> SSAValue:
    """The same view of another tensor, whose dtype may differ."""
    if step.rule is Rule.SAME or step.op.name == "aten.view.dtype":  # It is followed only to its own dtype.
        return base

    def retyped(type: Attribute) -> Attribute:
        if isinstance(type, types.ListType):
            return types.ListType(retyped(type.element))
        info = types.tensor_info(type)
        return types.tensor_type(dtype, info.shape) if dtype and info else type

    if piece := _as_piece(step):
        return b.call(piece[0], base, *piece[1], type=retyped(step.result.type))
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
    if piece := _as_piece(step):
        return b.call(_SCATTERS[piece[0]], base, view, *piece[1], type=base.type)
    return b.call("aten.put", base, positions(b, base, [step]), view, type=base.type)
