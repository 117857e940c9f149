"""Reads IR text. It may refer to weights below its own folder, and in files that the user names."""

import os
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.exceptions import ParseError

from ..dialects import new_context
from ..ir import positions, program, structure, text
from ..ir.weights import Source, file_below
from ..support.diagnostics import Blocker, CompileError
from .detect import decoded

_LONGEST_EXCERPT = 160
_LISTING = "a listing, which leaves out weights and cannot be read back; print it again with --exact or -o"
_LISTING_MARK = re.compile(rf"(?m)^{re.escape(text.LISTING_MARK)}$")
_LISTED_LINE = re.compile(r"^\s*func @|\) (\{.*\} )?: (\w+\[|(int|float|bool|tensor)(?![\w<]))")


def read(source: Source, weights: Sequence[Source] = ()) -> ModuleOp:
    module = parse(source, weights, new_context())
    structure.verify(module)
    return module


def text_of(source: Source) -> str:
    try:
        with source.open() as file:
            return decoded(file.read())
    except UnicodeDecodeError as error:
        raise CompileError(f"{source.path.name} is not IR text: byte {error.start} is not UTF-8") from None


def parse(source: Source, weights: Sequence[Source], context: Context, *, pinned: bool = False) -> ModuleOp:
    """Read without verifying. With `pinned`, every blocker that is found now or later gives its position."""
    name, content = source.path.name, text_of(source)
    if _LISTING_MARK.search(content):
        raise CompileError(f"{name} is {_LISTING}")
    find = cache(partial(_find_weights, source.path.parent, weights))
    parser: text.TextParser | None = None
    try:
        parser = text.TextParser(context, content, name, find)
        module = parser.parse_module()
    except MemoryError:
        raise
    except CompileError as error:
        if pinned and parser and parser.current_op:
            raise error.at("", "", position=str(parser.current_op)) from None
        raise
    except ParseError as error:
        raise _syntax_error(name, content, error.span.start, error.msg) from None
    except RecursionError:
        raise CompileError(f"{name}: the IR is nested too deeply") from None
    except Exception as error:  # xDSL's parser lets through whatever an attribute's constructor raises.
        message = str(error).partition("\n")[0] or "malformed IR"
        raise _syntax_error(name, content, parser.pos if parser else 0, message) from None
    for op in module.walk() if pinned else ():
        positions.pin(op)
    version = program.get(module, program.FORMAT, program.FORMAT_VERSION)
    if version == 1:
        from .migration import from_format_1

        structure.verify(module)
        from_format_1(module)
    elif version != program.FORMAT_VERSION:
        message = (
            f"{name} is IR of format {version}, and this torchdown reads "
            f"format 1 to {program.FORMAT_VERSION}; print it again from the model"
        )
        raise CompileError(Blocker(message, position=positions.pinned_position(module)))
    return module


def _syntax_error(name: str, content: str, position: int, message: str) -> CompileError:
    start = content.rfind("\n", 0, position) + 1
    line, column = content.count("\n", 0, start) + 1, position - start
    skipped = max(column - _LONGEST_EXCERPT // 2, 0) if column > _LONGEST_EXCERPT else 0
    excerpt = content[start + skipped :][:_LONGEST_EXCERPT].partition("\n")[0].replace("\t", " ")
    if _LISTED_LINE.search(excerpt):
        message += f"; this looks like part of {_LISTING}"
    message = f"{message}\n{excerpt}\n{' ' * (column - skipped)}^"
    return CompileError(Blocker(message, position=f"{name}:{line}:{column + 1}"))


def without_excerpt(message: str) -> str:
    """The message of a syntax error, without the line of text that it shows."""
    return re.sub(r"\n.*\n *\^\Z", "", message)


def _find_weights(folder: Path, given: Sequence[Source], name: str) -> Source:
    wanted = PurePosixPath(name)
    for source in sorted(given, key=lambda each: not each.path.as_posix().endswith(f"/{name}")):
        if source.path.name == wanted.name:
            return source
    renamed = [source for source in given if source.path.suffix == wanted.suffix]
    try:
        # Text that was printed to a pipe does not know where it lands: try beside it, too.
        for path in (file_below(folder, each) for each in (name, wanted.name)):
            if os.path.isfile(path):
                return Source(path)
        reason = f"the weights are in {name}, which is not in the folder of the IR"
    except CompileError as error:
        reason = str(error)
    if len(renamed) == 1:  # Checksums will tell if it is another file.
        return renamed[0]
    raise CompileError(f"{reason}; name that file with --weights")
