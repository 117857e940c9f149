"""The guards of exports at several corners, as one short list of conditions.

A corner fixes some sizes to 0 or 1. A case tells of each size that occurs in one whether it is 0, 1 or more.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import TypeAlias

from .shapes import Corner, Formula, sympy

_Case: TypeAlias = dict[Formula, int]

_MORE = 2
_MOST_FIXED = 3  # Sizes in a corner of one guard.


@lru_cache(maxsize=4096)
def _truth(guard: Formula, values: frozenset[tuple[Formula, Formula]]) -> bool | None:
    try:
        answer = guard.xreplace({symbol: sympy.sympify(value) for symbol, value in values})
    except (ZeroDivisionError, AssertionError, TypeError):  # PyTorch's functions reject some operands.
        return None
    return bool(answer) if answer in (sympy.true, sympy.false) else None


def truth(guard: Formula, values: Mapping[Formula, Formula]) -> bool | None:
    """None if that depends on other sizes."""
    return _truth(guard, frozenset((x, values[x]) for x in guard.free_symbols if x in values))


@lru_cache(maxsize=1024)
def ruled_out(guard: Formula) -> list[Corner]:
    """The least corners that break the guard, unless it is an equation or asks for larger sizes."""
    symbols = sorted((symbol for symbol in guard.free_symbols if symbol.is_nonnegative), key=str)
    found: list[Corner] = []
    if isinstance(guard, sympy.Eq) or truth(guard, dict.fromkeys(symbols, _MORE)) is False:
        return found
    for count in range(1, _MOST_FIXED + 1):
        for chosen, sizes in product(combinations(symbols, count), product((1, 0), repeat=count)):
            corner: Corner = dict(zip(chosen, sizes))
            if not any(is_within(corner, each) for each in found) and truth(guard, corner) is False:
                found.append(corner)
    return found


def relations(guards: Sequence[Formula]) -> dict[Formula, Formula]:
    """The sizes that the guards make a formula of others, as that of a mask is past+seq."""
    spans = [sympy.expand(x.gts - x.lts) for x in guards if isinstance(x, sympy.Le | sympy.Ge)]
    zeros = [x.lhs - x.rhs for x in guards if isinstance(x, sympy.Eq)] + [x for x in spans if -x in spans]
    found: dict[Formula, Formula] = {}
    for zero in zeros:
        zero = sympy.expand(zero.subs(found))
        for symbol, sign in product(sorted(zero.free_symbols, key=str), (1, -1)):
            value = symbol - sign * zero
            if symbol.is_nonnegative and value.is_nonnegative and value.is_integer and not value.has(symbol):
                found = {other: x.subs(symbol, value) for other, x in found.items()} | {symbol: value}
                break
    return found


def is_about_corners(guard: Formula) -> bool:
    return truth(guard, {symbol: symbol + _MORE for symbol in guard.free_symbols}) is True


def is_within(inner: Corner, outer: Corner) -> bool:
    return outer.items() <= inner.items()


def conditions(exports: Sequence[tuple[Corner, list[Formula]]], symbols: Sequence[Formula]) -> list[Formula]:
    """Where these hold, the sizes are at the corner of some export, and meet its guards.

    The first export is the general one, and `symbols` are those of all corners.
    """
    rejected: list[_Case] = []
    undecided: dict[tuple[int, Formula], None] = {}
    for case in _cases({}, symbols):
        values = {symbol: symbol + _MORE if size == _MORE else size for symbol, size in case.items()}
        for index, (corner, guards) in enumerate(exports):
            if is_within(case, corner) and not any(_breaks(guard, case, values) for guard in guards):
                undecided |= {(index, guard): None for guard in guards if truth(guard, values) is None}
                break
        else:
            rejected.append(case)
    found = [_outside(case) for case in _widened(rejected, symbols)]
    for index, guard in undecided:
        corner = exports[index][0]
        if not any(each.subs(corner) == guard for each in found):
            # Where the guard is false for certain, the case is rejected or falls to another export.
            excused = [~_outside(each) for each in ruled_out(guard) if each.keys() <= {*symbols}]
            found.append(sympy.Or(_outside(corner), guard, *excused))
    return found


def _breaks(guard: Formula, case: _Case, values: Mapping[Formula, Formula]) -> bool:
    return truth(guard, values) is False or any(is_within(case, corner) for corner in ruled_out(guard))


def _cases(fixed: _Case, symbols: Sequence[Formula]) -> Iterator[_Case]:
    options = ([fixed[symbol]] if symbol in fixed else range(_MORE + 1) for symbol in symbols)
    return (dict(zip(symbols, sizes)) for sizes in product(*options))


def _widened(cases: list[_Case], symbols: Sequence[Formula]) -> list[_Case]:
    """The same cases, with no word of the sizes that do not matter."""
    found: list[_Case] = []
    for case in cases:
        if any(is_within(case, each) for each in found):
            continue
        for symbol in symbols:
            wider = {other: size for other, size in case.items() if other != symbol}
            if all(each in cases for each in _cases(wider, symbols)):
                case = wider
        found.append(case)
    return found


def _outside(case: _Case) -> Formula:
    return sympy.Or(*(x < _MORE if size == _MORE else sympy.Ne(x, size) for x, size in case.items()))
