"""Which aten ops share memory with their operands, and the pure form of those that write."""

from functools import cache

from xdsl.ir import Block, Operation, SSAValue

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..dialects.aten.schema import Argument, Schema, overloads
from ..ir import types

# PyTorch's schemas do not mark these, though they can return their operand or a view of it.
UNMARKED_VIEWS = frozenset(
    {
        *("aten.dropout", "aten.feature_dropout", "aten.alpha_dropout", "aten.feature_alpha_dropout"),
        *("aten.type_as", "aten.atleast_1d", "aten.atleast_2d", "aten.atleast_3d", "aten._unsafe_view"),
        *("aten.unsafe_split", "aten.unsafe_chunk", "aten.unsafe_split_with_sizes", "aten.sum_to_size"),
        *("aten.conj_physical", "aten.lift", "aten.to_dense", "aten.cartesian_prod", "aten.dequantize"),
        *("aten.einsum", "aten.broadcast_tensors", "aten.meshgrid", "aten.__getitem__", "aten.as_tensor"),
        *(
            "aten.add.t",
            "aten.slice.t",
            "aten.mul.left_t",
            "aten.mul.right_",
            "prim.list_insert",
            "prim.list_erase",
        ),
        *(
            f"aten._cast_{name}"
            for name in ("Byte", "Char", "Short", "Int", "Long", "Half", "Float", "Double")
        ),
    }
)
RUNNING_STATISTICS = ("running_mean", "running_var")
RESIZES = "resizes"
"""An attribute of an `out=` op: which results are their target with a new shape."""


@cache
def shared_operands(schema: Schema) -> tuple[int, ...]:
    """The positions of the operands whose memory the results may share, for an op that writes nothing."""
    holders = [
        position
        for position, argument in enumerate(schema.arguments)
        if argument.type.mentions("Tensor") or argument.type.mentions("t")
    ]
    if schema.base_name == "aten.histogramdd":  # It returns the edges that it is given.
        return tuple(holders[1:])
    if schema.base_name in UNMARKED_VIEWS or schema.op_name in UNMARKED_VIEWS:
        return tuple(holders if holders and schema.arguments[holders[0]].type.kind == "List" else holders[:1])
    marks = {result.alias for result in schema.results} - {""}
    return tuple(
        i for i in holders if marks and schema.arguments[i].alias and schema.arguments[i].alias != "*"
    )


def is_unshared(tensor: SSAValue, may_be_written: bool = True, is_input: bool = False) -> bool:
    """Whether no other value can lie in its memory, as far as the program has been built."""

    def keeps_apart(op: Operation | Block) -> bool:
        if isinstance(op, prim.ListOp):
            return all(keeps_apart(use.operation) for use in op.result.uses)
        if not isinstance(op, AtenOp):
            return False
        if op.schema.written:
            return may_be_written and all(x.first_use is None or x is tensor for x in op.results)
        return not shared_operands(op.schema) or _converts(op)

    is_new = is_input or isinstance(tensor.owner, prim.ConstantOp) or keeps_apart(tensor.owner)
    return is_new and all(keeps_apart(use.operation) for use in tensor.uses)


def _converts(op: AtenOp) -> bool:
    if op.schema.base_name not in ("aten.to", "aten.type_as"):
        return False
    old, new = types.tensor_info(op.operands[0].type), types.tensor_info(op.result.type)
    return old is not None and new is not None and old.dtype is not new.dtype


def is_out_form(schema: Schema) -> bool:
    return bool(schema.written) and all(schema.arguments[i].keyword_only for i in schema.written)


def resized_results(op: AtenOp) -> tuple[int, ...]:
    found = op.get(RESIZES, ())
    return found if found.__class__ is tuple else ()


def training_flag(schema: Schema) -> str | bool:
    """The argument that makes a norm update its running statistics, or else whether it always does."""
    flags = (name for name in ("training", "use_input_stats") if name in schema.positions)
    return next(flags, schema.base_name.startswith("aten._batch_norm_with_update"))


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
