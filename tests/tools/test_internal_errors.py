"""A bug of ours or of a plug-in is no refusal, and a refusal says what kind it is."""

import io
import json
import pickle
import tempfile
import warnings

import pytest
import torch
from torch import nn
from xdsl.passes import ModulePass

import torchdown
from support.harness import f32, save
from torchdown import BlockerKind, CompileError, ConversionWarning, InternalError
from torchdown.backend.onnx.graph import GraphWriter
from torchdown.frontends.exported import names
from torchdown.ir import evaluation
from torchdown.tools import cli, opt

SPEC = "f32[2,4]"
HEADER = "import torchdown\n"
TYPO = 'torchdown.lowers("aten.relu")(lambda b, x: {}["typo"])'


def typo(*_, **__):
    return {}["typo"]


def net():
    return nn.Sequential(nn.Linear(4, 4), nn.ReLU()).eval()


@pytest.fixture(autouse=True)
def own_folder_for_reproducers(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("reproducers")))


@pytest.fixture
def model(tmp_path):
    (path := tmp_path / "model.pt").write_bytes(save(net(), via="script"))
    return path


@pytest.fixture
def plugin(tmp_path):
    def write(code):
        (path := tmp_path / "plugin.py").write_text(HEADER + code)
        return path

    return write


def failure(*args, **options):
    with pytest.raises(InternalError) as caught:
        torchdown.convert(args[0], output := io.BytesIO(), *args[1:], **options)
    assert not isinstance(caught.value, CompileError) and not output.getvalue()
    return caught.value


def test_a_bug_in_a_lowering_names_the_pass_and_the_op(model, plugin):
    bug = failure(model, [SPEC], plugins=[plugin(TYPO)])
    assert (bug.step, bug.operator, bug.scope) == ("specialize", "aten.relu", "Sequential/ReLU[1]")
    assert isinstance(bug.__cause__, KeyError)
    assert str(bug).startswith("specialize: aten.relu: KeyError: 'typo'\n    in Sequential/ReLU[1]")
    assert str(pickle.loads(pickle.dumps(bug))) == str(bug)


def test_a_lowering_that_calls_itself(model, plugin):
    endless = plugin('torchdown.lowers("aten.relu")(lambda b, x: b.call("aten.relu", x))')
    assert "calls itself" in str(failure(model, [SPEC], plugins=[endless]))


@pytest.mark.parametrize("result", ["(x, x)", "'x'"])
def test_a_lowering_that_gives_no_tensor(model, plugin, result):
    lowering = plugin(f'torchdown.lowers("aten.relu")(lambda b, x: {result})')
    assert "in place of a tensor" in str(failure(model, [SPEC], plugins=[lowering]))


def test_an_invalid_model_is_our_fault_unless_it_came_as_text(model, plugin, tmp_path):
    unchecked = plugin(
        "from torchdown.dialects.onnx import op_class\n"
        '@torchdown.lowers("aten.relu")\n'
        'def relu(b, x): return b.wrap(b.add(op_class("Det").make([x.ssa], [x.ssa.type])).result)'
    )
    assert "would not be valid ONNX" in str(failure(model, [SPEC], plugins=[unchecked]))

    module = torchdown.load(io.BytesIO(save(nn.Sigmoid(), via="script")), [SPEC])
    torchdown.save(torchdown.run_passes(module), text := tmp_path / "edited.mlir")
    text.write_text(text.read_text().replace("f32", "i32"))
    with pytest.raises(CompileError, match="would not be valid ONNX"):
        torchdown.save(torchdown.load(text), io.BytesIO())


def test_a_bug_in_a_pattern(model):
    class Broken(ModulePass):
        name = "broken"

        def apply(self, ctx, op):
            torchdown.rewrite(op, torchdown.OnnxBuilder(), {"onnx.Relu": typo})

    with pytest.raises(InternalError, match=r"broken: onnx.Relu: KeyError: 'typo'\n    in .*ReLU\[1\]"):
        torchdown.run_passes(torchdown.load(model, [SPEC]), ["to-onnx", Broken()])


def test_a_bug_in_a_reader(monkeypatch):
    monkeypatch.setattr(names, "input_names", typo)
    assert failure(io.BytesIO(save(net(), [f32(2, 4)], "export"))).step == "reading"


def test_a_bug_in_the_writer(model, monkeypatch):
    monkeypatch.setattr(GraphWriter, "_write_node", typo)
    bug = failure(model, [SPEC])
    assert (bug.step, bug.scope) == ("writing", "Sequential/Linear[0]")


def test_a_bug_in_folding_is_not_hidden(monkeypatch):
    monkeypatch.setitem(evaluation.ELEMENTWISE, "Exp", typo)
    weight = f32(4)
    assert failure(io.BytesIO(save(lambda x: x + weight.exp(), [f32(4)])), ["f32[4]"]).operator == "onnx.Exp"


@pytest.mark.parametrize(
    ("main", "words"),
    [
        (cli.main, ["convert", "-o", "OUT"]),
        (cli.main, ["inspect"]),
        (cli.main, ["verify"]),
        (cli.main, ["view", "-o", "OUT"]),
        (opt.main, ["-p", "to-onnx", "--verify-diagnostics", "-o", "OUT"]),
    ],
)
def test_commands_show_the_traceback(main, words, model, plugin, tmp_path, capsys):
    (output := tmp_path / "out").write_text("as it was")
    words = [str(output) if word == "OUT" else word for word in words]
    assert main([*words, str(model), "--input", SPEC, "--plugin", str(plugin(TYPO))]) == 70
    shown = capsys.readouterr().err
    assert 'plugin.py", line 2' in shown and "internal error: specialize: aten.relu: KeyError" in shown
    assert output.read_text() == "as it was"


@pytest.mark.parametrize("raised", [KeyError("mine"), OSError("mine"), KeyboardInterrupt()])
@pytest.mark.parametrize("when", ["reading", "specialize", "writing"])
def test_what_a_callback_raises_is_the_users(raised, when):
    def progress(step, _):
        if step == when:
            raise raised

    archive = save(nn.Linear(200, 200), via="script")
    with pytest.raises(type(raised)) as caught:
        torchdown.convert(io.BytesIO(archive), io.BytesIO(), ["f32[200]"], progress=progress)
    assert caught.value is raised


def test_what_after_raises_is_the_users(model):
    with pytest.raises(KeyError):
        torchdown.run_passes(torchdown.load(model, [SPEC]), after=typo)


def test_a_warning_that_is_made_an_error_stays_itself(model):
    with warnings.catch_warnings(), pytest.raises(ConversionWarning):
        warnings.simplefilter("error", ConversionWarning)
        torchdown.convert(model, io.BytesIO(), [SPEC], remove_ops=["aten.tanh"])


@pytest.mark.parametrize(
    ("module", "inputs", "kind"),
    [
        (net(), [], BlockerKind.NEEDS_SPEC),
        (net(), ["f32[2,5]"], BlockerKind.INVALID),
        (nn.Dropout(), [SPEC], BlockerKind.NEEDS_MODE),
    ],
)
def test_kinds(module, inputs, kind):
    with pytest.raises(CompileError) as refusal:
        torchdown.convert(io.BytesIO(save(module, via="script")), io.BytesIO(), inputs)
    assert {each.kind for each in refusal.value.blockers} == {kind}


def test_inspect_gives_the_kind(tmp_path, capsys):
    (path := tmp_path / "model.pt").write_bytes(save(torch.linalg.eigvals, [f32(2, 2)]))
    assert cli.main(["inspect", str(path), "--input", "f32[2,2]", "--json"]) == 0
    assert [each["kind"] for each in json.loads(capsys.readouterr().out)["blockers"]] == ["no lowering"]
