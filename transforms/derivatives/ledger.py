"""The gradients that a sweep has found so far."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from .adjoints import FLAGS, Adjoint, flag_of, item_of, nothing, plus
from .builder import GradientBuilder


class Ledger:
    """A list of known length has no gradient of its own: its items have."""

    def __init__(self, b: GradientBuilder, varied: set[SSAValue]) -> None:
        self.b, self.varied = b, varied
        self.gradients: dict[SSAValue, Adjoint] = {}
        self.unpacked: dict[SSAValue, Sequence[Adjoint | None]] = {}
        """The gradients of the items of a list that an op has given, as long as it is only unpacked."""

    def __contains__(self, value: SSAValue) -> bool:
        return value in self.gradients or value in self.unpacked

    def add(self, value: SSAValue, adjoint: Adjoint | None) -> None:
        """One more term of a value's gradient."""
        if adjoint is None or value not in self.varied:
            return
        if isinstance(value.owner, prim.ListOp):
            for index, item in enumerate(value.owner.operands):
                self.add(item, item_of(self.b, adjoint, index) if item in self.varied else None)
        else:
            self.gradients[value] = plus(self.b, self.get(value), adjoint)

    def add_items(self, items: SSAValue, adjoints: Sequence[Adjoint | None]) -> None:
        if isinstance(items.owner, prim.ListOp):
            for item, adjoint in zip(items.owner.operands, adjoints, strict=True):
                self.add(item, adjoint)
        elif items in self:
            self.add(items, self._packed(items, adjoints))
        elif items in self.varied:
            self.unpacked[items] = adjoints

    def get(self, value: SSAValue) -> Adjoint | None:
        if value in self.unpacked:
            self.gradients[value] = self._packed(value, self.unpacked.pop(value))
        return self.gradients.get(value)

    def all(self) -> dict[SSAValue, Adjoint]:
        for value in list(self.unpacked):
            self.get(value)
        return self.gradients

    def _packed(self, items: SSAValue, adjoints: Sequence[Adjoint | None]) -> Adjoint:
        b = self.b
        parts = [each or nothing(b, b.item(items, index)) for index, each in enumerate(adjoints)]
        is_certain = all(each.arrived is None for each in parts)
        flags = None if is_certain else b.new_list(FLAGS, *(flag_of(b, each) for each in parts))
        return Adjoint(b.new_list(items.type, *(each.value for each in parts)), flags)


Sweep: TypeAlias = Callable[[Ledger, Sequence[Operation]], None]
"""Takes the gradients of what some ops give back to what they read."""
