"""The IR as short lines that can be compared from pass to pass.

A value keeps its number for as long as it lives, so only what a pass changes looks changed.
Constants are written where they are used, and the body of an outlined module under each of its calls.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from operator import attrgetter, is_
from typing import NamedTuple, TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import onnx
from ...ir import program
from ...ir.literals import print_literal
from ...ir.op import ConstantBase
from ...ir.rewriting import ops_below
from ...ir.scopes import SCOPE, module_path, scope_of, source_of
from ...ir.tensors import Dense, tensor_data
from ...ir.text import TextPrinter
from ...ir.types import TensorInfo, tensor_info
from ...transforms.common import outline_scopes

_LONGEST = 100
_MOST_ELEMENTS = 8
_type = attrgetter("type")

Key: TypeAlias = Operation | Region | tuple[Operation | Region, ...] | str
"""What a line stands for. In an outlined body, the calls that lead to it come first. A str names a node."""


def op_of(key: Key) -> Operation | None:
    last = key[-1] if isinstance(key, tuple) else key
    return last if isinstance(last, Operation) else None


class Line(NamedTuple):
    """`name` is that of the ONNX node, once there is one. The search finds a line by its `aliases` too."""

    depth: int
    head: str
    operator: str
    rest: str
    type: str
    scope: str
    source: str
    name: str = ""
    aliases: str = ""


class _Weight(str):
    """The name of a constant, as opposed to its value."""


@dataclass
class _Body:
    """Ordinary ops, or those of an outlined function as seen from one call, which has this `scope`."""

    calls: tuple[Operation, ...] = ()
    scope: str = ""
    values: dict[SSAValue, str] = field(default_factory=dict[SSAValue, str])

    def key(self, part: Operation | Region) -> Key:
        return (*self.calls, part) if self.calls else part

    def scope_of(self, op: Operation) -> str:
        return "".join([self.scope, *scope_of(op).partition("/")[1:]]) if self.calls else scope_of(op)


class Listing:
    def __init__(self) -> None:
        self._numbers = count()
        self._bodies = {(): _Body()} | dict[tuple[Operation, ...], _Body]()
        self._outlined: dict[str, FuncOp] = {}
        self._texts: dict[int, tuple[Attribute, str]] = {}  # Hashing an attribute is slow.
        self._seen: list[object] = [None]

    def sees_change(self, module: ModuleOp) -> bool:
        """Since the last call. Most passes change nothing, and asking costs less than listing."""
        before, self._seen = self._seen, []
        for op in ops_below(module):
            self._seen += op, op.location, *op.operands, *op.attributes, *op.attributes.values()
            self._seen += map(_type, op.results)
            for region in op.regions:
                self._seen += map(_type, region.block.args)
        return len(before) != len(self._seen) or not all(map(is_, before, self._seen))

    def lines(self, module: ModuleOp) -> Iterator[tuple[Key, Line]]:
        body, functions = self._bodies[()], program.functions(module)
        self._outlined = {name: each for each in functions if (name := _outlined_name(each))}
        for function in (each for each in functions if not _outlined_name(each)):
            block = function.body.block
            for name, argument in zip(program.input_names(function), block.args):
                body.values.setdefault(argument, f"%{name}")
            signature = f" @{function.sym_name.data}({self._arguments(block, body)})"
            yield function.body, Line(0, "", "func", signature, "", scope_of(function), "")
            yield from self._block(block, 1, body)

    def _block(self, block: Block, depth: int, body: _Body) -> Iterator[tuple[Key, Line]]:
        for op in block.ops:
            if isinstance(op, (ConstantBase, onnx.NoValueOp)) or (body.calls and isinstance(op, ReturnOp)):
                continue
            operands = [self._value(operand, body) for operand in op.operands]
            line = self._line(op, operands, depth, body)
            yield body.key(op), line
            for index, region in enumerate(op.regions):
                opening = f" {index} of {line.head or op.name}({self._arguments(region.block, body)})"
                yield body.key(region), line._replace(head="", operator="region", rest=opening, type="")
                yield from self._block(region.block, depth + 1, body)
            if self._outlined and (callee := self._outlined.get(_outlined_name(op))) and op not in body.calls:
                calls = (*body.calls, op)
                inner = self._bodies.setdefault(calls, _Body(calls, line.scope))
                inner.values.update(zip(callee.body.block.args, operands))
                yield from self._block(callee.body.block, depth + 1, inner)

    def _line(self, op: Operation, operands: list[str], depth: int, body: _Body) -> Line:
        """A weight of the op's own module goes by its name there."""
        scope, weights = body.scope_of(op), [each for each in operands if isinstance(each, _Weight)]
        if weights:
            operands = [x.removeprefix(_prefix(scope)) if isinstance(x, _Weight) else x for x in operands]
        own = (pair for pair in op.attributes.items() if pair[0] not in (SCOPE, onnx.NOTES))
        rest = ", ".join([*operands, *(f"{name}={self._text(value)}" for name, value in own)])
        head = ", ".join([self._value(result, body) for result in op.results])
        type = ", ".join([self._text(result.type) for result in op.results])
        return Line(depth, head, op.name, f"({rest})", type, scope, source_of(op), "", " ".join(weights))

    def _arguments(self, block: Block, body: _Body) -> str:
        return ", ".join(f"{self._value(each, body)}: {self._text(each.type)}" for each in block.args)

    def _value(self, value: SSAValue, body: _Body) -> str:
        if value not in body.values:
            op = value.owner
            if isinstance(op, ConstantBase):
                body.values[value] = _Weight(op.get("name") or "") or self._text(op.attributes["value"])
            else:
                body.values[value] = "none" if isinstance(op, onnx.NoValueOp) else f"%{next(self._numbers)}"
        return body.values[value]

    def _text(self, attribute: Attribute) -> str:
        if id(attribute) not in self._texts:
            text = _spell(attribute)
            self._texts[id(attribute)] = attribute, text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
        return self._texts[id(attribute)][1]


def _outlined_name(op: Operation) -> str:
    """The name of a function that `--outline` has made, given that function or a call of it."""
    return program.get(op, onnx.OP_TYPE, "") if program.get(op, onnx.DOMAIN) == outline_scopes.DOMAIN else ""


@lru_cache(maxsize=1024)
def _prefix(scope: str) -> str:
    return f"{module_path(scope)}."


def _spell(attribute: Attribute) -> str:
    if (data := tensor_data(attribute)) is not None:
        if isinstance(data, Dense) and data.numel <= _MOST_ELEMENTS:
            items = ", ".join(map(str, data.read().reshape(-1)))
            return f"[{items}]" if data.shape else items
        return f"<{TensorInfo(data.dtype, data.shape)}>"
    if (info := tensor_info(attribute)) is not None:
        return str(info)
    print_literal(TextPrinter(stream=(stream := io.StringIO())), attribute)
    return stream.getvalue().replace("!prim.", "")
