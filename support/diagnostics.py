"""How torchdown says no, and how it warns."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Blocker:
    """One reason why a model cannot be converted, and where it arises."""

    message: str
    operator: str = ""
    scope: str = ""
    source: str = ""

    @property
    def headline(self) -> str:
        return f"{self.operator}: {self.message}" if self.operator else self.message

    @property
    def place(self) -> str:
        parts = (self.scope and f"in {self.scope}", self.source and f"at {self.source}")
        return " ".join(filter(None, parts))


class CompileError(Exception):
    """A refusal: the model cannot be converted exactly. `blockers` holds every known reason."""

    def __init__(self, *blockers: Blocker | str) -> None:
        super().__init__(*blockers)
        self.blockers = tuple(Blocker(b) if isinstance(b, str) else b for b in blockers)

    def __str__(self) -> str:
        return _report(self.blockers)


class ConversionWarning(UserWarning):
    """The ONNX model is right, but differs from the original in a way that its user should know."""


def warn(reason: Blocker | str) -> None:
    warnings.warn(str(CompileError(reason)), ConversionWarning, stacklevel=2)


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
    # Names come from the model file, and must not steer the terminal that shows them.
    text = "\n".join(lines)
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
