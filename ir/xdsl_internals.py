"""All that we do with xDSL's private fields and methods, which is why its minor version is pinned."""

# pyright: reportPrivateUsage=false

import re
import traceback
from abc import ABCMeta
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from xdsl.context import Context
from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    IntegerType,
    LocationAttr,
    ModuleOp,
    NoneAttr,
    StringAttr,
)
from xdsl.ir import (
    Attribute,
    AttributeInvT,
    Block,
    Operation,
    OpResult,
    Region,
    SSAValue,
    SSAValues,
    TypeAttribute,
    Use,
)
from xdsl.parser import Parser, ParserState, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError
from xdsl.utils.hints import isa
from xdsl.utils.lexer import Input, Span
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRTokenKind

_WIDEST_INTEGER = 128
_UNPRINTABLE = re.compile(r"[^\x00-\x7f]|(_\d+)+$")
_COLON = re.compile(r"\s*:")
_LOCATION_ALIAS = re.compile(r"(?m)^[ \t]*(#[\w$.-]+)\s*=\s*(?=loc\b)")


def blamed_op(error: BaseException) -> Operation | None:
    """The op whose `emit_error` has raised this, as xDSL's rewriter does when a pattern fails."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    emitting = [frame for frame in frames if frame.f_code is Operation.emit_error.__code__]
    return emitting[-1].f_locals["self"] if emitting else None


def retype(value: SSAValue, type: Attribute) -> None:
    """xDSL's own way makes a new value, which would leave stale ones in the tables of a pass."""
    value._type = type


class _PlainInstanceCheck(ABCMeta):
    """No class is ever registered as a virtual subclass of an op, so `isinstance` need not ask."""

    __instancecheck__ = type.__instancecheck__


class _Values(SSAValues[Any]):
    if not TYPE_CHECKING:
        __getitem__ = tuple.__getitem__


class _Operands(_Values):
    """The operands as they are now, in place of xDSL's live view, which costs two Python calls per read."""

    op: "QuickOperation"

    def __setitem__(self, index: int, value: SSAValue) -> None:
        op = self.op
        values, use = list(op._operands), op._operand_uses[index]
        values[index].remove_use(use)
        value.add_use(use)
        values[index] = value
        op._operands = operands = _Operands(values)
        operands.op = op


ON_REPLACEMENT = ContextVar[Callable[[Operation, SSAValue], None] | None]("on_replacement", default=None)
"""Is told of each op whose result gives way to another value. xDSL's listeners hear only their own walker."""


class _Result(OpResult):
    def replace_all_uses_with(self, value: SSAValue) -> None:
        if listener := ON_REPLACEMENT.get():
            listener(self.op, value)
        if value is not self:
            while (use := self.first_use) is not None:
                use._operation.operands[use._index] = value
            if self._name is not None and value._name is None:
                value.name_hint = self._name

    def replace_uses_with_if(self, value: SSAValue, predicate: Callable[[Use], bool]) -> None:
        if listener := ON_REPLACEMENT.get():
            listener(self.op, value)
        OpResult.replace_uses_with_if(self, value, predicate)

    if not TYPE_CHECKING:
        __hash__, __eq__ = object.__hash__, object.__eq__
        type, owner = property(attrgetter("_type")), property(attrgetter("op"))
        name_hint = property(attrgetter("_name"), OpResult.name_hint.fset)
        extract_valid_name = staticmethod(lru_cache(maxsize=1024)(OpResult.extract_valid_name))


class QuickOperation(Operation, metaclass=_PlainInstanceCheck):
    """Behaves like xDSL's `Operation`, and is quicker at the few things that passes do all the time."""

    if not TYPE_CHECKING:
        __hash__, __eq__ = object.__hash__, object.__eq__
        next_op = property(attrgetter("_next_op"))
        operands = property(attrgetter("_operands"), lambda op, values: op._set_operands(values))

    @classmethod
    def create(
        cls,
        *,
        operands: Sequence[SSAValue] = (),
        result_types: Sequence[Attribute] = (),
        properties: Mapping[str, Attribute] = {},
        attributes: Mapping[str, Attribute] = {},
        location: LocationAttr | None = None,
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
    ) -> Self:
        op = cls.__new__(cls)
        op.properties, op.attributes = {**properties}, {**attributes}
        op.location = UNKNOWN_LOC if location is None else location
        if len(result_types) == 1:
            op.results = _Values((_Result(result_types[0], op, 0),))
        else:
            op.results = _Values([_Result(each, op, i) for i, each in enumerate(result_types)])
        if operands:
            op._link(_Operands(operands))
        if successors:
            op.successors = successors
        for region in regions:
            op.add_region(region)
        return op

    def _set_operands(self, values: Iterable[SSAValue]) -> None:
        operands = _Operands(values)
        for operand, use in zip(self._operands, self._operand_uses):
            operand.remove_use(use)
        self._link(operands)

    def _link(self, operands: _Operands) -> None:
        uses: list[Use] = []
        for operand in operands:
            first = operand.first_use
            operand.first_use = use = Use(self, len(uses), None, first)
            if first is not None:
                first._prev_use = use
            uses.append(use)
        operands.op, self._operands, self._operand_uses = self, operands, tuple(uses)

    def is_ancestor(self, op: Any) -> bool:
        return super().is_ancestor(op) if self.regions else op is self


def ops_below(root: Operation) -> list[Operation]:
    """In order, each op after those in its regions."""
    found: list[Operation] = []
    for region in root.regions:
        block = region._first_block
        while block is not None:
            op = block._first_op
            while op is not None:
                if op.regions:
                    found += ops_below(op)
                found.append(op)
                op = op._next_op
            block = block._next_block
    return found


def place(ops: Iterable[Operation], block: Block, before: Operation | None = None) -> None:
    """Put ops that are in no block in front of one in `block`, or at its end."""
    last = block._last_op if before is None else before._prev_op
    for op in ops:
        if op.parent is not None:
            raise ValueError(f"{op.name} is in a block already")
        op.parent, op._prev_op, op._next_op = block, last, before
        if last is None:
            block._first_op = op
        else:
            last._next_op = op
        last = op
    if before is None:
        block._last_op = last
    else:
        before._prev_op = last


def erase(op: Operation) -> None:
    """Remove an op whose results have no uses."""
    block, earlier, later = op.parent, op._prev_op, op._next_op
    assert block is not None
    if earlier is None:
        block._first_op = later
    else:
        earlier._next_op = later
    if later is None:
        block._last_op = earlier
    else:
        later._prev_op = earlier
    op.parent = op._prev_op = op._next_op = None
    if op._operand_uses or op.regions or op._successors:
        op.drop_all_references()


class _Lexer(MLIRLexer):
    # xDSL's pattern takes exponential time on a string that is not closed.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


class MendedParser(Parser):
    def __init__(self, context: Context, text: str, name: str) -> None:
        super().__init__(context, "", name)
        self._parser_state = ParserState(_Lexer(Input(text, name)))
        self._first_uses: dict[str, Span] = {}
        self._location_aliases: dict[str, LocationAttr | None] = {}

    def resolve_operand(self, operand: UnresolvedOperand, type: AttributeInvT) -> SSAValue[AttributeInvT]:
        if operand.operand_name not in self.ssa_values:
            self._first_uses.setdefault(operand.operand_name, operand.span)
        return super().resolve_operand(operand, type)

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        try:
            return super().parse_module(allow_implicit_module)
        except ParseError as error:
            if error.msg.startswith("values used but not defined"):  # xDSL points at the end of the text.
                self.raise_error(error.msg, self._first_uses[next(iter(self.forward_ssa_references))])
            raise

    def _parse_location(self) -> LocationAttr:
        # xDSL lacks what mlir-opt prints: aliases that are defined further down, ranges, and metadata.
        token = self._current_token
        if token.kind is MLIRTokenKind.HASH_IDENT and token.text not in self.attribute_aliases:
            return self._later_location(self._consume_token().span)
        if self.parse_optional_keyword("unknown"):
            return UNKNOWN_LOC
        if self.parse_optional_keyword("fused"):
            if self.parse_optional_punctuation("<"):
                self.parse_attribute()
                self.parse_punctuation(">")
            parts = self.parse_comma_separated_list(self.Delimiter.SQUARE, self._parse_location)
            return FusedLoc(tuple(parts), NoneAttr())
        if token.kind is MLIRTokenKind.STRING_LIT and _COLON.match(self.lexer.input.content, token.span.end):
            return self._parse_start_of_range()
        return super()._parse_location()

    def _parse_start_of_range(self) -> FileLineColLoc:
        """`"file":line`, perhaps with `:column`, and then perhaps with `to line:column` or `to :column`."""

        def after_colon() -> int:
            return self.parse_integer(False, False) if self.parse_optional_punctuation(":") else 0

        file, line, column = self.parse_str_literal(), after_colon(), after_colon()
        if self.parse_optional_keyword("to"):
            self.parse_optional_integer(False, False)
            after_colon()
        return FileLineColLoc(StringAttr(file), IntAttr(line), IntAttr(column))

    def _later_location(self, alias: Span) -> LocationAttr:
        known, name = self._location_aliases, alias.text
        if name not in known and name in self._location_definitions:
            known[name], here = None, self.pos
            self._resume_from(self._location_definitions[name])
            known[name] = self.parse_optional_location()
            self._resume_from(here)
        if (location := known.get(name)) is None:
            fault = "is defined by itself" if name in known else "is never defined"
            self.raise_error(f"the location {name} {fault}", alias)
        return location

    @cached_property
    def _location_definitions(self) -> dict[str, int]:
        return {found[1]: found.end() for found in _LOCATION_ALIAS.finditer(self.lexer.input.content)}

    def parse_optional_str_literal(self) -> str | None:
        # xDSL prints non-ASCII text with escapes, and would read that back as bytes.
        if (text := super().parse_optional_str_literal()) is not None:
            return text
        start = self.pos
        if (raw := self.parse_optional_bytes_literal()) is None:
            return None
        try:
            return raw.decode()
        except UnicodeDecodeError:
            self._resume_from(start)
            return None

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        found = super()._parse_optional_integer_or_float_type()
        # xDSL would compute 2**width.
        if isa(found, IntegerType) and found.bitwidth > _WIDEST_INTEGER:
            self.raise_error(f"an integer type has at most {_WIDEST_INTEGER} bits")
        return found


class MendedPrinter(Printer):
    def print_ssa_value(self, value: SSAValue) -> str:
        # xDSL would print `%x_1` for both the hint `x_1` and a second `x`, and letters that it cannot read.
        hint = value.name_hint
        if hint and value not in self._ssa_values and (stem := _UNPRINTABLE.sub("", hint)) != hint:
            stem = _UNPRINTABLE.sub("", stem) or "v"
            count = self.ssa_names.get(stem, 0)
            self.ssa_names[stem] = count + 1
            self._ssa_values[value] = f"{stem}_{count}" if count else stem
        return super().print_ssa_value(value)
