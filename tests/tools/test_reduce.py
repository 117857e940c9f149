"""Reproducers of bugs, and shrinking a file while a command keeps failing on it."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import pytest
import torch
from torch import nn

import torchdown
from support.harness import f32, save
from torchdown.backend.onnx.graph import GraphWriter
from torchdown.tools import cli, opt, reduce

BUGGY = """
from dataclasses import dataclass
from xdsl.passes import ModulePass
from torchdown import AtenBuilder, register_pass, rewrite

@register_pass
@dataclass(frozen=True)
class Buggy(ModulePass):
    name = "buggy"
    note: str = ""

    def apply(self, ctx, op):
        def crash(b, relu):
            if (linear := b.match(relu.operands[0], "aten.linear")) and linear.weight.array is not None:
                return {}[self.note]

        rewrite(op, AtenBuilder(), {"aten.tanh": lambda b, op: op.operands[0], "aten.relu": crash})
"""


class Branching(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.total = nn.Linear(24, 48), torch.zeros(1)

    def forward(self, x, trips: int):
        assert x.size(0) > 1
        heads = self.first(x).view(-1, 4, 12).softmax(-1)
        for _ in range(trips):
            heads = heads.exp().cumsum(1) if heads.sum() > 0 else heads.sin()
        self.total += heads.sum()
        return heads.tanh(), x + self.total


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("branching.pt").write_bytes(save(Branching().eval(), via="script"))


def failing_with(*patterns):
    """A command that is quick to start."""
    return ["sh", "-c", " && ".join(f"grep -q '{each}' \"$0\"" for each in patterns) + " && exit 3 || exit 0"]


def reduced(passes, *command):
    module = torchdown.load("branching.pt", ["x:f32[n,24]", "trips:i64[]"])
    torchdown.save(torchdown.run_passes(module, passes), "big.mlir")
    before = Path("big.mlir").read_bytes()
    assert reduce.main(["big.mlir", "--", *command]) == 0
    assert Path("big.mlir").read_bytes() == before and not list(Path().glob(".reducing*"))
    Path("branching.pt").unlink()
    return torchdown.load("big.reduced.mlir")


def computing(module):
    names = [op.name for op in module.walk() if not op.name.lower().endswith(("constant", ".list"))]
    return [name for name in names if name.startswith(("aten", "prim", "onnx"))]


@pytest.mark.parametrize(
    ("passes", "name"),
    [([], "aten.cumsum"), ("inline,specialize", "aten.cumsum"), ("to-onnx", "onnx.CumSum")],
)
def test_one_op_comes_out_of_a_branch_in_a_loop(passes, name):
    module = reduced(passes, *failing_with(name))
    assert computing(module) == [name]
    assert "loc(" not in Path("big.reduced.mlir").read_text()


def test_sizes_that_depend_on_each_other_shrink_together():
    reduced(
        "inline,specialize", *failing_with("first.weight", r"linear(.*\btensor<.*", "aten.view", "softmax")
    )
    (weight,) = (
        x
        for op in torchdown.load("big.reduced.mlir").walk()
        for x in op.results
        if "first.weight" in str(op.attributes)
    )
    assert weight.type.element_count() <= 24


@pytest.mark.parametrize(("error", "file"), [("error:", "%s"), ("$0:3:1: error:", "./big.mlir")])
def test_another_error_is_not_the_same_failure(error, file):
    script = f'grep -q aten.softmax "$0" && echo "{error} $0:3: mine" || echo "{error} other"; exit 1'
    assert computing(reduced("inline,specialize", "sh", "-c", script, file)) == ["aten.softmax.int"]


def test_a_command_that_fails_on_anything(capsys):
    assert computing(reduced("inline,specialize", "false")) == []
    assert "fails even without any op" in capsys.readouterr().err


def test_match_says_what_the_failure_is():
    line = ["branching.pt", "--input", "f32[2,24]", "--input", "trips=2", "-o", "small.mlir"]
    assert reduce.main([*line, "--match", r"aten\.sin", "--", "sh", "-c", 'cat "$0"; exit 1']) == 0
    assert computing(torchdown.load("small.mlir")) == ["aten.sin"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--", "true"], "the command does not fail on this file"),
        (["--match", "x", "--", "false"], "does not print 'x'"),
        (["--", "no-such-command"], "no-such-command: No such file"),
        (["-o", "branching.pt", "--", "false"], "branching.pt"),
    ],
)
def test_mistakes(words, message, capsys):
    assert reduce.main(["branching.pt", *words]) == 1
    assert message in capsys.readouterr().err and os.listdir() == ["branching.pt"]


def advised(capsys):
    """The two command lines that follow an internal error."""
    lines = capsys.readouterr().err.splitlines()
    return [shlex.split(line) for line in lines if line.startswith("    torchdown-")]


def test_a_bug_leaves_a_reproducer_that_shrinks(capsys):
    model = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4), nn.ReLU(), nn.Sigmoid()).eval()
    Path("my model.pt").write_bytes(save(model, (f32(2, 4),)))
    Path("buggy.py").write_text(BUGGY)
    after = """functionalize=buggy{note="it's $HOME"}"""
    assert cli.main(["convert", "my model.pt", "--plugin", "buggy.py", "--after", after]) == 70
    again, shrink = advised(capsys)
    text = Path(again[1]).read_text()
    assert text.startswith("// RUN: torchdown-opt %s --") and "aten.tanh" in text
    assert opt.main(again[1:]) == 70
    assert """buggy: aten.relu: KeyError: "it's $HOME\"""" in capsys.readouterr().err
    assert reduce.main(shrink[1:]) == 0
    assert computing(torchdown.load(Path(again[1]).with_suffix(".reduced.mlir"))) == [
        "aten.linear",
        "aten.relu",
    ]
    assert len(list(Path().glob("torchdown-*"))) == 2


def test_a_bug_in_the_writer_leaves_one_too(monkeypatch, capsys):
    monkeypatch.setattr(GraphWriter, "__init__", None)
    line = ["branching.pt", "--input", "f32[2,24]", "--input", "trips=2", "-p", "to-onnx", "-t", "onnx"]
    assert opt.main(line) == 70
    again, _ = advised(capsys)
    assert again[-2:] == ["-t", "onnx"] and opt.main(again[1:]) == 70
