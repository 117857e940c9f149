"""Sums of many terms keep the digits that PyTorch's keep, and short ones keep their single node."""

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from support.harness import check, convert, f32, op_types, run, save

SUMS = {
    "sum": lambda x: x.sum(),
    "along_rows": lambda x: x.flatten(2).sum(2),
    "along_columns": lambda x: x.reshape(-1, 2).sum(0, keepdim=True),
    "around_an_axis": lambda x: x.mean((0, 2, 3), keepdim=True),
    "mean": lambda x: x.mean((2, 3)),
    "variance": lambda x: x.var((2, 3)),
    "norm": lambda x: x.flatten(1).norm(dim=1),
    "logsumexp": lambda x: (x / 100).logsumexp((1, 2, 3)),
    "loss": lambda x: F.mse_loss(x, x * 0.5),
    "dot": lambda x: x.flatten() @ x.flatten(),
    "einsum": lambda x: torch.einsum("nchw->c", x),
    "einsum_of_vectors": lambda x: torch.einsum("i,i", x.flatten(), x.flatten()),
    "cumsum": lambda x: x.flatten().cumsum(0),
    "global_pooling": lambda x: F.adaptive_avg_pool2d(x, 1),
    "group_norm": lambda x: F.group_norm(x, 1),
    "instance_norm": lambda x: F.instance_norm(x, weight=x[0, :, 0, 0] / 99, bias=x[0, :, 0, 1] / 99),
    "layer_norm": lambda x: F.layer_norm(x, x.shape[1:]),
    "rms_norm": lambda x: F.rms_norm(x, x.shape[1:], x[0]),
    "batch_statistics": lambda x: F.batch_norm(x, None, None, training=True),
}


def frame(height, width):
    """Most elements are equal, so that the errors of adding them do not cancel."""
    return torch.where(torch.arange(2 * height * width).view(1, 2, height, width) % 7 == 0, 250.0, 200.1)


def assert_accurate(model, function, x):
    (got,), want = run(model, [x]), function(x.double()).numpy()
    assert (got.dtype, got.shape) == (np.float32, want.shape)
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-5 * abs(want).max())


@pytest.mark.parametrize("function", SUMS.values(), ids=list(SUMS))
def test_symbolic_lengths(function):
    model = convert(save(function, [frame(3, 4)]), ["f32[1,2,h,w]"])
    for size in (3, 4), (360, 640), (1, 131071):  # No block divides the last, which is prime.
        assert_accurate(model, function, frame(*size))


@pytest.mark.parametrize("opset", [13, 23])
@pytest.mark.parametrize("function", SUMS.values(), ids=list(SUMS))
def test_known_lengths(function, opset):
    x = frame(360, 640)
    model = convert(save(function, [x]), ["f32[1,2,360,640]"], opset=opset)
    assert "If" not in op_types(model)
    assert_accurate(model, function, x)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_halves(dtype):
    def function(x):
        x = x.to(dtype)
        return x.mean().half(), F.adaptive_avg_pool2d(x, 1).half()

    check(function, [frame(3, 4)], [frame(360, 640)], inputs=["f32[1,2,h,w]"])


@pytest.mark.parametrize("sizes", ["h,w", "128,128"])
@pytest.mark.parametrize("function", [F.instance_norm, lambda x: F.group_norm(x, 1)])
def test_a_nearly_flat_channel(function, sizes):
    flat, x = torch.full((1, 2, 128, 128), 200.3), 10 + f32(1, 2, 128, 128) / 100
    model = convert(save(function, [x]), [f"f32[1,2,{sizes}]"])
    for each in flat, x:
        np.testing.assert_allclose(run(model, [each])[0], function(each.double()), rtol=0, atol=1e-5)


def test_empty_tensors():
    runs = ([f32(*shape)] for shape in [(2, 3), (0, 20000), (2, 0)])
    check(lambda x: (x.sum(1), x.mean(1), x.cumsum(1)), *runs, inputs=["f32[n,m]"])


@pytest.mark.parametrize("opset", [13, 20])
@pytest.mark.parametrize("sizes", ["h,w", "3,0", "3,w"])
def test_global_pooling_of_no_positions(sizes, opset):
    def function(x):
        return F.adaptive_avg_pool2d(x, 1), F.adaptive_avg_pool2d(x[:, :, :2, :2], 1)

    check(function, [f32(2, 2, 3, 0)], inputs=[f"f32[2,2,{sizes}]"], opset=opset)


def test_global_pooling_of_no_channels():
    check(lambda x: F.adaptive_avg_pool3d(x, 1), [f32(1, 0, 2, 2, 2)], inputs=["f32[1,c,2,2,2]"])


def test_unknown_rank():
    check(lambda x: x.squeeze().sum(), [frame(3, 4)], [frame(360, 640)], inputs=["f32[n,c,h,w]"])


def test_a_weight_tells_that_the_length_is_short():
    model = check(torch.nn.LayerNorm(4).eval(), [f32(2, 4)], inputs=["f32[n,d]"])
    assert op_types(model) == ["LayerNormalization"]


def test_masked_attention_needs_no_branch():
    def attend(x, mask):
        return F.scaled_dot_product_attention(x, x, x, mask)

    model = check(attend, [f32(2, 3, 4), f32(3, 3) > 0], inputs=["f32[n,s,4]", "bool[s,s]"])
    assert "If" not in op_types(model)
