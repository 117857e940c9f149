"""Specs that stand for several inputs: in `past.*.*:f32[b,3,past,64]`, each `*` matches one member."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..support.diagnostics import CompileError
from .specs import Spec

_NAMES_SHOWN = 12


def matches(pattern: str, name: str) -> bool:
    """A `*` stands for any text without a dot."""
    return re.fullmatch("[^.]*".join(map(re.escape, re.split(r"\*+", pattern))), name) is not None


def expand(specs: Sequence[Spec], names: Sequence[str], spare: Sequence[str] = ()) -> list[Spec]:
    """The specs, with one for each of the `names` that a wildcard matches, in their order, in its place.

    An exact spec beats a wildcard, and `a.*.0` beats `a.*.*`. The winner stands where the first of them did.
    The `spare` names, those of state and weights, are for a wildcard that matches no other and starts
    with a name.
    """
    known = {*names, *spare}
    wild = [spec for spec in specs if "*" in spec.name and spec.name not in known]
    matched = {spec.name: _matched(spec, names, spare) for spec in wild}
    pending = [spec for spec in specs if spec.name not in matched]
    exact = {spec.name: spec for spec in reversed(pending)}
    expanded: list[Spec] = []
    for spec in specs:
        if spec.name not in matched:
            if spec in pending:
                expanded.append(pending.pop(pending.index(spec)))
            continue
        done = {each.name for each in expanded}
        for name in (name for name in matched[spec.name] if name not in done):
            if name in exact:
                expanded.append(pending.pop(pending.index(exact[name])))
            elif not any(_is_part(name, other) or _is_part(other, name) for other in exact):
                expanded.append(_narrowest(name, [each for each in wild if name in matched[each.name]]))
    return expanded


def _is_part(name: str, whole: str) -> bool:
    return bool(whole) and name.startswith(f"{whole}.")


def _matched(spec: Spec, names: Sequence[str], spare: Sequence[str]) -> list[str]:
    for candidates in (names, () if spec.name.startswith("*") else spare):
        if found := [name for name in dict.fromkeys(candidates) if matches(spec.name, name)]:
            return found
    more = len(names) - _NAMES_SHOWN
    listed = (", ".join(names[:_NAMES_SHOWN]) or "none") + f" and {more} more" * (more > 0)
    deeper = (spec.name + ".*" * depth for depth in range(1, 4))
    hint = next((each for each in deeper if any(matches(each, name) for name in names)), None)
    advice = f"; a * stands for one member, so try {hint}" if hint else ""
    raise CompileError(f"the spec '{spec}' matches no input; the inputs are: {listed}{advice}")


def _narrowest(name: str, rivals: list[Spec]) -> Spec:
    first, *others = (
        spec
        for spec in rivals
        if not any(matches(spec.name, x.name) and not matches(x.name, spec.name) for x in rivals)
    )
    for other in others:
        if replace(other, name=name) != replace(first, name=name):
            raise CompileError(f"both '{first}' and '{other}' match '{name}'; give it a spec of its own")
    return replace(first, name=name)
