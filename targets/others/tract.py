"""tract, which wants to know every size as a formula when it loads. Faults were tried on 0.23."""

import math
from itertools import zip_longest

from xdsl.ir import SSAValue

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import Replacement, numbers_of, operand, producer, remake
from ...ir import sizes
from ...ir.sizes import Dim, Shape
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..onnxruntime import CPU
from ..onnxruntime.long_sums import LONG_SUMS
from ..portable.spellings import small_source
from ..target import GUARDED, Workarounds
from .shared import SEQUENCES, keeping_nan, refuse_loop

SPELLINGS = Workarounds()

_LENGTHS = 4
_USUAL_SIZE = 2**10


@SPELLINGS("Loop", seen_in="tract")
def missing_loop(b: Legalizer, op: OnnxOp) -> Replacement:
    """It has none. The model is refused."""
    return refuse_loop(b)


def _stretches(shape: Shape, other: Shape) -> bool:
    pairs = zip_longest(reversed(shape), reversed(other), fillvalue=1)
    return any(not isinstance(size, int) and opposite == 1 for size, opposite in pairs)


def _is_token(x: SSAValue) -> bool:
    """Whether this is the 1 that checks give, unless they fail."""
    if joined := producer(x, "Min"):
        return all(map(_is_token, joined.operands))
    check = producer(x, "Gather")
    return check is not None and numbers_of(check.operands[0]) == [1] and shape_of(x) == ()


@SPELLINGS("Reshape", seen_in="tract")
def waiting_for_checks(b: Legalizer, op: OnnxOp) -> Replacement:
    """It cannot follow the Reshape that makes an input wait for its checks. They then run later."""
    product = producer(op.operands[1], "Mul")
    shape = product and producer(product.operands[0], "Shape")
    if not (product and shape) or shape.operands[0] is not op.operands[0] or shape.onnx_attributes:
        return None
    return op.operands[:1] if _is_token(product.operands[1]) else None


def _fits_f64(number: Dim) -> bool:
    """A count of elements does. A hash of sizes, with its large factors, outgrows it at usual ones."""
    capped = {name: sizes.minimum(sizes.symbol(name), _USUAL_SIZE) for name in sizes.symbols(number)}
    return number is not None and max(map(abs, sizes.bounds(sizes.evaluate(str(number), capped)))) < 2**52


@SPELLINGS("Mod", seen_in="tract")
def remainder_of_sizes(b: Legalizer, op: OnnxOp) -> Replacement:
    """It cannot take one size modulo another. It is done in f64, if that holds both."""
    if dtype_of(op.result) is not DType.I64 or op.get("fmod"):
        return None
    x, y = b.inputs(op)
    if isinstance(y.item, int) or not (_fits_f64(x.item) and _fits_f64(y.item)):
        return None
    x, y = b.cast(x, DType.F64), b.cast(y, DType.F64)
    return [b.cast(x - b.Floor(x / y) * y, DType.I64)]


@SPELLINGS("Equal", seen_in="tract")
def equal_sizes(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes sizes with different formulas for unequal. They are compared in f64."""
    if dtype_of(op.operands[0]) is not DType.I64:
        return None
    x, y = b.inputs(op)
    if not (_fits_f64(x.item) and _fits_f64(y.item)):
        return None
    return [b.Equal(b.cast(x, DType.F64), b.cast(y, DType.F64))]


@SPELLINGS("And", seen_in="tract")
def mutual_broadcast(b: Legalizer, op: OnnxOp) -> Replacement:
    """Where each operand stretches the other along a symbolic size, as masks do, it gets the shape wrong."""
    left, right = (shape_of(x) or () for x in op.operands)
    if not (_stretches(left, right) and _stretches(right, left)):
        return None
    x, y = b.inputs(op)
    return [b.Where(y, b.cast(x, DType.F32), 0) > 0]


@SPELLINGS("Max Min", seen_in="tract")
def ignored_nan(b: Legalizer, op: OnnxOp) -> Replacement:
    """They ignore NaN, and become a Where."""
    return keeping_nan(b, op)


@SPELLINGS("CumSum", seen_in="tract")
def count_in_f64(b: Legalizer, op: OnnxOp) -> Replacement:
    """Where i32 may not hold the sums of small integers, f64 does."""
    source = small_source(op.operands[0])
    if dtype_of(op.result) is not DType.I64 or source is None:
        return None
    sums = b.CumSum(b.cast(b.wrap(source[0]), DType.F64), b.wrap(op.operands[1]), **op.onnx_attributes)
    return [b.cast(sums, DType.I64)]


@SPELLINGS("ReduceLogSumExp", seen_in="tract")
def overflowing_exponentials(b: Legalizer, op: OnnxOp) -> Replacement:
    """It overflows for large terms. The largest is taken out first."""
    x, *axes = b.inputs(op)
    if not x.dtype.is_float:
        return None
    largest = b.ReduceMax(x, *axes, **op.onnx_attributes | {"keepdims": 1})
    shift = b.Where(b.Abs(largest) < math.inf, largest, 0)
    total = b.ReduceSum(b.Exp(x - shift), *axes, **op.onnx_attributes)
    return [b.Log(total) + b.ReduceSum(shift, *axes, **op.onnx_attributes)]


@SPELLINGS("RNN GRU LSTM", seen_in="tract")
def variable_lengths(b: Legalizer, op: OnnxOp) -> Replacement:
    """It rejects `sequence_lens`, which the layer no longer depends on."""
    if operand(op, _LENGTHS) is None or GUARDED not in op.attributes:
        return None  # It is marked once the early spellings have had their turn.
    return remake(b, op, [None if i == _LENGTHS else operand(op, i) for i in range(len(op.operands))])


# It loads If only in simple cases. So only the model's own branches remain.
TRACT = CPU._replace(
    kernels=CPU.kernels.without("tract", f"If Attention Col2Im ReverseSequence {SEQUENCES}"),
    guards=[LONG_SUMS],
    spellings=[*CPU.spellings, *SPELLINGS],
)
