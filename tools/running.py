"""The Python API for running IR, and for checking passes by doing so."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..ir import structure
from ..ir.tensors import Array
from ..support.diagnostics import CompileError
from . import api, settings
from .checking import Checker
from .checking.report import Report
from .interpreter import Program, Result
from .interpreter.execution import Conditions
from .interpreter.inputs import MOST_TRIPS, Generated, Inputs, ports_of
from .interpreter.machine import Machine
from .interpreter.readiness import runnable_copy
from .interpreter.values import RunFailure
from .plugins import plugins_of
from .samples import Rejected, Sample
from .surroundings import guarded

Arrays: TypeAlias = Mapping[str, ArrayLike] | Sequence[ArrayLike]


def run(
    module: ModuleOp, inputs: Arrays | None = None, *, sizes: Mapping[str, int] | None = None, seed: int = 0
) -> dict[str, Result]:
    """The outputs of one call, by name. If the program rejects the inputs, this raises RunFailure.

    inputs  arrays by name or in order. Without them, they are generated
    sizes   numbers for the symbolic sizes of generated inputs
    seed    for generated inputs and random ops
    """
    with guarded("running"):
        settings.require(module, ModuleOp, "expected the module that `load` gives")
        structure.verify(module)
        return run_once(module, _inputs(inputs, sizes, seed))[1]


def check(
    module: ModuleOp,
    passes: str | Iterable[str | ModulePass],
    inputs: Arrays | None = None,
    *,
    tolerance: float | None = None,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
) -> Report:
    """As `run_passes`, but raise CompileError at the first pass that changes the results.

    `tolerance` is the relative error that each pass may cause. The other arguments are those of `run`.
    """
    with guarded():
        settings.require(module, ModuleOp, "expected the module that `load` gives")
        settings.require(tolerance, int | float | None, "the tolerance is a number")
        checker = Checker(module, _inputs(inputs, sizes, seed), tolerance, lambda _: None)

        def after(step: ModulePass) -> None:
            try:
                structure.verify(module)
            except CompileError as error:
                raise CompileError(f"after {step.name}:", *error.blockers) from None
            checker.after(module, step.name)

        api.run_passes(module, passes, after=after)
        checker.finish()
        return checker.report


def run_once(module: ModuleOp, inputs: Inputs) -> tuple[Sample, dict[str, Result]]:
    def call(sample: Sample, most_trips: int | None = None) -> dict[str, Result]:
        outcome = program.run(sample.values, Conditions(inputs.seed, most_trips))
        if outcome.failure:
            raise outcome.failure
        return outcome.outputs[0]

    def attempt(sample: Sample) -> dict[str, Result]:
        try:
            return call(sample, MOST_TRIPS)
        except RunFailure as failure:
            raise Rejected(failure.line) from None

    with plugins_of(module):
        program = Program(runnable_copy(module), Machine(remembers=False))
        given = list(inputs.samples(ports_of(program.module)))
        if len(given) > 1:
            raise CompileError("a run takes one set of inputs")
        sample, outputs = (
            (given[0], call(given[0])) if given else next(iter(Generated(program.module, inputs, attempt)))
        )
    return sample, {name: _own(result) for name, result in outputs.items()}


def _own(result: Result) -> Result:
    """It may be an input, a weight, or another output."""
    return (
        [each.copy() for each in result]
        if isinstance(result, list)
        else None
        if result is None
        else result.copy()
    )


def _inputs(arrays: Arrays | None, sizes: Mapping[str, int] | None, seed: int) -> Inputs:
    settings.require(arrays, Mapping | list | tuple | None, "the inputs are a dict or a list of arrays")
    settings.require(sizes, Mapping | None, "the sizes are a dict of numbers")
    if arrays is None:
        return Inputs({}, sizes or {}, seed)
    named = arrays.items() if isinstance(arrays, Mapping) else ((f"arr_{i}", x) for i, x in enumerate(arrays))
    given = {name: _array(name, value) for name, value in cast("Iterable[tuple[str, ArrayLike]]", named)}
    return Inputs({"the call": given}, sizes or {}, seed)


def _array(name: str, value: ArrayLike) -> Array:
    try:
        return np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise CompileError(f"the input '{name}' is no array: {error}") from None
