import math

import torch
from torch.nn.functional import scaled_dot_product_attention as attend

from support.harness import bools, case, check, f32, op_types, table

aten = torch.ops.aten

QKV = f32(2, 4, 3, 8), f32(2, 4, 5, 8), f32(2, 4, 5, 8)
ALLOWED = bools(2, 1, 3, 5)
ALLOWED[0, 0, 1] = False  # This query may attend to nothing.
ADDED = f32(2, 1, 3, 5).masked_fill(~ALLOWED, -math.inf)


def unmasked(q, k, v):
    return (
        attend(q, k, v),
        attend(q[0, 0], k[0, 0], v[0, 0, :, :2], scale=0.7),
        attend(q, k, v, is_causal=True),
        attend(k, q, q, is_causal=True),
        attend(q, k[:, :2], v[:, :2], enable_gqa=True),
        attend(q, k[:1], v[:1]),
    )


def masked(q, k, v, mask):
    return attend(q, k, v, mask), attend(q, k, v, mask[0, 0]), attend(q, k, v, mask[:, :, 1:2])


def flash(q, k, v, mask):
    flash = aten._scaled_dot_product_flash_attention_for_cpu
    return flash(q, k, v), flash(q, k, v, is_causal=True, scale=0.2), flash(q, k, v, attn_mask=mask)


def fast_paths(x, padding, square, qkv, qkv_bias, weight, bias):
    layer = 8, 2, qkv, qkv_bias, weight, bias
    rest = 1e-5, bias, -bias, bias + 1, bias, weight, bias, weight.t(), bias
    return (
        aten._native_multi_head_attention(x, x, x, *layer),
        aten._native_multi_head_attention(x, x + 1, x * 2, *layer, padding, True, False, 1),
        aten._native_multi_head_attention(x, x, x, *layer, square, False, True, 0)[0],
        aten._transformer_encoder_layer_fwd(x, *layer, False, False, *rest),
        aten._transformer_encoder_layer_fwd(x, *layer, True, True, *rest, square.expand(2, 2, 3, 3), 2),
    )


PADDING = torch.tensor([[False, False, True], [False, True, True]])
FUTURE = torch.full((3, 3), -math.inf).triu(1)

test_attention = table(
    unmasked=case(unmasked, *QKV),
    bool_mask=case(masked, *QKV, ALLOWED),
    float_mask=case(masked, *QKV, ADDED),
    lowest_is_not_masked=case(masked, *QKV, ADDED.clamp(min=torch.finfo().min), dims=["static"]),
    half=case(masked, *(x.half() for x in QKV), ALLOWED, dims=["static"]),
    double=case(masked, *(x.double() for x in QKV), ADDED.double(), dims=["static"]),
    flash=case(flash, *QKV, ADDED),
    fast_paths=case(
        fast_paths, f32(2, 3, 8), PADDING, FUTURE, f32(24, 8) / 3, f32(24), f32(8, 8) / 3, f32(8)
    ),
)


def test_layers_share_the_work_on_their_mask():
    def layers(count):
        def model(q, k, v, mask):
            for _ in range(count):
                q = attend(q, k, v, mask)
            return q

        return len(op_types(check(model, (*QKV, ALLOWED))))

    assert layers(2) - layers(1) == 6


def test_without_a_mask_there_is_no_guard():
    assert sorted(op_types(check(attend, QKV))) == ["MatMul", "MatMul", "Mul", "Softmax", "Transpose"]
