"""Recurrent layers and cells with integer weights. A layer is a Loop, which quantizes the state each step."""

from .....dialects.onnx.builder import Value
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..linalg.dynamic_products import Scaling
from ..lowering_table import lowers
from .recurrent import CELLS, Cell, Weights, refuse_dropout, run_cell, run_layers


def _weights(
    integers: list[Value],
    scales: list[Value],
    zero_points: list[Value],
    biases: list[Value],
    reduce_range: bool,
    count: int,
) -> list[Weights]:
    """Each list has an entry for the input and one for the state, for each of `count` cells."""
    if count < 1 or any(len(each) != 2 * count for each in (integers, scales, zero_points, biases)):
        raise invalid(f"{len(integers)} weights do not fit {count} cells")
    scalings = [Scaling(*pair, reduce_range) for pair in zip(scales, zero_points)]
    return [
        Weights(integers[i], integers[i + 1], biases[i], biases[i + 1], None, (scalings[i], scalings[i + 1]))
        for i in range(0, len(integers), 2)
    ]


def _register_layers(name: str, cell: Cell) -> None:
    @lowers(f"aten.quantized_{name}.unpacked")
    def all_steps(
        b: OnnxBuilder,
        x: Value,
        batch_sizes: Value | None,
        hx: Value | list[Value],
        weights: list[Value],
        scales: list[Value],
        zero_points: list[Value],
        biases: list[Value],
        reduce_range: bool,
        num_layers: int,
        dropout: float,
        train: bool,
        bidirectional: bool,
        batch_first: bool,
    ) -> tuple[Value, ...]:
        refuse_dropout(train, dropout, num_layers)
        directions = 1 + bidirectional
        found = _weights(weights, scales, zero_points, biases, reduce_range, num_layers * directions)
        layers = [found[i : i + directions] for i in range(0, len(found), directions)]
        return run_layers(b, cell, x, hx, layers, batch_first, batch_sizes)


def _register_cell(name: str, cell: Cell) -> None:
    @lowers(f"quantized.quantized_{name}_cell_dynamic.unpacked")
    def one_step(
        b: OnnxBuilder,
        x: Value,
        hx: Value | list[Value],
        weights: list[Value],
        scales: list[Value],
        zero_points: list[Value],
        biases: list[Value],
    ) -> Value | tuple[Value, ...]:
        [found] = _weights(weights, scales, zero_points, biases, True, 1)
        return run_cell(b, cell, x, hx, found)


for _name, _cell in CELLS.items():
    _register_cell(_name, _cell)
for _name in ("gru", "lstm"):
    _register_layers(_name, CELLS[_name])
