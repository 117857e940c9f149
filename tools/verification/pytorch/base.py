"""What the ways of running a model in PyTorch have in common."""

import logging
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from ....ir.gradients import Request
from ....support.diagnostics import CompileError
from ...samples import Rejected
from ..reference import Reference
from .widening import computing_in_f64


class InPyTorch(Reference):
    name = "PyTorch"
    kept: Sequence[str] | None = None
    """The names of the results that a call gives, if not all."""
    gradients: Sequence[Request] = ()
    """Those that a call gives after its results."""
    states: Sequence[str] = ()
    is_training = False
    """Whether it has modules that are in training mode, and that `eval()` would take out of it."""
    computing: Callable[[], AbstractContextManager[None]] = nullcontext
    """Goes around the model's own code."""

    @contextmanager
    def in_f64(self) -> Generator[None]:
        self.computing = partial(computing_in_f64, records=bool(self.gradients))
        try:
            yield
        finally:
            self.computing = nullcontext


@contextmanager
def loading(model: Path) -> Generator[None]:
    """Goes around PyTorch's own calls only, so that a bug of ours is not blamed on the file."""
    log = logging.getLogger("torch._export.serde.serialize")
    was_disabled, log.disabled = log.disabled, True  # It logs a traceback for pickle protocols from 4 on.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise CompileError(
            f"PyTorch cannot load {model}: {Rejected(error)}\n"
            "if it needs a package's operators or classes, import that in a file given with --plugin"
        ) from None
    finally:
        log.disabled = was_disabled


def no_input_for(name: str) -> CompileError:
    return CompileError(
        f"the ONNX model has no input for the argument '{name}'; "
        f"give the value that it was frozen to, with --input {name}=LITERAL"
    )
