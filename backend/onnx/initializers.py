"""The constants of a graph, each stored once."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache

from onnx import TensorProto
from xdsl.ir import SSAValue

from ...dialects import onnx
from ...ir.op import ConstantBase
from ...ir.tensors import TensorData, tensor_data
from ...ir.weights import Record, Weight
from . import protos


@dataclass
class Initializer:
    """`header` has everything but the name and the raw data."""

    name: str
    header: TensorProto
    data: TensorData | None

    @staticmethod
    def of(op: ConstantBase) -> "Initializer":
        data = tensor_data(op.attributes["value"])
        if data is not None and isinstance(op, onnx.ConstantOp):
            return Initializer("", protos.tensor_header(data), data)
        tensor = protos.value_info("", op.result.type).type.tensor_type
        header = TensorProto(data_type=tensor.elem_type, dims=[dim.dim_value for dim in tensor.shape.dim])
        header.string_data.extend(() if data else map(protos.encoded, op.value))
        return Initializer("", header, data)


def merge_constants(ops: Iterable[ConstantBase]) -> tuple[list[Initializer], dict[SSAValue, Initializer]]:
    """One initializer per distinct constant, under the first name that it has, and the one for each value."""
    distinct: dict[Hashable, Initializer] = {}
    copies = _Copies()
    found: dict[SSAValue, Initializer] = {}
    for op in ops:
        value = op.attributes["value"]
        key = copies.identity(tensor_data(value)) if isinstance(op, onnx.ConstantOp) else op
        if (initializer := distinct.get(key)) is None:
            initializer = distinct[key] = Initializer.of(op)
        if not initializer.name and isinstance(name := op.get("name"), str):
            initializer.name = name
        found[op.result] = initializer
    return list(distinct.values()), found


def _digest(record: Record) -> bytes:
    digest = hashlib.sha256()
    for chunk in record.chunks():
        digest.update(chunk)
    return digest.digest()


class _Copies:
    """Tells which tensors are equal. Weights are read only where checksums suggest that they are."""

    def __init__(self) -> None:
        self._first: dict[tuple[int, int], Record] = {}
        self._digest = cache(_digest)

    def identity(self, data: TensorData | None) -> Hashable:
        if not isinstance(data, Weight):
            return data
        record = data.record
        first = self._first.setdefault((record.size, record.crc), record)
        if first != record and self._digest(first) == self._digest(record):
            record = first
        return data.dtype, data.shape, data.start, data.strides, record
