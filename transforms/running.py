"""What happens around each single pass."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException

from ..ir.inheritance import inheriting
from ..ir.positions import pinned_position
from ..ir.scopes import blaming_op, refusal_at
from ..ir.xdsl_internals import blamed_op
from ..support.diagnostics import Blocker, CompileError, blaming
from ..support.memory import collect_if_much

Instrument: TypeAlias = Callable[[ModulePass, ModuleOp], AbstractContextManager[object]]

_INSTRUMENTS = ContextVar[tuple[Instrument, ...]]("instruments", default=())


@contextmanager
def instrumented(instrument: Instrument) -> Generator[None]:
    """Meanwhile it goes around every pass, also those that another pass runs."""
    token = _INSTRUMENTS.set((*_INSTRUMENTS.get(), instrument))
    try:
        yield
    finally:
        _INSTRUMENTS.reset(token)


def is_foreign(step: ModulePass) -> bool:
    return not type(step).__module__.startswith("torchdown.")


def run_pass(step: ModulePass, context: Context, module: ModuleOp) -> None:
    collect_if_much()
    with ExitStack() as around:
        for instrument in _INSTRUMENTS.get():
            around.enter_context(instrument(step, module))
        around.enter_context(blaming(step.name))
        if is_foreign(step):
            around.enter_context(_foreign(module))
        step.apply(context, module)


@contextmanager
def _foreign(module: ModuleOp) -> Generator[None]:
    """For the passes of xDSL and of users, which know neither our scopes nor our errors."""
    try:
        with inheriting(module):
            yield
    except Exception as error:
        op = blamed_op(error)
        if isinstance(error, DiagnosticException):
            raise CompileError(Blocker(str(error), position=pinned_position(op) if op else "")) from None
        if isinstance(error, CompileError) and op:
            raise refusal_at(op, error) from None
        notes = getattr(error, "__notes__", [])
        notes[:] = [note for note in notes if not note.startswith('"builtin.module"')]  # All of the IR.
        with blaming_op(lambda: op):
            raise
