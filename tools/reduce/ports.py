"""Adding and removing the inputs and results of a function, with the attributes that name them."""

from collections.abc import Collection, Sequence
from itertools import count

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue

from ...analysis.liveness import with_effects
from ...ir import program
from ...ir.op import terminator, yielded
from ...ir.rewriting import add_operand, erase_unused


def _add_name(function: FuncOp, attribute: str) -> None:
    if names := program.names(function, attribute):
        name = next(name for number in count() if (name := f"{attribute[:-1]}_{number}") not in names)
        program.put(function, attribute, [*names, name])


def add_input(function: FuncOp, type: Attribute) -> SSAValue:
    _add_name(function, "inputs")
    return function.body.block.insert_arg(type, len(function.body.block.args))


def add_result(function: FuncOp, value: SSAValue) -> None:
    if not yielded(function.body.block):
        program.put(function, "outputs", None)
    _add_name(function, "outputs")
    end = terminator(function.body.block)
    add_operand(end, value)
    if program.get(function, "ends_in_checks") and len(end.operands) > 1:
        end.operands = [*end.operands[:-2], value, end.operands[-2]]


def results(module: ModuleOp) -> list[tuple[FuncOp, int]]:
    return [(each, i) for each in program.functions(module) for i in range(len(yielded(each.body.block)))]


def drop_results(module: ModuleOp, dropped: Collection[tuple[FuncOp, int]]) -> None:
    for function in program.functions(module):
        remove_results(function, [position for each, position in dropped if each is function])
    tidy(module)


def remove_results(function: FuncOp, positions: Sequence[int]) -> None:
    end = terminator(function.body.block)
    if len(end.operands) - 1 in positions:
        program.put(function, "ends_in_checks", None)
    end.operands = [x for i, x in enumerate(end.operands) if i not in positions]
    program.put(
        function,
        "outputs",
        [x for i, x in enumerate(program.names(function, "outputs")) if i not in positions],
    )


def tidy(module: ModuleOp) -> None:
    """Remove the ops and inputs that nothing uses any more."""
    for function in program.functions(module):
        needed = with_effects(function.walk())
        erase_unused(function, lambda op, needed=needed: op not in needed)
        body, names = function.body.block, program.input_names(function)
        kept = [name for name, argument in zip(names, body.args) if argument.first_use]
        for argument in [each for each in body.args if not each.first_use]:
            body.erase_arg(argument)
        states = [name for name in kept if f"{name}.next" in program.names(function, "outputs")]
        for attribute, wanted in (("inputs", kept), ("nameless", kept), ("states", states)):
            program.put(function, attribute, [x for x in program.names(function, attribute) if x in wanted])
        for attribute in ("defaults", "placements"):
            program.put(
                function, attribute, [x for x in program.entries(function, attribute) if x[0] in kept]
            )
        program.update_signature(function)
