from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from ...analysis.promotion import Operand, Plan, Tier, tier_of
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir.rewriting import erase_unused, rewrite
from ...ir.tensors import DenseAttr, tensor_data
from ...ir.types import NONE, NUMBER_DTYPES, dtype_of, is_number, tensor_info, tensor_type
from ...support.dtypes import DType
from ..conversion.aten_to_onnx.aten_builder import AtenBuilder
from ..conversion.aten_to_onnx.lowering_table import find_lowering


@dataclass(frozen=True)
class ScalarTypeAnalysis(ModulePass):
    """Make PyTorch's type promotion explicit, so that the operands of an op have one dtype.

    Tensors get an `aten.to.dtype`, and run-time numbers an `aten.scalar_tensor`. A constant number
    gets a new constant for each type that its uses need, and is itself left as it is.
    """

    name = "scalar-type-analysis"
    needs = ("inline", "specialize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        rewrite(op, _Builder(), _promote)
        erase_unused(op, lambda each: isinstance(each, (prim.ConstantOp, prim.ListOp)))


class _Builder(AtenBuilder):
    def __init__(self) -> None:
        super().__init__()
        self.block: Block | None = None
        self.find_lowering = cache(find_lowering)
        self._retyped: dict[tuple[Block | None, SSAValue, DType], SSAValue] = {}

    def retyped(self, constant: prim.ConstantOp, dtype: DType) -> SSAValue:
        """Uses in one block that need the same type share the new constant."""
        key = self.block, constant.result, dtype
        if key not in self._retyped:
            data = tensor_data(constant.value)
            with np.errstate(all="ignore"):
                array = np.asarray(constant.value if data is None else data.read()).astype(dtype.numpy)
            self._retyped[key] = self.constant(DenseAttr.of(array))
        return self._retyped[key]


def _operand(value: SSAValue) -> Operand | None:
    if (info := tensor_info(value.type)) is not None:
        return Operand(info.dtype, tier_of(info.shape))
    dtype = NUMBER_DTYPES.get(value.type) if is_number(value.type) else None
    return dtype and Operand(dtype, Tier.NUMBER)


def _promote(b: _Builder, op: Operation) -> Sequence[SSAValue] | None:
    lowering = b.find_lowering(op.name) if isinstance(op, AtenOp) else None
    if lowering is None or lowering.promote is None or not isinstance(op, AtenOp):
        return None
    operands = list(op.operands)
    positions = [
        i for i in lowering.promote.positions(op.schema) if i < len(operands) and operands[i].type is not NONE
    ]
    if {dtype_of(operands[i]) for i in positions} == {DType.F32}:  # By far the commonest case.
        return None
    found = [_operand(member) for i in positions for member in prim.items_of(operands[i])]
    known = [operand for operand in found if operand is not None]
    if not known or len(known) != len(found):
        return None
    plan = lowering.promote.plan(known)
    if all(x.tier is not Tier.NUMBER and x.dtype is plan.target(x.dtype) for x in known):
        return None
    b.block = op.parent
    for i in positions:
        members = [_converted(b, member, plan) for member in prim.items_of(operands[i])]
        operands[i] = b.operand(members) if isinstance(operands[i].owner, prim.ListOp) else members[0]
    if plan.result is None or (info := tensor_info(op.result.type)) is None:
        op.operands = operands
        return None
    return [b.cast(b.call(op.name, *operands, type=tensor_type(plan.compute, info.shape)), plan.result)]


def _converted(b: _Builder, value: SSAValue, plan: Plan) -> SSAValue:
    operand, op = _operand(value), value.owner
    assert operand is not None
    dtype = plan.target(operand.dtype)
    if operand.tier is not Tier.NUMBER and operand.dtype is dtype:
        return value
    if isinstance(op, prim.ConstantOp) and operand.tier is not Tier.DIMENSIONED and op.get("name") is None:
        return b.retyped(op, dtype)
    if operand.tier is Tier.NUMBER:
        return b.call("aten.scalar_tensor", value, dtype, type=tensor_type(dtype, ()))
    return b.cast(value, dtype)
