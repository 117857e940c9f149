"""What a call leaves in the model. torch.export keeps writes in place, and drops most assignments."""

import pickle
import random
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import numpy as np

from ...support.closure import reachable
from ...support.diagnostics import CompileError
from .holdings import holdings
from .recording import Recording, read_by, text_of
from .structures import is_tensor, torch, version_of
from .tracing import Function, peek


class Keeper:
    """Calls `function`, and turns each assignment to a buffer into a write.

    `strays` are the other tensors that the last call has left in the model. `altered` are the paths
    at which it has changed a number or a flag, has added or removed something, or has moved a weight.
    `draws` tells that it has taken random numbers that PyTorch knows nothing of.
    """

    def __init__(self, model: Any, function: Function) -> None:
        self._model, self._function = model, function
        self.strays: dict[str, Any] = {}
        self.altered: list[str] = []
        self.draws = False

    def __call__(self, feeds: Mapping[str, Any], recording: Recording | None = None) -> dict[str, Any]:
        before, weights = holdings(self._model), list(self._model.parameters())
        slots = [(x._buffers, name, old) for x in self._model.modules() for name, old in x._buffers.items()]
        versions = {path: version_of(x) for path, x in before.items() if _is_dense(x)}
        generators = _generators()
        with recording or nullcontext():
            outputs = self._function(feeds)
        self.draws = _generators() != generators
        if assigned := [
            (buffers, name, old) for buffers, name, old in slots if _fits(buffers.get(name), old)
        ]:
            written = {path for path, version in versions.items() if version_of(before[path]) != version}
            _refuse_sharing([old for _, _, old in assigned], before, holdings(self._model), written)
            # An output or a new value may be the old value of a buffer.
            outputs = {name: x.clone() if is_tensor(x) else x for name, x in outputs.items()}
            values = [buffers[name].detach().clone() for buffers, name, _ in assigned]
            for (buffers, name, old), value in zip(assigned, values):
                old.copy_(value)
                buffers[name] = old
        after, known = holdings(self._model), set(map(id, weights))
        moved = {path: x for path, x in after.items() if is_tensor(x) and x is not before.get(path)}
        self.strays = {path: x for path, x in moved.items() if id(x) not in known}
        self.altered = [
            path
            for path in before | after
            if text_of(before.get(path, self)) != text_of(after.get(path, self))
        ] + [path for path in moved if path not in self.strays]
        return outputs

    def refuse_lost_state(self, inputs: dict[str, Any]) -> None:
        if self.strays or self.altered or self.draws:
            peek(self._model, self._compare_calls, inputs)

    def _compare_calls(self, feeds: Mapping[str, Any]) -> None:
        """The first call may prepare what later ones use. It must treat the inputs as they do."""
        tensors = {path: x for path, x in holdings(self._model).items() if is_tensor(x)}
        names = {id(x): path for path, x in tensors.items() if path not in self.strays}

        def call() -> tuple[Recording, dict[str, Any], set[Any]]:
            given = {name: x.clone() if is_tensor(x) else x for name, x in feeds.items()}
            nodes = {_node(x) for x in given.values() if is_tensor(x)}
            recording = Recording(given.values(), names)
            return recording, self(given, recording), nodes

        first, first_outputs, inputs = call()
        strays, altered = self.strays, self.altered
        versions = {path: version_of(tensor) for path, tensor in strays.items()}
        second, outputs, _ = call()
        if self.draws:
            raise CompileError(
                "the model draws random numbers of Python or NumPy, and the file would hold one draw; "
                "draw them with PyTorch, or pass them as an input"
            )
        held, seen = holdings(self._model), {id(x) for x in (*second.operands, *outputs.values())}
        # A stray does no harm if the next call does not read it, or if it is made once and from no input.
        for path, tensor in strays.items():
            changes = held.get(path) is not tensor or version_of(tensor) != versions[path]
            if id(tensor) in seen and (changes or inputs & _ancestors(_node(tensor))):
                raise _lost([path])
        if altered and (first.on_inputs != second.on_inputs or _differ(first_outputs, outputs)):
            raise _lost(altered)
        if (altered := self.altered) and call()[0].steps != second.steps:
            raise _lost(altered)


def _generators() -> object:
    return random.getstate(), pickle.dumps(np.random.get_state())


def _is_dense(value: Any) -> bool:
    return is_tensor(value) and value.layout == torch.strided


def _refuse_sharing(
    replaced: list[Any], before: dict[str, Any], after: dict[str, Any], written: set[str]
) -> None:
    """An assignment parts two names from one tensor, or joins them. A write in its place does neither."""
    memory = {path: x.untyped_storage()._cdata for path, x in after.items() if _is_dense(x)}
    for old in replaced:
        parted = [path for path, x in before.items() if x is old]
        joined = [path for path in memory if parted and memory[path] == memory.get(parted[0])]
        if len(shared := parted if len(parted) > 1 or not written & {*joined} else joined) > 1:
            raise CompileError(
                f"the model assigns the buffer '{parted[0]}', and '{shared[0]}' and '{shared[1]}' share "
                "their memory; give each a tensor of its own with clone()"
            )


def _lost(paths: list[str]) -> CompileError:
    named = " or ".join(f"'{path}'" for path in paths[:3])
    return CompileError(
        f"the model keeps {named} for its next call, and torch.export would lose it; "
        "make it a buffer of a fixed shape, or an argument, or pass torch.jit.script(model)"
    )


def _differ(outputs: Mapping[str, Any], others: Mapping[str, Any]) -> bool:
    return list(map(text_of, outputs.values())) != list(map(text_of, others.values()))


def _fits(new: Any, old: Any) -> bool:
    if new is old or not (is_tensor(new) and is_tensor(old)):
        return False
    return new.dtype == old.dtype and all(type(size) is int for size in new.shape) and new.shape == old.shape


def _node(tensor: Any) -> Any:
    """In the graph that is being traced. None for a constant."""
    proxies: Any = import_module("torch.fx.experimental.proxy_tensor")
    slot = proxies.get_proxy_slot(tensor, proxies.get_proxy_mode().tracer, None)
    return slot and slot.proxy.node


def _ancestors(node: Any) -> set[Any]:
    def sources(each: Any) -> Sequence[Any]:
        return read_by(getattr(each.target, "_opname", ""), each.all_input_nodes)

    return reachable([node] if node else [], sources)
