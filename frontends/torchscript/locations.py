"""From a place in saved code to the line of the author's program that it came from."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any, NamedTuple, cast

from xdsl.dialects.builtin import FileLineColLoc

from ...ir.scopes import source_line
from ..call_stacks import Frame, own_frame

_STRING_TABLE = "FORMAT_WITH_STRING_TABLE"
_FRAME = re.compile(r"^(.*)\((\d{1,9})\): (\S+)$", re.MULTILINE)
_TORCH_FILE = re.compile(r"(?:^|(?<=[/\\]))torch[/\\](?=jit[/\\]|nn[/\\])")
_SERIAL_NUMBER = re.compile(rb"\x87(?:K.|M..|J....)\x87", re.DOTALL)
_WRAPPING_DECORATOR = re.compile(
    r"(?:[ \t]*@.*\n){0,8}?[ \t]*@(?!.*(?:jit|script|export|method|property|setter|overload|override|final))"
)
_MODULE = re.compile(r"code/__torch__/?(.*?)(?:/?___torch_mangle_\d+)?\.py\.debug_pkl")
_LONGEST_SOURCE = 1 << 18


def fingerprint(record: bytes) -> bytes:
    """Equal for the records of equal layers, whose entries differ only in a serial number at their end."""
    return _SERIAL_NUMBER.sub(b"", record)


class _Source(NamedTuple):
    """A function of the author's, with the byte offsets of its line ends, or a line and its call stack."""

    file: str
    first_line: int
    line_ends: list[int]
    text: str = ""
    stack: str = ""


class SourceMap:
    """A `.debug_pkl` record. The model's meaning does not rest on it, so a malformed entry gives no line."""

    def __init__(self, record: Any, path: str = "") -> None:
        self._path = path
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

    def frames(self) -> list[Frame]:
        """All that the record tells of the author's files: lines with their text, or else their function."""
        sources = [self._in_own_file(source) for source in self._all_sources]
        stacks = {source.stack for source in sources}
        return [frame for stack in stacks for frame in _frames_of(stack)] + [
            Frame(source.file, source.first_line + index, "", text)
            for source in sources
            if source.text
            for index, text in enumerate(source.text.removesuffix("\n").split("\n"))
        ]

    @cached_property
    def _all_sources(self) -> list[_Source]:
        found: dict[int, _Source | None] = {}
        for entry in self._entries:
            match entry[1]:
                case [[text, file, int(first_line)] as saved, _, _] if id(saved) not in found:
                    found[id(saved)] = self._source(text, file, first_line)
                case _:
                    pass
        return [*filter(None, found.values())]

    def _line(self, saved: Any, start: int) -> FileLineColLoc | None:
        if id(saved) not in self._sources:
            source = self._source(*saved)
            self._sources[id(saved)] = source and self._in_own_file(source)
            self.is_trace |= bool(source and source.stack)
        source = self._sources[id(saved)]
        if source is None:
            return None
        place = source.file, source.first_line + bisect_left(source.line_ends, start)
        if place not in self._lines:
            self._lines[place] = source_line(*place)
        return self._lines[place]

    def _in_own_file(self, source: _Source) -> _Source:
        """PyTorch records the lines of a decorated function with the file of the decorator's wrapper."""
        named = _WRAPPING_DECORATOR.match(source.text) and _MODULE.fullmatch(self._path)
        if not named or _is_file_of(named[1], source.file):
            return source
        plain = [x.file for x in self._all_sources if x.text and not _WRAPPING_DECORATOR.match(x.text)]
        if source.file in plain:
            return source
        # The main script has no module's name, but it is no installed file either.
        own = (x for x in plain if (_is_file_of(named[1], x) if named[1] else "-packages" not in x))
        return source._replace(file=next(own, f"{named[1] or '__main__'}.py"))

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
            frame = _authors_frame(_frames_of(text))
            return _Source(frame.file, frame.line, [], stack=text)
        if not (text and file and isinstance(file, str)) or file == "<string>":  # That is a built-in.
            return None
        line_ends = [found.start() for found in re.finditer(b"\n", text.encode())]
        return _Source(file, max(first_line, 0), line_ends, text)


def _is_file_of(module: str, file: str) -> bool:
    return f"/{file}".replace("\\", "/").endswith((f"/{module}.py", f"/{module}/__init__.py"))


def _frames_of(stack: str) -> list[Frame]:
    return [Frame(file, int(line), function) for file, line, function in reversed(_FRAME.findall(stack))]


def _authors_frame(stack: list[Frame]) -> Frame:
    """The model's own, or else the line that has traced it, or else the innermost."""
    inside = next(filter(None, (_TORCH_FILE.search(frame.file) for frame in stack)), None)
    package = inside.string[: inside.end()] if inside else ()
    tracer = next((i for i, frame in enumerate(stack) if frame.file.endswith("_trace.py")), 0)
    own = (own_frame(part, lambda file: file.startswith(package)) for part in (stack[tracer:], stack))
    return next(filter(None, own), stack[-1])
