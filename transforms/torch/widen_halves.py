from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import READING_LAYOUT
from ...dialects.aten.schema import Argument
from ...ir import program
from ...ir.op import Op
from ...ir.rewriting import erase_unused, ops_below, rewrite
from ...ir.scopes import Scope
from ...ir.traits import viewed_operands
from ...ir.types import ListType, dtype_of, is_tensor, shape_of, tensor_type
from ...support.closure import reachable
from ...support.dtypes import DType
from ..conversion.aten_to_onnx.aten_builder import AtenBuilder

_CASTS = ("aten.to.", "aten.type_as")
_BIT_CASTS = ("aten.view.dtype", "aten.view_copy.dtype")


@dataclass(frozen=True)
class WidenHalves(ModulePass):
    """Compute in f32 what the program computes in f16 or bf16, unless `--dtype` asks for that type.

    Otherwise lowerings would round their constants, such as an epsilon, before `onnx-set-dtype` sees them.
    Weights, inputs and outputs keep their types until then, and so do the modules of `--except`.
    """

    name = "widen-halves"
    needs = ("inline", "specialize", "functionalize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        halves = {dtype for dtype in (DType.F16, DType.BF16) if dtype.short != program.get(op, program.DTYPE)}
        exempt = program.names(op, program.EXCEPT_SCOPES)
        # A cast would change the strides that these read.
        readers = (x for x in ops_below(op) if isinstance(x, AtenOp) and x.schema.base_name in READING_LAYOUT)
        seen = reachable(readers, _sources)
        if rewrite(op, AtenBuilder(), lambda b, x: None if x in seen else _widen(halves, exempt, b, x)):
            erase_unused(op, lambda each: isinstance(each, (prim.ConstantOp, prim.ListOp)) or _is_cast(each))


def _sources(op: Operation) -> list[Operation]:
    owners = (x.owner if isinstance(x.owner, Operation) else x.owner.parent_op() for x in op.operands)
    return [*(owner for owner in owners if isinstance(owner, Op)), *ops_below(op)]


def _is_cast(op: object) -> bool:
    return isinstance(op, AtenOp) and op.name.startswith(_CASTS)


def _widen(halves: set[DType], exempt: Sequence[str], b: AtenBuilder, op: Operation) -> list[SSAValue] | None:
    def widened(value: SSAValue, argument: Argument) -> SSAValue:
        if isinstance(value.owner, prim.ListOp) and any(dtype_of(x) in halves for x in value.owner.operands):
            return b.operand([widened(item, argument) for item in value.owner.operands])
        if argument.type.required.spelled == "ScalarType" and isinstance(value.owner, prim.ConstantOp):
            return b.operand(DType.F32) if value.owner.value in [half.torch for half in halves] else value
        if dtype_of(value) not in halves:
            return value
        if isinstance(cast := value.owner, Operation) and _is_cast(cast):
            source = dtype_of(cast.operands[0])
            if source and not source.is_complex and not Scope.of(cast).is_within(exempt):
                value = cast.operands[0]
        return value if dtype_of(value) is DType.F32 else b.cast(value, DType.F32)

    if not isinstance(op, AtenOp) or not _may_widen(op, halves) or Scope.of(op).is_within(exempt):
        return None
    operands = [widened(value, argument) for value, argument in zip(op.operands, op.schema.arguments)]
    if operands == list(op.operands):
        return None
    types = [tensor_type(DType.F32, shape_of(x)) if dtype_of(x) in halves else x.type for x in op.results]
    new = b.add(op.create(operands=operands, result_types=types, attributes=op.attributes))
    dtypes = map(dtype_of, op.results)
    return [b.cast(x, dtype) if dtype and dtype in halves else x for x, dtype in zip(new.results, dtypes)]


def _may_widen(op: AtenOp, halves: set[DType]) -> bool:
    """Whether it computes tensors from halves or makes some, and each can be cast."""
    items = [item for value in op.operands for item in prim.items_of(value)]
    if all(dtype_of(value) not in halves for value in (*items, *op.results)):
        return False
    has_sequence = any(isinstance(x.type, ListType) and is_tensor(x.type.element) for x in items)
    is_plain = op.name.startswith("aten.") and op.name not in _BIT_CASTS and not op.schema.variadic
    # A view of a weight costs nothing as it is. One of a cast would hide that from the ops after it.
    is_plain &= not _is_cast(op) and all(_is_cast(value.owner) for value in viewed_operands(op))
    return is_plain and not has_sequence and all(map(dtype_of, op.results))
