"""What surrounds every conversion."""

import gc
import threading
from collections.abc import Generator
from contextlib import contextmanager

from ..support.diagnostics import CompileError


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
def guarded() -> Generator[None]:
    """Pause the collector, and turn the machine's limits and failures into refusals."""
    try:
        with _PAUSE:
            yield
    except BrokenPipeError:
        raise
    except RecursionError:
        raise CompileError("the model is nested too deeply to convert") from None
    except MemoryError:
        raise CompileError("there is not enough memory to convert this model") from None
    except OSError as error:
        raise CompileError(f"{error.filename or 'cannot read or write'}: {error.strerror or error}") from None
    except UnicodeEncodeError as error:
        raise CompileError(f"the name {error.object[:80]!a} is not valid Unicode") from None
