"""Python values as attributes, and their short text: `3`, `-inf`, `true`, `"same"`, `[1, 2]`, `none`."""

import math
from functools import lru_cache
from typing import Any, cast

from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    FloatAttr,
    IntegerAttr,
    NoneType,
    StringAttr,
    f64,
    i1,
    i64,
)
from xdsl.ir import Attribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..support.diagnostics import CompileError

_NONE = NoneType()
_BOOLS = (IntegerAttr(0, i1), IntegerAttr(1, i1))
_WORDS = {"true": True, "false": False, "inf": math.inf, "nan": math.nan}


@lru_cache(maxsize=4096)
def _integer(value: int) -> Attribute:
    if not -(2**63) <= value < 2**63:
        raise CompileError("an integer does not fit in 64 bits")
    return IntegerAttr(value, i64)


def to_attribute(value: object) -> Attribute:
    """None, a bool, an int, a float, text, bytes, an attribute, or a list or tuple of these."""
    match value:
        case str():
            return StringAttr(value)
        case None:
            return _NONE
        case bool():
            return _BOOLS[value]
        case int():
            return _integer(int(value))
        case float():
            return FloatAttr(float(value), f64)
        case bytes():
            try:
                return StringAttr(value.decode())
            except UnicodeDecodeError:
                return BytesAttr(value)
        case list() | tuple():
            return ArrayAttr([to_attribute(item) for item in cast("list[object]", value)])
        case Attribute():
            return value
        case _:
            raise TypeError(f"no attribute holds {value!r}")


def from_attribute(attribute: Attribute | None) -> Any:
    """The inverse of `to_attribute`, with tuples for lists. Other attributes come back as they are."""
    kind: object = type(attribute)
    held: Any = attribute
    if kind is IntegerAttr:
        return held.value.data if held.type is i64 or held.type.bitwidth != 1 else bool(held.value.data)
    if kind is StringAttr or kind is BytesAttr:
        return held.data
    if kind is ArrayAttr:
        return tuple(map(from_attribute, held.data))
    if kind is FloatAttr:
        return held.value.data
    return None if kind is NoneType else attribute


def number_text(number: float) -> str:
    if isinstance(number, bool):
        return str(number).lower()
    text = repr(number)
    if isinstance(number, float) and math.isnan(number) and math.copysign(1, number) < 0:
        return "-nan"
    return text.replace("e", ".0e") if "e" in text and "." not in text else text


def parse_optional_number(parser: AttrParser) -> float | None:
    negative = parser.parse_optional_punctuation("-") is not None
    number = parser.parse_optional_number()
    if number is None:
        number = next((value for word, value in _WORDS.items() if parser.parse_optional_keyword(word)), None)
    if number is None and negative:
        parser.raise_error("expected a number")
    return -number if negative and number is not None else number


def parse_number(parser: AttrParser) -> float:
    return parser.expect(lambda: parse_optional_number(parser), "expected a number")


def parse_literal(parser: AttrParser) -> Attribute:
    """The short form of a literal, or any attribute in its usual form."""
    if (number := parse_optional_number(parser)) is not None:
        if isinstance(number, int) and not -(2**63) <= number < 2**63:
            parser.raise_error("this integer does not fit in 64 bits")
        return to_attribute(number)
    if parser.parse_optional_punctuation("["):
        items: list[Attribute] = []
        while not parser.parse_optional_punctuation("]"):
            if items:
                parser.parse_punctuation(",")
            items.append(parse_literal(parser))
        return ArrayAttr(items)
    return parser.parse_attribute()


def print_literal(printer: Printer, attribute: Attribute) -> None:
    if isinstance(attribute, ArrayAttr):
        items = cast("ArrayAttr[Attribute]", attribute).data
        with printer.in_square_brackets():
            printer.print_list(items, lambda item: print_literal(printer, item))
    elif isinstance(value := from_attribute(attribute), (int, float)):
        printer.print_string(number_text(value))
    else:
        printer.print_attribute(attribute)
