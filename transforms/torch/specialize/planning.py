"""What one run of the interpreter shows about the model's state, for the plan of the next run."""

from collections.abc import Callable

from ....ir.specs import Spec
from ....support.diagnostics import CompileError
from .caches import Call, fixed_values, is_fixed, only_fills
from .lazy import widened
from .saved import EMPTY, are_same, claim, is_same, leaves_of
from .sharing import reshared
from .state import State, held_type
from .values import Memory, Raised, Runtime


class Planner:
    def __init__(self, state: State) -> None:
        self.state, self.machine, self.plan = state, state.machine, state.plan
        self.filled: list[str] = []
        """The attributes that held nothing before this call, and may be caches."""

    def grow_plan(self) -> bool:
        """Add to the plan what this run has shown. True if the program must be specialized again."""
        plan, m, arguments = self.plan, self.machine, self.state.arguments
        if changed := [name for name, tensor in self.state.constants.items() if tensor.constant is None]:
            raise CompileError(
                f"changes the shape of {changed[0]}, a tensor that a trace keeps between calls"
            )
        written = {x.attribute for x in m.written_memories}
        written |= {
            name
            for name, tensor in self.state.constants.items()
            if any(x.written_by for x in tensor.memories)
        }
        specified = arguments.specs.keys() - arguments.used
        names = {name for name in written if not self.state.is_frozen(name)} | specified
        overwritten = names.intersection(self.state.tensor_names) - plan.overwritten - plan.lazy.keys()
        plan.overwritten |= overwritten
        peeled = {op for op, memories in m.entering_loops.items() if any(x.written_by for x in memories)}
        plan.peeled |= peeled
        grown = self._widen_resized() or bool(overwritten or peeled)
        for name in sorted(reshared(self.state.attributes, m.saved_values) - plan.unfit.keys()):
            if not self.state.is_frozen(name):
                fault = "a call changes which attributes share its list, dict or object"
                grown = self._give_up(name, fault, "assign a copy")
        for name in dict.fromkeys(slot.attribute for slot in m.saved_values):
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
        m, filled = self.machine, {name: Memory(0, attribute=name) for name in self.filled}
        for slot, value in m.saved_values.items():
            slot.value = slot.value if slot.attribute in filled else value
        m.saved_values, self.filled = {}, []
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
            if is_input and old and new and old.dtype is new.dtype and old.join(new).shape is not None:
                if leaf in self.state.defaults and old.join(new) != old:
                    plan.widened[leaf], changed = old.join(new), True
            elif leaf in self.state.blanks and (
                wide := widened(plan.lazy.get(leaf), value, self.state.blanks[leaf])
            ):
                changed |= wide != plan.lazy.get(leaf)
                plan.lazy[leaf] = wide
                plan.overwritten.discard(leaf)
            elif is_input and old:
                return self._give_up(name, f"it goes from {old} to {new or 'another kind of value'}")
            else:
                return self._give_up(name, "it changes its type or structure")
        return changed

    def _tied_to(self, leaf: str, tensor: object) -> str | None:
        """Another attribute that starts the call as the same tensor, if that is written in place."""
        if not isinstance(tensor, Runtime) or not any(memory.written_by for memory in tensor.memories):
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
