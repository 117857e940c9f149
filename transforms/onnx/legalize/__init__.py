"""The one pass that knows about opset versions, and about the kernels that ONNX Runtime has."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....dialects.onnx.matching import Replacement, inherit_types, target_opset
from ....ir import program
from ....ir.rewriting import rewrite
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


@dataclass(frozen=True)
class OnnxLegalize(ModulePass):
    """Rewrite onnx ops for `opset`, with element types that ONNX Runtime's CPU provider runs, or refuse.

    `opset` defaults to the one that the module asks for, or else to 20. A module that states its own
    `onnx.opset`, as one read from an ONNX file does, is left alone unless another is asked for.
    The result that stands for the checks goes, and the model's own come to depend on them instead.
    """

    name = "onnx-legalize"

    opset: int | None = None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        source = onnx.opset_of(op)
        tie_checks(op)
        target = target_opset(op) if self.opset is None else self.opset
        if onnx.OPSET in op.attributes and target == source:
            return
        for opset in (source, target):
            if not program.OLDEST_OPSET <= opset <= program.NEWEST_OPSET:
                raise CompileError(
                    f"cannot convert from opset {source} to opset {target}: "
                    f"both must be from {program.OLDEST_OPSET} to {program.NEWEST_OPSET}"
                )
        if onnx.IR_VERSION in op.attributes and len(program.functions(op)) > 1:
            raise CompileError(f"a model with local functions keeps its opset, which is {source}")
        base = max(source, onnx.BASE_OPSET)  # Later opsets only add to the base opset.
        changed = _respell_all(op, source, base)
        if onnx.OPSET not in op.attributes:  # An ONNX model means what the runtime makes of it.
            for rules in (EMPTY_TENSORS, LONG_SUMS):
                changed |= rewrite(op, Legalizer(target), rules.patterns)
        while rewrite(op, Legalizer(target), _legalize):
            changed = True
        changed |= _respell_all(op, base, target)
        program.put(op, onnx.OPSET, target)
        if program.TARGET_OPSET in op.attributes:
            program.put(op, program.TARGET_OPSET, target)
        if changed:
            merge_equal_ops(op)
            remove_dead_code(op)


def _respell_all(module: ModuleOp, source: int, target: int) -> bool:
    def pattern(b: Legalizer, op: Operation) -> Replacement:
        return respell(b, op, source) if isinstance(op, onnx.OnnxOp) else None

    return source != target and rewrite(module, Legalizer(target), pattern)


def _legalize(b: Legalizer, op: Operation) -> Replacement:
    if op.__class__ in (onnx.ConstantOp, onnx.CustomOp) or not isinstance(op, onnx.OnnxOp):
        return None
    values = STEPS.first_match(b, op) or widen(b, op)
    return values and inherit_types(values, op)
