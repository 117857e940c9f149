"""What a program requires of its inputs, as checks. Beyond that it may hold the wrong branch.

Only what PyTorch enforces on the saved file counts. Guards are Python text, which is parsed and never run.
"""

import ast
import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...dialects import prim
from ...ir import sizes, types
from ...ir.sizes import Expr
from ...ir.types import BOOL, INT
from ...support.diagnostics import CompileError
from . import arithmetic
from .document import Json, formula_of, parse_python
from .emitter import Emitter

_LEAST_BOUND = 3  # PyTorch records 2 for any size, and then accepts 0 and 1 as well.
_UNBOUNDED = 2**62  # Early releases spell infinity as a number.
_LONGEST_GUARD = 20_000
_FUNCTIONS: dict[type[ast.AST], str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.USub: "neg", ast.UAdd: "pos", ast.Not: "not"},
    **{ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
}
_CONSTANTS = {"math.inf": math.inf, "inf": math.inf, "math.nan": math.nan}


class Input(NamedTuple):
    """`formulas` has the file's own spelling of each size of a tensor, or of an int, that can vary."""

    name: str
    value: SSAValue
    formulas: dict[int | None, str]


class _Size(NamedTuple):
    input: Input
    axis: int | None

    def __str__(self) -> str:
        return (
            f"'{self.input.name}'" if self.axis is None else f"dimension {self.axis} of '{self.input.name}'"
        )

    def read(self, emit: Emitter) -> SSAValue:
        value = self.input.value
        return (
            value if self.axis is None else emit.call("aten.size.int", INT, value, emit.constant(self.axis))
        )


def _require(emit: Emitter, holds: SSAValue, message: str) -> None:
    emit.add(prim.CheckOp.make([holds], message=message))


def check_sizes(emit: Emitter, inputs: Sequence[Input], ranges: Json) -> None:
    """Sizes must lie in their ranges, and those that follow from one symbol must agree."""
    bounds = {formula_of(text): limits for text, limits in ranges.fields()}
    found = [(_Size(x, axis), formula_of(text)) for x in inputs for axis, text in x.formulas.items()]
    first: dict[str, tuple[_Size, Expr]] = {}
    # A plain symbol says most about the others.
    for size, formula in sorted(found, key=lambda pair: getattr(pair[1], "name", None) is None):
        if not isinstance(formula, Expr):
            continue
        linear = _linear(formula)
        other, its_formula = first.setdefault(linear[0] if linear else formula.text, (size, formula))
        if other is not size:
            _check_agreement(emit, size, formula, other, its_formula)
        if formula in bounds and (other is size or formula != its_formula):
            _check_range(emit, size, bounds[formula])


def _linear(formula: Expr) -> tuple[str, int, int] | None:
    """The symbol, the factor and the offset of `2*s0 + 1`."""
    offset = formula.terms.get((), 0)
    names, factor = sizes.symbols(formula), next(iter(formula.terms.values()))
    is_linear = len(names) == 1 and formula == sizes.add(sizes.mul(sizes.symbol(min(names)), factor), offset)
    return (min(names), factor, offset) if is_linear else None


def _check_agreement(emit: Emitter, size: _Size, formula: Expr, other: _Size, its_formula: Expr) -> None:
    left, right = size.read(emit), other.read(emit)
    relation = "equal"
    if formula != its_formula and (own := _linear(formula)) and (its := _linear(its_formula)):
        left, right = _scaled(emit, left, -own[2], its[1]), _scaled(emit, right, -its[2], own[1])
        spelled = (
            str(sizes.evaluate(each.text, {own[0]: sizes.symbol("k")})) for each in (formula, its_formula)
        )
        relation = " and ".join(spelled) + " for some k"
    _require(
        emit, emit.call("aten.eq.int", BOOL, left, right), f"{size} and {other} were exported as {relation}"
    )


def _scaled(emit: Emitter, value: SSAValue, offset: int, factor: int) -> SSAValue:
    moved = emit.call("aten.add.int", INT, value, emit.constant(offset))
    return emit.call("aten.mul.int", INT, moved, emit.constant(factor))


def _check_range(emit: Emitter, size: _Size, limits: Json) -> None:
    for key, inside, words, least in (("min_val", "ge", "least", _LEAST_BOUND), ("max_val", "le", "most", 0)):
        bound = limits.get(key).value
        if isinstance(bound, int) and least <= bound < _UNBOUNDED:
            holds = emit.call(f"aten.{inside}.int", BOOL, size.read(emit), emit.constant(int(bound)))
            kind = "values" if size.axis is None else "sizes"
            _require(emit, holds, f"{size} was exported for {kind} of at {words} {bound}")


def check_guards(emit: Emitter, inputs: Sequence[Input], guards: Sequence[Json]) -> None:
    """The conditions that the model's code met while it was exported."""
    for code in dict.fromkeys(each.of(str) for each in guards):
        guard = _Guard(emit, inputs)
        try:
            tree = parse_python(code, _LONGEST_GUARD) or ast.Module([], [])
            holds = arithmetic.convert(emit, guard.value(tree), BOOL)
        except (SyntaxError, CompileError):
            raise CompileError(
                f"the program holds only under a guard that cannot be checked: {code[:200]}; if your inputs "
                "meet it, set the program's example_inputs to None before saving, which turns guards off"
            ) from None
        _require(emit, holds, f"the model was exported for {ast.unparse(guard.visit(tree))}")


class _Guard(ast.NodeTransformer):
    """Computes a guard, and then respells it with the names of the inputs."""

    def __init__(self, emit: Emitter, inputs: Sequence[Input]) -> None:
        self.emit, self.inputs = emit, inputs
        self.spellings: dict[ast.AST, str] = {}

    def visit(self, node: ast.AST) -> ast.AST:
        return ast.Name(self.spellings[node]) if node in self.spellings else self.generic_visit(node)

    def value(self, node: ast.AST) -> SSAValue:
        match node:
            case ast.Module([ast.Expr(whole)]):
                return self.value(whole)
            case ast.Constant(bool() | float() as number):
                return self.emit.constant(number)
            case ast.Constant(int(number)):
                return self.emit.constant(number if abs(number) < 2**63 else float(number))
            case ast.Name() | ast.Attribute() if ast.unparse(node) in _CONSTANTS:
                return self.emit.constant(_CONSTANTS[ast.unparse(node)])
            case ast.Subscript(ast.Call(ast.Attribute(source, "size"), [], []), ast.Constant(int(axis))):
                tensor = self._input(source, is_tensor=True)
                self.spellings[node] = f"{tensor.name}.size({axis})"
                return _Size(tensor, axis).read(self.emit)
            case ast.Subscript() | ast.Attribute():
                number = self._input(node, is_tensor=False)
                self.spellings[node] = number.name
                return number.value
            case ast.BoolOp(operator, parts):
                return self._short_circuit(isinstance(operator, ast.And), parts)
            case ast.IfExp(test, then, otherwise):
                return self._apply("ite", [self._flag(test), self.value(then), self.value(otherwise)])
            case ast.Call(function, [_, *_] as arguments, []):
                name = arithmetic.function_name(ast.unparse(function)) or ast.unparse(function)
                values = list(map(self.value, arguments))
                if name in ("min", "max"):
                    return reduce(lambda a, b: self._apply(name, [a, b]), values)
                return self._apply(name, values)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self._apply(_FUNCTIONS.get(type(operator), ""), [self.value(left), self.value(right)])
            case ast.UnaryOp(operator, operand):
                return self._apply(_FUNCTIONS.get(type(operator), ""), [self.value(operand)])
            case _:
                raise SyntaxError

    def _apply(self, function: str, operands: list[SSAValue]) -> SSAValue:
        return arithmetic.compute(self.emit, function, operands)

    def _flag(self, node: ast.expr) -> SSAValue:
        return arithmetic.convert(self.emit, self.value(node), BOOL)

    def _short_circuit(self, is_and: bool, parts: Sequence[ast.expr]) -> SSAValue:
        first = self._flag(parts[0])
        if len(parts) == 1:
            return first
        with self.emit.region() as open:
            self.emit.end([self._short_circuit(is_and, parts[1:])])
        with self.emit.region() as settled:
            self.emit.end([self.emit.constant(not is_and)])
        return self.emit.add(
            prim.IfOp.make([first], [BOOL], [open, settled] if is_and else [settled, open])
        ).result

    def _input(self, node: ast.expr, is_tensor: bool) -> Input:
        by_name = {each.name: each for each in self.inputs if types.is_tensor(each.value.type) == is_tensor}
        for name in input_names(node, [each.name for each in self.inputs]):
            if name in by_name:
                return by_name[name]
        raise SyntaxError


def input_names(source: ast.expr, inputs: Sequence[str]) -> Iterator[str]:
    """What an input may be called. A guard can reach it through `*args`, `**kwargs` or a flat list."""
    path = _path(source)
    yield ".".join(path)
    yield ".".join(path).replace(".", "_", 1)
    if path[0] == "flat_args" and len(path) == 2 and path[1].isdecimal():
        yield from inputs[int(path[1]) :][:1]
    yield ".".join(path[1:])


def _path(node: ast.expr) -> list[str]:
    """`x`, `a`, `0` for `L['x'].a[0]`."""
    match node:
        case ast.Subscript(ast.Name("L"), ast.Constant(key)):
            return [str(key)]
        case ast.Subscript(outer, ast.Constant(key)) | ast.Attribute(outer, key):
            return [*_path(outer), str(key)]
        case _:
            raise SyntaxError
