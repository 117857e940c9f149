"""The interpreter's heap, whose writes can be taken back at the end of a branch or a loop body."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from ....analysis.typed import Role, Typed
from ....ir.rewriting import Emitter
from ....support.diagnostics import CompileError
from .values import NO_MEMORY, Box, Memory, Object, Runtime, Slot


class Region(NamedTuple):
    """A branch or loop body. `writes` has the outer slots that it writes, with their values outside it.

    Once the region is left, it has their values inside instead.
    """

    start: int
    writes: dict[Slot, Any]


class Trace(NamedTuple):
    """What one run of a `prim.if` did. `taken` is None if that is decided at run time."""

    branch: Operation
    taken: bool | None
    ops: list[Operation]


class Heap(Emitter):
    def __init__(self) -> None:
        super().__init__()
        self.clock = 0
        self.regions: list[Region] = []
        self.saved_values: dict[Slot, Any] = {}
        """Of the slots in saved attributes that have been written."""
        self.written_memories: list[Memory] = []
        self.entering_loops: dict[Operation, set[Memory]] = {}
        """What outlasts the call, and is not yet written, among the values that each loop starts from."""
        self.peeled: set[Operation] = set()
        self.traces: list[Trace] = []
        self.frozen: list[Box | Object] = []

    def now(self) -> int:
        self.clock += 1
        return self.clock

    def box(self, content: Any) -> Box:
        return Box(Slot(content, self.now()))

    def runtime(self, ssa: SSAValue, typed: Typed | None, memories: frozenset[Memory] = NO_MEMORY) -> Runtime:
        born = self.now()
        if not memories and typed and typed.facts.contents is not None and typed.role is Role.TENSOR:
            memories = frozenset({Memory(born)})
        return Runtime(ssa, typed, born, memories)

    def is_outer(self, born: int) -> bool:
        return bool(self.regions) and born < self.regions[-1].start

    def write(self, slot: Slot, value: Any) -> None:
        if self.is_outer(slot.born):
            self.regions[-1].writes.setdefault(slot, slot.value)
        if slot.attribute:
            self.saved_values.setdefault(slot, slot.value)
        slot.value = value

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

    def store(self, box: Box, content: Any) -> Box:
        """Give a list or dict a new content, which may come in the box of another."""
        self.require_writable(box)
        self.write(box.slot, content.slot.value if isinstance(content, Box) else content)
        return box

    def traced(self, branch: Operation, condition: Any, run: Callable[[], Sequence[Any]]) -> list[Any]:
        ops = self._open[-1]
        count = len(ops)
        results, taken = list(run()), condition if isinstance(condition, bool) else None
        self.traces.append(Trace(branch, taken, ops[count:]))
        return results

    @contextmanager
    def region(self, block: Block) -> Generator[Region]:
        """Emit into `block`, and afterwards undo the writes to outer slots."""
        region = Region(self.now(), {})
        self.regions.append(region)
        try:
            with self.inside(block):
                yield region
        finally:
            self.regions.pop()
            for slot, outside in region.writes.items():
                region.writes[slot], slot.value = slot.value, outside
