"""Exports a call so that it holds for every size that the specs allow, or has a guard that says otherwise.

Models branch on sizes 0 and 1, often to no effect: `is_causal = length > 1 and mask is None`. Where a guard
rules out such a corner, the model is exported there too. If that gives the same ops, the guard lets it pass.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

from ...support.diagnostics import CompileError
from . import corners
from .calls import Call
from .graphs import open_squeezes, squeezed_sizes, steps_of
from .guarding import relate, trust_operators
from .holdings import restored
from .shapes import Corner, Formula, Sizes, sympy
from .state import Keeper
from .structures import is_tensor, torch
from .tracing import source_of, trace

_MOST_CORNERS = 12  # Each costs an export. The others stay behind their checks.
_MOST_SYMBOLS = 6  # In all corners together.


@dataclass
class _Export:
    """`formulas` spells PyTorch's symbols in those of the specs, and `sources` tells where to read those.

    `values` are the sizes that it was made at.
    """

    values: dict[Formula, int]
    program: Any = None
    formulas: dict[Formula, Formula] = field(default_factory=dict[Formula, Formula])
    sources: dict[Formula, str] = field(default_factory=dict[Formula, str])
    guards: list[Formula] = field(default_factory=list[Formula])


def export(call: Call, in_eval_mode: bool) -> Any:
    with restored(call.model):
        if in_eval_mode:
            call.model.eval()
        general = _general(call)
        _refuse_fixed_sizes(general)
        _set_guards(general, _conditions(call, general))
    return general.program


def _general(call: Call) -> _Export:
    """At the first sizes that give a program which takes the user's own example, if there are such."""
    example = call.shapes.values(call.shapes.given)
    first: _Export | None = None
    failure: Exception | None = None
    for sizes in call.shapes.candidates():
        try:
            found = _exported(call, call.shapes.values(sizes), {})
        except (CompileError, MemoryError):
            raise
        except Exception as error:  # The model's own code may reject these sizes in any way.
            failure = failure or _noted(error, sizes, call.shapes.given)
            if "DataDependent" in type(error).__name__:  # Other sizes would not help.
                break
            continue
        broken = (guard for guard in found.guards if corners.truth(guard, example) is False)
        if all(map(corners.is_about_corners, broken)):  # Other sizes would give those guards too.
            return found
        first = first or found
    if first is None:
        raise failure or AssertionError("no sizes were tried")
    return first


def _refuse_fixed_sizes(general: _Export) -> None:
    for symbol, size in corners.relations(general.guards).items():
        if size.is_number:
            raise CompileError(
                f"the model's code fixes the size {symbol}, which was {size} in the export; write a number "
                "for it, or pass torch.jit.script(model). A loop over a size fixes it, and so does len(x), "
                "where x.shape[0] does not"
            )


def _noted(error: Exception, sizes: Sizes, given: Sizes) -> Exception:
    if chosen := [f"{name}={size}" for name, size in sizes.items() if given.get(name) != size]:
        error.add_note(f"it was called with {', '.join(chosen)}; an example with sizes above 1 sets those")
    return error


def _exported(call: Call, values: dict[Formula, int], settled: Mapping[Formula, Formula]) -> _Export:
    """`settled` replaces some symbols with numbers, or with formulas of the others."""
    shapes = {name: [x.subs(settled) for x in shape] for name, shape in call.shapes.formulas.items()}
    inputs = call.shapes.zeros(values | {x: sympy.sympify(y).subs(values) for x, y in settled.items()})
    dynamic: dict[str, object] = {name: torch.export.Dim.AUTO for name, x in inputs.items() if type(x) is int}
    for name, shape in shapes.items():
        if axes := [axis for axis, formula in enumerate(shape) if formula.free_symbols]:
            dynamic[name] = dict.fromkeys(axes, torch.export.Dim.AUTO)
    found, environments, keeper = _Export(values), set[Any](), Keeper(call.model, call.run)

    def run(feeds: Mapping[str, Any]) -> dict[str, Any]:
        sizes: list[tuple[Any, Formula]] = []
        for position, (name, value) in enumerate(feeds.items()):
            for axis, size in enumerate(value.shape) if is_tensor(value) else [(None, value)]:
                if isinstance(size, torch.SymInt):
                    formula = sympy.Symbol(f"{name}()", integer=True) if axis is None else shapes[name][axis]
                    found.formulas.setdefault(size.node._expr, formula)
                    found.sources.setdefault(formula, source_of(position, axis))
                    sizes.append((size, formula))
                    environments.add(size.node.shape_env)
        for environment in environments:
            trust_operators(environment)
        relate(sizes)
        return keeper(feeds)

    found.program = trace(call.model, run, inputs, dynamic)
    keeper.refuse_lost_state(inputs)
    guards = [guard.expr for environment in environments for guard in environment.guards]
    guards += [sympy.Ne(size, 1) for size in squeezed_sizes(found.program)]
    found.guards = _spelled([x for x in guards if x.free_symbols <= found.formulas.keys()], found.formulas)
    return found


def _spelled(guards: list[Formula], formulas: Mapping[Formula, Formula]) -> list[Formula]:
    spelled = dict.fromkeys(guard.xreplace(formulas) for guard in guards)
    return [guard for guard in spelled if guard is not sympy.true]


def _conditions(call: Call, general: _Export) -> list[Formula]:
    """Those under which the general program is right, at the corners that its guards rule out too."""
    related = corners.relations(general.guards)
    same: list[tuple[Corner, list[Formula]]] = [({}, _spelled(general.guards, related))]
    different: list[Corner] = []
    symbols: Corner = {}
    pending = [corner for guard in same[0][1] for corner in corners.ruled_out(guard)]
    while pending and len(same) + len(different) <= _MOST_CORNERS:
        pending.remove(corner := min(pending, key=len))
        if len(symbols | corner) > _MOST_SYMBOLS:
            continue
        symbols |= corner
        covering = (guards for outer, guards in same if corners.is_within(corner, outer))
        is_covered = any(all(corners.truth(x, corner) is not False for x in guards) for guards in covering)
        if is_covered or any(corners.is_within(corner, each) for each in different):
            continue
        settled = {symbol: formula.subs(corner) for symbol, formula in related.items()} | corner
        if (guards := _guards_if_same(call, general, settled)) is None:
            different.append(corner)
        else:
            same.append((corner, guards))
            pending += [corner | inner for guard in guards for inner in corners.ruled_out(guard)]
    return [sympy.Eq(*pair) for pair in related.items()] + corners.conditions(same, list(symbols))


def _guards_if_same(call: Call, general: _Export, settled: dict[Formula, Formula]) -> list[Formula] | None:
    try:
        special = _exported(call, general.values, settled)
    except MemoryError:
        raise
    except Exception:  # The model takes no such sizes.
        return None
    squeezes = open_squeezes(general.program)
    try:
        is_same = _steps(general, settled, squeezes) == _steps(special, settled, squeezes)
    except ZeroDivisionError:
        return None
    return special.guards if is_same else None


@cache
def _unknown(name: str) -> Formula:
    return sympy.Dummy(name, integer=True)


def _steps(found: _Export, settled: dict[Formula, Formula], squeezes: set[int]) -> object:
    @cache
    def settle(formula: Formula) -> Formula:
        symbols = {x: found.formulas.get(x, _unknown(x.name)) for x in formula.free_symbols}
        return sympy.expand(sympy.sympify(formula.xreplace(symbols)).subs(settled))

    return steps_of(found.program, settle, squeezes)


def _set_guards(found: _Export, guards: list[Formula]) -> None:
    printer = import_module("torch.utils._sympy.printers").PythonPrinter()
    sources = {x: sympy.Symbol(text, integer=True) for x, text in found.sources.items() if x.is_Symbol}
    found.program._guards_code = [printer.doprint(guard.xreplace(sources)) for guard in guards]
    ranges = found.program.range_constraints
    # The least size of a formula such as past+seq follows from the old guards.
    for size in [size for size in ranges if not size.is_Symbol]:
        ranges[size] = type(ranges[size])(min(0, ranges[size].lower), ranges[size].upper)
