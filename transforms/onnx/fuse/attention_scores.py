"""What the softmax of attention reads: a product, scaled, with a mask added or filled in."""

from typing import NamedTuple

from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import RESHAPES, sole_producer
from ....ir import sizes
from ....ir.types import shape_of
from ....support.dtypes import DType
from .attention_kernel import LOWEST, Operands, is_for_each_head
from .fuser import Fuser, either_way, scalar_of, scaling
from .shared_heads import grouped_product

_HIGHEST_FILL = -1e9
"""Ordinary scores could not be shown to lie far above a higher one."""
_LARGEST_SCORE = 1e18
"""Its square is an f32, and half the lowest f32 swallows it."""
_ELEMENTWISE = frozenset(["Add", "Where", "Cast", "Equal", "Greater", "Not"])


class Fill(NamedTuple):
    number: float
    is_where_true: bool

    def apply(self, b: Fuser, mask: SSAValue, scores: Value) -> Value:
        sides = b.constant(self.number, DType.F32), scores
        return b.Where(b.wrap(mask), *(sides if self.is_where_true else sides[::-1]))


class Scores(NamedTuple):
    product: OnnxOp
    scale: float
    mask: SSAValue | None
    fill: Fill | None

    @staticmethod
    def of(value: SSAValue, last: OnnxOp) -> "Scores | None":
        for scores, mask, fill in _readings(value, last):
            scale = 1.0
            while scores.has_one_use() and (scaled := scaling(scores)):
                scores, scale = scaled[0], scale * scaled[1]
            if product := sole_producer(scores, "MatMul", last):
                return Scores(product, scale, mask, fill)
        return None

    def term(self, b: Fuser) -> Value | None:
        """The lowest f32 swallows the scores of a row that is all filled, as a higher fill would not."""
        if self.mask is None or self.fill is None:
            return None if self.mask is None else b.wrap(self.mask)
        low = self.fill._replace(number=min(self.fill.number, LOWEST))
        return low.apply(b, self.mask, b.constant(0, DType.F32))

    def checked(self, b: Fuser, y: Value, operands: Operands, scale: float, group: int) -> Value:
        """A term acts as a fill while all scores are finite and far above it. Otherwise the formula runs."""
        (query, key, value, _), mask, fill = operands, self.mask, self.fill
        if mask is None or fill is None:
            return y
        bound = min(min(-fill.number / 2, _LARGEST_SCORE) / scale, _LARGEST_SCORE)
        squares = [b.ReduceSumSquare(x, keepdims=0) for x in (query, key)]

        def formula() -> list[Value]:
            product = grouped_product(b, query, group)
            scores = fill.apply(b, mask, product(query, b.move_axis(key, -1, -2), scale))
            return [product(b.Softmax(scores, axis=-1), value, 1)]

        return b.branch(squares[0] * squares[1] < bound**2, lambda: [y], formula)[0]


def _readings(value: SSAValue, last: OnnxOp) -> list[tuple[SSAValue, SSAValue | None, Fill | None]]:
    """The ways to take a value for scores, a mask and a fill."""
    if add := sole_producer(value, "Add", last):
        return [(scores, mask, None) for scores, mask in either_way(add)]
    if where := sole_producer(value, "Where", last):
        mask, first, second = where.operands
        ways = (second, Fill(scalar_of(first) or 0, True)), (first, Fill(scalar_of(second) or 0, False))
        return [(scores, mask, fill) for scores, fill in ways if fill.number <= _HIGHEST_FILL]
    return [(value, None, None)]


def is_same_for(heads: int, mask: SSAValue) -> bool:
    """Whether each run of so many matrices is one, as `nn.MultiheadAttention` copies a mask of padding."""
    op, shape = mask.owner, shape_of(mask)
    if shape is None or all(size == 1 for size in shape[:-2]):
        return shape is not None
    if not isinstance(op, OnnxOp) or not op.operands or (before := shape_of(op.operands[0])) is None:
        return False
    if op.op_type == "Expand":
        return shape[-3] == heads and not is_for_each_head(before)
    if op.op_type in RESHAPES:
        return sizes.same_shape(before[-2:], shape[-2:]) and is_same_for(heads, op.operands[0])
    if op.op_type == "ReduceSum":
        return sizes.same_shape(before[:-1], shape[:-1]) and is_same_for(heads, op.operands[0])
    is_head_axis = shape[-3] == heads

    def repeats(x: SSAValue) -> bool:
        if (own := shape_of(x)) is None:
            return False
        is_stretched = {*own[:-2]} <= {1} or (is_head_axis and not is_for_each_head(own))
        return is_stretched or (sizes.same_shape(own[:-2], shape[:-2]) and is_same_for(heads, x))

    return op.op_type in _ELEMENTWISE and all(map(repeats, op.operands))
