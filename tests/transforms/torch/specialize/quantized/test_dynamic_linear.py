"""Linear layers with packed weights. The activations get PyTorch's very levels, so nothing is forgiven."""

import numpy as np
import onnx
import pytest
import torch
from torch import nn
from torch.ao.quantization import QConfigMapping, quantize_dynamic_jit, quantize_fx

import torchdown
from support import harness
from support.dynamic_models import FORMS, HALF, PER_CHANNEL, PER_TENSOR, check, largest_weight, quantize
from support.harness import f32, op_types
from support.quantized_programs import optimised

ops = torch.ops.quantized


def mlp():
    return nn.Sequential(nn.Linear(16, 24), nn.ReLU(), nn.Linear(24, 5, bias=False), nn.Linear(5, 1))


class Packed(nn.Module):
    def __init__(self, weight, reduce_range=True):
        super().__init__()
        self.packed, self.reduce_range = ops.linear_prepack(weight, f32(len(weight))), reduce_range

    def forward(self, x):
        return torch.ops.quantized.linear_dynamic(x, self.packed, self.reduce_range)


def seven_bits(*shape):
    """Without VNNI, PyTorch itself saturates on larger weights unless it reduces the range."""
    return harness.i64(*shape, low=-64, high=64).to(torch.int8)


def per_tensor(levels, zero_point=0):
    return torch._make_per_tensor_quantized_tensor(levels, 0.01, zero_point)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("qconfig", [PER_TENSOR, PER_CHANNEL], ids=["tensor", "channel"])
def test_int8_layers_become_fused_integer_products(form, qconfig):
    runs = (f32(2, 3, 16),), (f32(1, 7, 16) * 30,), (f32(0, 2, 16),)
    model = check(quantize(mlp(), qconfig), *runs, form=form, inputs=["f32[n,t,16]"])
    assert largest_weight(model) == "INT8"
    kernels = optimised(model)
    assert kernels.count("MatMulIntegerToFloat") == 3
    assert not {"MatMulInteger", "Cast"} & set(kernels)


@pytest.mark.parametrize("form", FORMS)
def test_half_weights_are_stored_as_half(form):
    model = check(quantize(mlp(), HALF), (f32(2, 16),), form=form)
    assert largest_weight(model) == "FLOAT16"


@pytest.mark.parametrize("qconfig", [PER_TENSOR, HALF], ids=["int8", "f16"])
def test_graph_mode_fuses_the_relu(qconfig):
    x = f32(4, 16)
    prepared = quantize_fx.prepare_fx(mlp().eval(), QConfigMapping().set_global(qconfig), (x,))
    archive = harness.save(quantize_fx.convert_fx(prepared), (x,))
    assert "quantized::linear_relu_dynamic" in str(harness.load(archive).inlined_graph)
    harness.check_archive(archive, (x,))


@pytest.mark.parametrize("qconfig", [PER_CHANNEL, HALF], ids=["int8", "f16"])
def test_quantized_torchscript(qconfig):
    model = quantize_dynamic_jit(torch.jit.script(mlp().eval()), {"": qconfig})
    check(model, (f32(4, 16),), form="script")


@pytest.mark.parametrize("reduce_range", [True, False])
def test_every_kind_of_range(reduce_range):
    x = f32(3, 16)
    inputs = [x, x.abs(), -x.abs(), x.abs() + 5, x * 0, x * 1e-3, x * 1e-4, x * 1e-39, x * 1e30, x[:0]]
    inputs.append(torch.eye(3, 16) * torch.tensor([[3e38], [-2e38], [0]]))
    model = Packed(per_tensor(seven_bits(6, 16)), reduce_range)
    check(model, *((each,) for each in inputs), form="script", inputs=["f32[n,16]"])


@pytest.mark.parametrize("reduce_range", [True, False])
def test_zero_points_of_weights(reduce_range):
    levels, x = seven_bits(6, 16), f32(3, 16)
    by_row = torch._make_per_channel_quantized_tensor(levels, f32(6).abs().double(), harness.i64(6), 0)
    for weight in (per_tensor(levels, -7), by_row):
        check(Packed(weight, reduce_range), (x,), form="script")


@pytest.mark.parametrize("reduce_range", [True, False])
def test_the_largest_products_do_not_saturate(reduce_range):
    levels = torch.tensor([[127] * 64, [-128] * 64], dtype=torch.int8)
    model, x = Packed(per_tensor(levels), reduce_range), torch.ones(2, 64)
    weight, bias = ops.linear_unpack(model.packed)
    converted = harness.convert(harness.save(model, via="script"), ["f32[2,64]"])
    harness.assert_same(harness.run(converted, (x,)), harness.leaves(x @ weight.dequantize().T + bias))


@pytest.mark.parametrize("value", [torch.inf, -torch.inf])
def test_an_infinite_input_gives_no_finite_result(value):
    """In no engine of PyTorch. They differ in whether they raise, or give infinities or NaN."""
    x = f32(2, 16)
    model = harness.convert(harness.save(quantize(mlp()), [x]), ["f32[2,16]"])
    x[0, 5] = value
    assert not np.isfinite(harness.run(model, [x])[0]).any()


def test_an_empty_sum_leaves_the_bias():
    """As QNNPACK does. The x86 engine leaves the result unwritten."""

    def layer(x, levels, bias):
        weight = torch._make_per_tensor_quantized_tensor(levels, 0.01, 2)
        return torch.ops.quantized.linear_dynamic(x, torch.ops.quantized.linear_prepack(weight, bias), True)

    bias = f32(4)
    options = {"via": "script", "inputs": ["f32[n,k]", "i8[m,k]", "f32[m]"]}
    model = harness.check(layer, (f32(2, 3), seven_bits(4, 3), bias), **options)
    assert "MatMulInteger" not in op_types(model)
    np.testing.assert_array_equal(
        harness.run(model, (f32(2, 0), seven_bits(4, 0), bias))[0], bias.expand(2, 4)
    )


def test_a_tie_costs_at_most_one_step():
    """Both ends of a symmetric range lie midway between two levels, and kernels may round either way."""
    model = Packed(torch._make_per_tensor_quantized_tensor(torch.eye(16, dtype=torch.int8), 1.0, 0))
    converted = harness.convert(harness.save(model, via="script"), ["f32[4,16]"])
    for bound in np.linspace(0.1, 1.0, 10):
        x = (f32(4, 16) * 3).clamp(-bound, bound)
        np.testing.assert_allclose(harness.run(converted, (x,))[0], model(x), 0, 2.001 * bound / 127)


def test_products_share_the_quantization_of_their_input():
    class Three(nn.Module):
        def __init__(self):
            super().__init__()
            self.query, self.key, self.value = (nn.Linear(8, 8) for _ in range(3))

        def forward(self, x):
            return self.query(x), self.key(x), self.value(x)

    nodes = op_types(check(quantize(Three()), (f32(2, 3, 8),)))
    assert (nodes.count("ReduceMax"), nodes.count("Clip"), nodes.count("MatMulInteger")) == (1, 1, 3)


def test_packing_as_half_rounds_and_saturates():
    def packing(x, weight, bias):
        packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
        return (
            torch.ops.quantized.linear_dynamic_fp16(x, packed),
            torch.ops.quantized.linear_unpack_fp16(packed)[0],
            torch.ops.quantized.linear_dynamic_fp16_unpacked_weight(x, weight, bias),
        )

    weight = f32(4, 8) * torch.tensor([[1.0], [1e-6], [1e5], [100]])
    harness.check(packing, (f32(3, 8), weight, f32(4)), via="script")


def test_a_weight_on_file_saturates_as_it_is_written(tmp_path):
    weight = f32(600, 500) * 1e5
    program = harness.save(lambda x: ops.linear_dynamic_fp16_unpacked_weight(x, weight, None), (f32(1, 500),))
    (tmp_path / "model.pt").write_bytes(program)
    torchdown.convert(tmp_path / "model.pt", tmp_path / "model.onnx", ["f32[1,500]"])
    [stored] = onnx.load(tmp_path / "model.onnx").graph.initializer
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(stored), weight.clamp(-65504, 65504).half())


@pytest.mark.parametrize("reduce_range", [True, False])
def test_choosing_parameters(reduce_range):
    def choose(x, reduce_range: bool):
        scale, zero_point = torch._choose_qparams_per_tensor(x, reduce_range)
        return torch.tensor(scale).float().log(), zero_point

    class Choose(nn.Module):
        def __init__(self):
            super().__init__()
            self.reduce_range = reduce_range

        def forward(self, x):
            return choose(x, self.reduce_range)

    x = f32(20)
    harness.check(Choose(), *((each,) for each in (x, x.abs(), -x.abs(), x * 0, x * 1e-4)), via="script")


@pytest.mark.parametrize(
    ("spec", "message"),
    [("f32[16]", "rows of 16 features"), ("f32[2,15]", "rows of 16 features"), ("f64[2,16]", "only f32")],
)
def test_what_pytorch_rejects_is_refused(spec, message):
    with pytest.raises(torchdown.CompileError, match=message):
        harness.convert(harness.save(Packed(per_tensor(seven_bits(6, 16))), via="script"), [spec])
