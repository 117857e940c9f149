"""The arguments that `auto_functionalized_v2` lets an operator write. Each is a view of one of its bases.

In place of an argument `y`, the node has `_y_base_index`, with `_y_slice_dim`, `_y_slice_start` and
`_y_slice_end`, or `_y_size`, `_y_stride` and `_y_storage_offset`. A list has `_y_length`, and `_y_0_...`.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import as_strided
from xdsl.ir import Attribute, SSAValue

from ...dialects import prim
from ...ir.tensors import Array
from ...ir.types import TENSOR, ListType, tensor_type
from ...support.diagnostics import CompileError
from .arguments import NONE, Literal, Reference, decode, leaves
from .context import Context
from .document import Json, info_of, size_of
from .emitter import Emitter

_BASES = "_all_bases"
_SLICE, _STRIDED = ("slice_dim", "slice_start", "slice_end"), ("size", "stride", "storage_offset")
# An `out=` argument has no base, but a dtype and a device. Its value is among the operator's own results.
_FIELD = re.compile(rf"_(.+?)_(base_index|length|alias|dtype|device|{'|'.join((*_SLICE, *_STRIDED))})")
_WRITERS: dict[tuple[str, ...], str] = {
    _SLICE: "aten.slice_scatter",
    _STRIDED: "aten.as_strided_scatter",
    (): "aten.copy",
}
_SEARCH_STEPS: Any = 100_000  # NumPy's stubs know only its two special values.
_ORIGIN = np.zeros(1, np.uint8)


class Graph(Protocol):
    json: Json
    context: Context
    emit: Emitter

    def value(self, argument: Json) -> SSAValue: ...

    def flat(self, arguments: Sequence[Json]) -> list[SSAValue]: ...


class _View(NamedTuple):
    base: int
    kind: tuple[str, ...]
    """`_SLICE`, `_STRIDED`, or nothing for the whole base."""
    arguments: list[Json]


class Writes:
    def __init__(self, graph: Graph, given: Mapping[str, Json]) -> None:
        self._graph, self._emit = graph, graph.emit
        self.bases = graph.flat([given[_BASES]]) if _BASES in given else []
        names = leaves(decode(given[_BASES])) if self.bases else []
        self._recorded = [graph.json["tensor_values"][x.name] for x in names if isinstance(x, Reference)]
        self._fields: dict[str, dict[str, Json]] = {}
        self.others: dict[str, Json] = {}
        """The arguments that the node passes as they are."""
        for name, argument in given.items():
            if _BASES in given and (field := _FIELD.fullmatch(name)):
                self._fields.setdefault(field[1], {})[field[2]] = argument
            elif name != _BASES:
                self.others[name] = argument
        self._written: dict[str, _View | list[_View]] = {}
        while self._fields:
            self._take_argument(next(iter(self._fields)))
        for one, other in combinations(self._views(), 2):
            if one.base == other.base and not self._are_apart(one, other):
                raise CompileError(
                    "writes two arguments that may share memory; pass it a clone() for one of them"
                )

    def operands(self) -> dict[str, SSAValue]:
        return {
            name: self._emit.new_list([*map(self._read, x)]) if isinstance(x, list) else self._read(x)
            for name, x in self._written.items()
        }

    def types(self) -> list[Attribute]:
        """Of the new values of the `operands`."""
        return [ListType(TENSOR) if isinstance(x, list) else self._type(x) for x in self._written.values()]

    def bases_after(self, results: Sequence[SSAValue]) -> list[SSAValue]:
        emit, bases, values = self._emit, list(self.bases), list[SSAValue]()
        for each, result in zip(self._written.values(), results):
            is_list = isinstance(each, list)
            values += (
                emit.add(prim.UnpackOp.make([result], [TENSOR] * len(each))).results if is_list else [result]
            )
        for view, value in zip(self._views(), values):
            arguments = map(self._graph.value, view.arguments)
            bases[view.base] = emit.call(_WRITERS[view.kind], TENSOR, bases[view.base], value, *arguments)
        return bases

    def _take_argument(self, name: str) -> None:
        fields = self._fields[name]
        place = fields.get("length") or fields.get("base_index")
        if place is None or decode(place) == NONE:
            del self._fields[name]
            self.others |= {name: place} if place else {}
        elif "length" in fields:
            del self._fields[name]
            self._written[name] = [self._take_view(f"{name}_{i}") for i in range(place["as_int"].of(int))]
        else:
            self._written[name] = self._take_view(name)

    def _take_view(self, name: str) -> _View:
        fields = self._fields.pop(name, {})
        kind = next((kind for kind in (_SLICE, _STRIDED) if not fields.keys().isdisjoint(kind)), ())
        if not fields.keys() >= {"base_index", *kind}:
            raise self._graph.json.damaged(f"does not say what the argument {name:.80} views")
        if decode(fields["base_index"]) == NONE:
            raise CompileError("writes to a list that holds None; pass it only the tensors")
        base = fields["base_index"]["as_int"].look_up({i: i for i in range(len(self._recorded))})
        if kind == _STRIDED and size_of(self._recorded[base]["storage_offset"]) != 0:
            raise CompileError("writes through a view of a part of another tensor; clone() that part first")
        for name, example in self._graph.context.examples.items() if kind == _STRIDED else ():
            if not _is_contiguous(
                example
            ):  # The file's strides follow from it, and our inputs are contiguous.
                raise CompileError(
                    f"writes through a view whose strides may follow those of the example for {name}; "
                    "export the model with contiguous() examples"
                )
        return _View(base, kind, [fields[each] for each in kind])

    def _views(self) -> list[_View]:
        return [view for x in self._written.values() for view in (x if isinstance(x, list) else [x])]

    def _read(self, view: _View) -> SSAValue:
        if not view.kind:
            return self.bases[view.base]
        name = "aten.slice.Tensor" if view.kind == _SLICE else "aten.as_strided"
        return self._emit.call(name, TENSOR, self.bases[view.base], *map(self._graph.value, view.arguments))

    def _type(self, view: _View) -> Attribute:
        dtype, shape = info_of(self._recorded[view.base])
        sizes = [size if isinstance(size, int) else None for size in shape or ()]
        if view.kind == _STRIDED:
            sizes = _numbers(view.arguments[0])
        elif view.kind == _SLICE:
            dim = view.arguments[0]["as_int"].of(int)
            sizes = [None if axis == dim else size for axis, size in enumerate(sizes)]
        return tensor_type(dtype, tuple(sizes))

    def _are_apart(self, one: _View, other: _View) -> bool:
        match [
            n for view in (one, other) if view.kind == _SLICE for x in view.arguments for n in _numbers(x)
        ]:
            case [int(dim), int(start), int(end), other_dim, int(other_start), int(other_end)] if (
                dim == other_dim
            ):
                return 0 <= min(end, other_end) <= max(start, other_start)
            case _:
                pass
        try:
            return not np.shares_memory(self._addresses(one), self._addresses(other), _SEARCH_STEPS)
        except (TypeError, ValueError, LookupError, OverflowError, np.exceptions.TooHardError):
            return False  # One is the whole base, or has a number that only a run knows.

    def _addresses(self, view: _View) -> Array:
        """Bytes that lie where the view's elements do. They have no memory, so they must not be read."""
        numbers: Any = [_numbers(x) for x in view.arguments]
        if view.kind == _SLICE:
            (dim,), (start,), (end,) = numbers
            recorded: Any = [
                [*map(size_of, self._recorded[view.base][x].items())] for x in ("sizes", "strides")
            ]
            recorded[0][dim] = end - start
            numbers = [*recorded, [start * recorded[1][dim]]]
        sizes, strides, offset = numbers
        return as_strided(_ORIGIN, [2, *sizes], [*offset, *strides])[1, ...]


def _is_contiguous(example: Json) -> bool:
    step = 1
    for size, stride in reversed([*zip(*(map(_hint, example[x].items()) for x in ("sizes", "strides")))]):
        if size > 1 and stride != step:
            return False
        step *= max(size, 1)
    return True


def _hint(size: Json) -> int:
    """The number that a size had in the example."""
    kind, value = size.choice()
    return (value["hint"]["as_int"] if kind == "as_expr" else value).of(int)


def _numbers(argument: Json) -> list[int | None]:
    """None for each that only a run knows."""
    found = leaves(decode(argument))
    return [x.value if isinstance(x, Literal) and isinstance(x.value, int) else None for x in found]
