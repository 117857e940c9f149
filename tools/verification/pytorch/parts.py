"""A submodule that `--extract` has cut out, as the subject of a verification.

Its inputs and outputs are not those of its `forward`, so its IR is run, on PyTorch's operators. The inputs
are the values that enter it while the IR of the whole model runs in that way. So that no fault of ours hides
on both sides, the whole must give what PyTorch gives from the model, and the part what it gives in the whole.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from onnx import ModelProto
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ....analysis.outputs import own_outputs
from ....dialects.aten import AtenOp
from ....ir import program, types
from ....ir.scopes import scope_of
from ....ir.tensors import Array, tensor_data
from ....support.diagnostics import CompileError
from ....transforms.common.extract_scope.cut import Cut
from ....transforms.pipeline import run_until
from ...interpreter.inputs import ports_of
from ...plugins import plugins_of
from ...samples import Rejected, Sample, fit_sample
from ...tolerance import Tolerance
from ..divergence import place_of
from ..halves import reached_by_halves
from ..ports import Interface, former_names, own_ports, partners
from ..reference import Feed, Probe
from ..subject import Data, Mismatch, Subject
from ..trials import Trials
from .base import InPyTorch
from .kernels import Kernels
from .tensors import flatten, to_array, to_tensor, torch


def extracted_part(whole: Subject, module: ModuleOp, outline: ModelProto) -> Subject:
    """`module` is the whole model as it was read, and `outline` the part's ONNX file."""
    if program.GRAD in module.attributes:
        raise CompileError("cannot verify the gradients of a part; leave out --grad or --extract")
    path, graph = program.get(module, program.EXTRACT), outline.graph
    with plugins_of(module):
        run_until(typed := module.clone(), "extract-scope")
        cut = Cut(program.main_function(typed), path)
        part = _Function(cut.function())
    former, outputs = former_names(graph), {port.name for port in graph.output}
    ports = [replace(port, name=former[port.name]) for port in own_ports(graph)]
    ports = [x for x in ports if x.name in part.inputs or not x.has_default]
    wanted = [x for x in part.inputs if x not in part.defaults or any(x == port.name for port in ports)]
    if len(ports) != len(wanted):
        raise Mismatch(f"the file takes {', '.join(former)}, but {path} takes {', '.join(wanted)}")
    names = partners([port.name for port in ports], wanted)
    ports = [replace(port, name=names[port.name]) for port in ports]
    returned = {x.name: name for x in ports if (name := f"{x.onnx_name}.next") in outputs}
    states = [name for name in program.names(part.function, "states") if name in returned]
    computed = {types.dtype_of(x) for op in part.function.walk() for x in (*op.operands, *op.results)}
    return Subject(
        part,
        Interface(ports, states, returned),
        coarsest=reached_by_halves(outline, lambda: computed),
        has_checks=whole.has_checks,
        module=module,
        suspicions=[f"the file is taken to be {path}"],
        samples=_Boundary(whole, typed, cut, part).samples,
    )


class _Function(InPyTorch):
    def __init__(self, function: FuncOp) -> None:
        self.function, self.arguments, self.recorded = function, {}, {}
        self.inputs, self.defaults = program.ports(function)[0], program.pairs(function, "defaults")
        self.reset()

    def reset(self) -> None:
        self._after: dict[str, Any] = {}

    def call(self, feed: Feed, kernels: Kernels | None = None) -> list[Array]:
        given = {name: self._input(name, feed) for name in self.inputs}
        with self.computing(), torch.no_grad():
            results = (kernels or Kernels()).run(self.function.body.block, [*given.values()])
        outputs = dict(zip(program.output_names(self.function), results))
        self._after = {name: outputs.get(f"{name}.next", value) for name, value in given.items()}
        return flatten([outputs[name] for name in own_outputs(self.function)])

    def _input(self, name: str, feed: Feed) -> Any:
        if name not in feed and name in self._after:
            return self._after[name]
        array = feed[name] if name in feed else self._default(name)
        return to_tensor(array) if types.is_tensor(self.inputs[name].type) else array.tolist()

    def _default(self, name: str) -> Array:
        data = tensor_data(self.defaults[name])
        assert data is not None
        return np.asarray(data.read())

    def probe(self, feed: Feed) -> list[Probe]:
        probes: list[Probe] = []

        def record(op: Operation, results: Sequence[Any]) -> None:
            for value, result in zip(op.results, results) if isinstance(op, AtenOp) else ():
                leaves = any(scope_of(use.operation) != scope_of(op) for use in value.uses) or not value.uses
                if torch.is_tensor(result):
                    probes.append(Probe(place_of(scope_of(op)), leaves, to_array(result)))

        self.call(feed, Kernels(after=record))
        return probes

    def state(self, name: str) -> Array | None:
        if name in self._after:
            return to_array(self._after[name])
        return self._default(name) if name in self.defaults else None

    def argument(self, name: str) -> list[Array]:
        return flatten(self._after[name])


class _Boundary:
    """What crosses the part's boundary in one call of the whole model."""

    def __init__(self, whole: Subject, typed: ModuleOp, cut: Cut, part: _Function) -> None:
        self._whole, self._cut, self._part = whole, cut, part
        self._function, self._ports = _Function(program.main_function(typed)), ports_of(typed)

    def samples(self, data: Data, seed: int) -> Iterator[Sample]:
        """The part's inputs, for each sample of the whole model in which it is called."""
        trials = Trials(self._whole.reference, self._ports, self._whole.hints, seed, self._in_pytorch)
        given = (fit_sample(arrays, self._ports, source) for source, arrays in data.items())
        runs = ((x, self._in_pytorch(x)) for x in given) if data else chain(trials, trials.smallest(0))
        count = 0
        try:
            for sample, results in runs:
                if (entering := self._entering(sample, results)) is not None:
                    count += 1
                    yield Sample(sample.label, entering)
        except Rejected as error:
            raise CompileError(f"PyTorch rejects the inputs of the whole model: {error}") from None
        if not count:
            raise CompileError(f"no inputs made the model call {self._cut.wanted}; give --data that does")

    def _in_pytorch(self, sample: Sample) -> list[Array]:
        self._whole.reference.reset()
        return self._whole.reference.call({**self._whole.frozen, **sample.values})

    def _entering(self, sample: Sample, results: list[Array]) -> dict[str, Array] | None:
        tap = _Tap(self._cut)
        self._function.reset()
        try:
            own = self._function.call(sample.values, tap.kernels)
        except Rejected as error:
            raise Mismatch(f"the program that was read fails on the {sample.label}: {error}") from None
        if len(own) != len(results) or not all(map(_is_close, own, results)):
            raise Mismatch(
                f"on the {sample.label}, the program that was read differs from PyTorch before it is cut; "
                "verify without --extract"
            )
        if not tap.has_all:
            return None
        feed = {name: tap.entering[index] for index, name in enumerate(self._part.inputs)}
        self._part.reset()
        # State is left to the file's default, which is then tested too.
        saved = {name: x for name in feed if (x := self._part.state(name)) is not None}
        feed = {name: x for name, x in feed.items() if not (name in saved and np.array_equal(x, saved[name]))}
        self._part.reset()
        if not all(any(_is_close(x, y) for y in tap.leaving) for x in self._part.call(feed)):
            raise Mismatch(
                f"on the {sample.label}, {self._cut.wanted} gives other values alone than in the model"
            )
        return feed


class _Tap:
    """Copies of what enters and leaves the part, as the whole model runs. In a loop, on the first trip."""

    def __init__(self, cut: Cut) -> None:
        self._cut, self.kernels = cut, Kernels(self._before)
        self._seen = set[Operation]()
        self.entering: dict[int, Array] = {}
        self.leaving: list[Array] = []

    @property
    def has_all(self) -> bool:
        return self._cut.ops[0] in self._seen and len(self.entering) == len(self._cut.entering)

    def _before(self, op: Operation, operands: Sequence[Any]) -> None:
        if op in self._seen:
            return
        self._seen.add(op)
        cut, values = self._cut, self.kernels.values
        for index, each in enumerate(cut.entering):
            if index not in self.entering and each.since in self._seen and each.value in values:
                self.entering[index] = to_array(values[each.value])
        if op not in cut.inside:
            self.leaving += flatten(
                [x for value, x in zip(op.operands, operands) if value.owner in cut.inside]
            )
        if op.prev_op is cut.ops[-1]:  # The part may have written to its inputs.
            self.leaving += flatten([values.get(x.value) for x in cut.entering if cut.is_written(x.value)])


def _is_close(got: Array, want: Array) -> bool:
    return Tolerance().compare(got, want).is_tolerable
