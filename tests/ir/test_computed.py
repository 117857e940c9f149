"""Pending transforms of weights: they are evaluated late, and survive being printed."""

import io

import numpy as np
import pytest
import torch
from torch import nn
from xdsl.utils.exceptions import ParseError

import torchdown
from support.harness import f32, save, specs_of
from torchdown.dialects import new_context
from torchdown.ir import text
from torchdown.ir.weights import Record


class Folded(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv1d(4, 80, 3), nn.BatchNorm1d(80)
        self.left, self.right = nn.Parameter(f32(50, 3)), nn.Parameter(f32(40, 3))

    def forward(self, x):
        return self.norm(self.conv(x)) @ torch.cat([self.left, self.right]).flip(0).t()


def written(module):
    torchdown.save(module, output := io.BytesIO())
    return output.getvalue()


def test_weights_are_read_only_when_written(monkeypatch):
    args = (f32(2, 4, 5),)
    archive = save(Folded().eval(), args)
    module = torchdown.load(io.BytesIO(archive), inputs=specs_of(args))
    with monkeypatch.context() as patch:
        patch.delattr(Record, "chunks")
        torchdown.run_passes(module, "to-onnx")
    torchdown.save(module, printed := io.BytesIO(), format="mlir")
    assert b"prim.computed" in printed.getvalue()
    parsed = torchdown.load(io.BytesIO(printed.getvalue()), weights=[io.BytesIO(archive)])
    assert written(parsed) == written(module)


def parse(attribute):
    return text.TextParser(new_context(), attribute, "text", None).parse_attribute().data


def test_evaluation_checks_the_stated_shape():
    pair = "#prim.dense<f32[2] [1.0, 2.0]>"
    joined = parse(f"#prim.computed<f32[4] Concat({pair}, {pair}) {{axis = 0}}>")
    np.testing.assert_array_equal(joined.read(), [1, 2, 1, 2])
    with pytest.raises(torchdown.CompileError, match="does not give"):
        parse(f"#prim.computed<f32[3] Add({pair}, {pair})>").read()


@pytest.mark.parametrize(
    ("body", "message"), [("f32[9] Neg", "outgrow"), ("f32[1] Conv", "cannot be computed")]
)
def test_text_cannot_ask_for_anything_else(body, message):
    with pytest.raises(ParseError, match=message):
        parse(f"#prim.computed<{body}(#prim.dense<f32[1] [1.0]>)>")
