"""Names in the ONNX file."""

from functools import lru_cache

from xdsl.dialects.builtin import ModuleOp

from ..ir import program
from ..ir.scopes import attributes_of
from ..support.diagnostics import CompileError


class Names:
    """Hands out each name once: `x`, then `x_1`."""

    def __init__(self) -> None:
        self._suffixes: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._suffixes

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._suffixes:
            self._suffixes[wanted] += 1
            name = f"{wanted}_{self._suffixes[wanted]}"
        self._suffixes[name] = 0
        return name

    def fresh_all(self, wanted: list[str]) -> list[str]:
        """Like `fresh`, but a name that clashes never takes one that a later entry wants."""
        exact = [None if name in self else self.fresh(name) for name in wanted]
        return [found or self.fresh(name) for found, name in zip(exact, wanted)]


@lru_cache(maxsize=1024)
def node_prefix(scope: str) -> str:
    """`/features/0/` for `Net/Sequential[features]/Conv2d[0]`."""
    return "/" + "".join([f"{attribute}/" for attribute in attributes_of(scope)])


def wanted_input_names(module: ModuleOp) -> list[str]:
    """The stored names, with the user's in place of the first."""
    stored, given = (
        program.input_names(program.main_function(module)),
        program.names(module, program.INPUT_NAMES),
    )
    if len(given) > len(stored):
        found = ", ".join(stored)
        raise CompileError(f"{len(given)} input names are given, but the model has {len(stored)}: {found}")
    names = [*given, *stored[len(given) :]]
    for name in given:
        if not name or names.count(name) > 1:
            raise CompileError(f"the input name {name!r} is empty or taken; choose another")
    return names


def wanted_output_names(module: ModuleOp, inputs: list[str]) -> list[str]:
    """The stored names, with the user's in place of the first of the model's own.

    `NAME.next` follows its input, whose name in the file is in `inputs`.
    """
    main = program.main_function(module)
    stored, given = program.output_names(main), program.names(module, program.OUTPUT_NAMES)
    renamed = dict(zip(program.input_names(main), inputs))
    following = {f"{old}.next": f"{new}.next" for old, new in renamed.items()}
    names = [following.get(name, name) for name in stored]
    own = [index for index, name in enumerate(stored) if name not in following]
    if len(given) > len(own):
        found = ", ".join(names[index] for index in own)
        raise CompileError(f"{len(given)} output names are given, but the model has {len(own)}: {found}")
    for index, name in zip(own, given):
        names[index] = name
    for name in given:
        if not name or name in inputs or names.count(name) > 1:
            raise CompileError(f"the output name {name!r} is empty or taken; choose another")
    for old, new in zip(renamed, program.names(module, program.INPUT_NAMES)):
        if new != old and (new in names or names.count(f"{new}.next") > (f"{old}.next" in stored)):
            raise CompileError(f"the input name {new!r} is taken by an output; choose another")
    return [name or "output" for name in names]
