"""IR to text and back."""

import io
import re
from collections.abc import Callable
from pathlib import Path

from xdsl.context import Context
from xdsl.ir import Operation

from .weights import Source
from .xdsl_internals import MendedParser, MendedPrinter

_RESULT_NAMES = re.compile(r"(%[^=]*=\s*)?")
_READ_AT = "read_at"


class TextParser(MendedParser):
    """`find_weights` turns the file name in a weight reference into a file, or refuses it."""

    def __init__(self, context: Context, text: str, name: str, find_weights: Callable[[str], Source]) -> None:
        super().__init__(context, text, name)
        self.weight_source = find_weights

    def parse_operation(self) -> Operation:
        start = self.pos
        op = super().parse_operation()
        vars(op)[_READ_AT] = self.lexer.input, start  # Its `location` is that of the model's source.
        return op


def position_of(op: Operation) -> str:
    """Where the name of an op stands in the text, as `file.mlir:3:8`. Empty if it was not read from text."""
    if _READ_AT not in vars(op):
        return ""
    text, start = vars(op)[_READ_AT]
    names = _RESULT_NAMES.match(text.content, start)
    lines = text.content[: names.end() if names else start].split("\n")
    return f"{text.name}:{len(lines)}:{len(lines[-1]) + 1}"


def keep_position(old: Operation, new: Operation) -> None:
    if _READ_AT in vars(old):
        vars(new)[_READ_AT] = vars(old)[_READ_AT]


class TextPrinter(MendedPrinter):
    """Weight files below `folder` are named by their path from there, and others by their name alone."""

    folder: Path | None = None

    def print_string_literal(self, string: str) -> None:
        if string.isascii() and string.isprintable() and '"' not in string and "\\" not in string:
            self.print_string(f'"{string}"')  # xDSL would go byte by byte.
        else:
            self.print_bytes_literal(string.encode(errors="replace"))


def to_text(
    op: Operation, folder: Path | None = None, *, locations: bool = False, generic: bool = False
) -> str:
    stream = io.StringIO()
    printer = TextPrinter(stream=stream, print_generic_format=generic, print_debuginfo=locations)
    printer.folder = folder
    printer.print_op(op)
    return stream.getvalue() + "\n"
