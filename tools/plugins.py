"""Plug-ins are Python files of the user's. What they register holds for the models loaded with them.

Python runs a module once. So each module that runs on behalf of a plug-in keeps the edits that were made
meanwhile, and a plug-in that imports it later gets those.
"""

import builtins
import importlib
import inspect
import os
import sys
import threading
import traceback
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, resolve_name, spec_from_loader
from itertools import accumulate
from types import ModuleType
from typing import Any, Self

from xdsl.dialects.builtin import ModuleOp

from ..ir.positions import keep_position
from ..support.diagnostics import CompileError
from ..support.tables import Edit, Overlay
from .settings import require

_EDITS = "__torchdown_edits__"
_LOCK = threading.RLock()
_LOADED: dict[str, ModuleType] = {}


class _LoadedModule(ModuleOp):
    """IR with the registrations of its plug-ins. They are no attribute, so IR text cannot name any."""

    overlay: Overlay

    def clone_without_regions(self, *args: Any, **options: Any) -> Self:
        clone = super().clone_without_regions(*args, **options)
        clone.overlay = self.overlay
        keep_position(self, clone)
        return clone


def with_plugins(module: ModuleOp, overlay: Overlay) -> ModuleOp:
    """Move the contents of `module` to a module that keeps the overlay, as its clones do."""
    loaded = _LoadedModule(module.detach_region(0), module.attributes, module.sym_name)
    loaded.location, loaded.overlay = module.location, overlay
    keep_position(module, loaded)
    return loaded


def plugins_of(module: ModuleOp) -> AbstractContextManager[None]:
    """Apply the plug-ins that `module` was loaded with. One that was built by hand takes those in force."""
    return module.overlay.applied() if isinstance(module, _LoadedModule) else nullcontext()


def load_plugins(paths: Iterable[str | os.PathLike[str]]) -> Overlay:
    """What these files register, the later over the earlier. Each is run once per process."""
    edits: list[Edit] = []
    for path in paths:
        require(path, str | os.PathLike, "each plug-in is the path of a Python file")
        file = os.path.realpath(path)
        if not os.path.isfile(file):
            raise CompileError(f"cannot find the plug-in {path}")
        with _LOCK:
            if file not in _LOADED:
                _LOADED[file] = _run(file, os.fspath(path), _Recorder(edits))
        edits += _edits_of(_LOADED[file])
    return Overlay(edits)


def _run(file: str, path: str, recorder: "_Recorder") -> ModuleType:
    loader = SourceFileLoader(f"torchdown_plugin_{len(_LOADED)}", file)
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = module_from_spec(spec)  # Dataclasses look their module up.
    try:
        with recorder.applied(), recorder.following_imports():
            loader.exec_module(module)
    except Exception as error:
        del sys.modules[loader.name]
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        place = f"{path}:{lines[-1]}" if lines else path
        raise CompileError(f"the plug-in {place} failed: {type(error).__name__}: {error}") from error
    return module


def _edits_of(module: object) -> list[Edit]:
    return list(getattr(module, "__dict__", {}).get(_EDITS, ()))


class _Recorder(Overlay):
    """Credits each edit to the plug-in that is running, and to the modules that it is importing."""

    takes_edits = True

    def add(self, edit: Edit) -> None:
        super().add(edit)
        for frame, _ in traceback.walk_stack(inspect.currentframe()):
            if frame.f_code is _run.__code__:
                break
            if frame.f_code.co_name == "<module>":
                frame.f_globals.setdefault(_EDITS, {})[edit] = None

    @contextmanager
    def following_imports(self) -> Generator[None]:
        """Meanwhile an import in this thread repeats the edits of a module that has already run."""
        plain, by_name, threads = builtins.__import__, importlib.import_module, {threading.get_ident()}

        def repeat(full: str, members: Sequence[str]) -> None:
            if threading.get_ident() in threads:
                for each in (*accumulate(full.split("."), "{}.{}".format), *(f"{full}.{x}" for x in members)):
                    for edit in _edits_of(sys.modules.get(each)):
                        self.add(edit)

        def importing(
            name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
        ) -> ModuleType:
            module = plain(name, globals, locals, fromlist, level)
            repeat(getattr(module, "__name__", name) if level else name, fromlist or ())
            return module

        def importing_by_name(name: str, package: str | None = None) -> ModuleType:
            module = by_name(name, package)
            repeat(resolve_name(name, package), ())
            return module

        builtins.__import__, importlib.import_module = importing, importing_by_name
        try:
            yield
        finally:
            builtins.__import__, importlib.import_module = plain, by_name
            threads.clear()  # A module that was imported meanwhile may have kept one of the two.
