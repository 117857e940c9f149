"""The ends of paths: where the model raises, the interpreter does too, up to the nearest run-time branch."""

from xdsl.ir import Operation

from .....ir.scopes import blocker_at
from .....support.diagnostics import Blocker


class Raised(Exception):
    """The program cannot get past this point. `because` is the condition that has led here."""

    def __init__(self, op: Operation, message: str, because: str = "") -> None:
        super().__init__(message)
        self.op, self.message, self.because = op, message, because

    @property
    def blocker(self) -> Blocker:
        reason = f", since {self.because}" if self.because else ""
        return blocker_at(self.op, f"with these inputs the model raises: {self.message}{reason}")


class Rejected(Raised):
    """A guard does not hold."""

    @property
    def blocker(self) -> Blocker:
        return blocker_at(
            self.op, f"{self.message}, but with these inputs {self.because or 'that is not so'}"
        )


class Unreachable(Raised):
    """A read of a value that was never set, which TorchScript allows only on paths that no run takes."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op, "reads a value that was never set")
