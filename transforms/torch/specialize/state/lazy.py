"""State that is saved blank, as None or an empty tensor, and that some call creates.

Its inputs default to empty tensors. That tells blank from created if the state has a size that is fixed and
not 0. Otherwise one more input, `NAME.is_set`, tells.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from .....analysis.typed import Role, Typed
from .....dialects.onnx.builder import Facts
from .....ir import types
from .....ir.tensors import Dense, DenseAttr
from .....ir.types import TensorInfo
from .....support.dtypes import DType
from ..core.builder import Builder
from ..core.compounds import Compound, split
from ..core.join import Form, Group, Hole, Joiner
from ..core.values import UNSET, Choice, Row, Runtime, Value, options_of, tensor_facts
from ..entry.arguments import NUMBER_READERS
from ..entry.results import as_output

IS_SET = "is_set"
_FLAG = TensorInfo(DType.BOOL, ())

Blank: TypeAlias = TensorInfo | None
"""What was saved: an empty tensor of this type, or None."""


@dataclass(frozen=True)
class _Cell:
    """A tensor, or a number that is held in one."""

    info: TensorInfo
    is_number: bool

    @property
    def held(self) -> TensorInfo:
        """ONNX has no complex inputs."""
        dtype, shape = self.info
        return TensorInfo(dtype.real, (*(shape or ()), 2)) if dtype.is_complex else self.info

    @property
    def telling_axis(self) -> int | None:
        sizes = enumerate(self.held.shape or ())
        return next((axis for axis, size in sizes if isinstance(size, int) and size), None)

    @property
    def port(self) -> TensorInfo:
        sizes = enumerate(self.held.shape or ())
        return TensorInfo(self.held.dtype, tuple(None if i == self.telling_axis else x for i, x in sizes))


def _is_blank(value: Value, blank: Blank) -> bool:
    facts = tensor_facts(value)
    return value is None if blank is None else facts is not None and facts.info == blank


def widened(joiner: Joiner, known: Form, value: Value, blank: Blank) -> Form | None:
    """The form of the state once it is created, if it can hold `value` too. None if there is none."""
    for option in options_of(value):
        if not _is_blank(option, blank):
            found = _lasting(joiner, joiner.form_of(option))
            if found is None or (found := _lasting(joiner, joiner.join(known, found))) is None:
                return None
            known = found
    return None if known is UNSET else known


def _lasting(joiner: Joiner, form: Form) -> Form | None:
    """What holds of the form in later calls too. None unless inputs of fixed dtype and rank can hold it."""
    if isinstance(form, Group) and not isinstance(form.kind, Row):
        parts = [part for each in form.parts if (part := _lasting(joiner, each))]
        return replace(form, parts=tuple(parts)) if len(parts) == len(form.parts) else None
    typed = (hole := joiner.as_hole(form)) and hole.typed
    if typed is None or typed.role is Role.LIST or typed.facts.shape is None:
        return None
    # A symbol stands for a size in this call, and the next has sizes of its own.
    shape = tuple(size if isinstance(size, int) else None for size in typed.facts.shape)
    return Hole(Typed(typed.role, Facts(typed.facts.dtype, shape)))


def _cells(name: str, form: Form) -> Iterator[tuple[str, _Cell]]:
    if isinstance(form, Hole) and form.typed:
        yield name, _Cell(form.typed.facts.info, form.typed.role is Role.NUMBER)
    elif isinstance(form, Group) and form.kind in ("list", "dict"):  # Its one part is its content.
        yield from _cells(name, form.parts[0])
    elif isinstance(form, Group):
        labels = range(len(form.parts)) if form.kind in ("tuple", "items") else form.labels
        for label, part in zip(labels, form.parts):
            yield from _cells(f"{name}.{label}", part)


def _leaves(value: Value) -> Iterator[Value]:
    if (compound := split(value)) is None:
        yield value
    for part in compound.parts if compound else ():
        yield from _leaves(part)


class LazyState:
    """One such piece of state, in one run of the interpreter."""

    def __init__(self, b: Builder, name: str, form: Form, blank: Blank) -> None:
        self.b, self.form, self.blank = b, form, blank
        self.cells = dict(_cells(name, form))
        self.flag = f"{name}.{IS_SET}" if all(x.telling_axis is None for x in self.cells.values()) else None

    def enter(self, add_input: Callable[[str, TensorInfo, DenseAttr], Runtime]) -> Value:
        """The value at the start of a call."""
        b, cells = self.b, list(self.cells.values())
        ports = [add_input(name, x.port, _zeros(x.port)) for name, x in self.cells.items()]
        if self.flag:
            flag = add_input(self.flag, _FLAG, _zeros(_FLAG))
            is_set = b.emit(NUMBER_READERS[types.BOOL], flag)
        else:
            port, axis = next((x, c.telling_axis) for x, c in zip(ports, cells) if c.telling_axis is not None)
            is_set = b.emit("aten.ne.int", b.emit("aten.size.int", port, axis), 0)
        created = self._build(self.form, iter([self._read(*each, is_set) for each in zip(cells, ports)]))
        blank = self.blank and b.emit("aten.zeros", _least_shape(self.blank), self.blank.dtype.torch)
        return b.select(is_set, lambda: created, lambda: blank)

    def _read(self, cell: _Cell, port: Runtime, is_set: Value) -> Value:
        b, (dtype, shape) = self.b, cell.held
        if cell.is_number:
            return b.emit(NUMBER_READERS[types.NUMBER_TYPES[dtype.kind]], port)
        if cell.telling_axis is None:
            return port
        # The model's operators get the fixed size back.
        sizes = [
            x if isinstance(x, int) else b.emit("aten.size.int", port, i) for i, x in enumerate(shape or ())
        ]
        tensor = b.select(
            is_set, lambda: b.emit("aten.view", port, sizes), lambda: b.emit("aten.zeros", sizes, dtype.torch)
        )
        return b.emit("aten.view_as_complex", tensor) if cell.info.dtype.is_complex else tensor

    def _build(self, form: Form, leaves: Iterator[Value]) -> Value:
        if not isinstance(form, Group):
            return next(leaves)
        parts = [self._build(part, leaves) for part in form.parts]
        return self.b.heap.assemble(Compound(form.kind, form.labels, parts), read_only=False)

    def leave(self, value: Value) -> dict[str, Value]:
        """The next value of each input, if the call ends with `value`."""
        found = self.b.each_option(value, self._spread) if isinstance(value, Choice) else self._spread(value)
        return dict(zip([*self.cells, *filter(None, [self.flag])], found))

    def _spread(self, value: Value) -> list[Runtime]:
        b, cells, is_set = self.b, self.cells.values(), not _is_blank(value, self.blank)
        if is_set:
            pairs = zip(cells, _leaves(value), strict=True)
            held = [b.emit("aten.view_as_real", x) if cell.info.dtype.is_complex else x for cell, x in pairs]
        else:
            held = [b.emit("aten.zeros", _least_shape(cell.port), cell.port.dtype.torch) for cell in cells]
        return [as_output(b, x) for x in (*held, *[is_set] * bool(self.flag))]


def _least_shape(info: TensorInfo) -> tuple[int, ...]:
    return tuple(size if isinstance(size, int) else 0 for size in info.shape or ())


def _zeros(info: TensorInfo) -> DenseAttr:
    shape = _least_shape(info)
    return DenseAttr(Dense(info.dtype, shape, bytes(math.prod(shape) * info.dtype.itemsize)))
