"""Each operator on quantized tensors, beside PyTorch's."""

import pytest
import torch
import torch.nn.functional as F

from support.harness import convert, f32, leaves, load, op_types, run, save
from support.quantized_tensors import agree, assert_within_a_step, q, quantized_table
from support.zips import written_by
from torchdown import CompileError

ops, aten = torch.ops.quantized, torch.ops.aten
IMAGE = f32(2, 4, 6, 8)
SCALES, ZEROS = torch.tensor([0.01, 0.02, 0.05, 0.1]), torch.tensor([0, 3, 100, 127])
GAIN, SHIFT, MEAN, VARIANCE = f32(4), f32(4), f32(4) * 0.2, f32(4).abs() + 0.5


def each_type(function):
    return lambda x: (function(q(x)), function(q(x, 0.0313, -9, torch.qint8)))


def other(x):
    return q(x.flip(0, 3) * 0.7, 0.0177, 131)


def out(like):
    return q(like * 0, 0.0412, 90)


test_conversions = quantized_table(
    IMAGE,
    per_tensor=lambda x: (
        q(x),
        q(x, 0.03, -7, torch.qint8),
        q(x, 0.001, 0, torch.qint32),
        q(x, 0.01, 5, torch.qint32),
    ),
    tensor_parameters=lambda x: torch.quantize_per_tensor(
        x, torch.tensor(0.04), torch.tensor(7), torch.quint8
    ),
    computed_parameters=lambda x: torch.quantize_per_tensor(
        x, x.max() / 100, (x.min() * -30).long(), torch.quint8
    ).relu(),
    several=lambda x: torch.dequantize(
        torch.quantize_per_tensor([x, -x], SCALES[:2], ZEROS[2:], torch.quint8)
    ),
    per_channel=lambda x: [
        torch.quantize_per_channel(x, SCALES, ZEROS, 1, each).clone() for each in (torch.quint8, torch.qint8)
    ],
    of_integers=lambda x: torch._make_per_tensor_quantized_tensor((x * 20).to(torch.int8), 0.3, 4),
    of_integers_per_channel=lambda x: torch._make_per_channel_quantized_tensor(
        (x * 20).to(torch.int8), SCALES, ZEROS.to(torch.int8), 1
    ),
    channel_parameters=lambda x: [
        (y := torch.quantize_per_channel(x, SCALES, ZEROS.int(), 1, torch.qint8)).q_per_channel_scales(),
        y.q_per_channel_zero_points(),
    ],
    plain=lambda x: (x.dequantize(), x.double().dequantize()),
)

test_movement = quantized_table(
    IMAGE,
    exact=1,
    reshapes=each_type(
        lambda x: (x.view(x.size(0), -1), x.reshape(-1, 8), x.flatten(1), x.unflatten(3, (2, 4)), x.ravel())
    ),
    like=each_type(lambda x: (x.view_as(x), x[:1].expand_as(x), x.dequantize().reshape_as(x), x.type_as(x))),
    axes=each_type(
        lambda x: (
            x.permute(0, 2, 3, 1).contiguous(),
            x.transpose(1, 2),
            x[0, 0].t(),
            x.mT,
            x.movedim(1, 3),
            x.swapaxes(0, 1),
        )
    ),
    ones=each_type(
        lambda x: (
            x.unsqueeze(1),
            x.unsqueeze(1).squeeze(1),
            x.unsqueeze(0).squeeze((0,)),
            x[0, None].expand(3, -1, -1, -1),
        )
    ),
    in_place=each_type(
        lambda x: (x.clone().unsqueeze_(0).transpose_(1, 2).squeeze_(0), x[0, 0].clone().t_())
    ),
    parts=each_type(lambda x: (x[1, :, 1:5:2], x.narrow(3, 1, 3), x.diagonal(0, 2, 3), x.unfold(3, 3, 2))),
    indices=each_type(
        lambda x: (x[torch.tensor([1, 0, 1])], x[x > 0.3], x.index_select(1, torch.tensor([3, 0])))
    ),
    pieces=each_type(
        lambda x: (x.chunk(2, 1), x.split(3, 3), x.split([1, 3], 1), x.tensor_split(3, 2), x.unbind(0))
    ),
    copies=each_type(
        lambda x: (
            x.repeat(1, 2, 1, 1),
            x.tile(2),
            x.flip(1, 2),
            x.detach(),
            x.to("cpu", copy=True),
            x.to(x.dtype),
        )
    ),
    shuffles=each_type(lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2))),
    channel_shuffle=lambda x: F.channel_shuffle(q(x), 2),
    padding=each_type(
        lambda x: (
            F.pad(x, (1, 2)),
            F.pad(x, (1, -1, 2, 0), value=0.7),
            torch.constant_pad_nd(x, (1, 1), -99),
        )
    ),
    reflection=each_type(lambda x: (F.pad(x, (1, 2, 2, 1), "reflect"), F.pad(x[0], (1, 2), "reflect"))),
    filling=each_type(
        lambda x: (
            x.masked_fill(x < 0, 0.4),
            x.clone().masked_fill_(x > 0, torch.tensor(-1.0)),
            x.clone().fill_(0.6),
        )
    ),
    copying=lambda x: (q(x).copy_(x * 0.53), q(x).copy_(other(x))),
    extremes=each_type(
        lambda x: (x.max(), x.min(), x.max(1), x.min(2, True), x.topk(3)[0], x.sort(dim=2, stable=True))
    ),
    comparisons=each_type(
        lambda x: (x > 0.1, x <= x.flip(0), x == x.relu(), x != 0, x < x.dequantize() * 0.5, x >= -1)
    ),
    max_pools=each_type(
        lambda x: (
            F.max_pool2d(x, 3, 2, 1),
            F.max_pool2d(x, 3, 2, ceil_mode=True),
            F.max_pool2d(x, 2, 1, 1, 2),
            F.max_pool1d(x[0], 3, 2, 1),
            F.max_pool3d(x[None], 2),
        )
    ),
    own_max_pools=each_type(
        lambda x: (
            ops.max_pool2d(x, [2, 2], [2, 2], [1, 1], [1, 1], False),
            ops.max_pool1d(x[0], [2], [1], [0], [1], False),
            torch.quantized_max_pool2d(x, 2),
        )
    ),
    nearest=each_type(
        lambda x: [
            F.interpolate(x, mode=mode, **how)
            for mode in ("nearest", "nearest-exact")
            for how in ({"scale_factor": 2}, {"size": (7, 5)}, {"scale_factor": 1.5})
        ]
    ),
    nearest_3d=each_type(lambda x: F.interpolate(x[None], scale_factor=2)),
    dropout=each_type(
        lambda x: (
            F.dropout(x, 0.5, False),
            F.dropout2d(x, 0.5, False),
            ops.dropout(x, 0.1, 3, 0.5, False),
            ops.dropout(x, 0.1, 3, 0.5, True),
        )
    ),
    clamps=each_type(
        lambda x: (
            x.relu(),
            F.relu6(x),
            F.hardtanh(x, -0.5, 0.9),
            x.clamp(min=0.2),
            x.clip(max=-0.3),
            x.clamp(1, -1),
            ops.clamp(x, -99, 0.5),
            ops.relu6(x),
        )
    ),
    clamps_in_place=lambda x: (
        q(x).relu_(),
        F.relu6(q(x * 4, 0.1), True),
        F.hardtanh_(q(x)),
        ops.relu6(q(x * 4, 0.1), True),
        q(x, 0.1, 0).relu_(),
    ),
    wide=lambda x: (
        (y := q(x, 0.001, 5, torch.qint32)).relu(),
        y.clamp(-1, 1),
        y.transpose(0, 1),
        torch.cat([y, y]),
        y.max(),
    ),
    joining=each_type(
        lambda x: (
            torch.cat([x, x.relu()], 1),
            torch.stack([x, x], 2),
            torch.hstack([x, x]),
            torch.vstack([x, x]),
            torch.concat([x, x]),
        )
    ),
)

test_activations = quantized_table(
    IMAGE,
    fixed=each_type(lambda x: (x.sigmoid(), x.tanh(), F.hardsigmoid(x), F.hardsigmoid(x.clone(), True))),
    same=each_type(
        lambda x: (
            F.gelu(x),
            F.gelu(x, approximate="tanh"),
            F.leaky_relu(x, 0.13),
            F.leaky_relu_(x.clone()),
            torch._C._nn.gelu_(x.clone()),
        )
    ),
    threshold=each_type(lambda x: (F.threshold(x, 0.3, -1.0), ops.threshold(x, -0.2, 99))),
    given=each_type(
        lambda x: (
            ops.hardswish(x, 0.0131, 30),
            ops.sigmoid(x, 0.0051, 3),
            ops.leaky_relu(x, 0.2, False, 0.0191, 40),
        )
    ),
    elu=each_type(
        lambda x: (ops.elu(x, 0.02, 70), ops.elu(x, 0.03, 70, 0.7, 1.2, 0.6), ops.celu(x, 0.02, 70, 0.6))
    ),
    prelu=lambda x: (ops.prelu(q(x), q(GAIN), 0.03, 120), F.prelu(q(x), q(GAIN[:1]))),
    prelu_without_a_level_for_one=lambda x: ops.prelu(q(x), q(SCALES, 0.001, 0), 0.01, 120),
)

test_arithmetic = quantized_table(
    IMAGE,
    tensors=lambda x: [
        f(q(x), other(x), 0.0351, 101) for f in (ops.add, ops.add_relu, ops.mul, ops.mul_relu)
    ],
    signed=lambda x: [
        f(*[q(y, 0.0313, -9, torch.qint8) for y in (x, x.flip(0))], 0.0451, -20)
        for f in (ops.add_relu, ops.mul)
    ],
    wide=lambda x: ops.add(*[q(y, 0.00313, 0, torch.qint32) for y in (x, x.flip(0))], 0.00451, -20),
    broadcast=lambda x: [f(q(x), other(x)[:, :, :1, :1], 0.0351, 101) for f in (ops.add, ops.mul)],
    matmul=lambda x: ops.matmul(q(x), other(x).transpose(2, 3), 0.0751, 120),
    sums_with_numbers=each_type(
        lambda x: [f(x, n) for f in (ops.add_scalar, ops.add_scalar_relu) for n in (0.5, -1, 7.0, -9.0)]
    ),
    products_with_numbers=each_type(
        lambda x: [f(x, n) for f in (ops.mul_scalar, ops.mul_scalar_relu) for n in (0.5, -3, 0)]
    ),
    other_spellings=lambda x: (
        ops.add(q(x), 0.5),
        ops.mul(2.0, q(x)),
        ops.add_relu(-1, q(x)),
        ops.mul_scalar(q(x), torch.tensor(0.3)),
    ),
    computed_numbers=lambda x: [
        f(q(x), n) for f in (ops.add_scalar, ops.mul_scalar) for n in (x.max() * 3, x.mean(), x.min())
    ],
    out=lambda x: [
        f(q(x), other(x), out(x)) for f in (ops.add_out, ops.add_relu_out, ops.mul_out, ops.mul_relu.out)
    ],
    numbers_out=lambda x: [
        f(q(x), 0.7, out(x)) for f in (ops.add_scalar_out, ops.mul_scalar_relu_out, ops.add.Scalar_out)
    ],
    blank_out=lambda x: [
        ops.add_out(q(x), other(x), y)
        for y in (
            torch.empty_like(out(x)),
            torch._empty_affine_quantized(x.shape, scale=0.05, zero_point=9, dtype=torch.quint8),
        )
    ],
    cat=lambda x: [
        f([q(x), other(x)], 1, *at) for f in (ops.cat, ops.cat_relu) for at in ((0.0211, 99), (None, None))
    ],
    cat_alike=lambda x: (
        ops.cat([q(x), q(-x)], 2, 0.0311, 99),
        torch.cat([q(x), other(x)]),
        torch.stack([other(x), q(x)]),
    ),
    cat_out=lambda x: [
        f([q(x), other(x)], 0, out(x.repeat(2, 1, 1, 1))) for f in (ops.cat_out, ops.cat_relu_out)
    ],
)

STATISTICS = GAIN, SHIFT, MEAN, VARIANCE, 1e-3, 0.0471, 111
test_norms = quantized_table(
    IMAGE,
    batch=each_type(
        lambda x: (
            ops.batch_norm(x, *STATISTICS),
            ops.batch_norm2d_relu(x, *STATISTICS),
            torch.quantized_batch_norm(x, *STATISTICS),
        )
    ),
    batch_of_other_ranks=lambda x: (
        ops.batch_norm1d(q(x[..., 0]), *STATISTICS),
        ops.batch_norm1d_relu(q(x[..., 0, 0]), *STATISTICS),
        ops.batch_norm3d(q(x[..., None]), *STATISTICS),
    ),
    layer=each_type(
        lambda x: (
            ops.layer_norm(x, [6, 8], None, None, 1e-5, 0.0271, 100),
            ops.layer_norm(x.transpose(1, 3), [4], GAIN, SHIFT, 1e-5, 0.0471, 100),
        )
    ),
    group=each_type(lambda x: ops.group_norm(x, 2, GAIN, SHIFT, 1e-5, 0.0471, 100)),
    instance=each_type(lambda x: ops.instance_norm(x, GAIN, SHIFT, 1e-5, 0.0471, 100)),
)

# The mean of an even number of levels is often the very middle of two, and then either is right.
test_means = quantized_table(
    IMAGE,
    exact=0.7,
    pools=each_type(
        lambda x: (
            F.avg_pool2d(x, 3, 2, 1),
            F.avg_pool2d(x, 3, 2, 1, True, False),
            F.avg_pool2d(x, 2, divisor_override=3),
            F.avg_pool1d(x[0], 3),
            F.avg_pool3d(x[None], 3, 1),
        )
    ),
    rounded_up=each_type(lambda x: (F.avg_pool2d(x, 3, 2, 0, True), F.avg_pool2d(x, 3, 2, 1, True))),
    adaptive=each_type(
        lambda x: (
            F.adaptive_avg_pool2d(x, 1),
            F.adaptive_avg_pool2d(x, (2, 3)),
            F.adaptive_avg_pool1d(x[0], 3),
            F.adaptive_avg_pool3d(x[None], 1),
        )
    ),
    means=each_type(
        lambda x: (x.mean(), x.mean(2), x.mean((2, 3)), x.mean((-1, -2), True), x.std(1), x.std())
    ),
    resizing=each_type(
        lambda x: [F.interpolate(x, (7, 11), mode="bilinear", align_corners=it) for it in (False, True)]
    ),
    resizing_by_a_factor=each_type(
        lambda x: (F.interpolate(x, scale_factor=2.0, mode="bilinear"), F.interpolate(x, (2, 3), mode="area"))
    ),
)

test_rare_spellings = quantized_table(
    IMAGE,
    exact=0.7,
    dims=("static",),
    views=lambda x: (
        q(x)[0, 0].T,
        q(x)[:1].broadcast_to(3, 4, 6, 8),
        q(x)[:1, 0].squeeze(),
        aten.alias(q(x)),
        q(x).cpu(),
        q(x)[:1].squeeze_(),
    ),
    pieces=lambda x: (
        q(x).unsafe_chunk(2, 1),
        q(x).split_with_sizes([1, 1]),
        torch.concatenate([q(x), q(-x)]),
        q(x).sort()[0],
    ),
    dropout=lambda x: (torch.dropout_(q(x), 0.5, False), torch.feature_dropout_(q(x), 0.5, False)),
    padding=lambda x: (aten.reflection_pad1d(q(x[0]), [1, 2]), aten.reflection_pad2d(q(x), [1, 2, 0, 1])),
    filling=lambda x: (
        q(x).fill_(torch.tensor(0.3)),
        q(x).masked_fill(x > 0, x.min()),
        q(x).masked_fill_(x > 0, 9),
    ),
    comparisons=lambda x: (q(x) == 0, q(x) != other(x), q(x) <= 0.3, q(x) > other(x), q(x) >= other(x)),
    clamps=lambda x: (aten.relu6(q(x * 4, 0.1)), aten.relu6_(q(x * 4, 0.1)), aten.hardtanh(q(x))),
    pools=lambda x: (
        torch.quantized_max_pool1d(q(x[0]), 2),
        torch.quantized_max_pool3d(q(x[None]), 2),
        aten._adaptive_avg_pool2d(q(x), [2, 3]),
        aten._adaptive_avg_pool3d(q(x[None]), [2, 3, 3]),
    ),
    resizing=lambda x: (
        aten.upsample_nearest2d(q(x), [9, 5]),
        aten.upsample_nearest3d(q(x[None]), [3, 9, 5]),
        aten._upsample_nearest_exact2d(q(x), [9, 5]),
        aten._upsample_nearest_exact3d(q(x[None]), [3, 9, 5]),
        aten.upsample_bilinear2d(q(x), [9, 5], False),
        F.interpolate(q(x[None]), (3, 9, 5), mode="nearest-exact"),
    ),
    norms=lambda x: (
        ops.batch_norm_relu(q(x), *STATISTICS),
        ops.batch_norm2d(q(x), *STATISTICS),
        ops.batch_norm3d_relu(q(x[..., None]), *STATISTICS),
    ),
)

# ONNX Runtime's integer softmax rounds 1 / scale down to a whole number.
test_softmax = quantized_table(
    IMAGE,
    exact=0.7,
    usual=each_type(lambda x: [ops.softmax(x, axis, 1 / 256, 0) for axis in (1, -1)]),
    observed=each_type(lambda x: [ops.softmax(x, 1, scale, 2) for scale in (0.0041, 0.0079, 0.13)]),
)


@pytest.mark.parametrize("name", ["add", "mul", "add_relu", "mul_relu"])
def test_scripted_spellings_with_numbers(name):
    """A trace makes tensors of the numbers, and so has other overloads."""
    scalar = f"{name[:3]}_scalar{name[3:]}"
    calls = [f"{name}(q, 0.7)", f"{name}(-2, q)", f"{name}(q, 0.7, q.clone())", f"{name}(q, q, q.clone())"]
    calls += [f"{name}_out(q, q, q.clone())", f"{scalar}(q, 3)", f"{scalar}(q, x[0, 0].min())"]
    calls += [f"{scalar}_out(q, -0.3, q.clone())", f"{scalar}_out(q, x.min(), q.clone())"]
    results = ", ".join(f"torch.ops.quantized.{call}" for call in calls)
    agree_as_script(results)


def test_scripted_resizing():
    how = [
        "scale_factor=2.0",
        "size=[5, 9], mode='bilinear'",
        "scale_factor=[1.5, 3.0]",
        "size=3, mode='area'",
    ]
    how += ["scale_factor=2.1, recompute_scale_factor=True"]
    agree_as_script(", ".join(f"torch.nn.functional.interpolate(q, {each})" for each in how), exact=0.7)


def agree_as_script(results, exact=0.97):
    source = f"""def forward(x):
        q = torch.quantize_per_tensor(x, 0.0231, 117, torch.quint8)
        return [(y.dequantize(), y.q_scale()) for y in [{results}]]
    """
    archive = written_by(torch.jit.save, torch.jit.CompilationUnit(source).forward)
    got, want = run(convert(archive, ["f32[n,4,6,8]"]), [IMAGE]), leaves(load(archive)(IMAGE))
    for i in range(0, len(want), 2):
        assert got[i + 1] == pytest.approx(want[i + 1])
        assert_within_a_step(got[i], want[i], want[i + 1], exact)


def test_a_fraction_that_keeps_no_size_converts():
    agree(lambda x: F.interpolate(q(x), scale_factor=1.3), IMAGE, exact=1)


def test_exact_ops_stay_on_integers():
    model = agree(lambda x: torch.cat([F.max_pool2d(q(x).relu(), 2).transpose(1, 2)] * 2), IMAGE)
    assert [name for name in op_types(model) if "uantize" in name] == ["QuantizeLinear", "DequantizeLinear"]


def per_channel(x):
    return torch.quantize_per_channel(x, SCALES, ZEROS, 1, torch.quint8)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: q(x), "returns a quantized tensor.* DeQuantStub"),
        (lambda x: q(x).argsort(), "aten.argsort: is not supported on a quantized tensor; put a DeQuantStub"),
        (lambda x: per_channel(x)[0].dequantize(), "aten.select.int: .* per channel; dequantize it first"),
        (lambda x: q(x, 0.1, 0, torch.qint32).tanh().dequantize(), "aten.tanh: is not supported"),
        (lambda x: q(x, 0.1, 0, torch.quint4x2).dequantize(), "another type than quint8"),
        (lambda x: F.interpolate(q(x), scale_factor=2.1).dequantize(), "kernels disagree; give the size"),
        (lambda x: F.adaptive_avg_pool3d(q(x), 2).dequantize(), "needs a batch axis"),
        (lambda x: F.hardsigmoid(q(x)[0], True).dequantize(), "changes in place the scale"),
    ],
)
def test_refusals(function, message):
    with pytest.raises(CompileError, match=message) as refusal:
        convert(save(function, [IMAGE]))
    assert "--keep-custom-ops" not in str(refusal.value)
