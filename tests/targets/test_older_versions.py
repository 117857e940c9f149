"""What ONNX Runtime had wrong or lacked before 1.32, against NumPy and PyTorch. CI runs it on 1.19 too."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from support.harness import check, f32
from support.onnx_graphs import build, op_types, run, write

NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64], ids=str)
def test_nan_ranks_above_infinity_and_the_largest_number(dtype):
    most = torch.finfo(dtype).max
    x = torch.tensor(
        [[NAN, INF, most, 1, NAN, -INF, INF, -2], [3, NAN, -most, INF, most, 0, NAN, 1]], dtype=dtype
    )
    check(lambda x: (*x.sort(stable=True), *x.sort(dim=0, descending=True, stable=True), x.topk(5)[0]), (x,))


def test_pools_count_the_padding_of_each_axis():
    def pools(x):
        padded = F.pad(x - 9, (1, 0, 0, 2))
        return (
            F.avg_pool2d(x, (3, 5), 2, (1, 2)),
            F.avg_pool2d(x, 4, 3, (2, 1), ceil_mode=True),
            F.avg_pool3d(x, (2, 3, 3), 2, (0, 1, 1), divisor_override=5),
            F.avg_pool2d(padded, 2),
            F.max_pool2d(F.pad(x - 9, (1, 1)), 2),
        )

    check(pools, (f32(1, 3, 8, 9),))


def test_cosine_of_doubles_keeps_its_digits():
    x = np.float64([0, 1e-9, 1, np.pi / 3, 1.57, np.pi, -4.7123, 1e6, 1e22, 1.7e308, INF, NAN])
    model = write(build(lambda b, x: b.Cos(x), x))
    assert "Cos" not in op_types(model)
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(run(model, x)[0], np.cos(x), 1e-11)
        np.testing.assert_allclose(run(model, x)[0], np.cos(x), 0, 1e-15)


def test_positions_among_integers_that_f64_cannot_tell_apart():
    x = torch.tensor([[2**62, 2**62 + 1, 2**62 + 1], [-(2**62), -(2**62) - 1, 5]])
    check(lambda x: (x.argmax(1), x.argmin(1), x.argmax(0, keepdim=True)), (x,))


def test_narrow_integers_wrap_and_doubles_have_norms():
    def mixed(u, d):
        return u + 200, u * u, u < 7, torch.maximum(u, 9 - u), d.norm(dim=0), d.norm(1), d.mT @ d

    check(mixed, (torch.tensor([3, 100, 255], dtype=torch.uint8), f32(3, 2).double()))
