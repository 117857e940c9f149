"""`requires_grad` and the gradient mode, as flags that a program can set and read.

A call starts under `no_grad`, with inputs that require no gradient. So a tensor has the flag if it is a
parameter, was given the flag, or is a view of such a tensor.
"""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ....analysis.liveness import reaching
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.effects import shared_operands
from ....ir.scopes import blocker_at
from ....support.diagnostics import CompileError
from .machine import Machine, handles
from .values import Opaque, Runtime, Slot

_CUTTING = ("aten.detach", "prim.data")
_VIEW_NAMES = "alias expand expand_as narrow permute select slice squeeze t transpose unsqueeze view"
_VIEWS = frozenset(f"aten.{name}" for name in _VIEW_NAMES.split())
_UNKNOWN = "whether this tensor requires a gradient is not known when converting"


def _own(m: Machine, tensor: SSAValue) -> Any:
    """The flag that was saved or set, or None."""
    if tensor in m.gradients.flags:
        return m.gradients.flags[tensor].value
    is_saved = isinstance(tensor.owner, prim.ConstantOp) and tensor.owner.get("name") in m.gradients.trainable
    return True if is_saved else None


def _starts_afresh(value: SSAValue) -> bool:
    op = value.owner
    return isinstance(op, AtenOp) and (op.name in _CUTTING or not shared_operands(op.schema))


def _flag(m: Machine, op: Operation, tensor: Runtime) -> Any:
    value = m.ssa(tensor)
    m.gradients.asked.add(value)
    while (
        _own(m, value) is None and isinstance(value.owner, AtenOp) and value.owner.schema.base_name in _VIEWS
    ):
        value = value.owner.operands[0]
    if (own := _own(m, value)) is not None:
        return own
    sources = reaching([value], None if m.gradients.were_recorded else _starts_afresh)
    is_state = any(
        memory.attribute in m.gradients.trainable for memory in tensor.memories
    ) and not _starts_afresh(value)
    is_carried = bool(m.regions) and tensor.merged and bool(m.gradients.flags or m.gradients.trainable)
    if is_state or is_carried or any(_own(m, source) not in (None, False) for source in sources):
        return Opaque(blocker_at(op, _UNKNOWN))
    return False


def _set(m: Machine, op: Operation, tensor: Runtime, flag: Any) -> Runtime:
    value = m.ssa(tensor)
    was_asked = value in m.gradients.asked
    if (before := _flag(m, op, tensor)) is flag:
        return tensor
    if was_asked and any(memory.attribute for memory in tensor.memories):
        raise CompileError("changes a flag of an attribute that the next call would read")
    m.write(m.gradients.flags.setdefault(value, Slot(before, tensor.born)), flag)
    is_its_own = isinstance(value.owner, AtenOp) and value.owner.schema.base_name in _VIEWS
    for other in () if is_its_own else reaching([value], _starts_afresh) - {value}:  # It may be one of them.
        m.gradients.flags[other] = Slot(Opaque(blocker_at(op, _UNKNOWN)), 0)
    return tensor


@handles("prim.requires_grad")
def requires_grad(m: Machine, op: Operation, tensor: Runtime) -> Any:
    return _flag(m, op, tensor)


@handles("aten.requires_grad_", "aten.detach_")
def set_flag(m: Machine, op: Operation, tensor: Runtime, flag: Any = True) -> Runtime:
    return _set(m, op, tensor, op.name == "aten.requires_grad_" and flag) if m.gradients.are_read else tensor


@handles("aten.tensor.*")
def new_tensor(m: Machine, op: AtenOp, *operands: Any) -> Any:
    flag = dict(zip(op.schema.positions, operands)).get("requires_grad", False)
    if flag is False or not m.gradients.are_read:
        return NotImplemented
    return _set(m, op, m.emit(op.name, *operands[:-1]), flag)


@handles("aten.is_grad_enabled")
def gradient_mode(m: Machine, op: Operation) -> Any:
    return m.gradients.mode.value


@handles("aten.set_grad_enabled")
def set_gradient_mode(m: Machine, op: Operation, enabled: Any) -> None:
    m.gradients.were_recorded |= enabled is not False
    m.write(m.gradients.mode, enabled)
