"""The sizes and indices of a program as polynomials, and what can be proved of them."""

from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any, cast

from xdsl.ir import BlockArgument, OpResult, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.onnx.builder import Facts
from ...ir import sizes, types
from ...ir.sizes import Dim, Expr, Shape
from ...support.diagnostics import CompileError
from ...support.dtypes import Kind
from ..sharing import is_unshared
from ..typed import Inference, Role, Typed, describe_value

_DEEPEST = 24
_MOST_CASES = 6
_LARGE_SIZE, _SMALL_INDEX = 40320, 97


class Integers:
    """What is not known gets a symbol of its own, so that it still equals itself."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._values: dict[SSAValue, Dim] = {}
        self._numbers: dict[Hashable, int] = {}
        self._trip: Hashable = None

    def in_trip(self, trip: Hashable) -> "Integers":
        """The same values in another trip of a loop, where what is not known may have been different."""
        other = copy(self)
        other._values, other._trip = {}, trip
        return other

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault((self._trip, key), len(self._numbers) + 1)

    def natural(self, key: Hashable) -> Dim:
        """A number of which it is known only that it is not negative."""
        return sizes.symbol(f"#{self._number(key)}")

    def _signed(self, value: SSAValue) -> Dim:
        return sizes.sub(self.natural(value), self.natural((value, "-")))

    def _size(self, dim: Dim, key: Hashable) -> Dim:
        return self.natural(key) if dim is None else dim

    def shape(self, tensor: SSAValue) -> Shape | None:
        info = types.tensor_info(tensor.type)
        if info is None or info.shape is None:
            return None
        return tuple(self._size(dim, (tensor, axis)) for axis, dim in enumerate(info.shape))

    def of(self, value: SSAValue, depth: int = 0) -> Dim:
        """An int, or the one element of a tensor. None for a tensor that may be written."""
        if types.is_tensor(value.type) and not is_unshared(value, may_be_written=False):
            return None
        if value not in self._values:
            found = self._computed(value, depth) if depth < _DEEPEST else None
            self._values[value] = self._signed(value) if found is None else found
        return self._values[value]

    def several(self, items: SSAValue) -> Shape | None:
        op = items.owner
        if isinstance(op, prim.ConstantOp) and op.value.__class__ is tuple:
            return op.value
        return tuple(map(self.of, op.operands)) if isinstance(op, prim.ListOp) else None

    def _computed(self, value: SSAValue, depth: int) -> Dim:
        op = value.owner
        if isinstance(value, BlockArgument):
            counts_trips = isinstance(value.block.parent_op(), prim.LoopOp) and value.index == 0
            return self.natural(value) if counts_trips else None
        if isinstance(op, prim.ConstantOp):
            return _element(describe_value(value))
        if not isinstance(op, AtenOp) or not isinstance(value, OpResult) or op.schema.written:
            return None
        try:
            operands = [self._described(each, depth + 1) for each in op.operands]
            return _element(self.inference.results(op.name, operands, len(op.results))[value.index])
        except CompileError:
            return None

    def _described(self, value: SSAValue, depth: int) -> Any:
        described = describe_value(value)
        if not isinstance(described, Typed) or described.role is Role.LIST:
            return described
        dtype, shape = described.facts.dtype, self.shape(value) or described.facts.shape
        contents = (self.of(value, depth),) if shape == () and dtype.kind is Kind.INTEGER else None
        return Typed(described.role, Facts(dtype, shape, contents))


class SampleIntegers(Integers):
    """One case of what is not known: large sizes, and indices that lie well apart."""

    def natural(self, key: Hashable) -> Dim:
        return _SMALL_INDEX * self._number(key)

    def _signed(self, value: SSAValue) -> Dim:
        return self.natural(value)

    def _size(self, dim: Dim, key: Hashable) -> Dim:
        return at_large_sizes(dim)


def _element(described: object) -> Dim:
    if isinstance(described, Typed) and described.facts.shape == () and described.facts.contents:
        described = described.facts.contents[0]
    return cast(Dim, described) if described.__class__ in (int, Expr) else None


def at_large_sizes(dim: Dim) -> int:
    if isinstance(dim, Expr):
        dim = sizes.evaluate(dim.text, dict.fromkeys(sizes.symbols(dim), _LARGE_SIZE))
    return dim if isinstance(dim, int) else _LARGE_SIZE


def at_unlike_sizes(*shapes: Shape) -> list[Shape]:
    """With another large number for each symbol."""
    dims = (dim for shape in shapes for dim in shape if isinstance(dim, Expr))
    names = sorted({name for dim in dims for name in sizes.symbols(dim)})
    values: dict[str, Dim] = {name: _LARGE_SIZE * (i + 2) for i, name in enumerate(names)}
    return [tuple(sizes.evaluate(x.text, values) if isinstance(x, Expr) else x for x in s) for s in shapes]


def differ_if_positive(a: Dim, b: Dim, positive: Iterable[Dim]) -> bool:
    """Whether a != b is certain, given that none of the sizes in `positive` is 0."""
    products = (next(iter(dim.terms)) for dim in positive if isinstance(dim, Expr) and len(dim.terms) == 1)
    names = (Expr({(atom,): 1}).name for product in products for atom in product)
    from_one = {name: sizes.add(sizes.symbol(name), 1) for name in names if name}
    gap = sizes.sub(a, b)
    return sizes.differ(sizes.evaluate(gap.text, from_one) if isinstance(gap, Expr) else gap, 0)


def is_at_most(a: Dim, b: Dim) -> bool:
    """`sizes.at_most`, which here also goes through the cases of a minimum, a maximum or a quotient."""
    return _is_natural(sizes.sub(b, a), _MOST_CASES)


def _is_natural(dim: Dim, depth: int) -> bool:
    if sizes.bounds(dim)[0] >= 0:
        return True
    for term, factor in dim.terms.items() if isinstance(dim, Expr) and depth else ():
        for i, atom in enumerate(term):
            others = term[:i] + term[i + 1 :]
            if atom.function not in ("min", "max", "//") or any(each.low < 0 for each in others):
                continue
            weight = Expr({others: factor}) if others else factor
            rest, (x, y) = sizes.sub(dim, Expr({term: factor})), atom.arguments
            if atom.function != "//":
                cases = (_is_natural(sizes.add(rest, sizes.mul(weight, each)), depth - 1) for each in (x, y))
                return any(cases) if (atom.function == "max") == (factor > 0) else all(cases)
            if isinstance(y, int):  # y * (x // y) lies from x - y + 1 to x, and an integer above -1 will do.
                worst = sizes.mul(weight, sizes.sub(x, y - 1) if factor > 0 else x)
                return _is_natural(sizes.total([sizes.mul(rest, y), worst, y - 1]), depth - 1)
    return False
