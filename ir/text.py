"""IR to text and back."""

import io
from collections.abc import Callable
from pathlib import Path

from xdsl.context import Context
from xdsl.ir import Operation

from .positions import Position, set_position
from .weights import Source
from .xdsl_internals import MendedParser, MendedPrinter

LISTING_MARK = "// A listing: it leaves things out. --exact prints text that can be read back."
"""Heads the short form for people."""


class TextParser(MendedParser):
    """`find_weights` turns the file name in a weight reference into a file, or refuses it."""

    def __init__(self, context: Context, text: str, name: str, find_weights: Callable[[str], Source]) -> None:
        super().__init__(context, text, name)
        self.weight_source = find_weights
        self.current_op: Position | None = None

    def parse_operation(self) -> Operation:
        position = Position(self.lexer.input, self.pos)
        outer, self.current_op = self.current_op, position
        op = super().parse_operation()
        set_position(op, position)
        self.current_op = outer
        return op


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
