"""Passes of the user's inside the pipeline, and what xDSL's own rewriter inherits there."""

import io
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from xdsl.passes import ModulePass

import torchdown
from torchdown import CompileError
from torchdown.tools import cli, opt

PLUGIN = """
from dataclasses import dataclass
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern
from torchdown import register_pass

class Chain(RewritePattern):
    def __init__(self, ctx, names):
        self.ctx, self.names = ctx, names

    def match_and_rewrite(self, op, rewriter):
        if op.name == "aten.relu":
            new, x = [], op.operands[0]
            for name in self.names:
                new.append(self.ctx.get_op(name).create(operands=[x], result_types=op.result_types))
                x = new[-1].results[0]
            rewriter.replace(op, new)

@register_pass
@dataclass(frozen=True)
class Swap(ModulePass):
    name = "swap"
    to: tuple[str, ...] = ("aten.tanh",)

    def apply(self, ctx, op):
        PatternRewriteWalker(Chain(ctx, self.to)).rewrite_module(op)
"""
PATTERNS = """
pdl.pattern : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %relu = pdl.operation "aten.relu"(%x : !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %relu {
    %new = pdl.operation "aten.sin"(%x : !pdl.value) -> (%type : !pdl.type)
    pdl.replace %relu with %new
  }
}
"""
SPECS = ["x:f32[2,3]"]
MODEL = ["model.pt", "--input", *SPECS]


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.act = torch.nn.ReLU(inplace=True)

    def forward(self, x):
        return self.act(x.exp() - 2)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.jit.script(Net().eval()).save("model.pt")
    (tmp_path / "swap.py").write_text(PLUGIN)
    (tmp_path / "patterns.mlir").write_text(PATTERNS, "utf-8-sig", newline="\r\n")


@dataclass(frozen=True)
class Note(ModulePass):
    name = "note"
    seen: list = field(default_factory=list)

    def apply(self, ctx, op):
        self.seen.append({each.name for each in op.walk()})


def nodes(path="model.onnx"):
    return [node.op_type for node in onnx.load(path).graph.node]


def converted(after, **options):
    torchdown.convert("model.pt", "model.onnx", SPECS, after=after, plugins=["swap.py"], **options)
    return nodes()


def test_new_ops_reach_the_file_with_the_scope_and_line_of_the_old_one():
    converted(None, source_paths=True)
    (relu,) = onnx.load("model.onnx").graph.node[2:]
    found = converted({"functionalize": 'swap{to="aten.sin","aten.cos"}'}, source_paths=True)
    assert found == ["Exp", "Sub", "Sin", "Cos"]
    assert "ReLU[act]" in str(relu.metadata_props)
    for node in onnx.load("model.onnx").graph.node[2:]:
        assert node.metadata_props == relu.metadata_props


def test_what_a_pass_adds_gets_the_steps_that_it_needs():
    assert converted({"scalar-type-analysis": 'swap{to="aten.sin_"}'}) == ["Exp", "Sub", "Sin"]
    x = np.arange(6, dtype="f").reshape(2, 3) / 4
    (y,) = onnxruntime.InferenceSession("model.onnx").run(None, {"x": x})
    np.testing.assert_allclose(y, np.sin(np.exp(x) - 2), rtol=1e-5)


def test_each_pass_runs_once_at_its_point():
    note = Note()
    converted({"to-onnx": note, "specialize": [note], "functionalize": [note, "swap", note]})
    activations = {"aten.relu_", "aten.relu", "aten.tanh", "onnx.Tanh"}
    assert [(each & activations).pop() for each in note.seen] == [
        *("aten.relu_", "aten.relu", "aten.tanh", "onnx.Tanh")
    ]


def test_to_aten_stops_where_after_functionalize_runs():
    early, late, steps = Note(), Note(), []
    module = torchdown.load("model.pt", SPECS, after={"functionalize": early, "onnx-fuse": late})
    torchdown.run_passes(module, "to-aten", after=lambda step: steps.append(step.name))
    assert steps[-1] == "canonicalize-aten" and early.seen == [{op.name for op in module.walk()}]
    with pytest.raises(CompileError, match="after onnx-fuse, which is no step of to-torch-mlir"):
        torchdown.run_passes(module, "to-torch-mlir")
    torchdown.run_passes(module)
    assert len(late.seen) == 1
    with pytest.raises(CompileError, match="to-aten needs a PyTorch program"):
        torchdown.run_passes(module, "to-aten")


def test_two_objects_of_one_class_stay_apart():
    first, second = Note(), Note()
    converted({"specialize": first, "onnx-fuse": second})
    assert len(first.seen) == len(second.seen) == 1
    assert "aten.exp" in first.seen[0] and "onnx.Exp" in second.seen[0]


def test_text_after_any_step_resumes_to_the_same_file():
    after = {"functionalize": 'dce,swap{to="aten.sin"},cse', "onnx-fold": "dce"}
    module, texts = torchdown.load("model.pt", SPECS, after=after, plugins=["swap.py"]), []

    def keep(_):
        torchdown.save(module, text := io.BytesIO(), format="mlir")
        texts.append(text.getvalue())

    torchdown.save(torchdown.run_passes(module, after=keep), whole := io.BytesIO())
    assert b"torchdown.after" in texts[0] and b"torchdown.after" not in texts[-1]
    for text in texts:
        torchdown.convert(text, resumed := io.BytesIO(), plugins=["swap.py"])
        assert resumed.getvalue() == whole.getvalue()


def test_pdl_file_in_a_conversion():
    assert cli.main(["convert", *MODEL, "--after", 'functionalize=apply-pdl{pdl-file="patterns.mlir"}']) == 0
    assert nodes() == ["Exp", "Sub", "Sin"]
    assert "ReLU[act]" in str(onnx.load("model.onnx").graph.node[-1].metadata_props)


@pytest.mark.parametrize("step", ['apply-pdl{pdl-file="patterns.mlir"}', "swap", "mlir-opt"])
def test_text_starts_no_pass_that_its_reader_has_not_asked_for(step):
    module = torchdown.load("model.pt", SPECS, after={"functionalize": step}, plugins=["swap.py"])
    torchdown.save(module, "model.mlir")
    with pytest.raises(CompileError, match="the IR asks for the pass " + step.partition("{")[0]):
        torchdown.convert("model.mlir", io.BytesIO())


@pytest.mark.parametrize(
    ("after", "message"),
    [
        ({"functionalise": "swap"}, "cannot run passes after 'functionalise'.* specialize, functionalize"),
        ({"functionalize": "swop"}, "there is no pass swop"),
        ({"functionalize": "swap{too=1}"}, "cannot read the passes"),
        ({"functionalize": 'swap{to="aten.t"}'}, r"after swap:\n.*must be a tensor<3x2xf32>"),
        ({"functionalize": 'apply-pdl{pdl-file="missing"}'}, "missing: No such file"),
        ({"functionalize": 'apply-pdl{pdl-file="swap.py"}'}, "cannot read the patterns in swap.py"),
        ({"functionalize": "swap{to=*.query}"}, "needs quotes"),
        ({"functionalize": Note}, "an instance of a ModulePass"),
        ("functionalize=swap", "after maps steps to passes"),
    ],
)
def test_mistakes(after, message):
    with pytest.raises(CompileError, match=message):
        converted(after)


def test_run_passes_verifies_after_a_pass_of_the_users():
    with pytest.raises(CompileError, match=r"after swap:\n.*must be a tensor<3x2xf32>"):
        torchdown.run_passes(
            torchdown.load("model.pt", SPECS, plugins=["swap.py"]), 'to-aten,swap{to="aten.t"}'
        )


def test_opt_prints_what_an_added_pass_has_broken(capsys):
    line = [*MODEL, "--plugin", "swap.py", "-p", "to-onnx", "--after", 'to-aten=swap{to="aten.t"}']
    assert opt.main([*line, "--print-ir-after=swap"]) == 1
    said = capsys.readouterr().err
    assert "= aten.t(" in said and "must be a tensor<3x2xf32>" in said


@pytest.mark.parametrize("before", ["-p=to-aten,", "--after=functionalize="])
def test_opt_does_not_overwrite_the_patterns(before, capsys):
    assert opt.main([*MODEL, before + 'apply-pdl{pdl-file="patterns.mlir"}', "-o", "patterns.mlir"]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_opt_names_a_pass_that_still_waits(capsys):
    assert opt.main([*MODEL, "-p", "inline,specialize,functionalize", "--after", "functionalize=cse"]) == 0
    assert "cse has not run" in capsys.readouterr().err


def test_a_float_option_takes_any_spelling_of_a_number(tmp_path, capsys):
    options = "    by: float = 1.0\n    limits: tuple[float, ...] = ()\n\n"
    apply = "    def apply(self, ctx, op):\n"
    plugin = PLUGIN.replace(apply, f"{options}{apply}        print(self.by, self.limits)\n")
    (tmp_path / "swap.py").write_text(plugin)
    converted({"functionalize": "swap{by=2 limits=1e-3,0.5}"})
    assert capsys.readouterr().out == "2.0 (0.001, 0.5)\n"
    with pytest.raises(CompileError, match="cannot read the passes"):
        converted({"functionalize": "swap{by=much}"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("aten.relu", "aten.rleu", "there is no op aten.rleu"),
        ("aten.relu", "aten.softmax", "name one overload: .*aten.softmax.int"),
        (PATTERNS[PATTERNS.index("{\n    %new") : -2], 'with "mine"', "there is no native rewrite mine"),
    ],
)
def test_a_pattern_that_could_never_apply(old, new, message, tmp_path):
    (tmp_path / "patterns.mlir").write_text(PATTERNS.replace(old, new))
    with pytest.raises(CompileError, match=message):
        converted({"functionalize": 'apply-pdl{pdl-file="patterns.mlir"}'})


def test_no_file_is_written_while_a_pass_waits():
    torchdown.convert("model.pt", "model.onnx", SPECS)
    with pytest.raises(CompileError, match="have not run"):
        torchdown.save(torchdown.load("model.onnx", after={"to-onnx": "dce"}), io.BytesIO())


def test_verify_blames_the_module_that_a_pass_has_changed(capsys):
    assert cli.main(["verify", *MODEL, "--plugin", "swap.py", "--after", "functionalize=swap"]) == 1
    assert "the first module that diverges is act" in capsys.readouterr().out


def test_view_shows_the_pass(tmp_path):
    assert cli.main(["view", *MODEL, "--plugin", "swap.py", "--after", "functionalize=swap"]) == 0
    assert all(word in (tmp_path / "model.html").read_text("utf-8") for word in ('"swap"', "Tanh"))


@pytest.mark.parametrize("command", ["convert", "verify", "view", "inspect"])
def test_a_command_names_a_pass_that_nothing_runs(command, capsys):
    assert cli.main([command, *MODEL, "--plugin", "swap.py"]) == 0
    assert "nothing runs it; say where, as in --after functionalize=swap" in capsys.readouterr().err
    assert cli.main([command, *MODEL, "--plugin", "swap.py", "--after", "to-onnx=swap"]) == 0
    assert "nothing runs" not in capsys.readouterr().err


def test_opt_takes_after_for_text_too(capsys):
    assert opt.main([*MODEL, "-p", "inline,specialize", "-o", "model.mlir"]) == 0
    line = ["model.mlir", "--plugin", "swap.py", "-p", "to-onnx"]
    assert opt.main(line) == 0
    assert "the pass swap, but nothing runs it" in capsys.readouterr().err
    assert opt.main([*line, "--after", "functionalize=swap"]) == 0
    printed, said = capsys.readouterr()
    assert "onnx.Tanh" in printed and not said
