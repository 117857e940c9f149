"""Where an op comes from: its chain of module calls, and its source line.

A scope reads `Net/Sequential[features]/Conv2d[0]`: the root class, then `Class[attribute]` per call.
Inside a name, the characters `%/[]` and control characters are percent-encoded.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    NameLoc,
    StringAttr,
)
from xdsl.ir import Attribute, Operation

from ..support.diagnostics import Blocker, CompileError, blaming
from .literals import from_attribute
from .positions import pinned_position
from .xdsl_internals import ops_below

SCOPE = "scope"

_NAME = r"[^/\[\]\x00-\x1f]+"
_WELL_FORMED = re.compile(rf"{_NAME}(/{_NAME}\[{_NAME}\])*")
_RESERVED = re.compile(r"[%/\[\]\x00-\x1f]")
_LITERAL_IN_GLOBS = str.maketrans({"[": "[[]", "?": "[?]"})


class Call(NamedTuple):
    """One step of a scope. The root has no attribute."""

    class_name: str
    attribute: str


@lru_cache(maxsize=1024)
def _escape(name: str) -> str:
    return _RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", name) or "_"


def root_scope(class_name: str) -> str:
    return _escape(class_name)


def child_scope(parent: str, class_name: str, attribute: str) -> str:
    return f"{parent}/{_escape(class_name)}[{_escape(attribute)}]"


@lru_cache(maxsize=1024)
def is_well_formed(scope: str) -> bool:
    return _WELL_FORMED.fullmatch(scope) is not None


def calls_of(scope: str) -> list[Call]:
    steps = (step.removesuffix("]").partition("[") for step in scope.split("/"))
    return [Call(unquote(class_name), unquote(attribute)) for class_name, _, attribute in steps]


def attributes_of(scope: str) -> list[str]:
    """The attribute of each call below the root."""
    found = [step.removesuffix("]").partition("[")[2] for step in scope.split("/")[1:]]
    return [*map(unquote, found)] if "%" in scope else found


def module_path(scope: str) -> str:
    """The attribute path of a scope, such as `features.0`. It is empty for the root."""
    return ".".join(attributes_of(scope))


def is_within(scope: str, wanted: str) -> bool:
    """Whether `scope` is a module that `wanted` names, by scope or by attribute path, or lies in one.

    A `*` stands for any text.
    """
    if "*" not in wanted:
        return f"{scope}/".startswith(f"{wanted}/") or f"{module_path(scope)}.".startswith(f"{wanted}.")
    glob = wanted.translate(_LITERAL_IN_GLOBS)
    return fnmatchcase(f"{scope}/", f"{glob}/*") or fnmatchcase(f"{module_path(scope)}.", f"{glob}.*")


def scope_of(op: Operation) -> str:
    scope = op.attributes.get(SCOPE)
    return scope.data if isinstance(scope, StringAttr) else ""


class Scope(str):
    """The chain of module calls that an op belongs to, as text. It is empty if the op has none."""

    @staticmethod
    def of(op: Operation) -> "Scope":
        return Scope(scope_of(op))

    @property
    def path(self) -> str:
        """The name of the innermost module, as in PyTorch's `named_modules`."""
        return module_path(self)

    @property
    def class_name(self) -> str:
        return calls_of(self)[-1].class_name

    def is_within(self, *modules: str | Iterable[str]) -> bool:
        """Each is a scope or an attribute path, in which a `*` stands for any text."""
        return any(is_within(self, x) if isinstance(x, str) else self.is_within(*x) for x in modules)


def source_line(file: str, line: int) -> FileLineColLoc:
    return FileLineColLoc(StringAttr(file), IntAttr(line), IntAttr(0))


def line_in(location: Attribute) -> FileLineColLoc | None:
    """The source line of any of MLIR's locations: the innermost of a call stack, or the first of several."""
    match location:
        case FileLineColLoc():
            return location
        case NameLoc():
            return line_in(location.location)
        case CallSiteLoc():
            return line_in(location.callee) or line_in(location.caller)
        case FusedLoc():
            return next(filter(None, map(line_in, from_attribute(location.locations))), None)
        case _:
            return None


def source_of(op: Operation) -> str:
    at = line_in(op.location)
    return f"{at.filename.data}:{at.line.data}" if at else ""


ON_STAMP = ContextVar[Callable[[Operation, Operation], None] | None]("on_stamp", default=None)
"""Is told of each new op, and of the op that it was made for."""


def stamp(op: Operation, origin: Operation) -> None:
    """Give `op`, and the ops in its regions, the scope and location of `origin` where they have none."""
    if listener := ON_STAMP.get():
        listener(op, origin)
    scope = origin.attributes.get(SCOPE)
    for new in (op, *ops_below(op)) if op.regions else (op,):
        if scope is not None:
            new.attributes.setdefault(SCOPE, scope)
        if new.location is UNKNOWN_LOC:  # An equal one may be pinned to its position.
            new.location = origin.location


def blocker_at(op: Operation, message: str) -> Blocker:
    return Blocker(message, op.name, scope_of(op), source_of(op), position=pinned_position(op))


def refusal_at(op: Operation, error: CompileError) -> CompileError:
    """The same refusal, with `op` as the place of each blocker that has none."""
    return error.at(op.name, scope_of(op), source_of(op), pinned_position(op))


def blaming_op(current: Callable[[], Operation | None]) -> AbstractContextManager[None]:
    """Goes around a whole walk, so it costs nothing per op. A bug names the op that `current` then gives."""
    return blaming(place=lambda: (op := current()) and blocker_at(op, ""))
