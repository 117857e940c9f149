"""The constants of a graph, each stored once."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from onnx import TensorProto
from xdsl.ir import SSAValue

from ..dialects import onnx
from ..dialects.base import ConstantBase
from ..dialects.tensors import TensorData, tensor_data
from ..dialects.weights import Record, Weight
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
    records: dict[tuple[int, int], Record] = {}
    found: dict[SSAValue, Initializer] = {}
    for op in ops:
        value = op.attributes["value"]
        key = _identity(tensor_data(value), records) if isinstance(op, onnx.ConstantOp) else op
        if (initializer := distinct.get(key)) is None:
            initializer = distinct[key] = Initializer.of(op)
        if not initializer.name and isinstance(name := op.get("name"), str):
            initializer.name = name
        found[op.result] = initializer
    return list(distinct.values()), found


def _identity(data: TensorData | None, records: dict[tuple[int, int], Record]) -> Hashable:
    """Weights are read only where checksums suggest that two records are copies."""
    if not isinstance(data, Weight):
        return data
    record = data.record
    first = records.setdefault((record.size, record.crc), record)
    whole = data.nbytes == record.size
    if (
        whole
        and first != record
        and all(a == b for a, b in zip(first.chunks(), record.chunks(), strict=True))
    ):
        record = first
    return data.dtype, data.shape, data.start, data.strides, record
