"""What one run of the interpreter shows about the model's state, for the plan of the next run."""

from collections.abc import Callable

from .....analysis.typed import Role, Typed
from .....dialects.onnx.builder import Facts
from .....ir.specs import Spec
from .....ir.types import TensorInfo
from .....support.diagnostics import CompileError
from ..core.compounds import are_same, is_same
from ..core.join import Hole, Joiner
from ..core.raising import Raised
from ..core.values import UNSET, Memory, Runtime, Value
from ..handlers.control_flow import Loops
from .caches import Call, fixed_values, is_fixed, only_fills
from .lazy import widened
from .ports import State, held_type
from .saved import EMPTY, claim, leaves_of, reshared


def _joined(joiner: Joiner, old: TensorInfo, new: TensorInfo) -> TensorInfo | None:
    """The type of an input that takes both. None if they share no dtype and rank."""
    form = joiner.join(*(Hole(Typed(Role.TENSOR, Facts(*info))) for info in (old, new)))
    return form.typed.facts.info if isinstance(form, Hole) and form.typed and old.shape is not None else None


class Planner:
    def __init__(self, state: State, loops: Loops) -> None:
        self.state, self.heap, self.plan, self.loops = state, state.b.heap, state.plan, loops
        self.filled: list[str] = []
        """The attributes that held nothing before this call, and may be caches."""

    def grow_plan(self) -> bool:
        """Add to the plan what this run has shown. True if the program must be specialized again."""
        plan, arguments = self.plan, self.state.arguments
        if changed := [name for name, tensor in self.state.constants.items() if tensor.constant is None]:
            raise CompileError(
                f"changes the shape of {changed[0]}, a tensor that a trace keeps between calls"
            )
        written = {x.attribute for x in self.heap.written_memories}
        written |= {name for name, tensor in self.state.constants.items() if tensor.is_written}
        specified = arguments.specs.keys() - arguments.used
        names = {name for name in written if not self.state.is_frozen(name)} | specified
        overwritten = names.intersection(self.state.tensor_names) - plan.overwritten - plan.lazy.keys()
        plan.overwritten |= overwritten
        peeled = {op for op, memories in self.loops.entering.items() if any(x.written_by for x in memories)}
        plan.peeled |= peeled
        grown = self._widen_resized() or bool(overwritten or peeled)
        for name in sorted(reshared(self.state.attributes, self.heap.saved_values) - plan.unfit.keys()):
            if not self.state.is_frozen(name):
                fault = "a call changes which attributes share its list, dict or object"
                grown = self._give_up(name, fault, "assign a copy")
        for name in dict.fromkeys(slot.attribute for slot in self.heap.saved_values):
            if self.state.is_frozen(name) or name in plan.caches or name in plan.unfit:
                continue
            if name in plan.rebound:
                grown |= self._settle_types(name)
            elif not are_same(before := self.state.before(name), self.state.now(name)):
                if all(leaf is None or leaf is EMPTY for leaf in before.values()):
                    self.filled.append(name)
                else:
                    plan.rebound.add(name)
                    grown = True
        return grown

    def _widen_resized(self) -> bool:
        """State has no fixed size where `out=` may change it. True if the plan had to change."""
        before = dict(self.plan.widened)
        for name, tensor in self.state.arguments.inputs.items():
            info, memory = held_type(tensor), next((x for x in tensor.memories if x.may_be_resized), None)
            if memory is None or info is None or info.shape is None:
                continue
            # Of two attributes that are saved in one place, it is not known whether both change their shape.
            if other := self._tied_to(name, tensor):
                if None in info.shape:
                    raise CompileError(f"out= may resize {name}, which is saved in one place with {other}")
            elif memory.changing_axes and name in self.state.defaults:
                shape = tuple(None if i in memory.changing_axes else x for i, x in enumerate(info.shape))
                self.plan.widened[name] = info._replace(shape=shape)
        return before != self.plan.widened

    def judge_filled(self, first: Call, call_again: Callable[[], Call | None]) -> None:
        """Make caches of the attributes that the call has filled, if that can be proved, and else state."""
        filled, fixed = list(self.filled), fixed_values(first.ops)
        state = [
            name for name in filled if not all(is_fixed(x, fixed) for x in self.state.now(name).values())
        ]
        state = state or self._disproved(first, call_again)
        self.plan.rebound.update(state)
        if not state:
            self.plan.caches.update(filled)

    def _disproved(self, first: Call, call_again: Callable[[], Call | None]) -> list[str]:
        """The filled attributes that a second call, from otherwise the same state, shows to be state."""
        filled = {name: Memory(0, attribute=name) for name in self.filled}
        for slot, value in self.heap.saved_values.items():
            slot.value = slot.value if slot.attribute in filled else value
        self.heap.saved_values, self.filled = {}, []
        for name, memory in filled.items():
            claim(self.state.attributes[name].value, name)
            for leaf in self.state.now(name).values():
                if isinstance(leaf, Runtime):
                    leaf.memories |= {memory}
        try:
            later = call_again()
        except (Raised, CompileError):
            later = None
        if later is None:
            return list(filled)
        kept = {memory for value in self.state.next_values().values() for memory in value.memories}
        if changing := [name for name, memory in filled.items() if memory.written_by or memory in kept]:
            return changing
        return [] if only_fills(first, later) and not self.filled else list(filled)

    def _settle_types(self, name: str) -> bool:
        """State must leave a call with the type that it came with. True if the plan had to change."""
        before, after, plan, changed = self.state.before(name), self.state.now(name), self.plan, False
        if list(before) != list(after):
            return self._give_up(name, "it changes its type or structure")
        joiner = Joiner(self.heap, self.state.b.emitter.op, start=0)  # Nothing is older than a call.
        for leaf, value in after.items():
            is_input = leaf in self.state.exposed or leaf in plan.lazy
            if is_input and isinstance(value, Runtime) and value.typed is None:
                continue
            old, new = held_type(before[leaf]), held_type(value)
            if leaf not in plan.lazy and is_same(before[leaf], value):
                continue
            if other := self._tied_to(leaf, before[leaf]):
                raise CompileError(
                    f"the attributes {leaf} and {other} are saved as one tensor, which is written in place, "
                    f"and a call gives {leaf} another; save a clone() in one of them"
                )
            if is_input and old and new and (joined := _joined(joiner, old, new)):
                if leaf in self.state.defaults and joined != old:
                    plan.widened[leaf], changed = joined, True
            elif leaf in self.state.blanks and (
                wide := widened(joiner, plan.lazy.get(leaf, UNSET), value, self.state.blanks[leaf])
            ):
                changed |= wide != plan.lazy.get(leaf)
                plan.lazy[leaf] = wide
                plan.overwritten.discard(leaf)
            elif is_input and old:
                return self._give_up(name, f"it goes from {old} to {new or 'another kind of value'}")
            else:
                return self._give_up(name, "it changes its type or structure")
        return changed

    def _tied_to(self, leaf: str, tensor: Value) -> str | None:
        """Another attribute that starts the call as the same tensor, if that is written in place."""
        if not isinstance(tensor, Runtime) or not tensor.is_written:
            return None
        others = (pair for name in self.state.attributes for pair in self.state.before(name).items())
        return next((name for name, value in others if value is tensor and name != leaf), None)

    def _give_up(self, name: str, fault: str, advice: str = "") -> bool:
        after = leaves_of(name, self.state.attributes[name])
        specs = " ".join(
            f"--input '{Spec(leaf, info)}'" for leaf, x in after.items() if (info := held_type(x))
        )
        typed = f"say what it holds between calls, such as {specs}" if specs else "ONNX has no such state"
        self.plan.unfit[name] = f"the attribute {name} is state, but {fault}; {advice or typed}"
        if self.state.arguments.labels_below(name):
            raise CompileError(self.plan.unfit[name])
        return True
