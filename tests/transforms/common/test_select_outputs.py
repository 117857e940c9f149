"""`--outputs` on models of every format."""

import io
from typing import NamedTuple

import numpy as np
import onnx
import pytest
import torch
from torch import Tensor, nn

import torchdown
from support import caffe2_nets
from support.caffe2_nets import net, op
from support.harness import assert_same, convert, f32, leaves, op_types, run, save, session
from torchdown import CompileError
from torchdown.tools import cli

X, SPECS = f32(3, 3), ["x:f32[3,3]"]


class Results(NamedTuple):
    odd: Tensor
    pair: tuple[Tensor, Tensor]
    total: Tensor


class Several(nn.Module):
    def forward(self, x):
        odd = torch.special.airy_ai(x).relu()
        odd[0] += 1
        return Results(odd, (x.sin(), x.cos()), x.sum(1))


class Keyed(Several):
    def forward(self, x):
        return super().forward(x)._asdict()


class Untyped(nn.Module):
    def forward(self, x):
        mask = x > 1 if bool((x > 1).any()) else torch.tensor([0])
        maybe = x if bool(x.sum() > 0) else None
        return mask, "text", maybe, {"total": x.sum(1)}


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen, self.peak = torch.zeros(3), torch.zeros(3)

    def forward(self, x):
        assert x.size(0) < 5
        self.seen = self.seen + x.sum(0)
        self.peak = torch.special.airy_ai(self.peak)
        x.mul_(2)
        return self.peak + 1, self.seen * 2


def names(ports):
    return [port.name for port in ports]


@pytest.mark.parametrize("via", ["script", "trace", "export"])
def test_by_name_key_and_position(via):
    archive = save(Keyed() if via == "export" else Several(), [X], via)
    with pytest.raises(CompileError, match=r"--outputs \S+,\S+,\S+ does without it"):
        convert(archive, SPECS)
    key = "output_1" if via == "trace" else "pair"
    model = convert(archive, SPECS, outputs=[3, key], output_names=["sums"])
    assert names(model.graph.output) == ["sums", f"{key}.0", f"{key}.1"]
    assert_same(run(model, [X]), leaves([X.sum(1), X.sin(), X.cos()]))


def test_results_without_one_type_do_not_block():
    archive = save(Untyped(), via="script")
    for outputs in (None, [2, 3]):
        with pytest.raises(CompileError, match=r"one type; --outputs output_3\.total does without it"):
            convert(archive, SPECS, outputs=outputs)
    for outputs in ([3], "output_3", ["output_3.total"]):
        model = convert(archive, SPECS, outputs=outputs)
        assert op_types(model) == ["ReduceSum"]
        assert_same(run(model, [X]), leaves(X.sum(1)))


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["totl"], "'totl'; from position 0, the outputs are: odd, pair.0, pair.1, total"),
        ([4], "position '4'"),
        ([], "is empty"),
        ([1.5], "not float"),
    ],
)
def test_bad_choices(outputs, message):
    with pytest.raises(CompileError, match=message):
        convert(save(Several(), via="script"), SPECS, outputs=outputs)


def test_state_written_arguments_and_checks_stay():
    model = convert(save(Counting(), via="script"), ["f32[n,3]"], outputs=[1])
    assert names(model.graph.input) == ["x", "seen"]
    assert names(model.graph.output) == ["output_1", "x.next", "seen.next"]
    assert_same(run(model, [X]), leaves([X.sum(0) * 2, X * 2, X.sum(0)]))
    with pytest.raises(Exception, match="Gather"):
        run(model, [f32(5, 3)])


def test_the_gradient_of_an_output_that_is_left_out():
    archive = save(Several(), via="script")
    model = convert(archive, SPECS, outputs=["pair.1"], grad=["total:x"])
    assert names(model.graph.output) == ["pair.1", "total.grad.x"]
    assert_same(run(model, [X]), leaves([X.cos(), torch.ones(3, 3)]))
    model = convert(archive, SPECS, outputs=["total.grad.x"], grad=["total:x"])
    assert_same(run(model, [X]), leaves(torch.ones(3, 3)))


def checked(x):
    assert bool(x.sum() < 100)
    return x.sum(), x.relu()


def test_an_onnx_file_keeps_its_checks_whichever_output_has_them():
    whole = convert(save(checked, via="script"), SPECS).SerializeToString()
    for position, want in enumerate(checked(X)):
        torchdown.convert(io.BytesIO(whole), output := io.BytesIO(), outputs=[position])
        model = onnx.load_from_string(output.getvalue())
        assert_same(run(model, [X]), leaves(want))
        with pytest.raises(Exception, match="Gather"):
            run(model, [X + 100])


def test_a_caffe2_net():
    ops = [op("Relu", "x", "y"), op("NoSuchOperator", "y extra", "z"), op("Add", "count y", "count")]
    init = net([caffe2_nets.fill("count", np.ones(2, np.float32))])
    predict = net([*ops, op("Mul", "count y", "w")], "x extra count", "z w")
    model = caffe2_nets.convert(predict, ["x:f32[2]"], init, outputs=["w"])
    assert names(model.graph.output) == ["w", "count.next"]
    assert_same(session(model).run(None, {"x": np.float32([2, -1])}), [*np.float32([[6, 0], [3, 1]])])


@pytest.mark.parametrize(
    ("model", "via", "outputs"),
    [(Several(), "script", "total,pair"), (Keyed(), "export", "2,1"), (Untyped(), "script", "3")],
)
def test_verify_and_inspect(tmp_path, capsys, model, via, outputs):
    (path := tmp_path / "model.pt").write_bytes(save(model, [X], via))
    words = [str(path), "--input", *SPECS, "--outputs", outputs]
    assert cli.main(["verify", *words]) == 0
    assert "verified" in capsys.readouterr().out
    assert cli.main(["inspect", *words]) == 0
    assert f"--outputs {outputs}" in capsys.readouterr().out
