"""A TorchScript archive in PyTorch."""

import re
from collections.abc import Generator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from xdsl.ir import Attribute

from ....frontends.archive import Archive
from ....frontends.torchscript import methods
from ....ir.tensors import Array
from ....ir.weights import Source
from ....support.diagnostics import CompileError
from ....transforms.torch.specialize.entry.spec_names import is_below
from ...samples import Rejected
from ..reference import Feed, Guarded, Probe
from .autograd import gradients_of, with_leaves
from .base import InPyTorch, loading
from .script_graphs import ENDLESS, keeps_state, nodes_of, with_bounded_loops, with_numbers, with_probes
from .script_values import (
    argument_from,
    by_reference,
    labels_below,
    members_of,
    named_results,
    part_of,
    with_part,
)
from .sparse_parts import is_sparse, with_parts
from .tensors import flatten, to_array, torch

_EXACT_ENGINE = "qnnpack"
_STATIC_PRODUCT = re.compile(r"quantized::(linear|conv(_transpose)?[123]d)(_relu)?")


class Scripted(InPyTorch):
    def __init__(
        self, path: Path, method: str | None, arguments: Mapping[str, Attribute], *, evaluates: bool
    ) -> None:
        self.path, self.arguments, self.evaluates = path, arguments, evaluates
        with Archive(Source(path)) as archive:
            self.method = method or next(each.name for each in methods(archive) if each.is_default)
        self.recorded = {}  # A trace saves the shapes of its example inputs, but not their elements.
        self.runs_hooks = method is None and self.method == "forward"
        self.given: dict[str, Any] = {}
        self.engine: str = torch.backends.quantized.engine
        self.reset()
        self.takes_gradients = any(node.kind() == "aten::grad" for node in nodes_of(self.graph))
        entered = (node.input().type() for node in nodes_of(self.graph) if node.kind() == "prim::Enter")
        self.has_autocast = any("autocast_mode" in str(type) for type in entered)
        self.is_training = any(getattr(each, "training", False) for each in self.module.modules())

    def reset(self) -> None:
        self.module: Any = None  # So that two copies are never in memory.
        with loading(self.path), _packing_for(self.engine):
            self.module = torch.jit.load(str(self.path), map_location="cpu")
        if self.evaluates:
            self.module.eval()
        self.graph = getattr(self.module, self.method).graph
        with_numbers(self.graph)
        with_bounded_loops(self.graph)

    def has_changed(self) -> bool:
        return keeps_state(self.graph)

    def avoid_saturation(self) -> bool:
        """Without VNNI, x86 adds pairs of products in 16 bits. Only QNNPACK widens them first."""
        if self.engine == _EXACT_ENGINE or _EXACT_ENGINE not in torch.backends.quantized.supported_engines:
            return False
        kinds = (node.kind() for node in nodes_of(self.graph))
        if not any(_STATIC_PRODUCT.fullmatch(kind) for kind in kinds):
            return False
        self.engine = _EXACT_ENGINE
        return True

    def call(self, feed: Feed) -> list[Array]:
        function = self.module if self.runs_hooks else getattr(self.module, self.method)
        wanted = [each.input for each in self.gradients]
        feed, leaves = with_leaves(feed, [x for x in wanted if any(is_below(x, y) for y in self.arguments)])
        self.given = dict(zip(self.arguments, map(by_reference, self._bind(feed))))
        leaves |= {name: self._differentiable(name) for name in dict.fromkeys(wanted) if name not in leaves}
        result = self._run(function, list(self.given.values()), records=bool(wanted))
        members = dict(named_results(result, ()))
        is_output = (name for name, x in members.items() if isinstance(x, torch.Tensor | int | float))
        self.result_names = list(is_output if self.kept is None else self.kept)
        slopes = gradients_of(self.gradients, members, lambda name: [leaves[name]])
        for name in self.states if wanted else ():  # No gradient reaches back into an earlier call.
            whole = self._sparse_holder(name) or name
            if getattr(state := self._attribute(whole), "grad_fn", None):
                with_part(self.module, whole.split("."), state.detach())
        return flatten([result if self.kept is None else [*map(members.get, self.kept)], slopes])

    def probe(self, feed: Feed) -> list[Probe]:
        function, sites = with_probes(self.graph.copy())
        numbers, tensors = self._run(function, [self.module._c, *self._bind(feed)])
        made = zip(map(sites.__getitem__, numbers), tensors)
        return [Probe(place, leaves, to_array(tensor)) for (place, leaves), tensor in made]

    def state(self, name: str) -> Array | None:
        if (value := self._attribute(name)) is None:
            return None
        is_complex = isinstance(value, torch.Tensor) and value.is_complex()
        return to_array(torch.view_as_real(value) if is_complex else value)

    def argument(self, name: str) -> list[Array]:
        members = (each for item in self.arguments.items() for each in members_of(*item, self.given[item[0]]))
        return next((found for each, found in members if each == name), list[Array]())

    def _attribute(self, name: str) -> Any:
        value = self.module
        for label in name.split("."):
            if (value := part_of(value, label)) is None:
                return None
        return value

    def _sparse_holder(self, name: str) -> str | None:
        """The name of the sparse tensor that this is a part of."""
        stem = name.rpartition(".")[0]
        return stem if stem and is_sparse(self._attribute(stem)) else None

    def _whole_of(self, name: str) -> str:
        with suppress(AttributeError, LookupError, ValueError):  # An argument, or `_set` will tell.
            return self._sparse_holder(name) or name
        return name

    def _differentiable(self, name: str) -> Any:
        """An attribute, which now requires a gradient."""
        if not self._sparse_holder(name):
            return self._attribute(name).requires_grad_()
        self._set(name, {name: (leaf := self._attribute(name).detach().requires_grad_())})
        return leaf

    def _set(self, name: str, feed: Feed) -> None:
        value = feed[name]
        if whole := self._sparse_holder(name):
            parts = {label: feed[f"{whole}.{label}"] for label in labels_below(feed, whole)}
            with torch.enable_grad():
                name, value = whole, with_parts(self._attribute(whole), parts)
        with_part(self.module, name.split("."), value)

    def _run(self, function: Any, arguments: list[Any], records: bool = False) -> Any:
        """The optimiser stays off, unless it is needed: it is what adds the casts of autocast."""
        try:
            with (
                self.computing(),
                torch.set_grad_enabled(records or self.takes_gradients),
                torch.jit.optimized_execution(self.has_autocast),
            ):
                return function(*arguments)
        except torch.jit.Error as error:  # What a `raise` or `assert` in the model becomes.
            raise (Rejected(ENDLESS) if ENDLESS in str(error) else Guarded(error)) from None
        except Exception as error:
            raise Rejected(error) from None

    def _bind(self, feed: Feed) -> list[Any]:
        """Set the attributes that `feed` names, and return the arguments."""
        # All parts of a sparse tensor are set at once.
        for name in {self._whole_of(name): name for name in feed}.values():
            if not any(is_below(name, argument) for argument in self.arguments):
                try:
                    self._set(name, feed)
                except (AttributeError, LookupError, RuntimeError, ValueError) as error:
                    raise CompileError(f"PyTorch cannot set the attribute '{name}': {error}") from None
        declared = getattr(self.module, self.method).schema.arguments[1:]
        return [
            parameter.default_value
            if parameter.has_default_value() and not labels_below(feed, name)
            else argument_from(feed, name, type)
            for parameter, (name, type) in zip(declared, self.arguments.items())
        ]


@contextmanager
def _packing_for(engine: str) -> Generator[None]:
    """Packed weights keep the kernels of the engine that they were loaded with."""
    usual = torch.backends.quantized.engine
    if engine != usual:
        torch.backends.quantized.engine = engine
    try:
        yield
    finally:
        if engine != usual:
            torch.backends.quantized.engine = usual
