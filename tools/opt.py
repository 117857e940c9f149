"""Read a model or IR text, run passes on it, and print the result. It behaves like xdsl-opt."""

import argparse
import dataclasses
import inspect
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass, PassPipeline
from xdsl.utils.exceptions import DiagnosticException
from xdsl.xdsl_opt_main import xDSLOptMain

from ..backend import files
from ..dialects import new_context
from ..frontends import mlir
from ..frontends.detect import Format, detect_format
from ..ir import text
from ..ir.weights import Source
from ..support.diagnostics import CompileError, InternalError
from ..transforms.common.verify_types import verify_types
from . import api, options, settings
from .console import VersionAction, run_command
from .plugins import load_plugins

_SEPARATOR = "// -----"
_FOR_READING = ("inputs", "method", "init_net", "weights", "plugins")

_FLAGS = {
    "--list-passes": "list our passes with their options, and exit",
    "--split-input-file": f"treat each piece between lines of `{_SEPARATOR}` as a file of its own",
    "--verify-diagnostics": "print a refusal or a verifier's error as the result, and carry on",
    "--parsing-diagnostics": "print a parser's error as the result, and carry on",
    "--print-between-passes": "print the IR after each pass but the last",
    "--time-passes": "print the time that each pass takes to stderr",
    "--print-op-generic": "print ops in MLIR's generic form",
    "--print-debuginfo": "print locations, as -o always does",
    "--disable-verify": "do not verify the IR after reading it and after each pass",
    "--allow-unregistered-dialect": "accept ops of unknown dialects",
}


class TorchdownOpt(xDSLOptMain):
    """xDSL's driver, with our readers, binary targets, and refusals in place of tracebacks."""

    def register_all_dialects(self) -> None:
        self.ctx = new_context()
        known = {*self.ctx.registered_dialect_names, "builtin", "func"}
        for name, factory in get_all_dialects().items():
            if name not in known:
                self.ctx.register_dialect(name, factory)

    def register_all_frontends(self) -> None:
        """There are none to choose from: the content of the file decides."""

    def register_all_passes(self) -> None:
        """Passes are looked up once the plug-ins have added theirs."""

    def register_all_targets(self) -> None:
        self.writers = {"mlir": self._write_text, "onnx": self._write_onnx, "netdef": self._write_netdef}
        self.available_targets = dict.fromkeys(self.writers, lambda _module, _stream: None)

    def register_all_arguments(self, arg_parser: argparse.ArgumentParser) -> None:
        self.arg_parser, add = arg_parser, arg_parser.add_argument
        arg_parser.prog = "torchdown-opt"
        arg_parser.set_defaults(frontend=None, syntax_highlight=False)
        add("input_file", metavar="FILE", nargs="?", default="-", help="a model or IR text (default: stdin)")
        add("-p", "--passes", default="", help="such as 'inline,specialize' or 'to-onnx'; see --list-passes")
        add("-t", "--target", default="mlir", choices=self.writers, help="what to write (default: mlir)")
        add("-o", "--output-file", metavar="OUT", default="-", help="default: stdout")
        for flag, help in _FLAGS.items():
            add(flag, action="store_true", help=help)
        add("-v", "--version", action=VersionAction)
        options.add_model_options(arg_parser)
        options.add_writer_options(arg_parser)

    def setup_pipeline(self) -> None:
        self.plugins = load_plugins(self.args.plugins or ())
        if self.args.split_input_file and self.args.target != "mlir":
            self.arg_parser.error("--split-input-file needs -t mlir")
        try:
            with self.plugins.applied():
                self.pipeline = PassPipeline(api.parse_passes(self.args.passes) if self.args.passes else ())
        except CompileError as error:
            self.arg_parser.error(str(error))

    def run(self) -> None:
        args = self.args
        if args.list_passes:
            print(describe_passes())
            return
        self.output: files.Output = sys.stdout.buffer if args.output_file == "-" else Path(args.output_file)
        self.texts: list[str] = []
        source = api.to_source(sys.stdin.buffer if args.input_file == "-" else args.input_file)
        named = [args.init_net, *(args.weights or ()), *(args.plugins or ())]
        self.protected = [source.path, *filter(None, named)]
        files.check_output(self.output, self.protected)
        for index, piece in enumerate(_split(source) if args.split_input_file else [source]):
            if index:
                self._emit(f"{_SEPARATOR}\n")
            self._process(piece)
        if self.texts and isinstance(self.output, Path):
            files.write_bytes(self.output, "".join(self.texts).encode())

    def _process(self, source: Source) -> None:
        args, module = self.args, None
        try:
            module = self._read(source)
            self.protected += api.weight_files(module)
            files.check_output(self.output, self.protected)
            self.apply_passes(module)
            self.writers[args.target](module)
        except CompileError as error:
            if not (args.verify_diagnostics or (args.parsing_diagnostics and module is None)):
                raise
            print(error, flush=True)

    def _read(self, source: Source) -> ModuleOp:
        args, given = self.args, options.model_options(self.args)
        is_text = args.split_input_file or detect_format(source) is Format.MLIR
        if not is_text or args.method or args.init_net:
            return api.load(source, **given)
        module = mlir.parse(source, [api.to_source(path) for path in args.weights or ()], self.ctx)
        stored = {name: value for name, value in given.items() if name not in _FOR_READING}
        settings.store(module, settings.parse_specs(args.inputs), **stored)
        return module

    def apply_passes(self, prog: ModuleOp) -> None:
        args = self.args
        unprinted = ""

        def after(step: ModulePass) -> None:
            nonlocal started, unprinted
            if args.time_passes:
                print(f"Pass {step.name} took {time.perf_counter() - started:.4f} seconds", file=sys.stderr)
            self._verify(prog, f"after {step.name}")
            if args.print_between_passes:
                print(unprinted, end="", flush=True)
                unprinted = f"// IR after {step.name}:\n{self._text(prog)}{_SEPARATOR}\n"
            started = time.perf_counter()

        self._verify(prog)
        started = time.perf_counter()
        try:
            if self.pipeline.passes:
                api.run_passes(prog, self.pipeline.passes, after=after)
        except (CompileError, InternalError) as error:
            print(unprinted, end="", flush=True)
            if isinstance(error.__cause__, DiagnosticException):  # How xDSL's passes refuse.
                raise CompileError(str(error.__cause__)) from None
            raise

    def _verify(self, module: ModuleOp, when: str = "") -> None:
        try:
            if not self.args.disable_verify:
                verify_types(module)
        except CompileError as error:
            raise CompileError(*[f"{when}:"] * bool(when), *error.blockers) from None

    def _text(self, module: ModuleOp) -> str:
        path = self.output if isinstance(self.output, Path) else None
        folder = Path(os.path.abspath(path.parent if path and not files.is_stream(path) else "."))
        locations = self.args.print_debuginfo or path is not None
        return text.to_text(module, folder, locations=locations, generic=self.args.print_op_generic)

    def _emit(self, content: str) -> None:
        """A file gets all its text at the end, so that a refusal leaves it as it was."""
        if isinstance(self.output, Path):
            self.texts.append(content)
        else:
            files.write_bytes(self.output, content.encode())

    def _write_text(self, module: ModuleOp) -> None:
        self._emit(self._text(module))

    def _write_onnx(self, module: ModuleOp) -> None:
        from ..backend.onnx.writer import write_onnx

        write_onnx(module, self.output, protected=self.protected, **options.writer_options(self.args))

    def _write_netdef(self, module: ModuleOp) -> None:
        from ..backend.netdef import netdef_bytes

        files.write_bytes(self.output, netdef_bytes(module))


def _split(source: Source) -> Iterator[Source]:
    """Each piece starts with blank lines in place of those before it, so that errors give the right line."""
    with source.open() as file:
        pieces = re.split(rf"(?m)^[ \t]*{_SEPARATOR}-*[ \t\r]*$".encode(), file.read())
    lines = 0
    for piece in pieces:
        yield Source(source.path, b"\n" * lines + piece)
        lines += piece.count(b"\n")


def describe_passes() -> str:
    from ..transforms.pass_table import PASSES

    lines: list[str] = []
    for name, factory in PASSES.items():
        kind = factory()
        lines += [name, "    " + " ".join((inspect.getdoc(kind) or "").partition("\n\n")[0].split())]
        for field in dataclasses.fields(kind):
            default = "required" if field.default is dataclasses.MISSING else f"default: {field.default}"
            type_name = field.type.__name__ if isinstance(field.type, type) else field.type
            lines.append(f"    {{{field.name.replace('_', '-')}=...}}  {type_name}, {default}")
    return "\n".join(
        [*lines, "", "xDSL's own passes can be named too, where ours do not have the same name."]
    )


def main(argv: Sequence[str] | None = None) -> int:
    def command() -> int:
        tool = TorchdownOpt(__doc__ or "", argv)
        with tool.plugins.applied():
            tool.run()
        return 0

    return run_command(command, whole_process=argv is None)
