"""Parses an ONNX file, but leaves the data of large initializers where it is."""

import os
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, TensorProto

from ...dialects.diagnostics import CompileError
from ...dialects.weights import Source

LARGEST_INLINE = 1024

_VARINT, _DELIMITED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}
# Packed floats and doubles have the bytes that raw data would have.
_DATA_FIELDS = {
    TensorProto.RAW_DATA_FIELD_NUMBER: None,
    TensorProto.FLOAT_DATA_FIELD_NUMBER: TensorProto.FLOAT,
    TensorProto.DOUBLE_DATA_FIELD_NUMBER: TensorProto.DOUBLE,
}


class _Field(NamedTuple):
    """`number` is 0 unless the field is length-delimited. `content` is where its value starts."""

    number: int
    start: int
    content: int
    end: int


def read_outline(source: Source) -> tuple[ModelProto, dict[str, range]]:
    """The model, and by name where in the file the data is that its initializers lack."""
    model, places = ModelProto(), dict[str, range]()
    try:
        with source.open() as file:
            for field in _fields(file, 0, file.seek(0, os.SEEK_END)):
                if field.number != ModelProto.GRAPH_FIELD_NUMBER:
                    model.MergeFromString(_whole(file, field))
                    continue
                model.graph.SetInParent()
                for inner in _fields(file, field.content, field.end):
                    large = inner.end - inner.content > LARGEST_INLINE
                    if inner.number == GraphProto.INITIALIZER_FIELD_NUMBER and large:
                        _read_initializer(file, inner, model.graph.initializer.add(), places)
                    else:
                        model.graph.MergeFromString(_whole(file, inner))
    except DecodeError:
        raise CompileError(
            f"{source.path.name} is a damaged or incomplete ONNX file; copy it again"
        ) from None
    return model, places


def _read_initializer(file: BinaryIO, outer: _Field, tensor: TensorProto, places: dict[str, range]) -> None:
    data: list[_Field] = []
    for field in _fields(file, outer.content, outer.end):
        if field.number in _DATA_FIELDS:
            data.append(field)
        else:
            tensor.MergeFromString(_whole(file, field))
    plain = len(data) == 1 and _DATA_FIELDS[data[0].number] in (None, tensor.data_type)
    if plain and data[0].end - data[0].content > LARGEST_INLINE and not tensor.data_location:
        places[tensor.name] = range(data[0].content, data[0].end)
    elif data:
        file.seek(outer.content)
        tensor.ParseFromString(file.read(outer.end - outer.content))


def _fields(file: BinaryIO, position: int, end: int) -> Iterator[_Field]:
    while position < end:
        file.seek(position)
        number, kind = divmod(_varint(file), 8)
        if kind in (_VARINT, _DELIMITED):
            size = _varint(file) * (kind == _DELIMITED)
        elif (size := _FIXED_WIDTHS.get(kind)) is None:
            raise DecodeError
        content = file.tell()
        if content + size > end:
            raise DecodeError
        yield _Field(number * (kind == _DELIMITED), position, content, content + size)
        position = content + size


def _varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        if not (byte := file.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise DecodeError


def _whole(file: BinaryIO, field: _Field) -> bytes:
    file.seek(field.start)
    return file.read(field.end - field.start)
