"""On x86 the integer kernels take only u8 activations. Levels and zero point can both go up by 128."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import (
    Replacement,
    Rules,
    add_constant,
    data_of,
    derived_name,
    number_of,
    operand,
    producer,
)
from ....ir.computed import Computed
from ....ir.tensors import Dense, DenseAttr
from ....ir.types import dtype_of
from ....support.dtypes import DType
from ...legalizer import Legalizer
from .grids import Grid, as_move, dequantized, moved

UNSIGNED = Rules()

_SHIFT = DenseAttr.of(np.array(128, np.uint8)).data


def shifted(b: Legalizer, x: SSAValue, *, is_shared: bool = False) -> SSAValue:
    """i8 plus 128, as u8. A weight that others need as it is gets shifted when the model is loaded."""
    if dtype_of(x) is not DType.I8:
        return x
    data = data_of(x)
    if data is not None and (isinstance(data, Dense) or not is_shared):
        wrapped = Computed(DType.U8, data.shape, "Cast", (data,))
        result = Computed(DType.U8, data.shape, "Add", (wrapped, _SHIFT))
        if isinstance(data, Dense):
            return add_constant(b, DenseAttr.of(result.read()).data, derived_name("Add", x))
        if result.is_within_limits:
            return add_constant(b, result, derived_name("Add", x))
    return (b.cast(b.wrap(x), DType.U8) + 128).ssa


def shifted_zero(b: Legalizer, zero: SSAValue | None, scale: SSAValue | None = None) -> SSAValue:
    if zero is not None:
        return shifted(b, zero)
    return (b.constant(128, DType.U8) if scale is None else b.full_like(b.wrap(scale), 128, DType.U8)).ssa


def unsigned_real(b: Legalizer, grid: Grid, *, is_shared: bool = False) -> SSAValue:
    """What a DequantizeLinear gives, from u8."""
    if grid.dtype is not DType.I8:
        return grid.op.result
    levels = shifted(b, grid.levels, is_shared=is_shared or not grid.levels.has_one_use())
    return grid.applied_to(b, levels, shifted_zero(b, grid.zero, grid.scale))


def _has_constant_bounds(clip: OnnxOp) -> bool:
    return all(operand(clip, position) is None or data_of(operand(clip, position)) for position in (1, 2))


@UNSIGNED("DequantizeLinear")
def unsigned_activations(b: Legalizer, op: OnnxOp) -> Replacement:
    """The optimiser does this itself only where one reader follows the QuantizeLinear directly."""
    grid = dequantized(op.result)
    if grid is None or grid.dtype is not DType.I8 or not grid.is_single:
        return None
    x, steps = grid.levels, list[OnnxOp]()
    while (step := as_move(x) or producer(x, "Clip")) and (as_move(x) or _has_constant_bounds(step)):
        steps.append(step)
        x = step.operands[0]
    if (source := producer(x, "QuantizeLinear")) is None or Grid(source).zero is None:
        is_term = all(use.operation.name in ("onnx.Add", "onnx.Mul", "onnx.Concat") for use in op.result.uses)
        return [unsigned_real(b, grid)] if is_term and op.result.first_use and data_of(grid.levels) else None
    levels = Grid(source).applied_to(b, source.operands[0], shifted_zero(b, Grid(source).zero))
    for step, reader in zip(reversed(steps), [*reversed(steps), op][1:]):
        if step.op_type == "Clip":
            bounds = (number_of(operand(step, position)) for position in (1, 2))
            levels = b.Clip(b.wrap(levels), *(None if each is None else each + 128 for each in bounds)).ssa
        else:
            levels = moved(b, step, levels)[step.results.index(reader.operands[0])]
    return [grid.applied_to(b, levels, shifted_zero(b, grid.zero))]
