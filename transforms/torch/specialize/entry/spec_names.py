"""Which argument each spec is for."""

from collections.abc import Iterator, Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from .....dialects import prim
from .....ir import program, types, wildcards
from .....ir.size_names import axis_name
from .....ir.sizes import Dim, Expr, evaluate, symbol, symbols
from .....ir.specs import Spec
from .....ir.types import DictType, ListType, OptionalType, TupleType
from .....support.diagnostics import CompileError


def is_below(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")


def _overlaps(name: str, others: Sequence[str]) -> bool:
    return any(is_below(name, other) or is_below(other, name) for other in others)


def tuple_leaves(name: str, type: Attribute) -> list[tuple[str, Attribute]]:
    if not isinstance(type, TupleType):
        return [(name, type)]
    labels = type.field_names or map(str, range(len(type.elements)))
    return [
        leaf for label, each in zip(labels, type.elements) for leaf in tuple_leaves(f"{name}.{label}", each)
    ]


def name_specs(main: FuncOp, given: Sequence[Spec], recorded: Sequence[Spec]) -> list[Spec]:
    """Every spec with its name, followed by what the file records for the arguments that have none."""
    _adopt_names(main, given)
    arguments = list(zip(program.input_names(main), main.body.block.args))
    places: list[str] = []
    for name, arg in arguments:
        if any(isinstance(use.operation, prim.DefaultOp) and use.operation.get("fixed") for use in arg.uses):
            continue  # Its value is baked in, so no spec by position can mean it.
        inner = [spec.name for spec in recorded if is_below(spec.name, name)]
        places += inner or [leaf for leaf, _ in tuple_leaves(name, arg.type)]
    if patterns := [spec.name for spec in given if "*" in spec.name]:
        given = wildcards.expand(given, _members(main, places, patterns), _saved_tensors(main))
    named = [spec.name for spec in given if spec.name]
    free = (place for place in places if not _overlaps(place, named))
    specs = [spec if spec.name else Spec(next(free, ""), spec.info) for spec in given]
    names = [spec.name for spec in specs]
    if "" in names:
        raise CompileError(f"there are more input specs than arguments, which are: {', '.join(places)}")
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise CompileError(f"there are two input specs for '{repeated}'")
    typed = [Spec(name, info) for name, arg in arguments if (info := types.tensor_info(arg.type))]
    others = [spec for spec in recorded if not _overlaps(spec.name, names)]
    names += [spec.name for spec in others]
    others += [spec for spec in typed if not _overlaps(spec.name, names)]
    return specs + (_in_symbols_of(specs, others, typed) if specs and typed else others)


def _in_symbols_of(given: list[Spec], others: list[Spec], typed: list[Spec]) -> list[Spec]:
    """The `others`, with the user's number wherever the file has a symbol that a given spec has fixed.

    Where a spec has renamed it, each size gets a symbol of its own. The user has promised nothing of these
    inputs, so the file's checks must stay, and it is they that carry the user's name over.
    """
    shapes, values = {spec.name: spec.shape for spec in typed}, dict[str, Dim]()
    for spec in given:
        for old, new in zip(shapes.get(spec.name, ()), spec.shape):
            if isinstance(old, Expr) and old.name and new is not None:
                values.setdefault(old.name, new)
    used = {name for spec in given for size in spec.shape for name in symbols(size)}
    taken = used | {name for spec in others for size in spec.shape for name in symbols(size)}

    def apart(name: str) -> Expr:
        while name in taken:
            name += "0"
        taken.add(name)
        return symbol(name)

    renamed = {name for name, size in values.items() if isinstance(size, Expr)}
    values |= {name: apart(name) for name in sorted(used - values.keys())}

    def size_at(name: str, axis: int, size: Dim) -> Dim:
        # None is a formula, which a check may tie to the user's symbols too.
        if (size is None and used) or symbols(size) & renamed:
            return apart(axis_name(name, axis))
        return evaluate(size.text, values) if isinstance(size, Expr) else size

    return [
        Spec(x.name, x.info._replace(shape=tuple(size_at(x.name, *each) for each in enumerate(x.shape))))
        if x.info and x.shape
        else x
        for x in others
    ]


def _members(main: FuncOp, places: list[str], patterns: list[str]) -> list[str]:
    """What a wildcard can match: the places, or their members as far as their types and the patterns tell."""
    type_of = {
        leaf: type
        for name, arg in zip(program.input_names(main), main.body.block.args)
        for leaf, type in tuple_leaves(name, arg.type)
    }
    return [member for place in places for member in _leaves(place, type_of.get(place), patterns)]


def _leaves(name: str, type: Attribute | None, patterns: list[str]) -> Iterator[str]:
    depth = name.count(".") + 1
    split = (pattern.split(".") for pattern in patterns)
    labels = [x[depth] for x in split if x[depth:] and wildcards.matches(".".join(x[:depth]), name)]
    type = type.element if isinstance(type, OptionalType) else type
    if labels and isinstance(type, TupleType):
        for label, element in zip(type.field_names or range(len(type.elements)), type.elements):
            yield from _leaves(f"{name}.{label}", element, patterns)
    elif labels and isinstance(type, ListType | DictType):
        if any("*" in label for label in labels):
            first = "0" if isinstance(type, ListType) else "KEY"
            raise CompileError(
                f"the file does not record which members '{name}' has, so a * cannot stand for them; "
                f"name each, as in {name}.{first}, or trace or export the model"
            )
        element = type.element if isinstance(type, ListType) else type.value
        for label in dict.fromkeys(labels):
            yield from _leaves(f"{name}.{label}", element, patterns)
    else:
        yield name


def _saved_tensors(main: FuncOp) -> list[str]:
    return [
        name for op in main.body.block.ops if isinstance(op, prim.ConstantOp) and (name := op.get("name"))
    ]


def _adopt_names(main: FuncOp, given: Sequence[Spec]) -> None:
    """An argument whose name an old tracer has lost takes that of a spec that matches no other."""
    names = program.input_names(main)
    specified = [spec.name.partition(".")[0] for spec in given if spec.name]
    specified = [name for name in specified if "*" not in name]
    nameless = [name for name in program.names(main, "nameless") if name not in specified]
    adopted = dict(zip(nameless, dict.fromkeys(name for name in specified if name not in names)))
    program.put(main, "nameless", None)
    if adopted:
        program.put(main, "inputs", [adopted.get(name, name) for name in names])
