"""State that is saved blank is known to be there wherever the model's own tests say so."""

import pytest
import torch
from torch import Tensor, nn

from support.harness import convert, f32, save
from support.streaming import stream

CHUNKS = [f32(1, n, 4) for n in (3, 3, 5, 2, 2, 7)]


class Blank(nn.Module):
    def __init__(self):
        super().__init__()
        self.kept = torch.empty(0)


class FutureMask(Blank):
    def forward(self, x):
        n = x.size(1)
        if self.kept.size(0) == 0 or self.kept.device != x.device or self.kept.size(0) < n:
            self.kept = torch.full([n, n], float("-inf")).triu(1)
        self.kept = self.kept.to(x)
        return (x @ x.transpose(1, 2) + self.kept[:n, :n]).softmax(-1)


class SumsWhileTheShapeStays(Blank):
    def forward(self, x):
        if self.kept.shape != x.shape:
            self.kept = torch.zeros_like(x)
        self.kept += x
        return self.kept


class ReadsUnderTheTest(Blank):
    def forward(self, x):
        if len(self.kept) > 0 and self.kept.size(1) == x.size(1):
            x = x + self.kept[:, :, :1]
        self.kept = x
        return x


class MayStayBlank(Blank):
    def forward(self, x):
        if self.kept.numel() == 0 and x.size(1) > 3:
            self.kept = x * 2
        return x + self.kept.sum() + self.kept.dim()


@pytest.mark.parametrize("spec", ["f32[1,3,4]", "f32[1,n,4]"])
@pytest.mark.parametrize("module", [FutureMask, SumsWhileTheShapeStays, ReadsUnderTheTest, MayStayBlank])
def test_a_blank_is_compiled_only_where_it_can_arrive(module, spec):
    stream(module(), [spec], CHUNKS if "n" in spec else CHUNKS[:2])


class Pair(nn.Module):
    scale: Tensor | None
    shift: Tensor | None

    def __init__(self):
        super().__init__()
        self.scale, self.shift = None, None

    def forward(self, x):
        if self.scale is None or self.shift is None:
            self.scale, self.shift = x.mean(1), x.sum(1)
        scale, shift = self.scale, self.shift
        if scale is None or shift is None:
            raise ValueError("not set up")
        return x * scale + shift


class HalfAPair(Pair):
    def forward(self, x):
        if self.scale is None and x.size(1) > 2:
            self.scale = x.mean(1)
        scale = self.scale
        if scale is None:
            raise ValueError("not set up")
        return x * scale


def test_a_check_that_state_is_there_stays_only_if_it_can_fail():
    assert b"not set up" not in stream(Pair(), ["f32[1,n,4]"], CHUNKS).SerializeToString()
    assert b"not set up" in convert(save(HalfAPair(), via="script"), ["f32[1,n,4]"]).SerializeToString()
