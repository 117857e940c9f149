"""What a call leaves in the model. torch.export keeps writes in place, and drops most assignments."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from ...support.diagnostics import CompileError
from .structures import is_tensor, pytree, torch
from .tracing import Function, peek


def _held(model: Any) -> dict[str, Any]:
    """The tensors in the attributes of all modules, by path."""
    found: dict[str, Any] = {}
    for prefix, module in model.named_modules():
        own: dict[str, Any] = dict(module.__dict__)
        own |= own.pop("_parameters") | own.pop("_buffers")
        for name, value in own.items():
            for index, leaf in enumerate(x for x in pytree.tree_leaves(value) if is_tensor(x)):
                found[f"{prefix}.{name}".lstrip(".") + f"[{index}]" * (leaf is not value)] = leaf
    return found


class Keeper:
    """Calls `function`, and turns each assignment to a buffer into a write. `strays` are the others."""

    def __init__(self, model: Any, function: Function) -> None:
        self._model, self._function = model, function
        self.strays: dict[str, Any] = {}

    def __call__(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        before = _held(self._model)
        slots = [(x._buffers, name, old) for x in self._model.modules() for name, old in x._buffers.items()]
        outputs = self._function(feeds)
        if assigned := [
            (buffers, name, old) for buffers, name, old in slots if _fits(buffers.get(name), old)
        ]:
            # An output or a new value may be the old value of a buffer.
            outputs = {name: x.clone() if is_tensor(x) else x for name, x in outputs.items()}
            values = [buffers[name].detach().clone() for buffers, name, _ in assigned]
            for (buffers, name, old), value in zip(assigned, values):
                old.copy_(value)
                buffers[name] = old
        weights = {id(weight) for weight in self._model.parameters()}
        after = _held(self._model).items()
        self.strays = {path: x for path, x in after if x is not before.get(path) and id(x) not in weights}
        return outputs

    def refuse_lost_state(self, inputs: dict[str, Any]) -> None:
        """A stray does no harm if the next call does not read it, or if it is made once and from no input."""

        def call_twice(feeds: Mapping[str, Any]) -> None:
            self({name: x.clone() if is_tensor(x) else x for name, x in feeds.items()})
            versions = {path: tensor._version for path, tensor in self.strays.items()}
            reads = _Reads()
            with reads:
                outputs = self._function(feeds)
            held = _held(self._model)
            seen = {id(x) for x in (*reads.operands, *outputs.values())}
            inputs = {_node(x) for x in feeds.values() if is_tensor(x)}
            for path, tensor in self.strays.items():
                changes = held.get(path) is not tensor or tensor._version != versions[path]
                if id(tensor) in seen and (changes or inputs & _ancestors(_node(tensor))):
                    raise CompileError(
                        f"the model keeps '{path}' for its next call, and torch.export would lose it; "
                        "make it a buffer of a fixed shape, or an argument, or pass torch.jit.script(model)"
                    )

        if self.strays:
            peek(self._model, call_twice, inputs)


def _fits(new: Any, old: Any) -> bool:
    if new is old or not (is_tensor(new) and is_tensor(old)):
        return False
    return new.dtype == old.dtype and all(type(size) is int for size in new.shape) and new.shape == old.shape


class _Reads(torch.overrides.TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()  # pyright: ignore[reportUnknownMemberType]
        self.operands: list[object] = []

    def __torch_function__(self, function: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if any(map(is_tensor, pytree.tree_leaves(result))):
            self.operands += pytree.tree_leaves((args, kwargs))
        return result


def _node(tensor: Any) -> Any:
    """In the graph that is being traced. None for a constant."""
    proxies: Any = import_module("torch.fx.experimental.proxy_tensor")
    slot = proxies.get_proxy_slot(tensor, proxies.get_proxy_mode().tracer, None)
    return slot and slot.proxy.node


def _ancestors(node: Any) -> set[Any]:
    found: set[Any] = set()
    pending = [node] if node else []
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += node.all_input_nodes
    return found
