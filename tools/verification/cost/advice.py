"""Telling the user what to pass to `--except`."""

import math
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ....ir.scopes import Scope, child_scope
from ....support.diagnostics import CompileError
from ....transforms.exemptions import except_flag, pattern_for
from ...console import size_text
from ..runtime import RuntimeFailure
from .errors import percent
from .files import Feed
from .measuring import NEGLIGIBLE, Measurement, Yardstick
from .ranking import Contribution, rank
from .request import Request
from .weights import Prices

_MOST_SUGGESTED, _SMALLEST_PART, _ENOUGH = 5, 0.05, 0.75
"""The last two are parts of the error's power. Without three quarters of that, the error is halved."""
_MOST_ROUNDS = 4


@dataclass(frozen=True)
class Adviser:
    """It ranks on `feeds`, and lists the `top` modules."""

    yardstick: Yardstick
    feeds: Sequence[Feed]
    top: int
    say: Callable[[str], None]

    def advise(self, found: Measurement, request: Request, *, suggests: bool) -> None:
        if not self.top or found.overall <= NEGLIGIBLE:
            return
        try:
            file = found.file
            if file.model.functions:  # Outlining keeps the results, and hides the modules within.
                file = self.yardstick.convert(request)
            ranking = rank(self.yardstick.plain, file, self.feeds)
            prices = Prices(self.yardstick.plain.graph, file.graph)
            for line in _table(ranking, prices, self.top) if ranking else ():
                self.say(line)
            if suggests:
                self._suggest(ranking, prices, found, request)
        except (RuntimeFailure, CompileError) as error:
            self.say(f"note: there is no further advice: {error}")

    def _suggest(
        self, ranking: list[Contribution], prices: Prices, found: Measurement, request: Request
    ) -> None:
        """The flag is tried. One overflow hides those after it, so that may take several rounds."""
        tried, yardstick = found, self.yardstick
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            paths = list(_worth_excepting(ranking, request, None if yardstick.fault(tried) else prices))
            if not paths:
                break
            request = replace(request, except_scopes=(*request.except_scopes, *paths))
            tried = yardstick.measure(yardstick.convert(request))
            if not (rounds_left and yardstick.fault(tried)):
                break
            ranking = rank(yardstick.plain, tried.file, self.feeds)
        if tried is found:
            self.say("no module that --except could name adds enough error for its size")
        else:
            before, after = (f"{percent(x.overall)} in {size_text(x.file.size)}" for x in (found, tried))
            verb = "try" if tried.overall < found.overall else "it does not help to pass"
            self.say(f"{verb} {except_flag(request.except_scopes)}")
            self.say(f"  with that, the error goes from {before} to {after}")
        if yardstick.fault(tried) and found.file.inputs != yardstick.plain.inputs:
            self.say("note: if the inputs or outputs are too large for their type, add --keep-io-types")


def _table(ranking: list[Contribution], prices: Prices, top: int) -> Iterator[str]:
    rows, parts = [("module", "adds alone", "part of all", "--except costs")], _parts(ranking)
    for (paths, error), part in zip(ranking[:top], parts):
        name = shlex.quote(",".join(map(pattern_for, paths))) if paths else "(the model's own operators)"
        rows.append((name, percent(error), f"{part:.0%}", size_text(prices.of(paths)) if paths else "-"))
    widths = [max(map(len, column)) for column in zip(*rows)]
    yield "the modules that add the most error to the outputs"
    for name, *numbers in rows:
        yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
    if rest := parts[top:]:
        yield f"  and {len(rest)} more, which together are {sum(rest):.0%} of all"


def _parts(ranking: Sequence[Contribution]) -> list[float]:
    """Independent errors add up as squares."""
    has_overflow = any(math.isinf(each.error) for each in ranking)
    powers = [float(math.isinf(each.error)) if has_overflow else each.error**2 for each in ranking]
    return [power / sum(powers) for power in powers]


def _worth_excepting(
    ranking: Sequence[Contribution], request: Request, prices: Prices | None
) -> Iterator[str]:
    """With `prices`, a module must have a larger part in the error than in the bytes that are saved."""
    taken, removed = list(request.except_scopes), 0.0
    for (paths, _), part in zip(ranking[:_MOST_SUGGESTED], _parts(ranking)):
        if removed >= _ENOUGH or part < _SMALLEST_PART:
            return
        new = [path for path in paths if not Scope(child_scope("_", "_", path)).is_within(taken)]
        if new and (prices is None or prices.of(paths) <= part * prices.saved):
            taken += new
            removed += part
            yield from new
