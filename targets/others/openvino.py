"""OpenVINO's CPU plug-in. Faults were tried on 2026.5."""

import math

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ...dialects.onnx import CHECK_KEY, NOTES, ConstantOp, OnnxOp, op_class
from ...dialects.onnx.builder import END, Value
from ...dialects.onnx.matching import (
    Replacement,
    data_of,
    number_of,
    producer,
    remake,
    with_dtype,
)
from ...ir import program, sizes
from ...ir.op import yielded
from ...ir.types import dtype_of, is_tensor, shape_of
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..onnxruntime import CPU
from ..onnxruntime.long_sums import LONG_SUMS
from ..opsets.sampling import sampled_by_gathers
from ..target import GUARDED, Workarounds
from .doubles import rounded_as_in_f64
from .shared import by_comparison, keeping_nan, wrapped_first

SPELLINGS = Workarounds()
ONCE = Workarounds()
LAST = Workarounds()

_REDUCTIONS = "ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare"
_ROOM = 2**30
_ONE_BY_ONE = 2**12
_SHAPES = {
    ("onnx.Reshape", 1),
    ("onnx.Expand", 1),
    ("onnx.ConstantOfShape", 0),
    ("onnx.Resize", 1),
    ("onnx.Resize", 2),
}


@SPELLINGS("GridSample", seen_in="OpenVINO")
def sampled_volume(b: Legalizer, op: OnnxOp) -> Replacement:
    """It samples only images. A volume is gathered."""
    return None if len(shape_of(op.operands[0]) or ()) in (0, 4) else sampled_by_gathers(b, op)


@SPELLINGS("IsNaN IsInf", seen_in="OpenVINO")
def tested_in_where(b: Legalizer, op: OnnxOp) -> Replacement:
    """At fixed sizes, a Where on their result gives zeros. They become comparisons."""
    return by_comparison(b, op)


@SPELLINGS("Cast", seen_in="OpenVINO")
def skipped_cast(b: Legalizer, op: OnnxOp) -> Replacement:
    """Narrow integers do not always wrap around. The remainder is taken first."""
    return wrapped_first(b, op)


@SPELLINGS("Max Min", seen_in="OpenVINO")
def ignored_nan(b: Legalizer, op: OnnxOp) -> Replacement:
    """They ignore NaN, and become a Where."""
    return keeping_nan(b, op)


@SPELLINGS("ReduceLogSumExp", seen_in="OpenVINO")
def nan_among_exponents(b: Legalizer, op: OnnxOp) -> Replacement:
    """It gives inf for NaN. The sum of magnitudes tells where there is one."""
    x, *axes = b.inputs(op)
    if GUARDED in op.attributes or not x.dtype.is_float:
        return None
    (y,) = remake(b, op, op.operands, None, None, **{GUARDED: True})
    total = b.ReduceL1(x, *axes, **op.onnx_attributes)
    return [b.Where(b.Equal(total, total), b.wrap(y), total)]


@SPELLINGS("ReduceMax ReduceMin", seen_in="OpenVINO")
def extreme_of_infinities(b: Legalizer, op: OnnxOp) -> Replacement:
    """The maximum of nothing but -inf is the least finite number. The other elements are counted too."""
    x, *axes = b.inputs(op)
    if GUARDED in op.attributes or not x.dtype.is_float:
        return None
    start = -math.inf if op.op_type == "ReduceMax" else math.inf
    (y,) = remake(b, op, op.operands, None, None, **{GUARDED: True})
    others = b.ReduceL1(b.cast(~b.Equal(x, start), DType.F32), *axes, **op.onnx_attributes)
    return [b.Where(others > 0, b.wrap(y), start)]


@SPELLINGS("Where", seen_in="OpenVINO")
def clipped_infinity(b: Legalizer, op: OnnxOp) -> Replacement:
    """It reads an infinite constant of f64 as the largest f32. A division by zero gives it instead."""
    numbers = [number_of(x) for x in op.operands[1:]] if dtype_of(op.result) is DType.F64 else []
    side = next((i for i, number in enumerate(numbers) if number in (math.inf, -math.inf)), None)
    if side is None:
        return None
    mask, *choices = b.inputs(op)
    signs = b.full_like(choices[side], math.copysign(1, numbers[side]))
    choices[side] = signs / b.cast(mask if side else ~mask, DType.F64)
    return [b.Where(mask, *choices)]


@SPELLINGS("Abs Add Mul Neg ScatterElements Sub", seen_in="OpenVINO")
def saturating_arithmetic(b: Legalizer, op: OnnxOp) -> Replacement:
    """Narrow integers saturate, or grow beyond their type. They are computed in i32."""
    dtype = dtype_of(op.result)
    if op.op_type == "ScatterElements" and op.get("reduction") not in ("add", "mul"):
        return None
    return [b.computed_in(DType.I32, op)] if dtype and dtype.is_integer and dtype.itemsize <= 2 else None


@SPELLINGS("Gather", seen_in="OpenVINO")
def ignored_check(b: Legalizer, op: OnnxOp) -> Replacement:
    """An index out of range is no error, so a check would never fail. A Slice with a step of 0 does."""
    if CHECK_KEY not in program.pairs(op, NOTES) or GUARDED in op.attributes:
        return None
    (_, faults), (ones,) = b.inputs(op), remake(b, op, op.operands, None, None, **{GUARDED: True})
    count = b.ReduceSum(b.cast(faults, DType.I32), keepdims=0) if faults.rank else faults
    passed = b.reshape(b.Equal(count, 0), [1])
    # It cuts the Gather's result, so that ONNX Runtime fails there first, and names the check.
    kept = b.Slice(b.Reshape(b.wrap(ones), [-1]), [0], [END], [0], b.cast(passed, DType.I64))
    return [b.reshape(kept, b.sizes(faults))]


@SPELLINGS("Cast Ceil Floor Round", seen_in="OpenVINO")
def rounded_size(b: Legalizer, op: OnnxOp) -> Replacement:
    """In f32, `int(n * 1.4)` can be off by one. A product or a quotient is made exact, more is refused."""
    return rounded_as_in_f64(b, op)


@SPELLINGS("Loop", seen_in="OpenVINO")
def converging_doubles(b: Legalizer, op: OnnxOp) -> Replacement:
    """It computes f64 in f32, in which an iteration such as that of `svd` never settles. It is refused."""
    condition = yielded(op.blocks[0])[0]
    is_counted = producer(condition, "Identity") or isinstance(condition.owner, Block | ConstantOp)
    if is_counted or DType.F64 not in map(dtype_of, op.operands):
        return None
    raise CompileError("iterates on f64 until a condition holds, and OpenVINO computes that type in f32")


@ONCE("TopK", seen_in="OpenVINO")
def unstable_sort(b: Legalizer, op: OnnxOp) -> Replacement:
    """It reorders ties. Where the order of a whole axis is asked for, each run of ties is sorted again."""
    (x, count), is_descending = b.inputs(op), op.get("largest", 1)
    if op.results[1].first_use is None or x.facts.shape is None:
        return None
    axis = x.axis(op.get("axis", -1))
    if not sizes.same(x.shape[axis], (count.facts.contents or [None])[0]) or sizes.at_most(x.shape[axis], 1):
        return None

    def ordered(keys: Value, largest: int) -> list[Value]:
        found = b.several("TopK", 2, keys, count, axis=axis, largest=largest)
        assert isinstance(found[0].ssa.owner, Operation)
        program.put(found[0].ssa.owner, GUARDED, True)
        return found

    length = b.Max(b.cast(b.size(x, axis), DType.I64), 1)
    keys, order = ordered(b.Where(b.IsNaN(x), math.inf, x) if x.dtype.is_float else x, is_descending)
    rank = order
    if x.dtype.is_float:  # NaN ties with inf so far.
        is_nan = b.IsNaN(b.GatherElements(x, order, axis=axis))
        rank = order + b.cast(~is_nan if is_descending else is_nan, DType.I64) * length
    # The next key is the number of the run, and then as many digits of the rank as i32 has room for.
    previous, room, span = b.Max(b.arange(b.size(x, axis)) - 1, 0), _ROOM / length, length * 2
    for _ in range(1 if sizes.at_most(x.shape[axis], math.isqrt(_ROOM // 2)) else 2):
        starts = b.cast(~b.Equal(keys, b.Gather(keys, previous, axis=axis)), DType.I32)
        span = (span - 1) / room + 1
        digits = rank / span
        keys = b.CumSum(starts, b.constant(axis)) * b.cast(room, DType.I32) + b.cast(digits, DType.I32)
        keys, moves = ordered(keys, 0)
        order, rank = (b.GatherElements(each, moves, axis=axis) for each in (order, rank - digits * span))
    return [b.GatherElements(x, order, axis=axis), order]


@ONCE("CumSum", seen_in="OpenVINO")
def long_running_sum(b: Legalizer, op: OnnxOp) -> Replacement:
    """Even in f64 it adds in f32, one by one. Along an axis that may be long, it sums in blocks."""
    x, axis = b.wrap(op.operands[0]), number_of(op.operands[1])
    if (
        not x.dtype.is_float
        or not isinstance(axis, int)
        or x.facts.shape is None
        or any(op.onnx_attributes.values())
    ):
        return None
    if sizes.at_most(x.shape[axis], _ONE_BY_ONE):
        return None
    rows = b.move_axis(x, axis, -1)
    *batch, length = b.sizes(rows)
    side = b.cast(b.Sqrt(b.cast(length, DType.F32)), DType.I64) + 1
    padded = b.Pad(rows, b.vector([*[0] * (2 * x.rank - 1), side * side - length]))
    within = b.CumSum(b.reshape(padded, [*batch, side, side]), b.constant(x.rank))
    before = b.CumSum(b.slice(within, -1, -1), b.constant(x.rank - 1), exclusive=1)
    sums = b.slice(b.reshape(within + before, [*batch, side * side]), -1, 0, length)
    return [b.move_axis(sums, -1, axis)]


@ONCE("RandomNormal RandomNormalLike RandomUniform RandomUniformLike", seen_in="OpenVINO")
def frozen_draw(b: Legalizer, op: OnnxOp) -> Replacement:
    """Where a draw is subtracted, it folds it into a constant. So the draw comes to depend on an input."""
    function = op.parent_op()
    while function is not None and not isinstance(function, FuncOp):
        function = function.parent_op()
    arguments = (x for x in function.body.block.args if is_tensor(x.type)) if function else ()
    if (argument := next(iter(arguments), None)) is None:
        return None
    first = b.ReduceSum(b.cast(b.slice(b.Reshape(b.wrap(argument), [-1]), 0, 0, 1), DType.F32), keepdims=0)
    draw = b.wrap(remake(b, op, op.operands)[0])
    return [draw + b.cast(b.Less(first, first), draw.dtype)]


@LAST("Div Mod", seen_in="OpenVINO")
def rounded_division(b: Legalizer, op: OnnxOp) -> Replacement:
    """It divides integers in f32. Unless they are sizes, what that leaves over is divided again."""
    x, y = b.inputs(op)
    if GUARDED in op.attributes or x.dtype not in (DType.I32, DType.I64) or x.facts.contents is not None:
        return None

    def rough_quotient(top: Value) -> Value:
        return b.wrap(remake(b, op, [top, y], None, "Div", fmod=None, **{GUARDED: True})[0])

    def opposes(rest: Value, other: Value) -> Value:
        return b.cast(b.Xor(rest < 0, other < 0) & ~b.Equal(rest, 0), x.dtype)

    guess = rough_quotient(x)
    guess = guess + rough_quotient(x - guess * y)
    rest = x - guess * y  # Less than `y` in magnitude, but of either sign.
    if op.op_type == "Mod" and not op.get("fmod"):
        return [rest + opposes(rest, y) * y]
    quotient = guess - opposes(rest, x) * (1 - opposes(x, y) * 2)
    return [quotient if op.op_type == "Div" else x - quotient * y]


def _meets_constants(x: SSAValue) -> bool:
    """Whether ops that keep its shape, and read it once, lead to one with a constant of several elements."""
    for op in (use.operation for use in x.uses):
        if len(op.results) == 1 and [*op.operands].count(x) == 1 and shape_of(op.results[0]) == shape_of(x):
            weights = (data_of(cast.operands[0] if (cast := producer(y, "Cast")) else y) for y in op.operands)
            if any(data and data.numel > 1 for data in weights):
                return True
            if op.results[0].has_one_use() and _meets_constants(op.results[0]):
                return True
    return False


@LAST(_REDUCTIONS, seen_in="OpenVINO")
def misplaced_factors(b: Legalizer, op: OnnxOp) -> Replacement:
    """It can fuse the next constant into them along the wrong axis. A Max comes between."""
    if len(shape_of(op.operands[0]) or ()) < 3 or not _meets_constants(op.result):
        return None
    y = b.wrap(remake(b, op, op.operands)[0])
    return [b.Max(y, y)]


@LAST("Constant", seen_in="OpenVINO")
def empty_constant(b: Legalizer, op: OnnxOp) -> Replacement:
    """It reads an empty one as the scalar 0, unless that is a shape. A ConstantOfShape makes it instead."""
    data = data_of(op.result)
    if (
        data is None
        or data.numel
        or all((use.operation.name, use.index) in _SHAPES for use in op.result.uses)
    ):
        return None
    shape = b.constant([*data.shape]).ssa
    zeros = b.add(op_class("ConstantOfShape").make([shape], [with_dtype(op.result, DType.F32)]))
    return remake(b, zeros, [zeros.result], op.result_types, "Cast", to=data.dtype.onnx)


# It has lost the results of an If in more than one way. So none guards an op.
OPENVINO = CPU._replace(
    kernels=CPU.kernels.without("OpenVINO", "If Det", true_f64=False),
    guards=[LONG_SUMS],
    late_spellings=LAST,
    early_spellings=[*CPU.early_spellings, *ONCE],
    spellings=[*CPU.spellings, *SPELLINGS],
)
