"""Names for the flat inputs and outputs, from the recorded structure of arguments and results."""

from typing import Any, TypeAlias, cast

from ...support.diagnostics import CompileError
from .document import Json, parse

_Path: TypeAlias = tuple[str | int, ...]  # Keys and field names are text, and positions are numbers.


def input_names(module: Json, placeholders: list[str]) -> list[str]:
    """`data.coord`, `xs.0`. `placeholders` are the graph's own names, such as `data_coord`."""
    paths = _leaves(module, "in_spec")
    if len(paths) != len(placeholders) or any(len(path) < 2 for path in paths):
        return _distinct(placeholders)
    declared: dict[int, str] = dict(
        enumerate(x.of(str) for x in _signature(module).get("forward_arg_names", []).items())
    )
    names: list[str] = []
    for (_, argument, *inside), placeholder in zip(paths, placeholders):
        if isinstance(argument, int):  # Before PyTorch 2.6, only the placeholder has the argument's name.
            guess = placeholder.removesuffix("".join(f"_{step}".lower() for step in inside))
            argument = declared.setdefault(argument, guess)
        names.append(".".join(map(str, (argument, *inside))))
    return _distinct(names)


def output_names(module: Json, kept: list[bool]) -> list[str]:
    """Names for the results that are `kept`: `logits`, `states.0`, or `output_1` where there is no key."""
    paths = _leaves(module, "out_spec")
    if len(paths) != len(kept):
        paths = [()] * len(kept)
    return result_names([path for path, keep in zip(paths, kept) if keep])


def result_names(paths: list[_Path]) -> list[str]:
    names: list[str] = []
    for path in paths:
        if all(isinstance(step, int) for step in path):
            names.append("output" if len(paths) == 1 else f"output_{len(names)}")
        else:
            names.append("output_" * isinstance(path[0], int) + ".".join(map(str, path)))
    return _distinct(names)


def _distinct(names: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        while not name or name in found:
            name += f"_{len(found)}"
        found[name] = None
    return list(found)


def _signature(module: Json) -> Json:
    roots = (entry for entry in module["module_call_graph"].items() if not entry["fqn"].value)
    return next((root.get("signature", {}) for root in roots), Json({}, "signature"))


def _leaves(module: Json, which: str) -> list[_Path]:
    def walk(tree: Json, path: _Path) -> list[_Path]:
        if tree["type"].value is None:
            return [path]
        children = zip(_keys(module, tree), tree["children_spec"].items())
        return [leaf for key, child in children for leaf in walk(child, (*path, key))]

    text = _signature(module).get(which, "").of(str)
    return walk(parse(text, which).items(2)[1], ()) if text else []


def _keys(module: Json, tree: Json) -> list[str] | range:
    count, context = len(tree["children_spec"].items()), tree["context"]
    if tree["type"].value == "collections.namedtuple":
        context = module.get("treespec_namedtuple_fields", {}).get(context.of(str), {}).get("field_names")
    elif tree["type"].value == "collections.defaultdict":
        context = context["dict_context"]
    elif isinstance(context.value, str):
        try:
            context = parse(context.value, "context")
        except CompileError:  # A registered class can write its context in any way.
            return range(count)
    match cast(Any, context.value):
        case [[*keys], [*_]] | [*keys] if len(keys) == count:  # A dataclass also lists its absent fields.
            return [str(key) for key in keys]
        case _:
            return range(count)
