"""Higher-order operators: branches and loops become `prim.if` and `prim.loop`, and wrappers are inlined."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from xdsl.ir import Block, SSAValue

from ...dialects import prim
from ...ir.types import BOOL, INT, TENSOR
from ...support.diagnostics import CompileError
from ...support.limits import MAX_CONDITION_NESTING
from .arithmetic import convert
from .context import Context
from .document import Json, checked, choice
from .emitter import Emitter, plain_type

_FOREVER = 2**63 - 1


class Graph(Protocol):
    """The graph that holds the operator."""

    emit: Emitter
    context: Context

    def value(self, argument: Json) -> SSAValue: ...

    def flat(self, arguments: list[Json]) -> list[SSAValue]: ...

    def inline(
        self, argument: Json, operands: Sequence[SSAValue], context: Context | None = None
    ) -> list[SSAValue]: ...


def _cond(graph: Graph, arguments: list[Json]) -> Sequence[SSAValue]:
    predicate, if_true, if_false, captured = arguments
    emit, operands = graph.emit, graph.flat([captured])
    condition = convert(emit, graph.value(predicate), BOOL)
    blocks: list[Block] = []
    results: list[SSAValue] = []
    for branch in (if_true, if_false):
        with emit.region() as block:
            results = graph.inline(branch, operands)
            emit.end(results)
        blocks.append(block)
    return emit.add(prim.IfOp.make([condition], list(map(plain_type, results)), blocks)).results


def _while_loop(graph: Graph, arguments: list[Json]) -> Sequence[SSAValue]:
    test, body, initial, captured = arguments
    emit, carried, extra = graph.emit, graph.flat([initial]), graph.flat([captured])
    in_test = replace(graph.context, conditions=graph.context.conditions + 1)
    if in_test.conditions > MAX_CONDITION_NESTING:
        raise CompileError(f"loops nest in conditions beyond the limit of {MAX_CONDITION_NESTING} levels")

    def goes_on(values: Sequence[SSAValue]) -> SSAValue:
        (predicate,) = graph.inline(test, [*values, *extra], in_test)
        return convert(emit, predicate, BOOL)

    head, types = [emit.constant(_FOREVER), goes_on(carried)], list(map(plain_type, carried))
    with emit.region([INT, *types]) as block:
        following = graph.inline(body, [*block.args[1:], *extra])
        emit.end([goes_on(following), *following])
    return emit.add(prim.LoopOp.make([*head, *carried], types, [block])).results


def _map(graph: Graph, arguments: list[Json]) -> Sequence[SSAValue]:
    body, sequences, captured = arguments
    return _scan(graph, [body, {"as_tensors": []}, sequences, captured])


def _scan(graph: Graph, arguments: list[Json]) -> Sequence[SSAValue]:
    """The body takes the carried values and a row of each sequence, and gives them and rows to stack."""
    if len(arguments) != 4:
        raise CompileError("this early form of scan is not supported; export with PyTorch 2.8 or later")
    body, *groups = arguments
    carried, sequences, extra = (graph.flat([group]) for group in groups)
    emit, types = graph.emit, list(map(plain_type, carried))
    zero, always = emit.constant(0), emit.constant(True)
    trips = emit.call("aten.size.int", INT, sequences[0], zero)
    stacks = [emit.new_list([]) for _ in choice(body)[1]["graph"]["outputs"][len(carried) :]]
    with emit.region([INT, *types]) as block:
        rows = [emit.call("aten.select.int", TENSOR, sequence, zero, block.args[0]) for sequence in sequences]
        results = graph.inline(body, [*block.args[1:], *rows, *extra])
        for stack, row in zip(stacks, results[len(carried) :], strict=True):
            emit.call("aten.append.t", stack.type, stack, row)
        emit.end([always, *results[: len(carried)]])
    loop = emit.add(prim.LoopOp.make([trips, always, *carried], types, [block]))
    return [*loop.results, *(emit.call("aten.stack", TENSOR, stack) for stack in stacks)]


def _grad_mode(graph: Graph, arguments: list[Json]) -> Sequence[SSAValue]:
    _, body, *operands = arguments
    return graph.inline(body, graph.flat(operands))


def _autocast(graph: Graph, arguments: list[Json]) -> Sequence[SSAValue]:
    device, _, enabled, _, body, *operands = arguments
    devices, named = graph.context.autocast, {checked(choice(device)[1], str)}
    context = replace(graph.context, autocast=devices | named if choice(enabled)[1] else devices - named)
    return graph.inline(body, graph.flat(operands), context)


HIGHER_ORDER: dict[str, Callable[[Graph, list[Json]], Sequence[SSAValue]]] = {
    "cond": _cond,
    "while_loop": _while_loop,
    "map_impl": _map,
    "scan": _scan,
    "wrap_with_set_grad_enabled": _grad_mode,
    "wrap_with_autocast": _autocast,
}
