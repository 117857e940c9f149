"""Training mode in a recorded program. A trace or an export holds the mode as arguments of its calls.

A reader marks those calls with the attribute `training`, so that `set-mode` can turn them off.
"""

import re

from xdsl.ir import Operation

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..ir import types
from ..ir.scopes import scope_of
from ..ir.traits import Draws, trait_of
from ..support.diagnostics import CompileError

MODES = ("eval", "saved")

TRAINING = "training"
CERTAIN = "certain"
"""The call's module was saved in training mode."""
EARLIER = "earlier"
"""It was recorded in training mode, and saved after an `eval()` that came too late."""
POSSIBLE = "possible"
"""The file does not tell whether eval mode would make the same call."""

_OFF = {"train": False, "training": False, "use_input_stats": False, "dropout_p": 0.0}
_DROPPING_MODULE = re.compile(r"drop|stochastic", re.IGNORECASE)


def require_mode(mode: object) -> None:
    if mode not in (None, *MODES):
        raise CompileError(f'the mode must be "eval" or "saved", not {mode!r}')


def switches(op: AtenOp) -> dict[int, bool | float]:
    """The operands that are on, by position, with their values in eval mode."""
    statistics = op.operand("running_mean") if "running_mean" in op.schema.positions else None
    if _is_norm(op) and (statistics is None or statistics.type == types.NONE):  # It always uses the batch's.
        return {}
    given = {name: op.operand(name) for name in _OFF if name in op.schema.positions}
    return {
        op.schema.positions[name]: _OFF[name] for name, operand in given.items() if prim.constant_of(operand)
    }


def draws(op: Operation) -> bool:
    """Whether `op` is random and has no switch for that. The model's code may call it only in training."""
    return trait_of(op, Draws) == Draws()


def _is_norm(op: AtenOp) -> bool:
    return "momentum" in op.schema.positions


def drops(op: AtenOp) -> bool:
    """Whether `op` is a dropout of some kind, or draws for a module that is named like one."""
    if draws(op):
        return _DROPPING_MODULE.search(scope_of(op).rpartition("/")[2]) is not None
    rates = (op.operand(name) for name in ("p", "dropout") if name in op.schema.positions)
    return not _is_norm(op) and all(prim.constant_of(rate) != 0 for rate in rates)


def may_follow_mode(op: Operation) -> bool:
    if not isinstance(op, AtenOp) or not op.results:
        return False
    return bool(switches(op)) or draws(op) or op.name.startswith("aten._batch_norm_with_update")
