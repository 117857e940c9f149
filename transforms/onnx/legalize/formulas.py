"""Checks that the inputs have the sizes that the formulas in their specs give.

Every pass takes the types of the inputs for true, and would fold such a check away. So they come last.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ....dialects import onnx
from ....dialects.onnx.builder import GraphBuilder, Size, Value
from ....ir import program, sizes
from ....ir.equations import values_from
from ....ir.op import terminator
from ....ir.scopes import SCOPE, scope_of
from ....ir.size_names import spelling
from ....ir.sizes import Dim, Expr
from ....ir.types import shape_of
from ...conversion.prim_to_onnx.check_tokens import new_token, return_tokens


def check_formulas(module: ModuleOp) -> None:
    """Each on the first axis that has it. That the others equal it is a promise, as with a symbol."""
    if module.attributes.pop(program.FORMULAS, None) is None:
        return
    main, b = program.main_function(module), GraphBuilder(onnx.opset_of(module))
    body, axes = main.body.block, dict[Expr, tuple[str, SSAValue, int]]()
    for name, argument in zip(program.input_names(main), body.args):
        for axis, size in enumerate(shape_of(argument) or ()):
            if isinstance(size, Expr):
                axes.setdefault(size, (name, argument, axis))
    actual = {size: sizes.symbol(f"actual{i}") for i, size in enumerate(axes)}
    values = {name: value for name, value in values_from(actual).items() if _can_compute(value)}
    # Unlike Gather, this operator hides from the builder what the type says of the size.
    measured = {
        actual[size].text: b.GatherElements(b.Shape(b.wrap(argument)), [axis])
        for size, (_, argument, axis) in axes.items()
    }
    root = next((scope for op in body.ops if (scope := scope_of(op))), "").partition("/")[0]
    tokens: list[SSAValue] = []
    for size, (name, _, axis) in axes.items():
        if flags := list(_conditions(b, size, actual[size], values, measured)):
            text = f"{root or 'the model'} needs {name}.size({axis}) == {spelling(size)} (its spec says so)"
            tokens.append(new_token(b, b.Squeeze(reduce(b.And, flags), [0]), text))
    if not tokens:
        return b.discard()
    for op in b.take():
        program.put(op, SCOPE, root or None)
        body.insert_op_before(op, terminator(body))
    return_tokens(main, tokens)


def _conditions(
    b: GraphBuilder, size: Expr, actual: Expr, values: Mapping[str, Dim], measured: Mapping[str, Value]
) -> Iterator[Value]:
    """There are none if the inputs leave a symbol open, as `a+b` alone does."""
    if not sizes.symbols(size) <= values.keys():
        return
    if (wanted := sizes.evaluate(size.text, values)) != actual and _can_compute(wanted):
        yield b.Equal(measured[actual.text], _computed(b, wanted, measured))
    for value in (values[name] for name in sorted(sizes.symbols(size))):
        if not sizes.at_most(0, value):
            yield b.LessOrEqual(0, _computed(b, value, measured))


def _can_compute(size: Dim) -> bool:
    """Without a division by zero."""
    if not isinstance(size, Expr):
        return size is not None
    return all(
        all(map(_can_compute, atom.arguments))
        and (atom.function in ("", "min", "max") or _is_safe_division(atom.function, atom.arguments[1]))
        for monomial in size.terms
        for atom in monomial
    )


def _is_safe_division(function: str, divisor: Dim) -> bool:
    return function in ("//", "%") and sizes.at_most(1, divisor)


def _computed(b: GraphBuilder, size: Dim, measured: Mapping[str, Value]) -> Size:
    if not isinstance(size, Expr):
        assert size is not None
        return size
    if (atom := size.atom) is None:
        terms = (
            factor * b.product([_computed(b, Expr({(atom,): 1}), measured) for atom in monomial])
            for monomial, factor in size.terms.items()
        )
        return reduce(lambda x, y: x + y, terms)
    functions: dict[str, Callable[[Size, Size], Size]] = {
        "//": lambda x, y: x // y,
        "%": b.Mod,
        "min": b.Min,
        "max": b.Max,
    }
    arguments = (_computed(b, each, measured) for each in atom.arguments)
    return reduce(functions[atom.function], arguments) if atom.function else measured[atom.text]
