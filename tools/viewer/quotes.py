"""The text of the author's source lines: from the model file if it has them, or else from this machine."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...frontends.archive import Archive
from ...frontends.detect import Format, detect_format
from ...frontends.exported import records
from ...frontends.exported.origins import noted
from ...frontends.torchscript.library import Library
from ...ir.weights import Source
from ...support.diagnostics import CompileError

_QUOTED_FRAME = re.compile(r'^ *File "(.*)", line (\d{1,9})\b.*\n {4}(.*)', re.MULTILINE)
_LARGEST_FILE = 1 << 22
_LONGEST_LINE = 300


def texts_at(source: Source, places: Iterable[str]) -> dict[str, str]:
    """The text at each `file:line` where it can be found."""
    saved, files, found = _saved_lines(source), dict[str, list[str]](), dict[str, str]()
    for place in places:
        file, _, number = place.rpartition(":")
        if place not in saved and file not in files:
            files[file] = _read(file)
        lines = [saved[place]] if place in saved else files[file][int(number) - 1 :][:1]
        if lines:
            found[place] = lines[0].strip()[:_LONGEST_LINE]
    return found


def _read(file: str) -> list[str]:
    """The model chooses the path, so only Python source is read."""
    with suppress(OSError, ValueError):
        path = Path(os.path.realpath(file)) if not file.startswith(("//", "\\\\")) else Path()
        if path.suffix == ".py" and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            return path.read_text("utf-8", errors="replace").split("\n")
    return []


def _saved_lines(source: Source) -> dict[str, str]:
    """A script keeps the text of its functions, and an exported program that of its call stacks."""
    found: dict[str, str] = {}
    with suppress(CompileError):
        if (format := detect_format(source)) is Format.TORCHSCRIPT:
            with Archive(source) as archive:
                library = Library(archive)
                maps = {library.source_map(name) for name in archive.names if name.endswith(".debug_pkl")}
                found |= {f"{x.file}:{x.line}": x.text for each in maps for x in each.frames() if x.text}
        elif format is Format.EXPORTED:
            with Archive(source) as archive:
                nodes = records.load(archive).program["graph_module"]["graph"]["nodes"].items()
            for trace in dict.fromkeys(noted(node, "stack_trace") for node in nodes):
                found |= {f"{file}:{line}": text for file, line, text in _QUOTED_FRAME.findall(trace)}
    return found
