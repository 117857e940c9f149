"""Scaled dot-product attention, and the fused fast paths of the transformer modules."""

import math

from .....dialects.onnx.builder import Scalar, Size, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..empty_operands import unless_empty
from ..lowering_table import lowers
from ..numerics import scaled
from .layers import total, widened
from .normalization import layer_norm

_KEY_PADDING_MASK = 1


def _scores(b: OnnxBuilder, query: Value, key: Value, scale: Scalar | None) -> Value:
    if query.rank < 2 or key.rank < 2 or query.dtype is not key.dtype:
        raise invalid(f"cannot attend with the query {query.facts.info} to the key {key.facts.info}")
    query, key = widened(b, query), widened(b, key)
    if scale is None:
        scale = b.Reciprocal(b.Sqrt(b.cast(b.size(query, -1), query.dtype)))
    return b.MatMul(scaled(b, query, scale), b.move_axis(key, -1, -2))


def _additive(b: OnnxBuilder, mask: Value, dtype: DType) -> Value:
    """A mask as a term of the scores. A bool mask is true where attention is allowed."""
    return b.Where(mask, b.cast(0, dtype), -math.inf) if mask.dtype is DType.BOOL else b.cast(mask, dtype)


def _causal(b: OnnxBuilder, queries: Size, keys: Size, dtype: DType) -> Value:
    return _additive(b, b.unsqueeze(b.arange(queries), [1]) >= b.arange(keys), dtype)


def _repeat_heads(b: OnnxBuilder, x: Value, query: Value) -> Value:
    """Give each group of query heads its own copy of the head that it shares."""
    if sizes.same(x.size_at(-3), query.size_at(-3)):
        return x
    if x.shape[-3] == 0 or sizes.differ(sizes.mod(query.shape[-3], x.shape[-3]), 0):
        raise invalid(f"{query.shape[-3]} query heads cannot share {x.shape[-3]} key and value heads")
    *batch, heads, length, width = b.sizes(x)
    wanted = b.size(query, -3)
    copies = b.expand(b.unsqueeze(x, [x.rank - 2]), [wanted // heads, 1, 1])
    return b.reshape(copies, [*batch, wanted, length, width])


def _masked_scores(
    b: OnnxBuilder, query: Value, key: Value, mask: Value | None, is_causal: bool, scale: Scalar | None
) -> tuple[Value, Value | None]:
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
    allowed = b.cast(~b.Equal(term, -math.inf), DType.F32)
    attends = total(b, allowed, [-1] if term.rank else [], keep=True) > 0
    return scores + b.Where(attends, term, 0), b.cast(attends, scores.dtype)


@lowers("aten.scaled_dot_product_attention")
def attention(
    b: OnnxBuilder,
    query: Value,
    key: Value,
    value: Value,
    attn_mask: Value | None,
    dropout_p: float,
    is_causal: bool,
    scale: Scalar | None,
    enable_gqa: bool,
) -> Value:
    if enable_gqa:
        key, value = _repeat_heads(b, key, query), _repeat_heads(b, value, query)
    scores, attends = _masked_scores(b, query, key, attn_mask, is_causal, scale)
    weights = b.call("aten.dropout", b.Softmax(scores, axis=-1), dropout_p, True)
    y = b.MatMul(weights, widened(b, value))
    y = b.cast(y if attends is None else y * attends, query.dtype)
    if y.rank == query.rank and all(map(_stays, query.shape[:-2], y.shape)):
        return y
    # Without queries or without values, PyTorch does not broadcast the query.
    shape = [*b.sizes(query)[:-1], b.size(value, -1)]
    return unless_empty(b, b.minimum(b.product(shape), b.numel(value)), y, lambda: b.full(shape, 0, y.dtype))


def _stays(size: sizes.Dim, broadcast: sizes.Dim) -> bool:
    return sizes.same(size, broadcast) or sizes.differ(size, 1)


@lowers("aten._scaled_dot_product_flash_attention_for_cpu")
def flash_attention(
    b: OnnxBuilder,
    query: Value,
    key: Value,
    value: Value,
    dropout_p: float,
    is_causal: bool,
    attn_mask: Value | None,
    scale: Scalar | None,
) -> tuple[Value, Value]:
    y = attention(b, query, key, value, attn_mask, dropout_p, is_causal, scale, enable_gqa=True)
    scores, attends = _masked_scores(b, query, _repeat_heads(b, key, query), attn_mask, is_causal, scale)
    last = [scores.rank - 1]
    log_sum = b.ReduceLogSumExp(scores, last)
    return y, b.squeeze(log_sum if attends is None else log_sum * attends, last)


@lowers("aten._native_multi_head_attention")
def multi_head_attention(
    b: OnnxBuilder,
    query: Value,
    key: Value,
    value: Value,
    embed_dim: int,
    num_head: int,
    qkv_weight: Value,
    qkv_bias: Value,
    proj_weight: Value,
    proj_bias: Value,
    mask: Value | None,
    need_weights: bool,
    average_attn_weights: bool,
    mask_type: int | None,
) -> tuple[Value, Value | None]:
    """Here a mask is nonzero where attention is forbidden, and a fully masked row gives NaN."""
    if query.rank != 3 or sizes.differ(query.shape[2], embed_dim) or num_head < 1 or embed_dim % num_head:
        raise invalid(f"the query {query.facts.info} does not fit {num_head} heads of {embed_dim} in all")

    def heads(x: Value, third: int) -> Value:
        start, end = third * embed_dim, (third + 1) * embed_dim
        y = b.call("aten.linear", x, b.slice(qkv_weight, 0, start, end), b.slice(qkv_bias, 0, start, end))
        return b.permute(b.reshape(y, [*b.sizes(x)[:2], num_head, embed_dim // num_head]), [0, 2, 1, 3])

    scores = _scores(b, heads(query, 0), heads(key, 1), None)
    if mask is not None:
        per_key = mask_type == _KEY_PADDING_MASK and mask.rank == 2
        allowed = b.unsqueeze(~b.cast(mask, DType.BOOL), [1, 2] if per_key else [])
        scores = scores + _additive(b, allowed, scores.dtype)
    weights = b.cast(b.Softmax(scores, axis=-1), query.dtype)
    joined = b.permute(b.MatMul(weights, heads(value, 2)), [0, 2, 1, 3])
    y = b.call("aten.linear", b.reshape(joined, [*b.sizes(query)[:2], embed_dim]), proj_weight, proj_bias)
    if not need_weights:
        return y, None
    return y, b.ReduceMean(weights, [1], keepdims=0) if average_attn_weights else weights


@lowers("aten._transformer_encoder_layer_fwd")
def encoder_layer(
    b: OnnxBuilder,
    x: Value,
    embed_dim: int,
    num_heads: int,
    qkv_weight: Value,
    qkv_bias: Value,
    proj_weight: Value,
    proj_bias: Value,
    use_gelu: bool,
    norm_first: bool,
    eps: float,
    norm_weight_1: Value,
    norm_bias_1: Value,
    norm_weight_2: Value,
    norm_bias_2: Value,
    ffn_weight_1: Value,
    ffn_bias_1: Value,
    ffn_weight_2: Value,
    ffn_bias_2: Value,
    mask: Value | None,
    mask_type: int | None,
) -> Value:
    def attend(x: Value) -> Value:
        layer = embed_dim, num_heads, qkv_weight, qkv_bias, proj_weight, proj_bias
        return multi_head_attention(b, x, x, x, *layer, mask, False, False, mask_type)[0]

    def feed_forward(x: Value) -> Value:
        hidden = b.call("aten.linear", x, ffn_weight_1, ffn_bias_1)
        hidden = b.call("aten.gelu" if use_gelu else "aten.relu", hidden)
        return b.call("aten.linear", hidden, ffn_weight_2, ffn_bias_2)

    for block, weight, bias in (
        (attend, norm_weight_1, norm_bias_1),
        (feed_forward, norm_weight_2, norm_bias_2),
    ):
        if norm_first:
            x = x + block(layer_norm(b, x, [embed_dim], weight, bias, eps))
        else:
            x = layer_norm(b, x + block(x), [embed_dim], weight, bias, eps)
    return x
