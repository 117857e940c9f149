"""The IR as short lines that can be compared from pass to pass.

A value keeps its number for as long as it lives, so only what a pass changes looks changed.
Constants are written where they are used.
"""

import io
from collections.abc import Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dialects import onnx
from ...ir import program
from ...ir.literals import print_literal
from ...ir.op import ConstantBase
from ...ir.scopes import SCOPE, scope_of, source_of
from ...ir.tensors import Dense, tensor_data
from ...ir.text import TextPrinter
from ...ir.types import TensorInfo, tensor_info

_LONGEST = 100
_MOST_ELEMENTS = 8


class Line(NamedTuple):
    """`name` is that of the ONNX node, once there is one."""

    depth: int
    head: str
    operator: str
    rest: str
    type: str
    scope: str
    source: str
    name: str = ""


class Listing:
    def __init__(self) -> None:
        self._values: dict[SSAValue, str] = {}
        self._texts: dict[int, tuple[Attribute, str]] = {}  # Hashing an attribute is slow.

    def lines(self, module: ModuleOp) -> Iterator[tuple[Operation | None, Line]]:
        for function in program.functions(module):
            block = function.body.block
            for name, argument in zip(program.input_names(function), block.args):
                self._values.setdefault(argument, f"%{name}")
            signature = f" @{function.sym_name.data}({self._arguments(block)})"
            yield None, Line(0, "", "func", signature, "", scope_of(function), "")
            yield from self._block(block, 1)

    def _block(self, block: Block, depth: int) -> Iterator[tuple[Operation | None, Line]]:
        for op in block.ops:
            if isinstance(op, (ConstantBase, onnx.NoValueOp)):
                continue
            operands = [self._value(operand) for operand in op.operands]
            own = (pair for pair in op.attributes.items() if pair[0] not in (SCOPE, onnx.NOTES))
            rest = ", ".join([*operands, *(f"{name}={self._text(value)}" for name, value in own)])
            head = ", ".join(map(self._value, op.results))
            type = ", ".join(self._text(result.type) for result in op.results)
            line = Line(depth, head, op.name, f"({rest})", type, scope_of(op), source_of(op))
            yield op, line
            for index, region in enumerate(op.regions):
                opening = f" {index} of {head or op.name}({self._arguments(region.block)})"
                yield None, line._replace(head="", operator="region", rest=opening, type="")
                yield from self._block(region.block, depth + 1)

    def _arguments(self, block: Block) -> str:
        return ", ".join(f"{self._value(each)}: {self._text(each.type)}" for each in block.args)

    def _value(self, value: SSAValue) -> str:
        if value not in self._values:
            op = value.owner
            if isinstance(op, ConstantBase):
                self._values[value] = op.get("name") or self._text(op.attributes["value"])
            else:
                self._values[value] = "none" if isinstance(op, onnx.NoValueOp) else f"%{len(self._values)}"
        return self._values[value]

    def _text(self, attribute: Attribute) -> str:
        if id(attribute) not in self._texts:
            text = _spell(attribute)
            self._texts[id(attribute)] = attribute, text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
        return self._texts[id(attribute)][1]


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
