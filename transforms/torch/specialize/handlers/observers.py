"""Fake quantization with a built-in observer. It writes its buffers only as far as its flags say."""

from collections.abc import Sequence

from .....dialects.aten import AtenOp
from .....support.dtypes import DType
from ..core.builder import Builder
from ..core.compounds import flattened
from ..core.table import Several, handles
from ..core.values import Runtime, Value, expect, tensor_facts
from .writes import write_with

_FUNCTIONAL = "aten._fused_moving_avg_obs_fq_helper_functional"
_BUFFERS = slice(3, 7)
"""The operands that hold the least and the largest value seen, the scale and the zero point."""


def _known(flag: Value) -> bool | None:
    typed = expect(flag, Runtime).known
    array = typed and typed.facts.array
    return bool(array.astype(int).item()) if array is not None and array.size == 1 else None


def _observe(b: Builder, operands: Sequence[Value]) -> tuple[list[Value], list[Value | None]]:
    """The result and its mask, then each buffer's new value, or None if it stays as it is."""
    observes, rounds = map(_known, operands[1:3])
    given = list(operands)
    if rounds:  # The old parameters are not read then, and so need not be state.
        given[5:7] = (b.emit("aten.zeros_like", given[3], dtype.torch) for dtype in (DType.F32, DType.I32))
    y, mask, *new = b.emit_several(_FUNCTIONAL, given, 6)
    return [y, mask], [None if on is False else x for on, x in zip((observes, observes, rounds, rounds), new)]


@handles("aten.fused_moving_avg_obs_fake_quant", "aten._fused_moving_avg_obs_fq_helper")
def in_place(b: Builder, op: AtenOp, *operands: Value) -> Several:
    results, changes = _observe(b, operands)
    for buffer, new in zip(operands[_BUFFERS], changes):
        if new is not None:
            write_with(b, op, "aten.copy_", buffer, new)
    return Several(results[: len(op.results)])


@handles(_FUNCTIONAL)
def functional(b: Builder, op: AtenOp, *operands: Value) -> Several:
    """An exported program copies all four back. For one that is unchanged, that becomes no write."""
    results, changes = _observe(b, operands)
    for result, buffer, new in zip(op.results[2:], operands[_BUFFERS], changes):
        goes_back = all(x.index and x.operation.name in ("aten.copy_", _FUNCTIONAL) for x in result.uses)
        results.append(new or (buffer if goes_back else b.emit("aten.clone", buffer)))
    return Several(results)


@handles("aten.copy_")
def copy_to_itself(target: Value, source: Value, *_: Value) -> Value:
    return target if target is source and isinstance(target, Runtime) and target.is_saved else NotImplemented


@handles("aten.resize_")
def resize_to_its_own_shape(tensor: Value, size: Value, memory_format: Value = None) -> Value:
    """The observers that are written in Python do so on every call."""
    shape = (facts := tensor_facts(tensor)) and facts.static_shape
    is_idle = shape is not None and memory_format is None and flattened(size) == list(shape)
    return tensor if is_idle else NotImplemented
