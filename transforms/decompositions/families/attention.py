"""Scaled dot-product attention, and the fused fast paths of the transformer modules."""

import math

from ....ir import sizes
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    least,
    product,
    scaled,
    total,
    unless_empty,
    unsqueezed,
    widened,
)
from ..table import decomposes

_KEY_PADDING_MASK = 1


def scale_of(b: TorchBuilder, query: AtenValue, scale: AtenScalar | None) -> AtenScalar:
    if scale is not None:
        return scale
    width = b.size(query, -1)
    return max(width, 1) ** -0.5 if isinstance(width, int) else b.aten.rsqrt(b.to(width, query.dtype))


def _scores(b: TorchBuilder, query: AtenValue, key: AtenValue, scale: AtenScalar | None) -> AtenValue:
    if query.rank < 2 or key.rank < 2 or query.dtype is not key.dtype:
        raise invalid(f"cannot attend with the query {query} to the key {key}")
    query, key = widened(b, query), widened(b, key)
    return scaled(b, query, scale_of(b, query, scale)) @ b.aten.transpose(key, -1, -2)


def _additive(b: TorchBuilder, mask: AtenValue, dtype: DType) -> AtenValue:
    """A mask as a term of the scores. A bool mask is true where attention is allowed."""
    return b.aten.where(mask, b.to(0, dtype), -math.inf) if mask.dtype is DType.BOOL else b.to(mask, dtype)


def _causal(b: TorchBuilder, queries: AtenSize, keys: AtenSize, dtype: DType) -> AtenValue:
    return _additive(b, b.aten.unsqueeze(b.aten.arange(queries), 1) >= b.aten.arange(keys), dtype)


def repeat_heads(b: TorchBuilder, x: AtenValue, query: AtenValue) -> AtenValue:
    """Give each group of query heads its own copy of the head that it shares."""
    own, wanted = x.shape[x.axis(-3)], query.shape[query.axis(-3)]
    if sizes.same(own, wanted):
        return x
    if own == 0 or sizes.differ(sizes.mod(wanted, own), 0):
        raise invalid(f"{wanted} query heads cannot share {own} key and value heads")
    *batch, heads, length, width = b.sizes(x)
    copies = b.aten.expand(
        b.aten.unsqueeze(x, -3), [*[-1] * (x.rank - 2), b.size(query, -3) // heads, -1, -1]
    )
    return b.aten.reshape(copies, [*batch, b.size(query, -3), length, width])


def masked_scores(
    b: TorchBuilder,
    query: AtenValue,
    key: AtenValue,
    mask: AtenValue | None,
    is_causal: bool,
    scale: AtenScalar | None,
    keep_empty_rows: bool = False,
) -> tuple[AtenValue, AtenValue | None]:
    """The scores, and a factor that is 0 for the queries that may attend to nothing, and otherwise 1.

    Those queries get unmasked scores, so that no NaN arises. All that this takes depends on the mask
    alone, and so is computed once for all the layers that share it.
    """
    scores = _scores(b, query, key, scale)
    causal = _causal(b, b.size(query, -2), b.size(key, -2), scores.dtype) if is_causal else None
    if mask is None:
        return scores if causal is None else scores + causal, None
    term = _additive(b, mask, scores.dtype)
    term = term if causal is None else term + causal
    if keep_empty_rows:
        return scores + term, None
    allowed = b.to(b.aten.ne(term, -math.inf), DType.F32)
    attends = total(b, allowed, [-1] if term.rank else [], keep=True) > 0
    return scores + b.aten.where(attends, term, 0), b.to(attends, scores.dtype)


@decomposes("aten.scaled_dot_product_attention")
def attention(
    b: TorchBuilder,
    query: AtenValue,
    key: AtenValue,
    value: AtenValue,
    attn_mask: AtenValue | None,
    dropout_p: float,
    is_causal: bool,
    scale: AtenScalar | None,
    enable_gqa: bool,
    *,
    safe_softmax: bool = False,
) -> AtenValue:
    """`safe_softmax` also finds the rows whose scores overflow to -inf, at the price of reading them all."""
    if enable_gqa:
        key, value = repeat_heads(b, key, query), repeat_heads(b, value, query)
    scores, attends = masked_scores(b, query, key, attn_mask, is_causal, scale, safe_softmax)
    weights = (b.aten._safe_softmax if safe_softmax else b.aten.softmax)(scores, -1)
    y = (b.aten.dropout(weights, dropout_p, True) if dropout_p else weights) @ widened(b, value)
    y = b.to(y if attends is None else y * attends, query.dtype)
    if y.rank == query.rank and all(map(_stays, query.shape[:-2], y.shape)):
        return y
    # Without queries or without values, PyTorch does not broadcast the query.
    shape = [*b.sizes(query)[:-1], b.size(value, -1)]
    count = least(b, product(shape), b.aten.numel(value))
    return unless_empty(b, count, y, lambda: b.aten.full(shape, 0, dtype=y.dtype))


def _stays(size: sizes.Dim, broadcast: sizes.Dim) -> bool:
    return sizes.same(size, broadcast) or sizes.differ(size, 1)


@decomposes("aten._scaled_dot_product_flash_attention_for_cpu")
def flash_attention(
    b: TorchBuilder,
    query: AtenValue,
    key: AtenValue,
    value: AtenValue,
    dropout_p: float,
    is_causal: bool,
    attn_mask: AtenValue | None,
    scale: AtenScalar | None,
) -> tuple[AtenValue, AtenValue]:
    y = attention(b, query, key, value, attn_mask, dropout_p, is_causal, scale, enable_gqa=True)
    scores, attends = masked_scores(b, query, repeat_heads(b, key, query), attn_mask, is_causal, scale)
    log_sum = b.aten.logsumexp(scores, [-1], True)
    return y, b.aten.squeeze(log_sum if attends is None else log_sum * attends, -1)


@decomposes("aten._native_multi_head_attention")
def multi_head_attention(
    b: TorchBuilder,
    query: AtenValue,
    key: AtenValue,
    value: AtenValue,
    embed_dim: int,
    num_head: int,
    qkv_weight: AtenValue,
    qkv_bias: AtenValue,
    proj_weight: AtenValue,
    proj_bias: AtenValue,
    mask: AtenValue | None,
    need_weights: bool,
    average_attn_weights: bool,
    mask_type: int | None,
) -> tuple[AtenValue, AtenValue | None]:
    """Here a mask is nonzero where attention is forbidden, and a fully masked row gives NaN."""
    if query.rank != 3 or sizes.differ(query.shape[2], embed_dim) or num_head < 1 or embed_dim % num_head:
        raise invalid(f"the query {query} does not fit {num_head} heads of {embed_dim} in all")

    def projected(x: AtenValue, third: int) -> AtenValue:
        rows = third * embed_dim, (third + 1) * embed_dim
        return b.aten.linear(x, b.aten.slice(qkv_weight, 0, *rows), b.aten.slice(qkv_bias, 0, *rows))

    def heads(x: AtenValue) -> AtenValue:
        return b.aten.transpose(b.aten.reshape(x, [*b.sizes(x)[:2], num_head, embed_dim // num_head]), 1, 2)

    if query == key == value:  # One layer, as outside the fast path.
        thirds = b.aten.split_with_sizes(b.aten.linear(query, qkv_weight, qkv_bias), [embed_dim] * 3, 2)
    else:
        thirds = [projected(x, third) for third, x in enumerate((query, key, value))]
    query, key, value = map(heads, thirds)
    allowed = weights = None
    if mask is not None:
        per_key = mask_type == _KEY_PADDING_MASK and mask.rank == 2
        allowed = unsqueezed(b, b.aten.logical_not(mask), [1, 2] if per_key else [])
    if need_weights:
        scores = _scores(b, query, key, None)
        scores = scores if allowed is None else scores + _additive(b, allowed, scores.dtype)
        weights = b.to(b.aten.softmax(scores, -1), query.dtype)
        y = weights @ value
    else:
        y = b.aten.scaled_dot_product_attention(query, key, value, allowed)
        y = y if allowed is None else b.aten.where(b.aten.any(allowed, -1, True), y, math.nan)
    joined = b.aten.reshape(b.aten.transpose(y, 1, 2), [b.size(y, 0), b.size(y, 2), embed_dim])
    if weights is not None and average_attn_weights:
        weights = b.aten.mean(weights, [1])
    return b.aten.linear(joined, proj_weight, proj_bias), weights


@decomposes("aten._transformer_encoder_layer_fwd")
def encoder_layer(
    b: TorchBuilder,
    x: AtenValue,
    embed_dim: int,
    num_heads: int,
    qkv_weight: AtenValue,
    qkv_bias: AtenValue,
    proj_weight: AtenValue,
    proj_bias: AtenValue,
    use_gelu: bool,
    norm_first: bool,
    eps: float,
    norm_weight_1: AtenValue,
    norm_bias_1: AtenValue,
    norm_weight_2: AtenValue,
    norm_bias_2: AtenValue,
    ffn_weight_1: AtenValue,
    ffn_bias_1: AtenValue,
    ffn_weight_2: AtenValue,
    ffn_bias_2: AtenValue,
    mask: AtenValue | None,
    mask_type: int | None,
) -> AtenValue:
    def attend(x: AtenValue) -> AtenValue:
        layer = embed_dim, num_heads, qkv_weight, qkv_bias, proj_weight, proj_bias
        return multi_head_attention(b, x, x, x, *layer, mask, False, False, mask_type)[0]

    def feed_forward(x: AtenValue) -> AtenValue:
        hidden = b.aten.linear(x, ffn_weight_1, ffn_bias_1)
        return b.aten.linear((b.aten.gelu if use_gelu else b.aten.relu)(hidden), ffn_weight_2, ffn_bias_2)

    for block, *affine in ((attend, norm_weight_1, norm_bias_1), (feed_forward, norm_weight_2, norm_bias_2)):
        if norm_first:
            x = x + block(b.aten.layer_norm(x, [embed_dim], *affine, eps))
        else:
            x = b.aten.layer_norm(x + block(x), [embed_dim], *affine, eps)
    return x
