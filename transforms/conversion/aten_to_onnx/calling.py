"""Calling a lowering, or the decomposition that stands in for one, with defaults and promotion."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ....analysis.promotion import Operand, Plan, Promote, Tier, tier_of
from ....dialects.aten.schema import Schema, find_schema
from ....dialects.onnx.builder import Complex, GraphBuilder, Value
from ....support.diagnostics import Blocker, BlockerKind, CompileError
from ....targets.onnxruntime import CPU
from ...building.parameters import (
    Values,
    asks_for_complex,
    call_custom,
    fitted,
    leaves,
    number_dtype,
    with_defaults,
)
from ...decompositions.table import Decomposition, find_decomposition
from .decomposed import lower_decomposed
from .lowering_table import find_lowering
from .results import convert

NO_LOWERING = Blocker(
    "has no lowering to ONNX; rewrite the model without it, or register one with --plugin",
    kind=BlockerKind.NO_LOWERING,
)
_PACKED_FOR_ONE_PROCESSOR = Blocker(
    "takes a weight that is packed for one kind of processor, and the file does not say which; "
    "quantize the model with torchao's IntxWeightOnlyConfig(torch.int4, PerGroup(32)) instead",
    kind=BlockerKind.NO_LOWERING,
)
_COMPLEX = frozenset({Complex, complex})


class OnnxBuilder(GraphBuilder):
    """The builder of lowerings, which may stand on each other."""

    target = CPU
    """Asked only where legalizing could not make up for what the runtime lacks."""

    under_way: tuple[str, ...] = ()
    """The ops whose lowerings have led to this point."""

    def call(self, op_name: str, *arguments: Any, **keywords: Any) -> Any:
        """Lower another aten op, with PyTorch's defaults and promotion: `b.call("aten.mean", x)`."""
        return call(self, op_name, arguments, keywords)

    def decomposed(self, op_name: str, *arguments: Any, **marks: bool) -> Any:
        """Lower an op by its decomposition, for a lowering that has a better way only for some operands."""
        decomposition = find_decomposition(op_name)
        assert decomposition is not None, op_name
        return lower_decomposed(self, partial(_call_part, self), decomposition, op_name, arguments, marks)


def no_lowering(name: str) -> CompileError:
    is_packed = name.startswith(("aten._weight_int4pack_mm", "aten._dyn_quant_matmul_4bit"))
    return CompileError(_PACKED_FOR_ONE_PROCESSOR if is_packed else NO_LOWERING)


def call(
    b: OnnxBuilder,
    name: str,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any] = {},
    *,
    may_cast: bool = True,
    ours_only: bool = False,
) -> Any:
    """Run the lowering of the op `name`. Without `may_cast`, tensors must already be promoted."""
    outer, b.under_way = b.under_way, (*b.under_way, name)
    try:
        return _call(b, name, arguments, keywords, may_cast, ours_only)
    finally:
        b.under_way = outer


def _call_part(b: OnnxBuilder, name: str, *arguments: Any) -> Any:
    """A call that a decomposition makes, and that a plug-in's lowering need not have foreseen.

    Ours serves if that one refuses it, or has itself called the op that is being decomposed.
    """
    try:
        return call(b, name, arguments, ours_only=name in b.under_way)
    except CompileError:
        if find_lowering(name, ours_only=True) in (None, find_lowering(name)):
            raise
    return call(b, name, arguments, ours_only=True)


def _call(
    b: OnnxBuilder,
    name: str,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
    may_cast: bool,
    ours_only: bool,
) -> Any:
    lowering, schema = find_lowering(name, ours_only=ours_only), find_schema(name)
    if schema is not None:
        arguments = with_defaults(schema, arguments, keywords)
        if _is_complex_call(schema, arguments):
            real, lowering = lowering, find_lowering(name, complex=True, ours_only=ours_only)
            if lowering is None and real is not None:
                raise CompileError("has no lowering for complex numbers; compute with their real parts")
    if lowering is None:
        raise no_lowering(name)
    plan = None
    if schema is not None and lowering.promote is not None:
        arguments = list(arguments)
        plan = _promote(b, lowering.promote, schema, arguments, may_cast)
    if isinstance(lowering, Decomposition):
        result = lower_decomposed(
            b, partial(_call_part, b), lowering, name, arguments, {} if schema else keywords
        )
    elif schema is None:
        result = call_custom(lowering.function, b, arguments, keywords, "lowering")
    elif lowering.generic:
        return lowering.function(b, schema, dict(zip(schema.positions, arguments)))
    else:
        values = Values(Value, partial(convert, b))
        result = lowering.function(b, **fitted(lowering.function, schema, arguments, values))
    return result if plan is None or plan.result is None else b.cast(result, plan.result)


def _is_complex_call(schema: Schema, arguments: Sequence[Any]) -> bool:
    classes = [leaf.__class__ for value in arguments for leaf in leaves(value)]
    return asks_for_complex(schema, arguments) or not _COMPLEX.isdisjoint(classes)


def _operand(value: Any) -> Operand:
    if not isinstance(value, (Value, Complex)):
        return Operand(number_dtype(value), Tier.NUMBER)
    number = isinstance(value, Value) and value.is_number
    return Operand(value.dtype, Tier.NUMBER if number else tier_of(value.facts.shape))


def _promote(
    b: OnnxBuilder, promote: Promote, schema: Schema, arguments: list[Any], may_cast: bool
) -> Plan | None:
    positions = [i for i in promote.positions(schema) if arguments[i] is not None]
    operands = [_operand(leaf) for i in positions for leaf in leaves(arguments[i])]
    if not operands:
        return None
    plan = promote.plan(operands)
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
