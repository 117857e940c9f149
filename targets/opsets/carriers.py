"""bf16 in sequences, and in the If and Loop of old opsets, which ONNX does not allow. It travels as f32."""

from xdsl.ir import Operation, SSAValue

from ...dialects import onnx
from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Facts
from ...dialects.onnx.matching import Rules, with_dtype
from ...ir.scopes import stamp
from ...ir.types import dtype_of
from ...ir.xdsl_internals import retype
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..legalizer import Legalizer

CARRIERS = Rules()

_SEQUENCE_OPS = "SequenceEmpty SequenceConstruct SequenceInsert SequenceErase SequenceAt SplitToSequence"


@CARRIERS(f"If Loop Identity ConcatFromSequence {_SEQUENCE_OPS}")
def carry_as_f32(b: Legalizer, op: OnnxOp) -> None:
    tensors_too = b.target_opset < 16 if op.regions else op.op_type != "Identity"

    def affected(value: SSAValue) -> bool:
        facts = Facts.of_type(value.type)
        return facts is not None and facts.dtype is DType.BF16 and (facts.sequence or tensors_too)

    results = list(filter(affected, op.results))
    if not results:
        return
    b.has_retyped = True
    for user in (op, *filter(None, (block.last_op for block in op.blocks))):
        user.operands = [
            _cast(x, DType.F32, op, before=user).results[0] if affected(x) and dtype_of(x) else x
            for x in user.operands
        ]
    if op.op_type == "SequenceEmpty":
        del op.attributes["dtype"]  # The default is f32.
    for block in op.blocks:
        for argument in filter(affected, block.args):
            _widen(argument, op, block.first_op)
    for result in results:
        _widen(result, op, op.next_op)


def _cast(value: SSAValue, dtype: DType, origin: Operation, before: Operation | None) -> Operation:
    assert before is not None and before.parent is not None
    cast = onnx.op_class("Cast").make([value], [with_dtype(value, dtype)], to=dtype.onnx)
    stamp(cast, origin)
    before.parent.insert_op_before(cast, before)
    return cast


def _widen(value: SSAValue, origin: Operation, following: Operation | None) -> None:
    """Make `value` f32. The users of a tensor see it cast back."""
    facts = Facts.of_type(value.type)
    assert facts is not None
    retype(value, facts._replace(dtype=DType.F32).type)
    if not facts.sequence:
        cast = _cast(value, DType.BF16, origin, following)
        value.replace_uses_with_if(cast.results[0], lambda use: use.operation is not cast)
    elif any(use.operation.name == "func.return" for use in value.uses):
        raise CompileError("ONNX has no sequences of bf16; have the model return them in f32")
