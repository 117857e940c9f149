"""A write to state that ONNX cannot hold is left out only if no other value could show it."""

import pytest
import torch
from torch import Tensor, nn

from support.harness import convert, f32, save
from support.streaming import names, stream
from torchdown import CompileError


class Unread(nn.Module):
    tensors: list[Tensor]
    rows: list[list[int]]

    def __init__(self):
        super().__init__()
        self.last, self.bias = torch.zeros(1), torch.ones(4)
        self.tensors, self.rows, self.counts = [torch.zeros(4)], [[1]], [1]


class BecomesAView(Unread):
    def forward(self, x):
        self.last.add_(1)
        self.last = self.bias.view(2, 2)
        return x + self.bias


class SharesANewTensor(Unread):
    def forward(self, x):
        self.last.add_(1)
        y, new = x + self.bias, x[0] * 2
        self.last, self.bias = new.view(2, 2), new
        return y


class MayBeTheArgument(Unread):
    def forward(self, x):
        if bool(x.sum() > 0):
            self.last = x
        self.last.add_(1)
        return x * 2


class WritesAMember(Unread):
    def forward(self, x):
        y = x * 2
        self.tensors.append(y)
        self.tensors[-1].add_(1)
        return y


class TakesFromAnother(Unread):
    def forward(self, x):
        self.last.add_(1)
        self.tensors.append(self.bias.view(2, 2))
        self.last = self.tensors[-1]
        return x + self.bias


class ChoosesWhatIsWritten(Unread):
    def forward(self, x):
        self.counts.append(1)
        pair = [x * 2, x * 3]
        pair[len(self.counts) % 2].add_(1)
        return pair[0]


class AppendsToAMember(Unread):
    def forward(self, x):
        row = [1]
        self.rows.append(row)
        self.rows[-1].append(2)
        return x * len(row)


class MayBeAVariable(Unread):
    def forward(self, x):
        counts = [1]
        if bool(x.sum() > 0):
            self.counts = counts
        self.counts.append(2)
        return x * len(counts)


@pytest.mark.parametrize(
    "module",
    [
        BecomesAView,
        SharesANewTensor,
        MayBeTheArgument,
        WritesAMember,
        TakesFromAnother,
        ChoosesWhatIsWritten,
        AppendsToAMember,
        MayBeAVariable,
    ],
)
def test_a_write_that_another_value_may_show_is_refused(module):
    with pytest.raises(CompileError, match="may share with another value"):
        convert(save(module(), via="script"), ["f32[n,4]"])


class KeepsLogs(Unread):
    def forward(self, x):
        self.tensors.append(x)
        self.tensors.append(self.bias)
        self.tensors = self.tensors[-5:]
        self.rows.append(x.shape)
        self.rows[-1].append(1)
        if bool(x.sum() > 0):
            self.counts = [0]
        self.counts += [2]
        self.counts.append(1)
        return x + self.bias


class WritesItsOwn(Unread):
    def forward(self, x):
        self.last.add_(1)
        self.last = x * 2
        self.tensors.append(x.clone())
        self.tensors[-1].add_(1)
        return x + self.bias


@pytest.mark.parametrize("module", [KeepsLogs, WritesItsOwn])
def test_a_write_that_nothing_shows_is_left_out(module):
    assert names(stream(module(), ["f32[n,4]"], [f32(2, 4) for _ in range(3)]).graph.input) == ["x"]


def test_a_dict_does_not_leave_out_a_pair_that_is_not_known():
    class Renaming(nn.Module):
        def __init__(self):
            super().__init__()
            self.pair = ("old", 1)

        def forward(self, x):
            table = dict([self.pair])
            self.pair = ("new", 1)
            return x * len(table)

    with pytest.raises(CompileError, match="the attribute pair is state"):
        convert(save(Renaming(), via="script"), ["f32[2]"])
