"""Attention, rotary positions and RMS norms give PyTorch's values, in the forms that run fastest."""

import math

import onnx
import onnxruntime
import pytest
import torch
import torch.nn.functional as F

from support.harness import bools, check, check_archive, f32, i64, op_types, run, save, specs_of

LOWEST = torch.finfo().min
QUERY, CACHE = "f32[b,6,s,8]", "f32[b,2,t,8]"


def optimised(model, folder):
    """The operators that ONNX Runtime runs in the end."""
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(folder / "optimised.onnx")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    return op_types(onnx.load(folder / "optimised.onnx"))


def repeat_kv(x):
    batch, heads, length, width = x.shape
    return x[:, :, None].expand(batch, heads, 3, length, width).reshape(batch, heads * 3, length, width)


def eager(q, k, v, mask=0):
    return (q @ k.transpose(2, 3) / math.sqrt(8) + mask).softmax(-1) @ v


def additive(*shape):
    """With a row of -inf, one of the lowest f32, and one of both."""
    mask = f32(*shape).masked_fill(bools(*shape), -math.inf)
    mask[..., :1, :] = -math.inf
    mask[..., 1:3, :] = LOWEST
    mask[..., 2:3, :1] = -math.inf
    return mask


def grouped_runs(*sizes):
    return [(f32(b, 6, s, 8), f32(b, 2, t, 8), f32(b, 2, t, 8), additive(b, 1, s, t)) for b, s, t in sizes]


def last_of_heads(x):
    return x.transpose(1, 2).repeat_interleave(3, 2).transpose(1, 2)


GROUPED = {
    "enable_gqa": lambda q, k, v, mask: F.scaled_dot_product_attention(q, k, v, mask, enable_gqa=True),
    "repeat_kv": lambda q, k, v, mask: F.scaled_dot_product_attention(
        q, repeat_kv(k), repeat_kv(v), mask > 0
    ),
    "eager": lambda q, k, v, mask: eager(q, repeat_kv(k), repeat_kv(v), mask),
    "scaled_keys": lambda q, k, v, mask: eager(q, last_of_heads(k) * 0.5, last_of_heads(v), mask),
}


@pytest.mark.parametrize(
    ("name", "opset"), [*((name, opset) for name in GROUPED for opset in (20, 23)), ("eager", 13)]
)
def test_heads_share_keys_and_values_without_a_copy(name, opset, tmp_path):
    runs = grouped_runs((2, 4, 5), (1, 1, 7), (2, 128, 3), (0, 128, 3), (2, 0, 3), (2, 128, 0), (0, 4, 3))
    model = check(GROUPED[name], *runs, inputs=[QUERY, CACHE, CACHE, "f32[b,1,s,t]"], opset=opset)
    assert ("Attention" in op_types(model)) == (opset == 23)
    nodes = optimised(model, tmp_path)
    if opset == 23:  # One Expand is of the mask, and one of the zeros for empty inputs.
        assert nodes.count("Expand") <= 2 and not {"Softmax", "Pad"} & {*nodes}
        return
    assert not {"Expand", "Tile", "Transpose"} & {*nodes} and "FusedMatMul" in nodes
    if opset == 20:  # The scale is part of the product. One Mul is of sizes, and one zeroes masked rows.
        assert nodes.count("Div") + nodes.count("Mul") == (name in ("enable_gqa", "repeat_kv")) + 1


@pytest.mark.parametrize(("dtype", "opset"), [(torch.half, 23), (torch.double, 23)])
def test_other_types_share_them_too(dtype, opset):
    ((q, k, v, mask),) = grouped_runs((2, 4, 5))
    model = check(GROUPED["repeat_kv"], [x.to(dtype) for x in (q, k, v, mask)], opset=opset)
    assert "Expand" not in op_types(model)


def test_heads_that_take_turns_are_not_taken_for_groups():
    def attend(q, k, v, mask):
        return eager(q, k.repeat(1, 3, 1, 1), v[:, None].expand(-1, 3, -1, -1, -1).flatten(1, 2), mask)

    check(attend, *grouped_runs((2, 4, 5)), opset=23)


def test_the_attention_operator_is_right_for_every_mask_and_size():
    def attend(q, k, v, mask, padding):
        sdpa = F.scaled_dot_product_attention
        return (
            sdpa(q, k, v),
            sdpa(q, k, v, is_causal=True, scale=0.3),
            sdpa(q, k, v, mask, scale=0.4),
            sdpa(q, k, v, mask > 0, scale=0.1),
            sdpa(q, k, v, padding[:, None, None], scale=0.2),
            eager(q, k + 1, v, mask),
            eager(q, k + 2, v, mask.sum((0, 1))),
            eager(q, k + 3, v, padding.sum(0)),
            eager(q, k + 4, v, mask.sum(-1, keepdim=True)),
        )

    sizes = (2, 4, 5), (3, 1, 4), (1, 5, 2), (2, 4, 1), (0, 2, 3), (2, 0, 3), (2, 3, 0)
    runs = [
        (f32(b, 2, s, 8), f32(b, 2, t, 8), f32(b, 2, t, 3), additive(b, 1, s, t), bools(b, t))
        for b, s, t in sizes
    ]
    archive = save(attend, runs[0])
    inputs = ["f32[b,2,s,8]", "f32[b,2,t,8]", "f32[b,2,t,3]", "f32[b,1,s,t]", "bool[b,t]"]
    nodes = op_types(check_archive(archive, *runs, inputs=inputs, opset=23))
    assert nodes.count("Attention") == 9 and "Softmax" not in nodes
    nodes = op_types(check_archive(archive, runs[0], opset=23))
    assert nodes.count("Attention") == 9 and "If" not in nodes


def outermost(model):
    return [node.op_type for node in model.graph.node]


def test_heads_stay_within_their_tokens_and_out_of_a_branch(tmp_path):
    def attend(q, k, mask):
        sdpa, q, k = F.scaled_dot_product_attention, q.transpose(1, 2), k.transpose(1, 2)
        ys = sdpa(q, q, q, is_causal=True), sdpa(q, k, k, mask, enable_gqa=True)
        return [y.transpose(1, 2) for y in ys]

    sizes = (2, 4), (1, 1), (0, 3), (2, 0), (0, 0)
    runs = [(f32(b, s, 6, 8), f32(b, s, 2, 8), additive(b, 1, s, s)) for b, s in sizes]
    model = check(attend, *runs, inputs=["f32[b,s,6,8]", "f32[b,s,2,8]", "f32[b,1,s,s]"], opset=23)
    assert outermost(model).count("Attention") == 2
    assert optimised(model, tmp_path).count("Transpose") <= 1  # Of the factor that zeroes masked rows.


PROJECTION = f32(16, 48) / 4


def heads_of(x, count=2):
    thirds = (x @ PROJECTION).split(16, 2)
    return [each.view(x.size(0), x.size(1), count, 8).transpose(1, 2) for each in thirds]


def test_new_keys_are_padded_and_no_keys_give_zeros():
    def attend(q, x, mask):
        return eager(q, *map(repeat_kv, heads_of(x)[1:]), mask)

    sizes = (2, 4, 5), (1, 130, 3), (0, 2, 3), (2, 0, 3), (2, 0, 0)
    runs = [(f32(b, 6, s, 8), f32(b, t, 16), additive(b, 1, s, t)) for b, s, t in sizes]
    runs.append((f32(2, 6, 3, 8) * math.inf, f32(2, 0, 16), f32(2, 1, 3, 0)))
    model = check(attend, *runs, inputs=[QUERY, "f32[b,t,16]", "f32[b,1,s,t]"], opset=23)
    assert "Attention" in outermost(model)


def test_sizes_that_the_model_rejects_need_no_guard():
    def attend(x, past, bias):
        q, k, _ = heads_of(x, -1)
        k = repeat_kv(torch.cat((past, k), 2))
        return eager(eager(q.repeat(1, 3, 1, 1), k, k, bias), k, k, bias)

    sizes = (2, 3, 4), (1, 1, 0), (1, 130, 2)
    runs = [(f32(b, s, 16), f32(b, 2, t, 8), f32(6, s, s + t)) for b, s, t in sizes]
    nodes = outermost(check(attend, *runs, inputs=["f32[b,s,16]", CACHE, "f32[6,s,s+t]"], opset=23))
    assert nodes.count("Attention") == 2 and not {"If", "Pad"} & {*nodes}


def test_multi_head_attention_whose_weights_nobody_reads():
    class Attend(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.attention = torch.nn.MultiheadAttention(16, 2)

        def forward(self, x, memory, mask):
            return self.attention(self.attention(x, x, x)[0], memory, memory, attn_mask=mask)[0]

    runs = [(f32(s, b, 16), f32(t, b, 16), additive(s, t)) for b, s, t in ((2, 4, 5), (1, 1, 3), (0, 2, 3))]
    model = check(Attend().eval(), *runs, inputs=["f32[s,b,16]", "f32[t,b,16]", "f32[s,t]"], opset=23)
    assert outermost(model).count("Attention") == 2


def test_a_mask_that_is_copied_for_each_head():
    def attend(q, k, mask):
        shape = q.size(0), 2, q.size(2), k.size(2)
        copied, in_turns = mask.repeat_interleave(2, 0).view(shape), mask.expand(2, -1, -1, -1).reshape(shape)
        return F.scaled_dot_product_attention(q, k, k, copied), eager(q + 1, k, k, in_turns)

    model = check(attend, (f32(3, 2, 4, 8), f32(3, 2, 5, 8), additive(3, 4, 5)), opset=23)
    assert op_types(model).count("Attention") == 1


def test_masked_fill_hides_any_score():
    def attend(x, k, padding):
        (q, _, v), hidden = heads_of(x), padding[:, None, None]
        scores = [(q + shift) @ k.transpose(-2, -1) * 0.3 for shift in range(3)]
        filled = scores[0].masked_fill(hidden, -math.inf), torch.where(~hidden, scores[1], -1e9)
        return [each.softmax(-1) @ v for each in (*filled, scores[2].masked_fill(hidden, -1.0))]

    def arguments(batch, length, hidden_key=100.0, factor=1.0):
        padding = torch.arange(length) >= 2 * torch.arange(batch)[:, None]
        keys = f32(batch, 2, length, 8).masked_fill(padding[:, None, :, None], hidden_key)
        return f32(batch, length, 16), keys * factor, padding

    runs = [arguments(*sizes) for sizes in ((3, 5), (1, 1), (0, 3), (2, 0))]
    runs += [arguments(3, 5, math.nan), arguments(3, 5, 3e38), arguments(3, 5, factor=1e12)]
    model = check(attend, *runs, inputs=["f32[b,s,16]", "f32[b,2,s,8]", "bool[b,s]"], opset=23)
    assert op_types(model).count("Attention") == 2


def test_a_bias_for_each_head_that_layers_share():
    def attend(q, k, bias):
        return eager(eager(q, k, k, bias), k, k, bias)

    model = check(attend, (f32(2, 3, 4, 8), f32(2, 3, 5, 8), f32(3, 4, 5)), opset=23)
    assert op_types(model).count("Attention") == 2


def test_a_mask_is_looked_up_without_coordinates():
    def look_up(mask, columns):
        rows = torch.arange(mask.size(0))
        return mask[rows[:, None, None, None], columns[None, None, None]], mask[rows[:, None], columns]

    runs = (bools(3, 5), i64(4, low=-5, high=5)), (bools(1, 2), i64(3, low=0, high=2)), (bools(0, 2), i64(0))
    for inputs in (["bool[b,t]", "i64[n]"], specs_of(runs[0])):
        model = check(look_up, *runs[: 3 if "b" in inputs[0][4:] else 1], inputs=inputs)
        assert "GatherND" not in op_types(model)


def test_other_pairs_of_indices_keep_their_coordinates():
    def look_up(x, columns):
        rows = torch.arange(x.size(0))
        return x[rows, columns], x[rows.flip(0)[:, None], columns], x[rows[:, None], columns[:, None]]

    for inputs in (["f32[n,t]", "i64[n]"], None):
        check(look_up, (f32(3, 5), i64(3, low=0, high=5)), inputs=inputs)


def rotate_half(x):
    return torch.cat((-x[..., x.size(-1) // 2 :], x[..., : x.size(-1) // 2]), -1)


def halves(x, angles):
    angles = torch.cat((angles, angles), -1)
    return x * (angles.cos() * 1.2) + rotate_half(x) * angles.sin()


TABLE = torch.arange(9.0)[:, None] * f32(10).repeat(2)


def from_a_table(x, angles):
    positions = (angles[..., 0].abs().clamp(max=2) * 4).long()
    return x * TABLE.cos()[positions] + rotate_half(x) * TABLE.sin()[positions]


def chunks(x, angles):
    (x1, x2), cos, sin = x.chunk(2, -1), angles.cos(), angles.sin()
    return torch.cat((x1 * cos - x2 * sin, x2 * cos + x1 * sin), -1)


def every_two(x, angles):
    turned = torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2)
    return x * angles.cos().repeat_interleave(2, -1) + turned * angles.sin().repeat_interleave(2, -1)


def complex_product(x, angles):
    pairs = torch.view_as_complex(x.unflatten(-1, (10, 2)))
    return torch.view_as_real(pairs * torch.complex(angles.cos(), angles.sin())).flatten(3)


@pytest.mark.parametrize("rotate", [halves, from_a_table, chunks, every_two, complex_product])
def test_rotary_positions(rotate):
    def both_layouts(x, angles):
        y = x.transpose(1, 2).contiguous()
        return rotate(x, angles[:, None]), rotate(x, angles.sum(0)), rotate(y, angles[:, :, None])

    runs = [(f32(b, 3, s, 20), f32(b, s, 10)) for b, s in ((2, 5), (1, 1), (0, 2), (2, 0))]
    nodes = op_types(check(both_layouts, *runs, inputs=["f32[b,3,s,20]", "f32[b,s,10]"], opset=23))
    assert nodes.count("RotaryEmbedding") == 3


def test_tables_whose_halves_differ_stay():
    table = f32(5, 8)

    def rotate(x, given):
        mixed = torch.cat((given[:, :4], given[:, :4]), -1).flip(-1).roll(1, -1) + table
        return [x * each.cos() + rotate_half(x) * each.sin() for each in (table, mixed)]

    assert "RotaryEmbedding" not in op_types(check(rotate, (f32(2, 3, 5, 8), f32(5, 8)), opset=23))


def test_tables_that_are_inputs_may_hold_anything():
    def rotate(x, cos, sin):
        pairs = torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2)
        return x * cos + rotate_half(x) * sin, pairs * sin + cos * x

    doubled = f32(5, 4).repeat(1, 2), f32(5, 4).repeat_interleave(2, 1)
    tables = [*((each, each / 2) for each in doubled), (doubled[0], f32(5, 8)), (f32(5, 8), doubled[1])]
    model = check(rotate, *((f32(2, 3, 5, 8), *pair) for pair in tables), opset=23)
    assert outermost(model).count("RotaryEmbedding") == 2


def test_another_target_gets_no_branch_and_no_operator_that_it_lacks():
    def layer(x, cos, hidden):
        x = x * cos + rotate_half(x) * cos
        return eager(x + 1, x, x), (x @ x.mT).masked_fill(hidden, -1e9).softmax(-1) @ x

    args = f32(2, 3, 5, 8), f32(5, 8), bools(5, 5)
    for batch in "2b":
        inputs = [f"f32[{batch},3,5,8]", *specs_of(args[1:])]
        assert "If" not in op_types(check(layer, args, inputs=inputs, opset=23, target="openvino"))
    turned = check(chunks, (args[0], f32(5, 4)), opset=23, target="opencv")
    assert "RotaryEmbedding" not in op_types(turned)


def test_a_table_of_angles_is_not_quantized():
    cos, sin = (each(torch.arange(64.0)[:, None] * f32(16).repeat(2)) for each in (torch.cos, torch.sin))

    class Rotate(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.cos, self.sin = torch.nn.Buffer(cos), torch.nn.Buffer(sin)

        def forward(self, x, positions):
            return x * self.cos[positions] + rotate_half(x) * self.sin[positions]

    with pytest.warns(match="no float weights"):
        model = check(Rotate().eval(), (f32(1, 2, 5, 32), i64(5, low=0, high=64)), opset=23, quantize="int4")
    assert "RotaryEmbedding" in op_types(model)


SCALE = f32(8)


def rms_norms(x):
    return (
        F.rms_norm(x, [8], SCALE, 0.1),
        SCALE * ((x + 1) * torch.rsqrt((x + 1).pow(2).mean(-1, keepdim=True) + 0.2)),
        (x + 2) * (0.3 + ((x + 2) * (x + 2)).mean(2, keepdim=True)).pow(-0.5) * (1 + SCALE),
        SCALE * (x + 3) / ((x + 3).square().mean(-1, keepdim=True) + 0.4).sqrt(),
    )


@pytest.mark.parametrize("opset", [13, 20, 23])
def test_rms_norms_are_one_kernel(opset, tmp_path):
    model = check(rms_norms, [f32(2, 3, 8)], [f32(0, 3, 8)], inputs=["f32[b,s,8]"], opset=opset)
    assert (
        optimised(model, tmp_path).count(
            "RMSNormalization" if opset == 23 else "SimplifiedLayerNormalization"
        )
        == 4
    )


def test_rms_norms_without_a_scale_or_of_halves():
    def norms(x):
        wide = x.half().float()
        narrow = (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 0.1)).half() * SCALE.half()
        return F.rms_norm(x, [8]), F.rms_norm(x + 1, [3, 8]), narrow

    assert op_types(check(norms, [f32(2, 3, 8)], opset=23)).count("RMSNormalization") == 3


def test_rms_norms_that_the_optimiser_would_get_wrong():
    def norms(x, epsilon):
        def norm(x, epsilon, scale):
            return scale * (x / torch.sqrt(x.pow(2).mean(-1, keepdim=True) + epsilon))

        doubles = F.rms_norm(x.double(), [8], SCALE.double(), 0.3)
        return norm(x, epsilon, SCALE), norm(x[0], 0.3, SCALE), norm(x[:, :1], 0.3, SCALE), doubles

    check(norms, (f32(3, 8), torch.tensor(0.5)))


def test_activations_fuse_and_a_residual_stays_out_of_the_norm(tmp_path):
    def layer(x, skip):
        x = F.layer_norm(x + skip, [8], SCALE, SCALE)
        return F.silu(x), F.gelu(x + SCALE), F.gelu(x + 2 * SCALE, approximate="tanh")

    nodes = optimised(check(layer, (f32(2, 3, 8), f32(2, 3, 8))), tmp_path)
    assert sorted(nodes) == ["BiasGelu", "FastGelu", "LayerNormalization", "QuickGelu", "Sum"]


def test_type_hints_are_true_and_let_fusions_fire(tmp_path):
    def layer(x, y):
        rows = x[: y.size(0)].reshape(y.size(1), -1, x.size(2)).expand(y.size(1), -1, -1)
        return F.gelu(rows + SCALE), F.rms_norm(rows, [8], SCALE, 0.1)

    args = f32(6, 3, 8), f32(4, 2)
    model = check(layer, args, inputs=["f32[b,s,8]", "f32[n,m]"])
    assert {"BiasGelu", "SimplifiedLayerNormalization"} <= {*optimised(model, tmp_path)}
    hints = [*model.graph.value_info]
    del model.graph.value_info[:]
    assert "BiasGelu" not in optimised(model, tmp_path)

    model.graph.output.extend(onnx.ValueInfoProto(name=hint.name) for hint in hints)
    for hint, value in zip(hints, run(model, args)[2:], strict=True):
        for dim, size in zip(hint.type.tensor_type.shape.dim, value.shape, strict=True):
            assert not dim.dim_param and dim.dim_value in (0, size)
