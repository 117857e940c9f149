"""Custom operators without a lowering: the node that keeps one, and what else may help."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from xdsl.ir import Attribute, SSAValue

from ....analysis.custom_ops import SEEMS_TO_WRITE, seems_to_write
from ....dialects import onnx, prim
from ....dialects.onnx.builder import Value
from ....ir import types
from ....ir.literals import to_attribute
from ....support.diagnostics import CompileError
from .calling import NO_LOWERING, OnnxBuilder

# No runtime has a node for what PyTorch uses inside: its transforms, its kernels, and plain Python functions.
_OF_PYTORCH = """
    aten prim prims torch export profiler inductor fsdp c10d c10d_functional _c10d_functional
    quantized _quantized quantized_decomposed pt2e_quant torchao sparse semi_structured
    mkl mkldnn mkldnn_prepacked onednn prepacked metal_prepack vulkan_prepack
"""
_DROP = "drop it with --remove-ops if it only observes"


def refusal(op: prim.CustomOp) -> CompileError:
    """With only those remedies that can work for this op."""
    if seems_to_write(op):
        return CompileError(replace(NO_LOWERING, message=f"has no lowering to ONNX, and {SEEMS_TO_WRITE}"))
    if not op.results:
        return CompileError(NO_LOWERING).reworded(after=f", or {_DROP}")
    is_foreign = prim.operator_name(op).partition("::")[0] not in _OF_PYTORCH.split()
    keeping = ", or keep it as a custom node with --keep-custom-ops"
    return CompileError(NO_LOWERING).reworded(after=keeping * (is_foreign and _fits_a_node(op)))


def _fits_a_node(op: prim.CustomOp) -> bool:
    """Where the file records no type for a result, that of the first tensor is taken."""
    has_tensor = any(types.is_tensor(x.type) for x in op.operands)
    return all(map(_is_flat, op.operand_types)) and all(
        types.is_tensor(x) and (has_tensor or types.tensor_info(x)) for x in op.result_types
    )


def _is_flat(type: Attribute) -> bool:
    item = type.element if isinstance(type, types.ListType) else type
    return item != types.COMPLEX and not isinstance(item, (types.ListType, types.OptionalType))


def custom_node(b: OnnxBuilder, op: prim.CustomOp, arguments: list[Any]) -> Sequence[SSAValue]:
    """Run-time arguments become inputs, and the others attributes: `arg0`, `arg1`... or the keyword."""
    domain, _, op_type = prim.operator_name(op).partition("::")
    attributes = {"onnx.domain": to_attribute(domain), "onnx.op_type": to_attribute(op_type)}
    inputs: list[SSAValue] = []
    labels = [*(f"arg{position}" for position in range(len(arguments) - len(op.keywords))), *op.keywords]
    for position, each in enumerate(arguments):
        items = cast("Sequence[Any]", each) if isinstance(each, (list, tuple)) else [each]
        if items and all(isinstance(item, Value) for item in items):
            inputs += [item.ssa for item in items]
        elif items and all(isinstance(item, (int, float, str)) for item in items):
            attributes[labels[position]] = to_attribute(cast(object, each))
        elif items and each is not None:
            raise CompileError(f"has an argument, number {position + 1}, that a custom node cannot take")
    if not (op_type and (inputs or op.results)):
        raise CompileError(f"cannot be a node, which needs a name, and an input or an output; {_DROP}")
    if any(types.tensor_info(result.type) is None for result in op.results):
        raise CompileError("has a result of unknown type; register a lowering for it with --plugin")
    return b.add(
        onnx.CustomOp.create(operands=inputs, result_types=op.result_types, attributes=attributes)
    ).results
