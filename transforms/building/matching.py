"""Reading an aten op as the call that it stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from xdsl.ir import SSAValue

from ...dialects.aten import AtenOp
from ...dialects.aten.dimensions import DIMENSION_ARGUMENTS, from_zero, rank_for_dimensions
from ...support.dtypes import DType


@dataclass(frozen=True)
class Match:
    """Each argument is an attribute under its name in PyTorch's schema, with the default if it is left out.

    A constant comes as a Python value, a list as a list, and anything else as an `AtenValue`.
    """

    op: AtenOp
    _wrap: Callable[[SSAValue], Any]

    def __getattr__(self, name: str) -> Any:
        schema = self.op.schema
        if name not in schema.positions:
            raise AttributeError(f"there is no argument {name!r} in {schema.text}")
        if (operand := self.op.operand(name)) is not None:
            return self._wrap(operand)
        return as_list(schema.arguments[schema.positions[name]].default)

    def has(self, name: str, wanted: object) -> bool:
        """Whether an argument is that constant. A dimension may be counted from either end."""
        given, schema = getattr(self, name), self.op.schema
        wanted = wanted.torch if isinstance(wanted, DType) else as_list(wanted)
        if isinstance(wanted, int) and (
            length := schema.arguments[schema.positions[name]].type.required.length
        ):
            wanted = wanted if isinstance(given, int) else [wanted] * length  # As in `stride=1`.
        pair = given, wanted
        rank = rank_for_dimensions(self.op) if name in DIMENSION_ARGUMENTS else None
        given, wanted = (from_zero(each, rank) for each in pair) if rank else pair
        return bool(given == wanted)

    @property
    def result(self) -> Any:
        return self._wrap(self.op.result)


def as_list(value: object) -> object:
    """Constant lists are tuples in the IR."""
    return list(cast("tuple[object, ...]", value)) if isinstance(value, tuple) else value
