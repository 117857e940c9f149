"""Which aten ops share memory with their operands, and the pure form of those that write."""

from functools import cache

from xdsl.ir import Block, Operation, SSAValue

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..dialects.aten.schema import Argument, Schema, overloads
from ..ir import types
from ..ir.traits import viewed_operands

RESIZES = "resizes"
"""An attribute of an `out=` op: which results are their target with a new shape."""


def is_unshared(tensor: SSAValue, may_be_written: bool = True, is_input: bool = False) -> bool:
    """Whether no other value can lie in its memory, as far as the program has been built."""

    def keeps_apart(op: Operation | Block) -> bool:
        if isinstance(op, prim.ListOp):
            return all(keeps_apart(use.operation) for use in op.result.uses)
        if not isinstance(op, AtenOp):
            return False
        if op.schema.written:
            return may_be_written and all(x.first_use is None or x is tensor for x in op.results)
        return not viewed_operands(op) or converts(op)

    is_new = is_input or isinstance(tensor.owner, prim.ConstantOp) or keeps_apart(tensor.owner)
    return is_new and all(keeps_apart(use.operation) for use in tensor.uses)


def converts(op: AtenOp) -> bool:
    """Whether it changes the dtype, and so copies."""
    if op.schema.base_name not in ("aten.to", "aten.type_as"):
        return False
    old, new = types.tensor_info(op.operands[0].type), types.tensor_info(op.result.type)
    return old is not None and new is not None and old.dtype is not new.dtype


def is_out_form(schema: Schema) -> bool:
    return bool(schema.written) and all(schema.arguments[i].keyword_only for i in schema.written)


def resized_results(op: AtenOp) -> tuple[int, ...]:
    found = op.get(RESIZES, ())
    return found if found.__class__ is tuple else ()


def read_arguments(schema: Schema) -> list[int]:
    """The positions of the operands that the pure form takes."""
    return [i for i in range(len(schema.arguments)) if not (is_out_form(schema) and i in schema.written)]


@cache
def pure_form(schema: Schema) -> Schema | None:
    """The op that returns what `schema` writes: `add` for `add_`, and for `add` with `out=`."""
    namespace, _, name = schema.operator.partition("::")
    if is_out_form(schema):
        names = [name]
    elif name.startswith("__i") and name.endswith("__"):
        names = [f"__{name[3:]}"]
    else:
        names = [name[:-1], f"{name}functional"] if name.endswith("_") else []
    wanted = [_shape(schema.arguments[i]) for i in read_arguments(schema)]
    fitting = [
        candidate
        for each in names
        for candidate in overloads(f"{namespace}::{each}")
        if not candidate.written
        and len(candidate.results) == len(schema.written)
        and candidate.required_count <= len(wanted)
        and [_shape(argument) for argument in candidate.arguments[: len(wanted)]] == wanted
    ]
    return min(fitting, key=lambda candidate: len(candidate.arguments), default=None)


def _shape(argument: Argument) -> tuple[object, ...]:
    declared = argument.type.required
    return declared.kind, *(item.required.kind for item in declared.items)
