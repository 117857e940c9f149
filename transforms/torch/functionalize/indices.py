"""Where an indexed write can land, if its indices are constants."""

from collections.abc import Iterator

import numpy as np
from xdsl.ir import SSAValue

from ....analysis.aliases import Aliases
from ....analysis.memory_layout.regions import Picked
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.prim.operands import constant_argument
from ....ir import types
from ....ir.tensors import tensor_data
from ....ir.types import shape_of
from ....support.dtypes import DType

_ALONG_ONE_AXIS = ("aten.index_add_", "aten.index_copy_", "aten.index_fill_", "aten.index_reduce_")
_KEEPING_VALUES = ("aten.detach", "aten.lift_fresh", "aten.lift_fresh_copy", "aten.clone", "aten.to")


def picked_by(op: AtenOp, aliases: Aliases) -> Iterator[Picked]:
    """Each of these holds of all the elements that `op` writes."""
    rank = len(shape_of(op.operands[0]) or ())
    for axis, index in _indices(op) if rank else ():
        if (values := _constant(index, aliases)) is not None:
            yield Picked(axis % rank, values)


def _indices(op: AtenOp) -> Iterator[tuple[int, SSAValue]]:
    if op.schema.base_name in _ALONG_ONE_AXIS and isinstance(axis := constant_argument(op, "dim"), int):
        yield axis, op.operands[2]
    elif op.schema.base_name == "aten.index_put_" and isinstance(items := op.operands[1].owner, prim.ListOp):
        for axis, index in enumerate(items.operands):
            if _holds_positions(index):
                yield axis, index
            elif index.type != types.NONE:
                return  # A mask may stand for several axes.


def _holds_positions(index: SSAValue) -> bool:
    info = types.tensor_info(index.type)
    return info is not None and info.dtype in (DType.I32, DType.I64)


def _constant(index: SSAValue, aliases: Aliases) -> list[int] | None:
    op = index.owner
    if not _holds_positions(index) or aliases.may_be_written(index):
        return None
    if isinstance(op, prim.ConstantOp):
        data = tensor_data(op.value)
        return data and np.unique(data.read()).tolist()
    if not isinstance(op, AtenOp):
        return None
    if op.schema.base_name in _KEEPING_VALUES:
        found = _constant(op.operands[0], aliases)
        return found if found and max(map(abs, found)) <= np.iinfo(np.int32).max else None
    numbers = aliases.layouts.integers.several(op.operands[0]) if op.name == "aten.tensor" else None
    if op.name == "aten.arange" and isinstance(end := constant_argument(op, "end"), int):
        return list(range(end))
    integers = [number for number in numbers or () if isinstance(number, int)]
    return integers if numbers and len(integers) == len(numbers) else None
