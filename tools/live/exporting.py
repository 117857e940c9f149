"""Exports a call so that it holds for every size that the specs allow, or has a guard that says otherwise.

Models branch on sizes 0 and 1, often to no effect: `is_causal = length > 1 and mask is None`. Where a guard
rules out such a corner, the model is exported there too. If that gives the same ops, the guard lets it pass.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import product
from typing import Any

from ...support.diagnostics import CompileError
from . import corners
from .calls import Call
from .graphs import open_squeezes, squeezed_sizes, steps_of
from .guarding import trust_operators
from .shapes import Corner, Formula, Sizes, sympy
from .state import Keeper
from .structures import is_tensor, torch
from .tracing import restored, source_of, trace

_MOST_CORNERS = 12  # Each costs an export. The others stay behind their checks.
_MOST_SYMBOLS = 6  # In all corners together.


@dataclass
class _Export:
    """`formulas` spells PyTorch's symbols in those of the specs, and `sources` tells where to read those."""

    program: Any = None
    formulas: dict[Formula, Formula] = field(default_factory=dict[Formula, Formula])
    sources: dict[Formula, str] = field(default_factory=dict[Formula, str])
    guards: list[Formula] = field(default_factory=list[Formula])


def export(call: Call, in_eval_mode: bool) -> Any:
    """At the first sizes that give a program which takes the user's own example, if there are such."""
    first: _Export | None = None
    failure: Exception | None = None
    with restored(call.model):
        if in_eval_mode:
            call.model.eval()
        for sizes in call.shapes.candidates():
            exporter = _Exporter(call, call.shapes.values(sizes))
            try:
                general = exporter.at({})
            except (CompileError, MemoryError):
                raise
            except Exception as error:  # The model's own code may reject these sizes in any way.
                failure = failure or _noted(error, sizes, call.shapes.given)
                if "DataDependent" in type(error).__name__:  # Other sizes would not help.
                    break
                continue
            general.guards = exporter.conditions(general)
            example = call.shapes.values(call.shapes.given)
            broken = (guard for guard in general.guards if corners.truth(guard, example) is False)
            if all(map(corners.is_about_corners, broken)):  # Other sizes would give those guards too.
                return _with_guards(general)
            first = first or general
    if first is None:
        raise failure or AssertionError("no sizes were tried")
    return _with_guards(first)


def _noted(error: Exception, sizes: Sizes, given: Sizes) -> Exception:
    if chosen := [f"{name}={size}" for name, size in sizes.items() if given.get(name) != size]:
        error.add_note(f"it was called with {', '.join(chosen)}; an example with sizes above 1 sets those")
    return error


def _with_guards(found: _Export) -> Any:
    printer = import_module("torch.utils._sympy.printers").PythonPrinter()
    sources = {symbol: sympy.Symbol(text, integer=True) for symbol, text in found.sources.items()}
    found.program._guards_code = [printer.doprint(guard.xreplace(sources)) for guard in found.guards]
    ranges = found.program.range_constraints
    for size in [
        size for size in ranges if not size.is_Symbol
    ]:  # That of past+seq follows from the old guards.
        ranges[size] = type(ranges[size])(min(0, ranges[size].lower), ranges[size].upper)
    return found.program


class _Exporter:
    def __init__(self, call: Call, values: dict[Formula, int]) -> None:
        self._call, self._values = call, values
        self._keeper = Keeper(call.model, call.run)

    def at(self, corner: Corner) -> _Export:
        shapes = {name: [x.subs(corner) for x in shape] for name, shape in self._call.shapes.formulas.items()}
        inputs = self._call.shapes.zeros(self._values | corner)
        auto = torch.export.Dim.AUTO
        dynamic: dict[str, object] = {name: auto for name, value in inputs.items() if type(value) is int}
        for name, shape in shapes.items():
            if axes := [axis for axis, formula in enumerate(shape) if formula.free_symbols]:
                dynamic[name] = dict.fromkeys(axes, auto)
        found, environments = _Export(), list[Any]()

        def run(feeds: Mapping[str, Any]) -> dict[str, Any]:
            for position, (name, value) in enumerate(feeds.items()):
                for axis, size in enumerate(value.shape) if is_tensor(value) else [(None, value)]:
                    if isinstance(size, torch.SymInt):
                        formula = (
                            sympy.Symbol(f"{name}()", integer=True) if axis is None else shapes[name][axis]
                        )
                        found.formulas.setdefault(size.node._expr, formula)
                        found.sources.setdefault(formula, source_of(position, axis))
                        environments.append(size.node.shape_env)
            for environment in environments[:1]:
                trust_operators(environment)
            return self._keeper(feeds)

        found.program = trace(self._call.model, run, inputs, dynamic)
        self._keeper.refuse_lost_state(inputs)
        found.sources = {formula: text for formula, text in found.sources.items() if formula.is_Symbol}
        guards = (guard.expr for environment in environments[:1] for guard in environment.guards)
        squeezed = [
            sympy.Ne(size.xreplace(found.formulas), 1)
            for size in squeezed_sizes(found.program)
            if size.free_symbols <= found.formulas.keys()
        ]
        spelled = (x.xreplace(found.formulas) for x in guards if x.free_symbols <= found.formulas.keys())
        found.guards = [guard for guard in dict.fromkeys([*spelled, *squeezed]) if guard is not sympy.true]
        return found

    def conditions(self, general: _Export) -> list[Formula]:
        """Those under which the general program is right, at the corners that its guards rule out too."""
        same: list[tuple[Corner, list[Formula]]] = [({}, general.guards)]
        different: list[Corner] = []
        symbols: dict[Formula, int] = {}
        pending = [corner for guard in general.guards for corner in corners.ruled_out(guard)]
        while pending and len(same) + len(different) <= _MOST_CORNERS:
            pending.remove(corner := min(pending, key=len))
            if len(symbols | corner) > _MOST_SYMBOLS:
                continue
            symbols |= corner
            covering = (guards for outer, guards in same if corners.is_within(corner, outer))
            if any(corners.is_within(corner, each) for each in different) or any(
                all(corners.truth(guard, corner) is not False for guard in guards) for guards in covering
            ):
                continue
            if (guards := self._guards_if_same(corner, general)) is None:
                different.append(corner)
            else:
                same.append((corner, guards))
                pending += [corner | inner for guard in guards for inner in corners.ruled_out(guard)]
        return corners.conditions(same, list(symbols))

    def _guards_if_same(self, corner: Corner, general: _Export) -> list[Formula] | None:
        try:
            special = self.at(corner)
        except MemoryError:
            raise
        except Exception:  # The model takes no such sizes.
            return None
        settled, squeezes = _settled(corner, special.guards), open_squeezes(general.program)
        return (
            special.guards
            if _steps(general, settled, squeezes) == _steps(special, settled, squeezes)
            else None
        )


def _settled(corner: Corner, guards: list[Formula]) -> list[tuple[Formula, Formula]]:
    """The corner, and what the equations among the guards say of further symbols."""
    found: list[tuple[Formula, Formula]] = list(corner.items())
    for guard in (guard for guard in guards if isinstance(guard, sympy.Eq)):
        zero = sympy.expand((guard.lhs - guard.rhs).subs(found))
        for symbol, sign in product(sorted(zero.free_symbols, key=str), (1, -1)):
            if symbol not in (value := symbol - sign * zero).free_symbols:
                found.append((symbol, value))
                break
    return found


_unknown = cache(lambda name: sympy.Dummy(name, integer=True))  # pyright: ignore[reportUnknownLambdaType]


def _steps(found: _Export, settled: list[tuple[Formula, Formula]], squeezes: set[int]) -> object:
    @cache
    def settle(formula: Formula) -> Formula:
        symbols = {
            x: found.formulas[x] if x in found.formulas else _unknown(x.name) for x in formula.free_symbols
        }
        return sympy.expand(sympy.sympify(formula.xreplace(symbols)).subs(settled))

    try:
        return steps_of(found.program, settle, squeezes)
    except ZeroDivisionError:
        return object()  # It equals nothing.
