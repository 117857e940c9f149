"""Input specs, and how they meet a method's arguments."""

import pytest
import torch
from torch import Tensor, nn

from support.harness import assert_same, check, convert, f32, leaves, run, save
from torchdown import CompileError


def signature(model):
    def dims(value):
        return [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]

    return [(value.name, dims(value)) for value in model.graph.input]


class Many(nn.Module):
    def forward(self, x, unused, scale: float = 2.0, mask: Tensor | None = None):
        return x * scale if mask is None else x * mask

    @torch.jit.export
    def nested(self, data: dict[str, Tensor], xs: list[Tensor], pair: tuple[Tensor, int]):
        return data["coord"] + xs[0] * xs[1] + pair[0] * pair[1]


@pytest.fixture(scope="module")
def archive():
    return save(Many(), via="script")


def test_inputs_keep_the_order_and_names_of_the_specs(archive):
    model = convert(archive, ["unused:i64[1]", "f32[batch,3]", "scale=3"])
    assert signature(model) == [("unused", [1]), ("x", ["batch", 3])]
    x = f32(2, 3)
    assert_same(run(model, (torch.tensor([0]), x)), leaves(x * 3))


def test_numbers_and_optionals_can_be_inputs():
    check(Many(), (f32(2), f32(1), 0.5), inputs=["f32[n]", "f32[1]", "f64[]"], via="script")
    check(Many(), (f32(2), f32(1), 0.5, f32(2)), inputs=["f32[n]", "f32[1]", "f64[]", "f32[n]"], via="script")


def test_dotted_names_reach_into_containers(archive):
    specs = ["data.coord:f32[n]", "xs.0:f32[n]", "xs.1:f32[n]", "pair.0:f32[n]", "pair.1=3"]
    a, b, c, d = (f32(2) for _ in range(4))
    assert_same(run(convert(archive, specs, method="nested"), (a, b, c, d)), leaves(a + b * c + d * 3))


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        ([], r"--input 'x:f32\[batch,SIZE\]'\s+--input 'unused:"),
        (["y:f32[2]"], "called 'y'; the arguments are x, unused, scale, mask"),
        (["f32[2]"] * 5, "more input specs than arguments"),
        (["x:f32[2]", "x:f32[3]"], "two input specs for 'x'"),
        (["f32[2]", "f32[2]", "scale='big'"], "'scale' cannot be 'big'"),
        (["f32[2]", "f32[2]", "scale:f32[3]"], r"'scale' cannot be a f32\[3\]"),
    ],
)
def test_specs_that_do_not_fit_are_refused(archive, specs, message):
    with pytest.raises(CompileError, match=message):
        convert(archive, specs)


def test_a_trace_needs_no_specs():
    assert signature(convert(save(nn.ReLU(), (f32(2, 5),)))) == [("input", [2, 5])]


def test_a_size_that_export_has_fixed_cannot_be_a_symbol():
    with pytest.raises(CompileError, match="dimension 0 of 'input' was fixed to 2"):
        convert(save(nn.ReLU(), (f32(2, 5),), "export"), ["f32[n,5]"])


@pytest.mark.parametrize("spec", ["f32[1,5,8,8]", "f32[8]", "f64[1,3,8,8]"])
def test_a_spec_that_contradicts_the_model_names_the_module(spec):
    with pytest.raises(CompileError, match=r"Sequential/Conv2d\[0\]"):
        convert(save(nn.Sequential(nn.Conv2d(3, 4, 3)), (f32(1, 3, 8, 8),)), [spec])
