"""Which blobs a net in blob form reads and writes, and which it still needs at each point."""

from collections.abc import Iterator

from xdsl.ir import Block

from ....dialects import caffe2
from ....dialects.caffe2 import IfOp, NetOp, WhileOp


def ops_of(block: Block) -> list[NetOp]:
    return caffe2.operators(block, caffe2.BLOBS)


def plain_ops(op: NetOp) -> Iterator[NetOp]:
    """The op itself, or for a branch or loop the other ops inside it, whose own lists cannot be trusted."""
    if isinstance(op, (IfOp, WhileOp)):
        yield from (plain for block in op.blocks for inner in ops_of(block) for plain in plain_ops(inner))
    else:
        yield op


def writes(op: NetOp) -> list[str]:
    return list(dict.fromkeys(name for plain in plain_ops(op) for name in plain.outputs))


class Liveness:
    """A blob is live where its value may yet be read. Only the blobs that matter to an op are kept for it."""

    def __init__(self, net: Block, outputs: list[str], watched: frozenset[str] = frozenset()) -> None:
        self.watched = watched
        self.after: dict[NetOp, set[str]] = {}
        """Of the watched blobs, and those that the op writes. For a loop: the blobs that it must carry."""
        self._summaries: dict[Block, tuple[list[str], set[str]]] = {}
        self.at_start = set(outputs)
        self._visit(net, self.at_start)

    def reads(self, block: Block) -> list[str]:
        """The blobs that a subnet may read before it writes them."""
        return self.summary(block)[0]

    def sure_writes(self, op: NetOp) -> set[str]:
        return self._effects(op)[1]

    def _visit(self, block: Block, live: set[str]) -> None:
        for op in reversed(ops_of(block)):
            needed = (
                live.union(op.inputs[:1], *map(self.reads, op.blocks)) if isinstance(op, WhileOp) else live
            )
            self.after[op] = needed.intersection([*writes(op), *self.watched])
            for inner in op.blocks:
                self._visit(inner, set(needed))
            read, written = self._effects(op)
            live.difference_update(written)
            live.update(read)

    def summary(self, block: Block) -> tuple[list[str], set[str]]:
        """What a net may read, and what it writes on every path."""
        if block not in self._summaries:
            read: dict[str, None] = {}
            written: set[str] = set()
            for inputs, outputs in map(self._effects, ops_of(block)):
                read.update((name, None) for name in inputs if name not in written)
                written.update(outputs)
            self._summaries[block] = list(read), written
        return self._summaries[block]

    def _effects(self, op: NetOp) -> tuple[list[str], set[str]]:
        """What an op may read, and what it surely writes."""
        if not isinstance(op, (IfOp, WhileOp)):
            return list(op.inputs), set(op.outputs)
        sure = {name: self.summary(block)[1] for name, block in op.subnets.items()}
        reads = {name: self.reads(block) for name, block in op.subnets.items()}
        if isinstance(op, IfOp):
            both = sure["then_net"] & sure.get("else_net", set())
            return [*op.inputs[:1], *(name for names in reads.values() for name in names)], both
        first = sure.get("cond_net", set())
        later = [name for name in (*op.inputs[:1], *reads["loop_net"]) if name not in first]
        return [*reads.get("cond_net", ()), *later], first
