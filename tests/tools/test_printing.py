"""Who gets a listing, and what is printed between passes. The lit files have the form of the text."""

import io
import re
import shutil
import statistics
import sys
from pathlib import Path

import pytest

import torchdown
from support import scoped_models
from torchdown.tools import opt

TINY = Path(__file__).parents[2] / "examples/tiny.pt"
CHAIN = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = prim.constant #prim.dense<f32[2] [1.0, 2.0]> {name = "w"} : tensor<2xf32>
  %1 = aten.sin(%x) : tensor<2xf32>
  %2 = aten.relu(%1) : tensor<2xf32>
  %3 = aten.sin(%2) : tensor<2xf32>
  %4 = aten.mul.Tensor(%3, %0) : tensor<2xf32>
  return %4 : tensor<2xf32>
}"""
PLUGIN = """
from dataclasses import dataclass

from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from torchdown import register_pass
from torchdown.ir.tensors import DenseAttr


@register_pass
@dataclass(frozen=True)
class Edit(ModulePass):
    name = "edit"

    how: str

    def apply(self, ctx, module):
        weight, first, relu, *_ = module.ops.first.body.ops
        if self.how == "twice":
            inner = relu.clone()
            Rewriter.replace_op(relu, [inner, relu.clone({relu.operands[0]: inner.results[0]})])
        elif self.how == "weight":
            weight.attributes["value"] = DenseAttr.of(weight.value.data.read() * 2)
        elif self.how == "rebuild":
            Rewriter.replace_op(first, [], [first.operands[0]])
            Rewriter.replace_op(module.ops.first, module.ops.first.clone())
        elif self.how == "break":
            Rewriter.erase_op(relu, safe_erase=False)
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TINY, "tiny.pt")
    Path("chain.mlir").write_text(CHAIN)
    Path("edit.py").write_text(PLUGIN)

    def command(line, status=0):
        try:
            found = opt.main(line.split())
        except SystemExit as stop:
            found = stop.code
        printed = capfd.readouterr()
        assert found == status, printed.err
        return printed

    return command


def headings(text):
    return re.findall(r"(?m)^// IR (.*):$", text)


def converted(model):
    torchdown.convert(model, output := io.BytesIO())
    return output.getvalue()


@pytest.mark.parametrize(
    ("on_terminal", "flags", "is_listing"),
    [
        (True, "", True),
        (True, "--exact", False),
        (True, "--print-op-generic", False),
        (True, "--print-debuginfo", False),
        (True, "-o out.mlir", False),
        (True, "-o out.mlir --print-scope features --print-op-stats", False),
        (False, "", False),
        (False, "--readable", True),
        (False, "--print-scope features", True),
        (False, "-o out.mlir --readable", True),
    ],
)
def test_only_a_person_gets_a_listing_without_asking(run, monkeypatch, on_terminal, flags, is_listing):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    text = run(f"tiny.pt -p inline,specialize {flags}").out or Path("out.mlir").read_text()
    assert text.startswith("// A listing") == is_listing
    assert ('scope = "Net/Linear[classifier]"' in text) != is_listing


def test_no_part_of_a_listing_is_read_back(run):
    whole = run("tiny.pt -p inline,specialize --readable").out
    lines = whole.splitlines(keepends=True)
    for text in (whole, whole.replace("\n", "\r\n"), "".join(lines[1:]), lines[3], lines[4]):
        Path("pasted.mlir").write_text(text)
        assert "print it again with --exact" in run("pasted.mlir", 1).err


def test_a_layer_fits_on_a_screen(run):
    _, archive, specs = scoped_models.encoder("script")
    Path("encoder.pt").write_bytes(archive)
    text = run(f"encoder.pt --input {specs[0]} --input {specs[1]} -p to-onnx --print-scope layer.1").out
    lines = text.splitlines()
    assert "// layer.1: Layer" in text and "// layer.0" not in text and "onnx.Softmax" in text
    assert len(lines) < 30 and statistics.median(map(len, lines)) < 90


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ("-p to-onnx --print-ir-after=specialize", ["after specialize"]),
        ("-p to-onnx --print-ir-before=inline,specialize", ["before inline", "before specialize"]),
        (
            "-p to-onnx,cse --print-ir-after=to-onnx --print-ir-before=to-onnx",
            ["before to-onnx", "after to-onnx"],
        ),
        ("-p inline,cse --print-ir-before=cse --print-ir-after=cse", ["before cse", "after cse"]),
        ("-p inline,inline --print-ir-before-all", ["before inline", "before inline"]),
        ("-p inline,inline --print-ir-after-all", ["after inline", "after inline"]),
        ("-p inline,inline --print-ir-after-change", ["after inline"]),
        ("-p inline,inline --print-ir-after-change --exact", ["after inline"]),
    ],
)
def test_dumps_go_to_stderr_and_leave_the_result_alone(run, flags, printed):
    out, err = run(f"tiny.pt {flags}")
    assert headings(err) == printed and "warning" not in err
    assert out == run("tiny.pt " + " ".join(flags.split()[:2])).out


def test_a_dump_shows_its_own_moment(run):
    flags = "--print-ir-before=convert-aten-to-onnx --print-ir-after=to-onnx"
    before, after = run(f"tiny.pt -p to-onnx {flags}").err.split("// -----")
    assert "aten.relu" in before and "onnx.Relu" not in before
    assert "aten.relu" not in after and "onnx.Relu" in after


def test_an_exact_dump_resumes_to_the_same_file(run):
    Path("dump.mlir").write_text(run("tiny.pt -p to-onnx --print-ir-after=functionalize --exact").err)
    assert converted("dump.mlir") == converted("tiny.pt")


def test_changes_in_other_modules_are_left_out(run):
    line = "tiny.pt -p to-onnx --remove-ops aten.relu --print-ir-diff --print-scope"
    assert "after remove-ops-by-type" in headings(run(f"{line} features.1").err)
    assert "after remove-ops-by-type" not in headings(run(f"{line} classifier").err)


@pytest.mark.parametrize(
    ("how", "changed"),
    [
        ("twice", ["- %1 = aten.relu(%0)", "+ %4 = aten.relu(%0)", "+ %1 = aten.relu(%4)"]),
        ("rebuild", ["- %0 = aten.sin(%x)", "- %1 = aten.relu(%0)", "+ %1 = aten.relu(%x)"]),
        (
            "weight",
            [
                "- %3 = aten.mul.Tensor(%2, w:f32[2])",
                "+ %3 = aten.mul.Tensor(%2, w:f32[2]) // (other values)",
            ],
        ),
    ],
)
def test_a_diff_has_only_what_the_pass_did(run, how, changed):
    err = run(f"chain.mlir --plugin edit.py -p edit{{how={how}}} --print-ir-diff").err
    lines = [" ".join(line.replace(" : f32[2]", "").split()) for line in err.splitlines()]
    assert [line for line in lines if line.startswith(("-", "+"))] == changed


def test_ir_that_does_not_verify_is_printed_before_the_error(run):
    err = run("chain.mlir --plugin edit.py -p edit{how=break} --print-ir-after=edit", 1).err
    assert err.index("aten.sin(%<undefined>)") < err.index("error: ")


def test_the_ir_before_a_step_that_fails_is_printed(run):
    Path("odd.mlir").write_text(CHAIN.replace("aten.relu(%1)", 'prim.custom(%1) {operator = "demo::op"}'))
    err = run("odd.mlir -p to-onnx --print-ir-before=convert-aten-to-onnx", 1).err
    assert headings(err) == ["before the failure"] and "prim.custom(%0)" in err


def test_statistics_keep_to_the_scope(run):
    err = run("tiny.pt -p to-onnx --print-op-stats --print-scope features.1").err
    assert "// Ops after convert-aten-to-onnx: 1 -> 1\n//     +1  onnx.Relu\n//     -1  aten.relu\n" in err
    assert err.endswith("// Ops in the result: 1\n//      1  onnx.Relu\n")


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        ("-p to-onnx --print-ir-after=specialise", 2, "did you mean specialize?"),
        ("-p to-onnx --print-ir-before=inline,", 2, "there is no pass ''"),
        ("--print-ir-diff", 2, "name them with -p"),
        ("-p inline --print-ir-after=onnx-fold", 0, "warning: onnx-fold has not run; these have: inline"),
        ("-p inline --print-scope clasifier", 1, "no op lies in 'clasifier'; there are ops in classifier"),
        ("-p inline --print-scope features --print-scope 1", 1, "there are ops in features.1"),
        ("--print-scope features", 1, "TorchScript gets from -p inline"),
        ("-p inline --print-scope features -o out.mlir", 2, "--extract cuts out a module"),
        ("-p inline --print-ir-diff --exact", 2, "does not go with --exact"),
        ("-p to-onnx --readable -t onnx", 2, "--readable needs -t mlir"),
    ],
)
def test_mistakes_are_named(run, flags, status, said):
    assert said in run(f"tiny.pt {flags}", status).err
