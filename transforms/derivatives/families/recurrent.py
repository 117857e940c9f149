"""Recurrent layers and cells, and packed sequences.

The fused op gives the hidden states, and from those the gates of all steps follow in one product. So the loop
that goes back in time only carries the gradient of the state, and the weights get theirs after it.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from xdsl.ir import SSAValue

from ....dialects.aten.schema import Schema
from ....ir import types
from ...building.parameters import leaves
from ...building.value import AtenValue
from ..builder import GradientBuilder
from ..cells import CELLS, Slopes, State, Weights
from ..pieces import or_zeros
from ..table import Gradients, derivative


def _scan(
    b: GradientBuilder,
    rows: Sequence[AtenValue | None],
    first: State,
    step: Callable[[list[Any], State], State],
    backwards: bool,
) -> tuple[State, State]:
    """Run `step` on each row of the tensors. It gives the states that the rows have met, and the last one."""
    like = next(each for each in rows if each is not None)
    count = b.size(like, 0)

    def trip(number: SSAValue, *carried: SSAValue) -> list[SSAValue]:
        time = count - 1 - b.wrap(number) if backwards else b.wrap(number)
        state, met = carried[: len(first)], carried[len(first) :]
        row = [None if each is None else b.aten.select(each, 0, time) for each in rows]
        following = (
            b.refine(new, old.shape).ssa for new, old in zip(step(row, [*map(b.wrap, state)]), first)
        )
        return [*following, *map(b.appended, met, state)]

    lists = [b.new_list(types.ListType(each.ssa.type)) for each in first]
    results = [*map(b.wrap, b.count_up(b.operand(count), [*(each.ssa for each in first), *lists], trip))]
    met = [
        b.refine(b.aten.stack(each), (like.shape[0], *x.shape))
        for each, x in zip(results[len(first) :], first)
    ]
    return [b.aten.flip(each, [0]) if backwards else each for each in met], results[: len(first)]


class _Direction(NamedTuple):
    """One direction of one layer. `running` is false past the end of a sequence."""

    b: GradientBuilder
    cell: str
    weights: Weights
    first: State
    is_reversed: bool
    running: AtenValue | None

    def _earlier(self, output: AtenValue) -> AtenValue:
        """The hidden state that each step starts from."""
        b, first = self.b, self.b.aten.unsqueeze(self.first[0], 0)
        held = output if self.running is None else b.aten.where(self.running, output, first)
        parts = (
            [b.aten.slice(held, 0, 1), first] if self.is_reversed else [first, b.aten.slice(held, 0, 0, -1)]
        )
        return b.refine(b.aten.cat(parts), output.shape)

    def _memories(self, kept: AtenValue, added: AtenValue) -> AtenValue:
        b = self.b
        if self.running is not None:
            kept, added = b.aten.where(self.running, kept, 1), b.aten.where(self.running, added, 0)
        met, _ = _scan(
            b, [kept, added], self.first[1:], lambda row, old: [row[0] * old[0] + row[1]], self.is_reversed
        )
        return met[0]

    def gradients(
        self, x: AtenValue, output: AtenValue, grad: AtenValue, of_last: State
    ) -> tuple[AtenValue, State, Weights]:
        """For the input, the first state and the weights."""
        b, hidden = self.b, self._earlier(output)
        slopes = CELLS[self.cell](b, *self.weights.gates(b, x, hidden), hidden, self._memories)

        def step(row: list[Any], later: State) -> State:
            of_output, running, *rest = row
            state = Slopes(*rest).back(b, self.weights, [later[0] + of_output, *later[1:]]).state
            return state if running is None else [b.aten.where(running, *pair) for pair in zip(state, later)]

        met, of_first = _scan(b, [grad, self.running, *slopes], of_last, step, not self.is_reversed)
        met = [met[0] + grad, *met[1:]]
        met = met if self.running is None else [b.aten.where(self.running, each, 0) for each in met]
        flow = slopes.back(b, self.weights, met)
        return flow.input_gates @ self.weights.input, of_first, flow.for_weights(b, self.weights, x, hidden)


def _layers(
    b: GradientBuilder,
    cell: str,
    x: AtenValue,
    lengths: AtenValue | None,
    last: AtenValue,
    grads: Sequence[AtenValue],
    arguments: dict[str, Any],
) -> tuple[AtenValue, State, list[AtenValue]]:
    """The gradients of all layers, on a [time, batch, features] input."""
    first, params, has_biases = leaves(arguments["hx"]), arguments["params"], arguments["has_biases"]
    depth, width = arguments["num_layers"], 1 + arguments["bidirectional"]
    each = len(params) // (depth * width)
    running = None
    if lengths is not None:
        running = b.aten.unsqueeze(b.aten.unsqueeze(b.aten.arange(b.size(x, 0)), 1) < lengths, 2)
    sequences = [x]
    for row in range(0, (depth - 1) * width, width):
        state = [b.aten.slice(part, 0, row, row + width) for part in first]
        rest = (
            state if cell == "lstm" else state[0],
            params[row * each : (row + width) * each],
            has_biases,
            1,
            0.0,
            False,
            width == 2,
        )
        given = (sequences[-1], *rest, False) if lengths is None else (sequences[-1], lengths, *rest)
        sequences.append(b.emit(f"aten.{cell}.{'input' if lengths is None else 'padded'}", *given)[0])
    sequences.append(last)
    grad, of_first, of_params = grads[0], list[State](), list[AtenValue]()
    for layer in reversed(range(depth)):
        below, halves = (
            list[AtenValue](),
            [b.aten.chunk(whole, width, 2) for whole in (sequences[layer + 1], grad)],
        )
        for side, (output, half) in reversed([*enumerate(zip(*halves))]):
            row = layer * width + side
            state, of_last = ([b.aten.select(part, 0, row) for part in parts] for parts in (first, grads[1:]))
            weights = Weights.of(params[row * each : (row + 1) * each], has_biases)
            direction = _Direction(b, cell, weights, state, side == 1, running)
            of_input, of_state, of_weights = direction.gradients(sequences[layer], output, half, of_last)
            below.append(of_input)
            of_first.insert(0, of_state)
            of_params[:0] = (part for part in of_weights if part is not None)
        grad = sum(below[1:], below[0])
    return grad, [b.aten.stack([*parts]) for parts in zip(*of_first)], of_params


def _register(cell: str) -> None:
    @derivative(
        *(f"aten.{cell}.{kind}" for kind in ("input", "padded", "data")), generic=True, broadcasts=False
    )
    def all_steps(
        b: GradientBuilder,
        grad: tuple[AtenValue | None, ...],
        schema: Schema,
        arguments: dict[str, Any],
        *,
        result: tuple[AtenValue, ...],
    ) -> Gradients:
        if arguments["train"] and arguments["dropout"] and arguments["num_layers"] > 1:
            return NotImplemented
        x, *_ = arguments.values()
        lengths, grads = arguments.get("lengths"), [or_zeros(b, *pair) for pair in zip(grad, result)]
        sequences, batch_sizes = [x, result[0], grads[0]], arguments.get("batch_sizes")
        if batch_sizes is not None:
            padded = [b.aten._pad_packed_sequence(each, batch_sizes, False, 0, 0) for each in sequences]
            sequences, lengths = [each[0] for each in padded], padded[0][1]
        elif arguments.get("batch_first"):
            sequences = [b.aten.transpose(each, 0, 1) for each in sequences]
        x, output, grads[0] = sequences
        of_x, of_first, of_params = _layers(b, cell, x, lengths, output, grads, arguments)
        if batch_sizes is not None:
            of_x = b.aten._pack_padded_sequence(of_x, lengths, False)[0]
        elif arguments.get("batch_first"):
            of_x = b.aten.transpose(of_x, 0, 1)
        return of_x, *[None] * (lengths is not None), of_first if cell == "lstm" else of_first[0], of_params

    @derivative(f"aten.{cell}_cell", generic=True, broadcasts=False)
    def one_step(
        b: GradientBuilder, grad: Any, schema: Schema, arguments: dict[str, Any], *, result: Any
    ) -> Gradients:
        x, state, *parameters = arguments.values()
        (hidden, *memory), weights = leaves(state), Weights(*parameters)
        slopes = CELLS[cell](b, *weights.gates(b, x, hidden), hidden, lambda kept, added: memory[0])
        flow = slopes.back(b, weights, [or_zeros(b, *pair) for pair in zip(leaves(grad), leaves(result))])
        of_weights = flow.for_weights(b, weights, x, hidden)[:4]
        return flow.input_gates @ weights.input, flow.state if memory else flow.state[0], *of_weights


for _cell in CELLS:
    _register(_cell)


@derivative("aten._pack_padded_sequence", broadcasts=False)
def pack(
    b: GradientBuilder,
    grad: tuple[AtenValue, None],
    x: AtenValue,
    lengths: AtenValue,
    batch_first: bool,
    *,
    result: tuple[AtenValue, AtenValue],
) -> Gradients:
    return b.aten._pad_packed_sequence(grad[0], result[1], batch_first, 0, b.size(x, int(batch_first)))[0]


@derivative("aten._pad_packed_sequence", generic=True, broadcasts=False)
def unpack(
    b: GradientBuilder,
    grad: tuple[AtenValue, None],
    schema: Schema,
    arguments: dict[str, Any],
    *,
    result: tuple[AtenValue, AtenValue],
) -> Gradients:
    return b.aten._pack_padded_sequence(grad[0], result[1], arguments["batch_first"])[0]


@derivative("aten.pad_sequence", broadcasts=False)
def pad_sequence(
    b: GradientBuilder,
    grad: AtenValue,
    sequences: list[AtenValue],
    batch_first: bool,
    padding_value: float | AtenValue,
    padding_side: str,
) -> Gradients:
    def part(index: int, x: AtenValue) -> AtenValue:
        row, length = b.aten.select(grad, int(not batch_first), index), b.size(x, 0)
        return b.aten.narrow(row, 0, b.size(row, 0) - length if padding_side == "left" else 0, length)

    return [part(*pair) for pair in enumerate(sequences)]
