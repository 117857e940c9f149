"""Tensors as PyTorch has them: sizes, strides and an offset into a storage that can be written."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from .values import Readable, Tensor


class Geometry(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @staticmethod
    def dense(shape: tuple[int, ...], order: Sequence[int] | None = None) -> "Geometry":
        """Without gaps, with the axes in this order from the outermost."""
        strides, step = [0] * len(shape), 1
        for axis in reversed(range(len(shape)) if order is None else order):
            strides[axis], step = step, step * max(shape[axis], 1)
        return Geometry(shape, tuple(strides))

    @staticmethod
    def of_positions(positions: Array) -> "Geometry | None":
        """The geometry that has its elements at these positions, if there is one."""
        shape = positions.shape
        if not positions.size:
            return Geometry.dense(shape)
        offset, steps = int(positions.flat[0]), Geometry.dense(shape).strides
        strides = (int(positions.flat[step]) - offset if size > 1 else 1 for size, step in zip(shape, steps))
        found = Geometry(shape, tuple(strides), offset)
        return found if min(found.strides, default=0) >= 0 and (found.positions == positions).all() else None

    @property
    def positions(self) -> Array:
        grid = np.indices(self.shape, np.int64, sparse=True)
        return np.asarray(sum((line * step for line, step in zip(grid, self.strides)), np.int64(self.offset)))

    @property
    def end(self) -> int:
        last = sum((size - 1) * stride for size, stride in zip(self.shape, self.strides))
        return 0 if 0 in self.shape else self.offset + last + 1

    @property
    def long_axes(self) -> list[int]:
        """Those whose stride means something, from the largest stride."""
        axes = [axis for axis, size in enumerate(self.shape) if size > 1 and self.strides[axis]]
        return [] if 0 in self.shape else sorted(axes, key=lambda axis: -self.strides[axis])

    @property
    def may_overlap(self) -> bool:
        reach = 0
        for stride, size in sorted(zip(self.strides, self.shape)):
            if size > 1 and stride <= reach:
                return 0 not in self.shape
            reach += (size - 1) * stride
        return False

    def is_dense(self, order: Sequence[int] | None = None) -> bool:
        pairs = zip(self.shape, self.strides, Geometry.dense(self.shape, order).strides)
        return not math.prod(self.shape) or all(size == 1 or a == b for size, a, b in pairs)


class Storage:
    """The last write is held back, since most tensors are only ever read and written as a whole."""

    def __init__(self, geometry: Geometry, tensor: Tensor) -> None:
        self.size, self.dtype = geometry.end, tensor.array.dtype
        self.writes = 0
        self.kin = [self]
        """The storages that may or may not be this one in PyTorch."""
        self.is_in_doubt = False
        self._buffer: Array | None = None
        self._last, self._is_held_back = (geometry, tensor), True

    def read(self, geometry: Geometry) -> Tensor:
        if self.is_in_doubt:
            raise CompileError("reads a tensor that may or may not share memory with one that was written")
        return self._last[1] if geometry == self._last[0] else Tensor(self._window(geometry).copy())

    def write(self, geometry: Geometry, tensor: Tensor) -> None:
        if geometry.may_overlap:  # An element that stays must not undo the change to its twin.
            window = self._window(geometry)
            changed = (window != tensor.array) & ((window == window) | (tensor.array == tensor.array))
            window[changed] = tensor.array[changed]
            self._last = geometry, Tensor(window.copy())
        else:
            if geometry != self._last[0]:
                self._window(geometry)
            self._last, self._is_held_back = (geometry, tensor), True
        self.writes += 1
        for other in self.kin:
            other.is_in_doubt |= other is not self

    def may_be(self, other: "Storage") -> None:
        if self.kin is not other.kin:
            other.kin += self.kin
            for each in self.kin:
                each.kin = other.kin

    def _window(self, geometry: Geometry) -> Array:
        if self._buffer is None:
            self._buffer = np.zeros(self.size, self.dtype)
        if self._is_held_back:
            self._is_held_back = False
            self._window(self._last[0])[...] = self._last[1].array
        strides = [stride * self.dtype.itemsize for stride in geometry.strides]
        return np.lib.stride_tricks.as_strided(self._buffer[geometry.offset :], geometry.shape, strides)


class Reference(Readable):
    """`is_certain` says that PyTorch would lay it out with these very strides."""

    def __init__(self, storage: Storage, geometry: Geometry, is_certain: bool = True) -> None:
        self.storage, self.geometry, self.is_certain = storage, geometry, is_certain

    @staticmethod
    def new(tensor: Tensor, geometry: Geometry | None = None, is_certain: bool = True) -> "Reference":
        geometry = geometry or Geometry.dense(tensor.array.shape)
        return Reference(Storage(geometry, tensor), geometry, is_certain or len(geometry.long_axes) < 2)

    def read(self) -> Tensor:
        return self.storage.read(self.geometry)

    def become(self, other: "Reference") -> None:
        """Change under every name, as by `t_`."""
        self.storage, self.geometry, self.is_certain = other.storage, other.geometry, other.is_certain
