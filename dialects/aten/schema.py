"""PyTorch's operator schemas: the checked-in tables, and a parser for their lines."""

import ast
import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from ...support.diagnostics import CompileError

_TABLES = ("schemas.txt", "extra_schemas.txt")
_INTS = ("SymInt", "ScalarType", "Layout", "MemoryFormat", "QScheme", "DeviceIndex")
_SYNONYMS = dict.fromkeys(_INTS, "int") | {"SymBool": "bool"}
_HEAD = re.compile(r"(\w+::\w+)(?:\.(\w+))?\((.*)\) -> (.*)")
_ALIAS = re.compile(r"\(([\w|*]+)(!?)(?: -> [\w|*]+)?\)")
_PIECE = re.compile(r'"(?:\\.|[^"\\])*"|.', re.DOTALL)
_SUFFIX = re.compile(r"(.*)(?:\?|\[(\d{0,2})\])")


@dataclass(frozen=True)
class SchemaType:
    """`kind` is `List`, `Optional`, `Tuple`, `Dict`, a plain type such as `Tensor`, or a type variable."""

    kind: str
    items: "tuple[SchemaType, ...]" = ()
    length: int | None = None  # Of `int[2]`, which a single int can stand for.
    spelled: str = ""  # Tells `ScalarType` and `SymInt` from a plain `int`.

    @property
    def required(self) -> "SchemaType":
        return self.items[0] if self.kind == "Optional" else self

    @property
    def is_variable(self) -> bool:
        return self.kind in ("t", "t1", "t2", "tVal")

    def mentions(self, kind: str) -> bool:
        return self.kind == kind or any(item.mentions(kind) for item in self.items)


@dataclass(frozen=True)
class Argument:
    """An argument or a result. Those with the same `alias` share memory."""

    name: str
    type: SchemaType
    alias: str = ""
    written: bool = False
    keyword_only: bool = False
    has_default: bool = False
    default: Any = None  # A list is a tuple.


@dataclass(frozen=True, eq=False)
class Schema:
    operator: str  # `aten::add`
    overload: str
    arguments: tuple[Argument, ...]
    results: tuple[Argument, ...]
    variadic: bool
    variadic_results: bool
    text: str

    @cached_property
    def op_name(self) -> str:
        """`aten.add.Tensor`"""
        return self.base_name + (f".{self.overload}" if self.overload else "")

    @cached_property
    def base_name(self) -> str:
        """`aten.add`"""
        return self.operator.replace("::", ".")

    @cached_property
    def required_count(self) -> int:
        """An op may leave out the operands after this many, which all have defaults."""
        return max(
            (i + 1 for i, argument in enumerate(self.arguments) if not argument.has_default), default=0
        )

    @cached_property
    def written(self) -> tuple[int, ...]:
        """The positions of the arguments that the op changes.

        Only some schemas of norms mark their running statistics, so those have a trait of their own.
        """
        marked = (i for i, argument in enumerate(self.arguments) if argument.written)
        return tuple(i for i in marked if self.arguments[i].name not in ("running_mean", "running_var"))

    @cached_property
    def is_on_tensors(self) -> bool:
        return any(each.type.mentions("Tensor") for each in (*self.arguments, *self.results))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {argument.name: i for i, argument in enumerate(self.arguments)}


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets and strings."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if piece == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]


@cache
def _type(text: str) -> SchemaType:
    if wrapped := _SUFFIX.fullmatch(text):
        kind = "Optional" if text.endswith("?") else "List"
        return SchemaType(kind, (_type(wrapped[1]),), int(wrapped[2]) if wrapped[2] else None)
    head, bracket, inner = text.partition("(")
    if not re.fullmatch(r"[\w.]*", head) or (bracket and not inner.endswith(")")):
        raise ValueError(f"{text!r} is not a type")
    if bracket:
        return SchemaType(head or "Tuple", tuple(map(_type, _split(inner[:-1]))))
    return SchemaType(_SYNONYMS.get(head, head), spelled=head)


def _default(text: str, type: SchemaType) -> Any:
    value: Any = ast.literal_eval(text)
    wanted = type.required
    if wanted.kind == "List" and value is not None:
        return tuple(value) if text.startswith("[") else (value,) * (wanted.length or 1)
    return float(value) if wanted.kind == "float" and value is not None else value


def _argument(text: str, keyword_only: bool = False) -> Argument:
    declared, equals, default = text.partition("=")
    # In `Future(t)` and the like, the brackets hold a type and not an alias set.
    mark = None if declared.startswith(("Future", "RRef", "Await")) else _ALIAS.search(declared)
    marks = list(_ALIAS.finditer(declared)) if mark else []
    declared = _ALIAS.sub("", declared) if mark else declared
    named = re.fullmatch(r"(.*\S) (\w+)", declared)
    type = _type(named[1] if named else declared)
    return Argument(
        name=named[2] if named else "",
        type=type,
        alias=mark[1] if mark else "",
        written=any(each[2] for each in marks),
        keyword_only=keyword_only,
        has_default=bool(equals),
        default=_default(default, type) if equals else None,
    )


def parse_schema(text: str) -> Schema:
    try:
        head = _HEAD.fullmatch(text.strip())
        if head is None:
            raise ValueError("expected ns::name(arguments) -> results")
        parts, tail = _split(head[3]), head[4]
        star = parts.index("*") if "*" in parts else len(parts)
        arguments = [_argument(part, i > star) for i, part in enumerate(parts) if part not in ("*", "...")]
        returned = _split(tail[1:-1] if tail.startswith("(") and tail.endswith(")") else tail)
        results = [_argument(part) for part in returned if part != "..."]
    except (ValueError, SyntaxError, TypeError, RecursionError, OverflowError, MemoryError) as error:
        raise CompileError(f"cannot read the schema {text!r}: {error}") from None
    flags = "..." in parts, "..." in returned
    return Schema(head[1], head[2] or "", tuple(arguments), tuple(results), *flags, text)


@cache
def _lines() -> dict[str, list[str]]:
    by_operator: dict[str, list[str]] = {}
    for table in _TABLES:
        for line in Path(__file__).with_name(table).read_text().splitlines():
            if not line.startswith("#"):
                by_operator.setdefault(line[: line.index("(")].partition(".")[0], []).append(line)
    return by_operator


_parsed = cache(parse_schema)


@lru_cache(maxsize=8192)
def overloads(operator: str) -> tuple[Schema, ...]:
    """The schemas of `aten::add`, in the order in which PyTorch tries them. Empty if it is unknown."""
    return tuple(map(_parsed, _lines().get(operator, ())))


@lru_cache(maxsize=8192)
def find_schema(op_name: str) -> Schema | None:
    """The schema of `aten.add.Tensor`."""
    lines = _lines().get("::".join(op_name.split(".")[:2]), ())
    head = op_name.replace(".", "::", 1) + "("
    return next((_parsed(line) for line in lines if line.startswith(head)), None)


def overloads_taking(operator: str, first_type: str) -> list[str]:
    """The op names of the overloads whose first argument's type, as written, matches a pattern."""
    heads = (line.partition("(") for line in _lines().get(operator, ()))
    return [name.replace("::", ".") for name, _, rest in heads if re.match(first_type, rest)]


@cache
def core_names() -> frozenset[str]:
    """The ops that PyTorch tags as Core ATen."""
    return frozenset(Path(__file__).with_name("core.txt").read_text().split())


def matches_wildcard(schema: Schema) -> bool:
    """Whether `aten.add.*` stands for this overload: it takes or gives tensors, and writes to none."""
    return (
        schema.is_on_tensors
        and not schema.written
        and not any(a.type.mentions("Dict") for a in schema.arguments)
    )


def spelled_out(name: str) -> list[str]:
    """The ops that `aten.add.*` stands for. Any other name stands for itself."""
    schemas = overloads(name.removesuffix(".*").replace(".", "::")) if name.endswith(".*") else ()
    return [schema.op_name for schema in schemas if matches_wildcard(schema)] or [name]


@lru_cache(maxsize=8192)
def table_keys(name: str) -> tuple[str, ...]:
    """Where a table may have an op: under its name, or else under a wildcard."""
    schema = find_schema(name)
    return (name, f"{schema.base_name}.*") if schema and matches_wildcard(schema) else (name,)


def every(names: str) -> list[str]:
    """`"abs absolute"` as the names of all the overloads of those aten ops."""
    return [f"aten.{name}.*" for name in names.split()]


def named(names: str) -> frozenset[str]:
    """The entries of a table: `add` stands for `aten.add`, and a name with a dot for itself."""
    return frozenset(name if "." in name else f"aten.{name}" for name in names.split())


def op_names(namespace: str) -> list[str]:
    lines = (
        line
        for operator, group in _lines().items()
        if operator.startswith(f"{namespace}::")
        for line in group
    )
    return [line[: line.index("(")].replace("::", ".") for line in lines]
