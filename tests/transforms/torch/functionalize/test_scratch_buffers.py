"""Tensors that outlast a call, and that `out=` resizes."""

import pytest
import torch

from support.harness import check, convert, f32, save
from support.streaming import stream
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("ignore")
CALLS = [f32(2, 3), f32(2, 3), f32(4, 3), f32(1, 3), f32(0, 3), f32(2, 3)]


class Scratch(torch.nn.Module):
    def __init__(self, rows):
        super().__init__()
        self.register_buffer("c", torch.ones(rows, 3))

    def forward(self, x):
        torch.mul(x, 2, out=self.c)
        return self.c + 1


class CountsRows(Scratch):
    def forward(self, x):
        before = self.c.sum() + self.c.size(0)
        torch.cat([x, x], out=self.c)
        self.c[1:].neg_()
        return self.c * self.c.size(0) + before


class KeepsAView(Scratch):
    def forward(self, x):
        flat = self.c.view(-1)
        torch.mul(x, 2, out=self.c)
        return flat + 1


class SavedTwice(Scratch):
    def __init__(self, rows):
        super().__init__(rows)
        self.twin = self.c.detach()

    def forward(self, x):
        torch.mul(x, 2, out=self.c)
        return self.twin + 1


class Lazy(torch.nn.Module):
    c: torch.Tensor | None

    def __init__(self, keeps_a_view):
        super().__init__()
        self.c, self.keeps_a_view = None, keeps_a_view

    def forward(self, x):
        c = self.c
        if c is None:
            c = torch.empty(0)
            self.c = c
        earlier = c[:1]
        torch.arange(x.size(0), out=c)
        return x + (earlier.sum() if self.keeps_a_view else c[:, None])


@pytest.mark.parametrize("model", [Scratch, CountsRows])
def test_a_buffer_takes_the_size_of_the_result(model):
    # The storage of a loaded tensor cannot grow, so it is saved with room for the largest result.
    stream(model(8), ["f32[n,3]"], CALLS)
    stream(model(8), ["f32[4,3]"], [f32(4, 3)] * 3)


def test_a_buffer_that_the_first_call_creates():
    stream(Lazy(False), ["f32[n,3]"], CALLS)
    stream(Lazy(False), ["f32[2,3]"], CALLS[:2])


def test_a_traced_constant():
    def model(x):
        return torch.add(x, 1, out=torch.tensor([])) * 2

    check(model, *([x] for x in CALLS[2:]), inputs=["f32[n,3]"])


@pytest.mark.parametrize("model", [KeepsAView, SavedTwice])
def test_a_buffer_with_a_view_must_keep_its_size(model):
    stream(model(2), ["f32[n,3]"], CALLS[:2])
    with pytest.raises(Exception, match="out= tensor"):
        stream(model(2), ["f32[n,3]"], CALLS[3:])


@pytest.mark.parametrize("spec", ["f32[2,3]", "f32[n,3]"])
@pytest.mark.parametrize("model", [KeepsAView(0), Lazy(True)])
def test_a_check_that_the_first_call_would_fail_is_a_refusal(model, spec):
    with pytest.raises(CompileError, match=r"resizes|changes the shape"):
        convert(save(model, via="script"), [spec])
