"""Rounding a matrix to few bits, knowing nothing but the matrix.

Each row belongs to one input, and each column to one sum. A weight becomes
`(level - zero point) * scale * factor`. Each block of a column has a scale and a zero point, and each row
a factor.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..support.dtypes import DType
from .tensors import Array

_TILE = 1 << 16  # Elements that are worked on at once. They stay in the processor's cache.
_LEAST_FACTOR = 2.0**-6
_TOP_LEVEL = 15
_SPANS = (15, 14.5, 15.5, 16, 16.5, 17)
"""The steps that a block's range is tried with. More than 15 clip its ends, to give the rest finer steps."""


class Rounded(NamedTuple):
    """Levels of eight bits are signed, and their zero points are all 0."""

    levels: Array
    scales: Array
    zero_points: Array
    factors: Array


def round_matrix(matrix: Array, bits: int, block: int, scale_type: DType) -> Rounded:
    rows, columns = matrix.shape
    grid, integer = (-(-rows // block), columns), np.uint8 if bits == 4 else np.int8
    factors, importance = _balance(matrix)
    factors = factors.astype(scale_type.numpy)
    result = Rounded(
        np.empty(matrix.shape, integer), np.empty(grid, scale_type.numpy), np.zeros(grid, integer), factors
    )
    for down, across in _tiles(rows, columns, block):
        tile = matrix[down, across].astype(np.float32) / factors[down, None].astype(np.float32)
        x, place = _blocks(tile, block), (slice(down.start // block, -(-down.stop // block)), across)
        if bits == 4:
            steps, zero = _search(x, _blocks(importance[down, None], block))
            low, high = -zero, _TOP_LEVEL - zero
        else:
            steps, zero, low, high = np.abs(x).max(0) / 127, 0, -127, 127
        scales = _stored(steps, scale_type)
        levels = np.clip(np.rint(x / scales.astype(np.float32)), low, high) + zero
        result.scales[place], result.zero_points[place] = scales, zero
        result.levels[down, across] = levels.swapaxes(0, 1).reshape(-1, tile.shape[1])[: len(tile)]
    return result


def _tiles(rows: int, columns: int, block: int) -> Iterator[tuple[slice, slice]]:
    height = min(rows, block * max(1, 256 // block))
    width = max(1, _TILE // height)
    for left in range(0, columns, width):
        for top in range(0, rows, height):
            yield slice(top, min(top + height, rows)), slice(left, left + width)


def _blocks(tile: Array, block: int) -> Array:
    """As [place in the block, block, column], so that NumPy reduces long runs. Zeros fill the last block."""
    if len(tile) % block:
        tile = np.pad(tile, ((0, -len(tile) % block), (0, 0)))
    return np.ascontiguousarray(tile.reshape(-1, block, tile.shape[1]).swapaxes(0, 1))


def _balance(matrix: Array) -> tuple[Array, Array]:
    """For each row its factor, and how much its errors count.

    Training gives small weights to an input that is large, and a shared scale would round them away. So a
    row that is smaller than most is scaled up. One that is larger keeps its size, and gets more care.
    """
    rows, columns = matrix.shape
    power = np.zeros(rows)
    for _, across in _tiles(rows, columns, rows):
        squares = np.square(matrix[:, across].astype(np.float32))
        power += (squares / _or_one(squares.sum(0))).sum(1)
    size = np.sqrt(power / _or_one(np.median(power))).astype(np.float32)
    return np.clip(size, _LEAST_FACTOR, 1), np.square(np.maximum(size, 1))


def _search(x: Array, importance: Array) -> tuple[Array, Array]:
    """The step and the zero point that leave the least squared error, of those tried, for each block."""
    low, high = np.minimum(x.min(0), 0), np.maximum(x.max(0), 0)
    extent = _or_one(high - low)
    x, middle = x / extent, (low + high) / (2 * extent)
    weighted, levels = x * importance, np.empty_like(x)
    best = np.zeros((3, *extent.shape), np.float32)
    for span in _SPANS:
        zero = np.clip(np.rint(_TOP_LEVEL / 2 - middle * span), 0, _TOP_LEVEL)
        np.rint(np.multiply(x, span, out=levels), out=levels)
        np.minimum(np.maximum(levels, -zero, out=levels), _TOP_LEVEL - zero, out=levels)
        overlap = np.einsum("kbn,kbn->bn", levels, weighted)
        step = overlap / _or_one(np.einsum("kbn,kb->bn", np.square(levels, out=levels), importance[..., 0]))
        explained = overlap * step  # What a least-squares fit takes off the error.
        best = np.where(explained > best[0], (explained, step, zero), best)
    return best[1] * extent, best[2]


def _stored(steps: Array, dtype: DType) -> Array:
    """Rounded up, so that nothing more is clipped, and never 0."""
    steps = _or_one(steps)
    scales = steps.astype(dtype.numpy)
    scales.view(f"u{dtype.itemsize}")[scales.astype(np.float32) < steps] += 1
    return scales


def _or_one(x: Array | np.floating) -> Array:
    return np.where(x > 0, x, np.float32(1))
