"""A program as it is between two passes."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cached_property

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...ir import program
from ...ir.op import ConstantBase
from ...ir.rewriting import ops_below
from ...ir.scopes import scope_of
from ...ir.tensors import Array
from ...ir.traits import Raises
from ...ir.types import tensor_info
from ...support.diagnostics import BlockerKind, CompileError
from ..interpreter import Outcome, Program
from ..interpreter.execution import Conditions
from ..interpreter.machine import Machine
from ..interpreter.readiness import is_ready, runnable_copy
from ..interpreter.values import RunFailure
from ..samples import Sample

_CALLS_WITH_STATE = 3


def fingerprint(module: ModuleOp) -> list[object]:
    """Equal for a module and its clone, until a pass changes either."""
    numbers: dict[SSAValue, int] = {}
    found: list[object] = []
    for op in module.walk():
        arguments = [x for region in op.regions for block in region.blocks for x in block.args]
        numbers.update({value: len(numbers) + i for i, value in enumerate((*op.results, *arguments))})
        # By identity, since 0.0 may equal -0.0. The clone keeps the attributes alive.
        named = (*op.attributes.items(), *op.properties.items())
        held = [(name, id(value)) for name, value in named if name != program.AFTER]
        kinds = [id(value.type) for value in (*op.results, *arguments)]
        found.append((op.name, held, kinds, [numbers.get(x) for x in op.operands], op.next_op is None))
    return found


def _fitted(array: Array, input: SSAValue) -> Array:
    """A pass may have changed the float type that the samples were made for."""
    info = tensor_info(input.type)
    with np.errstate(over="ignore"):
        return array.astype(info.dtype.numpy, copy=False) if info and info.dtype.is_float else array


class Stage:
    def __init__(self, module: ModuleOp, machine: Machine, conditions: Conditions, made_by: str = "") -> None:
        self.is_retyped = made_by == "onnx-set-dtype"
        """Whether its float types are meant to be others than those of the stage before."""
        self.module, self.machine, self.conditions = module.clone(), machine, conditions
        self.fingerprint = fingerprint(module)
        self._outcomes: dict[Sample, Outcome] = {}

    @cached_property
    def is_ready(self) -> bool:
        return is_ready(self.module)

    @cached_property
    def program(self) -> Program:
        return Program(self.module if self.is_ready else runnable_copy(self.module), self.machine)

    @cached_property
    def checks(self) -> list[Operation]:
        return [op for op in ops_below(self.program.module) if Raises.holds(op)]

    def outcome(self, sample: Sample, conditions: Conditions | None = None) -> Outcome:
        if sample not in self._outcomes:
            self._outcomes[sample] = self.rerun(sample, conditions or self.conditions)
        return self._outcomes[sample]

    def rerun(self, sample: Sample, conditions: Conditions, calls: int = _CALLS_WITH_STATE) -> Outcome:
        """What cannot be run at these inputs counts as a failure, unless no inputs would do."""
        inputs = self.program.inputs
        values = {name: _fitted(x, inputs[name]) for name, x in sample.values.items() if name in inputs}
        try:
            return self.program.run(values, conditions, calls if self.program.states else 1)
        except CompileError as error:
            if any(each.kind is BlockerKind.NO_LOWERING for each in error.blockers):
                raise
            return Outcome(failure=RunFailure(*error.blockers))

    @cached_property
    def work(self) -> dict[str, Counter[Hashable]]:
        """The ops of each module, with their constants. Where these differ, a pass has been at work."""
        found: dict[str, Counter[Hashable]] = defaultdict(Counter)
        for op in ops_below(self.program.module):
            if not isinstance(op, ConstantBase) and op.results:
                owners = (operand.owner for operand in op.operands)
                constants = (x.attributes["value"] if isinstance(x, ConstantBase) else None for x in owners)
                found[scope_of(op)][op.name, *sorted(op.attributes.items()), *constants] += 1
        return found
