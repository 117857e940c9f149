"""The text of saved code as a Python syntax tree. It is parsed, and never run."""

import ast
import keyword
import math
import re
from itertools import accumulate
from typing import Any, NamedTuple

_STRING = r'"(?:\\.|[^"\\\n])*"?'
# PyTorch writes the name in such a declaration as it is, even if it holds a quote or a backslash.
_RAW_NAME = re.compile(r'(?<=^  __annotations__\[").*(?="\] = )', re.MULTILINE)
# Parts of a qualified name are Python module names, which can hold a hyphen or be a keyword.
_STRING_OR_QUALIFIED = re.compile(
    rf'\n  __annotations__\[".*"\] = |{_STRING}|__torch__(?:\.(?:[\w-]|<\w+>)+)+'
)
_KEYWORD = "|".join(keyword.kwlist)
_STRING_OR_KEYWORD_NAME = re.compile(rf"{_STRING}|(?<=[\w)\]]\.)(?:{_KEYWORD})\b|\b(?:{_KEYWORD})(?= : )")
# PyTorch writes a byte above 127 as the octal digits of a negative number, which lie below "0" in ASCII.
_ESCAPE = re.compile(r"\\(?:([./0][)-0]{2})|.)")
_FULL_WIDTH = 0xFEE0
_NAMED_NUMBERS = {
    "inf": math.inf,
    "nan": math.nan,
    "infj": complex(0, math.inf),
    "nanj": complex(0, math.nan),
}

NOT_LITERAL: Any = object()


class Tree(NamedTuple):
    statements: list[ast.stmt]
    line_starts: list[int]
    definitions: dict[str, ast.ClassDef | ast.FunctionDef]

    def offset(self, node: ast.expr | ast.stmt) -> int:
        return self.line_starts[node.lineno - 1] + node.col_offset


class Parser:
    """Parses the files of one archive.

    Each qualified name becomes a numbered identifier of the same length. A trace has a file for every
    layer, and those of equal layers differ only in such names, so that they come to share one tree.
    """

    def __init__(self) -> None:
        self._trees: dict[str, Tree] = {}

    def parse(self, text: str) -> tuple[Tree, dict[str, str]]:
        """The tree, and the qualified names that its identifiers stand for. Raises SyntaxError."""
        identifiers: dict[str, str] = {}

        def replace(found: re.Match[str]) -> str:
            name = found[0]
            if name[0] == "_" and name not in identifiers:
                identifiers[name] = f"__q{len(identifiers)}".ljust(len(name.encode()), "_")
            return identifiers.get(name, name)

        text = _STRING_OR_QUALIFIED.sub(replace, text)
        if text not in self._trees:
            lengths = map(len, text.encode().splitlines(keepends=True))
            statements = _statements(_mend_strings(text))
            named = {x.name: x for x in statements if isinstance(x, (ast.ClassDef, ast.FunctionDef))}
            self._trees[text] = Tree(statements, [0, *accumulate(lengths)], named)
        return self._trees[text], {identifier: name for name, identifier in identifiers.items()}


def _mend_strings(text: str) -> str:
    """Make every string one that Python reads as its bytes."""

    def escape_name(found: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in found[0].encode())

    def mend_escape(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        byte = sum((ord(digit) - ord("0")) * weight for digit, weight in zip(found[1], (64, 8, 1)))
        return f"\\{byte % 256:03o}"

    return _ESCAPE.sub(mend_escape, _RAW_NAME.sub(escape_name, text))


def _statements(text: str) -> list[ast.stmt]:
    try:
        try:
            return ast.parse(text).body
        except SyntaxError:
            return ast.parse(_STRING_OR_KEYWORD_NAME.sub(_disguise, text)).body
    except (ValueError, MemoryError, RecursionError) as error:  # How Python reports a NUL or deep nesting.
        raise SyntaxError(str(error) or "too deeply nested") from None


def _disguise(found: re.Match[str]) -> str:
    """Python takes a keyword with a full-width letter for a name, and then normalises the letter."""
    word = found[0]
    return word if word[0] == '"' else chr(ord(word[0]) + _FULL_WIDTH) + word[1:]


def string_value(text: str) -> str:
    """PyTorch writes the bytes of a string as escapes, which Python has read as one character each."""
    try:
        return text if text.isascii() else text.encode("latin-1").decode()
    except UnicodeError:
        return text.encode(errors="replace").decode()


def dotted_name(node: ast.expr) -> str:
    """`ops.prim.dtype`, or nothing if the expression is not just names."""
    if isinstance(node, ast.Attribute):
        head = dotted_name(node.value)
        return head and f"{head}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def literal_value(node: ast.expr) -> Any:
    """The value of None, a bool, a number or a string, and NOT_LITERAL for any other expression."""
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str):
            return string_value(node.value)
        if isinstance(node.value, int):
            return node.value if node.value <= 2**63 else NOT_LITERAL
        return node.value if isinstance(node.value, float | complex | None) else NOT_LITERAL
    if isinstance(node, ast.Name):
        return _NAMED_NUMBERS.get(node.id, NOT_LITERAL)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        number = literal_value(node.operand)
        return -number if isinstance(number, (int, float, complex)) else NOT_LITERAL
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub)):
        real, imaginary = literal_value(node.left), literal_value(node.right)
        if isinstance(real, float) and isinstance(imaginary, complex):
            return complex(real, imaginary.imag if isinstance(node.op, ast.Add) else -imaginary.imag)
    return NOT_LITERAL
