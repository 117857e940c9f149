"""Takes each module from the input, through the passes and past the observers, to the output."""

import argparse
import sys
import time
from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import DiagnosticException

from ...ir.weights import Source
from ...support.diagnostics import CompileError, InternalError
from .. import api
from . import inputs, watching
from .observer import Observer, Step
from .output import Output
from .writers import WRITERS


class Driver:
    def __init__(self, args: argparse.Namespace, passes: Sequence[ModulePass]) -> None:
        self.args, self.passes, self.output = args, passes, Output(args)

    def run(self) -> None:
        args = self.args
        source = api.to_source(sys.stdin.buffer if args.input_file == "-" else args.input_file)
        named = [args.init_net, *(args.weights or ()), *(args.plugins or ())]
        self.output.protect(source.path, *filter(None, named))
        for index, piece in enumerate(inputs.split(source) if args.split_input_file else [source]):
            if index:
                self.output.write_text(f"{inputs.SEPARATOR}\n")
            self._process(piece)
        self.output.close()

    def _process(self, source: Source) -> None:
        args, module = self.args, None
        try:
            module = inputs.read(source, args)
            self.output.protect(*api.weight_files(module))
            self._transform(module, list(watching.observers(args, self.output)))
            WRITERS[args.target].write(module, self.output)
        except CompileError as error:
            if not (args.verify_diagnostics or (args.parsing_diagnostics and module is None)):
                raise
            print(error, flush=True)

    def _transform(self, module: ModuleOp, observers: Sequence[Observer]) -> None:
        def after(done: ModulePass) -> None:
            nonlocal started
            step = Step(done.name, time.perf_counter() - started)
            for observer in observers:
                observer.after(module, step)
            started = time.perf_counter()

        for observer in observers:
            observer.start(module)
        started = time.perf_counter()
        try:
            if self.passes:
                api.run_passes(module, self.passes, after=after)
        except (CompileError, InternalError) as error:
            for observer in observers:
                observer.abort(module)
            if isinstance(error.__cause__, DiagnosticException):  # How xDSL's passes refuse.
                raise CompileError(str(error.__cause__)) from None
            raise
        for observer in observers:
            observer.finish(module)
