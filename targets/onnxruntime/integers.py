"""Arithmetic on integers that ONNX Runtime does in f64, which drops digits and does not wrap around."""

from collections.abc import Callable, Iterable

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import END, Value
from ...dialects.onnx.builder.contents import has_at_most_bits
from ...dialects.onnx.matching import Replacement, number_of, producer, reduced_axes, remake
from ...ir import sizes
from ...ir.types import dtype_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

INTEGERS = Workarounds()

_WORD = 2**32


def _exact_in_f64(x: Value, combine: Callable[[Iterable[sizes.Dim]], sizes.Dim]) -> bool:
    """Whether these are known to be integers such as sizes."""
    known = x.facts.contents
    return known is not None and all(has_at_most_bits(each, 53) for each in (*known, combine(known)))


def _fits_a_word(x: Value) -> bool:
    if cast := producer(x.ssa, "Cast"):
        source = dtype_of(cast.operands[0])
        return source is not None and not source.is_float and source.itemsize < 8
    half = producer(x.ssa, "Div") or producer(x.ssa, "Mod")
    return half is not None and number_of(half.operands[1]) == _WORD


@INTEGERS("ReduceSum", seen_in="1.32")
def exact_sum(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds i64 in f64. The high and the low words are added apart."""
    if dtype_of(op.result) is not DType.I64:
        return None
    x, *axes = b.inputs(op)
    if _fits_a_word(x) or _exact_in_f64(x, sizes.total):
        return None
    high, low = (b.wrap(remake(b, op, [half, *axes])[0]) for half in (x / _WORD, b.Mod(x, _WORD, fmod=1)))
    return [high * _WORD + low]


@INTEGERS("ReduceProd", seen_in="1.32")
def exact_product(b: Legalizer, op: OnnxOp) -> Replacement:
    """It multiplies i64 in f64. A Loop multiplies neighbours until one is left."""
    given = reduced_axes(op)
    if dtype_of(op.result) is not DType.I64 or given is None or op.get("noop_with_empty_axes"):
        return None
    x = b.inputs(op)[0]
    if _exact_in_f64(x, sizes.product):
        return None

    def product(x: Value, axis: int) -> Value:
        def with_one(x: Value) -> Value:
            return b.Pad(x, [int(i == x.rank + axis) for i in range(2 * x.rank)], 1)

        def halve(_: Value, x: Value) -> list[Value]:
            return [b.slice(x, axis, step=2) * b.slice(with_one(x), axis, 1, step=2)]

        def unfinished(x: Value) -> Value:
            return b.cast(b.size(x, axis), DType.I64) > 1

        return b.loop(END, [with_one(x)], halve, unfinished)[0]

    axes = [x.axis(axis) for axis in given or range(x.rank)]
    for axis in axes:
        x = product(x, axis)
    return [x if op.get("keepdims", 1) else b.squeeze(x, axes)]


@INTEGERS("Pow", seen_in="1.20 1.24 1.32")
def exact_power(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes powers of integers in f64. A Loop squares and multiplies."""
    if not all(dtype and dtype.is_integer for dtype in map(dtype_of, op.operands)):
        return None
    x, exponent = (b.cast(each, DType.I64) for each in b.inputs(op))

    def square(_: Value, total: Value, base: Value, left: Value) -> list[Value]:
        return [b.Where(b.Equal(left % 2, 1), total * base, total), base * base, left / 2]

    def unfinished(_total: Value, _base: Value, left: Value) -> Value:
        return b.ReduceSum(b.cast(~b.Equal(left, 0), DType.I64), keepdims=0) > 0

    # A negative power is 0, unless the base is 1 or -1.
    start = b.cast((exponent >= 0) | b.Equal(b.Abs(x), 1), DType.I64)
    total, *_ = b.loop(64, [start, x, b.Abs(exponent)], square, unfinished)
    return [b.cast(b.refine_like(total, start), b.wrap(op.result).dtype)]
