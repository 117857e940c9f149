"""State: the saved attributes that a call changes.

Which those are shows only by interpreting the call, and making one an input can open further branches.
So the program is specialized again until `StatePlan` stops growing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from xdsl.ir import Attribute, BlockArgument, SSAValue

from ...dialects import prim, types
from ...dialects.diagnostics import Blocker, CompileError
from ...dialects.specs import Spec
from ...dialects.tensors import DenseAttr
from ...dialects.types import ModuleType, TensorInfo
from ..aten_types import Role
from ..liveness import reaching
from .arguments import Arguments, frozen
from .machine import Machine
from .naming import is_below
from .results import as_output
from .values import Box, Memory, Object, Opaque, Runtime, Slot, make_tuple

_MEASURES = ("aten.size", "aten.sym_size", "aten.numel", "aten.sym_numel", "aten.len.Tensor")


@dataclass
class StatePlan:
    rebound: set[str] = field(default_factory=set[str])
    """Attributes that get another value."""
    overwritten: set[str] = field(default_factory=set[str])
    """Tensors that are written in place."""
    caches: set[str] = field(default_factory=set[str])
    """Attributes that are None until the first call fills them, for good, from nothing but sizes."""
    unfit: dict[str, str] = field(default_factory=dict[str, str])
    """Attributes that cannot be an input, with the reason, which matters only if a result depends on them."""
    widened: dict[str, TensorInfo] = field(default_factory=dict[str, TensorInfo])


def _parts(value: Any, earlier: dict[Slot, Any]) -> dict[str, Any] | None:
    """What a container or script object holds, or held before the writes in `earlier`."""
    if isinstance(value, Object):
        return {name: earlier.get(slot, slot.value) for name, slot in value.slots.items()}
    content: Any = earlier.get(value.slot, value.slot.value) if isinstance(value, Box) else value
    if isinstance(content, dict):
        return {str(key): item for key, item in cast("dict[Any, Any]", content).items()}
    return (
        {str(i): item for i, item in enumerate(cast("list[Any]", content))}
        if isinstance(content, list | tuple)
        else None
    )


def _flat(name: str, value: Any, earlier: dict[Slot, Any]) -> Iterator[tuple[str, Any]]:
    if (parts := _parts(value, earlier)) is None:
        yield name, value
    for label, part in (parts or {}).items():
        yield from _flat(f"{name}.{label}", part, earlier)


def _same(a: dict[str, Any], b: dict[str, Any]) -> bool:
    plain = (int, float, str)
    return list(a) == list(b) and all(
        x is y or (isinstance(x, plain) and repr(x) == repr(y)) for x, y in zip(a.values(), b.values())
    )


class State:
    """The state of one run of the interpreter."""

    def __init__(self, machine: Machine, arguments: Arguments, plan: StatePlan) -> None:
        self.machine, self.arguments, self.plan = machine, arguments, plan
        self.attributes: dict[str, Slot] = {}
        self.exposed: list[str] = []
        self.defaults: dict[str, Attribute] = {}
        self.owners: dict[str, str] = {}
        self.tensor_names: list[str] = []

    def saved_tensor(self, tensor: Runtime, name: str | None) -> Runtime:
        """What a named constant stands for: itself, or an input if it is written in place."""
        if name is None:
            return tensor
        self.tensor_names.append(name)
        return self._leaf(name, tensor) if name in self.plan.overwritten else tensor

    def loaded(self, root: Any) -> None:
        """Name the saved attributes, and replace those that are state."""
        if isinstance(root, Object):
            self._name_attributes(root, "")
        specs = [name for name in self.arguments.specs if name not in self.arguments.used]
        for name, slot in self.attributes.items() if specs or self.plan.rebound else ():
            if name in self.plan.unfit:
                slot.value = Opaque(Blocker(self.plan.unfit[name]), is_unshared=True)
            elif name in self.plan.rebound or any(is_below(spec, name) for spec in specs):
                slot.value = self._replaced(name, slot.value, name)

    def _name_attributes(self, module: Object, prefix: str) -> None:
        for name, slot in module.slots.items():
            if isinstance(slot.value, Object) and isinstance(slot.value.type, ModuleType):
                self._name_attributes(slot.value, f"{prefix}{name}.")
            elif not slot.attribute:
                self.attributes[prefix + name] = slot
                _claim(slot, prefix + name)

    def _replaced(self, name: str, value: Any, owner: str) -> Any:
        """`value` with an input, or what the user has frozen it to, for each tensor and number."""
        specs = self.arguments.specs
        if name in specs or (_parts(value, {}) is None and not any(is_below(x, name) for x in specs)):
            self.owners[name] = owner
            return self._leaf(name, value)
        if value is None:  # The specs say that it holds a tuple.
            count = len({spec[len(name) + 1 :].partition(".")[0] for spec in specs if is_below(spec, name)})
            return tuple(self._replaced(f"{name}.{i}", None, owner) for i in range(count))
        new = [
            self._replaced(f"{name}.{label}", part, owner)
            for label, part in (_parts(value, {}) or {}).items()
        ]
        if isinstance(value, Object):
            for slot, part in zip(value.slots.values(), new):
                slot.value = part
        elif isinstance(value, Box):
            content: Any = value.slot.value
            value.slot.value = (
                dict(zip(cast("list[Any]", content), new)) if isinstance(content, dict) else new
            )
        else:
            return make_tuple(new, getattr(value, "fields", ())) if isinstance(value, tuple) else value
        return value

    def _leaf(self, name: str, saved: Any) -> Any:
        m, arguments = self.machine, self.arguments
        if isinstance(saved, Runtime) and saved.constant is None:
            return saved  # Already an input, or computed on loading.
        spec = arguments.specs.get(name)
        arguments.used.add(name)
        if spec is not None and spec.info is None:
            return self._frozen(spec, saved)
        if spec is None and not isinstance(saved, Runtime | int | float):
            return saved
        default = (
            saved.constant.attributes["value"] if isinstance(saved, Runtime) and saved.constant else None
        )
        if isinstance(saved, int | float):
            default = DenseAttr.of(np.asarray(saved))
        if spec is None and default is not None:
            self.defaults[name] = default
        info = (
            (spec and spec.info)
            or self.plan.widened.get(name)
            or types.tensor_info(prim.literal_type(default))
        )
        assert info is not None
        origin = next(iter(saved.memories)).attribute if isinstance(saved, Runtime) else name
        tensor = arguments.add_input(name, info, Memory(0, attribute=origin or name))
        self.exposed.append(name)
        reader = {bool: "aten.Bool.Tensor", int: "aten.Int.Tensor", float: "aten.Float.Tensor"}.get(
            saved.__class__
        )
        return m.emit(reader, tensor) if reader else tensor

    def _frozen(self, spec: Spec, saved: Any) -> Any:
        m = self.machine
        if not isinstance(saved, Runtime) or saved.typed is None or spec.value is None:
            return frozen(
                m,
                spec,
                spec.value,
                prim.literal_type(saved) if isinstance(saved, int | float | str) else types.ANY,
            )
        value = m.emit(
            "aten.to.dtype", frozen(m, spec, spec.value, types.TENSOR), saved.typed.facts.dtype.torch
        )
        return (
            value
            if isinstance(spec.value, list | tuple)
            else m.emit("aten.clone", m.emit("aten.expand_as", value, saved))
        )

    def is_frozen(self, name: str) -> bool:
        return any(is_below(spec.name, name) and spec.info is None for spec in self.arguments.specs.values())

    def changes(self) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
        """The leaves, before and after, of each attribute that the call has changed."""
        earlier = self.machine.saved_values
        found: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
        for name in dict.fromkeys(slot.attribute for slot in earlier):
            slot = self.attributes[name]
            before, after = (
                dict(_flat(name, earlier.get(slot, slot.value), earlier)),
                dict(_flat(name, slot.value, {})),
            )
            if not _same(before, after) and not self.is_frozen(name):
                found[name] = before, after
        return found

    def grow_plan(self, call_again: Callable[[], object]) -> bool:
        """Add to the plan what this run has shown. True if the program must be specialized again."""
        plan, m = self.plan, self.machine
        written = {x.attribute for x in m.written_memories if x.attribute and not self.is_frozen(x.attribute)}
        specified = {
            name
            for name in self.tensor_names
            if name in self.arguments.specs and name not in self.arguments.used
        }
        overwritten = (written | specified) & set(self.tensor_names) - plan.overwritten
        plan.overwritten |= overwritten
        changes = self.changes()
        new = {name: change for name, change in changes.items() if name not in {*plan.rebound, *plan.caches}}
        filled = {name: after for name, (before, after) in new.items() if before == {name: None}}
        filled = {
            name: after for name, after in filled.items() if not _depends_on_data(after, self.arguments)
        }
        grown = bool(overwritten or new) | self._check_types(changes)
        if filled:
            call_again()
            plan.caches |= {
                n for n, after in filled.items() if _same(after, dict(_flat(n, self.attributes[n].value, {})))
            }
        plan.rebound |= new.keys() - plan.caches
        return grown

    def _check_types(self, changes: dict[str, tuple[dict[str, Any], dict[str, Any]]]) -> bool:
        """State must leave a call with the type that it came with. True if an input's type had to change."""
        plan, changed = self.plan, False
        for name, (before, after) in changes.items():
            if name in plan.unfit or name in plan.caches:
                continue
            exposed = [leaf for leaf in before if leaf in self.exposed]
            if not exposed and name not in plan.rebound:
                continue
            fixed = [leaf for leaf in before if leaf not in exposed]
            reason = (
                ""
                if list(before) == list(after)
                and _same({k: before[k] for k in fixed}, {k: after[k] for k in fixed})
                else _advice(name, after)
            )
            for leaf in () if reason else exposed:
                old, new = _info(self.arguments.inputs[leaf]), _info(after[leaf])
                if isinstance(after[leaf], Runtime) and after[leaf].typed is None:
                    continue
                if (
                    old is None
                    or new is None
                    or old.dtype.kind != new.dtype.kind
                    or old.join(new).shape is None
                    or (
                        old.dtype is not new.dtype
                        and isinstance(before[leaf], Runtime)
                        and before[leaf].has_role(Role.TENSOR)
                    )
                ):
                    reason = _advice(
                        name, after, f"{leaf} goes from {old} to {new or 'another kind of value'}"
                    )
                elif leaf in self.defaults and old.join(new) != old:
                    plan.widened[leaf], changed = old.join(new), True
            if reason and any(is_below(spec, name) for spec in self.arguments.specs):
                raise CompileError(reason)
            if reason:
                plan.unfit[name], changed = reason, True
        return changed

    def next_values(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name in self.exposed:
            value = self.arguments.inputs[name]
            if (owner := self.owners.get(name, name)) in self.attributes:
                value = dict(_flat(owner, self.attributes[owner].value, {})).get(name, value)
            found[name] = as_output(self.machine, value)
        return found


def _claim(slot: Slot, attribute: str) -> None:
    """Mark the slots in a saved attribute as its own."""
    slot.attribute = attribute
    pending = [slot.value]
    while pending:
        value = pending.pop()
        inner = (
            [value.slot]
            if isinstance(value, Box)
            else list(value.slots.values())
            if isinstance(value, Object)
            else []
        )
        for each in inner:
            if not each.attribute:
                each.attribute = attribute
                pending.append(each.value)
        if isinstance(value, list | tuple | dict):
            pending += (_parts(value, {}) or {}).values()


def _info(value: Any) -> TensorInfo | None:
    if isinstance(value, int | float):
        return TensorInfo(types.NUMBER_DTYPES[prim.literal_type(value)], ())
    typed = value.typed if isinstance(value, Runtime) else None
    return typed.facts.info if typed and typed.role is not Role.LIST else None


def _advice(name: str, after: dict[str, Any], detail: str = "it changes its type or structure") -> str:
    specs = " ".join(
        f"--input '{Spec(leaf, info)}'" for leaf, value in after.items() if (info := _info(value))
    )
    return f"the attribute {name} is state, but {detail}; " + (
        f"say what it holds between calls, such as {specs}"
        if specs
        else "ONNX state must be tensors or numbers"
    )


def _depends_on_data(leaves: dict[str, Any], arguments: Arguments) -> bool:
    def is_size(value: SSAValue) -> bool:
        return getattr(value.owner, "name", "").startswith(_MEASURES)

    values = [leaf.ssa for leaf in leaves.values() if isinstance(leaf, Runtime) and leaf.ssa]
    return any(isinstance(x, BlockArgument) and x.block is arguments.block for x in reaching(values, is_size))
