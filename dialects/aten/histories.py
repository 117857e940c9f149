"""What autograd records of each op, as far as the schema does not tell."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ...ir import gradients
from ...ir.types import shape_of
from . import AtenOp
from .layouts import MAY_COPY, MEMBERWISE, Rule, rule_of
from .schema import named

DETACHING = named("detach prim.data")
"""Their results share the operand's memory, but not its history."""
_WITHOUT_HISTORY = DETACHING | named("""
    detach_copy empty_like full_like ones_like rand_like randint_like randn_like zeros_like
    new_empty new_empty_strided new_full new_ones new_zeros
""")
_LIKE_OTHER = named("expand_as reshape_as type_as view_as aten.to.other")
_NEW_OBJECTS = DETACHING | named("alias")
_IDLE_FOR_SOME = named("""
    atleast_1d atleast_2d atleast_3d broadcast_tensors conj conj_physical real sum_to_size to_dense
    _cast_Half _cast_Float _cast_Double
""")


def linked_operands(op: Operation) -> Sequence[SSAValue]:
    """Those whose history the results carry on."""
    if not isinstance(op, AtenOp):
        return op.operands
    if op.name == gradients.WITH_HISTORY:
        return op.operands[1:]
    if op.name in _LIKE_OTHER or op.schema.base_name in _LIKE_OTHER:
        return op.operands[:1]
    return () if op.schema.base_name in _WITHOUT_HISTORY else op.operands


def picks_items(op: Operation) -> bool:
    """Whether a result may stem from only some of the tensors in a list that it takes."""
    return isinstance(op, AtenOp) and (op.schema.base_name in MEMBERWISE or _is_on_any_list(op))


def _is_on_any_list(op: AtenOp) -> bool:
    return not any(result.type.mentions("Tensor") for result in op.schema.results)


def is_view(op: Operation) -> bool:
    """Whether the results are views of the first operand, whatever its layout."""
    if not isinstance(op, AtenOp) or op.schema.base_name in (*MAY_COPY, *_IDLE_FOR_SOME, "aten.ravel"):
        return False
    return op.name == "aten.alias" or rule_of(op.schema) in (
        Rule.RESHAPE,
        Rule.PERMUTE,
        Rule.PART,
        Rule.SPREAD,
    )


def may_return_operand(op: AtenOp) -> bool:
    """Whether a result may be an operand itself, or an item of one. Then nothing at all is recorded."""
    name = op.schema.base_name
    if name == "aten.flatten":
        return len({len(shape_of(x) or ()) for x in (op.operands[0], op.result)}) == 1
    if _is_on_any_list(op):
        return True
    return name in _IDLE_FOR_SOME or (rule_of(op.schema) is Rule.SAME and name not in _NEW_OBJECTS)
