"""Judging a call of a quantized model, where values may flip to the next level and kernels may saturate."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from onnx import ModelProto

from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..samples import Rejected
from .flips import Verdict, judge
from .outputs import Comparison, Outputs, Row, wrong_outputs
from .report import Reporter
from .runtime import RuntimeFailure, Session, flatten
from .succession import Call, Caller

_SATURATES = (
    "PyTorch's integer products saturate on this CPU, so from here on it runs those of QNNPACK, which do not"
)


class Quantized:
    def __init__(
        self, converted: Path, outline: ModelProto, caller: Caller, comparison: Comparison, report: Reporter
    ) -> None:
        self.converted, self.graph, self.report = converted, outline.graph, report
        self.caller, self.comparison = caller, comparison

    def judged(
        self, feed: Mapping[str, Array], outputs: Outputs, calls: list[Call], number: int
    ) -> tuple[list[Row], Verdict | None]:
        """If it is PyTorch that saturates, this replaces `calls` with ones that do not."""
        if self._saturates(feed, outputs) and self.caller.reference.avoid_saturation():
            calls[:] = self.caller.again(calls)  # PyTorch might saturate alike, and so agree.
        if not wrong_outputs(rows := self.comparison.rows(outputs, calls[number])):
            return rows, None
        verdict = self._allow_for_flips(feed, outputs, calls, number)
        return verdict.rows or self.comparison.rows(outputs, calls[number]), verdict

    def _saturates(self, feed: Mapping[str, Array], outputs: Outputs) -> bool:
        if self._exact_session is None:
            return False
        pairs = zip(flatten(outputs), flatten(self._exact_session.run(feed)))
        return not all(self.comparison.tolerance.compare(*pair).is_tolerable for pair in pairs)

    @cached_property
    def _exact_session(self) -> Session | None:
        """Only signed weights can saturate. ONNX Runtime cannot shift all: it fails on shared zero points."""
        if any(x.data_type == DType.I8.onnx for x in self.graph.initializer):
            with suppress(RuntimeFailure):
                return Session(self.converted, saturates=False)
        return None

    def _allow_for_flips(
        self, feed: Mapping[str, Array], outputs: Outputs, calls: list[Call], number: int
    ) -> Verdict:
        def judged(calls: list[Call]) -> Verdict:
            try:
                probes = self.caller.probes(calls[: number + 1])
                return judge(self.converted, feed, outputs, calls[number], probes, self.comparison)
            except (Rejected, RuntimeFailure):  # The diagnosis meets that too, and tells.
                return Verdict(False, 0)

        verdict = judged(calls)
        if not verdict.is_right and self.caller.reference.avoid_saturation():
            with suppress(Rejected, CompileError):
                other = judged(exact := self.caller.again(calls))
                if other.is_right or other.steps > verdict.steps:
                    self.report.note(_SATURATES)
                    verdict, calls[:] = other, exact
        return verdict
