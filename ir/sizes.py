"""Symbolic sizes: integer polynomials over the user's symbols, in one canonical form.

A `Dim` is a number, an `Expr`, or None where nothing is known. Every function here takes all three.
A symbol stands for any size from 0 up, so what follows from these rules holds for empty tensors too.
"""

import ast
import keyword
import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

_LONGEST_TEXT = 240  # Longer expressions count as unknown, which bounds the work on any model.


class _Atom(NamedTuple):
    """A symbol, or a function of sizes that no polynomial expresses. Its text identifies it."""

    text: str
    function: str
    low: float
    high: float
    arguments: "tuple[int | Expr, ...]" = ()


_Monomial: TypeAlias = tuple[_Atom, ...]
_Terms: TypeAlias = dict[_Monomial, int]


class Expr:
    """A size that is not a plain number. Equal expressions are equal sizes; unequal ones may be."""

    __slots__ = ("high", "low", "terms", "text")

    def __init__(self, terms: _Terms) -> None:
        self.terms = dict(sorted(terms.items(), key=_leading_first))
        self.text = "".join(_term_text(*term) for term in self.terms.items()).removeprefix("+")
        ranges = [_term_range(*term) for term in terms.items()]
        self.low, self.high = sum(low for low, _ in ranges), sum(high for _, high in ranges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    @property
    def atom(self) -> _Atom | None:
        (monomial, factor), *others = self.terms.items()
        return monomial[0] if not others and factor == 1 and len(monomial) == 1 else None

    @property
    def name(self) -> str | None:
        """The user's spelling, if this is a lone symbol."""
        if self.atom is None or self.atom.function:
            return None
        return self.text if self.text.isidentifier() else ast.literal_eval(self.text)


Dim: TypeAlias = int | Expr | None
Shape: TypeAlias = tuple[Dim, ...]


def _leading_first(term: tuple[_Monomial, int]) -> tuple[int, list[str]]:
    return -len(term[0]), [atom.text for atom in term[0]]


def _term_text(monomial: _Monomial, factor: int) -> str:
    parts = [str(abs(factor))] if abs(factor) != 1 or not monomial else []
    return ("-" if factor < 0 else "+") + "*".join(parts + [atom.text for atom in monomial])


def _term_range(monomial: _Monomial, factor: int) -> tuple[float, float]:
    low = high = factor
    for atom in monomial:
        corners = [a * b if a and b else 0 for a in (low, high) for b in (atom.low, atom.high)]
        low, high = min(corners), max(corners)
    return low, high


def _terms(dim: "int | Expr") -> _Terms:
    return dim.terms if isinstance(dim, Expr) else {(): dim}


def _collect(terms: Iterable[tuple[_Monomial, int]]) -> Dim:
    total: _Terms = {}
    for monomial, factor in terms:
        total[monomial] = total.get(monomial, 0) + factor
    total = {monomial: factor for monomial, factor in total.items() if factor}
    if not any(total):
        return total.get((), 0)
    if any(abs(factor) >= 2**64 for factor in total.values()):
        return None
    expr = Expr(total)
    return expr if len(expr.text) <= _LONGEST_TEXT else None


def _apply(function: str, arguments: "tuple[int | Expr, ...]", low: float, high: float) -> Dim:
    if function in ("//", "%"):
        sides = [f"({a})" if isinstance(a, Expr) and a.atom is None else str(a) for a in arguments]
        text = f"({function.join(sides)})"
    else:
        text = f"{function}({','.join(sorted(map(str, arguments)))})"
    return _collect([((_Atom(text, function, low, high, arguments),), 1)])


def symbol(name: str) -> Expr:
    plain = name.isidentifier() and name.isascii() and not keyword.iskeyword(name)
    return Expr({(_Atom(name if plain else repr(name), "", 0, math.inf),): 1})


def symbols(dim: Dim) -> set[str]:
    """The user's names in a size."""
    if not isinstance(dim, Expr):
        return set()
    if dim.name is not None:
        return {dim.name}
    parts = (part for term in dim.terms for atom in term for part in atom.arguments or [Expr({(atom,): 1})])
    return {name for part in parts for name in symbols(part)}


def bounds(dim: Dim) -> tuple[float, float]:
    if dim is None:
        return -math.inf, math.inf
    return (dim.low, dim.high) if isinstance(dim, Expr) else (dim, dim)


def add(a: Dim, b: Dim) -> Dim:
    if a is None or b is None:
        return None
    if isinstance(a, int) and isinstance(b, int):
        return a + b
    return _collect([*_terms(a).items(), *_terms(b).items()])


def sub(a: Dim, b: Dim) -> Dim:
    return add(a, mul(b, -1))


def mul(a: Dim, b: Dim) -> Dim:
    if a == 0 or b == 0:
        return 0
    if a is None or b is None:
        return None
    if isinstance(a, int) and isinstance(b, int):
        return a * b
    pairs = ((x, y) for x in _terms(a).items() for y in _terms(b).items())
    return _collect((tuple(sorted(m + n, key=lambda atom: atom.text)), f * g) for (m, f), (n, g) in pairs)


def product(dims: Iterable[Dim]) -> Dim:
    return reduce(mul, dims, 1)


def total(dims: Iterable[Dim]) -> Dim:
    return reduce(add, dims, 0)


def _exact_quotient(a: "int | Expr", b: "int | Expr") -> Dim:
    """Polynomial long division; None if it leaves a remainder."""
    lead, lead_factor = next(iter(_terms(b).items()))
    quotient: Dim = 0
    rest: Dim = a
    while rest != 0:
        if rest is None:
            return None
        monomial, factor = next(iter(_terms(rest).items()))
        atoms = list(monomial)
        for atom in lead:
            if atom not in atoms:
                return None
            atoms.remove(atom)
        if factor % lead_factor:
            return None
        step = _collect([(tuple(atoms), factor // lead_factor)])
        quotient, rest = add(quotient, step), sub(rest, mul(step, b))
    return quotient


def floordiv(a: Dim, b: Dim) -> Dim:
    if a is None or b is None or b == 0:
        return None
    if isinstance(a, int) and isinstance(b, int):
        return a // b
    if isinstance(b, int):
        return _floordiv_by_number(a, b) if b > 0 else floordiv(mul(a, -1), -b)
    if (exact := _exact_quotient(a, b)) is not None:
        return exact
    positive = bounds(a)[0] >= 0 and b.low >= 0
    return _apply("//", (a, b), 0 if positive else -math.inf, bounds(a)[1] if positive else math.inf)


def _floordiv_by_number(a: "int | Expr", b: int) -> Dim:
    whole = {m: f // b for m, f in _terms(a).items() if not m or f % b == 0}
    outside = _collect(whole.items())
    rest = sub(a, mul(outside, b))
    if not isinstance(rest, Expr):
        return None if rest is None else outside
    offset = rest.terms.get((), 0)
    inner = sub(rest, offset)
    if isinstance(inner, Expr) and inner.atom and inner.atom.function == "//":
        x, c = inner.atom.arguments
        if isinstance(c, int):  # (x // c + offset) // b needs only one division.
            return add(outside, floordiv(add(x, offset * c), b * c))
    low, high = (end if math.isinf(end) else end // b for end in bounds(rest))
    return add(outside, int(low) if low == high else _apply("//", (rest, b), low, high))


def mod(a: Dim, b: Dim) -> Dim:
    if a is None or b is None or b == 0:
        return None
    if isinstance(a, int) and isinstance(b, int):
        return a % b
    if isinstance(rest := sub(a, mul(floordiv(a, b), b)), int):
        return rest
    low, high = bounds(b)
    return _apply("%", (a, b), min(0, low + 1), max(0, high - 1))


def truncdiv(a: Dim, b: Dim) -> Dim:
    """Division toward zero, where it is known to agree with `floordiv`."""
    quotient = floordiv(a, b)
    if same(mul(quotient, b), a) or (bounds(a)[0] >= 0 and bounds(b)[0] >= 0):
        return quotient
    atoms = (atom for monomial in a.terms for atom in monomial) if isinstance(a, Expr) else ()
    for x, divisor in (atom.arguments for atom in atoms if atom.function == "%"):
        if divisor == b and a == sub(x, mod(x, b)):
            return floordiv(x, b)
    return None


def at_most(a: Dim, b: Dim) -> bool:
    """Whether a <= b is certain."""
    if bounds(sub(b, a))[0] >= 0:
        return True
    if isinstance(a, Expr) and a.atom and a.atom.function == "min":
        return b in a.atom.arguments
    return isinstance(b, Expr) and b.atom is not None and b.atom.function == "max" and a in b.atom.arguments


def minimum(a: Dim, b: Dim) -> Dim:
    if a is None or b is None:
        return None
    if at_most(a, b):
        return a
    return b if at_most(b, a) else _apply("min", (a, b), *map(min, bounds(a), bounds(b)))


def maximum(a: Dim, b: Dim) -> Dim:
    if a is None or b is None:
        return None
    if at_most(a, b):
        return b
    return a if at_most(b, a) else _apply("max", (a, b), *map(max, bounds(a), bounds(b)))


def broadcast(a: Dim, b: Dim) -> Dim:
    """The size that two sizes broadcast to, given that they do broadcast."""
    if a == 1 or (isinstance(b, int) and b != 1):
        return b
    if b == 1 or isinstance(a, int):
        return a
    if a is None or b is None:
        return None
    members = {*_broadcast_members(a), *_broadcast_members(b)}
    kept = sorted((m for m in members if not _is_capped_member(m, members)), key=str)
    return kept[0] if len(kept) == 1 else _apply("broadcast", tuple(kept), 0, math.inf)


def _broadcast_members(dim: "int | Expr") -> "tuple[int | Expr, ...]":
    atom = dim.atom if isinstance(dim, Expr) else None
    return atom.arguments if atom and atom.function == "broadcast" else (dim,)


def _is_capped_member(dim: "int | Expr", members: "set[int | Expr]") -> bool:
    """min(s, 512), the length of a slice of a table of positions, broadcasts with s to s.

    So does max(s, 0), since s is a size.
    """
    atom = dim.atom if isinstance(dim, Expr) else None
    if atom is None or atom.function not in ("min", "max"):
        return False
    x, y = atom.arguments
    caps = (cap for size, cap in ((x, y), (y, x)) if isinstance(cap, int) and size in members)
    return any(cap >= 1 if atom.function == "min" else cap <= 0 for cap in caps)


def same(a: Dim, b: Dim) -> bool:
    """Whether a == b is certain. Use this and not `==`, which takes two unknown sizes for equal."""
    return a is not None and a == b


def differ(a: Dim, b: Dim) -> bool:
    """Whether a != b is certain."""
    low, high = bounds(sub(a, b))
    return low > 0 or high < 0


def same_shape(a: Shape, b: Shape) -> bool:
    return a == b and None not in a


_FUNCTIONS: dict[object, Callable[[Dim, Dim], Dim]] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.FloorDiv: floordiv,
    ast.Mod: mod,
    "min": minimum,
    "max": maximum,
    "broadcast": broadcast,
}


def _value_of(text: str, values: Mapping[str, Dim]) -> Dim:
    def visit(node: ast.expr) -> Dim:
        match node:
            case ast.Constant(int(number)) if abs(number) < 2**64:
                return int(number)
            case ast.Name(name) | ast.Constant(str(name)):
                return values.get(name, symbol(name))
            case ast.UnaryOp(ast.USub(), operand):
                return mul(visit(operand), -1)
            case ast.BinOp(left, operator, right) if type(operator) in _FUNCTIONS:
                return _FUNCTIONS[type(operator)](visit(left), visit(right))
            case ast.Call(ast.Name(name), [_, *_] as arguments, []) if name in _FUNCTIONS:
                return reduce(_FUNCTIONS[name], map(visit, arguments))
            case _:
                raise SyntaxError

    return visit(ast.parse(text, mode="eval").body)


def formula(text: str) -> Dim:
    """The size that `text` spells, or None if it is no expression."""
    try:
        return _value_of(text, {}) if len(text) <= _LONGEST_TEXT else None
    except (SyntaxError, ValueError):
        return None


def evaluate(text: str, values: Mapping[str, Dim]) -> Dim:
    """The size that `text` spells, with `values` for its symbols. Text that is no expression is a name."""
    if not text:
        return None
    try:
        return _value_of(text, values) if len(text) <= _LONGEST_TEXT else symbol(text)
    except (SyntaxError, ValueError):
        return values.get(text, symbol(text))


@lru_cache(maxsize=4096)
def parse_dim(text: str) -> Dim:
    return evaluate(text, {})


def shape_text(shape: Shape) -> str:
    return "[" + ",".join("?" if dim is None else str(dim) for dim in shape) + "]"
