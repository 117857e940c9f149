"""Tensors in row-major order, a block at a time, so that a large one is never in memory as a whole."""

import math
from collections.abc import Iterator

import numpy as np

from .tensors import Array, TensorData

CHUNK_BYTES = 1 << 20
BLOCK_BYTES = 1 << 26
"""Each block of a transposed matrix takes a read for every row in the file, so fewer blocks are quicker."""

_TILE = 128


def in_blocks(data: TensorData, most_bytes: int) -> Iterator[memoryview]:
    """The bytes of a tensor, from parts of about `most_bytes` if it can be cut."""
    axis = next((axis for axis, size in enumerate(data.shape) if size > 1), None)
    if axis is not None and data.nbytes > most_bytes:
        size = data.shape[axis]
        step = math.ceil(size / math.ceil(data.nbytes / most_bytes))
        if data.sliced(axis, 0, step):
            for start in range(0, size, step):
                part = data.sliced(axis, start, min(start + step, size))
                assert part is not None
                yield from in_blocks(part, most_bytes)
            return
    array = data.read()
    yield from row_major_chunks(array.reshape(-1) if array.flags.c_contiguous else array.squeeze())


def row_major_chunks(array: Array) -> Iterator[memoryview]:
    """The bytes of an array of any strides, without a full copy of it."""
    fitting = CHUNK_BYTES * len(array) // max(array.nbytes, 1)
    rows = max(fitting, min(_TILE, 16 * (fitting + 1)))
    for first in range(0, len(array), rows):
        part = array[first : first + rows]
        block = np.empty(part.shape, part.dtype)
        # A plain copy of a transposed matrix would use one element of each cache line that it loads.
        columns = _TILE if part.ndim == 2 and part.strides[0] < part.strides[1] else max(part.shape[-1], 1)
        for column in range(0, part.shape[-1], columns):
            block[..., column : column + columns] = part[..., column : column + columns]
        yield block.reshape(-1).view(np.uint8).data
