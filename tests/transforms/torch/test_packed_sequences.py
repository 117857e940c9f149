"""Packed RNNs from end to end, with `push-packing-past-rnn` and by the general lowerings alone."""

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from support.harness import check, f32, op_types
from torchdown.transforms.torch.push_packing_past_rnn import PushPackingPastRnn

torch.manual_seed(0)
SPECS = ["f32[t,b,3]", "i64[b]"]
GENERAL_PACKING = {"NonZero", "GatherND", "CumSum"}


def batch(steps, *lengths):
    """The padding is NaN, so that any leak of it shows."""
    x, lengths = f32(steps, len(lengths), 3), torch.tensor(lengths)
    x[torch.arange(steps)[:, None] >= lengths] = float("nan")
    return x, lengths


SORTED = batch(5, 5, 3, 1), batch(6, 4, 4, 2, 2), batch(1, 1)
UNSORTED = batch(5, 2, 5, 3), batch(6, 1, 4, 2, 4), batch(1, 1)


class Common(nn.Module):
    def __init__(self, rnn):
        super().__init__()
        self.rnn = rnn

    def forward(self, x, lengths):
        out, state = self.rnn(pack_padded_sequence(x, lengths))
        return pad_packed_sequence(out), state


class EveryOption(Common):
    def forward(self, x, lengths):
        packed = pack_padded_sequence(x.transpose(0, 1), lengths.int(), True, False)
        state = x[0].sum(1)[None, :, None].repeat(4, 1, 4)
        out, state = self.rnn(packed, (state, state + 1))
        return pad_packed_sequence(out, True, -1.5, 8), pad_packed_sequence(out), state


class RowByRow(Common):
    def __init__(self):
        super().__init__(nn.GRU(6, 4))
        self.head = nn.Sequential(nn.Dropout(), nn.LayerNorm(4), nn.Linear(4, 3), nn.Softmax(1)).eval()

    def forward(self, x, lengths):
        packed = pack_padded_sequence(x, lengths)
        data = torch.cat([packed.data.sigmoid(), packed.data * 2], 1)
        out, _ = self.rnn(PackedSequence(data, packed.batch_sizes, None, None))
        return pad_packed_sequence(
            PackedSequence(self.head(out.data) + packed.data, out.batch_sizes, None, None)
        )


class AcrossRows(Common):
    def forward(self, x, lengths):
        packed = pack_padded_sequence(x, lengths)
        data = packed.data.softmax(0) - packed.data.mean(0)
        out, state = self.rnn(PackedSequence(data, packed.batch_sizes, None, None))
        return out.data, out.batch_sizes, pad_packed_sequence(out), state


class Embedded(Common):
    def __init__(self):
        super().__init__(nn.GRU(3, 4))
        self.table = nn.Embedding(2, 3)

    def forward(self, x, lengths):
        words = (x[:, :, 0] > 0).long().masked_fill(x[:, :, 0].isnan(), -100)
        packed = pack_padded_sequence(words, lengths)
        return self.rnn(PackedSequence(self.table(packed.data), packed.batch_sizes, None, None))[1]


class TakesOnlyTheDtype(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = nn.Parameter(torch.randn(1, 3, 2).double())

    def forward(self, x, lengths):
        packed = pack_padded_sequence(torch.stack([x, -x], 3), lengths)
        data = packed.data * self.gate.to(packed.data).softmax(1)
        return pad_packed_sequence(PackedSequence(data, packed.batch_sizes, None, None))


ERASED = {
    "rnn": (Common(nn.RNN(3, 4, 2, bidirectional=True)), SORTED),
    "gru": (Common(nn.GRU(3, 4, 2, bidirectional=True)), SORTED),
    "projection": (Common(nn.LSTM(3, 4, 2, bidirectional=True, proj_size=2)), SORTED),
    "every_option": (EveryOption(nn.LSTM(3, 4, 2, bidirectional=True)), UNSORTED),
    "embedded": (Embedded(), SORTED),
    "row_by_row": (RowByRow(), SORTED),
    "takes_only_the_dtype": (TakesOnlyTheDtype(), SORTED),
}


@pytest.fixture
def leave_pass_out(monkeypatch):
    return lambda: monkeypatch.setattr(PushPackingPastRnn, "apply", lambda *_: None)


@pytest.mark.parametrize("via", ["trace", "script"])
@pytest.mark.parametrize("name", ERASED)
def test_packing_is_erased(name, via):
    model, runs = ERASED[name]
    assert not GENERAL_PACKING & set(op_types(check(model.eval(), *runs, inputs=SPECS, via=via)))


@pytest.mark.parametrize("name", ["projection", "every_option"])
def test_general_lowerings_agree(name, leave_pass_out):
    model, runs = ERASED[name]
    leave_pass_out()
    check(model.eval(), *runs, inputs=SPECS, via="script")


@pytest.mark.parametrize("via", ["trace", "script"])
def test_packing_is_computed_where_rows_mix(via):
    check(AcrossRows(nn.GRU(3, 4)).eval(), *SORTED, inputs=SPECS, via=via)


@pytest.mark.parametrize("via", ["trace", "script"])
def test_the_common_gru_is_worse_without_the_pass(via, leave_pass_out):
    model = Common(nn.GRU(3, 4)).eval()
    nodes = op_types(check(model, *SORTED, inputs=SPECS, via=via))
    assert nodes.count("GRU") == 1 and "Loop" not in nodes and len(nodes) < 35
    leave_pass_out()
    worse = op_types(check(model, *SORTED, inputs=SPECS, via=via))
    assert set(worse) >= GENERAL_PACKING and len(worse) > len(nodes) + 30
