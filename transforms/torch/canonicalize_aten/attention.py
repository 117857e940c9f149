"""Attention is `scaled_dot_product_attention`, also where PyTorch has chosen a kernel or taken it apart."""

import math
from contextlib import suppress

from xdsl.dialects.builtin import ModuleOp

from ....dialects.aten import SAFE_SOFTMAX
from ....ir import sizes
from ....ir.literals import to_attribute
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...building.matching import Match
from ...building.value import AtenValue
from ...conversion.aten_to_onnx.aten_types import TypeInference
from ...conversion.aten_to_onnx.lowering_table import is_plugged_in
from ...decompositions.expanding import expand
from .rules import Replacement, Speller, is_tensor, rule
from .views import has_shape

_ATTENTION = "aten.scaled_dot_product_attention"
_FAST_PATHS = ("aten._native_multi_head_attention", "aten._transformer_encoder_layer_fwd")


def open_fast_paths(module: ModuleOp) -> None:
    """TorchScript may hold a whole transformer layer as one op, where an exported model has its parts."""

    def is_chosen(name: str) -> bool:
        return name in _FAST_PATHS and not is_plugged_in(name)

    with suppress(CompileError):  # The program asks about layouts, and a later step says so.
        expand(module, TypeInference(), is_chosen, is_required=lambda _: False)


@rule("_scaled_dot_product_flash_attention_for_cpu", changes_gradient=True)
def flash_kernel(b: Speller, call: Match) -> Replacement:
    shares_heads = not all(sizes.same(x.shape[1], call.query.shape[1]) for x in (call.key, call.value))
    options = call.attn_mask, call.dropout_p, call.is_causal, call.scale, shares_heads
    return b.instead(_ATTENTION, *call.op.operands[:3], *options)


@rule("scaled_dot_product_attention")
def default_options(b: Speller, call: Match) -> Replacement:
    scale, shares_heads, width = call.scale, call.enable_gqa, call.query.shape[-1]
    if (
        isinstance(scale, float)
        and isinstance(width, int)
        and math.isclose(scale * scale * width, 1, rel_tol=1e-14)
    ):
        scale = None if scale > 0 else scale
    if shares_heads and all(sizes.same(x.shape[-3], call.query.shape[-3]) for x in (call.key, call.value)):
        shares_heads = False
    if (scale, shares_heads) == (call.scale, call.enable_gqa):
        return None
    options = call.attn_mask, call.dropout_p, call.is_causal, scale, shares_heads
    return b.instead(_ATTENTION, *call.op.operands[:3], *options)


@rule("where.self", changes_gradient=True)
def safe_softmax(b: Speller, call: Match) -> Replacement:
    """A softmax that gives zeros for a row that is masked out altogether."""
    softmax, empty = b.source(call.other, "aten.softmax.int"), b.source(call.condition, "aten.logical_not")
    some = empty and b.source(empty.self, "aten.any.dim")
    allowed = some and b.source(some.self, "aten.logical_not")
    masked = allowed and b.source(allowed.self, "aten.eq.Scalar")
    if not (softmax and some and masked) or (masked.self, masked.other) != (softmax.self, -math.inf):
        return None
    if (some.dim, some.keepdim, softmax.dtype) != (softmax.dim, True, None):
        return None
    zeros = b.source(call.self, "aten.zeros_like")
    if not zeros or zeros.self != call.other or call.self.dtype is not call.other.dtype:
        return None
    return b.instead("aten._safe_softmax", softmax.self, softmax.dim)


@rule("matmul", changes_gradient=True)
def attention(b: Speller, call: Match) -> Replacement:
    """`_safe_softmax((query * s) @ (key.mT * s) + mask) @ value`"""
    softmax = b.source(call.self, "aten._safe_softmax", sole_use=True)
    if not softmax or softmax.dtype is not None or softmax.dim != call.self.rank - 1:
        return None
    masking = b.source(softmax.self, "aten.add.Tensor", sole_use=True)
    scores, mask = (masking.self, masking.other) if masking else (softmax.self, None)
    product = b.source(scores, "aten.matmul", sole_use=True)
    query, key = (product and b.source(getattr(product, x), "aten.mul.Tensor") for x in ("self", "other"))
    if not (query and key and isinstance(query.other, float) and isinstance(key.other, float)):
        return None
    tensors = query.self, key.self, call.other
    if any(
        x.dtype is not call.result.dtype or not has_shape(x, *scores.shape[:-2], *x.shape[-2:])
        for x in tensors
    ):
        return None
    if min(x.rank for x in tensors) < 2 or call.result.dtype not in (DType.F32, DType.F64):
        return None
    if masking and not (masking.alpha == 1 and _is_mask(masking.other, scores, softmax.self)):
        return None
    mask = mask if mask is None else _allowed(b, mask)
    is_causal = mask is not None and _is_causal(b, mask, scores)
    options = None if is_causal else mask, 0.0, is_causal, float(f"{query.other * key.other:.15g}")
    joined = b.instead(_ATTENTION, query.self, b.aten.transpose.int(key.self, -2, -1), call.other, *options)
    b.so_far()[-1].attributes[SAFE_SOFTMAX] = to_attribute(True)
    return joined


def _is_mask(term: AtenValue, scores: AtenValue, total: AtenValue) -> bool:
    return (
        is_tensor(term) and term.rank > 1 and term.dtype is scores.dtype and has_shape(total, *scores.shape)
    )


def _allowed(b: Speller, term: AtenValue) -> AtenValue:
    """The bool mask that a term of 0 and -inf is made of, or else the term."""
    choice = b.source(term, "aten.where.self")
    if not choice or choice.condition.dtype is not DType.BOOL:
        return term
    sides = (b.source(each, "aten.scalar_tensor") for each in (choice.self, choice.other))
    return choice.condition if [each and each.s for each in sides] == [0, -math.inf] else term


def _is_causal(b: Speller, mask: AtenValue, scores: AtenValue) -> bool:
    """`arange(keys)[None] - arange(queries)[:, None] <= 0`, and a matrix of True."""

    def counts_along(value: AtenValue, axis: int) -> bool:
        line = b.source(value, "aten.unsqueeze")
        if not (line and line.dim == 1 - axis and b.source(line.self, "aten.arange")):
            return False
        return line.self.dtype is DType.I64 and has_shape(line.self, scores.shape[axis - 2])

    both = b.source(mask, "aten.logical_and")
    lower = both and b.source(both.self, "aten.le.Scalar")
    offsets = lower and b.source(lower.self, "aten.sub.Tensor")
    trues = both and b.source(both.other, "aten.ones")
    if not (lower and offsets and trues) or (lower.other, offsets.alpha) != (0, 1):
        return False
    return counts_along(offsets.self, 1) and counts_along(offsets.other, 0)
