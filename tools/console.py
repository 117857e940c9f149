"""How our commands meet the terminal: errors, warnings, signals and the progress bar."""

import argparse
import gc
import io
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from typing import Any, Self, cast

from ..support.diagnostics import CompileError, ConversionWarning, InternalError, printable
from .start_up import compile_dataclass_methods_late
from .surroundings import guarded

_CLEAR_LINE = "\r\x1b[K"


class VersionAction(argparse.Action):
    def __init__(self, option_strings: list[str], dest: str) -> None:
        super().__init__(option_strings, dest, nargs=0, help="print the version and exit")

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"torchdown {version('torchdown')}")
        parser.exit()


def complain(kind: str, message: object) -> None:
    print(f"{_CLEAR_LINE * sys.stderr.isatty()}{kind}: {printable(str(message))}", file=sys.stderr)


def size_text(size: int) -> str:
    unit, factor = next(
        (each for each in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)) if size >= each[1]), ("B", 1)
    )
    return f"{size / factor:.1f} {unit}" if factor > 1 else f"{size} B"


def run_command(command: Callable[[], int], *, whole_process: bool) -> int:
    """Run `command` and return the exit status. A refusal is a message, and a bug a traceback."""
    if whole_process:
        gc.disable()
        compile_dataclass_methods_late()
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads that we never use.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that we clean up.
        cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        return _reporting(command)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        if whole_process:
            gc.freeze()  # Python would collect all of the IR just before it exits.
            try:
                sys.stdout.flush()
            except OSError:  # Python would try again, and print a complaint.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _reporting(command: Callable[[], int]) -> int:
    def show(message: Warning | str, *_: object, **__: object) -> None:
        complain("warning", message)

    try:
        with warnings.catch_warnings(), guarded():
            warnings.simplefilter("default", ConversionWarning)
            warnings.showwarning = show
            status = command()
            sys.stdout.flush()
            return status
    except CompileError as error:
        complain("error", error)
        return 1
    except BrokenPipeError:
        return 141  # As if ended by SIGPIPE.
    except Exception as error:
        print(printable(traceback.format_exc()), file=sys.stderr)
        complain("internal error", f"{error}\nThis is a bug in torchdown or in a plug-in, not in the model.")
        if isinstance(error, InternalError) and error.advice:
            print(printable(error.advice), file=sys.stderr)
        return 70  # EX_SOFTWARE of sysexits.h.


class ProgressBar:
    """Appears on a terminal once the work has taken more than a moment, and leaves no trace."""

    _MOMENT, _REFRESH, _WIDTH = 1.0, 0.1, 30

    def __init__(self) -> None:
        self._state = "", 0.0
        self._finished = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __call__(self, step: str, fraction: float) -> None:
        self._state = step, fraction

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._painter.is_alive():
            self._painter.join()

    def _paint(self) -> None:
        if self._finished.wait(self._MOMENT):
            return
        while not self._finished.is_set():
            step, fraction = self._state
            bar = "#" * round(fraction * self._WIDTH)
            self._show(f"[{bar:-<{self._WIDTH}}] {fraction:4.0%} {step}")
            self._finished.wait(self._REFRESH)
        self._show("")

    def _show(self, line: str) -> None:
        print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
