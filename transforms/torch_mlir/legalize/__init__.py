from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ....analysis import memory_layout
from ....analysis.typed import describe_value
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import program, types
from ....ir.rewriting import ops_below, rewrite
from ....support.diagnostics import BlockerKind, CompileError, InternalError
from ....targets import iree
from ....targets.iree.operators import OPERATORS
from ...conversion.aten_to_onnx.aten_types import TypeInference
from ...decompositions.expanding import expand
from ...decompositions.table import find_decomposition, plugged_in
from ...torch.remove_dead_code import remove_dead_code
from ...torch.scalar_type_analysis import ScalarTypeAnalysis
from . import elementwise, guards, indexing, numbers, products, reductions, shapes, structure, windows
from .respelling import RENAMED, respell
from .rules import Builder, Rules

_RULES = Rules(
    each
    for family in (elementwise, indexing, numbers, products, reductions, shapes, structure, windows)
    for each in family.rule.items()
)
_MOST_ROUNDS = 64


@dataclass(frozen=True)
class TorchMlirLegalize(ModulePass):
    """Leave only ops that IREE compiles to PyTorch's values, or report all those that have no such form.

    The others are respelled or decomposed. Inputs and results that are numbers become tensors.
    """

    name = "torch-mlir-legalize"
    needs = ("inline", "specialize", "functionalize", "differentiate")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main, b = program.main_function(op), Builder(TypeInference())
        remove_dead_code(main)
        _require_sound(op, b)
        structure.hold_ports_in_tensors(b, main)
        for _ in range(_MOST_ROUNDS):
            ScalarTypeAnalysis().apply(ctx, op)
            # Guards come last, since what replaces an op would need them again.
            if not (_replace(op, b) or _decompose(op, b) or _guard(op, b)):
                break
            remove_dead_code(main)
        else:
            raise InternalError("the rules for torch-mlir undo each other")
        remove_dead_code(main)
        structure.require_f64(b, main)
        if blockers := iree.blockers(main):
            raise CompileError(*blockers)


def _require_sound(module: ModuleOp, b: Builder) -> None:
    """Refuse what PyTorch rejects, and what depends on an order in memory that the rules would lose."""
    blind = memory_layout.blind_reads(module, b.inference)

    def pattern(b: Builder, op: Operation) -> None:
        if op in blind:
            raise CompileError(memory_layout.NOT_ADDRESSABLE)
        if isinstance(op, AtenOp) and types.TENSOR in op.result_types:
            try:
                b.inference.results(op.name, [describe_value(x) for x in op.operands], len(op.results))
            except CompileError as error:
                if error.blockers[0].kind is BlockerKind.INVALID:
                    raise

    rewrite(module, b, pattern)


def _replace(module: ModuleOp, b: Builder) -> bool:
    def pattern(b: Builder, op: Operation) -> list[SSAValue] | None:
        if (shorter := b.attempt(numbers.shortcut.get(op.name), op)) is not None:
            return shorter
        if iree.obstacle(op) is None or plugged_in(prim.operator_name(op)):
            return None
        rules = numbers.arithmetic, respell, _RULES.get(op.name)
        return next((found for rule in rules if (found := b.attempt(rule, op)) is not None), None)

    return rewrite(module, b, pattern)


def _decompose(module: ModuleOp, b: Builder) -> bool:
    stuck = {op for op in ops_below(module) if iree.obstacle(op)}
    names = set(map(prim.operator_name, stuck))

    def is_chosen(name: str) -> bool:
        is_wanted = name in names or not (name in OPERATORS or name in RENAMED or name in _RULES)
        # Rules lead to these, so their decompositions would lead back.
        is_final = name in OPERATORS and name in _RULES and not plugged_in(name)
        return is_wanted and not is_final and find_decomposition(name) is not None

    return expand(module, b.inference, is_chosen, among=stuck.__contains__, is_required=lambda _: False)


def _guard(module: ModuleOp, b: Builder) -> bool:
    def pattern(b: Builder, op: Operation) -> list[SSAValue] | None:
        is_due = iree.needs_guard(op) and not iree.obstacle(op)
        return b.attempt(guards.rule[op.name], op) if is_due else None

    return rewrite(module, b, pattern)
