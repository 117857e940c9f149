"""`squeeze` of a symbolic size, whose result goes on into ops that need its rank."""

import pytest
import torch
import torch.nn.functional as F

from support.harness import check, f32, op_types, run


def used_further(x, y):
    score, other = x.mean(1, keepdim=True).squeeze(), y.sum(1).squeeze(0)
    rows = x.squeeze(0)
    if rows.dim() == 1:
        rows = rows.unsqueeze(0) * 2
    return F.mse_loss(score, other), score.flatten(), rows.t(), x.squeeze(0).softmax(0).transpose(0, -1)


def test_a_batch_of_one_and_of_more():
    runs = ([f32(n, 4), f32(n, 2)] for n in (3, 1, 2))
    check(used_further, *runs, inputs=["f32[n,4]", "f32[n,2]"], via="script")


def several_axes(x):
    y = x.squeeze()
    return y.unsqueeze(0).cumsum(-1).movedim(0, -1), torch.squeeze_copy(x, [0, 2]).flip(0).flatten()


@pytest.mark.parametrize("via", ["script", "trace"])
def test_several_symbolic_axes(via):
    runs = ([f32(*shape)] for shape in [(2, 1, 3, 4), (1, 1, 3, 1), (2, 1, 1, 4), (1, 1, 1, 1), (0, 1, 1, 2)])
    check(several_axes, *runs, inputs=["f32[a,1,b,?]"], via=via)


def written(x):
    y = x * 2
    y.squeeze(0)[0] += 1
    return y


def test_a_write_reaches_the_squeezed_tensor():
    check(written, [f32(3, 4)], [f32(1, 4)], inputs=["f32[n,4]"], via="script")


def needs_an_axis(x):
    return x.squeeze().transpose(0, 1).flatten()


def test_a_rank_that_pytorch_rejects_fails():
    model = check(needs_an_axis, [f32(3, 4)], inputs=["f32[n,4]"], via="script")
    with pytest.raises(Exception, match="Gather"):
        run(model, [f32(1, 4)])


def long_chain(x):
    y, z = x.squeeze(), x.cos().squeeze()
    for _ in range(10):
        y = y.flip(0).transpose(0, -1).transpose(0, -1) + z
    return y.flatten()


def test_each_op_has_two_cases_at_most():
    model = check(long_chain, [f32(3, 4)], [f32(1, 4)], inputs=["f32[n,4]"], via="script")
    assert op_types(model).count("Add") <= 20


def without_need(x):
    return x.squeeze().relu()


def test_ops_that_need_no_rank_are_not_split():
    model = check(without_need, [f32(3, 4)], [f32(1, 4)], inputs=["f32[n,4]"], via="script")
    assert "If" not in op_types(model)
