"""How torchdown says no, how it owns up to a bug, and how it warns."""

import traceback
import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum


class BlockerKind(StrEnum):
    """What programs go by. Messages are for people, and may be reworded."""

    UNSUPPORTED = "not supported"
    NO_LOWERING = "no lowering"
    INVALID = "invalid operands"  # PyTorch, Caffe2 or ONNX itself would reject them.
    NEEDS_SPEC = "needs an input spec"
    NEEDS_INIT_NET = "needs an init net"
    NEEDS_MODE = "needs a mode"


@dataclass(frozen=True)
class Blocker:
    """One reason why a model cannot be converted, and where it arises. `specs` are input specs to edit."""

    message: str
    operator: str = ""
    scope: str = ""
    source: str = ""
    kind: BlockerKind = BlockerKind.UNSUPPORTED
    specs: tuple[str, ...] = ()
    position: str = ""  # In IR text: `file.mlir:3:8`.

    @property
    def headline(self) -> str:
        return "".join(f"{part}: " for part in (self.position, self.operator) if part) + self.message

    @property
    def place(self) -> str:
        parts = (self.scope and f"in {self.scope}", self.source and f"at {self.source}")
        return " ".join(filter(None, parts))


class CompileError(Exception):
    """A refusal: the model cannot be converted exactly. `blockers` holds every known reason."""

    def __init__(self, *blockers: Blocker | str, kind: BlockerKind = BlockerKind.UNSUPPORTED) -> None:
        super().__init__(*blockers)
        self.blockers = tuple(Blocker(b, kind=kind) if isinstance(b, str) else b for b in blockers)

    def __str__(self) -> str:
        return _report(self.blockers)

    def at(self, operator: str, scope: str, source: str = "", position: str = "") -> "CompileError":
        """The same refusal, with this as the place of each blocker that has none."""
        place = {"operator": operator, "scope": scope, "source": source, "position": position}
        return CompileError(*(each if each.operator else replace(each, **place) for each in self.blockers))

    def reworded(self, before: str = "", after: str = "") -> "CompileError":
        return CompileError(*(replace(each, message=before + each.message + after) for each in self.blockers))


def invalid(message: str) -> CompileError:
    """The refusal of operands that the operator itself would reject, in PyTorch, Caffe2 or ONNX."""
    return CompileError(message, kind=BlockerKind.INVALID)


class InternalError(Exception):
    """A bug in torchdown or in a plug-in, and no fault of the model. `__cause__` is what went wrong.

    `step` is the pass, reader or writer. `operator`, `scope` and `source` tell the op that it was at.
    """

    step = operator = scope = source = advice = ""

    def __str__(self) -> str:
        at = Blocker(super().__str__(), self.operator, self.scope, self.source)
        return f"{self.step}: " * bool(self.step) + _report([at])


@contextmanager
def blaming(step: str = "", place: Callable[[], Blocker | None] = lambda: None) -> Generator[None]:
    """Turn an unexpected exception into an InternalError. The innermost `step` and `place` are named."""
    try:
        yield
    except Exception as error:
        if isinstance(error, _NO_BUGS) or is_from_callback(error):
            raise
        bug = error if isinstance(error, InternalError) else InternalError(f"{type(error).__name__}: {error}")
        bug.step = bug.step or step
        if not bug.operator and (at := place()):
            bug.operator, bug.scope, bug.source = at.operator, at.scope, at.source
        if bug is error:
            raise
        raise bug from error


def call_back(callback: Callable[..., None] | None, *arguments: object) -> None:
    """Call a function of the user's. What it raises reaches the user unchanged."""
    if callback is not None:
        callback(*arguments)


def is_from_callback(error: Exception) -> bool:
    """Our own tools pass callbacks too, so what counts is whose code `call_back` has called."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(
        caller.f_code is call_back.__code__
        and not (callee and callee.f_globals.get("__name__", "").startswith("torchdown."))
        for caller, callee in zip(frames, [*frames[1:], None])
    )


class ConversionWarning(UserWarning):
    """The ONNX model is right, but differs from the original in a way that its user should know."""

    blocker: Blocker | None = None


def warn(reason: Blocker | str) -> None:
    report = CompileError(reason)
    warning = ConversionWarning(str(report))
    warning.blocker = report.blockers[0]
    warnings.warn(warning, stacklevel=2)


_NO_BUGS = (CompileError, ConversionWarning, RecursionError, MemoryError, OSError, UnicodeEncodeError)
"""Refusals, warnings that the user has made errors, and the limits and failures of the machine."""

_PLACES_SHOWN = 8


def _report(blockers: Iterable[Blocker]) -> str:
    places: dict[str, dict[str, None]] = {}
    for blocker in blockers:
        places.setdefault(blocker.headline, {})[blocker.place] = None
    lines: list[str] = []
    for headline, found in places.items():
        known = [place for place in found if place]
        lines += [headline, *(f"    {place}" for place in known[:_PLACES_SHOWN])]
        if len(known) > _PLACES_SHOWN:
            lines.append(f"    and {len(known) - _PLACES_SHOWN} more places")
    return printable("\n".join(lines))


def printable(text: str) -> str:
    """Names come from the model file, and must not steer the terminal that shows them."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
