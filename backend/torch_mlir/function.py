"""The text of one function."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from xdsl.ir import Block, Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.schema import SchemaType
from ...ir.op import yielded
from ...ir.tensors import TensorData, tensor_data
from ...ir.types import tensor_type
from ...targets import iree
from .literals import Literals
from .spelling import float_text, item_text, location_text, quoted, type_text

_CONVERSIONS = {"int": int, "float": float, "bool": bool}
_ATTRIBUTES = f"{{{', '.join(iree.REGION_ATTRIBUTES)}}}"
_PLACEMENT = ("device", "layout", "memory_format", "pin_memory")  # IREE decides these.


class Value(NamedTuple):
    name: str
    type: str


def names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def types_of(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    """` %a, %b : A, B`"""
    return f" {names(values)} : {types_of(values)}" if values else ""


class Body:
    """Writes ops in order. Constant numbers and lists take the type of their use, and stand at the top."""

    def __init__(self, literals: Literals, source_paths: bool) -> None:
        self._literals, self._source_paths = literals, source_paths
        self._values: dict[SSAValue, Value] = {}
        self._constants: dict[str, Value] = {}
        self._top: list[str] = []
        self._rest: list[str] = []
        self._count, self._indent = 0, ""

    @property
    def lines(self) -> list[str]:
        return [*self._top, *self._rest]

    def define(self, value: SSAValue) -> Value:
        self._values[value] = self._fresh(type_text(value.type))
        return self._values[value]

    def value(self, value: SSAValue) -> Value:
        return self._values.get(value) or self._plain(prim.constant_of(value))

    def tensor(self, data: TensorData, name: str, location: str = "") -> Value:
        made = self._fresh(type_text(tensor_type(data.dtype, data.shape)))
        attribute = self._literals.attribute(data, name)
        self._line(f"{made.name} = torch.vtensor.literal({attribute}) : {made.type}{location}")
        return made

    def write(self, block: Block) -> list[Value]:
        """Write all but the terminator, and give its operands."""
        for op in block.ops:
            location = location_text(op, self._source_paths)
            if isinstance(op, prim.ConstantOp) and (data := tensor_data(op.value)):
                self._values[op.result] = self.tensor(data, op.get("name") or "constant", location)
            elif isinstance(op, AtenOp):
                self._call(op, location)
            elif isinstance(op, prim.CheckOp):
                holds, message = self.value(op.operands[0]), quoted(op.get("message"))
                self._line(f"torch.runtime.assert {holds.name}, {message}{location}")
            elif isinstance(op, prim.IfOp):
                self._branch(op, location)
            elif isinstance(op, prim.LoopOp):
                self._loop(op, location)
        return [self.value(each) for each in yielded(block)]

    def _call(self, op: AtenOp, location: str) -> None:
        operands: list[Value] = []
        for each in op.schema.arguments:
            given = None if each.name in _PLACEMENT else op.operand(each.name)
            operands.append(
                self._operand(given, each.type) if given else self._constant(each.default, each.type)
            )
        results = [self.define(each) for each in op.results]
        self._line(f"{names(results)} = torch.{op.name}{typed(operands)} -> {types_of(results)}{location}")

    def _branch(self, op: prim.IfOp, location: str) -> None:
        condition, results = self.value(op.operands[0]), [self.define(each) for each in op.results]
        self._line(f"{_assigned(results)}torch.prim.If {condition.name} -> ({types_of(results)}) {{")
        for block, closing in zip(op.blocks, ("} else {", f"}} {_ATTRIBUTES}{location}")):
            self._indent += "  "
            self._line(f"torch.prim.If.yield{typed(self._cast(self.write(block), results, op))}")
            self._indent = self._indent[2:]
            self._line(closing)

    def _loop(self, op: prim.LoopOp, location: str) -> None:
        (block,) = op.blocks
        trips, condition, *first = map(self.value, op.operands)
        arguments = [self.define(each) for each in block.args]
        carried = arguments[1:]
        first, last = self._cast(first, carried, op), [self._fresh(each.type) for each in carried]
        self._line(
            f"{_assigned(last)}torch.prim.Loop {trips.name}, {condition.name}, init({names(first)}) {{"
        )
        self._line(f"^bb0({', '.join(f'{each.name}: {each.type}' for each in arguments)}):")
        self._indent += "  "
        goes_on, *following = self.write(block)
        following = self._cast(following, carried, op)
        self._line(f"torch.prim.Loop.condition {goes_on.name}, iter({typed(following).strip()})")
        self._indent = self._indent[2:]
        self._line(
            f"}} {_ATTRIBUTES} : ({types_of([trips, condition, *first])}) -> ({types_of(last)}){location}"
        )
        declared = [Value("", type_text(each.type)) for each in op.results]
        self._values.update(zip(op.results, self._cast(last, declared, op)))

    def _cast(self, values: Sequence[Value], wanted: Sequence[Value], op: Operation) -> list[Value]:
        """Where paths meet, torch-mlir wants the very same types."""
        location = location_text(op, self._source_paths)
        results = [x if x.type == like.type else self._fresh(like.type) for x, like in zip(values, wanted)]
        for old, new in zip(values, results):
            if new is not old:
                self._line(
                    f"{new.name} = torch.tensor_static_info_cast{typed([old])} to {new.type}{location}"
                )
        return results

    def _operand(self, value: SSAValue, declared: SchemaType) -> Value:
        if not isinstance(value.owner, prim.ListOp):
            return self._values.get(value) or self._constant(prim.constant_of(value), declared)
        item = declared.required.items[0]
        items = [self._operand(each, item) for each in value.owner.operands]
        made = self._fresh(f"!torch.list<{item_text(item)}>")
        self._line(f"{made.name} = {_list_text(items)} -> {made.type}")
        return made

    def _constant(self, constant: object, declared: SchemaType) -> Value:
        declared = declared.required
        if constant is None or declared.kind != "List":
            convert = _CONVERSIONS.get(declared.kind)
            return self._plain(
                convert(constant) if convert and isinstance(constant, int | float) else constant
            )
        many = (constant,) * (declared.length or 1) if isinstance(constant, int | float) else constant
        items = [self._constant(each, declared.items[0]) for each in cast("Sequence[object]", many)]
        type = f"!torch.list<{item_text(declared.items[0])}>"
        return self._shared(f"{_list_text(items)} -> {type}", type)

    def _plain(self, constant: object) -> Value:
        match constant:
            case bool():
                kind, text = "bool", f" {str(constant).lower()}"
            case int():
                kind, text = "int", f" {constant}"
            case float():
                kind, text = "float", f" {float_text(constant)}"
            case str():
                kind, text = "str", f" {quoted(constant)}"
            case _:
                assert constant is None, constant
                kind, text = "none", ""
        return self._shared(f"torch.constant.{kind}{text}", f"!torch.{kind}")

    def _shared(self, text: str, type: str) -> Value:
        if text not in self._constants:
            self._constants[text] = made = self._fresh(type)
            self._top.append(f"{made.name} = {text}")
        return self._constants[text]

    def _fresh(self, type: str) -> Value:
        self._count += 1
        return Value(f"%{self._count - 1}", type)

    def _line(self, text: str) -> None:
        self._rest.append(self._indent + text)


def _assigned(results: Sequence[Value]) -> str:
    return f"{names(results)} = " if results else ""


def _list_text(items: Sequence[Value]) -> str:
    return f"torch.prim.ListConstruct {names(items)} : ({types_of(items)})"
