"""ONNX Runtime runs quantized layers in its integer kernels, and they give PyTorch's result to a step."""

import io
import logging

import numpy as np
import onnx
import pytest
import torch
import torch.nn.functional as F
from onnxruntime import quantization
from torch import nn

import torchdown
from support.harness import check, convert, f32, op_types, save
from support.onnx_graphs import run
from support.quantized_programs import chain, grid, optimised, q
from torchdown.ir.computed import Computed

pytestmark = pytest.mark.filterwarnings("ignore")

STEP, SIGNED = 0.043, (-128, 127, torch.int8)
IN_FLOATS = {"Conv", "FusedConv", "Gemm", "FusedGemm", "MatMul", "FusedMatMul", "MatMulNBits", "Max"}
enter, other, leave = grid(0.031, 3, SIGNED), grid(0.057, -9, SIGNED), grid(STEP, -20, SIGNED)


def weight(*shape, axis=0):
    """With the full range of i8, and more channels than a lowering sees the zero points of."""
    levels, count = (f32(*shape) * 99).clamp(-128, 127).to(torch.int8), shape[axis]
    scales, zeros = (1 + f32(count).abs()).double() / 2000, torch.zeros(count, dtype=torch.int64)
    return lambda: q.dequantize_per_channel(levels, scales, zeros, axis, *SIGNED)


FILTERS, ROWS, COLUMNS, BIAS = weight(70, 4, 3, 3), weight(70, 8), weight(8, 70, axis=1), f32(70)
LAYERS = {
    "QLinearConv": lambda x: leave(F.conv2d(enter(x), FILTERS(), BIAS).relu()),
    "ConvInteger": lambda x: F.conv2d(enter(x), FILTERS(), BIAS),
    "QGemm": lambda x: leave(F.relu6(F.linear(enter(x), ROWS(), BIAS))),
    "QLinearMatMul": lambda x: leave(enter(x) @ COLUMNS()),
    "MatMulIntegerToFloat": lambda x: enter(x) @ other(x).mT,
    "QLinearAdd": lambda x: leave((enter(x) + other(x)).relu()),
    "QLinearMul": lambda x: leave(enter(x) * other(x)),
    "QLinearConcat": lambda x: leave(torch.cat([enter(x), other(x)], 1)),
    "QLinearAveragePool": chain(enter, lambda x: F.avg_pool2d(x, 2), leave),
    "QLinearGlobalAveragePool": chain(enter, lambda x: F.adaptive_avg_pool2d(x, 1).flatten(1), leave),
    "QLinearSigmoid": chain(enter, torch.sigmoid, leave),
    "QLinearLeakyRelu": chain(enter, F.leaky_relu, leave),
    "QLinearSoftmax": chain(enter, lambda x: x.softmax(-1), leave),
}


@pytest.mark.parametrize("kernel", LAYERS)
def test_a_layer_is_fused(kernel):
    x = f32(2, 4, 6, 8) * 2
    model = convert(save(LAYERS[kernel], (x,)), ["f32[n,4,h,8]"])
    kernels = optimised(model)
    assert kernel in kernels and IN_FLOATS.isdisjoint(kernels)
    np.testing.assert_allclose(run(model, x)[0], LAYERS[kernel](x), atol=STEP * 1.001)


def test_moves_between_equal_grids_work_on_the_levels():
    steps = [lambda x: F.max_pool2d(x, 2), lambda x: F.interpolate(x, scale_factor=2), lambda x: x.mT[:, 1:]]
    function, x = chain(enter, *(chain(step, enter) for step in steps)), f32(2, 4, 6, 8)
    model = convert(save(function, (x,)), ["f32[n,4,6,8]"])
    assert [name for name in optimised(model) if "Linear" in name] == ["QuantizeLinear", "DequantizeLinear"]
    np.testing.assert_array_equal(run(model, x)[0], function(x))


def test_weights_on_a_tie_get_the_level_that_pytorch_gives():
    weights = f32(300, 4)
    scales, zeros = weights.abs().amax(1) / 126.5, torch.zeros(300, dtype=torch.int64)

    def function(x):
        return x + q.quantize_per_channel(weights, scales, zeros, 0, *SIGNED)

    x = torch.zeros(300, 4)
    np.testing.assert_array_equal(run(convert(save(function, (x,), "export")), x)[0], function(x))


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2))
        self.branch, self.head = nn.Conv2d(8, 8, 3, padding=1), nn.Linear(9, 5)

    def forward(self, x):
        x = self.stem(x)
        return self.head(F.relu(x + self.branch(x)).flatten(2))


@pytest.mark.parametrize("is_dynamic", [False, True])
def test_a_model_from_export_based_quantization(is_dynamic):
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
    from torchao.quantization.pt2e.quantizer import x86_inductor_quantizer as x86

    x, quantizer = f32(4, 3, 8, 8), x86.X86InductorQuantizer()
    config = x86.get_default_x86_inductor_quantization_config(is_dynamic=is_dynamic)
    if is_dynamic:
        quantizer.set_module_type_qconfig(nn.Linear, config)
    else:
        quantizer.set_global(config)
    prepared = prepare_pt2e(torch.export.export(Residual().eval(), (x,)).module(), quantizer)
    prepared(x)
    quantized = convert_pt2e(prepared)
    model = convert(save(quantized, (x,), "export"))
    kernels = optimised(model)
    assert "QGemm" in kernels and (is_dynamic or IN_FLOATS.isdisjoint(kernels))
    np.testing.assert_allclose(run(model, x)[0], quantized(x).detach(), atol=0.01)


@pytest.mark.parametrize("form", quantization.QuantFormat)
def test_a_model_from_onnx_runtimes_quantizer_keeps_its_kernels(form, tmp_path, caplog):
    caplog.set_level(logging.ERROR)
    x, path = f32(4, 3, 8, 8), tmp_path / "quantized.onnx"
    model = convert(save(Residual().eval(), (x,)), ["f32[n,3,8,8]"])

    class Reader(quantization.CalibrationDataReader):
        feeds = iter([{model.graph.input[0].name: x.numpy()}])

        def get_next(self):
            return next(self.feeds, None)

    quantization.quantize_static(
        model, path, Reader(), form, per_channel=True, activation_type=quantization.QuantType.QUInt8
    )
    torchdown.convert(path, output := io.BytesIO())
    before, after = onnx.load(path), onnx.load_from_string(output.getvalue())
    assert "QLinearConv" in optimised(after) and sorted(optimised(after)) == sorted(optimised(before))
    np.testing.assert_array_equal(run(after, x)[0], run(before, x)[0])


def test_sums_of_any_length_do_not_overflow():
    def function(x):
        return grid(1.0, 0)(x) @ grid(1.0, 0)(x).T

    x = torch.full((1, 40_000), 255.0)
    model = convert(save(function, (x,)), ["f32[1,k]"])
    np.testing.assert_allclose(run(model, x)[0], [[40_000 * 255**2]], 1e-3)


class Repeated(nn.Module):
    """The grids and the weight stand outside the loop that uses them."""

    def __init__(self):
        super().__init__()
        self.levels = (f32(64, 64) * 99).clamp(-128, 127).to(torch.int8)

    def forward(self, x):
        y = torch.ops.quantized_decomposed.quantize_per_tensor(x, 0.031, 3, -128, 127, torch.int8)
        real = torch.ops.quantized_decomposed.dequantize_per_tensor(
            y, 0.031, 3, -128, 127, torch.int8
        ).flatten(1)
        weight = torch.ops.quantized_decomposed.dequantize_per_tensor(
            self.levels, 0.001, 0, -128, 127, torch.int8
        )
        total = real
        for _ in range(x.size(0)):
            total = total + real @ weight
        return total


def test_a_loop_around_a_quantized_product():
    check(Repeated().eval(), (f32(3, 8, 8),), inputs=["f32[n,8,8]"], via="script")


def test_a_large_weight_is_shifted_in_pieces(monkeypatch):
    """Its zero points, which are as many as the rows of a vocabulary, fold too."""
    rows, x = weight(70_000, 8), f32(2, 8)

    def function(x):
        return F.linear(enter(x), rows())

    read = Computed.read
    monkeypatch.setattr(Computed, "read", lambda self: read(self) if self.numel <= 70_000 else None)
    model = convert(save(function, (x,)), ["f32[n,8]"])
    assert set(op_types(model)) == {"QuantizeLinear", "DequantizeLinear", "Gemm"}
    np.testing.assert_allclose(run(model, x)[0], function(x), atol=1e-5)
