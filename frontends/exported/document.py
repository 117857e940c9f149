"""The JSON of a .pt2 file: reading it, and the numbers and shapes that it spells in its own way."""

import ast
import json
import re
from typing import Any, TypeAlias, TypeVar

from ...ir.sizes import Dim, parse_dim, product, symbol, total
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...support.limits import MAX_JSON_CONTAINERS

Json: TypeAlias = Any
"""Unchecked data from the file. Using it may raise any of `MALFORMED`, which `read` reports as damage."""

MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)

_T = TypeVar("_T")

_DTYPES = {
    **{1: DType.U8, 2: DType.I8, 3: DType.I16, 4: DType.I32, 5: DType.I64},
    **{6: DType.F16, 7: DType.F32, 8: DType.F64, 10: DType.C64, 11: DType.C128},
    **{12: DType.BOOL, 13: DType.BF16, 28: DType.U16, 34: DType.U32, 35: DType.U64},
}
_OTHER_DTYPES = {9: "complex32", **dict.fromkeys(range(29, 34), "float8")}
STRIDED = 7
# From the numbers here to TorchScript's.
LAYOUTS = {STRIDED: 0, 1: 1, 2: 2, 3: 4, 4: 5, 5: 6, 6: 3}
MEMORY_FORMATS = {1: 0, 2: 2, 3: 3, 4: 1}

_LONGEST_FORMULA = 2000
_SYMBOL = re.compile(r"Symbol\('([a-z]+\d+)'[\w=, ]*\)|([a-z]+\d+)")
_INTEGER = re.compile(r"Integer\((\d+)\)|(\d+)")


def parse(content: bytes | str) -> Json:
    text = content.decode() if isinstance(content, bytes) else content
    if text.count("{") + text.count("[") > MAX_JSON_CONTAINERS:
        raise CompileError(f"the graph is over the limit of {MAX_JSON_CONTAINERS} JSON objects and arrays")
    document = json.loads(text)
    if "\\ud" in text or "\\uD" in text:  # JSON can spell half a character, which no output can hold.
        return json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    return document


def checked(value: Json, kind: type[_T]) -> _T:
    if value.__class__ is not kind:
        raise TypeError(f"expected {kind.__name__}")
    return value


def choice(union: Json) -> tuple[str, Json]:
    """The one key and value of an object such as `{"as_int": 3}`."""
    if "$type" in union:
        return checked(union["$type"], str), union["$value"]
    ((kind, value),) = union.items()
    return kind, value


def dtype_of(number: Json) -> DType:
    if number not in _DTYPES:
        name = _OTHER_DTYPES.get(checked(number, int), f"number {number}")
        raise CompileError(
            f"the element type {name} is not supported; export the model in float32 or float16"
        )
    return _DTYPES[number]


def size_of(size: Json) -> Dim:
    """A number or a symbol. An expression is unknown: the nodes that compute it are in the graph."""
    kind, value = choice(size)
    if kind == "as_expr":
        if named := _SYMBOL.fullmatch(value["expr_str"]):
            return symbol(named[1] or named[2])
        if not (digits := _INTEGER.fullmatch(value["expr_str"])):
            return None
        value = int(digits[1] or digits[2])
    if not 0 <= checked(value, int) < 2**63:
        raise ValueError("a size is out of range")
    return value


def formula_of(text: str) -> Dim:
    """A size as SymPy spells it, with operators or as `Add(Mul(Integer(2), Symbol('s0')), Integer(1))`."""

    def visit(node: ast.expr) -> Dim:
        match node:
            case ast.Call(ast.Name("Symbol"), [ast.Constant(str(name))]):
                return symbol(name)
            case ast.Call(ast.Name("Integer"), [number]):
                return visit(number)
            case ast.Call(ast.Name("Add" | "Mul" as name), parts):
                return (total if name == "Add" else product)(map(visit, parts))
            case _:
                return parse_dim(ast.unparse(node))

    try:
        return visit(ast.parse(checked(text, str)[:_LONGEST_FORMULA], mode="eval").body)
    except SyntaxError:
        return None


def formulas_of(sizes: Json) -> dict[int, str]:
    """The text of each size that is not a plain number, by its position."""
    spelled = enumerate(map(choice, sizes))
    return {position: value["expr_str"] for position, (kind, value) in spelled if kind == "as_expr"}


def info_of(meta: Json) -> TensorInfo:
    return TensorInfo(dtype_of(meta["dtype"]), tuple(map(size_of, meta["sizes"])))
