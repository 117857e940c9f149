import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from support.gradients import differentiated
from support.harness import f32

LENGTHS = torch.tensor([4, 3, 1])


def layer(module, *batch):
    """The op that the module calls, with its input, first state and weights as arguments."""
    rows, is_lstm = module.num_layers * (1 + module.bidirectional), isinstance(module, nn.LSTM)
    count = batch[not module.batch_first]
    state = [f32(rows, count, module.proj_size or module.hidden_size), f32(rows, count, module.hidden_size)]
    operator = getattr(torch, module.mode.lower())
    options = module.bias, module.num_layers, 0.0, False, module.bidirectional

    def run(x, *rest):
        hx, params = rest[:2] if is_lstm else rest[0], rest[1 + is_lstm :]
        if count != len(LENGTHS):
            return operator(x, hx, params, *options, module.batch_first)
        data, batch_sizes = torch._pack_padded_sequence(x, LENGTHS, module.batch_first)
        output, *last = operator(data, batch_sizes, hx, params, *options)
        return torch._pad_packed_sequence(output, batch_sizes, True, 0.0, 0)[0], last

    return (
        run,
        f32(*batch, module.input_size),
        *state[: 1 + is_lstm],
        *(x.detach() for x in module.parameters()),
    )


test_layers = differentiated(
    lstm=layer(nn.LSTM(2, 3, bidirectional=True), 5, 7),
    projected=layer(nn.LSTM(2, 3, 2, bias=False, proj_size=2), 1, 2),
    gru=layer(nn.GRU(2, 3, batch_first=True), 7, 5),
    tanh=layer(nn.RNN(2, 3, 2, bidirectional=True), 4, 1),
    relu=layer(nn.RNN(2, 3, nonlinearity="relu"), 4, 2),
    packed=layer(nn.LSTM(2, 3, 2, bidirectional=True), 6, 3),
)

test_cells = differentiated(
    lstm=(
        lambda x, h, c, *weights: torch.lstm_cell(x, (h, c), *weights),
        *(f32(5, 2), f32(5, 3), f32(5, 3), f32(12, 2), f32(12, 3), f32(12), f32(12)),
    ),
    gru=(torch.gru_cell, f32(5, 2), f32(5, 3), f32(9, 2), f32(9, 3)),
    padded=(lambda x, y: pad_sequence([x, y], padding_side="left"), f32(5, 2), f32(7, 2)),
)
