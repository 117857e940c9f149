"""Comparing a quantized model from one rounding to the next.

A value between two levels may fall on either. In a deep network one such flip causes more in each layer,
until the outputs differ by as much as a small fault would make them. So the graph is run in pieces that end
where it rounds. A result that is PyTorch's but for such flips is replaced by PyTorch's, and nothing spreads.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from onnx import NodeProto, helper, inliner

from ...ir.tensors import Array
from ..tolerance import Difference, Tolerance
from . import dither
from .counterparts import Counterparts, off_level
from .divergence import Divergence, Search, place_of
from .graphs import needed_for, opset_of, read_by, scope_in, varying
from .reference import Probe
from .runtime import Tracer

_MOST_MISSES = 12
"""Roundings in a row for which PyTorch shows no value. Each makes the next piece longer."""
_BEFORE_ROUND = ("Mul", "Div", "Add", "Clip", "Cast", "Reshape")
_LONGEST_WAY_BACK = 5
_SETTLED = ":settled"


@dataclass
class Piece:
    """Nodes that have run as ONNX Runtime would fuse them, from the values that were `given`."""

    tracer: Tracer
    nodes: list[NodeProto]
    given: Mapping[str, Any]
    names: list[str]
    share: float = dither.SLIGHT

    @cached_property
    def values(self) -> dict[str, Any]:
        return self.run(self.nodes, self.names, optimises=True)

    @cached_property
    def dithered(self) -> list[dict[str, Any]]:
        model = self.tracer.model
        stored = {each.name for each in model.graph.initializer}
        settled = {name for name in self.given if name.endswith(_SETTLED)}
        versions = dither.dithered(self.nodes, self.share, stored, settled, opset_of(model))
        return [self.run(nodes, self.names, optimises=False) for nodes in versions]

    def run(self, nodes: Sequence[NodeProto], names: Sequence[str], *, optimises: bool) -> dict[str, Any]:
        return self.tracer.run(nodes, [self.tracer.model.graph], self.given, names, optimises=optimises)


class Stepwise:
    """One call of the model. This changes the graph of `tracer`."""

    def __init__(
        self, tracer: Tracer, feed: Mapping[str, Array], probes: Sequence[Probe], tolerance: Tolerance
    ) -> None:
        if tracer.model.functions:
            tracer.model = inliner.inline_local_functions(tracer.model)
        self.tracer, self.graph, self.tolerance = tracer, tracer.model.graph, tolerance
        self.probes, self.counterparts = probes, Counterparts(probes)
        self.known: dict[str, Any] = dict(feed)
        self.nodes, self.varying = list(self.graph.node), varying(self.graph)
        self.outputs = [port.name for port in self.graph.output]
        self.makers = {name: node for node in self.nodes for name in node.output}
        self.readers: dict[str, list[NodeProto]] = {}
        for node in self.nodes:
            for name in read_by(node):
                self.readers.setdefault(name, []).append(node)
        self.unmatched: list[tuple[Divergence, str]] = []
        """Each QuantizeLinear whose result PyTorch does not have, with the operand that it had."""
        self.settled = 0
        """How many roundings have been followed."""

    def dithered_whole(self) -> list[dict[str, Any]]:
        """Before `follow`: outputs that are as far apart as flips can take them."""
        return Piece(self.tracer, self.nodes, self.known, self.outputs, dither.STRONG).dithered

    def follow(self) -> Divergence | Piece:
        """The last piece, which gives the outputs, unless an earlier one is wrong."""
        misses = 0
        for node in self.nodes:
            if not dither.rounds(node) or node.input[0] not in self.varying:
                continue
            is_fixed = node.op_type == "QuantizeLinear" and self.varying.isdisjoint(node.input[1:])
            before = len(self.known)
            if found := self._settle_levels(node) if is_fixed else self._settle_operand(node):
                return found
            misses = 0 if len(self.known) > before or node.input[0] in self.known else misses + 1
            if misses > _MOST_MISSES:
                break
            self.settled += 1
        return Piece(self.tracer, needed_for(self.nodes, self.outputs, self.known), self.known, self.outputs)

    def blame(self, wrong: Sequence[str]) -> Divergence | None:
        """For values that are wrong: the first rounding that is, or else a module since the last one."""
        nodes, first = needed_for(self.nodes, wrong, self.known), None
        reached = {name for node in nodes for name in node.output}
        for found, operand in reversed(self.unmatched):
            if found.node.output[0] in reached:
                reached.update(
                    x for each in needed_for(self.nodes, [operand], self.known) for x in each.output
                )
                first = found
        if first is not None:
            return first
        values = self.tracer.values(nodes, [self.graph], self.known)
        return Search(self.tracer, self.probes, self.tolerance).first(nodes, values, wrong)

    def _piece(self, wanted: Sequence[str], extra: Sequence[NodeProto] = ()) -> tuple[Piece, list[str]]:
        """The nodes for those values, and their other results that later pieces need too."""
        nodes = needed_for([*self.nodes, *extra], wanted, self.known)
        inside = set(map(id, nodes))
        made = (x for node in nodes if not node.op_type.endswith("uantizeLinear") for x in node.output)
        shared = [
            name
            for name in made
            if name in self.varying and not inside.issuperset(map(id, self.readers.get(name, ())))
        ]
        return Piece(self.tracer, nodes, dict(self.known), [*wanted, *shared]), shared

    def _adopt(self, piece: Piece, names: Iterable[str]) -> None:
        for name in names:
            probe = None if name in self.known else self.counterparts.nearest(piece.values[name])
            if probe and self._difference(piece, name, probe).is_tolerable:
                self.known[name] = probe.value.reshape(piece.values[name].shape)

    def _difference(self, piece: Piece, name: str, probe: Probe) -> Difference:
        got = piece.values[name]
        want = probe.value.reshape(got.shape)
        plain = self.tolerance.compare(got, want)
        return (
            plain
            if plain.is_tolerable
            else self.tolerance.compare(got, want, [x[name] for x in piece.dithered])
        )

    def _settle_operand(self, node: NodeProto) -> Divergence | None:
        """PyTorch does not show the levels of a scale that it chooses as it runs, but what it rounds."""
        operand = node.input[0]
        if operand in self.known:
            return None
        earlier = list(self._way_back(node))
        piece, shared = self._piece(earlier)
        self._adopt(piece, [*earlier, *shared])
        scope = scope_in(self.graph, self.makers[operand])
        is_inner = scope == scope_in(self.graph, node)  # As between the layers of an LSTM.
        if is_inner or not self.known.keys().isdisjoint(earlier):
            return None
        return self.counterparts.nearest(piece.values[operand], place_of(scope)) and self.blame([operand])

    def _way_back(self, node: NodeProto) -> Iterator[str]:
        """The operand, and what it is made from by scaling, where that is spelt out."""
        name, kinds = node.input[0], _BEFORE_ROUND if node.op_type == "Round" else ("Cast",)
        for _ in range(_LONGEST_WAY_BACK):
            if name in self.known or name not in self.varying:
                return
            yield name
            if self.makers[name].op_type not in kinds:
                return
            name = self.makers[name].input[0]

    def _settle_levels(self, node: NodeProto) -> Divergence | None:
        """A piece starts with a QuantizeLinear and ends with its inverse, as fusions look for the pair."""
        operand, levels = node.input[0], node.output[0]
        if [each.op_type for each in self.readers.get(levels, ())] == ["Clip"]:
            levels = self.readers[levels][0].output[0]
        layout: dict[str, Any] = {x.name: x.i for x in node.attribute if x.name in ("axis", "block_size")}
        real, scale = f"{levels}:real", f"{levels}:scale"
        extra = [
            helper.make_node("DequantizeLinear", [levels, *node.input[1:]], [real], **layout),
            helper.make_node("Identity", [node.input[1]], [scale]),
        ]
        piece, shared = self._piece([real, scale], extra)
        got = piece.values[real]
        step = _spread(piece.values[scale], got.shape, **layout)
        self._adopt(piece, shared)

        unrounded = piece.run(piece.nodes, [operand], optimises=False)[operand]

        def difference(probe: Probe) -> Difference:
            want = probe.value.reshape(got.shape)
            return off_level(got, want, unrounded, step)

        near, scope = self.counterparts.near(got), scope_in(self.graph, node)
        match = next((probe for probe in near if difference(probe).is_tolerable), None)
        if match is None:
            own = (x for x in self.counterparts.near(got, limit=2) if x.place == place_of(scope))
            self.unmatched.append((Divergence(node, scope, next(map(difference, own), None)), operand))
        node.input[0] = levels + _SETTLED
        self.known[node.input[0]] = match.value.reshape(got.shape).astype(got.dtype) if match else got
        # Without a counterpart, PyTorch may round there too and not show it. Later pieces will tell.
        is_wrong = match is None and any(probe.place == place_of(scope) for probe in near)
        return self.blame([levels]) if is_wrong else None


def _spread(scale: Array, shape: tuple[int, ...], axis: int = 1, block_size: int = 0) -> Array:
    """The scale of each element, as far as broadcasting does not give it."""
    if block_size:
        return np.repeat(scale, block_size, axis).take(range(shape[axis]), axis)
    return (
        scale.reshape(-1, *[1] * (len(shape) - 1 - axis % len(shape)))
        if scale.size > 1
        else scale.reshape(())
    )
