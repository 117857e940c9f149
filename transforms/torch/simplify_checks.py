"""`simplify-checks`: few checks, each cheap, and each with its condition spelled out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, SSAValue
from xdsl.passes import ModulePass

from ...analysis.conditions import RELATIONS, Comparison, Condition, Junction, Reader, parts_of
from ...analysis.implications import Knowledge
from ...analysis.positive_sizes import note_positive_sizes
from ...dialects import prim
from ...ir import program, sizes, types
from ...ir.equations import eliminate
from ...ir.rewriting import erase, ops_below
from ...ir.size_names import is_made_up
from ...ir.sizes import Expr
from ..conversion.aten_to_onnx.aten_builder import AtenBuilder
from .remove_dead_code import remove_dead_code

_ATTENTION = 23
"""The opset that brings it."""
_COMPARISONS = {relation: f"{name}.int" for name, relation in RELATIONS.items()}
_FUNCTIONS = {
    "//": "aten.floordiv.int",
    "%": "aten.remainder.int",
    "min": "prim.min.int",
    "max": "prim.max.int",
}


@dataclass(frozen=True)
class SimplifyChecks(ModulePass):
    """Remove each `prim.check` that others imply, and spell the condition of the rest.

    A condition on sizes is computed anew from the sizes of the inputs, so that it waits for no tensor.
    Sizes that the checks hold equal are noted, so that the writer can give them one name.
    From opset 23, so are those that cannot be 0, which spares `Attention` a guard.
    A function whose checks all have their condition is done.
    """

    name = "simplify-checks"
    needs = ("inline", "specialize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in program.functions(op):
            checks = (each for each in ops_below(function) if isinstance(each, prim.CheckOp))
            if any("condition" not in check.attributes for check in checks):
                required = _Simplifier(function).visit(function.body.block, [])
                remove_dead_code(function)
                if program.functions(op) == [function]:
                    _note_equal_sizes(op, function, Knowledge(required).equations())
        if len(only := program.functions(op)) == 1 and program.get(op, program.TARGET_OPSET, 0) >= _ATTENTION:
            note_positive_sizes(op, only[0].body.block)


def _note_equal_sizes(module: ModuleOp, main: FuncOp, zeros: list[Expr]) -> None:
    """A made-up symbol gives way to one of the user's, and a later one to an earlier one."""
    shapes = (types.shape_of(argument) or () for argument in main.body.block.args)
    symbols = dict.fromkeys(
        name for shape in shapes for size in shape for name in sorted(sizes.symbols(size))
    )
    values = eliminate(zeros, sorted(symbols, key=is_made_up)[::-1])
    kept = (x for x in values.items() if is_made_up(x[0]) or not any(map(is_made_up, sizes.symbols(x[1]))))
    program.put(module, program.EQUAL_SIZES, [(name, size.text) for name, size in kept])


class _Simplifier:
    def __init__(self, function: FuncOp) -> None:
        inputs = function.body.block.args
        names = dict[SSAValue, str](zip(inputs, program.input_names(function)))
        self.reader = Reader(names.get, specs_are_bound=True)
        self.b = AtenBuilder()
        self.axes = {
            size.text: (argument, axis)
            for argument in reversed(inputs)
            for axis, size in enumerate(types.shape_in(argument.type) or ())
            if isinstance(size, Expr)
        }

    def visit(self, block: Block, outer: list[Condition]) -> list[Condition]:
        """Every check of a block must pass for any run to end well, so their order does not matter."""
        checks = [op for op in block.ops if isinstance(op, prim.CheckOp)]
        kept: dict[Condition, prim.CheckOp] = {}
        for check in checks:
            for condition in self._split(self.reader.condition(check.operands[0])):
                kept.setdefault(condition, check)
        for condition in reversed(list(kept)):
            if Knowledge([*outer, *(other for other in kept if other != condition)]).implies(condition):
                del kept[condition]
        for condition, check in kept.items():
            flag = self._flag(condition) if self._follows_from_inputs(condition) else check.operands[0]
            self.b.add(
                prim.CheckOp.make([flag], condition=self.reader.text(condition), message=check.get("message"))
            )
            self.b.insert_before(check)
        for check in checks:
            erase(check)
        for inner in (inner for op in block.ops for region in op.regions for inner in region.blocks):
            self.visit(inner, [*outer, *kept])
        return list(kept)

    def _split(self, condition: Condition) -> Sequence[Condition]:
        return parts_of(condition, "and") if self._follows_from_inputs(condition) else [condition]

    def _follows_from_inputs(self, condition: Condition) -> bool:
        if isinstance(condition, Comparison):
            return all(map(self._can_compute, (condition.left, condition.right)))
        return isinstance(condition, Junction) and all(map(self._follows_from_inputs, condition.parts))

    def _can_compute(self, size: int | Expr) -> bool:
        """Without a division by zero, from which a short circuit may have saved the original."""
        if isinstance(size, int):
            return abs(size) < 2**63
        return size.text in self.axes or all(
            atom.text in self.axes
            or (
                atom.function in _FUNCTIONS
                and all(map(self._can_compute, atom.arguments))
                and (atom.function in ("min", "max") or sizes.at_most(1, atom.arguments[1]))
            )
            for monomial in size.terms
            for atom in monomial
        )

    def _flag(self, condition: Condition) -> SSAValue:
        if isinstance(condition, Junction):
            join = partial(self.b.call, f"aten.__{condition.word}__.bool", type=types.BOOL)
            return reduce(join, map(self._flag, condition.parts))
        assert isinstance(condition, Comparison)
        left, right = self._size(condition.left), self._size(condition.right)
        return self.b.call(_COMPARISONS[condition.relation], left, right, type=types.BOOL)

    def _size(self, size: int | Expr) -> SSAValue:
        call = partial(self.b.call, type=types.INT)
        if isinstance(size, int):
            return self.b.constant(size)
        if size.text in self.axes:
            return call("aten.size.int", *self.axes[size.text])
        if size.atom is not None:
            return call(_FUNCTIONS[size.atom.function], *map(self._size, size.atom.arguments))
        return reduce(partial(call, "aten.add.int"), self._terms(size))

    def _terms(self, size: Expr) -> Iterator[SSAValue]:
        for monomial, factor in size.terms.items():
            factors = [Expr({(atom,): 1}) for atom in monomial] + [factor] * (factor != 1 or not monomial)
            yield reduce(partial(self.b.call, "aten.mul.int", type=types.INT), map(self._size, factors))
