"""Scopes and locations for the ops of passes that know nothing of them, such as xDSL's own and PDL."""

from collections.abc import Generator
from contextlib import contextmanager

from xdsl.ir import Operation, SSAValue

from .rewriting import ops_below
from .scopes import stamp
from .xdsl_internals import ON_REPLACEMENT


@contextmanager
def inheriting(root: Operation) -> Generator[None]:
    """Ops made meanwhile get the scope and location of the op that they replace, where they have none.

    Those that replace nothing get them from their user, or else from the op that they follow.
    """
    settled, outer = set(ops_below(root)), ON_REPLACEMENT.get()

    def hand_down(origin: Operation, value: SSAValue) -> None:
        if outer:
            outer(origin, value)
        values = [value]
        while values:
            op = values.pop().owner
            if isinstance(op, Operation) and op not in settled:
                stamp(op, origin)
                settled.update(op.walk())
                values += [operand for inner in op.walk() for operand in inner.operands]

    token = ON_REPLACEMENT.set(hand_down)
    try:
        yield
    finally:
        ON_REPLACEMENT.reset(token)
    new = [op for op in ops_below(root) if op not in settled]
    for op in reversed(new):
        if user := next((use.operation for result in op.results for use in result.uses), None):
            stamp(op, user)
    for op in new:
        makers = [x.owner for x in op.operands if isinstance(x.owner, Operation)]
        for neighbour in filter(None, (*makers, op.prev_op)):
            stamp(op, neighbour)
