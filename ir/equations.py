"""What the symbols in shapes stand for, given the sizes that those shapes have."""

from collections.abc import Iterable, Mapping, Sequence

from . import sizes
from .sizes import Dim, Expr


def solve(equations: Iterable[tuple[Dim, Dim]]) -> dict[str, Dim] | None:
    """The values of the symbols on the left that make each equal to its right, or None if there are none.

    `n+1` and 5 give n = 4. A symbol that the equations leave open, as `a+b` and 5 do, is left out.
    """
    wanted: dict[Expr, Dim] = {}
    for left, right in equations:
        if left is None or right is None:
            continue
        if (wanted.setdefault(left, right) if isinstance(left, Expr) else left) != right:
            return None
    values = values_from(wanted)
    settled = (left for left in wanted if sizes.symbols(left) <= values.keys())
    holds = all(sizes.evaluate(left.text, values) == wanted[left] for left in settled)
    return values if holds and all(sizes.bounds(value)[1] >= 0 for value in values.values()) else None


def values_from(wanted: Mapping[Expr, Dim]) -> dict[str, Dim]:
    """The values that the symbols must have, if there are any that give each size the wanted value."""
    values: dict[str, Dim] = {left.name: right for left, right in wanted.items() if left.name}
    while found := next(filter(None, (_isolated(*each, values) for each in wanted.items())), None):
        values |= found
    return values


def eliminate(zeros: Iterable[Expr], symbols: Sequence[str]) -> dict[str, Expr]:
    """For each size that is 0, the first of the `symbols` that it gives as a sum of others."""
    values: dict[str, Expr] = {}
    for zero in zeros:
        rest = sizes.evaluate(zero.text, values)
        for name in (name for name in symbols if name in sizes.symbols(rest)):
            own = sizes.symbol(name)
            for value in (sizes.sub(own, rest), sizes.add(own, rest)):
                if isinstance(value, Expr) and name not in sizes.symbols(value) and _is_sum(value):
                    others = {key: sizes.evaluate(x.text, {name: value}) for key, x in values.items()}
                    values = {key: x for key, x in others.items() if isinstance(x, Expr)} | {name: value}
            if name in values:
                break
    return values


def _is_sum(size: Expr) -> bool:
    """`past+seq` says more than `total`, but `total-seq` no more than `past`."""
    return all(factor > 0 for monomial, factor in size.terms.items() if monomial)


def _isolated(left: Expr, right: Dim, values: dict[str, Dim]) -> dict[str, Dim]:
    """The value of the one symbol that is still open, if `left` is linear in it."""
    if len(unknown := sizes.symbols(left) - values.keys()) != 1:
        return {}
    name = unknown.pop()
    offset = sizes.evaluate(left.text, {name: 0})
    slope = sizes.floordiv(sizes.sub(left, offset), sizes.symbol(name))
    if name in sizes.symbols(slope):
        return {}
    offset, slope = (None if each is None else sizes.evaluate(str(each), values) for each in (offset, slope))
    value = sizes.floordiv(sizes.sub(right, offset), slope)
    return {} if value is None else {name: value}
