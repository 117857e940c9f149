"""Why a call has gone wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...dialects.onnx import RANDOM
from ...frontends.onnx.messages import nodes_in
from ...frontends.onnx.parsing import read_outline
from ...ir.scopes import module_path
from ...ir.tensors import Array
from ...ir.weights import Source
from ..samples import Rejected
from .divergence import Divergence, Search
from .flips import Verdict
from .outputs import Comparison, wrong_outputs
from .report import Reporter
from .runtime import RuntimeFailure, Tracer
from .sources import describe
from .subject import Mismatch, Subject
from .succession import Call, Caller


@dataclass(frozen=True)
class Diagnosis:
    subject: Subject
    converted: Path
    caller: Caller
    comparison: Comparison
    report: Reporter

    def explain(self, feed: Mapping[str, Array], calls: list[Call], verdict: Verdict | None) -> None:
        """The last of the calls is the wrong one, and `feed` is what the file got for it."""
        truth = self.subject.reference.name
        try:
            cause = self._cause(feed, calls, verdict)
        except Mismatch as found:
            cause = str(found)
        except (Rejected, RuntimeFailure) as error:
            cause = f"the modules' results cannot be compared: {error}"
        if isinstance(cause, str):
            self.report.fail(cause)
        else:
            self.report.found.module = module_path(cause.scope)
            self.report.fail(*describe(cause, self.subject.module))
        if any(node.op_type in RANDOM for node in nodes_in(read_outline(Source(self.converted))[0].graph)):
            self.report.note(f"the model draws random numbers, and ONNX Runtime draws others than {truth}")
        for suspicion in self.subject.suspicions:
            self.report.note(suspicion)

    def _cause(
        self, feed: Mapping[str, Array], calls: list[Call], verdict: Verdict | None
    ) -> Divergence | str:
        truth, comparison = self.subject.reference.name, self.comparison
        if verdict and verdict.fault:
            return verdict.fault
        if verdict and verdict.by_optimiser:
            return f"each part agrees with {truth}, but not the whole as ONNX Runtime optimises it"
        probes, tracer = self.caller.probes(calls), Tracer(self.converted)
        graph = tracer.model.graph
        values = tracer.values(graph.node, [graph], feed)
        wrong = wrong_outputs(comparison.rows(values, calls[-1]))
        if not any(wrong) and wrong:
            return (
                f"the ONNX model has other outputs than {truth}; is it made from this model and method?\n"
                "if the file was converted with --outputs, repeat that"
            )
        if not wrong:
            return f"the file agrees with {truth} once ONNX Runtime's graph optimisations are turned off"
        own = [name for name in comparison.names if name not in comparison.returned.values()]
        if {*wrong} <= {*own[len(own) - self.subject.gradients :]}:
            return "the model's own outputs agree, but not their gradients"
        found = Search(tracer, probes, comparison.tolerance).first(graph.node, values, wrong)
        return found or "is the ONNX file made from this model and method?"
