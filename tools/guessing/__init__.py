"""Specs to suggest for inputs whose types a file does not record, found by trying to convert with them.

Nothing is ever converted with a guess: it only goes into a command line for the user to edit.
"""

import heapq
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations

from xdsl.dialects.builtin import ModuleOp

from ...ir.specs import Spec, parse_spec
from ...support.diagnostics import Blocker, CompileError
from ..plugins import plugins_of
from .candidates import Guess, batched, first_guesses, neighbours, with_other_literals
from .demands import demanded
from .trials import Trial, Trials

_MOST_ORDERS = 720


def with_better_specs(error: CompileError, module: ModuleOp) -> CompileError:
    """The refusal, with specs that convert in place of those that it asks for, where some are found."""
    return CompileError(*(each for blocker in error.blockers for each in _improved(blocker, module)))


def _improved(request: Blocker, module: ModuleOp) -> list[Blocker]:
    """A trial may also show that the model needs a mode."""
    if not request.specs:
        return [request]
    with plugins_of(module):
        trials = Trials(module)
        specs = tuple(map(str, _search(trials, list(first_guesses(module, request.specs)))))
    head = request.message.partition("--input ")[0]
    flags = head[len(head.rstrip()) :].join(f"--input {shlex.quote(spec)}" for spec in specs)
    return [replace(request, message=head + flags, specs=specs), *trials.about_mode]


def in_working_order(module: ModuleOp, recorded: Sequence[str]) -> list[str]:
    """A trace with keyword arguments records its examples in the caller's order, and without names."""
    specs = [parse_spec(text) for text in recorded]
    orders = dict.fromkeys(islice(permutations(spec.info for spec in specs), _MOST_ORDERS))
    guesses = (tuple(Spec(spec.name, info) for spec, info in zip(specs, order)) for order in orders)
    with plugins_of(module):
        found = next((x.guess for x in Trials(module).of(guesses) if x.lowered), specs)
    return [str(spec) for spec in found]


def _search(trials: Trials, first: list[Guess]) -> Guess:
    """Goes on from whichever guess has got furthest through the program, or has last met a new objection."""
    queue: list[tuple[int, int, Trial]] = []
    met: set[tuple[int, str]] = set()

    def pending() -> Iterator[Guess]:
        yield from first
        while queue:
            best = queue[0]
            for guess in neighbours(best[2].guess):
                yield guess
                if queue[0] is not best:
                    break
            else:
                heapq.heappop(queue)

    furthest: Trial | None = None
    for number, trial in enumerate(trials.of(pending())):
        if trial.lowered:
            others = _lowered(trials.of(with_other_literals(trial.guess) if trial.reason else ()))
            return _refined(trials, next((each for each in others if not each.reason), trial))
        is_new = number >= len(first) and (trial.progress, trial.reason) not in met
        met.add((trial.progress, trial.reason))
        heapq.heappush(queue, (-trial.progress, -number if is_new else number, trial))
        furthest = trial if furthest is None or trial.progress > furthest.progress else furthest
    return furthest.guess if furthest else first[0]


def _refined(trials: Trials, found: Trial) -> Guess:
    """Most layers also take a single sample, but need more nodes for it. Then the sizes that weights tell."""
    while simpler := next(
        (x for x in _lowered(trials.of(batched(found.guess))) if x.size < found.size), None
    ):
        found = simpler
    sized = (trial.guess for trial in _lowered(map(trials.run, demanded(found))))
    return next(sized, found.guess)


def _lowered(trials: Iterable[Trial]) -> Iterator[Trial]:
    return (trial for trial in trials if trial.lowered)
