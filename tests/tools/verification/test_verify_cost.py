"""`torchdown verify` after a change of precision."""

import re
import shlex
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper
from torch import nn

import torchdown
from support.harness import f32, run, save
from support.scoped_models import Stateful, made
from torchdown.tools import cli

WIDTH = 64
SPEC = f"--input=f32[n,{WIDTH}]"
ROWS = np.random.default_rng(0).standard_normal((32, WIDTH)).astype(np.float32)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `torchdown` in a folder that has rows.npz, and return the status and all that is printed."""
    monkeypatch.chdir(tmp_path)
    np.savez("rows.npz", ROWS)

    def invoke(*words):
        return cli.main(list(words)), "".join(capsys.readouterr())

    return invoke


def write(model, via="trace", args=None):
    with open("m.pt", "wb") as file:
        file.write(save(model.eval(), args or [f32(2, WIDTH)], via))


def layers(count=4):
    torch.manual_seed(0)
    model = nn.Sequential(*(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(count)))
    for layer in model:
        nn.init.orthogonal_(layer.weight)
    return model.requires_grad_(False)


def with_outliers():
    """Layer 2 has huge weights for an input that is always 0, and so steps too coarse for the others."""
    model = layers()
    model[1].weight[0], model[2].weight[:, 0] = 0, 8
    return model


def with_large_activations():
    """Layer 1 has ordinary weights, but its inputs have a large offset, which its bias takes away."""
    model, offset = layers(), torch.randn(WIDTH) * 10
    model[0].bias, model[1].bias = (nn.Parameter(x, False) for x in (offset, -model[1].weight @ offset))
    return model


def ranked(report):
    rows = report.partition("--except costs\n")[2].splitlines()
    return [re.split(r"\s{2,}", row.strip()) for row in rows if re.search(r"%\s+(-|[\d.]+ k?B)$", row)]


def error_with(model, **options):
    """Found without `verify`, and with the size of the file."""
    size = torchdown.convert("m.pt", "tried.onnx", [SPEC.partition("=")[2]], **options).size
    (got,), want = run(onnx.load("tried.onnx"), [ROWS]), model(torch.from_numpy(ROWS)).numpy()
    return np.linalg.norm(got - want) / np.linalg.norm(want), size


@pytest.mark.parametrize(("planted", "culprit"), [(with_outliers, "2"), (with_large_activations, "1")])
def test_excepting_the_first_module_lowers_the_error_most(command, planted, culprit):
    write(model := planted())
    status, report = command("verify", "m.pt", SPEC, "--quantize=int8", "--data=rows.npz")
    error, size = error_with(model, quantize="int8")
    tried = {name: error_with(model, quantize="int8", except_scopes=[name]) for name in "0123"}
    assert status == 0 and ranked(report)[0][0] == min(tried, key=tried.get) == culprit, report
    assert float(re.search(r"error is (\S+)% of the signal", report)[1]) == pytest.approx(100 * error, 0.05)
    assert float(ranked(report)[0][3].removesuffix(" kB")) == pytest.approx(
        (tried[culprit][1] - size) / 1e3, 0.1
    )
    promised = re.search(rf"try --except {culprit}\n.* to (\S+)% in", report)
    assert float(promised[1]) == pytest.approx(100 * tried[culprit][0], 0.05)


class Damped(nn.Module):
    def __init__(self):
        super().__init__()
        self.main, self.side = layers(1), with_outliers()

    def forward(self, x):
        return self.main(x) + self.side(x) * 1e-3


def test_an_error_that_does_not_reach_the_outputs_ranks_low(command):
    write(Damped())
    assert ranked(command("verify", "m.pt", "--quantize=int8")[1])[0][0] == "main.0"


class Overflowing(nn.Module):
    def __init__(self):
        super().__init__()
        self.before, self.wide, self.after = layers(1), layers(4), layers(1)
        for layer, gain in zip(self.wide, (400, 400, 1 / 400, 1 / 400)):
            layer.weight *= gain

    def forward(self, x):
        return self.after(self.wide(self.before(x)))


def test_an_overflow_that_the_cpu_hides_fails_and_the_suggested_flag_mends_it(command):
    write(Overflowing())
    status, report = command("verify", "m.pt", "--dtype=f16")
    on_cpu, _, on_gpu = report.partition("as on a GPU")
    assert status == 1 and "WRONG" not in on_cpu and "have become NaN or infinite" in on_gpu, report
    assert ranked(report)[0][:2] == ["wide.1", "NaN or inf"]
    flag = shlex.split(re.search(r"^try (.*)", report, re.MULTILINE)[1])
    assert command("verify", "m.pt", "--dtype=f16", *flag)[0] == 0


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
@pytest.mark.parametrize("keep", [[], ["--keep-io-types"]])
def test_a_file_made_earlier_needs_no_flags(command, dtype, keep):
    write(layers(), "script")
    assert command("convert", "m.pt", SPEC, f"--dtype={dtype}", "--except=1", *keep)[0] == 0
    status, report = command("verify", "m.pt", "m.onnx")
    assert status == 0 and f"with {' '.join(['--dtype', dtype, *keep])} --except 1, the file" in report, (
        report
    )
    assert {"0", "2", "3"} <= {row[0] for row in ranked(report)}


def test_flags_are_for_files_that_record_nothing(command):
    write(layers())
    command("convert", "m.pt", "--quantize=int8")
    status, report = command("verify", "m.pt", "m.onnx", "--dtype=f16")
    assert status == 1 and "m.onnx was made with --quantize int8; leave out --dtype f16" in report
    model = onnx.load("m.onnx")
    model.ClearField("metadata_props")
    onnx.save(model, "m.onnx")
    assert command("verify", "m.pt", "m.onnx")[0] == 1
    assert command("verify", "m.pt", "m.onnx", "--quantize=int8")[0] == 0


def test_an_error_that_the_options_do_not_explain_fails(command):
    write(layers())
    command("convert", "m.pt", "--dtype=f16")
    model = onnx.load("m.onnx")
    (weight,) = [each for each in model.graph.initializer if each.name.startswith("2.weight")]
    weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) * np.float16(1.02), weight.name))
    onnx.save(model, "m.onnx")
    status, report = command("verify", "m.pt", "m.onnx")
    assert status == 1 and "afresh; is the file made from" in report and ranked(report)[0][0] == "2"


def test_a_wrong_conversion_does_not_hide_in_the_cost(command, tmp_path):
    write(nn.Sequential(layers(), nn.Tanh()))
    (tmp_path / "wrong.py").write_text(
        "from torchdown import OnnxBuilder, Value, lowers\n"
        "@lowers('aten.tanh')\n"
        "def tanh(b: OnnxBuilder, x: Value) -> Value:\n"
        "    return b.Tanh(x) * 1.01\n"
    )
    status, report = command("convert", "m.pt", "--quantize=int8", "--plugin=wrong.py", "--verify", "-q")
    assert status == 1 and "the first module that diverges is 1\n" in report


def test_the_user_bounds_the_error_and_the_list(command):
    write(layers())
    status, report = command("verify", "m.pt", "--quantize=int8", "--max-error=0.001", "--top=0")
    assert status == 1 and "above --max-error" in report and not ranked(report)
    status, report = command("verify", "m.pt", "--quantize=int8", "--max-error=0.05", "--top=1")
    assert status == 0 and len(ranked(report)) == 1 and "and 3 more" in report
    assert "is for a changed precision" in command("verify", "m.pt", "--max-error=0.05")[1]


class Erratic(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = layers(1)

    def forward(self, x):
        return (self.layers(x) * 1e3).sin()


def test_a_large_error_fails_unless_generated_inputs_may_be_the_cause(command):
    write(Erratic())
    status, report = command("verify", "m.pt", SPEC, "--quantize=int8", "--data=rows.npz")
    assert status == 1 and "the change of precision ruins output" in report, report
    status, report = command("verify", "m.pt", SPEC, "--quantize=int8")
    assert status == 0 and "the errors say little" in report, report


class OddlyNamed(nn.Module):
    def __init__(self):
        super().__init__()
        self.parts = nn.ModuleDict(dict(zip(["a", "b", "it's $c, d", "e"], with_outliers())))

    def forward(self, x):
        for part in self.parts.values():
            x = part(x)
        return x


def test_names_can_be_pasted_into_a_shell(command):
    write(model := OddlyNamed())
    report = command("verify", "m.pt", "--quantize=int8")[1]
    (name,) = shlex.split(ranked(report)[0][0])
    assert shlex.split(re.search(r"^try (.*)", report, re.MULTILINE)[1]) == ["--except", name]
    mended, plain = (error_with(model, quantize="int8", except_scopes=x)[0] for x in (name.split(","), None))
    assert mended < plain / 3


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.body, self.head = nn.Embedding(256, WIDTH), layers(1), nn.Linear(WIDTH, 256, False)
        self.head.weight = self.embed.weight

    def forward(self, ids):
        logits = self.head(self.body(self.embed(ids)))
        return logits, logits.argmax(-1)


def test_modules_that_share_a_table_are_ranked_as_one(command):
    write(made(Tied), "export", [torch.arange(40)])
    status, report = command("verify", "m.pt", "--quantize=int8")
    assert status == 0 and {row[0] for row in ranked(report)} == {"embed,head", "body.0"}, report


def test_a_narrow_checkpoint(command):
    write(with_outliers().bfloat16(), "script")
    spec = SPEC.replace("f32", "bf16")
    assert command("convert", "m.pt", spec, "--dtype=f32", "--verify")[0] == 0
    command("convert", "m.pt", spec, "--dtype=f32", "--quantize=int8")
    status, report = command("verify", "m.pt", "m.onnx")
    assert status == 0 and "against the model in f32" in report and ranked(report)[0][0] == "2", report


def test_state_and_outlined_modules(command):
    write(made(Stateful), "script")
    command("convert", "m.pt", "--input=f32[2]", "--dtype=f16", "--outline=Linear")
    status, report = command("verify", "m.pt", "m.onnx")
    assert status == 0 and "sum.total.next: the error is" in report, report
    assert "first" in [row[0] for row in ranked(report)]


def test_an_onnx_model_needs_no_pytorch(command):
    write(with_outliers())
    command("convert", "m.pt", SPEC)
    command("convert", "m.onnx", "-o", "small.onnx", "--quantize=int8")
    program = (
        "import sys; sys.modules['torch'] = None; from torchdown.tools.cli import main; sys.exit(main())"
    )
    words = [sys.executable, "-c", program, "verify", "m.onnx", "small.onnx"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0 and ranked(done.stdout)[0][0] == "2", done.stderr
    status, report = command("verify", "m.onnx", "m.onnx")
    assert status == 0 and "agrees with m.onnx" in report


def test_the_local_functions_of_an_onnx_model_do_not_change_the_ranking(command):
    write(with_outliers())
    command("convert", "m.pt", SPEC)
    command("convert", "m.pt", SPEC, "--outline=Sequential,Linear", "-o", "outlined.onnx")
    flat, outlined = (ranked(command("verify", x, "--quantize=int8")[1]) for x in ("m.onnx", "outlined.onnx"))
    assert flat[0][0] == "2" and outlined == flat


def test_the_exception_that_a_refusal_suggests_can_be_pasted(command):
    model = nn.Sequential()
    model.add_module("first, large", nn.Linear(8, 8))
    model[0].weight.data[0, 0] = 1e6
    torch.jit.trace(model, torch.ones(8)).save("m.pt")
    words = "convert", "m.pt", "--input=f32[8]", "--dtype=f16"
    flag = command(*words)[1].partition("; pass ")[2].partition(", or ")[0]
    assert flag and command(*words, *shlex.split(flag))[0] == 0
