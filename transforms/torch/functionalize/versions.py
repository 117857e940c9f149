"""The value that each place has at one point of the program."""

from collections import ChainMap
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ....analysis.aliases import Aliases
from ....analysis.places import Chosen, Place, Root, View, is_inside
from ....dialects import prim
from ....ir import gradients
from ....ir.op import terminator
from ....ir.rewriting import add_operand, add_result
from ....ir.scopes import blocker_at
from ....ir.types import dtype_of
from ....support.diagnostics import Blocker
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from .deferred import DeferredWrites
from .views import replay

_UNDECIDED = (
    "this write may or may not change a tensor that is read later, since whether they share memory is "
    "not known when converting; write to a clone(), or use the operator that returns a new tensor"
)
_REINTERPRETED = (
    "this write may change a tensor that is read later under another dtype, which cannot be followed; "
    "make a new tensor and view that again, as in y = (y.view(torch.int32) & mask).view(y.dtype)"
)
_Version: TypeAlias = tuple[Place | SSAValue | None, ...]


class Layer(NamedTuple):
    """What one region has written, and what it has changed besides in a way that cannot be followed."""

    current: dict[Root, SSAValue]
    spoiled: dict[Root, Blocker | None]


def _differ_in_type(*roots: Root) -> bool:
    """Apart from the real view of a complex tensor."""
    dtypes = {dtype_of(root.value) for root in roots}
    return len(dtypes) > 1 and all(dtype and not dtype.is_complex for dtype in dtypes)


class Versions:
    def __init__(self, aliases: Aliases, b: AtenBuilder, histories: Mapping[Place, Root]) -> None:
        """`histories` has, for places that can be written unrecorded, where their gradients go."""
        self.aliases, self.b, self.histories = aliases, b, histories
        self.deferred = DeferredWrites(b)
        # Each region adds a layer to these, and drops it at its end.
        self.current = ChainMap[Root, SSAValue]()
        self.spoiled = ChainMap[Root, Blocker | None]()
        self._taken = ChainMap[_Version, SSAValue]()

    def define(self, values: Sequence[SSAValue]) -> None:
        for value in values:
            place = self.aliases.places.get(value)
            for root in place.roots if place else ():
                if root.value is value and root in self.spoiled:
                    self.spoiled[root] = None
            if isinstance(place, (View, Chosen)) and place.value is value:
                self.remember(place, value)

    def _version(self, place: Place) -> _Version:
        return place, *(self.current.get(root) for root in place.roots)

    def remember(self, place: View | Chosen, value: SSAValue) -> None:
        self._taken[self._version(place)] = value

    def read(self, place: Place) -> SSAValue:
        history = self.histories.get(place)
        if isinstance(place, Root) and not (history and place in self.current):
            return self.elements(place)
        version = self._version(place)
        if version not in self._taken:
            if isinstance(place, Root):
                value = self.current[place]
            elif isinstance(place, View):
                value = replay(self.b, place.step, self.read(place.base))
            else:
                (value,) = self.choose(place, lambda side: [self.read(side)], [place.value.type])
            if history and value is not (recorded := self.read(history)):
                value = self.b.call(gradients.WITH_HISTORY, value, recorded, type=place.value.type)
            self._taken[version] = value
        return self._taken[version]

    def elements(self, root: Root) -> SSAValue:
        """What it holds, with whatever history."""
        return self.current.get(root, root.value)

    def assign(self, root: Root, value: SSAValue, write: Operation) -> None:
        self.current[root] = value
        self.spoil_suspects(root, write)

    def spoil_suspects(self, root: Root, write: Operation) -> None:
        if suspects := list(self.aliases.suspects(root)):
            undecided, reinterpreted = blocker_at(write, _UNDECIDED), blocker_at(write, _REINTERPRETED)
            self.spoiled.update(
                {x: reinterpreted if _differ_in_type(x, root) else undecided for x in suspects}
            )

    def spoil(self, place: Place, reason: Blocker) -> None:
        """Refuse the program if it reads this memory again."""
        for root in place.roots:
            self.spoiled.update(dict.fromkeys([root, *self.aliases.suspects(root)], reason))

    def choose(
        self, place: Chosen, act: Callable[[Place], list[SSAValue]], result_types: list[Attribute]
    ) -> Sequence[SSAValue]:
        """Do something to whichever side was chosen, in a new branch on the same condition."""
        blocks, layers = [Block(), Block()], list[Layer]()
        for block, side in zip(blocks, place.sides):
            with self.layer() as layer, self.b.inside(block):
                self.b.add(prim.YieldOp.make(act(side)))
            layers.append(layer)
        op = self.b.add(prim.IfOp.make([place.condition], result_types, blocks))
        self.merge(op, layers)
        return op.results

    @contextmanager
    def layer(self) -> Generator[Layer]:
        outer, layer = (self.current, self.spoiled, self._taken), Layer({}, {})
        self.current = self.current.new_child(layer.current)
        self.spoiled = self.spoiled.new_child(layer.spoiled)
        self._taken = self._taken.new_child()
        yield layer
        self.current, self.spoiled, self._taken = outer

    def merge(self, op: prim.IfOp | prim.LoopOp, layers: list[Layer]) -> None:
        """Make each outer root that a region of `op` has written one of its results."""
        for root in dict.fromkeys(
            root for layer in layers for root in layer.current if not is_inside(root.value, op)
        ):
            for block, layer in zip(op.blocks, layers):
                add_operand(terminator(block), layer.current.get(root) or self.elements(root))
            self.current[root] = add_result(op, root.value.type)
        for layer in layers:
            self.spoiled.update({root: reason for root, reason in layer.spoiled.items() if reason})
