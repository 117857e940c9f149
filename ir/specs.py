"""Input specs: `ids:i64[batch,seq]` gives an argument's type, and `sr=16000` freezes it."""

import ast
import re
from dataclasses import dataclass
from typing import Any, cast

from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from ..support.limits import MAX_RANK
from .sizes import Dim, Expr, Shape, bounds, formula, symbol
from .types import TensorInfo

_TYPED = re.compile(r"(?:(.*):)?\s*(\w+)\s*\[([^\[\]]*)\]", re.DOTALL)
_FROZEN = re.compile(r"([^=\[]*)=(.*)", re.DOTALL)
_INFINITY = re.compile(r"([\[(, -])inf(?=[\]), ])")
_SYMBOL = re.compile(r"'[^']*'|\b[^\W\d]\w*\b(?!\s*\()")
_ALIASES = {"half": "f16", "float": "f32", "double": "f64", "int": "i32", "long": "i64"}
_WORDS = {"true": True, "false": False, "none": None, "inf": float("inf"), "-inf": float("-inf")}
_FORM = "expected [NAME:]DTYPE[DIM,...], such as ids:i64[batch,128], or NAME=LITERAL"


@dataclass(frozen=True)
class Spec:
    """`name` is empty in a spec that goes by position. `info` is None in one that freezes to `value`."""

    name: str
    info: TensorInfo | None
    value: Any = None

    @property
    def shape(self) -> Shape:
        return (self.info and self.info.shape) or ()

    def __str__(self) -> str:
        if self.info is None:
            return f"{self.name}={self.value!r}"
        dims = map(_spelled, self.shape)
        return f"{self.name}{':' * bool(self.name)}{self.info.dtype}[{','.join(dims)}]"


def _spelled(dim: Dim) -> str:
    name = dim.name if isinstance(dim, Expr) else None
    return "?" if dim is None else name if name and name.isidentifier() else str(dim)


def parse_spec(text: str) -> Spec:
    try:
        return _parse(text.strip())
    except ValueError as error:
        raise CompileError(f"cannot read the input spec {text!r}: {error}") from None


def _parse(text: str) -> Spec:
    if frozen := _FROZEN.fullmatch(text):
        if not frozen[1].strip():
            raise ValueError("a frozen argument needs a name")
        return Spec(frozen[1].strip(), None, _literal(frozen[2].strip()))
    typed = _TYPED.fullmatch(text)
    if typed is None:
        raise ValueError(_FORM)
    try:
        dtype = DType.named(_ALIASES.get(typed[2], typed[2]))
    except CompileError:
        raise ValueError(f"{typed[2]} is none of f16 bf16 f32 f64 i8 i16 i32 i64 u8 bool") from None
    dims = [_dim(dim) for dim in _dims(typed[3])] if typed[3].strip() else []
    if len(dims) > MAX_RANK:
        raise ValueError(f"a tensor has at most {MAX_RANK} dimensions")
    return Spec((typed[1] or "").strip(), TensorInfo(dtype, tuple(dims)))


def _dims(text: str) -> list[str]:
    """Splits at the commas, except those of `min(n,512)`."""
    dims: list[str] = []
    for part in text.split(","):
        is_open = dims and dims[-1].count("(") > dims[-1].count(")")
        dims.append(f"{dims.pop()},{part}" if is_open else part)
    return [dim.strip() for dim in dims]


def _dim(text: str) -> Dim:
    if text.isascii() and text.isdigit() and len(text) < 19:
        return int(text)
    if text == "?":
        return None
    if text.isidentifier():
        return symbol(text)
    # In quotes, a symbol may be one of Python's keywords.
    size = formula(_SYMBOL.sub(lambda found: "({!r})".format(found[0].strip("'")), text))
    low, high = bounds(size)
    if size is None or high < 0 or low >= 10**18:
        raise ValueError(
            f"the dimension {text!r} is neither a size nor a name such as batch, "
            "nor a formula of those with + - * // % min max, such as past+seq"
        )
    return size


def _literal(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    try:
        return _checked(ast.literal_eval(_INFINITY.sub(r"\g<1>1e999", text) if "'" not in text else text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        if text.isidentifier():  # The shell has eaten the quotes of mode='bicubic'.
            return text
        raise ValueError(f"{text!r} is not a number, string, bool, None or list of these") from None


def _checked(value: object) -> object:
    if isinstance(value, (list, tuple)):
        for item in cast("list[object]", value):
            _checked(item)
    elif not isinstance(value, int | float | str | None) or (isinstance(value, int) and abs(value) >= 2**63):
        raise ValueError
    return cast(object, value)
