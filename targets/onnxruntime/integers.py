"""Arithmetic on integers that ONNX Runtime does in f64, which drops digits, or does not load."""

from collections.abc import Callable, Iterable

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ...dialects.onnx import CHECK_KEY, NOTES, OnnxOp, op_class
from ...dialects.onnx.builder import END, Value
from ...dialects.onnx.builder.contents import has_at_most_bits
from ...dialects.onnx.matching import Replacement, data_of, number_of, producer, reduced_axes, remake
from ...ir import program, sizes
from ...ir.scopes import scope_of
from ...ir.types import dtype_of, shape_of, tensor_type
from ...support.diagnostics import invalid
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

INTEGERS = Workarounds()


def _exact_in_f64(x: Value, combine: Callable[[Iterable[sizes.Dim]], sizes.Dim]) -> bool:
    """Whether these are known to be integers such as sizes."""
    known = x.facts.contents
    return known is not None and all(has_at_most_bits(each, 53) for each in (*known, combine(known)))


def _bits(x: SSAValue) -> int:
    """How many the magnitude of an i64 can have."""
    if cast := producer(x, "Cast"):
        source = dtype_of(cast.operands[0])
        return 64 if source is None or source.is_float else 8 * source.itemsize
    part = producer(x, "Div") or producer(x, "Mod")
    if part is None or not isinstance(divisor := number_of(part.operands[1]), int) or divisor < 1:
        return 64
    if part.op_type == "Mod":
        return (divisor - 1).bit_length()
    return _bits(part.operands[0]) - (divisor.bit_length() - 1)


def _harmless_bits(reduction: OnnxOp) -> int:
    """How many each term may have, so that their sum has at most the 53 of an f64."""
    shape, axes = shape_of(reduction.operands[0]), reduced_axes(reduction)
    terms = None if shape is None else sizes.product([shape[axis] for axis in axes] if axes else shape)
    return 32 if sizes.at_most(terms, 2**21) else 22  # 2**31 terms would fill 16 GiB.


@INTEGERS("ReduceSum", seen_in="1.32")
def exact_sum(b: Legalizer, op: OnnxOp) -> Replacement:
    """It adds i64 in f64. The high and the low bits are added apart."""
    if dtype_of(op.result) is not DType.I64:
        return None
    (x, *axes), bits = b.inputs(op), _harmless_bits(op)
    if _bits(x.ssa) <= bits or _exact_in_f64(x, sizes.total):
        return None
    unit = 1 << bits
    high, low = (b.wrap(remake(b, op, [part, *axes])[0]) for part in (x / unit, b.Mod(x, unit, fmod=1)))
    return [high * unit + low]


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


@INTEGERS("Pow", seen_in="1.19 1.20 1.24 1.32")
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


@INTEGERS("Div Mod", seen_in="1.32")
def zero_divisor(b: Legalizer, op: OnnxOp) -> Replacement:
    """It does not load a division of integers by a constant 0, even one that no run reaches."""
    data = data_of(op.operands[1])
    if data is None or not data.dtype.is_integer or (divisor := data.read()).all():
        return None
    shape = shape_of(op.result)
    if isinstance(op.parent_op(), FuncOp) and shape is not None and all(sizes.differ(x, 0) for x in shape):
        raise invalid("divides integers by zero")
    y = b.wrap(remake(b, op, [op.operands[0], b.constant(np.where(divisor == 0, 1, divisor), data.dtype)])[0])
    # As in a check, the Gather fails on each 1. It reads `y`, so that it is not run when the model loads.
    faults = b.cast(b.Equal(y, y) & b.constant(divisor == 0), DType.I64)
    operands = [b.constant([1]).ssa, faults.ssa]
    ones = b.add(op_class("Gather").make(operands, [tensor_type(DType.I64, shape)]))
    program.put(ones, NOTES, [(CHECK_KEY, f"{scope_of(op) or 'the model'} needs a divisor that is not 0")])
    return [y * b.cast(b.wrap(ones.result), y.dtype)]
