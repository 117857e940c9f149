"""Which outputs a user means, and which of them an op serves."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ..ir import program
from ..ir.rewriting import ops_below
from ..support.diagnostics import CompileError
from .liveness import reaching, read_by, with_effects

_NAMES_SHOWN = 12


def own_outputs(function: FuncOp) -> list[str]:
    """Those that give back no argument or state, and do not stand for the checks."""
    following = {f"{name}.next" for name in program.input_names(function)} | {program.CHECKS_OUTPUT}
    return [name for name in program.output_names(function) if name not in following]


def named_by(choice: str, own: Sequence[str]) -> list[str]:
    """The output of that name, or else all the members under that key, or else the one at that position."""
    if choice in own:
        return [choice]
    if members := [name for name in own if name.startswith(f"{choice}.")]:
        return members
    return list(own[int(choice) :][:1]) if choice.isdecimal() else []


def chosen_outputs(choices: Iterable[str], own: Sequence[str], others: Sequence[str]) -> list[str]:
    """In the order of the choices. These may name the `others` too, which stay in any case."""
    found: list[str] = []
    for choice in choices:
        if not (names := named_by(choice, own) or [name for name in others if name == choice]):
            raise CompileError(
                f"no output has the name, key or position {choice!r}; "
                f"from position 0, the outputs are: {_listed(own, ', ') or 'none'}"
            )
        found += names
    return list(dict.fromkeys(found))


def advice_to_keep(unharmed: Sequence[str]) -> str:
    """The end of a refusal that does not concern these outputs."""
    return f"; --outputs {_listed(unharmed, ',')} does without it" if unharmed else ""


class Served:
    """What the outputs of a lone function are computed from."""

    def __init__(self, functions: Sequence[FuncOp]) -> None:
        self._function = functions[0] if len(functions) == 1 else None

    def advice_against(self, *ops: Operation) -> str:
        """How to do without these ops, if no check, no state and only some outputs need them."""
        results = [result for op in ops for result in op.results]
        needing = {name for name, values in self._needed.items() if not values.isdisjoint(results)}
        own = own_outputs(self._function) if self._function else []
        return advice_to_keep([x for x in own if x not in needing]) if needing and needing <= {*own} else ""

    @cached_property
    def _needed(self) -> dict[str, set[SSAValue]]:
        if self._function is None:
            return {}
        needed = {name: reaching([value]) for name, value in program.ports(self._function)[1].items()}
        return needed | {program.CHECKS_OUTPUT: reaching(read_by(with_effects(ops_below(self._function))))}


def _listed(names: Sequence[str], between: str) -> str:
    return between.join([*names[:_NAMES_SHOWN], *["..."] * (len(names) > _NAMES_SHOWN)])
