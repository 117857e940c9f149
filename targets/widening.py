"""Running an op in a wider element type than its own, for which there is no kernel."""

from functools import cache

from xdsl.ir import SSAValue

from ..dialects.onnx import BASE_OPSET, OnnxOp
from ..dialects.onnx.builder.inference import signature
from ..dialects.onnx.matching import Replacement, remake, with_dtype
from ..ir import program
from ..ir.types import dtype_of
from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from .kernels import Kernels
from .legalizer import Legalizer, first_opset, needs_opset

_BOOL, _U8, _U16, _U32, _U64, _I8, _I16, _I32, _I64, _F16, _BF16, _F32, _F64, *_ = DType

# The types that hold every value of a type, best first. Casting back wraps integers around.
_WIDER = {
    _BOOL: (_U8, _I32, _I64, _F32),
    _U8: (_I32, _I64, _U32, _F32),
    _I8: (_I32, _I64, _F32),
    _U16: (_I32, _I64, _U32, _F32),
    _I16: (_I32, _I64, _F32),
    _U32: (_I64, _U64, _F64),
    _I32: (_I64, _F64),
    _F16: (_F32,),
    _BF16: (_F32,),
    _F32: (_F64,),
}
# These only move elements or compute modulo 2**64, so that u64 can go through i64.
_SIGNLESS = "Where Trilu Equal Add Sub Mul Neg CumSum ReduceSum ReduceProd Einsum SplitToSequence"
# These would round or overflow where integers do not.
_INEXACT_IN_FLOATS = "Conv ConvTranspose Col2Im Det Sum Mean"


def widen(b: Legalizer, op: OnnxOp) -> Replacement:
    if op.regions:
        return None
    dtypes = tuple(map(dtype_of, op.operands))
    plan = _plan(b.kernels, op.op_type, b.target_opset, dtypes)
    if not plan:
        return None
    formal = signature(op.op_type, b.opset)
    operands: list[SSAValue] = []
    for position, (value, dtype) in enumerate(zip(op.operands, dtypes)):
        wide = dtype and plan.get(formal.input(position).variable)
        operands.append(b.cast(b.wrap(value), wide).ssa if wide else value)
    wanted = [dtype_of(value) and plan.get(formal.output(value.index).variable) for value in op.results]
    types = [with_dtype(value, wide) if wide else value.type for value, wide in zip(op.results, wanted)]
    return [
        b.cast(b.wrap(new), b.wrap(old).dtype) if wide else new
        for old, new, wide in zip(op.results, remake(b, op, operands, types), wanted)
    ]


@cache
def _plan(kernels: Kernels, op_type: str, opset: int, dtypes: tuple[DType | None, ...]) -> dict[str, DType]:
    """The type to compute in, for each type variable that has to change."""
    if first_opset(op_type) > opset:
        raise needs_opset(first_opset(op_type))
    if kernels.lacks(op_type, opset):
        opsets = range(program.OLDEST_OPSET, program.NEWEST_OPSET + 1)
        usable = [each for each in opsets if not kernels.lacks(op_type, each)]
        advice = f" at opset {opset}; pass --opset {usable[-1]}" if usable else ""
        raise CompileError(f"{kernels.runtime} has no kernel for this operator{advice}")
    plan: dict[str, DType] = {}
    for position, dtype in enumerate(dtypes):
        if dtype is not None and dtype not in (available := kernels.dtypes(op_type, opset, position)):
            wide = next((each for each in _stand_ins(op_type, dtype) if each in available), None)
            if wide is None and kernels.newest is not kernels:  # Only a recent version can run it exactly.
                return _plan(kernels.newest, op_type, opset, dtypes)
            if wide is None:
                names = ", ".join(each.short for each in DType if each in available)
                advice = f"have the model use one of {names}"
                raise CompileError(f"{kernels.runtime} cannot compute this exactly in {dtype}; {advice}")
            plan[signature(op_type, BASE_OPSET).input(position).variable] = wide
    return plan


def _stand_ins(op_type: str, dtype: DType) -> tuple[DType, ...]:
    if dtype is _U64:
        return (_I64,) if op_type in _SIGNLESS.split() else ()
    exact_only = dtype.is_integer and op_type in _INEXACT_IN_FLOATS.split()
    return tuple(wide for wide in _WIDER.get(dtype, ()) if not (exact_only and wide.is_float))
