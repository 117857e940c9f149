"""Where the result goes."""

import argparse
import os
import sys
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ...backend import files
from ...backend.listing import Listing, page
from ...ir import text


class Output:
    """A file gets all its text at the end, so that a refusal leaves it as it was."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.target: files.Output = sys.stdout.buffer if args.output_file == "-" else Path(args.output_file)
        self.protected: list[Path] = []
        self._texts: list[str] = []

    def protect(self, *paths: Path) -> None:
        """These are inputs, which must not be overwritten."""
        self.protected += paths
        files.check_output(self.target, self.protected)

    @property
    def is_listing(self) -> bool:
        """Only a person gets one without asking. A pipe or a file gets what can be read back."""
        args = self.args
        if args.readable or isinstance(self.target, Path):
            return args.readable
        wants_exact = args.exact or args.print_op_generic or args.print_debuginfo
        return bool(args.print_scope) or (sys.stdout.isatty() and not wants_exact)

    def text_of(self, module: ModuleOp) -> str:
        if self.is_listing:
            return f"{text.LISTING_MARK}\n{page(Listing(module).lines, self.args.print_scope)}"
        path = self.target if isinstance(self.target, Path) else None
        folder = Path(os.path.abspath(path.parent if path and not files.is_stream(path) else "."))
        locations = self.args.print_debuginfo or path is not None
        return text.to_text(module, folder, locations=locations, generic=self.args.print_op_generic)

    def write_text(self, content: str) -> None:
        if isinstance(self.target, Path):
            self._texts.append(content)
        else:
            files.write_bytes(self.target, content.encode())

    def close(self) -> None:
        if self._texts:
            files.write_bytes(self.target, "".join(self._texts).encode())
