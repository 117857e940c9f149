"""`specialize` on IR that no reader made: its own output, and text by hand."""

import io

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import f32, save, session
from torchdown.support.diagnostics import InternalError
from torchdown.transforms.torch.specialize.core.heap import Heap


def converted(source, passes="to-onnx", inputs=None):
    module = torchdown.run_passes(torchdown.load(io.BytesIO(source), inputs), passes)
    torchdown.save(module, file := io.BytesIO())
    return onnx.load_from_string(file.getvalue())


class WritesStateAndArgument(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(2))

    def forward(self, x):
        self.total.add_(x.sum(0))
        return x.mul_(2) + self.total


class Collects(nn.Module):
    def forward(self, x):
        rows: list[torch.Tensor] = []
        for i in range(x.size(0)):
            rows.append(x[i] * 2)
        return torch.stack(rows)


class Shortens(nn.Module):
    def forward(self, xs: list[torch.Tensor]):
        return xs.pop() * 2


@pytest.mark.parametrize(
    ("model", "inputs"),
    [
        (WritesStateAndArgument, ["x:f32[n,2]"]),
        (Collects, ["x:f32[n,2]"]),
        (Shortens, ["xs.0:f32[2]", "xs.1:f32[2]", "xs.2:f32[2]"]),
    ],
)
def test_a_second_run_changes_nothing(model, inputs):
    archive = save(model().eval(), via="script")
    assert converted(archive, "inline,specialize,specialize,to-onnx", inputs) == converted(
        archive, inputs=inputs
    )


FOUND = b"""
func.func @main(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %at = aten.nonzero(%x) : tensor<?x1xi64, ["found", ""]>
  %count = aten.len.Tensor(%at) : !prim.int
  %sizes = prim.list(%count, %count) : !prim.list<!prim.int>
  %y = aten.expand(%at, %sizes) : !prim.tensor
  return %y : !prim.tensor
}"""


def test_a_size_that_only_the_text_names_is_read_at_run_time():
    model = converted(FOUND, inputs=["f32[4]"])
    (got,) = session(model).run(None, {model.graph.input[0].name: np.float32([0, 5, 0, 7])})
    assert got.tolist() == [[1, 1], [3, 3]]


def test_an_operand_of_another_kind_is_refused():
    text = b"""
    func.func @main(%x: tensor<2xf32>) -> !prim.tensor {
      %holder = prim.custom(%x) {operator = "rare::op"} : !prim.object<"Holder">
      %y = prim.get_attr(%holder) {name = "y"} : !prim.tensor
      return %y : !prim.tensor
    }"""
    with pytest.raises(
        torchdown.CompileError, match="get_attr: takes the result of an operator that cannot be"
    ):
        converted(text)


def test_a_bug_names_the_innermost_op(monkeypatch):
    archive = save(Collects().eval(), (f32(3, 2),), via="script")
    monkeypatch.setattr(Heap, "store", lambda *_: {}["planted"])
    with pytest.raises(InternalError) as caught:
        converted(archive, inputs=["x:f32[n,2]"])
    assert (caught.value.operator, caught.value.scope) == ("aten.append.t", "Collects")
