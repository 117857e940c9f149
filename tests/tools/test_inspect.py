"""`torchdown inspect`."""

import json
import shlex

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import convert, f32, save
from support.scoped_models import VIAS, Stateful, convolutional, encoder, made
from torchdown.tools import cli


@pytest.fixture
def inspect(tmp_path, capsys):
    """The report for the bytes of a model: as JSON, and as text."""

    def run(content, *words):
        (path := tmp_path / "my model").write_bytes(content)
        printed = []
        for extra in (["--json"], []):
            assert cli.main(["inspect", str(path), *extra, *words]) == 0
            printed.append(capsys.readouterr().out)
        return json.loads(printed[0]), printed[1]

    return run


def statuses(report):
    return {each["name"]: each["status"] for each in report["operators"]}


@pytest.mark.parametrize("via", VIAS)
def test_modules_and_their_parameters(inspect, via):
    model, archive, _ = convolutional(via)
    report, text = inspect(archive)
    pending = [report["modules"]]
    for each in pending:
        module = model.get_submodule(each["path"])
        assert each["class"] == type(module).__name__
        assert each["parameters"] == sum(x.numel() for x in module.parameters())
        assert each["buffers"] == sum(x.numel() for x in module.buffers())
        pending += each["children"]
    assert len(pending) == len(list(model.modules()))
    assert set(statuses(report).values()) == {"supported"} and "aten.relu_" in statuses(report)
    assert "conv: Conv2d" in text


@pytest.mark.parametrize("via", ["trace", "export"])
def test_the_suggested_command_runs(inspect, tmp_path, via):
    report, text = inspect(encoder(via)[1])
    assert report["converts"] and list(report["inputs"]) == ["ids", "mask"] and len(report["recorded"]) == 2
    assert "0 to 2, each: Layer" in text
    assert cli.main(shlex.split(report["command"])[1:]) == 0
    assert (tmp_path / "my model.onnx").exists()


def test_without_specs_it_says_what_it_cannot_tell(inspect):
    archive = save(made(Stateful), via="script")
    report, text = inspect(archive)
    assert (report["converts"], report["state"], report["written_attributes"]) == (None, None, ["sum.total"])
    assert "forward(x: Tensor) -> Tensor" in text and "could not determine" in text
    assert report["command"].endswith("--input 'x:f32[batch,2]'")
    report, _ = inspect(archive, "--input", "f32[2]")
    assert (report["converts"], report["state"], report["undetermined"]) == (True, ["sum.total"], [])


class Unlowered(nn.Module):
    def forward(self, x, sparse: bool):
        return x.to_sparse() if sparse else x


class Outer(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = Unlowered()

    @torch.jit.export
    def encode(self, x, sparse: bool):
        return self.inner(x, sparse)


def test_an_operator_without_a_lowering_blocks_only_if_it_is_reached(inspect):
    archive = save(Outer(), via="script")
    report, _ = inspect(archive)
    assert report["command"].endswith("--method encode --input 'x:f32[batch,SIZE]' --input sparse=False")
    assert not report["converts"]
    for words, status, converts in [
        ([], "no lowering", None),
        (["--input=f32[2]", "--input=sparse=True"], "no lowering", False),
        (["--input=f32[2]", "--input=sparse=False"], "not needed", True),
    ]:
        report, text = inspect(archive, "--method=encode", *words)
        (operator,) = report["operators"]
        assert (operator["status"], report["converts"]) == (status, converts)
        assert operator["places"][0]["module"] == "inner"
        assert ("in Outer/Unlowered[inner] at " in text) == (status == "no lowering")


def test_tied_weights_count_once(inspect):
    model = nn.Sequential(nn.Linear(9, 9, bias=False), nn.Linear(9, 9, bias=False))
    model[1].weight = model[0].weight
    assert inspect(save(model, [f32(9)]))[0]["modules"]["parameters"] == 81


def test_onnx_and_ir_text(inspect, tmp_path):
    _, archive, specs = encoder("trace")
    onnx.save(convert(archive, specs), tmp_path / "model.onnx")
    report, _ = inspect((tmp_path / "model.onnx").read_bytes())
    assert report["inputs"] == {"ids": "i64[batch,seq]", "mask": "f32[batch,seq]"}
    assert statuses(report)["onnx.Softmax"] == "supported"
    assert report["modules"]["children"][0]["parameters"] == 80
    (tmp_path / "model.pt").write_bytes(archive)
    torchdown.save(torchdown.load(tmp_path / "model.pt"), tmp_path / "model.mlir")
    report, _ = inspect((tmp_path / "model.mlir").read_bytes())
    assert report["format"] == "mlir" and report["converts"] and "aten.linear" in statuses(report)


def test_a_caffe2_net(inspect, tmp_path):
    (init := tmp_path / "init.pbtxt").write_text(
        'op { type: "ConstantFill" output: "w" arg { name: "shape" ints: 2 ints: 3 } }'
    )
    net = """name: "net" external_input: "x" external_input: "w" external_output: "z"
        op { type: "MatMul" input: "x" input: "w" output: "y" } op { type: "%s" input: "y" output: "z" }"""
    report, _ = inspect((net % "Relu").encode(), "--init-net", str(init))
    assert (report["converts"], report["modules"]["parameters"]) == (None, 6)
    assert report["command"].endswith("--input 'x:f32[batch,2]'")
    report, _ = inspect((net % "Mystery").encode(), "--init-net", str(init), "--input=f32[1,2]")
    assert statuses(report) == {"caffe2.MatMul": "supported", "caffe2.Mystery": "no lowering"}


def test_what_is_no_model_is_refused(tmp_path, capsys):
    (tmp_path / "x.pt").write_text("<html>")
    assert cli.main(["inspect", str(tmp_path / "x.pt")]) == 1
    assert "a web page" in capsys.readouterr().err
