"""The change of precision that a file was made with, and the conversions that it is compared with."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any, cast

from onnx import ModelProto

from ....ir import program
from ....support.diagnostics import CompileError
from ....transforms.exemptions import except_flag, pattern_for
from ... import api
from ...settings import listed


@dataclass(frozen=True)
class Request:
    """The fields are arguments of `convert`."""

    dtype: str | None = None
    keep_io_types: bool = False
    quantize: str | None = None
    except_scopes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.dtype or self.quantize)

    def __str__(self) -> str:
        words = [f"--{name} {choice}" for name in ("dtype", "quantize") if (choice := getattr(self, name))]
        words += ["--keep-io-types"] * self.keep_io_types
        return " ".join([*words, except_flag(self.except_scopes)]).strip()

    @staticmethod
    def among(options: Mapping[str, Any]) -> "Request":
        scopes = tuple(listed(options.get("except_scopes")))
        return Request(
            options.get("dtype"), bool(options.get("keep_io_types")), options.get("quantize"), scopes
        )


def recorded_in(model: ModelProto, original: ModelProto | None = None) -> Request:
    """What the passes have noted in the metadata, less what the `original` had been through already."""
    notes, earlier = (
        {x.key: x.value for x in each.metadata_props} for each in (model, original or ModelProto())
    )
    choices: dict[str, str] = {}
    exceptions: list[list[str]] = []
    for key in program.PRECISIONS:
        if key in notes and notes[key] != earlier.get(key):
            choices[key] = program.precision(key, notes[key])
            exceptions.append(_names(notes.get(key + program.EXCEPTED, "[]")))
    common = [name for each in exceptions[:1] for name in each if name in exceptions[-1]]
    return Request(choices.get(program.DTYPE), False, choices.get(program.QUANTIZE), tuple(common))


def _names(text: str) -> list[str]:
    try:
        found: object = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    if not (isinstance(found, list) and all(isinstance(x, str) for x in cast("list[object]", found))):
        raise CompileError(f"the file's metadata has no list of excepted modules, but {text!r:.80}")
    return cast("list[str]", found)


def settle(given: Request, recorded: Request, path: Path) -> Request:
    """Flags are needed only for a file that records nothing. Else they must not contradict it."""
    if not recorded:
        return given
    pairs = (given.dtype, recorded.dtype), (given.quantize, recorded.quantize)
    others = {*map(pattern_for, given.except_scopes)} - {*map(pattern_for, recorded.except_scopes)}
    if others or any(asked not in (None, made) for asked, made in pairs):
        raise CompileError(
            f"{path} was made with {recorded}; leave out {given}, or leave out the file to convert afresh"
        )
    return recorded


class Converter:
    """Converts one model into a folder, at any precision. `options` are the other arguments of `convert`."""

    def __init__(self, model: Path, options: Mapping[str, Any], folder: Path) -> None:
        self.model, self.options, self._numbers = model, options, count()
        self._folder = Path(tempfile.mkdtemp(dir=folder))

    def __call__(self, request: Request) -> Path:
        path = self._folder / f"{next(self._numbers)}.onnx"
        api.convert(self.model, path, **{**self.options, **asdict(request)})
        return path
