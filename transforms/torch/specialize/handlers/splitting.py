"""Splitting along a symbolic size, where the program unpacks the pieces and so tells how many there are.

`a, b = x.chunk(2)` then needs no ONNX sequence, and its pieces keep symbolic sizes. Each form becomes a
`split_with_sizes`, which fails if there is more to split than the pieces hold, as the unpacking would.
"""

from xdsl.ir import Operation

from .....dialects import prim
from ..core.builder import Builder
from ..core.compounds import flattened
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import Box, Runtime, Value, tensor_facts, unexpected


def _count(op: Operation, x: Value, dim: Value) -> int | None:
    """The number of pieces, if the unpacking tells it and the size does not."""
    facts = tensor_facts(x)
    shape = facts.shape if facts and not facts.dtype.is_complex else None
    if not shape or not isinstance(dim, int) or not -len(shape) <= dim < len(shape):
        return None
    if isinstance(shape[dim], int):
        return None
    user = op.results[0].get_user_of_unique_use()
    return len(user.results) if isinstance(user, prim.UnpackOp) and user.parent is op.parent else None


def _rest(b: Builder, size: Value, step: Value, count: int) -> Value:
    return b.emit("aten.sub.int", size, b.emit("aten.mul.int", step, count - 1))


def _require_pieces(b: Builder, op: Operation, are_enough: Value, count: int) -> None:
    """`split_with_sizes` would make the last one empty, where PyTorch has one too few to unpack."""
    b.require(are_enough, True, Raised(op, f"expected {count} values to unpack"))


@handles("aten.chunk", "aten.unsafe_chunk")
def chunk(b: Builder, op: Operation, x: Value, chunks: Value, dim: Value = 0) -> Value:
    if not (count := _count(op, x, dim)) or count != chunks:
        return NotImplemented
    size = b.emit("aten.size.int", x, dim)
    step = b.emit("aten.floordiv.int", b.emit("aten.add.int", size, count - 1), count)
    rest = _rest(b, size, step, count)
    is_even = b.emit("aten.eq.int", b.emit("aten.remainder.int", size, count), 0)  # So is a size of 0.
    _require_pieces(b, op, b.emit("aten.__or__.bool", is_even, b.emit("aten.gt.int", rest, 0)), count)
    return b.emit("aten.split_with_sizes", x, [*[step] * (count - 1), rest], dim)


@handles("aten.split.Tensor", "aten.unsafe_split.Tensor")
def split(b: Builder, op: Operation, x: Value, step: Value, dim: Value = 0) -> Value:
    if not (count := _count(op, x, dim)):
        return NotImplemented
    rest = _rest(b, b.emit("aten.size.int", x, dim), step, count)
    _require_pieces(b, op, count == 1 or b.emit("aten.gt.int", rest, 0), count)
    last = b.emit("prim.min.int", step, rest)
    return b.emit("aten.split_with_sizes", x, [*[step] * (count - 1), last], dim)


@handles("aten.unbind.int")
def unbind(b: Builder, op: Operation, x: Value, dim: Value = 0) -> Value:
    if not (count := _count(op, x, dim)):
        rows = b.emit(op.name, x, dim)
        if (
            isinstance(x, Runtime)
            and isinstance(rows, Box)
            and isinstance(sequence := rows.slot.value, Runtime)
        ):
            sequence.rows_of, x.merged = (x, dim), True
        return rows
    pieces = flattened(b.emit("aten.split_with_sizes", x, [1 for _ in range(count)], dim))
    if not isinstance(pieces, list):
        raise unexpected(pieces)
    return b.heap.box([b.emit("aten.squeeze.dim", piece, dim) for piece in pieces])
