import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from support.harness import case, check, f32, op_types, table

torch.manual_seed(0)
DEEP = {"num_layers": 2, "bidirectional": True}

test_layers = table(
    tanh=case(nn.RNN(3, 4, **DEEP), f32(5, 2, 3), f32(4, 2, 4)),
    relu=case(nn.RNN(3, 4, nonlinearity="relu", bias=False, **DEEP), f32(5, 2, 3)),
    gru=case(nn.GRU(3, 4, batch_first=True, **DEEP), f32(2, 5, 3), f32(4, 2, 4)),
    lstm=case(nn.LSTM(3, 4, **DEEP), f32(5, 2, 3), (f32(4, 2, 4), f32(4, 2, 4)), dims=["static"]),
    empty_batch=case(nn.GRU(3, 4), f32(5, 0, 3), dims=["static"]),
    unbatched=case(nn.LSTM(3, 4), f32(5, 3)),
    exported=case(nn.GRU(3, 4), f32(2, 2, 3), via="export", dims=["static"]),
    projection=case(nn.LSTM(3, 4, proj_size=2, **DEEP), f32(5, 6, 3)),
    projection_without_bias=case(nn.LSTM(3, 4, proj_size=2, bias=False), f32(5, 6, 3)),
    doubles=case(nn.GRU(3, 4, bidirectional=True).double(), f32(5, 2, 3).double()),
    halves=case(nn.GRU(3, 4).half(), f32(5, 2, 3).half()),
)

test_cells = table(
    tanh=case(nn.RNNCell(3, 4), f32(2, 3), f32(2, 4)),
    relu=case(nn.RNNCell(3, 4, bias=False, nonlinearity="relu"), f32(3)),
    gru=case(nn.GRUCell(3, 4), f32(2, 3), f32(2, 4)),
    lstm=case(nn.LSTMCell(3, 4), f32(2, 3)),
    # A trace records the steps inside a cell, and a script the cell's own op.
    scripted_tanh=case(nn.RNNCell(3, 4), f32(2, 3), via="script"),
    scripted_relu=case(nn.RNNCell(3, 4, nonlinearity="relu"), f32(2, 3), via="script"),
    scripted_gru=case(nn.GRUCell(3, 4), f32(2, 3), f32(2, 4), via="script"),
    scripted_lstm=case(nn.LSTMCell(3, 4, bias=False), f32(2, 3), via="script"),
)


@pytest.mark.parametrize("name", ["RNN", "GRU", "LSTM"])
def test_a_layer_is_one_node_at_any_size(name):
    runs = [(f32(steps, batch, 3),) for steps, batch in [(5, 2), (1, 1), (7, 3)]]
    model = check(getattr(nn, name)(3, 4), *runs, inputs=["f32[t,b,3]"])
    assert op_types(model).count(name) == 1 and "Loop" not in op_types(model)


@pytest.mark.parametrize("name", ["RNN", "GRU", "LSTM"])
def test_a_layer_needs_nothing_more_at_known_sizes(name):
    assert op_types(check(getattr(nn, name)(3, 4), [f32(5, 2, 3)])) == [name, "Squeeze"]


def pad_three(x, y, z):
    return pad_sequence([x, y, z]), pad_sequence([x, y, z], True, -1.5, "left")


def pad_prefixes(x: torch.Tensor):
    return pad_sequence([x[: i + 1] for i in range(x.size(0))], padding_value=2.0)


test_pad_sequence = table(
    fixed_list=case(pad_three, f32(2, 3), f32(4, 3), f32(0, 3)),
    growing_list=case(pad_prefixes, f32(4, 3), via="script"),
)
