"""`specialize`: an abstract interpreter. `core` is the machinery, and `handlers` teach it ops."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from ....analysis.memory_layout import step_to
from ....analysis.stages import wants_gradients
from ....dialects.aten.layouts import Rule
from ....dialects.onnx.matching import target_opset
from ....ir import gradients, program
from ....ir.op import yielded
from ....ir.rewriting import ops_below
from ....ir.scopes import scope_of, source_of
from ....ir.sizes import Expr
from ....ir.traits import written_operands
from ....ir.types import dtype_of, shape_of
from ....support.diagnostics import BlockerKind, CompileError
from ...conversion.aten_to_onnx.aten_types import TypeInference
from ..remove_dead_code import remove_dead_code
from ..set_mode import SetMode
from .entry.spec_names import name_specs
from .handlers.gradient_flags import STEERING_AUTOGRAD
from .handlers.squeezing import Ranks
from .run import Run, Source
from .state.ports import StatePlan
from .state.traced_constants import name_constants

_MOST_RUNS = 50


@dataclass(frozen=True)
class Specialize(ModulePass):
    """Bind the input specs to `main`, and compute all that follows from them.

    Types, sizes and constants go forward; decided branches fold, and short loops unroll; objects, tuples,
    dicts and lists of known length dissolve; attributes that the call changes become inputs and outputs.
    What remains is aten ops on tensors and numbers, `prim.if` and `prim.loop`. Writes to tensors stay.
    An assertion that the specs do not settle, or a branch that can only raise, becomes a `prim.check`.
    An op that cannot be lowered gives `!prim.tensor`, and is reported later unless it turns out dead.
    A declared type that is more exact than the inferred one is kept.
    If the module asks for only some outputs, they get their full names there, and the others need no type.
    """

    name = "specialize"
    needs = ("inline",)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        SetMode().apply(ctx, op)
        main = program.main_function(op)
        specs = name_specs(main, program.specs(op), program.specs(op, program.RECORDED))
        ops = ops_below(main)
        if not wants_gradients(op) and any(each.name in STEERING_AUTOGRAD for each in ops):
            gradients.note_loss(op, self.name)
        new, kept = _specialized(Source(op, main, specs, name_constants(main, ops), ops, TypeInference()))
        program.put(op, program.OUTPUTS, kept)
        op.body.block.insert_op_before(new, main)
        main.detach()
        if any(isinstance(size, Expr) and not size.name for x in program.specs(op) for size in x.shape):
            program.put(op, program.FORMULAS, True)
        program.put(op, program.SPECS, None)
        program.put(op, program.RECORDED, None)
        remove_dead_code(new)


def _specialized(source: Source) -> tuple[FuncOp, list[str]]:
    """A rank is assumed, under a check, or else split on, only if the model would not convert otherwise."""
    ranks = Ranks()
    while True:
        try:
            run = _last_run(source, ranks)
            new = run.function()
            if not (bolder := _bolder(ranks)) or not _lacks_ranks(source.module, run, new, bolder):
                return new, run.kept
        except CompileError:
            if not (bolder := _bolder(ranks)):
                raise
        ranks = bolder


def _bolder(ranks: Ranks) -> Ranks | None:
    if ranks.are_open and not ranks.are_assumed:
        return Ranks(are_assumed=True)
    return Ranks(ranks.are_assumed, are_split=True) if ranks.may_split and not ranks.are_split else None


def _lacks_ranks(module: ModuleOp, run: Run, function: FuncOp, bolder: Ranks) -> bool:
    """Whether something that a result needs has failed, perhaps for want of a rank, or will."""
    remove_dead_code(function)
    alive = {(scope_of(op), source_of(op)) for op in ops_below(function)}
    failed = {(x.scope, x.source) for x in run.emitter.failures if x.kind is not BlockerKind.NO_LOWERING}
    if not alive.isdisjoint(failed):
        return True
    if bolder.are_split:
        return any(_is_part_of_any_rank(x) for op in ops_below(function) for x in written_operands(op))
    return _needs_ranks_later(module, function)


def _is_part_of_any_rank(view: SSAValue) -> bool:
    """A write to it must be scattered back, which takes the rank."""
    while shape_of(view) is None and (step := step_to(view)) and step.sources:
        if step.rule not in (Rule.SAME, Rule.RESHAPE):
            return True
        view = step.sources[0]
    return False


def _last_run(source: Source, ranks: Ranks) -> Run:
    """Interpret `main` until the plan of its state stands."""
    plan = StatePlan()
    runs = (Run(source, plan, ranks) for _ in range(_MOST_RUNS))
    if (run := next(filter(Run.attempt, runs), None)) is None:
        raise CompileError("the types of the model's state do not settle; give each a spec")
    return run


def _needs_ranks_later(module: ModuleOp, function: FuncOp) -> bool:
    """Whether a rank is unknown where a write needs it, or an output in an opset without Optional."""
    needing = [x for op in ops_below(function) for x in written_operands(op)]
    if target_opset(module) not in program.OPSETS_WITH_OPTIONAL:
        needing += yielded(function.body.block)
    return any(dtype_of(x) is not None and shape_of(x) is None for x in needing)
