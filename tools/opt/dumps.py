"""`--print-ir-before`, `--print-ir-after`, and the flags that keep only what has changed."""

import argparse
import sys
from difflib import get_close_matches
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ...backend.listing import Listing, changes, page
from ...ir import text
from ...support.diagnostics import CompileError
from ...transforms.pass_table import PASSES
from ..console import complain
from .inputs import SEPARATOR
from .observer import Observer, Step

ALL = "all"


def are_asked_for(args: argparse.Namespace) -> bool:
    return bool(args.print_ir_before or _wanted_after(args))


def _wanted_after(args: argparse.Namespace) -> list[str]:
    return args.print_ir_after or [ALL] * (args.print_ir_after_change or args.print_ir_diff)


def check_names(args: argparse.Namespace) -> None:
    for name in (*args.print_ir_before, *args.print_ir_after):
        if name == ALL or name in PASSES:
            continue
        from xdsl.transforms import get_all_passes

        if name not in get_all_passes():
            similar = get_close_matches(name, [*PASSES, ALL], 1)
            advice = f"did you mean {similar[0]}?" if similar else "see --list-passes"
            raise CompileError(f"there is no pass '{name}' to print the IR at; {advice}")
    if are_asked_for(args) and not args.passes:
        raise CompileError("there are no passes to print the IR at; name them with -p, such as -p to-onnx")


class _Snapshot:
    """The IR at one moment, in the form that the flags ask for."""

    def __init__(self, module: ModuleOp, args: argparse.Namespace, earlier: "_Snapshot | None") -> None:
        self.args, self.exact, self.listing = args, "", None
        if args.exact or args.print_op_generic:
            self.exact = text.to_text(module, Path.cwd(), locations=True, generic=args.print_op_generic)
        else:
            self.listing = Listing(module, earlier.listing if earlier else None)

    def whole(self) -> str:
        return page(self.listing.lines, self.args.print_scope) if self.listing else self.exact

    def since(self, earlier: "_Snapshot") -> str:
        """What there is to print after a pass. Empty if only changes are wanted, and there are none."""
        args = self.args
        if not (args.print_ir_diff or args.print_ir_after_change):
            return self.whole()
        if not (self.listing and earlier.listing):
            return self.exact * (self.exact != earlier.exact)
        difference = changes(earlier.listing.lines, self.listing.lines, args.print_scope)
        if args.print_ir_diff or not difference:
            return difference
        return self.whole() or "// Nothing is left.\n"


class Dumps(Observer):
    """Steps are reported only once they have run, so this keeps the IR as it was before each."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.wanted_before, self.wanted_after = args, args.print_ir_before, _wanted_after(args)
        self.ran: list[str] = []
        self.entered, self.has_printed = "", False

    def start(self, module: ModuleOp) -> None:
        self.latest = self.at_entry = _Snapshot(module, self.args, None)

    def enter(self, module: ModuleOp, name: str) -> None:
        self.entered, self.at_entry = name, self.latest
        if name in self.wanted_before:
            self._print(f"before {name}", self.latest.whole())

    def after(self, module: ModuleOp, step: Step) -> None:
        name, earlier = step.name, self.latest
        self.ran.append(name)
        self.latest = _Snapshot(module, self.args, earlier)
        if (name != self.entered) if name in self.wanted_before else ALL in self.wanted_before:
            self._print(f"before {name}", earlier.whole())
        if name in self.wanted_after or ALL in self.wanted_after:
            self._print(f"after {name}", self.latest.since(earlier))

    def leave(self, module: ModuleOp, name: str) -> None:
        if self.ran[-1:] != [name]:  # It has steps.
            self.ran.append(name)
            if name in self.wanted_after:
                self._print(f"after {name}", self.latest.since(self.at_entry))

    def finish(self, module: ModuleOp) -> None:
        for name in dict.fromkeys((*self.wanted_before, *self.wanted_after)):
            if name not in (ALL, *self.ran):
                complain("warning", f"{name} has not run; these have: {', '.join(dict.fromkeys(self.ran))}")

    def abort(self, module: ModuleOp) -> None:
        if {*self.wanted_before} - {self.entered, *self.ran}:
            self._print("before the failure", self.latest.whole())

    def _print(self, moment: str, content: str) -> None:
        if content:
            separator = f"{SEPARATOR}\n" * self.has_printed
            mark = f"{text.LISTING_MARK}\n" if self.latest.listing and not self.has_printed else ""
            sys.stderr.write(f"{separator}{mark}// IR {moment}:\n{content}")
            self.has_printed = True
