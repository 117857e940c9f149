"""`--dtype` on PyTorch programs that a blanket cast gets wrong."""

import io
import math
import re

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from onnx import TensorProto
from torch import nn

import torchdown
from support.harness import convert, f32, leaves, op_types, run, save, session, specs_of
from support.onnx_models import to_bytes
from support.rounding import run_rounding

LOWEST = torch.finfo(torch.float32).min
STORED = {"f16": TensorProto.FLOAT16, "bf16": TensorProto.BFLOAT16, "f32": TensorProto.FLOAT}


class Layers(nn.Module):
    """`function(self, *inputs)`, with two linear layers to call."""

    def __init__(self, function, **buffers):
        super().__init__()
        self.function, self.a, self.b = function, nn.Linear(32, 32), nn.Linear(32, 32)
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer)
        self.eval().requires_grad_(False)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def narrowed(model, *args, via="trace", dims="static", **options):
    options = {"dtype": "f16", "keep_io_types": True} | options
    return convert(save(model, args, via), specs_of(args, dims), **options)


def assert_near(got, want, tolerance=0.01):
    for actual, expected in zip(leaves(got), leaves(want), strict=True):
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def matrices(model):
    return [each for each in model.graph.initializer if len(each.dims) > 1 and math.prod(each.dims) > 256]


def rotate(m, x):
    angle = (torch.arange(x.size(1))[:, None] + 100_001) * m.frequencies
    return m.b(m.a(x) * angle.cos())


def spelled_softmax(m, x):
    weights = (m.a(x) + 20).exp()
    return m.b(weights / weights.sum(-1, keepdim=True) * 32)


def spelled_layer_norm(m, x):
    y = m.a(x * 1000)
    y = y - y.mean(-1, keepdim=True)
    return m.b(y / ((y * y).mean(-1, keepdim=True) + 1e-5).sqrt())


def gate_before_large_weights(m, x):
    y = x @ (m.a.weight * 200)
    return F.rms_norm((y.relu() * y) @ (m.b.weight * 200), [32])


def attend(m, x, masked):
    hidden = torch.ones(6, 6).triu().bool()  # All of the first row.
    return m.b(masked(m.a(x) @ x.mT - 40, hidden).softmax(-1) @ x)


HAZARDS = {
    "squares": lambda m, x: m.b(F.rms_norm(m.a(x * 200) * 3, [32])),
    "spelled_layer_norm": spelled_layer_norm,
    "spelled_softmax": spelled_softmax,
    "long_sum": lambda m, x: m.b(m.a(x).abs().repeat(1, 40_000, 1).sum(1) / 240_000),
    "gram_matrix": lambda m, x: (y := (m.a(x) + 9).repeat(1, 400, 1)).mT @ y / 2400,
    "epsilon": lambda m, x: m.b(F.normalize(m.a(x) * (x > 9), dim=-1) + x),
    "guarded_log": lambda m, x: m.b((m.a(x).relu() + 1e-10).log()),
    "log_of_sigmoid": lambda m, x: (1 - (m.a(x).tanh() + 9).sigmoid()).log(),
    "scaled_up_and_down": lambda m, x: m.b(m.a(x * 1e6) / 1e6),
    "scaled_down_and_up": lambda m, x: m.b(m.a(x) * 1e-9 @ m.b.weight * 1e9),
    "rotary_angles": rotate,
    "distances": lambda m, x: m.b(m.a(x) + (at := torch.arange(32.0) + x.size(1) * 9000) - at.flip(0)),
    "floored": lambda m, x: m.a(x) + (x * 4097).floor() % 2,
    "filled_mask": lambda m, x: attend(m, x, lambda s, hidden: s.masked_fill(hidden, LOWEST)),
    "two_masks": lambda m, x: attend(m, x, lambda s, hidden: s + hidden * -1e9 + hidden.flip(1) * -1e9),
    "mild_mask": lambda m, x: attend(m, x, lambda s, hidden: s + hidden * -1e4),
    "lowest_of_f16": lambda m, x: attend(m, x, lambda s, hidden: s + hidden * -65504.0),
    "infinite_mask": lambda m, x: m.a(x).masked_fill(x > 0, -math.inf),
    "operator_without_f16": lambda m, x: m.b(F.celu(m.a(x))),
    "gate_before_large_weights": gate_before_large_weights,
    "far_limits": lambda m, x: m.b(m.a(x).clamp(-1e6, 1e6)),
}


@pytest.mark.parametrize("name", HAZARDS)
def test_f16_keeps_range_and_digits(name):
    model, x = Layers(HAZARDS[name], frequencies=0.9 ** torch.arange(32.0)), f32(1, 6, 32)
    converted = narrowed(model, x, dims="named")
    assert_near(run(converted, [x]), model(x))
    assert_near(run_rounding(converted, x.numpy()), model(x))
    assert {each.data_type for each in matrices(converted)} == {TensorProto.FLOAT16}


@pytest.mark.parametrize("opset", [13, 17, 22, 23])
@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_an_encoder_at_each_opset(dtype, opset):
    layer = nn.TransformerEncoderLayer(32, 2, 64, activation="gelu", batch_first=True)
    model, ids = nn.Sequential(nn.Embedding(50, 32), layer).eval(), torch.randint(50, (2, 5))
    converted = narrowed(model, ids, via="export", dtype=dtype, opset=opset)
    assert_near(run(converted, [ids]), model(ids), 0.02)
    assert {each.data_type for each in matrices(converted)} == {STORED[dtype]}
    assert op_types(converted).count("Cast") <= 10


def test_masked_outputs_stay_finite_and_infinities_infinite():
    def function(m, x):
        return m.a(x).masked_fill(x > 0, LOWEST).masked_fill(x > 1, -math.inf)

    x = f32(2, 32).half().float()
    (y,) = run(narrowed(Layers(function), x, keep_io_types=False), [x.half()])
    assert y.dtype == np.float16
    assert {*y[(x > 0) & (x <= 1)]} == {-65504} and {*y[x > 1]} == {-np.inf}


def test_a_table_of_masks_is_no_weight():
    masks = torch.full([40, 32], LOWEST).triu()
    model = Layers(lambda m, x, at: m.b((m.a(x) + m.masks[at]).softmax(-1)), masks=masks)
    x, at = f32(3, 32), torch.tensor([0, 5, 39])
    assert_near(run_rounding(narrowed(model, x, at), x.numpy(), at.numpy()), model(x, at))


def test_another_constant_is_not_clamped():
    model, x = Layers(lambda m, x: m.a(x).masked_fill(x > 0, 1e6)), f32(2, 32)
    with pytest.raises(
        torchdown.CompileError, match=r"1e\+06 goes into the output 'output'.*--keep-io-types"
    ):
        narrowed(model, x, keep_io_types=False)
    assert_near(run(narrowed(model, x), [x]), model(x), 1e-8)


@pytest.mark.parametrize(
    ("function", "advice"),
    [(lambda m, x: m.b(m.a(x)), "a"), (lambda m, x: m.b(x @ m.a.weight.T), "a.weight")],
)
def test_a_weight_that_does_not_fit_is_refused_with_advice_that_works(function, advice):
    model, x = Layers(function), f32(1, 2, 32)
    model.a.weight.data[3, 4] = -1e6
    with pytest.raises(torchdown.CompileError, match=r"the weight 'a.weight' reaches 1e\+06") as refusal:
        narrowed(model, x)
    assert re.findall(r"--except ([\w.]+)", str(refusal.value)) == [advice]
    assert_near(run_rounding(narrowed(model, x, except_scopes=[advice]), x.numpy()), model(x))
    assert_near(run(narrowed(model, x, dtype="bf16"), [x]), model(x), 0.02)


@pytest.mark.parametrize("width", [16, 2048])
@pytest.mark.parametrize(
    ("options", "stored"), [({}, "f16"), ({"dtype": "bf16"}, "bf16"), ({"except_scopes": ["2"]}, "f32")]
)
def test_tied_weights_are_stored_once(options, stored, width):
    model = nn.Sequential(nn.Embedding(40, width), nn.Tanh(), nn.Linear(width, 40, bias=False)).eval()
    model[2].weight, ids = model[0].weight, torch.randint(40, (2, 3))
    converted = narrowed(model, ids, **options)
    assert [each.data_type for each in matrices(converted)] == [STORED[stored]]
    assert_near(run(converted, [ids]), model(ids))


class Flow(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell, self.rnn = nn.Linear(32, 32), nn.GRU(32, 32)

    def forward(self, x, trips: int):
        total, rows = torch.zeros_like(x), [x]
        for trip in range(trips):
            step = self.cell(x).tanh() if trip % 2 == 0 else x.relu()
            total = total + step
            if trip < 3:
                rows.append(self.cell(rows[-1]))
        return total / trips, self.rnn(torch.stack(rows))[0]


@pytest.mark.parametrize("opset", [13, 20])
@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_branches_loops_and_sequences(dtype, opset):
    archive, x = save(model := Flow().eval(), via="script"), f32(2, 32)
    converted = convert(archive, ["f32[n,32]", "i64[]"], dtype=dtype, keep_io_types=True, opset=opset)
    assert_near(run(converted, [x, 3000]), model(x, 3000), 0.02 if dtype == "bf16" else 0.003)
    assert {each.data_type for each in matrices(converted)} == {STORED[dtype]}


class Meter(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.total = nn.Linear(32, 32), torch.full([32], 3000.0)

    def forward(self, x, scale: float):
        self.total = self.total + self.layer(x).sigmoid()
        return self.total * scale


def test_state_follows_the_inputs_and_numbers_stay_exact():
    archive, x = save(model := Meter().eval(), via="script"), f32(32)
    half = convert(archive, ["f32[32]", "scale:f64[]"], dtype="f16")
    types = {port.name: port.type.tensor_type.elem_type for port in (*half.graph.input, *half.graph.output)}
    assert types.pop("scale") == TensorProto.DOUBLE
    assert types == dict.fromkeys(["x", "total", "output", "total.next"], TensorProto.FLOAT16)
    kept = session(convert(archive, ["f32[32]", "scale:f64[]"], dtype="f16", keep_io_types=True))
    _, total = kept.run(None, {"x": x.numpy(), "scale": np.array(0.5)})
    assert_near(total - 3000, model(x, 1.0) - 3000)


def test_random_numbers_keep_their_digits():
    model = Layers(lambda m, x: (1 - torch.rand_like(m.a(x))).log())
    assert np.isfinite(run(narrowed(model, x := f32(4000, 32)), [x])).all()


def constants_and_folds(m, x):
    y = F.batch_norm(F.conv1d(x[..., None], m.a.weight[..., None]), m.b.bias, m.a.bias.abs())[..., 0]
    y = F.gelu(m.b(y) * (1 + m.a.bias) + 0.1) + torch.full_like(x, 0.3)
    y = y + (x * 0.3).t()[::2].t().repeat(1, 2)
    return torch.cat([y, (y.relu() * 0 + 1e-9).log(), torch.arange(300, 332).to(x.dtype)[None] / 7])


@pytest.mark.parametrize("via", ["trace", "export"])
@pytest.mark.parametrize("narrow", [torch.float16, torch.bfloat16])
def test_f32_from_a_half_checkpoint_has_no_rounding_left(narrow, via):
    model, x = Layers(constants_and_folds).to(narrow), f32(2, 32)
    converted = convert(save(model, [x.to(narrow)], via), [f"{str(narrow)[6:]}[2,32]"], dtype="f32")
    np.testing.assert_allclose(run(converted, [x])[0], leaves(model.float()(x))[0], 1e-5, 1e-5)


def test_the_options_of_the_pass_do_what_the_settings_do():
    archive, outputs = save(Layers(constants_and_folds).half(), [f32(2, 32).half()]), []
    for settings, passes in [
        ({"dtype": "f32", "except_scopes": ["b"]}, "to-onnx"),
        ({}, 'onnx-set-dtype{dtype=f32 except_scopes="b"},to-onnx'),
    ]:
        module = torchdown.load(io.BytesIO(archive), ["f16[2,32]"], **settings)
        outputs.append(to_bytes(torchdown.run_passes(module, passes)))
    assert outputs[0] == outputs[1]


def test_no_cast_hides_the_strides_that_the_program_reads():
    model, x = Layers(lambda m, x: (x * 2)[:, 3:].as_strided([2, 32], [16, 1])), f32(2, 32).half()
    widened = convert(save(model, [x]), ["f16[2,32]"], dtype="f32")
    np.testing.assert_array_equal(run(widened, [x.float()])[0], model(x.float()))


def test_f16_from_bf16_and_from_mixed_precision():
    model, x = (
        Layers(lambda m, x: m.b(F.layer_norm(m.a(x.bfloat16()).float(), [32]).half()).float()),
        f32(2, 32),
    )
    model.a.bfloat16(), model.b.half()
    converted = narrowed(model, x)
    assert {each.data_type for each in matrices(converted)} == {TensorProto.FLOAT16}
    assert_near(run(converted, [x]), model(x), 0.02)


@pytest.mark.parametrize("dtype", ["f32", "f16"])
def test_an_f64_model(dtype):
    def function(m, x):
        return m.b(m.a(x).masked_fill(x > -9, torch.finfo(x.dtype).min).softmax(-1) + x).sum()

    model, x = Layers(function).double(), f32(2, 32).double()
    converted = narrowed(model, x, dtype=dtype, keep_io_types=False)
    assert {each.data_type for each in matrices(converted)} == {STORED[dtype]}
    (y,) = run(converted, [x.float() if dtype == "f32" else x.half()])
    assert y.dtype.itemsize * 8 == int(dtype[1:])
    assert_near(y, model(x))


@pytest.mark.parametrize(("source", "dtype"), [("float32", "f16"), ("bfloat16", "f32"), ("float16", "bf16")])
def test_text_after_any_step_resumes_to_the_same_bytes(source, dtype):
    model = Layers(constants_and_folds).to(getattr(torch, source))
    archive, texts = save(model, [f32(2, 32).to(getattr(torch, source))]), set()
    module = torchdown.load(io.BytesIO(archive), [f"{source}[2,32]"], dtype=dtype, except_scopes=["b"])
    whole = to_bytes(torchdown.run_passes(module, after=lambda _: texts.add(to_bytes(module, format="mlir"))))
    for text in texts:
        assert (
            to_bytes(torchdown.run_passes(torchdown.load(io.BytesIO(text), weights=[io.BytesIO(archive)])))
            == whole
        )
