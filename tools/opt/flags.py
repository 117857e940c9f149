"""The command line of torchdown-opt. The table of flags in the docs is made from it."""

import argparse
from typing import Any

from ...ir import program
from ...support.diagnostics import CompileError
from .. import options
from ..console import VersionAction
from . import dumps
from .inputs import SEPARATOR
from .writers import WRITERS


def _switch(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


def _passes(help: str) -> dict[str, Any]:
    def names(text: str) -> list[str]:
        return [name.strip() for name in text.split(",")]

    return {"action": "extend", "type": names, "default": [], "metavar": "PASSES", "help": help}


def _every_pass(moment: str) -> dict[str, Any]:
    help = f"the same as `--print-ir-{moment}=all`"
    return {"action": "append_const", "const": dumps.ALL, "dest": f"print_ir_{moment}", "help": help}


# Under each heading of `--help`: the flags, with their arguments for `add_argument`.
FLAGS: dict[str, dict[str, dict[str, Any]]] = {
    "reading": {
        "--split-input-file": _switch(
            f"treat each piece between lines of `{SEPARATOR}` as a file of its own"
        ),
        "--allow-unregistered-dialect": _switch("accept ops of unknown dialects"),
    },
    "checking": {
        "--verify-diagnostics": _switch(
            "print an error as the result and carry on; check `expected-error` comments, if there are any"
        ),
        "--parsing-diagnostics": _switch("print a parser's error as the result, and carry on"),
        "--disable-verify": _switch("do not verify the IR after reading it and after each pass"),
    },
    "running the program": {
        "--run": {
            "dest": "format",
            "action": "store_const",
            "const": "results",
            "help": "`-t results`: run it after the passes, and print its outputs or save them to an .npz",
        },
        "--check": _switch("run it around each pass, and name the pass and the module that change a result"),
        "--tolerance": {
            "metavar": "ERROR",
            "type": float,
            "help": "the relative error that --check allows each pass, such as 0.05 (default: rounding)",
        },
        "--data": {
            "metavar": "FILE",
            "action": "append",
            "help": "an .npz file of inputs, or [NAME=]FILE.npy for each; repeatable (default: generated)",
        },
        "--size": {
            "metavar": "NAME=N",
            "action": "append",
            "help": "a symbolic size of generated inputs; repeatable",
        },
        "--seed": {"metavar": "N", "type": int, "help": "for generated inputs and random ops (default: 0)"},
    },
    "printing": {
        "--print-op-generic": _switch("print ops in MLIR's generic form"),
        "--print-debuginfo": _switch("print locations, as -o always does"),
        "--readable": _switch("print a listing, as on a terminal, also to a pipe or a file"),
        "--exact": _switch("print text that can be read back, also on a terminal and between passes"),
        "--print-scope": {
            "action": "append",
            "default": [],
            "metavar": "MODULE",
            "help": "list and count only the ops in this module; may be repeated",
        },
    },
    "watching the passes": {
        "--list-passes": _switch("list our passes with their options, and exit"),
        "--print-between-passes": _switch("print the IR after each pass but the last"),
        "--print-ir-before": _passes("print the IR to stderr before these passes or steps, or `all`"),
        "--print-ir-after": _passes("print the IR to stderr after these passes or steps, or `all`"),
        "--print-ir-before-all": _every_pass("before"),
        "--print-ir-after-all": _every_pass("after"),
        "--print-ir-after-change": _switch("print the IR only after a pass that has changed it"),
        "--print-ir-diff": _switch("print only the lines that a pass has changed"),
        "--print-op-stats": _switch("print to stderr the counts of ops, and how each pass changes them"),
        "--time-passes": _switch("print the time that each pass takes to stderr"),
    },
}


class _FormatOrRuntime(argparse.Action):
    """xDSL's tools name the format by this flag, and `torchdown convert` the runtime."""

    def __call__(
        self, parser: object, namespace: object, values: object, option_string: object = None
    ) -> None:
        setattr(namespace, "target" if values in program.TARGETS else "format", values)


def new_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="torchdown-opt", description=description)
    add = parser.add_argument
    add("input_file", metavar="FILE", nargs="?", default="-", help="a model or IR text (default: stdin)")
    add("-p", "--passes", default="", help="such as 'inline,specialize' or 'to-onnx'; see --list-passes")
    add(
        "-t",
        "--target",
        action=_FormatOrRuntime,
        choices=[*WRITERS, *program.TARGETS],
        help="what to write (default: mlir), or the runtime to spell the graph for; may be given for each",
    )
    parser.set_defaults(format="mlir")
    add("-o", "--output-file", metavar="OUT", default="-", help="default: stdout")
    add("-v", "--version", action=VersionAction)
    for heading, flags in FLAGS.items():
        group = parser.add_argument_group(heading)
        for flag, details in flags.items():
            group.add_argument(flag, **details)
    options.add_model_options(parser, but="--target")
    options.add_writer_options(parser)
    return parser


def check(args: argparse.Namespace) -> None:
    """Refuse flags that do not go together."""
    if args.split_input_file and not WRITERS[args.format].is_text:
        raise CompileError("--split-input-file needs a -t that writes text, such as mlir")
    if args.check and not args.passes:
        raise CompileError("--check needs passes to check, as in -p to-onnx")
    if args.tolerance is not None and not args.check:
        raise CompileError("--tolerance needs --check")
    if (args.data or args.size or args.seed is not None) and not (args.check or args.format == "results"):
        raise CompileError("--data, --size and --seed need --run or --check")
    exact = _given(args, "--exact", "--print-op-generic")
    if exact and (listing := _given(args, "--readable", "--print-scope", "--print-ir-diff")):
        raise CompileError(f"{listing} is for listings, and does not go with {exact}")
    if args.readable and args.format != "mlir":
        raise CompileError("--readable needs -t mlir")
    lists_result = args.format == "mlir" and (args.output_file == "-" or args.readable)
    if args.print_scope and not (lists_result or dumps.are_asked_for(args) or args.print_op_stats):
        raise CompileError(
            "--print-scope filters listings and counts, and there are none; --extract cuts out a module"
        )
    dumps.check_names(args)


def _given(args: argparse.Namespace, *flags: str) -> str:
    return next((flag for flag in flags if getattr(args, flag.removeprefix("--").replace("-", "_"))), "")
