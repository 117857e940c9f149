"""Whether a write changes elements of an operand before it has read them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from xdsl.ir import SSAValue

from ....analysis.aliases import Aliases
from ....analysis.memory_layout.index_arithmetic import Integers, SampleIntegers
from ....analysis.memory_layout.regions import Order, Picked, is_harmless, misses_indices
from ....analysis.memory_layout.views import Step
from ....analysis.places import Chosen, Place, Root, View
from ....dialects.aten.layouts import Rule
from ....ir import types

_MOST_PATHS = 256
_Views: TypeAlias = tuple[View, ...] | None


class Path(NamedTuple):
    """One way from a root to a place. `views` is None if it is not known what view of the root that is."""

    root: Root
    views: _Views = ()
    choices: tuple[tuple[SSAValue, bool], ...] = ()
    is_rare: bool = False
    """Whether it takes special sizes for the place to lie there."""
    is_guess: bool = False
    """Whether no condition says when it does."""

    @property
    def steps(self) -> list[Step]:
        return [view.step for view in self.views or ()]

    def excludes(self, other: "Path") -> bool:
        return any((condition, not side) in other.choices for condition, side in self.choices)


Meeting: TypeAlias = tuple[Path, Path]
"""The ways to a target and to a source from one root."""


def paths_to(place: Place) -> list[Path]:
    if isinstance(place, Root):
        return [Path(place)]
    if isinstance(place, Chosen):
        return [
            path._replace(
                choices=((place.condition, is_first), *path.choices),
                is_rare=path.is_rare or (is_first and place.is_rare),
            )
            for side, is_first in zip(place.sides, (True, False))
            for path in paths_to(side)
        ]
    views: list[View] = []
    while isinstance(place, View):
        # Two elements of a list are followed only if they are one tensor or apart, so take them for one.
        views += [] if place.step.rule in (Rule.SAME, Rule.ELEMENT) else [place]
        place = place.base
    return [path._replace(views=(*(path.views or ()), *reversed(views))) for path in paths_to(place)]


def _joined(outer: _Views, inner: _Views, is_earlier: bool) -> _Views:
    """`outer` and then `inner`. An earlier trip had other indices, and is followed only once."""
    if outer is None or inner is None:
        return None
    if is_earlier and outer:
        if any(view.step.trip for view in inner):
            return None
        trip = object()
        outer = tuple(replace(view, step=replace(view.step, trip=trip)) for view in outer)
    return *outer, *inner


def _widened(first: Path) -> set[Path]:
    """The same place, from each root that its own may lie in."""
    seen: set[tuple[Path, bool]] = set()
    pending = [(Path(first.root, first.views), False)]
    while pending:
        if (entry := pending.pop()) in seen:
            continue
        seen.add(entry)
        (root, views, *_), stale = entry
        known = root.exact and len(seen) < _MOST_PATHS
        candidates = [(each, stale) for each in root.candidates]
        for place, earlier in candidates + ([(root.last_trip, True)] if root.last_trip else []):
            for path in paths_to(place):
                found = _joined(path.views, views, earlier) if known else None
                pending.append((Path(path.root, found), earlier))
    return {path._replace(is_guess=True) for path, _ in seen}


def _meetings(aliases: Aliases, target: Place, source: Place) -> Iterator[Meeting]:
    """Each way in which the two may lie in one root."""
    for written in paths_to(target):
        for read in paths_to(source):
            if written.excludes(read):
                continue
            if written.root is read.root:
                yield written, read
            elif read.root in aliases.suspects(written.root):
                others = _widened(read)
                yield from ((a, b) for a in _widened(written) for b in others if a.root is b.root)


def _is_same_step(a: Step, b: Step, integers: Integers) -> bool:
    def is_same(x: SSAValue, y: SSAValue) -> bool:
        if types.is_tensor(x.type):
            return x is y and a.name.endswith("_as")  # Where its values count, they may have been written.
        return (integers.several(x) or integers.of(x)) == (integers.several(y) or integers.of(y))

    alike = a.op.name == b.op.name and a.index == b.index and len(a.op.operands) == len(b.op.operands)
    return alike and a.trip is b.trip and all(map(is_same, a.op.operands[1:], b.op.operands[1:]))


def _is_harmless(written: Path, read: Path, order: Order, integers: Integers) -> bool:
    if written.views is None or read.views is None:
        return False
    pairs = list(zip(written.steps, read.steps))
    common = next((i for i, pair in enumerate(pairs) if not _is_same_step(*pair, integers)), len(pairs))
    if common == len(written.views) == len(read.views):
        return order is not Order.ANY
    rest = (*written.steps[common:], *read.steps[common:])
    if order in (Order.IN_STEP, Order.COPYING) and all(step.rule is Rule.RESHAPE for step in rest):
        return True  # With as many elements as its target, a source is not spread, and so is in step.
    while common and written.views[common - 1].layout.overlap:
        common -= 1
    base = (written.views[common:] or read.views[common:])[0].base
    if written.root.layout.overlap:
        return False
    return is_harmless(base.value, base.layout, written.steps[common:], read.steps[common:], order, integers)


def _misses(written: Path, read: Path, picked: Picked, integers: Integers) -> bool:
    if written.views is None or read.views is None or written.root.layout.overlap:
        return False
    views = (*written.views, *read.views)
    return bool(views) and misses_indices(views[0].base.value, written.steps, read.steps, picked, integers)


def may_meet(aliases: Aliases, target: Place, source: Place) -> bool:
    """Whether the two may lie in one storage."""
    return any(_meetings(aliases, target, source))


def judge(
    aliases: Aliases, target: Place, source: Place, order: Order, picked: Sequence[Picked]
) -> list[Meeting] | None:
    """What a write to `target` that reads `source` in this order must check at run time. None if it cannot.

    It checks what is harmless where sizes are large and indices apart, but not for all of them.
    """
    doubtful, integers = list[Meeting](), aliases.layouts.integers
    for written, read in _meetings(aliases, target, source):
        if _is_harmless(written, read, order, integers) or any(
            _misses(written, read, x, integers) for x in picked
        ):
            continue
        if written.is_guess or not types.is_tensor(written.root.value.type):
            return None
        if not (
            written.is_rare
            or read.is_rare
            or _is_harmless(written, read, order, SampleIntegers(integers.inference))
        ):
            return None
        doubtful.append((written, read))
    return doubtful
