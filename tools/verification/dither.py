"""How far a result moves if the values that lie between two levels fall the other way."""

from collections.abc import Container, Iterator, Sequence
from itertools import count, product

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from ...frontends.onnx.messages import graphs_in
from .graphs import set_nodes

ROUNDING = ("QuantizeLinear", "DynamicQuantizeLinear", "Round")

SLIGHT = 1e-5
"""Well above what two ways of computing one f32 value differ by."""
_FIXED_GRID = 3e-3
"""Integer kernels also round their bias and their multiplier."""
STRONG = 1e-2


def rounds(node: NodeProto) -> bool:
    return node.op_type in ROUNDING and not node.domain


def dithered(
    nodes: Sequence[NodeProto], share: float, stored: Container[str], settled: Container[str], opset: int
) -> Iterator[list[NodeProto]]:
    """Versions of the nodes in which each value moves by a `share` of itself before it is rounded.

    They come in pairs that move each value up and down, so one that is that near a tie crosses it in either.
    `stored` are the initializers, and `settled` the values that are on a level already.
    """
    for seed, sign in product(range(2), (1, -1)):
        copy, numbers = GraphProto(node=nodes), count()
        for graph in reversed(graphs_in(copy)):
            moved: list[NodeProto] = []
            for node in graph.node:
                if rounds(node) and node.input[0] not in settled:
                    is_fixed = node.op_type == "QuantizeLinear" and node.input[1] in stored
                    amount = sign * max(share, _FIXED_GRID * is_fixed)
                    moved += _move_operand(node, amount, 2 * next(numbers) + seed, opset)
                moved.append(node)
            set_nodes(graph, moved)
        if next(numbers):
            yield list(copy.node)


def _move_operand(node: NodeProto, amount: float, seed: int, opset: int) -> list[NodeProto]:
    x = node.input[0]
    size, draw, sign, share, alike, shift, moved = (f"{node.output[0]}:dither {i}" for i in range(7))
    node.input[0] = moved
    return [
        helper.make_node("Constant", [], [size], value=numpy_helper.from_array(np.array(amount, np.float32))),
        helper.make_node(
            "RandomUniformLike", [x], [draw], dtype=TensorProto.FLOAT, low=-1.0, seed=float(seed)
        ),
        helper.make_node("Sign", [draw], [sign]),
        helper.make_node("Mul", [sign, size], [share]),
        helper.make_node("CastLike", [share, x], [alike])
        if opset >= 15
        else helper.make_node("Identity", [share], [alike]),
        helper.make_node("Mul", [x, alike], [shift]),
        helper.make_node("Add", [x, shift], [moved]),
    ]
