"""What the `dim` of an operator counts in."""

from typing import cast

from ...ir import types
from . import AtenOp
from .schema import named

DIMENSION_ARGUMENTS = ("dim", "dims", "dim0", "dim1")

_OF_OPERAND = named("""
    all amax amin any argmax argmin argsort chunk cumprod cumsum flip gather glu index_add index_select
    linalg_vector_norm log_softmax logsumexp max mean min narrow permute prod roll _safe_softmax scatter
    scatter_add scatter_reduce select select_scatter size slice slice_scatter softmax sort split
    split_with_sizes squeeze std sum topk transpose unbind unflatten var
""")
_OF_RESULT = named("cat stack unsqueeze")


def rank_for_dimensions(op: AtenOp) -> int | None:
    """What to add to a negative dimension, if that is known."""
    name = op.schema.base_name
    tensor = op.operands[0] if name in _OF_OPERAND else op.result if name in _OF_RESULT else None
    shape = None if tensor is None else types.shape_of(tensor)
    return None if shape is None else len(shape)


def from_zero(dims: object, rank: int) -> object:
    """A dimension, or several, with none negative. Whatever is no dimension of that rank stays."""
    if isinstance(dims, list | tuple):
        return tuple(from_zero(dim, rank) for dim in cast("list[object]", dims))
    return dims + rank if isinstance(dims, int) and -rank <= dims < 0 else dims
