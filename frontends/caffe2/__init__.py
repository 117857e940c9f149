"""Reads Caffe2 nets into the caffe2 dialect, just as they are written."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, Region

from ...dialects import caffe2
from ...dialects.caffe2 import netdef
from ...ir import program
from ...ir.literals import to_attribute
from ...ir.scopes import SCOPE, child_scope, root_scope
from ...ir.tensors import INLINE_LIMIT, DenseAttr
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ...support.limits import MAX_SUBNET_NESTING
from ...support.protobuf_text import message_text
from .parsing import LargeValues, parse_net

_PLAIN_FIELDS = {"f", "i", "s", "floats", "ints", "strings", "n"}


def read(source: Source, init_net: Source | None = None) -> ModuleOp:
    net, large = parse_net(source)
    root = root_scope(net.name.decode(errors="replace") or "Net")
    functions = [_Reader(source, root).function("main", net, large)]
    if init_net is not None:
        functions.insert(0, _Reader(init_net, root).function(caffe2.INIT, *parse_net(init_net)))
    return program.new_module(functions)


class _Reader:
    """Takes each field out of its message, so that what is left can be kept as text."""

    def __init__(self, source: Source, root: str) -> None:
        self.file, self.root = source.path.name, root

    def function(self, name: str, net: Any, large: LargeValues) -> FuncOp:
        function = program.new_function(name, self._block(net, large, 0), [])
        program.put(function, caffe2.FORM, caffe2.BLOBS)
        self._put_header(function, net)
        return function

    def _block(self, net: Any, large: LargeValues, depth: int) -> Block:
        if depth > MAX_SUBNET_NESTING:
            raise CompileError(f"{self.file}: subnets are nested over {MAX_SUBNET_NESTING} deep, the limit")
        return Block([self._operator(op, large.get(index, {}), depth) for index, op in enumerate(net.op)])

    def _put_header(self, holder: Operation, net: Any) -> None:
        program.put(holder, caffe2.NAME, self._take(net, "name") or None)
        for field in (caffe2.EXTERNAL_INPUT, caffe2.EXTERNAL_OUTPUT):
            program.put(holder, field, self._take(net, field))
        net.ClearField("op")
        program.put(holder, caffe2.REST, message_text(net) or None)

    def _operator(self, proto: Any, large: Mapping[int, Attribute], depth: int) -> Operation:
        op_type, name, inputs, outputs = (self._take(proto, f) for f in ("type", "name", "input", "output"))
        if not op_type:
            raise CompileError(f"{self.file}: the operator that writes {outputs} has no type")
        values: dict[str, object] = {caffe2.INPUTS: inputs, caffe2.OUTPUTS: outputs}
        subnets: dict[str, Block] = {}
        odd = netdef.new_message("OperatorDef")
        for index, argument in enumerate(proto.arg):
            key = self._text(argument.name)
            fields = [field.name for field, _ in argument.ListFields() if field.name != "name"]
            plain = len(fields) < 2 and _PLAIN_FIELDS.issuperset(fields) and key not in subnets
            if plain and fields == ["n"] and caffe2.attribute_name(key) not in values:
                subnets[key] = self._subnet(argument.n, depth + 1)
                continue
            value = large.get(index, _value(argument, fields)) if plain and fields != ["n"] else None
            if value is None or values.setdefault(caffe2.attribute_name(key), value) != value:
                odd.arg.append(argument)
        proto.ClearField("arg")
        kind = caffe2.op_class(op_type)
        optional = {
            caffe2.TYPE: op_type if kind is caffe2.CustomOp else None,
            caffe2.NAME: name,
            caffe2.NETS: list(subnets),
            caffe2.ODD_ARGUMENTS: message_text(odd),
            caffe2.REST: message_text(proto),
            SCOPE: self._scope(op_type, name or "".join(outputs[:1])),
        }
        values.update((key, value) for key, value in optional.items() if value)
        attributes = {key: to_attribute(value) for key, value in values.items()}
        return kind.create(attributes=attributes, regions=[Region(block) for block in subnets.values()])

    def _subnet(self, net: Any, depth: int) -> Block:
        block, end = self._block(net, {}, depth), caffe2.YieldOp.make()
        self._put_header(end, net)
        block.add_op(end)
        return block

    def _scope(self, op_type: str, path: str) -> str:
        """`Net/NameScope[gpu_0]/Conv[conv1]` for `gpu_0/conv1`."""
        *folders, last = [part for part in path.split("/") if part] or [op_type]
        scope = self.root
        for folder in folders:
            scope = child_scope(scope, "NameScope", folder)
        return child_scope(scope, op_type, last)

    def _take(self, message: Any, field: str) -> Any:
        held = getattr(message, field)
        text = self._text(held) if isinstance(held, bytes) else [self._text(each) for each in held]
        message.ClearField(field)
        return text

    def _text(self, raw: bytes) -> str:
        try:
            return raw.decode()
        except UnicodeDecodeError:
            raise CompileError(f"{self.file} is damaged: the name {raw[:80]!r} is not UTF-8") from None


def _value(argument: Any, fields: list[str]) -> Attribute:
    """An argument that has no field is an empty list."""
    field = fields[0] if fields else "ints"
    held = getattr(argument, field)
    if field in ("floats", "ints") and len(held) > INLINE_LIMIT:
        return DenseAttr.of(np.array(held, np.float32 if field == "floats" else np.int64))
    if field in ("f", "floats"):
        # The fewest digits that give the same f32.
        numbers = [float(str(number)) for number in np.array(held, np.float32, ndmin=1)]
        return to_attribute(numbers[0] if field == "f" else numbers)
    return to_attribute(held if field in ("i", "s") else list(held))
