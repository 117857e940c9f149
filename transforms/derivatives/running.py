"""Running the derivative of one op."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, cast

from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import types
from ...support.diagnostics import CompileError
from ..building.builder import TorchBuilder
from ..building.parameters import Values, call_custom, fitted, leaves, with_defaults
from ..building.value import AtenValue
from ..decompositions.running import promote_operands
from .table import Derivative


def holds_tensors(value: SSAValue) -> bool:
    return types.is_tensor(types.innermost(value.type))


def tensor_arguments(op: Operation) -> list[SSAValue | None]:
    """The operands that a rule gives gradients for, with None for one that is left to its default."""
    if not isinstance(op, AtenOp):
        return [*filter(holds_tensors, op.operands)]
    return [op.operand(each.name) for each in op.schema.arguments if each.type.mentions("Tensor")]


def run(
    b: TorchBuilder, rule: Derivative, op: Operation, grad: object, result: object, wanted: Sequence[bool]
) -> Sequence[Any]:
    """A gradient for each of the `tensor_arguments` that is wanted, or else NotImplemented."""
    assert rule.function is not None
    arguments = [b.wrap(each) for each in op.operands]
    if not rule.complex_too and any(map(_is_complex, (*arguments, result))):
        return NotImplemented
    offered = {"result": result, "wanted": tuple(wanted)}
    extras = {name: offered[name] for name in _extras(rule.function)}
    if isinstance(op, prim.CustomOp):
        count = len(arguments) - len(op.keywords)
        keywords = dict(zip(op.keywords, arguments[count:])) | extras
        given = call_custom(rule.function, b, [grad, *arguments[:count]], keywords, "derivative")
    else:
        schema = cast(AtenOp, op).schema
        arguments = [list(x) if x.__class__ is tuple else x for x in with_defaults(schema, arguments, {})]
        if rule.promote:
            promote_operands(b, rule.promote, schema, arguments)
        if rule.generic:
            given = rule.function(b, grad, schema, dict(zip(schema.positions, arguments)), **extras)
        else:
            named = fitted(_past_gradient(rule.function), schema, arguments, Values(AtenValue, b.to))
            given = rule.function(b, grad, **named | extras)
    if given is NotImplemented:
        return NotImplemented
    gradients = cast("tuple[Any, ...]", given) if given.__class__ is tuple else (given,)
    if any(wanted[len(gradients) :]):
        raise CompileError(f"its derivative gives {len(gradients)} gradients for {len(wanted)} tensors")
    return [(x() if callable(x) else x) if is_wanted else None for x, is_wanted in zip(gradients, wanted)]


def _is_complex(value: object) -> bool:
    def holds(x: object) -> bool:
        dtype = types.dtype_of(x.ssa) if isinstance(x, AtenValue) else None
        return isinstance(x, complex) or (dtype is not None and dtype.is_complex)

    return any(holds(x) for each in leaves(value) for x in leaves(each))


@cache
def _past_gradient(function: Callable[..., Any]) -> Callable[..., Any]:
    """The op's arguments go to the parameters after the builder and the gradient."""
    return partial(function, None)


@cache
def _extras(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [x.name for x in parameters if x.kind is x.KEYWORD_ONLY and x.name in ("result", "wanted")]
