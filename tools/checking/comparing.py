"""Whether two stages of a program do the same with one sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

from ...ir import types
from ..interpreter import Outcome, Result
from ..interpreter.execution import Conditions
from ..samples import Sample
from .changes import Change, measure, retyped, unlike
from .levels import Levels, rounds_to_levels
from .stage import Stage

_MOST_TRIES = 30
_SLIGHT_ERROR, _SLIGHT_DIFFERENCE = 2e-2, 1e-5
_ROUNDING_MARGIN = 4
"""How much further than coarser rounding a pass may move a result."""


@dataclass(frozen=True)
class Finding:
    """What has become of one output in one call. Without an `output`, it is about the run as a whole."""

    sample: Sample
    change: Change
    output: str = ""
    call: int = 0
    scope: str = ""
    """Where a run fails."""
    is_sensitive: bool = False
    """Whether coarser rounding alone moves the output about as far."""

    def __str__(self) -> str:
        subject = f"'{self.output}'" if self.output else "the program"
        return f"{subject} {self.change}, on the {self.sample.label}" + f", in call {self.call + 1}" * bool(
            self.call
        )


def changed_inputs(before: Stage, after: Stage) -> str:
    """An input may go, since the results tell whether it was needed."""
    old = before.program.inputs
    for name, value in after.program.inputs.items():
        if name not in old and name not in after.program.defaults:
            return f"the program has a new input, '{name}'"
        was, now = (types.tensor_info(each.type) for each in (old.get(name, value), value))
        if not (was and now):
            continue
        is_retyped = after.is_retyped and was.dtype.is_float and now.dtype.is_float
        if not (was.dtype is now.dtype or is_retyped) or _fixed(was) != _fixed(now):
            return f"the input '{name}' is {now}, and was {was}"
    return ""


def _fixed(info: types.TensorInfo) -> list[int | None] | None:
    return None if info.shape is None else [size if isinstance(size, int) else None for size in info.shape]


def compare(before: Stage, after: Stage, samples: Sequence[Sample], notes: list[str]) -> list[Finding]:
    """`notes` gets what could not be told."""
    findings = [each for sample in samples for each in _on_sample(before, after, sample, notes)]
    # Rounding may tip a decision, and so change everything. If that happens on most samples, it is the pass.
    upset = {each.sample for each in findings if each.is_sensitive and not _is_slight(each.change)}
    is_rare = 2 * len(upset) < len({each.sample for each in findings})
    for i, each in enumerate(findings):
        if each.is_sensitive and (is_rare or _is_slight(each.change)):
            notes.append(f"'{each.output}' is so sensitive to rounding that larger errors were let pass")
            findings[i] = replace(each, change=each.change._replace(is_rounding=True))
    return findings


def _is_slight(change: Change) -> bool:
    return change.error <= _SLIGHT_ERROR or change.largest <= _SLIGHT_DIFFERENCE


def _on_sample(before: Stage, after: Stage, sample: Sample, notes: list[str]) -> list[Finding]:
    old, new = before.outcome(sample), after.outcome(sample)
    findings = list(_outputs(sample, old, _in_types_of(old, new) if after.is_retyped else new))
    if _differ(findings) and not after.is_retyped:
        findings = (
            _without_idle_draws(before, sample, new)
            or _without_flips(before, after, sample, notes)
            or _excused(before, sample, findings, _draws_alike(old, new), notes)
        )
    if new.failure and len(new.outputs) < len(old.outputs):
        change = unlike(f"now fails ({new.failure.line})")
        findings.append(Finding(sample, change, "", len(new.outputs), new.failure.blockers[0].scope))
    if old.failure and old.failure.is_check and len(new.outputs) > len(old.outputs):
        change = unlike(f"no longer fails a check ({old.failure.line})")
        findings.append(Finding(sample, change, "", len(old.outputs), old.failure.blockers[0].scope))
    return findings


def _in_types_of(old: Outcome, new: Outcome) -> Outcome:
    pairs = zip(new.outputs, old.outputs)
    outputs = [{name: retyped(x, was.get(name)) for name, x in now.items()} for now, was in pairs]
    return replace(new, outputs=outputs)


def _outputs(sample: Sample, old: Outcome, new: Outcome) -> Iterator[Finding]:
    for call, (was, now) in enumerate(zip(old.outputs, new.outputs)):
        renamed = dict(zip(_own(was, now), _own(now, was)))
        for name in dict.fromkeys([*was, *(name for name in now if name.endswith(".next"))]):
            source, is_lost = name.removesuffix(".next"), renamed.get(name, name) not in now
            if source != name and (source in old.inputs[call]) != (source in new.inputs[call]):
                continue  # State has come or gone. The later calls tell whether that matters.
            if is_lost and source not in old.inputs[call]:
                yield Finding(sample, unlike("is gone"), name, call)
                continue
            unwritten: Result = old.inputs[call].get(source)
            change = measure(now.get(renamed.get(name, name), unwritten), was.get(name, unwritten))
            yield Finding(sample, change, name, call)


def _own(outputs: dict[str, Result], others: dict[str, Result]) -> list[str]:
    return [name for name in outputs if name not in others and not name.endswith(".next")]


def _differ(findings: list[Finding]) -> bool:
    return not all(each.change.is_rounding for each in findings)


def _without_idle_draws(before: Stage, sample: Sample, new: Outcome) -> list[Finding] | None:
    """A pass may drop a draw whose numbers do not matter, though that shifts those of the later ones."""
    count = len(before.outcome(sample).course.draws)
    dropped = count - len(new.course.draws)
    for aside in islice(combinations(range(count), dropped), _MOST_TRIES) if dropped > 0 else ():
        old = before.rerun(sample, replace(before.conditions, draws_aside=aside))
        if not _differ(findings := list(_outputs(sample, old, new))):
            return findings
    return None


def _without_flips(before: Stage, after: Stage, sample: Sample, notes: list[str]) -> list[Finding] | None:
    if not (rounds_to_levels(before) and rounds_to_levels(after)):
        return None
    levels = Levels()
    old = before.rerun(sample, replace(before.conditions, revise=levels.record))
    new = after.rerun(sample, replace(after.conditions, revise=levels.restore))
    if len(new.outputs) != len(old.outputs) or _differ(findings := list(_outputs(sample, old, new))):
        return None
    notes.append("values between two quantization levels were let fall on either")
    return findings


def _draws_alike(old: Outcome, new: Outcome) -> bool:
    """Fewer draws are held against the pass. More, or in another order, may well be right."""
    return new.course.draws == old.course.draws or len(new.course.draws) < len(old.course.draws)


def _excused(
    before: Stage, sample: Sample, findings: list[Finding], draws_alike: bool, notes: list[str]
) -> list[Finding]:
    """An output may have changed as much as it does by chance, or by rounding alone."""

    def own_changes(conditions: Conditions) -> dict[tuple[str, int], Change]:
        rerun = _outputs(sample, before.outcome(sample), before.rerun(sample, conditions))
        return {(each.output, each.call): each.change for each in rerun}

    usual = before.conditions
    by_rounding = own_changes(replace(usual, is_coarse=True))
    by_chance = {} if draws_alike else own_changes(replace(usual, seed=usual.seed + 1))
    kept: list[Finding] = []
    for each in findings:
        change, key = each.change, (each.output, each.call)
        chance, rounding = by_chance.get(key, Change()), by_rounding.get(key, Change())
        if not change.is_rounding and chance.error and change.mismatch in ("", chance.mismatch):
            notes.append(f"'{each.output}' is not compared, since the pass changes how its numbers are drawn")
            continue
        kept.append(replace(each, is_sensitive=not change.is_rounding and _is_within(change, rounding)))
    return kept


def _is_within(change: Change, rounding: Change) -> bool:
    if change.mismatch or rounding.mismatch:
        return change.mismatch == rounding.mismatch or change.error <= _SLIGHT_ERROR / 10
    pairs = (change.error, rounding.error), (change.largest, rounding.largest)
    return all(found <= _ROUNDING_MARGIN * allowed for found, allowed in pairs)
