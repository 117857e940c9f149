"""Python numbers: their arithmetic, and the ways between them and tensors.

A number that is known when converting is computed in Python, and any other as a 0-d tensor.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .....dialects.aten.schema import overloads_taking
from .....dialects.onnx.builder import Scalar, Size, Value
from .....ir.sizes import differ
from .....ir.types import NUMBER_HOLDERS
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ....building.parameters import number_dtype
from ..calling import OnnxBuilder
from ..elementwise.logic import bitwise
from ..lowering_table import lowers

_Python = Callable[[Any, Any], Any] | Callable[..., Any]
_Emit = (
    Callable[[OnnxBuilder, Value], Value]
    | Callable[[OnnxBuilder, Value, Value], Value]
    | Callable[..., Value]
)
_Table = dict[str, tuple[_Python, str | _Emit | None]]
"""By operator: the Python function, and the aten op or function that computes the same on tensors."""


def _on_numbers(name: str) -> list[str]:
    """The overloads of `aten::add` that take and give nothing but real numbers."""
    number = "(int|float|bool|Scalar)"
    # By their text: parsing every overload of all these operators would slow each conversion down.
    signature = rf"({number} \w+(, )?)+\) -> \(?({number}(, )?)+\)?$"
    return overloads_taking(name if "::" in name else f"aten::{name}", signature)


def _common(b: OnnxBuilder, numbers: list[Scalar], least: DType = DType.BOOL) -> list[Value]:
    dtypes = [x.dtype if isinstance(x, Value) else number_dtype(x) for x in numbers]
    dtype = max([least, *dtypes], key=lambda dtype: dtype.kind)
    return [b.cast(x, dtype) for x in numbers]


def _on_tensors(b: OnnxBuilder, name: str, *numbers: Value) -> Value:
    """As 0-d tensors, floats stay f64. Promotion would take numbers alone to f32."""
    return b.call(name, *(Value(b, x.as_operand(), x.facts) for x in numbers))


def _register(
    name: str, python: Callable[..., Any], tensor: str | Callable[..., Any] | None, least: DType
) -> None:
    @lowers(*_on_numbers(name))
    def arithmetic(b: OnnxBuilder, x: Scalar, y: Scalar | None = None) -> Any:
        numbers = [x] if y is None else [x, y]
        if not any(isinstance(number, Value) for number in numbers):
            with suppress(ArithmeticError, ValueError):  # PyTorch gives inf or NaN, as the tensor op does.
                result = python(*numbers)
                wraps = type(result) is int and least is not DType.F64
                return (result + 2**63) % 2**64 - 2**63 if wraps else result
        if tensor is None:
            raise CompileError("its operands must be known when converting")
        values = _common(b, numbers, least)
        return _on_tensors(b, tensor, *values) if isinstance(tensor, str) else tensor(b, *values)


def _emitting(op_type: str) -> _Emit:
    def emit(b: OnnxBuilder, *values: Value) -> Value:
        return b.one(op_type, *values)

    return emit


def _floordiv(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return b.Floor(x / y) if x.dtype.is_float else x // y


def _remainder(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return _on_tensors(b, "aten.remainder.Tensor", x, y) if x.dtype.is_float else x % y


def _log(b: OnnxBuilder, x: Value, base: Value | None = None) -> Value:
    return b.Log(x) if base is None else b.Log(x) / b.Log(base)


def _rounding(op_type: str) -> _Emit:
    return lambda b, x: b.cast(b.one(op_type, x), DType.I64) if x.dtype.is_float else x


def _factorial(x: int) -> int:
    return math.factorial(min(x, 99))  # In 64 bits, every later one is 0 too.


_KEEPING_KIND: _Table = {
    "add": (operator.add, _emitting("Add")),
    "sub": (operator.sub, _emitting("Sub")),
    "mul": (operator.mul, _emitting("Mul")),
    "neg": (operator.neg, _emitting("Neg")),
    "floordiv": (lambda x, y: x // y, _floordiv),
    "remainder": (operator.mod, _remainder),
    "__round_to_zero_floordiv": (lambda x, y: int(x / y), _emitting("Div")),
    "floor": (math.floor, _rounding("Floor")),
    "ceil": (math.ceil, _rounding("Ceil")),
    "prim::abs": (abs, _emitting("Abs")),
    "prim::min": (min, _emitting("Min")),
    "prim::max": (max, _emitting("Max")),
    "gcd": (math.gcd, "aten.gcd"),
    "factorial": (_factorial, None),
    "__lshift__": (lambda x, y: x << min(y, 64), "aten.bitwise_left_shift.Tensor"),
    "__rshift__": (lambda x, y: x >> y, "aten.bitwise_right_shift.Tensor"),
}
_LOGICAL: _Table = {
    "eq": (operator.eq, _emitting("Equal")),
    "ne": (operator.ne, lambda b, x, y: ~b.Equal(x, y)),
    "lt": (operator.lt, _emitting("Less")),
    "le": (operator.le, _emitting("LessOrEqual")),
    "gt": (operator.gt, _emitting("Greater")),
    "ge": (operator.ge, _emitting("GreaterOrEqual")),
    "__not__": (operator.not_, _emitting("Not")),
    "__and__": (lambda x, y: x & y, bitwise("And")),
    "__or__": (lambda x, y: x | y, bitwise("Or")),
    "__xor__": (lambda x, y: x ^ y, bitwise("Xor")),
}
_AS_FOR_TENSORS = (
    "acos acosh asin asinh atan atan2 atanh cos cosh erf erfc exp expm1 lgamma log10 log1p sin sinh"
)
_ON_FLOATS: _Table = {
    **{name: (getattr(math, name), f"aten.{name}") for name in _AS_FOR_TENSORS.split()},
    **{name: (getattr(math, name), f"aten.{name}") for name in ("tan", "tanh", "isnan", "isinf", "isfinite")},
    "div": (lambda x, y: x / y, _emitting("Div")),
    "sqrt": (math.sqrt, _emitting("Sqrt")),
    "fabs": (math.fabs, _emitting("Abs")),
    "round": (round, _emitting("Round")),
    "log": (math.log, _log),
    "pow": (math.pow, _emitting("Pow")),
    "fmod": (math.fmod, "aten.fmod.Tensor"),
    "copysign": (math.copysign, "aten.copysign.Tensor"),
    "degrees": (math.degrees, "aten.rad2deg"),
    "radians": (math.radians, "aten.deg2rad"),
    "gamma": (math.gamma, None),
    "mathremainder": (math.remainder, None),
    "ldexp": (math.ldexp, "aten.ldexp.Tensor"),
}

for _table, _least in ((_KEEPING_KIND, DType.I64), (_LOGICAL, DType.BOOL), (_ON_FLOATS, DType.F64)):
    for _name, (_python, _tensor) in _table.items():
        _register(_name, _python, _tensor, _least)


@lowers("aten.pow.int_to_int")
def integer_power(b: OnnxBuilder, x: Size, y: Size) -> Size:
    if isinstance(x, int) and isinstance(y, int) and 0 <= y < 64 and abs(x**y) < 2**63:
        return x**y
    return b.call("aten.pow.Tensor_Tensor", *_common(b, [x, y]))


@lowers(*_on_numbers("divmod"))
def divmod_(b: OnnxBuilder, x: Scalar, y: Scalar) -> tuple[Value, Value]:
    values = _common(b, [x, y], DType.I64)
    return _floordiv(b, *values), _remainder(b, *values)


@lowers("aten.__range_length")
def range_length(b: OnnxBuilder, start: Size, stop: Size, step: Size) -> Size:
    if isinstance(step, int) and step == 0:
        raise invalid("the step of a range is 0")
    if isinstance(step, int) and step > 0:
        return b.maximum(b.maximum(stop - start, 0) + (step - 1), 0) // step
    return b.maximum(-((start - stop) // step), 0)


@lowers("aten.__derive_index")
def derive_index(b: OnnxBuilder, index: Size, start: Size, step: Size) -> Size:
    return start + index * step


@lowers(*_on_numbers("Int"), *_on_numbers("Float"), *_on_numbers("Bool"))
def number_of_number(b: OnnxBuilder, x: Value) -> Value:
    return x  # The result takes the type that the schema gives it.


@lowers("aten.Int.Tensor", "aten.Float.Tensor", "aten.Bool.Tensor", "aten.is_nonzero", "aten.item")
@lowers("aten.IntImplicit", "aten.FloatImplicit", "aten.ScalarImplicit", "aten._local_scalar_dense")
def number_of_tensor(b: OnnxBuilder, x: Value) -> Value:
    if any(differ(size, 1) for size in x.facts.shape or ()):
        raise invalid(f"a tensor of type {x.facts.info} is not one number")
    return x


@lowers("prim.NumToTensor.Scalar", "prim.NumToTensor.bool")
def tensor_of_number(b: OnnxBuilder, x: Value) -> Value:
    return x


@lowers("aten.size.int", "aten.sym_size.int")
def size(b: OnnxBuilder, x: Value, dim: Size) -> Size:
    known = isinstance(dim, int) and x.facts.shape is not None
    return b.size(x, dim) if known and isinstance(dim, int) else b.Gather(b.Shape(x), dim)


@lowers("aten.size", "aten.sym_size")
def sizes(b: OnnxBuilder, x: Value) -> list[Size] | Value:
    return b.Shape(x) if x.facts.shape is None else b.sizes(x)


@lowers("aten.len.Tensor")
def length(b: OnnxBuilder, x: Value) -> Size:
    return size(b, x, 0)


@lowers("aten.numel", "aten.sym_numel")
def numel(b: OnnxBuilder, x: Value) -> Size:
    return b.numel(x)


@lowers("aten.dim")
def rank(b: OnnxBuilder, x: Value) -> Size:
    return b.Size(b.Shape(x)) if x.facts.shape is None else x.rank


@lowers("aten._tensor_to_list")
def to_list(b: OnnxBuilder, x: Value) -> Value:
    if x.rank != 1:
        raise CompileError("nested lists must have lengths that are known when converting")
    return b.cast(x, NUMBER_HOLDERS[x.dtype.kind])
