"""Whether an ONNX file gives what the model gives, on all the samples and in successive calls."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path

from ...frontends.onnx.parsing import read_outline
from ...ir.sizes import shape_text
from ...ir.tensors import Array
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ..samples import Rejected, Sample, agree_on_symbols, fit_sample
from ..tolerance import Tolerance
from .diagnosis import Diagnosis
from .flips import is_quantized
from .graphs import may_crash_if_empty, size_of
from .outputs import Comparison, Outputs, Row, wrong_outputs
from .quantized import Quantized
from .reference import Guarded
from .report import Reporter
from .rounding import Rounding
from .runtime import RuntimeFailure, Session
from .subject import Data, Mismatch, Subject
from .succession import Call, Caller
from .trials import Trials
from .untested import Blanks, Branches, fixed_sizes, variants

_FEWEST_CALLS = 3
_CALLS_WITH_STATE = 130
"""Enough for a window to fill, a ring to wrap, or a counter to reach 100 or 128."""
_FEWEST_WITH_STATE, _BYTES_FOR_CALLS = 12, 1 << 31
"""A large model gets as many calls as move this many bytes."""
_CALLS_ON_OWN_STATE = 12
"""Later ones start from the model's state, since a recurrence may amplify rounding without bound."""
_MOST_GUARDED = 3


class Agreement:
    def __init__(self, subject: Subject, converted: Path, tolerance: Tolerance, report: Reporter) -> None:
        self.subject, self.converted, self.report = subject, converted, report
        self.reference, self.truth = subject.reference, subject.reference.name
        self.ports, self.states, self.returned = subject.interface
        self.outline = read_outline(Source(converted))[0]
        outputs, tolerance = [x.name for x in self.outline.graph.output], replace(tolerance, truth=self.truth)
        self.comparison = Comparison(outputs, self.returned, tolerance, subject.coarsest)
        self.caller = Caller(self.reference, subject.interface, subject.frozen)
        self.quantized = None
        if is_quantized(self.outline):
            self.quantized = Quantized(converted, self.outline, self.caller, self.comparison, report)
        self.blanks, self.branches = Blanks(tolerance), Branches(converted, self.outline.graph)
        self.guarded: list[tuple[Sample, str]] = []
        """The samples that the model's assertions or guards reject."""
        self.unexported: set[str] = set()
        """The file's checks that have rejected generated inputs which the model accepts."""
        self.feeds: list[dict[str, Array]] = []
        """The inputs of the ONNX model on which the two have agreed."""

    def run(self, data: Data, seed: int, calls: int | None) -> bool:
        """True if every output agrees on every sample. It stops at the first sample where one does not."""
        trials = Trials(self.reference, self.ports, self.subject.hints, seed, self._in_model)
        is_given, seen = bool(data or self.subject.samples), list[Sample]()
        try:
            session = Session(self.converted)
            for sample, made in self._on_given(data, seed) if is_given else self._generated(trials):
                if not is_given and self._is_unexported(session, sample):
                    continue
                self._require_names_in_order()
                self.report.found.samples.append(sample.label)
                if not self._agrees(session, made, [sample.label, f"{sample.label}, second call"]):
                    return False
                seen.append(sample)
                if all(x.size for x in sample.values.values()) or is_given:
                    self.feeds.append(self._onnx_feed(sample.values))
            if seen and not is_given and not self._agrees_in_other_branches(session, seen[0]):
                return False
            if seen and not self._agrees_in_succession(session, seen, None if is_given else trials, calls):
                return False
            if self.unexported and not seen:
                self.report.fail("the file's checks reject all inputs that the module accepts")
                return False
            if not self._rejects_alike(session, is_given):
                return False
        except RuntimeFailure as failure:
            self.report.fail(str(failure))
            return False
        fixed = fixed_sizes(self.ports, self.subject.hints)
        for note in chain(trials.notes, fixed, self.blanks.notes(), self.branches.notes()):
            self.report.note(note)
        if unchanged := ", ".join(self.caller.unchanged):
            self.report.note(f"no call has changed {unchanged}; to test that too, give --data that does")
        return True

    def _generated(self, trials: Trials[list[Call]]) -> Iterator[tuple[Sample, list[Call]]]:
        least = self.subject.smallest_size
        if least == 0 and trials.is_leading and (operator := may_crash_if_empty(self.outline)):
            trials.notes.append(f"no size was 0, since ONNX Runtime's {operator} may then end the process")
            least = 1
        return chain(trials, trials.smallest(least), trials.longer(lambda: bool(self.caller.unchanged)))

    def _on_given(self, data: Data, seed: int) -> Iterator[tuple[Sample, list[Call]]]:
        if self.subject.samples:
            samples = self.subject.samples(data, seed)
        else:
            samples = [fit_sample(self._by_onnx_name(x), self.ports, source) for source, x in data.items()]
        for sample in samples:
            try:
                calls = self._in_model(sample)
                if not (self.subject.samples or agree_on_symbols(self.ports, sample.values)):
                    shapes = ", ".join(f"{x.onnx_name}{shape_text(x.shape)}" for x in self.ports)
                    raise CompileError(f"the sizes of the {sample.label} do not go together as in {shapes}")
                yield sample, calls
            except Rejected as error:
                if not (isinstance(error, Guarded) and self.subject.has_checks):
                    raise CompileError(f"{self.truth} rejects the {sample.label}: {error}") from None

    def _require_names_in_order(self) -> None:
        """Outputs are compared by position, but their users may go by name."""
        wanted = self.reference.result_names
        names = [name for name in self.comparison.names if name in wanted]
        if len(names) == len(wanted) and names != list(wanted) and not self.subject.renames_outputs:
            raise Mismatch(
                f"the file's outputs are {', '.join(names)}, but {self.truth} gives {', '.join(wanted)}; "
                "repeat any --outputs or --output-names that the file was converted with"
            )

    def _is_unexported(self, session: Session, sample: Sample) -> bool:
        """Such a file is not wrong, since it fails and says why. But the user should know."""
        try:
            if self.subject.may_be_guarded:
                session.run(self._onnx_feed(sample.values))
        except RuntimeFailure as failure:
            if failure.check and failure.check not in self.unexported:
                self.unexported.add(failure.check)
                self.report.note(
                    f"the module accepts the {sample.label}, but the file does not: {failure.check}"
                )
            return bool(failure.check)
        return False

    def _rejects_alike(self, session: Session, is_given: bool) -> bool:
        for sample, error in self.guarded[: None if is_given else _MOST_GUARDED] * self.subject.has_checks:
            self.report.say(sample.label)
            try:
                session.run(self._onnx_feed(sample.values))
            except RuntimeFailure:
                self.report.say(f"  ok    both reject them: {error}")
                continue
            self.report.fail(f"ONNX Runtime answers, but {self.truth} rejects them: {error}")
            self.report.note("if the file was converted with --no-checks, repeat that")
            return False
        return True

    def _by_onnx_name(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """A renamed input may go by the model's name too."""
        names = {x.name: x.onnx_name for x in self.ports} | {x.onnx_name: x.onnx_name for x in self.ports}
        return {names.get(name, name): array for name, array in arrays.items()}

    def _onnx_feed(self, values: Mapping[str, Array]) -> dict[str, Array]:
        return {port.onnx_name: values[port.name] for port in self.ports if port.name in values}

    def _in_model(self, sample: Sample) -> list[Call]:
        """A model with state is called again, with the state that the first call has left."""
        try:
            calls = [self.caller.first(sample)]
        except Guarded as error:
            self.guarded.append((sample, str(error)))  # Its traceback holds a copy of the weights.
            raise
        if self.states:
            try:
                calls.append(self.caller.further(sample))
            except Rejected as error:
                self.report.note(f"{self.truth} rejects a second call on the same inputs: {error}")
        return calls

    def _agrees_in_other_branches(self, session: Session, first: Sample) -> bool:
        for sample in (x for x in variants(first) if self.branches.is_new(self._onnx_feed(x.values))):
            with suppress(Rejected):
                made = self._in_model(sample)
                if self._is_unexported(session, sample):
                    continue
                self.report.found.samples.append(sample.label)
                if not self._agrees(session, made, [sample.label, f"{sample.label}, second call"]):
                    return False
        return True

    def _agrees_in_succession(
        self, session: Session, seen: list[Sample], trials: Trials[list[Call]] | None, count: int | None
    ) -> bool:
        """Other values and sizes for one loaded model. They show state even if the ONNX model has none."""
        more: Iterator[Sample] = map(trials.redrawn, cycle(seen[:1])) if trials else cycle(seen)
        samples = [seen[0], *islice(more, 2 if trials else 0), *seen[1:]]
        samples += samples[:1] * (_FEWEST_CALLS - len(samples))
        calls = self.caller.in_succession(samples[:count])
        if count is None and (self.states or self.reference.has_changed()):
            count = self._affordable_calls(calls[0])
        calls += self.caller.going_on(calls[-1], islice(more, max((count or 0) - len(calls), 0)))
        labels = [f"call {i} of {len(calls)} in succession, {x.sample.label}" for i, x in enumerate(calls, 1)]
        if agrees := self._agrees(session, calls, labels, only_if_wrong=True):
            self.report.say(f"{len(calls)} call{'s' * (len(calls) > 1)} in succession: ok")
        return agrees

    def _affordable_calls(self, call: Call) -> int:
        if self.quantized:  # Each may have to be run again in pieces.
            return _FEWEST_WITH_STATE if self.states else 0
        arrays = chain(call.sample.values.values(), call.results, *call.following.values())
        moved = size_of(self.converted, self.outline.graph) + 8 * sum(x.nbytes for x in arrays)
        return max(_FEWEST_WITH_STATE, min(_CALLS_WITH_STATE, _BYTES_FOR_CALLS // moved))

    def _agrees(
        self, session: Session, calls: list[Call], labels: list[str], *, only_if_wrong: bool = False
    ) -> bool:
        """Each side goes on from the state that its own last call has left."""
        state, rounding = dict[str, Array](), Rounding(calls, self.caller, self.comparison)
        for number, heading in enumerate(labels[: len(calls)]):
            feed = self._onnx_feed(calls[number].sample.values | state)
            if not only_if_wrong:
                self.report.say(heading)
            try:
                outputs = session.run(feed)
            except RuntimeFailure as failure:
                raise RuntimeFailure(heading, failure) if only_if_wrong else failure from None
            if self.quantized:
                rows, verdict = self.quantized.judged(feed, outputs, calls, number)
            else:
                rows, verdict = self.comparison.rows(outputs, calls[number]), None
                if self.comparison.tolerance.is_default:
                    rows = rounding.judged(rows, outputs, number)
            is_right = not wrong_outputs(rows)
            if only_if_wrong and not is_right:
                self.report.say(heading)
            self._record(rows, is_shown=not (only_if_wrong and is_right))
            if not is_right:
                diagnosis = Diagnosis(self.subject, self.converted, self.caller, self.comparison, self.report)
                diagnosis.explain(feed, calls[: number + 1], verdict)
                return False
            self.blanks.see([row for row in rows if row.output not in self.returned.values()])
            self.branches.see(feed)
            state = self._state_after(outputs, calls[number], number + 1)
        return True

    def _state_after(self, outputs: Outputs, call: Call, count: int) -> dict[str, Array]:
        own = {name: outputs[self.returned[name]] for name in self.states}
        would_spread = self.quantized or count >= _CALLS_ON_OWN_STATE  # A flip, or rounding.
        return own | self.caller.state_after(call) if would_spread else own

    def _record(self, rows: Sequence[Row], *, is_shown: bool) -> None:
        found = self.report.found
        for row in (row for row in rows if row.output):
            found.errors[row.output] = max(found.errors.get(row.output, 0), row.difference.error)
        found.wrong = list(dict.fromkeys(filter(None, wrong_outputs(rows))))
        shown: Iterable[Row] = rows if is_shown else ()
        for row in shown:
            self.report.say(str(row))
