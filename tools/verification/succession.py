"""Successive calls of the model, with all that the ONNX model must give for each."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...ir.tensors import Array
from ...ir.types import ListType
from ...support.diagnostics import CompileError
from ...transforms.torch.specialize.entry.spec_names import is_below
from ...transforms.torch.specialize.state.lazy import IS_SET
from ...transforms.torch.specialize.state.ports import is_made_up
from ..samples import Rejected, Sample, agree_on_symbols
from .ports import Interface
from .reference import Feed, Probe, Reference


@dataclass(frozen=True)
class Call:
    """What the model was given, its results, and what it has left behind."""

    sample: Sample
    feed: Feed
    results: list[Array]
    following: dict[str, list[Array]]
    """The arguments and state that the ONNX model gives back, and the arguments that the call has changed."""


class Caller:
    def __init__(self, reference: Reference, interface: Interface, frozen: Mapping[str, object]) -> None:
        self.reference, self.interface, self.frozen = reference, interface, frozen
        self.ports = {port.name: port for port in interface.ports}
        self.unchanged = [name for name in interface.states if not is_made_up(name)]
        """The state that no call has changed so far, so that how it changes is not tested."""

    def first(self, sample: Sample) -> Call:
        """A call of the model as it was saved."""
        self.reference.reset()
        return self._call(sample)

    def further(self, sample: Sample) -> Call:
        """A call with the state that the last one has left, whatever the sample has for it."""
        return self._call(Sample(sample.label, self._arguments_of(sample)))

    def in_succession(self, samples: Sequence[Sample]) -> list[Call]:
        """It passes over the samples that do not go with the state as it is by then."""
        calls = [self.first(samples[0])]
        for sample in samples[1:]:
            if self._follows(sample, calls[-1]):
                try:
                    calls.append(self.further(sample))
                except Rejected:  # It may have changed part of the state by then.
                    self.replay(calls)
        return calls

    def going_on(self, last: Call, samples: Iterable[Sample]) -> list[Call]:
        """Further calls, up to the first that is rejected, as where a cache is full."""
        calls: list[Call] = []
        with suppress(Rejected):
            for sample in samples:
                if not self._follows(sample, last):
                    break
                calls.append(last := self.further(sample))
        return calls

    def again(self, calls: Sequence[Call]) -> list[Call]:
        self.reference.reset()
        return [self._call(call.sample) for call in calls]

    def replay(self, calls: Sequence[Call]) -> None:
        self.reference.reset()
        for call in calls:
            self.reference.call(call.feed)

    def probes(self, calls: Sequence[Call]) -> list[Probe]:
        """All that the last of the calls computes."""
        self.replay(calls[:-1])
        return self.reference.probe(calls[-1].feed)

    def state_after(self, call: Call) -> dict[str, Array]:
        return {name: x for name in self.interface.states for x in call.following.get(name, ())}

    def _follows(self, sample: Sample, last: Call) -> bool:
        return agree_on_symbols(self.interface.ports, self._arguments_of(sample) | self.state_after(last))

    def _arguments_of(self, sample: Sample) -> dict[str, Array]:
        return {name: value for name, value in sample.values.items() if name not in self.interface.states}

    def _call(self, sample: Sample) -> Call:
        feed, returned = {**self.frozen, **sample.values}, self.interface.returned
        saved = {name: self._state(name) for name in self.unchanged if name not in feed} | sample.values
        results, following = self.reference.call(feed), dict[str, list[Array]]()
        for name, before in self._arguments_of(sample).items():
            if not any(is_below(name, each) for each in returned):
                after = self.reference.argument(name)
                if len(after) != 1 or not np.array_equal(before, after[0].astype(before.dtype), True):
                    following[name] = after
        for name in returned:
            if name not in self.interface.states:
                following[name] = self._argument(name)
            elif (value := self._state(name)) is not None:
                following[name] = [value]
        self.unchanged = [name for name in self.unchanged if _is_same(saved[name], following.get(name))]
        return Call(sample, feed, results, following)

    def _argument(self, name: str) -> list[Array]:
        """A list of numbers comes back in the type of the input that it came in."""
        found, port = self.reference.argument(name), self.ports.get(name)
        is_list = isinstance(self.reference.arguments.get(name), ListType)
        return [each.astype(port.dtype.numpy) for each in found] if port and is_list else found

    def _state(self, name: str) -> Array | None:
        """None if PyTorch has nothing to compare it with. Later calls show whether it is right."""
        if is_made_up(name):
            return self._flag(name) if name.endswith(f".{IS_SET}") else None
        try:
            value = self.reference.state(name)
        except (AttributeError, LookupError) as error:
            raise CompileError(f"the ONNX model has state that the PyTorch model lacks: {error}") from None
        is_blank = value is None or (value.size == 0 and value.ndim != len(self.ports[name].shape))
        return None if is_blank else value

    def _flag(self, name: str) -> Array | None:
        """Whether the state that `NAME.is_set` goes with has been created. An empty tensor does not tell."""
        try:
            own = self.reference.state(name)
        except (AttributeError, LookupError, ValueError):  # NAME is not None, and has no such member.
            stem = name.removesuffix(f".{IS_SET}")
            parts = (self._state(x) for x in self.interface.states if is_below(x, stem) and not is_made_up(x))
            return np.asarray(True) if any(part is not None and part.size for part in parts) else None
        return np.asarray(False) if own is None else own


def _is_same(before: Array | None, after: list[Array] | None) -> bool:
    if before is None or after is None:
        return before is None and after is None
    return np.array_equal(before, after[0], equal_nan=True)
