"""What can be told of a custom operator without its schema."""

from xdsl.ir import SSAValue

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..ir import types
from ..ir.traits import is_temporary

SEEMS_TO_WRITE = (
    "seems to write to an argument, which an ONNX node cannot do; make it return a new tensor, "
    "or export the model and call run_decompositions(), which records what it writes, "
    "or drop it with --remove-ops if it only observes"
)
_BLANKS = ("aten.empty", "aten.empty_like", "aten.new_empty")


def shared_tensors(op: prim.CustomOp) -> list[SSAValue]:
    """The operands through which a write could show elsewhere."""
    holders = (types.ListType, types.OptionalType)
    tensors = (
        x
        for x in op.operands
        if types.is_tensor(x.type) or (isinstance(x.type, holders) and "tensor" in str(x.type))
    )
    return [tensor for tensor in tensors if not is_temporary(tensor)]


def seems_to_write(op: prim.CustomOp) -> bool:
    """By its name, since it is called though nothing reads a result, or since it is handed a blank tensor."""
    if op.RENEWS in op.attributes:
        return False
    is_idle = all(result.first_use is None for result in op.results)
    is_named_so = op.get("operator").partition(".")[0].endswith("_")
    return any(is_idle or is_named_so or _is_blank(tensor) for tensor in shared_tensors(op))


def _is_blank(tensor: SSAValue) -> bool:
    maker = tensor.owner
    return isinstance(maker, AtenOp) and maker.schema.base_name in _BLANKS
