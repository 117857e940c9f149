"""Names for values that last through a pass, so that a diff does not show each later line as renumbered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ...ir.scopes import scope_of, source_of

_CANDIDATES = 16


class _Record(NamedTuple):
    """An op as it was. Passes change ops in place."""

    kind: tuple[str, str, str]
    defined: list[str | None]
    operands: list[str | None]


class Names:
    """For the values that `ops` define. A value keeps its earlier name, or gets that of one it replaces."""

    def __init__(self, ops: Sequence[Operation], earlier: "Names | None" = None) -> None:
        values = [value for op in ops for value in _defined(op)]
        self._unnamed = set(values)
        self._names: dict[SSAValue, str] = {}
        self._taken: set[str] = set()
        self._counters: defaultdict[str, count[int]] = earlier._counters if earlier else defaultdict(count)
        if earlier:
            self._claim(values, map(earlier._names.get, values))
            self._inherit(ops, earlier._records)
        for value in values:
            self._invent(value)
        self._records = {
            op: _Record(_kind(op), self._known(_defined(op)), self._known(op.operands)) for op in ops
        }

    def of(self, value: SSAValue) -> str:
        """A faulty pass may leave a use of a value that nothing defines."""
        return f"%{self._names.get(value, '<undefined>')}"

    def _known(self, values: Iterable[SSAValue]) -> list[str | None]:
        return [self._names.get(value) for value in values]

    def _claim(self, values: Iterable[SSAValue], names: Iterable[str | None]) -> None:
        for value, name in zip(values, names):
            if name and name not in self._taken and value in self._unnamed:
                self._names[value] = name
                self._taken.add(name)
                self._unnamed.remove(value)

    def _inherit(self, ops: Sequence[Operation], records: dict[Operation, _Record]) -> None:
        survivors = {op: records[op] for op in ops if op in records}
        for op, record in survivors.items():
            self._claim(_defined(op), record.defined)
            self._claim(op.operands, record.operands)
        gone: defaultdict[object, list[_Record]] = defaultdict(list)
        for op, record in records.items():
            if op not in survivors and self._taken.isdisjoint(record.defined):
                gone[record.kind].append(record)
        # Some passes build every op anew.
        rebuilt: dict[Operation, _Record] = {}
        for op in ops:
            if op not in survivors and (alike := gone[_kind(op)]):
                operands = self._known(op.operands)
                same = (i for i, each in enumerate(islice(alike, _CANDIDATES)) if each.operands == operands)
                rebuilt[op] = alike.pop(next(same, 0))
                self._claim(_defined(op), rebuilt[op].defined)
        for op, record in rebuilt.items():
            self._claim(op.operands, record.operands)

    def _invent(self, value: SSAValue) -> None:
        hint = value.name_hint or ""
        self._claim([value], [hint])
        while value in self._unnamed:
            number = next(self._counters[hint])
            self._claim([value], [f"{hint}_{number + 1}" if hint else str(number)])


def _defined(op: Operation) -> list[SSAValue]:
    return [*op.results, *(arg for region in op.regions for block in region.blocks for arg in block.args)]


def _kind(op: Operation) -> tuple[str, str, str]:
    return op.name, scope_of(op), source_of(op)
