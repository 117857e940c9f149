"""Loops that start from an argument or from state, and whose values are written in place.

Only their first trip, or a run without trips, writes what the caller holds. With that trip taken out of
the loop, it is known which tensor each write reaches.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from ....dialects import prim
from .machine import Machine
from .values import Runtime

KeepLoop: TypeAlias = Callable[[object, int, list[object]], list[object]]
"""Leaves a loop in the program, from its condition, the trips that are done and the carried values."""


def keep_or_peel(
    m: Machine,
    op: prim.LoopOp,
    trips: object,
    condition: object,
    done: int,
    carried: list[object],
    keep: KeepLoop,
) -> Sequence[object]:
    def with_trips() -> list[object]:
        going, *values = m.run_block(op.blocks[0], [done, *carried])
        return values if going is False else keep(going, done + 1, values)

    if op in m.peeled:
        runs = m.emit("aten.__and__.bool", condition, m.emit("aten.gt.int", trips, done))
        return m.branch(runs, with_trips, lambda: carried)
    lasting = [
        {memory for memory in x.memories if memory.born == 0 and not memory.written_by}
        if isinstance(x, Runtime)
        else None
        for x in carried
    ]
    results = keep(condition, done, carried)
    for first, last, memories in zip(carried, results, lasting):
        if memories and first is not last:
            m.entering_loops.setdefault(op, set()).update(memories)
    return results
