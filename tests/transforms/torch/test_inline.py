"""Calls through a module interface go to the class of the module that was saved."""

import pytest
import torch
from torch import Tensor, nn

from support.harness import check, convert, f32, save
from torchdown import CompileError


@torch.jit.interface
class Layer(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        pass


class Both(nn.Module):
    first: Layer
    second: Layer

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Tanh(), nn.Sigmoid()

    def forward(self, x):
        return self.second.forward(self.first.forward(x))


class Swapping(Both):
    first: Layer
    second: Layer

    def forward(self, x):
        self.first = self.second
        return self.first.forward(x)


def test_each_interface_has_its_own_class():
    check(Both(), (f32(2),), via="script")


def test_another_module_behind_an_interface_is_refused():
    with pytest.raises(CompileError, match="which class stands behind a module interface"):
        convert(save(Swapping(), via="script"), ["f32[2]"])
