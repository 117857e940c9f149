"""The ranges of sizes that a program was exported for. Outside them it may take the wrong branch."""

from collections.abc import Sequence

from ...dialects import prim
from ...dialects.sizes import Expr
from ...dialects.types import BOOL, INT, shape_of
from .document import Json
from .emitter import Emitter

_LEAST_BOUND = 3  # PyTorch records 2 for any size, and then accepts 0 and 1 as well.
_UNBOUNDED = 2**62  # Early releases spell infinity as a number.


def check_ranges(emit: Emitter, names: Sequence[str], ranges: Json) -> None:
    """Make `main` raise for a size outside its range, as PyTorch does, so that such a spec is refused."""
    places = {
        dim.text: (name, argument, axis)
        for name, argument in reversed(list(zip(names, emit.entry.args)))
        for axis, dim in enumerate(shape_of(argument.type) or ())
        if isinstance(dim, Expr)
    }
    for symbol, (name, argument, axis) in places.items():
        for key, outside, words, least in (
            ("min_val", "lt", "least", _LEAST_BOUND),
            ("max_val", "gt", "most", 0),
        ):
            bound = ranges.get(symbol, {}).get(key)
            if not isinstance(bound, int) or not least <= bound < _UNBOUNDED:
                continue
            size = emit.call("aten.size.int", INT, argument, emit.constant(axis))
            condition = emit.call(f"aten.{outside}.int", BOOL, size, emit.constant(int(bound)))
            message = f"dimension {axis} of '{name}' was exported for sizes of at {words} {bound}"
            with emit.region() as refuse:
                emit.add(prim.RaiseOp.make([emit.constant(message)]))
                emit.end([])
            with emit.region() as accept:
                emit.end([])
            emit.add(prim.IfOp.make([condition], [], [refuse, accept]))
