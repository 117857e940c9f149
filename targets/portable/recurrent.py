"""Recurrent layers that are right whether or not a runtime reads their optional inputs."""

import numpy as np

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, operand, remake
from ...ir.types import dtype_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

RECURRENT = Workarounds()
PACKED = Workarounds()

_LENGTHS, _HIDDEN = 4, 5
_HOLDING = (-1, 0, 1, 0)
"""Signs of terms for the gates of an LSTM (input, output, forget, cell) that leave its cell as it is."""


def _is_usual(op: OnnxOp) -> bool:
    return not op.get("layout") and op.get("hidden_size") is not None and all(map(dtype_of, op.results))


@RECURRENT("GRU", seen_in="OpenCV")
def explicit_state(b: Legalizer, op: OnnxOp) -> Replacement:
    """Without `initial_h` it takes the batch for one sequence."""
    if operand(op, _HIDDEN) is not None or not _is_usual(op):
        return None
    x, directions = b.inputs(op)[0], 2 if op.get("direction") == "bidirectional" else 1
    zeros = b.full([directions, b.size(x, 1), op.get("hidden_size")], 0, x.dtype)
    return remake(b, op, [*(operand(op, position) for position in range(_HIDDEN)), zeros])


def _forward(b: Legalizer, op: OnnxOp, inputs: list[Value | None], running: Value, side: int) -> list[Value]:
    """One direction, from the first step on. What it computes past the end of a sequence is not used."""
    x, weight, *others = inputs
    assert x is not None and weight is not None
    width = op.get("hidden_size")
    if op.op_type == "LSTM" and len(op.results) > 2 and op.results[2].first_use:
        # No output has the cell state of each step. So one more feature closes the gates at the end.
        x = b.concat([b.Where(running, x, 0), b.cast(~running, x.dtype)], 2)
        terms = np.repeat(_HOLDING, width) * (6e4 if x.dtype is DType.F16 else 1e30)
        weight = b.concat([weight, b.constant(terms.reshape(1, -1, 1), x.dtype)], 2)
    attributes = op.onnx_attributes | {"direction": None}
    if (activations := op.get("activations")) and op.get("direction") == "bidirectional":
        count = len(activations) // 2
        attributes["activations"] = activations[side * count : (side + 1) * count]
    return b.several(op.op_type, max(len(op.results), 2), x, weight, *others, **attributes)


def _by_directions(b: Legalizer, op: OnnxOp) -> Replacement:
    """Each direction runs forward, and its results are picked by the lengths."""
    if operand(op, _LENGTHS) is None or not _is_usual(op):
        return None
    x, *parameters = (b.optional(op, position) for position in range(len(op.operands)))
    assert x is not None
    lengths, direction = b.cast(b.wrap(op.operands[_LENGTHS]), DType.I64), op.get("direction", "forward")
    running = b.unsqueeze(b.arange(b.size(x, 0)), [1, 2]) < b.unsqueeze(lengths, [1])
    last = b.expand(b.unsqueeze(lengths - 1, [0, 2]), [1, 1, op.get("hidden_size")])
    sides: list[list[Value]] = []
    for side, is_backward in enumerate({"forward": [False], "reverse": [True]}.get(direction, [False, True])):
        own = [p if p is None or p.rank == 1 else b.slice(p, 0, side, side + 1) for p in parameters]
        steps = b.ReverseSequence(x, lengths) if is_backward else x
        output, _, *cell = _forward(b, op, [steps, *own], running, side)
        output = b.Where(running, b.squeeze(output, [1]), 0)
        hidden = b.GatherElements(output, last, axis=0)
        sides.append(
            [b.unsqueeze(b.ReverseSequence(output, lengths) if is_backward else output, [1]), hidden, *cell]
        )
    outputs, *finals = zip(*sides)
    return [b.concat(outputs, 1), *(b.concat(parts, 0) for parts in finals)][: len(op.results)]


@PACKED("RNN GRU LSTM", seen_in="OpenVINO, OpenCV, reference")
def ignored_lengths(b: Legalizer, op: OnnxOp) -> Replacement:
    """They ignore `sequence_lens`. The results are masked, and the last state is picked by the lengths."""
    return _by_directions(b, op) if op.get("direction", "forward") == "forward" else None


# After the guards, so that both directions share one If: OpenVINO overwrites the result of a first one.
@RECURRENT("RNN GRU LSTM", seen_in="OpenVINO, OpenCV, reference")
def ignored_lengths_backward(b: Legalizer, op: OnnxOp) -> Replacement:
    """So a backward direction would start in the padding. It runs forward, over the reversed sequences."""
    return None if op.get("direction", "forward") == "forward" else _by_directions(b, op)
