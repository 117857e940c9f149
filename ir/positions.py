"""Where an op stands in the IR text that it was read from. Its `location` is that of the model's source.

An op knows its own position. `pin` also ties the position to the op's location, which passes hand on to
the ops that replace it.
"""

import re
from copy import copy
from typing import NamedTuple

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Operation
from xdsl.utils.lexer import Input

_RESULT_NAMES = re.compile(r"(%[^=]*=\s*)?")
_READ_AT = "read_at"


class Position(NamedTuple):
    """The start of an op. It prints as the place of the op's name: `file.mlir:3:8`."""

    text: Input
    start: int

    def __str__(self) -> str:
        content = self.text.content
        names = _RESULT_NAMES.match(content, self.start)
        end = names.end() if names else self.start
        line, column = content.count("\n", 0, end) + 1, end - content.rfind("\n", 0, end)
        return f"{self.text.name}:{line}:{column}"


def set_position(op: Operation, position: Position) -> None:
    vars(op)[_READ_AT] = position


def keep_position(old: Operation, new: Operation) -> None:
    if _READ_AT in vars(old):
        set_position(new, vars(old)[_READ_AT])


def position_of(op: Operation) -> str:
    """Empty if the op was not read from text, and replaces none that was pinned."""
    return str(vars(op).get(_READ_AT) or pinned_position(op))


def pin(op: Operation) -> None:
    """From now on, blockers at this op or at those made from it give its position."""
    if _READ_AT in vars(op):
        op.location = _pinned(op.location, vars(op)[_READ_AT])


def pinned_position(op: Operation) -> str:
    return str(vars(op.location).get(_READ_AT, ""))


def in_place_of(own: LocationAttr, other: LocationAttr) -> LocationAttr:
    """`other`, for an op that gives up its own location but stays where it is pinned."""
    return _pinned(other, vars(own)[_READ_AT]) if _READ_AT in vars(own) else other


def _pinned(location: LocationAttr, position: Position) -> LocationAttr:
    pinned = copy(location)  # Ops share locations.
    vars(pinned)[_READ_AT] = position
    return pinned
