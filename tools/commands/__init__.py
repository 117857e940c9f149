"""The subcommands of `torchdown`, one module each.

A module has `add_arguments(parser)` and `run(args) -> int`, and its docstring is its help.
List it in `COMMANDS` of tools/cli.py.
"""
