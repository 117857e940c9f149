"""Which aten ops share memory with their operands, and the pure form of those that write."""

from functools import cache

from ..dialects.aten.schema import Argument, Schema, overloads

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


@cache
def shared_operands(schema: Schema) -> tuple[int, ...]:
    """The positions of the operands whose memory the results may share, for an op that writes nothing."""
    holders = [
        position
        for position, argument in enumerate(schema.arguments)
        if argument.type.mentions("Tensor") or argument.type.mentions("t")
    ]
    if schema.base_name in UNMARKED_VIEWS or schema.op_name in UNMARKED_VIEWS:
        return tuple(holders if holders and schema.arguments[holders[0]].type.kind == "List" else holders[:1])
    marks = {result.alias for result in schema.results} - {""}
    return tuple(
        i for i in holders if marks and schema.arguments[i].alias and schema.arguments[i].alias != "*"
    )


def is_out_form(schema: Schema) -> bool:
    return bool(schema.written) and all(schema.arguments[i].keyword_only for i in schema.written)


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
