"""`--verify-diagnostics`: the errors and warnings that arise are held against those that are expected."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...frontends.mlir import without_excerpt
from ...support.diagnostics import Blocker, CompileError, ConversionWarning
from ..console import complain
from .expectations import Expectation


class Diagnostic(NamedTuple):
    kind: str
    blocker: Blocker

    @property
    def line(self) -> int | None:
        position = self.blocker.position
        return int(position.split(":")[-2]) if position else None

    @property
    def text(self) -> str:
        """The operator and the message, and then the scope and the source line."""
        blocker = self.blocker
        head = f"{blocker.operator}: " if blocker.operator else ""
        return f"{head}{without_excerpt(blocker.message)} {blocker.place}".rstrip()

    def meets(self, expected: Expectation) -> bool:
        is_there = (self.kind, self.line) == (expected.kind, expected.line)
        return is_there and expected.pattern.search(self.text) is not None


def diagnostics_of(work: Callable[[], None]) -> list[Diagnostic]:
    found: list[Diagnostic] = []

    def record(warning: Warning | str, *_: object, **__: object) -> None:
        if isinstance(warning, ConversionWarning):
            found.append(Diagnostic("warning", warning.blocker or Blocker(str(warning))))
        else:
            complain("warning", warning)

    with warnings.catch_warnings():
        warnings.simplefilter("always", ConversionWarning)
        warnings.showwarning = record
        try:
            work()
        except CompileError as error:
            print(error, flush=True)  # As in a file without expectations, so that FileCheck can match it.
            *others, last = error.blockers
            found += [Diagnostic("error", each) for each in others if not _is_heading(each)]
            found.append(Diagnostic("error", last))
    return list(dict.fromkeys(found))


def _is_heading(blocker: Blocker) -> bool:
    """Such as `after inline:`, which only introduces the next ones."""
    return not blocker.position and blocker.message.endswith(":")


def mismatches(found: Sequence[Diagnostic], expected: Sequence[Expectation]) -> Iterator[Blocker]:
    """One expectation may cover many diagnostics, but each expectation needs one of its own."""
    unmet = list(expected)
    for diagnostic in found:
        if (met := next(filter(diagnostic.meets, unmet), None)) is not None:
            unmet.remove(met)
        elif not any(map(diagnostic.meets, expected)):
            position = diagnostic.blocker.position
            where = "" if position else " @unknown"
            yield Blocker(f"unexpected {diagnostic.kind}{where}: {diagnostic.text}", position=position)
    for each in unmet:
        yield Blocker(f'expected {each.kind} "{each.text}" was not produced', position=each.position)
