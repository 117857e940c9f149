"""`torch.autograd.grad`. Here it is decided which inputs are used, and `differentiate` does the rest."""

from collections.abc import Sequence
from typing import TypeAlias

from xdsl.ir import Operation

from .....analysis.history import TWO_NAMES, Link, may_hand_on
from .....analysis.typed import Typed
from .....dialects import prim
from .....dialects.aten import AtenOp, op_class
from .....ir import gradients, program, sizes, types
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.compounds import flattened, items_of, swapped
from ..core.interpreter import Interpreter
from ..core.raising import Raised
from ..core.table import handles
from ..core.values import Opaque, Runtime, Undecided, Value, expect, tensor_facts
from .recording import Recorder

_Tensors: TypeAlias = Sequence[Runtime]
_KEPT_HISTORY = (
    "may return one of its grad_outputs itself, which keeps its history even without create_graph; "
    "detach() that tensor first"
)
_UNUSED = "an input of autograd.grad was not used in the graph; set allow_unused=True"


@handles(gradients.CALL)
def grad(interpreter: Interpreter, b: Builder, recorder: Recorder, op: AtenOp, *operands: Value) -> Value:
    arguments = [*map(flattened, operands), *(x.default for x in op.schema.arguments[len(operands) :])]
    for item in items_of(arguments):
        if isinstance(item, Opaque):
            raise item.refusal()
        if isinstance(item, Undecided):
            return b.on_undecided(
                item, 1, lambda new, old=item: interpreter.apply(op, swapped(arguments, old, new))
            )[0]
    outputs, inputs = _tensors(arguments[0]), _tensors(arguments[1])
    seeds = _listed(arguments[2]) if arguments[2] else list[Value](None for _ in outputs)
    if len(seeds) != len(outputs):
        raise Raised(op, f"got {len(outputs)} tensors and {len(seeds)} gradients")
    is_resolved = op.result.type == types.ListType(types.TENSOR) or types.dtype_of(op.result) is not None

    def taken(create_graph: bool, allow_unused: bool) -> Value:
        used = [Link.SURELY] * len(inputs)
        if not is_resolved:
            _require_fit(b, recorder, op, outputs, inputs, seeds)
            if not create_graph:
                _require_no_kept_history(b, recorder, outputs, inputs, seeds)
            used = [_use_of(b, recorder, op, outputs, x, allow_unused) for x in inputs]
        found = iter(_call(b, op, outputs, [x for x, y in zip(inputs, used) if y], seeds, create_graph))
        unused = None if allow_unused else Raised(op, _UNUSED)
        return b.heap.box([_if_used(b, next(found), link, unused) if link else None for link in used])

    def with_graph(create_graph: bool) -> Value:
        return b.select(arguments[5], lambda: taken(create_graph, True), lambda: taken(create_graph, False))

    return b.select(arguments[4], lambda: with_graph(True), lambda: with_graph(False))


def _listed(value: Value) -> list[Value]:
    if not isinstance(value, list):
        raise CompileError("takes a list whose length is known only at run time; stack its tensors")
    return value


def _tensors(value: Value) -> _Tensors:
    return [expect(each, Runtime) for each in _listed(value)]


def _require_fit(
    b: Builder, recorder: Recorder, op: Operation, outputs: _Tensors, inputs: _Tensors, seeds: Sequence[Value]
) -> None:
    links = recorder.links([*map(b.emitter.ssa, (*outputs, *inputs))])
    for i, (output, seed) in enumerate(zip(outputs, seeds)):
        if not links[i] and recorder.flag(output) is False:
            raise Raised(op, f"output {i} of autograd.grad does not require a gradient")
        if seed is None:
            is_scalar = b.emit("aten.eq.int", b.emit("aten.numel", output), 1)
            b.require(is_scalar, True, Raised(op, "grad can be implicitly created only for scalar outputs"))
        elif _shapes_differ(output, seed):
            raise Raised(op, f"grad_outputs[{i}] does not have the shape of its output")
    for i, (tensor, link) in enumerate(zip(inputs, links[len(outputs) :])):
        flag = link is Link.SURELY or recorder.own_flag(b.emitter.ssa(tensor))
        if isinstance(flag, Opaque):
            raise flag.refusal()
        unflagged = Raised(op, f"input {i} of autograd.grad does not require a gradient")
        b.require(flag or bool(link), True, unflagged)


def _require_no_kept_history(
    b: Builder, recorder: Recorder, outputs: _Tensors, inputs: _Tensors, seeds: Sequence[Value]
) -> None:
    ssa = b.emitter.ssa
    for output, seed in zip(outputs, seeds):
        if isinstance(seed, Runtime) and recorder.links([ssa(seed)])[0]:
            ops = list(b.emitter.so_far())
            if any(may_hand_on(ops, ssa(output), ssa(x)) for x in inputs):
                raise CompileError(_KEPT_HISTORY)


def _shapes_differ(*tensors: Value) -> bool:
    first, second = (facts and facts.shape for facts in map(tensor_facts, tensors))
    if first is None or second is None:
        return False
    return len(first) != len(second) or any(map(sizes.differ, first, second))


def _use_of(
    b: Builder, recorder: Recorder, op: Operation, outputs: _Tensors, tensor: Runtime, allow_unused: bool
) -> Link:
    values, source = [*map(b.emitter.ssa, outputs)], b.emitter.ssa(tensor)
    links = recorder.links(values, source)
    if not any(links) and recorder.may_use_other_name(values, source):
        raise CompileError(TWO_NAMES)
    if not any(links) and not allow_unused:
        raise Raised(op, _UNUSED)
    if any(Link.SURELY in link for link in links):
        return Link.SURELY
    return Link.MAYBE if any(links) else Link.NONE


def _if_used(b: Builder, gradient: Value, link: Link, unused: Raised | None) -> Value:
    """In a run that does not use the input, the gradient is None, or else the call raises `unused`."""
    if link is Link.SURELY:
        return gradient
    operands = [*map(b.emitter.ssa, (gradient, unused is not None))]
    question = b.emitter.place(op_class(gradients.IS_USED).make(operands, [types.BOOL]))
    is_used = b.heap.runtime(question.result, Typed.of_type(types.BOOL))
    if unused is None:
        return b.select(is_used, lambda: gradient, lambda: None)
    b.require(is_used, True, unused)
    return gradient


def _call(
    b: Builder, op: AtenOp, outputs: _Tensors, inputs: _Tensors, seeds: list[Value], create_graph: bool
) -> list[Value]:
    emitter, listed = b.emitter, types.ListType(types.TENSOR)
    if not inputs:
        return []
    given = emitter.list_of(seeds, types.ListType(types.OptionalType(types.TENSOR)))
    operands = [
        emitter.list_of(outputs),
        emitter.list_of(inputs),
        given,
        *map(emitter.ssa, (None, create_graph)),
    ]
    call = emitter.place(op.make(operands, [listed]))
    results = emitter.place(prim.UnpackOp.make(call.results, [emitter.ssa(x).type for x in inputs])).results
    # A gradient may be a seed itself, so a write to it ends what is known of that seed's contents.
    known = frozenset(m for x in seeds if isinstance(x, Runtime) for m in x.memories if not m.attribute)
    return [
        b.heap.runtime(new, x.typed and x.typed.without_contents, known) for new, x in zip(results, inputs)
    ]


@handles("aten.detach")
def detach(b: Builder, op: AtenOp, tensor: Value) -> Value:
    """One that an earlier run of this pass has doubted stays so."""
    if (doubt := op.get(gradients.DOUBT)) is None:
        return NotImplemented
    result = b.tensor(op.name, tensor)
    if isinstance(new := b.emitter.ssa(result).owner, AtenOp):
        program.put(new, gradients.DOUBT, doubt)
    return result


@handles("aten.retain_grad")
def retain_grad(tensor: Value) -> None:
    """It matters only to `backward`."""


@handles("aten.backward.*")
def backward(*operands: Value) -> Value:
    raise CompileError(
        "adds to the .grad of tensors, which a file cannot hold; "
        "write torch.autograd.grad([y], [x])[0] for y.backward() and x.grad"
    )
