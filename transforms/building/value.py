"""The values that passes on aten ops compute with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, TypeAlias, cast

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import prim
from ...dialects.onnx.builder import Facts
from ...dialects.onnx.builder.value import UNKNOWN_RANK, ValueBase
from ...ir import types
from ...ir.sizes import Shape
from ...ir.tensors import Array, tensor_data
from ...ir.traits import may_change
from ...support.diagnostics import CompileError
from ...support.dtypes import DType

Operand: TypeAlias = "AtenValue | Array | complex"


class Maker(Protocol):
    """What a value needs of the builder that made it."""

    def emit(self, name: str, /, *arguments: object, **keywords: object) -> Any: ...

    def facts_of(self, value: SSAValue, /) -> Facts: ...


def _operator(
    on_tensors: str, on_numbers: str = "", *, reflected: bool = False
) -> Callable[..., "AtenValue"]:
    def apply(value: "AtenValue", *others: Operand) -> "AtenValue":
        operands = (*others, value) if reflected else (value, *others)
        is_number = all(
            x.is_number if isinstance(x, AtenValue) else isinstance(x, int | float) for x in operands
        )
        return value.builder.emit(f"aten.{on_numbers or on_tensors if is_number else on_tensors}", *operands)

    return apply


class Sameness(int):
    """What `==` says of values. It is no mask, and `x * (x != 0)` must not pass for `x * True`."""

    def __repr__(self) -> str:
        return repr(bool(self))

    def refuse(self, *_: object) -> NoReturn:
        raise CompileError("== and != compare values of the IR; compare elements with b.aten.eq or b.aten.ne")

    def __rmul__(self, other: object) -> int:
        return self.refuse() if isinstance(other, int | float) else NotImplemented  # A list may repeat.

    __mul__ = __sub__ = __rsub__ = __invert__ = refuse


@dataclass(frozen=True, eq=False)
class AtenValue(ValueBase):
    """A tensor, or a number known only at run time. Its operators emit ops, and promote as in PyTorch.

    `==` asks whether two are the same value of the IR. Compare their elements with `b.aten.eq`.
    """

    ssa: SSAValue
    builder: Maker
    why_open: CompileError | None = None

    def __eq__(self, other: object) -> bool:
        return cast(bool, Sameness(isinstance(other, AtenValue) and self.ssa is other.ssa))

    def __ne__(self, other: object) -> bool:
        return cast(bool, Sameness(not self.__eq__(other)))

    def __hash__(self) -> int:
        return hash(self.ssa)

    def __repr__(self) -> str:
        return str(types.tensor_info(self.ssa.type) or self.ssa.type)

    @property
    def is_number(self) -> bool:
        return types.is_number(self.ssa.type)

    @property
    def _info(self) -> types.TensorInfo:
        if self.is_number and self.ssa.type in types.NUMBER_DTYPES:
            return types.TensorInfo(types.NUMBER_DTYPES[self.ssa.type], ())
        if (info := types.tensor_info(self.ssa.type)) is None:
            raise self.why_open or CompileError(f"a {self.ssa.type} has no known element type or shape")
        return info

    @property
    def dtype(self) -> DType:
        return self._info.dtype

    @property
    def shape(self) -> Shape:
        """Each size is an int, a symbolic expression or None. To compute with one, ask `b.size`."""
        if (shape := self._info.shape) is None:
            raise CompileError(UNKNOWN_RANK)
        return shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def facts(self) -> Facts:
        return self.builder.facts_of(self.ssa)

    @property
    def array(self) -> Array | None:
        """The elements of a weight or another constant tensor, read-only. None if they may change."""
        data = tensor_data(prim.constant_of(self.ssa))
        if data is None or may_change(self.ssa):
            return None
        elements = np.array(data.read())  # A copy, since torch.from_numpy would write to it all the same.
        elements.flags.writeable = False
        return elements

    @property
    def name(self) -> str | None:
        """The attribute path of a weight, such as `encoder.dense.weight`."""
        return self.ssa.owner.get("name") if isinstance(self.ssa.owner, prim.ConstantOp) else None

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)
    __floordiv__ = _operator("floor_divide", "floordiv")
    __rfloordiv__ = _operator("floor_divide", "floordiv", reflected=True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _operator("lt"), _operator("le"), _operator("gt"), _operator("ge")
    __and__ = __rand__ = _operator("bitwise_and", "__and__")
    __or__ = __ror__ = _operator("bitwise_or", "__or__")
    __neg__, __invert__ = _operator("neg"), _operator("bitwise_not")
    __abs__ = _operator("abs")


AtenSize: TypeAlias = int | AtenValue
AtenScalar: TypeAlias = int | float | AtenValue
