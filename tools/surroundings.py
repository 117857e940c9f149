"""What surrounds every conversion."""

import gc
import threading
from collections.abc import Generator
from contextlib import contextmanager

from ..support.diagnostics import CompileError, blaming, is_from_callback


class _CollectorPause:
    """Keeps the garbage collector off while any thread converts. It would walk the IR again and again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._was_enabled = False

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._was_enabled = gc.isenabled()
                gc.disable()
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users and self._was_enabled:
                gc.enable()


_PAUSE = _CollectorPause()


@contextmanager
def guarded(step: str = "") -> Generator[None]:
    """Pause the collector. The machine's limits and failures become refusals, and bugs InternalError."""
    try:
        with _PAUSE, blaming(step):
            yield
    except (RecursionError, MemoryError, OSError, UnicodeEncodeError) as error:
        if isinstance(error, BrokenPipeError) or is_from_callback(error):
            raise
        raise CompileError(_reason(error)) from None


def _reason(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'cannot read or write'}: {error.strerror or error}"
    if isinstance(error, UnicodeEncodeError):
        return f"the name {error.object[:80]!a} is not valid Unicode"
    if isinstance(error, RecursionError):
        return "the model is nested too deeply to convert"
    return "there is not enough memory to convert this model"
