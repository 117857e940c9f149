"""`torchdown verify` on models that PyTorch has quantized, or that compute in 16 bits."""

import subprocess
import sys
import warnings

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper
from torch import nn
from torch.ao import quantization

from support.deep_quantized import calibrated, convolutions, deep, static_archive
from support.harness import convert, f32, load, run, save
from torchdown.tools.tolerance import Tolerance

FLIPS = "since some fall on the next level"


@pytest.fixture(scope="module")
def static():
    archive = static_archive()
    return archive, convert(archive)


@pytest.fixture(scope="module")
def dynamic():
    with warnings.catch_warnings(action="ignore"):
        layers = [
            x for each in deep(lambda: nn.Linear(128, 128)) for x in (each, nn.GELU(), nn.LayerNorm(128))
        ]
        model = quantization.quantize_dynamic(nn.Sequential(*layers).eval())
    archive = save(model, [f32(256, 128)])
    return archive, convert(archive)


def planted(model, path, op_type, operand, change):
    """A copy in which a constant operand of the last such node of a module is changed, for it alone."""
    model = onnx.load_from_string(model.SerializeToString())
    constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    *_, node = (
        x
        for x in model.graph.node
        if x.name.replace(".", "/").startswith(f"/{path}/") and x.op_type == op_type
    )
    old = constants[node.input[operand]]
    model.graph.initializer.append(numpy_helper.from_array(np.asarray(change(old), old.dtype), "planted"))
    node.input[operand] = "planted"
    return model


def weight_of(model, path):
    """The DequantizeLinear that gives a convolution its weight."""
    (conv,) = (x for x in model.graph.node if x.name.startswith(f"/{path}/") and x.op_type == "Conv")
    return next(x for x in model.graph.node if conv.input[1] in x.output)


@pytest.mark.parametrize("kind", ["static", "dynamic"])
def test_flips_that_spread_through_a_deep_network_are_no_fault(verify, request, kind):
    status, report = verify(*request.getfixturevalue(kind))
    assert status == 0 and FLIPS in report, report


@pytest.mark.parametrize(
    ("operand", "change"),
    [(1, lambda scale: scale * 1.01), (2, lambda zero: zero + 1)],
    ids=["scale", "zero"],
)
def test_a_wrong_grid_is_found(verify, static, operand, change):
    archive, model = static
    status, report = verify(archive, planted(model, "3", "QuantizeLinear", operand, change))
    assert status == 1 and ("diverges is 3\n" in report or "diverges is 4\n" in report), report


def test_scales_along_the_wrong_axis_are_found(verify, static):
    """ONNX Runtime's fused kernel ignores the axis, but other runtimes need not."""
    model = onnx.load_from_string(static[1].SerializeToString())
    next(x for x in weight_of(model, "5").attribute if x.name == "axis").i = 1
    status, report = verify(static[0], model)
    assert status == 1 and "diverges is 5\n" in report, report


def test_a_fault_that_is_below_a_step_is_found(verify, dynamic):
    archive, model = dynamic
    status, report = verify(archive, planted(model, "3", "Add", 1, lambda bias: bias + 0.02))
    assert status == 1 and "diverges is 3\n" in report, report


def full_range():
    """Levels of 255 times weights of 127: two such products do not fit into 16 bits."""
    layer = nn.Linear(64, 16, bias=False)
    layer.weight.data = torch.randn(16, 64).sign()
    model = calibrated([layer], lambda: quantization.get_default_qconfig("qnnpack"), f32(64, 64).clamp(-1, 1))
    return save(model, [f32(8, 64)])


def saturates(archive):
    x = f32(8, 64)
    return not np.allclose(load(archive)(x), run(convert(archive), [x])[0], atol=1)


def test_the_file_is_not_blamed_where_pytorch_saturates(verify):
    archive = full_range()
    status, report = verify(archive, convert(archive))
    assert status == 0 and ("PyTorch's integer products saturate" in report) == saturates(archive), report


def test_a_file_that_saturates_is_found(verify):
    """It says so itself, to be wrong on any CPU: sums are clipped."""
    model = convert(archive := full_range())
    index, last = [(i, x) for i, x in enumerate(model.graph.node) if x.op_type == "QuantizeLinear"][-1]
    model.graph.initializer.append(numpy_helper.from_array(np.float32(8), "most"))
    model.graph.node.insert(index, helper.make_node("Min", [last.input[0], "most"], ["clipped"], "/1/Min"))
    model.graph.node[index + 1].input[0] = "clipped"
    status, report = verify(archive, model)
    assert status == 1 and "diverges is 1\n" in report, report


def test_a_fused_kernel_that_saturates_is_found(verify):
    model = convert(archive := full_range())
    for tensor in model.graph.initializer:
        if tensor.name in [
            name for x in model.graph.node[:] if _reads_weight(x, model) for name in x.input[::2]
        ]:
            levels = numpy_helper.to_array(tensor).astype(np.int16) - 128 * (tensor.data_type == tensor.UINT8)
            tensor.CopyFrom(numpy_helper.from_array(levels.astype(np.int8), tensor.name))
    x = f32(8, 64)
    if np.array_equal(run(model, [x])[0], run(convert(archive), [x])[0]):
        pytest.skip("this CPU does not saturate")
    status, report = verify(archive, model)
    assert status == 1 and "diverges is 1\n" in report and "integer kernel may saturate" in report, report


def _reads_weight(node, model):
    matrices = {each.name for each in model.graph.initializer if len(each.dims) == 2}
    return node.op_type == "DequantizeLinear" and node.input[0] in matrices


@pytest.mark.parametrize("via", ["trace", "export"])
def test_fake_quantization(verify, via):
    config = lambda: quantization.get_default_qat_qconfig("x86")  # noqa: E731
    model = calibrated(convolutions(6), config, f32(8, 16, 16, 16), fake=True)
    converted = convert(archive := save(model, [f32(8, 16, 32, 32)], via))
    status, report = verify(archive, converted)
    assert status == 0 and FLIPS in report, report
    wrong = planted(converted, "3/activation_post_process", "QuantizeLinear", 1, lambda scale: scale * 1.01)
    status, report = verify(archive, wrong)
    assert status == 1 and "diverges is 3.activation_post_process\n" in report, report


def test_flips_inside_a_recurrent_layer(verify):
    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        model = quantization.quantize_dynamic(nn.Sequential(nn.LSTM(64, 128, 2)).eval())
    archive = save(model, [f32(40, 16, 64)])
    status, report = verify(archive, convert(archive))
    assert status == 0 and FLIPS in report, report


def test_operators_that_an_import_registers(tmp_path):
    import torch.ao.quantization.fx._decomposed

    def levels(x):
        ops, grid = torch.ops.quantized_decomposed, (0.03, 3, -128, 127, torch.int8)
        return ops.dequantize_per_tensor(ops.quantize_per_tensor(x, *grid), *grid)

    (tmp_path / "m.pt2").write_bytes(save(levels, [f32(4)], "export"))
    program = "import sys; from torchdown.tools.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, "verify", tmp_path / "m.pt2"], capture_output=True)
    assert done.returncode == 0, done.stderr


class Narrow(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(*deep(lambda: nn.Linear(32, 32), 4))

    def forward(self, x):
        y = self.layers(x)
        return y, y.float(), y.shape[0] * torch.ones(1, dtype=torch.int64)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("via", ["trace", "export"])
def test_inputs_and_outputs_of_16_bits(verify, tmp_path, dtype, via):
    archive = save(Narrow().eval().to(dtype), [f32(64, 32).to(dtype)], via)
    np.savez(tmp_path / "x.npz", f32(64, 32))
    status, report = verify(archive, converted := convert(archive), f"--data={tmp_path / 'x.npz'}")
    assert status == 0 and f"{str(dtype).removeprefix('torch.')}[64,32]" in report, report
    (bias,) = (x for x in converted.graph.initializer if x.name.startswith("layers.1.bias"))
    old = numpy_helper.to_array(bias)
    bias.CopyFrom(numpy_helper.from_array((old + 0.5).astype(old.dtype), bias.name))
    status, report = verify(archive, converted)
    assert status == 1 and "diverges is layers.1\n" in report, report


@pytest.mark.parametrize(
    ("errors", "tolerable"), [([0, 0.2, 0, 0], True), ([0, 0.5, 0, 0], False), ([0.2] * 4, False)]
)
def test_what_other_right_results_allow(errors, tolerable):
    want = np.ones(4, np.float32)
    got = want + np.float32(errors)
    assert Tolerance().compare(got, want, [got + np.float32([0.1, 0, 0, 0])]).is_tolerable == tolerable
