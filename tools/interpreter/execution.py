"""One call of a program, in xDSL's interpreter."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.interpreter import Interpreter, OpImplResult, PythonValues
from xdsl.ir import Operation, Region, SSAValue
from xdsl.traits import IsTerminator

from ...analysis import stages
from ...analysis.liveness import reaching, read_by, with_effects
from ...dialects import onnx
from ...ir import program
from ...ir.op import yielded
from ...ir.rewriting import ops_below
from ...ir.scopes import blaming_op, refusal_at, scope_of
from ...ir.tensors import TensorData
from ...ir.traits import trait_of, written_operands
from ...support.diagnostics import CompileError
from .kernels import Call
from .machine import Machine
from .memory import Geometry, Reference
from .values import Contents, RunFailure, Tensor, Unknown, Value, as_value, leaves

_DEAD = Unknown("needs a value that was taken to be dead")
_SEEING_MEMORY = ("aten.as_strided", "aten.is_contiguous", "aten.stride", "aten.storage_offset")
_COARSE_BITS = 2


class Plan:
    """What is the same in each call of a program. It computes what checks and these `results` need."""

    def __init__(self, module: ModuleOp, results: Iterable[SSAValue]) -> None:
        self.module, ops = module, ops_below(module)
        effects, main = with_effects(ops), program.main_function(module)
        inner = [
            x for each in program.functions(module) if each is not main for x in yielded(each.body.block)
        ]
        self.live = reaching([*results, *inner, *read_by(effects)])
        self.idle = {
            op
            for op in ops
            if op not in effects and self.live.isdisjoint(op.results) and not trait_of(op, IsTerminator)
        }
        """Nothing needs these ops, so whether they could be run does not matter."""
        self.has_memory = any(written_operands(op) or op.name.startswith(_SEEING_MEMORY) for op in ops)
        self.level = (
            onnx.opset_of(module),
            stages.is_legalized(module) or onnx.IR_VERSION in module.attributes,
        )


@dataclass
class Conditions:
    """How to run. Programs that draw from the same distributions in the same order get the same numbers."""

    seed: int = 0
    most_trips: int | None = None
    """Of all loops together. Inputs that were made up may never let a `while` end."""
    most_bytes: int | None = None
    """Of one result. They may also ask for any amount of memory."""
    is_coarse: bool = False
    """Round every float to two bits less, which shows how much the results owe to rounding."""
    draws_aside: tuple[int, ...] = ()
    """These get other numbers, so that the later draws get those of a program without them."""
    listeners: tuple[Interpreter.Listener, ...] = ()
    revise: Callable[[Operation, Sequence[Contents], list[Contents]], list[Contents]] | None = None
    """Is shown each op with its operands and results, and gives the results to go on with."""


@dataclass
class Course:
    """What happened in the calls so far."""

    draws: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])
    """Each has its distribution and its scope."""
    entered: set[Region] = field(default_factory=set[Region])
    counts: Counter[str] = field(default_factory=Counter[str])
    """Of the draws, by distribution."""
    trips: int = 0
    most_bytes: int = 0


class Execution(Interpreter):
    def __init__(self, plan: Plan, machine: Machine, conditions: Conditions, course: Course) -> None:
        super().__init__(plan.module, listeners=conditions.listeners)
        self.plan, self.machine, self.conditions, self.course = plan, machine, conditions, course
        self.has_memory = plan.has_memory
        self._op: Operation = plan.module

    def call(self, body: Region, arguments: Sequence[Value]) -> PythonValues:
        with blaming_op(lambda: self._op):
            return self.enter(body, *arguments)

    def close(self) -> None:
        """Let go of the values. The collector is paused, and the implementations refer back to this."""
        vars(self).clear()

    def enter(self, region: Region, *arguments: Value) -> PythonValues:
        self.course.entered.add(region)
        return self.run_ssacfg_region(region, arguments)

    def _run_op(self, op: Operation, inputs: PythonValues) -> OpImplResult:
        """xDSL's own finds an op only by its exact class, and prints the whole module into any exception."""
        if op in self.plan.idle:
            return OpImplResult((_DEAD,) * len(op.results), None)
        self._op, table = op, self._impls._impl_dict  # pyright: ignore[reportPrivateUsage]
        try:
            if (found := next(filter(None, map(table.get, type(op).__mro__)), None)) is None:
                raise CompileError("cannot be run")
            result = found[1](found[0], self, op, inputs)
        except RunFailure as failure:
            raise RunFailure(*refusal_at(op, failure).blockers, is_check=failure.is_check) from None
        except CompileError as error:
            raise refusal_at(op, error) from None
        for listener in self.listeners:
            listener.did_interpret_op(op, result.values)
        return result

    def wanted(self, op: Operation) -> tuple[bool, ...]:
        return tuple(result in self.plan.live for result in op.results)

    def compute(self, op: Call | onnx.OnnxOp, operands: Sequence[Contents]) -> list[Contents]:
        if isinstance(op, Call):
            results = self.machine.run_aten(op, operands, self._draw)
        else:
            results = self.machine.run_onnx(op, operands, self._draw, self.plan.level)
        size = sum(each.read().array.nbytes for each in leaves(results))
        self.course.most_bytes = max(self.course.most_bytes, size)
        if (most := self.conditions.most_bytes) is not None and size > most:
            raise RunFailure(f"needs more than {most >> 20} MiB")
        if self.conditions.revise:
            results = self.conditions.revise(self._op, operands, results)
        return [self.rounded(each) for each in results]

    def constant(self, data: TensorData) -> Contents:
        return self.rounded(self.machine.constant(data))

    def held(self, value: Contents, geometry: Geometry | None = None) -> Value:
        """In new memory, if the program could tell."""
        return as_value(value, lambda x: Reference.new(x, geometry) if self.has_memory else x)

    def count_trip(self) -> None:
        self.course.trips += 1
        if (most := self.conditions.most_trips) is not None and self.course.trips > most:
            raise RunFailure(f"has not ended after {most} trips")

    def rounded(self, value: Contents) -> Contents:
        if not self.conditions.is_coarse:
            return value
        if isinstance(value, list):
            return [self.rounded(item) for item in value]
        return _coarse(value) if isinstance(value, Tensor) else value

    def _draw(self, distribution: str) -> int:
        is_aside = len(self.course.draws) in self.conditions.draws_aside
        self.course.draws.append((distribution, scope_of(self._op)))
        self.course.counts[stream := distribution + " aside" * is_aside] += 1
        # ONNX Runtime gives related numbers for seeds that are close.
        name = f"{self.conditions.seed} {stream} {self.course.counts[stream]}"
        return random.Random(name).getrandbits(24)


def _coarse(tensor: Tensor) -> Tensor:
    """Unlike noise, this keeps whole numbers whole and equal ones equal. A lone one may decide a size."""
    array = tensor.array
    if not array.ndim or (array.dtype.kind != "f" and array.dtype.name != "bfloat16"):
        return tensor
    bits = array.view(f"u{array.itemsize}") >> _COARSE_BITS << _COARSE_BITS
    cut = np.asarray(bits).view(array.dtype)
    return Tensor(np.where(array == np.floor(array), array, cut), is_constant=tensor.is_constant)
