"""For a runtime that computes f64 in f32. Our own f64 is mostly a precaution, but a model's is not."""

from collections.abc import Iterator
from fractions import Fraction

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ...dialects.aten import AtenOp
from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, number_of, producer, remake
from ...ir import program
from ...ir.rewriting import ops_below
from ...ir.types import dtype_of, is_tensor, shape_of
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import GUARDED

_CASTS = ("aten.to.", "aten._to_copy", "aten.type_as")
_KEEPING_EXACT = ("Abs", "Add", "Ceil", "Floor", "Max", "Min", "Mul", "Neg", "Round", "Sub")
_FINEST_STEP = 256
"""Multiples of its inverse are exact in f32, at usual sizes."""
_LARGEST_DENOMINATOR = 1000


def _holds_doubles(x: SSAValue) -> bool:
    """Not a scalar, since Python's floats become those."""
    return is_tensor(x.type) and dtype_of(x) in (DType.F64, DType.C128) and shape_of(x) != ()


def _changes_width(op: Operation) -> bool:
    """A cast between f64 and a narrower float gives the same if f32 stands in for f64."""
    if not op.name.startswith(_CASTS):
        return False
    ends = {dtype_of(op.operands[0]), dtype_of(op.results[0])}
    return len(ends) == 2 and all(dtype and dtype.is_float for dtype in ends)


def computing_in_f64(module: ModuleOp) -> Iterator[Operation]:
    """The aten ops on tensors of f64, but for those on constants, which will be folded."""
    if program.get(module, program.DTYPE) == "f32":
        return  # The user has given up f64.
    varying: set[SSAValue] = set()
    for op in ops_below(module):
        if not op.regions and not any(x in varying or isinstance(x, BlockArgument) for x in op.operands):
            continue
        varying.update(op.results)
        has_doubles = isinstance(op, AtenOp) and any(map(_holds_doubles, (*op.operands, *op.results)))
        if has_doubles and not _changes_width(op):
            yield op


def _integer_in(x: SSAValue) -> SSAValue | None:
    cast = producer(x, "Cast")
    dtype = cast and dtype_of(cast.operands[0])
    return cast.operands[0] if cast and dtype and dtype.is_integer else None


def _is_of_integers(x: SSAValue) -> bool:
    """Whether this is a number in f64 that an integer goes into, such as a size."""
    if dtype_of(x) is not DType.F64 or shape_of(x) != () or not isinstance(x.owner, OnnxOp):
        return False
    return _integer_in(x) is not None or any(map(_is_of_integers, x.owner.operands))


def _is_exact(x: SSAValue) -> bool:
    if (number := number_of(x)) is not None:
        return float(number * _FINEST_STEP).is_integer()
    if not isinstance(op := x.owner, OnnxOp):
        return False
    if op.op_type == "Where":
        return all(map(_is_exact, op.operands[1:]))
    is_whole = op.op_type in ("Floor", "Ceil", "Round") or _integer_in(x) is not None
    is_scaled = op.op_type == "Div" and number_of(op.operands[1]) in (2, 4, 8, 16, 32, 64)
    return is_whole or ((is_scaled or op.op_type in _KEEPING_EXACT) and all(map(_is_exact, op.operands)))


def _has_inexact_constant(x: SSAValue) -> bool:
    if not isinstance(x.owner, OnnxOp) or dtype_of(x) is not DType.F64 or _is_exact(x):
        return False
    return number_of(x) is not None or any(map(_has_inexact_constant, x.owner.operands))


def _product(b: Legalizer, n: Value, factor: float) -> Value | None:
    """A number between the same integers as `n * factor` in f64, for a factor such as 1.4 or 1 / 3."""
    ratio = Fraction(factor).limit_denominator(_LARGEST_DENOMINATOR) if 0 < factor < 2**10 else None
    if ratio is None or float(ratio) != factor:
        return None
    size, (p, q) = b.Abs(n), ratio.as_integer_ratio()
    rest = (size - size / q * q) * p
    whole = size / q * p + rest / q
    # The factor's own error moves a whole product where it is over half a step of f64: atop each binade.
    error = Fraction(factor) / ratio - 1
    tops = [2 ** (e + 1) - (error > 0) for e in range(30)]
    starts = [min(int(Fraction(2**e, 2**53) / abs(error)), tops[e]) if error else tops[e] for e in range(30)]
    moves = b.ReduceMax(
        b.cast((whole > b.constant(starts)) & (whole <= b.constant(tops)), DType.I32), keepdims=0
    )
    halves = b.Where(b.Equal(rest / q * q, rest), b.cast(moves, DType.I64) * (1 if error > 0 else -1), 1)
    return b.cast(b.Sign(n) * (whole * 2 + halves), DType.F64) * 0.5


def _settled(b: Legalizer, x: SSAValue, to_nearest: bool) -> Value | None:
    """A number that f32 rounds to the integer that f64 rounds `x` to."""
    if _is_exact(x):
        return b.wrap(x)
    if not isinstance(op := x.owner, OnnxOp):
        return None
    is_root = op.op_type == "Sqrt" or (op.op_type == "Pow" and number_of(op.operands[1]) == 0.5)
    if is_root and _is_exact(op.operands[0]):
        return b.wrap(x)
    if op.op_type == "Div" and all(map(_is_exact, op.operands)):  # It may multiply by the reciprocal.
        top, bottom = b.inputs(op)
        eighths = b.wrap(remake(b, op, [b.wrap(x) * 8], None, "Round", **{GUARDED: True})[0])
        return b.Where(b.Equal(eighths * bottom, top * 8), eighths * 0.125, b.wrap(x))
    numbers = [number for number in map(number_of, op.operands) if number is not None]
    is_shifted = op.op_type in ("Add", "Sub") and any(float(number).is_integer() for number in numbers)
    is_doubled = op.op_type == "Mul" and numbers in ([2], [4]) and not _has_inexact_constant(x)
    if is_shifted or is_doubled or op.op_type in ("Max", "Min", "Neg", "Where"):
        parts = [_settled(b, x, to_nearest) if dtype_of(x) is DType.F64 else b.wrap(x) for x in op.operands]
        return None if any(part is None for part in parts) else b.one(op.op_type, *parts)
    if op.op_type == "Mul" and not to_nearest:
        for first, second in (op.operands, op.operands[::-1]):
            if (n := _integer_in(first)) is not None and (factor := number_of(second)) is not None:
                return _product(b, b.cast(b.wrap(n), DType.I64), factor)
    return None


def rounded_as_in_f64(b: Legalizer, op: OnnxOp) -> Replacement:
    """A Floor, a Ceil, a Round, or a Cast to an integer."""
    (x,), result = op.operands, dtype_of(op.result)
    if GUARDED in op.attributes or not result or not (op.op_type != "Cast" or result.is_integer):
        return None
    if not _is_of_integers(x) or _is_exact(x):
        return None
    if (settled := _settled(b, x, to_nearest=op.op_type == "Round")) is None:
        raise CompileError(
            f"rounds a Python float to an integer, which may be off by one since {b.kernels.runtime} "
            "computes f64 in f32; if it follows from sizes, give those as numbers in --input"
        )
    return remake(b, op, [settled], None, None, **{GUARDED: True})
