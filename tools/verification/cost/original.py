"""An ONNX model in the place of PyTorch: it must agree with its own conversion at the same precision."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ....ir.tensors import Array
from ....support.diagnostics import CompileError
from ...samples import Rejected, Sample, Sampler, read_sample
from ...tolerance import Tolerance
from ..ports import former_names, own_ports
from ..runtime import RuntimeFailure, Session
from .errors import tensors_in
from .files import Feed, OnnxFile


class _Sampler(Sampler[dict[str, Any]]):
    runner = "ONNX Runtime"


def agreeing_feeds(
    original: Path,
    plain: Path,
    data: Sequence[Path],
    seed: int,
    tolerance: Tolerance,
    say: Callable[[str], None],
) -> list[Feed] | None:
    """The inputs that were tried, or None if the two disagree on one."""
    ports = own_ports(graph := OnnxFile(plain).graph)
    try:
        reference = Session(original)
    except RuntimeFailure as failure:
        raise CompileError(f"{original}: {failure}") from None

    before = {former: name for name, former in former_names(OnnxFile(original).graph).items()}
    names = {name: before.get(former, name) for name, former in former_names(graph).items()}

    def run(sample: Sample) -> dict[str, Any]:
        try:
            return reference.run({names[name]: value for name, value in sample.values.items()})
        except RuntimeFailure as failure:
            raise Rejected(failure.reason) from None

    feeds: list[Feed] = []
    given = (read_sample(path, ports) for path in data)
    try:
        session = Session(plain)
        for sample, wanted in ((x, run(x)) for x in given) if data else _Sampler(ports, {}, {}, seed, run):
            outputs = session.run(sample.values)
            for (name, want), got in zip(wanted.items(), outputs.values()):
                if text := _difference(tensors_in(got), tensors_in(want), tolerance):
                    say(f"mismatch: on the {sample.label}, {name} changes even at the same precision: {text}")
                    return None
            feeds.append(sample.values)
    except Rejected as error:
        raise CompileError(f"ONNX Runtime rejects the inputs for {original}: {error}") from None
    except RuntimeFailure as failure:
        say(f"mismatch: even at the same precision, {failure}")
        return None
    say(f"at the same precision, the conversion agrees with {original} on every sample")
    return feeds


def _difference(got: list[Array], want: list[Array], tolerance: Tolerance) -> str:
    if len(got) != len(want):
        return f"it has {len(got)} tensors, and had {len(want)}"
    return next((x.text for x in map(tolerance.compare, got, want) if not x.is_tolerable), "")
