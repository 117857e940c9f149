"""Loading a plug-in does not run its passes, which is easy to forget."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..support.diagnostics import warn


@contextmanager
def warning_of_idle_passes(
    plugins: Sequence[Path] | None, advice: str, *, unless_any_ran: bool = False
) -> Generator[None]:
    """Names each pass of these plug-ins that has not run by the end. `advice` may have a {} for the name."""
    if not plugins:
        yield
        return
    from ..transforms.pass_table import registered_names
    from ..transforms.running import instrumented
    from .plugins import load_plugins

    ran: set[str] = set()
    with instrumented(lambda step, _: nullcontext(ran.add(step.name))):
        yield
    with load_plugins(plugins).applied():
        registered = registered_names()
    if not (unless_any_ran and ran.intersection(registered)):
        for name in registered:
            if name not in ran:
                warn(f"a plug-in registers the pass {name}, but nothing runs it; {advice.format(name)}")
