"""What the graphs of one program share while they are read."""

from dataclasses import dataclass, field

from ...dialects import aten
from ...support.diagnostics import Blocker
from .document import Json
from .emitter import Emitter
from .origins import Origins


@dataclass
class Findings:
    """What reading learns about the whole program."""

    blockers: list[Blocker] = field(default_factory=list[Blocker])
    training: dict[aten.AtenOp, Json] = field(default_factory=dict[aten.AtenOp, Json])
    """The calls that may follow the mode, with their nodes."""


@dataclass(frozen=True)
class Context:
    """What a subgraph inherits from the graph around it."""

    emit: Emitter
    origins: Origins
    findings: Findings
    schema_version: int
    depth: int = 0
    conditions: int = 0
    autocast: frozenset[str] = frozenset()  # The kinds of device that it is enabled for.
