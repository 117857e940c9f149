"""A device keeps its name, though every tensor is on the CPU."""

import pytest
import torch
from torch import nn

from support.harness import assert_same, case, convert, f32, leaves, run, save, table


def compared(x):
    return x * int(x.device == torch.device("cuda")), x * int(x.device != torch.device("cpu"))


def taken_apart(x):
    device = torch.device("cuda", 1)
    index = device.index
    return x * len(device.type), x * (-1 if index is None else index), x * len(str(device))


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.places = [torch.device("cpu"), torch.device("cuda:3")]

    def forward(self, x):
        return [x * len(place.type) + int(place.index is None) for place in self.places]


test_devices = table(
    compared=case(compared, f32(2), via="script"),
    taken_apart=case(taken_apart, f32(2), via="script"),
    saved=case(Remembering(), f32(2), via="script"),
)


@pytest.mark.parametrize("name", ["cpu", "cuda:0"])
def test_a_frozen_device(name):
    def model(x, device: torch.device):
        return x * 2 if device.type == "cuda" else x

    converted, x = convert(save(model, via="script"), ["f32[2]", f"device='{name}'"]), f32(2)
    assert_same(run(converted, [x]), leaves(model(x, torch.device(name))))
