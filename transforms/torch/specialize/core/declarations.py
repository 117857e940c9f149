"""What the old program declares of a result, which may be more than can be inferred."""

from xdsl.ir import Attribute, Operation

from .....analysis.typed import Role, Typed
from .....dialects import prim
from .....ir import sizes
from .....ir.sizes import Dim, Expr


class Declarations:
    """A name in a declared type means what it meant in the old arguments' types, whatever the specs say."""

    def __init__(self) -> None:
        self.sizes: dict[str, Dim] = {}
        """What the specs give for each of the arguments' names. None for a name that only they use."""

    def typed(self, type: Attribute, op: Operation) -> Typed | None:
        """What a result of `op` is by its declared type, if that is a tensor or a list of them."""
        typed = Typed.of_type(type)
        if typed is None or not (typed.role is Role.TENSOR or typed.facts.sequence):
            return None
        shape = typed.facts.shape and tuple(self._size(size, op) for size in typed.facts.shape)
        return Typed(typed.role, typed.facts._replace(shape=shape))

    def _size(self, size: Dim, op: Operation) -> Dim:
        if not isinstance(size, Expr):
            return size
        # Any other name stands for itself, except in a loop, where each trip may give it another value.
        varying = dict.fromkeys(sizes.symbols(size) if _is_in_loop(op) else ())
        return sizes.evaluate(size.text, varying | self.sizes)


def _is_in_loop(op: Operation | None) -> bool:
    return op is not None and (isinstance(op.parent_op(), prim.LoopOp) or _is_in_loop(op.parent_op()))


def narrowed(inferred: Typed | None, declared: Typed) -> Typed:
    """All that both tell. Where they disagree the declaration is stale or wrong, and does not count."""
    if inferred is None:
        return declared
    (dtype, ours), theirs = inferred.facts.info, declared.facts.shape
    if (inferred.role, dtype) != (declared.role, declared.facts.dtype) or theirs is None:
        return inferred
    if ours is not None:
        if len(ours) != len(theirs) or any(map(sizes.differ, ours, theirs)):
            return inferred
        theirs = tuple(b if a is None or isinstance(b, int) else a for a, b in zip(ours, theirs))
    return Typed(inferred.role, inferred.facts._replace(shape=theirs))
