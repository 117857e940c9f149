"""Measuring and converting constants, a piece at a time."""

import math
from typing import NamedTuple

import numpy as np

from ....ir.computed import Computed, arrays_of
from ....ir.tensors import INLINE_LIMIT, Dense, DenseAttr, TensorData
from ....ir.weights import Weight
from ....support.dtypes import DIGITS, DType, largest_finite, top_exponent

_LONGEST_VECTOR = 1 << 12
FEW_COORDINATES = 4
SURELY_A_MASK = 1e9


class Extent(NamedTuple):
    """Of the finite elements, and 0."""

    low: float = 0.0
    high: float = 0.0
    least: float = math.inf
    """The smallest magnitude but 0, if there are few elements."""

    @property
    def peak(self) -> float:
        return max(-self.low, self.high)

    @property
    def smallest(self) -> float:
        return min(self.least, self.peak)


def smallest_normal(dtype: DType) -> float:
    return math.ldexp(1, 2 - top_exponent(dtype))


def overflows(magnitude: float, dtype: DType) -> bool:
    """Whether it rounds to infinity."""
    return magnitude >= largest_finite(dtype) + math.ldexp(1, top_exponent(dtype) - DIGITS[dtype] - 1)


def is_mask(extent: Extent, dtype: DType) -> bool:
    """Whether what does not fit `dtype` can be taken to stand for infinity."""
    return overflows(extent.peak, dtype) and (
        extent.high >= SURELY_A_MASK or not overflows(extent.high, dtype)
    )


def extent_of(data: TensorData) -> Extent:
    if isinstance(data, Weight):  # In the order of the file it can be streamed.
        data = data.transposed(tuple(sorted(range(len(data.shape)), key=data.strides.__getitem__))[::-1])
    found = Extent()
    for part in arrays_of(data) if data.numel else ():
        part = part if data.dtype.itemsize >= 4 else part.astype(np.float32)
        low, high = float(part.min(initial=0)), float(part.max(initial=0))
        if not math.isfinite(low + high):
            part = part[np.isfinite(part)]
            low, high = float(part.min(initial=0)), float(part.max(initial=0))
        least = np.abs(part[part != 0]).min(initial=math.inf) if data.numel <= _LONGEST_VECTOR else math.inf
        found = Extent(min(found.low, low), max(found.high, high), min(found.least, float(least)))
    return found


def is_large(data: TensorData) -> bool:
    return data.numel > _LONGEST_VECTOR


def is_bulky(data: TensorData) -> bool:
    """Whether it is more than a vector, such as a bias, whose size does not matter."""
    return is_large(data) or sum(size > 1 for size in data.shape) > 1


def is_geometric(shape: tuple[int, ...]) -> bool:
    """Whether a matrix may well hold coordinates, or transform them."""
    is_thin = len(shape) < 2 or (len(shape) <= 3 and min(shape[-2:]) <= FEW_COORDINATES)
    return is_thin or math.prod(shape) <= INLINE_LIMIT


def converted(data: TensorData, dtype: DType) -> TensorData:
    if data.dtype is dtype:
        return data
    cast = Computed(dtype, data.shape, "Cast", (data,), (("to", dtype.onnx),))
    is_pending = not isinstance(data, Dense) and data.numel and cast.is_within_limits
    return cast if is_pending else DenseAttr.of(cast.read()).data


def saturated(data: TensorData, dtype: DType) -> TensorData:
    """Finite elements stay finite."""
    array, top = data.read().astype(np.float64), largest_finite(dtype)
    return DenseAttr.of(np.where(np.isinf(array), array, array.clip(-top, top)).astype(dtype.numpy)).data
