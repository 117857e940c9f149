"""The result types of aten ops, learnt by running their lowerings on types alone."""

import sys
from collections.abc import Hashable, Sequence
from traceback import walk_tb
from typing import Any, cast

from xdsl.ir import Block

from ....analysis.typed import Role, Typed
from ....dialects.aten.schema import find_schema
from ....dialects.onnx.builder import Complex, Value
from ....support.diagnostics import CompileError, InternalError
from .calling import OnnxBuilder, call
from .lowering_table import is_plugged_in
from .results import conform, describe


def lower(
    b: OnnxBuilder,
    name: str,
    arguments: Sequence[Any],
    count: int,
    keywords: Sequence[str] = (),
    marks: Sequence[str] = (),
    *,
    may_cast: bool,
) -> list[Any]:
    """The `count` results of a lowering, each in the schema's form. `keywords` names the last arguments."""
    split = len(arguments) - len(keywords)
    named = dict(zip(keywords, arguments[split:]))
    try:
        if marks and not is_plugged_in(name):
            returned = b.decomposed(name, *arguments, **dict.fromkeys(marks, True))
        else:
            returned = call(b, name, arguments[:split], named, may_cast=may_cast)
    except RecursionError as error:
        if len(list(walk_tb(error.__traceback__))) < sys.getrecursionlimit() // 2:
            raise  # It is the model that is deep.
        raise InternalError("its lowering calls itself without end") from error
    results = [returned] if count == 1 else list(returned or ())
    schema = find_schema(name)
    if len(results) != count:  # Without a schema, the model may be the one that is wrong.
        fault = CompileError if schema is None else InternalError
        raise fault(f"its lowering gives {len(results)} results instead of {count}")
    if schema is None:
        return results
    return [conform(b, result, declared.type) for result, declared in zip(results, schema.results)]


def gives_list(name: str, position: int) -> bool:
    schema = find_schema(name)
    return schema is not None and schema.results[position].type.kind == "List"


class TypeInference:
    """Remembers its answers, since models repeat their layers."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[Any] | CompileError] = {}

    def results(
        self, name: str, arguments: Sequence[Any], count: int, keywords: Sequence[str] = ()
    ) -> list[Any]:
        """Arguments and results are each a Typed, a Python value, or a list of these."""
        key = (name, count, *keywords, *map(_key, arguments))
        if (found := self._known.get(key)) is None:
            b = OnnxBuilder()
            try:
                results = lower(
                    b, name, [_stand_in(b, each) for each in arguments], count, keywords, may_cast=True
                )
                found = [describe(result, gives_list(name, i)) for i, result in enumerate(results)]
            except CompileError as error:
                found = error
            self._known[key] = found
        if isinstance(found, CompileError):
            raise CompileError(*found.blockers)
        return found


def _key(argument: Any) -> Hashable:
    if argument.__class__ is Typed:
        return (argument.role is Role.TENSOR, *argument.facts)
    if isinstance(argument, (list, tuple)):
        return ("list", *map(_key, cast("list[Any]", argument)))
    return repr(argument)  # Tells 1 from 1.0 and True, and 0.0 from -0.0.


def _stand_in(b: OnnxBuilder, argument: Any) -> Any:
    if isinstance(argument, (list, tuple)):
        return [_stand_in(b, item) for item in cast("list[Any]", argument)]
    if not isinstance(argument, Typed):
        return argument
    facts = argument.facts._replace(dtype=argument.facts.dtype.real)
    real, imag = (Value(b, arg, facts) for arg in Block(arg_types=[facts.type] * 2).args)
    real.is_number = argument.role is Role.NUMBER
    return Complex(real, imag) if argument.facts.dtype.is_complex else real
