"""The table of passes. Ours are found by their file names, and imported when they are first asked for."""

import importlib
import json
import pkgutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import ArgSpec, parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from ..support.diagnostics import CompileError
from ..support.tables import Table

_PREFIXES = {"common": "", "torch": "", "caffe2": "caffe2-", "onnx": "onnx-", "conversion": "convert-"}
_PREFIXES.update(torch_mlir="torch-mlir-")
"""The pass `onnx-fold` is the module `onnx/fold`, and so on for each folder."""


def _load(module: str, name: str) -> type[ModulePass]:
    found = vars(importlib.import_module(module, __package__)).values()
    classes = (item for item in found if isinstance(item, type) and issubclass(item, ModulePass))
    return next(each for each in classes if getattr(each, "name", None) == name)


def _own_passes() -> Iterator[tuple[str, Callable[[], type[ModulePass]]]]:
    for folder, prefix in _PREFIXES.items():
        for module in pkgutil.iter_modules([str(Path(__file__).with_name(folder))]):
            name = prefix + module.name.replace("_", "-")
            yield name, partial(_load, f".{folder}.{module.name}", name)


_OWN = dict(_own_passes()) | {
    name: partial(_load, ".pipeline", name) for name in ("to-aten", "to-onnx", "to-torch-mlir")
}
PASSES = Table(_OWN.items())


def register_pass(pass_class: type[ModulePass]) -> type[ModulePass]:
    """Make a pass of a plugin available under its name. Usable as a decorator."""
    PASSES[pass_class.name] = lambda: pass_class
    return pass_class


def registered_names() -> list[str]:
    """The passes that the plug-ins in force have added."""
    return [name for name in PASSES if name not in _OWN]


def pass_specs(pipeline: str) -> list[ArgSpec]:
    try:
        return list(parse_pipeline(pipeline))
    except ArgSpecParseError as error:
        advice = '\nText with a dot or a star needs quotes: {scopes="*.query"}' * ("=" in pipeline)
        raise CompileError(f"cannot read the passes {pipeline!r}: {str(error).rstrip()}{advice}") from None


def parse_passes(pipeline: str) -> tuple[ModulePass, ...]:
    """Our passes, and xDSL's own where ours do not have the same name."""
    from xdsl.transforms import get_all_passes

    unknown = {spec.name for spec in pass_specs(pipeline)} - PASSES.keys()
    known = {**get_all_passes(), **PASSES} if unknown else PASSES.copy()
    if missing := sorted(unknown - known.keys()):
        raise CompileError(f"there is no pass {missing[0]}; torchdown has: {', '.join(PASSES)}")
    try:
        return tuple(_instance(known[spec.name](), spec) for spec in pass_specs(pipeline))
    except ValueError as error:
        raise CompileError(f"cannot read the passes {pipeline!r}: {error}") from None


def _instance(kind: type[ModulePass], spec: ArgSpec) -> ModulePass:
    """xDSL reads `0` as an int and `1e-3` as a word, and takes neither for a float."""
    options, declared = spec.normalize_parameter_names().parameters, get_type_hints(kind)
    for name, values in options.items():
        accepted = {declared.get(name), *get_args(declared.get(name))}
        if float in accepted and accepted.isdisjoint((int, str)):
            options[name] = tuple(x if isinstance(x, bool) else float(x) for x in values)
    return kind.from_pass_spec(ArgSpec(spec.name, options))


def spec_text(spec: ArgSpec) -> str:
    """As `parse_passes` reads it."""
    spelled = [
        f"{name}={','.join(map(_option_text, values))}" if values else name
        for name, values in spec.parameters.items()
    ]
    return spec.name + (f"{{{' '.join(spelled)}}}" if spelled else "")


def _option_text(value: object) -> str:
    """xDSL's own spelling does not escape strings, and cannot be read back for a float such as 1e-05."""
    return (
        np.format_float_positional(value, trim="0")
        if isinstance(value, float)
        else json.dumps(value, ensure_ascii=False)
    )
