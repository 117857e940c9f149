"""Read a model or IR text, run passes on it, and print the result. It behaves like mlir-opt."""

from collections.abc import Sequence

from ...support.diagnostics import CompileError
from ...transforms.pass_table import parse_passes
from ..console import run_command
from ..idle_passes import warning_of_idle_passes
from ..plugins import load_plugins
from . import flags
from .driver import Driver
from .pass_list import describe_passes


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(lambda: _command(argv), whole_process=argv is None)


def _command(argv: Sequence[str] | None) -> int:
    parser = flags.new_parser(__doc__ or "")
    args = parser.parse_args(argv)
    with load_plugins(args.plugins or ()).applied():
        try:
            flags.check(args)
            passes = parse_passes(args.passes) if args.passes else ()
        except CompileError as error:
            parser.error(str(error))
        if args.list_passes:
            print(describe_passes())
        else:
            with warning_of_idle_passes(
                args.plugins if passes else None, "name it in -p", unless_any_ran=True
            ):
                Driver(args, passes).run()
    return 0
