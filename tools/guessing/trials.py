"""How far a conversion gets with some specs."""

import re
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ...analysis import stages
from ...ir import program
from ...ir.op import ConstantBase
from ...ir.rewriting import ops_below
from ...ir.scopes import scope_of, source_of
from ...support.diagnostics import Blocker, BlockerKind, CompileError, InternalError
from ...transforms.pipeline import run_until
from .candidates import Guess
from .rejections import rejections

_OPS_TO_SPEND = 40_000
_FEWEST_TRIALS, _MOST_TRIALS = 8, 200
_TYPES = re.compile(r"\w*\[.*?\]|\d+")
_IRRELEVANT = (program.AFTER, program.DTYPE, program.QUANTIZE, program.OUTLINE, program.RECORDED)


class Trial(NamedTuple):
    """`lowered` is None if the guess is refused, at the op with the number `progress`, for some `reason`.

    With both `lowered` and a reason, all that is missing is a lowering.
    """

    guess: Guess
    lowered: ModuleOp | None
    progress: int = 0
    reason: str = ""

    @property
    def size(self) -> int:
        ops = self.lowered.walk() if self.lowered else ()
        return sum(not isinstance(op, ConstantBase) for op in ops)


class Trials:
    """A larger program gets fewer."""

    def __init__(self, module: ModuleOp) -> None:
        self._module = module.clone()
        self._given = program.names(module, program.SPECS)
        for name in _IRRELEVANT:
            program.put(self._module, name, None)
        ops = ops_below(program.main_function(module))
        self._numbers = {(scope_of(op), source_of(op)): i for i, op in reversed(list(enumerate(ops)))}
        self._left = min(max(_OPS_TO_SPEND // len(ops), _FEWEST_TRIALS), _MOST_TRIALS)
        self._seen: set[str] = set()
        self.about_mode: list[Blocker] = []

    def of(self, guesses: Iterable[Guess]) -> Iterator[Trial]:
        for guess in guesses:
            if len(self._seen) >= self._left:
                return
            if (text := " ".join(map(str, guess))) not in self._seen:
                self._seen.add(text)
                yield self.run(guess)

    def run(self, guess: Guess) -> Trial:
        copy = self._module.clone()
        program.put(copy, program.SPECS, [*self._given, *map(str, guess)])
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                if stages.is_pytorch(copy):
                    run_until(copy, "functionalize")
                    if rejected := list(rejections(copy)):
                        raise CompileError(*rejected)
                run_until(copy, "onnx-legalize")
        except InternalError:  # It is reported if the user does give such specs.
            return Trial(guess, None)
        except CompileError as error:
            if any(x.kind is BlockerKind.NEEDS_INIT_NET for x in error.blockers):
                self._left = 0
            asking = [x for x in error.blockers if x.kind is BlockerKind.NEEDS_MODE]
            if asking and not self.about_mode:
                self.about_mode = asking
                program.put(self._module, program.MODE, "eval")
                return self.run(guess)
            faults = [x for x in error.blockers if x.kind is not BlockerKind.NO_LOWERING]
            first = min(faults or error.blockers, key=self._number)
            return Trial(guess, None if faults else copy, self._number(first), _TYPES.sub("", first.message))
        return Trial(guess, copy)

    def _number(self, blocker: Blocker) -> int:
        return self._numbers.get((blocker.scope, blocker.source), 0)
