"""The nested tensors that TransformerEncoder makes of a padded batch, kept here as the batch and its mask."""

from typing import Any

from xdsl.ir import Operation

from ....dialects.aten import AtenOp
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .machine import Machine, handles
from .values import NESTED, Object, Raised, Slot

_KEY_PADDING = 1  # The fused layer's mask_type.


def _nested(m: Machine, padded: Any, padding: Any) -> Object:
    born = m.now()
    return Object(NESTED, born, {"padded": Slot(padded, born), "padding": Slot(padding, born)})


def _parts(nested: Object) -> tuple[Any, Any]:
    return nested.slots["padded"].value, nested.slots["padding"].value


def _past_first_gap(m: Machine, present: Any) -> Any:
    gaps = m.emit("aten.cumsum", m.emit("aten.logical_not", present), 1, DType.I64.torch)
    return m.emit("aten.gt.Scalar", gaps, 0)


@handles("prim.is_nested")
def is_nested(m: Machine, op: Operation, tensor: Any) -> bool:
    return isinstance(tensor, Object)


@handles("aten._nested_tensor_from_mask_left_aligned")
def is_left_aligned(m: Machine, op: Operation, padded: Any, present: Any) -> Any:
    stray = m.emit("aten.any", m.emit("aten.logical_and", present, _past_first_gap(m, present)))
    return m.emit("aten.__not__", m.emit("aten.Bool.Tensor", stray))


@handles("aten._nested_tensor_from_mask")
def from_mask(m: Machine, op: Operation, padded: Any, present: Any, *_: Any) -> Object:
    return _nested(m, padded, _past_first_gap(m, present))


@handles("aten._transformer_encoder_layer_fwd")
def encoder_layer(m: Machine, op: AtenOp, source: Any, *rest: Any) -> Any:
    if not isinstance(source, Object):
        return NotImplemented
    before_mask = op.schema.positions["mask"] - 1
    if any(mask is not None for mask in rest[before_mask : before_mask + 1]):
        raise Raised(op, "a nested tensor takes no mask")
    padded, padding = _parts(source)
    cleared = m.emit("aten.masked_fill.Scalar", padded, m.emit("aten.unsqueeze", padding, 2), 0)
    return _nested(m, m.emit(op.name, cleared, *rest[:before_mask], padding, _KEY_PADDING), padding)


@handles("aten.to_padded_tensor")
def to_padded(m: Machine, op: Operation, nested: Any, fill: Any, size: Any = None) -> Any:
    if not isinstance(nested, Object):
        raise Raised(op, "the tensor is not nested")
    if size is None:
        raise CompileError("needs the size to pad to")
    padded, padding = _parts(nested)
    filled = m.emit("aten.masked_fill.Scalar", padded, m.emit("aten.unsqueeze", padding, 2), fill)
    return m.emit("aten.reshape", filled, size)  # Any other size than the batch's own fails loudly.
