"""Inputs and shorthands that the tests of elementwise ops and reductions share."""

from math import inf, nan

import torch

EDGES = torch.tensor([0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, -3, 1e-6, -1e-6, 7.25, 30, -30, inf, -inf, nan])
HOLES = torch.tensor([[1, nan, 3, 2], [inf, 0, nan, nan], [nan] * 4, [-inf] * 4, [2, -1, 2, -1]])


def pairs(values):
    """Two tensors that broadcast to every pair of the values."""
    return values[:, None].clone(), values.clone()


def each(names, *rest, of=torch, **keywords):
    """A model that gives its inputs, followed by `rest`, to each of the named functions."""
    return lambda *inputs: tuple(getattr(of, name)(*inputs, *rest, **keywords) for name in names.split())
