"""The operators that one call of a model runs, while it is being traced."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

from .structures import CONSTANTS, is_tensor, pytree, torch

_READ_FROM_TENSOR = re.compile(r"\b(u|zuf)\d+\b")  # Each call gets new symbols for those.


def text_of(value: object) -> str | None:
    """For comparing constants. To compare symbolic sizes themselves would add a guard."""
    if isinstance(value, (*CONSTANTS, Number, slice)):
        return _READ_FROM_TENSOR.sub("u", repr(value))
    return "tensor" if is_tensor(value) else None


def read_by(operator: str, operands: Sequence[Any]) -> Sequence[Any]:
    """Those whose values count. Of the others it takes only the type or the shape."""
    if operator.startswith("new_") or operator.endswith("_like"):
        return operands[1:]
    return operands[:1] if operator in ("to", "type_as", "expand_as", "view_as") else operands


class Recording(torch.overrides.TorchFunctionMode):
    """`steps` has each operator with its constants, and `on_inputs` those that depend on an input's values.

    `names` tells tensors apart that have the same shape. Its keys are their ids.
    """

    def __init__(self, inputs: Iterable[object], names: Mapping[int, str]) -> None:
        super().__init__()  # pyright: ignore[reportUnknownMemberType]
        self._names = names
        self._dependent = {id(x): x for x in inputs if is_tensor(x)}
        self.operands: list[object] = []
        self.steps: list[Hashable] = []
        self.on_inputs: list[Hashable] = []

    def __torch_function__(self, function: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        name: str = getattr(function, "__name__", "")
        made = [x for x in pytree.tree_leaves(args[0] if name == "__setitem__" else result) if is_tensor(x)]
        if made:
            operands = pytree.tree_leaves((args, kwargs))
            self.operands += operands
            self.steps.append((name, *map(self._described, operands)))
            if any(id(x) in self._dependent for x in read_by(name, operands)):
                self._dependent |= {id(x): x for x in made}
                self.on_inputs.append(self.steps[-1])
        return result

    def _described(self, operand: Any) -> str:
        return self._names.get(id(operand)) or text_of(operand) or operand.__class__.__name__
