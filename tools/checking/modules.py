"""Which modules a change of the results has passed through, and where it has begun."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain, count
from typing import NamedTuple

import numpy as np
from xdsl.interpreter import Interpreter, PythonValues
from xdsl.ir import Operation, SSAValue

from ...analysis.liveness import reaching
from ...dialects.aten import AtenOp
from ...dialects.aten.effects import READING_ONLY_SHAPES
from ...ir.op import ConstantBase
from ...ir.scopes import scope_of
from ...ir.tensors import Array
from ...ir.traits import written_operands
from ...support.diagnostics import CompileError
from ..interpreter.values import Readable
from ..tolerance import is_float
from .changes import Change, measure, worst
from .comparing import Finding
from .stage import Stage

_FEWEST_KEPT, _MOST_KEPT, _MOST_KEPT_BYTES = 4, 200, 1 << 20
"""Of the tensors that one op gives in a loop: the first ones, and the last."""
_PROBED = 32


class ModuleChange(NamedTuple):
    """The relative errors of what goes into a module and of what comes out. None if it has no values left."""

    scope: str
    input_error: float
    output_error: float | None
    largest_difference: float | None
    is_edited: bool


def _around(scope: str) -> set[str]:
    return set(accumulate(scope.split("/"), "{}/{}".format))


class _Trace(Interpreter.Listener):
    """The tensors of a run in the order of their making, and the modules that they cross."""

    def __init__(self, stage: Stage, finding: Finding, *, as_f32: bool) -> None:
        self._as_f32 = as_f32
        self.values: dict[SSAValue, list[Array]] = {}
        self.times: dict[SSAValue, list[int]] = defaultdict(list)
        self._clock = count()
        stage.rerun(finding.sample, replace(stage.conditions, listeners=(self,)), finding.call + 1)
        self.leaving: dict[str, list[SSAValue]] = defaultdict(list)
        self.entering: dict[str, list[SSAValue]] = defaultdict(list)
        self.made: dict[str, list[SSAValue]] = defaultdict(list)
        for value in self.values:
            self.made[_home(value)].append(value)
            home, names = _around(_home(value)), [value, *written_operands(_maker(value))]
            users = [_around(_reader(use.operation)) for name in names for use in name.uses]
            for scope in set[str]().union(*(home - user for user in users)):
                self.leaving[scope].append(value)
            for scope in set[str]().union(*(user - home for user in users)):
                self.entering[scope].append(value)

    def did_interpret_op(self, op: Operation, results: PythonValues) -> None:
        for result, value in () if isinstance(op, ConstantBase) else zip(op.results, results):
            try:
                array = value.read().array if isinstance(value, Readable) else None
            except CompileError:  # Nothing reads it, or the run would have ended.
                continue
            if array is not None:
                array = array.astype(np.float32) if self._as_f32 and is_float(array) else array
                arrays, times = self.values.setdefault(result, []), self.times[result]
                is_full = len(arrays) >= _MOST_KEPT or len(arrays) * array.nbytes > _MOST_KEPT_BYTES
                if is_full and len(arrays) >= _FEWEST_KEPT:
                    del arrays[-1], times[-1]
                arrays.append(array)
                times.append(next(self._clock))


def _reader(op: Operation) -> str:
    """A terminator hands values to the op around it, whatever scope it has been given itself."""
    return scope_of(op if op.next_op else op.parent_op() or op)


def _maker(value: SSAValue) -> Operation:
    assert isinstance(value.owner, Operation)
    return value.owner


def _home(value: SSAValue) -> str:
    return scope_of(_maker(value))


def _kind(arrays: list[Array]) -> tuple[object, ...]:
    return tuple((each.dtype, each.shape) for each in arrays)


def _worst(changes: Iterable[Change | None]) -> Change | None:
    found = [change for change in changes if change is not None]
    return worst(found) if found else None


class Modules:
    """Runs both stages again on the sample of a finding, and compares the values inside."""

    def __init__(self, before: Stage, after: Stage, finding: Finding) -> None:
        self.before, self.after, self.finding = before, after, finding
        self.old, self.new = (_Trace(x, finding, as_f32=after.is_retyped) for x in (before, after))
        self._by_kind: dict[tuple[object, ...], list[list[Array]]] = defaultdict(list)
        for arrays in self.new.values.values():
            self._by_kind[_kind(arrays)].append(arrays)
        self._change = cache(self._measure)

    def _measure(self, value: SSAValue, scope: str) -> Change | None:
        """Against the most similar value that now leaves the module."""
        return self._nearest(value, self.old.leaving[scope], self.new.leaving[scope])

    def _inherited(self, value: SSAValue, scope: str) -> Change | None:
        """The module may be gone, and the value may come from the one around it, which it does not leave."""
        source = self.new.made[_home(value)] + self.new.leaving[_home(value)]
        return self._nearest(value, self.old.entering[scope], self.new.entering[scope], source)

    def _nearest(
        self, value: SSAValue, old: list[SSAValue], new: list[SSAValue], others: Iterable[SSAValue] = ()
    ) -> Change | None:
        was, now = self.old.values[value], [self.new.values[x] for x in dict.fromkeys([*new, *others])]
        if alike := [arrays for arrays in now if _kind(arrays) == _kind(was)]:
            return min((measure(arrays, was) for arrays in alike), key=lambda change: change.severity)
        return measure(now[0], was) if len(new) == len(old) == 1 else None

    def changes(self) -> Iterator[ModuleChange]:
        """In the order in which the modules finish."""
        order = {value: i for i, value in enumerate(self.old.values)}
        ends = {
            scope: (order[values[-1]], -len(scope)) for scope, values in self.old.leaving.items() if values
        }
        for scope in sorted(filter(None, ends), key=ends.__getitem__):
            taken = _worst(self._inherited(value, scope) for value in self.old.entering[scope])
            given = _worst(self._change(value, scope) for value in self.old.leaving[scope])
            is_edited = self.before.work[scope] != self.after.work[scope]
            errors = (None, None) if given is None else (given.error, given.largest)
            yield ModuleChange(scope, 0.0 if taken is None else taken.error, *errors, is_edited)

    def first_changed(self) -> str:
        """Back from the output, as far as the old values are nowhere to be found among the new ones.

        So a fusion is not blamed for the values that it does away with, as long as its result is the old one.
        """
        output = self.before.program.outputs.get(self.finding.output)
        if not self.finding.output:
            return self.finding.scope
        writes = [x for x in self.old.values if written_operands(_maker(x))]
        is_kept = cache(self._is_kept)
        reached = reaching([*filter(None, [output]), *writes], stop=is_kept)
        lost = [value for value in self.old.values if value in reached and not is_kept(value)]
        lost.sort(key=self._lost_at)
        fed = self._fed_by_inputs()
        # What is computed from weights and sizes alone may simply have been folded.
        blamed = [x for x in lost if x in fed or self._as_output(x)]
        last: list[SSAValue] = [output] if output and isinstance(output.owner, Operation) else []
        return next((scope for value in chain(blamed, lost, last) if (scope := _home(value))), "")

    def _as_output(self, value: SSAValue) -> Change | None:
        """Of the module that makes it."""
        return self._change(value, _home(value)) if value in self.old.leaving[_home(value)] else None

    def _is_kept(self, value: SSAValue) -> bool:
        if (was := self.old.values.get(value)) is None:
            return False
        if (own := self._as_output(value)) and not (own.is_rounding or own.mismatch):
            return False
        if any(measure(each, was[-1]).is_rounding for each in self._inputs()):
            return True
        return any(all(map(self._is_alike, arrays[::-1], was[::-1])) for arrays in self._by_kind[_kind(was)])

    def _is_alike(self, new: Array, old: Array) -> bool:
        # Errors may grow on their way to the output, so one that passes for rounding can be the cause.
        allowed = max(self.finding.change.error / 100, 1e-6)
        return _starts_alike(new, old) and (found := measure(new, old)).is_rounding and found.error <= allowed

    def _lost_at(self, value: SSAValue) -> int:
        """When it first differs. A loop carries an error round to the ops that stand before its cause."""
        was, times = self.old.values[value], self.old.times[value]
        similar = self._by_kind[_kind(was)] if len(was) > 1 else []
        for trip, time in enumerate(times):
            if not (similar := [arrays for arrays in similar if self._is_alike(arrays[trip], was[trip])]):
                return time
        return times[-1]

    def _inputs(self) -> list[Array]:
        return list(self.finding.sample.values.values())

    def _fed_by_inputs(self) -> set[SSAValue]:
        fed: set[SSAValue] = set(self.before.program.inputs.values())
        for op in self.before.program.main.walk():
            measures = op.schema.base_name in READING_ONLY_SHAPES if isinstance(op, AtenOp) else False
            if op.regions or not (
                measures or op.name in ("onnx.Shape", "onnx.Size") or fed.isdisjoint(op.operands)
            ):
                fed.update(op.results, *(region.block.args for region in op.regions))
        return fed


def _starts_alike(new: Array, old: Array) -> bool:
    """A quick look at a few elements."""
    if old.dtype == object:
        return True
    step = max(old.size // _PROBED, 1)
    few_new, few_old = (each.flat[::step].astype(np.complex128) for each in (new, old))
    with np.errstate(all="ignore"):
        return not np.abs(few_new - few_old).sum() > 0.1 * np.abs(few_old).sum() + 1e-6
