"""`requires_grad` and the gradient mode, as flags that a program can set and read.

A call that takes no gradient starts under `no_grad`, with inputs that require none. So a tensor has the flag
if it is a parameter, was given the flag, or is a view of such a tensor. In any other, the `Recorder` answers.
"""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from .....analysis.liveness import reaching
from .....dialects import prim
from .....dialects.aten import AtenOp
from .....dialects.aten.effects import shared_operands
from .....dialects.aten.histories import DETACHING
from .....dialects.aten.schema import named
from .....ir import program
from .....ir.scopes import blocker_at
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.emitter import TypedEmitter
from ..core.heap import Heap
from ..core.table import handles
from ..core.values import Opaque, Runtime, Slot, Value, expect
from .recording import UNKNOWN_FLAG, Recorder

STEERING_AUTOGRAD = named("set_grad_enabled is_grad_enabled requires_grad_ detach_ prim.requires_grad")
"""They leave no trace in a program that takes no gradient."""
_VIEW_NAMES = "alias expand expand_as narrow permute select slice squeeze t transpose unsqueeze view"
_VIEWS = frozenset(f"aten.{name}" for name in _VIEW_NAMES.split())


def _starts_afresh(value: SSAValue) -> bool:
    op = value.owner
    return isinstance(op, AtenOp) and (op.name in DETACHING or not shared_operands(op.schema))


def _is_view(value: SSAValue) -> bool:
    return isinstance(value.owner, AtenOp) and value.owner.schema.base_name in _VIEWS


class Gradients:
    """The `requires_grad` flags, which are followed only if they `are_read`."""

    def __init__(self, heap: Heap, emitter: TypedEmitter, ops: Sequence[Operation]) -> None:
        self._heap, self._emitter = heap, emitter
        self.are_read = any(op.name == "prim.requires_grad" for op in ops)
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
            return Opaque(blocker_at(self._emitter.op, UNKNOWN_FLAG))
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
            self._flags[other] = Slot(Opaque(blocker_at(self._emitter.op, UNKNOWN_FLAG)), 0)
        return tensor


@handles("prim.requires_grad")
def requires_grad(recorder: Recorder, gradients: Gradients, tensor: Runtime) -> Value:
    return recorder.flag(tensor) if recorder.is_needed else gradients.flag(tensor)


@handles("aten.requires_grad_", "aten.detach_")
def set_flag(
    b: Builder, recorder: Recorder, gradients: Gradients, op: Operation, tensor: Value, flag: Value = True
) -> Value:
    wanted = op.name != "aten.detach_" and flag
    if recorder.is_needed:
        target = expect(tensor, Runtime)
        b.select(wanted, lambda: recorder.require_gradient(target), lambda: recorder.stop_gradient(target))
    elif gradients.are_read:
        gradients.with_flag(expect(tensor, Runtime), wanted)
    return tensor


@handles("aten.tensor.*")
def new_tensor(b: Builder, recorder: Recorder, gradients: Gradients, op: AtenOp, *operands: Value) -> Value:
    flag = dict(zip(op.schema.positions, operands)).get("requires_grad", False)
    if flag is False or not (gradients.are_read or recorder.is_needed):
        return NotImplemented
    return set_flag(b, recorder, gradients, op, b.tensor(op.name, *operands[:-1]), flag)


@handles("aten.is_grad_enabled")
def gradient_mode(recorder: Recorder) -> Value:
    return recorder.mode.value


@handles("aten.set_grad_enabled")
def set_gradient_mode(heap: Heap, recorder: Recorder, gradients: Gradients, enabled: Value) -> None:
    gradients.were_recorded |= enabled is not False
    heap.write(recorder.mode, enabled)
