from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...analysis import memory_layout, stages
from ...analysis.typed import describe_value
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import gradients, program, types
from ...ir.op import terminator
from ...ir.rewriting import erase, ops_below, replace
from ...ir.scopes import blocker_at, refusal_at
from ...ir.traits import Draws
from ...support.diagnostics import Blocker, CompileError
from ..conversion.aten_to_onnx.aten_types import TypeInference
from ..decompositions.expanding import expand
from ..decompositions.table import find_decomposition
from ..derivatives.activity import followed_operands, is_continuous, spread
from ..derivatives.adjoints import Adjoint, cleaned, nothing, plus
from ..derivatives.builder import GradientBuilder, refusal_of
from ..derivatives.ledger import Ledger
from ..derivatives.requests import Wanted, find_wanted
from ..derivatives.sweep import sweep
from .functionalize import Functionalize
from .remove_dead_code import RemoveDeadCode


@dataclass(frozen=True)
class Differentiate(ModulePass):
    """Compute [gradients](gradients.md) in reverse mode: those of `--grad`, and those of each `aten.grad`.

    `grad` adds to the former, as in `grad="output:x"`. The ops that are there stay, and each new one has the
    scope of the op that it differentiates. An op without a derivative is refused if a gradient flows through
    it. It runs `functionalize` first.
    """

    name = "differentiate"
    needs = ("inline", "specialize")

    grad: tuple[str, ...] = ()

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        gradients.request(op, self.grad)
        if not stages.wants_gradients(op):
            return
        if stages.is_past_aten(op) or not stages.is_pytorch(op):
            raise CompileError("differentiate needs a PyTorch program that has not been lowered to ONNX")
        if culprit := program.get(op, gradients.LOST):
            raise CompileError(
                f"{culprit} has dropped what gradients depend on, such as a detach or the slope at a kink; "
                "start from the model, with --grad"
            )
        Functionalize().apply(ctx, op)
        RemoveDeadCode().apply(ctx, op)
        b = GradientBuilder(TypeInference())
        _require_layouts(b, op)
        _spell_out_draws(op)
        untyped = _untyped(b, op)
        for call in ops_below(op):
            if isinstance(call, AtenOp) and call.name == gradients.CALL:
                _resolve(b, call)
        if wanted := find_wanted(op):  # Only now, since an output may be the result of a call.
            _add_outputs(b, program.main_function(op), wanted)
        program.put(op, program.GRAD, None)
        RemoveDeadCode().apply(ctx, op)
        for function in program.functions(op):
            program.update_signature(function)
        if blockers := dict.fromkeys(filter(None, map(refusal_of, reversed(ops_below(op))))):
            raise CompileError(*(untyped or blockers))


def _require_layouts(b: GradientBuilder, module: ModuleOp) -> None:
    """The gradient of `as_strided` relies on its input's layout too, and may outlive the op."""
    if blind := memory_layout.blind_reads(module, b.inference):
        in_order = filter(blind.__contains__, ops_below(module))
        raise CompileError(*(blocker_at(op, memory_layout.NOT_ADDRESSABLE) for op in in_order))


def _spell_out_draws(module: ModuleOp) -> None:
    """A gradient needs the very mask that a dropout has drawn, so that must be a value of the program."""

    def is_noisy(op: Operation) -> bool:
        return Draws.holds(op) and any(map(is_continuous, followed_operands(op)))

    def names() -> set[str]:
        return {op.name for op in ops_below(module) if is_noisy(op) and find_decomposition(op.name)}

    while expand(module, TypeInference(), names().__contains__, among=is_noisy, is_required=lambda _: False):
        pass


def _untyped(b: GradientBuilder, module: ModuleOp) -> list[Blocker]:
    """Why ops of the model have no types. The gradients that fail for want of those say nothing more."""
    found: list[Blocker] = []
    for op in ops_below(module):
        if isinstance(op, AtenOp) and op.name != gradients.CALL and types.TENSOR in op.result_types:
            try:
                operands = [*map(describe_value, op.operands)]
            except CompileError:
                continue
            try:
                b.inference.results(op.name, operands, len(op.results))
            except CompileError as error:
                found += refusal_at(op, error).blockers
    return found


def _pull_back(
    b: GradientBuilder, at: Operation, seeds: Sequence[tuple[SSAValue, SSAValue]], inputs: Sequence[SSAValue]
) -> list[SSAValue]:
    """The gradients of `inputs`, given those of some outputs, from the ops that run before `at`."""
    ops, op = list[Operation](), at
    while op is not None and not isinstance(op, FuncOp):
        if op.prev_op is None:
            op = op.parent_op()
        else:
            ops.append(op := op.prev_op)
    ops.reverse()
    spread(ops, varied := set(inputs))
    ledger = Ledger(b, varied)
    for output, seed in seeds:
        ledger.add(output, Adjoint(seed))
    sweep(ledger, ops)
    return [cleaned(b, ledger.get(x) or nothing(b, x)) for x in inputs]


def _ones(b: GradientBuilder, output: SSAValue) -> SSAValue:
    return b.call("aten.ones_like", output, type=output.type)


def _resolve(b: GradientBuilder, call: AtenOp) -> None:
    operands = [call.operand(name) for name in ("outputs", "inputs", "grad_outputs", "create_graph")]
    outputs, inputs, given, keeps_graph = operands
    users = [use.operation for use in call.result.uses]
    lists = [x for x in (outputs, inputs, given) if x is not None and x.type != types.NONE]
    if not all(isinstance(x.owner, prim.ListOp) for x in lists) or not all(
        isinstance(each, prim.UnpackOp) and len(each.results) == len(prim.items_of(lists[1]))
        for each in users
    ):
        raise CompileError(blocker_at(call, "needs lists of known length, and a prim.unpack of its result"))
    if keeps_graph is not None and not isinstance(keeps_graph.owner, prim.ConstantOp):
        raise CompileError(blocker_at(call, "its argument 'create_graph' must be known when converting"))
    outputs, inputs, *rest = map(prim.items_of, lists)
    if rest and len(rest[0]) != len(outputs):
        raise CompileError(blocker_at(call, f"has {len(rest[0])} grad_outputs for {len(outputs)} outputs"))
    with b.on_behalf_of(call):
        seeds = [
            (y, _seed(b, y, seed)) for y, seed in zip(outputs, rest[0] if rest else [None] * len(outputs))
        ]
        found = _pull_back(b, call, seeds, inputs)
        if not prim.constant_of(keeps_graph):
            found = [b.call("aten.detach", each, type=each.type) for each in found]
    b.insert_before(call)
    for unpack in users:
        replace(unpack, found)
    erase(call)


def _seed(b: GradientBuilder, output: SSAValue, given: SSAValue | None) -> SSAValue:
    if given is None or given.type == types.NONE:
        return _ones(b, output)
    return b.cast(given, dtype) if (dtype := types.dtype_of(output)) else given


def _add_outputs(b: GradientBuilder, main: FuncOp, wanted: Sequence[Wanted]) -> None:
    end, found = terminator(main.body.block), dict[str, SSAValue]()
    for output in dict.fromkeys(each.output for each in wanted):
        group = [each for each in wanted if each.output is output]
        sources = [x for each in group for x in each.sources]
        with b.on_behalf_of(output.owner if isinstance(output.owner, Operation) else end):
            of_source = dict(zip(sources, _pull_back(b, end, [(output, _ones(b, output))], sources)))
            for each in group:
                terms = (Adjoint(of_source[x]) for x in each.sources)
                found[each.name] = reduce(lambda x, y: plus(b, x, y), terms).value
        b.insert_before(end)
    inputs, outputs = program.ports(main)
    following = {f"{name}.next" for name in inputs}
    own = {name: value for name, value in outputs.items() if name not in following}
    outputs = own | {each.name: found[each.name] for each in wanted} | outputs
    end.operands = list(outputs.values())
    program.put(main, "outputs", list(outputs))
