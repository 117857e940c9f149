"""Tries edits on copies of the module, and keeps each one that leaves it valid and the command failing."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from xdsl.dialects.builtin import ModuleOp

from ...analysis import stages
from ...backend import files
from ...ir import text
from ...support.diagnostics import CompileError, InternalError
from .. import api
from . import constants, cutting, ports
from .command import Command

_T = TypeVar("_T")
Edit = Callable[[ModuleOp], object]


class Size(NamedTuple):
    ops: int
    weight_bytes: int

    def __str__(self) -> str:
        return f"{self.ops:,} op{'s' * (self.ops != 1)} and {self.weight_bytes:,} bytes of weights"


class Search:
    def __init__(
        self,
        module: ModuleOp,
        command: Command,
        scratch: Path,
        output: Path,
        weights: Sequence[Path] | None,
        plugins: Sequence[Path] | None,
    ) -> None:
        self.module, self.command, self.scratch, self.output = module, command, scratch, output
        self._read = partial(api.load, scratch, weights=weights, plugins=plugins)
        self._tried: set[int] = set()
        self._on_progress: Callable[[], None] = lambda: None

    @property
    def size(self) -> Size:
        ops = cutting.plain_ops(self.module)
        return Size(len(ops), sum(data.nbytes for op in ops if (data := constants.data_of(op))))

    def start(self) -> str:
        self._offer(self.module)
        failure = self.command.learn_failure()
        self._keep(self.module)
        return failure

    def run(self, on_progress: Callable[[], None]) -> None:
        self._on_progress = on_progress
        # Calls and objects hold a saved model together, and ops can hardly be cut out of those.
        for passes in ("substitute-functions,inline", "specialize"):
            if stages.has_calls_or_objects(self.module):
                self._attempt(partial(api.run_passes, passes=passes))
        last = None
        while last is not self.module:
            last = self.module
            self._in_chunks(cutting.cuttable_ops, cutting.cut)
            self._in_chunks(ports.results, ports.drop_results)
            self._each(cutting.blocks, cutting.hoist)
            self._each(cutting.plain_ops, cutting.bypass)
            while any(map(self._attempt, constants.shrinkings(self.module))):
                pass
            self._each(cutting.plain_ops, cutting.make_input)
        self._attempt(constants.embed_weights)
        self._in_chunks(cutting.settings, cutting.drop_settings)
        self._attempt(cutting.drop_locations)

    def _in_chunks(
        self, parts_of: Callable[[ModuleOp], list[_T]], remove: Callable[[ModuleOp, list[_T]], None]
    ) -> None:
        """Remove halves, then quarters, and so on. The last parts go first, since less depends on them."""
        length = len(parts_of(self.module))
        while length:
            end = len(parts_of(self.module))
            while end > 0:
                chunk = slice(max(end - length, 0), end)
                self._attempt(lambda module, chunk=chunk: remove(module, parts_of(module)[chunk]))
                end = min(chunk.start, len(parts_of(self.module)))
            length = (min(length, len(parts_of(self.module))) + 1) // 2 if length > 1 else 0

    def _each(self, parts_of: Callable[[ModuleOp], list[_T]], edit: Callable[[_T], None]) -> None:
        for index in reversed(range(len(parts_of(self.module)))):
            self._attempt(lambda module, index=index: [edit(x) for x in parts_of(module)[index : index + 1]])

    def _attempt(self, edit: Edit) -> bool:
        with suppress(CompileError, InternalError), warnings.catch_warnings(action="ignore"):
            edit(candidate := self.module.clone())
            if self._offer(candidate) and self._read() and self.command.still_fails():
                self._keep(candidate)
                return True
        return False

    def _offer(self, module: ModuleOp) -> bool:
        """Write it for the command to read, unless the command has seen it."""
        content = _text(module, self.scratch.parent)
        if hash(content) in self._tried:
            return False
        self._tried.add(hash(content))
        self.scratch.write_bytes(content)
        return True

    def _keep(self, module: ModuleOp) -> None:
        self.module = module
        files.write_bytes(self.output, _text(module, self.output.absolute().parent))
        self._on_progress()


def _text(module: ModuleOp, folder: Path) -> bytes:
    return text.to_text(module, folder, locations=any(map(cutting.has_location, module.walk()))).encode()
