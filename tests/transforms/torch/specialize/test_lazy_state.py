"""Attributes that are saved as None or empty, and that a call creates: proved caches, or else state."""

import numpy as np
import pytest
import torch
from torch import Tensor, nn

from support.harness import convert, f32, save, session
from support.streaming import names, stream
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("error::torchdown.ConversionWarning")

EVEN = [f32(2, 3) for _ in range(4)]
UNEVEN = [f32(rows, 3) for rows in (4, 2, 0, 1, 3)]


class Lazy(nn.Module):
    kept: Tensor | None

    def __init__(self):
        super().__init__()
        self.kept, self.position = None, 0


class Keys(Lazy):
    def forward(self, x):
        keys = self.kept
        if keys is None:
            keys = torch.zeros(8, x.size(1))
            self.kept = keys
        keys[self.position] = x.sum(0)
        self.position += 1
        return keys.sum(0) / len(keys.unbind())


class WrittenOnlyLater(Lazy):
    def forward(self, x):
        kept = self.kept
        if kept is None:
            self.kept = torch.ones(3)
        else:
            kept[1:].mul_(2)
        kept = self.kept
        assert kept is not None
        return x * kept


class SizedByTheFirstCall(Lazy):
    def forward(self, x):
        ramp = self.kept
        if ramp is None:
            ramp = torch.linspace(0, 1, x.size(0))
            self.kept = ramp
        return x[:, 0].sum() + ramp


class GrowsWhenTooShort(Lazy):
    def forward(self, x):
        table = self.kept
        if table is None or table.size(0) < x.size(1) + x.size(0) % 4:
            table = torch.linspace(0, 1, x.size(1) + x.size(0) % 4)
            self.kept = table
        return x * table[: x.size(1)]


class AbsentAsAnOperand(Lazy):
    def forward(self, x):
        y = nn.functional.linear(x, torch.eye(3), self.kept)
        self.kept = torch.ones(3)
        return y


class TellsWhetherItIsFirst(Lazy):
    def forward(self, x):
        is_first = self.kept is None
        if is_first:
            self.kept = torch.ones(3)
        return x + float(is_first)


class FilledFromAWrittenTensor(Lazy):
    def forward(self, x):
        total = torch.zeros(3)
        total += x.sum(0)
        first = self.kept
        if first is None:
            first = total * 2
            self.kept = first
        return first + x


class ResetNowAndThen(Lazy):
    def forward(self, x):
        past = self.kept
        joined = x if past is None else torch.cat([past, x])
        self.kept = None if joined.size(0) > 5 else joined
        return joined


class CountsOnlyLater(Lazy):
    def forward(self, x):
        y = x + self.position
        if self.kept is None:
            self.kept = torch.ones(3)
        else:
            self.position += 1
        return y


class LentToOtherState(Lazy):
    def __init__(self):
        super().__init__()
        self.last = torch.zeros(3)

    def forward(self, x):
        y = x + self.last
        start = self.kept
        if start is None:
            start = torch.ones(3)
            self.kept = start
        self.last = start
        return y


class Recurrent(nn.Module):
    hidden: tuple[Tensor, Tensor] | None

    def __init__(self):
        super().__init__()
        self.lstm, self.hidden = nn.LSTM(3, 2), None

    def forward(self, x):
        y, hidden = self.lstm(torch.cat([x, x.sum(0, keepdim=True)])[:, None], self.hidden)
        self.hidden = hidden
        return y


class OnePerLayer(nn.Module):
    past: list[Tensor | None]

    def __init__(self):
        super().__init__()
        self.past = [None, None]

    def forward(self, x):
        for layer in range(2):
            past = self.past[layer]
            self.past[layer] = x.sum(0)
            x = x * 2 if past is None else x + past
        return x


class AList(nn.Module):
    sums: list[Tensor] | None

    def __init__(self):
        super().__init__()
        self.sums = None

    def forward(self, x):
        sums = self.sums
        if sums is None:
            sums = [torch.zeros(3), torch.ones(3)]
        self.sums = [sums[1], sums[0] + x.sum(0)]
        return x + sums[0]


class ANumber(nn.Module):
    rows: int | None

    def __init__(self):
        super().__init__()
        self.rows = None

    def forward(self, x):
        rows = self.rows
        if rows is None:
            rows = x.size(0)
            self.rows = rows
        return x * rows


class SavedEmpty(nn.Module):
    def __init__(self):
        super().__init__()
        self.context = torch.zeros(0)

    def forward(self, x):
        if not len(self.context):
            self.context = torch.zeros(2, x.size(1))
        joined = torch.cat([self.context, x])
        self.context = joined[-2:]
        return joined


class Rotations(Lazy):
    def forward(self, x):
        turns = self.kept
        if turns is None:
            turns = torch.polar(torch.ones(x.size(0)), torch.linspace(0, 1, x.size(0)))
            self.kept = turns
        return torch.view_as_real(turns * turns) + x.sum()


STATEFUL = [
    *(
        Keys,
        WrittenOnlyLater,
        SizedByTheFirstCall,
        GrowsWhenTooShort,
        AbsentAsAnOperand,
        TellsWhetherItIsFirst,
    ),
    *(FilledFromAWrittenTensor, ResetNowAndThen, CountsOnlyLater, LentToOtherState, Recurrent, OnePerLayer),
    *(AList, ANumber, SavedEmpty, Rotations),
]


@pytest.mark.parametrize("module", STATEFUL)
def test_what_a_call_creates_is_optional_state(module):
    model = stream(module(), ["f32[n,3]"], UNEVEN)
    assert [each.name for each in session(model).get_inputs()] == ["x"]


def test_an_empty_first_call_creates_it_too():
    stream(SizedByTheFirstCall(), ["f32[n,3]"], UNEVEN[2:])


def test_a_fixed_size_tells_whether_it_is_created_and_else_a_flag_does():
    assert names(stream(Keys(), ["f32[2,3]"], EVEN).graph.input) == ["x", "kept", "position"]
    assert names(stream(ANumber(), ["f32[n,3]"], EVEN).graph.input) == ["x", "rows", "rows.is_set"]


def test_frozen_to_none_it_is_made_in_each_call():
    assert names(
        convert(save(SizedByTheFirstCall(), via="script"), ["f32[n,3]", "kept=None"]).graph.input
    ) == ["x"]


class FilledInPlace(Lazy):
    def forward(self, x):
        table = self.kept
        if table is None:
            table = torch.zeros(x.size(1))
            table[::2] = torch.arange(2).sin()
            self.kept = table
        self.position += 1
        return (x * table).add_(self.position)


class KeyedByWidth(nn.Module):
    tables: dict[int, Tensor]

    def __init__(self):
        super().__init__()
        self.tables = {}

    def forward(self, x):
        if x.size(1) not in self.tables:
            self.tables[x.size(1)] = torch.arange(x.size(1)).float()
        return x + self.tables[x.size(1)]


class OnlyRecorded(Lazy):
    def forward(self, x):
        self.kept = x.softmax(1)
        return x * 2


class CacheBesideState(nn.Module):
    def __init__(self):
        super().__init__()
        self.cache, self.state = FilledInPlace(), Keys()

    def forward(self, x):
        return self.state(self.cache(self.cache(x)))


@pytest.mark.parametrize(
    ("module", "inputs"),
    [
        (SizedByTheFirstCall, []),
        (FilledInPlace, ["position"]),
        (KeyedByWidth, []),
        (OnlyRecorded, []),
        (CacheBesideState, ["cache.position", "state.kept", "state.position"]),
    ],
)
def test_what_is_the_same_in_every_call_or_never_read_is_no_state(module, inputs):
    assert names(stream(module(), ["f32[2,3]"], EVEN).graph.input) == ["x", *inputs]


class Noise(Lazy):
    def forward(self, x):
        noise = self.kept
        if noise is None:
            noise = torch.randn(3)
            self.kept = noise
        return noise


def test_random_numbers_are_drawn_once():
    runner, feed = session(convert(save(Noise(), via="script"), ["f32[2,3]"])), {"x": EVEN[0].numpy()}
    first, feed["kept"] = runner.run(None, feed)
    np.testing.assert_array_equal(runner.run(None, feed)[0], first)


class GainsAnAxis(Lazy):
    def forward(self, x):
        kept = self.kept
        self.kept = x if kept is None else kept[None]
        return x if kept is None else x + kept.sum()


def test_state_whose_type_never_settles_is_refused():
    with pytest.raises(CompileError, match="the attribute kept is state, but"):
        convert(save(GainsAnAxis(), via="script"), ["f32[2,3]"])


class ResetsItself(nn.Module):
    def __init__(self):
        super().__init__()
        self.state, self.rows = torch.zeros(0), 0

    def forward(self, x):
        if self.rows > x.size(0):
            self.state = torch.zeros(0)
        if len(self.state):
            x = x + self.state[1]
        self.state, self.rows = torch.stack([x.sum(0), x.sum(0) * 2]), x.size(0)
        return x


def test_state_may_be_emptied_again_before_it_is_tested():
    stream(ResetsItself(), ["f32[n,3]"], UNEVEN)
