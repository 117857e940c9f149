"""From a place in saved code to the line of the author's program that it came from."""

import re
from bisect import bisect_right
from typing import Any

from xdsl.dialects.builtin import FileLineColLoc

from ...dialects.scopes import source_line

_STRING_TABLE = "FORMAT_WITH_STRING_TABLE"
_FRAME = re.compile(r"^(.*)\((\d{1,9})\): \S+$", re.MULTILINE)
_TORCH_FILE = re.compile(r"(?:^|(?<=[/\\]))torch[/\\](?=jit[/\\]|nn[/\\])")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


class SourceMap:
    """A `.debug_pkl` record. The model's meaning does not rest on it, so a malformed one gives no lines."""

    def __init__(self, record: Any) -> None:
        self._strings: Any = None
        self._entries: Any = ()
        self._offsets: list[int] = []
        self._lines: dict[int, FileLineColLoc | None] = {}
        self._texts: dict[int, str] = {}
        self.is_trace = False
        """Whether a place that was looked up is a call stack, as only a trace records."""
        try:
            self._strings, self._entries = record[1:] if record[0] == _STRING_TABLE else (None, record)
            self._offsets = [int.__index__(entry[0]) for entry in self._entries]
        except _MALFORMED:
            pass

    @property
    def is_old_format(self) -> bool:
        return self._strings is None and bool(self._offsets)

    def line_at(self, offset: int) -> FileLineColLoc | None:
        index = bisect_right(self._offsets, offset) - 1
        if index not in self._lines:
            try:
                self._lines[index] = self._line(*self._entries[index][1]) if index >= 0 else None
            except _MALFORMED:
                self._lines[index] = None
        return self._lines[index]

    def _line(self, source: Any, start: int, _end: int) -> FileLineColLoc | None:
        text, file, first_line = source
        if self._strings is not None:
            text, file = self._joined(text), self._strings[file]
        if _FRAME.match(text):
            self.is_trace = True
            return _authors_frame(_FRAME.findall(text))
        if not (text and file and isinstance(file, str)) or file == "<string>":  # That is a built-in.
            return None
        before = text.count("\n", 0, start) if text.isascii() else text.encode().count(b"\n", 0, start)
        return source_line(file, int.__index__(first_line) + before)

    def _joined(self, pieces: Any) -> str:
        if id(pieces) not in self._texts:
            lines = [self._strings[piece] for piece in pieces]
            self._texts[id(pieces)] = "".join(lines) if sum(map(len, lines)) < 1 << 22 else ""
        return self._texts[id(pieces)]


def _authors_frame(frames: list[tuple[str, str]]) -> FileLineColLoc:
    """The innermost frame outside PyTorch that is part of the model, or else the innermost."""
    inside = next(filter(None, (_TORCH_FILE.search(file) for file, _ in reversed(frames))), None)
    package = inside.string[: inside.end()] if inside else None
    for file, line in frames:
        if package is None or not file.startswith(package):
            return source_line(file, int(line))
    return source_line(frames[0][0], int(frames[0][1]))
