"""What an ONNX file is held to: a model that can be called, and whose state can be read."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import Attribute

from ...ir.tensors import Array
from ..samples import Rejected

Feed: TypeAlias = Mapping[str, Any]
"""By the name of its spec: an array for each input, and a literal for what is frozen."""

Place: TypeAlias = tuple[str, ...]
"""The last part of the attribute of each module call. TorchScript records no more than that."""


class Probe(NamedTuple):
    """A tensor that the model has computed. It `leaves` if it may be handed to another module."""

    place: Place
    leaves: bool
    value: Array


class Guarded(Rejected):
    """An assertion or a guard of the model rejects these inputs, and not some operator."""


class Reference(ABC):
    """`name` is for messages. `recorded` holds the example inputs in the model's file."""

    name: str
    arguments: Mapping[str, Attribute]
    recorded: dict[str, Array]
    result_names: Sequence[str] = ()
    """What the results of the last call are called as outputs, if they are compared by position."""

    @abstractmethod
    def reset(self) -> None:
        """Go back to the saved state."""

    def has_changed(self) -> bool:
        """Whether the calls since `reset` may have left state, which the ONNX file may lack."""
        return False

    def in_f64(self) -> AbstractContextManager[None]:
        """Within it, calls compute in f64 what the model computes in f32. Raises Rejected."""
        raise Rejected(f"{self.name} cannot run in f64")

    def avoid_saturation(self) -> bool:
        """From the next `reset` on, take integer products that cannot saturate. False if nothing changes."""
        return False

    @abstractmethod
    def call(self, feed: Feed) -> list[Array]:
        """The results, flattened. Raises Rejected."""

    @abstractmethod
    def probe(self, feed: Feed) -> list[Probe]:
        """Call the model, and return every tensor that it computes, in order."""

    @abstractmethod
    def state(self, name: str) -> Array | None:
        """An attribute, or a part of one. None if it has not been created."""

    @abstractmethod
    def argument(self, name: str) -> list[Array]:
        """An argument, or a part of one, as the last call has left it. It is empty if that is gone."""
