"""Convert saved PyTorch and Caffe2 models to ONNX, without PyTorch."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..support.diagnostics import InternalError
from .console import VersionAction, run_command
from .idle_passes import warning_of_idle_passes

COMMANDS = {
    "convert": "convert a model to ONNX",
    "inspect": "show a model's methods, modules and operators, and what blocks its conversion",
    "verify": "compare a conversion with PyTorch, and find the module that diverges",
    "view": "write a web page that shows what each module and each pass turns into",
}
"""The modules of tools/commands. Only the one that runs is imported."""

_RUN_IT = "say where, as in --after functionalize={}"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    return run_command(lambda: _run(words), whole_process=argv is None)


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="torchdown", description=__doc__)
    parser.add_argument("--version", action=VersionAction)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if words[:1] == [name]:
            command = import_module(f".commands.{name}", __package__)
            subparser.description = command.__doc__
            subparser.set_defaults(run=command.run, words=words)
            command.add_arguments(subparser)
    args = parser.parse_args(words)
    with warning_of_idle_passes(args.plugins if getattr(args, "converted", None) is None else None, _RUN_IT):
        try:
            return args.run(args)
        except InternalError as bug:
            _reproduce(bug, args)
            raise


def _reproduce(bug: InternalError, args: argparse.Namespace) -> None:
    from . import api, options
    from .reproducer import write_reproducer

    if os.path.isfile(args.model):  # A pipe can be read only once.
        write_reproducer(
            bug, lambda: api.run_passes(api.load(args.model, **options.model_options(args))), args.plugins
        )
