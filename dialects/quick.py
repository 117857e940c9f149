"""An `Operation` that behaves like xDSL's, and is quicker at the few things that passes do all the time.

This is the one place that knows xDSL's private fields, and the reason why its minor version is pinned.
"""

from abc import ABCMeta
from collections.abc import Mapping, Sequence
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


class _Result(OpResult):
    if not TYPE_CHECKING:
        __hash__, __eq__ = object.__hash__, object.__eq__
        type, owner = property(attrgetter("_type")), property(attrgetter("op"))


class QuickOperation(Operation, metaclass=_PlainInstanceCheck):
    if not TYPE_CHECKING:
        __hash__, __eq__ = object.__hash__, object.__eq__
        next_op = property(attrgetter("_next_op"))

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
        if operands:
            op._operands = _Values(operands)
            op._operand_uses = tuple([Use(op, i) for i in range(len(op._operands))])
            for operand, use in zip(op._operands, op._operand_uses):
                operand.add_use(use)
        if successors:
            op.successors = successors
        for region in regions:
            op.add_region(region)
        return op

    def is_ancestor(self, op: Any) -> bool:
        return super().is_ancestor(op) if self.regions else op is self
