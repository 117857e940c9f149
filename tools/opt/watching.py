"""The observers that the flags ask for."""

import argparse
import sys
from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp

from ...support.diagnostics import CompileError
from ...transforms.common.verify_types import verify_types
from . import dumps
from .counting import OpStatistics, ScopeCheck
from .inputs import SEPARATOR
from .observer import Observer, Step
from .output import Output


def observers(args: argparse.Namespace, output: Output) -> Iterator[Observer]:
    """New ones for each module, in the order of their calls: those after the verifier see valid IR."""
    if args.time_passes:
        yield Timer()
    if dumps.are_asked_for(args):
        yield dumps.Dumps(args)  # What does not verify is most worth a look.
    if not args.disable_verify:
        yield Verifier()
    if args.print_between_passes:
        yield BetweenPasses(output)
    if args.print_scope:
        yield ScopeCheck(args.print_scope)
    if args.print_op_stats:
        yield OpStatistics(args.print_scope)
    if args.check:
        from .running import Check

        yield Check(args)


class Timer(Observer):
    def after(self, module: ModuleOp, step: Step) -> None:
        print(f"Pass {step.name} took {step.seconds:.4f} seconds", file=sys.stderr)


class Verifier(Observer):
    def start(self, module: ModuleOp) -> None:
        verify_types(module)

    def after(self, module: ModuleOp, step: Step) -> None:
        try:
            verify_types(module)
        except CompileError as error:
            raise CompileError(f"after {step.name}:", *error.blockers) from None


class BetweenPasses(Observer):
    """Holds each text back until another pass has run, since the last one is the result."""

    def __init__(self, output: Output) -> None:
        self.output, self.held = output, ""

    def after(self, module: ModuleOp, step: Step) -> None:
        print(self.held, end="", flush=True)
        self.held = f"// IR after {step.name}:\n{self.output.text_of(module)}{SEPARATOR}\n"

    def abort(self, module: ModuleOp) -> None:
        print(self.held, end="", flush=True)
