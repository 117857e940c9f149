"""Grouped-query attention without copies of keys and values: a group of heads is one matrix."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import Replacement, producer, remake, sole_producer, transpose_order
from ....ir import sizes
from ....ir.types import shape_of
from .fuser import FUSIONS, OLDEST_BUILT_OPSET, Fuser, scalar_of, scaling


class Repetition(NamedTuple):
    """Each slice along `axis` stands so many `times` in a row. `once` has an axis of 1 for the copies."""

    once: SSAValue
    axis: int
    times: int

    @staticmethod
    def of(value: SSAValue) -> "Repetition | None":
        reshape = producer(value, "Reshape")
        expand = producer(reshape.operands[0] if reshape else value, "Expand")
        if expand is None:
            return None
        small, large, merged = shape_of(expand.operands[0]), shape_of(expand.result), shape_of(value)
        if not (small and large and merged) or len(small) != len(large):
            return None
        grown = [axis for axis, pair in enumerate(zip(small, large)) if not sizes.same(*pair)]
        if len(grown) != 1 or not isinstance(count := large[axis := grown[0]], int) or small[axis] != 1:
            return None
        if count < 2 or (reshape and not axis):
            return None
        if reshape is None:
            return Repetition(expand.operands[0], axis, count)
        joined = (*large[: axis - 1], sizes.mul(large[axis - 1], count), *large[axis + 1 :])
        return Repetition(expand.operands[0], axis - 1, count) if sizes.same_shape(joined, merged) else None


class Factor(NamedTuple):
    """The right side of a product: transposes, casts and scalings of `source`, whose heads may repeat."""

    source: SSAValue
    steps: Sequence[OnnxOp]
    repetition: Repetition | None

    @staticmethod
    def of(value: SSAValue) -> "Factor":
        steps, axis = list[OnnxOp](), len(shape_of(value) or ()) - 3
        while isinstance(op := value.owner, OnnxOp):
            if op.name == "onnx.Transpose" and (order := transpose_order(op)) and axis >= 0:
                value, axis = op.operands[0], order[axis]
            elif op.name == "onnx.Cast":
                value = op.operands[0]
            elif scaled := scaling(value):
                value = scaled[0]
            else:
                break
            steps.insert(0, op)
        repetition = Repetition.of(value)
        return Factor(value, steps, repetition if repetition and repetition.axis == axis else None)

    @property
    def group(self) -> int:
        """How many heads in a row are equal."""
        return self.repetition.times if self.repetition else 1

    def distinct_heads(self, b: Fuser) -> Value:
        x = b.wrap(self.repetition.once if self.repetition else self.source)
        if self.repetition and x.rank > b.wrap(self.source).rank:
            axis, added = self.repetition.axis + 1, producer(x.ssa, "Unsqueeze")
            shape = (*x.shape[:axis], *x.shape[axis + 1 :])
            is_undone = added and sizes.same_shape(shape_of(added.operands[0]) or (), shape)
            x = b.wrap(added.operands[0]) if added and is_undone else b.Squeeze(x, [axis])
        for step in self.steps:
            x = _again(b, step, x)
        return x


def _again(b: Fuser, step: OnnxOp, x: Value) -> Value:
    operands = (x if scalar_of(each) is None else b.wrap(each) for each in step.operands)
    return b.one(step.op_type, *operands, **step.onnx_attributes)


def grouped_product(b: Fuser, query: Value, group: int) -> Callable[[Value, Value, float], Value]:
    """`product(x, y, scale)`, for any x with the heads and rows of `query`, and a y with a head per group."""
    heads, rows, kept = b.size(query, -3), b.size(query, -2), [0] * (query.rank - 3)
    # A 0 copies a size. That is right for no rows too.
    together, apart = (
        b.vector([*kept, *pair, 0]) for pair in ((heads // group, rows * group), (heads, rows))
    )
    *_, head_count, row_count, _ = query.shape

    def reshaped(x: Value, target: Value, *middle: sizes.Dim) -> Value:
        return b.refine(b.Reshape(x, target), (*x.shape[:-3], *middle, x.shape[-1]))

    def product(x: Value, y: Value, scale: float) -> Value:
        x = reshaped(x, together, sizes.floordiv(head_count, group), sizes.mul(row_count, group))
        return reshaped(b.MatMul(x * scale, y), apart, head_count, row_count)

    return product


@FUSIONS("MatMul")
def shared_heads(b: Fuser, op: OnnxOp) -> Replacement:
    left, right = (list(shape_of(x) or ()) for x in op.operands)
    if len(right) < 3 or len(left) != len(right) or not isinstance(left[-3], int) or left[-3] != right[-3]:
        return None
    factor = Factor.of(op.operands[1])
    if factor.group == 1 or b.opset < OLDEST_BUILT_OPSET or not left[-3]:
        return None
    # A runtime multiplies by a number for free only if that stands next to the product.
    scaled = sole_producer(op.operands[0], "Mul", op) and scaling(op.operands[0])
    x, scale = scaled or (op.operands[0], 1)
    return [grouped_product(b, b.wrap(x), factor.group)(b.wrap(x), factor.distinct_heads(b), scale)]


@FUSIONS("Mul Div")
def scale_next_to_product(b: Fuser, op: OnnxOp) -> Replacement:
    """There a runtime does it for free. The Reshape that parts the heads of a group stands in between."""
    reshape = sole_producer(op.operands[0], "Reshape", op)
    product = reshape and sole_producer(reshape.operands[0], "MatMul", op)
    if not (reshape and product and len(shape_of(product.operands[1]) or ()) > 2 and scaling(op.result)):
        return None
    return remake(b, reshape, [_again(b, op, b.wrap(product.result)), reshape.operands[1]])
