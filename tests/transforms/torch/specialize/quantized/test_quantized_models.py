"""Whole models, as PyTorch's own tools quantize them."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import torch.ao.nn.quantizable as quantizable
import torch.ao.quantization as quantization
from torch import nn
from torch.ao.quantization import quantize_fx

import torchdown
from support.harness import convert, f32, leaves, load, op_types, run, save

pytestmark = pytest.mark.filterwarnings("ignore")
CONFIG = quantization.QConfig(
    quantization.MinMaxObserver.with_args(reduce_range=True), quantization.default_per_channel_weight_observer
)


def eagerly(model, *args):
    model.eval().qconfig = CONFIG
    model = quantization.prepare(model)
    model(*args)
    return quantization.convert(model)


def assert_close(archive, specs, *runs, steps=2):
    """A level that rounds the other way in one layer may move the result by more than one."""
    model = convert(archive, specs)
    for args in runs:
        for got, want in zip(run(model, args), leaves(load(archive)(*args)), strict=True):
            assert got.shape == want.shape
            apart = np.abs(got - want) / np.diff(np.unique(want)).min()
            assert apart.max() < steps + 0.01 and np.mean(apart < 0.01) > 0.7
    return model


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(3, 2)
        )
        self.body = nn.Sequential(nn.Conv2d(8, 8, 3, padding=1, groups=8), nn.ReLU6(inplace=True))
        self.head = nn.Linear(16, 40)

    def forward(self, x):
        x = self.stem(x)
        return self.head(torch.cat([x, torch.relu(x + self.body(x))], 1).mean((2, 3)))


@pytest.mark.parametrize("via", ["trace", "script"])
def test_a_graph_mode_model_runs_in_integer_kernels(via, tmp_path):
    x = f32(8, 3, 12, 12)
    model = quantize_fx.prepare_fx(
        Block().eval(), quantization.get_default_qconfig_mapping().set_global(CONFIG), (x,)
    )
    model(x)
    model = assert_close(
        save(quantize_fx.convert_fx(model), [x], via), ["f32[n,3,12,12]"], [x], [f32(3, 3, 12, 12)]
    )
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "optimized.onnx")
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    kernels = op_types(onnx.load(options.optimized_model_filepath))
    assert (kernels.count("QuantizeLinear"), kernels.count("DequantizeLinear")) == (1, 1)
    assert kernels.count("QLinearConv") == 2 and "GatherElements" not in kernels


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.quantize, self.dequantize = quantization.QuantStub(), quantization.DeQuantStub()
        self.attention = nn.MultiheadAttention(8, 2)

    def forward(self, x):
        x = self.quantize(x)
        return self.dequantize(self.attention(x, x, x)[0])


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.quantize, self.dequantize = quantization.QuantStub(), quantization.DeQuantStub()
        self.lstm = nn.LSTM(8, 6, bidirectional=True)

    def forward(self, x):
        return self.dequantize(self.lstm(self.quantize(x))[0])


@pytest.mark.parametrize("via", ["trace", "script"])
@pytest.mark.parametrize("kind", [Attending, Recurrent])
def test_quantizable_modules(kind, via):
    x = f32(4, 5, 8)
    model = eagerly(kind(), x)
    assert any(
        isinstance(each, quantizable.LSTM | quantizable.MultiheadAttention) for each in model.modules()
    )
    if via == "trace":
        assert_close(save(model, [x]), ["f32[4,5,8]"], [x])
    else:
        assert_close(save(model, via=via), ["f32[t,n,8]"], [x], [f32(7, 3, 8)])


def test_weights_stay_references_and_ops_keep_their_scopes(tmp_path):
    model = nn.Sequential(
        quantization.QuantStub(), nn.Conv1d(16, 16, 3), nn.Linear(30, 9), quantization.DeQuantStub()
    )
    x = f32(2, 16, 32)
    (tmp_path / "model.pt").write_bytes(save(eagerly(model, x), via="script"))
    module = torchdown.run_passes(torchdown.load(tmp_path / "model.pt", ["f32[2,16,32]"]), "to-onnx")
    text = str(module)
    assert len(re.findall(r"#prim.weight<[iu]8\[(16,16,3|9,30|30,9)\]", text)) == 2
    assert re.search(r'onnx.Conv\(.* scope = "Sequential/Conv1d\[1\]"', text)
    assert re.search(r'onnx.QuantizeLinear\(.*scope = "Sequential/Linear\[2\]"', text)
