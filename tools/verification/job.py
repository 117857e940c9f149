"""What is to be verified. A changed precision takes two steps: the conversion without it, then the change."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from onnx import ModelProto, TensorProto

from ...frontends.detect import Format, detect_format
from ...frontends.onnx.parsing import read_outline
from ...ir import program
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from .. import api
from ..console import size_text
from ..tolerance import Tolerance
from .cost.advice import Adviser
from .cost.errors import percent
from .cost.files import Feed, OnnxFile
from .cost.measuring import Yardstick
from .cost.original import agreeing_feeds
from .cost.request import Converter, Request, recorded_in, settle
from .graphs import opset_of
from .ports import former_names, specs_before_change
from .runtime import RuntimeFailure

_NARROW = (TensorProto.FLOAT16, TensorProto.BFLOAT16)
_RANKED_SAMPLES = 2
"""Of those that are generated. Each costs a run for each module."""


@dataclass(frozen=True)
class Job:
    """`options` are arguments of `convert`. If the file `is_fresh`, it has just been made with them."""

    model: Path
    converted: Path
    is_fresh: bool
    options: Mapping[str, Any]
    data: Sequence[Path]
    seed: int
    tolerance: Tolerance
    max_error: float | None
    top: int
    say: Callable[[str], None]

    def run(self) -> bool:
        if (found := detect_format(Source(self.converted))) is not Format.ONNX:
            raise CompileError(
                f"{self.converted} is {found.value}; give the model first, and then its ONNX file"
            )
        outline = read_outline(Source(self.converted))[0]
        if not (self._is_onnx or self.options.get("grad")) and (named := _gradients_in(outline)):
            return replace(self, options={**self.options, "grad": named}).run()
        if request := self._request(outline):
            with tempfile.TemporaryDirectory() as folder:
                convert = Converter(self.model, self._options_for(outline, request), Path(folder))
                feeds = self._feeds_that_agree(plain := convert(Request()))
                return feeds is not None and self._is_worth_having(OnnxFile(plain), request, feeds, convert)
        if self._is_onnx:
            raise CompileError(
                f"{self.model} is an ONNX model, which PyTorch cannot run; give a .pt or .pt2 file, "
                "or --dtype or --quantize to see what that costs"
            )
        if self.max_error is not None:
            raise CompileError("--max-error is for a changed precision; use --rtol and --atol for any other")
        if self._feeds_that_agree(self.converted) is None:
            return False
        self.say("verified: ONNX Runtime agrees with PyTorch")
        return True

    @property
    def _is_onnx(self) -> bool:
        return detect_format(Source(self.model)) is Format.ONNX

    @property
    def _plain_options(self) -> dict[str, Any]:
        return {**self.options, **asdict(Request())}

    def _request(self, outline: ModelProto) -> Request:
        given = Request.among(self.options)
        if self.is_fresh:
            return given
        original = read_outline(Source(self.model))[0] if self._is_onnx else None
        request = settle(given, recorded_in(outline, original), self.converted)
        if not request and (given.keep_io_types or given.except_scopes):
            raise CompileError("--keep-io-types and --except need --dtype or --quantize")
        return request

    def _options_for(self, outline: ModelProto, request: Request) -> dict[str, Any]:
        """Those that the file was made with, but for its precision. Outlining would hide modules."""
        options: dict[str, Any] = {**self._plain_options, "outline": None}
        if self.is_fresh or self._is_onnx:
            return options
        module = api.load(self.model, **options)
        specs = specs_before_change(outline.graph, module, is_retyped=bool(request.dtype))
        opset = min(max(opset_of(outline), program.OLDEST_OPSET), program.NEWEST_OPSET)
        names = [port.name for port in outline.graph.input]
        is_renamed = names != list(former_names(outline.graph).values())
        return options | {"inputs": specs, "opset": opset} | ({"input_names": names} if is_renamed else {})

    def _feeds_that_agree(self, file: Path) -> Sequence[Feed] | None:
        if self._is_onnx:
            return agreeing_feeds(self.model, file, self.data, self.seed, self.tolerance, self.say)
        try:
            from .agreement import Verification
        except ImportError as error:
            raise CompileError(f"cannot import PyTorch: {error}") from None

        if file != self.converted:
            self.say("without the change of precision:")
        module = api.load(self.model, **self._plain_options)
        verification = Verification(
            self.model, self.options["method"], module, file, self.tolerance, self.say
        )
        return verification.feeds if verification.run(self.data, self.seed) else None

    def _is_worth_having(
        self, plain: OnnxFile, request: Request, feeds: Sequence[Feed], convert: Converter
    ) -> bool:
        changed = OnnxFile(self.converted)
        if plain.inputs.keys() != changed.inputs.keys() or len(plain.outputs) != len(changed.outputs):
            self.say("mismatch: the file has other inputs or outputs than the model; is it made from that?")
            return False
        if not feeds:
            raise CompileError("the model rejects all the inputs, so there is no error to measure")
        if request.dtype and not self.is_fresh:
            request = replace(request, keep_io_types=_port_types(plain) == _port_types(changed))
        self.say(f"with {request}, the file goes from {size_text(plain.size)} to {size_text(changed.size)}")
        is_narrow = any(each in _NARROW for each in plain.types.values())
        only_widens = is_narrow and request.dtype == "f32" and not request.quantize
        if is_narrow and not only_widens:  # The model's own rounding would drown what a module adds.
            self.say("errors are measured against the model in f32")
            plain = OnnxFile(convert(Request("f32")))
        try:
            yardstick = Yardstick(plain, feeds, convert, self.max_error, is_generated=not self.data)
            found = yardstick.measure(changed)
            for line in yardstick.lines(found):
                self.say(line)
            excess = "" if self.is_fresh else yardstick.excess(found, request)
        except RuntimeFailure as failure:
            self.say(f"mismatch: after the change of precision, {failure}")
            return False
        if not only_widens:
            adviser = Adviser(yardstick, feeds if self.data else feeds[:_RANKED_SAMPLES], self.top, self.say)
            adviser.advise(found, request, suggests=not excess)
        if yardstick.is_erratic:
            self.say("note: on generated inputs any rounding moves this model far, so the errors say little")
        if not self.data:
            self.say("note: errors depend on the inputs, so give real ones with --data")
        if fault := excess or yardstick.fault(found):
            self.say(f"mismatch: {fault}")
            return False
        self.say(
            f"verified: the conversion is right, and the change of precision costs {percent(found.overall)}"
        )
        return True


def _gradients_in(model: ModelProto) -> list[str]:
    """What `--grad` was given, as far as the names of the outputs tell."""
    names = [port.name for port in model.graph.output]
    parts = (name.partition(".grad.") for name in names)
    return [f"{output}:{source}" for output, _, source in parts if source and output in names]


def _port_types(file: OnnxFile) -> list[int]:
    return [port.type.tensor_type.elem_type for port in (*file.graph.input, *file.graph.output)]
