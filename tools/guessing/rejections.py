"""Operands that PyTorch rejects although a lowering takes them, so that converting proves nothing."""

from collections.abc import Container, Iterator

from xdsl.dialects.builtin import ModuleOp

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.prim.operands import constant_argument
from ...ir.rewriting import ops_below
from ...ir.scopes import blocker_at
from ...ir.types import TensorInfo, tensor_info
from ...support.diagnostics import Blocker
from ...support.limits import MAX_RANK

_RANKS: dict[str, dict[str, Container[int]]] = {
    **{name: {"self": (1,), "vec2": (1,)} for name in ("outer", "ger")},
    **{name: {"batch1": (3,), "batch2": (3,)} for name in ("baddbmm", "addbmm")},
    **{f"index_{name}": {"index": (0, 1)} for name in ("select", "add", "copy", "fill")},
    "channel_shuffle": {"self": range(3, MAX_RANK + 1)},
    "meshgrid": {"tensors": (0, 1)},
    "stft": {"self": (1, 2)},
    "vander": {"x": (1,)},
}
_INTEGERS = {"one_hot": "self", "bincount": "self", "nll_loss": "target", "nll_loss_nd": "target"}
_KEY_PADDING = 1  # The mask_type of the fused attention layers.


def rejections(module: ModuleOp) -> Iterator[Blocker]:
    """Of a program that `specialize` has given its types."""
    for op in (op for op in ops_below(module) if isinstance(op, AtenOp)):
        name = op.schema.base_name.removeprefix("aten.").removesuffix("_")
        for role, ranks in _ranks(op, name).items():
            if any(x.shape is not None and len(x.shape) not in ranks for x in _infos(op, role)):
                yield blocker_at(op, f"its {role} has the wrong rank")
        if name in _INTEGERS and any(x.dtype.is_float for x in _infos(op, _INTEGERS[name])):
            yield blocker_at(op, f"its {_INTEGERS[name]} must hold integers")


def _ranks(op: AtenOp, name: str) -> dict[str, Container[int]]:
    if name == "pad" and constant_argument(op, "mode") != "constant":
        pads = constant_argument(op, "pad")
        return {"self": (len(pads) // 2 + 1, len(pads) // 2 + 2)} if pads.__class__ is tuple else {}
    return {"mask": (2,)} if constant_argument(op, "mask_type") == _KEY_PADDING else _RANKS.get(name, {})


def _infos(op: AtenOp, role: str) -> list[TensorInfo]:
    """Of the tensor that is passed as `role`, or of those in the list."""
    if (operand := op.operand(role)) is None:
        return []
    values = operand.owner.operands if isinstance(operand.owner, prim.ListOp) else [operand]
    return [info for value in values if (info := tensor_info(value.type))]
