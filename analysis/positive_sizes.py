"""Sizes that are not 0 in any run that PyTorch completes. A kernel that fails on those needs no guard."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block

from ..dialects import prim
from ..ir import program, sizes
from ..ir.sizes import Dim, Expr
from .conditions import Comparison, Condition, Reader
from .implications import Knowledge

_RESHAPES = ("aten.reshape", "aten.view", "aten._unsafe_view")


def note_positive_sizes(module: ModuleOp, main: Block) -> None:
    """The lowering forgets why: a -1 becomes a number, and a check becomes arithmetic."""
    known = Knowledge([*dict.fromkeys(_requirements(main))])
    subjects = {bound.subject for bound in known.bounds if isinstance(bound.subject, Expr)}
    subjects |= {sizes.symbol(name) for subject in subjects for name in sizes.symbols(subject)}
    found = {size.text for size in subjects if known.implies(Comparison(size, ">", 0))}
    program.put(module, program.POSITIVE_SIZES, sorted(found))


def _requirements(main: Block) -> Iterator[Condition]:
    reader = Reader(lambda _: None, specs_are_bound=True)
    for op in main.ops:
        if isinstance(op, prim.CheckOp):
            yield reader.condition(op.operands[0])
        elif op.name in _RESHAPES and isinstance(target := op.operands[1].owner, prim.ListOp):
            wanted = [reader.size(each) for each in target.operands]
            for size in wanted if -1 in wanted else ():  # Beside a 0, the -1 could be anything.
                yield from (Comparison(factor, "!=", 0) for factor in _factors(size))


def _factors(size: Dim) -> list[Expr]:
    if not isinstance(size, Expr):
        return []
    (monomial, *others) = size.terms
    return [size] if others else [Expr({(atom,): 1}) for atom in monomial]


class PositiveSizes:
    """What has been noted, and what follows from it."""

    def __init__(self, module: ModuleOp) -> None:
        noted = map(sizes.parse_dim, program.names(module, program.POSITIVE_SIZES))
        self._noted = {size for size in noted if isinstance(size, Expr)}
        self._raised = {size.name: sizes.add(size, 1) for size in self._noted if size.name}

    def __contains__(self, size: Dim) -> bool:
        if isinstance(size, Expr) and size not in self._noted:
            return sizes.at_most(1, sizes.evaluate(size.text, self._raised))
        return size in self._noted or sizes.at_most(1, size)
