"""What sizes are called in a written file: by the user's symbols, a short formula, or the axis they are of.

ONNX Runtime reuses a buffer where two shapes have the same names, so sizes share a name only if they are
equal in every run that succeeds.
"""

import ast
import re
from functools import lru_cache

from xdsl.dialects.builtin import ModuleOp

from ..support.diagnostics import CompileError
from . import program
from .op import yielded
from .sizes import Dim, Expr, evaluate, parse_dim, symbols
from .types import shape_of

_MOST_OPERATORS = 4
_OPERATOR = re.compile(r"//|[-+*%,]")
_MADE_UP = re.compile(r"s\d+|\w+_dim\d+")


def axis_name(port: str, axis: int) -> str:
    return re.sub(r"\W|^(?=\d)", "_", f"{port}_dim{axis}", flags=re.ASCII)


def is_made_up(symbol: str) -> bool:
    """By torch.export or by `axis_name`, and so not by the user."""
    return _MADE_UP.fullmatch(symbol) is not None


def equal_sizes(module: ModuleOp) -> dict[str, Dim]:
    """The symbols that the checks hold equal to a size in other symbols."""
    found = program.pairs(module, program.EQUAL_SIZES)
    if not all(isinstance(text, str) for text in found.values()):
        raise CompileError(f"each size in {program.EQUAL_SIZES} must be a string")
    return {name: parse_dim(text) for name, text in found.items()}


@lru_cache(maxsize=1024)
def spelling(size: Expr) -> str:
    """With no more parentheses than it needs."""
    if size.name or "'" in size.text or '"' in size.text:
        return size.name or size.text
    return ast.unparse(ast.parse(size.text)).replace(" ", "")


def is_readable(size: Expr) -> bool:
    is_short = len(_OPERATOR.findall(size.text)) <= _MOST_OPERATORS
    return size.name is not None or (is_short and not re.search(r"""broadcast\(|['"]""", size.text))


class SizeNames:
    """For one model. Without `invents`, a size that is not readable has no name."""

    def __init__(self, module: ModuleOp, *, invents: bool) -> None:
        body = program.main_function(module).body.block
        self._equal, self._invents = equal_sizes(module), invents
        self._names: dict[Expr, str] = {}
        found = [size for x in (*body.args, *yielded(body)) for size in shape_of(x) or ()]
        self._taken = {name for size in found for name in symbols(size)}
        for size in (size for x in body.args for size in shape_of(x) or ()):
            if isinstance(size, Expr) and "broadcast(" not in size.text and size.name not in self._equal:
                self._names[size] = spelling(size)

    def of_input(self, port: str, size: Expr, axis: int) -> str | None:
        """It keeps what the user has written, whatever that has to equal."""
        equal = self._equal.get(size.text) if is_made_up(size.text) else None
        gives_way = equal is not None and not any(map(is_made_up, symbols(equal)))
        return self.of(port, size, axis) if gives_way or "broadcast(" in size.text else spelling(size)

    def of(self, port: str, size: Expr, axis: int) -> str | None:
        """A size that is not readable is named after the first `port` with it. An inner value has none."""
        if self._equal and isinstance(equal := evaluate(size.text, self._equal), Expr):
            size = equal
        if size not in self._names:
            if is_readable(size):
                self._names[size] = spelling(size)
            elif port and self._invents:
                self._names[size] = self._fresh(axis_name(port, axis))
        return self._names.get(size)

    def _fresh(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name
