"""Running IR on PyTorch's own operators, for a part of a model that PyTorch cannot call by itself."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import types
from ....ir.tensors import tensor_data
from ....support.diagnostics import CompileError
from ...interpreter.torch_ops import ON_LISTS
from ...samples import Rejected
from ..reference import Guarded
from .tensors import to_tensor, torch

_OURS: dict[str, Callable[..., Any]] = {
    **ON_LISTS,
    "prim.with_history": lambda value, _: value,  # pyright: ignore[reportUnknownLambdaType]
    "prim.is_used": lambda *_: None,  # pyright: ignore[reportUnknownLambdaType]
}

Watcher = Callable[[Operation, Sequence[Any]], None]


def _ignore(*_: object) -> None:
    pass


class Kernels:
    """One run of a specialized function. `before` sees each op's operands, and `after` its results."""

    def __init__(self, before: Watcher = _ignore, after: Watcher = _ignore) -> None:
        self._before, self._after, self.values = before, after, dict[SSAValue, Any]()

    def run(self, block: Block, arguments: Sequence[Any]) -> list[Any]:
        self.values.update(zip(block.args, arguments, strict=True))
        for op in block.ops:
            self._before(op, operands := [self.values[each] for each in op.operands])
            if op is block.last_op:
                return operands
            self._after(op, results := self._results(op, operands))
            self.values.update(zip(op.results, results))
        return []

    def _results(self, op: Operation, operands: list[Any]) -> Sequence[Any]:
        match op:
            case prim.ConstantOp():
                return [_constant(op)]
            case prim.UninitializedOp():
                return [None]
            case prim.ListOp():
                return [operands]
            case prim.UnpackOp():
                return operands[0]
            case prim.CheckOp():
                if not operands[0]:
                    raise Guarded(op.get("message"))
                return []
            case prim.IfOp():
                return self.run(op.regions[0 if operands[0] else 1].block, [])
            case prim.LoopOp():
                most, going, *carried = operands
                for trip in count():
                    if not going or trip >= most:
                        break
                    going, *carried = self.run(op.regions[0].block, [trip, *carried])
                return carried
            case _:
                return _call(op, operands)


def _constant(op: prim.ConstantOp) -> Any:
    if (data := tensor_data(value := op.value)) is not None:
        return to_tensor(np.asarray(data.read()))
    if op.result.type == types.DEVICE:
        return torch.device("cpu")
    return list(value) if value.__class__ is tuple else value


def _call(op: Operation, operands: list[Any]) -> Sequence[Any]:
    name = prim.operator_name(op)
    try:
        overload = [*name.split("."), *["default"] * isinstance(op, AtenOp)][:3]
        function: Any = _OURS.get(name) or reduce(getattr, overload, torch.ops)
    except AttributeError:
        raise CompileError(
            f"PyTorch has no operator {name}, so it cannot run this part alone; verify without --extract"
        ) from None
    keywords = op.keywords if isinstance(op, prim.CustomOp) else ()
    if isinstance(op, AtenOp):
        keywords = [each.name for each in op.schema.arguments[: len(operands)] if each.keyword_only]
    positional = len(operands) - len(keywords)
    try:
        result = function(*operands[:positional], **dict(zip(keywords, operands[positional:])))
    except Exception as error:
        raise Rejected(error) from None
    return [result] if len(op.results) == 1 else result or ()
