"""`--check`: running a program before and after each pass, to name the first that changes what it does."""

import math
import textwrap
from collections.abc import Callable

from xdsl.dialects.builtin import ModuleOp

from ...analysis import stages
from ...ir import program
from ...ir.scopes import scope_of
from ...support.diagnostics import CompileError, blaming
from ...transforms.pipeline import CHANGING_PRECISION
from ..interpreter.execution import Conditions
from ..interpreter.inputs import MOST_TRIPS, Inputs
from ..interpreter.machine import Machine
from ..interpreter.readiness import PREPARING
from ..samples import Sample
from .blind_spots import blind_spots
from .changes import Change
from .comparing import Finding, changed_inputs, compare
from .edits import only_constants_edited, samples_for_edited_rows
from .modules import Modules
from .report import CheckedPass, Report, counted, table
from .sampling import choose_samples
from .stage import Stage, fingerprint

_WIDTH = 110
_OPTIONS = {
    "remove-checks": program.NO_CHECKS,
    "remove-ops-by-type": program.REMOVE_OPS,
    **CHANGING_PRECISION,
}
"""With this attribute on the module, the user has asked for what the pass changes."""


class Checker:
    """Is shown the module after each pass, and raises CompileError once one has changed its results."""

    def __init__(
        self, module: ModuleOp, inputs: Inputs, tolerance: float | None, say: Callable[[str], None]
    ) -> None:
        if tolerance is not None and not 0 <= tolerance < math.inf:
            raise CompileError(f"the tolerance is a relative error such as 0.05, and cannot be {tolerance}")
        self.inputs, self.tolerance, self.report, self._say = inputs, tolerance or 0.0, Report(), say
        self._machine, self._conditions = (
            Machine(),
            Conditions(inputs.seed, None if inputs.given else MOST_TRIPS),
        )
        self._stage = Stage(module, self._machine, self._conditions)
        self._samples: list[Sample] = []
        self._unchecked: list[str] = []
        self._idle: list[str] = []
        self._notes: set[str] = set()
        self._alike: dict[str, list[str]] = {}
        """Passes by their verdict, until something else is to be said."""

    def after(self, module: ModuleOp, name: str) -> None:
        before = self._stage
        # A program cannot be run for its gradients until it has no writes.
        prepares = name in PREPARING or (name == "functionalize" and stages.wants_gradients(module))
        if prepares and not before.is_ready:
            self._unchecked.append(name)
        elif fingerprint(module) == before.fingerprint:
            self._idle.append(name)
            return
        self._stage = Stage(module, self._machine, self._conditions, name)
        if name in ("extract-scope", "select-outputs"):
            self._samples = []
            self._note(f"{name} is not checked, since it makes another model")
        elif before.is_ready or not prepares:
            with blaming("--check"):
                self._judge(name, before, self._stage)

    def flush(self) -> None:
        alike, self._alike = self._alike, {}
        for verdict, names in alike.items():
            self._tell(_listed(verdict, names))

    def finish(self) -> None:
        self.flush()
        checked = {each.name for each in self.report.passes}
        if idle := [name for name in self._idle if name not in checked]:
            self._tell(_listed("changed nothing", idle))
        if self._unchecked:
            self._tell(_listed("not checked, since they only make the model runnable", self._unchecked))
        if not checked and not self._idle:
            raise CompileError("no pass could be checked; `torchdown verify` compares a model with PyTorch")

    def _judge(self, name: str, before: Stage, after: Stage) -> None:
        notes: list[str] = []
        try:
            if not self._samples:
                self._samples = choose_samples(before, self.inputs, notes)
                notes += blind_spots(before, [before.outcome(sample) for sample in self._samples])
            self._machine.age()
            interface = changed_inputs(before, after)
            if not (interface or self.inputs.given):
                self._samples += list(samples_for_edited_rows(before, after, self._samples))
            findings = [] if interface else compare(before, after, self._samples, notes)
        except CompileError as error:
            raise CompileError(f"cannot check {name}:", *error.blockers) from None
        if interface:
            raise CompileError(f"{name} changes the inputs: {interface}")
        if fewer := max(len(before.checks) - len(after.checks), 0):
            notes.append(
                f"{name} removes {counted(fewer, 'check')}, and the samples may not reach every bound"
            )
        for note in notes:
            self._note(note)
        changed = [each for each in findings if not each.change.is_rounding]
        is_asked = _OPTIONS.get(name) in before.module.attributes
        if changed and is_asked and name not in CHANGING_PRECISION:
            self.report.passes.append(CheckedPass(name, max(each.change.error for each in changed)))
            self._tell(f"{name}: changes the results, as an option asks: {changed[0]}")
        elif changed:
            self._explain(name, before, after, changed, findings, is_asked=is_asked)
        else:
            if op := only_constants_edited(before, after):
                place = f" in {scope}" if (scope := scope_of(op)) else ""
                self._note(f"{name} changes a constant of {op.name}{place}, but no sample shows it")
            error = max((each.change.error for each in findings), default=0.0)
            self.report.passes.append(CheckedPass(name, error))
            rounding = " up to rounding" if error else ""
            self._alike.setdefault(f"the same{rounding} on {self._sample_count(before)}", []).append(name)

    def _sample_count(self, stage: Stage) -> str:
        outcomes = [stage.outcome(sample) for sample in self._samples]
        rejected = sum(not x.outputs and bool(x.failure and x.failure.is_check) for x in outcomes)
        accepted = counted(sum(bool(each.outputs) for each in outcomes), "sample")
        return accepted + f" and {rejected} that it rejects" * bool(rejected)

    def _explain(
        self,
        name: str,
        before: Stage,
        after: Stage,
        changed: list[Finding],
        findings: list[Finding],
        *,
        is_asked: bool,
    ) -> None:
        beyond = [each for each in changed if each.change.error > self.tolerance or not self.tolerance]
        shown = beyond[0] if beyond else max(changed, key=lambda each: each.change.error)
        modules = Modules(before, after, shown)
        first, changes = modules.first_changed(), list(modules.changes())
        same_call = (x for x in findings if x.sample is shown.sample and x.call == shown.call and x.output)
        outputs: dict[str, Change] = {
            x.output: x.change for x in same_call if x.change.error or not x.output.endswith(".next")
        }
        details = [f"  {shown}", *(table(changes, outputs, first) if shown.output else ())]
        where = f", first in {first}" if first else ""
        if beyond and not is_asked:
            limit = f" by more than {self.tolerance:g}" if self.tolerance else ""
            raise CompileError("\n".join([f"{name} changes the results{limit}{where}", *details]))
        self.report.passes.append(CheckedPass(name, shown.change.error, changes))
        verdict = f"within {self.tolerance:g} on {self._sample_count(before)}"
        verdict = "changes the results, as an option asks" if beyond else verdict
        self._tell("\n".join([f"{name}: {verdict}", *details]))

    def _note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            self._tell(f"note: {text}")

    def _tell(self, text: str) -> None:
        self.flush()
        self.report.lines.append(text)
        self._say(text)


def _listed(verdict: str, names: list[str]) -> str:
    text = f"{verdict}: {', '.join(dict.fromkeys(names))}"
    return textwrap.fill(text, _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
