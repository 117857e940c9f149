"""What autograd records of each op, as far as the schema does not tell."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ...ir import gradients
from ...ir.types import shape_of
from . import AtenOp
from .layouts import MAY_COPY, MEMBERWISE, Rule, rule_of
from .schema import Schema, named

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
_HANDING_ON = named("add sub subtract rsub addcdiv addcmul frac fmod remainder complex")
"""Elementwise ops that may give an operand the very gradient of their result."""
_MAKING_NEW = named("""
    matmul mm bmm mv dot outer cross linalg_cross cdist pdist
    mean amax amin logsumexp norm linalg_norm linalg_vector_norm frobenius_norm std var
    softmax log_softmax layer_norm group_norm batch_norm instance_norm rms_norm prelu log_sigmoid glu
    conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d
    avg_pool1d avg_pool2d avg_pool3d max_pool1d max_pool2d max_pool3d
    select slice narrow index index_select gather embedding masked_fill masked_select
    mse_loss l1_loss smooth_l1_loss huber_loss
""")
_HANDING_ON_TO = {"aten.linear": 2, "aten.addmm": 0, "aten.baddbmm": 0}
"""These do so only for the operand at this position."""


def makes_new_gradient(pure: Schema, position: int) -> bool:
    """Whether the gradient of that operand is certain to be in new memory."""
    name = pure.base_name
    if _is_on_any_list(pure):
        return False
    if rule_of(pure) is Rule.ELEMENTWISE:
        return name not in _HANDING_ON
    return name in _MAKING_NEW or _HANDING_ON_TO.get(name, position) != position


def may_expand_gradient(pure: Schema) -> bool:
    """Whether an operand's gradient may repeat an element though that of the result does not."""
    return rule_of(pure) in (None, Rule.CONTIGUOUS, Rule.FOLLOWS)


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
    return isinstance(op, AtenOp) and (op.schema.base_name in MEMBERWISE or _is_on_any_list(op.schema))


def _is_on_any_list(schema: Schema) -> bool:
    return not any(result.type.mentions("Tensor") for result in schema.results)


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
    if _is_on_any_list(op.schema):
        return True
    return name in _IDLE_FOR_SOME or (rule_of(op.schema) is Rule.SAME and name not in _NEW_OBJECTS)
