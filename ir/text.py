"""IR to text and back."""

import io
import re
from collections.abc import Callable
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation, SSAValue, TypeAttribute
from xdsl.parser import Parser, ParserState
from xdsl.printer import Printer
from xdsl.utils.hints import isa
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer

from .weights import Source

_WIDEST_INTEGER = 128
_TROUBLE = re.compile(r"[^\x00-\x7f]|(_\d+)+$")
_RESULT_NAMES = re.compile(r"(%[^=]*=\s*)?")
_READ_AT = "read_at"


class _Lexer(MLIRLexer):
    # xDSL's pattern takes exponential time on a string that is not closed.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


class TextParser(Parser):
    """`find_weights` turns the file name in a weight reference into a file, or refuses it."""

    def __init__(self, context: Context, text: str, name: str, find_weights: Callable[[str], Source]) -> None:
        super().__init__(context, "", name)
        self._parser_state = ParserState(_Lexer(Input(text, name)))
        self.weight_source = find_weights

    def parse_operation(self) -> Operation:
        start = self.pos
        op = super().parse_operation()
        vars(op)[_READ_AT] = self.lexer.input, start  # Its `location` is that of the model's source.
        return op

    def parse_optional_str_literal(self) -> str | None:
        # xDSL prints non-ASCII text with escapes, and would read that back as bytes.
        if (text := super().parse_optional_str_literal()) is not None:
            return text
        start = self.pos
        if (raw := self.parse_optional_bytes_literal()) is None:
            return None
        try:
            return raw.decode()
        except UnicodeDecodeError:
            self._resume_from(start)
            return None

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        found = super()._parse_optional_integer_or_float_type()
        # xDSL would compute 2**width.
        if isa(found, IntegerType) and found.bitwidth > _WIDEST_INTEGER:
            self.raise_error(f"an integer type has at most {_WIDEST_INTEGER} bits")
        return found


def position_of(op: Operation) -> str:
    """Where the name of an op stands in the text, as `file.mlir:3:8`. Empty if it was not read from text."""
    if _READ_AT not in vars(op):
        return ""
    text, start = vars(op)[_READ_AT]
    names = _RESULT_NAMES.match(text.content, start)
    lines = text.content[: names.end() if names else start].split("\n")
    return f"{text.name}:{len(lines)}:{len(lines[-1]) + 1}"


class TextPrinter(Printer):
    """Weight files below `folder` are named by their path from there, and others by their name alone."""

    folder: Path | None = None

    def print_ssa_value(self, value: SSAValue) -> str:
        # xDSL would print `%x_1` for both the hint `x_1` and a second `x`, and letters that it cannot read.
        hint = value.name_hint
        if hint and value not in self._ssa_values and (stem := _TROUBLE.sub("", hint)) != hint:
            stem = _TROUBLE.sub("", stem) or "v"
            count = self.ssa_names.get(stem, 0)
            self.ssa_names[stem] = count + 1
            self._ssa_values[value] = f"{stem}_{count}" if count else stem
        return super().print_ssa_value(value)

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
