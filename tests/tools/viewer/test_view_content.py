"""`torchdown view`: what the page holds."""

import importlib.util
import os

import pytest
import torch
from torch import nn

from support.harness import convert, f32, save
from support.pages import Content, view
from support.scoped_models import VIAS, Branching, convolutional, encoder, made
from torchdown.frontends.onnx.messages import nodes_in
from torchdown.tools import cli
from torchdown.tools.viewer import quotes


@pytest.mark.parametrize("via", VIAS)
def test_a_module_has_its_source_ops_and_nodes(tmp_path, monkeypatch, via):
    _, archive, specs = convolutional(via)
    if via != "trace":  # The others hold the text themselves.
        monkeypatch.setattr(quotes, "_read", lambda file: ("", 0))
    content = Content(view(tmp_path, archive, specs))
    assert [line.name for line in content.nodes] == [x.name for x in convert(archive, specs).graph.node]
    first = content.nodes[0]
    assert content.modules[first.module][1:] == ["Conv2d", "conv", "blocks.0.conv"]
    assert content.quote_of(first) == ("unknown" if via == "trace" else "saved", "y = self.conv(x)")

    steps, nodes = content.way_of(content.op("blocks.0.bn", "aten.batch_norm"))
    assert ("onnx-fuse", "fused") in steps and nodes == ["/blocks/0/conv/Conv"]
    steps, nodes = content.way_of(content.op("blocks.1.act", "aten.relu"))
    assert {fate for _, fate in steps} == {"replaced"} and nodes == ["/blocks/1/act/Relu"]


def test_merged_ops_lead_to_the_node_that_stays_and_every_node_has_an_origin(tmp_path):
    _, archive, specs = encoder("trace")
    content = Content(view(tmp_path, archive, specs))
    steps, nodes = content.way_of(content.op("layer.2", "aten.sub"))
    assert ("onnx-cse", "merged") in steps and nodes == ["/layer.0/Sub"]
    assert {name for op in content.ops for name in content.way_of(op)[1]} == {x.name for x in content.nodes}


class Wasteful(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.bias = nn.Parameter(f32(4, 4)), nn.Parameter(f32(4))

    def forward(self, x):
        y = torch.addmm(self.bias, x.view(-1, 4), self.weight).view(2, 3, 4)
        return y.contiguous() + self.bias.exp(), x.sin()


@pytest.mark.parametrize(
    ("operator", "step", "nodes"),
    [
        ("aten.addmm", ("canonicalize-aten", "fused"), ["/Add", "/MatMul"]),  # In two rewrites of one pass.
        ("aten.contiguous", ("canonicalize-aten", "bypassed"), []),
        ("aten.exp", ("onnx-fold", "folded"), []),
        ("aten.sin", ("select-outputs", "removed"), []),
    ],
)
def test_the_pass_that_ends_an_op(tmp_path, operator, step, nodes):
    content = Content(view(tmp_path, save(Wasteful().eval(), via="script"), ["f32[2,3,4]"], "--outputs=0"))
    steps, found = content.way_of(content.op("", operator))
    assert step in steps and sorted(found) == nodes


def test_a_pad_leads_to_the_convolution_that_does_its_work(tmp_path):
    archive = save(nn.Sequential(nn.ZeroPad2d(1), nn.Conv2d(1, 1, 3)).eval(), [f32(1, 1, 4, 4)])
    content = Content(view(tmp_path, archive))
    steps, nodes = content.way_of(content.op("0", "aten."))
    assert ("onnx-fuse", "fused") in steps and nodes == ["/1/Conv"]


def test_nodes_in_subgraphs_and_those_that_the_writer_adds_have_their_names(tmp_path):
    for model in (made(Branching), nn.Identity()):
        archive = save(model, via="script")
        written = [node.name for node in nodes_in(convert(archive, ["f32[n,2]"]).graph)]
        assert sorted(x.name for x in Content(view(tmp_path, archive, ["f32[n,2]"])).nodes) == sorted(written)


@pytest.mark.parametrize("classes", ["Block", "Block,Conv2d"])
def test_each_call_of_an_outlined_module_has_the_nodes_of_its_function(tmp_path, classes):
    _, archive, specs = convolutional("trace")
    content = Content(view(tmp_path, archive, specs, f"--outline={classes}"))
    model = convert(archive, specs, outline=classes.split(","))
    written = {node.name for graph in (model.graph, *model.functions) for node in graph.node}
    assert {line.name for line in content.nodes} == written
    for path in ("blocks.0.conv", "blocks.1.conv"):
        (conv,) = (x for x in content.nodes if content.path_of(x) == path and x.operator == "onnx.Conv")
        assert f"{path}.weight" in conv.aliases and content.quote_of(conv)[1] == "y = self.conv(x)"
        assert content.way_of(content.op(path, "aten."))[1] == [conv.name]


def test_a_model_that_does_not_convert_is_shown_as_far_as_it_gets(tmp_path, capsys):
    content = Content(view(tmp_path, convolutional("script")[1]))
    assert "--input" in content.blockers[0][0] and "warning: the page ends" in capsys.readouterr().err
    assert content.stages[-1][0] == "inline" and len(content.modules) == 11


SOURCE = """\
import torch

class Net(torch.nn.Module):
    def forward(self, x):
        return x.sin()
"""
SHIFTED = SOURCE.replace("class", "def other(x):\n    x += 1\n    return x.cos()\n\nclass")


@pytest.mark.parametrize(
    ("via", "text", "age", "quote"),
    [
        ("trace", SOURCE, "older", ("unknown", "return x.sin()")),
        ("trace", "\ufeff" + SOURCE.replace("\n", "\r\n"), "older", ("unknown", "return x.sin()")),
        ("trace", SOURCE.replace("sin", "cos"), "newer", ("newer", "return x.cos()")),
        ("trace", SHIFTED, "older", ("changed", "")),
        ("trace", SOURCE.replace("x):\n", "x):\n        # A comment.\n"), "newer", ("changed", "")),
        ("trace", "import torch", "older", ("changed", "")),
        ("trace", None, "", ("missing", "")),
        ("script", SOURCE, "newer", ("saved", "return x.sin()")),
        ("script", SHIFTED, "older", ("outdated", "return x.sin()")),
        ("export", SHIFTED, "newer", ("outdated", "return x.sin()")),
    ],
)
def test_a_source_file_that_has_changed_is_never_quoted_as_if_it_had_not(tmp_path, via, text, age, quote):
    (file := tmp_path / "net.py").write_text(SOURCE)
    spec = importlib.util.spec_from_file_location(tmp_path.name, file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    archive = save(module.Net().eval(), [f32(2)], via)
    if text is None:
        file.unlink()
    else:
        file.write_bytes(text.encode())
        os.utime(file, (0, file.stat().st_mtime + {"older": -1000, "newer": 1000}[age]))
    content = Content(view(tmp_path, archive, ["f32[2]"]))
    assert content.quote_of(content.nodes[0]) == quote


def test_only_python_files_are_quoted_and_the_model_is_not_overwritten(tmp_path):
    (secret := tmp_path / "notes.txt").write_text("private")
    text = (
        "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {\n"
        f'  %y = onnx.Neg(%x) : tensor<2xf32> loc("{secret.as_posix()}":1:0)\n'
        "  return %y : tensor<2xf32>\n}"
    )
    page = view(tmp_path, text.encode(), name="model.mlir")
    assert Content(page).sources == [[f"{secret.as_posix()}:1", ["missing", ""]]]
    assert cli.main(["view", str(tmp_path / "model.mlir"), "-o", str(tmp_path / "model.mlir")]) == 1
