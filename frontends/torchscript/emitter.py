"""Builds the ops of one function, and keeps TorchScript's static type with every value."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.rewriter import Rewriter

from ...analysis.static_types import is_subtype, list_of, may_be, static_type, tuple_of, type_text, unify
from ...dialects import aten, prim
from ...dialects.aten.schema import Argument, overloads
from ...ir.literals import to_attribute
from ...ir.op import Op
from ...ir.types import BOOL, COMPLEX, FLOAT, INT, NUMBER, TENSOR, ListType, TupleType, is_tensor
from ...ir.xdsl_internals import place
from ..prologue import Prologue
from .overloads import default_type, resolve

_FROM_TENSOR = {
    INT: "IntImplicit",
    FLOAT: "FloatImplicit",
    COMPLEX: "ComplexImplicit",
    NUMBER: "ScalarImplicit",
}


@lru_cache(maxsize=1024)
def name_attribute(names: str | tuple[str, ...]) -> Attribute:
    """Attributes are slow to make, and the layers of a model repeat their names."""
    return to_attribute(names)


@dataclass(slots=True, eq=False)
class Value:
    """The static type can be wider than that of the SSA value, as for an Optional that holds None."""

    ssa: SSAValue
    type: Attribute
    is_guessed: bool = False
    """Whether it is the result of an operator without a schema, so that a use can still retype it."""

    def declared(self, type: Attribute) -> "Value":
        """The same value under an annotation."""
        if type is self.type or not is_subtype(self.type, type):
            return self
        self.is_guessed = False
        return Value(self.ssa, type)

    def assume_tuple(self, length: int) -> None:
        """A result that was taken for a tensor is used as a tuple of at least `length` of them."""
        if self.is_guessed and length > (len(self.type.elements) if isinstance(self.type, TupleType) else 0):
            self.type = tuple_of([TENSOR] * length)
            self.ssa = Rewriter.replace_value_with_new_type(self.ssa, self.type)


@dataclass(slots=True)
class LiteralList:
    """A list of literals in a call. It becomes a constant if the operator only reads it."""

    items: Sequence[Any]
    type: Attribute


Operand = Value | LiteralList


class Emitter:
    def __init__(self, argument_types: Sequence[Attribute]) -> None:
        self.entry = self.block = Block(arg_types=argument_types)
        self.location: LocationAttr | None = None
        self._constants: dict[object, Value] = {}
        self._prologue = Prologue(self.entry)

    def op(
        self,
        kind: type[Op],
        operands: Sequence[Value] = (),
        types: Sequence[Attribute] = (),
        blocks: Sequence[Block] = (),
        /,
        **attributes: Attribute,
    ) -> list[Value]:
        op = kind.create(
            operands=[operand.ssa for operand in operands],
            result_types=types,
            attributes=attributes,
            location=self.location,
            regions=[Region(block) for block in blocks],
        )
        place([op], self.block)
        return [Value(result, result.type) for result in op.results]

    def value(self, kind: type[Op], operands: Sequence[Value], type: Attribute, **attributes: str) -> Value:
        """An op with one result."""
        texts = {name: name_attribute(text) for name, text in attributes.items()}
        return self.op(kind, operands, (type,), (), **texts)[0]

    def constant(self, literal: Any, type: Attribute | None = None) -> Value:
        """A number, a string, None, or a tuple of them that stands for a list."""
        key = repr(literal), type  # Since 1 == 1.0 == True, and 0.0 == -0.0.
        return self._constants.get(key) or self.shared(key, lambda: prim.ConstantOp.of(literal, type))

    def shared(self, key: object, make: Callable[[], prim.ConstantOp]) -> Value:
        """The constant that `make` gives, made once for each key and put at the start of the function."""
        if key not in self._constants:
            op = make()
            self._prologue.add(op)
            type = op.result.type
            self._constants[key] = Value(op.result, TENSOR if is_tensor(type) else type)
        return self._constants[key]

    def tuple(self, items: Sequence[Value], fields: Sequence[str] = ()) -> Value:
        return self.value(prim.TupleOp, items, tuple_of([item.type for item in items], fields))

    def unpack(self, packed: Value) -> list[Value]:
        assert isinstance(packed.type, TupleType)
        return self.op(prim.UnpackOp, [packed], packed.type.elements.data)

    def materialize(self, operand: Operand) -> Value:
        if isinstance(operand, Value):
            return operand
        return self.value(prim.ListOp, [self.constant(item) for item in operand.items], operand.type)

    @contextmanager
    def inside(self, block: Block) -> Generator[None]:
        outer = self.block, self.location
        self.block = block
        yield
        self.block, self.location = outer

    def merge(self, condition: Value, blocks: Sequence[Block], *yields: Sequence[Value]) -> list[Value]:
        """A `prim.if` of two blocks, which get their `prim.yield` here."""
        for block, values in zip(blocks, yields):
            with self.inside(block):
                self.op(prim.YieldOp, values)
        types = [unify(first.type, second.type) for first, second in zip(*yields)]
        return self.op(prim.IfOp, [condition], types, blocks)

    def choose(self, condition: Value, *branches: Callable[[], Value]) -> Value:
        """`first() if condition else second()`"""
        blocks = Block(), Block()
        yields: list[list[Value]] = []
        for block, branch in zip(blocks, branches):
            with self.inside(block):
                yields.append([branch()])
        return self.merge(condition, blocks, *yields)[0]

    def convert(self, value: Value, wanted: Attribute) -> Value:
        """A tensor or number as a number of the type `wanted`, or a tuple as a list."""
        if isinstance(wanted, ListType):
            return self.value(prim.ListOp, self.unpack(value), wanted)
        name = _FROM_TENSOR[wanted] if value.type is TENSOR else "Int" if wanted is INT else "Float"
        return self.operator(f"aten::{name}", [value])

    def fit(self, value: Value, wanted: Attribute) -> Value:
        """Keeps a value from reaching code that is declared for another type, which PyTorch never saves."""
        if value.type is wanted or may_be(value.type, wanted):
            return value
        return self.custom(f"conversion of {type_text(value.type)} to {type_text(wanted)}", [value], wanted)

    def truth(self, value: Value) -> Value:
        return value if value.ssa.type is BOOL else self.operator("aten::Bool", [value])

    def is_instance(self, value: Value, types: Sequence[Attribute]) -> Value:
        return self.op(prim.IsInstanceOp, [value], [BOOL], types=to_attribute(types))[0]

    def operator(self, name: str, arguments: Sequence[Operand], keywords: Sequence[str] = ()) -> Value:
        """Call `aten::add`. `keywords` names the last arguments. Several results come back as a tuple."""
        match = resolve(name, tuple([argument.type for argument in arguments]), tuple(keywords))
        if match is None:
            returned = [schema.results[0].type for schema in overloads(name)[:1] if len(schema.results) == 1]
            return self.custom(name, arguments, static_type(returned[0], {}) if returned else None)
        declared = match.schema.arguments
        operands: list[Value] = []
        for position, (source, conversion) in enumerate(zip(match.sources, match.conversions)):
            given = None if source is None else arguments[source]
            if isinstance(given, Value) and conversion is None:
                operands.append(given)
            elif given is not None and position >= len(declared):
                operands.append(self.materialize(given))
            else:
                operands.append(self._adapted(given, declared[position], conversion))
        results = self.op(aten.op_class(match.schema.op_name), operands, match.results)
        if len(results) == 1:
            return results[0]
        return self.tuple(results) if results else self.constant(None)

    def _adapted(self, given: Operand | None, declared: Argument, conversion: Attribute | None) -> Value:
        if given is None:
            return self.constant(declared.default, default_type(declared.type, declared.default))
        if isinstance(given, LiteralList):
            only_read = declared.type.required.kind == "List" and not declared.alias
            return self.constant(tuple(given.items), given.type) if only_read else self.materialize(given)
        assert conversion is not None
        if isinstance(conversion, ListType) and not isinstance(given.type, TupleType):
            return self.value(
                prim.ListOp, [given] * (declared.type.required.length or 1), list_of(given.type)
            )
        return self.convert(given, conversion)

    def custom(self, operator: str, arguments: Sequence[Operand], type: Attribute | None = None) -> Value:
        """What we cannot read blocks a model only if it is run, so it is left for the passes to refuse."""
        operands = [self.materialize(argument) for argument in arguments]
        result = self.value(prim.CustomOp, operands, type or TENSOR, operator=operator)
        result.is_guessed = type is None
        return result
