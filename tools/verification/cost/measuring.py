"""The errors of a changed model, and whether it is still of use."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ....ir.tensors import Array
from ....support.dtypes import DType
from ...tolerance import is_float
from ..runtime import RuntimeFailure
from .errors import Error, errors_of, overall, percent
from .files import Feed, OnnxFile
from .request import Request

NEGLIGIBLE = 1e-5
_RUINED = 0.7
"""From here on, the error has half of the signal's power."""
_ERRATIC = 0.1
"""The error that rounding the inputs to 8 bits causes. That is 60 times their own."""
_WORSE_THAN_AFRESH = 1.5
_MOST_LISTED = 4


@dataclass(frozen=True)
class Measurement:
    """`strict` are the errors with each f16 value rounded. They are the same list where there is none."""

    file: OnnxFile
    errors: list[Error]
    strict: list[Error]

    @property
    def overall(self) -> float:
        return max(overall(self.errors), overall(self.strict))


def _to_bf16_and_back(array: Array) -> Array:
    return array.astype(DType.BF16.numpy).astype(array.dtype) if is_float(array) else array


class Yardstick:
    """The float model's outputs. `convert` makes the model at any precision, and `limit` is the user's."""

    def __init__(
        self,
        plain: OnnxFile,
        feeds: Sequence[Feed],
        convert: Callable[[Request], Path],
        limit: float | None,
        *,
        is_generated: bool,
    ) -> None:
        self.plain, self._feeds, self._convert, self._limit = plain, feeds, convert, limit
        self._wanted = list(plain.calls(session := plain.session(), feeds))
        self.is_erratic = False
        """Whether any change has a large effect, as it has on a language model with a random cache."""
        if is_generated:
            rounded = [{name: _to_bf16_and_back(x) for name, x in feed.items()} for feed in feeds]
            with suppress(RuntimeFailure):
                errors = errors_of(zip(plain.calls(session, rounded), self._wanted))
                self.is_erratic = any(not x.is_integer and _ERRATIC < x.share < math.inf for x in errors)

    def convert(self, request: Request) -> OnnxFile:
        return OnnxFile(self._convert(request))

    def measure(self, file: OnnxFile) -> Measurement:
        errors = strict = errors_of(zip(file.calls(file.session(), self._feeds), self._wanted))
        if file.computes_in_f16:
            strict = errors_of(zip(file.calls(file.strict_session(), self._feeds), self._wanted))
        return Measurement(file, errors, strict)

    def lines(self, found: Measurement) -> Iterator[str]:
        yield from self._lines(found.file, found.errors)
        if found.strict is not found.errors:
            yield "with every f16 value rounded, as on a GPU; on a CPU, ONNX Runtime keeps most in f32"
            yield from self._lines(found.file, found.strict)

    def _lines(self, file: OnnxFile, errors: list[Error]) -> Iterator[str]:
        rows = list(zip(file.outputs, errors))
        if len(rows) > _MOST_LISTED + 1:
            rows[1:] = sorted(rows[1:], key=lambda row: -row[1].share)[: _MOST_LISTED - 1]
        for name, error in rows:
            yield f"  {'WRONG' if self._exceeds(error) else 'ok':5} {name}: {error}"
        if left := len(errors) - len(rows):
            yield f"        and {left} outputs with smaller errors"

    def _exceeds(self, error: Error) -> bool:
        if self._limit is None:
            return math.isinf(error.share) or (
                error.share > _RUINED and not (error.is_chance or self.is_erratic)
            )
        return error.share > self._limit

    def fault(self, found: Measurement) -> str:
        """Why the result is of no use, if it is not."""
        for errors, where in ((found.errors, ""), (found.strict, " where f16 is computed as f16")):
            for name, error in zip(found.file.outputs, errors):
                if self._exceeds(error) and (self._limit is None or error.lost):
                    return f"the change of precision ruins {name}{where}"
                if self._exceeds(error):
                    return f"the error of {name} is above --max-error{where}"
        return ""

    def excess(self, found: Measurement, request: Request) -> str:
        """For a file made earlier: an error that its options do not account for."""
        afresh = self.measure(self.convert(request)).overall
        if found.overall <= _WORSE_THAN_AFRESH * afresh + NEGLIGIBLE:
            return ""
        return (
            f"the error is {percent(found.overall)}, but only {percent(afresh)} with {request} afresh; "
            "is the file made from this model?"
        )
