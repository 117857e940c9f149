"""The tensors of an ONNX model: small ones inline, large ones as references to their file."""

import math
import os
from functools import cache

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from xdsl.ir import Attribute

from ...dialects import onnx
from ...ir.literals import to_attribute
from ...ir.op import ConstantBase
from ...ir.tensors import DenseAttr, contiguous_strides
from ...ir.weights import Record, Source, Weight, WeightAttr, file_below
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...support.limits import MAX_RANK
from .messages import checked_text, damaged
from .parsing import LARGEST_INLINE
from .types import DTYPES, ir_type


class TensorReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._external = cache(self._external_file)
        self._record = cache(Record.measure)

    def constant(self, tensor: TensorProto, name: str = "", place: range | None = None) -> ConstantBase:
        """`place` is where in the model's own file the data is, if the message lacks it."""
        value = self.value(tensor, place)
        if tensor.data_type in DTYPES:
            return onnx.ConstantOp.of(value, checked_text(name))
        type = ir_type(helper.make_tensor_type_proto(tensor.data_type, list(tensor.dims)), ())
        return onnx.OpaqueConstantOp.make((), [type], value=value, **({"name": name} if name else {}))

    def value(self, tensor: TensorProto, place: range | None = None) -> Attribute:
        """The elements; for an opaque element type, the raw data or the strings."""
        size = _byte_size(tensor)
        if tensor.data_type == TensorProto.STRING:
            if len(tensor.string_data) != math.prod(tensor.dims):
                raise _wrong_size(tensor)
            return to_attribute(list(tensor.string_data))
        dtype = DTYPES.get(tensor.data_type)
        dtype, shape = (dtype, tuple(tensor.dims)) if dtype else (DType.U8, (size,))
        record = (
            self._record(self.source, place.start, len(place)) if place else self._external_record(tensor)
        )
        if record is not None and record.size == size > LARGEST_INLINE:
            return WeightAttr(Weight(dtype, shape, record, 0, contiguous_strides(shape)))
        raw = b"".join(record.chunks()) if record else _raw_data(tensor)
        if len(raw) != size:
            raise _wrong_size(tensor)
        return DenseAttr.of(np.frombuffer(raw, dtype.numpy).reshape(shape))

    def inline(self, tensor: TensorProto, largest: float = math.inf) -> None:
        """Move external data into the message."""
        if (
            tensor.data_location
            and _byte_size(tensor) <= largest
            and (record := self._external_record(tensor))
        ):
            tensor.raw_data = b"".join(record.chunks())
            tensor.ClearField("data_location")
            tensor.ClearField("external_data")

    def _external_record(self, tensor: TensorProto) -> Record | None:
        if tensor.data_location != TensorProto.EXTERNAL:
            return None
        entries, size = (
            {entry.key: checked_text(entry.value) for entry in tensor.external_data},
            _byte_size(tensor),
        )
        offset, length = entries.get("offset", "0"), entries.get("length", str(size))
        if not all(text.isdecimal() and len(text) < 19 for text in (offset, length)) or int(length) != size:
            raise _wrong_size(tensor)
        return self._record(self._external(entries.get("location", "")), int(offset), size)

    def _external_file(self, location: str) -> Source:
        if self.source.content is not None and not os.path.isfile(self.source.path):
            raise CompileError(f"the weights are in {location}, so give the model as a path to its file")
        path = file_below(self.source.path.parent, location)
        if not os.path.isfile(path):
            raise CompileError(f"the weights are in {location}, which is missing; put it beside the model")
        return Source(path)


def _wrong_size(tensor: TensorProto) -> CompileError:
    return damaged(f"the data of the tensor '{tensor.name}' does not fit its shape {list(tensor.dims)}")


def _raw_data(tensor: TensorProto) -> bytes:
    if tensor.HasField("raw_data"):
        return tensor.raw_data
    try:
        return numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data
    except (ValueError, TypeError, OverflowError, IndexError):
        raise _wrong_size(tensor) from None


@cache
def _bits(data_type: int) -> int:
    if data_type == TensorProto.STRING:
        return 0
    try:
        return len(numpy_helper.from_array(np.zeros(8, helper.tensor_dtype_to_np_dtype(data_type))).raw_data)
    except KeyError:
        raise CompileError(f"the element type with ONNX's number {data_type} is not supported") from None


def _byte_size(tensor: TensorProto) -> int:
    dims = tensor.dims
    if len(dims) > MAX_RANK or min(dims, default=0) < 0 or math.prod(filter(None, dims)) >= 2**56:
        raise _wrong_size(tensor)
    if tensor.HasField("segment"):
        raise CompileError(f"the tensor '{tensor.name}' is stored in segments, which is not supported")
    return -(-math.prod(dims) * _bits(tensor.data_type) // 8)
