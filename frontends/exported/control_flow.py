"""Higher-order operators: branches and loops become `prim.if` and `prim.loop`, and wrappers are inlined."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from xdsl.ir import Block, SSAValue

from ...dialects import aten, prim
from ...ir.types import BOOL, INT, TENSOR
from ...support.diagnostics import CompileError
from ...support.limits import MAX_CONDITION_NESTING
from .arguments import decode
from .arithmetic import convert
from .batches import Batch
from .context import Context
from .document import Json
from .emitter import Emitter, plain_type
from .origins import Reuse
from .stacks import Stack

_FOREVER = 2**63 - 1


class Graph(Protocol):
    """The graph that holds the operator."""

    emit: Emitter
    context: Context

    def value(self, argument: Json) -> SSAValue: ...

    def flat(self, arguments: Sequence[Json]) -> list[SSAValue]: ...

    def inline(
        self, argument: Json, operands: Sequence[SSAValue], context: Context | None = None
    ) -> list[SSAValue]: ...

    def inline_on_rows(
        self, argument: Json, rows: Sequence[SSAValue], others: Sequence[SSAValue]
    ) -> list[Batch]: ...


def _cond(graph: Graph, predicate: Json, if_true: Json, if_false: Json, captured: Json) -> Sequence[SSAValue]:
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


def _while_loop(graph: Graph, test: Json, body: Json, initial: Json, captured: Json) -> Sequence[SSAValue]:
    emit, carried, extra = graph.emit, graph.flat([initial]), graph.flat([captured])
    in_test = replace(graph.context, conditions=graph.context.conditions + 1)
    if in_test.conditions > MAX_CONDITION_NESTING:
        raise CompileError(f"loops nest in conditions beyond the limit of {MAX_CONDITION_NESTING} levels")

    def goes_on(values: Sequence[SSAValue]) -> SSAValue:
        if len(results := graph.inline(test, [*values, *extra], in_test)) != 1:
            raise test.damaged("does not give one condition")
        return convert(emit, results[0], BOOL)

    head, types = [emit.constant(_FOREVER), goes_on(carried)], list(map(plain_type, carried))
    with emit.region([INT, *types]) as block:
        following = graph.inline(body, [*block.args[1:], *extra])
        emit.end([goes_on(following), *following])
    return emit.add(prim.LoopOp.make([*head, *carried], types, [block])).results


def _map(graph: Graph, body: Json, scanned: Json, captured: Json) -> Sequence[SSAValue]:
    return _scan(graph, body, Json({"as_tensors": []}, "initial"), scanned, captured)


def _scan(graph: Graph, body: Json, initial: Json, scanned: Json, captured: Json) -> Sequence[SSAValue]:
    """The body takes the carried values and a row of each sequence, and gives them and rows to stack."""
    carried, sequences, extra = (graph.flat([group]) for group in (initial, scanned, captured))
    emit, types = graph.emit, list(map(plain_type, carried))
    zero, always = emit.constant(0), emit.constant(True)
    if not sequences:
        raise scanned.damaged("has nothing to scan over")
    trips = emit.call("aten.size.int", INT, sequences[0], zero)
    inner = body.choice()[1]["graph"]
    stacks = [Stack(emit, inner, decode(row)) for row in inner["outputs"].items()[len(carried) :]]
    with emit.region([INT, *types]) as block:
        rows = [emit.call("aten.select.int", TENSOR, sequence, zero, block.args[0]) for sequence in sequences]
        results = graph.inline(body, [*block.args[1:], *rows, *extra])
        if len(results) != len(carried) + len(stacks):
            raise body.damaged("does not give one value for each of its outputs")
        for stack, row in zip(stacks, results[len(carried) :]):
            stack.append(row)
        emit.end([always, *results[: len(carried)]])
    loop = emit.add(prim.LoopOp.make([trips, always, *carried], types, [block]))
    return [*loop.results, *(stack.whole() for stack in stacks)]


def _associative_scan(graph: Graph, combine: Json, scanned: Json, captured: Json) -> Sequence[SSAValue]:
    """Each trip combines every row with the one `reach` before it, and doubles that."""
    emit, sequences, extra = graph.emit, graph.flat([scanned]), graph.flat([captured])
    if not sequences:
        raise scanned.damaged("has nothing to scan over")
    zero, one, types = emit.constant(0), emit.constant(1), [INT, *map(plain_type, sequences)]
    length = emit.call("aten.size.int", INT, sequences[0], zero)
    head = [emit.constant(_FOREVER), emit.call("aten.lt.int", BOOL, one, length), one, *sequences]
    with emit.region([INT, *types]) as block:
        _, reach, *totals = block.args
        count = emit.call("aten.sub.int", INT, length, reach)
        rows = [emit.call("aten.narrow", TENSOR, x, zero, at, count) for at in (zero, reach) for x in totals]
        if len(results := graph.inline_on_rows(combine, rows, extra)) != len(totals):
            raise combine.damaged("does not give one value for each sequence")
        following = [
            emit.call("aten.slice_scatter", TENSOR, old, new.spread(emit, {0: count}).value, zero, reach)
            for old, new in zip(totals, results)
        ]
        doubled = emit.call("aten.add.int", INT, reach, reach)
        emit.end([emit.call("aten.lt.int", BOOL, doubled, length), doubled, *following])
    ends = emit.add(prim.LoopOp.make(head, types, [block])).results[1:]
    return [emit.call("aten.clone", TENSOR, end) for end in ends]


def _grad_mode(graph: Graph, enabled: Json, body: Json, *operands: Json) -> Sequence[SSAValue]:
    emit, set_mode = graph.emit, aten.op_class("aten.set_grad_enabled")
    before = emit.call("aten.is_grad_enabled", BOOL)
    emit.add(set_mode.make([convert(emit, graph.value(enabled), BOOL)]))
    results = graph.inline(body, graph.flat(operands))
    emit.add(set_mode.make([before]))
    return results


def _autocast(
    graph: Graph, device: Json, _dtype: Json, enabled: Json, _cache: Json, body: Json, *operands: Json
) -> Sequence[SSAValue]:
    devices, named = graph.context.autocast, {device.choice()[1].of(str)}
    devices = devices | named if enabled.choice()[1].value else devices - named
    context = replace(graph.context, autocast=devices)
    return graph.inline(body, graph.flat(operands), context)


def _region(graph: Graph, body: Json, name: Json, *operands: Json) -> Sequence[SSAValue]:
    """`nested_compile_region` only tells PyTorch's compiler what it may compile once."""
    scope = graph.emit.origin.scope
    reuse = Reuse(graph.context.first_calls.setdefault(str(name.choice()[1].value), scope), scope)
    return graph.inline(body, graph.flat(operands), replace(graph.context, reuse=reuse))


HIGHER_ORDER: dict[str, Callable[..., Sequence[SSAValue]]] = {
    "cond": _cond,
    "while_loop": _while_loop,
    "map_impl": _map,
    "scan": _scan,
    "associative_scan": _associative_scan,
    "wrap_with_set_grad_enabled": _grad_mode,
    "wrap_with_autocast": _autocast,
    "invoke_subgraph": _region,
}
"""Each takes the graph, and then the operator's own arguments."""
