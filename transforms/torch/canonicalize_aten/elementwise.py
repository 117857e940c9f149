"""Activations, and tensors that are filled with one number."""

from ....support.dtypes import DType
from ...building.matching import Match
from .rules import Replacement, Speller, is_tensor, rule

_FILLS = {"0": "zeros", "0.0": "zeros", "False": "zeros", "1": "ones", "1.0": "ones", "True": "ones"}
"""By the text of the number, which tells -0.0 from 0.0."""


@rule("hardtanh")
def relu6(b: Speller, call: Match) -> Replacement:
    return b.instead("aten.relu6", call.self) if (call.min_val, call.max_val) == (0, 6) else None


@rule("mul.Tensor")
def silu(b: Speller, call: Match) -> Replacement:
    for x, other in ((call.self, call.other), (call.other, call.self)):
        gate = b.source(other, "aten.sigmoid", sole_use=True)
        if gate and gate.self == x and x.dtype.is_float:
            return b.instead("aten.silu", x)
    return None


@rule("div.Tensor", changes_gradient=True)
def hard_activation(b: Speller, call: Match) -> Replacement:
    """`(x + 3).clamp(min=0).clamp(max=6) / 6` is `hardsigmoid`, and with a factor `x` it is `hardswish`."""
    if call.other != 6:
        return None
    product = b.source(call.self, "aten.mul.Tensor", sole_use=True)
    upper = b.source(product.other if product else call.self, "aten.clamp", sole_use=True)
    lower = upper and b.source(upper.self, "aten.clamp", sole_use=True)
    shift = lower and b.source(lower.self, "aten.add.Tensor", sole_use=True)
    if not (upper and lower and shift) or (product and product.self != shift.self):
        return None
    if (shift.other, shift.alpha, lower.min, lower.max, upper.min, upper.max) != (3, 1, 0, None, None, 6):
        return None
    is_wide = shift.self.dtype in (DType.F32, DType.F64)
    return b.instead("aten.hardswish" if product else "aten.hardsigmoid", shift.self) if is_wide else None


@rule("where.self where.ScalarSelf")
def masked_fill(b: Speller, call: Match) -> Replacement:
    fill, x = call.self, call.other
    if not is_tensor(x) or x.ssa.type != call.op.result.type or call.condition.dtype is not DType.BOOL:
        return None
    if is_tensor(fill):
        maker = b.source(fill, "aten.scalar_tensor")
        fill = maker.s if maker and fill.dtype is x.dtype else None
    is_exact = isinstance(fill, int | float) and x.dtype in (DType.F32, DType.F64) and None not in x.shape
    return b.instead("aten.masked_fill.Scalar", x, call.condition, fill) if is_exact else None


@rule("new_zeros new_ones new_full")
def new_tensor(b: Speller, call: Match) -> Replacement:
    """The other tensor gives only the element type, which is spelled out by now."""
    return b.instead(call.op.name.replace("new_", ""), *call.op.operands[1:])


@rule("full full_like")
def zeros_or_ones(b: Speller, call: Match) -> Replacement:
    if (found := _FILLS.get(repr(call.fill_value))) is None:
        return None
    first, _, *options = call.op.operands
    return b.instead(call.op.name.replace("full", found), first, *options)
