"""Lists of varying length whose elements are tuples, dicts, objects or lists.

ONNX's sequences hold only tensors, so such a list is kept as one plain list for each part of an element.
An element is copied on its way in and out. No write could reach the copies, so all are read-only.
"""

from collections.abc import Iterator
from typing import Any

from ....analysis.typed import Role
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...conversion.aten_to_onnx.calling import number_dtype
from .compounds import Compound, assemble, split
from .machine import Machine
from .residual import flattened, items_of
from .values import CELL, CONSTANT, NUMBERS, Box, Columns, Layout, Object, Runtime

UNLIKE = (
    "the elements of a list whose length varies at run time must be built alike, "
    "of tensors, numbers and lists of numbers that keep their dtypes"
)
_CELL_CLASSES = {CELL: (Runtime, int, float), NUMBERS: (Box,)}


def _cells(m: Machine, layout: Layout, value: Any) -> Iterator[Any]:
    if isinstance(value, (Box, Object)):
        m.freeze(value)
    if isinstance(value, _CELL_CLASSES.get(layout, ())):
        yield value
    elif layout != Layout(CONSTANT, (value if isinstance(value, str | None) else ...,)):
        found = split(value)
        if not found or (*found[:2], len(found.parts)) != (layout.kind, layout.labels, len(layout.parts)):
            raise CompileError(UNLIKE)
        for inner, part in zip(layout.parts, found.parts):
            yield from _cells(m, inner, part)


def transposed(m: Machine, layout: Layout, items: list[Any], dtypes: list[DType | None]) -> list[list[Any]]:
    """The items as one list for each column. A list of numbers becomes a tensor of its column's dtype."""
    columns: list[list[Any]] = [[] for _ in dtypes]
    for item in items:
        m.spend(1)
        for column, dtype, cell in zip(columns, dtypes, _cells(m, layout, item), strict=True):
            column.append(_as_tensor(m, cell, dtype) if isinstance(cell, Box) else cell)
    return columns


def _as_tensor(m: Machine, numbers: Box, dtype: DType | None) -> Any:
    for each in items_of([flattened(numbers)]):
        held = each.typed and each.typed.facts.dtype if isinstance(each, Runtime) else number_dtype(each)
        if held not in (dtype, None):
            raise CompileError(UNLIKE)
    return m.emit("aten.tensor", numbers, dtype and dtype.torch)


def _lists_like(m: Machine, columns: Columns, content: Any) -> list[Any]:
    if isinstance(content, Columns) and content.layout == columns.layout:
        return list(content.lists)
    if isinstance(content, Columns) or content.__class__ is not list:
        raise CompileError(UNLIKE)
    dtypes = [each.typed and each.typed.facts.dtype for each in columns.lists]
    return transposed(m, columns.layout, content, dtypes)


def _each(m: Machine, name: str, like: Columns, operands: Iterator[tuple[Any, ...]]) -> Box:
    lists = [m.emit(name, *each) for each in operands]
    if not all(isinstance(each, Box) and isinstance(each.slot.value, Runtime) for each in lists):
        raise CompileError(UNLIKE)
    return m.box(Columns(like.layout, tuple(each.slot.value for each in lists)))


def rearranged(m: Machine, name: str, box: Box, *numbers: Any) -> Any:
    """The list that the op `name` makes of a list and some numbers."""
    if not isinstance(columns := box.slot.value, Columns):
        return m.emit(name, box, *numbers)
    return _each(m, name, columns, ((each, *numbers) for each in columns.lists))


def inserted(m: Machine, box: Box, index: Any, item: Any) -> Any:
    if not isinstance(columns := box.slot.value, Columns):
        return m.emit("prim.list_insert", box, index, item)
    pairs = zip(columns.lists, _lists_like(m, columns, [item]))
    return _each(m, "prim.list_insert", columns, ((each, index, cell) for each, (cell,) in pairs))


def joined(m: Machine, first: Any, second: Any) -> Any:
    contents = [each.slot.value if isinstance(each, Box) else each for each in (first, second)]
    if not (columns := next((each for each in contents if isinstance(each, Columns)), None)):
        return m.emit("aten.add.t", first, second)
    return _each(m, "aten.add.t", columns, zip(*(_lists_like(m, columns, each) for each in contents)))


def element(m: Machine, columns: Columns, index: Any) -> Any:
    cells = (m.emit("aten.__getitem__.t", each, index) for each in columns.lists)

    def build(layout: Layout) -> Any:
        if layout.kind == CONSTANT:
            return layout.labels[0]
        if layout not in (CELL, NUMBERS):
            return assemble(m, Compound(layout.kind, layout.labels, [*map(build, layout.parts)]), True)
        cell = next(cells)
        if isinstance(cell, Runtime) and cell.has_role(Role.TENSOR):
            cell.merged = True
        if layout == NUMBERS and isinstance(cell := m.emit("aten._tensor_to_list", cell), Box):
            cell.read_only = True
        return cell

    return build(columns.layout)
