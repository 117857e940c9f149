"""`canonicalize-aten`: the same ops for the same work, however the model was saved."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....ir import program
from . import aliases, arithmetic, attention, elementwise, norms, products, resizing, views, windows
from .driver import canonicalize

__all__ = [
    "aliases",
    "arithmetic",
    "attention",
    "elementwise",
    "norms",
    "products",
    "resizing",
    "views",
    "windows",
]


@dataclass(frozen=True)
class CanonicalizeAten(ModulePass):
    """Give traced, scripted and exported models one spelling: `conv2d`, `linear`, `layer_norm`, `reshape`.

    Copies and idle ops go, dimensions count from 0, and trailing defaults are left out. Ops are joined only
    within one scope, and those that a plug-in lowers stay. [The canonical form](canonical.md) has the rules.
    """

    name = "canonicalize-aten"
    needs = ("inline", "specialize", "functionalize", "differentiate")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        attention.open_fast_paths(op)
        for function in program.functions(op):
            canonicalize(function)
