"""A file as a NetDef message. The long lists of floats that hold the weights stay in the file."""

import os
import re
import zlib
from typing import Any, BinaryIO, TypeAlias

from google.protobuf import text_format
from google.protobuf.message import DecodeError
from xdsl.ir import Attribute

from ...dialects.caffe2 import netdef
from ...ir.unpacked import TAGGED_FLOAT, Unpacked, UnpackedAttr
from ...ir.weights import Record, Source, Weight, WeightAttr
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...support.limits import MAX_NET_TEXT_BYTES
from ..detect import HEAD_BYTES, decoded, is_text
from ..wire import Field, fields_in, whole

LargeValues: TypeAlias = dict[int, dict[int, Attribute]]
"""The values that were left in the file, by the position of the operator and of its argument."""

LARGEST_INLINE = 1 << 14

_NET_OP, _OP_ARGUMENT, _ARGUMENT_NAME, _ARGUMENT_FLOATS = 2, 5, 1, 5
_STEP = TAGGED_FLOAT.itemsize


def parse_net(source: Source) -> tuple[Any, LargeValues]:
    net: Any = netdef.new_message("NetDef")
    large: LargeValues = {}
    with source.open() as file:
        try:
            if is_text(file.read(HEAD_BYTES)):
                _parse_text(source, file, net)
            else:
                large = _parse_binary(source, file, net)
        except DecodeError:
            last = [name.decode(errors="replace") for op in net.op for name in op.output][-1:]
            place = f", near the operator that writes '{last[0]}'" if last else ""
            raise CompileError(
                f"{source.path.name} is a Caffe2 net that is damaged, cut short or nested too deeply{place}; "
                "download or copy it again"
            ) from None
    net.DiscardUnknownFields()
    return net, large


def _parse_text(source: Source, file: BinaryIO, net: Any) -> None:
    name = source.path.name
    if file.seek(0, os.SEEK_END) > MAX_NET_TEXT_BYTES:
        raise CompileError(f"{name} is over {MAX_NET_TEXT_BYTES >> 20} MB of text; save it in binary form")
    file.seek(0)
    try:
        # Until 2018, this was the name of the field.
        text_format.Parse(re.sub(r"\bcuda_gpu_id(?=\s*:\s*\d)", "device_id", decoded(file.read())), net)
    except UnicodeDecodeError as error:
        raise CompileError(
            f"{name}: byte {error.start} is not UTF-8; save the file in that encoding"
        ) from None
    except RecursionError:
        raise CompileError(f"{name}: the net is nested too deeply") from None
    except (text_format.ParseError, ValueError) as error:
        raise CompileError(f"{name} is not the text of a Caffe2 net: {error!s:.300}") from None


def _parse_binary(source: Source, file: BinaryIO, net: Any) -> LargeValues:
    large: LargeValues = {}
    for field in fields_in(file, 0, file.seek(0, os.SEEK_END)):
        if not _is_large(field, _NET_OP):
            net.MergeFromString(whole(file, field))
            continue
        op = net.op.add()
        for inner in fields_in(file, field.content, field.end):
            if _is_large(inner, _OP_ARGUMENT) and (found := _floats(source, file, inner)):
                large.setdefault(len(net.op) - 1, {})[len(op.arg)] = found[1]
                op.arg.add().MergeFromString(found[0])
            else:
                op.MergeFromString(whole(file, inner))
    return large


def _is_large(field: Field, number: int) -> bool:
    return field.number == number and field.end - field.content > LARGEST_INLINE


def _floats(source: Source, file: BinaryIO, argument: Field) -> tuple[bytes, Attribute] | None:
    """The name field and the value of an argument that has nothing but a name and then floats."""
    fields = fields_in(file, argument.content, argument.end)
    name, first = next(fields), next(fields, None)
    if name.number != _ARGUMENT_NAME or first is None:
        return None
    size = argument.end - first.content
    if first.number == _ARGUMENT_FLOATS and first.end == argument.end and size % 4 == 0:
        packed = Weight(DType.F32, (size // 4,), Record.measure(source, first.content, size), 0, (1,))
        return whole(file, name), WeightAttr(packed)
    size, crc = argument.end - first.start, 0
    file.seek(first.start)
    for done in range(0, size, _STEP << 18):
        chunk = file.read(min(_STEP << 18, size - done))
        if chunk[::_STEP].count(netdef.FLOATS_TAG) * _STEP != len(chunk):
            return None
        crc = zlib.crc32(chunk, crc)
    raw = Weight(DType.U8, (size,), Record(source, first.start, size, crc), 0, (1,))
    return whole(file, name), UnpackedAttr(Unpacked(DType.F32, (size // _STEP,), raw))
