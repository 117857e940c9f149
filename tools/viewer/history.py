"""What becomes of each op, pass by pass.

Passes keep no record. This listens while they stamp ops and replace values, and compares the IR after each.
"""

from collections import defaultdict, deque
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation, SSAValue

from ...dialects import onnx
from ...ir.op import ConstantBase
from ...ir.scopes import ON_STAMP
from ...ir.xdsl_internals import ON_REPLACEMENT
from .listing import Key, Line, op_of


class Fate(StrEnum):
    REPLACED = "replaced"
    FUSED = "fused"
    MERGED = "merged"  # With an equal op.
    EXTENDED = "extended"  # The op stays, and others are added for it.
    FOLDED = "folded"
    BYPASSED = "bypassed"  # Its users read a value that was there before.
    REMOVED = "removed"


class Step(NamedTuple):
    """`heirs` are the ops that do its work from then on."""

    stage: int
    fate: Fate
    heirs: tuple[Key, ...] = ()


class History:
    def __init__(self) -> None:
        self.steps = defaultdict[Key, list[Step]](list)
        self._lines: Mapping[Key, Line] = {}
        self._origins: dict[Operation, Operation] = {}
        self._replacements: dict[Operation, SSAValue] = {}
        self._ends: dict[Operation, Step] = {}
        """What became of an op, for those that only fed it: they are fused into what took its place."""
        self._stages: list[int] = []
        self._last_users: dict[Operation, tuple[int, list[Operation]]] = {}
        """With the position in `_stages` of the stage that follows."""

    @contextmanager
    def listening(self) -> Generator[None]:
        def stamped(op: Operation, origin: Operation) -> None:
            self._origins.setdefault(op, origin)

        def replaced(op: Operation, value: SSAValue) -> None:
            self._replacements.setdefault(op, value)

        stamping, replacing = ON_STAMP.set(stamped), ON_REPLACEMENT.set(replaced)
        try:
            yield
        finally:
            ON_STAMP.reset(stamping)
            ON_REPLACEMENT.reset(replacing)

    def note(self, stage: int, lines: Mapping[Key, Line]) -> None:
        """`lines` are those of the IR after this stage. A stage that changes nothing can be left out."""
        self._stages.append(stage)
        gone = [key for key in self._lines if isinstance(key, Operation) and key not in lines]
        heirs = self._heirs(gone, lines)
        for op in reversed(gone):  # Users come first.
            self.steps[op].append(end := self._end(op, stage, tuple(heirs.pop(op, ())), lines))
            is_rewritten = end.fate is Fate.REPLACED and op in self._replacements
            self._ends[op] = end._replace(fate=Fate.FUSED) if is_rewritten else end
        for op, added in heirs.items():
            self.steps[op].append(Step(stage, Fate.EXTENDED, tuple(added)))
        for op in (key for key in lines if isinstance(key, Operation)):
            if users := [use.operation for result in op.results for use in result.uses]:
                self._last_users[op] = len(self._stages), users
        self._lines, self._origins, self._replacements = lines, {}, {}

    def _heirs(self, gone: list[Operation], lines: Mapping[Key, Line]) -> dict[Operation, list[Key]]:
        """The new ops, by the old one that each was made for."""
        alike = defaultdict[tuple[str, str], deque[Operation]](deque)
        for op in gone:
            alike[self._lines[op].scope, op.name].append(op)
        found = defaultdict[Operation, list[Key]](list)
        for key, line in lines.items():
            if key in self._lines or not (op := op_of(key)) or isinstance(op, UnrealizedConversionCastOp):
                continue
            if isinstance(key, tuple):  # Outlining copies ops, and keeps their order.
                origin = waiting.popleft() if (waiting := alike[line.scope, op.name]) else None
            else:
                origin = self._origin(op)
            if origin is not None:
                found[origin].append(key)
        return found

    def _origin(self, op: Operation | None) -> Operation | None:
        """Through ops that have come and gone within the pass."""
        seen = set[Operation]()
        while op is not None and op not in self._lines and op not in seen:
            seen.add(op)
            op = self._origins.get(op) or op.parent_op()
        return op if op in self._lines else None

    def _end(self, op: Operation, stage: int, heirs: tuple[Key, ...], lines: Mapping[Key, Line]) -> Step:
        if heirs:
            return Step(stage, Fate.REPLACED, heirs)
        if op not in self._replacements:
            return self._end_of_unused(op)
        maker = self._replacements[op].owner
        for _ in self._replacements:  # That one may have been replaced in turn.
            if not isinstance(maker, Operation) or maker in lines or maker not in self._replacements:
                break
            maker = self._replacements[maker].owner
        while isinstance(maker, UnrealizedConversionCastOp) and maker.operands:
            maker = maker.operands[0].owner
        if isinstance(maker, ConstantBase):
            return Step(stage, Fate.FOLDED)
        if not isinstance(maker, Operation):
            return Step(stage, Fate.BYPASSED)
        if maker not in lines:  # A new op that has gone too, within the pass, has carried it further.
            return self._end_of_unused(op) if maker in self._origins else Step(stage, Fate.BYPASSED)
        weights = (x.owner for x in maker.operands if isinstance(x.owner, onnx.ConstantOp))
        if maker.name != op.name and any(self._origins.get(each) is maker for each in weights):
            return Step(stage, Fate.FUSED, (maker,))  # It has got new weights, as a Conv does for a norm.
        if maker.name == op.name and maker not in self._lines and maker not in self._origins:
            return Step(stage, Fate.REPLACED, (maker,))  # It is made anew, with fewer results.
        if maker.name == op.name and op not in self._last_users.get(maker, (0, []))[1]:
            return Step(stage, Fate.MERGED, (maker,))
        return Step(stage, Fate.BYPASSED)

    def _end_of_unused(self, op: Operation) -> Step:
        """Dead code goes later. The pass that counts is the one that has done away with its last user."""
        position, users = self._last_users.get(op, (-1, []))
        stage = self._stages[position]
        ended = [user for user in users if user in self._ends and self._ends[user].stage <= stage]
        if not ended or len(ended) < len(users):
            return Step(stage, Fate.REMOVED)
        user = max(ended, key=lambda each: self._ends[each].stage)
        end = self._ends[user]
        if end.fate is Fate.FUSED and op.dialect_name() == user.dialect_name():
            self.steps[user][-1] = end
        return end if end.fate in (Fate.FUSED, Fate.FOLDED) else Step(end.stage, Fate.REMOVED)
