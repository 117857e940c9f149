"""The table of handlers. What a handler gets and takes is in its annotations.

    @handles("aten.clear.t")
    def clear(heap: Heap, box: Box) -> None: ...

The first parameters ask for parts of the run by their class: the Heap, the Builder, the op. The others are
the operands, and one that is not of the kind that its parameter names is refused before the handler runs.
A handler returns the result, `Several` results, or NotImplemented to have the op emitted as it is.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import TypeVar, get_args

from xdsl.ir import Operation

from .....dialects.aten import AtenOp
from .values import Value, unexpected

_F = TypeVar("_F", bound=Callable[..., Value])
_KINDS = frozenset(get_args(Value))
ANY_OTHER = "*"


class Several(list[Value]):
    """All the results of an op, however many it has."""


class Handler:
    def __init__(self, function: Callable[..., Value], inspects: int | None) -> None:
        self._function, self.inspects = function, inspects
        *kinds, _ = function.__annotations__.values()
        parts = takewhile(lambda kind: not _KINDS.issuperset(get_args(kind) or [kind]), kinds)
        self._parts: list[type] = [Operation if issubclass(part, Operation) else part for part in parts]
        self._narrower = [(i, kind) for i, kind in enumerate(kinds[len(self._parts) :]) if kind != Value]

    def run(self, parts: Mapping[type, object], operands: list[Value]) -> Sequence[Value] | None:
        """The results of the op. None if the handler declines."""
        for position, kind in self._narrower:
            if position < len(operands) and not isinstance(operands[position], kind):
                raise unexpected(operands[position])
        result = self._function(*map(parts.__getitem__, self._parts), *operands)
        return None if result is NotImplemented else result if type(result) is Several else [result]


HANDLERS: dict[str, Handler] = {}
ON_QUANTIZED: dict[str, Handler] = {}
"""What replaces `HANDLERS` for an aten op that gets a quantized tensor. Here NotImplemented refuses."""
ON_SPARSE: dict[str, Handler] = {}
"""The same, for a sparse one."""


def handles(
    *names: str, inspects: int | None = None, table: dict[str, Handler] = HANDLERS
) -> Callable[[_F], _F]:
    """Register a handler for ops, by full name or as `aten.name.*`.

    If it looks only at its first `inspects` operands, the others may be choices, opaque or unset.
    """

    def register(function: _F) -> _F:
        table.update(dict.fromkeys(names, Handler(function, inspects)))
        return function

    return register


def on_quantized(*names: str) -> Callable[[_F], _F]:
    return handles(*names, table=ON_QUANTIZED)


def on_sparse(*names: str) -> Callable[[_F], _F]:
    return handles(*names, table=ON_SPARSE)


def find_handler(op: Operation, table: dict[str, Handler] = HANDLERS) -> Handler | None:
    """With one, `specialize` may evaluate the op, so that it needs no lowering."""
    return table.get(op.name) or (table.get(f"{op.schema.base_name}.*") if isinstance(op, AtenOp) else None)
