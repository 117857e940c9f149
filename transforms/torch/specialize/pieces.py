"""Splitting along a symbolic size, where the program unpacks the pieces and so tells how many there are.

`a, b = x.chunk(2)` then needs no ONNX sequence, and its pieces keep symbolic sizes. Each form becomes a
`split_with_sizes`, which fails if there is more to split than the pieces hold, as the unpacking would.
"""

from typing import Any

from xdsl.ir import Operation

from ....dialects import prim
from .machine import Machine, handles
from .residual import flattened
from .values import Box, Runtime, tensor_facts


def _count(op: Operation, x: Any, dim: Any) -> int | None:
    """The number of pieces, if the unpacking tells it and the size does not."""
    facts = tensor_facts(x)
    shape = facts.shape if facts and not facts.dtype.is_complex else None
    if not shape or not isinstance(dim, int) or not -len(shape) <= dim < len(shape):
        return None
    if isinstance(shape[dim], int):
        return None
    user = op.results[0].get_user_of_unique_use()
    return len(user.results) if isinstance(user, prim.UnpackOp) and user.parent is op.parent else None


def _rest(m: Machine, size: Any, step: Any, count: int) -> Any:
    return m.emit("aten.sub.int", size, m.emit("aten.mul.int", step, count - 1))


@handles("aten.chunk", "aten.unsafe_chunk")
def chunk(m: Machine, op: Operation, x: Any, chunks: Any, dim: Any = 0) -> Any:
    if not (count := _count(op, x, dim)) or count != chunks:
        return NotImplemented
    size = m.emit("aten.size.int", x, dim)
    step = m.emit("aten.floordiv.int", m.emit("aten.add.int", size, count - 1), count)
    return m.emit("aten.split_with_sizes", x, [*[step] * (count - 1), _rest(m, size, step, count)], dim)


@handles("aten.split.Tensor", "aten.unsafe_split.Tensor")
def split(m: Machine, op: Operation, x: Any, step: Any, dim: Any = 0) -> Any:
    if not (count := _count(op, x, dim)):
        return NotImplemented
    last = m.emit("prim.min.int", step, _rest(m, m.emit("aten.size.int", x, dim), step, count))
    return m.emit("aten.split_with_sizes", x, [*[step] * (count - 1), last], dim)


@handles("aten.unbind.int")
def unbind(m: Machine, op: Operation, x: Any, dim: Any = 0) -> Any:
    if not (count := _count(op, x, dim)):
        rows = m.emit(op.name, x, dim)
        if isinstance(rows, Box) and isinstance(sequence := rows.slot.value, Runtime):
            sequence.made_by, x.merged = (op.name, x, dim), True
        return rows
    pieces = flattened(m.emit("aten.split_with_sizes", x, [1] * count, dim))
    return m.box([m.emit("aten.squeeze.dim", piece, dim) for piece in pieces])
