"""Recurrent layers and cells with packed weights."""

import pytest
import torch
from torch import nn
from torch.nn.utils import rnn

import torchdown
from support import harness
from support.dynamic_models import HALF, PER_CHANNEL, PER_TENSOR, check, largest_weight, quantize
from support.harness import f32, op_types

QCONFIGS = {"tensor": PER_TENSOR, "channel": PER_CHANNEL, "f16": HALF}


class Plain(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def forward(self, x):
        return self.layer(x)


class FromState(Plain):
    def forward(self, x, h):
        return self.layer(x, h)


class FromTwoStates(Plain):
    def forward(self, x, h, c):
        return self.layer(x, (h, c))


class PackedGru(Plain):
    def forward(self, x, lengths, h):
        output, final = self.layer(rnn.pack_padded_sequence(x, lengths, enforce_sorted=False), h)
        return rnn.pad_packed_sequence(output)[0], final


class PackedLstm(Plain):
    def forward(self, x, lengths, h):
        output, final = self.layer(rnn.pack_padded_sequence(x, lengths, enforce_sorted=False), (h, h * 2))
        return rnn.pad_packed_sequence(output)[0], final


@pytest.mark.parametrize(
    ("kind", "form", "qconfig", "options"),
    [
        (nn.LSTM, "trace", "tensor", {"num_layers": 2, "bidirectional": True}),
        (nn.LSTM, "script", "channel", {"batch_first": True}),
        (nn.LSTM, "frozen", "f16", {"num_layers": 2, "bidirectional": True, "batch_first": True}),
        (nn.GRU, "frozen", "tensor", {"num_layers": 2, "batch_first": True, "dropout": 0.5}),
        (nn.GRU, "trace", "channel", {"bidirectional": True}),
        (nn.GRU, "script", "f16", {}),
    ],
)
def test_layers(kind, form, qconfig, options):
    model = quantize(Plain(kind(6, 8, **options)), QCONFIGS[qconfig])
    converted = check(model, (f32(5, 3, 6),), (f32(1, 7, 6) * 4,), form=form, inputs=["f32[a,b,6]"])
    assert ("Loop" in op_types(converted)) == (qconfig != "f16")
    assert largest_weight(converted) == ("FLOAT16" if qconfig == "f16" else "INT8")


def test_initial_states():
    x, h, c = f32(4, 3, 6), f32(4, 3, 8), f32(4, 3, 8)
    check(quantize(FromState(nn.GRU(6, 8, 2, bidirectional=True))), (x, h), form="script")
    check(quantize(FromTwoStates(nn.LSTM(6, 8, 2, bidirectional=True))), (x, h, c))


def test_an_empty_batch():
    check(quantize(Plain(nn.LSTM(6, 8))), (f32(2, 3, 6),), (f32(2, 0, 6),), inputs=["f32[t,n,6]"])


@pytest.mark.parametrize(
    ("wrapper", "kind", "form", "qconfig"),
    [
        (PackedLstm, nn.LSTM, "script", "tensor"),
        (PackedGru, nn.GRU, "trace", "channel"),
        (PackedLstm, nn.LSTM, "trace", "f16"),
        (PackedGru, nn.GRU, "script", "f16"),
    ],
)
def test_packed_sequences(wrapper, kind, form, qconfig):
    """Neither the padding nor the state of a sequence that waits may widen a range."""
    x, h, lengths = f32(5, 3, 6), f32(4, 3, 8), torch.tensor([4, 1, 5])
    x[1:, 1], h[:, 1] = 100, h[:, 1] * 5
    model = quantize(wrapper(kind(6, 8, 2, bidirectional=True)), QCONFIGS[qconfig])
    runs = (x, lengths, h), (f32(3, 3, 6), torch.tensor([2, 2, 1]), h)
    check(model, *runs, form=form, inputs=["f32[t,3,6]", "i64[3]", "f32[4,3,8]"])


@pytest.mark.parametrize("qconfig", ["tensor", "f16"])
@pytest.mark.parametrize("name", ["lstm", "gru", "tanh", "relu"])
def test_cells(name, qconfig):
    kind = {"lstm": nn.LSTMCell, "gru": nn.GRUCell}.get(name)
    cell = kind(6, 8) if kind else nn.RNNCell(6, 8, nonlinearity=name)
    states = [f32(3, 8) for _ in range(2 if name == "lstm" else 1)]
    model = quantize((FromTwoStates if name == "lstm" else FromState)(cell), QCONFIGS[qconfig])
    check(model, (f32(3, 6), *states), form="script" if qconfig == "f16" else "trace")


def test_cells_that_the_program_packs():
    """With all eight bits for activations, with no biases, and with some that are given but not used."""

    def program(x, h, first, second):

        w_ih = torch.ops.quantized.linear_prepack(torch._make_per_tensor_quantized_tensor(first, 0.01, 1))
        w_hh = torch.ops.quantized.linear_prepack(torch._make_per_tensor_quantized_tensor(second, 0.02, 0))
        unused = torch.ones(24)
        cell = torch.ops.quantized.make_quantized_cell_params_dynamic(w_ih, w_hh, unused, unused)
        half = torch.ops.quantized.make_quantized_cell_params_fp16(
            torch.ops.quantized.linear_prepack_fp16(first / 70),
            torch.ops.quantized.linear_prepack_fp16(second / 70),
        )
        return [
            torch.quantized_gru(x, h, [each], True, 1, 0.0, False, False, False)[0] for each in [cell, half]
        ]

    weights = [harness.i64(24, size, low=-64, high=64).to(torch.int8) for size in (6, 8)]
    harness.check(program, (f32(3, 2, 6), f32(1, 2, 8), *weights), via="script")


def test_dropout_between_layers_is_refused():
    archive = harness.save(quantize(Plain(nn.LSTM(6, 8, 2, dropout=0.5))).train(), (f32(2, 3, 6),))
    with pytest.raises(torchdown.CompileError, match="dropout"):
        harness.convert(archive, mode="saved")
