"""Lines on a page: which of them are shown, and their scopes and sources as headings and margin notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ...ir.scopes import Scope, calls_of, module_path
from .lines import NEXT_REGION, Line

_MARGIN = 72


class _Row(NamedTuple):
    line: Line
    sign: str = ""
    """In a diff: `-`, `+` or a space."""
    note: str = ""


def page(lines: Sequence[Line], scopes: Sequence[str] = ()) -> str:
    """All lines, or those in the modules that `scopes` name. Empty if there are none."""
    rows = [_Row(line) for line in lines]
    return _text(rows, {index for index, line in enumerate(lines) if _is_wanted(line, scopes)})


def changes(old: Sequence[Line], new: Sequence[Line], scopes: Sequence[str] = ()) -> str:
    """The lines that differ, each with its neighbours. Empty if there are none."""
    rows = list(_compared(old, new))
    wanted = {index for index, row in enumerate(rows) if _is_wanted(row.line, scopes)}
    changed = [index for index in wanted if rows[index].sign != " "]
    return _text(rows, wanted & {index + step for index in changed for step in (-1, 0, 1)})


def _is_wanted(line: Line, scopes: Sequence[str]) -> bool:
    return not scopes or bool(line.scope and Scope(line.scope).is_within(scopes))


def _compared(old: Sequence[Line], new: Sequence[Line]) -> Iterator[_Row]:
    numbers: dict[Line, int] = {}  # The matcher would hash each line many times.
    before, after = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new))
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            yield from (_Row(line, " ") for line in old[start:stop])
            continue
        yield from (_Row(line, "-") for line in old[start:stop])
        details = {line.code: line.details for line in old[start:stop]}
        for line in new[new_start:new_stop]:
            looks_unchanged = details.get(line.code, line.details) != line.details
            yield _Row(line, "+", "(other values)" * looks_unchanged)


def _enclosing(rows: Sequence[_Row], shown: set[int], order: Iterable[int]) -> Iterator[int]:
    """The lines that open the regions around those shown. In reverse order, the lines that close them."""
    outer: dict[int, list[int]] = {}
    for index in order:
        line = rows[index].line
        if index in shown:
            yield from (each for depth in range(line.depth) for each in outer.get(depth, ()))
        outer[line.depth] = [*outer.get(line.depth, ()), index] if line.code == NEXT_REGION else [index]


def _text(rows: Sequence[_Row], shown: set[int]) -> str:
    order = range(len(rows))
    shown = shown.union(_enclosing(rows, shown, order), _enclosing(rows, shown, reversed(order)))
    return "".join(f"{_escaped(text)}\n" for text in _annotated(rows, sorted(shown)))


def _annotated(rows: Sequence[_Row], shown: Iterable[int]) -> Iterator[str]:
    """A module that calls others is a heading, and any other a note. A source is given where it changes."""
    callers = _callers({row.line.scope for row in rows if row.line.scope})
    heading, source, previous = "", "", -1
    for index in shown:
        line, sign, note = rows[index]
        indent, notes = "  " * line.depth, [note]
        blank = " " * len(sign) + indent
        if 0 <= previous < index - 1 and (line.depth or rows[previous].line.code != "}"):
            yield f"{blank}{'  ' * line.code.startswith('}')}..."
        previous = index
        if line.scope is not None:
            is_leaf = "/" in line.scope and line.scope not in callers
            scope, _, leaf = line.scope.rpartition("/") if is_leaf else (line.scope, "", "")
            if scope != heading:
                yield f"{blank}// {_heading(scope)}"
            place = re.split(r"[/\\]", line.source)[-1] or "no source"
            notes = [leaf, place if line.source != source else "", note]
            heading, source = scope, line.source
        elif not line.depth:
            heading = source = ""
        text, margin = sign + indent + line.code, " ".join(filter(None, notes))
        yield f"{text:{_MARGIN}}  // {margin}" if margin else text


def _callers(scopes: Iterable[str]) -> set[str]:
    return {scope[: slash.start()] for scope in scopes for slash in re.finditer("/", scope)}


def _heading(scope: str) -> str:
    if not scope:
        return "no scope"
    path, class_name = module_path(scope), calls_of(scope)[-1].class_name
    return f"{path}: {class_name}" if path else class_name


def _escaped(text: str) -> str:
    """Names come from the model's file, and may hold line breaks or a terminal's control codes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
