"""Lists of varying length whose elements are tuples, dicts, objects or lists.

ONNX's sequences hold only tensors, so such a list is kept as one plain list for each part of an element.
An element is copied on its way in and out. No write could reach the copies, so all are read-only.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from .....analysis.typed import Role, Typed
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ....building.parameters import number_dtype
from .compounds import Compound, flattened, items_of, split
from .heap import Heap
from .values import CELL, NUMBERS, Box, Columns, CompoundKind, Key, Object, Row, Runtime, Value, content_of

UNLIKE = (
    "the elements of a list whose length varies at run time must be built alike, "
    "of tensors, numbers and lists of numbers that keep their dtypes, and their scales if they are quantized"
)
_CELL_CLASSES = {CELL: (Runtime, int, float), NUMBERS: (Box,)}


class Emits(Protocol):
    """As much of the `Builder` as the parts below it call back."""

    heap: Heap

    def emit(self, name: str, *operands: Value) -> Value: ...


def constant_row(value: Value) -> Row | None:
    return Row("constant", () if value is None else (value,)) if isinstance(value, str | None) else None


def quantized_row(kind: CompoundKind, labels: tuple[Key, ...], parameters: Sequence[Value]) -> Row | None:
    """That of quantized tensors with one known scale and zero point, so that only their integers vary."""
    constants = [Row("constant", (x,)) for x in parameters if isinstance(x, (int, float))]
    return Row(kind, labels, (CELL, *constants)) if len(constants) == 2 else None


def _cells(heap: Heap, row: Row, value: Value) -> Iterator[Value]:
    if isinstance(value, (Box, Object)):
        heap.freeze(value)
    if isinstance(value, _CELL_CLASSES.get(row, ())):
        yield value
    elif row != (Row("constant", (value,)) if isinstance(value, (int, float)) else constant_row(value)):
        found = split(value)
        if not found or (*found[:2], len(found.parts)) != (row.kind, row.labels, len(row.parts)):
            raise CompileError(UNLIKE)
        for inner, part in zip(row.parts, found.parts):
            yield from _cells(heap, inner, part)


def transposed(b: Emits, row: Row, items: list[Value], lists: Sequence[Typed | None]) -> list[list[Value]]:
    """The items as one list for each of `lists`. A list of numbers becomes a tensor of its column's dtype."""
    columns: list[list[Value]] = [[] for _ in lists]
    for item in items:
        b.heap.spend(1)
        for column, typed, cell in zip(columns, lists, _cells(b.heap, row, item), strict=True):
            column.append(_as_tensor(b, cell, typed and typed.facts.dtype) if isinstance(cell, Box) else cell)
    return columns


def _as_tensor(b: Emits, numbers: Box, dtype: DType | None) -> Value:
    for each in items_of([flattened(numbers)]):
        held = each.typed and each.typed.facts.dtype if isinstance(each, Runtime) else number_dtype(each)
        if held not in (dtype, None):
            raise CompileError(UNLIKE)
    return b.emit("aten.tensor", numbers, dtype and dtype.torch)


def _lists_like(b: Emits, columns: Columns, content: Value) -> Sequence[Value]:
    if isinstance(content, Columns) and content.row == columns.row:
        return content.lists
    if not isinstance(content, list):
        raise CompileError(UNLIKE)
    return transposed(b, columns.row, content, [each.typed for each in columns.lists])


def _each(b: Emits, name: str, like: Columns, operands: Iterable[Sequence[Value]]) -> Box:
    results = [b.emit(name, *each) for each in operands]
    lists = [x.slot.value for x in results if isinstance(x, Box) and isinstance(x.slot.value, Runtime)]
    if len(lists) != len(results):
        raise CompileError(UNLIKE)
    return b.heap.box(Columns(like.row, tuple(lists)))


def rearranged(b: Emits, name: str, box: Value, *numbers: Value) -> Value:
    """The list that the op `name` makes of a list and some numbers."""
    if not isinstance(columns := content_of(box), Columns):
        return b.emit(name, box, *numbers)
    return _each(b, name, columns, ((each, *numbers) for each in columns.lists))


def inserted(b: Emits, box: Value, index: Value, item: Value) -> Value:
    if not isinstance(columns := content_of(box), Columns):
        return b.emit("prim.list_insert", box, index, item)
    cells = transposed(b, columns.row, [item], [each.typed for each in columns.lists])
    return _each(b, "prim.list_insert", columns, ((x, index, *cell) for x, cell in zip(columns.lists, cells)))


def joined(b: Emits, first: Value, second: Value) -> Value:
    contents = content_of(first), content_of(second)
    if not (columns := next((each for each in contents if isinstance(each, Columns)), None)):
        return b.emit("aten.add.t", first, second)
    return _each(b, "aten.add.t", columns, zip(*(_lists_like(b, columns, each) for each in contents)))


def element(b: Emits, columns: Columns, index: Value) -> Value:
    cells = (b.emit("aten.__getitem__.t", each, index) for each in columns.lists)

    def build(row: Row) -> Value:
        if row.kind == "constant":
            return row.labels[0] if row.labels else None
        if row.kind not in ("cell", "numbers"):
            return b.heap.assemble(Compound(row.kind, row.labels, [*map(build, row.parts)]), True)
        cell = next(cells)
        if isinstance(cell, Runtime) and cell.has_role(Role.TENSOR):
            cell.merged = True
        if row == NUMBERS and isinstance(cell := b.emit("aten._tensor_to_list", cell), Box):
            cell.read_only = True
        return cell

    return build(columns.row)
