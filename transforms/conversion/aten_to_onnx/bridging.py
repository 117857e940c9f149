"""Values on their way from prim types to ONNX types.

Where one side of a value is converted and the other is not yet, a `builtin.unrealized_conversion_cast`
joins them. It vanishes once both are, so the two conversion passes can run in either order.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import ModuleOp, UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, SSAValue

from ....analysis.typed import Role, Typed, list_type
from ....dialects import onnx, prim
from ....dialects.onnx.builder import Complex, Facts, GraphBuilder, Value
from ....dialects.onnx.matching import as_declared
from ....ir.rewriting import erase_unused
from ....ir.tensors import tensor_data
from ....ir.types import BOOL, ListType, shape_in, tensor_info
from ....support.diagnostics import CompileError
from .results import as_number, convert, describe

Bridge = UnrealizedConversionCastOp


def held_in(typed: Typed) -> list[Facts]:
    """The ONNX values that hold a value: two for a complex tensor, and otherwise one."""
    facts = typed.without_contents.facts
    return [facts._replace(dtype=facts.dtype.real)] * (1 + facts.dtype.is_complex)


def require_typed(type: Attribute) -> Typed:
    if (typed := Typed.of_type(type)) is None:
        raise CompileError(f"ONNX has no value of type {type}; run specialize first")
    return typed


def argument(b: GraphBuilder, value: SSAValue) -> Any:
    """A value of the program as a lowering takes it."""
    op, info = value.owner, tensor_info(value.type)
    if info is not None and not info.dtype.is_complex:
        return b.wrap(value)
    if isinstance(op, prim.ConstantOp):
        if (data := tensor_data(op.value)) is None:
            return op.value
        return Complex(b.constant(np.real(data.read())), b.constant(np.imag(data.read())))
    if isinstance(op, prim.ListOp) and (op.operands or Typed.of_type(value.type) is None):
        return [argument(b, item) for item in op.operands]
    typed = require_typed(value.type)
    parts = [b.wrap(part) for part in _parts(b, value, typed)]
    if len(parts) == 2:
        return Complex(*parts)
    if typed.role is Role.NUMBER:
        return parts[0].item if parts[0].facts.is_constant else as_number(parts[0])
    return parts[0]


def _parts(b: GraphBuilder, value: SSAValue, typed: Typed) -> Sequence[SSAValue]:
    op = value.owner
    if isinstance(op, Bridge):
        return op.operands
    if isinstance(op, prim.ListOp):
        return [list_value(b, [], typed).as_operand()]
    return b.add(Bridge.create(operands=[value], result_types=[x.type for x in held_in(typed)])).results


def list_value(b: GraphBuilder, items: Sequence[Any], typed: Typed) -> Value:
    """A list of known length as a sequence, or as a 1-D tensor if it holds numbers."""
    dtype = typed.facts.dtype
    if dtype.is_complex:
        raise CompileError("a list of complex tensors must have a length that is known when converting")
    if typed.facts.sequence:
        return b.SequenceConstruct(*items) if items else b.SequenceEmpty(dtype=dtype)
    return b.concat([b.unsqueeze(b.cast(item, dtype), [0]) for item in items] or [b.constant([], dtype)], 0)


def to_onnx(b: GraphBuilder, value: SSAValue, typed: Typed) -> list[SSAValue]:
    """The ONNX values that hold `value` where a `typed` is expected."""
    held = argument(b, value)
    if isinstance(held, (list, tuple)):
        held = list_value(b, cast("Sequence[Any]", held), typed)
    elif not isinstance(held, (Value, Complex)):
        held = convert(b, held, typed.facts.dtype)
    return (
        [held.real.as_operand(), held.imag.as_operand()] if isinstance(held, Complex) else [held.as_operand()]
    )


def from_onnx(b: GraphBuilder, parts: Sequence[SSAValue], type: Attribute) -> SSAValue:
    """The value of the program, of type `type`, that `parts` hold."""
    if len(parts) == 1 and tensor_info(type) is not None:
        return parts[0]
    return b.add(Bridge.create(operands=parts, result_types=[type])).results[0]


def result(b: GraphBuilder, lowered: Any, declared: Attribute) -> SSAValue:
    """What a lowering returned, as a value of the program."""
    if isinstance(lowered, (list, tuple)):
        element = declared.element if isinstance(declared, ListType) else declared
        items = [result(b, item, element) for item in cast("Sequence[Any]", lowered)]
        made = declared if Typed.of_type(declared) else list_type([item.type for item in items])
        return b.add(prim.ListOp.make(items, [made])).result
    if isinstance(lowered, Complex):
        parts = [as_declared(b, part.as_operand(), declared) for part in (lowered.real, lowered.imag)]
        return from_onnx(b, parts, lowered.facts.refined(shape_in(declared)).type)
    if not isinstance(lowered, Value):
        return b.add(prim.ConstantOp.of(lowered)).result
    typed = describe(lowered, listed=isinstance(declared, ListType))
    if typed.role is Role.TENSOR:
        return as_declared(b, lowered.as_operand(), declared)
    return from_onnx(b, [lowered.as_operand()], typed.type)


def cancel(b: GraphBuilder, op: Operation) -> Sequence[SSAValue] | None:
    """The pattern for a bridge to ONNX types whose operand has been converted meanwhile."""
    source = op.operands[0]
    made = Facts.of_type(op.results[0].type)
    if (
        made is None
        or made.dtype.is_complex
        or not isinstance(source.owner, (Bridge, prim.ConstantOp, prim.ListOp))
    ):
        return None
    return to_onnx(b, source, require_typed(source.type))


def erase_leftovers(module: ModuleOp) -> None:
    erase_unused(module, lambda op: isinstance(op, (Bridge, prim.ConstantOp, prim.ListOp, onnx.NoValueOp)))


def check(b: GraphBuilder, holds: Value, condition: str, message: str) -> None:
    """Have a run fail unless the flag `holds`."""
    b.add(prim.CheckOp.make([from_onnx(b, [holds.as_operand()], BOOL)], condition=condition, message=message))
