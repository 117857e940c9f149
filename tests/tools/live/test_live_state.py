"""What a live model keeps between calls is state in the file, or the model is refused."""

import random
from collections import deque
from types import SimpleNamespace

import numpy as np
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


@torch.inference_mode()
def test_a_model_of_inference_mode():
    file = Converted(model := Keeps(delay), ["f32[2]"])
    assert_close(file(x := f32(2)), {"output": model(x), "a.next": model.a, "b.next": model.b})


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
        ("later", lambda old, x: torch.arange(3).type_as(x) if old is None else old),
        ("later", lambda old, x: x * 2),
    ],
)
def test_caches_and_notes_are_no_state(name, value):
    model = Keeps(assigning(name, value))
    file = Converted(model, ["f32[2]"])
    for _ in range(2):
        assert_close(file(x := f32(2)), {"output": model(x)})


class Memory:
    __slots__ = ("last",)


def running(code):
    """`code` sets `y`, and may change what the model holds."""

    def function(self, x):
        exec(code, variables := {"self": self, "x": x, "torch": torch})
        return variables["y"]

    model = Keeps(function)
    model.count, model.is_ready, model.ring = 0, False, deque([f32(2), f32(2)], 2)
    model.inner = SimpleNamespace(lists={"a": [f32(2)]}, memory=Memory())
    model.weight = nn.Parameter(f32(2))
    return model


def contents(model):
    inner = model.inner
    tensors = [*model.ring, *inner.lists["a"], getattr(inner.memory, "last", None), model.plain, model.weight]
    return model.count, model.is_ready, model.training, *map(id, tensors)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("inner.lists", "y = self.inner.lists['a'][0] = self.inner.lists['a'][0] + x"),
        ("inner.memory.last", "y = self.inner.memory.last = getattr(self.inner.memory, 'last', 0) + x"),
        ("ring", "self.ring.append(x * 2); y = sum(self.ring)"),
        ("weight", "self.weight = torch.nn.Parameter(self.weight + x); y = self.weight * 2"),
        ("plain", "y = x if self.plain is None else x + self.plain; self.plain = None"),
        ("count", "y = x + torch.arange(self.count, self.count + 2); self.count += len(x)"),
        ("count", "y = x + (self.a, self.b)[self.count % 2]; self.count += 1"),
        ("is_ready", "self.is_ready or self.a.copy_(x); self.is_ready = True; y = x - self.a"),
    ],
)
def test_state_at_any_depth_and_in_numbers_is_refused_and_the_model_is_left_alone(path, code):
    before = contents(model := running(code))
    with pytest.raises(CompileError, match=f"keeps '{path}.*for its next call"):
        Converted(model, ["f32[2]"])
    assert contents(model) == before


@pytest.mark.parametrize(
    "code",
    [
        "self.count += 1; self.inner.lists['a'].append(x); y = x * 2",
        "self.count += 1; y = x * len(x) + (x > 0).sum().item()",
        "if not self.count: self.later, self.count = torch.arange(5.0), 5\ny = x + self.later[:2]",
    ],
)
def test_numbers_that_change_no_result_are_no_state(code):
    before = contents(model := running(code))
    file = Converted(model, ["f32[2]"])
    assert contents(model) == before
    for _ in range(3):
        assert_close(file(x := f32(2)), {"output": model(x)})


@pytest.mark.parametrize(
    ("start", "code"),
    [
        ("a", "y = self.a = self.a + x; y = y + self.b"),
        ("b", "self.a.add_(x); y = self.b * 2; self.b = self.a"),
        ("b", "self.a.add_(x); y = self.b * 2; self.a = self.b = x * 2"),
    ],
)
def test_assigned_buffers_that_share_a_tensor_are_refused(start, code):
    model = running(code)
    model.b = getattr(model, start)
    with pytest.raises(CompileError, match="'a' and 'b' share their memory"):
        Converted(model, ["f32[2]"])


@pytest.mark.parametrize("draw", [random.random, lambda: torch.from_numpy(np.random.rand(2))])
def test_random_numbers_that_pytorch_does_not_draw_are_refused(draw):
    with pytest.raises(CompileError, match="random numbers of Python or NumPy"):
        Converted(Keeps(lambda self, x: x * draw()), ["f32[2]"])
