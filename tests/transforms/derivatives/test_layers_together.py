"""Layers at other sizes than they were saved with, and their second derivatives."""

import pytest
import torch
import torch.nn.functional as F

import torchdown
from support import harness
from support.gradients import check_scripted
from support.harness import f32


def windows(x, w):
    y = F.conv2d(F.pad(x, [1, 0, 1, 2], "replicate"), w, None, [2, 3], 1, 1, 2).sin()
    y = F.conv_transpose2d(F.group_norm(y, 2, eps=0.5), w, None, 2, 1, 1, 2)
    y = F.avg_pool2d(F.max_pool2d(y, 3, 2, 1), 2, 2, 1, True, False)
    y = F.interpolate(y, scale_factor=1.5, mode="bilinear")
    return F.adaptive_avg_pool2d(y, [2, 3]).sin()


def slices(x, w):
    y = torch.cat([x[1:], x[-2:].flip(0), x[:-1:3]]).roll(2, 1).repeat(1, 2, 1, 1)
    y[:, :, 1:-1, ::2] = w[0, 0, 0, 0]
    return (y.cumsum(0) + y.diagonal(1, 2, 3).sum(-1)[:, :, None, None]).sin()


@pytest.mark.parametrize("model", [windows, slices])
def test_at_other_sizes(model):
    runs = [(f32(n, 4, h, v), f32(4, 2, 3, 3)) for n, h, v in ((2, 6, 7), (1, 1, 1), (0, 3, 2), (3, 9, 5))]
    check_scripted(harness.save(model, via="script"), ["x:f32[n,4,h,v]", "w:f32[4,2,3,3]"], runs)


def layers(x, w):
    y = F.max_pool2d(F.conv2d(x, w, None, 2, 1).tanh(), 2, 1)
    y = F.interpolate(F.batch_norm(y, None, None, training=True), scale_factor=2.0, mode="bilinear")
    y = F.layer_norm(F.avg_pool2d(y, 2, 1), [3])
    return F.scaled_dot_product_attention(y[0], y[1], y[2])


def recurrent(x, w):
    state, weights = x[:1, :, 0, :2], w.flatten()[:16].reshape(8, 2)
    return torch.lstm(x[:, :, 1, :2], [state, state], [weights, weights], False, 1, 0.0, False, False, False)[
        0
    ]


@pytest.mark.parametrize("model", [layers, recurrent])
def test_second_derivatives(model):
    inner = torch.jit.script(model)

    def squared_slopes(x, w):
        slopes = torch.autograd.grad([inner(x, w).sin().sum()], [x, w], create_graph=True)
        total = x.new_zeros(())
        for slope in slopes:
            assert slope is not None
            total = total + slope.square().sum()
        return total

    runs = [(f32(3, 2, 5, 6).double(), f32(2, 2, 3, 3).double())]
    check_scripted(harness.save(squared_slopes, via="script"), ["x:f64[n,2,5,6]", "w:f64[2,2,3,3]"], runs)


aten, INDICES = torch.ops.aten, torch.tensor([[0, 0, 1]])
REFUSED = {
    "for its base": lambda x: torch.as_strided_scatter(x, x[0] * 2, (3,), (2,)),
    "scale_grad_by_freq": lambda x: F.embedding_bag(INDICES, x, scale_grad_by_freq=True),
    "running statistics": lambda x: F.batch_norm(x, x[0], x[1].exp()),
    "for its norms": lambda x: aten._weight_norm_interface(x, x[:, :1], 0)[1],
    "saved statistics": lambda x: aten.native_layer_norm_backward(
        x, x, [3], x[:, :1] + 1, x[:, :1] + 2, x[0], x[1], [True] * 3
    )[0],
}


class Refused(harness.Function):
    def forward(self, x):
        return REFUSED[self.function](x)


@pytest.mark.parametrize("reason", REFUSED)
def test_refused(reason):
    with pytest.raises(torchdown.CompileError, match=reason):
        harness.convert(harness.save(Refused(reason), [f32(2, 3)], "export"), grad=["output:x"])


def test_an_unknown_layout_is_refused_though_only_the_gradient_is_left():
    def slope(x, seed: torch.Tensor | None):
        x = x.detach().requires_grad_()
        (found,) = torch.autograd.grad([(x * 2)[1:].as_strided([2, 2], [1, 2], 0)], [x], [seed])
        assert found is not None
        return found

    with pytest.raises(torchdown.CompileError, match="lies in memory"):
        harness.convert(harness.save(slope, via="script"), ["x:f32[3,3]", "seed:f32[2,2]"])


def test_slices_of_a_rank_that_only_a_run_tells():
    def model(x):
        y = x.reshape(x.size(0), 3, 2) if x.size(0) > 2 else x
        return y[1:, 1::2].select(0, -1).reshape(-1).sin()

    check_scripted(harness.save(model, via="script"), ["x:f32[n,6]"], [(f32(2, 6),), (f32(3, 6),)], ["x"])
