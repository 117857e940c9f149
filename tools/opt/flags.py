"""The command line of torchdown-opt. The table of flags in the docs is made from it."""

import argparse
from typing import Any

from ...support.diagnostics import CompileError
from .. import options
from ..console import VersionAction
from .inputs import SEPARATOR
from .writers import WRITERS


def _switch(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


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
    "printing": {
        "--print-op-generic": _switch("print ops in MLIR's generic form"),
        "--print-debuginfo": _switch("print locations, as -o always does"),
    },
    "watching the passes": {
        "--list-passes": _switch("list our passes with their options, and exit"),
        "--print-between-passes": _switch("print the IR after each pass but the last"),
        "--time-passes": _switch("print the time that each pass takes to stderr"),
    },
}


def new_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="torchdown-opt", description=description)
    add = parser.add_argument
    add("input_file", metavar="FILE", nargs="?", default="-", help="a model or IR text (default: stdin)")
    add("-p", "--passes", default="", help="such as 'inline,specialize' or 'to-onnx'; see --list-passes")
    add("-t", "--target", default="mlir", choices=WRITERS, help="what to write (default: mlir)")
    add("-o", "--output-file", metavar="OUT", default="-", help="default: stdout")
    add("-v", "--version", action=VersionAction)
    for heading, flags in FLAGS.items():
        group = parser.add_argument_group(heading)
        for flag, details in flags.items():
            group.add_argument(flag, **details)
    options.add_model_options(parser)
    options.add_writer_options(parser)
    return parser


def check(args: argparse.Namespace) -> None:
    """Refuse flags that do not go together."""
    if args.split_input_file and not WRITERS[args.target].is_text:
        raise CompileError("--split-input-file needs -t mlir")
