"""How torch-mlir spells types, numbers, strings and locations."""

import math
import struct
from pathlib import PureWindowsPath

from xdsl.dialects.builtin import FileLineColLoc
from xdsl.ir import Attribute, Operation

from ...dialects.aten.schema import SchemaType
from ...ir import types
from ...ir.literals import number_text
from ...ir.scopes import scope_of
from ...support.diagnostics import CompileError
from ...support.dtypes import DType

_SIGNED = (DType.I8, DType.I16, DType.I32, DType.I64)
_NUMBERS = {types.INT: "!torch.int", types.FLOAT: "!torch.float", types.BOOL: "!torch.bool"}


def element_text(dtype: DType) -> str:
    return f"s{dtype.element}" if dtype in _SIGNED else str(dtype.element)


def type_text(type: Attribute) -> str:
    if type in _NUMBERS:
        return _NUMBERS[type]
    info = types.tensor_info(type)
    if info is None or info.shape is None:
        raise CompileError(f"torch-mlir needs numbers, and tensors of known rank, not a {type}")
    sizes = ",".join(str(size) if isinstance(size, int) else "?" for size in info.shape)
    return f"!torch.vtensor<[{sizes}],{element_text(info.dtype)}>"


def item_text(declared: SchemaType) -> str:
    """The type of a list's items, which is the schema's and not their own."""
    if declared.kind == "Optional":
        return f"optional<{item_text(declared.items[0])}>"
    return "vtensor" if declared.kind == "Tensor" else declared.kind


def float_text(number: float) -> str:
    return number_text(number) if math.isfinite(number) else f"0x{struct.pack('>d', number).hex().upper()}"


def quoted(text: str) -> str:
    encoded = text.encode(errors="backslashreplace")
    return '"' + "".join(chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:02X}" for c in encoded) + '"'


def location_text(op: Operation, source_paths: bool) -> str:
    """`loc("Net/Linear[fc]"("net.py":12:0))`, with a space in front, or as much of it as is known."""
    at, scope, line = op.location, scope_of(op), ""
    if isinstance(at, FileLineColLoc):
        file = at.filename.data if source_paths else PureWindowsPath(at.filename.data).name
        line = f"{quoted(file)}:{at.line.data}:{at.column.data}"
    text = (quoted(scope) + (line and f"({line})")) if scope else line
    return text and f" loc({text})"
