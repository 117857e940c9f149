"""The strides and the offset of a tensor, as numbers of the program."""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import TypeAlias, cast

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....analysis.memory_layout import Layouts, step_to
from ....analysis.memory_layout.storage import viewed_tensors
from ....ir import types
from ....ir.sizes import Dim, Expr
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue

Condition: TypeAlias = bool | AtenValue

_OPS = {"//": "aten.floordiv", "%": "aten.remainder", "min": "prim.min", "max": "prim.max"}


def all_of(conditions: Iterable[Condition]) -> Condition:
    left = [each for each in conditions if each is not True]
    return not any(each is False for each in left) and (not left or reduce(lambda x, y: x & y, left))


def any_of(conditions: Iterable[Condition]) -> Condition:
    left = [each for each in conditions if each is not False]
    return any(each is True for each in left) or (bool(left) and reduce(lambda x, y: x | y, left))


class Geometry:
    """Of a tensor whose rank is known. None stands for what the layouts do not tell.

    The numbers are PyTorch's if the tensor has elements, except for the stride of an axis of size 1.
    """

    def __init__(self, b: TorchBuilder, layouts: Layouts, function: FuncOp, tensor: SSAValue) -> None:
        self.b, self.tensor = b, cast(AtenValue, b.wrap(tensor))
        self.strided = layouts.of(tensor).strides_for(layouts.integers.shape(tensor) or ())
        self._sources: dict[Dim, Callable[[], AtenSize]] = {}
        for each in (*viewed_tensors(layouts, tensor), *function.body.block.args):
            for axis, dim in enumerate(layouts.integers.shape(each) or ()):
                self._sources.setdefault(dim, partial(b.size, b.wrap(each), axis))
            step = step_to(each)
            for number in (x for x in (step.op.operands if step else ()) if x.type == types.INT):
                self._sources.setdefault(layouts.integers.of(number), partial(b.wrap, number))

    def size(self, axis: int) -> AtenSize:
        return self.b.size(self.tensor, axis)

    def stride(self, axis: int) -> AtenSize | None:
        return self._number(self.strided.strides[axis])

    def offset(self) -> AtenSize | None:
        return self._number(self.strided.offset)

    def has_elements(self) -> Condition:
        return self.b.aten.numel(self.tensor) > 0

    def is_dense(self, order: Iterable[int]) -> Condition | None:
        """Whether any elements lie without gaps, with the axes in this order from the innermost."""
        conditions: list[Condition] = []
        block: AtenSize = 1
        for axis in order:
            if (size := self.size(axis)) == 1:
                continue
            if (stride := self.stride(axis)) is None:
                return None
            conditions.append(any_of([self.b.aten.eq(size, 1), self.b.aten.eq(stride, block)]))
            block = block * size
        return all_of(conditions)

    def _number(self, dim: Dim) -> AtenSize | None:
        if not isinstance(dim, Expr):
            return dim
        if source := self._sources.get(dim):
            return source()
        if atom := dim.atom:
            return self._combined(_OPS[atom.function], atom.arguments) if atom.function in _OPS else None
        (atoms, factor), *others = dim.terms.items()
        if others:
            return self._combined("aten.add", [Expr({x: k}) if x else k for x, k in dim.terms.items()])
        return self._combined("aten.mul", [*(Expr({(x,): 1}) for x in atoms), *[factor] * (factor != 1)])

    def _combined(self, name: str, dims: Iterable[Dim]) -> AtenSize | None:
        found = [self._number(dim) for dim in dims]
        known = [each for each in found if each is not None]
        return reduce(partial(self.b.emit, name), known) if len(known) == len(found) else None
