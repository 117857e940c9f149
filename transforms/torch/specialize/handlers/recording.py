"""What autograd records, in a program that takes gradients. It goes into the new program as `aten.detach`.

An op under `no_grad` gets detached operands. So do, in hindsight, the ops that have read a tensor before it
came to require a gradient. Where that cannot be told, the `detach` carries a doubt.
"""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from .....analysis import stages
from .....analysis.history import Histories, Link, can_have_history, may_be, passed_on
from .....analysis.sharing import converts
from .....dialects import prim
from .....dialects.aten import AtenOp, histories, op_class
from .....ir import gradients, program, types
from .....ir.scopes import blocker_at, stamp
from .....ir.traits import viewed_operands
from .....support.closure import reachable
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.values import Opaque, Runtime, Slot, Value

UNKNOWN_FLAG = "whether this tensor requires a gradient is not known when converting"
_RUN_TIME_MODE = "whether this op runs under no_grad is known only at run time"
_MAY_BE_IDLE = (
    "under no_grad this op may return its very operand, which keeps its gradient, or a copy without one; "
    "call detach() first"
)
_READ_BEFORE = (
    "a tensor was read before this call, and a gradient may or may not flow through that; "
    "write x = x.detach().requires_grad_()"
)
_ALIASED = "changes the flag of a tensor that may have another name, as after a branch; write x = x.detach()"
_FLAGGING = ("aten.requires_grad_", "aten.detach_")


class Recorder:
    """The gradient mode. If the program takes gradients, it `is_needed`, and follows all flags too."""

    def __init__(
        self,
        b: Builder,
        module: ModuleOp,
        ops: Sequence[Operation],
        inputs: Mapping[str, Runtime],
        entry: Block,
    ) -> None:
        self._heap, self._emitter, self._inputs, self._entry = b.heap, b.emitter, inputs, entry
        self.is_needed = stages.wants_gradients(module)
        self.mode = Slot(self.is_needed, 0)
        loaded = (op for op in ops if isinstance(op, prim.LoadedOp)) if self.is_needed else ()
        self._required = {name for op in loaded for name in program.names(op, "trainable")}
        self._required |= {each.input for each in gradients.requested(module)}
        self._flags: dict[SSAValue, Slot] = {}
        self._leaves: dict[SSAValue, SSAValue] = {}
        """The leaf that each tensor was until its flag was cleared."""
        self._perhaps_leaves: set[SSAValue] = set()
        """They may have had a history when they got the flag."""
        self._made_up: set[SSAValue] = set()
        self._has_flagged_carried = False
        if self.is_needed:
            b.emitter.execute = self._execute

    def _execute(self, op: Operation) -> Sequence[SSAValue]:
        emitter = self._emitter
        if self.mode.value is True or not _is_recordable(op) or op.name in histories.DETACHING:
            return emitter.place(op).results
        doubt = "" if self.mode.value is False else _RUN_TIME_MODE
        if passed_on(op):
            if isinstance(op.operands[0].type, types.ListType):
                return emitter.place(op).results
            doubt = doubt or _MAY_BE_IDLE
        is_cut = True
        for i, operand in enumerate(op.operands):
            items = prim.items_of(operand)
            if any(isinstance(x.type, types.ListType) and can_have_history(x) for x in items):
                is_cut = False  # Its items are known only at run time.
            elif any(map(can_have_history, items)):
                new = [
                    emitter.place(self._detach(x, doubt)).result if can_have_history(x) else x for x in items
                ]
                is_list = isinstance(operand.owner, prim.ListOp)
                op.operands[i] = (
                    emitter.place(prim.ListOp.make(new, [operand.type])).result if is_list else new[0]
                )
        results = emitter.place(op).results
        if is_cut:
            return results
        if _writes(op) or not all(types.is_tensor(x.type) for x in results):
            raise CompileError("takes a list of varying length under no_grad; detach its items instead")
        return [emitter.place(self._detach(x, doubt)).result for x in results]

    def _detach(self, value: SSAValue, doubt: str = "") -> AtenOp:
        op = op_class("aten.detach").make(
            [value], [value.type], **({gradients.DOUBT: doubt} if doubt else {})
        )
        self._made_up.add(op.result)
        return op

    def own_flag(self, value: SSAValue) -> Value:
        """Whether it is a leaf that requires a gradient."""
        if value in self._flags:
            return self._flags[value].value
        if isinstance(value.owner, prim.ConstantOp):
            return value.owner.get("name") in self._required
        inputs = (self._inputs.get(name) for name in self._required) if value.owner is self._entry else ()
        return any(x and self._leaves.get(x.ssa or value, x.ssa) is value for x in inputs)

    def links(self, values: Sequence[SSAValue], source: SSAValue | None = None) -> list[Link]:
        """How each leads back to `source`, or else to any leaf that requires a gradient."""

        def start(value: SSAValue) -> Link:
            flag = value is source if source else self.own_flag(value)
            if flag is False:
                return Link.MAYBE if self._is_carried(value) else Link.NONE
            return Link.SURELY if flag is True else Link.MAYBE

        found = Histories(self._emitter.so_far(), start)
        least = Link.MAYBE if self._may_follow_unseen_writes() else Link.NONE
        return [found.of(x) | least if can_have_history(x) else Link.NONE for x in values]

    def may_use_other_name(self, values: Sequence[SSAValue], tensor: SSAValue) -> bool:
        """Whether they may lead back to an earlier value that may be this very tensor."""
        names = reachable([tensor], may_be)
        return any(self._is_carried(x) or (x is not tensor and any(self.links(values, x))) for x in names)

    def _is_carried(self, value: SSAValue) -> bool:
        """Whether it is an argument of a loop that is still being interpreted."""
        block = value.owner
        return isinstance(block, Block) and block is not self._entry and block.parent is None

    def _may_follow_unseen_writes(self) -> bool:
        op = self._emitter.op if self._heap.is_in_region else None
        while op and (op := op.parent_op()):
            if isinstance(op, prim.LoopOp) and any(map(_writes, op.walk())):
                return True
        return False

    def flag(self, tensor: Runtime) -> Value:
        value = base = self._emitter.ssa(tensor)
        if (own := self.own_flag(value)) is True:
            return True
        # A view has the flag of its base, even if no gradient flows to that.
        while isinstance(op := base.owner, AtenOp) and (histories.is_view(op) or base in self._made_up):
            base = op.operands[0]
        unsure = reachable([base], self._may_view)
        link, of_base, *others = self.links([value, base, *unsure])
        if Link.SURELY in (link, of_base):
            return True
        if isinstance(own, Runtime) and base is value and isinstance(value.owner, Block | prim.ConstantOp):
            return own
        if link or any(others) or (self._has_flagged_carried and tensor.merged):
            return Opaque(blocker_at(self._emitter.op, UNKNOWN_FLAG))
        return False

    def _may_view(self, value: SSAValue) -> Sequence[SSAValue]:
        op = value.owner
        if isinstance(op, AtenOp) and op.name in histories.DETACHING and value not in self._made_up:
            return ()
        if isinstance(op, prim.UnpackOp):
            return op.operands
        return viewed_operands(op) if isinstance(op, AtenOp) and not converts(op) else may_be(value)

    def require_gradient(self, tensor: Runtime) -> None:
        value = self._emitter.ssa(tensor)
        if value in self._leaves:  # The leaf goes on where it was.
            if self._leaves[value] in self._perhaps_leaves:
                raise CompileError(_READ_BEFORE)
            self._rebind(tensor, self._leaves[value])
            return
        if self.own_flag(value) is True or (link := self.links([value])[0]) is Link.SURELY:
            return
        self._cut_earlier_uses(value, is_sure=not link)
        self._perhaps_leaves |= {value} if link else set()
        self._heap.write(self._flags.setdefault(value, Slot(False, tensor.born)), True)
        for other in reachable(may_be(value), may_be):
            self._has_flagged_carried |= self._is_carried(other)
            if self.own_flag(other) is not True and other is not value:
                self._flags[other] = Slot(Opaque(blocker_at(self._emitter.op, UNKNOWN_FLAG)), 0)
        self._has_flagged_carried |= self._is_carried(value)

    def _cut_earlier_uses(self, value: SSAValue, is_sure: bool) -> None:
        earlier = {op for outer in self._emitter.so_far() for op in outer.walk()}
        for use in list(value.uses):
            op = use.operation
            keeps_it = _passes_on(op)
            if op in earlier and op.name not in histories.DETACHING and (keeps_it or _is_recordable(op)):
                cut = self._detach(value, _READ_BEFORE if keeps_it or not is_sure else "")
                stamp(cut, self._emitter.op if cut.get(gradients.DOUBT) else op)
                op.operands[use.index] = self._emitter.add_ahead_of(op, cut).result

    def stop_gradient(self, tensor: Runtime) -> None:
        value = self._emitter.ssa(tensor)
        if self._has_other_names(tensor) and not self.links([value])[0]:
            return
        cut = self._emitter.place(op_class("aten.detach").make([value], [value.type])).result
        if self.own_flag(value) is True:
            self._leaves[cut] = value
        self._rebind(tensor, cut)

    def _has_other_names(self, tensor: Runtime) -> bool:
        value = self._emitter.ssa(tensor)
        is_shared = tensor.merged or tensor.taken_from or self._heap.is_outer(tensor.born)
        return bool(is_shared or may_be(value) or any(_passes_on(use.operation) for use in value.uses))

    def _rebind(self, tensor: Runtime, value: SSAValue) -> None:
        if self._has_other_names(tensor):
            raise CompileError(_ALIASED)
        tensor.ssa = value


def _passes_on(op: Operation) -> bool:
    """Whether a tensor that it reads may live on under another name."""
    readers = [use.operation for use in op.result.uses] if isinstance(op, prim.ListOp) else [op]
    return any(isinstance(x, prim.YieldOp | prim.LoopOp) or passed_on(x) for x in readers)


def _is_recordable(op: Operation) -> bool:
    return any(map(can_have_history, op.results)) or _writes(op)


def _writes(op: Operation) -> bool:
    written = op.schema.written if isinstance(op, AtenOp) and op.name not in _FLAGGING else ()
    return any(types.is_tensor(op.operands[i].type) for i in written)
