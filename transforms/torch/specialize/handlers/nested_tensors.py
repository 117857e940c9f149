"""The nested tensors that TransformerEncoder makes of a padded batch, kept here as the batch and its mask."""

from xdsl.ir import Operation

from .....dialects.aten import AtenOp
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..core.builder import Builder
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import NESTED, Object, Value

_KEY_PADDING = 1  # The fused layer's mask_type.


def _nested(b: Builder, padded: Value, padding: Value) -> Object:
    return b.heap.object(NESTED, [("padded", padded), ("padding", padding)])


def _parts(nested: Object) -> tuple[Value, Value]:
    return nested.slots["padded"].value, nested.slots["padding"].value


def _past_first_gap(b: Builder, present: Value) -> Value:
    gaps = b.emit("aten.cumsum", b.emit("aten.logical_not", present), 1, DType.I64.torch)
    return b.emit("aten.gt.Scalar", gaps, 0)


@handles("prim.is_nested")
def is_nested(tensor: Value) -> bool:
    return isinstance(tensor, Object)


@handles("aten._nested_tensor_from_mask_left_aligned")
def is_left_aligned(b: Builder, padded: Value, present: Value) -> Value:
    stray = b.emit("aten.any", b.emit("aten.logical_and", present, _past_first_gap(b, present)))
    return b.emit("aten.__not__", b.emit("aten.Bool.Tensor", stray))


@handles("aten._nested_tensor_from_mask")
def from_mask(b: Builder, padded: Value, present: Value, *_: Value) -> Object:
    return _nested(b, padded, _past_first_gap(b, present))


@handles("aten._transformer_encoder_layer_fwd")
def encoder_layer(b: Builder, op: AtenOp, source: Value, *rest: Value) -> Value:
    if not isinstance(source, Object):
        return NotImplemented
    before_mask = op.schema.positions["mask"] - 1
    if any(mask is not None for mask in rest[before_mask : before_mask + 1]):
        raise Raised(op, "a nested tensor takes no mask")
    padded, padding = _parts(source)
    cleared = b.emit("aten.masked_fill.Scalar", padded, b.emit("aten.unsqueeze", padding, 2), 0)
    return _nested(b, b.emit(op.name, cleared, *rest[:before_mask], padding, _KEY_PADDING), padding)


@handles("aten.to_padded_tensor")
def to_padded(b: Builder, op: Operation, nested: Value, fill: Value, size: Value = None) -> Value:
    if not isinstance(nested, Object):
        raise Raised(op, "the tensor is not nested")
    if size is None:
        raise CompileError("needs the size to pad to")
    padded, padding = _parts(nested)
    filled = b.emit("aten.masked_fill.Scalar", padded, b.emit("aten.unsqueeze", padding, 2), fill)
    return b.emit("aten.reshape", filled, size)  # Any other size than the batch's own fails loudly.
