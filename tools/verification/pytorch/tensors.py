"""Between PyTorch's values and arrays."""

from enum import Enum
from importlib import import_module
from typing import Any, cast

import numpy as np

from ....ir.tensors import Array
from ....support.dtypes import DType

torch: Any = import_module("torch")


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
