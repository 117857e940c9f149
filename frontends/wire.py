"""Finds the fields of a protobuf message in a file, without reading their contents."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from google.protobuf.message import DecodeError

_VARINT, _DELIMITED = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}


class Field(NamedTuple):
    """`number` is 0 unless the field is length-delimited. `content` is where its value starts."""

    tag: int
    number: int
    start: int
    content: int
    end: int


def fields_in(file: BinaryIO, position: int, end: int) -> Iterator[Field]:
    while position < end:
        file.seek(position)
        number, kind = divmod(tag := _varint(file), 8)
        if kind in (_VARINT, _DELIMITED):
            size = _varint(file) * (kind == _DELIMITED)
        elif (size := _FIXED_WIDTHS.get(kind)) is None:
            raise DecodeError
        content = file.tell()
        if content + size > end:
            raise DecodeError
        yield Field(tag, number * (kind == _DELIMITED), position, content, content + size)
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


def whole(file: BinaryIO, field: Field) -> bytes:
    file.seek(field.start)
    return file.read(field.end - field.start)
