"""How a gradient goes back through one step of an RNN, GRU or LSTM. Leading axes may hold many steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..building.builder import TorchBuilder
from ..building.value import AtenValue
from ..decompositions.pieces import product, viewed

State = list[AtenValue]
"""The hidden state, and for an LSTM its memory after that."""

Memories = Callable[[AtenValue, AtenValue], AtenValue]
"""Gives the memory before each step, from the factor that keeps it and the term that is added to it."""


class Weights(NamedTuple):
    input: AtenValue
    hidden: AtenValue
    input_bias: AtenValue | None = None
    hidden_bias: AtenValue | None = None
    projection: AtenValue | None = None

    @staticmethod
    def of(params: Sequence[AtenValue], has_biases: bool) -> "Weights":
        return Weights(params[0], params[1], *[None, None] * (not has_biases), *params[2:])

    def gates(self, b: TorchBuilder, x: AtenValue, hidden: AtenValue) -> tuple[AtenValue, AtenValue]:
        return b.aten.linear(x, self.input, self.input_bias), b.aten.linear(
            hidden, self.hidden, self.hidden_bias
        )


class Flow(NamedTuple):
    """The gradients of the gates' two terms, of the state before the step, and of the hidden one after it."""

    input_gates: AtenValue
    hidden_gates: AtenValue
    state: State
    output: AtenValue
    unprojected: AtenValue | None

    def for_weights(self, b: TorchBuilder, weights: Weights, x: AtenValue, hidden: AtenValue) -> Weights:
        def rows(x: AtenValue) -> AtenValue:
            *leading, width = b.sizes(x)
            return viewed(b, x, [product(leading), width])

        def of_matrix(grad: AtenValue, x: AtenValue) -> AtenValue:
            return b.aten.t(rows(grad)) @ rows(x)

        def of_bias(grad: AtenValue, bias: AtenValue | None) -> AtenValue | None:
            return None if bias is None else b.aten.sum(rows(grad), [0])

        return Weights(
            of_matrix(self.input_gates, x),
            of_matrix(self.hidden_gates, hidden),
            of_bias(self.input_gates, weights.input_bias),
            of_bias(self.hidden_gates, weights.hidden_bias),
            None
            if weights.projection is None or self.unprojected is None
            else of_matrix(self.output, self.unprojected),
        )


class Slopes(NamedTuple):
    """The derivatives of a step, all of them element by element."""

    input_gates: AtenValue
    hidden_gates: AtenValue | None = None
    """If they are not those of `input_gates`."""
    kept: AtenValue | None = None
    """For the old hidden state of a GRU, or the old memory of an LSTM."""
    memory: AtenValue | None = None
    """Of an LSTM's output for its new memory."""
    unprojected: AtenValue | None = None
    """That output itself."""

    def back(self, b: TorchBuilder, weights: Weights, grads: State) -> Flow:
        """`grads` are those of the state after the step."""
        grad = grads[0] if weights.projection is None else grads[0] @ weights.projection
        if self.memory is None:
            held, of_gates = grad, [grad] * (1 if self.kept is None else 3)
        else:
            held = grads[1] + grad * self.memory
            of_gates = [held, held, held, grad]
        joined = b.aten.cat(of_gates, -1)
        of_input = joined * self.input_gates
        of_hidden = of_input if self.hidden_gates is None else joined * self.hidden_gates
        state = [of_hidden @ weights.hidden]
        if self.kept is not None:
            state = [state[0] + held * self.kept] if self.memory is None else [*state, held * self.kept]
        return Flow(of_input, of_hidden, state, grads[0], self.unprojected)


def _tanh(b: TorchBuilder, from_input: AtenValue, from_hidden: AtenValue, *_: object) -> Slopes:
    return Slopes(1 - b.aten.square(b.aten.tanh(from_input + from_hidden)))


def _relu(b: TorchBuilder, from_input: AtenValue, from_hidden: AtenValue, *_: object) -> Slopes:
    return Slopes(b.to(from_input + from_hidden > 0, from_input.dtype))


def _gru(
    b: TorchBuilder, from_input: AtenValue, from_hidden: AtenValue, hidden: AtenValue, _: Memories
) -> Slopes:
    (x_reset, x_keep, x_new), (h_reset, h_keep, h_new) = (
        b.aten.chunk(x, 3, -1) for x in (from_input, from_hidden)
    )
    reset, keep = b.aten.sigmoid(x_reset + h_reset), b.aten.sigmoid(x_keep + h_keep)
    new = b.aten.tanh(x_new + reset * h_new)
    of_new = (1 - keep) * (1 - new * new)
    shared = [of_new * h_new * reset * (1 - reset), (hidden - new) * keep * (1 - keep)]
    return Slopes(b.aten.cat([*shared, of_new], -1), b.aten.cat([*shared, of_new * reset], -1), keep)


def _lstm(
    b: TorchBuilder, from_input: AtenValue, from_hidden: AtenValue, _: AtenValue, memories: Memories
) -> Slopes:
    admit, keep, new, emit = b.aten.chunk(from_input + from_hidden, 4, -1)
    (admit, keep, emit), new = map(b.aten.sigmoid, (admit, keep, emit)), b.aten.tanh(new)
    added = admit * new
    kept = keep * memories(keep, added)
    squashed = b.aten.tanh(kept + added)
    output = emit * squashed
    gates = [added * (1 - admit), kept * (1 - keep), admit * (1 - new * new), output * (1 - emit)]
    return Slopes(b.aten.cat(gates, -1), None, keep, emit * (1 - squashed * squashed), output)


CELLS: dict[str, Callable[[TorchBuilder, AtenValue, AtenValue, AtenValue, Memories], Slopes]] = {
    "rnn_tanh": _tanh,
    "rnn_relu": _relu,
    "gru": _gru,
    "lstm": _lstm,
}
