"""The module that `verify` blames for a mismatch."""

import inspect
import subprocess
import sys

import onnx
import pytest
import torch
from torch import nn

from support import scoped_models
from support.harness import convert, save
from support.planted import altered
from support.scoped_models import VIAS, Branching, convolutional, encoder, made
from torchdown.tools import cli


def line_of(text):
    lines = inspect.getsource(scoped_models).splitlines()
    return f"scoped_models.py:{next(i for i, line in enumerate(lines, 1) if text in line)}\n"


@pytest.mark.parametrize("via", VIAS)
def test_an_altered_bias_is_found_after_fusion(verify, via):
    _, archive, specs = convolutional(via)
    status, report = verify(archive, altered(convert(archive, specs), "blocks.1.conv.bias.folded"))
    assert status == 1
    assert "the first module that diverges is blocks.1.conv\n" in report
    assert line_of("y = self.conv(x)") in report and "has blocks.1.bn fused into it" in report


@pytest.mark.parametrize("via", VIAS)
def test_an_altered_layer_is_found_among_its_like(verify, via):
    _, archive, specs = encoder(via)
    for path, outline in (("layer.1.query", None), ("layer.2.out", ["Layer"])):
        status, report = verify(archive, altered(convert(archive, specs, outline=outline), f"{path}.bias"))
        assert status == 1 and f"the first module that diverges is {path}\n" in report


class Late(nn.Module):
    """Its blocks are used only from the second call on."""

    def __init__(self):
        super().__init__()
        self.net, self.calls = made(scoped_models.Convolutional), 0

    def forward(self, x):
        self.calls += 1
        return self.net(x) * (self.calls - 1)


def test_a_nested_module_is_found_in_a_later_call(verify):
    archive = save(Late().eval(), via="script")
    status, report = verify(
        archive, altered(convert(archive, ["f32[2,3,4,4]"]), "net.blocks.1.conv.bias.folded")
    )
    assert status == 1 and "second call" in report and "diverges is net.blocks.1.conv\n" in report, report


@pytest.mark.parametrize("path", ["a", "step"])
def test_a_module_in_a_branch_or_loop_is_found(verify, path):
    archive = save(made(Branching), via="script")
    status, report = verify(archive, altered(convert(archive, ["f32[n,2]"]), f"{path}.bias"))
    assert status == 1 and f"the first module that diverges is {path}\n" in report


def test_a_wrong_lowering_is_found_and_convert_verifies(tmp_path):
    (tmp_path / "m.pt").write_bytes(save(made(Branching), via="script"))
    (tmp_path / "wrong.py").write_text(
        "from torchdown import OnnxBuilder, Value\n"
        "from torchdown import lowers\n"
        "@lowers('aten.tanh')\n"
        "def tanh(b: OnnxBuilder, x: Value) -> Value:\n"
        "    return b.Sigmoid(x)\n"
    )
    program = "import sys; from torchdown.tools.cli import main; sys.exit(main())"
    words = ["convert", "m.pt", "--input", "f32[n,2]", "--plugin", "wrong.py", "--verify", "-q"]
    done = subprocess.run(
        [sys.executable, "-c", program, *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stderr
    assert "diverges is the model itself" in done.stdout and line_of(".tanh()") in done.stdout


def test_weights_in_a_file_of_their_own(tmp_path, capsys):
    _, archive, specs = encoder("trace")
    (tmp_path / "m.pt").write_bytes(archive)
    wrong = altered(convert(archive, specs), "layer.1.out.bias")
    onnx.save(wrong, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=200)
    assert cli.main(["verify", str(tmp_path / "m.pt"), str(tmp_path / "m.onnx")]) == 1
    assert "diverges is layer.1.out\n" in capsys.readouterr().out


def test_a_mismatch_in_a_model_with_eigenvectors_says_that_their_signs_are_free(verify):
    archive = save(lambda a: torch.linalg.eigh(a).eigenvectors, [torch.eye(9)])
    status, report = verify(archive, convert(archive, ["f32[9,9]"]))
    assert status == 1 and "note: svd and eigh may give a vector another sign" in report, report
