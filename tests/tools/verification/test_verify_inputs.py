"""The inputs, sizes and modes that `verify` runs a model with."""

import sys

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import convert, f32, save
from support.planted import altered, as_file
from support.scoped_models import VIAS, convolutional, encoder, made
from torchdown.tools import cli


@pytest.mark.parametrize("via", VIAS)
def test_several_sizes_for_each_symbol(verify, via):
    _, archive, specs = encoder(via)
    status, report = verify(archive, convert(archive, specs))
    assert status == 0, report
    assert ("recorded inputs, batch=2, seq=5" in report) == (via == "export")
    assert "generated inputs, batch=2, seq=5" in report or via == "script"
    sizes = [line.split(", ")[1:] for line in report.splitlines() if line.startswith("generated")]
    assert all(len(set(each)) == 3 for each in zip(*sizes[:5]))
    assert sizes[5:7] == [["batch=1", "seq=1"], ["batch=0", "seq=5" if via != "script" else "seq=6"]]


class Masked(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(3, 4)

    def forward(self, ids, mask):
        return self.embed(ids) * mask[:, None]


@pytest.mark.parametrize("via", ["trace", "export"])
def test_generated_inputs_do_not_repeat_blank_examples(verify, via):
    archive = save(made(Masked), [torch.zeros(40).long(), torch.zeros(40).long()], via)
    status, report = verify(archive, altered(convert(archive), "embed.weight", element=-1))
    assert status == 1 and "diverges is embed\n" in report


class Containers(nn.Module):
    cache: tuple[torch.Tensor, int]

    def __init__(self):
        super().__init__()
        self.cache = torch.zeros(2), 0

    def forward(self, data: dict[str, torch.Tensor], xs: list[torch.Tensor], gain: float, times: int = 1):
        self.cache = self.cache[0] + xs[0], self.cache[1] + 1
        rows = list(data["a"].unbind())
        return {"y": xs[1] * gain * times + self.cache[0] * self.cache[1]}, rows, None, len(xs)


def test_containers_and_frozen_arguments(verify):
    archive = save(Containers(), via="script")
    specs = ["data.a:f32[n,2]", "xs.0:f32[2]", "xs.1:f32[2]", "cache.0:f32[2]", "gain=2.5", "times=3"]
    converted = convert(archive, specs)
    status, report = verify(archive, converted, "--input=gain=2.5", "--input=times=3")
    assert status == 0, report
    assert "--input gain=LITERAL" in verify(archive, converted)[1]
    status, report = verify(archive, converted, "--input=gain=2.5")
    assert status == 1 and "took the default for times" in report


def test_given_inputs(verify, tmp_path):
    _, archive, specs = convolutional("script")
    converted, file = convert(archive, specs), tmp_path / "inputs.npz"
    for arrays, wanted, text in [
        ({"x": np.ones((7, 3, 4, 4))}, 0, "output float32[7,2]"),
        ({"y": np.ones(1)}, 1, "holds 'y', but the inputs are: x"),
        ({"x": np.ones(1)}, 1, "the model takes f32[batch,3,4,4]"),
        ({"x": np.array([None])}, 1, "as an .npz file of numbers"),
    ]:
        np.savez(file, **arrays)
        status, report = verify(archive, converted, "--data", str(file))
        assert status == wanted and text in report


def test_sizes_that_pytorch_rejects_are_passed_over_and_mentioned(verify):
    archive = save(nn.Linear(8, 2), via="script")
    converted = convert(archive, ["f32[batch,8]"])
    converted.graph.input[0].type.tensor_type.shape.dim[1].dim_param = "width"
    status, report = verify(archive, converted)
    assert status == 0 and "width was tried only at 8" in report


def test_missing_packages_are_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert cli.main(["verify", "model.pt"]) == 1
    assert "cannot find onnxruntime; install them with" in capsys.readouterr().err


class Quarters(nn.Module):
    def forward(self, x):
        assert x.size(0) % 4 == 0, "four at a time"
        return x[: x.size(0) // 4] * 2


@pytest.mark.parametrize("via", ["script", "export"])
def test_both_sides_must_reject_what_the_model_asserts_against(verify, tmp_path, via):
    archive = save(Quarters().eval(), [f32(8)], via, dynamic_shapes=[{0: torch.export.Dim.AUTO}])
    converted, unchecked = convert(archive, ["f32[n]"]), convert(archive, ["f32[n]"], checks=False)
    status, report = verify(archive, converted)
    assert status == 0 and "n=16\n  ok    output" in report and "both reject them" in report, report
    status, report = verify(archive, unchecked)
    assert status == 1 and "ONNX Runtime answers, but PyTorch rejects them" in report
    assert verify(archive, unchecked, "--no-checks")[0] == 0
    np.savez(tmp_path / "odd.npz", np.ones(5))
    status, report = verify(archive, converted, "--data", str(tmp_path / "odd.npz"))
    assert status == 0 and "both reject them" in report, report


def test_pytorch_runs_in_the_mode_that_is_asked_for(verify):
    archive = save(nn.BatchNorm1d(3), via="script")
    evaluating, saved = (convert(archive, ["f32[4,3]"], mode=mode) for mode in ("eval", "saved"))
    assert verify(archive, evaluating, "--mode=eval")[0] == verify(archive, saved, "--mode=saved")[0] == 0
    assert verify(archive, saved, "--mode=eval")[0] == 1
    status, report = verify(archive, evaluating)
    assert status == 1 and "repeat any --mode" in report


@pytest.mark.parametrize("via", ["trace", "export"])
def test_a_recording_in_training_mode_can_be_verified_only_as_saved(verify, via):
    archive = save(nn.BatchNorm1d(3), [f32(4, 3)], via)
    assert verify(archive, convert(archive, mode="saved"), "--mode=saved")[0] == 0
    status, report = verify(archive, convert(archive, mode="eval"), "--mode=eval")
    assert status == 1 and "PyTorch cannot turn off" in report


def test_sizes_are_found_that_the_assertions_accept(verify):
    def sixes(x):
        assert x.size(0) % 6 == 0
        return x.view(-1, 6).sum(1)

    archive = save(sixes, via="script")
    status, report = verify(archive, convert(archive, ["f32[n]"]))
    assert status == 0 and "n=6\n  ok    output" in report and "n=12\n  ok    output" in report, report


def wrong_if_empty(x, y):
    return x.sum(0) + y.sum(0) + (1 if x.size(0) == 0 else 0)


def wrong_if_both_single(x, y):
    return x.sum(0) + y.sum(0) + (1 if x.size(0) == 1 and y.size(0) == 1 else 0)


def wrong_at_the_start(x, y):
    return x.sum(0) + y.sum(0) + (1 if x.size(0) == 1 and y.size(0) == 0 else 0)


@pytest.mark.parametrize(
    ("wrong", "sizes"),
    [(wrong_if_empty, "n=0, m=2"), (wrong_if_both_single, "n=1, m=1"), (wrong_at_the_start, "n=1, m=0")],
)
def test_a_fault_at_sizes_of_0_and_1_is_found(wrong, sizes):
    converted = convert(save(wrong, via="script"), ["f32[n,3]", "f32[m,3]"])
    found = torchdown.verify(
        save(lambda x, y: x.sum(0) + y.sum(0), [f32(2, 3), f32(2, 3)]), as_file(converted)
    )
    assert not found and found.samples[-1].endswith(sizes), str(found)


def test_size_0_is_passed_over_where_pytorch_rejects_it():
    found = torchdown.verify(save(lambda x: x.amax(0), [f32(2, 3)]), inputs=["f32[n,3]"])
    assert found and [x[-1] for x in found.samples] == ["2", "3", "1"]


def test_size_0_is_left_out_where_it_may_end_the_process():
    archive = save(lambda x: torch.einsum("ij,ij->i", x, x), [f32(2, 3)])
    foreign = convert(save(lambda x: x.sum(1), [f32(2, 3)]), ["f32[n,3]"])
    del foreign.graph.node[:]
    foreign.graph.node.append(onnx.helper.make_node("Einsum", ["x", "x"], ["output"], equation="ij,ij->i"))
    foreign.producer_name = "another"
    found = torchdown.verify(archive, as_file(foreign))
    assert found and "no size was 0" in found.notes[0], str(found)


def test_wildcards_formulas_and_renamed_inputs():
    class Step(nn.Module):
        def forward(self, x, past: tuple[torch.Tensor, torch.Tensor], mask):
            return torch.cat([past[0] + past[1], x]) * mask[: x.size(0) + past[0].size(0)]

    archive, specs = save(Step(), via="script"), ["x:f32[seq]", "past.*:f32[past]", "mask:f32[past+seq]"]
    converted = as_file(convert(archive, specs, input_names=["a", "b", "c", "d"]))
    found = torchdown.verify(archive, converted)
    assert found and "generated inputs, seq=1, past=0" in found.samples, str(found)
    assert torchdown.verify(archive, converted, data={"x": f32(2), "past": [f32(1), f32(1)], "d": f32(3)})
    with pytest.raises(torchdown.CompileError, match=r"do not go together as in .*d\[past"):
        torchdown.verify(archive, converted, data=(f32(2), [f32(1), f32(1)], f32(4)))
    assert torchdown.verify(archive, inputs=specs)


def test_a_guard_that_divides_by_a_size_of_0_is_no_assertion():
    def tiles(x, y):
        return y * 2 if y.size(0) % x.size(0) == 0 else y

    sizes = [{0: torch.export.Dim.AUTO}] * 2
    archive = save(tiles, [f32(3), f32(6)], "export", dynamic_shapes=[tuple(sizes)])
    found = torchdown.verify(archive, as_file(convert(archive, ["f32[n]", "f32[2*n]"])))
    assert found and "modulo by zero" not in str(found), str(found)


def branching(limit, factor):
    def forward(x):
        return torch.cond(x.max() > limit, lambda x: x * factor, lambda x: x + 1, [x])

    return save(forward, [f32(8)], "export")


def test_a_fault_in_a_branch_that_normal_values_do_not_take():
    found = torchdown.verify(archive := branching(9, 2), as_file(convert(branching(9, 3))))
    assert not found and found.samples[-1].endswith("made large"), str(found)
    assert not torchdown.verify(archive).notes
    assert "no call has taken both branches" in torchdown.verify(archive, data=(f32(8),)).notes[0]


@pytest.mark.parametrize("function", [lambda x: x[x > 99], lambda x: (x - 99).log(), lambda x: x * 1e-9])
def test_an_output_that_shows_nothing_is_named(function):
    (note,) = torchdown.verify(save(lambda x: (x + 1, function(x)), [f32(8)])).notes
    assert "all of output_1 was empty, not finite or within the tolerance of 0" in note


def test_a_size_that_the_file_has_fixed_is_named():
    archive = save(lambda x: x + 1, [f32(8)])
    (note,) = torchdown.verify(archive, as_file(convert(archive, ["f32[8]"])), ["f32[n]"]).notes
    assert note.endswith("is n, but the file takes only 8")


def test_a_traced_number_has_no_type_of_its_own():
    found = torchdown.verify(save(lambda ids: (ids * 0.5, ids.sum() + 1.5), [torch.arange(3)]))
    assert found, str(found)


class Halving(nn.Module):
    def forward(self, limit: float):
        x = 1.0
        while x > limit:
            x = x / 2
        return x


def test_inputs_on_which_a_loop_never_ends_are_rejected():
    archive = save(Halving(), [0.1], "script")
    assert torchdown.verify(archive, inputs=["f64[]"], data=(0.1,))
    with pytest.raises(torchdown.CompileError, match="PyTorch rejects .* a while loop has not ended"):
        torchdown.verify(archive, inputs=["f64[]"], data=(-1.0,))
