"""The values that a model's archive holds, other than Python's own."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..ir.tensors import INLINE_LIMIT, Array, DenseAttr, TensorAttr, contiguous_strides
from ..ir.weights import Record, Source, Weight, WeightAttr
from ..support.dtypes import DType
from ..support.limits import MAX_RANK
from .archive import Archive


@dataclass(frozen=True)
class Tensor:
    """A view of a storage. Tensors are equal if they are the same view, as tied weights are."""

    weight: Weight
    conjugated: bool = False
    negated: bool = False
    on_file: bool = field(default=True, compare=False)
    requires_grad: bool = field(default=False, compare=False)
    archive: Archive | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        weight = self.weight  # That of a weight goes through five objects.
        return hash((weight.record.offset, weight.start, weight.shape, weight.strides))

    @staticmethod
    def view(
        archive: Archive,
        weight: Weight,
        conjugated: bool = False,
        negated: bool = False,
        requires_grad: bool = False,
    ) -> "Tensor":
        """Refuses shapes that NumPy cannot hold, and counts what `expand` makes of a small storage."""
        if len(weight.shape) > MAX_RANK or math.prod(size or 1 for size in weight.shape) >= 2**58:
            raise archive.damaged("a tensor has an impossible shape")
        if weight.nbytes > weight.record.size or conjugated or negated:
            archive.count_unpacked(weight.nbytes)
        return Tensor(weight, conjugated, negated, archive.on_file, requires_grad, archive)

    @staticmethod
    def zeros(dtype: DType, shape: tuple[int, ...], source: Source) -> "Tensor":
        zero = bytes(dtype.itemsize)
        record = Record(Source(source.path, zero), 0, len(zero), zlib.crc32(zero))
        return Tensor(Weight(dtype, shape, record, 0, (0,) * len(shape)), on_file=False)

    @property
    def dtype(self) -> DType:
        return self.weight.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weight.shape

    def attribute(self) -> TensorAttr[Any]:
        weight = self.weight
        small = weight.numel <= INLINE_LIMIT
        if self.on_file and not (small or self.conjugated or self.negated):
            return WeightAttr(weight)
        array = self._elements()
        if self.conjugated and self.dtype.is_complex:
            array = np.conjugate(array)
        if self.negated and self.dtype is not DType.BOOL:
            array = np.negative(array)
        return DenseAttr.of(np.asarray(array), weight.placement)

    def _elements(self) -> Array:
        """Opening the file anew would take longer than all else that is done for a small tensor."""
        weight = self.weight
        is_whole = weight.nbytes == weight.record.size and weight.strides == contiguous_strides(weight.shape)
        if is_whole and self.archive and (raw := self.archive.read_if_open(weight.record)):
            return np.frombuffer(raw, weight.dtype.numpy).reshape(weight.shape)
        return weight.read()


def overlapping(tensors: Iterable[Tensor]) -> set[Tensor]:
    """Those of the tensors that may share memory with a different one."""
    by_storage: dict[object, list[Tensor]] = {}
    for tensor in set(tensors):
        if tensor.weight.numel:
            by_storage.setdefault(tensor.weight.record, []).append(tensor)
    found: set[Tensor] = set()
    for group in (each for each in by_storage.values() if len(each) > 1):
        furthest, *rest = sorted(group, key=lambda tensor: tensor.weight.span)
        for tensor in rest:
            if tensor.weight.span[0] < furthest.weight.span[1]:
                found |= {tensor, furthest}
            furthest = max(furthest, tensor, key=lambda tensor: tensor.weight.span[1])
    return found


FOUR_BITS = "a tensor of the type torch.quint4x2, outside a packed embedding table"


@dataclass(frozen=True)
class QuantizedTensor:
    """`(integers - zero_point) * scale`. With an `axis`, those two have one entry per slice along it."""

    integers: Tensor
    scale: float | Tensor
    zero_point: int | Tensor
    axis: int | None = None
    bits: int | None = None
    """Of a level, if each of the `integers` is a byte with several."""


@dataclass(frozen=True)
class SparseTensor:
    """In the COO layout, or with `offsets` in CSR."""

    offsets: Tensor | None
    indices: Tensor
    values: Tensor
    shape: tuple[int, ...]


@dataclass(eq=False)
class Instance:
    """An object of a TorchScript class. `state` is a dict of attributes, or what `__getstate__` gave."""

    class_name: str
    state: Any = None


@dataclass(frozen=True, eq=False)
class Wrapper:
    """A tensor subclass that holds other tensors, which are in `parts` by attribute."""

    class_name: str
    parts: "dict[str, Tensor | Wrapper | Unsupported]"


@dataclass(frozen=True)
class EnumMember:
    class_name: str
    value: int | float | str


@dataclass(frozen=True)
class Device:
    name: str


@dataclass(frozen=True)
class Unsupported:
    """A value that cannot be converted, such as `a layout`. It matters only if it is used."""

    description: str
