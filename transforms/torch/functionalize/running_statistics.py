"""Norms write their running statistics in training, though most of their schemas do not say so."""

from xdsl.dialects.func import FuncOp

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.effects import RUNNING_STATISTICS, training_flag
from ....dialects.prim.operands import UNKNOWN, constant_argument
from ....ir import types
from ....ir.rewriting import ops_below
from ....ir.traits import is_temporary
from ....support.dtypes import DType
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder


def spell_out_updates(function: FuncOp) -> None:
    """Make each update a `copy_`, and leave the norm itself independent of the statistics."""
    b = AtenBuilder()
    for op in ops_below(function):
        if isinstance(op, AtenOp) and _trains(op) and not _is_spelled_out(op):
            info = types.tensor_info(op.operands[0].type)
            if info and info.shape and len(info.shape) > 1:
                _spell_out(b, op, info.dtype, len(info.shape))
                b.insert_before(op)


def _trains(op: AtenOp) -> bool:
    flag = training_flag(op.schema)
    return flag if isinstance(flag, bool) else constant_argument(op, flag) is True


def _is_spelled_out(op: AtenOp) -> bool:
    """Whether nothing can see the statistics that it updates, as `_spell_out` leaves it."""
    given = (op.operands[op.schema.positions[name]] for name in RUNNING_STATISTICS)
    returned = op.results[-2:] if op.schema.base_name.endswith("_functional") else ()
    is_seen = any(x.type != types.NONE and not is_temporary(x) for x in given)
    return not (is_seen or any(x.first_use for x in returned) or constant_argument(op, "momentum") is UNKNOWN)


def _spell_out(b: AtenBuilder, op: AtenOp, dtype: DType, rank: int) -> None:
    operands, momentum = list(op.operands), op.operand("momentum")
    wide = DType.F64 if dtype is DType.F64 else DType.F32
    x = b.cast(b.call("aten.detach", operands[0], type=operands[0].type), wide)  # They get no gradient.
    per_instance = op.schema.base_name == "aten.instance_norm"
    axes = [*([] if per_instance else [0]), *range(2, rank)]
    for i, name in enumerate(RUNNING_STATISTICS):
        running = operands[op.schema.positions[name]]
        if (info := types.tensor_info(running.type)) is None:
            continue
        seen = b.call("aten.var.dim", x, axes, True) if i else b.call("aten.mean.dim", x, axes)
        old = b.cast(running, wide)
        new = b.call("aten.lerp.Scalar", old, seen, momentum)
        # PyTorch leaves the statistics alone if there is nothing to measure.
        filled = b.call("aten.gt.int", b.call("aten.numel", x, type=types.INT), 0, type=types.BOOL)
        new = b.call("aten.where.self", b.call("aten.tensor.bool", filled), new, old)
        new = b.cast(b.call("aten.mean.dim", new, [0]) if per_instance else new, info.dtype)
        if op.schema.base_name.endswith("_functional"):
            op.results[i - len(RUNNING_STATISTICS)].replace_all_uses_with(new)
        else:
            b.call("aten.copy_", running, new, type=running.type)
        channels = b.call("aten.size.int", x, 1, type=types.INT)
        operands[op.schema.positions[name]] = b.call("aten.ones", [channels], info.dtype, type=running.type)
    if momentum is not None and not isinstance(momentum.owner, prim.ConstantOp):
        operands[op.schema.positions["momentum"]] = b.constant(0.0)
    op.operands = operands
