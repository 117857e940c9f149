"""Running a saved model in PyTorch and its conversion in ONNX Runtime. Only this package imports those."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onnx import GraphProto
from xdsl.dialects.builtin import ModuleOp

from ...dialects import program
from ...dialects.diagnostics import CompileError
from ...dialects.dtypes import DType
from ...dialects.sizes import Shape, parse_dim
from ...dialects.specs import Spec
from ...dialects.tensors import Array
from ...dialects.types import TensorInfo
from ...dialects.weights import Source
from ...frontends.detect import Format, detect_format
from ...frontends.onnx.messages import graphs_below
from ...frontends.onnx.types import DTYPES
from ...frontends.onnx.wire import read_outline
from ...transforms.specialize.naming import is_below, name_specs
from .comparison import Difference, Tolerance, type_text
from .divergence import Search
from .exported import Exported
from .reference import Feed, Reference, Rejected, flatten
from .runtime import RuntimeFailure, Session, Tracer
from .samples import Port, Sample, Sampler, read_sample
from .scripted import Scripted
from .sources import describe

_RANDOM_OPS = ("Random", "Bernoulli", "Multinomial")


@dataclass(frozen=True)
class _Call:
    """One call in PyTorch: what it was given, its results, and the state after it."""

    feed: Feed
    results: list[Array]
    state: dict[str, Array]


class Verification:
    """`module` is `model` as it was read, with the user's specs. `say` gets each line of the report."""

    def __init__(
        self,
        model: Path,
        method: str | None,
        module: ModuleOp,
        converted: Path,
        tolerance: Tolerance,
        say: Callable[[str], None],
    ) -> None:
        self.module, self.converted, self.tolerance, self.say = module, converted, tolerance, say
        if (found := detect_format(Source(converted))) is not Format.ONNX:
            raise CompileError(f"{converted} is {found.value}; give the model first, and then its ONNX file")
        self.graph = read_outline(Source(converted))[0].graph
        outputs = {port.name for port in self.graph.output}
        self.states = [port.name for port in self.graph.input if f"{port.name}.next" in outputs]
        given = name_specs(
            program.main_function(module), program.specs(module), program.specs(module, program.RECORDED)
        )
        self.frozen = {spec.name: spec.value for spec in given if spec.info is None}
        self.hints = {spec.name: spec.info.shape or () for spec in given if spec.info is not None}
        self.ports = _ports(self.graph, module, [spec for spec in given if spec.info is None], self.states)
        self.reference = _load_reference(model, method, module)

    def run(self, data: Sequence[Path], seed: int) -> bool:
        """True if every output agrees on every sample. It stops at the first sample where one does not."""
        sampler = Sampler(self.ports, self.reference.recorded, self.hints, seed, self._in_pytorch)
        given = [read_sample(path, self.ports) for path in data]
        samples: Iterable[tuple[Sample, list[_Call]]] = map(self._on_given, given) if given else sampler
        try:
            session = Session(self.converted)
            if not all(self._agrees(session, *each) for each in samples):
                return False
        except RuntimeFailure as failure:
            self.say(f"mismatch: {failure}")
            return False
        for note in sampler.notes:
            self.say(f"note: {note}")
        self.say("verified: ONNX Runtime agrees with PyTorch")
        return True

    def _on_given(self, sample: Sample) -> tuple[Sample, list[_Call]]:
        try:
            return sample, self._in_pytorch(sample)
        except Rejected as error:
            raise CompileError(f"PyTorch rejects the {sample.label}: {error}") from None

    def _in_pytorch(self, sample: Sample) -> list[_Call]:
        """A model with state is called again, with the state that the first call has left."""
        self.reference.reset()
        calls = [self._call(self.frozen | sample.values)]
        if self.states:
            try:
                calls.append(self._call({k: v for k, v in calls[0].feed.items() if k not in self.states}))
            except Rejected as error:
                self.say(f"note: PyTorch rejects a second call on the same inputs: {error}")
        return calls

    def _call(self, feed: Feed) -> _Call:
        results = self.reference.call(feed)
        try:
            return _Call(feed, results, {name: self.reference.state(name) for name in self.states})
        except (AttributeError, LookupError) as error:
            raise CompileError(f"the ONNX model has state that the PyTorch model lacks: {error}") from None

    def _agrees(self, session: Session, sample: Sample, calls: list[_Call]) -> bool:
        feed = {port.onnx_name: sample.values[port.name] for port in self.ports if port.name in sample.values}
        for number, call in enumerate(calls):
            self.say(sample.label + ", second call" * number)
            outputs = session.run(feed)
            rows = self._compare(outputs, call)
            for _, label, difference in rows:
                self.say(f"  {'ok' if difference.is_tolerable else 'WRONG':5} {label}: {difference.text}")
            if not all(difference.is_tolerable for *_, difference in rows):
                self.say(
                    "mismatch: " + "\n".join([*self._explain(feed, calls[: number + 1]), *self._hints()])
                )
                return False
            feed |= {name: outputs[f"{name}.next"] for name in self.states}
        return True

    def _compare(self, outputs: Mapping[str, Any], call: _Call) -> list[tuple[str, str, Difference]]:
        """The name of the output, a label and the difference, for each tensor."""
        state = {f"{name}.next": value for name, value in call.state.items()}
        own = [(name, leaf) for name in self._own_outputs() for leaf in flatten(outputs[name])]
        if len(own) != len(call.results):
            text = f"{len(own)} tensors, but PyTorch gives {len(call.results)}"
            return [("", "the outputs", Difference(float("inf"), text))]
        rows = [(*pair, want) for pair, want in zip(own, call.results)]
        rows += [(name, outputs[name], want) for name, want in state.items()]
        return [
            (name, f"{name} {type_text(got)}", self.tolerance.compare(got, want)) for name, got, want in rows
        ]

    def _own_outputs(self) -> list[str]:
        states = {f"{name}.next" for name in self.states}
        return [port.name for port in self.graph.output if port.name not in states]

    def _explain(self, feed: Mapping[str, Array], calls: list[_Call]) -> list[str]:
        """Why the last of the calls has gone wrong."""
        try:
            self.reference.reset()
            for earlier in calls[:-1]:
                self.reference.call(earlier.feed)
            probes = self.reference.probe(calls[-1].feed)
            tracer = Tracer(self.converted)
            values = tracer.values(tracer.model.graph.node, [tracer.model.graph], feed)
            rows = self._compare(values, calls[-1])
            wrong = [name for name, _, difference in rows if not difference.is_tolerable]
            if not wrong:
                return ["the file agrees with PyTorch once ONNX Runtime's graph optimisations are turned off"]
            found = Search(tracer, probes, self.tolerance).first(values, wrong)
        except (Rejected, RuntimeFailure) as error:
            return [f"the modules' results cannot be compared: {error}"]
        return (
            describe(found, self.module) if found else ["is the ONNX file made from this model and method?"]
        )

    def _hints(self) -> Iterable[str]:
        graphs = self.graph, *graphs_below(self.graph)
        if any(node.op_type.startswith(_RANDOM_OPS) for graph in graphs for node in graph.node):
            yield "note: the model draws random numbers, and ONNX Runtime draws others than PyTorch"
        fed = [*self.frozen, *(port.name for port in self.ports)]
        if left := [x for x in self.reference.arguments if not any(is_below(name, x) for name in fed)]:
            yield f"note: PyTorch took the default for {', '.join(left)}; repeat any --input that froze it"


def _ports(graph: GraphProto, module: ModuleOp, frozen: list[Spec], states: list[str]) -> list[Port]:
    """The graph's inputs, which become the module's specs. One with a foreign name goes by position."""
    main, defaults = program.main_function(module), {each.name for each in graph.initializer}
    inputs = [port for port in graph.input if port.name in states or port.name not in defaults]
    specs: list[Spec] = []
    for port in inputs:
        tensor = port.type.tensor_type
        dtype = DTYPES.get(tensor.elem_type)
        if dtype is None or dtype is DType.BF16:
            raise CompileError(f"cannot pass '{port.name}' to ONNX Runtime, since NumPy has no type for it")
        shape: Shape = tuple(
            x.dim_value if x.HasField("dim_value") else parse_dim(x.dim_param) for x in tensor.shape.dim
        )
        known = port.name in states or any(is_below(port.name, name) for name in program.input_names(main))
        specs.append(Spec(port.name if known else "", TensorInfo(dtype, shape)))
    if clash := {spec.name for spec in frozen} & {spec.name for spec in specs}:
        raise CompileError(f"'{min(clash)}' is an input of the ONNX model, so it was not frozen")
    specs = name_specs(main, [*specs, *frozen], program.specs(module, program.RECORDED))[: len(specs)]
    if not program.specs(module):
        program.put(module, program.SPECS, [str(x) for x in specs if x.name not in defaults])
    return [
        Port(
            spec.name,
            port.name,
            spec.info.dtype,
            spec.info.shape or (),
            port.name in defaults,
            _rows(graph, port.name),
        )
        for spec, port in zip(specs, inputs)
        if spec.info
    ]


def _rows(graph: GraphProto, name: str) -> int | None:
    """The length of the shortest embedding table that an input is looked up in."""
    tables, aliases, found = {each.name: each.dims for each in graph.initializer}, {name}, list[int]()
    for node in graph.node:
        if node.op_type in ("Reshape", "Cast", "Identity") and aliases.intersection(node.input[:1]):
            aliases.update(node.output)
        elif node.op_type == "Gather" and aliases.intersection(node.input[1:]):
            by_row = not any(attribute.i for attribute in node.attribute)
            found += tables.get(node.input[0], [])[:by_row]
    return min(found, default=None)


def _load_reference(model: Path, method: str | None, module: ModuleOp) -> Reference:
    main = program.main_function(module)
    arguments = dict(zip(program.input_names(main), main.body.block.arg_types))
    try:
        with warnings.catch_warnings(action="ignore"):
            if detect_format(Source(model)) is Format.EXPORTED:
                return Exported(model, arguments)
            return Scripted(model, method, arguments)
    except CompileError:
        raise
    except Exception as error:
        raise CompileError(
            f"PyTorch cannot load {model}: {Rejected(error)}\n"
            "if it needs a package's operators or classes, import that in a file given with --plugin"
        ) from None
