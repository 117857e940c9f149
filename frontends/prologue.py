"""The start of a function, where its constants go so that every region can see them."""

from xdsl.ir import Block, Operation

from ..ir.xdsl_internals import place


class Prologue:
    def __init__(self, entry: Block) -> None:
        self._entry = entry
        self._last: Operation | None = None

    def add(self, op: Operation) -> None:
        place([op], self._entry, self._entry.first_op if self._last is None else self._last.next_op)
        self._last = op
