"""What verifying has found, as a value and as text."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(repr=False)
class Verification:
    """What `verify` has found. It is false on a mismatch, and its text is what the command prints.

    mismatch  why the file is wrong, or "" if it is not
    wrong     the outputs that are beyond the tolerance
    module    the path of the first module that diverges: "" for the model itself, and None if none is found
    errors    the largest absolute error of each output, over all calls
    samples   a description of each set of inputs that was compared
    notes     what could not be tried, and likely causes of a mismatch
    cost      after a change of precision, its error as a share of the signal
    """

    mismatch: str = ""
    wrong: list[str] = field(default_factory=list[str])
    module: str | None = None
    errors: dict[str, float] = field(default_factory=dict[str, float])
    samples: list[str] = field(default_factory=list[str])
    notes: list[str] = field(default_factory=list[str])
    cost: float | None = None
    lines: list[str] = field(default_factory=list[str])

    def __bool__(self) -> bool:
        return not self.mismatch

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def __repr__(self) -> str:
        """A failing `assert` shows this, and pytest only a short one in full."""
        if self.mismatch:
            wrong = "".join(f"{name} is off by {self.errors[name]:.1e}; " for name in self.wrong[:2])
            return f"<Verification failed: {wrong}{self.mismatch.splitlines()[0]}>"
        largest = max(self.errors.values(), default=0)
        return f"<Verification passed: {len(self.samples)} samples, max error {largest:.1e}>"


class Reporter:
    """Fills in a Verification. `echo` gets each line as soon as it is known."""

    def __init__(self, echo: Callable[[str], None] = lambda _: None) -> None:
        self.found, self._echo = Verification(), echo

    def say(self, line: str) -> None:
        self.found.lines.append(line)
        self._echo(line)

    def note(self, text: str) -> None:
        self.found.notes.append(text)
        self.say(f"note: {text}")

    def fail(self, *lines: str) -> None:
        self.found.mismatch = "\n".join(lines)
        self.say(f"mismatch: {self.found.mismatch}")
