"""The inputs and outputs that stand for state, as a plan lays them down."""

from dataclasses import dataclass, field

import numpy as np
from xdsl.ir import Attribute, Operation

from .....analysis.typed import Role
from .....dialects import prim
from .....ir import program, types
from .....ir.sizes import Shape
from .....ir.specs import Spec
from .....ir.tensors import DenseAttr, contiguous_strides, tensor_data
from .....ir.types import TensorInfo
from .....support.diagnostics import Blocker
from ..core.compounds import parts_of
from ..core.join import Form
from ..core.unfollowed import Mark, footprint
from ..core.values import (
    Box,
    Memory,
    Object,
    Opaque,
    Runtime,
    Slot,
    Value,
    fields_of,
    make_tuple,
    tensor_facts,
    typed_of,
)
from ..entry.arguments import NUMBER_READERS, Arguments, frozen
from ..entry.results import as_output
from ..entry.spec_names import is_below
from .lazy import IS_SET, Blank, LazyState
from .saved import Leaves, claim, leaves_of, name_attributes


@dataclass
class StatePlan:
    rebound: set[str] = field(default_factory=set[str])
    """Attributes that get another value."""
    overwritten: set[str] = field(default_factory=set[str])
    """Tensors that are written in place."""
    caches: set[str] = field(default_factory=set[str])
    """Attributes that are None until the first call fills them, for good, from constants alone."""
    lazy: dict[str, Form] = field(default_factory=dict[str, Form])
    """What the state that is saved blank holds once a call has created it."""
    unfit: dict[str, str] = field(default_factory=dict[str, str])
    """Attributes that cannot be inputs, and why. That matters only if a result depends on them."""
    widened: dict[str, TensorInfo] = field(default_factory=dict[str, TensorInfo])
    """The types of tensors whose sizes change from call to call."""
    peeled: set[Operation] = field(default_factory=set[Operation])
    """The loops whose first trip is taken out of them."""


class State:
    """The state in one run of the interpreter."""

    def __init__(self, arguments: Arguments, plan: StatePlan) -> None:
        self.b, self.arguments, self.plan = arguments.b, arguments, plan
        self.attributes: dict[str, Slot] = {}
        self.tensor_names: list[str] = []
        self.exposed: dict[str, str] = {}
        """Each state input, with the attribute that it is, or lies in."""
        self.defaults: dict[str, Attribute] = {}
        self.constants: dict[str, Runtime] = {}
        """The tensors that are in no attribute, and are not inputs."""
        self.blanks: dict[str, Blank] = {}
        """The state that has no spec, and is saved as None or empty."""
        self.lazy: dict[str, LazyState] = {}
        self.unfit: dict[str, set[Mark]] = {}
        """The footprint of what was saved in each attribute that cannot be an input."""
        self.placements: dict[str, tuple[Shape, tuple[int, ...], int]] = {}

    def saved_tensor(self, tensor: Runtime, name: str) -> Value:
        """What a constant stands for: itself, or an input if it is written in place."""
        self.tensor_names.append(name)
        if name in self.plan.overwritten:
            return self._leaf(name, tensor, name)
        if not tensor.is_saved:
            self.constants[name] = tensor
        return tensor

    def loaded(self, root: Value) -> None:
        """Name the saved attributes, and replace those that are state."""
        self.attributes = name_attributes(root) if isinstance(root, Object) else {}
        specs = [name for name in self.arguments.specs if name not in self.arguments.used]
        for name, slot in self.attributes.items() if specs or self.plan.rebound or self.plan.unfit else ():
            if name in self.plan.unfit:
                self.unfit[name] = set(footprint(slot.value))
                slot.value = Opaque(Blocker(self.plan.unfit[name]), attribute=name, is_whole=True)
            elif name in self.plan.rebound or any(is_below(spec, name) for spec in specs):
                slot.value = self._replaced(name, slot.value, name)

    def _replaced(self, name: str, value: Value, owner: str) -> Value:
        """`value` with an input, or what the user has frozen it to, for each tensor and number."""
        parts, labels = parts_of(value), self.arguments.labels_below(name)
        if value is None and labels and "" not in labels:  # The specs say that it holds a tuple.
            return tuple(self._replaced(f"{name}.{i}", None, owner) for i in range(len(labels)))
        if not labels and (value is None or _is_empty(value)):
            self.blanks[name] = held_type(value)
            if name in self.plan.lazy:
                return self._lazily_made(name, owner)
        if parts is None or "" in labels:
            return self._leaf(name, value, owner)
        new = [self._replaced(f"{name}.{label}", part, owner) for label, part in parts.items()]
        if isinstance(value, Object):
            for slot, part in zip(value.slots.values(), new):
                slot.value = part
        elif isinstance(value, Box):
            value.slot.value = dict(zip(old, new)) if isinstance(old := value.slot.value, dict) else new
        else:
            return make_tuple(new, fields_of(value))
        return value

    def _lazily_made(self, name: str, owner: str) -> Value:
        def add_input(port: str, info: TensorInfo, default: Attribute) -> Runtime:
            self.exposed[port], self.defaults[port] = owner, default
            return self.arguments.add_input(port, info, Memory(0, attribute=name))

        self.lazy[name] = LazyState(self.b, name, self.plan.lazy[name], self.blanks[name])
        claim(value := self.lazy[name].enter(add_input), owner)
        return value

    def _leaf(self, name: str, saved: Value, owner: str) -> Value:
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
        if (data := tensor_data(default)) and data.placement != (contiguous_strides(data.shape), 0):
            self.placements[name] = data.shape, *data.placement
        info = (spec and spec.info) or self.plan.widened.get(name) or held_type(saved)
        assert info is not None
        storage = (memory.attribute for memory in saved.memories) if isinstance(saved, Runtime) else ()
        tensor = self.arguments.add_input(name, info, Memory(0, attribute=max(storage, default="") or name))
        self.exposed[name] = owner
        if isinstance(saved, (int, float)):
            return self.b.emit(NUMBER_READERS[prim.literal_type(saved)], tensor)
        return tensor

    def _frozen(self, spec: Spec, saved: Value) -> Value:
        b, facts = self.b, tensor_facts(saved)
        if facts is None or spec.value is None:
            plain = isinstance(saved, (int, float, str))
            return frozen(b, spec, spec.value, prim.literal_type(saved) if plain else types.ANY)
        value = b.emit("aten.to.dtype", frozen(b, spec, spec.value, types.TENSOR), facts.dtype.torch)
        if isinstance(spec.value, (list, tuple)):
            return value
        return b.emit("aten.clone", b.emit("aten.expand_as", value, saved))

    def is_frozen(self, name: str) -> bool:
        return any(is_below(spec.name, name) and spec.info is None for spec in self.arguments.specs.values())

    def before(self, name: str) -> Leaves:
        return leaves_of(name, self.attributes[name], self.b.heap.saved_values)

    def now(self, name: str) -> Leaves:
        return leaves_of(name, self.attributes[name], whole=self.blanks)

    def require_unfit_apart(self) -> None:
        """No write to an attribute that cannot be an input may show in another, in this call or a later."""
        heap = self.b.heap
        left = {name: self.attributes[name].value for name in self.unfit}
        now = [slot.value for name, slot in self.attributes.items() if name not in left]
        before = [value for slot, value in heap.saved_values.items() if slot.attribute not in left]
        heap.unfollowed.require_unseen(self.unfit, left, [*now, *before, *self.constants.values()])

    def next_values(self) -> dict[str, Runtime]:
        held: Leaves = {}
        for owner in dict.fromkeys(self.exposed.values()):
            held |= self.now(owner) if owner in self.attributes and owner not in self.plan.unfit else {}
        for name, lazy in self.lazy.items():
            held |= lazy.leave(held[name])
        inputs = self.arguments.inputs
        return {name: as_output(self.b, held.get(name, inputs[name])) for name in self.exposed}


def is_made_up(name: str) -> bool:
    """Whether a piece of state is no attribute of the model, but a traced constant or a flag of ours."""
    return name.endswith(f".{IS_SET}") or program.is_traced_constant(name)


def _is_empty(value: Value) -> bool:
    facts = tensor_facts(value)
    return facts is not None and 0 in (facts.shape or ())


def _saved_value(value: Value) -> Attribute | None:
    if isinstance(value, (int, float)):
        return DenseAttr.of(np.asarray(value))
    return value.constant.attributes["value"] if isinstance(value, Runtime) and value.constant else None


def held_type(value: Value) -> TensorInfo | None:
    typed = typed_of(value)
    return typed.facts.info if typed and typed.role is not Role.LIST else None
