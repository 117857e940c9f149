"""Fusions and folded weights, against PyTorch."""

import math

import pytest
import torch
from torch import nn

from support.harness import check, f32, i64, op_types


class Model(nn.Module):
    """`function(self, x)`, with the given modules and tensors as attributes."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part if isinstance(part, nn.Module) else nn.Parameter(part))
        self.eval()

    def forward(self, x):
        return self.function(self, x)


def batch_norm(channels):
    layer = nn.BatchNorm2d(channels)
    layer.running_mean, layer.running_var = f32(channels), f32(channels).abs() + 0.1
    layer.weight.data, layer.bias.data = f32(channels), f32(channels)
    return layer


def layer_norm(m, x):
    centered = x - x.mean(-1, keepdim=True)
    return m.gain * (centered / (centered.pow(2).mean(-1, keepdim=True) + 1e-3).sqrt()) + m.bias


def rms_norm(m, x):
    return m.gain * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-3))


def tanh_gelu(_, x):
    return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x.pow(3))))


def packed_projections(m, x):
    first, second = m.weight.chunk(2)
    return x @ first.t() - x @ (second * 0.5).t()


IMAGE, ROWS = f32(2, 4, 5, 5), f32(2, 3, 4)
CASES = {
    "conv_bn": (nn.Sequential(nn.Conv2d(4, 70, 3, groups=2), batch_norm(70)), IMAGE, ["Conv"]),
    "pad_conv_bn": (
        nn.Sequential(nn.ZeroPad2d((1, 0, 2, 1)), nn.Conv2d(4, 6, 3, padding=1, bias=False), batch_norm(6)),
        IMAGE,
        ["Conv"],
    ),
    "transposed_conv_bn": (
        nn.Sequential(nn.ConvTranspose2d(4, 6, 2), batch_norm(6)),
        IMAGE,
        ["ConvTranspose"],
    ),
    "conv_affine": (
        Model(lambda m, x: m.conv(x) * m.a + m.b, conv=nn.Conv2d(4, 3, 3), a=f32(3, 1, 1), b=f32(1, 3, 1, 1)),
        IMAGE,
        ["Conv"],
    ),
    "conv_times_row": (
        Model(lambda m, x: m.conv(x) * m.a, conv=nn.Conv2d(4, 3, 3), a=f32(3)),
        IMAGE,
        ["Conv", "Mul"],
    ),
    "gemm": (Model(lambda m, x: x.t() @ m.w + m.b, w=f32(3, 40), b=f32(40)), f32(3, 2), ["Gemm"]),
    "tanh_gelu": (Model(tanh_gelu), ROWS, ["Gelu"]),
    "layer_norm": (Model(layer_norm, gain=f32(4), bias=f32(4)), ROWS, ["LayerNormalization"]),
    "rms_norm": (Model(rms_norm, gain=f32(4)), ROWS, ["RMSNormalization"]),
    "parts_of_a_weight": (Model(packed_projections, weight=f32(20000, 4)), ROWS, ["MatMul", "MatMul", "Sub"]),
    "weight_norm": (nn.utils.parametrizations.weight_norm(nn.Linear(4, 20000)), ROWS, ["MatMul", "Add"]),
}


@pytest.mark.parametrize("name", CASES)
def test_becomes(name):
    model, x, expected = CASES[name]
    assert op_types(check(model.eval(), (x,), opset=23)) == expected


@pytest.mark.parametrize("rows", [10, 9000])
def test_tied_weights_are_stored_once(rows):
    model = Model(
        lambda m, ids: nn.functional.linear(m.embed(ids), m.embed.weight), embed=nn.Embedding(rows, 8)
    )
    stored = check(model, (i64(2, 3, low=0),)).graph.initializer
    assert [tensor.name for tensor in stored] == ["embed.weight"]


def test_sizes_leave_no_arithmetic():
    def heads(x):
        batch, length, width = x.shape
        y = x.view(batch, length, 2, width // 2).transpose(1, 2).softmax(-1)
        return y.transpose(1, 2).reshape(batch, length, width)

    model = check(heads, (ROWS,), (f32(0, 2, 4),), (f32(5, 1, 4),), inputs=["f32[n,s,4]"])
    assert op_types(model) == ["Reshape", "Transpose", "Softmax", "Transpose", "Reshape"]
