"""The one pass that knows about opset versions, and about the kernels that ONNX Runtime has."""

from dataclasses import dataclass
from functools import partial

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....dialects.onnx.matching import Replacement, Rules, inherit_types, target_opset
from ....ir import program
from ....ir.rewriting import ops_below, rewrite
from ....support.diagnostics import CompileError
from ....targets.legalizer import STEPS, Legalizer
from ....targets.onnxruntime import element_types, optimiser_faults, randomness
from ....targets.onnxruntime.empty_tensors import EMPTY_TENSORS
from ....targets.onnxruntime.long_sums import LONG_SUMS
from ....targets.onnxruntime.widening import widen
from ....targets.opsets import carriers, formulas, missing_operators, sampling
from ....targets.opsets.spelling import respell
from ..cse import merge_equal_ops
from ..dce import remove_dead_code
from .checks import tie_checks

__all__ = [
    "OnnxLegalize",
    "carriers",
    "element_types",
    "formulas",
    "missing_operators",
    "optimiser_faults",
    "randomness",
    "sampling",
]


GUARDED = "torchdown.guarded"
"""Marks what legalizing has written, where a workaround would else take it for one more op to guard."""


@dataclass(frozen=True)
class OnnxLegalize(ModulePass):
    """Rewrite onnx ops for `opset`, with element types that ONNX Runtime's CPU provider runs, or refuse.

    `opset` defaults to the one that the module asks for, or else to 20. A module that was read from an ONNX
    file is left alone unless another opset is asked for. Run again, the pass touches only what is not legal,
    such as ops that a later pass has added, which may be spelled for opset 20 or for the module's.
    The result that stands for the checks goes, and the model's own come to depend on them instead.
    """

    name = "onnx-legalize"
    needs = ("convert-aten-to-onnx", "convert-prim-to-onnx", "convert-caffe2-to-onnx")

    opset: int | None = None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        legalize(op, self.opset)


def legalize(module: ModuleOp, opset: int | None = None) -> bool:
    """Whether anything had to change. If not, the module is exactly as it was."""
    source, opset = onnx.opset_of(module), target_opset(module) if opset is None else opset
    opsets = range(program.OLDEST_OPSET, program.NEWEST_OPSET + 1)
    is_ours = onnx.IR_VERSION not in module.attributes
    changed = tie_checks(module)
    if opset == source and not (is_ours and opset in opsets):
        return changed
    if source not in opsets or opset not in opsets:
        raise CompileError(
            f"cannot convert from opset {source} to opset {opset}: "
            f"both must be from {opsets[0]} to {opsets[-1]}"
        )
    if not is_ours and len(program.functions(module)) > 1:
        raise CompileError(f"a model with local functions keeps its opset, which is {source}")
    while _one_round(module, opset, is_ours):
        merge_equal_ops(module)
        remove_dead_code(module)
        changed = True
        if not is_ours:
            break
    return _state_opset(module, opset) or changed


def _one_round(module: ModuleOp, opset: int, is_ours: bool) -> bool:
    """Merging ops and removing them can bring a fault's pattern about, so ours take rounds until none is."""
    source = onnx.opset_of(module)
    base = max(source, onnx.BASE_OPSET)  # Later opsets only add to the base opset.
    changed = source != opset and _respell_all(module, source, base)
    given = set(ops_below(module))
    guards = (
        (EMPTY_TENSORS, LONG_SUMS) if is_ours else ()
    )  # An ONNX model means what the runtime makes of it.
    for rules in guards:
        changed |= rewrite(module, Legalizer(opset), dict.fromkeys(rules, partial(_guard, rules)))
    while rewrite(module, b := Legalizer(opset), _step) or b.has_retyped:
        changed = True
    for op in ops_below(module) if changed else ():
        if op not in given and any(op.name in rules for rules in guards):
            program.put(op, GUARDED, True)
    changed |= _respell_all(module, base, opset)
    if changed:
        _state_opset(module, opset)
    return changed


def _state_opset(module: ModuleOp, opset: int) -> bool:
    names = [onnx.OPSET, *{program.TARGET_OPSET} & module.attributes.keys()]
    outdated = [name for name in names if program.get(module, name) != opset]
    for name in outdated:
        program.put(module, name, opset)
    return bool(outdated)


def _respell_all(module: ModuleOp, source: int, target: int) -> bool:
    def pattern(b: Legalizer, op: Operation) -> Replacement:
        return respell(b, op, source) if isinstance(op, onnx.OnnxOp) else None

    return source != target and rewrite(module, Legalizer(target), pattern)


def _guard(rules: Rules, b: Legalizer, op: onnx.OnnxOp) -> Replacement:
    return None if GUARDED in op.attributes else rules.first_match(b, op)


def _step(b: Legalizer, op: Operation) -> Replacement:
    if op.__class__ in (onnx.ConstantOp, onnx.CustomOp) or not isinstance(op, onnx.OnnxOp):
        return None
    values = STEPS.first_match(b, op) or widen(b, op)
    return values and inherit_types(values, op)
