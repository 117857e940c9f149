"""A live nn.Module, run by its own Python code. So what torch.export has baked in shows."""

import copy
import gc
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

from ....analysis.outputs import chosen_outputs
from ....ir import types
from ....ir.tensors import Array
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...live.calls import Call
from ...samples import Rejected
from ..reference import Feed, Probe
from .autograd import gradients_of, with_leaves
from .base import InPyTorch
from .script_values import part_of, with_part
from .tensors import flatten, like, to_array, torch

_DEEPEST_STATE = 3


class Eager(InPyTorch):
    """Only copies of the module are called, so the user's keeps its state."""

    choices: Sequence[str] = ()
    """What `outputs` asks for."""
    output_names: Sequence[str] = ()
    """Those that the file has."""

    def __init__(self, call: Call, *, evaluates: bool) -> None:
        self.source, self._evaluates, self.examples = call, evaluates, call.inputs
        self.arguments = dict.fromkeys(self.examples, types.ANY)
        examples = {name: to_array(x) for name, x in self.examples.items()}
        is_made_up = not call.shapes.given and not any(x.any() for x in examples.values())  # From the specs.
        self.recorded = {} if is_made_up else examples
        self.is_training = not evaluates and any(each.training for each in call.model.modules())
        self._after: dict[str, Any] = {}
        self.reset()

    def reset(self) -> None:
        self._module: Any = None  # So that two copies are never in memory.
        self._before: list[Any] = []
        gc.collect(0)  # The collector is paused, and the last call's cycles hold the last copy.
        self._module = _copy_of(self.source.model)
        if self._evaluates:
            self._module.eval()
        self._before = list(_contents(self._module))

    def has_changed(self) -> bool:
        now = list(_contents(self._module))
        return len(now) != len(self._before) or not all(map(_is_same, now, self._before))

    def call(self, feed: Feed) -> list[Array]:
        wanted = [each.input for each in self.gradients]
        feed, leaves = with_leaves(feed, [name for name in wanted if name in self.examples])
        outputs = self._run(feed, [name for name in wanted if name not in leaves], leaves)
        following = {f"{name}.next" for name in self._after}
        own = {name: x for name, x in outputs.items() if name not in following}
        self.result_names = kept = self._chosen(own)
        names = dict(zip(self.output_names, kept)) | dict(zip(own, own))
        requests = [each._replace(output=names.get(each.output, each.output)) for each in self.gradients]
        slopes = gradients_of(requests, own, lambda name: [leaves[name]])
        for name in self.states if wanted else ():  # No gradient reaches back into an earlier call.
            if getattr(state := self._attribute(name), "grad_fn", None):
                with_part(self._module, name.split("."), state.detach())
        return flatten([[own[name] for name in kept], slopes])

    def _run(self, feed: Feed, weights: Sequence[str], leaves: dict[str, Any]) -> dict[str, Any]:
        """Those of the `weights` require a gradient, and are added to `leaves`."""
        try:
            for name in feed.keys() - self.examples.keys():
                with_part(self._module, name.split("."), feed[name])
            leaves |= {name: self._attribute(name).requires_grad_() for name in weights}
        except (AttributeError, LookupError, ValueError) as error:
            raise CompileError(f"the module has no such argument or attribute: {error}") from None
        given = {name: like(x, feed.get(name, x)) for name, x in self.examples.items()}
        try:
            with self.computing(), torch.set_grad_enabled(bool(self.gradients)):
                outputs = self.source.run(given, self._module)
        except (CompileError, MemoryError):
            raise
        except Exception as error:  # The model's own code may reject inputs in any way.
            raise Rejected(error) from None
        self._after = {name: outputs.get(f"{name}.next", value) for name, value in given.items()}
        return outputs

    def probe(self, feed: Feed) -> list[Probe]:
        recorder = _Recorder()
        for name, module in [*self._module.named_modules()][1:]:
            if not isinstance(module, torch.jit.ScriptModule):  # It takes no hooks.
                module.register_forward_pre_hook(partial(recorder.enter, name.rpartition(".")[2]))
                module.register_forward_hook(recorder.leave)
        with recorder:
            self._run(feed, (), {})
        return recorder.probes

    def types_computed_in(self) -> set[DType | None]:
        """Those of all tensors in a call on the example."""
        try:
            found = {probe.value.dtype.name for probe in self.probe({})}
        except Rejected:  # Then only the file can tell.
            return set(DType)
        finally:
            self.reset()
        return {dtype for dtype in DType if dtype.long in found}

    def state(self, name: str) -> Array | None:
        return None if (value := self._attribute(name)) is None else to_array(value)

    def argument(self, name: str) -> list[Array]:
        return flatten(self._after.get(name))

    def _attribute(self, name: str) -> Any:
        return reduce(part_of, name.split("."), self._module)

    def _chosen(self, own: Mapping[str, Any]) -> list[str]:
        following = [f"{name}.next" for name in (*self.examples, *self.states)]
        chosen = chosen_outputs(self.choices, list(own), following) if self.choices else own
        return [name for name in chosen if name in own]


class _Recorder(torch.overrides.TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()  # pyright: ignore[reportUnknownMemberType]
        self.probes, self._place = list[Probe](), list[str]()

    def enter(self, name: str, *_: object) -> None:
        self._place.append(name)

    def leave(self, *_: object) -> None:
        self._place.pop()

    def __torch_function__(self, function: Any, _: object, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        made: Any = result if issubclass(result.__class__, tuple | list) else [result]
        self.probes += [Probe(tuple(self._place), True, to_array(x)) for x in made if torch.is_tensor(x)]
        return result


def _copy_of(model: Any) -> Any:
    """Attributes that cannot be copied, such as a lock or a tensor with a history, are shared."""
    with suppress(Exception):  # Its classes may object in any way.
        return copy.deepcopy(model)
    shared: dict[int, Any] = {id(module): module for module in model.modules()}
    values: list[Any] = [x for module in model.modules() for x in module.__dict__.values()]
    for value in values:
        try:
            copy.deepcopy(value, dict(shared))
        except Exception:
            shared[id(value)] = value
    return copy.deepcopy(model, {key: x for key, x in shared.items() if not isinstance(x, torch.nn.Module)})


def _contents(value: Any, depth: int = 0) -> Iterator[Any]:
    """All that a module holds, as far as a call may change it."""
    kind = value.__class__
    yield value
    if torch.is_tensor(value):
        yield 0 if value.is_inference() else value._version
    elif issubclass(kind, torch.nn.Module) and not depth:
        for module in value.modules():
            yield from _contents(vars(module), 1)
    elif 0 < depth <= _DEEPEST_STATE and not issubclass(kind, torch.nn.Module):
        members: Any = value if issubclass(kind, dict) else getattr(value, "__dict__", {})
        for item in value if issubclass(kind, list | tuple | set | deque) else members.values():
            yield from _contents(item, depth + 1)


def _is_same(now: object, before: object) -> bool:
    is_plain = type(now) is type(before) and isinstance(now, int | float | str)
    return now is before or (is_plain and now == before)
