"""Random ops cannot match PyTorch number for number, so these compare types, ranges and moments."""

import numpy as np
import onnxruntime
import pytest
import torch
from torch.nn import functional as F

from support.harness import convert, leaves, run, save, specs_of

COUNT = 20_000
WEIGHTS = torch.tensor([0.0, 1, 3, 0, 6])

# The model, which gets a vector of 0.3s, and the least and the greatest number that it may give.
DRAWS = {
    "rand": (lambda x: torch.rand(x.size(0), 2), 0, np.nextafter(1, 0)),
    "rand_of_halves": (lambda x: torch.rand_like(x, dtype=torch.half), 0, 1 - 2**-11),
    "randn": (lambda x: torch.randn(x.size(0), dtype=torch.double), -7, 7),
    "two_draws_differ": (lambda x: torch.randn_like(x) - torch.randn_like(x), -10, 10),
    "randint": (lambda x: torch.randint(-3, 4, x.shape), -3, 3),
    "randint_like": (lambda x: torch.randint_like(x, 5), 0, 4),
    "random": (lambda x: x.byte().random_(), 0, 255),
    "random_between": (lambda x: x.long().random_(2, 5) + x.long().random_(2), 2, 5),
    "uniform": (lambda x: x.clone().uniform_(-2, 5), -2, 5),
    "normal": (lambda x: torch.normal(x, 2.0) + torch.normal(1.0, x) + torch.normal(x, x), -15, 20),
    "normal_in_place": (lambda x: x.clone().normal_(3, 0.5) + torch.normal(1.0, 0.5, x.shape), -1, 9),
    "bernoulli": (lambda x: x.bernoulli() + x.clone().bernoulli_(0.8), 0, 2),
    "exponential": (lambda x: x.clone().exponential_(2), 0, 20),
    "geometric": (lambda x: x.clone().geometric_(0.3), 1, 100),
    "log_normal": (lambda x: x.clone().log_normal_(0.5, 0.25), 0, 20),
    "cauchy": (lambda x: x.clone().cauchy_(1, 2).atan(), -1.6, 1.6),
    "rrelu": (lambda x: F.rrelu(-x, 0.1, 0.5, training=True), -0.151, -0.029),
    "with_replacement": (lambda x: WEIGHTS.multinomial(x.size(0), True), 1, 4),
    "without_replacement": (lambda x: WEIGHTS.expand(x.size(0), 5).multinomial(2)[:, 1], 1, 4),
}


def draw(model, x, dims="static"):
    onnxruntime.set_seed(20_011)
    return run(convert(save(model, [x]), specs_of([x], dims)), [x])


@pytest.mark.parametrize("dims", ["static", "unknown"])
@pytest.mark.parametrize(("model", "low", "high"), DRAWS.values(), ids=list(DRAWS))
def test_distribution(model, low, high, dims):
    x = torch.full((COUNT,), 0.3)
    torch.manual_seed(0)
    (got,), (want,) = draw(model, x, dims), leaves(model(x))
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    got, want = got.astype(float), want.astype(float)
    assert low <= got.min() and got.max() <= high
    for ours, theirs in ((got, want), (got**2, want**2)):
        standard_error = theirs.std() * np.sqrt(2 / COUNT)
        assert abs(ours.mean() - theirs.mean()) < 5 * standard_error


def test_randperm_is_a_shuffle():
    (got,) = draw(lambda x: torch.randperm(x.size(0)), torch.zeros(50), "unknown")
    assert sorted(got) == list(range(50)) != list(got)


def test_scalars_and_empty_tensors():
    scalar, empty = draw(lambda x: (torch.rand(()), torch.randn_like(x)), torch.zeros(0, 2))
    assert (scalar.shape, empty.shape) == ((), (0, 2))
