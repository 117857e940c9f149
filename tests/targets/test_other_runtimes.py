"""Spellings for other runtimes keep the values, also on the reference evaluator, which ignores lengths."""

import io

import onnx
import pytest
import torch
import torch.nn.functional as F
from onnx.reference import ReferenceEvaluator
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import torchdown
from support.harness import assert_same, bools, check, convert, f32, i64, leaves, op_types, save
from torchdown.ir import program
from torchdown.targets.runtimes import TARGETS
from torchdown.tools import cli, opt


class Packed(torch.nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def forward(self, x, lengths, state):
        packed = pack_padded_sequence(x, lengths, enforce_sorted=False)
        is_lstm = isinstance(self.layer, torch.nn.LSTM)
        y, last = self.layer(
            packed, (state[..., : self.layer.proj_size or 4], state * 3) if is_lstm else state
        )
        return pad_packed_sequence(y)[0], last


LAYERS = {
    "rnn": lambda: torch.nn.RNN(3, 4, bidirectional=True),
    "gru": lambda: torch.nn.GRU(3, 4, 2),
    "lstm": lambda: torch.nn.LSTM(3, 4, bidirectional=True),
    "projected": lambda: torch.nn.LSTM(3, 4, 2, proj_size=2),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("layer", "target"), [*((name, None) for name in LAYERS), ("lstm", "tract")])
def test_a_packed_layer_does_not_depend_on_sequence_lens(layer, target):
    model, x = Packed(LAYERS[layer]()).eval(), f32(40, 3, 3)
    x[2:, 0] = torch.nan  # Padding may hold anything.
    args = x, torch.tensor([2, 40, 7]), f32(2, 3, 4)
    converted = check(model, args, inputs=["f32[t,b,3]", "i64[b]", "f32[2,b,4]"], target=target)
    feeds = {port.name: value for port, value in zip(converted.graph.input, leaves(args))}
    assert_same(ReferenceEvaluator(converted).run(None, feeds), leaves(model(*args)))


def test_large_weights_do_not_move_a_cell_state_that_has_ended():
    layer = torch.nn.LSTM(3, 4)
    layer.weight_hh_l0.data *= 1e6
    check(Packed(layer).eval(), (f32(6, 2, 3), torch.tensor([2, 6]), f32(1, 2, 4)), target="tract")


def hashed(x: torch.Tensor):
    return torch.tensor((x.size(0) * 63641362238467931 + 1) % (x.size(0) + 4))


def test_a_remainder_that_f64_cannot_hold_stays_in_integers():
    check(hashed, (f32(5),), (f32(7),), inputs=["f32[n]"], via="script", target="tract")


@pytest.mark.parametrize("spec", ["f32[2,3,n]", "f32[2,3,1001]"])
def test_fourier_transforms_of_any_length_stay_in_f32(spec):
    def spectra(x):
        return torch.view_as_real(torch.fft.rfft(x, norm="ortho")), torch.fft.ifft(torch.fft.fft(x)).real

    lengths = (1001, 1, 3, 64) if "n" in spec else (1001,)
    converted = check(spectra, *((f32(2, 3, n),) for n in lengths), inputs=[spec])
    assert "to: int = 11" not in onnx.printer.to_text(converted)


def mixed(x, flags, whole):
    special = torch.log(x.round())
    return (
        F.interpolate(x, scale_factor=2, mode="linear"),
        F.interpolate(x, size=7, mode="linear", align_corners=True),
        F.layer_norm(x, [5], x[0, 0]),
        F.grid_sample(x[None, None], x[None, None, :, :, :3].tanh(), align_corners=False),
        flags.cumsum(-1),
        flags[:, None] & flags[None, :],
        (special.isnan(), special.isinf(), special.isneginf(), special.isposinf(), special.sum().isnan()),
        (whole.to(torch.uint8), whole.to(torch.int8), whole.to(torch.int16), whole.byte().char()),
        torch.zeros(2).scatter_add(0, flags.long(), x[0, 0]),
        x.roll(7, -1).triu(),
        (special.topk(2)[0], x.sum(2) * torch.arange(3.0), x.mean(0, True) * torch.arange(3.0)[:, None]),
        ((x - x).log().amax(1), (x - x).reciprocal().amin(1), whole.fmod(2**40), whole % -(2**30 + 1)),
        (x.cumsum(0), special.flatten().cumsum(0), x[:0].cumsum(0)),
        (special.amax(1), torch.maximum(x, special), torch.minimum(special, x), special.clamp(min=0.5)),
        (special.logsumexp(1), special.sort(stable=True), x.new_zeros(2, 0), flags.sort(stable=True)),
        (whole.sum(), whole // -7, whole % -7, whole.fmod(7), whole.div(-7, rounding_mode="trunc")),
        (-whole.char(), whole.short() * whole.short(), x - torch.rand(5).floor()),
        (x.mean(-1), (x * 1e4).logsumexp(1), special.nan_to_num(0, 0, -torch.inf).logsumexp(-1, True)),
    )


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_keeps_the_values_and_leaves_no_more_work(target):
    args = f32(2, 3, 5), bools(5), i64(9, low=-(10**6), high=10**6)
    specs = ["f32[n,3,5]", "bool[k]", "i64[9]"]
    check(mixed, args, inputs=specs, target=target)
    module = torchdown.run_passes(torchdown.load(io.BytesIO(save(mixed, args)), specs, target=target))
    once = str(module)
    assert str(torchdown.run_passes(module, "onnx-legalize")) == once


def repeated(x: torch.Tensor):
    for _ in range(x.size(0)):
        x = x.sin()
    return x


@pytest.mark.parametrize(("target", "runtime"), [("opencv", "OpenCV"), ("tract", "tract")])
def test_a_loop_is_refused_where_it_cannot_be_trusted(target, runtime):
    with pytest.raises(torchdown.CompileError, match=f"needs a Loop, which {runtime} does not run"):
        convert(save(repeated, via="script"), ["f32[n]"], target=target)


def test_a_missing_operator_is_refused_by_name():
    with pytest.raises(torchdown.CompileError, match="Det: OpenVINO has no kernel"):
        convert(save(torch.linalg.det, (f32(5, 5),)), ["f32[5,5]"], target="openvino")


def test_an_iteration_that_needs_true_doubles_is_refused():
    with pytest.raises(torchdown.CompileError, match="OpenVINO computes that type in f32"):
        convert(save(torch.linalg.svdvals, (f32(3, 3),)), ["f32[3,3]"], target="openvino")


def test_the_target_is_a_flag_of_both_commands_and_travels_with_the_text(tmp_path):
    model, text, direct, resumed = (str(tmp_path / name) for name in ("m.pt", "m.mlir", "a.onnx", "b.onnx"))
    (tmp_path / "m.pt").write_bytes(save(torch.isnan, (f32(2),)))
    options = [model, "--input", "f32[n]", "--target", "openvino"]
    assert cli.main(["convert", *options, "-o", direct]) == 0
    assert opt.main([*options, "--target", "mlir", "-p", "to-aten", "-o", text]) == 0
    assert opt.main([text, "-p", "to-onnx", "-t", "onnx", "-o", resumed]) == 0
    assert onnx.load(direct) == onnx.load(resumed)
    assert op_types(onnx.load(direct)) == ["Equal", "Not"]


def test_a_target_that_is_unknown_or_comes_too_late_is_refused():
    assert tuple(TARGETS) == program.TARGETS
    archive = save(torch.isnan, (f32(2),))
    with pytest.raises(
        torchdown.CompileError, match="must be onnxruntime, openvino, opencv or tract, not 'tvm'"
    ):
        convert(archive, ["f32[2]"], target="tvm")
    with pytest.raises(torchdown.CompileError, match="an ONNX model keeps its spelling"):
        convert(convert(archive, ["f32[2]"]).SerializeToString(), target="tract")
    module = torchdown.run_passes(torchdown.load(io.BytesIO(archive), ["f32[2]"]))
    with pytest.raises(torchdown.CompileError, match="spelled for another runtime already"):
        torchdown.run_passes(module, "onnx-legalize{target=tract}")
