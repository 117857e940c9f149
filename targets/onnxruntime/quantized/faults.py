"""What the optimiser fuses or merges though the result is then another. A fence keeps it from seeing that."""

import math

from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import Replacement, data_of, number_of, operand, remake
from ....ir import sizes
from ....ir.types import shape_of
from ....support.dtypes import DType
from ...legalizer import Legalizer
from ...target import GUARDED, Workarounds
from .grids import WITH_INTEGER_KERNELS, Grid, array_of, behind, dequantized, fenced, passed_on, sole_reader
from .layers import has_integer_bias, has_integer_kernel

FUSION_FAULTS = Workarounds()

_PRODUCTS = ("Conv", "Gemm", "MatMul")
_MOST_RESCALING = 2**8  # The kernels for pooling refuse more.
_MOST_FACTOR = 2**14  # Those for Add and Mul convert to i32 before they clamp.


def _grid_behind(value: SSAValue) -> Grid | None:
    return dequantized(behind(value))


@FUSION_FAULTS("Conv ConvTranspose Gemm MatMul", seen_in="1.24 1.32")
def requantized_layer(b: Legalizer, op: OnnxOp) -> Replacement:
    """Between quantized activations it quantizes a float weight, and a bias even if that overflows."""
    if not _grid_behind(op.operands[0]):
        return None
    if not _grid_behind(op.operands[1]):
        return fenced(b, op, 0)
    return None if operand(op, 2) is None or has_integer_bias(op) else fenced(b, op, 0)


@FUSION_FAULTS("Conv Gemm MatMul", seen_in="1.19 1.20 1.24 1.32")
def unfit_factors(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fuses an integer kernel for scales along an axis that this cannot take, and for sums beyond i32."""
    is_quantized = all(map(_grid_behind, op.operands[:2]))
    return fenced(b, op, 0) if is_quantized and not has_integer_kernel(op) else None


@FUSION_FAULTS("Gemm MatMul", seen_in="1.32")
def quantized_activations(b: Legalizer, op: OnnxOp) -> Replacement:
    """If only the weight is quantized, it rounds the other factor to 8 bits too."""
    weight = _grid_behind(op.operands[1])
    if weight is None or has_integer_kernel(op) or (op.get("transB") and dequantized(op.operands[1])):
        return None
    return fenced(b, op, 1) if len(shape_of(op.operands[1]) or (None, None)) == 2 else None


@FUSION_FAULTS("QuantizeLinear", seen_in="1.19 1.20 1.24 1.32")
def two_grids_in_a_row(b: Legalizer, op: OnnxOp) -> Replacement:
    """It replaces two quantizations that follow each other by one with other levels."""
    first = _grid_behind(op.operands[0])
    return fenced(b, op, 0) if first and not first.equals(Grid(op)) else None


def _can_rescale(layer: OnnxOp, sources: list[Grid], result: Grid) -> bool:
    if layer.op_type in _PRODUCTS:
        return result.is_single
    steps = [each.step for each in sources]
    if result.step is None or None in steps:
        return False
    ratios = (step / result.step for step in filter(None, steps))
    if layer.op_type.endswith("AveragePool"):
        return all(1 / _MOST_RESCALING <= ratio < _MOST_RESCALING for ratio in ratios)
    if layer.op_type == "Mul":
        return math.prod(filter(None, steps)) / result.step < _MOST_FACTOR
    return layer.op_type != "Add" or max(ratios) < _MOST_FACTOR


@FUSION_FAULTS("QuantizeLinear", seen_in="1.19 1.20 1.24 1.32")
def unfit_grids(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fuses kernels that fail on a scale for each channel, or overflow on scales that lie far apart."""
    layer = behind(op.operands[0]).owner
    if not isinstance(layer, OnnxOp) or layer.op_type not in WITH_INTEGER_KERNELS:
        return None
    sources = [grid for grid in map(_grid_behind, layer.operands) if grid]
    return fenced(b, op, 0) if sources and not _can_rescale(layer, sources, Grid(op)) else None


@FUSION_FAULTS("AveragePool", seen_in="1.19 1.20 1.24 1.32")
def quantized_average(b: Legalizer, op: OnnxOp) -> Replacement:
    """Its integer kernel has no dilations, and counts what lies beyond the padding under `ceil_mode`."""
    is_unfit = op.get("dilations") or (op.get("ceil_mode") and op.get("count_include_pad"))
    return fenced(b, op, 0) if is_unfit and _grid_behind(op.operands[0]) else None


@FUSION_FAULTS("Softmax", seen_in="1.19 1.20 1.24")
def quantized_softmax(b: Legalizer, op: OnnxOp) -> Replacement:
    """Its integer kernel gives no result at all for an empty tensor."""
    shape = shape_of(op.operands[0])
    if not _grid_behind(op.operands[0]) or (shape is not None and all(sizes.differ(x, 0) for x in shape)):
        return None
    source, reader = dequantized(op.operands[0]), sole_reader(op.result, "QuantizeLinear")
    if not (source and reader and all(map(data_of, reader.operands[1:]))):
        return fenced(b, op, 0)
    levels, dtype = b.wrap(source.levels), b.wrap(reader.result).dtype
    grid = [b.constant(array_of(each)) for each in reader.operands[1:]]  # Its own may be defined later.

    def fusible() -> list[Value]:
        own = b.Reshape(levels, b.Shape(levels))  # Or the next op would be merged with the one outside.
        x = remake(b, source.op, [own, *source.op.operands[1:]])
        y = remake(b, op, x, None, None, **{GUARDED: True})
        return [b.wrap(remake(b, reader, [*y, *grid])[0])]

    (result,) = b.branch(b.Size(levels) > 0, fusible, lambda: [b.Cast(levels, to=dtype)])
    return [b.DequantizeLinear(result, *grid, axis=reader.get("axis"))]


@FUSION_FAULTS("QuantizeLinear ArgMax", seen_in="1.19 1.20 1.24 1.32")
def negative_scale(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes it that levels rise with the numbers, and so drops a Relu, or compares the levels."""
    x = op.operands[0]
    grid = _grid_behind(x) if op.op_type == "ArgMax" else Grid(op) if behind(x) is not x else None
    return fenced(b, op, 0) if grid and (number_of(grid.scale) or 0) < 0 else None


def _carried_to(op: OnnxOp) -> list[SSAValue]:
    """The later values that the optimiser may put on the grid of a DequantizeLinear."""
    found = [op.result] if (grid := dequantized(op.result)) and grid.is_single else []
    for value in found:
        readers = dict.fromkeys(use.operation for use in value.uses if use.operation.parent is op.parent)
        found += [y for reader in readers for y in reader.results if passed_on(y) is value]
    return found[1:]


def _fenced_result(b: Legalizer, op: OnnxOp) -> Replacement:
    y = b.wrap(remake(b, op, op.operands)[0])
    return [b.Max(y, y)]


@FUSION_FAULTS("DequantizeLinear", seen_in="1.19 1.20 1.24 1.32")
def carried_as_u8(b: Legalizer, op: OnnxOp) -> Replacement:
    """It quantizes again after a Transpose or the like, and to u8 if no zero point tells the type."""
    grid = Grid(op)
    return (
        _fenced_result(b, op)
        if grid.zero is None and grid.dtype is not DType.U8 and _carried_to(op)
        else None
    )


@FUSION_FAULTS("DequantizeLinear", seen_in="1.19 1.20 1.24 1.32")
def carried_into_a_subgraph(b: Legalizer, op: OnnxOp) -> Replacement:
    """It ends the process if a branch or a loop reads the result by way of a Transpose or the like."""
    is_read_inside = any(use.operation.parent is not op.parent for x in _carried_to(op) for use in x.uses)
    return _fenced_result(b, op) if is_read_inside else None
