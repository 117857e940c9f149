"""The heap, whose writes can be taken back at the end of a branch or a loop body. It also keeps the time."""

from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import NamedTuple

from xdsl.ir import Attribute, SSAValue

from .....analysis.typed import Role, Typed
from .....support.diagnostics import CompileError
from .....support.limits import MAX_EXTRA_STEPS
from .compounds import Compound
from .unfollowed import Unfollowed
from .values import (
    Box,
    Columns,
    Key,
    Memory,
    Object,
    Row,
    Runtime,
    Slot,
    Value,
    content_of,
    expect,
    make_tuple,
)


class _Region(NamedTuple):
    """A branch or loop body. `writes` has the outer slots that it writes, with their values outside it."""

    start: int
    writes: dict[Slot, Value]


class Heap:
    def __init__(self, program_size: int, boxes_are_values: bool) -> None:
        self.boxes_are_values = boxes_are_values
        """Whether no op can tell a list from a copy, as in a program that was specialized before."""
        self._clock = 0
        self._steps_left = 10 * program_size + MAX_EXTRA_STEPS
        self._regions: list[_Region] = []
        self.saved_values: dict[Slot, Value] = {}
        """Of the slots in saved attributes that have been written."""
        self.written_memories: list[Memory] = []
        self.frozen: list[Box | Object] = []
        self.unfollowed = Unfollowed()
        self.has_quantized = self.has_sparse = False
        """Until there is such a tensor, no op's operands need to be searched for one."""

    def now(self) -> int:
        self._clock += 1
        return self._clock

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise CompileError(
                f"the model's loops and lists take more than {MAX_EXTRA_STEPS:,} steps to work out"
            )

    def runtime(
        self, ssa: SSAValue, typed: Typed | None, memories: frozenset[Memory] = frozenset()
    ) -> Runtime:
        born = self.now()
        if not memories and typed and typed.facts.contents is not None and typed.role is Role.TENSOR:
            memories = frozenset({Memory(born)})
        return Runtime(ssa, typed, born, memories)

    def box(self, content: Value, read_only: bool = False) -> Box:
        return Box(Slot(content, self.now()), read_only)

    def object(self, type: Attribute, fields: Iterable[tuple[Key, Value]], read_only: bool = False) -> Object:
        born = self.now()
        return Object(type, born, {str(name): Slot(value, born) for name, value in fields}, read_only)

    def assemble(self, compound: Compound, read_only: bool) -> Value:
        kind, labels, parts = compound
        if isinstance(kind, Attribute):
            return self.object(kind, zip(labels, parts), read_only)
        if isinstance(kind, Row):
            return Columns(kind, tuple(expect(part, Runtime) for part in parts))
        if kind in ("list", "dict"):
            return self.box(parts[0], read_only)
        if kind == "entries":
            return dict(zip(labels, parts))
        return parts if kind == "items" else make_tuple(parts, labels)

    def write(self, slot: Slot, value: Value) -> None:
        if self.is_outer(slot.born):
            self._regions[-1].writes.setdefault(slot, slot.value)
        if slot.attribute:
            self.saved_values.setdefault(slot, slot.value)
        slot.value = value

    def store(self, box: Box, content: Value) -> Box:
        """Give a list or dict a new content, which may come in the box of another."""
        self.require_writable(box)
        self.write(box.slot, content_of(content))
        return box

    def freeze(self, container: Box | Object) -> None:
        if not container.read_only:
            container.read_only = True
            self.frozen.append(container)

    def require_writable(self, container: Box | Object) -> None:
        if container.read_only:
            raise CompileError(
                "changes a list, dict or object that a branch or loop has put in two places, "
                "or in a list of varying length; copy it first"
            )

    @property
    def is_in_region(self) -> bool:
        return bool(self._regions)

    def is_outer(self, born: int) -> bool:
        return bool(self._regions) and born < self._regions[-1].start

    @contextmanager
    def region(self) -> Generator[dict[Slot, Value]]:
        """Afterwards the writes to outer slots are undone, and the dict has what the region left in them."""
        writes: dict[Slot, Value] = {}
        self._regions.append(_Region(self.now(), writes))
        try:
            yield writes
        finally:
            self._regions.pop()
            for slot, outside in writes.items():
                writes[slot], slot.value = slot.value, outside
