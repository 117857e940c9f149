"""Calling a lowering: defaults, promotion, and fitting each argument to the parameter that takes it."""

import inspect
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

from ....analysis.promotion import Operand, Plan, Tier
from ....dialects.aten.schema import Argument, Schema, find_schema
from ....dialects.onnx.builder import Complex, GraphBuilder, Value
from ....ir.types import NUMBER_HOLDERS
from ....support.diagnostics import Blocker, BlockerKind, CompileError, invalid
from ....support.dtypes import DType, Kind
from ....targets.onnxruntime import CPU
from .lowering_table import Lowering, find_lowering

NO_LOWERING = Blocker(
    "has no lowering to ONNX; rewrite the model without it, or register one with --plugin",
    kind=BlockerKind.NO_LOWERING,
)

# Arguments that choose where or how PyTorch computes, and not what.
_MEANINGLESS = frozenset(
    """
    layout device pin_memory memory_format non_blocking requires_grad generator implicit sparse_grad
    cudnn_enable cudnn_enabled benchmark deterministic allow_tf32 check_errors
    """.split()  # noqa: SIM905
)
# Arguments that PyTorch requires to be at least 1, whatever the operator.
_POSITIVE = frozenset(["upscale_factor", "downscale_factor", "groups", "num_chunks", "n_fft", "hop_length"])
_COMPLEX = frozenset({Complex, complex})
_NUMBER_DTYPES = {bool: DType.BOOL, int: DType.I64, float: DType.F64, complex: DType.C128}


class OnnxBuilder(GraphBuilder):
    """The builder of lowerings, which may stand on each other."""

    target = CPU
    """Asked only where legalizing could not make up for what the runtime lacks."""

    def call(self, op_name: str, *arguments: Any, **keywords: Any) -> Any:
        """Lower another aten op, with PyTorch's defaults and promotion: `b.call("aten.mean", x)`."""
        return call(self, op_name, arguments, keywords)


def call(
    b: OnnxBuilder,
    name: str,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any] = {},
    *,
    may_cast: bool = True,
) -> Any:
    """Run the lowering of the op `name`. Without `may_cast`, tensors must already be promoted."""
    lowering, schema = find_lowering(name), find_schema(name)
    if schema is not None:
        arguments = _with_defaults(schema, arguments, keywords)
        if _is_complex_call(schema, arguments):
            real, lowering = lowering, find_lowering(name, complex=True)
            if lowering is None and real is not None:
                raise CompileError("has no lowering for complex numbers; compute with their real parts")
    if lowering is None:
        raise CompileError(NO_LOWERING)
    if schema is None:
        return _call_custom(b, lowering, arguments, keywords)
    arguments = list(arguments)
    plan = _promote(b, lowering, schema, arguments, may_cast)
    if lowering.generic:
        return lowering.function(b, schema, dict(zip(schema.positions, arguments)))
    named: dict[str, Any] = {}
    for argument, slot, value in zip(schema.arguments, _slots(lowering, schema), arguments):
        if slot is not None:
            named[slot.name] = slot.fit(b, argument, value)
        elif argument.name not in _MEANINGLESS and not _is_default(argument, value):
            raise CompileError(f"its argument '{argument.name}' is not supported")
    result = lowering.function(b, **named)
    return result if plan is None or plan.result is None else b.cast(result, plan.result)


def _call_custom(
    b: OnnxBuilder, lowering: Lowering, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    """Keywords go by name. They can go by position only if the call has skipped no argument."""
    signature = inspect.signature(lowering.function)
    is_complete = len(arguments) + len(keywords) == len(signature.parameters) - 1
    if is_complete and not keywords.keys() <= signature.parameters.keys():
        arguments, keywords = [*arguments, *keywords.values()], {}
    try:
        signature.bind(b, *arguments, **keywords)
    except TypeError as error:
        raise CompileError(f"its lowering does not take these arguments: {error}") from None
    return lowering.function(b, *arguments, **keywords)


def _with_defaults(schema: Schema, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    rest = schema.arguments[len(arguments) :]
    assert not keywords or keywords.keys() <= {each.name for each in rest}, f"wrong keywords: {schema.text}"
    return [*arguments, *(keywords.get(argument.name, argument.default) for argument in rest)]


def _is_default(argument: Argument, value: Any) -> bool:
    return (tuple(cast("list[Any]", value)) if isinstance(value, list) else value) == argument.default


def _leaves(value: Any) -> Sequence[Any]:
    return cast("list[Any]", value) if isinstance(value, (list, tuple)) else (value,)


def _is_complex_call(schema: Schema, arguments: Sequence[Any]) -> bool:
    for value in (arguments[position] for position in _dtype_positions(schema)):
        if (
            isinstance(value, (int, DType))
            and (value if isinstance(value, DType) else DType.from_torch(value)).is_complex
        ):
            return True
    return not _COMPLEX.isdisjoint([leaf.__class__ for value in arguments for leaf in _leaves(value)])


@cache
def _dtype_positions(schema: Schema) -> list[int]:
    arguments = enumerate(schema.arguments)
    return [i for i, each in arguments if each.name == "dtype" or each.type.required.spelled == "ScalarType"]


def tier_of(shape: tuple[Any, ...] | None) -> Tier | None:
    return None if shape is None else Tier.DIMENSIONED if shape else Tier.ZERO_DIM


def _operand(value: Any) -> Operand:
    if not isinstance(value, (Value, Complex)):
        return Operand(number_dtype(value), Tier.NUMBER)
    number = isinstance(value, Value) and value.is_number
    return Operand(value.dtype, Tier.NUMBER if number else tier_of(value.facts.shape))


def number_dtype(number: object) -> DType:
    """The dtype that holds a Python number exactly."""
    found = next((dtype for kind, dtype in _NUMBER_DTYPES.items() if isinstance(number, kind)), None)
    if found is None:
        raise CompileError(f"expected a tensor or a number, found {number!r}")
    return found


def convert(b: OnnxBuilder, value: Any, dtype: DType) -> Value | Complex:
    """A number, Value or Complex as a tensor of `dtype`, which is complex only if the value is."""
    if isinstance(value, (Complex, complex)):
        return Complex(b.cast(value.real, dtype.real), b.cast(value.imag, dtype.real))
    return b.cast(value, dtype)


def _promote(
    b: OnnxBuilder, lowering: Lowering, schema: Schema, arguments: list[Any], may_cast: bool
) -> Plan | None:
    if lowering.promote is None:
        return None
    positions = [i for i in lowering.promote.positions(schema) if arguments[i] is not None]
    operands = [_operand(leaf) for i in positions for leaf in _leaves(arguments[i])]
    if not operands:
        return None
    plan = lowering.promote.plan(operands)
    if not may_cast and any(
        x.tier is not Tier.NUMBER and x.dtype is not plan.target(x.dtype) for x in operands
    ):
        raise CompileError(
            f"computes in {plan.compute}, but its operands are not; run scalar-type-analysis first"
        )

    def promoted(leaf: Any) -> Value | Complex:
        return convert(b, leaf, plan.compute if isinstance(leaf, (Complex, complex)) else plan.compute.real)

    for i in positions:
        listed = isinstance(arguments[i], (list, tuple))
        arguments[i] = [promoted(leaf) for leaf in arguments[i]] if listed else promoted(arguments[i])
    return plan


@dataclass(frozen=True)
class _Slot:
    """A parameter of a lowering, with the classes that its annotation allows for it and for its elements."""

    name: str
    classes: frozenset[Any]
    elements: frozenset[Any]

    def fit(self, b: OnnxBuilder, argument: Argument, value: Any) -> Any:
        declared = argument.type.required
        if value is None:
            if not self.classes & {types.NoneType, Any}:
                raise CompileError(f"its argument '{argument.name}' must not be None")
            return None
        if argument.name in _POSITIVE and isinstance(value, int) and value < 1:
            raise invalid(f"its argument '{argument.name}' must be positive, but is {value}")
        if declared.kind != "List":
            return _fit(b, argument.name, value, self.classes)
        if isinstance(value, Value) and (value.facts.sequence or value.rank):
            if not self.classes & {Value, Any}:
                raise CompileError(
                    f"the length of its argument '{argument.name}' must be known when converting"
                )
            return value
        items = _leaves(value) if isinstance(value, (list, tuple)) else [value] * (declared.length or 1)
        return [_fit(b, argument.name, item, self.elements) for item in items]


def _fit(b: OnnxBuilder, name: str, value: Any, classes: frozenset[Any]) -> Any:
    if value is None or Any in classes:
        return value
    if isinstance(value, Value):
        if value.facts.shape == () and value.facts.is_constant and classes & {int, float, bool}:
            # A Scalar that promotion has made a tensor.
            return value if Value in classes else value.item
        if Value not in classes:
            raise CompileError(
                f"its argument '{name}' must be known when converting; freeze what it depends on"
            )
        return value
    if DType in classes and isinstance(value, int):
        return DType.from_torch(value)
    if isinstance(value, (int, float, complex)) and not classes & {int, float, bool, complex}:
        return convert(b, value, number_dtype(value))
    return value


def _members(annotation: Any) -> list[Any]:
    if annotation is inspect.Parameter.empty:
        return [Any]
    union = typing.get_origin(annotation) in (types.UnionType, typing.Union)
    return list(typing.get_args(annotation)) if union else [annotation]


@cache
def _slots(lowering: Lowering, schema: Schema) -> list[_Slot | None]:
    """For each argument of the schema, the parameter that takes it."""
    parameters = lowering.parameters
    by_name = {parameter.name: parameter for parameter in parameters}
    slots: list[_Slot | None] = []
    for position, argument in enumerate(schema.arguments):
        parameter = by_name.get(argument.name)
        if parameter is None and position < len(parameters) and not argument.keyword_only:
            free = parameters[position]
            taken = (
                free.name in schema.positions
                or argument.name in _MEANINGLESS
                or free.kind is free.KEYWORD_ONLY
            )
            parameter = None if taken else free
        if parameter is None:
            slots.append(None)
            continue
        classes = _members(parameter.annotation)
        elements = [each for member in classes for item in typing.get_args(member) for each in _members(item)]
        slots.append(_Slot(parameter.name, frozenset(classes), frozenset(elements or [Any])))
    return slots


def number_result(b: OnnxBuilder, value: Any, kind: Kind | None) -> Any:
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
