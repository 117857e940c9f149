"""One line for each op that computes. Constants and lists stand where they are used."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeGuard

from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.traits import IsTerminator

from ...dialects import prim
from ...ir import program
from ...ir.op import ConstantBase
from ...ir.scopes import SCOPE, scope_of, source_of
from .names import Names
from .words import constant_text, literal_text, type_text

NEXT_REGION = "}, {"


class Line(NamedTuple):
    depth: int
    code: str
    scope: str | None = None
    """None on a line that only gives structure, such as `}`."""
    source: str = ""
    details: tuple[Attribute, ...] = ()
    """What the code may abbreviate. With it, lines differ where only the elements of a weight do."""


class Listing:
    """A module as it is now. Its values go by the names that they have in the `earlier` listing."""

    def __init__(self, module: ModuleOp, earlier: "Listing | None" = None) -> None:
        self._names: dict[str, Names] = {}
        self.lines: list[Line] = []
        if settings := _without(module.attributes, program.FORMAT):
            self.lines.append(Line(0, f"module{_dictionary(settings)}", details=(*settings.values(),)))
        groups: dict[str, list[Operation]] = {}
        for op in module.ops:
            groups.setdefault(_function_name(op), []).extend(
                each for each in op.walk() if not _is_inlined(each)
            )
        for name, ops in groups.items():
            self._names[name] = Names(ops, earlier._names.get(name) if earlier else None)
        for op in module.ops:
            self.lines += _Writer(self._names[_function_name(op)]).op(op, 0)


def _function_name(op: Operation) -> str:
    name = op.properties.get("sym_name")
    return name.data if isinstance(name, StringAttr) else ""


def _is_function(op: Operation | None) -> TypeGuard[FuncOp]:
    """IR is listed before it is verified."""
    if not isinstance(op, FuncOp) or len(op.regions) != 1:
        return False
    return isinstance(op.properties.get("function_type"), FunctionType)


def _is_inlined(op: object) -> bool:
    if isinstance(op, ConstantBase):
        return len(op.results) == 1 and "value" in op.attributes and op.result.first_use is not None
    if not isinstance(op, prim.ListOp) or len(op.results) != 1:
        return False
    # A list is a reference: with a second use, or one in a loop, it would seem to be made anew.
    user = op.result.get_user_of_unique_use()
    return user is not None and user.parent is op.parent and not isinstance(user, prim.ListOp)


class _Writer:
    def __init__(self, names: Names) -> None:
        self.names = names

    def op(self, op: Operation, depth: int) -> Iterator[Line]:
        if _is_inlined(op):
            return
        attributes = _without({**op.properties, **op.attributes}, SCOPE)
        details = [*attributes.values(), *_constants_in(op.operands)]
        code = self._signature(op) if _is_function(op) else self._code(op, attributes)
        is_structure = isinstance(op, FuncOp) or op.has_trait(IsTerminator, value_if_unregistered=False)
        place = (None, "") if is_structure else (scope_of(op), source_of(op))
        yield Line(depth, code + " {" * bool(op.regions), *place, tuple(details))
        for index, region in enumerate(op.regions, 1):
            yield from self._region(region, depth + 1)
            yield Line(depth, "}" if index == len(op.regions) else NEXT_REGION)

    def _region(self, region: Region, depth: int) -> Iterator[Line]:
        for index, block in enumerate(region.blocks):
            if index or (block.args and not _is_function(region.parent)):
                yield Line(depth, f"^bb{index}({self._arguments(block)}):")
            for op in block.ops:
                yield from self.op(op, depth)

    def _signature(self, function: FuncOp) -> str:
        block, signature = function.body.first_block, function.function_type
        arguments = self._arguments(block) if block else _types(signature.inputs)
        results = f" -> {_types(signature.outputs)}" if signature.outputs else ""
        return f"func @{_function_name(function)}({arguments}){results}{_dictionary(function.attributes)}"

    def _code(self, op: Operation, attributes: Mapping[str, Attribute]) -> str:
        code = f"{op.name}({self._operands(op.operands, op)})"
        for block in op.successors:
            code += f" ^bb{block.parent.get_block_index(block) if block.parent else '?'}"
        code += _dictionary(attributes)
        if not op.results:
            return code
        return f"{', '.join(map(self.names.of, op.results))} = {code} : {_types(op.result_types)}"

    def _arguments(self, block: Block) -> str:
        return ", ".join(f"{self.names.of(arg)}: {type_text(arg.type)}" for arg in block.args)

    def _operands(self, values: Iterable[SSAValue], user: Operation) -> str:
        def text(value: SSAValue) -> str:
            if (op := _inlined_op(value)) is None:
                return self.names.of(value)
            if isinstance(op, ConstantBase):
                return constant_text(op, user)
            return f"[{self._operands(op.operands, user)}]"

        return ", ".join(map(text, values))


def _inlined_op(value: SSAValue) -> Operation | None:
    owner = value.owner
    return owner if isinstance(owner, Operation) and _is_inlined(owner) else None


def _constants_in(values: Iterable[SSAValue]) -> Iterator[Attribute]:
    for op in filter(None, map(_inlined_op, values)):
        yield from (op.attributes["value"],) if isinstance(op, ConstantBase) else _constants_in(op.operands)


def _types(types: Iterable[Attribute]) -> str:
    return ", ".join(map(type_text, types))


def _without(attributes: Mapping[str, Attribute], name: str) -> dict[str, Attribute]:
    return {key: value for key, value in attributes.items() if key != name}


def _dictionary(attributes: Mapping[str, Attribute]) -> str:
    entries = ", ".join(f"{name} = {literal_text(value)}" for name, value in attributes.items())
    return f" {{{entries}}}" if entries else ""
