"""An Attention node whose operands suit ONNX Runtime's kernel."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....dialects.onnx.builder import Size, Value, dim_of
from ....dialects.onnx.matching import producer, transpose_order
from ....ir import sizes
from ....support.dtypes import DType
from .fuser import Fuser

LOWEST = float(np.finfo(np.float32).min)
_SWAPPED = 0, 2, 1, 3
_MANY_TOKENS = 128
"""The kernel reads shared keys anew for each head, which costs time if they are many and the queries few."""


class Operands(NamedTuple):
    """The heads are the second of four axes, or lie side by side in the last of three."""

    query: Value
    key: Value
    value: Value
    mask: Value | None


def wants_folding(rows: sizes.Dim, columns: sizes.Dim) -> bool:
    """Whether few queries may meet many keys, as they do in a cache."""
    are_few = sizes.at_most(columns, rows) or sizes.at_most(columns, _MANY_TOKENS - 1)
    return not are_few and not sizes.at_most(_MANY_TOKENS, rows)


def is_for_each_head(mask: sizes.Shape) -> bool:
    return mask[-3:-2] not in ((), (1,))


def attend(b: Fuser, given: Operands, scale: float, group: int, has_new_keys: bool) -> Value:
    """The kernel fails on an empty batch and on a length of 0. Padding keeps those from it, or else an If.

    Padding copies, even if it adds nothing. That is slight beside a layer that has just computed the keys,
    and less than the transposes that flat operands save. A look into a cache would take twice as long.
    """
    query, key, value, mask = given
    batch, heads, rows, _ = b.sizes(query)
    columns, width = b.size(key, 2), b.size(value, 3)
    operands = given._replace(mask=None if mask is None else _kernel_mask(b, mask, rows, columns))
    fold = _heads_per_matrix(b, rows, group) if wants_folding(dim_of(rows), dim_of(columns)) else 1
    if mask is not None and is_for_each_head(mask.shape):
        fold = group  # Version 1.24 wants as many heads in a mask as in the keys.
    flat = _flat(b, operands) if dim_of(fold) == 1 else None
    doubtful = [size for size in (batch, rows, columns) if dim_of(size) not in b.positive]
    shape = (*query.shape[:3], dim_of(width))
    if doubtful and not (flat or has_new_keys):
        fused, zeros = _kernel(b, operands, scale, fold), b.vector([batch, heads, rows, width])
        least = doubtful[0] if len(doubtful) == 1 else b.Min(*doubtful)
        (y,) = b.branch(least > 0, lambda: [b.refine(fused(), shape)], lambda: [b.full(zeros, 0, DType.F32)])
        return y
    operands = _padded(b, flat or operands)
    if flat:
        y = b.Attention(*operands, scale=scale, q_num_heads=heads, kv_num_heads=b.size(key, 1))
    else:
        y = _kernel(b, operands, scale, fold)()
    y = b.Slice(y, [0, 0], [batch, rows], [0, operands.query.rank - 2]) if doubtful else y
    if flat:
        y = b.refine(y, (*flat.query.shape[:2], dim_of(heads * width)))
        y = b.Transpose(b.Reshape(y, [0, 0, heads, width]), perm=_SWAPPED)
    return b.refine(y, shape)


def _flat(b: Fuser, operands: Operands) -> Operands | None:
    """The operands from before a transpose took their heads out of the tokens, if all are like that."""
    sources = list[Value]()
    for x in operands[:3]:
        source, axes = x.ssa, (0, 1, 2, 3)
        while (step := producer(source, "Transpose")) and (order := transpose_order(step)):
            source, axes = step.operands[0], tuple(order[axis] for axis in axes)
        if axes != _SWAPPED or not all(isinstance(size, int) for size in x.shape[1::2]):
            return None
        sources.append(b.wrap(source))
    query, key, value = (b.Reshape(x, [0, 0, b.size(x, 2) * b.size(x, 3)]) for x in sources)
    return Operands(query, key, value, operands.mask)


def _kernel_mask(b: Fuser, mask: Value, rows: Size, columns: Size) -> Value:
    """The kernel does not broadcast a mask's rows or columns, and gives zeros for a row that is masked out.

    It counts the lowest f32 as masked, where softmax gives equal weights. Half of that swallows the scores as
    well. A row of -inf must give NaN, which is what a factor of 0 makes of it.
    """
    mask = b.unsqueeze(mask, range(4 - mask.rank))
    peak = b.ReduceMax(mask, [3])
    factor = b.Where(peak > LOWEST, 1, b.Where(peak < LOWEST, 0, b.constant(0.5)))
    return b.refine(
        b.expand(mask * factor, [rows, columns]), (*mask.shape[:2], dim_of(rows), dim_of(columns))
    )


def _padded(b: Fuser, operands: Operands) -> Operands:
    """With zeros where an axis is empty. Without keys the result is 0, so zeros also precede the queries."""
    query, key, value, mask = operands
    batch, rows, columns = b.size(query, 0), b.size(query, -2), b.size(key, -2)

    def lack(size: Size) -> Size:
        return 0 if dim_of(size) in b.positive else 1 - b.minimum(size, 1)

    def pad(x: Value, samples: Size, tokens: Size, last: Size = 0) -> Value:
        before = [samples, *[0] * (x.rank - 3), tokens, last]
        return x if all(dim_of(count) == 0 for count in before) else b.Pad(x, [*before, *[0] * x.rank])

    samples, keys, queries = lack(batch), lack(columns), lack(rows)
    if dim_of(keys) != 0 and not sizes.same(dim_of(rows), dim_of(columns)):
        queries = queries + keys * rows
    if mask is not None:
        mask = pad(mask, 0 if mask.shape[0] == 1 else samples, queries, keys)
    return Operands(pad(query, samples, queries), pad(key, samples, keys), pad(value, samples, keys), mask)


def _heads_per_matrix(b: Fuser, rows: Size, group: int) -> Size:
    """A whole group while the queries are few. Otherwise one, since each matrix gets one thread."""
    if group == 1 or isinstance(rows, int):
        return group
    return b.Where(rows < _MANY_TOKENS, b.constant(group), 1)


def _kernel(b: Fuser, operands: Operands, scale: float, fold: Size) -> Callable[[], Value]:
    """So many heads become the rows of one. What layers can share is built at once, outside any branch."""
    if dim_of(fold) == 1:
        return lambda: b.Attention(*operands, scale=scale)
    query, key, value, mask = operands
    heads, rows = b.size(query, 1), b.size(query, 2)
    together, apart = b.vector([0, heads // fold, rows * fold, 0]), b.vector([0, heads, rows, 0])
    if mask is not None:
        mask = b.Tile(mask, [1, 1, fold, 1]) if mask.shape[1] == 1 else b.Reshape(mask, together)
    return lambda: b.Reshape(b.Attention(b.Reshape(query, together), key, value, mask, scale=scale), apart)
