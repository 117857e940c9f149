"""`--grad`: its names, its place among the other options, and the commands that take it."""

import io
import json
import re

import onnx
import pytest
import torch
from torch import nn
from xdsl.passes import ModulePass

import torchdown
from support import harness
from support.harness import f32
from torchdown import CompileError
from torchdown.tools import cli, opt

SPECS = ["x:f32[n,4]", "ids:i64[n]"]


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.head = nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 2)
        self.second.weight = self.first.weight
        self.register_buffer("total", torch.ones(4))

    def forward(self, x, ids):
        hidden = self.second(self.first(x).tanh()) * x.detach()
        self.total.add_(hidden.sum(0))
        return {"score": self.head(hidden + self.total).sin(), "count": ids + 1, "bias": self.head.bias * 2}


def arguments():
    return f32(3, 4), harness.i64(3)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, batch = tmp_path_factory.mktemp("grad"), {0: torch.export.Dim("n")}
    harness.reseed()
    for via, shapes in ("script", None), ("export", (batch, batch)):
        (folder / via).write_bytes(harness.save(Net().eval(), arguments(), via, shapes))
    return folder


def converted(files, **options):
    return harness.convert((files / "script").read_bytes(), SPECS, **options)


def outputs(model):
    return [port.name for port in model.graph.output]


@pytest.mark.parametrize("via", ["script", "export"])
def test_verify_compares_gradients_for_inputs_and_tied_weights_through_state(files, via, capsys):
    wanted = ["score:x", "score:second.weight", "score:first.weight", "bias:x", "bias:head.bias"]
    model = harness.convert((files / via).read_bytes(), SPECS, grad=wanted)
    names = [each.replace(":", ".grad.") for each in wanted]
    assert outputs(model) == ["score", "count", "bias", *names, "total.next"]
    onnx.save(model, file := files / f"{via}.onnx")
    assert cli.main(["verify", str(files / via), str(file)]) == 0, capsys.readouterr()
    assert all(f"ok    {name} " in said for said in [capsys.readouterr().out] for name in names)


def test_verify_finds_a_wrong_gradient(files, capsys):
    model = converted(files, grad=["score:x"])
    (cosine,) = [node for node in model.graph.node if node.op_type == "Cos"]
    cosine.op_type = "Tanh"
    onnx.save(model, file := files / "wrong.onnx")
    assert cli.main(["verify", str(files / "script"), str(file)]) == 1
    assert re.search(r"WRONG score.grad.x .*own outputs agree, but not their", capsys.readouterr().out, re.S)


def test_outputs_can_be_renamed_and_dropped(files, capsys):
    assert outputs(converted(files, grad=["s:x"], output_names=["s"]))[3] == "s.grad.x"
    words = ["--grad", "score:x", "--outputs", "bias", "--output-names", "b,slope", "--input", SPECS[0]]
    assert cli.main(["verify", str(files / "script"), *words, "--input", SPECS[1]]) == 0
    assert re.findall(r"ok    (\S+)", capsys.readouterr().out)[:3] == ["b", "slope", "total.next"]


def test_an_extracted_module_has_gradients_for_its_own_inputs(files):
    model = converted(files, extract="head", grad=["output:input", "output:head.bias"])
    weight = torch.jit.load(files / "script").head.weight.detach()
    _, for_input, for_bias = harness.run(model, [f32(3, 4)])
    harness.assert_same(
        [for_input, for_bias], harness.leaves([weight.sum(0).expand(3, 4), torch.full([2], 3.0)])
    )


@pytest.mark.parametrize(
    "options",
    [{"dtype": "f16", "keep_io_types": True}, {"quantize": "int8"}, {"outline": ["Linear"]}],
    ids=str,
)
def test_later_options_keep_the_gradient(files, options):
    args = arguments()
    exact, changed = (harness.run(converted(files, grad=["score:x"], **x), args)[3] for x in ({}, options))
    assert abs(changed - exact).max() < 0.05 * abs(exact).max()


def test_each_bad_name_is_explained(files):
    with pytest.raises(CompileError) as refusal:
        converted(files, grad=["output:x", "count:x", "score:ids", "score:head.wieght"])
    assert [each.message for each in refusal.value.blockers] == [
        "--grad output:x: the model has no output 'output'; it has score, count, bias, total.next",
        "--grad count:x: 'count' is i64[n], and only floats have gradients",
        "--grad score:ids: 'ids' is i64[n], and only floats have gradients",
        "--grad score:head.wieght: the model has no input 'head.wieght', and reads no such weight; its "
        "inputs are x, ids, total; it reads first.weight, second.weight, first.bias, second.bias, "
        "head.weight, head.bias",
    ]
    with pytest.raises(CompileError, match="given as OUTPUT:INPUT"):
        converted(files, grad="x")


@pytest.mark.parametrize("via", ["trace", "export"])
def test_two_parameters_in_one_memory_are_not_taken_for_tied(via):
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4)).eval()
    model[1].weight = nn.Parameter(model[0].weight.data)
    with pytest.raises(CompileError, match="0.weight, 1.weight are different tensors in the same memory"):
        harness.convert(harness.save(model, [f32(4)], via), ["f32[4]"], grad=["output:0.weight"])


def test_no_order_of_passes_loses_a_detach(files):
    def run(passes, **options):
        return torchdown.run_passes(torchdown.load(files / "script", SPECS, **options), passes)

    for early in "to-aten", "inline,specialize,decompose":
        with pytest.raises(CompileError, match="has dropped what gradients depend on"):
            run(f'{early},differentiate{{grad="score:x"}}')
    for late in "canonicalize-aten", "decompose", "convert-aten-to-onnx":
        with pytest.raises(CompileError, match=f"run differentiate first, before {late}"):
            run(f"inline,specialize,functionalize,{late}", grad=["score:x"])


def test_text_resumes_to_the_same_file_and_the_pass_runs_alone(files):
    def saved(module):
        torchdown.save(torchdown.run_passes(module), file := io.BytesIO())
        return file.getvalue()

    whole = saved(torchdown.load(files / "script", SPECS, grad=["score:first.weight"]))
    for passes, grad in (
        ("inline,specialize", ["score:first.weight"]),
        ('differentiate{grad="score:first.weight"}', None),
    ):
        module = torchdown.run_passes(torchdown.load(files / "script", SPECS, grad=grad), passes)
        torchdown.save(module, files / "stored.mlir")
        assert saved(torchdown.load(files / "stored.mlir")) == whole


def test_check_and_inspect(files, capsys):
    words = [str(files / "script"), "--input", SPECS[0], "--input", SPECS[1], "--grad", "score:x"]
    assert cli.main(["inspect", *words, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["outputs"]["score.grad.x"] == "f32[n,4]"
    assert opt.main([*words, "-p", "to-onnx", "--check", "-o", str(files / "checked.mlir")]) == 0
    assert re.search(r"not checked.*differentiate", capsys.readouterr().err, re.S)


def test_check_sees_a_pass_that_changes_only_a_gradient(files):
    def drop_detach(step, context, module):
        torchdown.rewrite(module, torchdown.AtenBuilder(), {"aten.detach": lambda b, op: op.operands})

    module = torchdown.load(files / "script", SPECS, grad=["score:x"])
    torchdown.run_passes(module, "inline,specialize,functionalize")
    step = type("Careless", (ModulePass,), {"name": "careless", "apply": drop_detach})()
    with pytest.raises(CompileError, match=r"(?s)careless changes the results.*score.grad.x"):
        torchdown.check(module, [step])
