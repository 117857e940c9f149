"""Takes each module from the input, through the passes and past the observers, to the output."""

import argparse
import sys
import time
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...ir.weights import Source
from ...support.diagnostics import Blocker, CompileError, InternalError, warn
from ...transforms import additions
from ...transforms.pass_table import pass_specs
from .. import api
from ..reproducer import write_reproducer
from . import inputs, watching
from .diagnostics import diagnostics_of, mismatches
from .observer import Observer, Step
from .output import Output
from .writers import WRITERS


def _pattern_files(args: argparse.Namespace) -> list[Path]:
    added: dict[str, list[str]] = args.after or {}
    texts: list[str] = [args.passes or "", *chain.from_iterable(added.values())]
    options = [spec.normalize_parameter_names().parameters for text in texts for spec in pass_specs(text)]
    return [Path(str(file)) for each in options for file in each.get("pdl_file", ())]


class Driver:
    def __init__(self, args: argparse.Namespace, passes: Sequence[ModulePass]) -> None:
        self.args, self.passes, self.output = args, passes, Output(args)

    def run(self) -> None:
        args = self.args
        source = api.to_source(sys.stdin.buffer if args.input_file == "-" else args.input_file)
        named = [args.init_net, *(args.weights or ()), *(args.plugins or ()), *_pattern_files(args)]
        self.output.protect(source.path, *filter(None, named))
        pieces = list(inputs.split(source)) if args.split_input_file else [source]
        expected = [inputs.expectations(piece) if args.verify_diagnostics else [] for piece in pieces]
        is_test = any(expected)
        surprises: list[Blocker] = []
        for index, piece in enumerate(pieces):
            if index:
                self.output.write_text(f"{inputs.SEPARATOR}\n")
            if len(pieces) > 1 and inputs.is_blank(piece):
                surprises += mismatches([], expected[index])
            elif is_test:
                surprises += mismatches(diagnostics_of(partial(self._test, piece)), expected[index])
            else:
                self._process(piece)
        if surprises:
            raise CompileError(*surprises)
        self.output.close()

    def _test(self, source: Source) -> None:
        self._compile(inputs.read(source, self.args, pinned=True))

    def _process(self, source: Source) -> None:
        args, module = self.args, None
        try:
            module = inputs.read(source, args, pinned=False)
            self._compile(module)
        except CompileError as error:
            if not (args.verify_diagnostics or (args.parsing_diagnostics and module is None)):
                raise
            print(error, flush=True)
        except InternalError as bug:
            write_reproducer(
                bug,
                lambda: api.run_passes(inputs.read(source, args, pinned=False), self.passes),
                args.plugins,
            )
            raise

    def _compile(self, module: ModuleOp) -> None:
        self.output.protect(*api.weight_files(module))
        self._transform(module, list(watching.observers(self.args, self.output)))
        if self.args.after and self.args.format != "onnx":
            for step, text in additions.waiting(module):
                warn(f"{text} has not run; it waits in the IR for -p to-onnx to get past {step}")
        WRITERS[self.args.format].write(module, self.output)

    def _transform(self, module: ModuleOp, observers: Sequence[Observer]) -> None:
        def after(done: ModulePass) -> None:
            nonlocal started
            step = Step(done.name, time.perf_counter() - started)
            for observer in observers:
                observer.after(module, step)
            started = time.perf_counter()

        for observer in observers:
            observer.start(module)
        try:
            for each in self.passes:
                for observer in observers:
                    observer.enter(module, each.name)
                started = time.perf_counter()
                api.run_passes(module, [each], after=after, verify=False)  # An observer does that.
                for observer in observers:
                    observer.leave(module, each.name)
        except (CompileError, InternalError):
            for observer in observers:
                observer.abort(module)
            raise
        for observer in observers:
            observer.finish(module)
