"""Whether an ONNX file gives what PyTorch gives, on all the samples and in successive calls."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from onnx import GraphProto
from xdsl.dialects.builtin import ModuleOp

from ...analysis import modes
from ...analysis.outputs import own_outputs
from ...dialects.aten import AtenOp
from ...dialects.onnx import RANDOM
from ...frontends.detect import Format, detect_format
from ...frontends.onnx.messages import nodes_in
from ...frontends.onnx.parsing import read_outline
from ...ir import gradients, program
from ...ir.tensors import Array
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...transforms.pipeline import run_until
from ...transforms.torch.specialize.entry.spec_names import is_below, name_specs
from ..samples import Rejected, Sample, Sampler, read_sample
from ..tolerance import Tolerance
from . import flips
from .conditioning import allow_for_rounding
from .divergence import Search
from .exported import Exported, register_operators
from .flips import Verdict
from .halves import coarsest_types
from .outputs import Comparison, Outputs, wrong_outputs
from .ports import former_names, read_interface
from .reference import Guarded, Probe, Reference, flatten
from .runtime import RuntimeFailure, Session, Tracer
from .scripted import Scripted
from .sources import describe
from .succession import Call, Caller

_FREE_SIGNS = ("aten.svd", "aten.linalg_svd", "aten._linalg_svd", "aten.linalg_eigh", "aten._linalg_eigh")
_FEWEST_CALLS = 3
_MOST_GUARDED = 3
_SATURATES = (
    "PyTorch's integer products saturate on this CPU, so from here on it runs those of QNNPACK, which do not"
)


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
        self._has_checks = not program.get(module, program.NO_CHECKS)
        self._has_free_signs = any(op.name in _FREE_SIGNS for op in module.walk())
        outline = read_outline(Source(converted))[0]
        self.graph, self.is_quantized = outline.graph, flips.is_quantized(outline)
        given = name_specs(
            program.main_function(module), program.specs(module), program.specs(module, program.RECORDED)
        )
        self.frozen = {spec.name: spec.value for spec in given if spec.info is None}
        self.hints = {spec.name: spec.info.shape or () for spec in given if spec.info is not None}
        self.interface = read_interface(self.graph, module, [spec for spec in given if spec.info is None])
        self.ports, self.states, returned = self.interface
        outputs = [port.name for port in self.graph.output]
        self.comparison = Comparison(outputs, returned, tolerance, coarsest_types(outline, module))
        self.guarded: list[tuple[Sample, str]] = []
        """The samples that the model's assertions or guards reject."""
        self.feeds: list[dict[str, Array]] = []
        """The inputs of the ONNX model on which the two have agreed."""
        self.reference = _load_reference(model, method, module)
        self.reference.kept = _kept_outputs(module)
        self.reference.gradients, self.reference.states = _gradients(module, self.graph), self.states
        self.caller = Caller(self.reference, self.interface, self.frozen)
        self.mode_note = _mode_note(module, self.reference)

    def run(self, data: Sequence[Path], seed: int) -> bool:
        """True if every output agrees on every sample. It stops at the first sample where one does not."""
        sampler = Sampler(self.ports, self.reference.recorded, self.hints, seed, self._in_pytorch)
        given, seen = [read_sample(path, self.ports) for path in data], list[Sample]()
        generated = chain(sampler, sampler.longer(lambda: bool(self.caller.unchanged)))
        samples = self._on_given(given) if given else generated
        try:
            session = Session(self.converted)
            for sample, calls in samples:
                if not self._agrees(session, calls, [sample.label, f"{sample.label}, second call"]):
                    return False
                seen.append(sample)
                self.feeds.append(self._onnx_feed(sample))
            fresh = [] if given else [sampler.redrawn(seen[0]) for _ in range(2)]
            if seen and not self._agrees_in_succession(session, [seen[0], *fresh, *seen[1:]]):
                return False
            guarded = self.guarded if given else self.guarded[:_MOST_GUARDED]
            if self._has_checks and not all(self._fails_too(session, *each) for each in guarded):
                return False
        except RuntimeFailure as failure:
            self.say(f"mismatch: {failure}")
            return False
        for note in sampler.notes:
            self.say(f"note: {note}")
        if unchanged := ", ".join(self.caller.unchanged):
            self.say(f"note: no call has changed {unchanged}; to test that too, give --data that does")
        return True

    def _on_given(self, samples: list[Sample]) -> Iterator[tuple[Sample, list[Call]]]:
        for sample in samples:
            try:
                yield sample, self._in_pytorch(sample)
            except Rejected as error:
                if not (isinstance(error, Guarded) and self._has_checks):
                    raise CompileError(f"PyTorch rejects the {sample.label}: {error}") from None

    def _fails_too(self, session: Session, sample: Sample, error: str) -> bool:
        self.say(sample.label)
        try:
            session.run(self._onnx_feed(sample))
        except RuntimeFailure:
            self.say(f"  ok    both reject them: {error}")
            return True
        self.say(f"mismatch: ONNX Runtime answers, but PyTorch rejects them: {error}")
        self.say("note: if the file was converted with --no-checks, repeat that")
        return False

    def _onnx_feed(self, sample: Sample) -> dict[str, Array]:
        return {port.onnx_name: sample.values[port.name] for port in self.ports if port.name in sample.values}

    def _in_pytorch(self, sample: Sample) -> list[Call]:
        """A model with state is called again, with the state that the first call has left."""
        try:
            calls = [self.caller.first(sample)]
        except Guarded as error:
            self.guarded.append((sample, str(error)))  # Its traceback holds a copy of the weights.
            raise
        if self.states:
            try:
                calls.append(self.caller.further(sample))
            except Rejected as error:
                self.say(f"note: PyTorch rejects a second call on the same inputs: {error}")
        return calls

    def _agrees_in_succession(self, session: Session, samples: list[Sample]) -> bool:
        """Other values and sizes for one loaded model. They show state even if the ONNX model has none."""
        samples += samples[:1] * (_FEWEST_CALLS - len(samples))
        calls = self.caller.in_succession(samples)
        labels = [f"call {i} of {len(calls)} in succession, {x.sample.label}" for i, x in enumerate(calls, 1)]
        if agrees := self._agrees(session, calls, labels, only_if_wrong=True):
            self.say(f"{len(calls)} call{'s' * (len(calls) > 1)} in succession: ok")
        return agrees

    def _agrees(
        self, session: Session, calls: list[Call], labels: list[str], *, only_if_wrong: bool = False
    ) -> bool:
        """Each side goes on from the state that its own last call has left."""
        state: dict[str, Array] = {}
        for number, heading in enumerate(labels[: len(calls)]):
            feed = self._onnx_feed(calls[number].sample) | state
            if not only_if_wrong:
                self.say(heading)
            try:
                outputs = session.run(feed)
            except RuntimeFailure as failure:
                raise RuntimeFailure(heading, failure) if only_if_wrong else failure from None
            if self._saturates(feed, outputs) and self.reference.avoid_saturation():
                calls[:] = self.caller.again(calls)  # PyTorch might saturate alike, and so agree.
            rows, verdict = self.comparison.rows(outputs, calls[number]), None
            if wrong_outputs(rows) and self.is_quantized:
                verdict = self._allow_for_flips(feed, outputs, calls, number)
                rows = verdict.rows or self.comparison.rows(outputs, calls[number])
            elif wrong_outputs(rows) and self.tolerance == Tolerance():
                rows = allow_for_rounding(rows, outputs, calls[: number + 1], self.caller, self.comparison)
            is_right = not wrong_outputs(rows)
            if only_if_wrong and not is_right:
                self.say(heading)
            for row in () if only_if_wrong and is_right else rows:
                self.say(str(row))
            if not is_right:
                reasons = self._explain(feed, calls[: number + 1], verdict)
                self.say("mismatch: " + "\n".join([*reasons, *self._hints()]))
                return False
            following = {name: self.interface.returned[name] for name in self.states}
            state = {name: outputs[output] for name, output in following.items()}
            if self.is_quantized:  # Else a flip would spread from call to call.
                state |= {name: x for name in self.states for x in calls[number].following.get(name, ())}
            state = {following[name].removesuffix(".next"): x for name, x in state.items()}
        return True

    def _saturates(self, feed: Mapping[str, Array], outputs: Outputs) -> bool:
        if self._exact_session is None:
            return False
        exact = flatten(self._exact_session.run(feed))
        return not all(self.tolerance.compare(*pair).is_tolerable for pair in zip(flatten(outputs), exact))

    @cached_property
    def _exact_session(self) -> Session | None:
        """Only signed weights can saturate. ONNX Runtime cannot shift all: it fails on shared zero points."""
        if self.is_quantized and any(x.data_type == DType.I8.onnx for x in self.graph.initializer):
            with suppress(RuntimeFailure):
                return Session(self.converted, saturates=False)
        return None

    def _allow_for_flips(
        self, feed: Mapping[str, Array], outputs: Outputs, calls: list[Call], number: int
    ) -> Verdict:
        """If it is PyTorch that saturates, this replaces `calls` with ones that do not."""

        def judged(calls: list[Call]) -> Verdict:
            try:
                probes = self._probes(calls[: number + 1])
                return flips.judge(self.converted, feed, outputs, calls[number], probes, self.comparison)
            except (Rejected, RuntimeFailure):  # `_explain` meets that too, and tells.
                return Verdict(False, 0)

        verdict = judged(calls)
        if not verdict.is_right and self.reference.avoid_saturation():
            with suppress(Rejected, CompileError):
                other = judged(exact := self.caller.again(calls))
                if other.is_right or other.steps > verdict.steps:
                    self.say(f"  note: {_SATURATES}")
                    verdict, calls[:] = other, exact
        return verdict

    def _probes(self, calls: list[Call]) -> list[Probe]:
        self.caller.replay(calls[:-1])
        return self.reference.probe(calls[-1].feed)

    def _explain(self, feed: Mapping[str, Array], calls: list[Call], verdict: Verdict | None) -> list[str]:
        """Why the last of the calls has gone wrong."""
        if verdict and verdict.fault:
            return describe(verdict.fault, self.module)
        if verdict and verdict.by_optimiser:
            return ["each part agrees with PyTorch, but not the whole as ONNX Runtime optimises it"]
        try:
            probes, tracer = self._probes(calls), Tracer(self.converted)
            graph = tracer.model.graph
            values = tracer.values(graph.node, [graph], feed)
            wrong = wrong_outputs(self.comparison.rows(values, calls[-1]))
            if not any(wrong) and wrong:
                return [
                    "the ONNX model has other outputs than PyTorch; is it made from this model and method?",
                    "note: if the file was converted with --outputs, repeat that",
                ]
            if not wrong:
                return ["the file agrees with PyTorch once ONNX Runtime's graph optimisations are turned off"]
            own = [name for name in self.comparison.names if name not in self.comparison.returned.values()]
            if {*wrong} <= {*own[len(own) - len(self.reference.gradients) :]}:
                return ["the model's own outputs agree, but not their gradients"]
            found = Search(tracer, probes, self.tolerance).first(graph.node, values, wrong)
        except (Rejected, RuntimeFailure) as error:
            return [f"the modules' results cannot be compared: {error}"]
        return (
            describe(found, self.module) if found else ["is the ONNX file made from this model and method?"]
        )

    def _hints(self) -> Iterable[str]:
        if any(node.op_type in RANDOM for node in nodes_in(self.graph)):
            yield "note: the model draws random numbers, and ONNX Runtime draws others than PyTorch"
        if self._has_free_signs:
            yield "note: svd and eigh may give a vector another sign than PyTorch does, which is as right"
        if self.mode_note:
            yield f"note: {self.mode_note}"
        fed = [*self.frozen, *(port.name for port in self.ports)]
        if left := [x for x in self.reference.arguments if not any(is_below(name, x) for name in fed)]:
            yield f"note: PyTorch took the default for {', '.join(left)}; repeat any --input that froze it"


def _mode_note(module: ModuleOp, reference: Reference) -> str:
    mode = program.get(module, program.MODE)
    recorded = [op for op in module.walk() if isinstance(op, AtenOp) and modes.TRAINING in op.attributes]
    if mode == "eval" and any(modes.drops(op) or "momentum" in op.schema.positions for op in recorded):
        raise CompileError(
            "PyTorch cannot turn off a training mode that was recorded, so only --mode saved can be verified"
        )
    if mode is None and (recorded or reference.is_training):
        return "PyTorch ran in the saved training mode; repeat any --mode that the file was converted with"
    return ""


def _kept_outputs(module: ModuleOp) -> list[str] | None:
    """The full names of those that `--outputs` picks, which only `specialize` can tell."""
    if program.OUTPUTS not in module.attributes:
        return None
    run_until(copy := module.clone(), "select-outputs")
    own = own_outputs(program.main_function(copy))
    return [name for name in program.names(copy, program.OUTPUTS) if name in own]


def _gradients(module: ModuleOp, graph: GraphProto) -> list[gradients.Request]:
    """With the model's own name for each output and input that has been renamed."""
    if not (requests := gradients.requested(module)):
        return []
    run_until(copy := module.clone(), "differentiate")
    own = own_outputs(program.main_function(copy))
    names = (
        dict(zip((port.name for port in graph.output), own))
        | dict(zip(own, own))
        | dict(zip(program.names(module, program.OUTPUT_NAMES), own))
    )
    inputs = former_names(graph)
    return [gradients.Request(names.get(y, y), inputs.get(x, x)) for y, x in requests]


def _load_reference(model: Path, method: str | None, module: ModuleOp) -> Reference:
    main = program.main_function(module)
    arguments = dict(zip(program.input_names(main), main.body.block.arg_types))
    if detect_format(Source(model)) is Format.EXPORTED:
        register_operators({op.name.partition(".")[0] for op in module.walk()})
        return Exported(model, arguments, program.output_names(main))
    return Scripted(model, method, arguments, evaluates=program.get(module, program.MODE) == "eval")
