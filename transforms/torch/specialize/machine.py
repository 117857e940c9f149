"""Running the old program op by op, each through the handler that is registered for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import program
from ....ir.op import yielded
from ....ir.scopes import refusal_at
from ....support.diagnostics import CompileError
from ....support.limits import MAX_EXTRA_STEPS
from ...conversion.aten_to_onnx.aten_types import TypeInference
from .residual import Residual, swapped
from .unfollowed import Unfollowed
from .values import UNDECIDED, Box, Gradients, Opaque

_F = TypeVar("_F", bound=Callable[..., Any])
ANY_OTHER = "*"


class _Handler(NamedTuple):
    function: Callable[..., Any]
    inspects: int | None


_HANDLERS: dict[str, _Handler] = {}


def handles(*names: str, inspects: int | None = None) -> Callable[[_F], _F]:
    """Register `function(machine, op, *operands)` for ops, by full name or as `aten.name.*`.

    It returns the result, a sequence if there are several, or NotImplemented to have the op emitted.
    If it looks only at its first `inspects` operands, the others may be choices, opaque or unset.
    """

    def register(function: _F) -> _F:
        _HANDLERS.update(dict.fromkeys(names, _Handler(function, inspects)))
        return function

    return register


def has_handler(op: Operation) -> bool:
    """Whether `specialize` may evaluate the op, so that it needs no lowering."""
    return op.name in _HANDLERS or (isinstance(op, AtenOp) and f"{op.schema.base_name}.*" in _HANDLERS)


class Survey(NamedTuple):
    """What is known of the old program before it runs."""

    size: int
    reads_gradient_flags: bool
    trainable: frozenset[str]

    @staticmethod
    def of(ops: Sequence[Operation]) -> "Survey":
        names = (
            name for op in ops if isinstance(op, prim.LoadedOp) for name in program.names(op, "trainable")
        )
        return Survey(len(ops), any(op.name == "prim.requires_grad" for op in ops), frozenset(names))


@dataclass
class Ranks:
    """Of the results that have a usual rank, but may have another: a squeezed slice, a custom op's."""

    are_assumed: bool = False
    """Whether they get the usual one, under a check."""
    are_open: bool = False
    """Whether there are any."""


class Machine(Residual):
    def __init__(self, module: ModuleOp, inference: TypeInference, survey: Survey, ranks: Ranks) -> None:
        super().__init__(module, inference)
        self.values: dict[SSAValue, Any] = {}
        self.steps_left = 10 * survey.size + MAX_EXTRA_STEPS
        self.unrolled = 1
        """How many copies the enclosing loops are making of the current op."""
        self.ranks = ranks
        self.unfollowed = Unfollowed()
        self.gradients = Gradients(survey.reads_gradient_flags, survey.trainable)

    def run_block(self, block: Block, arguments: Sequence[Any] = ()) -> list[Any]:
        """The values that the block yields."""
        self.values.update(zip(block.args, arguments))
        outer, last = self.op, block.last_op
        try:
            for op in block.ops:
                if op is not last:
                    self.run(op)
        finally:
            self.op = outer
        return [self.values[value] for value in yielded(block)]

    def run(self, op: Operation) -> None:
        self.op, values = op, self.values
        try:
            self.spend(1)
            results = self._apply(op, [values[operand] for operand in op.operands])
        except CompileError as error:
            raise refusal_at(op, error) from None
        values.update(zip(op.results, results))

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise CompileError(
                f"the model's loops and lists take more than {MAX_EXTRA_STEPS:,} steps to work out"
            )

    def _apply(self, op: Operation, operands: list[Any]) -> Sequence[Any]:
        handler = _HANDLERS.get(op.name)
        if handler is None and isinstance(op, AtenOp):
            handler = _HANDLERS.get(f"{op.schema.base_name}.*")
        for value in operands[: handler.inspects] if handler else operands:
            if value.__class__ is Box and value.slot.value.__class__ is Opaque:
                value = value.slot.value
            if value.__class__ in UNDECIDED:
                if isinstance(value, Opaque):
                    return [self._skip(op, operands, value)] * len(op.results)
                return self.on_undecided(
                    value,
                    len(op.results),
                    lambda option, old=value: self._apply(op, swapped(operands, old, option)),
                )
        if handler is not None and (result := handler.function(self, op, *operands)) is not NotImplemented:
            return [result] if len(op.results) == 1 else result or ()
        return _HANDLERS[ANY_OTHER].function(self, op, *operands)

    def _skip(self, op: Operation, operands: list[Any], opaque: Opaque) -> Opaque:
        """An op with an opaque operand is not run, so whatever it would change must turn opaque too."""
        if op.regions or isinstance(op, prim.CustomOp):
            raise opaque.refusal()
        written = op.schema.written if isinstance(op, AtenOp) else (0,) * isinstance(op, prim.SetAttrOp)
        result = self.unfollowed.skip(op, operands, opaque)
        for position in written:
            if isinstance(target := operands[position], Box):
                self.write(target.slot, replace(result, is_whole=False))
            elif isinstance(target, Opaque) and target.attribute:
                self.unfollowed.write(op, position, target)
            else:
                raise opaque.refusal()
        return result
