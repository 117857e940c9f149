from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import gradients, program
from ...ir.op import terminator
from ...ir.rewriting import erase, ops_below, replace
from ...support.diagnostics import CompileError
from ..building.value import AtenValue
from ..conversion.aten_to_onnx.aten_types import TypeInference
from ..derivatives.activity import is_continuous, spread
from ..derivatives.builder import GradientBuilder, is_gap, refusal_of
from ..derivatives.pieces import or_zeros
from ..derivatives.sweep import Sweep
from .functionalize import Functionalize
from .remove_dead_code import remove_dead_code


@dataclass(frozen=True)
class Differentiate(ModulePass):
    """Compute gradients in reverse mode: those of `--grad`, and the results of each `aten.grad`.

    `grad` adds to those of `--grad`, as in `grad="output:x"`. It runs `functionalize` first.
    """

    name = "differentiate"
    needs = ("inline", "specialize")

    grad: tuple[str, ...] = ()

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        gradients.request(op, self.grad)
        wanted = gradients.requested(op)
        if not wanted and not any(each.name == gradients.CALL for each in ops_below(op)):
            return
        if culprit := program.get(op, gradients.LOST):
            raise CompileError(f"{culprit} has dropped what gradients depend on; give --grad from the start")
        Functionalize().apply(ctx, op)
        b = GradientBuilder(TypeInference())
        for function in program.functions(op):
            remove_dead_code(function)
            for call in ops_below(function):
                if isinstance(call, AtenOp) and call.name == gradients.CALL:
                    _resolve(b, call)
        if wanted:
            _add_outputs(b, program.main_function(op), wanted)
        program.put(op, program.GRAD, None)
        for function in program.functions(op):
            remove_dead_code(function)
        gaps = (each for each in ops_below(op) if isinstance(each, prim.CustomOp) and is_gap(each))
        if blockers := dict.fromkeys(map(refusal_of, gaps)):
            raise CompileError(*reversed(blockers))


def _pull_back(
    b: GradientBuilder, at: Operation, seeds: Sequence[tuple[SSAValue, AtenValue]], inputs: Sequence[SSAValue]
) -> list[AtenValue]:
    """The gradients of `inputs`, given those of some outputs, from the ops that run before `at`."""
    ops, op = list[Operation](), at
    while op is not None and not isinstance(op, FuncOp):
        earlier = op.prev_op
        while earlier is not None:
            ops.append(earlier)
            earlier = earlier.prev_op
        op = op.parent_op()
    ops.reverse()
    spread(ops, varied := set(inputs))
    sweep = Sweep(b, varied)
    for output, seed in seeds:
        sweep.add(output, seed)
    sweep.back_through(ops)
    return [or_zeros(b, sweep.gradients.get(x), b.wrap(x)) for x in inputs]  # pyright: ignore


def _resolve(b: GradientBuilder, call: AtenOp) -> None:
    outputs, inputs = map(prim.items_of, call.operands[:2])
    given = b.wrap(operand) if (operand := call.operand("grad_outputs")) is not None else None
    with b.on_behalf_of(call):
        seeds = [
            (y, b.aten.ones_like(b.wrap(y)) if seed is None else b.to(seed, b.wrap(y).dtype))
            for y, seed in zip(outputs, given or [None] * len(outputs), strict=True)
        ]
        found = _pull_back(b, call, seeds, inputs)
        if not prim.constant_of(call.operand("create_graph")):
            found = [b.aten.detach(each) for each in found]
    b.insert_before(call)
    for use in list(call.result.uses):
        replace(use.operation, [each.ssa for each in found])
    erase(call)


def _add_outputs(b: GradientBuilder, main: FuncOp, wanted: Sequence[gradients.Request]) -> None:
    inputs, outputs = program.ports(main)
    end, found = terminator(main.body.block), dict[gradients.Request, SSAValue]()
    weights = {op.get("name"): op.result for op in main.body.block.ops if isinstance(op, prim.ConstantOp)}
    sources = weights | inputs
    for each in wanted:
        if each.output not in outputs or each.input not in sources or not is_continuous(sources[each.input]):
            raise CompileError(f"there is no gradient {each}")
    for name in dict.fromkeys(each.output for each in wanted):
        group, y = [each for each in wanted if each.output == name], outputs[name]
        with b.on_behalf_of(y.owner if isinstance(y.owner, Operation) else end):
            seeds = [(y, b.aten.ones_like(b.wrap(y)))]
            values = _pull_back(b, end, seeds, [sources[each.input] for each in group])
        found.update(zip(group, (each.ssa for each in values)))
        b.insert_before(end)
    later = {
        name: outputs.pop(name)
        for name in list(outputs)
        if name.removesuffix(".next") in inputs and name.endswith(".next")
    }
    outputs |= {each.name: found[each] for each in wanted} | later
    end.operands = list(outputs.values())
    program.put(main, "outputs", list(outputs))
    program.update_signature(main)
