"""An `Operation` that behaves like xDSL's, and is quicker at the few things that passes do all the time.

This is the one place that knows xDSL's private fields, and the reason why its minor version is pinned.
"""

from abc import ABCMeta
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue, SSAValues, Use


class _PlainInstanceCheck(ABCMeta):
    """No class is ever registered as a virtual subclass of an op, so `isinstance` need not ask."""

    __instancecheck__ = type.__instancecheck__


class _Values(SSAValues[Any]):
    if not TYPE_CHECKING:
        __getitem__ = tuple.__getitem__


class _Operands(_Values):
    """The operands as they are now, in place of xDSL's live view, which costs two Python calls per read."""

    op: "QuickOperation"

    def __setitem__(self, index: int, value: SSAValue) -> None:
        self.op.set_operand(index, value)


class _Result(OpResult):
    if not TYPE_CHECKING:
        __hash__, __eq__ = object.__hash__, object.__eq__
        type, owner = property(attrgetter("_type")), property(attrgetter("op"))


class QuickOperation(Operation, metaclass=_PlainInstanceCheck):
    if not TYPE_CHECKING:
        __hash__, __eq__ = object.__hash__, object.__eq__
        next_op = property(attrgetter("_next_op"))
        operands = property(attrgetter("_operands"), lambda op, values: op._set_operands(values))

    @classmethod
    def create(
        cls,
        *,
        operands: Sequence[SSAValue] = (),
        result_types: Sequence[Attribute] = (),
        properties: Mapping[str, Attribute] = {},
        attributes: Mapping[str, Attribute] = {},
        location: LocationAttr | None = None,
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
    ) -> Self:
        op = cls.__new__(cls)
        op.properties, op.attributes = dict(properties), dict(attributes)
        op.location = UNKNOWN_LOC if location is None else location
        op.results = _Values([_Result(each, op, i) for i, each in enumerate(result_types)])
        op._set_operands(operands)
        if successors:
            op.successors = successors
        for region in regions:
            op.add_region(region)
        return op

    def _set_operands(self, values: Iterable[SSAValue]) -> None:
        operands = _Operands(values)
        for operand, use in zip(self._operands, self._operand_uses):
            operand.remove_use(use)
        operands.op, self._operands = self, operands
        self._operand_uses = uses = tuple([Use(self, i) for i in range(len(operands))])
        for operand, use in zip(operands, uses):
            operand.add_use(use)

    def set_operand(self, index: int, value: SSAValue) -> None:
        values, use = list(self._operands), self._operand_uses[index]
        values[index].remove_use(use)
        value.add_use(use)
        values[index] = value
        operands = _Operands(values)
        operands.op, self._operands = self, operands

    def is_ancestor(self, op: Any) -> bool:
        return super().is_ancestor(op) if self.regions else op is self
