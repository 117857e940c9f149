"""The start of a function, where its constants go so that every region can see them."""

from xdsl.ir import Block, Operation


class Prologue:
    def __init__(self, entry: Block) -> None:
        self._entry = entry
        self._last: Operation | None = None

    def add(self, op: Operation) -> None:
        if self._last is not None:
            self._entry.insert_op_after(op, self._last)
        elif self._entry.first_op is not None:
            self._entry.insert_op_before(op, self._entry.first_op)
        else:
            self._entry.add_op(op)
        self._last = op
