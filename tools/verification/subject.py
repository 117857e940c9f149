"""All that is known of the model that a file is held to, whatever runs it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from xdsl.dialects.builtin import ModuleOp

from ...ir.sizes import Shape
from ...ir.tensors import Array
from ...support.dtypes import DType
from ..samples import Sample
from .ports import Interface
from .reference import Reference

Data: TypeAlias = Mapping[str, Mapping[str, Array]]
"""The user's inputs for each call, by where they come from."""


class Mismatch(Exception):
    """The file cannot be right, whatever it computes."""


@dataclass(frozen=True)
class Subject:
    reference: Reference
    interface: Interface
    module: ModuleOp | None = None
    """The model as it was read, for its source lines."""
    frozen: Mapping[str, object] = field(default_factory=dict[str, object])
    hints: Mapping[str, Shape] = field(default_factory=dict[str, Shape])
    """Shapes that are known to work."""
    coarsest: Mapping[str, DType] = field(default_factory=dict[str, DType])
    """The outputs that the model computes by way of a 16-bit float."""
    has_checks: bool = True
    renames_outputs: bool = False
    may_be_guarded: bool = False
    """Whether the file may have checks that the model lacks, for the sizes that it was exported for."""
    smallest_size: int = 0
    gradients: int = 0
    """How many of the last results are gradients."""
    suspicions: Sequence[str] = ()
    """Likely causes, if there is a mismatch."""
    samples: Callable[[Data, int], Iterable[Sample]] | None = None
    """From the user's data and seed, if those do not describe the file's own inputs."""
