"""The JSON of a .pt2 file: reading it, and the numbers and shapes that it spells in its own way."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from ...ir.sizes import Dim, parse_dim, product, symbol, total
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...support.limits import MAX_JSON_CONTAINERS

_T = TypeVar("_T")

_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text", int: "an integer", bool: "a bool"}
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
_IMMENSE_NUMBER = re.compile(r"\b\d\w{250}")
_SYMBOL = re.compile(r"Symbol\('([a-z]+\d+)'[\w=, ]*\)|([a-z]+\d+)")
_INTEGER = re.compile(r"Integer\((\d{1,30})\)|(\d{1,30})")


@dataclass(slots=True)
class Json:
    """A value from the file, and where it stands. One that is missing or ill-typed is refused by name."""

    value: object
    key: str | int
    holder: "Json | None" = None

    def damaged(self, fault: str) -> CompileError:
        return CompileError(f"the file is damaged: {self._path} {fault}; copy it or save the model again")

    @property
    def _path(self) -> str:
        return f"{self.holder._path}/{self.key}" if self.holder else str(self.key)

    def of(self, kind: type[_T]) -> _T:
        if self.value.__class__ is not kind:
            raise self.damaged(f"is not {_KINDS[kind]}")
        return cast(_T, self.value)

    def look_up(self, table: Mapping[Any, _T]) -> _T:
        if not isinstance(self.value, (int, str)) or self.value not in table:
            raise self.damaged(f"is the unknown {self.value!r:.80}")
        return table[self.value]

    @property
    def _fields(self) -> dict[str, object]:
        fields: Any = self.value
        return fields if fields.__class__ is dict else cast(Any, self.of(dict))

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def __getitem__(self, key: str) -> "Json":
        if key not in (fields := self._fields):
            raise self.damaged(f"has no field {key!r:.80}")
        return Json(fields[key], key, self)

    def get(self, key: str, default: object = None) -> "Json":
        """A field that may be absent or null."""
        value = self._fields.get(key)
        return Json(default if value is None else value, key, self)

    def fields(self) -> list[tuple[str, "Json"]]:
        return [(key, Json(value, key, self)) for key, value in self._fields.items()]

    def items(self, count: int | None = None) -> list["Json"]:
        items = cast("list[object]", self.of(list))
        if count not in (None, len(items)):
            raise self.damaged(f"has {len(items)} items in place of {count}")
        return [Json(value, index, self) for index, value in enumerate(items)]

    def choice(self) -> tuple[str, "Json"]:
        """The one key and value of an object such as `{"as_int": 3}`."""
        if "$type" in (fields := self._fields):
            return self["$type"].of(str), self["$value"]
        if len(fields) != 1:
            raise self.damaged("does not have exactly one field")
        ((key, value),) = fields.items()
        return key, Json(value, key, self)


def parse(content: bytes | str, name: str) -> Json:
    text = content.decode(errors="replace") if isinstance(content, bytes) else content
    if text.count("{") + text.count("[") > MAX_JSON_CONTAINERS:
        raise CompileError(f"the graph is over the limit of {MAX_JSON_CONTAINERS} JSON objects and arrays")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Json(None, name).damaged(f"is not JSON ({error})") from None
    if "\\ud" in text or "\\uD" in text:  # JSON can spell half a character, which no output can hold.
        document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    return Json(document, name)


def parse_python(text: str, longest: int) -> ast.Module | None:
    """None if it is too long or is no Python. It is never run."""
    try:
        return ast.parse(text) if len(text) <= longest and not _IMMENSE_NUMBER.search(text) else None
    except (
        SyntaxError,
        ValueError,
        MemoryError,
        RecursionError,
    ):  # The others are for a NUL or deep nesting.
        return None


def dtype_of(code: Json) -> DType:
    if (number := code.of(int)) not in _DTYPES:
        name = _OTHER_DTYPES.get(number, f"number {number}")
        raise CompileError(
            f"the element type {name} is not supported; export the model in float32 or float16"
        )
    return _DTYPES[number]


def size_of(size: Json) -> Dim:
    """A number or a symbol. An expression is unknown: the nodes that compute it are in the graph."""
    kind, value = size.choice()
    if kind != "as_expr":
        number = value.of(int)
    elif digits := _INTEGER.fullmatch(text := value["expr_str"].of(str)):
        number = int(digits[1] or digits[2])
    else:
        return symbol(named[1] or named[2]) if (named := _SYMBOL.fullmatch(text)) else None
    if not 0 <= number < 2**63:
        raise size.damaged("is no possible size")
    return number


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

    match parse_python(text, _LONGEST_FORMULA):
        case ast.Module([ast.Expr(formula)]):
            return visit(formula)
        case _:
            return None


def formulas_of(sizes: list[Json]) -> dict[int, str]:
    """The text of each size that is not a plain number, by its position."""
    spelled = enumerate(map(Json.choice, sizes))
    return {position: value["expr_str"].of(str) for position, (kind, value) in spelled if kind == "as_expr"}


def info_of(meta: Json) -> TensorInfo:
    return TensorInfo(dtype_of(meta["dtype"]), tuple(map(size_of, meta["sizes"].items())))
