"""What the two ways of running a file in PyTorch have in common."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from xdsl.ir import Attribute

from ...ir.gradients import Request
from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..samples import Rejected

torch: Any = import_module("torch")

Feed: TypeAlias = Mapping[str, Any]
"""By the name of its spec: an array for each input, and a literal for what is frozen."""

Place: TypeAlias = tuple[str, ...]
"""The last part of the attribute of each module call. TorchScript records no more than that."""


class Probe(NamedTuple):
    """A tensor that PyTorch has computed. It `leaves` if it may be handed to another module."""

    place: Place
    leaves: bool
    value: Array


class Guarded(Rejected):
    """An assertion or a guard of the model rejects these inputs, and not some operator."""


@contextmanager
def loading(model: Path) -> Generator[None]:
    """Goes around PyTorch's own calls only, so that a bug of ours is not blamed on the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise CompileError(
            f"PyTorch cannot load {model}: {Rejected(error)}\n"
            "if it needs a package's operators or classes, import that in a file given with --plugin"
        ) from None


def no_input_for(name: str) -> CompileError:
    return CompileError(
        f"the ONNX model has no input for the argument '{name}'; "
        f"give the value that it was frozen to, with --input {name}=LITERAL"
    )


class Reference(ABC):
    """A saved model in PyTorch. `recorded` holds the example inputs in its file."""

    arguments: Mapping[str, Attribute]
    recorded: dict[str, Array]
    kept: Sequence[str] | None = None
    """The names of the results that a call gives, if not all."""
    gradients: Sequence[Request] = ()
    """Those that a call gives after its results."""
    states: Sequence[str] = ()
    is_training = False
    """Whether it has modules that are in training mode, and that `eval()` would take out of it."""

    @abstractmethod
    def reset(self) -> None:
        """Go back to the saved state."""

    def avoid_saturation(self) -> bool:
        """From the next `reset` on, take integer products that cannot saturate. False if nothing changes."""
        return False

    @abstractmethod
    def call(self, feed: Feed) -> list[Array]:
        """The results, flattened. Raises Rejected."""

    @abstractmethod
    def probe(self, feed: Feed) -> list[Probe]:
        """Call the model, and return every tensor that it computes, in order."""

    @abstractmethod
    def state(self, name: str) -> Array | None:
        """An attribute, or a part of one. None if it has not been created."""

    @abstractmethod
    def argument(self, name: str) -> list[Array]:
        """An argument, or a part of one, as the last call has left it. It is empty if that is gone."""


def to_array(value: Any) -> Array:
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    tensor = value.detach().cpu()
    tensor = tensor.dequantize() if tensor.is_quantized else tensor
    tensor = tensor.to_padded_tensor(0.0) if tensor.is_nested else tensor.to_dense()
    if tensor.dtype == torch.bfloat16:
        return tensor.float().numpy(force=True).astype(DType.BF16.numpy)
    return tensor.numpy(force=True).copy()


def to_tensor(value: Any) -> Any:
    """A copy, since the model may write to it."""
    if not isinstance(value, np.ndarray):
        return value.clone() if isinstance(value, torch.Tensor) else torch.tensor(value)
    array = cast(Array, value)
    if array.dtype.name == DType.BF16.long:
        return torch.from_numpy(array.astype(np.float32)).bfloat16()
    return torch.from_numpy(array.copy())


def like(saved: Any, value: Any) -> Any:
    """An input or a literal, in the form of the attribute that it replaces."""
    if isinstance(value, np.ndarray):
        return cast(Array, value).item() if isinstance(saved, (int, float)) else to_tensor(value)
    if not isinstance(saved, torch.Tensor) or value is None:
        return value
    tensor = to_tensor(value).to(saved.dtype)
    return tensor if tensor.dim() else tensor.expand_as(saved).clone()


def flatten(value: Any) -> list[Array]:
    """A result as the graph's outputs: containers spread out, and None dropped."""
    if isinstance(value, (torch.Tensor, np.ndarray, int, float)):
        return [to_array(value)]
    if isinstance(value, Enum):
        return flatten(value.value)
    if isinstance(value, dict):
        return flatten(list(cast("dict[Any, Any]", value).values()))
    if isinstance(value, (list, tuple)):
        return [leaf for item in cast("list[Any]", value) for leaf in flatten(item)]
    return flatten(getattr(value, "__dict__", {}))
