"""What is to be verified. A changed precision takes two steps: the conversion without it, then the change."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from onnx import ModelProto, TensorProto

from ...analysis import stages
from ...dialects import onnx
from ...frontends.detect import Format, detect_format
from ...frontends.onnx.parsing import read_outline
from ...ir import program
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ...support.protobuf_text import merge_text
from .. import api
from ..console import size_text
from ..tolerance import Tolerance
from . import without_pytorch
from .agreement import Agreement
from .cost.advice import Adviser
from .cost.errors import percent
from .cost.files import Feed, OnnxFile
from .cost.measuring import Yardstick
from .cost.request import Converter, Request, recorded_in, settle
from .graphs import opset_of
from .model import Model
from .ports import former_names, specs_before_change
from .report import Reporter
from .runtime import RuntimeFailure
from .subject import Data, Mismatch, Subject

_NARROW = (TensorProto.FLOAT16, TensorProto.BFLOAT16)
_RANKED_SAMPLES = 2
"""Of those that are generated. Each costs a run for each module."""
_RESHAPING = ("extract", "outputs")
"""The options after which an ONNX model is no longer the truth as it stands."""


@dataclass(frozen=True)
class Job:
    """If the file `is_fresh`, it has just been made with the model's options."""

    model: Model
    converted: Path
    is_fresh: bool
    data: Data
    seed: int
    calls: int | None
    tolerance: Tolerance
    max_error: float | None
    top: int
    report: Reporter

    def run(self) -> None:
        if (found := detect_format(Source(self.converted))) is not Format.ONNX:
            raise CompileError(
                f"{self.converted} is {found.value}; give the model first, and then its ONNX file"
            )
        outline = read_outline(Source(self.converted))[0]
        request = self._request(outline)
        if not self.is_fresh:
            self._learn_options(outline, request)
        if request:
            convert = Converter(self.model.path, self._options_for(outline, request), self.model.folder)
            plain = convert(Request())
            self.report.say("without the change of precision:")
            if agreement := self._agreement(plain):
                self._measure(OnnxFile(plain), request, agreement.feeds, convert)
        elif self.max_error is not None:
            raise CompileError("--max-error is for a changed precision; use --rtol and --atol for any other")
        elif agreement := self._agreement(self.converted):
            self.report.say(f"verified: ONNX Runtime agrees with {agreement.truth}")

    @property
    def _plain_options(self) -> dict[str, Any]:
        return self.model.file_options | asdict(Request())

    def _request(self, outline: ModelProto) -> Request:
        given = Request.among(self.model.options)
        if self.is_fresh:
            return given
        request = settle(given, recorded_in(outline, self._earlier_notes()), self.converted)
        if not request and (given.keep_io_types or given.except_scopes):
            raise CompileError("--keep-io-types and --except need --dtype or --quantize")
        return request

    def _earlier_notes(self) -> ModelProto | None:
        """The metadata of a model that may have had its precision changed already."""
        if self.model.format is Format.MLIR:
            module = api.load(self.model.path, **self._plain_options)
            merge_text(program.get(module, onnx.REST), rest := ModelProto())
            return rest
        return read_outline(Source(self.model.path))[0] if self.model.format is Format.ONNX else None

    def _learn_options(self, outline: ModelProto, request: Request) -> None:
        """What the file tells need not be repeated."""
        options = self.model.options
        if self.model.is_pytorch and not options.get("grad"):
            options["grad"] = _gradients_in(outline)
        if self.model.is_eager and not options.get("extract"):
            from .pytorch.live_modules import specs_from_file

            is_retyped = bool(request.dtype)
            options["inputs"] = specs_from_file(
                self.model.given, options, outline.graph, is_retyped=is_retyped
            )

    def _options_for(self, outline: ModelProto, request: Request) -> dict[str, Any]:
        """Those that the file was made with, but for its precision. Outlining would hide modules."""
        options: dict[str, Any] = {**self._plain_options, "outline": None}
        if self.is_fresh:
            return options
        if (names := [port.name for port in outline.graph.input]) != [*former_names(outline.graph).values()]:
            options["input_names"] = names
        if self.model.is_pytorch:
            options["opset"] = min(max(opset_of(outline), program.OLDEST_OPSET), program.NEWEST_OPSET)
        if self.model.is_pytorch and not options.get(
            "extract"
        ):  # A part tells nothing of the model's inputs.
            module = api.load(self.model.path, **options)
            options["inputs"] = specs_before_change(outline.graph, module, is_retyped=bool(request.dtype))
        return options

    def _agreement(self, file: Path) -> Agreement | None:
        try:
            agreement = Agreement(
                self._subject(read_outline(Source(file))[0]), file, self.tolerance, self.report
            )
            return agreement if agreement.run(self.data, self.seed, self.calls) else None
        except Mismatch as mismatch:
            self.report.fail(str(mismatch))
            return None

    def _subject(self, outline: ModelProto) -> Subject:
        model, options = self.model, self.model.options
        if model.is_pytorch:
            try:
                from .pytorch import subjects
            except ImportError as error:
                raise CompileError(f"cannot import PyTorch: {error}") from None

            renames = bool(options.get("output_names"))
            return replace(subjects.subject_of(model, outline), renames_outputs=renames)
        if model.format is Format.ONNX and not any(map(options.get, _RESHAPING)):
            return without_pytorch.onnx_model(
                model.path, outline.graph, has_checks=options.get("checks", True)
            )
        module = api.load(model.path, **self._plain_options)
        if stages.is_pytorch(module) or model.format is Format.CAFFE2:
            self.report.note(
                "the interpreter shares its lowerings with the converter, so those are not tested"
            )
        convert = Converter(model.path, options | {"outline": None}, model.folder)
        return without_pytorch.interpreted(model.path.name, module, outline.graph, lambda: convert(Request()))

    def _measure(self, plain: OnnxFile, request: Request, feeds: Sequence[Feed], convert: Converter) -> None:
        report, changed = self.report, OnnxFile(self.converted)
        if plain.inputs.keys() != changed.inputs.keys() or len(plain.outputs) != len(changed.outputs):
            return report.fail("the file has other inputs or outputs than the model; is it made from that?")
        if not feeds:
            raise CompileError("the model rejects all the inputs, so there is no error to measure")
        if request.dtype and not self.is_fresh:
            request = replace(request, keep_io_types=_port_types(plain) == _port_types(changed))
        report.say(f"with {request}, the file goes from {size_text(plain.size)} to {size_text(changed.size)}")
        is_narrow = any(each in _NARROW for each in plain.types.values())
        only_widens = is_narrow and request.dtype == "f32" and not request.quantize
        if is_narrow and not only_widens:  # The model's own rounding would drown what a module adds.
            report.say("errors are measured against the model in f32")
            plain = OnnxFile(convert(Request("f32")))
        try:
            yardstick = Yardstick(plain, feeds, convert, self.max_error, is_generated=not self.data)
            found = yardstick.measure(changed)
            for line in yardstick.lines(found):
                report.say(line)
            excess = "" if self.is_fresh else yardstick.excess(found, request)
        except RuntimeFailure as failure:
            return report.fail(f"after the change of precision, {failure}")
        report.found.cost = found.overall
        if not only_widens:
            adviser = Adviser(
                yardstick, feeds if self.data else feeds[:_RANKED_SAMPLES], self.top, report.say
            )
            adviser.advise(found, request, suggests=not excess)
        if yardstick.is_erratic:
            report.note("on generated inputs any rounding moves this model far, so the errors say little")
        if not self.data:
            report.note("errors depend on the inputs, so give real ones with --data")
        if fault := excess or yardstick.fault(found):
            return report.fail(fault)
        return report.say(
            f"verified: the conversion is right, and the change of precision costs {percent(found.overall)}"
        )


def _gradients_in(model: ModelProto) -> list[str]:
    """What `--grad` was given, as far as the names of the outputs tell."""
    names = [port.name for port in model.graph.output]
    parts = (name.partition(".grad.") for name in names)
    return [f"{output}:{source}" for output, _, source in parts if source and output in names]


def _port_types(file: OnnxFile) -> list[int]:
    return [port.type.tensor_type.elem_type for port in (*file.graph.input, *file.graph.output)]
