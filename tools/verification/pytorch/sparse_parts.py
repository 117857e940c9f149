"""PyTorch's sparse tensors, by the parts that an ONNX file has for them."""

from collections.abc import Mapping
from typing import Any

from .tensors import like, torch


def is_sparse(value: object) -> bool:
    tensor: Any = value
    return torch.is_tensor(tensor) and tensor.layout != torch.strided


def parts_of(tensor: Any) -> dict[str, Any]:
    if tensor.is_sparse:
        parts = {"indices": tensor._indices(), "values": tensor._values()}
    elif tensor.is_sparse_csr:
        parts = {"offsets": tensor.crow_indices(), "indices": tensor.col_indices(), "values": tensor.values()}
    else:
        parts = {"offsets": tensor.ccol_indices(), "indices": tensor.row_indices(), "values": tensor.values()}
    sizes = {f"size{axis}": size for axis, size in enumerate(tensor.shape)}
    return {**parts, **sizes, "is_coalesced": not tensor.is_sparse or tensor.is_coalesced()}


def with_parts(tensor: Any, changed: Mapping[str, Any]) -> Any:
    """A new tensor. All change at once, since indices and values must agree on how many there are."""
    parts = parts_of(tensor)
    parts |= {name: x if torch.is_tensor(x) else like(parts[name], x) for name, x in changed.items()}
    held = parts["indices"], parts["values"], [parts[f"size{axis}"] for axis in range(tensor.dim())]
    if tensor.is_sparse:
        return torch.sparse_coo_tensor(*held, is_coalesced=parts["is_coalesced"], check_invariants=True)
    return torch.sparse_compressed_tensor(
        parts["offsets"], *held, layout=tensor.layout, check_invariants=True
    )
