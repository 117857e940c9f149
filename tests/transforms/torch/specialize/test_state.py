"""Attributes that a call changes become inputs and outputs."""

import pytest
import torch
from torch import Tensor, nn

from support.harness import Function, convert, f32, save
from support.streaming import names, stream
from torchdown import CompileError

CHUNKS = [f32(2, 3) for _ in range(4)]


class Average(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mean", torch.ones(3))
        self.register_buffer("calls", torch.tensor(0))

    def forward(self, x):
        self.mean.mul_(0.9).add_(x.mean(0))
        self.calls.add_(1)
        return x - self.mean


@pytest.mark.parametrize("via", ["script", "trace", "export"])
def test_a_buffer_is_state_only_if_it_reaches_a_result(via):
    model = stream(nn.Sequential(Average()), ["f32[2,3]"], CHUNKS, via=via)
    assert names(model.graph.input)[1:] == ["0.mean"]
    assert names(model.graph.output)[1:] == ["0.mean.next"]


class History(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen, self.steps, self.warned = torch.zeros(0, 3), 0, False
        self.log = [0.0]

    def forward(self, x):
        if not self.warned:
            print("first call")
            self.warned = True
        self.log.append(float(x.sum()))
        self.steps += 1
        self.seen = torch.cat([self.seen, x])
        return self.seen.sum(0) / self.steps


def test_numbers_and_growing_tensors_are_state_but_flags_and_logs_are_not():
    assert names(stream(History(), ["f32[n,3]"], CHUNKS).graph.input) == ["x", "seen", "steps"]


def test_frozen_state_gets_no_input_and_no_output():
    model = convert(save(History(), via="script"), ["f32[n,3]", "steps=4"])
    assert names(model.graph.output) == ["output", "seen.next"]


class Recurrent(nn.Module):
    hidden: tuple[Tensor, Tensor] | None

    def __init__(self):
        super().__init__()
        self.cell, self.hidden = nn.LSTMCell(3, 2), None

    def forward(self, x):
        hidden = self.cell(x, self.hidden)
        self.hidden = hidden
        return hidden[0]


def test_state_that_starts_as_none_may_have_a_spec():
    zeros = dict.fromkeys(["hidden.0", "hidden.1"], torch.zeros(2, 2).numpy())
    stream(Recurrent(), ["f32[2,3]", "hidden.0:f32[2,2]", "hidden.1:f32[2,2]"], CHUNKS, zeros)


class Cached(nn.Module):
    table: Tensor | None

    def __init__(self):
        super().__init__()
        self.table, self.scale = None, torch.full([3], 2.0)

    def forward(self, x):
        self.scale = self.scale.to(x.dtype)
        table = self.table
        if table is None:
            table = torch.arange(x.size(1)).float()
            self.table = table
        return x * self.scale + table


class CachedAndWarns(nn.Module):
    def __init__(self):
        super().__init__()
        self.cached, self.warned = Cached(), False

    def forward(self, x):
        if not self.warned:
            self.warned = True
        return self.cached(x)


@pytest.mark.filterwarnings("error::torchdown.ConversionWarning")
@pytest.mark.parametrize("module", [Cached, CachedAndWarns])
def test_caches_are_not_state(module):
    assert names(stream(module(), ["f32[n,3]"], CHUNKS).graph.output) == ["output"]


class FirstCallDiffers(Cached):
    def forward(self, x):
        if self.table is None:
            self.table = torch.ones(3)
            x = x * 2
        return x


class FirstCallCounts(Cached):
    def forward(self, x):
        if self.table is None:
            self.table = torch.ones(3)
            self.scale += 1
        return x * self.scale


@pytest.mark.parametrize("module", [FirstCallDiffers, FirstCallCounts])
def test_an_attribute_is_no_cache_if_the_call_that_fills_it_does_more(module):
    assert "table.next" in names(stream(module(), ["f32[n,3]"], CHUNKS).graph.output)


class Buffers(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.c = torch.zeros(3), torch.ones(3), torch.full([3], 2.0)


class Swapped(Buffers):
    def forward(self, x):
        self.a += x[0]
        self.a, self.b = self.b, self.a
        return self.a * 2 + self.b


class Shared(Buffers):
    def forward(self, x):
        self.a += x[0]
        y = self.a * 2 + self.b
        self.b = self.a
        return y


class SharedThroughAThird(Buffers):
    def forward(self, x):
        self.a += 1
        y = self.a + self.c
        self.a = self.b
        if x.size(0) > 1:
            self.c = self.b
        self.b = x[0] * 2
        return y


class ResetToASavedTensor(Buffers):
    def forward(self, x):
        self.a += x[0]
        y = self.a * 2
        self.a = self.b
        return y


class Rotated(nn.Module):
    def __init__(self):
        super().__init__()
        self.ring = [torch.zeros(3), torch.ones(3)]

    def forward(self, x):
        self.ring.reverse()
        self.ring[1].add_(x[0])
        return self.ring[0] * 2 + self.ring[1]


@pytest.mark.parametrize("module", [Swapped, Rotated])
def test_written_state_may_change_places(module):
    stream(module(), ["f32[n,3]"], CHUNKS)


@pytest.mark.parametrize("module", [Shared, SharedThroughAThird, ResetToASavedTensor])
def test_a_write_that_a_later_call_would_make_to_two_attributes_is_refused(module):
    with pytest.raises(CompileError, match="leave the attribute a in the same memory as [bc]"):
        convert(save(module(), via="script"), ["f32[n,3]"])


class Traced(nn.Module):
    """A trace holds plain attributes as constants, and saves equal ones once."""

    def __init__(self):
        super().__init__()
        self.total, self.twin, self.gain = torch.zeros(3), torch.zeros(3), torch.tensor(0.5)
        self.first, self.second = torch.full([3], torch.nan), torch.full([3], torch.nan)


class Accumulates(Traced):
    def forward(self, x):
        before = self.total * 2
        tail = self.total[1:].add_(x[0, 1:])
        return before + self.total + self.twin + tail.sum()


class Grows(Traced):
    def forward(self, x):
        return x * self.gain, self.gain.mul_(3) + x, x * self.gain


class KeepsTwoApart(Traced):
    def forward(self, x):
        self.first.nan_to_num_().add_(x[0])
        return self.first + self.second.nan_to_num()


class SharedWithAChild(Traced):
    def __init__(self):
        super().__init__()
        self.child = Function(lambda x: x + self.total)

    def forward(self, x):
        y = self.child(x)
        return y + self.total.add_(x[0])


@pytest.mark.parametrize("module", [Accumulates, Grows, KeepsTwoApart, SharedWithAChild])
def test_a_traced_constant_that_is_written_is_state(module):
    model = stream(module(), ["f32[n,3]"], CHUNKS, via="trace")
    assert [name.startswith("constant_") for name in names(model.graph.input)] == [False, True]


class Shifts(Traced):
    def forward(self, x):
        tail = self.total[1:]
        y = torch.cat([tail, x[0]])
        tail.copy_(y[-2:])
        self.twin[0] += x[0, 0]
        return y + self.twin.sum()


def test_a_write_that_pytorch_loses_when_it_loads_a_trace_is_lost():
    assert names(stream(Shifts(), ["f32[n,3]"], CHUNKS, via="trace").graph.input) == ["x"]


def test_a_traced_constant_can_be_frozen():
    archive = save(Grows().eval(), CHUNKS[:1])
    assert names(convert(archive, ["f32[n,3]", "constant_0=2"]).graph.input) == ["x"]


def test_a_write_to_a_copy_of_a_constant_makes_no_state():
    table = torch.arange(3)
    model = stream(Function(lambda x: table.float().add_(x[0])), ["f32[n,3]"], CHUNKS, via="trace")
    assert (len(model.graph.input), len(model.graph.output)) == (1, 1)


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.a = self.b = torch.ones(3)

    def forward(self, x):
        y = self.b.add_(1) + self.a
        self.a = x[0]
        return y


class SharesAList(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = [1], [1]

    def forward(self, x):
        self.a[0] += 1
        y = x * self.b[0]
        self.a[0] -= 1
        self.b = self.a
        return y


class HandsOnAList(SharesAList):
    def forward(self, x):
        y = x * self.b[0]
        self.b = self.a
        self.a = [x.size(0) + self.b[0]]
        return y


class CountsInEmptyLists(nn.Module):
    rows: list[list[int]]

    def __init__(self):
        super().__init__()
        self.rows = []

    def forward(self, x):
        self.rows.append(torch.jit.annotate(list[int], []))
        return x * len(self.rows)


def test_a_change_of_structure_alone_is_seen():
    with pytest.raises(CompileError, match="the attribute rows is state"):
        convert(save(CountsInEmptyLists(), via="script"), ["f32[n,3]"])


def test_sharing_that_only_some_calls_start_with_is_refused_if_a_write_would_show_it():
    with pytest.raises(CompileError, match="a and b are saved as one tensor"):
        convert(save(Tied(), via="script"), ["f32[n,3]"])
    with pytest.raises(CompileError, match="changes which attributes share its list"):
        convert(save(SharesAList(), via="script"), ["f32[n,3]"])
    stream(HandsOnAList(), ["f32[n,3]"], CHUNKS)


class KeepsItsArgument(nn.Module):
    def __init__(self):
        super().__init__()
        self.previous = torch.zeros(2, 3)

    def forward(self, x):
        y = self.previous.add_(1) + x
        self.previous = x
        return y


class WritesAKeptArgument(KeepsItsArgument):
    def forward(self, x):
        y = self.previous + x
        self.previous = x
        x.mul_(2)
        self.previous.add_(1)
        return y + x


@pytest.mark.parametrize("module", [KeepsItsArgument, WritesAKeptArgument])
def test_a_kept_argument_may_be_written(module):
    stream(module(), ["f32[2,3]"], [f32(2, 3) for _ in range(3)])
