"""TorchScript's strings, which are bytes: positions count bytes, and only ASCII has cases and classes.

The interpreter holds one as the text that its bytes spell. A byte that is part of no character, such as
`"ä"[0]`, is a lone surrogate there, as in file names.
"""

import math
import operator
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from .....dialects.aten.schema import overloads_taking
from .....support.diagnostics import CompileError
from ..core.values import Value

_Raw: TypeAlias = bytes | int | float | Sequence["_Raw"]
_BLANKS = b" \n\t\f\v"
# Each byte of Unicode's line and paragraph separators breaks a line, whatever character it is part of.
_BREAKS = b"\n\r\v\f\x1c\x1d\x1e\x85" + "\u2028\u2029".encode()
_LINE_BREAK = re.compile(b"([%b])" % _BREAKS)
_WORD = re.compile(b"[^ \t%b]+" % _BREAKS)
_INTEGER = re.compile(rb"\s*[-+]?\d+")
_ZERO = re.compile(rb"\s*[-+]?(0x[0.]+(p.*)?|[0.]+(e.*)?)")


def encoded(value: Value) -> Any:
    """The value with bytes for its strings, to be handed to Python's own functions."""
    if isinstance(value, list):
        return [encoded(item) for item in value]
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


def _decoded(value: _Raw) -> Value:
    if isinstance(value, (bytes, int, float)):
        return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
    items = [_decoded(item) for item in value]
    return tuple(items) if isinstance(value, tuple) else items


def _bounds(text: bytes, start: int, end: int) -> tuple[int, int]:
    """An end of -1 lies after the last byte, and not before it."""
    return (
        max(0, len(text) + start) if start < 0 else start,
        max(0, len(text) + end + 1) if end < 0 else end,
    )


def _searching(search: Callable[[bytes, bytes], int]) -> Callable[..., int]:
    def method(text: bytes, part: bytes, start: int = 0, end: int = -1) -> int:
        start, end = _bounds(text, start, end)
        if len(text) < start < end:
            raise IndexError("the search starts after the end of the string")
        found = search(text[start:end], part)
        return found if found < 0 else start + found

    return method


def _testing_edge(test: Callable[[bytes, bytes], bool]) -> Callable[..., bool]:
    def method(text: bytes, part: bytes, start: int = 0, end: int = -1) -> bool:
        start, end = _bounds(text, start, end)
        if start > len(text):
            raise IndexError("the comparison starts after the end of the string")
        return test(text[start : end if end >= start else None], part)

    return method


def _not_empty(part: bytes) -> bytes:
    if not part:
        raise CompileError("looks for every empty string in a string, at which TorchScript does not stop")
    return part


def _count(text: bytes, part: bytes, start: int = 0, end: int = -1) -> int:
    """It is enough that an occurrence begins before the end."""
    start, end = _bounds(text, start, end)
    return text.count(_not_empty(part), start, end + len(part) - 1)


def _partition(text: bytes, separator: bytes) -> tuple[bytes, bytes, bytes]:
    return text.partition(separator) if separator else (b"", b"", text)


def _partition_from_right(text: bytes, separator: bytes) -> tuple[bytes, bytes, bytes]:
    return text.rpartition(separator) if separator else (text, b"", b"")


def _split(text: bytes, separator: bytes | None = None, most: int = -1) -> list[bytes]:
    """Without a separator there is no limit."""
    return _WORD.findall(text) if separator is None else text.split(separator, most)


def _split_lines(text: bytes, keep_ends: bool = False) -> list[bytes]:
    """A line break that is kept is an element of its own, and CR LF is two of them."""
    pieces: list[bytes] = _LINE_BREAK.split(text)
    if not pieces[-1]:
        pieces.pop()
    return pieces if keep_ends else pieces[::2]


def _byte_at(text: bytes, index: int) -> bytes:
    return bytes([text[index]])


def _ord(text: bytes) -> int:
    if len(text) != 1:
        raise ValueError(f"ord takes a string of one byte, and this one has {len(text)}")
    return text[0]


def _chr(number: int) -> bytes:
    if not 0 <= number < sys.maxunicode:
        raise ValueError(f"{number} is no character")
    return bytes([number % 256])


def _to_int(text: bytes) -> int:
    if not _INTEGER.fullmatch(text) or not -(2**63) <= int(text) < 2**63:
        raise ValueError(f"{_decoded(text)!r} is no integer of 64 bits")
    return int(text)


def _to_float(text: bytes) -> float:
    """As C reads it: hexadecimal too, but nothing after the number, and nothing that leaves the range."""
    text = text.lower()
    number = float.fromhex(text.decode()) if b"x" in text else float(text)
    in_range = sys.float_info.min <= abs(number) < math.inf or b"n" in text or _ZERO.fullmatch(text)
    if b"_" in text or text[-1:].isspace() or not in_range:
        raise ValueError(f"{_decoded(text)!r} is no float")
    return number


def _slice(text: bytes, start: int | None = None, end: int | None = None, step: int = 1) -> bytes:
    return text[start:end:step]


def _replace(text: bytes, old: bytes, new: bytes, most: int = -1) -> bytes:
    return text.replace(_not_empty(old), new, most)


def _split_from_right(text: bytes, separator: bytes = b" ", most: int = -1) -> list[bytes]:
    return text.rsplit(_not_empty(separator), most)


def _stripping(strip: Callable[[bytes, bytes], bytes]) -> Callable[..., bytes]:
    def method(text: bytes, blanks: bytes = _BLANKS) -> bytes:
        return strip(text, blanks)

    return method


def _matching(pattern: bytes) -> Callable[[bytes], bool]:
    return lambda text: re.fullmatch(pattern, text) is not None


_AS_IN_PYTHON = (
    "capitalize isalnum isalpha isdigit islower isspace istitle isupper join lower swapcase title upper"
)
_METHODS: dict[str, Callable[..., _Raw]] = {
    **{name: getattr(bytes, name) for name in _AS_IN_PYTHON.split()},
    **{name: _searching(getattr(bytes, name)) for name in ("find", "rfind", "index", "rindex")},
    **{name: _testing_edge(getattr(bytes, name)) for name in ("startswith", "endswith")},
    **{name: _stripping(getattr(bytes, name)) for name in ("strip", "lstrip", "rstrip")},
    **{name: getattr(operator, name) for name in ("add", "eq", "ne", "lt", "le", "gt", "ge")},
    "isdecimal": bytes.isdigit,
    "isnumeric": bytes.isdigit,
    "isidentifier": _matching(rb"[A-Za-z][A-Za-z0-9]*"),
    "isprintable": _matching(rb"[ -~]*"),
    "count": _count,
    "partition": _partition,
    "rpartition": _partition_from_right,
    "replace": _replace,
    "split": _split,
    "rsplit": _split_from_right,
    "splitlines": _split_lines,
    "len": len,
    "__getitem__": _byte_at,
    "slice": _slice,
    "list": partial(re.findall, rb"(?s)."),
    "ord": _ord,
    "Int": _to_int,
    "Float": _to_float,
}


def _on_bytes(function: Callable[..., _Raw]) -> Callable[..., Value]:
    return lambda *arguments: _decoded(function(*map(encoded, arguments)))


STRING_FUNCTIONS = {
    **{op: _on_bytes(f) for name, f in _METHODS.items() for op in overloads_taking(f"aten::{name}", "str ")},
    "aten.chr": _on_bytes(_chr),
    "aten.sorted.str": _on_bytes(sorted),
}
"""By the name of the op. Where TorchScript raises, they raise ValueError, IndexError or OverflowError."""


def joined(pieces: list[str]) -> str:
    """Bytes that meet may come to spell a character."""
    return b"".join(map(encoded, pieces)).decode(errors="surrogateescape")


def float_text(number: float) -> str:
    return f"{int(number)}." if number.is_integer() and -(2**63) <= number < 2**63 else f"{number:.17g}"
