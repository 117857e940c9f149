"""Recurrent layers and cells. A layer is one RNN, GRU or LSTM node, or a Loop where none fits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .....dialects.onnx import OnnxOp
from .....dialects.onnx.builder import END, Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..linalg.dynamic_products import Scaling, scaled_linear
from ..linalg.products import linear
from ..lowering_table import lowers
from .packing import pack, unpack

State = list[Value]
"""The hidden state, and for an LSTM the cell state after it."""


class Weights(NamedTuple):
    """Those of one layer in one direction."""

    input: Value
    hidden: Value
    input_bias: Value | None = None
    hidden_bias: Value | None = None
    projection: Value | None = None
    scalings: tuple[Scaling, Scaling] | None = None
    """Of `input` and `hidden`, if those are quantized."""

    def of_input(self, b: OnnxBuilder, x: Value) -> Value:
        operands = x, self.input, self.input_bias
        return scaled_linear(b, *operands, self.scalings[0]) if self.scalings else linear(b, *operands)

    def of_hidden(self, b: OnnxBuilder, hidden: Value) -> Value:
        operands = hidden, self.hidden, self.hidden_bias
        return scaled_linear(b, *operands, self.scalings[1]) if self.scalings else linear(b, *operands)


class Cell(NamedTuple):
    """`step` gets the gates' terms from the input and from the hidden state, and the state."""

    step: Callable[[OnnxBuilder, Value, Value, State], State]
    op_type: str
    gate_order: tuple[int, ...]  # PyTorch's gates, in ONNX's order.
    activation: str | None = None


def _gates(b: OnnxBuilder, x: Value, count: int) -> list[Value]:
    return b.several("Split", count, x, axis=-1, num_outputs=count)


def _gru_step(b: OnnxBuilder, from_input: Value, from_hidden: Value, state: State) -> State:
    (x_reset, x_keep, x_new), (h_reset, h_keep, h_new) = _gates(b, from_input, 3), _gates(b, from_hidden, 3)
    new = b.Tanh(x_new + b.Sigmoid(x_reset + h_reset) * h_new)
    return [new + b.Sigmoid(x_keep + h_keep) * (state[0] - new)]


def _lstm_step(b: OnnxBuilder, from_input: Value, from_hidden: Value, state: State) -> State:
    admit, keep, new, emit = _gates(b, from_input + from_hidden, 4)
    memory = b.Sigmoid(keep) * state[1] + b.Sigmoid(admit) * b.Tanh(new)
    return [b.Sigmoid(emit) * b.Tanh(memory), memory]


def _tanh_step(b: OnnxBuilder, from_input: Value, from_hidden: Value, _: State) -> State:
    return [b.Tanh(from_input + from_hidden)]


def _relu_step(b: OnnxBuilder, from_input: Value, from_hidden: Value, _: State) -> State:
    return [b.Relu(from_input + from_hidden)]


CELLS = {
    "rnn_tanh": Cell(_tanh_step, "RNN", (0,)),
    "rnn_relu": Cell(_relu_step, "RNN", (0,), "Relu"),
    "gru": Cell(_gru_step, "GRU", (1, 0, 2)),
    "lstm": Cell(_lstm_step, "LSTM", (0, 3, 1, 2)),
}


def _advance(b: OnnxBuilder, cell: Cell, weights: Weights, from_input: Value, state: State) -> State:
    hidden, *rest = cell.step(b, from_input, weights.of_hidden(b, state[0]), state)
    return [hidden if weights.projection is None else linear(b, hidden, weights.projection, None), *rest]


def _is_zeros(b: OnnxBuilder, x: Value) -> bool:
    """Whether this is the default state, which ONNX needs no input for, or a selection from it."""
    op = x.ssa.owner
    if isinstance(op, OnnxOp) and op.op_type in ("Expand", "Gather", "Identity", "Slice", "Unsqueeze"):
        return _is_zeros(b, b.wrap(op.operands[0]))
    return x.array is not None and not x.array.any()


def _layer_as_node(
    b: OnnxBuilder, cell: Cell, x: Value, lengths: Value | None, state: State, layer: Sequence[Weights]
) -> tuple[Value, State]:
    width, directions = layer[0].hidden.size_at(1), len(layer)
    if not isinstance(width, int):
        raise CompileError("the hidden size must be known when converting")

    def stacked(*fields: str) -> Value:
        """The gates of these weights in ONNX's order, with one row for each direction."""
        rows = [
            [
                b.slice(getattr(weights, field), 0, gate * width, (gate + 1) * width)
                for field in fields
                for gate in cell.gate_order
            ]
            for weights in layer
        ]
        return b.concat([b.unsqueeze(b.concat(row, 0), [0]) for row in rows], 0)

    output, *final = b.several(
        cell.op_type,
        1 + len(state),
        x,
        stacked("input"),
        stacked("hidden"),
        None if layer[0].input_bias is None else stacked("input_bias", "hidden_bias"),
        None if lengths is None else b.cast(lengths, DType.I32),
        *(None if _is_zeros(b, part) else part for part in state),
        hidden_size=width,
        direction="bidirectional" if directions == 2 else None,
        activations=None if cell.activation is None else [cell.activation] * directions,
        linear_before_reset=1 if cell.op_type == "GRU" else None,
    )
    if directions == 1:
        return b.squeeze(output, [1]), final
    joined = b.Reshape(b.move_axis(output, 1, 2), [0, 0, 2 * width])
    return b.refine(joined, (*x.shape[:2], 2 * width)), final


def _layer_as_loop(
    b: OnnxBuilder, cell: Cell, x: Value, lengths: Value | None, state: State, layer: Sequence[Weights]
) -> tuple[Value, State]:
    steps = b.size(x, 0)

    def run(backward: int, weights: Weights) -> list[Value]:
        from_input = weights.of_input(b, x)

        def body(trip: Value, *old: Value) -> list[Value]:
            time = steps - 1 - trip if backward else trip
            running = None if lengths is None else time < b.unsqueeze(lengths, [1])
            # A sequence that does not run must not widen the range that the others are quantized to.
            hidden = b.Where(running, old[0], 0) if running is not None and weights.scalings else old[0]
            new = _advance(b, cell, weights, b.Gather(from_input, time), [hidden, *old[1:]])
            if running is None:
                return [*new, b.Reshape(new[0], [-1])]
            kept = (b.Where(running, n, o) for n, o in zip(new, old))
            return [*kept, b.Reshape(b.Where(running, new[0], 0), [-1])]

        *final, output = b.loop(steps, [b.Gather(part, backward) for part in state], body)
        # Each step is a flat row, since ONNX's reference evaluator would join matrices along their rows.
        output = b.reshape(output, [steps, b.size(x, 1), b.size(weights.hidden, 1)])
        output = b.slice(output, 0, -1, -END, -1) if backward else output
        final = [b.refine(new, (x.shape[1], old.size_at(2))) for new, old in zip(final, state)]
        output = b.refine(output, (*x.shape[:2], weights.hidden.size_at(1)))
        return [output, *(b.unsqueeze(part, [0]) for part in final)]

    outputs, *finals = zip(*(run(backward, weights) for backward, weights in enumerate(layer)))
    return b.concat(outputs, 2), [b.concat(parts, 0) for parts in finals]


def _layers(
    params: list[Value], has_biases: bool, num_layers: int, bidirectional: bool
) -> list[list[Weights]]:
    directions = 1 + bidirectional
    each, extra = divmod(len(params), max(num_layers * directions, 1))
    if num_layers < 1 or extra or each - 2 * has_biases not in (2, 3):
        raise invalid(f"{len(params)} weights do not fit {num_layers} layers")
    groups = (params[i : i + each] for i in range(0, len(params), each))
    found = [
        Weights(w[0], w[1], *((w[2], w[3]) if has_biases else (None, None)), w[-1] if each % 2 else None)
        for w in groups
    ]
    return [found[i : i + directions] for i in range(0, len(found), directions)]


def _run(
    b: OnnxBuilder, cell: Cell, x: Value, lengths: Value | None, state: State, layers: list[list[Weights]]
) -> tuple[Value, ...]:
    """All layers, on a [time, batch, features] input. The output is zero past each length."""
    first = layers[0][0]
    if x.rank != 3 or sizes.differ(x.shape[2], first.input.size_at(1)):
        raise invalid(f"expected sequences of {first.input.size_at(1)} features, found {x.facts.info}")
    # ONNX has no projection, and does not quantize the state at each step.
    is_plain = first.projection is None and first.scalings is None
    fits = is_plain and not b.target.lacks_f64(cell.op_type, x.dtype)
    lower = _layer_as_node if fits else _layer_as_loop
    finals: list[State] = []
    for i, layer in enumerate(layers):
        rows = i * len(layer), (i + 1) * len(layer)
        x, final = lower(b, cell, x, lengths, [b.slice(part, 0, *rows) for part in state], layer)
        finals.append(final)
    return x, *(b.concat(parts, 0) for parts in zip(*finals))


def _as_state(hx: Value | list[Value]) -> State:
    if isinstance(hx, list) and len(hx) != 2:
        raise invalid(f"an LSTM has two hidden states, and not {len(hx)}")
    return [hx] if isinstance(hx, Value) else hx


def run_layers(
    b: OnnxBuilder,
    cell: Cell,
    x: Value,
    hx: Value | list[Value],
    layers: list[list[Weights]],
    batch_first: bool,
    batch_sizes: Value | None,
    lengths: Value | None = None,
) -> tuple[Value, ...]:
    """With `lengths` the sequences are padded, and with `batch_sizes` they are packed."""
    state = _as_state(hx)
    if batch_sizes is not None:
        padded, lengths = unpack(b, x, batch_sizes, False, 0, 0)
        output, *final = _run(b, cell, padded, lengths, state, layers)
        rows = b.refine(pack(b, output, lengths, False)[0], (x.shape[0], output.shape[2]))
        return rows, *map(b.refine_like, final, state)
    lengths = None if lengths is None else b.cast(lengths, DType.I64)
    output, *final = _run(b, cell, b.move_axis(x, 0, int(batch_first)), lengths, state, layers)
    return b.move_axis(output, 0, int(batch_first)), *final


def run_cell(
    b: OnnxBuilder, cell: Cell, x: Value, hx: Value | list[Value], weights: Weights
) -> Value | tuple[Value, ...]:
    state = _advance(b, cell, weights, weights.of_input(b, x), _as_state(hx))
    return state[0] if len(state) == 1 else tuple(state)


def refuse_dropout(train: bool, dropout: float, num_layers: int) -> None:
    if train and dropout and num_layers > 1:
        raise CompileError("applies dropout between its layers; save the model after calling eval()")


def _register(name: str, cell: Cell) -> None:
    @lowers(f"aten.{name}.input", f"aten.{name}.padded", f"aten.{name}.data")
    def all_steps(
        b: OnnxBuilder,
        x: Value,
        *,
        lengths: Value | None = None,
        batch_sizes: Value | None = None,
        hx: Value | list[Value],
        params: list[Value],
        has_biases: bool,
        num_layers: int,
        dropout: float,
        train: bool,
        bidirectional: bool,
        batch_first: bool = False,
    ) -> tuple[Value, ...]:
        refuse_dropout(train, dropout, num_layers)
        layers = _layers(params, has_biases, num_layers, bidirectional)
        return run_layers(b, cell, x, hx, layers, batch_first, batch_sizes, lengths)

    @lowers(f"aten.{name}_cell")
    def one_step(
        b: OnnxBuilder,
        x: Value,
        hx: Value | list[Value],
        w_ih: Value,
        w_hh: Value,
        b_ih: Value | None,
        b_hh: Value | None,
    ) -> Value | tuple[Value, ...]:
        return run_cell(b, cell, x, hx, Weights(w_ih, w_hh, b_ih, b_hh))


for _name, _cell in CELLS.items():
    _register(_name, _cell)
