"""What all our ops share: one compact syntax, and a checked scope.

%y, %z = dialect.op(%a, %b) {axis = 1, scope = "Net"} ({ region }, { region }) : type, type
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, Operation, OpTraits, Region, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from .literals import from_attribute, parse_literal, print_literal, to_attribute
from .scopes import SCOPE, is_well_formed
from .xdsl_internals import QuickOperation


class Op(QuickOperation):
    """Subclasses give a `name`, and say in `check` what makes them well formed."""

    traits: ClassVar[OpTraits] = OpTraits(tuple)

    @classmethod
    def make(
        cls,
        operands: Sequence[SSAValue] = (),
        types: Sequence[Attribute] = (),
        blocks: Sequence[Block] = (),
        /,
        **attributes: object,
    ) -> Self:
        """Create the op, with one region per block and Python values as attributes."""
        return cls.create(
            operands=operands,
            result_types=types,
            attributes=dict(zip(attributes, map(to_attribute, attributes.values()))) if attributes else {},
            regions=[*map(Region, blocks)] if blocks else (),
        )

    def get(self, name: str, default: Any = None) -> Any:
        """An attribute as a Python value."""
        attribute = self.attributes.get(name)
        if type(attribute) is StringAttr:
            return attribute.data
        return default if attribute is None else from_attribute(attribute)

    @property
    def result(self) -> SSAValue:
        return self.results[0]

    @property
    def blocks(self) -> list[Block]:
        return [region.block for region in self.regions]

    def check(self) -> None:
        """Raise VerifyException if the op is malformed."""

    def verify_(self) -> None:
        scope = self.attributes.get(SCOPE)
        if scope is not None and not (isinstance(scope, StringAttr) and is_well_formed(scope.data)):
            raise VerifyException(f'malformed scope {scope}: expected "Root/Class[attribute]/..."')
        for region in self.regions:
            require(len(region.blocks) == 1 and region.block.last_op, "a region needs one block of ops")
        self.check()

    def require_counts(self, operands: int | None, results: int | None, regions: int = 0) -> None:
        """None stands for any number."""
        found = len(self.operands), len(self.results), len(self.regions)
        if operands in (None, found[0]) and results in (None, found[1]) and regions == found[2]:
            return
        for noun, wanted, count in zip(("operand", "result", "region"), (operands, results, regions), found):
            if wanted is not None and wanted != count:
                raise VerifyException(f"expected {wanted} {noun}{'s' * (wanted != 1)}, found {count}")

    def require_text(self, name: str) -> None:
        require(isinstance(self.get(name), str), f"expected the string attribute '{name}'")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def operand() -> SSAValue:
            unresolved = parser.parse_unresolved_operand()
            values = parser.ssa_values.get(unresolved.operand_name, ())
            if unresolved.index >= len(values):
                parser.raise_error("this value is not defined before its use", unresolved.span)
            return values[unresolved.index]

        attributes = cls.parse_head(parser)
        operands = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, operand) or ()
        attributes |= _parse_attributes(parser)
        regions = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_region)
        types: list[Attribute] = []
        if parser.parse_optional_punctuation(":"):
            types += parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        return cls.create(operands=operands, result_types=types, attributes=attributes, regions=regions or ())

    @classmethod
    def parse_head(cls, parser: Parser) -> dict[str, Attribute]:
        """Attributes that stand between the name and the operands."""
        return {}

    def print_head(self, printer: Printer) -> Mapping[str, Attribute]:
        """Print up to the attribute dictionary, and return the attributes that are left for it."""
        with printer.in_parens():
            printer.print_list(self.operands, printer.print_ssa_value)
        return self.attributes

    def print(self, printer: Printer) -> None:
        _print_attributes(printer, self.print_head(printer))
        if self.regions:
            printer.print_string(" ")
            with printer.in_parens():
                printer.print_list(self.regions, printer.print_region)
        if self.results:
            printer.print_string(" : ")
            printer.print_list(self.result_types, printer.print_attribute)


class ConstantBase(Op):
    """`%c = dialect.constant VALUE : type`. The attribute `name` holds a weight's attribute path."""

    @property
    def value(self) -> Any:
        return from_attribute(self.attributes["value"])

    @classmethod
    def parse_head(cls, parser: Parser) -> dict[str, Attribute]:
        return {"value": parse_literal(parser)}

    def print_head(self, printer: Printer) -> Mapping[str, Attribute]:
        rest = dict(self.attributes)
        printer.print_string(" ")
        print_literal(printer, rest.pop("value", to_attribute(None)))
        return rest


def require(condition: object, message: str) -> None:
    if not condition:
        raise VerifyException(message)


def terminator(block: Block) -> Operation:
    assert block.last_op is not None
    return block.last_op


def yielded(block: Block) -> Sequence[SSAValue]:
    return terminator(block).operands


def _parse_attributes(parser: Parser) -> dict[str, Attribute]:
    def entry() -> tuple[str, Attribute]:
        name = parser.parse_identifier_or_str_literal()
        parser.parse_punctuation("=")
        return name, parse_literal(parser)

    return dict(parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, entry) or ())


def _print_attributes(printer: Printer, attributes: Mapping[str, Attribute]) -> None:
    def entry(name: str) -> None:
        printer.print_identifier_or_string_literal(name)
        printer.print_string(" = ")
        print_literal(printer, attributes[name])

    if attributes:
        printer.print_string(" ")
        with printer.in_braces():
            printer.print_list(sorted(attributes, key=lambda name: name == SCOPE), entry)
