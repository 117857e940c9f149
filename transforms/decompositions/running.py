"""Running a decomposition, on any builder of aten ops."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...analysis.promotion import Operand, Plan, Promote, Tier, tier_of
from ...dialects.aten.schema import Schema, find_schema
from ...ir import types
from ...support.diagnostics import CompileError
from ..building.builder import TorchBuilder
from ..building.parameters import (
    Values,
    asks_for_complex,
    call_custom,
    fitted,
    leaves,
    number_dtype,
    with_defaults,
)
from ..building.value import AtenValue
from .table import Decomposition


def run(
    b: TorchBuilder,
    decomposition: Decomposition,
    name: str,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
) -> Any:
    """What the decomposition gives for a call of the op `name`.

    `keywords` are arguments of a custom operator, or else the marks of an aten op.
    """
    function, schema = decomposition.function, find_schema(name)
    if schema is None:
        return call_custom(function, b, arguments, keywords, "decomposition")
    arguments = [_listed(each) for each in with_defaults(schema, arguments, {})]
    if not decomposition.complex_too and _is_complex_call(schema, arguments):
        raise CompileError("has no decomposition for complex numbers")
    plan = decomposition.promote and promote_operands(b, decomposition.promote, schema, arguments)
    if decomposition.generic:
        result = function(b, schema, dict(zip(schema.positions, arguments)))
    else:
        result = function(b, **fitted(function, schema, arguments, Values(AtenValue, b.to)) | dict(keywords))
    return b.to(result, plan.result) if plan and plan.result else result


def _listed(argument: Any) -> Any:
    return list(leaves(argument)) if argument.__class__ is tuple else argument


def _is_complex_call(schema: Schema, arguments: Sequence[Any]) -> bool:
    def is_complex(x: object) -> bool:
        dtype = types.dtype_of(x.ssa) if isinstance(x, AtenValue) else None
        return isinstance(x, complex) or (dtype is not None and dtype.is_complex)

    return asks_for_complex(schema, arguments) or any(
        is_complex(x) for each in arguments for x in leaves(each)
    )


def operand_of(value: object) -> Operand:
    if not isinstance(value, AtenValue):
        return Operand(number_dtype(value), Tier.NUMBER)
    return Operand(value.facts.dtype, Tier.NUMBER if value.is_number else tier_of(value.facts.shape))


def promote_operands(b: TorchBuilder, promote: Promote, schema: Schema, arguments: list[Any]) -> Plan | None:
    positions = [i for i in promote.positions(schema) if arguments[i] is not None]
    if not (operands := [operand_of(x) for i in positions for x in leaves(arguments[i])]):
        return None
    plan = promote.plan(operands)

    def promoted(x: Any) -> AtenValue:
        is_list = isinstance(x, AtenValue) and x.facts.sequence  # Its tensors all have one dtype.
        return x if is_list else b.to(x, plan.target(operand_of(x).dtype))

    for i in positions:
        given = arguments[i]
        arguments[i] = list(map(promoted, leaves(given))) if given.__class__ is list else promoted(given)
    return plan
