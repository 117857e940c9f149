"""The table of passes. Ours are found by their file names, and imported when they are first asked for."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from xdsl.passes import ModulePass

from ..support.tables import Table

_PREFIXES = {"common": "", "torch": "", "caffe2": "caffe2-", "onnx": "onnx-", "conversion": "convert-"}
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


PASSES = Table([*_own_passes(), ("to-onnx", partial(_load, ".pipeline", "to-onnx"))])


def register_pass(pass_class: type[ModulePass]) -> type[ModulePass]:
    """Make a pass of a plugin available under its name. Usable as a decorator."""
    PASSES[pass_class.name] = lambda: pass_class
    return pass_class
