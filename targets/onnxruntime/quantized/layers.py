"""Linear layers as Gemm, and biases as the i32 that the integer kernels add to their sums."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import (
    Replacement,
    Rules,
    add_constant,
    derived_name,
    operand,
    producer,
    remake,
    sole_producer,
    transpose_order,
    with_dtype,
)
from ....ir import sizes
from ....ir.tensors import Array, DenseAttr
from ....ir.types import dtype_of, shape_of, static_shape_of
from ....support.dtypes import DType
from ...legalizer import Legalizer
from .grids import BYTES, Grid, array_of, dequantized, sole_reader

LINEAR_LAYERS = Rules()
BIASES = Rules()
INTEGER_SUMS = Rules()

_MOST_BIAS_ERROR = 1 / 8  # In steps of the result.
_LARGEST_SUM = 2**31 - 1


def _weight_of(product: OnnxOp) -> tuple[SSAValue, bool] | None:
    """The dequantized matrix that a MatMul multiplies by, and whether it is transposed on the way."""
    transpose = producer(product.operands[1], "Transpose")
    matrix = transpose.operands[0] if transpose else product.operands[1]
    if not dequantized(matrix) or len(shape_of(matrix) or ()) != 2 or not shape_of(product.operands[0]):
        return None
    return None if transpose and transpose_order(transpose) != (1, 0) else (matrix, transpose is not None)


def _bias_of(product: OnnxOp) -> SSAValue | None:
    """The vector that is added to a product of two quantized tensors."""
    add, shape = sole_reader(product.result, "Add"), shape_of(product.result)
    if add is None or not shape or not dequantized(product.operands[0]):
        return None
    bias = add.operands[add.operands[0] is product.result]
    return bias if sizes.same_shape(shape_of(bias) or (), shape[-1:]) else None


def _as_gemm(b: Legalizer, product: OnnxOp, bias: SSAValue | None) -> Replacement:
    found = _weight_of(product)
    if found is None or not (found[1] or bias):
        return None
    x, weight = b.wrap(product.operands[0]), b.wrap(found[0])
    rows = x if x.rank == 2 else b.Flatten(x, axis=x.rank - 1)
    y = b.Gemm(rows, weight, bias and b.wrap(bias), transB=found[1] or None)
    if x.rank == 2:
        return [y]
    shape = [*x.shape[:-1], y.shape[1]]
    known = [size if isinstance(size, int) and size else -1 for size in shape]
    if known.count(-1) < 2:
        return [b.Reshape(y, known)]
    return [b.reshape(y, [*b.sizes(x)[:-1], b.size(weight, int(not found[1]))])]


@LINEAR_LAYERS("MatMul")
def product_as_gemm(b: Legalizer, op: OnnxOp) -> Replacement:
    """Gemm takes the weight as it is stored."""
    return None if _bias_of(op) else _as_gemm(b, op, None)


@LINEAR_LAYERS("Add")
def layer_as_gemm(b: Legalizer, op: OnnxOp) -> Replacement:
    """Only QGemm has a bias."""
    for product in filter(None, (sole_producer(x, "MatMul", op) for x in op.operands)):
        if (bias := _bias_of(product)) is not None:
            return _as_gemm(b, product, bias)
    return None


def output_axis(product: OnnxOp) -> int:
    """The axis of the weight along which the results lie."""
    return 0 if product.op_type == "Conv" or product.get("transB") else -1


def largest_sum(product: OnnxOp, weight: Grid) -> float:
    """A bound for the sum of products of levels, each less its zero point."""
    shape, zeros = shape_of(weight.levels) or (None,), array_of(weight.zero)
    summed = shape[1:] if output_axis(product) == 0 else shape[-2:][:1]
    middle = 128 if weight.dtype is DType.U8 else 0
    offset = 127 if zeros is None else np.abs(zeros.astype(np.int64) - middle).max(initial=0)
    return 255 * (128 + float(offset)) * sizes.bounds(sizes.product(summed))[1]


def has_integer_kernel(product: OnnxOp) -> bool:
    """Whether the kernel that the optimiser would choose can take the two factors."""
    x, weight = map(dequantized, product.operands[:2])
    if not x or not weight or not x.is_single or not {x.dtype, weight.dtype} <= {*BYTES}:
        return False
    if not x.op.parent is weight.op.parent is product.parent:
        return False
    if product.op_type == "ConvTranspose" or largest_sum(product, weight) > _LARGEST_SUM:
        return False
    if weight.is_single:
        return True
    if not weight.is_along(output_axis(product)):
        return False
    if product.op_type != "Conv":
        return len(shape_of(weight.levels) or ()) == 2
    zeros = array_of(weight.zero)
    return weight.zero is None or (zeros is not None and len(np.unique(zeros)) == 1)


def _unit(product: OnnxOp) -> Array | None:
    """What 1 stands for in the sums of each channel."""
    x, weight = map(dequantized, product.operands[:2])
    scales = array_of(weight.scale) if weight else None
    return None if x is None or x.step is None or scales is None else np.float32(x.step) * scales


def has_integer_bias(product: OnnxOp) -> bool:
    """The kernels take the levels of a bias, and assume its scale."""
    bias, unit = dequantized(operand(product, 2)), _unit(product)
    if bias is None or unit is None or bias.dtype is not DType.I32 or product.get("alpha", 1) != 1:
        return False
    scales = array_of(bias.scale)
    return len(shape_of(bias.levels) or ()) == 1 and scales is not None and np.array_equal(scales, unit)


def _real_values(bias: SSAValue) -> Array | None:
    if (grid := dequantized(bias)) is None:
        return array_of(bias)
    parts = [array_of(x) for x in (grid.levels, grid.scale)]
    levels, scales, zeros = *parts, np.zeros(()) if grid.zero is None else array_of(grid.zero)
    if levels is None or scales is None or zeros is None or not (grid.is_single or grid.is_along(0)):
        return None
    return (levels.astype(np.float64) - zeros) * scales


def _integer_bias(b: Legalizer, op: OnnxOp, bias: SSAValue) -> SSAValue | None:
    reader, weight = sole_reader(op.result, "QuantizeLinear"), dequantized(op.operands[1])
    step, unit, shape = reader and Grid(reader).step, _unit(op), shape_of(op.result)
    if not step or not weight or unit is None or not shape or static_shape_of(bias) != shape[1:2]:
        return None
    if (real := _real_values(bias)) is None or op.get("alpha", 1) != 1:
        return None
    with np.errstate(all="ignore"):
        levels = np.rint(real.astype(np.float64) / unit)
        is_near = np.abs(levels * unit - real) <= _MOST_BIAS_ERROR * step
    if not (is_near & (np.abs(levels) + largest_sum(op, weight) <= _LARGEST_SUM)).all():
        return None
    stored = add_constant(b, DenseAttr.of(levels.astype(np.int32)).data, derived_name("Div", bias))
    return b.DequantizeLinear(b.wrap(stored), b.constant(unit), axis=0 if unit.ndim else None).ssa


@BIASES("Conv Gemm")
def integer_bias(b: Legalizer, op: OnnxOp) -> Replacement:
    """Where rounding it would show, or it is not constant, it is added to the integer kernel's result."""
    bias = operand(op, 2)
    if bias is None or dtype_of(op.result) is not DType.F32 or not has_integer_kernel(op):
        return None
    if op.get("beta", 1) != 1 or has_integer_bias(op):
        return None
    if (rounded := _integer_bias(b, op, bias)) is not None:
        return remake(b, op, [*op.operands[:2], rounded])
    return [b.wrap(remake(b, op, op.operands[:2])[0]) + b.wrap(bias)] if op.op_type == "Gemm" else None


@INTEGER_SUMS("Conv")
def convolve_levels(b: Legalizer, op: OnnxOp) -> Replacement:
    """Only between two grids is a Conv fused. In groups, ConvInteger is no faster than floats."""
    x, weight = map(dequantized, op.operands[:2])
    if not x or not weight or not has_integer_kernel(op) or op.get("group", 1) != 1:
        return None
    bias, unit = b.optional(op, 2), _unit(op)
    if unit is None or (sole_reader(op.result, "QuantizeLinear") and (bias is None or has_integer_bias(op))):
        return None
    if (zeros := array_of(weight.zero)) is None and weight.zero is not None:
        return None
    zero = None if zeros is None else b.constant(zeros.reshape(-1)[0])
    operands = [x.levels, weight.levels, x.zero, *([] if zero is None else [zero])]
    sums = b.wrap(remake(b, op, operands, [with_dtype(op.result, DType.I32)], "ConvInteger")[0])
    y = b.DequantizeLinear(sums, unit, axis=1 if unit.ndim else None)
    return [y if bias is None else y + b.unsqueeze(bias, range(1, y.rank - 1))]
