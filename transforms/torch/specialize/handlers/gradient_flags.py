"""`requires_grad` and the gradient mode, as flags that a program can set and read.

A call starts under `no_grad`, with inputs that require no gradient. So a tensor has the flag if it is a
parameter, was given the flag, or is a view of such a tensor.
"""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from .....analysis.liveness import reaching
from .....dialects import prim
from .....dialects.aten import AtenOp
from .....dialects.aten.effects import shared_operands
from .....ir import program
from .....ir.scopes import blocker_at
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.emitter import TypedEmitter
from ..core.heap import Heap
from ..core.table import handles
from ..core.values import Opaque, Runtime, Slot, Value, expect

_CUTTING = ("aten.detach", "prim.data")
_VIEW_NAMES = "alias expand expand_as narrow permute select slice squeeze t transpose unsqueeze view"
_VIEWS = frozenset(f"aten.{name}" for name in _VIEW_NAMES.split())
_UNKNOWN = "whether this tensor requires a gradient is not known when converting"


def _starts_afresh(value: SSAValue) -> bool:
    op = value.owner
    return isinstance(op, AtenOp) and (op.name in _CUTTING or not shared_operands(op.schema))


def _is_view(value: SSAValue) -> bool:
    return isinstance(value.owner, AtenOp) and value.owner.schema.base_name in _VIEWS


class Gradients:
    """The gradient mode, and the `requires_grad` flags, which are followed only if they `are_read`."""

    def __init__(self, heap: Heap, emitter: TypedEmitter, ops: Sequence[Operation]) -> None:
        self._heap, self._emitter = heap, emitter
        self.are_read = any(op.name == "prim.requires_grad" for op in ops)
        self.mode = Slot(False, 0)
        self.were_recorded = False
        """Whether the mode may have been on."""
        loaded = (op for op in ops if isinstance(op, prim.LoadedOp)) if self.are_read else ()
        self._trainable = {name for op in loaded for name in program.names(op, "trainable")}
        self._flags: dict[SSAValue, Slot] = {}
        self._asked: set[SSAValue] = set()

    def _own(self, tensor: SSAValue) -> Value:
        """The flag that was saved or set, or None."""
        if tensor in self._flags:
            return self._flags[tensor].value
        is_saved = isinstance(tensor.owner, prim.ConstantOp) and tensor.owner.get("name") in self._trainable
        return True if is_saved else None

    def flag(self, tensor: Runtime) -> Value:
        value = self._emitter.ssa(tensor)
        self._asked.add(value)
        while self._own(value) is None and isinstance(value.owner, AtenOp) and _is_view(value):
            value = value.owner.operands[0]
        if (own := self._own(value)) is not None:
            return own
        sources = reaching([value], None if self.were_recorded else _starts_afresh)
        is_state = any(x.attribute in self._trainable for x in tensor.memories) and not _starts_afresh(value)
        is_carried = self._heap.is_in_region and tensor.merged and bool(self._flags or self._trainable)
        if is_state or is_carried or any(self._own(source) not in (None, False) for source in sources):
            return Opaque(blocker_at(self._emitter.op, _UNKNOWN))
        return False

    def with_flag(self, tensor: Runtime, flag: Value) -> Runtime:
        value = self._emitter.ssa(tensor)
        was_asked = value in self._asked
        if (before := self.flag(tensor)) is flag:
            return tensor
        if was_asked and tensor.is_saved:
            raise CompileError("changes a flag of an attribute that the next call would read")
        self._heap.write(self._flags.setdefault(value, Slot(before, tensor.born)), flag)
        for other in () if _is_view(value) else reaching([value], _starts_afresh) - {value}:  # It may be one.
            self._flags[other] = Slot(Opaque(blocker_at(self._emitter.op, _UNKNOWN)), 0)
        return tensor


@handles("prim.requires_grad")
def requires_grad(gradients: Gradients, tensor: Runtime) -> Value:
    return gradients.flag(tensor)


@handles("aten.requires_grad_", "aten.detach_")
def set_flag(gradients: Gradients, op: Operation, tensor: Value, flag: Value = True) -> Value:
    wanted = op.name == "aten.requires_grad_" and flag
    return gradients.with_flag(expect(tensor, Runtime), wanted) if gradients.are_read else tensor


@handles("aten.tensor.*")
def new_tensor(b: Builder, gradients: Gradients, op: AtenOp, *operands: Value) -> Value:
    flag = dict(zip(op.schema.positions, operands)).get("requires_grad", False)
    if flag is False or not gradients.are_read:
        return NotImplemented
    return gradients.with_flag(b.tensor(op.name, *operands[:-1]), flag)


@handles("aten.is_grad_enabled")
def gradient_mode(gradients: Gradients) -> Value:
    return gradients.mode.value


@handles("aten.set_grad_enabled")
def set_gradient_mode(heap: Heap, gradients: Gradients, enabled: Value) -> None:
    gradients.were_recorded |= enabled is not False
    heap.write(gradients.mode, enabled)
