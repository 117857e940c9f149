"""Models that need no PyTorch to run: an ONNX file in ONNX Runtime, and IR in the interpreter."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from onnx import GraphProto
from xdsl.dialects.builtin import ModuleOp

from ...ir import program
from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ...transforms import pipeline
from .. import api
from ..interpreter import Program
from ..interpreter.execution import Conditions
from ..interpreter.inputs import MOST_TRIPS, ports_of
from ..interpreter.machine import Machine
from ..interpreter.readiness import runnable_copy
from ..plugins import plugins_of
from ..samples import Port, Rejected
from .divergence import place_of
from .graphs import load_graph, read_by, scope_in
from .ports import Interface, former_names, own_ports, partners
from .reference import Feed, Guarded, Probe, Reference
from .runtime import RuntimeFailure, Session, Tracer, flatten
from .subject import Mismatch, Subject

_CUTS = ("extract-scope", "select-outputs")


def onnx_model(path: Path, file: GraphProto, *, has_checks: bool) -> Subject:
    """ONNX Runtime is often wrong about empty tensors, so it cannot be the truth for them."""
    return replace(_subject(_Onnx(path), file), smallest_size=1, has_checks=has_checks)


def interpreted(name: str, module: ModuleOp, file: GraphProto, convert: Callable[[], Path]) -> Subject:
    """`convert` makes ONNX of the module, which is only asked for the values inside it."""
    return replace(
        _subject(_Interpreted(name, module, convert), file),
        module=module,
        has_checks=not program.get(module, program.NO_CHECKS),
    )


class _Flat(Reference):
    """A model whose inputs and outputs are flat already, and that gives back its state as `NAME.next`."""

    def __init__(self, name: str, ports: Sequence[Port]) -> None:
        self.name, self.ports, self.arguments, self.recorded = name, ports, {}, {}
        self.states: Sequence[str] = ()
        self.wanted: Sequence[str] = ()
        """The file's names for the results."""
        self.renamed: dict[str, str] = {}
        """Its name for each input, by the name that it had before any `--input-names`."""
        self._kept: dict[str, Array] = {}
        self._given: Feed = {}

    @abstractmethod
    def _run(self, feed: Feed) -> Mapping[str, Any]: ...

    @abstractmethod
    def _as_onnx(self) -> Path: ...

    def reset(self) -> None:
        self._kept = {}

    def call(self, feed: Feed) -> list[Array]:
        self._given, outputs = feed, dict(self._run({**self._kept, **feed}))
        self._kept = {name: outputs.pop(f"{name}.next") for name in self.states}
        paired = partners(self.wanted, list(outputs))
        return flatten([*(outputs.pop(name) for name in paired.values()), *outputs.values()])

    def probe(self, feed: Feed) -> list[Probe]:
        tracer, given = Tracer(self._as_onnx()), {**self._kept, **feed}
        graph = tracer.model.graph
        names = partners([port.name for port in self.ports], [port.name for port in graph.input])
        values = tracer.values(graph.node, [graph], {names[x]: given[x] for x in given if x in names})
        places = [place_of(scope_in(graph, node)) for node in graph.node]
        readers: dict[str, set[object]] = {port.name: {None} for port in graph.output}
        for node, place in zip(graph.node, places):
            for name in read_by(node):
                readers.setdefault(name, set()).add(place)
        made = ((name, place) for node, place in zip(graph.node, places) for name in node.output if name)
        return [Probe(at, readers.get(name) != {at}, x) for name, at in made for x in flatten(values[name])]

    def state(self, name: str) -> Array | None:
        return self._kept.get(name)

    def argument(self, name: str) -> list[Array]:
        return [self._given[name]]


class _Onnx(_Flat):
    def __init__(self, path: Path) -> None:
        self._path, graph = path, load_graph(path).graph
        super().__init__(path.name, own_ports(graph))
        self.renamed = {former: name for name, former in former_names(graph).items()}
        outputs = {port.name for port in graph.output}
        self.states = [x.name for x in self.ports if x.has_default and f"{x.name}.next" in outputs]
        try:
            self._session = Session(path)
        except RuntimeFailure as failure:
            raise CompileError(f"{path}: {failure}") from None

    def _run(self, feed: Feed) -> Mapping[str, Any]:
        try:
            return self._session.run(feed)
        except RuntimeFailure as failure:
            raise (Guarded(failure.check) if failure.check else Rejected(failure.reason)) from None

    def _as_onnx(self) -> Path:
        return self._path


class _Interpreted(_Flat):
    def __init__(self, name: str, module: ModuleOp, convert: Callable[[], Path]) -> None:
        with plugins_of(module):
            ready = runnable_copy(module)
            api.run_passes(ready, [step for step in pipeline.route(ready) if step in _CUTS])
            self._program, self._module, self._convert = Program(ready, Machine()), module, convert
        super().__init__(name, ports_of(ready))
        self.states = [x.name for x in self.ports if x.has_default and x.name in self._program.states]

    def _run(self, feed: Feed) -> Mapping[str, Any]:
        self._program.machine.age()
        with plugins_of(self._module):
            outcome = self._program.run(feed, Conditions(0, MOST_TRIPS))
        if failure := outcome.failure:
            raise (Guarded if failure.is_check else Rejected)(failure.line)
        return outcome.outputs[0]

    def _as_onnx(self) -> Path:
        return self._converted

    @cached_property
    def _converted(self) -> Path:
        try:
            return self._convert()
        except CompileError as error:
            raise Rejected(error) from None


def _subject(reference: _Flat, file: GraphProto) -> Subject:
    former = {name: reference.renamed.get(x, x) for name, x in former_names(file).items()}
    ports = [replace(port, name=former[port.name]) for port in own_ports(file)]
    outputs = [port.name for port in file.output]
    paired: dict[str, str] = {}
    for has_default in (False, True):
        ours, theirs = (
            [x.name for x in each if x.has_default == has_default] for each in (ports, reference.ports)
        )
        if len(ours) != len(theirs) and not has_default:
            raise Mismatch(
                f"the file takes {', '.join(ours) or 'nothing'}, "
                f"but {reference.name} takes {', '.join(theirs) or 'nothing'}"
            )
        paired |= partners(ours, theirs)
    models = {port.name: port for port in reference.ports}
    for port in (port for port in ports if port.name in paired):
        other = models[paired[port.name]]
        if port.dtype != other.dtype:
            raise Mismatch(f"the input {port.name} is {port.dtype}, but {other.dtype} in {reference.name}")
    ports = [
        replace(x, name=paired[x.name], rows=x.rows or models[paired[x.name]].rows)
        for x in ports
        if x.name in paired
    ]
    returned = {x.name: f"{x.onnx_name}.next" for x in ports if x.name in reference.states}
    if lost := [name for name in reference.states if returned.get(name) not in outputs]:
        raise Mismatch(f"{reference.name} keeps the state {lost[0]}, but the file does not give that back")
    reference.wanted = [name for name in outputs if name not in returned.values()]
    hints = {port.name: port.shape for port in reference.ports}
    return Subject(reference, Interface(ports, list(returned), returned), hints=hints)
