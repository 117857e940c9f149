"""The constants that a pass has changed under ops that it has kept. Samples can easily miss such a change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from ...dialects.aten import AtenOp
from ...dialects.prim.operands import constant_argument
from ...ir import program
from ...ir.op import ConstantBase
from ...ir.rewriting import ops_below
from ...ir.scopes import scope_of
from ...ir.tensors import Array, tensor_data
from ..interpreter.inputs import lookups
from ..samples import Sample
from .stage import Stage


def samples_for_edited_rows(before: Stage, after: Stage, samples: Sequence[Sample]) -> Iterator[Sample]:
    """Token ids for the rows of a table that the pass has changed, if no sample has any of them."""
    kept, usual = _kept(_ops(before), _ops(after)), samples[0]
    for name, ids in before.program.inputs.items():
        for op in (op for op in lookups(ids) if op in kept and name in usual.values):
            if (changed := _changed(before, op.operands[0], kept[op].operands[0])) is None:
                continue
            rows = np.flatnonzero(changed.reshape(len(changed), -1).any(1))
            if not any(np.isin(each.values[name], rows).any() for each in samples):
                values = np.resize(rows, usual.values[name].shape).astype(usual.values[name].dtype)
                yield Sample(
                    f"{usual.label}, with '{name}' at the edited rows", usual.values | {name: values}
                )


def only_constants_edited(before: Stage, after: Stage) -> Operation | None:
    """The first op with another weight or another float, if the pass has left all ops in place."""
    old, new = _ops(before), _ops(after)
    kept = _kept(old, new)
    if not len(kept) == sum(map(len, old.values())) == sum(map(len, new.values())):
        return None
    for op, now in kept.items():
        if any(_changed(before, *pair) is not None for pair in zip(op.operands, now.operands)):
            return op
        floats = _floats(now)  # A number that has become a tensor is not among them.
        if any(floats.get(name, text) != text for name, text in _floats(op).items()):
            return op
    return None


def _floats(op: Operation) -> dict[str, str]:
    """Its arguments or attributes of that type, as text since one may be NaN."""
    if isinstance(op, AtenOp):
        given = {name: constant_argument(op, name) for name in op.schema.positions}
    else:
        given = {name: program.get(op, name) for name in op.attributes}
    return {name: repr(value) for name, value in given.items() if isinstance(value, float)}


_Ops = dict[tuple[str, str], list[Operation]]


def _ops(stage: Stage) -> _Ops:
    found: _Ops = defaultdict(list)
    for op in ops_below(stage.program.module):
        if not isinstance(op, ConstantBase) and op.results and op not in stage.program.plan.idle:
            found[scope_of(op), op.name].append(op)
    return found


def _kept(old: _Ops, new: _Ops) -> dict[Operation, Operation]:
    groups = (zip(ops, new[key]) for key, ops in old.items() if len(ops) == len(new.get(key, ())))
    return {was: now for group in groups for was, now in group}


def _changed(stage: Stage, old: SSAValue, new: SSAValue) -> Array | None:
    """Which elements differ, if both are tensors of one type and some do."""
    if not (isinstance(old.owner, ConstantBase) and isinstance(new.owner, ConstantBase)):
        return None
    a, b = tensor_data(old.owner.value), tensor_data(new.owner.value)
    if a is None or b is None or a == b or (a.dtype, a.shape) != (b.dtype, b.shape):
        return None
    was, now = stage.machine.constant(a).array, stage.machine.constant(b).array
    changed = np.asarray((was != now) & ((was == was) | (now == now)))
    return changed if changed.any() else None
