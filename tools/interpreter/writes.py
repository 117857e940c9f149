"""aten ops that write: their pure form is computed, and stored in the memory of their target."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ...analysis.sharing import is_out_form, pure_form, read_arguments
from ...dialects.aten import overlaps
from ...dialects.aten.effects import CHANGING_SHAPE, RUNNING_STATISTICS, training_flag
from ...support.diagnostics import CompileError
from .memory import Reference
from .values import RunFailure, Tensor, Value, array_of, contents
from .views import Application, Compute, new_result, placed_results, references

_BY_ORDER = "its result depends on the order in which PyTorch visits the elements"


def write(op: Application, compute: Compute) -> list[Value]:
    """Gives the targets."""
    schema, given = op.schema, [op.operands[i] for i in op.schema.written]
    targets = [each for each in given if isinstance(each, Reference)]
    if (pure := pure_form(schema)) is None or len(targets) < len(given):
        raise CompileError("writes in place, and has no form that returns the result instead")
    read = Application(pure, [op.operands[i] for i in read_arguments(schema) if i < len(op.operands)])
    if schema.base_name in CHANGING_SHAPE:
        targets[0].become(cast(Reference, placed_results(read, compute)[0]))
        return given
    for target, result in zip(targets, compute(pure, [contents(each) for each in read.operands])):
        tensor = _as_dtype_of(target, cast(Tensor, result))
        if tensor.array.shape == target.geometry.shape:
            _require_any_order(read, target, tensor)
            target.storage.write(target.geometry, tensor)
        elif is_out_form(schema):  # PyTorch keeps the old memory if it is large enough.
            old = target.storage
            target.become(new_result(read, tensor))
            old.is_in_doubt |= bool(old.size)
        else:
            raise RunFailure(f"its result has the shape {list(tensor.array.shape)}, which its target has not")
    return given


def _as_dtype_of(target: Reference, tensor: Tensor) -> Tensor:
    with np.errstate(all="ignore"):
        dtype = target.storage.dtype
        return tensor if tensor.array.dtype == dtype else Tensor(tensor.array.astype(dtype))


def _require_any_order(op: Application, target: Reference, new: Tensor) -> None:
    """The op must not change an element that it has yet to read."""
    sources = [each for each in references(op.operands) if each.storage is target.storage]
    others = [each.geometry for each in sources if each.geometry != target.geometry]
    if not others and not target.geometry.may_overlap:
        return
    written, old = target.geometry.positions, target.read().array
    changes = (old != new.array) & ((old == old) | (new.array == new.array))
    if target.geometry.may_overlap and not _tolerates_twins(op):
        twins = np.bincount(written.reshape(-1))[written] > 1
        if (twins & changes).any():
            raise RunFailure(_BY_ORDER)
    for source in others:
        read = source.positions
        is_stale = np.isin(read, written[changes])
        if overlaps.is_elementwise(op.schema):
            is_stale = is_stale & (read < written)
        if is_stale.any():
            raise RunFailure(_BY_ORDER)


def _tolerates_twins(op: Application) -> bool:
    """Whether it does no harm to write an element twice."""
    name = op.schema.base_name
    return name in (*overlaps.FILLS, *overlaps.IDEMPOTENT, *overlaps.PARTIAL_FILLS) and not op("accumulate")


def update_statistics(op: Application) -> None:
    """What a norm in training does to its running statistics. Its lowering gives only the results."""
    flag, name = training_flag(op.schema), op.schema.base_name
    if not (op(flag) if isinstance(flag, str) else flag) or name.endswith("_functional"):
        return
    x, momentum = array_of(op.operands[0]).astype(np.float64), cast(float, op("momentum"))
    axes: Sequence[int] = (*([] if name == "aten.instance_norm" else [0]), *range(2, x.ndim))
    count = int(np.prod([x.shape[axis] for axis in axes]))
    if not x.size:
        return
    with np.errstate(all="ignore"):
        measured = x.mean(axes), np.divide(x.var(axes) * count, count - 1)
    for running, seen in zip(map(op, RUNNING_STATISTICS), measured):
        if isinstance(running, Reference):
            seen = seen.reshape(-1, x.shape[1]).mean(0)
            new = (1 - momentum) * array_of(running).astype(np.float64) + momentum * seen
            running.storage.write(running.geometry, _as_dtype_of(running, Tensor(new)))
