import io

import numpy as np
import onnx
import pytest
import torch
from torch import nn
from torch.ao.quantization.quantize_fx import prepare_qat_fx

from support.harness import assert_same, check, convert, f32, leaves, load, op_types, run, save, session
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("ignore")
aten, quantization = torch.ops.aten, torch.ao.quantization


@pytest.mark.parametrize(("low", "high"), [(0, 127), (0, 255), (-128, 127), (-7, 7), (0, 1000)])
@pytest.mark.parametrize("is_symmetric", [False, True])
def test_parameters_follow_from_the_range(low, high, is_symmetric):
    def observe(*tensors):
        return aten._fused_moving_avg_obs_fq_helper_functional(
            *tensors, 0.25, low, high, 0, True, is_symmetric
        )

    sizes = torch.tensor([0, 1e-42, 1e-6, 1e-3, 1, 1e4]).repeat_interleave(20)
    least, most = (torch.stack([f32(120), f32(120)]) * sizes).aminmax(dim=0)
    least[-2:], most[-2:] = np.inf, -np.inf
    x, rest = f32(120, 3) * sizes[:, None], [least, most, torch.ones(120), torch.zeros(120).int()]
    flags = [[torch.tensor([on]) for on in each] for each in ((0, 1), (1, 1), (1, 0), (0, 0))]
    check(observe, *([x, *each, *rest] for each in flags))


def prepared(version=1, is_stopped=True, width=8):
    """Version 1 has the fused operator, and 0 has its observers in Python."""
    model = nn.Sequential(
        nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), nn.ReLU(), nn.Conv2d(width, width, 3)
    )
    mapping = quantization.get_default_qat_qconfig_mapping("qnnpack" if width < 8 else "x86", version)
    model = prepare_qat_fx(model, mapping, (f32(1, 3, 8, 8),))
    model(f32(4, 3, 8, 8))
    return (model.apply(quantization.disable_observer) if is_stopped else model).eval()


def saved(model, x, via):
    if via != "decomposed":
        return save(model, [x], via), via
    stream = io.BytesIO()
    torch.export.save(torch.export.export(model, (x,)).run_decompositions(), stream)
    return stream.getvalue(), "export"


def assert_within_a_step(got, want, model):
    steps = np.abs(got - want.detach().numpy()) / model.activation_post_process_2.scale.item()
    assert steps.max() < 1.01 and np.mean(steps > 0.01) < 0.05


@pytest.mark.parametrize(
    ("via", "version", "width"),
    [
        ("script", 1, 8),
        ("trace", 1, 100),
        ("export", 1, 4),
        ("decomposed", 1, 8),
        ("script", 0, 8),
        ("trace", 0, 100),
    ],
)
def test_stopped_observers_leave_integer_weights_and_no_state(via, version, width):
    model, x = prepared(version, width=width), f32(2, 3, 8, 8)
    converted = convert(saved(model, x, via)[0], ["f32[2,3,8,8]"])
    assert len(converted.graph.input) == len(converted.graph.output) == 1
    kernels = [each.data_type for each in converted.graph.initializer if each.dims[2:] == [3, 3]]
    assert len(kernels) == 2 and set(kernels) <= {onnx.TensorProto.INT8, onnx.TensorProto.UINT8}
    assert op_types(converted).count("QuantizeLinear") == 3
    assert_within_a_step(run(converted, [x])[0], model(x), model)


@pytest.mark.parametrize(
    ("via", "version"), [("script", 1), ("trace", 1), ("export", 1), ("decomposed", 1), ("script", 0)]
)
def test_running_observers_are_state(via, version):
    archive, via = saved(prepared(version, is_stopped=False), f32(2, 3, 8, 8), via)
    model, runner, state = load(archive, via), session(convert(archive, ["f32[2,3,8,8]"])), {}
    first, names = runner.get_inputs()[0].name, [each.name for each in runner.get_outputs()]
    for gain in (30, 1, 0.1):
        x = f32(2, 3, 8, 8) * gain
        got, *rest = runner.run(None, {first: x.numpy(), **state})
        state = {name.removesuffix(".next"): value for name, value in zip(names[1:], rest)}
        want, buffers = model(x), model.state_dict()
        assert np.abs(got - leaves(want)[0]).max() < 1.01 * buffers["activation_post_process_2.scale"].item()
        assert len(state) >= 10
        assert_same([*state.values()], leaves([buffers[name] for name in state]))


def test_disabled_fake_quantization_leaves_the_float_model():
    model = check(prepared().apply(quantization.disable_fake_quant), [f32(2, 3, 8, 8)], via="script")
    assert "QuantizeLinear" not in op_types(model)


def test_an_observer_that_has_seen_no_channels_is_refused():
    model = quantization.default_fused_per_channel_wt_fake_quant()
    with pytest.raises(CompileError, match="has seen no data; run the model"):
        convert(save(model.eval(), via="script"), ["f32[2,3]"])
