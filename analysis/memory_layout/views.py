"""What each view does to sizes, strides and offset."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.ir import OpResult, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import MEMBERWISE, ResultLayout, Rule
from ...dialects.prim.operands import UNKNOWN, constant_argument
from ...ir import sizes, types
from ...ir.sizes import Dim, Shape
from ...ir.traits import trait_of, viewed_operands
from ...ir.types import shape_of
from .index_arithmetic import Integers
from .strides import Strided

_SPLIT_AXES = {"vsplit": 0, "hsplit": 1, "dsplit": 2}
NO_END = 2**62


@dataclass(frozen=True)
class Step:
    """`op` takes a view of its first operand. If it gives a list, `result` comes from `unpack`."""

    op: AtenOp
    result: SSAValue
    unpack: prim.UnpackOp | None = None
    trip: Hashable = None
    """Stands for the earlier trip of a loop in which it was taken, if it was."""

    @property
    def rule(self) -> Rule | None:
        layout = trait_of(self.op, ResultLayout)
        return layout and layout.rule

    @property
    def name(self) -> str:
        return self.op.schema.base_name.removeprefix("aten.")

    @property
    def index(self) -> int:
        """Which of the list's tensors this is."""
        return self.result.index if isinstance(self.result, OpResult) else 0

    @property
    def sources(self) -> Sequence[SSAValue]:
        """The operands, or members of one, whose memory the result may share."""
        is_memberwise = self.unpack and self.op.schema.base_name in MEMBERWISE
        if is_memberwise and isinstance(items := self.op.operands[0].owner, prim.ListOp):
            return [items.operands[self.index]]
        return viewed_operands(self.op)

    @property
    def order(self) -> list[int] | None:
        """For each axis of a permuting view, the axis that it was."""
        shape, name = shape_of(self.result), self.name
        arguments = [constant_argument(self.op, each.name) for each in self.op.schema.arguments[1:]]
        if shape is None or any(each is UNKNOWN for each in arguments):
            return None
        order, rank = list(range(len(shape))), len(shape)
        if rank < 2 or name in ("t", "numpy_T", "matrix_H"):
            return order[::-1]
        if name == "permute":
            return [axis % rank for axis in arguments[0]]
        if name in ("movedim", "moveaxis"):
            sources, places = ([int(x) % rank for x in np.atleast_1d(each)] for each in arguments)
            order = [axis for axis in order if axis not in sources]
            for place, source in sorted(zip(places, sources)):
                order.insert(place, source)
            return order
        first, second = arguments or (-2, -1)
        order[first], order[second] = order[second], order[first]
        return order


def viewed(base: Strided, step: Step, integers: Integers) -> Strided | None:
    """Where the elements of the view lie, if those of its operand lie at `base`. None if that is unknown."""
    if step.rule in (Rule.SAME, Rule.ELEMENT):
        return base
    integers = integers.in_trip(step.trip) if step.trip else integers
    old, new = shape_of(step.op.operands[0]), integers.shape(step.result)
    if old is None or new is None or len(old) != len(base.shape):
        return None
    return _Viewer(base, step, new, integers).view()


@dataclass(frozen=True)
class _Viewer:
    base: Strided
    step: Step
    shape: Shape
    integers: Integers

    def view(self) -> Strided | None:
        base, step = self.base, self.step
        if step.rule is Rule.RESHAPE:
            return self._reshape()
        if step.rule is Rule.PERMUTE:
            order = step.order
            return None if order is None else self.base.permuted(order)
        if step.name in ("expand", "expand_as", "broadcast_to"):
            return self._expand()
        if step.name == "as_strided":
            return self._as_strided()
        if step.name in ("diagonal", "linalg_diagonal"):
            return self._diagonal()
        if step.name in _SPLIT_AXES:
            return self._piece(min(_SPLIT_AXES[step.name], len(base.shape) - 1))
        if (axis := self._axis("dimension" if step.name == "unfold" else "dim")) is None:
            return None
        if step.name == "select":
            return self._select(axis, self._position(axis, self._number("index")))
        if step.name == "slice":
            start, end = self._number("start", 0), self._number("end", NO_END)
            return self._slice(axis, start, end, self._number("step"))
        if step.name == "narrow":
            return self._along(axis, self._position(axis, self._number("start")), self._number("length"))
        if step.name == "unfold":
            return self._unfold(axis, self._number("size"), self._number("step"))
        return self._select(axis, step.index) if step.name == "unbind" else self._piece(axis)

    def _number(self, name: str, default: Dim = None) -> Dim:
        operand, constant = self.step.op.operand(name), constant_argument(self.step.op, name)
        if constant is None or isinstance(constant, int):
            return default if constant is None else constant
        return operand and self.integers.of(operand)

    def _axis(self, name: str) -> int | None:
        axis, rank = constant_argument(self.step.op, name), len(self.base.shape)
        return axis % rank if isinstance(axis, int) and rank else None

    def _position(self, axis: int, index: Dim) -> Dim:
        """An index, counted from the start."""
        size = self.base.shape[axis]
        if index is None or sizes.at_most(0, index):
            return index
        if sizes.at_most(index, -1):
            return sizes.maximum(sizes.add(size, index), 0)
        return self.integers.natural((index, size))

    def _along(self, axis: int, start: Dim, length: Dim, step: Dim = 1) -> Strided:
        shape, strides = list(self.base.shape), list(self.base.strides)
        offset = sizes.add(self.base.offset, sizes.mul(start, strides[axis]))
        shape[axis], strides[axis] = length, sizes.mul(strides[axis], step)
        return Strided(tuple(shape), tuple(strides), offset)

    def _select(self, axis: int, index: Dim) -> Strided:
        others = self.base.permuted([i for i in range(len(self.base.shape)) if i != axis])
        return others._replace(offset=self._along(axis, index, 1).offset)

    def _slice(self, axis: int, start: Dim, end: Dim, step: Dim) -> Strided:
        size, start = self.base.shape[axis], self._position(axis, start)
        if sizes.at_most(NO_END, end):
            end = size
        elif sizes.at_most(end, -1):
            end = sizes.add(size, end)
        else:
            end = sizes.minimum(self._position(axis, end), size)
        length = sizes.floordiv(sizes.add(sizes.sub(end, start), sizes.sub(step, 1)), step)
        return self._along(axis, start, self._length(axis, length), step)

    def _length(self, axis: int, computed: Dim) -> Dim:
        """The result's type allows for the empty case, or may not know, so a computed size says more."""
        typed = (shape_of(self.step.result) or ())[axis]
        return self.shape[axis] if isinstance(typed, int) or computed is None else computed

    def _unfold(self, axis: int, size: Dim, step: Dim) -> Strided:
        count = sizes.add(sizes.floordiv(sizes.sub(self.base.shape[axis], size), step), 1)
        shape, strides, offset = self._along(axis, 0, self._length(axis, count), step)
        return Strided((*shape, size), (*strides, self.base.strides[axis]), offset)

    def _piece(self, axis: int) -> Strided | None:
        step, where = self.step, self.step.op.operands[1]
        if step.unpack is None:
            return None
        if step.name in ("tensor_split", *_SPLIT_AXES) and where.type != types.INT:
            if (indices := self.integers.several(where)) is None:
                return None
            bounds = (0, *indices, NO_END)
            return self._slice(axis, bounds[step.index], bounds[step.index + 1], 1)
        earlier = (self.integers.shape(each) for each in step.unpack.results[: step.index])
        return self._along(
            axis, sizes.total(each[axis] if each else None for each in earlier), self.shape[axis]
        )

    def _diagonal(self) -> Strided | None:
        first, second, shift = self._axis("dim1"), self._axis("dim2"), self._number("offset")
        if first is None or second is None:
            return None
        down, across = self.base.strides[first], self.base.strides[second]
        shape, strides, offset = self.base.permuted(
            [i for i in range(len(self.base.shape)) if i not in (first, second)]
        )
        row, column = sizes.maximum(sizes.mul(shift, -1), 0), sizes.maximum(shift, 0)
        offset = sizes.total([offset, sizes.mul(row, down), sizes.mul(column, across)])
        return Strided((*shape, self.shape[-1]), (*strides, sizes.add(down, across)), offset)

    def _expand(self) -> Strided:
        added = len(self.shape) - len(self.base.shape)
        shape, strides = list(self.shape), list[Dim]([0] * len(self.shape))
        typed = self.integers.shape(self.step.op.operands[0]) or ()
        asked = self.integers.several(self.step.op.operands[1]) or self.shape
        for axis, (size, stride) in enumerate(zip(self.base.shape, self.base.strides), added):
            same = asked[axis] == -1 or typed[axis - added] in (shape[axis], asked[axis])
            if same or sizes.differ(size, 1):
                shape[axis], strides[axis] = size, stride
            elif size != 1 and stride != 0:
                strides[axis] = None
        return Strided(tuple(shape), tuple(strides), self.base.offset)

    def _as_strided(self) -> Strided | None:
        """It counts in memory, so it is understood only of an operand that is contiguous."""
        shape, strides = map(self.integers.several, self.step.op.operands[1:3])
        if shape is None or strides is None or len(strides) != len(shape) or not self.base.is_contiguous:
            return None
        offset = sizes.add(self.base.offset, self._number("storage_offset", 0))
        return Strided(shape, strides, offset)

    def _reshape(self) -> Strided | None:
        base, new = self.base, self.shape
        if self.step.name.startswith(("squeeze", "unsqueeze", "atleast")):
            kept = [size for size in base.shape if size != 1]
            if len(kept) == sum(size != 1 for size in new):
                return base.reshaped(tuple(1 if size == 1 else kept.pop(0) for size in new))
        unknown = [axis for axis, size in enumerate(shape_of(self.step.result) or ()) if size is None]
        if len(unknown) == 1:
            before, after = new[: unknown[0]], new[unknown[0] + 1 :]
            rest = sizes.floordiv(sizes.product(base.shape), sizes.product((*before, *after)))
            return base.reshaped((*before, rest, *after))
        typed = base._replace(shape=self.integers.shape(self.step.op.operands[0]) or ())
        return typed.reshaped(new)
