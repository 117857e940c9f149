"""Example arguments give types and sizes. What memory they share is no part of the model."""

import io

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import assert_same, f32, leaves, run


class Mix(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("offset", f32(3, 3))
        self.scale = nn.Parameter(f32(3, 3))
        self.plain = f32(3, 3)

    def forward(self, a, rest):
        return (a - rest["b"].sum(0)) * self.scale + self.offset - 2 * self.plain


EXAMPLES = {
    "same": lambda model, x: (x, x),
    "views": lambda model, x: (x, x.t()),
    "expanded": lambda model, x: (x[0].expand(3, 3), x),
    "buffer": lambda model, x: (model.offset, x),
    "parameter": lambda model, x: (x, model.scale),
    "attribute": lambda model, x: (model.plain, model.plain),
}


@pytest.mark.parametrize("examples", EXAMPLES.values(), ids=list(EXAMPLES))
def test_each_argument_is_an_input_of_its_own(examples):
    model, output = Mix().eval(), io.BytesIO()
    a, b = examples(model, f32(3, 3))
    torchdown.convert(model, output, ["a:f32[3,3]", "rest.b:f32[n,3]"], example_args=(a, {"b": b}))
    args = f32(3, 3), {"b": f32(5, 3)}
    with torch.no_grad():
        assert_same(run(onnx.load_from_string(output.getvalue()), args), leaves(model(*args)))
