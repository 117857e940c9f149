"""How a flag watches the passes run."""

from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp


class Step(NamedTuple):
    """A pass that has run, alone or as a step of `to-onnx`. Observers do not count towards its time."""

    name: str
    seconds: float


class Observer:
    """Looks at one module, and does not change it. To fail the command, it raises CompileError."""

    def start(self, module: ModuleOp) -> None:
        """Before the first pass, also if there is none."""

    def enter(self, module: ModuleOp, name: str) -> None:
        """Before each pass that `-p` names, which may consist of steps."""

    def leave(self, module: ModuleOp, name: str) -> None:
        """After such a pass, and after the call of `after` for it or for its last step."""

    def after(self, module: ModuleOp, step: Step) -> None:
        """After each pass."""

    def finish(self, module: ModuleOp) -> None:
        """After the last pass, before the result is written."""

    def abort(self, module: ModuleOp) -> None:
        """In place of `finish`, if a pass or an observer has failed."""
