"""The reader of TorchScript archives (.pt). It folds nothing, and keeps methods and calls as they are."""

import ast
from collections.abc import Generator
from contextlib import contextmanager

from xdsl.dialects.builtin import ModuleOp

from ...analysis.static_types import type_text
from ...support.diagnostics import CompileError
from ..archive import Archive
from ..methods import Method, Parameter
from .entry import default_method, load_root, public_methods, read_program
from .library import Function
from .unit import Unit


def read(archive: Archive, method: str | None = None) -> ModuleOp:
    """`main`, and every function that it can reach. Without a `method`, the root's hooks run too."""
    with _bounded_nesting(archive):
        return read_program(Unit(archive), method)


def methods(archive: Archive) -> list[Method]:
    """The methods of the root module that `read` accepts."""
    with _bounded_nesting(archive):
        _, owner = load_root(Unit(archive))
        return [
            Method(name, _parameters(function), type_text(function.result), name == default_method(owner))
            for name, function in public_methods(owner).items()
        ]


def _parameters(function: Function) -> tuple[Parameter, ...]:
    def text(node: ast.expr) -> str:
        try:
            written = ast.unparse(node)
        except ValueError:
            raise function.file.damaged(node, "a default cannot be written out") from None
        for identifier, name in function.file.qualified_names.items():
            written = written.replace(identifier, ".".join(name.split(".")[-2:]))
        return written

    return tuple(
        Parameter(each.name, type_text(each.type), each.default and text(each.default))
        for each in function.parameters[1:]
    )


@contextmanager
def _bounded_nesting(archive: Archive) -> Generator[None]:
    try:
        yield
    except RecursionError:
        raise CompileError(
            f"{archive.source.path.name}: its code or its objects are nested too deeply, "
            "or are defined in terms of themselves"
        ) from None
