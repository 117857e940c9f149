"""A call of a live module, as a function from named tensors to named tensors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...frontends.exported.names import result_names
from ...ir import sizes, wildcards
from ...ir.specs import Spec
from ...support.diagnostics import CompileError
from . import caches
from .arguments import Arguments
from .shapes import Shapes
from .structures import Path, dotted, is_tensor, leaves, replaced, torch, walk
from .tracing import peek


class Call:
    """`inputs` has an example of each input. `specs` has no wildcards, and none that freezes an argument."""

    def __init__(
        self, model: Any, args: object, kwargs: object, specs: Sequence[Spec], method: str | None = None
    ) -> None:
        self.model, self.method = model, method or "forward"
        if not callable(function := getattr(model, self.method, None)):
            raise CompileError(f"the model has no method '{self.method}'")
        self._arguments = Arguments(function, args, kwargs, specs)
        self._values = self._arguments.values
        if unknown := self._caches_without_layers():
            self._learn_layers(unknown)
        self._bind(self._arguments.specs)

    def _bind(self, specs: Sequence[Spec]) -> None:
        state = [name for name, _ in self.model.named_buffers()]
        members = {dotted(path): value for path, value, _ in walk(self._values)}
        specs = wildcards.expand(specs, self._places(members, specs), state)
        if repeated := _repeated([spec.name for spec in specs]):
            raise CompileError(f"there are two input specs for '{repeated}'")
        frozen = {
            spec.name: spec.value
            for spec in specs
            if spec.info is None and spec.name in members
            if spec.value is None or not is_tensor(members[spec.name])
        }
        self.specs = [spec for spec in specs if spec.name not in frozen]
        self._frozen = frozen
        typed = {spec.name: spec.info for spec in self.specs if spec.info}
        examples = {
            name: value
            for name, value in leaves(self._values).items()
            if is_tensor(value) or name in typed
            if not any(f"{name}.".startswith(f"{other}.") for other in frozen)
        }
        for name, example in examples.items():
            if not (example is None or is_tensor(example) or type(example) is int):
                raise CompileError(
                    f"the example of '{name}' is the constant {example!r}; "
                    "pass a tensor to make it an input, or leave out its spec"
                )
        empty = [name for name, x in examples.items() if x is None and name.startswith(_in_caches(members))]
        self.shapes = Shapes(examples, typed, empty, self.model)

    def _places(self, members: dict[str, Any], specs: Sequence[Spec]) -> list[str]:
        """What a wildcard can match: tensors and the empty places of caches, and constants if it freezes."""
        below = _in_caches(members)
        freezing = [spec.name for spec in specs if spec.info is None]
        return [
            name
            for name, value in leaves(self._values).items()
            if is_tensor(value) or name.startswith(below) or any(wildcards.matches(x, name) for x in freezing)
        ]

    @property
    def inputs(self) -> dict[str, Any]:
        return self.shapes.examples()

    def _caches_without_layers(self) -> list[str]:
        """Those whose tensors the specs describe."""
        found = (path for path, x, _ in walk(self._values) if caches.is_cache(x) and caches.lacks_layers(x))
        names = [spec.name for spec in self._arguments.specs]
        return [name for name in map(dotted, found) if any(each.startswith(f"{name}.") for each in names)]

    def _learn_layers(self, names: list[str]) -> None:
        """Follow one call, to see how many layers it gives each of these caches."""
        own = [x for x in self._arguments.specs if x.name.startswith(tuple(f"{name}." for name in names))]
        self._bind([spec for spec in self._arguments.specs if spec not in own])
        symbols = {
            x for spec in own if spec.info for dim in spec.info.shape or () for x in sizes.symbols(dim)
        }
        counts: dict[str, int] = {}

        def count(feeds: Mapping[str, Any]) -> None:
            values = self._with(feeds)
            self._result(self.model, values)
            counts.update((dotted(path), len(x)) for path, x, _ in walk(values) if dotted(path) in names)

        peek(self.model, count, self.shapes.smallest_examples(symbols))
        given = {dotted(path): x for path, x, _ in walk(self._values)}
        for name in names:
            if not counts[name]:
                raise CompileError(f"the model puts nothing into the cache '{name}'; pass use_cache=True")
            grown = caches.with_layer_count(given[name], counts[name])
            self._values = replaced(self._values, {name: grown})

    def _with(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        return replaced(self._values, {**self._frozen, **feeds})

    def _result(self, model: Any, values: dict[str, Any]) -> Any:
        function: Callable[..., Any] = model if self.method == "forward" else getattr(model, self.method)
        args, kwargs = self._arguments.split(values)
        if isinstance(model, torch.fx.GraphModule) and function is model and torch.compiler.is_compiling():
            with torch.fx.traceback.preserve_node_meta():  # Its nodes know their modules and lines.
                return torch.fx.Interpreter(model).run(*self._arguments.in_order(values))
        return function(*args, **kwargs)

    def run(self, feeds: Mapping[str, Any], model: Any = None) -> dict[str, Any]:
        """The outputs of the model, or of a copy of it. The user's example objects stay as they are."""
        values = self._with(feeds)
        given = {id(x): path for path, x, _ in walk(values) if caches.is_cache(x)}
        if torch.compiler.is_compiling():
            for cache in (x for _, x, _ in walk(values) if id(x) in given):
                caches.read_lengths_from_shapes(cache)
        versions = {name: x._version for name, x in feeds.items() if is_tensor(x) and not x.is_inference()}
        result = self._result(self.model if model is None else model, values)
        after = {dotted(path): x for path, x, is_leaf in walk(values) if is_leaf and x is not None}
        changed = {
            name: x
            for name, x in after.items()
            if (is_tensor(x) or name in feeds) and x is not feeds.get(name)
        }
        if both := [name for name in changed if name in versions and feeds[name]._version != versions[name]]:
            raise CompileError(
                f"the model writes into '{both[0]}' and also replaces it, so two values would be "
                f"'{both[0]}.next'; clone it before the write"
            )
        return _outputs(list(_results(result, given)), changed)


def _in_caches(members: dict[str, Any]) -> tuple[str, ...]:
    """How the names of their tensors start."""
    return tuple(f"{name}." for name, value in members.items() if caches.is_cache(value))


def _repeated(names: list[str]) -> str | None:
    return (
        next((name for name in names if names.count(name) > 1), None)
        if len(set(names)) < len(names)
        else None
    )


def _results(result: Any, given: dict[int, Path]) -> Iterator[tuple[Path, Any, str | None]]:
    """Each tensor and number, with its path. One in a cache that was an argument also has its name there."""
    returned: dict[Path, Path] = {}
    for path, value, is_leaf in walk(result):
        if id(value) in given and caches.is_cache(value):
            returned[path] = given[id(value)]
        elif is_leaf and value is not None:
            argument = returned.get(path[:-2]) if len(path) > 1 else None
            yield path, value, dotted((*argument, *path[-2:])) if argument else None


def _outputs(results: list[tuple[Path, Any, str | None]], changed: dict[str, Any]) -> dict[str, Any]:
    """A member of an argument that the call has replaced or added comes back once, as `NAME.next`.

    If the model returns a cache under a key of its own, such as `present`, its tensors keep that.
    """
    kept = [(path, x, member) for path, x, member in results if member is None or member in changed]
    members = [
        member if member and (dotted(path) == member or all(isinstance(step, int) for step in path)) else None
        for path, _, member in kept
    ]
    own = iter(result_names([path for (path, _, _), member in zip(kept, members) if not member]))
    outputs: dict[str, Any] = {}
    for (_, value, _), member in zip(kept, members):
        name = f"{member}.next" if member else next(own)
        outputs[f"{name}.next" if name in changed and changed[name] is value else name] = value
    returned = {member for _, _, member in kept}
    return outputs | {f"{name}.next": x for name, x in changed.items() if name not in returned}
