"""Weights that stay in a Caffe2 file, where protobuf puts a tag in front of every float."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.dtypes import DType
from .tensors import Array, TensorAttr, TensorData, tensor_data
from .weights import Weight, WeightAttr

TAGGED_FLOAT = np.dtype([("tag", "u1"), ("value", "<f4")])


@dataclass(frozen=True)
class Unpacked(TensorData):
    """`raw` is a tensor of bytes, five for each element."""

    raw: Weight

    def read(self) -> Array:
        elements, filled = np.empty(self.numel, np.float32), 0
        for part in self._parts():
            elements[filled : filled + len(part)] = part
            filled += len(part)
        return elements.reshape(self.shape)

    def chunks(self) -> Iterator[bytes | memoryview]:
        return (part.tobytes() for part in self._parts())

    def _parts(self) -> Iterator[Array]:
        pending = b""
        for chunk in self.raw.chunks():
            pending += chunk
            whole = np.frombuffer(pending, TAGGED_FLOAT, len(pending) // TAGGED_FLOAT.itemsize)
            yield whole["value"].copy()
            pending = pending[whole.nbytes :]


@irdl_attr_definition
class UnpackedAttr(TensorAttr[Unpacked]):
    """`#caffe2.unpacked<f32[8,3] #prim.weight<u8[120] "init_net.pb" ...>>`"""

    name = "caffe2.unpacked"

    @classmethod
    def parse_body(cls, parser: AttrParser, dtype: DType, shape: tuple[int, ...]) -> Unpacked:
        raw = tensor_data(parser.parse_attribute())
        size = math.prod(shape) * TAGGED_FLOAT.itemsize
        if not isinstance(raw, Weight) or (dtype, raw.dtype, raw.shape) != (DType.F32, DType.U8, (size,)):
            parser.raise_error("expected f32 elements, and a weight with five bytes for each")
        return Unpacked(dtype, shape, raw)

    def print_body(self, printer: Printer) -> None:
        printer.print_attribute(WeightAttr(self.data.raw))
