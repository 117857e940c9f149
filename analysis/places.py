"""Where a tensor's elements are: in memory of its own, in a view of a place, or in one of two places."""

from dataclasses import dataclass, field
from typing import TypeAlias

from xdsl.ir import Operation, SSAValue

from ..dialects.aten.effects import UNMARKED_VIEWS
from .memory_layout.strides import Layout
from .memory_layout.views import Step


@dataclass(eq=False)
class Root:
    """A tensor or list that is followed as memory of its own, though it may be one of `candidates`.

    `last_trip` is what a loop's argument is from the second trip on. Unless the root is `exact`, it may be
    any view of a candidate.
    """

    value: SSAValue
    layout: Layout
    candidates: "list[Place]" = field(default_factory=list["Place"])
    exact: bool = True
    last_trip: "Place | None" = None

    def __post_init__(self) -> None:
        self.sources: list[Root] = [root for place in self.candidates for root in place.roots]

    @property
    def roots(self) -> "tuple[Root, ...]":
        return (self,)

    @property
    def earlier(self) -> "tuple[Root, ...]":
        return self.last_trip.roots if self.last_trip else ()


@dataclass(eq=False)
class View:
    base: "Place"
    step: Step
    layout: Layout

    def __post_init__(self) -> None:
        self.roots: tuple[Root, ...] = self.base.roots
        unmarked = self.step.op.schema.base_name in UNMARKED_VIEWS
        self.apparent_base: Place = self if unmarked else apparent_base(self.base)

    @property
    def value(self) -> SSAValue:
        return self.step.result


@dataclass(eq=False)
class Chosen:
    """The result of a branch, which is one place or the other.

    The first side `is_rare` if it takes special sizes, as when `x.t().contiguous()` is a view.
    """

    condition: SSAValue
    sides: "tuple[Place, Place]"
    value: SSAValue
    layout: Layout
    is_rare: bool = False

    def __post_init__(self) -> None:
        self.roots: tuple[Root, ...] = tuple(
            dict.fromkeys(root for side in self.sides for root in side.roots)
        )


Place: TypeAlias = Root | View | Chosen


def apparent_base(place: Place) -> Place:
    """What TorchScript takes for the base. It does not know that eval-mode dropout, say, is a view."""
    return place.apparent_base if isinstance(place, View) else place


def is_inside(value: SSAValue, op: Operation) -> bool:
    return op.is_ancestor(value.owner) and value.owner is not op
