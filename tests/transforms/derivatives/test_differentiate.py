"""The sweep itself: random ops, second derivatives, complex values, refusals, scopes and plug-ins."""

import io

import numpy as np
import pytest
import torch
from torch import Tensor, nn
from torch.nn import functional

import torchdown
from support import harness
from support.gradients import check_gradients, check_scripted
from support.harness import f32
from torchdown import CompileError

SPECS = ["x:f32[rows,3]", "w:f32[3]", "n:i64[]"]

torch.library.define("slopes::twice", "(Tensor x, Tensor y) -> Tensor")
torch.library.impl("slopes::twice", "cpu", lambda x, y: 2 * x + y)


def test_a_gradient_has_the_mask_that_dropout_has_drawn():
    def noisy(x: Tensor, w: Tensor, n: int):
        y = functional.dropout(x, 0.3, True)
        if n > 1:
            y = functional.dropout(y, 0.3, True)
        for _ in range(n):
            y = functional.dropout(y, 0.1, True) * torch.rand_like(y)
        return y

    model = harness.convert(harness.save(noisy, via="script"), SPECS, grad=["output:x"], mode="saved")
    for n in 0, 3:
        y, slope = harness.run(model, [x := f32(40, 3), f32(3), n])
        assert 0 < np.count_nonzero(y) < y.size
        np.testing.assert_allclose(slope * x.numpy(), y, rtol=1e-5)


def test_what_is_drawn_too_deep_to_be_kept_is_refused():
    def noisy(x: Tensor, w: Tensor, n: int):
        for i in range(n):
            if i > 1:
                x = x * torch.rand_like(x)
        return x

    with pytest.raises(CompileError, match=r"aten.rand_like: cannot be run again for a gradient"):
        harness.convert(harness.save(noisy, via="script"), SPECS, grad=["output:x"])


def slope_of_a_loop(x: Tensor, w: Tensor, n: int):
    h, root, steps = x, (x * 0).sqrt(), [x]
    for i in range(n):
        h = (h * w).sin() + root if i > 8 else (h * w).sin()
        steps.append(h * steps[-1])
    slope = torch.autograd.grad([torch.stack(steps).square().sum()], [x], create_graph=True)[0]
    assert slope is not None
    return slope.sin()


def descent(x: Tensor, w: Tensor, n: int):
    for i in range(n):
        point = x.clone()
        if i != 1:
            slope = torch.autograd.grad([(point * w).sin().sum()], [point], create_graph=True)[0]
            assert slope is not None
            x = x - 0.5 * slope
    return x


@pytest.mark.parametrize("function", [slope_of_a_loop, descent])
def test_second_derivatives_pass_through_branches_and_loops(function):
    check_scripted(harness.save(function, via="script"), SPECS, [(f32(2, 3), f32(3), n) for n in (0, 1, 4)])


def test_complex_values_are_right_or_refused():
    def parts(x, y):
        z = torch.complex(x, y).t()
        return z.real * z.imag, torch.view_as_real(torch.cat([z, x.t().to(z.dtype)]))

    moved = lambda x: torch.view_as_real(torch.view_as_complex(x)[1:].clone())  # noqa: E731
    check_gradients({"parts": (parts, f32(5, 3), f32(5, 3)), "moved": (moved, f32(5, 3, 2))})
    with pytest.raises(CompileError, match="aten.exp: has no de.* for complex numbers"):
        check_gradients({"exp": (lambda x: torch.view_as_real(torch.view_as_complex(x).exp()), f32(3, 2))})


def convert_with(tmp_path, function, plugin, **options):
    path = tmp_path / f"plugin_{len(plugin)}.py"  # A file runs once in a process.
    lowering = '@lowers("slopes::twice")\ndef twice(b, x, y):\n    return x + x + y\n'
    path.write_text(f"from torchdown import derivative, lowers, no_gradient\n{lowering}{plugin}")
    archive = harness.save(function, [f32(3)])
    return harness.convert(archive, ["f32[3]"], grad=["output:x"], plugins=[path], **options)


class Custom(nn.Module):
    def forward(self, x):
        twice = torch.ops.slopes.twice
        unaffected = twice(x.detach(), x.detach()) + twice(x, x).detach() + (twice(x, x) > 0)
        inner = twice(x, x * 3)
        return twice(inner, x.round()) + unaffected


def test_only_the_ops_that_a_gradient_flows_through_are_refused_and_all_of_them(tmp_path):
    with pytest.raises(CompileError) as refusal:
        convert_with(tmp_path, Custom(), "")
    found = [(each.operator, each.message, each.scope) for each in refusal.value.blockers]
    assert found == [("slopes::twice", "has no derivative", "Custom")] * 2


def test_plugins_add_and_replace_rules(tmp_path):
    plugin = (
        'derivative("slopes::twice")(lambda b, grad, x, y: (grad * 2, grad))\n'
        'derivative("aten.round")(lambda b, grad, x: grad * 100)\n'
    )
    assert harness.run(convert_with(tmp_path, Custom(), plugin), [f32(3)])[1].tolist() == [110] * 3
    plugin = 'no_gradient("slopes::twice")\n'
    assert harness.run(convert_with(tmp_path, Custom(), plugin), [f32(3)])[1].tolist() == [0] * 3


def test_the_refusal_of_the_model_itself_comes_first():
    archive = harness.save(lambda x: torch.special.airy_ai(x).sin() * x, [f32(3)])
    with pytest.raises(CompileError) as refusal:
        harness.convert(archive, ["x:f32[3]"], grad=["output:x"])
    assert [each.operator for each in refusal.value.blockers] == ["aten.special_airy_ai"]


def test_gradient_ops_have_the_scope_and_the_line_of_their_origin():
    model = nn.Sequential(nn.Linear(3, 3), nn.Tanh()).eval()
    module = torchdown.load(io.BytesIO(harness.save(model, [f32(3)])), grad=["output:input"])
    before = set(torchdown.run_passes(module, "inline,specialize").walk())
    places = {(torchdown.Scope.of(op), op.location) for op in before if op.name.startswith("aten.")}
    made = [op for op in torchdown.run_passes(module, "differentiate").walk() if op not in before]
    assert {(torchdown.Scope.of(op), op.location) for op in made} == places
