"""IREE, with the torch-mlir that is built into it: what it compiles, and where it would go wrong."""

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.schema import Argument
from ...ir import types
from ...ir.rewriting import ops_below
from ...ir.scopes import blocker_at
from ...support.diagnostics import Blocker
from ...support.dtypes import DType
from .faults import FAULTS, GUARDED, GUARDS
from .operators import CHANGING_TYPE, DTYPES, NO_DATA, OPERATORS

REGION_ATTRIBUTES = ("torch.disable_legacy_view",)
"""torch-mlir's older lowering of `view` guesses which symbolic sizes belong together."""

_STRUCTURE = (prim.ConstantOp, prim.ListOp, prim.CheckOp, prim.IfOp, prim.LoopOp, prim.YieldOp, ReturnOp)
_NUMBERS = (types.INT, types.FLOAT, types.BOOL)


def obstacle(op: Operation) -> str | None:
    """Why the op cannot be handed to IREE as it is."""
    if isinstance(op, _STRUCTURE):
        carried = op.results if op.regions else op.operands if isinstance(op, ReturnOp) else ()
        return next(filter(None, map(_unfit, carried)), None) or _declared(op)
    if not isinstance(op, AtenOp) or op.name not in OPERATORS:
        return "has no form in torch-mlir that IREE compiles correctly"
    values = [item for value in (*op.operands, *op.results) for item in prim.items_of(value)]
    reasons = [
        *(_unfit(x) for x in values if types.is_tensor(x.type) or not isinstance(x.owner, prim.ConstantOp)),
        *(_unfit_operand(op, *pair) for pair in zip(op.schema.arguments, op.operands)),
    ]
    return next(filter(None, reasons), None) or _unfit_dtypes(op) or _declared(op)


def needs_guard(op: Operation) -> str | None:
    """What must be done around the op, once. `GUARDED` then marks it."""
    found = () if GUARDED in op.attributes else GUARDS.get(op.name, ())
    return next((each.reason for each in found if each.applies(op)), None)


def blockers(function: FuncOp) -> list[Blocker]:
    """Ops that only follow from one without a type cannot be judged, and are left out."""
    found = [Blocker(f"an input {why}") for x in function.body.block.args if (why := _unfit(x))]
    for op in ops_below(function):
        follows = any(item.type is types.TENSOR for x in op.operands for item in prim.items_of(x))
        if (why := obstacle(op) or needs_guard(op)) and not (follows and found):
            named = f"{prim.operator_name(op)} " * isinstance(op, prim.CustomOp)
            found.append(blocker_at(op, named + why))
    return found


def data_of(op: AtenOp) -> list[SSAValue]:
    """The tensor operands that `Operator.dtypes` speaks of."""
    given = (value for each, value in zip(op.schema.arguments, op.operands) if each.name not in NO_DATA)
    return [item for value in given for item in prim.items_of(value) if types.is_tensor(item.type)]


def _declared(op: Operation) -> str | None:
    return next((each.reason for each in FAULTS.get(op.name, ()) if each.applies(op)), None)


def _unfit(value: SSAValue) -> str | None:
    if value.type in _NUMBERS:
        return None
    if not types.is_tensor(value.type):
        return f"has a {value.type} that is known only at run time, which IREE cannot hold"
    if (info := types.tensor_info(value.type)) is None or info.shape is None:
        return "has a tensor whose rank or element type is not known, which IREE needs"
    return None if info.dtype in DTYPES else f"has a tensor of {info.dtype}, which IREE cannot compute with"


def _unfit_operand(op: AtenOp, declared: Argument, value: SSAValue) -> str | None:
    for item in prim.items_of(value):
        is_constant = isinstance(item.owner, prim.ConstantOp)
        if declared.type.mentions("Tensor"):
            if types.is_number(item.type):
                return f"needs a tensor for '{declared.name}'"
            if 0 in (types.shape_of(item) or ()) and op.name != "aten.size.int":
                return "has an operand without elements, which IREE cannot compute with"
            if declared.name in ("index", "indices") and types.dtype_of(item) not in (None, DType.I64):
                return "has a mask for an index, and IREE cannot give a size that depends on values"
        elif types.is_tensor(item.type) or not (
            is_constant or declared.name in OPERATORS[op.name].at_run_time
        ):
            return f"needs a constant for '{declared.name}' in torch-mlir"
        elif declared.type.mentions("int") and not is_constant and item.type != types.INT:
            return f"needs an int for '{declared.name}'"
    return None


def _unfit_dtypes(op: AtenOp) -> str | None:
    dtypes = [types.dtype_of(each) for each in data_of(op) or op.results if types.is_tensor(each.type)]
    if lacking := [each for each in dtypes if each not in OPERATORS[op.name].dtypes]:
        return f"is not computed correctly by IREE for {lacking[0]}"
    if len(set(dtypes)) > 1:
        return "needs operands of one element type in torch-mlir"
    if any(0 in (types.shape_of(result) or ()) for result in op.results):
        return "has a result without elements, which IREE cannot compute"
    if op.name in CHANGING_TYPE:
        return None
    is_converted = any(types.dtype_of(result) not in (*dtypes, DType.BOOL, None) for result in op.results)
    given = op.operand("dtype") if "dtype" in op.schema.positions else None
    if is_converted or (given is not None and given.type != types.NONE):
        return "cannot change the element type in torch-mlir"
    return None
