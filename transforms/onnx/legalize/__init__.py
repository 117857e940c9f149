"""The one pass that knows about opset versions, and about what the runtime lacks or gets wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ....analysis.stages import choose_target
from ....dialects import onnx
from ....dialects.onnx.matching import Replacement, Rules, inherit_types, target_opset
from ....ir import program
from ....ir.rewriting import ops_below, rewrite
from ....support.diagnostics import CompileError
from ....targets.legalizer import Legalizer
from ....targets.onnxruntime import CPU
from ....targets.opsets import OPSET_RULES
from ....targets.opsets.spelling import respell
from ....targets.runtimes import target_of
from ....targets.target import GUARDED, Target, rules_of
from ....targets.widening import widen
from ..cse import merge_equal_ops
from ..dce import remove_dead_code
from .checks import tie_checks
from .formulas import check_formulas


@dataclass(frozen=True)
class OnnxLegalize(ModulePass):
    """Rewrite onnx ops for `opset`, with element types that ONNX Runtime's CPU provider runs, or refuse.

    `opset` defaults to the one that the module asks for, or else to 20. A module that was read from an ONNX
    file is left alone unless it has got other types or another opset. Run again, it touches only what is not
    legal, such as ops that a later pass has added, which may be spelled for opset 20 or for the module's.
    `target` names a runtime whose spellings are wanted too; it defaults to the one that the module asks for.
    Formulas in the input specs get their checks. The result that stands for the checks goes, and the model's
    own come to depend on them instead.
    """

    name = "onnx-legalize"
    needs = ("convert-aten-to-onnx", "convert-prim-to-onnx", "convert-caffe2-to-onnx")

    opset: int | None = None
    target: str | None = None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.target is not None:
            choose_target(op, self.target)
        legalize(op, self.opset)


def legalize(module: ModuleOp, opset: int | None = None, target: Target | None = None) -> bool:
    """Whether anything had to change. If not, the module is exactly as it was."""
    source, opset = onnx.opset_of(module), target_opset(module) if opset is None else opset
    target = target or target_of(module)
    opsets = range(program.OLDEST_OPSET, program.NEWEST_OPSET + 1)
    is_ours = onnx.IR_VERSION not in module.attributes
    check_formulas(module)
    changed = tie_checks(module)
    is_retyped = module.attributes.pop(onnx.RETYPED, None) is not None
    if opset == source and not ((is_ours or is_retyped) and opset in opsets):
        return changed
    if source not in opsets or opset not in opsets:
        raise CompileError(
            f"cannot convert from opset {source} to opset {opset}: "
            f"both must be from {opsets[0]} to {opsets[-1]}"
        )
    if not is_ours and opset != source and len(program.functions(module)) > 1:
        raise CompileError(f"a model with local functions keeps its opset, which is {source}")
    # Merging and removing ops can bring a fault's pattern about, which a later run must not find.
    while _one_round(
        module,
        opset,
        target
        if is_ours
        else target._replace(fusible_forms=(), guards=(), repairs=(), early_spellings=(), spellings=()),
    ):
        merge_equal_ops(module)
        remove_dead_code(module)
        changed = True
        if not is_ours:
            break
    last = target.compact_forms + rules_of(target.late_spellings)
    if is_ours and rewrite(module, Legalizer(opset, target.kernels), last.patterns):
        remove_dead_code(module)
        changed = True
    return _state_opset(module, opset) or changed


def _one_round(module: ModuleOp, opset: int, target: Target) -> bool:
    source = onnx.opset_of(module)
    base = max(source, onnx.BASE_OPSET)  # Later opsets only add to the base opset.
    changed = source != opset and _respell_all(module, source, Legalizer(base, target.kernels))
    builder = partial(Legalizer, opset, target.kernels)
    given = set(ops_below(module))
    if any(op.name == "onnx.DequantizeLinear" for op in given):
        for forms in target.fusible_forms:
            if rewrite(module, builder(), forms.patterns):
                merge_equal_ops(module)
                remove_dead_code(module)  # The next rules ask who reads a value.
                changed, given = True, set(ops_below(module))
    for guards in map(rules_of, filter(None, (target.early_spellings, *target.guards))):
        changed |= rewrite(module, builder(), dict.fromkeys(guards, partial(_first, guards)))
    rules = target.substitutes + rules_of(target.precautions) + OPSET_RULES
    step = partial(_step, rules_of(target.spellings), rules_of(target.repairs), rules)
    while rewrite(module, b := builder(), step) or b.has_retyped:
        changed = True
    if changed:
        mark_guarded(set(ops_below(module)) - given, target._replace(repairs=()))
    changed |= _respell_all(module, base, builder())
    if changed:
        _state_opset(module, opset)
    return changed


def mark_guarded(ops: Iterable[Operation], target: Target = CPU) -> None:
    """For what a guard holds, and for ops that lose the facts which made them safe, as by being outlined."""
    watched = rules_of([*target.early_spellings, *chain(*target.guards), *target.repairs])
    for op in ops:
        if op.name in watched:
            program.put(op, GUARDED, True)


def _state_opset(module: ModuleOp, opset: int) -> bool:
    names = [onnx.OPSET, *{program.TARGET_OPSET} & module.attributes.keys()]
    outdated = [name for name in names if program.get(module, name) != opset]
    for name in outdated:
        program.put(module, name, opset)
    return bool(outdated)


def _respell_all(module: ModuleOp, source: int, b: Legalizer) -> bool:
    def pattern(b: Legalizer, op: Operation) -> Replacement:
        return respell(b, op, source) if isinstance(op, onnx.OnnxOp) else None

    return source != b.target_opset and rewrite(module, b, pattern)


def _first(workarounds: Rules, b: Legalizer, op: onnx.OnnxOp) -> Replacement:
    return None if GUARDED in op.attributes else workarounds.first_match(b, op)


def _step(spellings: Rules, repairs: Rules, rules: Rules, b: Legalizer, op: Operation) -> Replacement:
    """Take an op a step toward being legal."""
    if op.__class__ in (onnx.ConstantOp, onnx.CustomOp) or not isinstance(op, onnx.OnnxOp):
        return None
    values = spellings.first_match(b, op) or _first(repairs, b, op)
    values = values or rules.first_match(b, op) or widen(b, op)
    return values and inherit_types(values, op)
