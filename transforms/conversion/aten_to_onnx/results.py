"""Bringing what a lowering returns into the form that the schema declares."""

from typing import Any, cast

from ....analysis.typed import Role, Typed
from ....dialects.aten.schema import SchemaType
from ....dialects.onnx.builder import Complex, GraphBuilder, Value
from ....ir.types import NUMBER_HOLDERS
from ....support.diagnostics import CompileError, InternalError
from ....support.dtypes import DType, Kind
from ...building.parameters import number_dtype

_NUMBER_KINDS = {
    "bool": Kind.BOOL,
    "int": Kind.INTEGER,
    "float": Kind.FLOAT,
    "complex": Kind.COMPLEX,
    "Scalar": None,
}


def conform(b: GraphBuilder, result: Any, declared: SchemaType) -> Any:
    declared = declared.required
    if result is None:
        return None
    if declared.kind == "Tensor" and not isinstance(result, (Value, Complex, int, float, complex)):
        raise InternalError(f"its lowering gives a {type(result).__name__} in place of a tensor")
    if isinstance(result, (list, tuple)):
        inner = declared.items[0] if declared.kind == "List" else declared
        return [conform(b, item, inner) for item in cast("list[Any]", result)]
    if declared.kind in _NUMBER_KINDS:
        result = _number_result(b, result, _NUMBER_KINDS[declared.kind])
        return as_number(result) if isinstance(result, Value) else result
    if declared.kind == "Tensor" and not isinstance(result, (Value, Complex)):
        return convert(b, result, number_dtype(result))
    if declared.kind == "Tensor" and isinstance(result, Value) and result.is_number:
        return Value(b, result.as_operand(), result.facts)
    return result


def as_number(value: Value) -> Value:
    number = Value(value.builder, value.as_operand(), value.facts)
    number.is_number = True
    return number


def describe(result: Any, listed: bool = False) -> Any:
    """A lowering's result without its ops: a Typed, a Python value, or a list of these."""
    if isinstance(result, (list, tuple)):
        return [describe(item) for item in cast("list[Any]", result)]
    if not isinstance(result, (Value, Complex)):
        return result
    if listed or result.facts.sequence:
        return Typed(Role.LIST, result.facts)
    return Typed(Role.NUMBER if isinstance(result, Value) and result.is_number else Role.TENSOR, result.facts)


def convert(b: GraphBuilder, value: Any, dtype: DType) -> Value | Complex:
    """A number, Value or Complex as a tensor of `dtype`, which is complex only if the value is."""
    if isinstance(value, (Complex, complex)):
        return Complex(b.cast(value.real, dtype.real), b.cast(value.imag, dtype.real))
    return b.cast(value, dtype)


def _number_result(b: GraphBuilder, value: Any, kind: Kind | None) -> Any:
    """A result as a Python number if it is known, and otherwise as a 0-d Value that holds it exactly."""
    found = value.dtype.kind if isinstance(value, (Value, Complex)) else number_dtype(value).kind
    kind = found if kind is None else kind
    if kind is Kind.COMPLEX:
        if not isinstance(value, complex):
            raise CompileError("a complex Python number must be known when converting")
        return value
    dtype = NUMBER_HOLDERS[kind]
    if not isinstance(value, Value):
        return (bool, int, float)[kind](cast(float, value))
    value = b.cast(b.reshape(value, []), dtype)
    return value.item if value.facts.is_constant else value
