"""Convolutions and tensors whose grid is chosen at run time."""

import pytest
import torch
from torch import nn

from support import harness
from support.dynamic_models import PER_CHANNEL, PER_TENSOR, check, largest_weight, quantize
from support.harness import f32


@pytest.mark.parametrize(
    ("layer", "shape", "form", "qconfig"),
    [
        (lambda: nn.Conv1d(4, 6, 3, 2, 1), (2, 4, 7), "script", PER_CHANNEL),
        (lambda: nn.Conv1d(4, 6, 3, padding=1, padding_mode="reflect"), (2, 4, 7), "trace", PER_TENSOR),
        (lambda: nn.Conv2d(4, 6, 3, (2, 1), 1, groups=2), (2, 4, 5, 4), "frozen", PER_CHANNEL),
        (lambda: nn.Conv3d(2, 3, 2, dilation=2, bias=False), (1, 2, 4, 3, 4), "trace", PER_TENSOR),
        (lambda: nn.ConvTranspose1d(4, 3, 3, 2), (2, 4, 5), "trace", PER_TENSOR),
        (lambda: nn.ConvTranspose2d(4, 6, 3, 2, 1, 1, groups=2), (1, 4, 3, 4), "script", PER_TENSOR),
        (lambda: nn.ConvTranspose3d(2, 3, 2), (1, 2, 2, 3, 2), "trace", PER_TENSOR),
    ],
    ids=["1d", "reflected", "2d", "3d", "transposed_1d", "transposed_2d", "transposed_3d"],
)
def test_convolutions(layer, shape, form, qconfig):
    """The result of an input without negative numbers has none either, and a small input clamps it."""
    x = f32(*shape)
    model = check(
        quantize(nn.Sequential(layer()), qconfig), (x,), (x.abs(),), (x * 1e-4,), (x * 0,), form=form
    )
    assert largest_weight(model) in ("INT8", "UINT8")


@pytest.mark.parametrize("reduce_range", [True, False])
@pytest.mark.parametrize("dtype", [torch.quint8, torch.qint8])
def test_quantizing_to_the_range_of_a_tensor(dtype, reduce_range):
    def program(x):
        levels = torch.quantize_per_tensor_dynamic(x, dtype, reduce_range)
        return levels.int_repr(), levels.dequantize()

    x = f32(3, 7)
    harness.check(program, *((each,) for each in (x, x.abs(), -x.abs(), x * 1e-4, x * 0)))


def test_quantizing_to_half():
    harness.check(lambda x: torch.quantize_per_tensor_dynamic(x, torch.float16, False), (f32(3, 7),))
