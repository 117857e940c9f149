"""Running the old program op by op, each through its handler."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from xdsl.ir import Block, Operation, SSAValue

from .....dialects import prim
from .....dialects.aten import AtenOp
from .....dialects.aten.schema import SchemaType
from .....ir import types
from .....ir.op import yielded
from .....ir.scopes import refusal_at
from .....support.diagnostics import CompileError
from .builder import Builder
from .compounds import flattened, items_of, swapped
from .raising import Raised
from .table import ANY_OTHER, HANDLERS, ON_QUANTIZED, ON_SPARSE, find_handler
from .values import (
    QUANTIZED,
    SPARSE,
    Box,
    Columns,
    Object,
    Opaque,
    Runtime,
    Undecided,
    Value,
    content_of,
    options_of,
)

_PLAIN = frozenset({Runtime, Object, int, float, bool, str, type(None)})
"""Most operands are of these classes, which need no second look."""


class Interpreter:
    def __init__(self, b: Builder, *notes: object) -> None:
        """`notes` are what families of handlers remember during a run, which they ask for by class."""
        self.values: dict[SSAValue, Value] = {}
        """Of the old program."""
        self.instead: dict[Operation, Callable[[list[Value]], Sequence[Value]]] = {}
        """What runs in place of `apply` for ops whose surroundings change their meaning."""
        self._b, self._heap, self._emitter = b, b.heap, b.emitter
        self._parts: dict[type, object] = {type(part): part for part in (self, b, b.heap, b.emitter, *notes)}

    def run_block(self, block: Block, arguments: Sequence[Value] = ()) -> list[Value]:
        """The values that the block yields."""
        self.values.update(zip(block.args, arguments))
        outer, last = self._emitter.op, block.last_op
        try:
            for op in block.ops:
                if op is not last:
                    self.run(op)
        except Raised:  # Not `finally`: after a bug, the current op is the one to name.
            self._emitter.op = outer
            raise
        self._emitter.op = outer
        return [self.values[value] for value in yielded(block)]

    def run(self, op: Operation) -> None:
        self._emitter.op, values = op, self.values
        try:
            self._heap.spend(1)
            operands = list(map(values.__getitem__, op.operands))
            results = self.instead[op](operands) if op in self.instead else self.apply(op, operands)
        except CompileError as error:
            raise refusal_at(op, error) from None
        for old, new in zip(op.results, results):
            values[old] = new
            if old.type is not types.TENSOR and type(new) in (Runtime, Box):
                self._emitter.keep_declared(old.type, new)

    def apply(self, op: Operation, operands: list[Value]) -> Sequence[Value]:
        """The results of the op for these operands, which a handler may have put in place of its own."""
        handler = find_handler(op)
        for value in operands[: handler.inspects] if handler else operands:
            if type(value) in _PLAIN:
                continue
            if type(value) is Box and type(value.slot.value) is Opaque:
                value = value.slot.value
            if isinstance(value, Undecided):
                return self._on_undecided(op, operands, value)
        self._parts[Operation] = op
        table = HANDLERS
        if self._heap.has_quantized and _takes(QUANTIZED, op, operands):
            operands = [flattened(x) if _holds(QUANTIZED, x) else x for x in operands]
            for item in items_of(operands):
                if isinstance(item, Undecided):
                    return self._on_undecided(op, operands, item)
            if self._emitter.removes(op.name):
                raise CompileError("takes a quantized tensor, so --remove-ops cannot leave it out")
            table = ON_QUANTIZED
            handler = handler if op.name.startswith("quantized.") else find_handler(op, table)
        elif self._heap.has_sparse and _takes(SPARSE, op, operands):
            table, handler = ON_SPARSE, find_handler(op, ON_SPARSE)
        if handler is None or (results := handler.run(self._parts, operands)) is None:
            results = table[ANY_OTHER].run(self._parts, operands)
        return results if op.results and results else ()

    def _on_undecided(self, op: Operation, operands: list[Value], old: Undecided) -> Sequence[Value]:
        if isinstance(old, Opaque):
            return [self._skip(op, operands, old)] * len(op.results)
        return self._b.on_undecided(
            old, len(op.results), lambda new: self.apply(op, swapped(operands, old, new))
        )

    def _skip(self, op: Operation, operands: list[Value], opaque: Opaque) -> Opaque:
        """An op with an opaque operand is not run, so whatever it would change must turn opaque too."""
        if op.regions or isinstance(op, prim.CustomOp):
            raise opaque.refusal()
        written = op.schema.written if isinstance(op, AtenOp) else (0,) * isinstance(op, prim.SetAttrOp)
        result = self._heap.unfollowed.skip(op, operands, opaque)
        for position in written:
            if isinstance(target := operands[position], Box):
                self._heap.write(target.slot, replace(result, is_whole=False))
            elif isinstance(target, Opaque) and target.attribute:
                self._heap.unfollowed.write(op, position, target)
            else:
                raise opaque.refusal()
        return result


def _takes(kinds: Container[object], op: Operation, operands: list[Value]) -> bool:
    """Whether it takes such an object as a tensor. Ops on lists and dicts of anything only move it."""
    if not isinstance(op, AtenOp):
        return isinstance(op, (prim.CustomOp, prim.ToListOp)) and any(_holds(kinds, x) for x in operands)
    return any(_is_of_tensors(x.type) and _holds(kinds, y) for x, y in zip(op.schema.arguments, operands))


def _is_of_tensors(type: SchemaType) -> bool:
    return type.kind == "Tensor" or (type.kind in ("List", "Optional") and _is_of_tensors(type.items[0]))


def _holds(kinds: Container[object], value: Value) -> bool:
    if isinstance(content := content_of(value), Columns):
        return content.row.kind in kinds
    items = content if isinstance(content, (list, tuple)) else [content]
    return any(type(x) is Object and x.type in kinds for item in items for x in options_of(item))
