"""State that is saved blank, as None or an empty tensor, and that some call creates.

Its inputs default to empty tensors. That tells blank from created if the state has a size that is fixed and
not 0. Otherwise one more input, `NAME.is_set`, tells.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from ....analysis.typed import Role, Typed
from ....dialects import prim
from ....ir import types
from ....ir.tensors import Dense, DenseAttr
from ....ir.types import TensorInfo
from ....support.dtypes import DType
from .arguments import NUMBER_READERS
from .compounds import Compound, assemble, split
from .machine import Machine
from .results import as_output
from .values import Choice, Columns, Runtime, tensor_facts

IS_SET = "is_set"

Blank: TypeAlias = TensorInfo | None
"""What was saved: an empty tensor of this type, or None."""


@dataclass(frozen=True)
class _Cell:
    """A tensor, or a number that is held in one."""

    info: TensorInfo
    is_number: bool = False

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

    @property
    def blank_shape(self) -> tuple[int, ...]:
        return tuple(size if isinstance(size, int) else 0 for size in self.port.shape or ())


@dataclass(frozen=True)
class _Parts:
    """A `Compound` of blueprints."""

    kind: Hashable
    labels: tuple[object, ...]
    parts: "tuple[Blueprint, ...]"


Blueprint: TypeAlias = _Cell | _Parts
"""What the state holds once it is created."""


def _is_blank(value: object, blank: Blank) -> bool:
    facts = tensor_facts(value)
    return value is None if blank is None else facts is not None and facts.info == blank


def widened(known: Blueprint | None, value: object, blank: Blank) -> Blueprint | None:
    """A blueprint that covers `value` too. None if there is none."""
    for option in value.options if isinstance(value, Choice) else (value,):
        if not _is_blank(option, blank):
            found = _blueprint(option)
            if (known := _join(known, found) if known and found else found) is None:
                return None
    return known


def _blueprint(value: object) -> Blueprint | None:
    if isinstance(value, (int, float)):
        return _Cell(TensorInfo(types.NUMBER_DTYPES[prim.literal_type(value)], ()), is_number=True)
    if isinstance(value, Runtime):
        typed: Typed | None = value.typed
        if typed is None or typed.role is Role.LIST or typed.facts.shape is None:
            return None
        # A symbol stands for a size in this call, and the next has sizes of its own.
        shape = tuple(size if isinstance(size, int) else None for size in typed.facts.shape)
        return _Cell(TensorInfo(typed.facts.dtype, shape), typed.role is Role.NUMBER)
    if isinstance(value, Columns) or (compound := split(value)) is None:
        return None
    parts = [part for part in map(_blueprint, compound.parts) if part]
    return _Parts(compound.kind, compound.labels, tuple(parts)) if len(parts) == len(compound.parts) else None


def _join(a: Blueprint, b: Blueprint) -> Blueprint | None:
    if isinstance(a, _Cell) and isinstance(b, _Cell):
        info = a.info.join(b.info)
        alike = (a.is_number, a.info.dtype) == (b.is_number, b.info.dtype) and info.shape is not None
        return _Cell(info, a.is_number) if alike else None
    if isinstance(a, _Cell) or isinstance(b, _Cell) or (a.kind, a.labels) != (b.kind, b.labels):
        return None
    parts = [part for part in map(_join, a.parts, b.parts) if part]
    return _Parts(a.kind, a.labels, tuple(parts)) if len(parts) == len(a.parts) == len(b.parts) else None


def _cells(name: str, blueprint: Blueprint) -> Iterator[tuple[str, _Cell]]:
    if isinstance(blueprint, _Cell):
        yield name, blueprint
    elif blueprint.kind in ("list", "dict"):  # Its one part is its content.
        yield from _cells(name, blueprint.parts[0])
    else:
        by_position = blueprint.kind in ("tuple", "items")
        for label, part in zip(
            range(len(blueprint.parts)) if by_position else blueprint.labels, blueprint.parts
        ):
            yield from _cells(f"{name}.{label}", part)


def _leaves(value: object) -> Iterator[object]:
    if (compound := split(value)) is None:
        yield value
    for part in compound.parts if compound else ():
        yield from _leaves(part)


class LazyState:
    """One such piece of state, in one run of the interpreter."""

    def __init__(self, machine: Machine, name: str, blueprint: Blueprint, blank: Blank) -> None:
        self.machine, self.blueprint, self.blank = machine, blueprint, blank
        self.cells = dict(_cells(name, blueprint))
        self.flag = f"{name}.{IS_SET}" if all(x.telling_axis is None for x in self.cells.values()) else None

    def enter(self, add_input: Callable[[str, TensorInfo, DenseAttr], Runtime]) -> object:
        """The value at the start of a call."""
        m, cells = self.machine, list(self.cells.values())
        ports = [
            add_input(name, x.port, _zeros(x.port.dtype, x.blank_shape)) for name, x in self.cells.items()
        ]
        if self.flag:
            flag = add_input(self.flag, TensorInfo(DType.BOOL, ()), _zeros(DType.BOOL, ()))
            is_set = m.emit(NUMBER_READERS[types.BOOL], flag)
        else:
            port, axis = next((x, c.telling_axis) for x, c in zip(ports, cells) if c.telling_axis is not None)
            is_set = m.emit("aten.ne.int", m.emit("aten.size.int", port, axis), 0)
        created = self._build(self.blueprint, iter([self._read(*each, is_set) for each in zip(cells, ports)]))
        blank = self.blank and m.emit("aten.zeros", list(self.blank.shape or ()), self.blank.dtype.torch)
        return m.branch(is_set, lambda: [created], lambda: [blank])[0]

    def _read(self, cell: _Cell, port: Runtime, is_set: Runtime) -> object:
        m, (dtype, shape) = self.machine, cell.held
        if cell.is_number:
            return m.emit(NUMBER_READERS[types.NUMBER_TYPES[dtype.kind]], port)
        if cell.telling_axis is None:
            return port
        # The model's operators get the fixed size back.
        sizes = [m.emit("aten.size.int", port, i) if x is None else x for i, x in enumerate(shape or ())]
        (tensor,) = m.branch(
            is_set,
            lambda: [m.emit("aten.view", port, sizes)],
            lambda: [m.emit("aten.zeros", sizes, dtype.torch)],
        )
        return m.emit("aten.view_as_complex", tensor) if cell.info.dtype.is_complex else tensor

    def _build(self, blueprint: Blueprint, leaves: Iterator[object]) -> object:
        if isinstance(blueprint, _Cell):
            return next(leaves)
        parts = [self._build(part, leaves) for part in blueprint.parts]
        return assemble(self.machine, Compound(blueprint.kind, blueprint.labels, parts), read_only=False)

    def leave(self, value: object) -> dict[str, Runtime]:
        """The next value of each input, if the call ends with `value`."""
        found = (
            self.machine.each_option(value, self._spread)
            if isinstance(value, Choice)
            else self._spread(value)
        )
        return dict(zip([*self.cells, *filter(None, [self.flag])], found))

    def _spread(self, value: object) -> list[Runtime]:
        m, cells, is_set = self.machine, self.cells.values(), not _is_blank(value, self.blank)
        if is_set:
            pairs = zip(cells, _leaves(value), strict=True)
            held = [m.emit("aten.view_as_real", x) if cell.info.dtype.is_complex else x for cell, x in pairs]
        else:
            held = [m.emit("aten.zeros", list(cell.blank_shape), cell.port.dtype.torch) for cell in cells]
        return [as_output(m, x) for x in (*held, *[is_set] * bool(self.flag))]


def _zeros(dtype: DType, shape: tuple[int, ...]) -> DenseAttr:
    return DenseAttr(Dense(dtype, shape, bytes(math.prod(shape) * dtype.itemsize)))
