"""After a bug, a command saves the IR as the failing pass got it, with the command line that fails on it."""

import shlex
import tempfile
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..ir import text
from ..support.diagnostics import CompileError, InternalError
from ..transforms.pass_table import spec_text
from ..transforms.running import instrumented
from . import api


class _Failure(NamedTuple):
    module: ModuleOp
    flags: list[str]


def write_reproducer(
    bug: InternalError, compile_again: Callable[[], ModuleOp], plugins: Sequence[Path] | None
) -> None:
    """Say in `bug.advice` where it is. Passes change the IR in place, so it has to be compiled once more."""
    # The bug itself matters more than any failure here.
    with suppress(CompileError, InternalError, OSError), warnings.catch_warnings(action="ignore"):
        if failure := _failure(compile_again, bug.step):
            bug.advice = _save(failure, plugins or ())


def _failure(compile_again: Callable[[], ModuleOp], step: str) -> _Failure | None:
    failures: list[_Failure] = []

    @contextmanager
    def keeping_input(each: ModulePass, module: ModuleOp) -> Generator[None]:
        before = module.clone() if each.name == step else None
        try:
            yield
        except InternalError:
            if before is not None:
                failures.append(_Failure(before, ["-p", spec_text(each.spec())]))
            raise

    with instrumented(keeping_input), suppress(InternalError):
        module = compile_again()
        return _Failure(module, ["-t", "onnx"]) if step == "writing" else None
    return failures[0] if failures else None


def _save(failure: _Failure, plugins: Sequence[Path]) -> str:
    files = [("--weights", path) for path in api.weight_files(failure.module)]
    files += [("--plugin", path) for path in plugins]
    reading = [word for flag, path in files for word in (flag, str(Path(path).absolute()))]
    flags = [*reading, *failure.flags]
    path = Path(tempfile.mkdtemp(prefix="torchdown-"), "reproducer.mlir")
    run_line = " ".join(shlex.join(flags).splitlines())
    content = text.to_text(failure.module, locations=True)
    path.write_text(f"// RUN: torchdown-opt %s {run_line}\n{content}", "utf-8")
    return (
        f"This fails in the same way:\n    {shlex.join(['torchdown-opt', str(path), *flags])}\n"
        "and this shrinks the file:\n"
        f"    {shlex.join(['torchdown-reduce', str(path), *reading, '--', 'torchdown-opt', *flags])}"
    )
