"""Packed weights: PyTorch's C++ objects, each held as the state that it is saved with."""

from collections.abc import Sequence

from xdsl.ir import Operation

from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.values import Object, Value, content_of, expect, is_quantized
from .values import grid_of, integers_of, quantized


def pack(b: Builder, op: Operation, state: Value) -> Object:
    """The result of a prepacking op."""
    return b.heap.object(op.results[0].type, [("state", state)])


def state_of(packed: Value, *lengths: int) -> Sequence[Value]:
    """The tuple that was saved, which has one of these lengths."""
    slot = expect(packed, Object).slots.get("state")
    return parts(slot and slot.value, *lengths)


def parts(value: Value, *lengths: int) -> Sequence[Value]:
    """Of a tuple or list in a saved state."""
    items = content_of(value)
    if not isinstance(items, (list, tuple)) or (lengths and len(items) not in lengths):
        raise unknown_format()
    return items


def unknown_format() -> CompileError:
    return CompileError("takes packed weights that are saved in an unknown format")


def snapshot(b: Builder, weight: Value) -> Value:
    """Packing and unpacking copy a weight, so that a later write to either does not reach the other."""
    if not is_quantized(weight):
        return b.emit("aten.clone", weight)
    return quantized(b, b.emit("aten.clone", integers_of(weight)), grid_of(weight))


def require_by_output(weight: Value, axis: int | None) -> None:
    """PyTorch's kernels take one scale for each output, whichever axis the weight names."""
    if (found := grid_of(weight).axis) not in (None, axis):
        raise CompileError(f"takes a weight that is quantized along its axis {found}, and not by output")
