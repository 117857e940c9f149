"""From the input file to modules: one, or one for each piece of the text."""

import argparse
import re
from collections.abc import Iterator

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import ModuleOp

from ...dialects import new_context
from ...frontends import mlir
from ...frontends.detect import Format, detect_format
from ...ir.weights import Source
from .. import api, options, settings

SEPARATOR = "// -----"
_FOR_READING = ("inputs", "method", "init_net", "weights", "plugins")


def split(source: Source) -> Iterator[Source]:
    """Each piece starts with blank lines in place of those before it, so that errors give the right line."""
    pieces = re.split(rf"(?m)^[ \t]*{SEPARATOR}-*[ \t\r]*$", mlir.text_of(source))
    lines = 0
    for piece in pieces:
        yield Source(source.path, b"\n" * lines + piece.encode())
        lines += piece.count("\n")


def read(source: Source, args: argparse.Namespace) -> ModuleOp:
    """Text is not verified here, and may use all of xDSL's dialects."""
    given = options.model_options(args)
    is_text = args.split_input_file or detect_format(source) is Format.MLIR
    if not is_text or args.method or args.init_net:
        return api.load(source, **given)
    module = mlir.parse(source, [api.to_source(path) for path in args.weights or ()], _context(args))
    stored = {name: value for name, value in given.items() if name not in _FOR_READING}
    settings.store(module, settings.parse_specs(args.inputs), **stored)
    return module


def _context(args: argparse.Namespace) -> Context:
    context = new_context()
    context.allow_unregistered = args.allow_unregistered_dialect
    known = {*context.registered_dialect_names, "builtin", "func"}
    for name, factory in get_all_dialects().items():
        if name not in known:
            context.register_dialect(name, factory)
    return context
