"""The samples to check on: some that the program accepts, and some that its checks reject."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from xdsl.ir import Operation

from ...ir.op import ConstantBase
from ...ir.tensors import tensor_data
from ...support.diagnostics import CompileError
from ..interpreter import Outcome, Program
from ..interpreter.execution import Conditions
from ..interpreter.inputs import Generated, Inputs, ports_of
from ..samples import Rejected, Sample
from .stage import Stage

_NEAR = 4
"""How many ops before a check its bounds are looked for."""
_LARGEST_SIZE, _MOST_PROBES, _MOST_PER_CHECK = 1100, 60, 2


def choose_samples(stage: Stage, inputs: Inputs, notes: list[str]) -> list[Sample]:
    module = stage.program.module
    if given := list(inputs.samples(ports_of(module))):
        for sample in given:
            failure = (outcome := stage.outcome(sample)).failure
            if failure and not failure.is_check and not outcome.outputs:
                raise CompileError(f"the program fails on the {sample.label}:", *failure.blockers)
        return given
    rejected: dict[str, list[Sample]] = {}

    checks: Program | None = None
    conditions = stage.conditions

    def accept(sample: Sample) -> None:
        outcome = _probe(checks, sample, conditions) if checks else stage.outcome(sample, conditions)
        if (failure := outcome.failure) and not outcome.outputs:
            if failure.is_check:
                rejected.setdefault(failure.line, []).append(sample)
            raise Rejected(failure.line)

    generated = Generated(module, inputs, accept)
    samples = [sample for sample, _ in generated]
    notes += generated.notes
    usual = stage.outcome(samples[0]).course  # Unusual values may make a loop or a tensor grow without end.
    conditions = replace(
        conditions, most_trips=4 * usual.trips + 500, most_bytes=4 * usual.most_bytes + 2**25
    )
    others = generated.varied(samples[0]), generated.special(samples[0]), generated.long(usual.trips > 0)
    samples += [sample for sample, _ in chain(*others)]
    if stage.checks:  # From here on, only what the checks need is run, and only rejections count.
        checks = Program(module, stage.machine, only_checks=True)
        deque(islice(_probes(generated, samples[0], _bounds(stage.checks)), _MOST_PROBES), maxlen=0)
    return samples + [sample for found in rejected.values() for sample in found[:_MOST_PER_CHECK]]


def _probe(checks: Program, sample: Sample, conditions: Conditions) -> Outcome:
    try:
        return checks.run(sample.values, conditions)
    except CompileError:
        return Outcome()


def _probes(generated: Generated[None], usual: Sample, bounds: list[float]) -> Iterator[object]:
    """Tries sizes and values on both sides of each bound."""
    for value in dict.fromkeys([0, np.nan, *(x + step for x in bounds[:4] for step in (-1, 1)), -1e4, 1e4]):
        yield generated.filled(usual, value)
    sizes = (int(bound) + step for bound in bounds if 0 <= bound < _LARGEST_SIZE for step in (1, -1, 0))
    for size in dict.fromkeys([0, 1, *sizes]):
        for name in (name for name in generated.base if name not in generated.fixed and size >= 0):
            yield generated.generated(generated.base | {name: size})


def _bounds(checks: list[Operation]) -> list[float]:
    """The numbers that the conditions are computed with, the nearest first."""
    found: list[float] = []
    for _ in range(_NEAR):
        checks = [
            *dict.fromkeys(x.owner for op in checks for x in op.operands if isinstance(x.owner, Operation))
        ]
        for value in (op.value for op in checks if isinstance(op, ConstantBase)):
            number = data.read().item() if (data := tensor_data(value)) and data.numel == 1 else value
            found += [number] if isinstance(number, (int, float)) else []
    return list(dict.fromkeys(found))
