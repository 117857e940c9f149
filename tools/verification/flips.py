"""Whether a quantized model differs from PyTorch only since values have fallen on the next level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from onnx import ModelProto

from ...frontends.onnx.messages import nodes_in
from ...ir.tensors import Array
from ..tolerance import is_float
from .dither import rounds
from .divergence import Divergence
from .outputs import Comparison, Outputs, Row, wrong_outputs
from .reference import Probe
from .runtime import Tracer, flatten
from .stepwise import Stepwise
from .succession import Call


@dataclass(frozen=True)
class Verdict:
    """`steps` is how many roundings were found right. `fault` is None if no module can be blamed."""

    is_right: bool
    steps: int
    fault: Divergence | None = None
    by_optimiser: bool = False
    rows: list[Row] = field(default_factory=list[Row])


def is_quantized(model: ModelProto) -> bool:
    in_functions = (node for function in model.functions for node in function.node)
    return any(map(rounds, nodes_in(model.graph))) or any(map(rounds, in_functions))


def judge(
    path: Path,
    feed: Mapping[str, Array],
    outputs: Outputs,
    call: Call,
    probes: Sequence[Probe],
    comparison: Comparison,
) -> Verdict:
    """`outputs` are what the file gives for `feed`."""
    stepwise = Stepwise(Tracer(path), feed, probes, comparison.tolerance)
    whole = comparison.rows(outputs, call, stepwise.dithered_whole())
    last = stepwise.follow()
    if isinstance(last, Divergence):
        return Verdict(False, stepwise.settled, last)
    dithered = last.dithered if wrong_outputs(comparison.rows(last.values, call)) else ()
    if wrong := wrong_outputs(comparison.rows(last.values, call, dithered)):
        return Verdict(False, stepwise.settled, stepwise.blame(wrong) if all(wrong) else None)
    # The pieces are right, but ONNX Runtime may make something else of the whole. Integers have no scale to
    # tell that by.
    if any(is_float(x) for name in wrong_outputs(whole) for x in flatten(outputs.get(name))):
        return Verdict(False, stepwise.settled, by_optimiser=True)
    rows = [row.excused("some fall on the next level") for row in comparison.rows(outputs, call)]
    return Verdict(True, stepwise.settled, rows=rows)
