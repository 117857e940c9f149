"""Moves and clamps are done on the levels. That is exact, and leaves each layer right between its grids."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import Replacement, Rules, data_of, number_of, operand, remake
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from ...legalizer import Legalizer
from .grids import MOVES, WITH_INTEGER_KERNELS, Grid, as_move, dequantized, moved

ON_LEVELS = Rules()


@ON_LEVELS(" ".join([*MOVES, "Resize"]))
def move_before_dequantizing(b: Legalizer, op: OnnxOp) -> Replacement:
    grid = dequantized(op.operands[0])
    if grid is None or not grid.is_single or grid.op.parent is not op.parent or not as_move(op.results[0]):
        return None
    if op.op_type in ("Expand", "Tile") or (op.op_type in ("MaxPool", "Resize") and grid.step is None):
        return None
    return [grid.applied_to(b, levels) for levels in moved(b, op, grid.levels)]


@ON_LEVELS("Gather")
def look_up_before_dequantizing(b: Legalizer, op: OnnxOp) -> Replacement:
    """Otherwise every run would dequantize the whole table of an embedding."""
    grid, shape = dequantized(op.operands[0]), shape_of(op.operands[1])
    if grid is None or op.get("axis", 0) != 0 or not grid.is_along(0) or shape is None:
        return None
    table, indices = b.wrap(grid.levels), b.wrap(op.operands[1])
    rows = [b.Gather(x, b.Reshape(indices, [-1])) for x in b.inputs(grid.op)]
    real = b.DequantizeLinear(*rows, axis=0)
    return [b.reshape(real, [*b.sizes(indices), *b.sizes(table)[1:]])]


@ON_LEVELS("Shape Size")
def measure_levels(b: Legalizer, op: OnnxOp) -> Replacement:
    grid = dequantized(op.operands[0])
    return grid and remake(b, op, [grid.levels])


def _bounds(op: OnnxOp) -> tuple[float, float] | None:
    """What a Relu or a Clip clamps to, if that is constant."""
    if op.op_type != "Clip":
        return (0, np.inf) if op.op_type == "Relu" else None
    low, high = (
        default if (given := operand(op, position)) is None else number_of(given)
        for position, default in ((1, -np.inf), (2, np.inf))
    )
    return (low, high) if low is not None and high is not None and low <= high else None


@ON_LEVELS("QuantizeLinear")
def quantize_early(b: Legalizer, op: OnnxOp) -> Replacement:
    """Right after the layer. Or not at all, where the levels are there already."""
    grid, x, steps = Grid(op), op.operands[0], list[OnnxOp]()
    if grid.step is None:
        return None
    while isinstance(step := x.owner, OnnxOp) and step.parent is op.parent and len(step.results) == 1:
        if not x.has_one_use() or not (as_move(x) or _bounds(step)):
            break
        steps.append(step)
        x = step.operands[0]
    source = dequantized(x)
    if source and source.equals(grid):
        levels = source.levels
    elif steps and _may_be_fused(x):
        levels = grid.applied_to(b, x)
    else:
        return None
    for step in reversed(steps):
        bounds = _bounds(step)
        levels = _clamped(b, levels, grid, bounds) if bounds else moved(b, step, levels)[0]
    return [levels]


def _may_be_fused(x: SSAValue) -> bool:
    layer = x.owner
    if not isinstance(layer, OnnxOp) or layer.op_type not in WITH_INTEGER_KERNELS or not x.has_one_use():
        return False
    return all(dequantized(each) or data_of(each) or dtype_of(each) is DType.BOOL for each in layer.operands)


def _clamped(b: Legalizer, levels: SSAValue, grid: Grid, bounds: tuple[float, float]) -> SSAValue:
    """Quantizing keeps the order of numbers, so the bounds can be quantized too."""
    x = b.wrap(levels)
    limits = np.iinfo(x.dtype.numpy)
    with np.errstate(over="ignore"):
        unbounded = np.rint(np.array(bounds, np.float32) / np.float32(grid.step)) + number_of(grid.zero)
    low, high = map(int, np.clip(unbounded, limits.min, limits.max))
    return levels if (low, high) == (limits.min, limits.max) else b.Clip(x, low, high).ssa
