"""Shrink IR to a few ops and small weights, while a command keeps failing on it in the same way.

The command gets the name of a smaller file in place of the word %s or FILE, or else as its last argument.

example:
  torchdown-reduce big.mlir -- torchdown-opt %s --plugin my_pass.py -p my-pass --check
"""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...backend import files
from ...support.diagnostics import CompileError, printable, warn
from .. import api, options
from ..console import VersionAction, run_command
from .command import Command
from .search import Search


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    return run_command(lambda: _run(words), whole_process=argv is None)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from None


def _parse(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="torchdown-reduce",
        usage="%(prog)s FILE [options] -- COMMAND...",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="IR text, or a model")
    add("-o", "--output", metavar="OUT", type=Path, help="default: FILE with the suffix .reduced.mlir")
    add("--match", metavar="REGEX", type=_pattern, help="what the command must print; default: its error")
    add("--version", action=VersionAction)
    options.add_model_options(parser)
    end = words.index("--") if "--" in words else len(words)
    args = parser.parse_args(words[:end])
    if not words[end + 1 :]:
        parser.error("give the command that fails after --, as in: -- torchdown-opt -p my-pass")
    return args, words[end + 1 :]


def _run(words: list[str]) -> int:
    args, command = _parse(words)
    module = api.load(args.file, **options.model_options(args))
    output: Path = args.output or args.file.with_suffix(".reduced.mlir")
    named = [args.init_net, *(args.plugins or ())]
    files.check_output(output, [args.file, *api.weight_files(module), *filter(None, named)])
    if files.is_stream(output):
        raise CompileError("the output is written again after each step, so it must be a file")
    # Text finds its weights beside it, so the files to try lie beside the given one.
    with tempfile.NamedTemporaryFile(dir=args.file.parent, prefix=".reducing-", suffix=".mlir") as scratch:
        command = [scratch.name if _stands_for(args.file, word) else word for word in command]
        test = Command(command if scratch.name in command else [*command, scratch.name], args.match)
        search = Search(module, test, Path(scratch.name).absolute(), output, args.weights, args.plugins)
        _say(f"keeping {search.start()}")
        before = search.size
        search.run(lambda: _say(f"  {search.size}", end="\r") if sys.stderr.isatty() else None)
    print(printable(f"wrote {output}: {search.size}, from {before}, in {test.runs} runs"))
    if not search.size.ops:
        warn("the command fails even without any op, so it may not read the file that it is given")
    return 0


def _stands_for(file: Path, word: str) -> bool:
    return word == "%s" or os.path.realpath(word) == os.path.realpath(file)


def _say(line: str, end: str = "\n") -> None:
    print(printable(line), end=end, file=sys.stderr, flush=True)
