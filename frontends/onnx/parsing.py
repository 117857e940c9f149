"""Parses an ONNX file, but leaves the data of large initializers where it is."""

import os
from typing import BinaryIO

from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, TensorProto

from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ..wire import Field, fields_in, whole

LARGEST_INLINE = 1024

# Packed floats and doubles have the bytes that raw data would have.
_DATA_FIELDS = {
    TensorProto.RAW_DATA_FIELD_NUMBER: None,
    TensorProto.FLOAT_DATA_FIELD_NUMBER: TensorProto.FLOAT,
    TensorProto.DOUBLE_DATA_FIELD_NUMBER: TensorProto.DOUBLE,
}


def read_outline(source: Source) -> tuple[ModelProto, dict[str, range]]:
    """The model, and by name where in the file the data is that its initializers lack."""
    model, places = ModelProto(), dict[str, range]()
    try:
        with source.open() as file:
            for field in fields_in(file, 0, file.seek(0, os.SEEK_END)):
                if field.number != ModelProto.GRAPH_FIELD_NUMBER:
                    model.MergeFromString(whole(file, field))
                    continue
                model.graph.SetInParent()
                for inner in fields_in(file, field.content, field.end):
                    large = inner.end - inner.content > LARGEST_INLINE
                    if inner.number == GraphProto.INITIALIZER_FIELD_NUMBER and large:
                        _read_initializer(file, inner, model.graph.initializer.add(), places)
                    else:
                        model.graph.MergeFromString(whole(file, inner))
    except DecodeError:
        raise CompileError(
            f"{source.path.name} is a damaged or incomplete ONNX file; copy it again"
        ) from None
    return model, places


def _read_initializer(file: BinaryIO, outer: Field, tensor: TensorProto, places: dict[str, range]) -> None:
    data: list[Field] = []
    for field in fields_in(file, outer.content, outer.end):
        if field.number in _DATA_FIELDS:
            data.append(field)
        else:
            tensor.MergeFromString(whole(file, field))
    plain = len(data) == 1 and _DATA_FIELDS[data[0].number] in (None, tensor.data_type)
    if plain and data[0].end - data[0].content > LARGEST_INLINE and not tensor.data_location:
        places[tensor.name] = range(data[0].content, data[0].end)
    elif data:
        file.seek(outer.content)
        tensor.ParseFromString(file.read(outer.end - outer.content))
