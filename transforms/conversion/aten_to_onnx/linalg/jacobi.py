"""Jacobi's method: plane rotations of a whole batch in f64, until none is left to make.

Step r rotates at once all pairs of rows with i + j = r modulo n, so that n steps are a sweep over all pairs.
A matrix that is not finite gives NaN throughout.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from .....dialects.onnx.builder import Size, Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from .matrices import identity, is_any, total

_MOST_SWEEPS = 100
_ROUNDING = 2.0**-51
_NEGLIGIBLE = 1e-120  # Beside 1. The squares of smaller products would underflow.
_SHORT_ROW = 8


class Rotated(NamedTuple):
    rows: Value
    """What the rotations have made of the matrix, divided by `scale`."""
    rotation: Value
    """Their product, as it acts on the rows."""
    scale: Value
    """[..., 1]"""
    is_settled: Value


class _Pairs(NamedTuple):
    """For each row, the symmetric 2x2 matrix that its rotation with its partner is to make diagonal."""

    mine: Value
    theirs: Value
    shared: Value
    matters: Value


class _Jacobi:
    def __init__(self, b: OnnxBuilder, a: Value) -> None:
        self.b, self.a, self.n = b, a, b.size(a, -2)
        # Elementwise kernels are quick only along a long last axis, so short rows go ahead of the batch.
        is_short = isinstance(length := a.shape[-1], int) and length <= _SHORT_ROW
        self.axis = 0 if is_short else a.rank - 2
        self.order = list(range(a.rank - 2))
        self.order[self.axis : self.axis] = [a.rank - 2, a.rank - 1]
        self.own = b.arange(self.n)

    def per_row(self, x: Value) -> Value:
        return self.b.unsqueeze(x, [axis for axis in range(self.a.rank) if axis != self.axis])

    def of_partner(self, x: Value, partner: Value) -> Value:
        return self.b.refine_like(self.b.Gather(x, partner, axis=self.axis), x)

    def run(
        self,
        pairs_of: Callable[[Value, Value], _Pairs],
        apply: Callable[[Value, Callable[[Value], Value]], Value],
    ) -> Rotated:
        b, a, n = self.b, self.a, self.n

        def step(trip: Value, x: Value, rotation: Value, quiet: Value) -> list[Value]:
            partner = (trip - self.own) % b.maximum(n, 1)
            mine, theirs, shared, matters = pairs_of(x, partner)
            ahead = self.per_row(b.cast(b.Sign(partner - self.own), DType.F64))
            turns, gap = matters & b.cast(ahead, DType.BOOL), (theirs - mine) * 0.5
            side = b.Sign(b.Sign(gap) * 2 + ahead)  # Partners must turn opposite ways at a gap of 0 too.
            tangent = b.Where(turns, shared / (gap + side * b.Sqrt(gap * gap + shared * shared)), 0)
            cosine = 1 / b.Sqrt(tangent * tangent + 1)
            sine = tangent * cosine

            def turn(y: Value) -> Value:
                return b.refine_like(y * cosine - self.of_partner(y, partner) * sine, y)

            return [apply(x, turn), turn(rotation), b.Where(is_any(b, turns), 0, quiet + 1)]

        def is_unsettled(*carried: Value) -> Value:
            return carried[-1] < n

        zero_or_nan = total(b, a - a, -2, -1)
        scale = _power_of_two(b, b.ReduceMax(b.Abs(a), [a.rank - 2, a.rank - 1])) + zero_or_nan
        start = [b.permute(x, self.order) for x in (a / scale, identity(b, a, n, n) + zero_or_nan)]
        *ends, quiet = b.loop(n * _MOST_SWEEPS, [*start, b.constant(0)], step, while_=is_unsettled)
        rows, rotation = (b.permute(x, [self.order.index(axis) for axis in range(a.rank)]) for x in ends)
        return Rotated(rows, rotation, b.squeeze(scale, [-1]), quiet >= n)


def _power_of_two(b: OnnxBuilder, near: Value) -> Value:
    """Dividing by it rounds nothing."""
    return b.Pow(2.0, b.Min(b.Ceil(b.Log(b.Where(near > 0, near, 1)) / math.log(2)), 1023))


def orthogonalize_rows(b: OnnxBuilder, a: Value, length: Size) -> Rotated:
    """There must be no more rows than their `length`."""
    jacobi = _Jacobi(b, a)
    tolerance = b.Sqrt(b.cast(length, DType.F64)) * _ROUNDING

    def products(x: Value, partner: Value) -> _Pairs:
        mine, shared = (total(b, x * y, jacobi.axis + 1) for y in (x, jacobi.of_partner(x, partner)))
        theirs = jacobi.of_partner(mine, partner)
        # A sum may round differently in each row, and partners must agree on their angle.
        shared = (shared + jacobi.of_partner(shared, partner)) * 0.5
        is_skewed = b.Abs(shared) > b.Sqrt(mine * theirs) * tolerance
        return _Pairs(mine, theirs, shared, is_skewed & (b.Min(mine, theirs) > _NEGLIGIBLE))

    return jacobi.run(products, lambda x, turn: turn(x))


def diagonalize(b: OnnxBuilder, a: Value) -> Rotated:
    """Rotate the rows and the columns of symmetric matrices."""
    jacobi = _Jacobi(b, a)
    across = jacobi.axis + 1

    def elements(x: Value, partner: Value) -> _Pairs:
        one_column = [1 if axis == across else size for axis, size in enumerate(b.sizes(x))]
        mine, shared = (
            b.GatherElements(x, b.expand(jacobi.per_row(index), one_column), axis=across)
            for index in (jacobi.own, partner)
        )
        theirs = jacobi.of_partner(mine, partner)
        least = b.Sqrt(b.Abs(mine * theirs)) * _ROUNDING + _NEGLIGIBLE
        return _Pairs(mine, theirs, shared, b.Abs(shared) > least)

    def on_both_sides(x: Value, turn: Callable[[Value], Value]) -> Value:
        turned = turn(b.move_axis(turn(x), across, jacobi.axis))
        # No rotation would remove what rounding leaves asymmetric.
        return b.refine_like((turned + b.move_axis(turned, across, jacobi.axis)) * 0.5, x)

    return jacobi.run(elements, on_both_sides)
