"""From a place in saved code to the line of the author's program that it came from."""

import re
from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple, cast

from xdsl.dialects.builtin import FileLineColLoc

from ...ir.scopes import source_line

_STRING_TABLE = "FORMAT_WITH_STRING_TABLE"
_FRAME = re.compile(r"^(.*)\((\d{1,9})\): \S+$", re.MULTILINE)
_TORCH_FILE = re.compile(r"(?:^|(?<=[/\\]))torch[/\\](?=jit[/\\]|nn[/\\])")
_SERIAL_NUMBER = re.compile(rb"\x87(?:K.|M..|J....)\x87", re.DOTALL)
_LONGEST_SOURCE = 1 << 18


def fingerprint(record: bytes) -> bytes:
    """Equal for the records of equal layers, whose entries differ only in a serial number at their end."""
    return _SERIAL_NUMBER.sub(b"", record)


class _Source(NamedTuple):
    """A function of the author's, with the byte offsets of its line ends, or one frame of a call stack."""

    file: str
    first_line: int
    line_ends: list[int]
    text: str = ""


class SourceMap:
    """A `.debug_pkl` record. The model's meaning does not rest on it, so a malformed entry gives no line."""

    def __init__(self, record: Any) -> None:
        self._strings: Any = None
        self._found: dict[int, FileLineColLoc | None] = {}
        self._sources: dict[int, _Source | None] = {}
        self._lines: dict[tuple[str, int], FileLineColLoc] = {}
        self.is_trace = False
        """Whether a place that was looked up is a call stack, as only a trace records."""
        match record:
            case [str(mark), tuple() | list(), tuple() | list()] if mark == _STRING_TABLE:
                _, self._strings, entries = cast(Any, record)
            case _:
                entries = cast(Any, record if isinstance(record, (tuple, list)) else ())
        self._entries = [x for x in entries if x.__class__ is tuple and len(x) > 1 and x[0].__class__ is int]
        self._offsets: list[int] = [entry[0] for entry in self._entries]

    @property
    def is_old_format(self) -> bool:
        return self._strings is None and bool(self._offsets)

    def line_at(self, offset: int) -> FileLineColLoc | None:
        index = bisect_right(self._offsets, offset) - 1
        if index not in self._found:
            match self._entries[index][1] if index >= 0 else None:
                case [[_, _, int()] as saved, int(start), _]:
                    self._found[index] = self._line(saved, start)
                case _:
                    self._found[index] = None
        return self._found[index]

    def quoted_lines(self) -> list[tuple[str, int, str]]:
        """The file, number and text of each line of the author's that the record holds."""
        for offset in self._offsets:
            self.line_at(offset)
        return [
            (source.file, source.first_line + index, text)
            for source in self._sources.values()
            if source and source.text
            for index, text in enumerate(source.text.removesuffix("\n").split("\n"))
        ]

    def _line(self, saved: Any, start: int) -> FileLineColLoc | None:
        if id(saved) not in self._sources:
            self._sources[id(saved)] = self._source(*saved)
        source = self._sources[id(saved)]
        if source is None:
            return None
        place = source.file, source.first_line + bisect_left(source.line_ends, start)
        if place not in self._lines:
            self._lines[place] = source_line(*place)
        return self._lines[place]

    def _source(self, text: Any, file: Any, first_line: int) -> _Source | None:
        pieces = [text]
        if self._strings is not None:
            places: list[Any] = [file, *text] if text.__class__ in (tuple, list) else [None]
            if {x.__class__ for x in places} != {int} or not 0 <= min(places) <= max(places) < len(
                self._strings
            ):
                return None
            file, *pieces = (self._strings[index] for index in places)
        if {x.__class__ for x in pieces} != {str} or sum(map(len, pieces)) > _LONGEST_SOURCE:
            return None
        text = "".join(pieces)
        if _FRAME.match(text):
            self.is_trace = True
            file, line = _authors_frame(_FRAME.findall(text))
            return _Source(file, int(line), [])
        if not (text and file and isinstance(file, str)) or file == "<string>":  # That is a built-in.
            return None
        line_ends = [found.start() for found in re.finditer(b"\n", text.encode())]
        return _Source(file, max(first_line, 0), line_ends, text)


def _authors_frame(frames: list[tuple[str, str]]) -> tuple[str, str]:
    """The innermost frame outside the torch package, or else the innermost."""
    inside = next(filter(None, (_TORCH_FILE.search(file) for file, _ in reversed(frames))), None)
    package = inside.string[: inside.end()] if inside else ()
    return next((frame for frame in frames if not frame[0].startswith(package)), frames[0])
