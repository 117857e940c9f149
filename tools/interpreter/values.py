"""What a running program computes with, and how a run ends early."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...ir.tensors import Array
from ...support.diagnostics import Blocker, CompileError

_MOST_HASHED_BYTES = 1 << 18


class RunFailure(CompileError):
    """The program fails on these inputs, as it would in PyTorch. Any other CompileError is a limit of ours.

    `is_check` tells an assertion or a guard from an operator that rejects its operands.
    """

    def __init__(self, *blockers: Blocker | str, is_check: bool = False) -> None:
        super().__init__(*blockers)
        self.is_check = is_check

    @property
    def line(self) -> str:
        return " ".join(str(self).split())


class Readable(ABC):
    """Stands for a tensor."""

    @abstractmethod
    def read(self) -> "Tensor":
        """Its elements as they are now."""


class Tensor(Readable):
    """Elements that never change. It `is_constant` if it follows from the program and the input shapes."""

    def __init__(self, array: Array, *, is_constant: bool = False) -> None:
        self.array, self.is_constant = array, is_constant

    def read(self) -> "Tensor":
        return self

    @cached_property
    def key(self) -> Hashable:
        """Tensors with equal keys are equal. A large one is equal only to itself."""
        array = self.array
        if array.nbytes > _MOST_HASHED_BYTES or array.dtype == object:
            return object()
        raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        return array.dtype, array.shape, hashlib.sha256(raw.data).digest()


@dataclass(frozen=True)
class Unknown(Readable):
    """A result that was not computed. That matters only if something reads it."""

    reason: str

    def read(self) -> Tensor:
        raise CompileError(self.reason)


Literal: TypeAlias = bool | int | float | complex | str | None
Value: TypeAlias = "Readable | Literal | list[Value]"
"""A list also stands for an ONNX sequence, and None for an input or output that is left out."""
Contents: TypeAlias = "Tensor | Literal | list[Contents]"


def contents(value: "Value | Contents") -> Contents:
    if isinstance(value, list):
        return [contents(item) for item in value]
    return value.read() if isinstance(value, Readable) else value


def as_value(held: "Value | Contents", convert: Callable[[Tensor], Readable] = lambda x: x) -> Value:
    if isinstance(held, list):
        return [as_value(item, convert) for item in held]
    return convert(held) if isinstance(held, Tensor) else held


def leaves(value: "Value | Contents") -> Iterator[Readable]:
    if isinstance(value, list):
        for item in value:
            yield from leaves(item)
    elif isinstance(value, Readable):
        yield value


def array_of(value: "Value | Contents") -> Array:
    """A tensor, or a number or list of numbers as ONNX holds it."""
    held = contents(value)
    return held.array if isinstance(held, Tensor) else np.asarray(held)
