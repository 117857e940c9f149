"""Whether `contiguous` or `reshape` gives a view, as a condition on the sizes at run time."""

from functools import reduce

from xdsl.ir import SSAValue

from ....analysis.aliases import Aliases
from ....analysis.memory_layout.result_layouts import wanted_order
from ....analysis.memory_layout.views import Step
from ....analysis.places import Place, View
from ....dialects.aten.layouts import Rule
from ....ir import types
from ....ir.sizes import Dim, Expr
from ....ir.types import shape_of
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder


def conditions_for_views(aliases: Aliases) -> dict[SSAValue, SSAValue]:
    """For each result that is a view or a copy, a new bool that says which, if the strides are known."""
    b, found = AtenBuilder(), dict[SSAValue, SSAValue]()
    for view in aliases.views_or_copies:
        if condition := _Condition(b, aliases, view.base).for_view(view.step):
            found[view.value] = condition
            b.insert_before(view.step.op.next_op or view.step.op)
        b.discard()
    return found


class _Condition:
    def __init__(self, b: AtenBuilder, aliases: Aliases, base: Place) -> None:
        self.b, self.integers, self.base = b, aliases.layouts.integers, base

    def for_view(self, step: Step) -> SSAValue | None:
        operand, new = step.op.operands[0], shape_of(step.result)
        if (shape := self.integers.shape(operand)) is None or new is None or self.base.value is not operand:
            return None
        strides = [self._number(x) for x in self.base.layout.strides_for(shape).strides]
        axes = [(self._size(operand, axis), stride) for axis, stride in enumerate(strides) if stride]
        if len(axes) < len(shape):
            return None
        if (order := wanted_order(step.op, len(shape))) is not None:
            return self._is_contiguous([axes[axis] for axis in order])
        if step.rule is not Rule.RESHAPE:
            return None
        return self._reshapes(axes, [self._size(step.result, axis) for axis in range(len(new))])

    def _is_contiguous(self, axes: list[tuple[SSAValue, SSAValue]]) -> SSAValue:
        holds, block = self.b.constant(True), self.b.constant(1)
        for size, stride in reversed(axes):
            holds = self._both(holds, self._any_equal((size, 1), (stride, block)))
            block = self._int("mul", block, size)
        return holds

    def _reshapes(self, axes: list[tuple[SSAValue, SSAValue]], new: list[SSAValue]) -> SSAValue:
        """Wherever the spacing of the elements changes, an axis of the new shape must begin."""
        starts = [self.b.constant(1)]
        for size in reversed(new):
            starts.append(self._int("mul", starts[-1], size))
        holds, block, even = self.b.constant(True), starts[0], starts[0]
        for size, stride in reversed(axes):
            holds = self._both(
                holds, self._any_equal((size, 1), (stride, even), *((block, x) for x in starts))
            )
            change = self._int("sub", self._int("mul", size, stride), even)
            is_long = self.b.call("prim.min.int", self._int("sub", size, 1), 1, type=types.INT)
            block, even = (
                self._int("mul", block, size),
                self._int("add", even, self._int("mul", is_long, change)),
            )
        return holds

    def _number(self, dim: Dim) -> SSAValue | None:
        """A stride, from the sizes of the tensors that the operand is a view of."""
        if not isinstance(dim, Expr):
            return None if dim is None else self.b.constant(dim)
        if size := self._measured(dim):
            return size
        total = self.b.constant(0)
        for atoms, factor in dim.terms.items():
            term = self.b.constant(factor)
            for atom in atoms:
                if (size := self._measured(Expr({(atom,): 1}))) is None:
                    return None
                term = self._int("mul", term, size)
            total = self._int("add", total, term)
        return total

    def _measured(self, dim: Expr) -> SSAValue | None:
        place = self.base
        while dim not in (shape := self.integers.shape(place.value) or ()):
            # A view that comes out of a branch was taken where it cannot be measured from here.
            if not isinstance(place, View) or place.base.value is not place.step.op.operands[0]:
                return None
            place = place.base
        return self._size(place.value, shape.index(dim))

    def _size(self, tensor: SSAValue, axis: int) -> SSAValue:
        return self.b.call("aten.size.int", tensor, axis, type=types.INT)

    def _int(self, name: str, a: SSAValue, b: SSAValue | int) -> SSAValue:
        return self.b.call(f"aten.{name}.int", a, b, type=types.INT)

    def _both(self, a: SSAValue, b: SSAValue) -> SSAValue:
        return self.b.call("aten.__and__.bool", a, b, type=types.BOOL)

    def _any_equal(self, *pairs: tuple[SSAValue, SSAValue | int]) -> SSAValue:
        tests = (self.b.call("aten.eq.int", *pair, type=types.BOOL) for pair in pairs)
        return reduce(lambda a, b: self.b.call("aten.__or__.bool", a, b, type=types.BOOL), tests)
