"""State: the saved attributes that a call changes.

Which those are shows only by interpreting the call, and making one an input can open further branches.
So the program is specialized again until the `StatePlan` stops growing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from xdsl.ir import Attribute

from ...dialects import prim, types
from ...dialects.diagnostics import Blocker, CompileError
from ...dialects.specs import Spec
from ...dialects.tensors import DenseAttr
from ...dialects.types import TensorInfo
from ..aten_types import Role
from .arguments import NUMBER_READERS, Arguments, frozen
from .caches import depends_on_data, only_fills, run_time_parts
from .machine import Machine
from .naming import is_below
from .results import as_output
from .saved import Leaves, are_same, is_same, leaves_of, name_attributes, parts_of
from .values import Box, Memory, Object, Opaque, Runtime, Slot, make_tuple, tensor_facts


@dataclass
class StatePlan:
    rebound: set[str] = field(default_factory=set[str])
    """Attributes that get another value."""
    overwritten: set[str] = field(default_factory=set[str])
    """Tensors that are written in place."""
    caches: set[str] = field(default_factory=set[str])
    """Attributes that are None until the first call fills them, for good, from nothing but sizes."""
    unfit: dict[str, str] = field(default_factory=dict[str, str])
    """Attributes that cannot be inputs, and why. That matters only if a result depends on them."""
    widened: dict[str, TensorInfo] = field(default_factory=dict[str, TensorInfo])
    """The types of tensors whose sizes change from call to call."""


class State:
    """The state in one run of the interpreter."""

    def __init__(self, machine: Machine, arguments: Arguments, plan: StatePlan) -> None:
        self.machine, self.arguments, self.plan = machine, arguments, plan
        self.attributes: dict[str, Slot] = {}
        self.tensor_names: list[str] = []
        self.exposed: dict[str, str] = {}
        """Each state input, with the attribute that it is, or lies in."""
        self.defaults: dict[str, Attribute] = {}

    def saved_tensor(self, tensor: Runtime, name: str | None) -> Runtime:
        """What a constant stands for: itself, or an input if it is written in place."""
        if name is None:
            return tensor
        self.tensor_names.append(name)
        return self._leaf(name, tensor, name) if name in self.plan.overwritten else tensor

    def loaded(self, root: Any) -> None:
        """Name the saved attributes, and replace those that are state."""
        self.attributes = name_attributes(root) if isinstance(root, Object) else {}
        specs = [name for name in self.arguments.specs if name not in self.arguments.used]
        for name, slot in self.attributes.items() if specs or self.plan.rebound else ():
            if name in self.plan.unfit:
                slot.value = Opaque(Blocker(self.plan.unfit[name]), is_unshared=True)
            elif name in self.plan.rebound or any(is_below(spec, name) for spec in specs):
                slot.value = self._replaced(name, slot.value, name)

    def _replaced(self, name: str, value: Any, owner: str) -> Any:
        """`value` with an input, or what the user has frozen it to, for each tensor and number."""
        parts, labels = parts_of(value), self.arguments.labels_below(name)
        if value is None and labels and "" not in labels:  # The specs say that it holds a tuple.
            return tuple(self._replaced(f"{name}.{i}", None, owner) for i in range(len(labels)))
        if parts is None or "" in labels:
            return self._leaf(name, value, owner)
        new = [self._replaced(f"{name}.{label}", part, owner) for label, part in parts.items()]
        if isinstance(value, Object):
            for slot, part in zip(value.slots.values(), new):
                slot.value = part
        elif isinstance(value, Box):
            old: Any = value.slot.value
            value.slot.value = dict(zip(cast("list[Any]", old), new)) if isinstance(old, dict) else new
        else:
            return make_tuple(new, getattr(value, "fields", ()))
        return value

    def _leaf(self, name: str, saved: Any, owner: str) -> Any:
        spec, default = self.arguments.specs.get(name), _saved_value(saved)
        if name in self.exposed:  # It is written in place too, but its next value is what `owner` holds then.
            self.exposed[name] = owner
        if name in self.arguments.used or (spec is None and default is None):
            return saved
        self.arguments.used.add(name)
        if spec is not None and spec.info is None:
            return self._frozen(spec, saved)
        if spec is None and default is not None:
            self.defaults[name] = default
        info = (spec and spec.info) or self.plan.widened.get(name) or _info(saved)
        assert info is not None
        storage = (memory.attribute for memory in saved.memories) if isinstance(saved, Runtime) else ()
        tensor = self.arguments.add_input(name, info, Memory(0, attribute=max(storage, default="") or name))
        self.exposed[name] = owner
        if isinstance(saved, (int, float)):
            return self.machine.emit(NUMBER_READERS[prim.literal_type(saved)], tensor)
        return tensor

    def _frozen(self, spec: Spec, saved: Any) -> Any:
        m, facts = self.machine, tensor_facts(saved)
        if facts is None or spec.value is None:
            plain = isinstance(saved, (int, float, str))
            return frozen(m, spec, spec.value, prim.literal_type(saved) if plain else types.ANY)
        value = m.emit("aten.to.dtype", frozen(m, spec, spec.value, types.TENSOR), facts.dtype.torch)
        if isinstance(spec.value, (list, tuple)):
            return value
        return m.emit("aten.clone", m.emit("aten.expand_as", value, saved))

    def _is_frozen(self, name: str) -> bool:
        return any(is_below(spec.name, name) and spec.info is None for spec in self.arguments.specs.values())

    def _now(self, name: str) -> Leaves:
        return leaves_of(name, self.attributes[name])

    def grow_plan(self, call_again: Callable[[], object]) -> bool:
        """Add to the plan what this run has shown. True if the program must be specialized again."""
        plan, m, arguments = self.plan, self.machine, self.arguments
        written = {x.attribute for x in m.written_memories if not self._is_frozen(x.attribute)}
        specified = arguments.specs.keys() - arguments.used
        overwritten = (written | specified).intersection(self.tensor_names) - plan.overwritten
        plan.overwritten |= overwritten
        grown, filled = bool(overwritten), dict[str, Leaves]()
        for name in dict.fromkeys(slot.attribute for slot in m.saved_values):
            before, after = leaves_of(name, self.attributes[name], m.saved_values), self._now(name)
            if are_same(before, after) or self._is_frozen(name) or name in plan.caches or name in plan.unfit:
                continue
            if name in plan.rebound:
                grown |= self._settle_types(name, before, after)
                continue
            parts = run_time_parts(after.values())
            if before == {name: None} and not depends_on_data(parts, arguments.block):
                filled[name] = after
            else:
                plan.rebound.add(name)
                grown = True
        if filled and not grown:  # Other state must be an input by then, or it too would steer the next call.
            first_call, m.traces = m.traces, []
            call_again()
            harmless = only_fills(first_call, m.traces, filled, arguments.block)
            for name, first in filled.items():
                (plan.caches if harmless and are_same(first, self._now(name)) else plan.rebound).add(name)
        return grown or bool(filled)

    def _settle_types(self, name: str, before: Leaves, after: Leaves) -> bool:
        """State must leave a call with the type that it came with. True if the plan had to change."""
        fixed = [leaf for leaf in before if leaf not in self.exposed]
        if list(before) != list(after) or not all(is_same(before[leaf], after[leaf]) for leaf in fixed):
            return self._give_up(name, after, "it changes its type or structure")
        changed = False
        for leaf in before.keys() - fixed:
            old, new = _info(before[leaf]), _info(after[leaf])
            if isinstance(after[leaf], Runtime) and after[leaf].typed is None:
                continue
            if old is None or new is None or old.dtype is not new.dtype or old.join(new).shape is None:
                return self._give_up(name, after, f"it goes from {old} to {new or 'another kind of value'}")
            if leaf in self.defaults and old.join(new) != old:
                self.plan.widened[leaf], changed = old.join(new), True
        return changed

    def _give_up(self, name: str, after: Leaves, fault: str) -> bool:
        specs = " ".join(f"--input '{Spec(leaf, info)}'" for leaf, x in after.items() if (info := _info(x)))
        advice = f"say what it holds between calls, such as {specs}" if specs else "ONNX has no such state"
        self.plan.unfit[name] = f"the attribute {name} is state, but {fault}; {advice}"
        if self.arguments.labels_below(name):
            raise CompileError(self.plan.unfit[name])
        return True

    def next_values(self) -> Leaves:
        found: Leaves = {}
        for name, owner in self.exposed.items():
            held = self._now(owner) if owner in self.attributes else {}
            found[name] = as_output(self.machine, held.get(name, self.arguments.inputs[name]))
        return found


def _saved_value(value: Any) -> Attribute | None:
    if isinstance(value, (int, float)):
        return DenseAttr.of(np.asarray(value))
    return value.constant.attributes["value"] if isinstance(value, Runtime) and value.constant else None


def _info(value: Any) -> TensorInfo | None:
    if isinstance(value, (int, float)):
        return TensorInfo(types.NUMBER_DTYPES[prim.literal_type(value)], ())
    typed = value.typed if isinstance(value, Runtime) else None
    return typed.facts.info if typed and typed.role is not Role.LIST else None
