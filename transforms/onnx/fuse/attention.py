"""`softmax(scale * query @ key.mT + mask) @ value` as the Attention of opset 23."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import IfOp, OnnxOp
from ....dialects.onnx.matching import (
    RESHAPES,
    Replacement,
    data_of,
    fits_into,
    sole_producer,
)
from ....ir import sizes
from ....ir.sizes import Expr, Shape
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from .attention_kernel import Operands, attend, is_for_each_head, wants_folding
from .attention_scores import Scores, is_same_for
from .fuser import TRANSFORMER_FUSIONS, Fuser, scaling
from .shared_heads import Factor

_LIMITS = np.finfo(np.float32)
_AFTER_A_LAYER = {
    *RESHAPES,
    *("Transpose", "Slice", "Split", "Gather", "Expand", "Add", "Sub", "Mul", "Div", "Cast"),
    *("RotaryEmbedding", "RMSNormalization", "LayerNormalization"),
}


def _suit_the_kernel(query: Shape, keys: Shape, values: Shape) -> bool:
    """It broadcasts none of them. It gives each head to one thread, so a single head would be slower.

    With three axes, as in `nn.MultiheadAttention`, the first counts the heads of all samples.
    """
    if len(query) not in (3, 4) or not len(query) == len(keys) == len(values):
        return False
    are_alike = sizes.same_shape(query[:-2], keys[:-2]) and sizes.same_shape(query[:-2], values[:-2])
    are_alike = are_alike and sizes.same(query[-1], keys[-2]) and sizes.same(keys[-1], values[-2])
    heads = query[-3]
    if len(query) == 3 and isinstance(heads, Expr):
        heads = min(heads.terms.values())
    return are_alike and sizes.at_most(2, heads) and all(sizes.at_most(1, x[-1]) for x in (query, values))


def _fits(mask: Shape | None, masked: Shape, query: Shape) -> bool:
    """Whether it leaves the shape of the scores alone."""
    return mask is not None and fits_into(mask[:-2], query[:-2]) and sizes.same_shape(masked[:-1], query[:-1])


def _is_projected(x: SSAValue) -> bool:
    """Whether a layer computes all of it in this run."""
    while isinstance(op := x.owner, OnnxOp) and op.op_type in _AFTER_A_LAYER:
        x = op.operands[1] if op.op_type in ("Add", "Mul") and data_of(op.operands[0]) else op.operands[0]
    return isinstance(op, OnnxOp) and op.op_type in ("MatMul", "Gemm", "Conv")


def _can_check_fill(b: Fuser, scores: Scores) -> bool:
    """The formula in a branch may be what a check falls back on, and constants would fold the check away."""
    is_constant = all(map(data_of, scores.product.operands))
    return b.can_branch and not is_constant and not isinstance(scores.product.parent_op(), IfOp)


def _without_scale(keys: Factor) -> tuple[Factor, float]:
    scale, steps = 1.0, list(keys.steps)
    for step in reversed(keys.steps):
        if step.op_type == "Cast":
            break
        if scaled := scaling(step.result):
            scale *= scaled[1]
            steps.remove(step)
    return keys._replace(steps=steps), scale


def _scores_of(b: Fuser, op: OnnxOp) -> Scores | None:
    """Those that this product takes its weights from, if the kernel can compute it."""
    softmax = sole_producer(op.operands[0], "Softmax", op)
    if softmax is None or dtype_of(op.result) is not DType.F32:
        return None
    if "Attention" in b.kernels.absent or b.kernels.expands("Attention", b.target):
        return None  # The operator's own formula copies the keys.
    masked, scores = shape_of(softmax.result) or (), Scores.of(softmax.operands[0], op)
    if scores is None or softmax.get("axis", -1) not in (-1, len(masked) - 1):
        return None
    query, keys, values = (shape_of(x) or () for x in (*scores.product.operands, op.operands[1]))
    if not _suit_the_kernel(query, keys, values):
        return None
    if not b.can_branch and not all(size in b.positive for size in (*query, *values)):
        return None
    return scores if scores.mask is None or _fits(shape_of(scores.mask), masked, query) else None


@TRANSFORMER_FUSIONS("MatMul")
def attention(b: Fuser, op: OnnxOp) -> Replacement:
    if (scores := _scores_of(b, op)) is None:
        return None
    keys, values = Factor.of(scores.product.operands[1]), Factor.of(op.operands[1])
    if keys.group != values.group or not any(step.op_type == "Transpose" for step in keys.steps):
        return None  # Keys that are stored transposed would have to be copied.
    shape, value_shape = (list(shape_of(x) or ()) for x in (scores.product.operands[0], op.operands[1]))
    heads, rows, columns = shape[-3], shape[-2], value_shape[-2]
    has_new_keys = all(_is_projected(x.source) for x in (keys, values))
    is_long = wants_folding(rows, columns)
    if scores.fill and (not _can_check_fill(b, scores) or (is_long and not has_new_keys)):
        return None  # The check would read a cache once more.
    query, scale = scaling(scores.product.operands[0]) or (scores.product.operands[0], 1)
    keys, key_scale = _without_scale(keys)
    if not float(_LIMITS.tiny) < (scale := scale * key_scale * scores.scale) < float(_LIMITS.max):
        return None

    given = scores.mask
    has_heads = given is not None and is_for_each_head(shape_of(given) or ())
    has_copies = False
    if given is not None and has_heads:
        has_copies = len(shape) == 4 and isinstance(heads, int) and is_same_for(heads, given)
        if not has_copies and given.has_one_use() and data_of(given) is None:
            return None  # It is as large as the scores, and preparing it serves no other layer.
    is_folded = is_long or (has_heads and not has_copies)
    if keys.group > 1 and (len(shape) == 3 or (is_folded and keys.group == heads)):
        return None  # That would leave a single head.

    mask = scores.term(b)
    mask = b.slice(mask, -3, 0, 1, 1) if mask is not None and has_copies else mask
    key = b.move_axis(keys.distinct_heads(b), -1, -2)
    operands = Operands(b.wrap(query), key, values.distinct_heads(b), mask)
    if len(shape) == 4:
        y = attend(b, operands, scale, keys.group, has_new_keys)
    else:
        mask = b.Unsqueeze(mask, [1]) if mask is not None and mask.rank == 3 else mask
        q, k, v = (b.Unsqueeze(x, [1]) for x in operands[:3])
        y = b.Squeeze(attend(b, Operands(q, k, v, mask), scale, 1, has_new_keys), [1])
    return [scores.checked(b, y, operands, scale, keys.group)]
