"""The kinds of view, and how each carries a write back to the tensor that it was taken from."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from xdsl.ir import Attribute, SSAValue

from ...dialects import prim, types
from ...dialects.aten import AtenOp
from ...dialects.dtypes import DType
from ...dialects.sizes import Shape
from ..aten_arguments import UNKNOWN, constant_argument
from ..aten_builder import AtenBuilder


class Kind(Enum):
    SAME = auto()
    RESHAPE = auto()
    PERMUTE = auto()
    PART = auto()
    ELEMENT = auto()


def _named(kind: Kind, names: str) -> dict[str, Kind]:
    return {name if "." in name else f"aten.{name}": kind for name in names.split()}


KINDS = {
    "aten.__getitem__": Kind.ELEMENT,
    **_named(Kind.SAME, "alias detach lift lift_fresh prim.data cpu cuda positive resolve_conj resolve_neg"),
    **_named(
        Kind.SAME,
        "contiguous to type_as as_tensor dropout feature_dropout alpha_dropout feature_alpha_dropout",
    ),
    **_named(
        Kind.RESHAPE, "view view_as _unsafe_view squeeze unsqueeze unflatten atleast_1d atleast_2d atleast_3d"
    ),
    **_named(Kind.RESHAPE, "reshape reshape_as flatten ravel"),
    **_named(
        Kind.PERMUTE, "permute transpose swapaxes swapdims t numpy_T mT matrix_H mH adjoint movedim moveaxis"
    ),
    **_named(Kind.PART, "select slice narrow diagonal linalg_diagonal expand expand_as broadcast_to unfold"),
    **_named(Kind.PART, "split split_with_sizes chunk unbind tensor_split hsplit vsplit dsplit"),
    **_named(Kind.PART, "unsafe_split unsafe_split_with_sizes unsafe_chunk"),
}
_SCATTERS = {
    "aten.select.int": "aten.select_scatter",
    "aten.slice.Tensor": "aten.slice_scatter",
    "aten.diagonal": "aten.diagonal_scatter",
}


def shape_of(value: SSAValue) -> Shape | None:
    info = types.tensor_info(value.type)
    return info and info.shape


@dataclass(frozen=True)
class Step:
    """`op` takes a view of its first operand. If it gives a list, `result` comes from `unpack`."""

    op: AtenOp
    result: SSAValue
    unpack: prim.UnpackOp | None = None

    @property
    def kind(self) -> Kind:
        return KINDS[self.op.schema.base_name]

    @property
    def order(self) -> list[int] | None:
        """For each axis of a permuting view, the axis that it was."""
        shape, name = shape_of(self.result), self.op.schema.base_name.removeprefix("aten.")
        arguments = [constant_argument(self.op, each.name) for each in self.op.schema.arguments[1:]]
        if shape is None or any(each is UNKNOWN for each in arguments):
            return None
        order, rank = list(range(len(shape))), len(shape)
        if rank < 2 or name in ("t", "numpy_T", "matrix_H"):
            return order[::-1]
        if name == "permute":
            return [axis % rank for axis in arguments[0]]
        if name in ("movedim", "moveaxis"):
            sources, places = ([int(x) % rank for x in np.atleast_1d(each)] for each in arguments)
            order = [axis for axis in order if axis not in sources]
            for place, source in sorted(zip(places, sources)):
                order.insert(place, source)
            return order
        first, second = arguments or (-2, -1)
        order[first], order[second] = order[second], order[first]
        return order

    def replay(self, b: AtenBuilder, base: SSAValue, dtype: DType | None = None) -> SSAValue:
        """The same view of another tensor, whose dtype may differ."""
        if self.kind is Kind.SAME:
            return base

        def retyped(type: Attribute) -> Attribute:
            info = types.tensor_info(type)
            return types.tensor_type(dtype, info.shape) if dtype and info else type

        view = b.call(self.op.name, base, *self.op.operands[1:], type=retyped(self.op.result.type))
        if self.unpack is None:
            return view
        parts = b.add(prim.UnpackOp.make([view], [retyped(each) for each in self.unpack.result_types]))
        return next(new for new, old in zip(parts.results, self.unpack.results) if old is self.result)

    def write_back(self, b: AtenBuilder, base: SSAValue, view: SSAValue) -> SSAValue:
        """`base`, with `view` in place of the elements that this view shows."""
        if self.kind is Kind.SAME:
            return view
        if self.kind is Kind.RESHAPE:
            return b.call("aten.reshape_as", view, base, type=base.type)
        if self.kind is Kind.PERMUTE and (order := self.order):
            return b.call(
                "aten.permute", view, [order.index(axis) for axis in range(len(order))], type=base.type
            )
        if self.kind is Kind.ELEMENT:
            length = b.call("aten.len.t", base, type=types.INT)
            position = b.call("aten.remainder.int", self.op.operands[1], length, type=types.INT)
            others = b.call("prim.list_erase", base, position, type=base.type)
            return b.call("prim.list_insert", others, position, view, type=base.type)
        if self.op.name in _SCATTERS:
            return b.call(_SCATTERS[self.op.name], base, view, *self.op.operands[1:], type=base.type)
        # The same view of the elements' positions says where each one belongs.
        counted = b.call("aten.arange", b.call("aten.numel", base, type=types.INT), DType.I64)
        positions = b.call(
            "aten.reshape_as", counted, base, type=types.tensor_type(DType.I64, shape_of(base))
        )
        return b.call("aten.put", base, self.replay(b, positions, DType.I64), view, type=base.type)
