"""The gradients that `--grad` adds, as PyTorch's autograd gives them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ....ir.gradients import Request
from ....support.diagnostics import CompileError
from ...samples import Rejected
from ..reference import Feed
from .tensors import to_tensor, torch


def with_leaves(feed: Feed, names: Sequence[str]) -> tuple[Feed, dict[str, Any]]:
    """The feed with tensors that require a gradient for these inputs, and those tensors."""
    leaves = {
        name: to_tensor(value).requires_grad_()
        for name, value in feed.items()
        if name in names and isinstance(value, np.ndarray)
    }
    return {**feed, **leaves}, leaves


def gradients_of(
    requests: Sequence[Request], outputs: Mapping[str, Any], sources: Callable[[str], Sequence[Any]]
) -> list[Any]:
    """`sources` gives the tensors that go by a name."""
    found: list[Any] = []
    for request in requests:
        output, tensors = outputs.get(request.output), sources(request.input)
        if output is None or not (torch.is_tensor(output) and tensors):
            raise CompileError(f"PyTorch has no tensors for --grad {request}")
        if not output.requires_grad:
            found.append(torch.zeros_like(tensors[0]))
            continue
        try:
            seed = torch.ones_like(output)
            terms = torch.autograd.grad(output, tensors, seed, retain_graph=True, materialize_grads=True)
        except RuntimeError as error:
            raise Rejected(error) from None
        found.append(sum(terms[1:], terms[0]))
    return found
