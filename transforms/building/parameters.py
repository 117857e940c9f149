"""Giving an op's arguments to the lowering or decomposition that says what it means.

An argument of the schema goes to the parameter of its name, or else to the one at its position. If no
parameter takes it, it must have its default, or be one that does not change the values, such as `device`.
The annotation says what the function can handle, and anything else is refused before it is called.
"""

import inspect
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol, cast

from ...dialects.aten.schema import Argument, Schema
from ...dialects.onnx.builder import Facts
from ...ir.sizes import Shape
from ...support.diagnostics import CompileError, invalid
from ...support.dtypes import DType

# Arguments that choose where or how PyTorch computes, and not what.
_MEANINGLESS = frozenset(
    """
    layout device pin_memory memory_format non_blocking requires_grad generator implicit sparse_grad
    cudnn_enable cudnn_enabled benchmark deterministic allow_tf32 check_errors
    """.split()  # noqa: SIM905
)
# Arguments that PyTorch requires to be at least 1, whatever the operator.
_POSITIVE = frozenset(["upscale_factor", "downscale_factor", "groups", "num_chunks", "n_fft", "hop_length"])
_NUMBER_DTYPES = {bool: DType.BOOL, int: DType.I64, float: DType.F64, complex: DType.C128}


class Held(Protocol):
    """A value that is known only at run time."""

    @property
    def facts(self) -> Facts: ...

    @property
    def dtype(self) -> DType: ...

    @property
    def shape(self) -> Shape: ...

    @property
    def rank(self) -> int: ...

    @property
    def item(self) -> Any: ...


class Values(NamedTuple):
    """The class of a builder's run-time values, and how it makes a 0-d tensor of a number."""

    held: type[Held]
    tensor_of: Callable[[Any, DType], object]


def fitted(
    function: Callable[..., Any], schema: Schema, arguments: Sequence[Any], values: Values
) -> dict[str, Any]:
    """The keywords to call `function` with, after its builder."""
    named: dict[str, Any] = {}
    for argument, slot, value in zip(schema.arguments, _slots(function, schema), arguments):
        if slot is not None:
            named[slot.name] = slot.fit(values, argument, value)
        elif argument.name not in _MEANINGLESS and not is_default(argument, value):
            raise CompileError(f"its argument '{argument.name}' is not supported")
    return named


def call_custom(
    function: Callable[..., Any], b: object, arguments: Sequence[Any], keywords: Mapping[str, Any], what: str
) -> Any:
    """Keywords go by name. They can go by position only if the call has skipped no argument."""
    signature = inspect.signature(function)
    is_complete = len(arguments) + len(keywords) == len(signature.parameters) - 1
    if is_complete and not keywords.keys() <= signature.parameters.keys():
        arguments, keywords = [*arguments, *keywords.values()], {}
    try:
        signature.bind(b, *arguments, **keywords)
    except TypeError as error:
        raise CompileError(f"its {what} does not take these arguments: {error}") from None
    return function(b, *arguments, **keywords)


def with_defaults(schema: Schema, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    rest = schema.arguments[len(arguments) :]
    assert not keywords or keywords.keys() <= {each.name for each in rest}, f"wrong keywords: {schema.text}"
    return [*arguments, *(keywords.get(argument.name, argument.default) for argument in rest)]


def is_default(argument: Argument, value: Any) -> bool:
    return (tuple(cast("list[Any]", value)) if isinstance(value, list) else value) == argument.default


def leaves(value: Any) -> Sequence[Any]:
    return cast("list[Any]", value) if isinstance(value, (list, tuple)) else (value,)


def asks_for_complex(schema: Schema, arguments: Sequence[Any]) -> bool:
    """Whether one of the arguments is a complex dtype."""
    given = (arguments[position] for position in _dtype_positions(schema))
    dtypes = (DType.from_torch(each) if isinstance(each, int) else each for each in given)
    return any(isinstance(each, DType) and each.is_complex for each in dtypes)


@cache
def _dtype_positions(schema: Schema) -> list[int]:
    arguments = enumerate(schema.arguments)
    return [i for i, each in arguments if each.name == "dtype" or each.type.required.spelled == "ScalarType"]


def number_dtype(number: object) -> DType:
    """The dtype that holds a Python number exactly."""
    found = next((dtype for kind, dtype in _NUMBER_DTYPES.items() if isinstance(number, kind)), None)
    if found is None:
        raise CompileError(f"expected a tensor or a number, found {number!r}")
    return found


@dataclass(frozen=True)
class _Slot:
    """A parameter, with the classes that its annotation allows for it and for its elements."""

    name: str
    classes: frozenset[Any]
    elements: frozenset[Any]

    def fit(self, values: Values, argument: Argument, value: Any) -> Any:
        declared = argument.type.required
        if value is None:
            if not self.classes & {types.NoneType, Any}:
                raise CompileError(f"its argument '{argument.name}' must not be None")
            return None
        if argument.name in _POSITIVE and isinstance(value, int) and value < 1:
            raise invalid(f"its argument '{argument.name}' must be positive, but is {value}")
        if declared.kind != "List":
            return _fit(values, argument.name, value, self.classes)
        if isinstance(value, values.held) and (value.facts.sequence or value.facts.shape != ()):
            if not self.classes & {values.held, Any}:
                raise CompileError(
                    f"the length of its argument '{argument.name}' must be known when converting"
                )
            return value
        items = leaves(value) if isinstance(value, (list, tuple)) else [value] * (declared.length or 1)
        return [_fit(values, argument.name, item, self.elements) for item in items]


def _fit(values: Values, name: str, value: Any, classes: frozenset[Any]) -> Any:
    if value is None or Any in classes:
        return value
    if isinstance(value, values.held):
        if value.facts.shape == () and value.facts.is_constant and classes & {int, float, bool}:
            # A Scalar that promotion has made a tensor.
            return value if values.held in classes else value.item
        if values.held not in classes:
            raise CompileError(
                f"its argument '{name}' must be known when converting; freeze what it depends on"
            )
        return value
    if DType in classes and isinstance(value, int):
        return DType.from_torch(value)
    if isinstance(value, (int, float, complex)) and not classes & {int, float, bool, complex}:
        return values.tensor_of(value, number_dtype(value))
    return value


def _members(annotation: Any) -> list[Any]:
    if annotation is inspect.Parameter.empty:
        return [Any]
    union = typing.get_origin(annotation) in (types.UnionType, typing.Union)
    return list(typing.get_args(annotation)) if union else [annotation]


@cache
def _slots(function: Callable[..., Any], schema: Schema) -> list[_Slot | None]:
    """For each argument of the schema, the parameter that takes it."""
    parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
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
