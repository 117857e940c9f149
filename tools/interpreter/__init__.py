"""Running IR at any stage after `specialize`, one op at a time, on ONNX Runtime and without PyTorch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from ...analysis.typed import Role, Typed
from ...ir import program
from ...ir.tensors import Array, tensor_data
from ...support.diagnostics import CompileError
from .execution import Conditions, Course, Execution, Plan
from .machine import Machine
from .memory import Geometry, Reference
from .onnx_ops import OnnxOps
from .torch_ops import TorchOps
from .values import Contents, RunFailure, Tensor, Value, array_of, contents

Result: TypeAlias = Array | list[Array] | None
"""A number is a 0-d array, and a list of numbers a 1-D one. None is an optional without a value."""


@dataclass
class Outcome:
    """The inputs and the outputs of each call that has ended, and why the next one has not."""

    inputs: list[dict[str, Result]] = field(default_factory=list[dict[str, Result]])
    outputs: list[dict[str, Result]] = field(default_factory=list[dict[str, Result]])
    failure: RunFailure | None = None
    course: Course = field(default_factory=Course)


class Program:
    """A module that is ready to run, and that nothing changes meanwhile."""

    def __init__(self, module: ModuleOp, machine: Machine, *, only_checks: bool = False) -> None:
        self.module, self.machine, self.main = module, machine, program.main_function(module)
        self.inputs, self.outputs = program.ports(self.main)
        if program.get(self.main, program.ENDS_IN_CHECKS):
            self.outputs.pop(program.CHECKS_OUTPUT, None)
        if only_checks:
            self.outputs.clear()
        self.plan = Plan(module, self.outputs.values())
        self.states = program.names(self.main, "states")
        self.defaults = program.pairs(self.main, "defaults")

    def run(self, inputs: Mapping[str, Array], conditions: Conditions, calls: int = 1) -> Outcome:
        """Each call gets the same inputs, and the state that the one before has left."""
        outcome, given = Outcome(), dict[str, Result](inputs)
        for name in self.inputs.keys() - given.keys():
            if (data := tensor_data(self.defaults.get(name))) is None:
                raise CompileError(f"there is no value for the input '{name}'")
            given[name] = self.machine.constant(data).array
        for _ in range(calls):
            run = Execution(self.plan, self.machine, conditions, outcome.course)
            run.register_implementations(TorchOps(run))
            run.register_implementations(OnnxOps(run))
            try:
                outputs = dict(self._call(run, given))
            except RunFailure as failure:
                outcome.failure = RunFailure(
                    *failure.blockers, is_check=failure.is_check
                )  # Frees the frames.
                break
            finally:
                run.close()
            outcome.inputs.append(given)
            outcome.outputs.append(outputs)
            given = given | {name: outputs[out] for name in self.states if (out := f"{name}.next") in outputs}
        return outcome

    def _call(self, run: Execution, given: Mapping[str, Result]) -> Iterator[tuple[str, Result]]:
        arguments = {name: self._argument(run, name, given[name]) for name in self.inputs}
        returned = dict(zip(program.output_names(self.main), run.call(self.main.body, [*arguments.values()])))
        for name, value in self.outputs.items():
            yield name, _result(returned[name], value.type)
        for name, value in arguments.items():
            if isinstance(value, Reference) and value.storage.writes and f"{name}.next" not in self.outputs:
                yield f"{name}.next", array_of(value)

    def _argument(self, run: Execution, name: str, given: Result) -> Value:
        if not isinstance(given, np.ndarray):
            return None if given is None else [run.held(Tensor(each)) for each in given]
        typed = Typed.of_type(self.inputs[name].type)
        if typed and typed.role is not Role.TENSOR:
            return given.tolist()
        saved = program.placements(self.main).get(name)
        geometry = Geometry(*saved) if saved and saved[0] == given.shape else None
        return run.held(run.rounded(Tensor(given)), None if geometry and geometry.may_overlap else geometry)


def _result(value: Value, type: Attribute) -> Result:
    held: Contents = contents(value)
    typed = Typed.of_type(type)
    if typed and typed.role is Role.LIST and not typed.facts.sequence:
        return np.array(held, typed.facts.dtype.numpy)
    if isinstance(held, list):
        is_numbers = held and not any(isinstance(item, Tensor) for item in held)
        return array_of(held) if is_numbers else [array_of(item) for item in held]
    return None if held is None else array_of(held)
