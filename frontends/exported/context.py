"""What the graphs of one program share while they are read."""

from dataclasses import dataclass, field

from ...dialects import aten
from ...support.diagnostics import Blocker
from .document import Json
from .emitter import Emitter
from .origins import Origins, Reuse


@dataclass(frozen=True)
class Context:
    """What a subgraph inherits from the graph around it. All of them add to its lists and dicts."""

    emit: Emitter
    origins: Origins
    schema_version: int
    blockers: list[Blocker] = field(default_factory=list[Blocker])
    training: dict[aten.AtenOp, Json] = field(default_factory=dict[aten.AtenOp, Json])
    """The calls that may follow the mode, with their nodes."""
    copied_views: list[str] = field(default_factory=list[str])
    """The ops inside a vmap whose results are views in PyTorch and copies here."""
    first_calls: dict[str, str] = field(default_factory=dict[str, str])
    """The scope in which each shared region was first called, by the region's name."""
    examples: dict[str, Json] = field(default_factory=dict[str, Json])
    """The sizes and strides that each of the user's tensors had in the export."""
    reuse: Reuse | None = None
    depth: int = 0
    conditions: int = 0
    autocast: frozenset[str] = frozenset()  # The kinds of device that it is enabled for.
