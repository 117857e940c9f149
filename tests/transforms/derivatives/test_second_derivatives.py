"""Second derivatives at zeros and kinks, where two formulas for the same slope may differ."""

import pytest
import torch
import torch.nn.functional as F

from support.gradients import check_scripted
from support.harness import assert_same, convert, f32, leaves, load, run, save, session
from torchdown import CompileError

POINTS = torch.tensor([[0, 1, -1, 0.5], [2, 0, 3, 0], [0, 0, -2, 1]])


def twice(y, x):
    first = torch.autograd.grad([y.sin().sum()], [x], create_graph=True)[0]
    assert first is not None
    return first, torch.autograd.grad([(first + x).cos().sum()], [x], retain_graph=True)[0]


def at_kinks(x):
    x.requires_grad_()
    target = torch.zeros_like(x)
    losses = [F.smooth_l1_loss(x, target), F.huber_loss(target, x, reduction="none", delta=0.5)]
    return [twice(y, x) for y in [F.elu(x), F.selu(x), F.prelu(x, x[1] + 0.5), x.cumprod(1)] + losses]  # noqa: RUF005


def test_second_derivatives_are_pytorchs():
    archive = save(at_kinks, via="script")
    with torch.enable_grad(), torch.jit.optimized_execution(False):
        want = leaves(load(archive)(POINTS.clone()))
    assert_same(run(convert(archive, ["f32[3,4]"]), [POINTS]), want)


def thrice(x):
    x.requires_grad_()
    y = x.cumprod(1) + x.prod(1, True)
    for _ in range(3):
        found = torch.autograd.grad([(y * (x.detach().flip(1) + 1)).sum()], [x], create_graph=True)[0]
        assert found is not None
        y = found
    return y


def test_a_product_of_zeros_has_derivatives_of_any_order():
    archive, rows = save(thrice, via="script"), torch.tensor([[0.0, 0, 0, 2, 0], [0, 3, 0, 0, -1]])
    runner = session(convert(archive, ["f32[2,n]"]))
    for x in (rows, rows[:, :3].clone(), rows[:, :4].clone()):
        with torch.enable_grad(), torch.jit.optimized_execution(False):
            want = leaves(load(archive)(x.clone()))
        assert_same(runner.run(None, {"x": x.numpy()}), want)


def slope(x, w):
    found = torch.autograd.grad([(x.requires_grad_() * w).sin().sum()], [x], create_graph=True)[0]
    assert found is not None
    return found


def test_an_added_gradient_of_an_output_that_is_itself_one():
    with torch.enable_grad():
        check_scripted(save(slope, via="script"), ["f32[n]", "f32[n]"], [(f32(3), f32(3))])


def normed(v, g):
    return twice(torch._weight_norm(v.requires_grad_(), g), v)


def test_what_pytorch_gets_wrong_is_refused():
    v, g = (x.double().requires_grad_() for x in (f32(3, 4), f32(3, 1)))
    with torch.enable_grad():
        assert not torch.autograd.gradgradcheck(torch._weight_norm, (v, g), raise_exception=False)
    with pytest.raises(CompileError, match="takes as constants"):
        convert(save(normed, via="script"), ["f32[3,4]", "f32[3,1]"])
