"""The text of the author's source lines, and how far it can be trusted.

A script and an exported program hold the text. A trace holds only each line's number and function,
so its text comes from this machine, where the file may have changed since.
"""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import StrEnum
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import NamedTuple, cast

from ...frontends.archive import Archive
from ...frontends.call_stacks import Frame
from ...frontends.detect import Format, detect_format
from ...frontends.exported.document import parse
from ...frontends.exported.origins import frames_of
from ...frontends.torchscript.library import Library
from ...ir.weights import Source
from ...support.diagnostics import CompileError

_PROGRAM = re.compile(r"(models/.*|serialized_exported_program)\.json")
_LARGEST_FILE = 1 << 22
_LONGEST_LINE = 300


class Trust(StrEnum):
    SAVED = "saved"
    OUTDATED = "outdated"  # The text is the saved one, and the file now has another.
    UNKNOWN = "unknown"  # From the file, which shows no sign of a change.
    NEWER = "newer"  # From the file, which was written after the model.
    CHANGED = "changed"  # The file contradicts the model, and is not quoted.
    MISSING = "missing"


class Quote(NamedTuple):
    trust: Trust
    text: str = ""


def quotes_at(source: Source, places: Iterable[str]) -> dict[str, Quote]:
    """For each `file:line`."""
    recorded = defaultdict[str, set[Frame]](set)
    for frame in _recorded_frames(source):
        recorded[frame.file].add(frame)
    saved_at = source.path.stat().st_mtime if source.content is None else float("inf")
    files, found = dict[str, _File](), dict[str, Quote]()
    for place in places:
        name, _, number = place.rpartition(":")
        if name not in files:
            files[name] = _File(name, recorded[name], saved_at)
        trust, text = files[name].quote(int(number))
        found[place] = Quote(trust, text[:_LONGEST_LINE])
    return found


class _File:
    def __init__(self, name: str, recorded: set[Frame], saved_at: float) -> None:
        self._saved = {frame.line: frame.text.strip() for frame in sorted(recorded) if frame.text.strip()}
        text, written_at = _read(name)
        self._lines = dict(enumerate((line.strip() for line in text.split("\n")), 1)) if written_at else {}
        self._trust = Trust.NEWER if written_at >= saved_at else Trust.UNKNOWN
        if not self._lines:
            self._trust = Trust.MISSING
        elif not _fits(text, [frame for frame in recorded if frame.function and not frame.text]):
            self._trust = Trust.CHANGED

    def quote(self, number: int) -> Quote:
        now = self._lines.get(number, "")
        if saved := self._saved.get(number):
            return Quote(Trust.OUTDATED if self._lines and now != saved else Trust.SAVED, saved)
        if self._trust in (Trust.MISSING, Trust.CHANGED):
            return Quote(self._trust)
        return Quote(self._trust, now) if now else Quote(Trust.CHANGED)


def _read(file: str) -> tuple[str, float]:
    """The text, and when it was written. The model chooses the path, so only Python source is read."""
    with suppress(OSError, ValueError, SyntaxError):
        path = Path(os.path.realpath(file)) if not file.startswith(("//", "\\\\")) else Path()
        if path.suffix == ".py" and path.is_file() and (status := path.stat()).st_size <= _LARGEST_FILE:
            return decode_source(path.read_bytes()), max(status.st_mtime, 1)
    return "", 0


def _fits(text: str, frames: list[Frame]) -> bool:
    """Whether each recorded line is still code of the recorded function. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending = [compile(text if frames else "", "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True  # It may be for a later Python.
    functions = defaultdict[int | None, set[str]](set)
    while pending:
        code = pending.pop()
        pending += [each for each in code.co_consts if isinstance(each, CodeType)]
        for _, _, line in code.co_lines():
            functions[line].add(code.co_name)
    # Whether a `<listcomp>` is a function depends on the version of Python.
    return all(
        x.function in functions[x.line] or (x.function[0] == "<" and functions[x.line]) for x in frames
    )


def _recorded_frames(source: Source) -> Iterator[Frame]:
    with suppress(CompileError):
        if (format := detect_format(source)) is Format.TORCHSCRIPT:
            with Archive(source) as archive:
                library = Library(archive)
                for each in {library.source_map(x) for x in archive.names if x.endswith(".debug_pkl")}:
                    yield from each.frames()
        elif format is Format.EXPORTED:
            with Archive(source) as archive:
                for name in (x for x in archive.names if _PROGRAM.fullmatch(x)):
                    for trace in set(_stack_traces(parse(archive.read(name), name).value)):
                        yield from frames_of(trace)


def _stack_traces(document: object) -> Iterator[str]:
    """Those of branches and loops too, at any depth."""
    pending = [document]
    while pending:
        if isinstance(value := pending.pop(), list):
            pending += cast(list[object], value)
        elif isinstance(value, dict):
            fields = cast(dict[str, object], value)
            pending += fields.values()
            if isinstance(trace := fields.get("stack_trace"), str):
                yield trace
