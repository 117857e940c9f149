"""The Python API for verifying. ONNX Runtime and PyTorch are imported only once they are needed."""

import inspect
import io
import math
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from ..frontends.detect import Format, detect_format
from ..ir.tensors import Array
from ..support.diagnostics import CompileError, ConversionWarning
from . import api, live
from .samples import read_arrays
from .surroundings import guarded
from .tolerance import Tolerance
from .verification.model import Model
from .verification.report import Reporter, Verification

TOP = 10


def verify(
    model: object,
    converted: api.File | None = None,
    inputs: Sequence[api.PathLike] | api.PathLike | None = None,
    *,
    data: object = None,
    rtol: float | None = None,
    atol: float | None = None,
    max_error: float | None = None,
    top: int = TOP,
    calls: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Verification:
    """Compare an ONNX file with its model. Raise CompileError only if that cannot be done.

    model      as for `convert`. A .pt or .pt2 file is loaded with PyTorch, which can run code in it
    converted  the ONNX file; without it, the model is converted afresh
    inputs     specs, as for `convert`; the file tells the types, so they are needed for frozen arguments
    data       real inputs: a dict by name, a tuple in order, an .npz file, or a list of these
    rtol       the relative tolerance; 1e-3 for f32 unless given
    atol       the absolute tolerance; 1e-6 for f32 unless given
    max_error  for a changed precision: the largest error, as a share of an output's signal
    top        for a changed precision: how many modules to rank
    calls      how many successive calls to compare; up to 130 for a model with state, unless given
    seed       for generated inputs
    options    those of `convert` that the file was made with, such as `example_args` or `outputs`
    """
    if unknown := options.keys() - (inspect.signature(api.convert).parameters.keys() - {"output"}):
        raise TypeError(f"verify() got an unexpected keyword argument {min(unknown)!r}")
    for name, bound in {"rtol": rtol, "atol": atol, "max_error": max_error}.items():
        if bound is not None and not (isinstance(bound, int | float) and 0 <= bound < math.inf):  # pyright: ignore[reportUnnecessaryIsInstance]
            raise CompileError(f"{name} is a number such as 1e-3, not {bound!r}")
    reading = {name: x for name, x in options.items() if name in inspect.signature(api.load).parameters}
    return compare(
        model,
        converted,
        reading | {"inputs": inputs},
        Reporter(),
        data=data,
        tolerance=Tolerance(rtol, atol),
        max_error=max_error,
        top=top,
        calls=calls,
        seed=seed,
    )


def compare(
    model: object,
    converted: api.File | None,
    options: Mapping[str, Any],
    report: Reporter,
    *,
    data: object,
    tolerance: Tolerance,
    max_error: float | None,
    top: int,
    calls: int | None,
    seed: int,
    is_fresh: bool = False,
) -> Verification:
    """`options` are arguments of `load`. If the file `is_fresh`, it has just been made with them."""
    for name, number, least in (
        ("top", top, 0),
        ("seed", seed, 0),
        ("calls", 1 if calls is None else calls, 1),
    ):
        if number.__class__ is not int or number < least:
            raise CompileError(f"{name} is a whole number from {least}, not {number!r}")
    with guarded("verifying"), tempfile.TemporaryDirectory() as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"torch(ao)?\b")
        require_installed(None if live.is_live(model) else (model := _on_disk(model, Path(temporary, "in"))))
        try:
            from .verification.job import Job
        except ImportError as error:
            raise CompileError(f"cannot import ONNX Runtime: {error}") from None

        given, folder = dict(_calls_in(data)), Path(temporary)
        forms = Model(model, options, folder)
        if converted is None:
            # No IR tells a live module's lines later. They would add to the size that a precision saves.
            needs_lines = forms.is_eager and not (options.get("dtype") or options.get("quantize"))
            api.convert(
                forms.path, file := folder / "converted.onnx", **forms.file_options, source_paths=needs_lines
            )
        else:
            file = _on_disk(converted, folder / "out")
        if is_fresh := is_fresh or converted is None:  # The conversion has given them.
            warnings.simplefilter("ignore", ConversionWarning)
        Job(forms, file, is_fresh, given, seed, calls, tolerance, max_error, top, report).run()
    return report.found


def require_installed(model: Path | None) -> None:
    """Before a conversion that would be in vain."""
    _require("onnxruntime")
    if model and detect_format(api.to_source(model)) in (Format.TORCHSCRIPT, Format.EXPORTED):
        _require("torch")


def _require(package: str) -> None:
    if find_spec(package) is None:
        raise CompileError(
            f"verifying needs ONNX Runtime, and PyTorch for a .pt or .pt2 file, and cannot find {package}; "
            "install them with: pip install torch onnxruntime"
        )


def _on_disk(file: object, folder: Path) -> Path:
    """Verifying reads a file several times."""
    if isinstance(file, str | os.PathLike) and not (path := Path(os.fsdecode(file))).is_fifo():  # pyright: ignore[reportUnknownArgumentType]
        return path
    source = api.to_source(file.getvalue() if isinstance(file, io.BytesIO) else file)
    folder.mkdir()
    (path := folder / source.path.name).write_bytes(source.content or b"")
    return path


def _calls_in(data: Any) -> Iterator[tuple[str, dict[str, Array]]]:
    """The arrays for each call, and where they come from. A list of bare arrays is one call."""
    are_several = data.__class__ is list and not any(hasattr(each, "dtype") for each in data)
    several: list[Any] = data if are_several else [] if data is None else [data]
    if are_several and not several:
        raise CompileError("data is empty; give None to verify on generated inputs")
    for index, call in enumerate(several):
        source, kind = f"data[{index}]" if are_several else "data", call.__class__
        if issubclass(kind, str) or hasattr(call, "__fspath__"):
            yield os.fsdecode(call), read_arrays(Path(call))
        elif issubclass(kind, Mapping):
            yield source, dict(leaf for name, x in call.items() for leaf in _arrays(str(name), x))
        else:
            leaves = _arrays(source, call)
            yield source, {f"arr_{i}": array for i, (_, array) in enumerate(leaves)}


def _arrays(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """The tensors and numbers in an argument, under their dotted names."""
    kind = value.__class__
    if hasattr(value, "detach"):
        from .verification.pytorch.tensors import to_array

        yield name, to_array(value)
    elif hasattr(value, "dtype") or issubclass(kind, int | float) or _is_numbers(value):
        yield name, np.asarray(value)
    elif issubclass(kind, Mapping | list | tuple):
        keys = value if issubclass(kind, Mapping) else getattr(value, "_fields", range(len(value)))
        for key, item in zip(keys, value.values() if issubclass(kind, Mapping) else value):
            yield from _arrays(f"{name}.{key}", item)
    elif "torch" in sys.modules and not issubclass(kind, str | NoneType):  # A cache, or a dataclass.
        from .live.structures import leaves

        for path, leaf in leaves(value, (name,)).items():
            yield from _arrays(path, leaf) if leaf is not value else ()
    elif value is not None:
        raise CompileError(f"the input '{name}' is a {kind.__name__}, and neither a tensor nor a number")


def _is_numbers(value: Any) -> bool:
    return (
        value.__class__ is list
        and bool(value)
        and all(isinstance(x, int | float) or _is_numbers(x) for x in value)
    )
