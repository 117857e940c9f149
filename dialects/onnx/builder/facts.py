"""What is known of a value before the model runs."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Attribute

from ....ir.sizes import Expr, Shape
from ....ir.tensors import Array, Dense, TensorData
from ....ir.types import TensorInfo, tensor_info, tensor_type
from ....support.dtypes import DType, Kind
from .. import SequenceType

MOST_CONTENTS = 64


class Facts(NamedTuple):
    """`contents` lists the elements of a small tensor: numbers, symbolic sizes, or None where unknown.

    For a sequence, the dtype and shape are those of its elements.
    """

    dtype: DType
    shape: Shape | None
    contents: tuple[Any, ...] | None = None
    sequence: bool = False

    @staticmethod
    def of_type(type: Attribute) -> "Facts | None":
        sequence = type.__class__ is SequenceType
        info = tensor_info(type.element if sequence and isinstance(type, SequenceType) else type)
        return info and Facts(*info, None, sequence)

    @staticmethod
    def of_array(array: Array) -> "Facts":
        dtype = DType.from_numpy(array.dtype)
        if array.size > MOST_CONTENTS or dtype.is_complex:
            return Facts(dtype, array.shape)
        elements = (array.astype(np.float64) if dtype.is_float else array).reshape(-1).tolist()
        # Facts are cache keys, and -0.0 would be taken for 0.0.
        exact = not any(x == 0 and math.copysign(1, x) < 0 for x in elements)
        return Facts(dtype, array.shape, tuple(elements) if exact else None)

    @staticmethod
    def of_data(data: TensorData) -> "Facts":
        # Without the values of small float weights, repeated layers have equal facts, and share cached work.
        wanted = data.numel <= (MOST_CONTENTS if data.dtype.kind < Kind.FLOAT else 1)
        return _of_small_data(data) if wanted else Facts(data.dtype, data.shape)

    @property
    def info(self) -> TensorInfo:
        return TensorInfo(self.dtype, self.shape)

    @property
    def type(self) -> Attribute:
        tensor = tensor_type(self.dtype, self.shape)
        return SequenceType(tensor) if self.sequence else tensor

    @property
    def static_shape(self) -> tuple[int, ...] | None:
        sizes = tuple(dim for dim in self.shape or () if isinstance(dim, int))
        return sizes if sizes == self.shape else None

    @property
    def is_small(self) -> bool:
        """Whether contents are tracked for a value of this type."""
        shape = self.static_shape
        small = shape is not None and math.prod(max(size, 1) for size in shape) <= MOST_CONTENTS
        return small and not self.sequence

    @property
    def is_constant(self) -> bool:
        return self.contents is not None and not any(x is None or isinstance(x, Expr) for x in self.contents)

    @property
    def array(self) -> Array | None:
        """The elements, if they are all known numbers."""
        return (
            np.array(self.contents, self.dtype.numpy).reshape(self.static_shape) if self.is_constant else None
        )

    @property
    def elements(self) -> tuple[Any, ...] | None:
        """The contents, or as many Nones if only their number is known."""
        if self.contents is None and self.is_small:
            return (None,) * math.prod(self.static_shape or ())
        return self.contents

    def join(self, other: "Facts") -> "Facts":
        """What holds of a value of which either set of facts holds. The dtypes must agree."""
        contents = self.contents if self == other else None
        return Facts(*self.info.join(other.info), contents, self.sequence)

    def refined(self, shape: Shape | None) -> "Facts":
        """These facts, with whatever more the equally true `shape` tells."""
        if shape is None or shape == self.shape or (self.shape is not None and len(self.shape) != len(shape)):
            return self
        if self.shape is not None:
            shape = tuple(a if b is None or isinstance(a, int) else b for a, b in zip(self.shape, shape))
        return self._replace(shape=shape)


def _of_small_data(data: TensorData) -> Facts:
    return _of_dense(data) if isinstance(data, Dense) else Facts.of_array(data.read())


@lru_cache(maxsize=1024)
def _of_dense(data: Dense) -> Facts:
    return Facts.of_array(data.read())
