"""Finding the outputs, inputs and weights that `--grad` names."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, SSAValue

from ...dialects import prim
from ...ir import gradients, program, types
from ...ir.rewriting import ops_below
from ...ir.tensors import tensor_data
from ...support.diagnostics import CompileError
from .activity import is_continuous

_MOST_LISTED = 8


class Wanted(NamedTuple):
    """A further output. There are several `sources` if several constants stand for one weight."""

    name: str
    output: SSAValue
    sources: list[SSAValue]


def find_wanted(module: ModuleOp) -> list[Wanted]:
    if not (requests := gradients.requested(module)):
        return []
    main = program.main_function(module)
    inputs, outputs = program.ports(main)
    renamed = dict(zip(program.names(module, program.OUTPUT_NAMES), outputs.values()))
    inputs |= _renamed_inputs(module, inputs)
    weights, found, faults = _weights(main), list[Wanted](), list[str]()
    for request in requests:
        try:
            if request.name in outputs:
                raise CompileError(f"there is an output {request.name} already")
            output = _output(request.output, outputs | renamed)
            found.append(Wanted(request.name, output, _sources(main, request.input, inputs, weights)))
        except CompileError as error:
            faults.append(f"--grad {request}: {error}")
    if faults:
        raise CompileError(*faults)
    return found


def _renamed_inputs(module: ModuleOp, inputs: Mapping[str, BlockArgument]) -> dict[str, BlockArgument]:
    """Only those whose position is final: state with a default may yet turn out to reach no result."""
    defaults = program.pairs(program.main_function(module), "defaults")
    final = () if program.EXTRACT in module.attributes else takewhile(lambda x: x not in defaults, inputs)
    return {new: inputs[old] for new, old in zip(program.names(module, program.INPUT_NAMES), final)}


def _weights(main: FuncOp) -> dict[str, list[prim.ConstantOp]]:
    found: dict[str, list[prim.ConstantOp]] = {}
    for op in ops_below(main):
        if isinstance(op, prim.ConstantOp) and op.get("name") and tensor_data(op.value):
            for name in (op.get("name"), *op.get(gradients.TIED, ()), *op.get(gradients.TWINS, ())):
                found.setdefault(name, []).append(op)
    return found


def _output(name: str, outputs: Mapping[str, SSAValue]) -> SSAValue:
    if name not in outputs:
        raise CompileError(f"the model has no output '{name}'; it has {_listed(name, outputs)}")
    return _of_floats(name, outputs[name])


def _sources(
    main: FuncOp, name: str, inputs: Mapping[str, SSAValue], weights: Mapping[str, list[prim.ConstantOp]]
) -> list[SSAValue]:
    if name in inputs:
        return [_of_floats(name, inputs[name])]
    if name not in weights:
        known = f"; its inputs are {_listed(name, inputs)}" * bool(inputs)
        known += f"; it reads {_listed(name, weights)}" * bool(weights)
        raise CompileError(f"the model has no input '{name}', and reads no such weight{known}")
    body = main.body.block
    for op in weights[name]:
        if twins := op.get(gradients.TWINS):
            raise CompileError(
                f"{', '.join([op.get('name'), *twins])} are different tensors in the same memory, which the "
                "program does not tell apart; tie them, or give each a clone()"
            )
        if op.parent is not body:  # Its gradient must leave the branch or the loop.
            op.detach()
            assert body.first_op is not None
            body.insert_op_before(op, body.first_op)
    return [_of_floats(name, op.result) for op in weights[name]]


def _of_floats(name: str, value: SSAValue) -> SSAValue:
    if not types.is_tensor(value.type):
        raise CompileError(f"'{name}' is no tensor, but a {value.type}")
    if not is_continuous(value):
        raise CompileError(f"'{name}' is {types.tensor_info(value.type)}, and only floats have gradients")
    return value


def _listed(wanted: str, names: Iterable[str]) -> str:
    names = list(names)
    if len(names) <= _MOST_LISTED:
        return ", ".join(names)
    return f"{', '.join(get_close_matches(wanted, names, 3, 0))} and {len(names) - 3} more"
