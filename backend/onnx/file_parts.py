"""The bytes of an ONNX file, as a list of pieces in which weights are still references.

Protobuf allows a message's fields in any order, so the initializers simply come last in the graph,
and the raw data last in each. Only the length prefixes around them are written by hand.
"""

from typing import TypeAlias

from onnx import GraphProto, ModelProto, TensorProto

from ...ir.tensors import TensorData
from .model import Model

Piece: TypeAlias = bytes | TensorData

LARGEST_FILE = 2**31 - 1
"""Protobuf reads no larger message."""

_SMALLEST_EXTERNAL = 1024  # Shape inference cannot read external data, so sizes and axes stay inside.
_PAGE = 4096


def size_of(pieces: list[Piece]) -> int:
    return sum([len(piece) if isinstance(piece, bytes) else piece.nbytes for piece in pieces])


def _field(number: int, content: list[Piece]) -> list[Piece]:
    prefix, size = bytearray([number << 3 | 2]), size_of(content)
    while size >= 0x80:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    return [bytes([*prefix, size]), *content]


def lay_out(model: Model, data_name: str | None = None) -> tuple[list[Piece], list[Piece]]:
    """The pieces of the model file, and those of the file `data_name` if weights are to go there."""
    graph: list[Piece] = [model.proto.graph.SerializeToString(deterministic=True)]
    external: list[Piece] = []
    offset = 0
    for initializer in model.initializers:
        header, data = TensorProto(name=initializer.name), initializer.data
        header.MergeFrom(initializer.header)
        if data is not None and data_name is not None and data.nbytes >= _SMALLEST_EXTERNAL:
            padding = -offset % (_PAGE if data.nbytes >= 16 * _PAGE else 64)  # Runtimes map aligned data.
            header.data_location = TensorProto.EXTERNAL
            for key, value in (
                ("location", data_name),
                ("offset", offset + padding),
                ("length", data.nbytes),
            ):
                header.external_data.add(key=key, value=str(value))
            external += bytes(padding), data
            offset += padding + data.nbytes
            data = None
        raw = [] if data is None else _field(TensorProto.RAW_DATA_FIELD_NUMBER, [data])
        graph += _field(GraphProto.INITIALIZER_FIELD_NUMBER, [header.SerializeToString(), *raw])
    fields = {field.name: value for field, value in model.proto.ListFields() if field.name != "graph"}
    head = ModelProto(**fields).SerializeToString(deterministic=True)
    return [head, *_field(ModelProto.GRAPH_FIELD_NUMBER, graph)], external
