"""From the input file to modules: one, or one for each piece of the text."""

import argparse
import re
from collections.abc import Iterator

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ...dialects import new_context
from ...frontends import mlir
from ...frontends.detect import Format, decoded, detect_format, is_text
from ...ir.weights import Source
from .. import api, options, settings
from .expectations import Expectation, expectations_in

SEPARATOR = "// -----"
_BLANK = re.compile(r"(?:\s|//.*)*+")
_HEAD_BYTES = 1024
_FOR_READING = ("inputs", "method", "init_net", "weights", "plugins", "after")


def split(source: Source) -> Iterator[Source]:
    """Each piece starts with blank lines in place of those before it, so that errors give the right line."""
    pieces = re.split(rf"(?m)^[ \t]*{SEPARATOR}-*[ \t\r]*$", mlir.text_of(source))
    lines = 0
    for piece in pieces:
        yield Source(source.path, b"\n" * lines + piece.encode())
        lines += piece.count("\n")


def is_blank(piece: Source) -> bool:
    return _BLANK.fullmatch(mlir.text_of(piece)) is not None


def expectations(source: Source) -> list[Expectation]:
    """A model has none."""
    with source.open() as file:
        if not is_text(head := file.read(_HEAD_BYTES)):
            return []
        return expectations_in(decoded(head + file.read(), errors="replace"), source.path.name)


def read(source: Source, args: argparse.Namespace, *, pinned: bool) -> ModuleOp:
    """Text is not verified here, and may use all of xDSL's dialects."""
    given = options.model_options(args)
    is_ir = args.split_input_file or detect_format(source) is Format.MLIR
    if not is_ir or args.method or args.init_net:
        return api.load(source, **given)
    weights = [api.to_source(path) for path in args.weights or ()]
    module = mlir.parse(source, weights, _context(args), pinned=pinned)
    stored = {name: value for name, value in given.items() if name not in _FOR_READING}
    precision = {name: stored.pop(name) for name in ("dtype", "keep_io_types", "quantize", "except_scopes")}
    settings.store_target(module, stored.pop("target"))
    settings.store_gradients(module, stored.pop("grad"))
    labels = stored.pop("input_names"), stored.pop("metadata")
    outputs = stored.pop("outputs")
    settings.store(module, settings.parse_specs(args.inputs), **stored)
    settings.store_labels(module, *labels)
    settings.store_outputs(module, outputs)
    settings.store_precision(module, **precision)
    settings.store_additions(module, args.after)
    return module


def _context(args: argparse.Namespace) -> Context:
    context = new_context(stock=True)
    context.allow_unregistered = args.allow_unregistered_dialect
    return context
