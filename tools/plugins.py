"""Plug-ins are Python files of the user's. Importing one runs the decorators that register its work."""

import os
import sys
import threading
import traceback
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

from ..support.diagnostics import CompileError

_LOCK = threading.RLock()
_LOADED: set[str] = set()


def load_plugin(path: Path) -> None:
    """Import the file, once per process."""
    file = os.path.realpath(path)
    if not os.path.isfile(file):
        raise CompileError(f"cannot find the plug-in {path}")
    with _LOCK:
        if file in _LOADED:
            return
        loader = SourceFileLoader(f"torchdown_plugin_{len(_LOADED)}", file)
        spec = spec_from_loader(loader.name, loader)
        assert spec is not None
        module = sys.modules[loader.name] = module_from_spec(spec)  # Dataclasses look their module up.
        try:
            loader.exec_module(module)
        except Exception as error:
            del sys.modules[loader.name]
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
            ]
            place = f"{path}:{lines[-1]}" if lines else path
            raise CompileError(f"the plug-in {place} failed: {type(error).__name__}: {error}") from error
        _LOADED.add(file)
