"""`requires_grad` and the gradient mode are flags that a program can read."""

import pytest
import torch
from torch import nn

from support.harness import check, convert, f32, save
from torchdown import CompileError

RUNS = (torch.tensor([1.0, 2.0]),), (torch.tensor([-1.0]),)


class Parameters(nn.Module):
    def __init__(self):
        super().__init__()
        self.free, self.frozen = nn.Parameter(f32(2)), nn.Parameter(f32(2), requires_grad=False)

    def forward(self, x):
        tensors = [self.free, self.frozen, self.free[0], self.free * x, self.free.detach(), x]
        return [each.requires_grad for each in tensors]


def set_and_cleared(x):
    y = x.detach().requires_grad_(True)
    found = [x.requires_grad, y.requires_grad, y.unsqueeze(0).requires_grad, (y * 2).requires_grad]
    y.requires_grad_(False)
    return found + [y.requires_grad, torch.tensor([1.0], requires_grad=True).requires_grad]  # noqa: RUF005


def set_in_a_branch(x):
    y = x * 2
    if x.sum() > 0:
        y.requires_grad_()
    return y * 2 if y.requires_grad else y * 3


def set_in_an_earlier_trip(x):
    y, total = x * 2, 0
    for _ in range(x.size(0)):
        total += 5 if y.requires_grad else 1
        y.requires_grad_()
    return total


def the_mode(x):
    before = torch.is_grad_enabled()
    torch.set_grad_enabled(True)
    with torch.no_grad():
        inside = torch.is_grad_enabled()
    after = torch.is_grad_enabled()
    torch.set_grad_enabled(before)
    return before, inside, after


@pytest.mark.parametrize(
    "model", [Parameters(), set_and_cleared, set_in_a_branch, set_in_an_earlier_trip, the_mode]
)
def test_the_flags_are_pytorchs(model):
    check(model, *RUNS, inputs=["f32[n]"], via="script")


def through_an_op_that_may_copy(x):
    return (x * 2).requires_grad_().reshape(-1).requires_grad


def while_recording(x):
    torch.set_grad_enabled(True)
    return ((x * 2).requires_grad_() + 1).requires_grad


def of_a_chosen_tensor(x):
    a, b = x * 2, x * 3
    (a if x.sum() > 0 else b).requires_grad_()
    return a.requires_grad


@pytest.mark.parametrize("model", [through_an_op_that_may_copy, while_recording, of_a_chosen_tensor])
def test_a_flag_that_is_not_known_is_refused(model):
    with pytest.raises(CompileError, match="requires a gradient"):
        convert(save(model, via="script"), ["f32[n]"])
