"""A module that was saved in training mode is converted for inference, with a warning where that matters."""

from typing import Any

from xdsl.ir import Operation

from ...dialects.aten import AtenOp
from .machine import Machine

_WARNING = "the model was saved in training mode; it is converted as if eval() had been called"


def note_training_use(m: Machine, op: Operation) -> None:
    """Warn if `op` reads a `training` attribute that was saved as true."""
    if not m.training_flags.isdisjoint(op.operands) and not _drops_nothing(m, op):
        m.warnings.setdefault(_WARNING, op)


def for_inference(m: Machine, op: AtenOp, operands: list[Any]) -> None:
    """Turn off the training flag of a call that a trace has recorded with it on."""
    places = op.schema.positions
    flag = next(
        (places[name] for name in ("train", "training", "use_input_stats") if name in places), len(operands)
    )
    keeps_statistics = "running_mean" not in places or operands[places["running_mean"]] is not None
    if flag < len(operands) and operands[flag] is True and keeps_statistics:
        operands[flag] = False
        if not _drops_nothing(m, op):
            m.warnings.setdefault(_WARNING, op)


def _drops_nothing(m: Machine, op: Operation) -> bool:
    if not isinstance(op, AtenOp):
        return False
    rates = (op.operand(name) for name in ("p", "dropout") if name in op.schema.positions)
    return any(rate is not None and m.values[rate] == 0 for rate in rates)
