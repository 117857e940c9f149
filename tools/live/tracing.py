"""One run of torch.export, on a function of named tensors that calls the model."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from .guarding import sizes_from_zero
from .holdings import restored
from .structures import pytree, torch

Function: TypeAlias = Callable[[Mapping[str, Any]], Any]

_MODEL = "model"
_OUR_FRAME = re.compile(rf'(?m)^ *File "{re.escape(str(Path(__file__).parent))}.*\n(?:    .*\n?)*')


class _Flat(torch.nn.Module):
    """Owns the model, so that its weights are exported as such."""

    def __init__(self, model: Any, function: Function, names: list[str]) -> None:
        super().__init__()  # pyright: ignore[reportUnknownMemberType]
        self.function, self.names = function, names
        setattr(self, _MODEL, model)

    def forward(self, *flat_args: Any) -> Any:
        return self.function(dict(zip(self.names, pytree.tree_leaves(flat_args), strict=True)))


def _by_argument(flat: Mapping[str, Any]) -> dict[str, Any]:
    """`cache.0.1` becomes the member `0.1` of `cache`, since the name of an argument can hold no dot."""
    arguments: dict[str, Any] = {}
    for name, value in flat.items():
        argument, dot, member = name.partition(".")
        if dot:
            arguments.setdefault(argument, {})[member] = value
        else:
            arguments[argument] = value
    return arguments


def source_of(position: int, axis: int | None) -> str:
    """How a guard refers to a size of an input, or to a number."""
    return f"L['flat_args'][{position}]" + ("" if axis is None else f".size()[{axis}]")


def trace(model: Any, function: Function, inputs: dict[str, Any], dynamic: Mapping[str, object]) -> Any:
    """An ExportedProgram that has the model at its root."""
    arguments = _by_argument(inputs)
    with restored(model), sizes_from_zero():
        shapes = tuple(_by_argument({name: dynamic.get(name) for name in inputs}).values())
        program = torch.export.export(
            _Flat(model, function, list(inputs)),
            tuple(arguments.values()),
            dynamic_shapes={"flat_args": shapes} if dynamic else None,
            strict=False,
        )
    program.module_call_graph[0].signature.forward_arg_names = list(arguments)
    _remove_wrapper(program, model.__class__)
    return program


def peek(model: Any, function: Function, inputs: dict[str, Any]) -> None:
    """Call `function` as an export does, on tensors without values, so that the model stays as it is."""

    class Seen(BaseException):
        pass

    def stop(feeds: Mapping[str, Any]) -> None:
        function(feeds)
        raise Seen

    with suppress(Seen):
        trace(model, stop, inputs, {})


def _is_below_wrapper(stack: dict[str, tuple[str, str]]) -> bool:
    return any(name == f"{__name__}.{_Flat.__name__}" for _, name in stack.values())


def _remove_wrapper(program: Any, kind: type) -> None:
    def inside(path: str) -> str:
        return "" if path == _MODEL else path.removeprefix(f"{_MODEL}.")

    for tensors in (program.state_dict, program.constants):
        renamed = {inside(path): tensor for path, tensor in tensors.items()}
        tensors.clear()
        tensors.update(renamed)
    signature = program.graph_signature
    for spec in (*signature.input_specs, *signature.output_specs):
        if spec.target and not spec.kind.name.startswith("USER"):
            spec.target = inside(spec.target)
    root = {"L__self__": ("", f"{kind.__module__}.{kind.__qualname__}")}
    for graph in (x.graph for x in program.graph_module.modules() if isinstance(x, torch.fx.GraphModule)):
        for node in graph.nodes:
            # The nodes of a GraphModule have kept the stacks that they had.
            if (stack := node.meta.get("nn_module_stack")) and _is_below_wrapper(stack):
                inner = {key: (inside(path), name) for key, (path, name) in stack.items() if inside(path)}
                node.meta["nn_module_stack"] = root | inner
            if frames := node.meta.get("stack_trace"):
                node.meta["stack_trace"] = _OUR_FRAME.sub("", frames)
