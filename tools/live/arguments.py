"""The arguments of a call: those of the example, and those that only the specs tell of."""

import dataclasses
import inspect
import re
import sys
import typing
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from typing import Any

from ...ir.specs import Spec
from ...ir.wildcards import matches
from ...support.diagnostics import CompileError
from .structures import is_tensor, leaves

_NAMED = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def examples_of(args: Any, kwargs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if is_tensor(args) or dataclasses.is_dataclass(args.__class__):
        args = (args,)
    if not (args is None or issubclass(args.__class__, list | tuple)):
        advice = "; give arguments by name in example_kwargs" * hasattr(args, "keys")
        raise CompileError(f"example_args is a tuple of arguments, not a {type(args).__name__}{advice}")
    if not (
        kwargs is None or (issubclass(kwargs.__class__, Mapping) and all(isinstance(k, str) for k in kwargs))
    ):
        raise CompileError(f"example_kwargs maps the names of arguments to values, not {kwargs!r:.80}")
    return tuple(args or ()), dict(kwargs or {})


class Arguments:
    """`values` has each argument by name, with None where only a spec says what a tensor is.

    The first `positional` of them are passed by position, and all `specs` have names.
    """

    def __init__(self, function: Callable[..., Any], args: Any, kwargs: Any, specs: Sequence[Spec]) -> None:
        self._function, self._signature = function, inspect.signature(function)
        self._named = {x.name: x for x in self._signature.parameters.values() if x.kind in _NAMED}
        positional, keywords = examples_of(args, kwargs)
        self._require(self._signature.bind_partial, positional, keywords)
        self.values = {self._name_at(index): value for index, value in enumerate(positional)}
        self.values |= {name: keywords[name] for name in self._named if name in keywords} | keywords
        self.positional = len(positional)
        self.specs = self._with_names(specs)
        self._add_from_specs()
        hint = "; give it in example_args or example_kwargs, or describe it in `inputs`"
        self._require(self._signature.bind, *self.split(self.values), hint)

    def split(self, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        return list(values.values())[: self.positional], dict(list(values.items())[self.positional :])

    def in_order(self, values: dict[str, Any]) -> list[Any]:
        args, kwargs = self.split(values)
        return list(self._signature.bind(*args, **kwargs).args)

    def _require(self, bind: Any, args: Sequence[Any], kwargs: dict[str, Any], hint: str = "") -> None:
        try:
            bind(*args, **kwargs)
        except TypeError as error:
            names = ", ".join(self._signature.parameters)
            raise CompileError(f"the model takes ({names}): {error}{hint}") from None

    def _name_at(self, index: int) -> str:
        """Empty if the function takes no argument at that position."""
        for position, parameter in enumerate(self._signature.parameters.values()):
            if parameter.kind is Parameter.VAR_POSITIONAL:
                return f"{parameter.name}_{index - position}"
            if position == index and parameter.kind < Parameter.VAR_POSITIONAL:
                return parameter.name
        return ""

    def _with_names(self, specs: Sequence[Spec]) -> list[Spec]:
        """A spec without a name is for the next tensor of the example, or else for the next argument."""
        named = [spec.name for spec in specs if spec.name]
        tensors = [name for name, value in leaves(self.values).items() if is_tensor(value)]
        places = [self._name_at(index) for index in range(len(self._named) + len(specs))]
        places = tensors + [name for name in places if name and name not in self.values]
        free = (x for x in places if not any(matches(y, x) or y.startswith(f"{x}.") for y in named))
        specs = [spec if spec.name else Spec(next(free, ""), spec.info) for spec in specs]
        if not all(spec.name for spec in specs):
            raise CompileError(f"there are more input specs than arguments, which are: {', '.join(places)}")
        return specs

    def _add_from_specs(self) -> None:
        below: dict[str, list[list[str]]] = {}
        for spec in self.specs:
            name, *steps = spec.name.split(".")
            below.setdefault(name, []).append(steps)
        while self.positional == len(self.values) and (name := self._name_at(self.positional)) in below:
            self.values[name] = self._made(name, below[name])
            self.positional += 1
        kinds = [parameter.kind for parameter in self._signature.parameters.values()]
        takes_any = not self._named and Parameter.VAR_KEYWORD in kinds
        for name, paths in below.items():
            is_absent = name not in self.values or (self.values[name] is None and any(paths))
            if is_absent and (name in self._named or (takes_any and "*" not in name)):
                self.values[name] = self._made(name, paths)

    def _made(self, name: str, paths: list[list[str]]) -> Any:
        annotation = self._named[name].annotation if name in self._named else None
        library: Any = sys.modules.get("transformers.cache_utils")
        if library and any(paths) and re.search(r"\b(Dynamic)?Cache\b", str(annotation)):
            config = getattr(getattr(self._function, "__self__", None), "config", None)
            is_pair = getattr(config, "is_encoder_decoder", False)
            cache = library.DynamicCache
            return library.EncoderDecoderCache(cache(), cache()) if is_pair else cache()
        return _skeleton(name, paths, _hints(self._function).get(name))


def _hints(annotated: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(annotated)
    except (NameError, TypeError):  # An annotation may name what only a type checker imports.
        return {}


def _skeleton(name: str, paths: list[list[str]], annotation: Any) -> Any:
    """The list, dict, named tuple or dataclass that has members at these paths."""
    if not all(paths):
        return None
    labels = list(dict.fromkeys(path[0] for path in paths))
    if any("*" in label for label in labels):
        raise CompileError(f"a * cannot tell which members '{name}' has; name each, or give an example of it")
    options = (annotation, *typing.get_args(annotation) * (type(None) in typing.get_args(annotation)))
    record: Any = next((x for x in options if dataclasses.is_dataclass(x) or hasattr(x, "_fields")), None)
    hints = _hints(record) if record else {}
    members = {
        label: _skeleton(
            f"{name}.{label}", [path[1:] for path in paths if path[0] == label], hints.get(label)
        )
        for label in labels
    }
    if record:
        try:
            return record(**members)
        except (TypeError, AttributeError) as error:
            raise CompileError(
                f"the specs do not make a {record.__name__} ({error}); give an example of '{name}'"
            ) from None
    if set(labels) == set(map(str, range(len(labels)))):
        return [members[str(index)] for index in range(len(labels))]
    return members
