"""Each type keeps its range and its digits: f16 under folding, f64 throughout, and integers that wrap."""

import math

import numpy as np
import pytest
import torch
from torch import nn, special
from torch.nn import functional as F

from support.harness import check, convert, f32, op_types, run, save


def halves(value, *shape):
    return torch.full(shape, value).half()


def normalized(layer, weight, mean=0.0, variance=0.0):
    norm = nn.BatchNorm1d(2)
    layer.weight.data.fill_(weight)
    norm.running_mean.fill_(mean)
    norm.running_var.fill_(variance)
    return nn.Sequential(layer, norm).half().eval()


def convolution():
    return nn.Conv1d(2, 2, 1, bias=False)


LARGE, GAINS, SHIFTS = halves(300, 2, 2, 1), halves(300, 2, 1), halves(6e4, 2)
OUT_OF_RANGE = {
    "weight_overflows": (normalized(convolution(), 300), 0.01),
    "transposed": (normalized(nn.ConvTranspose1d(2, 2, 1, bias=False), 300), 0.01),
    "weight_underflows": (normalized(convolution(), 1e-4, variance=6e4), 6e4),
    "bias_overflows": (normalized(convolution(), 1, mean=600), 300),
    "bias_loses_digits": (normalized(convolution(), 1, mean=100), 50),
    "gain_per_channel": (lambda x: F.conv1d(x, LARGE) * GAINS, 0.01),
    "one_gain": (lambda x: F.conv1d(x, LARGE) * GAINS[0, 0], 0.01),
    "sum_of_biases": (lambda x: F.conv1d(x, -LARGE, SHIFTS) + SHIFTS[:, None], 100),
}


@pytest.mark.parametrize(("model", "value"), OUT_OF_RANGE.values(), ids=list(OUT_OF_RANGE))
def test_f16_weights_are_not_folded_out_of_range(model, value):
    x = halves(value, 1, 2, 3)
    (got,) = run(convert(save(model, [x]), ["f16[1,2,3]"]), [x])
    np.testing.assert_allclose(got, model(x).detach(), rtol=2e-3, atol=2e-3 * (value in (50, 300)))


def test_usual_f16_weights_are_folded():
    model = normalized(convolution(), 0.3, mean=0.5, variance=2)
    assert op_types(check(model, [f32(1, 2, 3).half()])) == ["Conv"]


STATISTICS = torch.zeros(4).double(), torch.full([4], 1e-5, dtype=torch.float64)
DOUBLES = {
    "epsilon": lambda x: F.batch_norm(x, *STATISTICS),
    "epsilon_after_a_convolution": lambda x: F.batch_norm(F.conv1d(x, x.new_ones(4, 4, 1) / 3), *STATISTICS),
    "other_epsilons": lambda x: F.group_norm(x, 2, eps=0.1).exp() + F.layer_norm(x, [6], eps=0.1).exp(),
    "tiny_terms": lambda x: (x.relu() + 1e-100).log() + (3e-60 - (x.relu() - 1e-60)).abs().log(),
    "nearly_one": lambda x: (x.exp() * (1 + 1e-9)).exp() + (x.exp() / (1 + 3e-9)).exp(),
    "small_sigmoid": lambda x: (x - 30).sigmoid(),
    "scaled_product": lambda x: (x.exp() @ x.exp().mT) * 0.1,
    "alpha_and_beta": lambda x: torch.addmm(x[0, :, :4] + 9, x[0], x[0].T, alpha=0.1, beta=0.3),
    "slopes": lambda x: F.leaky_relu(x, 0.1) + F.elu(x, 0.3),
    "small_erfinv": lambda x: (x * 1e-4).erfinv() + (x * 0.01).erfinv(),
    "bessel_i": lambda x: special.i0(x * 15) + special.i1(x.abs() * 15),
    "bessel_k": lambda x: special.modified_bessel_k0(x.abs() * 9) + special.modified_bessel_k1(x.abs() * 9),
}


@pytest.mark.parametrize("function", DOUBLES.values(), ids=list(DOUBLES))
def test_f64_keeps_its_digits(function):
    x = torch.randn(2, 4, 6, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    archive = save(function, [x], "export")  # Tracing merges constants that are equal in f32.
    (got,) = run(convert(archive), [x])
    np.testing.assert_allclose(got, function(x), rtol=1e-12)


def wrapping(x):
    size = torch.tensor(x.size(0))
    n, byte = size.int(), size.to(torch.uint8)
    in_i32 = [n * n // n, n * n > 0, (n * n).long(), torch.maximum(n * n, n), (n * 65536).abs()]
    in_i64 = [size * size * size * size * size // size, size * 2**50 >= 0]
    return in_i32, in_i64, byte + 200 > byte, size.short() >= 0


def test_arithmetic_on_sizes_wraps():
    check(wrapping, [f32(3)], [f32(50001)], inputs=["f32[n]"], via="script")


def totals(x, large):
    n = torch.tensor(x.size(0))
    partly_known = torch.stack([large, torch.tensor(3)])
    return partly_known.sum(), partly_known.prod(), torch.stack([n, n, n, n]).prod()


def test_totals_of_partly_known_integers_are_exact():
    large = torch.tensor(2**60 + 1)
    check(totals, [f32(3), large], [f32(50001), large], inputs=["f32[n]", "i64[]"], via="script")


def python_floats(x):
    f = float(x)
    numbers = [math.exp(f), math.tanh(f / 1000), math.atan2(f, 3.0), math.degrees(f), math.log1p(f)]
    numbers += [math.fmod(f, f / 3.3), f % (f / 3.3), math.copysign(f, -f), math.ldexp(f, 200)]
    return torch.stack([torch.full_like(x, number) for number in numbers])


def test_python_floats_keep_their_digits():
    x = torch.tensor(100.1, dtype=torch.float64)
    (got,) = run(convert(save(python_floats, [x], "script"), ["f64[]"]), [x])
    np.testing.assert_allclose(got, python_floats(x), rtol=1e-12)
