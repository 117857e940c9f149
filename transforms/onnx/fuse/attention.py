"""`softmax(scale * query @ key.mT + mask) @ value` as the Attention of opset 23."""

from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value, dim_of
from ....dialects.onnx.matching import Replacement, data_of, fits_into, sole_producer
from ....ir import sizes
from ....ir.sizes import Shape
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from ....targets.onnxruntime import CPU
from .fuser import TRANSFORMER_FUSIONS, Fuser, either_way, scaling
from .shared_heads import Factor, grouped_product

_LIMITS = np.finfo(np.float32)
_FEWEST_GROUPED_ROWS = 128
"""The kernel reads shared keys anew for each head. With fewer queries, one product per group is faster."""


class _Scores(NamedTuple):
    product: OnnxOp
    scale: float
    mask: SSAValue | None

    @staticmethod
    def of(value: SSAValue, last: OnnxOp) -> "_Scores | None":
        add = sole_producer(value, "Add", last)
        for scores, mask in either_way(add) if add else [(value, None)]:
            scale = 1.0
            while scores.has_one_use() and (scaled := scaling(scores)):
                scores, scale = scaled[0], scale * scaled[1]
            if product := sole_producer(scores, "MatMul", last):
                return _Scores(product, scale, mask)
        return None


def _suit_the_kernel(query: Shape, keys: Shape, values: Shape) -> bool:
    """It broadcasts none of them. It gives each head to one thread, so a single head would be slower."""
    if not len(query) == len(keys) == len(values) == 4:
        return False
    are_alike = sizes.same_shape(query[:2], keys[:2]) and sizes.same_shape(query[:2], values[:2])
    are_alike = are_alike and sizes.same(query[3], keys[2]) and sizes.same(keys[3], values[2])
    return are_alike and sizes.at_most(2, query[1]) and all(sizes.at_most(1, x[3]) for x in (query, values))


def _is_cheap_mask(mask: SSAValue, query: Shape) -> bool:
    """Whether it leaves the shape of the scores alone, and is smaller than they are or serves many layers."""
    shape = shape_of(mask)
    if shape is None or not fits_into(shape[:-1], query[:-1]):
        return False
    return shape[-3:-2] in ((), (1,)) or not mask.has_one_use() or data_of(mask) is not None


def _kernel_mask(b: Fuser, mask: Value, query: Value, key: Value) -> Value:
    """The kernel does not broadcast a mask's rows or columns, and gives zeros for a row that is masked out.

    It counts the lowest f32 as masked, where softmax gives equal weights. Half of that swallows the scores as
    well. A row of -inf must give NaN, which is what a factor of 0 makes of it.
    """
    mask = b.unsqueeze(mask, range(4 - mask.rank))
    peak, lowest = b.ReduceMax(mask, [3]), float(_LIMITS.min)
    factor = b.Where(peak > lowest, 1, b.Where(peak < lowest, 0, b.constant(0.5)))
    return b.expand(mask * factor, [b.size(query, 2), b.size(key, 2)])


@TRANSFORMER_FUSIONS("MatMul")
def attention(b: Fuser, op: OnnxOp) -> Replacement:
    softmax = sole_producer(op.operands[0], "Softmax", op)
    if softmax is None or softmax.get("axis", -1) not in (-1, 3) or dtype_of(op.result) is not DType.F32:
        return None
    if CPU.kernels.expands("Attention", b.target):  # The operator's own formula copies the keys.
        return None
    if (scores := _Scores.of(softmax.operands[0], op)) is None:
        return None
    shapes: list[Shape] = [shape_of(x) or () for x in (*scores.product.operands, op.operands[1])]
    if not _suit_the_kernel(*shapes) or not (scores.mask is None or _is_cheap_mask(scores.mask, shapes[0])):
        return None
    keys, values = Factor.of(scores.product.operands[1]), Factor.of(op.operands[1])
    if keys.group != values.group or not any(step.op_type == "Transpose" for step in keys.steps):
        return None  # Keys that are stored transposed would have to be copied.

    query, scale = scaling(scores.product.operands[0]) or (scores.product.operands[0], 1)
    scale, steps = scale * scores.scale, list(keys.steps)
    for step in reversed(keys.steps):
        if step.op_type == "Cast":
            break
        if scaled := scaling(step.result):
            scale *= scaled[1]
            steps.remove(step)
    if not float(_LIMITS.tiny) < scale < float(_LIMITS.max):
        return None
    if keys.group > 1 and sizes.at_most(shapes[0][2], _FEWEST_GROUPED_ROWS - 1):
        return None
    key = b.Transpose(keys._replace(steps=steps).distinct_heads(b), perm=[0, 1, 3, 2])
    mask = None if scores.mask is None else b.wrap(scores.mask)
    return _attend(b, b.wrap(query), key, values.distinct_heads(b), mask, scale, keys.group)


def _attend(
    b: Fuser, query: Value, key: Value, value: Value, mask: Value | None, scale: float, group: int
) -> list[Value]:
    """The kernel fails on empty tensors. Where sizes are open, an If keeps those from it."""
    batch, heads, rows, _ = b.sizes(query)
    columns, value_width = b.size(key, 2), b.size(value, 3)
    added = None if mask is None else _kernel_mask(b, mask, query, key)
    shape, product = b.vector([batch, heads, rows, value_width]), grouped_product(b, query, group)

    def fused() -> list[Value]:
        y = b.Attention(query, key, value, added, scale=scale)
        return [b.refine(y, (*query.shape[:3], value.shape[3]))]

    def otherwise() -> list[Value]:
        if group == 1:
            return [b.full(shape, 0, DType.F32)]
        scores = product(query, b.Transpose(key, perm=[0, 1, 3, 2]), scale)
        return [product(b.Softmax(scores if mask is None else scores + mask, axis=3), value, 1)]

    least = rows - (_FEWEST_GROUPED_ROWS - 1) if group > 1 else rows
    for size in (batch, columns):
        if not sizes.at_most(1, dim_of(size)):
            least = b.minimum(least, size)
    return b.branch(least > 0, fused, otherwise)
