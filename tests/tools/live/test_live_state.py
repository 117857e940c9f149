"""What a live model keeps between calls is state in the file, or the model is refused."""

import pytest
import torch
from torch import nn

from support.harness import f32
from support.live import Converted, assert_close
from torchdown import CompileError


class Keeps(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.register_buffer("a", f32(2))
        self.register_buffer("b", f32(2))
        self.plain, self.later, self.history = f32(2), None, []

    def forward(self, x):
        return self.function(self, x)


def delay(self, x):
    oldest, self.b, self.a = self.b, self.a, x
    return oldest


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_assigned_buffer_is_state(is_nested):
    model = nn.Sequential(Keeps(delay)) if is_nested else Keeps(delay)
    file, state = Converted(model, ["f32[2]"]), {}
    for _ in range(4):
        got = file(x := f32(2), **state)
        assert_close(got.pop("output"), model(x))
        state = {name.removesuffix(".next"): value for name, value in got.items()}


def assigning(name, value):
    def function(self, x):
        setattr(self, name, value(getattr(self, name), x))
        return x + sum(getattr(self, name))

    return function


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("a", lambda old, x: torch.cat([old, x])),
        ("plain", lambda old, x: old + 1),
        ("later", lambda old, x: x * 2 if old is None else old),
        ("later", lambda old, x: torch.zeros(2) if old is None else old.add_(1)),
        ("history", lambda old, x: [*old, x * 2]),
    ],
)
def test_state_that_an_export_would_lose_is_refused(name, value):
    with pytest.raises(CompileError, match=f"keeps '{name}.*for its next call"):
        Converted(Keeps(assigning(name, value)), ["f32[2]"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("a", lambda old, x: x.repeat(2)),
        ("plain", lambda old, x: old.to(x.device, x.dtype)),
        ("later", lambda old, x: torch.arange(3.0) if old is None else old),
        ("later", lambda old, x: x * 2),
    ],
)
def test_caches_and_notes_are_no_state(name, value):
    model = Keeps(assigning(name, value))
    file = Converted(model, ["f32[2]"])
    for _ in range(2):
        assert_close(file(x := f32(2)), {"output": model(x)})
